"""Best play in Quick & Durdle, one algorithm a file. All of them take damage from `rules`."""
