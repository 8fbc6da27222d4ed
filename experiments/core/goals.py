"""A goal is the range that a measure must lie in.

The designer types one (first_player=0.49..0.51, minutes=..5). A check's pass line and a bound on
character are goals too.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from experiments.core.measures import Band, Measure, amount, bare, measures_of
from experiments.core.thresholds import Thresholds
from experiments.core.wording import capitalised
from sim.config.annotations import BUYERS, wanted_ranges
from sim.config.settings import Settings
from sim.config.values import quantity, word
from sim.errors import InputError, Remedy, did_you_mean, quoted

SHARE_STEP = 0.03
LARGEST_MARGIN = 4  # further from the line than this many steps, a figure counts as no further
EVERY_CHECK = BUYERS + "all"


@dataclass(frozen=True)
class Goal:
    """An open end is infinite."""

    measure: Measure
    low: float
    high: float
    guard: bool = False  # added by the lab, so that a false kind of fairness cannot pass
    unreported: float | None = None  # the value, where a check has no figure for the measure

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def band(self) -> Band:
        return self.low, self.high

    @property
    def is_at_buyers(self) -> bool:
        """Whether it is about the share of buyers' tables that pass a check."""
        return self.name.startswith(BUYERS)

    @property
    def step(self) -> float:
        """A change that a player would notice, so that unlike measures can be weighed."""
        if self.measure.is_share:
            return SHARE_STEP
        return max([abs(end) for end in self.band if math.isfinite(end)] + [0.1]) / 4

    def _outside(self, value: float | None) -> float:
        value = self.unreported if value is None else value
        if value is None:
            past_the_cap = self.measure.unit in ("minutes", "turns")
            return -math.inf if past_the_cap and self.high == math.inf else math.inf
        return max(self.low - value, value - self.high) / self.step

    def miss(self, value: float | None) -> float:
        """How many steps outside the goal a value lies; 0 if it is inside."""
        return min(max(self._outside(value), 0), 1e6)

    def margin(self, value: float | None) -> float:
        """Like `miss`, but negative inside the goal, and never beyond `LARGEST_MARGIN`."""
        return min(max(self._outside(value), -LARGEST_MARGIN), LARGEST_MARGIN)

    def off_centre(self, value: float | None) -> float:
        """How many steps from the middle of the goal. It breaks ties."""
        if self.is_at_buyers:  # the more tables the better
            return (1 - (value or 0)) / self.step
        if value is None or self.guard or math.inf in (-self.low, self.high):
            return 0.0
        return abs(value - (self.low + self.high) / 2) / self.step

    @property
    def in_words(self) -> str:
        """A clause: 'the limit is 10 minutes'."""
        unit = self.measure.unit
        if math.isinf(self.low) and math.isinf(self.high):
            return "any amount will do"
        if math.isinf(self.low):
            return f"the limit is {amount(self.high, unit)}"
        if math.isinf(self.high):
            return f"the least that will do is {amount(self.low, unit)}"
        return f"the aim is {bare(self.low, unit, self.high)} to {amount(self.high, unit)}"

    def shortfall(self, value: float | None) -> str:
        """A sentence that sets a value beside the goal."""
        return capitalised(f"{self.measure.in_words(value)}; {self.in_words}.")

    def __str__(self) -> str:
        low, high = (f"{end:g}" if math.isfinite(end) else "" for end in self.band)
        return f"{self.name}={low}..{high}"

    __repr__ = __str__  # names a run's saved games, so it holds no addresses


def goal_measures(game: str) -> dict[str, Measure]:
    """All that a goal can name: each measure, and the share of tables that pass each check."""
    measures = measures_of(game)
    passes = {EVERY_CHECK: "the weakest check"}
    passes |= {BUYERS + m.check.name: f'"{m.check.title}"' for m in measures.values() if m.check}
    return measures | {
        name: Measure(name, "table_share", f"the tables that pass {what}", f"{what} holds at {{}}")
        for name, what in passes.items()
    }


def read_goals(settings: Settings, want: Mapping[str, object]) -> list[Goal]:
    """From ranges as the user typed them, by the name of the measure."""
    known = goal_measures(settings.game.name)
    spellings = {m.check.name: m for m in known.values() if m.check}
    spellings |= {alias: m for m in known.values() for alias in m.aliases} | known
    # A fault is reported only of rules that have it. Other rules pass that check at every table.
    faults = {m.name: m.check.name for m in known.values() if m.check and m.unit == "faults"}
    unreported = dict.fromkeys(faults, 0.0) | {BUYERS + check: 1.0 for check in faults.values()}
    goals = []
    for name, band in want.items():
        spelt = word(name).removesuffix(".value").replace("rounds", "turns")
        if spelt not in spellings:
            raise InputError(
                f"{settings.game.title} has no goal {quoted(name)}.{did_you_mean(spelt, known)} "
                f"Goals: {', '.join(known)}."
            )
        measure = spellings[spelt]
        goals.append(Goal(measure, *_band(measure, band), unreported=unreported.get(measure.name)))
    return goals


def wanted(settings: Settings) -> list[Goal]:
    """The goals that the settings themselves hold, under `want`."""
    return read_goals(settings, wanted_ranges(settings.annotations))


def with_guards(settings: Settings, goals: list[Goal]) -> list[Goal]:
    """A game is not fair by never ending, nor because a stronger player moves second."""
    known, usual = measures_of(settings.game.name), Thresholds()
    if not goals:
        raise InputError(
            f"There is no goal to aim at. Goals: {', '.join(goal_measures(settings.game.name))}.",
            remedy=Remedy("option", "To say what you want", "want", "minutes=..5"),
        )
    guards, named = [], {goal.name: goal for goal in goals}
    if "unfinished" not in named:
        guards.append(Goal(known["unfinished"], -math.inf, usual.unfinished, guard=True))
    fair = named.get("first_player")
    if fair and not fair.miss(0.5) and "seat" not in named:
        low, high = usual.fair_band
        guards.append(Goal(known["seat"], min(fair.low, low), max(fair.high, high), guard=True))
    return goals + guards


def _band(measure: Measure, given: Any) -> Band:
    """From "3..5" or from (3, 5). An open end is empty or None."""
    share = measure.is_share
    try:
        parts = given.split("..") if isinstance(given, str) else given
        ends = ["" if end is None else str(end).strip().removesuffix("min") for end in parts]
        if len(ends) == 1 and not (measure.read or share):  # an exact figure can be met exactly
            ends *= 2
        first, last = ends
        unit = "share" if share else ""
        low = quantity(first, unit) if first else -math.inf
        high = quantity(last, unit) if last else math.inf
        finite = [end for end in (low, high) if math.isfinite(end)]
        if low > high or not finite or (share and max(map(abs, finite)) > 1):
            raise ValueError
    except (ValueError, TypeError):
        like = "0.49..0.51, ..0.01 (at most) or 45%.." if share else "3..5, ..5 (at most) or 3.."
        raise InputError(
            f"{measure.name} cannot be {quoted(given)}: give a range like {like}"
        ) from None
    return low, high
