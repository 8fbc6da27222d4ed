"""One module for each command: its flags, and its answer in words."""
