"""The text of a settings file: written afresh with every key, or updated in place."""
