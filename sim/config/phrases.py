"""Putting a formula into a rule book's words, for the `text.py` of both games.

A rule is worded, and told from another, by its results in every case that play can reach, and
never by its spelling. A game lists the quantities and the conditions that players know, each as a
formula with its words. A rule is recognised if its results are a straight line in one quantity, or
two such lines on either side of one condition. Any other is given as a table, or by its exact
working.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from operator import itemgetter
from typing import NamedTuple

from sim.config.formula import Formula, Operation, Tree, is_whole, parse, parts_of, uses, value_of
from sim.errors import InputError

MOST_CASES = 30_000
FAR_VALUES = (80, 100, 200, 500, 2_000)  # tried past the end of an endless axis
MOST_ROWS, MOST_COLUMNS = 10, 28  # of a printed table
DASH = "\N{EN DASH}"

Case = dict[str, int]


class Axis(NamedTuple):
    """One thing that a formula's result may depend on, as players know it."""

    label: str
    values: Sequence[int]
    endless: bool = False  # it can go past the last of `values`
    words: Sequence[str] = ()  # in place of 0, 1, ...
    names: tuple[str, ...] = ()  # those in a formula that follow from it, besides its own


class Table(NamedTuple):
    """Neighbouring values that give the same result share a row or a column."""

    across: str  # what heads the columns
    columns: list[str]
    rows: dict[str, list[str]]  # by heading, which is empty if there is only one row


@dataclass(frozen=True, eq=False)
class Results:
    axes: Mapping[str, Axis]
    cases: list[tuple[Case, int]]  # empty if there are too many to try

    @classmethod
    def of(
        cls,
        rule: int | Formula,
        axes: Mapping[str, Axis],
        completed: Callable[[Case], Case | None],
        always: Sequence[str] = (),
        most: float = math.inf,
    ) -> "Results":
        """Vary the axes that `rule` uses, and those in `always`. A result stops at `most`.

        `completed` adds the names that follow from the axes, or gives None for an impossible case.
        """
        used = {
            name: axis._replace(values=_values_to_try(axis, rule))
            for name, axis in axes.items()
            if name in always or not names_in(rule).isdisjoint((name, *axis.names))
        }
        if math.prod(len(axis.values) for axis in used.values()) > MOST_CASES:
            return cls(used, [])
        cases = []
        for values in itertools.product(*(axis.values for axis in used.values())):
            if (case := completed(dict(zip(used, values, strict=True)))) is not None:
                try:
                    cases.append((case, int(min(value_of(rule, **case), most))))
                except InputError:  # a division by zero, in a case that play does not reach
                    continue
        return cls(used, cases)

    @cached_property
    def values(self) -> list[int]:
        """The different results, from the lowest."""
        return sorted({result for _, result in self.cases})

    def knows(self, formula: Formula) -> bool:
        """Whether every case gives a value to each of the formula's names."""
        return bool(self.cases) and formula.names <= self.cases[0][0].keys()

    @cached_property
    def _merged(self) -> dict[tuple[int, ...], int]:
        """Each run of neighbouring values with the same results, under the first of them."""
        cells = {tuple(case[name] for name in self.axes): result for case, result in self.cases}
        for place in range(len(self.axes)):
            slices: dict[int, dict[tuple[int, ...], int]] = defaultdict(dict)
            for at, result in cells.items():
                slices[at[place]][at[:place] + at[place + 1 :]] = result
            cells, start, run = {}, None, dict[tuple[int, ...], int]()
            for value, cut in sorted(slices.items()):
                if start is None or any(run.get(at, cut[at]) != cut[at] for at in cut):
                    start, run = value, {}
                run |= cut
                cells |= {(*at[:place], start, *at[place:]): cut[at] for at in cut}
        return cells

    @cached_property
    def changes(self) -> dict[str, list[int]]:
        """For each axis that matters: its first value, and each one at which a result changes."""
        columns = zip(self.axes, zip(*self._merged, strict=True), strict=False)
        starts = {name: sorted(set(column)) for name, column in columns}
        return {name: values for name, values in starts.items() if len(values) > 1}

    @cached_property
    def cells(self) -> dict[tuple[int, ...], int]:
        """The result at each combination of the values in `changes`."""
        places = [place for place, name in enumerate(self.axes) if name in self.changes]
        return {tuple(at[place] for place in places): cell for at, cell in self._merged.items()}

    def is_first(self, name: str, value: int) -> bool:
        """False if a change that was seen at `value` may lie in an untried gap before it."""
        axis = self.axes[name]
        return not axis.endless or value == axis.values[0] or value - 1 in axis.values

    @property
    def settles(self) -> bool:
        """Whether `changes` has every change that there will ever be."""
        return all(self.is_first(name, n) for name, starts in self.changes.items() for n in starts)

    def fingerprint(self, rule: int | Formula) -> object:
        """Equal for rules that come to the same. With too many cases, for those spelt alike."""
        if isinstance(rule, Formula) and not self.cases:
            return repr(rule.tree)
        return list(self.changes), sorted(self.cells.items())

    def table(self, shown: Callable[[int], str] = "{:,}".format) -> Table | None:
        """None unless a small table holds every case. The last axis heads the columns."""
        if not self.changes or not self.settles:
            return None
        *down, across = self.changes
        rows = list(itertools.product(*(self.changes[name] for name in down)))
        if len(rows) > MOST_ROWS or len(self.changes[across]) > MOST_COLUMNS:
            return None
        table = Table(self.axes[across].label, list(self.headings(across).values()), {})
        for row in rows:
            titles = zip(down, row, strict=True)
            title = "; ".join(f"{self.axes[n].label}: {self.headings(n)[at]}" for n, at in titles)
            cells = (self.cells.get((*row, column)) for column in self.changes[across])
            table.rows[title] = [DASH if cell is None else shown(cell) for cell in cells]
        return table

    def headings(self, name: str) -> dict[int, str]:
        """By the first value of each run: '2', '3-5' or '6+'."""
        axis, starts, headings = self.axes[name], self.changes[name], {}
        for start, end in itertools.pairwise([*starts, math.inf]):
            run = [value for value in axis.values if start <= value < end]
            if axis.words:
                headings[run[0]] = " or ".join(axis.words[value] for value in run)
            elif axis.endless and end == math.inf:
                headings[run[0]] = f"{start:,}+"
            else:
                headings[run[0]] = DASH.join(f"{n:,}" for n in sorted({run[0], run[-1]}))
        return headings


