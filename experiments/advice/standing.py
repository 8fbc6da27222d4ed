"""From the games played to each criterion's standing, in figures and in words."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiments.advice.criteria import (
    Criterion,
    PlayerGroup,
    Sample,
    TableEvidence,
    all_or_none,
    inside,
    share_passing,
    standard_error,
)
from experiments.advice.influences import Divide, divides
from experiments.advice.results import CriterionStanding, GroupStanding, ShareOfTables, Unit
from experiments.core.findings import Figure
from experiments.core.measurement import Floats
from experiments.core.thresholds import Thresholds
from experiments.core.variants import is_clear
from experiments.core.wording import (
    capitalised,
    gains_or_loses,
    in_100,
    listed,
    minutes,
    plural,
    points,
)
from sim.config.settings import Game
from sim.engine.estimates import Z95

# Tables on the low side of a line, then on the high side.
_BEYOND = {
    "spin.median": ("coins that spin under {} s", "coins that spin over {} s"),
    "spin.spread": ("very regular spins", "very uneven spins"),
    "flip_time": ("players who flip a card in under {} s", "players who need over {} s a card"),
    "table.depth": ("cards spread under {} cm deep", "cards spread over {} cm deep"),
    "table.width": ("cards spread under {} cm wide", "cards spread over {} cm wide"),
    "furniture.depth": ("tables under {} cm deep", "tables over {} cm deep"),
    "furniture.width": ("tables under {} cm wide", "tables over {} cm wide"),
    "height": ("players under {} cm tall", "players over {} cm tall"),
    "search_time": ("players who spot a card at once", "players who are slow to spot a card"),
    "two_hands": ("players who gain little from a second hand", "players deft with both hands"),
    "spin.rattle": ("coins that stop with little warning", "coins that rattle long"),
    "spin.duds": ("few failed spins", "many failed spins"),
    "spin.dud_time": ("failed spins that stop at once", "failed spins that last a moment"),
    "spin.abrupt": ("coins that seldom stop dead", "coins that often stop dead"),
    "pause": ("pauses of under {} s between turns", "pauses of over {} s between turns"),
    "adapt": ("players slow to answer a habit", "players quick to answer a habit"),
    "player_seconds": ("quick tables", "tables where each player slows a round"),
    "skill": ("careless players", "careful players"),
    "patience": ("players who soon give up a standoff", "players who sit out long standoffs"),
    "round_seconds": ("rounds quicker than {} s", "rounds slower than {} s"),
}
# Where the declaration's help names a strategy.
_ABOUT = {"skill": "how skilled the players are", "adapt": "how readily players answer a habit"}


def guess_in_words(game: Game, key: str) -> str:
    """'how long a typical spin lasts'."""
    return _ABOUT.get(key) or game.declared[key].help.partition(" (")[0].partition(";")[0]


def tables_beyond(game: Game, divides: Sequence[Divide]) -> str:
    """'coins that spin over 12 s or players under 160 cm tall'."""
    phrases = []
    for divide in divides:
        about = guess_in_words(game, divide.key)
        low, high = _BEYOND.get(divide.key, (f"low values of {about}", f"high values of {about}"))
        line = round(divide.line) if divide.line >= 10 else float(f"{divide.line:.2g}")
        phrases.append((high if divide.above else low).format(f"{line:g}"))
    return " or ".join(phrases)


def amount(value: float | None, unit: Unit) -> str:
    """A criterion's figure with its unit. It has no value where games never end."""
    if unit == "minutes":
        return "for ever" if value is None else minutes(value)
    if value is None:
        return "an unknown share" if unit == "share" else "an unknown amount"
    if unit == "share":
        return in_100(value)
    if unit == "points":
        return points(value)
    if unit == "moves":
        return plural(value, "move", decimals=1)
    return f"{value:,.0f} {unit}"


def spread(low: float | None, high: float | None, unit: Unit) -> str:
    """'46 to 62 games in 100', '40 seconds to 3 minutes', or one figure if both ends read alike."""
    first, last = amount(low, unit), amount(high, unit)
    if first == last:
        return first
    number, _, words = first.partition(" ")
    if words.replace("s", "") == last.partition(" ")[2].replace("s", "") or low == 0:
        first = number
    return f"{first} to {last}"


def wanted(criterion: Criterion) -> str:
    """The criterion's band as a clause: 'the limit is 10 minutes'."""
    low, high = criterion.band
    if math.isinf(low) and math.isinf(high):
        return "any amount will do"
    if math.isinf(low):
        return f"the limit is {amount(high, criterion.unit)}"
    if math.isinf(high):
        return f"the least that will do is {amount(low, criterion.unit)}"
    return f"fair is {100 * low:.3g} to {100 * high:.3g}"


