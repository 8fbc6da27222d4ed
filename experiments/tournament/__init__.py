"""Strategies against each other, and which survive when players copy winners."""
