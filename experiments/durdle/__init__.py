"""Quick & Durdle's questions, and the searches behind them."""
