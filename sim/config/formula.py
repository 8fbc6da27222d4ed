"""Formulas: from the text that spreadsheet users type to a tree, and its exact arithmetic.

A formula is never run as code. Its tree holds only arithmetic, comparisons, `if`, `min`, `max`,
`abs` and `floor`. The other functions are written in those, so that whatever reads a tree has less
to know.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from typing import Any, NamedTuple

from sim.config.values import ExplainedError, Kind
from sim.errors import InputError, did_you_mean, quoted

MAX_LENGTH = 500
MAX_DEPTH = 20
MAX_DIGITS = 12
MAX_PARTS = 2_000  # of a tree. `mod` and the roundings repeat a value, so nesting them doubles it.
# A result stops here. No game has as many cards or as much life, so play cannot tell.
LARGEST = 1_000_000
MAX_POWER_BITS = 20_000


class Operation(NamedTuple):
    name: str  # a value of COMPARISONS, one of + - * / ^, or a function
    operands: tuple["Tree", ...]


Tree = Fraction | str | Operation  # a number, a name, or an operation on trees

ZERO, HALF, ONE = Fraction(0), Fraction(1, 2), Fraction(1)
COMPARISONS = {"==": "==", "=": "==", "!=": "!=", "<>": "!="} | {
    sign: sign for sign in ("<", "<=", ">", ">=")
}


def parts_of(tree: Tree) -> Iterator[Tree]:
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, Operation):
            waiting.extend(part.operands)


def uses(tree: Tree, *operations: str) -> bool:
    return any(isinstance(part, Operation) and part.name in operations for part in parts_of(tree))


def is_whole(tree: Tree) -> bool:
    """Whether its value is sure to be a whole number."""
    numbers = (part for part in parts_of(tree) if isinstance(part, Fraction))
    return not uses(tree, "/", "^") and all(number.denominator == 1 for number in numbers)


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
        """Whether it may divide by zero, or have a power that is refused."""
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
            raise InputError(cause, remedy=remedy) from None
        return min(max(math.floor(exact), self.lowest), LARGEST)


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


def _apply(name: str, *operands: Tree) -> Tree:
    return Operation(name, operands)


def _either(a: Tree, b: Tree) -> Tree:
    return _apply("if", a, ONE, _apply("!=", b, ZERO))


def _both(a: Tree, b: Tree) -> Tree:
    return _apply("if", a, _apply("!=", b, ZERO), ZERO)


def _not(value: Tree) -> Tree:
    return _apply("==", value, ZERO)


def _floor(value: Tree, step: Tree = ONE) -> Tree:
    if step == ONE:
        return _apply("floor", value)
    return _apply("*", _floor(_apply("/", value, step)), step)


def _ceiling(value: Tree, step: Tree = ONE) -> Tree:
    return _apply("-", ZERO, _floor(_apply("-", ZERO, value), step))


def _nearest(value: Tree, step: Tree) -> Tree:
    return _floor(_apply("+", value, _apply("*", HALF, step)), step)


def _by_size(rounding: Callable[[Tree, Tree], Tree]) -> Callable[..., Tree]:
    """A spreadsheet rounds a number's size and keeps its sign: ROUNDUP(-0.5, 0) is -1."""

    def rounded(value: Tree, digits: Tree = ZERO) -> Tree:
        step = ONE if digits == ZERO else _apply("^", Fraction(1, 10), digits)
        sign = _apply("if", _apply("<", value, ZERO), -ONE, ONE)
        return _apply("*", sign, rounding(_apply("abs", value), step))

    return rounded


def _of_all(name: str) -> Callable[..., Tree]:
    return lambda *values: reduce(lambda a, b: _apply(name, a, b), values)


class Function(NamedTuple):
    usage: str
    fewest: int  # values between its brackets
    most: int
    tree: Callable[..., Tree]


