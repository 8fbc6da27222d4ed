"""What `fit` found."""

from dataclasses import dataclass, field
from typing import ClassVar

from experiments.core.findings import Finding
from experiments.fitting.measurements.measurement import Estimate
from experiments.fitting.records import Skipped, Source
from sim.config.settings import Settings
from sim.engine.estimates import Rate


@dataclass(frozen=True)
class SpinFit:
    """The median and the spread are those of the spins that were not duds."""

    who: str
    seat: str | None  # "all", "p1", ...; None if no setting was made from it
    times: list[float]  # in the order they happened, duds included
    dud_times: list[float]
    distribution: str
    median: Estimate
    spread: Estimate
    duds: Estimate


@dataclass(frozen=True)
class FlipFit:
    """What the rows cannot tell is None."""

    who: str
    seat: str | None
    rows: int
    flip_time: Estimate
    two_hands: Estimate | None = None
    distance_cost: Estimate | None = None


@dataclass(frozen=True)
class HabitFit:
    who: str
    seat: str | None
    plays: int
    strategy: str
    mix: dict[str, Rate]
    durdle_share: Rate
    duel_plays: int  # those that the skill rests on
    skill: Estimate | None


@dataclass(frozen=True)
class TurnCounts:
    who: str
    turns: int
    flips_a_turn: float | None
    caught: Rate | None


@dataclass
class FitResult:
    """What was read, what it measures, and the files written. Parts without data stay empty."""

    command: ClassVar[str] = "fit"

    settings: Settings = field(repr=False)  # with the fit in them, once it is made
    read: list[Source]
    skipped: list[Skipped]
    notes: list[str]
    spins: SpinFit | None = None  # everyone's together
    spinners: list[SpinFit] = field(default_factory=list)  # each one's, if they differ
    flips: list[FlipFit] = field(default_factory=list)
    turns: list[TurnCounts] = field(default_factory=list)
    habits: list[HabitFit] = field(default_factory=list)
    fitted: dict[str, object] = field(default_factory=dict)  # the settings that were measured
    logged_games: Finding | None = None
    seed: int | None = None  # of the games simulated for that comparison
    settings_file: str | None = None
    picture: str | None = None
