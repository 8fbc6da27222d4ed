"""Countermand on one thread, in flips a second: the real table against C, and formulas."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.kernels import EVEN, c_rate, lab_rate, yardstick
from benchmarks.measuring import Result, best_rates

PEOPLE_AT_LARGE = {"population": "adults", "stance": "free", "search_time": 0.5}
# What, the settings, and the least share of C's flips a second.
REAL_TABLES: list[tuple[str, dict[str, Any], float]] = [
    ("Countermand, real table", {}, 2),
    ("The same with drawn people, free stance and search time", PEOPLE_AT_LARGE, 1.2),
]
FORMULAS = [
    ("penalty", "1+caught_before"),
    ("give_back", "if(turn=1, flips/2, 0)"),
    ("win_at", "max(53-round, 27)"),
    ("turn_hands", "if(held>=40, 1, 2)"),
]
LEAST_WITH_A_FORMULA = 0.7

_flips_a_second = partial(lab_rate, "countermand", in_steps=True)


def measure() -> Iterator[Result]:
    with yardstick() as program:
        c, *rates = best_rates(
            partial(c_rate, program, "real 35000", in_steps=True),
            *(partial(_flips_a_second, rules, 6e4) for _, rules, _ in REAL_TABLES),
        )
    for (what, _, least), ours in zip(REAL_TABLES, rates, strict=True):
        yield Result(f"{what}, against C", ours / c, least, None, _against(ours, c))
    yield from _formulas("real", {}, FORMULAS, 3e4)
    yield from _formulas("even", EVEN, FORMULAS[:-1], 5e5)  # it has no hands


def _formulas(
    name: str, table: dict[str, Any], formulas: list[tuple[str, str]], games: float
) -> Iterator[Result]:
    tables = [table, *(table | {key: formula} for key, formula in formulas)]
    written, *rates = best_rates(
        *(partial(_flips_a_second, rules, games) for rules in tables), rounds=5
    )
    for (key, formula), ours in zip(formulas, rates, strict=True):
        what = f"`{key}={formula}` on the {name} table, against none"
        yield Result(what, ours / written, LEAST_WITH_A_FORMULA, None, _against(ours, written))


def _against(ours: float, theirs: float) -> str:
    return f"{ours / 1e6:.1f} against {theirs / 1e6:.1f} million flips a second"
