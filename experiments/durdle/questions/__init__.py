"""Questions put to Quick & Durdle."""
