"""Commands that play given rules and say what happened."""
