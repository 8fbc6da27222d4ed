"""The `check` verb, and the study that it shares with `advise`."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from experiments.core.thresholds import Thresholds
from sim.config.effort import DEPTH, TABLES, Effort
from sim.config.settings import Settings
from sim.config.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.advice.check import CheckResult
    from experiments.core.study import Study


def check(
    game: GameOrFile,
    *,
    thresholds: Mapping[str, Any] | None = None,
    tables: Count = None,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "CheckResult":
    """Judge one rule set, at the designer's table and at `tables` of the buyers'.

    `games` or `precision` is for each table. `depth` is quick, normal or thorough.
    """
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    with open_study(settings, thresholds, tables, depth, effort, running) as study:
        from experiments.advice.check import check_as_written

        return check_as_written(study)


@contextlib.contextmanager
def open_study(
    settings: Settings,
    thresholds: Mapping[str, Any] | None,
    tables: Count,
    depth: str,
    effort: Effort | None,
    running: Running,
    resumable: object = None,
) -> Iterator["Study"]:
    """`resumable` describes whatever else decides a long run, whose cells are then saved."""
    lines, depth = Thresholds.read(thresholds or {}), DEPTH.read(depth, "depth")
    count = None if tables is None else TABLES.read(tables, "tables")
    if resumable is not None:
        resumable = (resumable, settings.flat(), lines, count, depth, effort)
    with open_session(running, resumable) as session:
        from experiments.core.study import Study

        session.match(settings)  # a faulty strategy is better found at once
        yield Study(session, settings, depth, lines, effort, count)
