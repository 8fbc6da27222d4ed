"""Countermand's own sheets."""
