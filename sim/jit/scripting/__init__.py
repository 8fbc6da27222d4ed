"""Strategies that are code: from a Python method to an address that a kernel can call."""
