from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.files import Folder, Place, check_file, csv_text, write_file
from balancelab.output.serialise import dumps, plain, to_json
from experiments.core.grid import Vary, cells_of, read_axes
from sim.config.effort import Effort
from sim.config.settings_file import flatten, load_settings
from sim.config.values import typed

if TYPE_CHECKING:
    from experiments.sweep import SweepResult

USUAL_PRECISION = 0.005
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
    settings, effort = (
        load_settings(game, set or {}),
        Effort.read(games, precision, USUAL_PRECISION),
    )
    axes = read_axes(settings, vary, effort)
    cells = cells_of(settings, axes)
    named = _named_files(Path(out), force) if out else []
    if out and not named:
        Folder(out, force).check(f"sweep{kind}" for kind in KINDS)

    from experiments.sweep import sweep

    with open_session(
        running, resumable=("sweep", settings.flat(), plain(axes), effort), gathers="sweep"
    ) as session:
        result = sweep(session, settings, cells, effort)
        if named:
            paths = [write_file(path, _content(result, path.suffix), force) for path in named]
        elif out:
            paths = Folder(out, force).write({f"sweep{k}": _content(result, k) for k in KINDS})
    return replace(result, files=list(map(str, paths))) if out else result


def _named_files(out: Path, force: bool) -> list[Path]:
    """A CSV file brings its chart with it."""
    paths = [out] * (out.suffix.lower() in KINDS)
    paths += [out.with_suffix(".png")] if out.suffix.lower() == ".csv" else []
    return [check_file(path, force) for path in paths]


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


def _columns(varied: dict[str, Any], played: dict[str, Any]) -> dict[str, Any]:
    """One number a column: first_player, first_player.low, minutes.median, ..."""
    wins = {f"p{seat + 1}_wins": rate for seat, rate in enumerate(played.pop("wins")[:12])}
    row = {key: v if type(v) in (int, float) else typed(v) for key, v in varied.items()}
    for name, value in flatten({"games": played["games"]} | wins | played).items():
        if isinstance(value, list):
            stem = name.removesuffix("_interval")
            row |= {f"{stem}.low": value[0], f"{stem}.high": value[1]}
        elif name not in ("seconds", "interrupted"):
            row[name.removesuffix(".value")] = value
    return row
