"""From the games played to each check's standing, in figures and in words."""

import itertools
from collections.abc import Sequence

import numpy as np

from experiments.advice.evidence import Evidence, PlayerGroup, Sample
from experiments.advice.influences import Divide, divides
from experiments.advice.results import CriterionStanding, GroupStanding
from experiments.core.measurement import Floats
from experiments.core.measures import amount, bare, spread
from experiments.core.wording import capitalised, in_100, listed
from sim.config.settings import Game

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
PERCENTILES = (0.05, 0.5, 0.95)


def standings(
    evidence: Evidence, needed: float, causes: dict[str, Floats]
) -> dict[str, CriterionStanding]:
    """`needed` is the share of tables that must pass, and `causes` what differs between them."""
    return {
        name: _standing(evidence, samples, needed, causes)
        for name, samples in evidence.checks().items()
    }


def worst_of(samples: Sequence[Sample]) -> Sample:
    """Each group of players must pass by itself, so the worst one speaks for a check."""
    return min(samples, key=lambda sample: (sample.passes.value, -sample.mean_margin))


def at_tables_played(causes: dict[str, Floats], sample: Sample) -> dict[str, Floats]:
    """A sample that a first look decided has only the first of the tables."""
    columns = {key: column[: len(sample.figures)] for key, column in causes.items()}
    return {key: column for key, column in columns.items() if np.ptp(column)}


def _standing(
    evidence: Evidence, samples: Sequence[Sample], needed: float, causes: dict[str, Floats]
) -> CriterionStanding:
    worst = worst_of(samples)
    measure, passes = worst.measure, worst.passes
    passed, own, fails_with = passes.value >= needed, evidence.own.get(measure.name), None
    if len(worst.figures) > 1 and NEARLY_EVERYWHERE <= passes.value < 1:
        blamed = divides(at_tables_played(causes, worst), np.array(worst.margins) > 0)
        fails_with = tables_beyond(evidence.tables[0].game, blamed) or None

    sentences = [] if measure.unit == "faults" else _in_words(worst, passed, fails_with)
    if worst.detail:
        sentences.append(worst.detail)
    if others := [
        s.group for s in samples if s.group and s is not worst and s.passes.value < needed
    ]:
        sentences.append(f"It also fails with {groups_in_words(others)}.")
    if own and passed and worst.goal.miss(own.value):
        sentences.append("But it fails at your own table.")
    least, most = (min(getattr(s.passes, end) for s in samples) for end in ("low", "high"))
    low, middle, high = map(worst.percentile, PERCENTILES)
    return CriterionStanding(
        title=measure.check.title if measure.check else measure.about,
        passed=passed,
        passes=passes,
        low=low,
        middle=middle,
        high=high,
        unit=measure.unit,
        games=worst.games,
        sentence=" ".join(sentences),
        own=own,
        fails_with=fails_with,
        close=least < needed <= most,
        approximate=any(sample.approximate for sample in samples),
        groups={
            str(sample.group): GroupStanding(
                sample.passes, sample.percentile(0.5), sample.approximate
            )
            for sample in samples
            if sample.group
        },
        unfinished=max(float(np.mean([f.unfinished for f in s.figures])) for s in samples),
    )


def _in_words(sample: Sample, passed: bool, fails_with: str | None) -> list[str]:
    """A failure at some tables is told by where it happens, and all else by its figures."""
    measure, passes = sample.measure, sample.passes.value
    low, middle, high = map(sample.percentile, PERCENTILES)
    who = f"with {sample.group}, " if sample.group else ""
    if not passed and fails_with:
        who = f"at tables of {sample.group.players}, with " if sample.group else "with "
        return [
            capitalised(f"{who}{fails_with}, {measure.says.format(_beyond(sample))}."),
            f"That is so at {in_100(1 - passes, 'table')}; at the middle one it is "
            f"{amount(middle, measure.unit)}.",
        ]
    text = who + measure.says.format(spread(low, high, measure.unit))
    if amount(low, measure.unit) != amount(high, measure.unit):
        text += ", depending on the table"
    sentences = [capitalised(f"{text}; {sample.goal.in_words}.")]
    if 0 < passes < 1:
        sentences.append(f"The check passes at {in_100(passes, 'table')}.")
    return sentences


def _beyond(sample: Sample) -> str:
    """Where the failing tables' figures lie: 'over 20 minutes'."""
    (low, high), unit = sample.goal.band, sample.measure.unit
    values = [figure.value for figure in sample.figures if figure.value is not None]
    if min(values, default=low) >= low and high < np.inf:
        return f"over {amount(high, unit)}"
    if max(values, default=high) <= high:
        return f"under {amount(low, unit)}"
    return f"under {bare(low, unit, beside=high)} or over {amount(high, unit)}"