def names_in(rule: int | Formula) -> frozenset[str]:
    return rule.names if isinstance(rule, Formula) else frozenset()


def _values_to_try(axis: Axis, rule: int | Formula) -> Sequence[int]:
    """An endless axis is also tried far off, and round each large number in the formula."""
    if not axis.endless:
        return axis.values
    parts = parts_of(rule.tree) if isinstance(rule, Formula) else ()
    far = {int(part) + step for part in parts if isinstance(part, Fraction) for step in (-1, 0, 1)}
    return [*axis.values, *sorted(n for n in far.union(FAR_VALUES) if n > axis.values[-1])]


class RuleText(NamedTuple):
    """The lab's words for one rule."""

    sentence: str  # stands alone; empty if the rule does not arise
    brief: str | None = None  # for a card; empty if it goes without saying, None if too long
    table: Table | None = None  # clearer than the sentence, where there is room
    lead_in: str = ""  # to the table


def plural(count: float, noun: str, decimals: int = 0) -> str:
    """'1 row', '2 rows', '1.5 minutes'. The noun follows the number as it is shown."""
    shown = f"{count:z,.{decimals}f}"
    if decimals:
        shown = shown.rstrip("0").removesuffix(".")
    if shown in ("1", "-1"):
        return f"{shown} {noun}"
    return f"{shown} {noun}{'es' if noun.endswith(('ch', 'ss')) else 's'}"


def listed(items: Sequence[object], last: str = "and") -> str:
    words = list(map(str, items))
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def capitalised(text: str) -> str:
    """For the start of a sentence. Unlike `str.capitalize`, it leaves 'Quick' and 'Durdle' be."""
    return text[:1].upper() + text[1:]


Vocabulary = Mapping[str, str]  # words, by the formula that they stand for

LONGEST_AMOUNTS, LONGEST_BRIEF = 90, 90  # letters, past which a table is clearer
MOST_IN_A_LINE = 6  # of a table's cells, that a sentence can list
MULTIPLES = {
    Fraction(1): "",
    Fraction(2): "twice",
    Fraction(3): "three times",
    Fraction(1, 2): "half",
    Fraction(1, 3): "a third of",
    Fraction(1, 4): "a quarter of",
    Fraction(1, 5): "a fifth of",
    Fraction(1, 10): "a tenth of",
    Fraction(2, 3): "two thirds of",
    Fraction(3, 4): "three quarters of",
    Fraction(3, 2): "one and a half times",
}