def groups_in_words(groups: Sequence[PlayerGroup]) -> str:
    """'2 or 4 to 8 sharp players'."""
    kinds = []
    for kind in dict.fromkeys(group.kind for group in groups):
        sizes = sorted(group.players for group in groups if group.kind == kind)
        parts: list[str] = []
        for _, pairs in itertools.groupby(enumerate(sizes), lambda pair: pair[1] - pair[0]):
            run = [size for _, size in pairs]
            if len(run) > 2:
                parts.append(f"{run[0]} to {run[-1]}")
            else:
                parts += map(str, run)
        kinds.append(f"{listed(parts, 'or')} {kind} players")
    return ", and with ".join(kinds)


NEARLY_EVERYWHERE = 0.15  # with fewer passes than this, no kind of table is to blame


def by_criterion(evidence: TableEvidence) -> dict[str, list[Sample]]:
    """Each criterion's samples, one for each group of players."""
    grouped: dict[str, list[Sample]] = {}
    for sample in evidence.samples:
        grouped.setdefault(sample.criterion.name, []).append(sample)
    return grouped


def passes_of(sample: Sample) -> ShareOfTables:
    """The share of tables that pass. A lone figure holds for all, or is the designer's own."""
    if len(sample.figures) == 1:
        return all_or_none(sample.figures[0], sample.criterion.band)
    return share_passing(sample.figures, sample.criterion.band)


def mean_miss(sample: Sample) -> float:
    """`Criterion.miss`, averaged over the tables."""
    return float(np.mean([sample.criterion.miss(figure) for figure in sample.figures]))


def standings(
    evidence: TableEvidence, needed: float, causes: dict[str, Floats]
) -> dict[str, CriterionStanding]:
    """`needed` is the share of tables that must pass, and `causes` what differs between them."""
    return {
        name: _standing(evidence, samples, needed, causes)
        for name, samples in by_criterion(evidence).items()
    }


def _standing(
    evidence: TableEvidence, samples: Sequence[Sample], needed: float, causes: dict[str, Floats]
) -> CriterionStanding:
    """Each group must pass by itself, so the worst one speaks for the criterion."""
    judged = [(sample, passes_of(sample)) for sample in samples]
    worst, passes = min(judged, key=lambda pair: (pair[1].value, -mean_miss(pair[0])))
    criterion, (low, middle, high) = worst.criterion, _percentiles(worst)
    own, fails_with = evidence.own.get(criterion.name), None
    if len(worst.figures) > 1 and NEARLY_EVERYWHERE <= passes.value < 1:
        failed = np.array([not inside(figure, criterion.band) for figure in worst.figures])
        fails_with = tables_beyond(evidence.tables[0].game, divides(causes, failed)) or None

    sentences = []
    if criterion.says:
        sentences.append(_figure_in_words(worst, low, high))
    if criterion.says and len(worst.figures) > 1:
        where = f", and fails with {fails_with}" if fails_with else ""
        sentences.append(f"The check passes at {in_100(passes.value, 'table')}{where}.")
    if worst.detail:
        sentences.append(worst.detail)
    others = [s.group for s, share in judged if s.group and s is not worst and share.value < needed]
    if others:
        sentences.append(f"It also fails with {groups_in_words(others)}.")
    if own and not inside(own, criterion.band) and passes.value >= needed:
        sentences.append("But it fails at your own table.")
    return CriterionStanding(
        title=criterion.title,
        passed=passes.value >= needed,
        passes=passes,
        low=low,
        middle=middle,
        high=high,
        unit=criterion.unit,
        games=sum(figure.games or 0 for figure in worst.figures),
        sentence=" ".join(sentences),
        own=own,
        fails_with=fails_with,
        close=min(share.low for _, share in judged)
        < needed
        <= min(share.high for _, share in judged),
        approximate=any(sample.approximate for sample in samples),
        groups={
            str(sample.group): GroupStanding(share, _percentiles(sample)[1], sample.approximate)
            for sample, share in judged
            if sample.group
        },
    )


def _figure_in_words(sample: Sample, low: float | None, high: float | None) -> str:
    criterion = sample.criterion
    text = criterion.says.format(spread(low, high, criterion.unit))
    if sample.group:
        text = f"with {sample.group}, {text}"
    if amount(low, criterion.unit) != amount(high, criterion.unit):
        text += ", depending on the table"
    return capitalised(f"{text}; {wanted(criterion)}.")


def _percentiles(sample: Sample) -> list[float | None]:
    """The 5th, 50th and 95th. A length past the cap ranks last; any other gap is left out."""
    values = [figure.value for figure in sample.figures if figure.value is not None]
    if sample.criterion.unit == "minutes":
        values += [math.inf] * (len(sample.figures) - len(values))
    if not values:
        return [None] * 3
    found = np.quantile(values, [0.05, 0.5, 0.95], method="closest_observation").tolist()
    return [value if math.isfinite(value) else None for value in found]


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
