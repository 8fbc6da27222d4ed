"""The real table before play: where cards and players are, and what each flip costs a body."""
