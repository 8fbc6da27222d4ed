"""Questions put to Countermand."""
