"""The sheets to print. Each has a file here, and `sheets` lists them for each game."""
