"""A formula as a setting's value, and its exact arithmetic."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from sim.config.formulas.parser import Operation, Tree, parse
from sim.config.values import Kind
from sim.errors import InputError

# A result stops here. No game has as many cards or as much life, so play cannot tell.
LARGEST = 1_000_000
MAX_CASES_CHECKED = 5_000

_PLAIN_NUMBER = re.compile(r"[-+]?[\d_.,]+(e[-+]?\d+)?", re.IGNORECASE)
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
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
        return frozenset(part for part in _parts(self.tree) if isinstance(part, str))

    @cached_property
    def may_divide_by_zero(self) -> bool:
        return any(isinstance(part, Operation) and _may_fail(part) for part in _parts(self.tree))

    def __call__(self, **values: int) -> int:
        """The result, rounded down. Names that it does not use are ignored."""
        try:
            exact = _exact(self.tree, values)
        except ZeroDivisionError:
            at = " and ".join(f"{name} is {values[name]}" for name in sorted(self.names))
            raise InputError(
                f"{self.key} = {self.text} divides by zero{f' when {at}' if at else ''}. "
                "Guard the division with if, or divide by max(1, ...)."
            ) from None
        return min(max(math.floor(exact), self.lowest), LARGEST)

    def check(self, cases: Mapping[str, Iterable[int]]) -> None:
        """Refuse a division by zero at any combination of these values of its names.

        Only the first MAX_CASES_CHECKED are tried. Play refuses any other that it meets.
        """
        if not self.may_divide_by_zero:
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
        try:
            return self.kind.read(text)
        except ValueError:
            if not text or _PLAIN_NUMBER.fullmatch(text):  # out of range, and no formula
                raise
        return Formula(parse(given, self.names), self.lowest, " ".join(text.split()), self.key)


def _parts(tree: Tree) -> Iterator[Tree]:
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, Operation):
            waiting.extend(part.operands)


def _may_fail(operation: Operation) -> bool:
    divisor = operation.operands[-1]
    return operation.name == "/" and (not isinstance(divisor, Fraction) or divisor == 0)


def _exact(tree: Tree, values: Mapping[str, int]) -> Fraction | int:
    if isinstance(tree, str):
        return int(values[tree])
    if isinstance(tree, Fraction):
        return tree.numerator if tree.denominator == 1 else tree  # whole numbers are far quicker
    if tree.name == "if":
        test, then, otherwise = tree.operands
        return _exact(then if _exact(test, values) else otherwise, values)
    return _OPERATIONS[tree.name](*[_exact(operand, values) for operand in tree.operands])
