"""The search for house rules that make a rule set pass."""
