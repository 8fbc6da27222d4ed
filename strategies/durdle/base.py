"""The class that Quick & Durdle strategies extend."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sim.config.settings import Settings
from sim.durdle.policy import Plan
from sim.errors import StrategyError
from strategies.base import Strategy


class DurdleStrategy(Strategy):
    """Define `choose(self, table)`, which returns `quick(n)` or `durdle(n)`.

    `target(self, table)` may return the seat that a Quick attacks. Without it, the player's
    `target` setting decides.
    """

    game = "durdle"
    decisions = ("choose", "target")

    def odds(self, settings: Settings) -> Sequence[float] | None:
        """In place of `choose`: a weight for each move, Quicks first, in rising order."""
        return None

    def book(self, settings: Settings, seat: int) -> ArrayLike | None:
        """Numbers worked out once in plain Python, for `table.book(index)` to look up."""
        return None

    def plan(self, settings: Settings, seat: int) -> Plan:
        script, odds, book = self._script(), self.odds(settings), self.book(settings, seat)
        if odds is None and not (script and "choose" in script.methods):
            raise StrategyError(f"Strategy {self} needs a method choose(self, table).")
        return Plan(
            str(self),
            odds=None if odds is None else self._shares(odds, settings),
            script=script,
            book=None if book is None else np.ascontiguousarray(book, float).ravel(),
        )

    def _shares(self, odds: Sequence[float], settings: Settings) -> tuple[float, ...]:
        moves, total = len(settings["quick"]) + len(settings["durdle"]), sum(odds)
        if len(odds) != moves or min(odds) < 0 or not 0 < total < np.inf:
            raise StrategyError(
                f"Strategy {self}: odds must give {moves} weights, none negative and not all 0."
            )
        return tuple(float(weight / total) for weight in odds)