class Line(NamedTuple):
    """`times` a quantity, rounded, `plus` a number, and kept within any limits that it meets."""

    times: Fraction
    rounded: str  # "down", "up", or empty if there is nothing to round
    plus: int
    least: int | None
    most: int | None

    def in_words(self, quantity: str) -> str:
        multiple = MULTIPLES.get(abs(self.times), f"{abs(self.times)} times")
        words = f"{multiple} {quantity}".replace("of as many", "as many").strip()
        if self.times < 0:
            words = f"{self.plus:,} minus {words}"
        if self.rounded:
            words += f", rounded {self.rounded}"
        if self.times > 0 and self.plus:
            words += f"{',' if multiple else ''} {'plus' if self.plus > 0 else 'minus'} "
            words += f"{abs(self.plus):,}"
        ends = {"less": self.least, "more": self.most}
        limits = [f"{way} than {end:,}" for way, end in ends.items() if end is not None]
        return f"{words}, but never {' or '.join(limits)}" if limits else words


def line_through(results: Results, quantity: str) -> Line | None:
    """The plainest line in the formula `quantity` that gives every one of the results."""
    measure = _formula(quantity)
    if not results.knows(measure) or len(results.values) < 2:
        return None
    by_quantity: dict[int, int] = {}
    for x, (_, result) in zip(_worked_out(measure, results), results.cases, strict=True):
        if by_quantity.setdefault(x, result) != result:
            return None
    points = sorted(by_quantity.items())
    least, most = results.values[0], results.values[-1]
    sign = 1 if points[-1][1] > points[0][1] else -1
    slopes = {abs(b - a) // (y - x) for (x, a), (y, b) in itertools.pairwise(points)} - {0}
    sizes: list[Fraction] = [*MULTIPLES, *map(Fraction, sorted(slopes)[-2:])]
    lines = []
    for times, rounded in itertools.product([size * sign for size in sizes], ("down", "up")):
        exact = [times * x for x, _ in points]
        scaled = [math.floor(x) if rounded == "down" else math.ceil(x) for x in exact]
        pairs = [(x, y) for x, (_, y) in zip(scaled, points, strict=True)]
        for plus in {y - x for x, y in pairs}:
            if all(min(max(x + plus, least), most) == y for x, y in pairs):
                low = least if min(scaled) + plus < least else None
                high = most if max(scaled) + plus > most else None
                lines.append(Line(times, "" if scaled == exact else rounded, plus, low, high))
    if len(results.values) == 2:  # some line goes through any two results, and means nothing
        lines = [line for line in lines if line[2:] == (0, None, None)]
    return min(lines, key=lambda line: (len(line.in_words("")), line.times), default=None)


def amount(results: Results, quantities: Vocabulary) -> str | None:
    """As '2' or 'half the difference, rounded down'; None if it is no such thing."""
    if len(results.values) == 1:
        return str(results.values[0])
    lines = {words: line_through(results, formula) for formula, words in quantities.items()}
    found = [(line, words) for words, line in lines.items() if line]
    if not found:
        return None
    line, words = min(found, key=lambda each: len(each[0].in_words("")))
    return line.in_words(words)


class Amounts(NamedTuple):
    """What a rule comes to as a rule, and its one exception if it has any."""

    usual: str
    when: str = ""
    then: str = ""


def amounts(results: Results, quantities: Vocabulary, conditions: Vocabulary) -> Amounts | None:
    """The first condition that leaves the plainest amounts. {} in one stands for any number."""
    if whole := amount(results, quantities):
        return Amounts(whole)
    found = []
    for test, when in _tests(results, conditions):
        passing, rest = split(results, test)
        if (then := amount(passing, quantities)) and (usual := amount(rest, quantities)):
            found.append(Amounts(usual, when, then))
    found = [each for each in found if len(each.usual + each.then) <= LONGEST_AMOUNTS]
    # "Nothing, unless" reads better than "this much, except that it is nothing when".
    return min(found, key=lambda a: (len(a.usual + a.then), a.then == "0" != a.usual), default=None)


def split(results: Results, test: str) -> tuple[Results, Results]:
    """The cases in which the formula `test` holds, and the rest."""
    passing, rest = Results(results.axes, []), Results(results.axes, [])
    for holds, case in zip(_worked_out(_formula(test), results), results.cases, strict=True):
        (passing if holds else rest).cases.append(case)
    return passing, rest


def _worked_out(formula: Formula, results: Results) -> Iterator[int]:
    """In each case. Thousands of cases share a few values of the formula's own names."""
    own_values, known = itemgetter(*formula.names), {}
    for case, _ in results.cases:
        if (values := own_values(case)) not in known:
            known[values] = formula(**case)
        yield known[values]


def _tests(results: Results, conditions: Vocabulary) -> Iterator[tuple[str, str]]:
    for text, words in conditions.items():
        if "{}" not in text:
            if results.knows(_formula(text)):
                yield text, words
        elif starts := results.changes.get(name := text.split()[0]):
            for start in sorted({starts[1], starts[-1]}):
                if start > 1 and results.is_first(name, start):  # none or any has its own words
                    number = start - ("<=" in text)
                    yield text.format(number), words.format(f"{number:,}")


@cache
def _formula(text: str) -> Formula:
    names = [
        name for name in re.findall(r"[a-z_]+", text) if name not in ("and", "abs", "min", "max")
    ]
    return Formula(parse(text, names), 0, text, "")


_OPERATIONS = {
    "+": "{} + {}",
    "-": "{} \N{MINUS SIGN} {}",
    "*": "{} \N{MULTIPLICATION SIGN} {}",
    "/": "{} \N{DIVISION SIGN} {}",
    "min": "the lower of {} and {}",
    "max": "the higher of {} and {}",
    "abs": "{} without its sign",
    "floor": "{} rounded down",
    "^": "{} to the power of {}",
}
_COMPARISONS = {"==": "is", "!=": "is not", "<": "is less than", ">": "is more than"}
_COMPARISONS |= {"<=": "is at most", ">=": "is at least"}


def unrecognised(lead_in: str, table: Table | None, sum_to_do: str) -> RuleText:
    """A formula with no plain sentence: a short table is listed, and any other worked exactly."""
    if table and "" in table.rows and len(table.columns) <= MOST_IN_A_LINE:
        first, *others = zip(table.rows[""], table.columns, strict=True)
        cells = [f"{first[0]} if {table.across.lower()} is {first[1]}"]
        sum_to_do = listed(cells + [f"{cell} if it is {value}" for cell, value in others])
    sentence = f"{lead_in} {sum_to_do}."
    return RuleText(sentence, sentence if len(sum_to_do) <= LONGEST_BRIEF else None, table, lead_in)


def working(formula: Formula, names: Vocabulary, most: int | None = None) -> str:
    """The exact sum to do, with words in place of the formula's names."""
    words = _value(formula.tree, names)
    if not is_whole(formula.tree):
        words += "" if words.endswith(("rounded down", "rounded up")) else ", rounded down"
    if formula.lowest > 0 or (formula.lowest == 0 and uses(formula.tree, "-")):
        words += f", and never less than {formula.lowest}"
    return words if most is None else f"{words}, and never more than {most}"


def _value(tree: Tree, names: Vocabulary) -> str:
    match tree:  # the parser writes every rounding with `floor`, and a sign that is seldom needed
        case Operation("*", (Operation("if", (Operation("<", (value, 0)), -1, 1)), size)):
            if not uses(value, "-"):
                return _value(size, names)
        case Operation("-", (0, Operation("floor", (Operation("-", (0, value)),)))):
            return f"{_part(value, names)} rounded up"
        case Operation("-", (0, value)):
            return f"\N{MINUS SIGN}{_part(value, names)}"
        case Operation("abs", (value,)) if not uses(value, "-"):
            return _value(value, names)
        case Operation("abs", (Operation("-", (left, right)),)):
            return f"the difference between {_part(left, names)} and {_part(right, names)}"
    if not isinstance(tree, Operation):
        return names[tree] if isinstance(tree, str) else f"{float(tree):.12g}"
    if tree.name in _COMPARISONS:
        return f"1 if {_test(tree, names)}, otherwise 0"
    parts = [_part(operand, names) for operand in tree.operands]
    if tree.name == "if":
        return f"{parts[1]} if {_test(tree.operands[0], names)}, otherwise {parts[2]}"
    return _OPERATIONS[tree.name].format(*parts)


def _part(tree: Tree, names: Vocabulary) -> str:
    return f"({_value(tree, names)})" if isinstance(tree, Operation) else _value(tree, names)


def _test(tree: Tree, names: Vocabulary) -> str:
    match tree:  # the parser writes `and` and `or` with `if`
        case Operation("if", (first, Operation("!=", (second, 0)), 0)):
            return f"both {_test(first, names)} and {_test(second, names)}"
        case Operation("if", (first, 1, Operation("!=", (second, 0)))):
            return f"either {_test(first, names)} or {_test(second, names)}"
        case Operation(sign, (left, right)) if sign in _COMPARISONS:
            return f"{_part(left, names)} {_COMPARISONS[sign]} {_part(right, names)}"
    return f"{_part(tree, names)} is not 0"
