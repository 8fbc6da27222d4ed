"""Any number of players: play that is learnt in the kernel, where no solver reaches."""
