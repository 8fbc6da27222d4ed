"""A Countermand player, as the simulator takes one."""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.coin import Coin, typical_spins
from sim.countermand.coverage import has_no_memory
from sim.countermand.geometry import hands_in_use
from sim.countermand.rules import flips_begun_by
from sim.countermand.solvers.exact import Stages
from sim.jit.script import Script

# Where the penalty counts earlier catches, one more catch also makes each later one dearer.
LATER_COST = 8  # cards


@dataclass(frozen=True)
class Plan:
    """When to stop. A hand touches a new card only while every one of these allows it."""

    name: str = field(repr=False)  # the repr is a cache key, which a name must not change
    # Flips to try: [turn of the game][cards held]. The last row holds for all later turns.
    quota: tuple[tuple[int, ...], ...] | None = None
    deadline: float = math.inf  # seconds from the spin
    nerve: float | None = None  # share of the judged rattle to use; None does not listen
    caution: float | None = None  # counts seconds too, and fewer for more at stake: `deadlines`
    dares: int | None = None  # heeds none of the above while the penalty at the spin is no larger
    stops_when_winning: bool = True
    script: Script | None = None  # with `keep_going(self, turn)`

    def deadlines(self, settings: Settings, seat: int) -> NDArray[np.float64]:
        """[stake] -> the seconds from the spin after which no new card is touched.

        With `caution`, that is the moment that gains the most cards in an average turn of this
        player and coin, if each card lost to an abrupt stop counts `caution` times.
        """
        stakes = np.arange(settings["cards"] + 1)
        if not self.caution:
            return np.full(len(stakes), self.deadline)
        if not has_no_memory(settings["penalty"]):
            stakes += LATER_COST
        spins, flip_time = typical_spins(Coin.of(settings, seat)), settings.of(seat, "flip_time")
        abrupt, flips_a_second, given_up, last_flip = 1.0, 1 / flip_time, 0.0, flip_time
        if settings["table.model"] == "real":
            abrupt = settings["spin.abrupt"]
            given_up = max(1 - (self.nerve or 0), 0) * settings["spin.rattle"]  # by listening
            last_flip *= 1 + 2 * settings.of(seat, "flip_spread")  # it may be a slow one
            if hands_in_use(settings, seat) == 2:
                flips_a_second *= settings.of(seat, "two_hands")
        # Each spin's length is tried as the moment by which to have let go of the last card.
        flipping = abrupt * np.minimum.outer(spins, spins).mean(axis=1)
        flipping += (1 - abrupt) * np.minimum.outer(spins, spins - given_up).mean(axis=1)
        caught = abrupt * spins.searchsorted(spins) / len(spins)
        gain = flips_a_second * flipping - self.caution * np.outer(stakes, caught)
        best = gain.argmax(axis=1)
        never = (stakes * abrupt == 0) | (best == len(spins) - 1)
        deadlines = np.where(never, math.inf, spins[best] - last_flip)
        return np.clip(deadlines, 0, self.deadline)

    def quotas(self, settings: Settings, seat: int) -> NDArray[np.int64]:
        """`quota` as an array. On the even table, a fixed deadline is one more quota."""
        most = cards = settings["cards"]
        if settings["table.model"] == "even":
            most = flips_begun_by(self.deadline, settings.of(seat, "flip_time"), cards)
        return np.minimum(self.quota or [[cards] * (cards + 1)], most)

    def tries(self, settings: Settings, seat: int) -> NDArray[np.int64]:
        """The flips tried on the even table, shaped like `quota`, for the exact solver."""
        stages, quotas = Stages.of(settings), self.quotas(settings, seat)
        turns = np.arange(max(len(quotas), len(stages.penalty)))
        by_turn = partial(np.take, indices=turns, axis=0, mode="clip")
        flip_time, cards = settings.of(seat, "flip_time"), settings["cards"]
        in_time = [
            flips_begun_by(each, flip_time, cards) for each in self.deadlines(settings, seat)
        ]
        most = by_turn(stages.most_flips[int(self.stops_when_winning)])
        tries = np.minimum.reduce([by_turn(quotas), np.take(in_time, by_turn(stages.stake)), most])
        if self.dares is None:
            return tries
        return np.where(by_turn(stages.penalty) <= self.dares, most, tries)
