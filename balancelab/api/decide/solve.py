"""The `solve` verb."""

from importlib import import_module
from typing import TYPE_CHECKING, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from sim.config.effort import Effort
from sim.config.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.core.session import GivenStrategy
    from experiments.solving.solution import Solution


def solve(
    game: GameOrFile,
    *,
    against: "GivenStrategy | None" = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "Solution":
    """Best play: exact where that is possible, else the best found.

    With `against`, a strategy, it is the best response to that strategy instead.
    """
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(
        running, resumable=("solve", settings.flat(), str(against), effort)
    ) as session:
        solver = import_module(f"experiments.solving.{settings.game.name}")
        return solver.solve(session, settings, effort, against)
