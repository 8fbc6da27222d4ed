"""The sheets to print. `sheets` lists them for each game, and makes the files."""
