"""`solve` for each game: best play, its evidence, and the sentences that tell it."""
