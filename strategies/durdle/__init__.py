"""Quick & Durdle players."""
