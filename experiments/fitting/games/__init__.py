"""A whole playtest of each game: which measurements it yields, and for whose seat."""
