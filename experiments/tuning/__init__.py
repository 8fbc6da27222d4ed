"""Search a grid of rule sets for the smallest change that meets the designer's goals."""
