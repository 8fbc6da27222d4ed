"""Questions put to either game."""
