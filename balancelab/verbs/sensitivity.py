from typing import TYPE_CHECKING, Unpack

from balancelab.running import Changes, Count, GameOrFile, Running, open_lab
from sim.effort import DEPTH, Effort
from sim.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.sensitivity import SensitivityResult


def sensitivity(
    game: GameOrFile,
    *,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "SensitivityResult":
    """Take each guessed input over its plausible range, and rank the guesses by their effect."""
    settings, depth = load_settings(game, set or {}), DEPTH.read(depth, "depth")
    effort = None if games is None and precision is None else Effort.read(games, precision)

    from experiments.sensitivity import sensitivity
    from experiments.study import Study

    with open_lab(running, resumable=("sensitivity", settings.flat(), depth, effort)) as lab:
        lab.job(settings, Effort(1)).match()
        return sensitivity(Study(lab, settings, depth, fixed_effort=effort), settings)
