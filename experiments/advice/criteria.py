"""A criterion is a figure and the band that it must lie in, at enough of the buyers' tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from experiments.advice.results import ShareOfTables, Unit
from experiments.core.findings import Figure
from experiments.core.measurement import Floats
from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.variants import lies_within
from experiments.core.wording import capitalised, in_100, minutes
from sim.config.settings import Settings
from sim.engine.estimates import Z95, rate
from sim.engine.jobs import Job
from sim.engine.tally import Tally

# At what share of tables does a figure truly lie in a band, given that each one is noisy?
#
# Counting the estimates that lie inside is biased: noise throws sound tables out of a narrow band,
# and carries bad ones in. So the estimates are first drawn together, until they vary only as much
# as the tables truly do. That variance is DerSimonian and Laird's, as in a meta-analysis.

Band = tuple[float, float]


def inside(figure: Figure, band: Band) -> bool:
    """A figure with no value is one that games which never end have put out of reach."""
    return figure.value is not None and band[0] <= figure.value <= band[1]


def standard_error(figure: Figure) -> float:
    """From its interval, whose upper end may lie past the cap on turns. 0 if it has none."""
    if figure.value is None or figure.low is None:
        return 0.0
    high = 2 * figure.value - figure.low if figure.high is None else figure.high
    return (high - figure.low) / (2 * Z95)


def all_or_none(figure: Figure, band: Band) -> ShareOfTables:
    """For a figure that is the same at every table. In doubt if its interval crosses a line."""
    passes = float(inside(figure, band))
    if figure.value is not None and lies_within(figure, band) is None:
        return ShareOfTables(passes, 0.0, 1.0)
    return ShareOfTables(passes, passes, passes)


def share_passing(figures: Sequence[Figure], band: Band) -> ShareOfTables:
    """The interval covers both the draw of the tables and the noise of their games."""
    noisy = [figure for figure in figures if standard_error(figure) > 0]
    sure = sum(inside(figure, band) for figure in figures if standard_error(figure) == 0)
    values = np.array([figure.value for figure in noisy], float)
    variances = np.array([standard_error(figure) for figure in noisy]) ** 2
    counts = [
        sure + int(np.sum((band[0] <= version) & (version <= band[1])))
        for version in _without_noise(values, variances)
    ]
    drawn, tables = rate(counts[0], len(figures)), len(figures)
    below = math.hypot(drawn.value - drawn.low, (counts[0] - min(counts)) / tables)
    above = math.hypot(drawn.high - drawn.value, (max(counts) - counts[0]) / tables)
    return ShareOfTables(drawn.value, max(drawn.value - below, 0.0), min(drawn.value + above, 1.0))


def _without_noise(values: Floats, variances: Floats) -> list[Floats]:
    """The best version of the true values, then those at the ends of its doubt."""
    if len(values) < 2:
        return [values + side * Z95 * np.sqrt(variances) for side in (0, -1, 1)]
    weights, freedom = 1 / variances, len(values) - 1
    excess = float(weights @ (values - np.average(values, weights=weights)) ** 2) - freedom
    doubt = Z95 * math.sqrt(2 * freedom + 4 * max(excess, 0))
    scale = weights.sum() - weights @ weights / weights.sum()
    best, least, most = (max(excess + side * doubt, 0) / scale for side in (0, -1, 1))
    middle = np.average(values, weights=1 / (variances + best))
    shift = Z95 * math.sqrt(variances.mean() / len(values))

    def together(between: float) -> Floats:
        return middle + (values - middle) * np.sqrt(between / (best + variances))

    spreads = [together(between) for between in (best, least, most)]
    return [*spreads, spreads[0] - shift, spreads[0] + shift]


LARGEST_MARGIN = 4  # further from the line than this many steps, a figure counts as no further


@dataclass(frozen=True)
class Criterion:
    """What one check asks, and the words for it."""

    name: str
    title: str  # "Going first is fair"
    fault: str  # "going first is not fair"
    figure: str  # "the first player's share"
    says: str  # "the first player wins {}", which takes the figure with its unit
    unit: Unit
    band: Band

    @property
    def step(self) -> float:
        """A change in the figure that a player would notice, so that criteria can be weighed."""
        if self.unit in ("share", "points"):
            return 0.03
        return max(*(abs(end) for end in self.band if math.isfinite(end)), 1e-9) / 4

    def miss(self, figure: Figure) -> float:
        """How many steps outside the band the figure lies; negative by its margin if inside."""
        if figure.value is None:
            return LARGEST_MARGIN
        outside = max(self.band[0] - figure.value, figure.value - self.band[1]) / self.step
        return min(max(outside, -LARGEST_MARGIN), LARGEST_MARGIN)


class PlayerGroup(NamedTuple):
    """Tables that must pass by themselves, such as those of 4 casual players."""

    players: int
    kind: str

    def __str__(self) -> str:
        return f"{self.players} {self.kind} players"


@dataclass(frozen=True)
class Sample:
    """One criterion's figure at each buyer's table."""

    criterion: Criterion
    figures: list[Figure]
    group: PlayerGroup | None = None
    approximate: bool = False  # the players fell back from a solver
    detail: str = ""  # what else the designer should be told, as a sentence


@dataclass
class TableEvidence:
    """All that was played to judge one rule set."""

    tables: list[Settings]
    samples: list[Sample] = field(default_factory=list)
    own: dict[str, Figure] = field(default_factory=dict)  # by criterion, at the designer's table
    games: int = 0
    method: list[str] = field(default_factory=list)  # sentences on who played
    beyond_solver: bool = False  # a full check's sharp players would fall back from a solver


@dataclass(frozen=True)
class Scrutiny:
    """How closely a rule set is examined."""

    tables: int
    games: int  # at each table, for the figure that needs the most
    adapts: bool = True  # players first find how to play these rules
    solved: bool = True  # sharp players have the full solvers, and not a rough playbook
    final: bool = True  # at every size of table, and closely at the designer's own
    hurried: bool = False  # does without the slowest solvers
    fixed: bool = False  # the user asked for so many games, so none are saved where games drag


def at_most(limit: float) -> Band:
    return -math.inf, limit


def at_least(limit: float) -> Band:
    return limit, math.inf


def most_minutes(lines: Thresholds, game: str) -> float:
    """The longest that a typical game may take."""
    return lines.countermand_minutes if game == "countermand" else lines.durdle_minutes


def shared_criteria(lines: Thresholds, game: str) -> tuple[Criterion, Criterion, Criterion]:
    """That games end, and their typical and long lengths."""
    limit = most_minutes(lines, game)
    return (
        Criterion(
            "ends", "It ends", "some games never end", "the share of unfinished games",
            "{} never end", "share",
            at_most(lines.unfinished),
        ),
        Criterion(
            "length", "A typical game is short", "games run long", "the typical length",
            "a typical game takes {}",
            "minutes", at_most(limit),
        ),
        Criterion(
            "long_games", "Few games drag", "some games drag", "the length of long games",
            "a long game (1 in 10) takes {}",
            "minutes", at_most(lines.long_games * limit),
        ),
    )  # fmt: skip


class Rigours(NamedTuple):
    """A game's scrutiny at normal depth, for each use."""

    screen: Scrutiny  # of hundreds of rule sets
    heat: Scrutiny  # of dozens
    final: Scrutiny

    @property
    def solved_heat(self) -> Scrutiny:
        """Of a few, before each is given a final."""
        return replace(self.heat, solved=True)


