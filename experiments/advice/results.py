"""What `check` and `advise` find, as plain values that a page can draw and JSON can hold.

`report --help` imports these, so they need nothing slow to import.
"""

from dataclasses import dataclass, field
from typing import Literal

from experiments.core.findings import Figure, Unit

Call = Literal["print", "draft", "fix first", "measure first"]


@dataclass(frozen=True)
class ShareOfTables:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class GroupStanding:
    """A criterion at one size of Quick & Durdle table, with one kind of player."""

    passes: ShareOfTables
    middle: float | None
    approximate: bool


@dataclass(frozen=True)
class CriterionStanding:
    """One criterion, judged over buyers' tables and at the designer's own."""

    title: str  # "Going first is fair"
    passed: bool
    passes: ShareOfTables  # where it holds, with a 95% interval
    low: float | None  # the figure's 5th, 50th and 95th percentile; None where games never end
    middle: float | None
    high: float | None
    unit: Unit
    games: int
    sentence: str  # all of this for a designer, with where it fails
    own: Figure | None = None  # at the designer's own table
    fails_with: str | None = None  # "coins that spin over 12 s"
    close: bool = False  # more games or tables could turn `passed` over
    approximate: bool = False  # from play that fell back from a solver
    # By name, as in "4 sharp players". The fields above are those of the worst.
    groups: dict[str, GroupStanding] = field(default_factory=dict)
    unfinished: float = 0.0  # the share of its games, in the group that has most


@dataclass(frozen=True)
class Trait:
    """One figure of a game's character, over buyers' tables and at the designer's own."""

    title: str  # "The cost of being caught by a sudden stop"
    unit: Unit
    low: float | None  # the 5th, 50th and 95th percentile
    middle: float | None
    high: float | None
    games: int
    sentence: str  # "A sudden stop costs 2 cards."
    own: Figure | None = None


@dataclass(frozen=True)
class RankedGuess:
    """Something that differs between buyers' tables, or two things that matter together."""

    keys: list[str]
    about: list[str]  # the same, in words
    criterion: str  # the one that it moves most
    steps: float  # how far, in steps of 3 points or of a quarter of the limit
    low: float
    high: float


@dataclass(frozen=True)
class RuleChange:
    written: str  # the rule as it stands
    replacement: str
    example: str
