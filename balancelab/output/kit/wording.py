"""Which words state each rule: the user's own sentence, the declared one, or a formula's table."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.annotations import WORDING
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.errors import InputError

MOST_ROWS, MOST_COLUMNS = 10, 28
MOST_CASES = 30_000  # worked out for one table
FAR_VALUES = (200, 500, 2_000)  # tried before a table says "or more"


class TableAxis(NamedTuple):
    """One of a formula's names, as players know it."""

    label: str
    values: Sequence[int]
    endless: bool = False  # it can go past the last of `values`
    words: Sequence[str] = ()  # in place of 0, 1, ...


class Lookup(NamedTuple):
    """Neighbouring values that give the same result share a row or a column."""

    across: str  # the quantity that heads the columns
    columns: list[str]
    rows: dict[str, list[str]]  # by heading, which is empty for a formula in one quantity
    complete: bool


def look_up(result: Callable[..., str], quantities: Mapping[str, TableAxis]) -> Lookup | None:
    """`result` takes the quantities by name, and the last heads the columns. None if too many."""
    tried = [_values_to_try(quantity) for quantity in quantities.values()]
    if math.prod(map(len, tried)) > MOST_CASES:
        return None
    cases = (dict(zip(quantities, case, strict=True)) for case in itertools.product(*tried))
    grid = np.array([result(**case) for case in cases]).reshape(list(map(len, tried)))
    headings, complete = [], True
    for axis, quantity in enumerate(quantities.values()):
        runs, covers_all = _runs(np.moveaxis(grid, axis, 0), quantity)
        grid = grid.take(list(runs), axis)
        headings.append(list(runs.values()))
        complete &= covers_all
    *down, across = (quantity.label for quantity in quantities.values())
    titles = [
        "; ".join(f"{label}: {value}" for label, value in zip(down, values, strict=True))
        for values in itertools.product(*headings[:-1])
    ]
    complete &= len(titles) <= MOST_ROWS and len(headings[-1]) <= MOST_COLUMNS
    if not complete and len(quantities) > 2:  # its first few rows would show no pattern
        return None
    width = MOST_COLUMNS if complete else MOST_COLUMNS // 2
    cells = grid.reshape(len(titles), -1)[:MOST_ROWS, :width].tolist()
    return Lookup(across, headings[-1][:width], dict(zip(titles, cells, strict=False)), complete)


def _values_to_try(quantity: TableAxis) -> list[int]:
    if quantity.endless:
        return [*quantity.values, *(far for far in FAR_VALUES if far > quantity.values[-1])]
    return list(quantity.values)


def _runs(slices: NDArray[np.str_], quantity: TableAxis) -> tuple[dict[int, str], bool]:
    """Where each run of equal slices starts, with its heading; and whether they cover all."""
    values, count = quantity.values, len(quantity.values)
    starts = [n for n in range(count) if n == 0 or np.any(slices[n] != slices[n - 1])]
    headings = {}
    for start, end in itertools.pairwise([*starts, count]):
        if quantity.words:
            headings[start] = " or ".join(quantity.words[start:end])
        elif end - start == 1:
            headings[start] = f"{values[start]:,}"
        else:
            headings[start] = f"{values[start]:,}\N{EN DASH}{values[end - 1]:,}"
    if not quantity.endless:
        return headings, True
    settles = bool((slices[count:] == slices[count - 1]).all())
    if settles:
        headings[starts[-1]] = f"{values[starts[-1]]:,}+"
    return headings, settles


def spelt_out(formula: Formula, words: Mapping[str, str]) -> str:
    """The formula as typed, with `words` in place of its names."""
    text = re.sub(r"\s*(<=|>=|<>|!=|==|[-+*/<>=])\s*", r" \1 ", formula.text.lower())
    text = text.replace("*", "\N{MULTIPLICATION SIGN}").replace("-", "\N{MINUS SIGN}")
    text = text.replace("/", "\N{DIVISION SIGN}").replace(",", ", ")
    text = re.sub(r"[a-z_]+", lambda name: words.get(name[0], name[0]), text)
    text = " ".join(text.split())
    return f"{text}, rounded down" if re.search(r"[/.]", formula.text) else text


def _as_it_comes(formula: Formula, values: dict[str, int]) -> str:
    return f"{formula(**values):,}"


class Tabled(NamedTuple):
    """How a game's sheet shows one key's formula when the user gives it no sentence."""

    lead_in: str  # a sentence that points to the table
    result: str  # what the cells hold
    quantities: Mapping[str, TableAxis]  # by name; of those used, the last heads the columns
    fixed: Mapping[str, int] = {}  # names that have one value in this game
    cell: Callable[[Formula, dict[str, int]], str] = _as_it_comes


class FormulaTable(NamedTuple):
    result: str
    lookup: Lookup | None
    in_full: str  # the formula in words, for what the table leaves out


Item = str | FormulaTable


def own_sentence(settings: Settings, key: str) -> str | None:
    return settings.annotations.get(WORDING + key)


def is_changed(settings: Settings, key: str) -> bool:
    """Whether the rule differs from the designers' text, or the user words it differently."""
    given = settings.given.get(key, settings.game.declared[key].default)
    return given != settings.game.declared[key].default or WORDING + key in settings.annotations


def names_in(rule: int | Formula) -> frozenset[str]:
    return rule.names if isinstance(rule, Formula) else frozenset()


def formula_table(formula: Formula, tabled: Tabled) -> FormulaTable:
    used = {name: each for name, each in tabled.quantities.items() if name in formula.names}
    words = {name: each.words[-1] if each.words else each.label for name, each in used.items()}
    words |= {name: f"{value:,}" for name, value in tabled.fixed.items()}

    def result(**values: int) -> str:
        try:
            return tabled.cell(formula, {**tabled.fixed, **values})
        except InputError:  # a division by zero, in a case that play has been found not to reach
            return "\N{EN DASH}"

    if not used:
        return FormulaTable(tabled.result, None, result())
    return FormulaTable(tabled.result, look_up(result, used), spelt_out(formula, words))


class Wording:
    """Hands out each rule's words once, and knows which rules have not been asked for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._unsaid = [key for key in settings.game.declared if settings.sentence(key)]
        self._said: set[str] = set()

    def __call__(self, *keys: str) -> str:
        """The keys' sentences. One that several keys share is given for the first of them."""
        self._unsaid = [key for key in self._unsaid if key not in keys]
        sentences = dict.fromkeys(filter(None, map(self.settings.sentence, keys)))
        new = [sentence for sentence in sentences if sentence not in self._said]
        self._said.update(new)
        return " ".join(new)

    def own_or(self, key: str, sentence: str) -> str:
        """The user's sentence, or else this one in place of the declared one."""
        if own_sentence(self.settings, key):
            return self(key)
        self.leave_out(key)
        return sentence

    def rule(self, key: str, tabled: Tabled) -> list[Item]:
        """For a key that takes a formula."""
        formula = self.settings.written(key)
        if not isinstance(formula, Formula) or own_sentence(self.settings, key):
            return [self(key)]
        self.leave_out(key)
        return [tabled.lead_in, formula_table(formula, tabled)]

    def leave_out(self, *keys: str) -> None:
        """For rules that do not arise. A sentence of the user's is still printed, at the end."""
        self._unsaid = [k for k in self._unsaid if k not in keys or own_sentence(self.settings, k)]

    def rest(self) -> list[str]:
        return [self(key) for key in self._unsaid]
