"""One player's timed rows: flip time, the gain from two hands, and the cost of distance.

A card takes flip_time, plus distance_cost for each doubling of the move beyond 10 cm, all over
two_hands if both are used. This is fitted to the logarithm of each row's time a card.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np
from scipy import optimize, special

from experiments.core.measurement import Draws, Floats, Measurement, rounded
from experiments.fitting.options import NEAR_MOVE
from experiments.fitting.records import Fitting, FlipFit, grouped
from sim.config.settings import Settings
from sim.config.values import Number, Several
from sim.countermand.settings import CARD_SIZES, COUNTERMAND
from sim.errors import InputError, Remedy

MAX_TIMED_ROWS = 5_000
KEYS = ("flip_time", "two_hands", "distance_cost")
# Four rows and three unknowns say next to nothing about the scatter between rows. So it is
# taken to be 8% until the rows show otherwise, a guess that counts for as much as two of them.
GUESSED_SCATTER, WEIGHT_OF_GUESS = 0.08, 2

_KINDS = {key: cast(Number, COUNTERMAND.declared[key].kind) for key in KEYS}


@dataclass(frozen=True)
class FlipSample(Measurement):
    """The first three fields have one number for each timed row."""

    moves: Annotated[tuple[float, ...], Several(Number(1, 300, "cm"), MAX_TIMED_ROWS)]
    hands: Annotated[tuple[float, ...], Several(Number(1, 2), MAX_TIMED_ROWS)]
    seconds_a_card: Annotated[tuple[float, ...], Several(Number(0.01, 60, "s"), MAX_TIMED_ROWS)]
    card_width: Annotated[float, Number(1, 100, "cm")]
    # These stand in where the rows cannot tell them apart from the flip time.
    usual_two_hands: Annotated[float, _KINDS["two_hands"]]
    usual_distance_cost: Annotated[float, _KINDS["distance_cost"]]

    dimensions = 4  # the three keys, and the scatter

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.hands) == len(self.seconds_a_card) > 0:
            raise InputError("moves, hands and seconds_a_card need one number for each row.")
        if len(self.moves) > MAX_TIMED_ROWS:
            raise InputError(f"One player's timed rows are past the limit of {MAX_TIMED_ROWS:,}.")

    def best(self) -> dict[str, Any]:
        values = self._values(self._fit.x[np.newaxis])
        return {key: rounded(column[0]) for key, column in values.items()}

    def draw(self, points: Floats) -> Draws:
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


def fit_flips(fitting: Fitting) -> None:
    """Fit each player's timed rows. A lone player's set both seats."""
    base, rows = fitting.result.settings, fitting.playtest.timed_rows
    people = grouped(rows, "player")
    usual = Settings(
        base.game, {k: v for k, v in base.given.items() if base.origin(k) != "measured"}
    )
    for who, own in people.items():
        seat = fitting.seats.index(who) if who in fitting.seats else None
        sample = FlipSample(
            tuple(row.move for row in own),
            tuple(row.hands for row in own),
            tuple(round(row.seconds / row.cards, 4) for row in own),
            CARD_SIZES[base["table.card"]][0],
            usual.of(seat or 0, "two_hands"),
            usual.of(seat or 0, "distance_cost"),
        )
        for_all = len(people) == 1 and (seat is None or len(fitting.seats) == 1)
        used = fitting.use("flips", sample, None if for_all else who)
        fitting.result.flips.append(
            FlipFit(who or "everyone", used, len(own), **sample.estimates())
        )
    if far := sorted({row.move for row in rows} - {NEAR_MOVE}):
        fitting.note(
            f"In a far row the hand is taken to move {', '.join(f'{cm:g}' for cm in far[:5])} cm "
            f"to each card, and in a near row {NEAR_MOVE:g} cm.",
            Remedy("option", "To change the first", "far", "CM"),
        )
    if any(entry.seat is not None for entry in fitting.new) and not base.is_given("first"):
        fitting.note(
            "The players now differ, so the first player's wins also show who is quicker.",
            Remedy("set", "To part the two", "first", "random"),
        )
