"""Four players and more: the best play found."""
