"""What the designer wants, as they type it: first_player=0.49..0.51, minutes.median=..5."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sim.config.settings import Settings
from sim.config.values import quantity, word
from sim.errors import InputError, did_you_mean, quoted

_AMOUNTS = ("mean", "median", "p90")
_BOTH = [
    "unfinished",
    "draws",
    "p1",
    "p2",
    *(f"{a}.{s}" for a in ("minutes", "turns") for s in _AMOUNTS),
]
# The share of buyers' tables that pass one of `check`'s criteria, or the worst of them.
_CRITERIA = {
    "countermand": ("going_first", "seats", "shorter_player", "first_turn_wins", "stopping"),
    "durdle": ("stalls", "wait", "variety", "knockout", "brainless", "abandoned"),
}
AT_BUYERS = {
    game: [f"buyers.{name}" for name in ("all", "ends", "length", "long_games", *own)]
    for game, own in _CRITERIA.items()
}
MEASURES = {
    "countermand": [
        *("first_player", *_BOTH, "catches.mean", "flips.mean", "reach_gap"),
        *AT_BUYERS["countermand"],
    ],
    "durdle": [
        *(*_BOTH, "stalled", "live_numbers", *(f"first_out_wait.{s}" for s in _AMOUNTS)),
        *AT_BUYERS["durdle"],
    ],
}
SHARES = (
    *("first_player", "unfinished", "draws", "p1", "p2", "stalled", "reach_gap", "seat"),
    *AT_BUYERS["countermand"],
    *AT_BUYERS["durdle"],
)
_ALSO_CALLED = {
    "minutes": "minutes.median",
    "turns": "turns.median",
    "rounds": "turns.median",
    "catches": "catches.mean",
    "flips": "flips.mean",
    "wait": "first_out_wait.mean",
    "first_out_wait": "first_out_wait.mean",
    "wins.p1": "p1",
    "wins.p2": "p2",
}

MOST_UNFINISHED = 0.01
SEAT_BAND = (0.47, 0.53)


@dataclass(frozen=True)
class Goal:
    """The range that one measure must lie in. An open end is infinite."""

    measure: str
    low: float
    high: float
    guard: bool = False  # added by the lab, so that a false kind of fairness cannot pass

    @property
    def is_at_buyers(self) -> bool:
        return self.measure.startswith("buyers.")

    def miss(self, value: float | None) -> float:
        """How far outside the goal a value lies, in units of `scale`."""
        if value is None:  # past the cap
            return 0.0 if self.high == math.inf else 1e6
        return max(self.low - value, value - self.high, 0) / self.scale

    def off_centre(self, value: float | None) -> float:
        """How far from the middle of the goal, in units of `scale`. It breaks ties."""
        if self.is_at_buyers:  # the more tables the better
            return (1 - (value or 0)) / self.scale
        if value is None or self.guard or math.inf in (-self.low, self.high):
            return 0.0
        return abs(value - (self.low + self.high) / 2) / self.scale

    @property
    def scale(self) -> float:
        """Five points of a share weigh as much as a quarter of anything else."""
        ends = [abs(end) for end in (self.low, self.high) if math.isfinite(end)]
        return 0.05 if self.measure in SHARES else max(*ends, 0.1) / 4

    def __str__(self) -> str:
        low, high = (f"{end:g}" if math.isfinite(end) else "" for end in (self.low, self.high))
        return f"{self.measure}={low}..{high}"


def read_goals(settings: Settings, want: Mapping[str, object]) -> list[Goal]:
    """The user's goals, then the guards."""
    known = MEASURES[settings.game.name]
    if not want:
        raise InputError(f"Say what you want, as in --want minutes=..5. Goals: {', '.join(known)}.")
    goals = []
    for name, band in want.items():
        measure = word(name).removesuffix(".value").replace("rounds.", "turns.")
        measure = _ALSO_CALLED.get(measure, measure)
        if measure not in known:
            raise InputError(
                f"{settings.game.title} has no goal {quoted(name)}.{did_you_mean(measure, known)} "
                f"Goals: {', '.join(known)}."
            )
        goals.append(Goal(measure, *_band(measure, band)))
    wanted = {goal.measure: goal for goal in goals}
    if "unfinished" not in wanted:
        goals.append(Goal("unfinished", -math.inf, MOST_UNFINISHED, guard=True))
    fair = wanted.get("first_player")
    if fair and not fair.miss(0.5):
        goals.append(Goal("seat", min(fair.low, SEAT_BAND[0]), max(fair.high, SEAT_BAND[1]), True))
    return goals


def _band(measure: str, given: object) -> tuple[float, float]:
    share = measure in SHARES
    try:
        ends = _ends(given)
        if len(ends) == 1 and measure == "live_numbers":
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
        raise InputError(f"{measure} cannot be {quoted(given)}: give a range like {like}") from None
    return low, high


def _ends(given: object) -> list[str]:
    """From "3..5" or from (3, 5). An open end is empty."""
    if isinstance(given, str):
        given = given.split("..")
    if not isinstance(given, Iterable):
        raise TypeError
    return ["" if end is None else str(end).strip().removesuffix("min") for end in given]
