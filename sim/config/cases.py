"""What a formula comes to in every case that play can reach.

A rule is put into words, and told from another, by these results and never by its spelling.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sim.config.formula import Formula, parts_of, value_of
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


def numbers_in(rule: int | Formula) -> set[Fraction]:
    parts = parts_of(rule.tree) if isinstance(rule, Formula) else ()
    return {part for part in parts if isinstance(part, Fraction)}


def names_in(rule: int | Formula) -> frozenset[str]:
    return rule.names if isinstance(rule, Formula) else frozenset()


def _values_to_try(axis: Axis, rule: int | Formula) -> Sequence[int]:
    """An endless axis is also tried far off, and round each large number in the formula."""
    if not axis.endless:
        return axis.values
    far = {int(number) + step for number in numbers_in(rule) for step in (-1, 0, 1)}
    return [*axis.values, *sorted(n for n in far.union(FAR_VALUES) if n > axis.values[-1])]
