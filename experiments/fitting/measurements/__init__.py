"""One kind of measurement a file: its best values, and draws from their uncertainty."""
