"""A formula as a setting's value, and its exact arithmetic. It is never run as code."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from sim.config.formula_parser import TRUTHS, Operation, Tree, parse, parts_of
from sim.config.values import ExplainedError, Kind
from sim.errors import InputError

# A result stops here. No game has as many cards or as much life, so play cannot tell.
LARGEST = 1_000_000
MAX_CASES_CHECKED = 5_000
MAX_POWER_BITS = 20_000

_PLAIN_NUMBER = re.compile(r"[-+]?[\d_.,]+(e[-+]?\d+)?", re.IGNORECASE)


def _power(base: Fraction | int, exponent: Fraction | int) -> Fraction:
    """Refuses a root, which is not exact, and a number that would take too long to work out."""
    if exponent.denominator != 1:
        raise ArithmeticError("has a power that is not a whole number")
    bits = (max(abs(base.numerator), base.denominator) - 1).bit_length()
    if bits * abs(exponent.numerator) > MAX_POWER_BITS:
        raise ArithmeticError("has a power that is too large to work out")
    return Fraction(base) ** int(exponent)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "^": _power,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
}


@dataclass(frozen=True)
class Formula:
    """Two are equal if they differ only in spacing, letter case or spare brackets."""

    tree: Tree = field(repr=False)
    lowest: int  # a result below this counts as this
    text: str = field(compare=False)
    key: str = field(compare=False)  # of the setting, for messages

    def __str__(self) -> str:
        return self.text

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that it uses."""
        return frozenset(part for part in parts_of(self.tree) if isinstance(part, str))

    @cached_property
    def may_fail(self) -> bool:
        return any(isinstance(part, Operation) and _may_fail(part) for part in parts_of(self.tree))

    def __call__(self, **values: int) -> int:
        """The result, rounded down. Names that it does not use are ignored."""
        try:
            exact = _exact(self.tree, values)
        except ArithmeticError as error:
            fault, remedy = str(error), "Keep the power small and whole, with min and int."
            if isinstance(error, ZeroDivisionError):
                fault = "divides by zero"
                remedy = "Guard the division with if, or divide by max(1, ...)."
            at = " and ".join(f"{name} is {values[name]}" for name in sorted(self.names))
            cause = f"{self.key} = {self.text} {fault}{f' when {at}' if at else ''}."
            raise InputError(cause, key=self.key, remedy=remedy) from None
        return min(max(math.floor(exact), self.lowest), LARGEST)

    def check(self, cases: Mapping[str, Iterable[int]]) -> None:
        """Refuse a division by zero or a bad power at any combination of these values.

        Only the first MAX_CASES_CHECKED are tried. Play refuses any other that it meets.
        """
        if not self.may_fail:
            return
        names = sorted(self.names)
        lists = [itertools.islice(cases[name], MAX_CASES_CHECKED) for name in names]
        for values in itertools.islice(itertools.product(*lists), MAX_CASES_CHECKED):
            self(**dict(zip(names, values, strict=True)))


def value_of(rule: int | Formula, **values: int) -> int:
    """What a setting that may be a plain number or a formula comes to."""
    return rule(**values) if isinstance(rule, Formula) else rule


@dataclass(frozen=True)
class OrFormula:
    """A setting's kind: what `kind` reads, or a formula in `names`."""

    kind: Kind
    key: str
    names: tuple[str, ...]
    lowest: int = 0
    instead_of_negative: str = ""  # a sentence for one who writes a formula that is never above 0

    @property
    def wanted(self) -> str:
        return f"{self.kind.wanted}, or a formula in {', '.join(self.names)}"

    @property
    def name(self) -> str:
        """The word for no value, as in OrNone."""
        return getattr(self.kind, "name", "none")

    def read(self, given: object) -> Any:
        if isinstance(given, Formula):
            if given.key == self.key:
                return given
            given = given.text
        if not isinstance(given, str):
            return self.kind.read(given)
        text = given.strip().removeprefix("=").strip()
        if self.lowest == 0 and re.fullmatch(r"\+ ?[0-9]+", text):
            number = text.lstrip("+ ")
            raise ExplainedError(
                f"for a flat {number}, leave out the +. For {number} more than something, name it, "
                f"as in {self.names[0]}+{number}."
            )
        try:
            return self.kind.read(text)
        except ValueError:
            if not text or _PLAIN_NUMBER.fullmatch(text):  # out of range, and no formula
                raise
        formula = Formula(parse(given, self.names), self.lowest, " ".join(text.split()), self.key)
        self._refuse_slip(formula)
        return formula

    def _refuse_slip(self, formula: Formula) -> None:
        """A formula that works out, but cannot be the rule that was meant."""
        if formula.text.lower() in TRUTHS:
            raise ValueError
        if not formula.names and formula.text.endswith("%"):
            raise ExplainedError(f"say of what, as in {self.names[0]}*{formula.text}.")
        if self.lowest == 0 and _signs(formula.tree) == {-1}:
            raise ExplainedError(
                "a result below 0 counts as 0, so this is 0 in every case. "
                + (self.instead_of_negative or "Write 0 if you mean that.")
            )


def _may_fail(operation: Operation) -> bool:
    last = operation.operands[-1]
    if operation.name == "^":
        return not isinstance(last, Fraction) or last.denominator != 1
    return operation.name == "/" and (not isinstance(last, Fraction) or last == 0)


def _signs(tree: Tree) -> set[int]:
    """Of 1 and -1, the signs that it may have, given that no name is ever below 0."""
    if isinstance(tree, str):
        return {1}
    if isinstance(tree, Fraction):
        return {1 if tree > 0 else -1} if tree else set()
    signs = [_signs(operand) for operand in tree.operands]
    if tree.name == "-":
        return signs[0] | {-sign for sign in signs[1]}
    if tree.name in ("*", "/"):
        return {first * second for first in signs[0] for second in signs[1]}
    if tree.name in ("+", "min", "max", "floor", "if"):
        return set().union(*signs[-2:])  # which leaves out the test of an `if`
    return {1, -1} if tree.name == "^" else {1}


def _exact(tree: Tree, values: Mapping[str, int]) -> Fraction | int:
    if isinstance(tree, str):
        return int(values[tree])
    if isinstance(tree, Fraction):
        return tree.numerator if tree.denominator == 1 else tree  # whole numbers are far quicker
    if tree.name == "if":
        test, then, otherwise = tree.operands
        return _exact(then if _exact(test, values) else otherwise, values)
    return _OPERATIONS[tree.name](*[_exact(operand, values) for operand in tree.operands])
