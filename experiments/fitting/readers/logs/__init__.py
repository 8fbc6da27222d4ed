"""Sheets with named columns: timed rows of cards, and the logs of both games."""