FUNCTIONS = {
    "if": Function("if(test, then, otherwise)", 3, 3, lambda *values: _apply("if", *values)),
    "and": Function("and(a, b)", 2, MAX_LENGTH, lambda *values: reduce(_both, values)),
    "or": Function("or(a, b)", 2, MAX_LENGTH, lambda *values: reduce(_either, values)),
    "not": Function("not(a)", 1, 1, _not),
    "min": Function("min(a, b)", 2, MAX_LENGTH, _of_all("min")),
    "max": Function("max(a, b)", 2, MAX_LENGTH, _of_all("max")),
    "abs": Function("abs(a)", 1, 1, lambda value: _apply("abs", value)),
    "int": Function("int(a)", 1, 1, _floor),
    "floor": Function("floor(a) or floor(a, step)", 1, 2, _floor),
    "ceiling": Function("ceiling(a) or ceiling(a, step)", 1, 2, _ceiling),
    "round": Function("round(a, 0)", 1, 2, _by_size(_nearest)),
    "roundup": Function("roundup(a, 0)", 1, 2, _by_size(_ceiling)),
    "rounddown": Function("rounddown(a, 0)", 1, 2, _by_size(_floor)),
    "trunc": Function("trunc(a)", 1, 2, _by_size(_floor)),
    "mod": Function("mod(a, b)", 2, 2, lambda a, b: _apply("-", a, _floor(a, b))),
    "quotient": Function("quotient(a, b)", 2, 2, lambda a, b: _by_size(_floor)(_apply("/", a, b))),
    "power": Function("power(a, b)", 2, 2, _of_all("^")),
}
TRUTHS = {"true": ONE, "false": ZERO}
_TYPOGRAPHIC = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-")
    | dict.fromkeys("\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}\N{DOT OPERATOR}", "*")
    | {"÷": "/", "≤": "<=", "≥": ">=", "≠": "<>", "²": "^2", "³": "^3"}
)
# `not(` is the spreadsheet's function, so that not(durdled)*2 means what it would in a cell.
_TOKEN = re.compile(
    r"[0-9]+,[0-9]+(?![0-9.])|[0-9]+\.?[0-9]*|\.[0-9]+|not\(|[a-z_][a-z0-9_]*|[<>=!]=|<>|\*\*|\S"
)
_NUMBER = re.compile(r"\.?[0-9].*")
_END = ""
_PLAIN_NUMBER = re.compile(r"[-+]?[\d_.,]+(e[-+]?\d+)?", re.IGNORECASE)


def parse(text: str, names: Sequence[str]) -> Tree:
    """The tree of a formula that may use `names`. Raises ExplainedError for anything else."""
    if len(text) > MAX_LENGTH:
        raise ExplainedError(f"a formula may have {MAX_LENGTH} characters at most. Shorten it.")
    parser = _Parser(text.strip().removeprefix("=").lower().translate(_TYPOGRAPHIC), names)
    tree = parser.either()
    parser.expect(_END)
    return tree


