"""The `sensitivity` verb."""

from typing import TYPE_CHECKING, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from sim.config.effort import DEPTH, Effort
from sim.config.settings_file import load_settings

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
    effort = Effort.if_given(games, precision)

    from experiments.core.study import Study
    from experiments.sensitivity import sensitivity

    with open_session(
        running, resumable=("sensitivity", settings.flat(), depth, effort)
    ) as session:
        session.match(settings)
        return sensitivity(Study(session, settings, depth, fixed_effort=effort), settings)
