"""Rules written as spreadsheet formulas: parsed into a tree, never run as code, and exact."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple

from sim.config.values import ExplainedError, Kind
from sim.errors import InputError, did_you_mean, quoted

# From a formula's text to its tree, by recursive descent.
#
# From the loosest binding to the tightest: or, and, not, one comparison, + and -, * and /, a sign.
# `and`, `or` and `not` become `if` and comparisons, so that whatever reads a tree has less to know.

MAX_LENGTH = 500
MAX_DEPTH = 20
MAX_DIGITS = 12


class Operation(NamedTuple):
    name: str  # an operator as the first column of COMPARISONS spells it, + - * /, or a function
    operands: tuple["Tree", ...]


Tree = Fraction | str | Operation  # a number, a name, or an operation on trees

ZERO, ONE = Fraction(0), Fraction(1)
COMPARISONS = {"==": "==", "=": "==", "!=": "!=", "<>": "!="} | {
    sign: sign for sign in ("<", "<=", ">", ">=")
}
# How each function is called, and the fewest and most values that it takes.
FUNCTIONS = {
    "if": ("if(test, then, otherwise)", 3, 3),
    "min": ("min(a, b)", 2, MAX_LENGTH),
    "max": ("max(a, b)", 2, MAX_LENGTH),
    "abs": ("abs(a)", 1, 1),
    "floor": ("floor(a)", 1, 1),
    "and": ("and(a, b)", 2, MAX_LENGTH),
    "or": ("or(a, b)", 2, MAX_LENGTH),
    "not(": ("not(a)", 1, 1),
}
# `not(` is the spreadsheet's function, so that not(durdled)*2 means what it would in a cell.
_TOKEN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+|not\(|[a-z_][a-z0-9_]*|[<>=!]=|<>|\S")
_NUMBER = re.compile(r"\.?[0-9].*")
_END = ""


def parse(text: str, names: Sequence[str]) -> Tree:
    """The tree of a formula that may use `names`. Raises ExplainedError for anything else."""
    if len(text) > MAX_LENGTH:
        raise ExplainedError(f"a formula may have {MAX_LENGTH} characters at most. Shorten it.")
    parser = _Parser(_TOKEN.findall(text.strip().removeprefix("=").lower()), names)
    tree = parser.either()
    parser.expect(_END)
    return tree


def _either(a: Tree, b: Tree) -> Tree:
    return Operation("if", (a, ONE, Operation("!=", (b, ZERO))))


def _both(a: Tree, b: Tree) -> Tree:
    return Operation("if", (a, Operation("!=", (b, ZERO)), ZERO))


def _call(function: str, values: Sequence[Tree]) -> Tree:
    if function == "not(":
        return Operation("==", (values[0], ZERO))
    if function in ("and", "or"):
        return reduce(_both if function == "and" else _either, values)
    if function in ("min", "max"):
        return reduce(lambda a, b: Operation(function, (a, b)), values)
    return Operation(function, tuple(values))


class _Parser:
    def __init__(self, tokens: list[str], names: Sequence[str]) -> None:
        self.tokens = [_END, *reversed(tokens)]  # the next one is last
        self.names = names
        self.depth = 0

    def accept(self, *tokens: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in tokens else None

    def expect(self, token: str) -> None:
        if self.accept(token) is None:
            raise self.unexpected(f"`{token}`" if token else "an operator such as + or *")

    def unexpected(self, wanted: str) -> ExplainedError:
        found = self.tokens[-1]
        if found == _END:
            return ExplainedError(f"the formula ends where {wanted} should come.")
        return ExplainedError(
            f"it has {quoted(found)} where {wanted} should come. A formula has numbers such as "
            "0.5, names, + - * /, brackets, comparisons, and, or, not, min, max, abs, floor and "
            "if, with commas between a function's values."
        )

    def nested(self, part: Callable[[], Tree]) -> Tree:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ExplainedError(f"a formula may be nested {MAX_DEPTH} deep at most. Simplify it.")
        tree = part()
        self.depth -= 1
        return tree

    def either(self) -> Tree:
        tree = self.both()
        while self.accept("or"):
            tree = _either(tree, self.both())
        return tree

    def both(self) -> Tree:
        tree = self.denial()
        while self.accept("and"):
            tree = _both(tree, self.denial())
        return tree

    def denial(self) -> Tree:
        if self.accept("not"):
            return _call("not(", [self.nested(self.denial)])
        return self.comparison()

    def comparison(self) -> Tree:
        tree = self.sum()
        if sign := self.accept(*COMPARISONS):
            tree = Operation(COMPARISONS[sign], (tree, self.sum()))
        if self.accept(*COMPARISONS):  # a spreadsheet and a reader would disagree on 1 < a < 5
            raise ExplainedError("compare two things at a time, as in 1 < a and a < 5.")
        return tree

    def sum(self) -> Tree:
        tree = self.product()
        while sign := self.accept("+", "-"):
            tree = Operation(sign, (tree, self.product()))
        return tree

    def product(self) -> Tree:
        tree = self.signed()
        while sign := self.accept("*", "/"):
            tree = Operation(sign, (tree, self.signed()))
        return tree

    def signed(self) -> Tree:
        if sign := self.accept("+", "-"):
            return Operation(sign, (ZERO, self.nested(self.signed)))
        return self.atom()

    def atom(self) -> Tree:
        token = self.tokens[-1]
        if self.accept("("):
            tree = self.nested(self.either)
            self.expect(")")
            return tree
        if self.accept(*FUNCTIONS):
            return self.call(token)
        if self.accept(*self.names):
            return token
        if _NUMBER.fullmatch(token):
            if len(token) > MAX_DIGITS:
                raise ExplainedError(f"a number may have {MAX_DIGITS} digits at most. Round it.")
            return Fraction(self.tokens.pop())
        if token.isidentifier() and token != "not":
            hint = did_you_mean(token, [*self.names, "if", "min", "max", "abs", "floor"])
            raise ExplainedError(
                f"there is no name {quoted(token)}.{hint} This formula may use "
                f"{', '.join(self.names)}."
            )
        raise self.unexpected("a number or a name")

    def call(self, function: str) -> Tree:
        usage, fewest, most = FUNCTIONS[function]
        if function != "not(" and not self.accept("("):
            raise ExplainedError(f"{function} needs brackets, as in {usage}.")
        values = [self.nested(self.either)]
        while self.accept(","):
            values.append(self.nested(self.either))
        self.expect(")")
        if not fewest <= len(values) <= most:
            raise ExplainedError(f"write {usage}; this one has {len(values)} between its brackets.")
        return _call(function, values)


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
