"""A Countermand player, as the simulator takes one."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.rules import SAME_MOMENT, Rules, most_flips
from sim.jit.scripting.script import Script


@dataclass(frozen=True)
class Plan:
    """When to stop. A hand touches a new card only while every one of these allows it."""

    name: str = field(repr=False)  # the repr holds all that can change a result, and no more
    # Flips to try: [turn of the game][cards held]. The last row holds for all later turns.
    quota: tuple[tuple[int, ...], ...] | None = None
    deadline: float = math.inf  # seconds from the spin
    nerve: float | None = None  # share of the judged rattle to use; None does not listen
    stops_when_winning: bool = True
    script: Script | None = None  # with `keep_going(self, turn)`

    def tries(self, settings: Settings, seat: int) -> NDArray[np.int64]:
        """The most flips tried, shaped like `quota`. On the even table, a plan is only this."""
        tries = _most_flips(Rules.of(settings), self.stops_when_winning)
        if self.quota is not None:
            tries = np.minimum(tries, self.quota)
        if settings["table.model"] == "even" and self.deadline < math.inf:
            in_time = math.ceil(self.deadline / settings.of(seat, "flip_time") - SAME_MOMENT)
            tries = np.minimum(tries, in_time)
        return tries


@lru_cache(maxsize=64)
def _most_flips(rules: Rules, stops_when_winning: bool) -> NDArray[np.int64]:
    return np.array([[most_flips(rules, n, stops_when_winning) for n in range(rules.cards + 1)]])
