"""How each criterion's figure moves from one rule set to another, at the same tables."""

import math
from typing import NamedTuple

import numpy as np

from experiments.advice.judging.criteria import Criterion, PlayerGroup, Sample, TableEvidence
from experiments.advice.judging.passing import standard_error
from experiments.advice.judging.standing import mean_miss, passes_of
from experiments.core.findings import Figure
from experiments.core.thresholds import Thresholds
from experiments.core.variants import is_clear
from experiments.text.wording import gains_or_loses
from sim.engine.estimates import Z95

ENOUGH_ALIKE = 2_000  # games that, on the same luck, all came out the same: the change never arose
FAR = 2  # steps from its line, beyond which noise cannot hide a change of result


class Shift(NamedTuple):
    """What a change of rules does to one criterion, for one group of players."""

    criterion: Criterion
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
        if self.criterion.unit not in ("share", "points"):
            moved = f"{'down' if change < 0 else 'up'} {abs(change):.0%}"
        group = f" with {self.group}" if self.group else ""
        return f"{self.criterion.figure} goes {moved}{group}"


def shifts(before: TableEvidence, after: TableEvidence, lines: Thresholds) -> list[Shift]:
    """The largest first."""
    old = {(sample.criterion.name, sample.group): sample for sample in before.samples}
    found = [
        _shift(old[sample.criterion.name, sample.group], sample, lines)
        for sample in after.samples
        if (sample.criterion.name, sample.group) in old and sample.criterion.unit != "faults"
    ]
    return sorted(found, key=lambda shift: -shift.size)


def _shift(before: Sample, after: Sample, lines: Thresholds) -> Shift:
    is_share = before.criterion.unit in ("share", "points")
    pairs = [
        (old, new)
        for old, new in zip(before.figures, after.figures, strict=False)
        if old.value is not None and new.value is not None
    ]
    games = sum(figure.games or 0 for figure in after.figures) or None
    change = Figure(None, games=games, style="share")
    if pairs:
        # A figure that is no share is compared by its logarithm, so that no one table decides.
        values = np.array([[figure.value for figure in pair] for pair in pairs], float)
        errors = np.array([[standard_error(figure) for figure in pair] for pair in pairs])
        if not is_share:
            values = np.maximum(values, 1e-3)
            values, errors = np.log(values), errors / values
        mean = float(np.mean(values[:, 1] - values[:, 0]))
        half = Z95 * math.sqrt(np.sum(errors**2)) / len(pairs)
        if before.figures == after.figures and (games or 0) >= ENOUGH_ALIKE:
            half = 0.0
        ends = [end if is_share else math.expm1(end) for end in (mean, mean - half, mean + half)]
        change = Figure(ends[0], ends[1], ends[2], games, "share")
    passed = [passes_of(sample).value >= lines.tables for sample in (before, after)]
    near = min(abs(mean_miss(before)), abs(mean_miss(after))) < FAR
    noticeable = lines.matters if is_share else lines.longer
    return Shift(before.criterion, before.group, change, noticeable, passed[0] != passed[1], near)
