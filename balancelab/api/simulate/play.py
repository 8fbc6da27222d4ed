"""The `play` verb."""

from typing import TYPE_CHECKING, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from sim.config.effort import Effort
from sim.config.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.core.play_result import PlayResult


def play(
    game: GameOrFile,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "PlayResult":
    """Simulate one set of rules. After Ctrl-C, the exception's `gathered` has the games so far."""
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(running, gathers="play") as session:
        return session.play(settings, effort)
