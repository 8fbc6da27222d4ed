"""Three players: an equilibrium over all three lives."""
