"""Rules written as spreadsheet formulas. They are parsed into a tree, and never run as code."""

from sim.config.formulas.formula import Formula, OrFormula, value_of

__all__ = ["Formula", "OrFormula", "value_of"]
