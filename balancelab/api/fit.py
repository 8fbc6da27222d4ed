"""The `fit` verb: from stopwatch times and playtest logs to a settings file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Unpack

from balancelab.api.running import Changes, Count, Running, open_session, refuse_unknown
from balancelab.output.files import Folder, Place, check_file, write_file
from experiments.fitting.options import FAR_MOVE, Options
from sim.config.declaration import Setting
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import MAX_BYTES, load_settings
from sim.config.values import Number
from sim.errors import InputError
from sim.files import read_text, user_path

if TYPE_CHECKING:
    from experiments.fitting.records import FitResult

# Logged games are few, so the prediction beside them need not be very precise.
COMPARISON_PRECISION = 0.005
MAKER = "balancelab fit"  # named inside each picture, which tells it from a user's own

_FAR = Setting("far", FAR_MOVE, Number(15, 300, "cm"), "assumed", "the move to a far card")


@dataclass(frozen=True)
class TemplatesResult:
    command: ClassVar[str] = "templates"

    written: list[str]


def fit(
    files: Place | Sequence[Place],
    *,
    out: Place | None = None,
    picture: Place | None = None,
    set: Changes = None,
    players: str | Sequence[str] = (),
    coin: str | None = None,
    distribution: str | None = None,
    far: float | str = FAR_MOVE,
    colon: str | None = None,
    comma: str | None = None,
    times: str | None = None,
    laps: str | None = None,
    column: str | int | None = None,
    unit: str | None = None,
    same: str | None = None,
    force: bool = False,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "FitResult":
    """Read stopwatch times and playtest logs, and fit the model's inputs to them.

    `out` is a settings file to write or to update, and `set` names the rules that were played.
    The other options are the command's flags. Games are simulated only to compare with logged ones.
    A file with two readings raises an `InputError` with a `question` and its `choices`.
    """
    refuse_unknown(running)
    given = [files] if isinstance(files, str | os.PathLike) else files
    paths = [user_path(file) for file in given]
    if not paths:
        raise InputError(
            "Name a file of spin times or a playtest log, as in `balancelab fit spins.txt`. "
            "`balancelab fit --templates FOLDER` writes blank sheets and examples."
        )
    options = read_options(
        colon=colon,
        comma=comma,
        times=times,
        laps=laps,
        column=column,
        unit=unit,
        same=same,
        distribution=distribution,
        coin=coin,
        players=players,
        far=far,
    )
    effort = Effort.read(games, precision, COMPARISON_PRECISION)
    settings_path = check_file(out, force=True) if out else None
    old = _settings_to_update(settings_path, paths, force) if settings_path else ""
    picture_path = _check_picture(picture, force) if picture else None

    from experiments.fitting.reading import read_playtest

    playtest = read_playtest(paths, options)

    from balancelab.output.settings_files import updated_text
    from experiments.fitting.fit import fit_playtest, game_of

    game = game_of(playtest)
    base = load_settings(settings_path if settings_path and old else game, set or {})
    if base.game.name != game:
        raise InputError(
            f"{settings_path} is for {base.game.title}, and these files are from the other game. "
            "Choose another file with --out."
        )
    result = fit_playtest(playtest, base, options)
    if picture_path and not result.spins:
        raise InputError("--picture draws spin times, and these files hold none. Leave it out.")
    text = updated_text(old, result.settings, result.fitted) if settings_path else ""
    _compare_with_logged_games(result, effort, running)
    if settings_path:
        result.settings_file = str(write_file(settings_path, text, force=True))
    _draw(result, picture_path, settings_path, force)
    return result


def read_options(
    *,
    players: str | Sequence[str] = (),
    far: float | str = FAR_MOVE,
    column: str | int | None = None,
    **words: str | None,
) -> Options:
    """From the keywords of `fit`, as a user gives them."""
    names = players.split(",") if isinstance(players, str) else players
    return Options(
        players=tuple(filter(str.strip, names)),
        far=_FAR.read(far, "--far"),
        column=None if column is None else str(column),
        **words,
    )


def fit_onto(
    base: Settings, paths: Sequence[Path], options: Options, **running: Unpack[Running]
) -> "FitResult":
    """As `fit`, but onto settings that are already loaded, and with no file written."""
    from experiments.fitting.fit import fit_playtest
    from experiments.fitting.reading import read_playtest

    refuse_unknown(running)
    result = fit_playtest(read_playtest(paths, options), base, options)
    _compare_with_logged_games(result, Effort.read(None, None, COMPARISON_PRECISION), running)
    return result


def _compare_with_logged_games(result: "FitResult", effort: Effort, running: Running) -> None:
    if "games" in result.settings.evidence:
        from experiments.fitting.logged_games import logged_games

        with open_session(running) as session:
            result.logged_games = logged_games(session, result.settings, effort)
            result.seed = session.seed


def copy_templates(folder: Place, force: bool = False) -> TemplatesResult:
    """Write a blank sheet and a made-up example of each kind of log."""
    samples = sorted((resources.files("balancelab") / "samples").iterdir(), key=str)
    written = Folder(folder, force).write({file.name: file.read_bytes() for file in samples})
    return TemplatesResult(list(map(str, written)))


def _settings_to_update(path: Path, data: list[Path], force: bool) -> str:
    """The text of the settings file that is there; empty if one is to be made afresh."""
    if not path.exists() or not path.stat().st_size:
        return ""
    if any(file.exists() and file.samefile(path) for file in data):
        raise InputError(f"{path} holds your measurements. Give --out a new name, as mine.toml.")
    try:
        load_settings(path)
    except InputError as error:
        if force:
            return ""
        raise InputError(
            f"{path} already exists, and is not a settings file that can be updated. Choose "
            f"another name, or add --force to replace it. ({error})"
        ) from None
    return read_text(path, MAX_BYTES)


def _is_our_picture(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return MAKER.encode() in file.read(2_000)
    except OSError:
        return False


def _check_picture(place: Place, force: bool) -> Path:
    path = user_path(place)
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"--picture needs a name that ends in .png or .svg, and got {path}.")
    return check_file(path, force or (path.is_file() and _is_our_picture(path)))


def _draw(result: "FitResult", asked: Path | None, beside: Path | None, force: bool) -> None:
    """Draw the spins where asked, or else beside the settings file."""
    path = asked
    if path is None and beside:
        path = beside.with_name(f"{beside.stem}-spins.png")
    if not path or not result.spins:
        return
    try:
        _check_picture(path, force)
    except InputError:
        result.notes.append(f"No picture, because {path} is in the way. Add --picture NAME.png.")
        return

    from balancelab.output.charts import house_matplotlib

    house_matplotlib()
    from balancelab.output.charts.pictures import draw_fit

    content = draw_fit(result, path.suffix.lower()[1:], MAKER)
    result.picture = str(write_file(path, content, force=True))
