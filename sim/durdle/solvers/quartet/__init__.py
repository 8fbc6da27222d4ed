"""Four players: best play over all four lives, and the exact best response to it."""