OWN_TABLE = Criterion(
    "own_table", "It works at your own table", "it fails at your own table", "", "", "faults",
    at_most(0),
)  # fmt: skip


def tallies_of(session: Session, evidence: TableEvidence, jobs: Sequence[Job]) -> list[Tally]:
    """Play the jobs, and add their games to the evidence's count."""
    tallies = session.tallies_of(jobs)
    evidence.games += sum(tally.games for tally in tallies)
    return tallies


def tallies_at(
    session: Session,
    evidence: TableEvidence,
    tables: Sequence[Settings],
    games: int | Sequence[int],
) -> list[Tally]:
    """Play each table, and add the games to the evidence's count."""
    return tallies_of(session, evidence, session.jobs_at(tables, games))


def lengths(result: PlayResult) -> dict[str, Figure]:
    """The figures of the criteria that both games have."""
    return {
        "ends": result.figure(result.unfinished),
        "length": result.figure(result.minutes, "median"),
        "long_games": result.figure(result.minutes, "p90"),
    }


def own_table(result: PlayResult, lines: Thresholds, faults: Sequence[str] = ()) -> Sample:
    """Whether the designer's own players can finish a game in time. `faults` are any others."""
    found = list(faults)
    typical = result.minutes.median
    if result.unfinished.value > lines.unfinished:
        found.append(f"{in_100(result.unfinished.value)} never end")
    elif typical is None or typical > most_minutes(lines, result.settings.game.name):
        found.append(f"a typical game takes {minutes(typical)}")
    told = ", and ".join(found) or "games end in good time"
    detail = capitalised(f"at your own table, with your own players, {told}.")
    return Sample(OWN_TABLE, [Figure(len(found), games=result.games)], detail=detail)
