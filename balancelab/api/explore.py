"""The verbs that play many sets of rules: sweep, compare, tune and sensitivity."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.advice import open_study
from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.files import Folder, Place, check_file, csv_text, protecting, write_files
from balancelab.output.serialise import Json, dumps, plain, to_json
from experiments.core.grid import Vary, as_typed, cells_of, read_axes
from experiments.core.thresholds import Thresholds
from sim.config.effort import Effort
from sim.config.settings_file import flatten, load_settings
from sim.config.values import typed
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.compare import CompareResult
    from experiments.sensitivity import SensitivityResult
    from experiments.sweep import SweepResult
    from experiments.tune import TuneResult

USUAL_PRECISION = 0.005
MOST_SEATS = 12  # that get columns in the CSV file
KINDS = (".csv", ".png", ".json")


def sweep(
    game: GameOrFile,
    vary: Vary,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    out: Place | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> "SweepResult":
    """Simulate every combination in `vary`, such as {"penalty": "0..8", "start": [22, 26]}.

    `out` is a folder for sweep.csv, sweep.png and sweep.json, or the name of one such file.
    """
    settings = load_settings(game, set or {})
    effort = Effort.read(games, precision, USUAL_PRECISION)
    axes = read_axes(settings, vary, effort)
    cells = cells_of(settings, axes)
    named = _named_files(Path(out)) if out else []
    with protecting([game] if isinstance(game, str | os.PathLike) else []):
        for path in named:
            check_file(path, force)
        if out and not named:
            Folder(out, force).check(f"sweep{kind}" for kind in KINDS)

    from experiments.sweep import sweep

    described = ("sweep", settings.flat(), plain(axes), effort)
    with open_session(running, resumable=described, gathers="sweep") as session:
        result = sweep(session, settings, cells, effort)
        if named:
            paths = write_files({path: _content(result, path.suffix) for path in named}, force)
        elif out:
            paths = Folder(out, force).write({f"sweep{k}": _content(result, k) for k in KINDS})
        else:
            paths = []
    return replace(result, files=list(map(str, paths)))


def _named_files(out: Path) -> list[Path]:
    """Empty if `out` is a folder. A CSV file brings its chart with it."""
    if out.suffix.lower() == ".csv":
        return [out, out.with_suffix(".png")]
    return [out] if out.suffix.lower() in KINDS else []


def _content(result: "SweepResult", kind: str) -> str | bytes:
    if kind.lower() == ".json":
        return dumps(to_json(result)) + "\n"
    if kind.lower() == ".png":
        from balancelab.output.charts import png
        from experiments.sweep import sweep_charts

        return png(sweep_charts(result))
    rows = [_columns(row.set, plain(row.result)) for row in result.rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return csv_text([names, *([row.get(name) for name in names] for row in rows)])


def _columns(varied: dict[str, object], played: Json) -> dict[str, object]:
    """One number a column: first_player, first_player.low, minutes.median, ..."""
    seats = played.pop("wins")[:MOST_SEATS]
    wins = {f"p{seat + 1}_wins": rate for seat, rate in enumerate(seats)}
    row: dict[str, object] = {key: _cell(value) for key, value in varied.items()}
    for name, value in flatten({"games": played["games"]} | wins | played).items():
        if isinstance(value, list):
            stem = name.removesuffix("_interval")
            row |= {f"{stem}.low": value[0], f"{stem}.high": value[1]}
        elif name not in ("seconds", "interrupted"):
            row[name.removesuffix(".value")] = value
    return row


def _cell(value: object) -> object:
    """A card's numbers are written out in full, since a spreadsheet takes 1-5 for a date."""
    if isinstance(value, tuple | list):
        return ",".join(map(typed, value))
    return value if type(value) in (int, float) else typed(value)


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
    first, effort = rule_sets[str(of[0])], Effort.read(games, precision)
    with open_study(first, thresholds, None, "normal", effort, running) as study:
        from experiments.compare import compare

        return compare(study, rule_sets, effort)


def tune(
    game: GameOrFile,
    vary: Vary,
    want: Mapping[str, Any],
    *,
    adapt: bool = False,
    thresholds: Mapping[str, object] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "TuneResult":
    """Search `vary` for rules that meet `want`, such as {"first_player": "0.49..0.51"}.

    With `adapt`, everyone plays the best strategy found for each rule set. `games` or
    `precision` is for each finalist. `thresholds` are for the check that the best are given.
    """
    settings = load_settings(game, set or {})
    effort = Effort.read(games, precision, USUAL_PRECISION)
    if adapt:
        settings = settings.for_all({"strategy": "optimal"})
    axes, moved = read_axes(settings, vary, effort), Thresholds.read(thresholds or {})
    cells = cells_of(settings, axes)

    from experiments.core.goals import read_goals, with_guards
    from experiments.core.session import Study
    from experiments.tune import tune

    goals = with_guards(settings, read_goals(settings, want))
    described = ("tune", settings.flat(), plain(axes), goals, effort)
    with open_session(running, resumable=described, gathers="tune") as session:
        return tune(Study(session, settings, thresholds=moved), axes, cells, goals, effort)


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
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    with open_study(settings, None, None, depth, effort, running, "sensitivity") as study:
        from experiments.sensitivity import sensitivity

        return sensitivity(study)
