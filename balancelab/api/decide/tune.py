"""The `tune` verb."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.serialise import plain
from experiments.core.grid import Vary, cells_of, read_axes
from experiments.tuning.goals import read_goals
from sim.config.effort import Effort
from sim.config.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.tuning.tune import TuneResult

USUAL_PRECISION = 0.005


def tune(
    game: GameOrFile,
    vary: Vary,
    want: Mapping[str, Any],
    *,
    adapt: bool = False,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "TuneResult":
    """Search `vary` for rules that meet `want`, such as {"first_player": "0.49..0.51"}.

    With `adapt`, everyone plays the best strategy found for each rule set. `games` or
    `precision` is for each finalist.
    """
    settings = load_settings(game, set or {})
    effort = Effort.read(games, precision, USUAL_PRECISION)
    if adapt:
        settings = settings.for_all({"strategy": "optimal"})
    axes, goals = read_axes(settings, vary, effort), read_goals(settings, want)
    cells = cells_of(settings, axes)

    from experiments.tuning.tune import tune

    with open_session(
        running, resumable=("tune", settings.flat(), plain(axes), goals, effort), gathers="tune"
    ) as session:
        return tune(session, settings, axes, cells, goals, effort)
