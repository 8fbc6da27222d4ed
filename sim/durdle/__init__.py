"""Quick & Durdle: reveal an attack or a guard, and a number, all at once."""
