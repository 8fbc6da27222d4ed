"""Players: one small class each, by game, and the loader for users' own."""
