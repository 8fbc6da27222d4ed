"""A Quick & Durdle player's habits, as a mix to play against and as a skill."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import interpolate, special

from experiments.core.measurement import Draws, Floats, grid_quantiles
from sim.config.settings import Settings
from sim.config.values import Kind, Number, PrintedNumbers, Several
from sim.durdle.rules import move_name
from sim.durdle.settings import MAX_NUMBER, MAX_NUMBERS_A_SIDE
from sim.errors import InputError

UNSEEN_PLAYS = 2  # spread over the card, so that a move never seen is still possible
SKILLS = np.linspace(0, 1, 41)  # where the likelihood is worked out
NEGLIGIBLE = 10  # a fall in log likelihood from its peak

_FINE_SKILLS = np.linspace(0, 1, 1001)
_NUMBERS = PrintedNumbers(MAX_NUMBER, MAX_NUMBERS_A_SIDE)


@dataclass(frozen=True)
class HabitSample:
    """How often each side and number of the card was played."""

    quick: tuple[int, ...]
    durdle: tuple[int, ...]
    plays: tuple[float, ...]  # of each Quick, then of each Durdle

    STORED: ClassVar[Mapping[str, Kind]] = {
        "quick": _NUMBERS,
        "durdle": _NUMBERS,
        "plays": Several(Number(0, 1e9), 2 * MAX_NUMBERS_A_SIDE),
    }

    def __post_init__(self) -> None:
        if len(self.plays) != len(self.moves) or not any(self.plays):
            raise InputError("plays needs a count for each Quick and each Durdle, not all zero.")

    @property
    def moves(self) -> list[str]:
        return [move_name(move) for move in (*self.quick, *(-n for n in self.durdle))]

    @property
    def dimensions(self) -> int:
        return len(self.plays)

    def best(self) -> dict[str, Any]:
        return {"strategy": self._mix(np.array(self.plays))}

    def draw(
        self, points: Floats, settings: Settings | None = None, seat: int | None = None
    ) -> Draws:
        """From the Dirichlet posterior."""
        counts = np.array(self.plays) + UNSEEN_PLAYS / len(self.plays)
        return {"strategy": [self._mix(row) for row in special.gammaincinv(counts, points)]}

    def _mix(self, weights: Floats) -> str:
        """In whole ten-thousandths, which add up to exactly 1."""
        parts = np.diff(np.round(np.cumsum([0, *weights]) / weights.sum() * 10_000))
        used = [(move, part) for move, part in zip(self.moves, parts, strict=True) if part]
        return "mix:" + ",".join(f"{move}={part / 10_000:g}" for move, part in used)


@dataclass(frozen=True)
class SkillSample:
    """Stored as a likelihood, so that using a fitted file never has to solve the duel again."""

    log_likelihoods: tuple[float, ...]  # of the logged plays, at each of SKILLS

    STORED: ClassVar[Mapping[str, Kind]] = {
        "log_likelihoods": Several(Number(-1e9, 0), len(SKILLS))
    }
    dimensions: ClassVar[int] = 1

    def __post_init__(self) -> None:
        if len(self.log_likelihoods) != len(SKILLS):
            raise InputError(f"log_likelihoods needs {len(SKILLS)} numbers.")

    def best(self) -> dict[str, Any]:
        return {"skill": round(float(_FINE_SKILLS[self._fine.argmax()]), 3)}

    def draw(
        self, points: Floats, settings: Settings | None = None, seat: int | None = None
    ) -> Draws:
        return {"skill": grid_quantiles(_FINE_SKILLS, self._fine, points[:, 0])}

    @cached_property
    def _fine(self) -> Floats:
        # Only around the peak: the plunge towards perfect play would make a spline ring.
        known = np.array(self.log_likelihoods)
        likely = np.flatnonzero(known > known.max() - NEGLIGIBLE)
        near = slice(max(likely[0] - 1, 0), likely[-1] + 2)
        curve = interpolate.CubicSpline(SKILLS[near], known[near], extrapolate=False)
        return np.nan_to_num(curve(_FINE_SKILLS), nan=-np.inf, neginf=-np.inf)
