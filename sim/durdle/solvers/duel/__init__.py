"""Two players, solved exactly."""
