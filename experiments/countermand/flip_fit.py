"""One player's timed rows: flip time, the gain from two hands, and the cost of distance.

A card takes flip_time, plus distance_cost for each doubling of the move beyond 10 cm, all over
two_hands if both are used. This is fitted to the logarithm of each row's time a card.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np
from scipy import optimize, special

from experiments.core.measurement import Draws, Floats, rounded
from experiments.fitting.options import NEAR_MOVE
from sim.config.settings import Settings
from sim.config.values import Kind, Number, Several
from sim.countermand.settings import COUNTERMAND
from sim.errors import InputError

MAX_TIMED_ROWS = 5_000
KEYS = ("flip_time", "two_hands", "distance_cost")
# Four rows and three unknowns say next to nothing about the scatter between rows. So it is
# taken to be 8% until the rows show otherwise, a guess that counts for as much as two of them.
GUESSED_SCATTER, WEIGHT_OF_GUESS = 0.08, 2

_KINDS = {key: cast(Number, COUNTERMAND.declared[key].kind) for key in KEYS}


@dataclass(frozen=True)
class FlipSample:
    """The first three fields have one number for each timed row."""

    moves: tuple[float, ...]
    hands: tuple[float, ...]
    seconds_a_card: tuple[float, ...]
    card_width: float
    # These stand in where the rows cannot tell them apart from the flip time.
    usual_two_hands: float
    usual_distance_cost: float

    STORED: ClassVar[Mapping[str, Kind]] = {
        "moves": Several(Number(1, 300, "cm"), MAX_TIMED_ROWS),
        "hands": Several(Number(1, 2), MAX_TIMED_ROWS),
        "seconds_a_card": Several(Number(0.01, 60, "s"), MAX_TIMED_ROWS),
        "card_width": Number(1, 100, "cm"),
        "usual_two_hands": _KINDS["two_hands"],
        "usual_distance_cost": _KINDS["distance_cost"],
    }
    dimensions: ClassVar[int] = 4  # the three keys, and the scatter

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.hands) == len(self.seconds_a_card) > 0:
            raise InputError("moves, hands and seconds_a_card need one number for each row.")
        if not 0.01 <= min(self.seconds_a_card) <= max(self.seconds_a_card) <= 60:
            raise InputError(
                "A timed row comes to under 0.01 or over 60 seconds a card. Check its Cards and "
                "Seconds."
            )
        if len(self.moves) > MAX_TIMED_ROWS:
            raise InputError(f"One player's timed rows are past the limit of {MAX_TIMED_ROWS:,}.")

    def best(self) -> dict[str, Any]:
        values = self._values(self._fit.x[np.newaxis])
        return {key: rounded(column[0]) for key, column in values.items()}

    def draw(
        self, points: Floats, settings: Settings | None = None, seat: int | None = None
    ) -> Draws:
        """Student's t around the least-squares fit."""
        fit, free = self._fit, len(self._free)
        freedom = len(self.moves) - free + WEIGHT_OF_GUESS
        squares = fit.fun @ fit.fun + WEIGHT_OF_GUESS * GUESSED_SCATTER**2
        scatter = np.sqrt(squares / special.chdtri(freedom, points[:, -1:]))
        root = np.linalg.cholesky(np.linalg.inv(fit.jac.T @ fit.jac + 1e-6 * np.eye(free)))
        return self._values(fit.x + scatter * special.ndtri(points[:, :free]) @ root.T)

    def _values(self, fitted: Floats) -> dict[str, Floats]:
        values = {}
        for at, column in zip(self._free, fitted.T, strict=True):
            key = KEYS[at]
            value = column if key == "distance_cost" else np.exp(column.clip(-50, 50))
            values[key] = value.clip(_KINDS[key].low, _KINDS[key].high)
        return values

    @cached_property
    def _design(self) -> Floats:
        """[row, key]: whether, or how much, each key bears on each row."""
        doublings = np.log2(1 + 2 * np.array([NEAR_MOVE, *self.moves]) / self.card_width)
        both = np.array(self.hands) - 1
        return np.column_stack([np.ones_like(both), both, doublings[1:] - doublings[0]])

    @cached_property
    def _free(self) -> list[int]:
        free = [0]
        for at in (1, 2):
            if np.linalg.matrix_rank(self._design[:, [*free, at]], tol=0.1) > len(free):
                free.append(at)
        return free

    @cached_property
    def _fit(self) -> optimize.OptimizeResult:
        logs = np.log(self.seconds_a_card)
        _, both, doublings = self._design.T
        usual = np.array([logs.mean(), math.log(self.usual_two_hands), self.usual_distance_cost])

        def errors(fitted: Floats) -> Floats:
            values = usual.copy()
            values[self._free] = fitted
            log_flip_time, log_two_hands, distance_cost = values
            one_hand = np.maximum(math.exp(log_flip_time) + distance_cost * doublings, 1e-3)
            return np.log(one_hand) - log_two_hands * both - logs

        return optimize.least_squares(errors, usual[self._free], bounds=(-30, 30))
