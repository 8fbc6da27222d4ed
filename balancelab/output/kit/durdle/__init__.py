"""Quick & Durdle's own sheets and cards."""
