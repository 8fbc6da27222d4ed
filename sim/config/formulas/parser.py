"""From a formula's text to its tree, by recursive descent.

From the loosest binding to the tightest: or, and, not, one comparison, + and -, * and /, a sign.
`and`, `or` and `not` become `if` and comparisons, so that whatever reads a tree has less to know.
"""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from sim.config.values import ExplainedError
from sim.errors import did_you_mean, quoted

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
