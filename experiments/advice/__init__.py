"""Whether a rule set is fit to print, and which one to print instead."""
