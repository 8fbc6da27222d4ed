"""Questions put to a game. They return data and sentences; nothing here prints or draws."""
