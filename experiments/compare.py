"""Rule sets side by side, on the same random numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from experiments.core.findings import Figure, Finding, Table
from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.core.variants import difference, is_clear
from experiments.sweep import key_figures, main_share
from experiments.text.play_summary import LEADS_FROM
from experiments.text.wording import in_100, listed, minutes, points
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.values import typed


@dataclass(frozen=True)
class Compared:
    name: str
    set: dict[str, Any]  # the keys on which the rule sets differ
    against_first: dict[str, Figure]  # differences, with their intervals
    result: PlayResult


@dataclass(frozen=True)
class CompareResult:
    command: ClassVar[str] = "compare"

    settings: Settings = field(repr=False)  # the first rule set
    seed: int
    rows: list[Compared]
    finding: Finding


def compare(session: Session, rule_sets: Mapping[str, Settings], effort: Effort) -> CompareResult:
    cells = list(rule_sets.values())
    given = dict.fromkeys(key for cell in cells for key in cell.given)
    keys = [key for key in given if len({typed(cell[key]) for cell in cells}) > 1]
    results = session.play_all(cells, effort)
    figures = list(map(key_figures, results))
    rows = [
        Compared(
            name,
            {key: result.settings[key] for key in keys},
            {of: difference(shown[of], figures[0][of]) for of in shown if result is not results[0]},
            result,
        )
        for name, result, shown in zip(rule_sets, results, figures, strict=True)
    ]
    body: list[list[Any]] = [[key, *(typed(row.set[key])[:30] for row in rows)] for key in keys]
    body += [[of, *(shown[of] for shown in figures)] for of in figures[0]]
    stuck = [
        f"With {row.name}, {in_100(row.result.unfinished.value)} are unfinished."
        for row in rows
        if row.result.unfinished.value >= LEADS_FROM
    ]
    answer = " ".join([*stuck, *(_change(rows[0], row) for row in rows[1:])])
    table = Table("Side by side", ["", *rule_sets], body)
    return CompareResult(cells[0], session.seed, rows, Finding(answer, tables=[table]))


def _change(first: Compared, row: Compared) -> str:
    name = main_share(row.result)[0]
    share, length = row.against_first[name], row.against_first["median minutes"]
    changes = []
    if is_clear(share) and share.value:
        who, way = name.replace("first", "the first"), "more" if share.value > 0 else "less"
        changes.append(f"{who} {points(abs(share.value))} {way} often")
    if is_clear(length) and length.value:
        way = "longer" if length.value > 0 else "shorter"
        changes.append(f"a typical game is {minutes(abs(length.value))} {way}")
    what = listed(changes) or "nothing detectable changes"
    return f"With {row.name}, {what} (against {first.name})."
