"""Countermand's questions, and the experiments that they share with the kit."""
