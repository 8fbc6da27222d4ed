"""A Quick & Durdle player, as the simulator takes one."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.durdle.policy import Policy
from sim.jit.scripting.script import Script


@dataclass(frozen=True, eq=False)
class Plan:
    """Odds over the card, a policy, or a script whose `choose(self, table)` returns a move.

    A script's `target(self, table)`, if it has one, returns the seat that a Quick attacks.
    """

    name: str
    odds: tuple[float, ...] | None = None  # in the order of `Rules.moves`
    target: str | None = None  # one of TARGETS; None leaves it to the setting
    script: Script | None = None
    book: NDArray[np.float64] | None = None  # for `table.book(index)`; shared and never copied
    policy: Policy | None = None  # it aims too, unless the target rule is other than `random`
    # These two are for a plan with a policy.
    adapt: float = 0.0  # the chance that it answers a habit that it has noticed
    patience: float = math.inf  # see the setting; the least patient player ends the game for all

    def __repr__(self) -> str:
        """All that can change a result."""
        book = None if self.book is None else hashlib.sha256(self.book.tobytes()).hexdigest()
        policy = self.policy and (self.policy.digest, self.adapt, self.patience)
        return f"Plan({self.odds}, {self.target}, {self.script}, {book}, {policy})"
