"""Countermand players. They differ in when they stop."""
