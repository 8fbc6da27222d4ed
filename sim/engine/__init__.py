"""Playing many games: jobs, their chunks on threads or machines, tallies and estimates."""
