"""A criterion is a figure and the band that it must lie in. These are the ones both games have."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from experiments.advice.judging.passing import Band
from experiments.advice.shapes import Unit
from experiments.core.findings import Figure
from experiments.core.thresholds import Thresholds
from sim.config.settings import Settings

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
