"""A Countermand player, as the simulator takes one."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.rules import SAME_MOMENT
from sim.countermand.solvers.stages import Stages
from sim.jit.script import Script


@dataclass(frozen=True)
class Plan:
    """When to stop. A hand touches a new card only while every one of these allows it."""

    name: str = field(repr=False)  # the repr holds all that can change a result, and no more
    # Flips to try: [turn of the game][cards held]. The last row holds for all later turns.
    quota: tuple[tuple[int, ...], ...] | None = None
    deadline: float = math.inf  # seconds from the spin
    nerve: float | None = None  # share of the judged rattle to use; None does not listen
    dares: int | None = None  # heeds none of the above while the penalty at the spin is no larger
    stops_when_winning: bool = True
    script: Script | None = None  # with `keep_going(self, turn)`

    def quotas(self, settings: Settings, seat: int) -> NDArray[np.int64]:
        """`quota` as an array. On the even table, a deadline is one more quota."""
        cards = settings["cards"]
        quotas = np.minimum(self.quota or [[cards] * (cards + 1)], cards)
        if settings["table.model"] == "even" and self.deadline < math.inf:
            in_time = math.ceil(self.deadline / settings.of(seat, "flip_time") - SAME_MOMENT)
            quotas = np.minimum(quotas, in_time)
        return quotas

    def tries(self, settings: Settings, seat: int) -> NDArray[np.int64]:
        """The flips tried on the even table, shaped like `quota`, for the exact solver."""
        stages, quotas = Stages.of(settings), self.quotas(settings, seat)
        turns = np.arange(max(len(quotas), len(stages.penalty)))
        most = stages.most_flips[int(self.stops_when_winning)].take(turns, axis=0, mode="clip")
        tries = np.minimum(quotas.take(turns, axis=0, mode="clip"), most)
        if self.dares is None:
            return tries
        return np.where(stages.penalty.take(turns, axis=0, mode="clip") <= self.dares, most, tries)
