"""Sheets of spin times, which come in any layout and often without a header."""
