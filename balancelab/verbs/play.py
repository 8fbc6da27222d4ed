from typing import TYPE_CHECKING, Unpack

from balancelab.running import Changes, Count, GameOrFile, Running, open_lab
from sim.effort import Effort
from sim.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.results import PlayResult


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
    with open_lab(running) as lab:
        return lab.play(settings, effort)
