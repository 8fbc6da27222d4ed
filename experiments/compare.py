"""Rule sets side by side, on the same random numbers and at the same buyers' tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from experiments.advice.character import changes, character_table
from experiments.advice.check import APPROXIMATE, draft_budget, judged, side_by_side
from experiments.advice.evidence import Evidence, PlayerGroup, Sample, examine
from experiments.advice.passing import standard_error
from experiments.advice.results import Call, CriterionStanding, Trait
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.core.measures import Measure
from experiments.core.play_result import LEADS_FROM, PlayResult, first_player
from experiments.core.session import Study
from experiments.core.thresholds import Thresholds
from experiments.core.variants import difference, effect, is_clear
from experiments.core.wording import gains_or_loses, in_100, listed, minutes, points
from experiments.sweep import key_figures
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.values import typed
from sim.engine import estimates
from sim.engine.estimates import Z95, Rate

ENOUGH_ALIKE = 2_000  # games that, on the same luck, all came out the same: the change never arose
FAR = 2  # steps from its line, beyond which noise cannot hide a change of result


class Shift(NamedTuple):
    """What a change of rules does to one check, for one group of players."""

    measure: Measure
    group: PlayerGroup | None
    change: Figure  # the mean over tables: of a share, or else as a share of the figure itself
    noticeable: float  # the least change that matters
    turns_over: bool  # it passes under one rule set and fails under the other
    near_its_line: bool

    @property
    def size(self) -> float:
        """1 or more if it matters."""
        if not is_clear(self.change):
            return 0.0
        size = abs(self.change.value or 0) / max(self.noticeable, 1e-9)
        return 1 + size if self.turns_over else size

    @property
    def is_blurred(self) -> bool:
        """Whether too few games were played, or finished, to rule out a change that matters."""
        if self.change.value is None or self.change.high is None:
            return self.near_its_line
        return self.near_its_line and self.change.high - self.change.value > self.noticeable

    def __str__(self) -> str:
        change = self.change.value or 0
        moved = gains_or_loses(change, "up", "down")
        if not self.measure.is_share:
            moved = f"{'down' if change < 0 else 'up'} {abs(change):.0%}"
        group = f" with {self.group}" if self.group else ""
        return f"{self.measure.about} goes {moved}{group}"


def shifts(before: Evidence, after: Evidence, thresholds: Thresholds) -> list[Shift]:
    """The largest first."""
    old = {(sample.measure, sample.group): sample for sample in before.samples}
    found = [
        _shift(old[sample.measure, sample.group], sample, thresholds)
        for sample in after.samples
        if sample.measure.check and sample.measure.unit != "faults"
        if (sample.measure, sample.group) in old
    ]
    return sorted(found, key=lambda shift: -shift.size)


def _shift(before: Sample, after: Sample, thresholds: Thresholds) -> Shift:
    is_share = before.measure.is_share
    pairs = [
        pair
        for pair in zip(before.figures, after.figures, strict=False)
        if all(figure.value is not None for figure in pair)
    ]
    change = Figure(None, games=after.games or None, style="share")
    if pairs:
        old, new = (_mean(figures, in_logs=not is_share) for figures in zip(*pairs, strict=True))
        gap = estimates.difference(new, old)
        if before.figures == after.figures and after.games >= ENOUGH_ALIKE:
            gap = Rate(0.0, 0.0, 0.0)
        ends = [end if is_share else math.expm1(end) for end in (gap.value, gap.low, gap.high)]
        change = replace(change, value=ends[0], low=ends[1], high=ends[2])
    passed = [sample.passes.value >= thresholds.tables for sample in (before, after)]
    near = min(abs(before.mean_margin), abs(after.mean_margin)) < FAR
    noticeable = thresholds.matters if is_share else thresholds.longer
    return Shift(before.measure, before.group, change, noticeable, passed[0] != passed[1], near)


def _mean(figures: Sequence[Figure], in_logs: bool) -> Rate:
    """Over the tables. In logarithms, no one table with very long games decides it."""
    values = np.array([figure.value for figure in figures], float)
    errors = np.array([standard_error(figure) for figure in figures])
    if in_logs:
        values = np.maximum(values, 1e-3)
        values, errors = np.log(values), errors / values
    mean, half = float(values.mean()), Z95 * float(np.linalg.norm(errors)) / len(figures)
    return Rate(mean, mean - half, mean + half)


MOST_SHIFTS = 2  # told for each rule set


@dataclass(frozen=True)
class Compared:
    """One of the rule sets."""

    name: str
    set: dict[str, Any]  # the keys on which the rule sets differ
    against_first: dict[str, Figure]  # differences, with their intervals
    call: Call  # of a draft check, so never `print`
    criteria: dict[str, CriterionStanding]  # as `check` has them, at fewer tables
    character: dict[str, Trait]
    gains: list[str]  # in character, against the first
    costs: list[str]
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
    budget = draft_budget(study)
    evidence = [examine(part, cell, budget) for part, cell in zip(parts, cells, strict=True)]
    figures, game = list(map(key_figures, results)), study.settings.game.name
    rows: list[Compared] = []
    for name, result, shown, played in zip(rule_sets, results, figures, evidence, strict=True):
        checked = judged(study, result.settings, played)
        gains, costs = changes(game, evidence[0].middles, checked.middles)
        varied = {key: result.settings.written(key) for key in keys}
        against = {of: difference(shown[of], figures[0][of]) for of in shown if rows}
        judgement = checked.call, checked.criteria, checked.character
        rows.append(Compared(name, varied, against, *judgement, gains, costs, result))
    sentences = [
        f"With {row.name}, {in_100(row.result.unfinished.value)} are unfinished."
        for row in rows
        if row.result.unfinished.value >= LEADS_FROM
    ]
    for row, played in zip(rows[1:], evidence[1:], strict=True):
        sentences.append(_own_change(rows[0], row, study.thresholds.matters))
        sentences += _buyers_change(shifts(evidence[0], played, study.thresholds))
    if moved := study.thresholds.moved_in_words(game):
        sentences.append(moved)

    body: list[list[Cell]] = [[key, *(typed(row.set[key])[:30] for row in rows)] for key in keys]
    body += [[of, *(shown[of] for shown in figures)] for of in figures[0]]
    tables = [
        ResultTable("Side by side", ["", *rule_sets], body),
        side_by_side({row.name: row.criteria for row in rows}),
        character_table({row.name: row.character for row in rows}),
    ]
    notes = [
        f"{heading} {row.name}: {' '.join(told)}"
        for row in rows
        for heading, told in (("Gains with", row.gains), ("Costs with", row.costs))
        if told
    ]
    method = [
        f"These checks are drafts, from {sum(each.games for each in evidence):,} games at "
        f"{budget.tables} buyers' tables. Only a full check can call a rule set fit to print.",
        *dict.fromkeys(each.method for each in evidence),
    ]
    if any(standing.approximate for row in rows for standing in row.criteria.values()):
        method.append(APPROXIMATE)
    finding = Finding(" ".join(sentences), tables=tables, notes=[*notes, " ".join(method)])
    return CompareResult(cells[0], study.session.seed, rows, finding)


def _own_change(first: Compared, row: Compared, matters: float) -> str:
    """A sentence on what changes at the designer's own table, with their own players."""
    before, after = first_player(first.result), first_player(row.result)
    share, length = difference(after, before), row.against_first["median minutes"]
    changes = []
    if is_clear(share) and share.value:
        who = "the first player" if row.result.first_player else "the first seat"
        way = "more" if share.value > 0 else "less"
        undecided = max(r.result.unfinished.value + r.result.draws.value for r in (first, row))
        among = " in the games that are decided" if undecided >= LEADS_FROM else ""
        changes.append(f"{who} wins {points(abs(share.value))} {way} often{among}")
    if is_clear(length) and length.value:
        way = "longer" if length.value > 0 else "shorter"
        changes.append(f"a typical game is {minutes(abs(length.value))} {way}")
    if not changes and effect(share, matters) == "small" and length.high is not None:
        changes.append("nothing detectable changes at your own table, with your players")
    what = listed(changes) or "too few games were played, or finished, to tell what changes"
    return f"With {row.name}, {what} (against {first.name})."


def _buyers_change(moved: list[Shift]) -> list[str]:
    """A sentence on the checks that move most, if any move enough to matter."""
    largest = {shift.measure.name: shift for shift in reversed(moved) if shift.size >= 1}
    told = sorted(largest.values(), key=lambda shift: -shift.size)[:MOST_SHIFTS]
    return [f"At buyers' tables, {listed(told)}."] if told else []
