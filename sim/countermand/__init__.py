"""Countermand: flip cards while a coin spins."""
