"""Settings: how each is declared, read from what people type, and validated together."""