class _Parser:
    """Recursive descent.

    From the loosest binding to the tightest: or, and, not, one comparison, + and -, * and /, a
    sign, a power, a per cent sign.
    """

    def __init__(self, text: str, names: Sequence[str]) -> None:
        self.tokens = [_END, *reversed(_TOKEN.findall(text))]  # the next one is last
        self.names = names
        self.depth = 0
        # Where semicolons part a function's values, a comma is a decimal mark.
        self.separator = ";" if ";" in text else ","
        # In a function whose values commas part: each `1,5` in it, which was taken for two values.
        self.parted: list[str] | None = None

    def accept(self, *tokens: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in tokens else None

    def expect(self, token: str) -> None:
        if self.accept(token) is None:
            raise self.unexpected(f"`{token}`" if token else "an operator such as + or *")

    def unexpected(self, wanted: str) -> ExplainedError:
        found = self.tokens[-1]
        if found == _END:
            return ExplainedError(f"the formula ends where {wanted} should come.")
        if found == "," and self.separator == ";":
            return ExplainedError("it parts values with both commas and semicolons. Use one kind.")
        return ExplainedError(
            f"it has {quoted(found)} where {wanted} should come. A formula has numbers such as "
            "0.5, names, + - * / ^ %, brackets, comparisons, and functions such as max(a, b)."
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
            return _not(self.nested(self.denial))
        return self.comparison()

    def comparison(self) -> Tree:
        tree = self.sum()
        if sign := self.accept(*COMPARISONS):
            tree = _apply(COMPARISONS[sign], tree, self.sum())
        if self.accept(*COMPARISONS):  # a spreadsheet and a reader would disagree on 1 < a < 5
            raise ExplainedError("compare two things at a time, as in 1 < a and a < 5.")
        return tree

    def sum(self) -> Tree:
        tree = self.product()
        while sign := self.accept("+", "-"):
            tree = _apply(sign, tree, self.product())
        return tree

    def product(self) -> Tree:
        tree = self.power()
        while sign := self.accept("*", "/"):
            tree = _apply(sign, tree, self.power())
        return tree

    def power(self) -> Tree:
        """A spreadsheet and a reader would disagree on -a^2 and on a^b^c, so both are refused."""
        negative = self.tokens[-1] == "-"
        tree = self.signed()
        if not self.accept("^", "**"):
            return tree
        tree = _apply("^", tree, self.signed())
        if negative or self.accept("^", "**"):
            raise ExplainedError("show what is raised to the power with brackets, as in -(a^2).")
        return tree

    def signed(self) -> Tree:
        if sign := self.accept("+", "-"):
            return _apply(sign, ZERO, self.nested(self.signed))
        tree = self.atom()
        if self.accept("%"):
            if self.tokens[-1] == "(" or _NUMBER.fullmatch(self.tokens[-1]):
                raise ExplainedError("% means per cent. For a remainder, write mod(a, b).")
            tree = _apply("/", tree, Fraction(100))
        return tree

    def atom(self) -> Tree:
        token = self.tokens[-1]
        if self.accept("("):
            outer, self.parted = self.parted, None
            tree = self.nested(self.either)
            self.expect(")")
            self.parted = outer
            return tree
        if _NUMBER.fullmatch(token):
            return self.number()
        if self.accept("not("):
            return self.call("not")
        if not token.isidentifier() or token == "not":
            raise self.unexpected("a number or a name")
        self.tokens.pop()
        if token in TRUTHS:
            if self.accept("("):
                self.expect(")")
            return TRUTHS[token]
        if token in self.names and (token not in FUNCTIONS or self.tokens[-1] != "("):
            return token
        if self.accept("("):
            return self.call(token)
        if token in FUNCTIONS and token != "round":  # which is more likely meant as a name
            raise ExplainedError(f"{token} needs brackets, as in {FUNCTIONS[token].usage}.")
        raise ExplainedError(
            f"there is no name {quoted(token)}.{did_you_mean(token, self.names)} This formula may "
            f"use {', '.join(self.names)}."
        )

    def number(self) -> Tree:
        token = self.tokens.pop()
        if "," in token and self.parted is not None:
            self.parted.append(token)
            token, second = token.split(",")
            self.tokens += [second, ","]
        if len(token) > MAX_DIGITS:
            raise ExplainedError(f"a number may have {MAX_DIGITS} digits at most. Round it.")
        if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", token) and self.separator == ",":
            raise ExplainedError(f"{token} may be thousands or a fraction. Leave out the comma.")
        following = self.tokens[-1]
        if following in ("x", *self.names) or (following, self.tokens[-2:-1]) == ("*", [_END]):
            name = following if following in self.names else self.names[0]
            raise ExplainedError(f"to multiply, write * and a name, as in {token}*{name}.")
        return Fraction(token.replace(",", "."))

    def call(self, name: str) -> Tree:
        """From just after its opening bracket."""
        if name not in FUNCTIONS:
            raise ExplainedError(
                f"there is no function {quoted(name)}. The functions are {', '.join(FUNCTIONS)}."
            )
        function, outer = FUNCTIONS[name], self.parted
        parted: list[str] = []
        self.parted = parted if self.separator == "," and function.most > 1 else None
        values = [self.nested(self.either)]
        while self.accept(self.separator):
            values.append(self.nested(self.either))
        self.expect(")")
        self.parted = outer
        if len(values) > function.fewest:
            _refuse_doubtful_comma(parted)
        if not function.fewest <= len(values) <= function.most:
            raise ExplainedError(
                f"write {function.usage}; this one has {len(values)} between its brackets."
            )
        if name in self.names and len(values) == 1 and is_whole(values[0]):
            raise ExplainedError(
                f"{name}(...) has nothing to round. To multiply, write {name}*(...)."
            )
        tree = function.tree(*values)
        if next(islice(parts_of(tree), MAX_PARTS, None), None) is not None:
            raise ExplainedError("it has too many roundings, one inside another. Simplify it.")
        return tree


def _refuse_doubtful_comma(parted: Sequence[str]) -> None:
    """For a function that could do with one value fewer, as in max(1,attack*1,5)."""
    for pair in parted:
        first, second = pair.split(",")
        if second != "0":  # roundup(attack/2,0) is the same either way
            raise ExplainedError(
                f"{pair} may be one number or two. For one, write {first}.{second}; for two, put a "
                f"space after the comma: {first}, {second}."
            )
