"""A formula as a small table, for a rule that has no sentence of its own."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.formulas import Formula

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
