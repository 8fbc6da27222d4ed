"""The `compare` verb."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from experiments.core.grid import as_typed
from experiments.core.thresholds import Thresholds
from sim.config.effort import Effort
from sim.config.settings_file import flatten, load_settings
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.compare import CompareResult

MAX_RULE_SETS = 20


def compare(
    *of: GameOrFile,
    variants: Sequence[Mapping[str, object]] = (),
    thresholds: Mapping[str, object] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "CompareResult":
    """Put settings files side by side. Each of `variants` is a set of changes to the first."""
    rule_sets = {str(name): load_settings(name, set or {}) for name in of}
    if of:
        for changes in map(flatten, variants):
            rule_sets[as_typed(changes)] = rule_sets[str(of[0])].changed(changes)
    if not 2 <= len(rule_sets) <= MAX_RULE_SETS:
        raise InputError(
            f"Give 2 to {MAX_RULE_SETS} different rule sets: `compare old.toml new.toml`, or "
            "`compare countermand --with penalty=4`."
        )
    if len({settings.game for settings in rule_sets.values()}) > 1:
        raise InputError("Those are rule sets of different games. Compare one game at a time.")
    effort, lines = Effort.read(games, precision), Thresholds.read(thresholds or {})

    from experiments.compare import compare
    from experiments.core.study import Study

    with open_session(running) as session:
        return compare(
            Study(session, rule_sets[str(of[0])], thresholds=lines, fixed_effort=effort),
            rule_sets,
            effort,
        )
