"""The verbs `check` and `advise`."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.files import Place, check_file
from balancelab.output.settings_files import save_settings
from experiments.core.thresholds import Thresholds
from sim.config.annotations import KEEP, ONLY, WANT, wanted_ranges
from sim.config.effort import DEPTH, TABLES, Effort
from sim.config.settings import Settings
from sim.config.settings_file import flatten, load_settings
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.advice.advise import AdviseResult
    from experiments.advice.check import CheckResult
    from experiments.core.session import Study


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
    limits, depth = Thresholds.read(thresholds or {}), DEPTH.read(depth, "depth")
    count = None if tables is None else TABLES.read(tables, "tables")
    if resumable is not None:
        resumable = (resumable, settings.flat(), limits, count, depth, effort)
    with open_session(running, resumable) as session:
        from experiments.core.session import Study

        session.match(settings)  # a faulty strategy is better found at once
        yield Study(session, settings, depth, limits, effort, count)


MAX_IDEAS = 50


def advise(
    game: GameOrFile,
    *,
    ideas: Sequence[Mapping[str, Any]] = (),
    keep: str | Sequence[str] | None = None,
    only: str | None = None,
    want: str | Sequence[str] | Mapping[str, object] | None = None,
    out: Place | None = None,
    force: bool = False,
    thresholds: Mapping[str, Any] | None = None,
    tables: Count = None,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "AdviseResult":
    """Search sets of house rules for the one to print. With `out`, save it as a settings file.

    Each of `ideas` is a rule of the user's own that joins the catalogue, such as
    {"penalty": "1+caught_before", "wording.penalty": "Each catch costs one card more."}.
    `keep` names settings that must not change, and `only="numbers"` adds no rule. `want` has goals
    as `tune` takes them, such as {"minutes": "..3"}. The other arguments are those of `check`.
    """
    settings = _with_wishes(load_settings(game, set or {}), keep, only, want)
    effort = Effort.if_given(games, precision)
    if len(ideas) > MAX_IDEAS:
        raise InputError(f"That is {len(ideas):,} ideas. Try {MAX_IDEAS} at most in one search.")
    own = [flatten(idea) for idea in ideas]
    for idea in own:
        settings.changed(idea)  # refuses a mistake before the long work
    if out:
        check_file(out, force)
    with open_study(settings, thresholds, tables, depth, effort, running, ("advise", own)) as study:
        from experiments.advice.advise import advise

        result = advise(study, own)
        if out:
            save_settings(out, result.advised, force)
    return result


def _with_wishes(settings: Settings, keep: object, only: object, want: object) -> Settings:
    """`keep` and `want` add to those of a settings file. A goal replaces one on its measure."""
    if only is not None:
        settings = settings.changed({ONLY: only})
    if keep:
        added = settings.changed({KEEP: keep}).annotations[KEEP]
        settings = settings.changed({KEEP: (*settings.annotations.get(KEEP, ()), *added)})
    if want:
        from experiments.core.goals import read_goals, wanted

        if not isinstance(want, Mapping):
            want = wanted_ranges(Settings(settings.game, {WANT: want}).annotations)
        goals = {goal.name: goal for goal in [*wanted(settings), *read_goals(settings, want)]}
        texts = list(map(str, goals.values()))
        if table := [key for key in settings.annotations if key.startswith(f"{WANT}.")]:
            # TOML allows no list called `want` beside a file's [want] table.
            lines = dict(f"{WANT}.{text}".split("=") for text in texts)
            return settings.changed(lines, forget=table)
        settings = settings.changed({WANT: texts})
    return settings
