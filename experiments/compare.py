"""Rule sets side by side, on the same random numbers and at the same buyers' tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from experiments.advice.check import APPROXIMATE, examine, judged, side_by_side
from experiments.advice.results import CriterionStanding
from experiments.advice.standing import Shift, shifts
from experiments.core.charting import leading_share
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.core.play_result import LEADS_FROM, PlayResult
from experiments.core.session import Study
from experiments.core.variants import difference, effect, is_clear
from experiments.core.wording import in_100, listed, minutes, points
from experiments.sweep import key_figures
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.values import typed

MOST_SHIFTS = 2  # told for each rule set


@dataclass(frozen=True)
class Compared:
    """One of the rule sets."""

    name: str
    set: dict[str, Any]  # the keys on which the rule sets differ
    against_first: dict[str, Figure]  # differences, with their intervals
    criteria: dict[str, CriterionStanding]  # as `check` has them, at fewer tables
    result: PlayResult


@dataclass(frozen=True)
class CompareResult:
    command: ClassVar[str] = "compare"

    settings: Settings = field(repr=False)  # the first rule set
    seed: int
    rows: list[Compared]
    finding: Finding


def compare(study: Study, rule_sets: Mapping[str, Settings], effort: Effort) -> CompareResult:
    """Play each named rule set at the designer's table, and check it at some of the buyers'."""
    cells = list(rule_sets.values())
    given = dict.fromkeys(key for cell in cells for key in cell.given)
    keys = [key for key in given if len({typed(cell.written(key)) for cell in cells}) > 1]
    results = study.session.stage(0, 0.5, "Playing").play_all(cells, effort)
    parts = study.stage(0.5, 1, "Checking").parts(len(cells))
    evidence = [examine(part, cell, "heat") for part, cell in zip(parts, cells, strict=True)]
    figures = list(map(key_figures, results))
    rows = [
        Compared(
            name,
            {key: result.settings.written(key) for key in keys},
            {of: difference(shown[of], figures[0][of]) for of in shown if result is not results[0]},
            judged(study, result.settings, played).criteria,
            result,
        )
        for name, result, shown, played in zip(rule_sets, results, figures, evidence, strict=True)
    ]
    sentences = [
        f"With {row.name}, {in_100(row.result.unfinished.value)} are unfinished."
        for row in rows
        if row.result.unfinished.value >= LEADS_FROM
    ]
    for row, played in zip(rows[1:], evidence[1:], strict=True):
        sentences.append(_own_change(rows[0], row, study.thresholds.matters))
        sentences += _buyers_change(shifts(evidence[0], played, study.thresholds))

    body: list[list[Cell]] = [[key, *(typed(row.set[key])[:30] for row in rows)] for key in keys]
    body += [[of, *(shown[of] for shown in figures)] for of in figures[0]]
    tables = [
        ResultTable("Side by side", ["", *rule_sets], body),
        side_by_side({row.name: row.criteria for row in rows}),
    ]
    played_by = dict.fromkeys(sentence for each in evidence for sentence in each.method)
    method = [
        f"The checks took {sum(each.games for each in evidence):,} games, at "
        f"{len(evidence[0].tables)} buyers' tables; `balancelab check` judges more closely.",
        *played_by,
    ]
    if any(standing.approximate for row in rows for standing in row.criteria.values()):
        method.append(APPROXIMATE)
    finding = Finding(" ".join(sentences), tables=tables, notes=[" ".join(method)])
    return CompareResult(cells[0], study.session.seed, rows, finding)


def _own_change(first: Compared, row: Compared, matters: float) -> str:
    """With the players whom the settings name."""
    before, after = leading_share(first.result), leading_share(row.result)
    share, length = difference(after, before), row.against_first["median minutes"]
    changes = []
    if is_clear(share) and share.value:
        who = "the first player" if row.result.first_player else "the first seat"
        way = "more" if share.value > 0 else "less"
        changes.append(f"{who} wins {points(abs(share.value))} {way} often")
    if is_clear(length) and length.value:
        way = "longer" if length.value > 0 else "shorter"
        changes.append(f"a typical game is {minutes(abs(length.value))} {way}")
    if not changes and effect(share, matters) == "small" and length.high is not None:
        changes.append("nothing detectable changes at your own table, with your players")
    what = listed(changes) or "too few games were played, or finished, to tell what changes"
    return f"With {row.name}, {what} (against {first.name})."


def _buyers_change(moved: list[Shift]) -> list[str]:
    """A sentence on the criteria that move most, if any move enough to matter."""
    largest = {shift.criterion.name: shift for shift in reversed(moved) if shift.size >= 1}
    told = sorted(largest.values(), key=lambda shift: -shift.size)[:MOST_SHIFTS]
    return [f"At buyers' tables, {listed(told)}."] if told else []
