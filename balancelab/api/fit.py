"""The `fit` verb: from stopwatch times and playtest logs to a settings file."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Unpack

from balancelab.api import Changes, Count, GameOrFile, Running, open_session, refuse_unknown
from balancelab.output.files import Folder, Place, check_file, write_file
from experiments.fitting.options import FAR_MOVE, Options
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import MAX_BYTES, load_settings
from sim.errors import InputError, Remedy
from sim.files import read_text, user_path
from sim.games import find_game

if TYPE_CHECKING:
    from experiments.fitting.records import FitResult

MOST_EVENINGS = 2_000  # that a prediction plays, whatever --games asks
MAKER = "balancelab fit"  # named inside each picture, which tells it from a user's own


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
    role: str | Sequence[str] | Mapping[str, object] | None = None,
    strike: str | int | Sequence[str | int] | None = None,
    force: bool = False,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "FitResult":
    """Read stopwatch times and playtest logs, judge the model by them, and then fit its inputs.

    The first of the `files` may be the settings that were played by, and `set` changes those.
    `out` is a settings file to write or to update. The other options are the command's flags.
    A file with two readings raises an `InputError` with a `question` and its `choices`.
    """
    refuse_unknown(running)
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    rules = given.pop(0) if given and _names_rules(given[0]) else None
    paths = [user_path(file) for file in given]
    if not paths:
        raise InputError(
            "Name a file of spin times or a playtest log, as in `balancelab fit spins.txt`. "
            "`balancelab fit --templates FOLDER` writes blank sheets and examples."
        )
    options = Options(
        colon=colon,
        comma=comma,
        times=times,
        laps=laps,
        column=None if column is None else str(column),
        unit=unit,
        same=same,
        role=_joined(role),
        strike=_joined(strike),
        distribution=distribution,
        coin=coin,
        players=players,
        far=far,
    )
    effort = Effort.if_given(games, precision)
    settings_path = check_file(out, force=True) if out else None
    old = _settings_to_update(settings_path, rules, paths, force) if settings_path else ""
    picture_path = _check_picture(picture, force) if picture else None
    start = rules or (settings_path if old else None)

    from balancelab.output.settings_files import updated_text

    result = fit_onto(start, paths, options, bool(rules), set, effort, **running)
    if picture_path and not result.spins:
        raise InputError("--picture draws spin times, and these files hold none. Leave it out.")
    if settings_path:
        text = updated_text(old, result.settings, result.fitted)
        result.settings_file = str(write_file(settings_path, text, force=True))
        picture_path = picture_path or settings_path.with_name(f"{settings_path.stem}-spins.png")
    if picture_path and result.spins:
        _draw(result, picture_path, force)
    return result


def _names_rules(file: Place) -> bool:
    path = user_path(file)
    return path.suffix.lower() == ".toml" or bool(find_game(str(file)) and not path.exists())


def _joined(answers: str | int | Sequence[str | int] | Mapping[str, object] | None) -> str | None:
    """The answers to --role or --strike as one text, however Python's caller gave them."""
    if isinstance(answers, Mapping):
        answers = [f"{role}={column}" for role, column in answers.items()]
    if not answers:
        return None
    return str(answers) if isinstance(answers, str | int) else "; ".join(map(str, answers))


def fit_onto(
    start: GameOrFile | None,
    paths: Sequence[Path],
    options: Options,
    recheck: bool = False,
    changes: Changes = None,
    effort: Effort | None = None,
    **running: Unpack[Running],
) -> "FitResult":
    """As `fit`, with no file written. Without settings to `start` from, the log says the game."""
    from experiments.fitting.reading import read_playtest

    base = load_settings(start, changes or {}) if start else None
    playtest = read_playtest(paths, replace(options, game=base.game.name if base else None))

    from experiments.core.session import Study
    from experiments.fitting import fit, judge

    (game,) = playtest.played
    base = base or load_settings(game, changes or {})
    if base.game.name != game:
        which = "The settings are" if isinstance(start, Settings) else f"{start} is"
        raise InputError(
            f"{which} for {base.game.title}, and this is a playtest of the other game. Fit it "
            "into other settings."
        )
    evenings = min(effort.most_games // judge.EVENING + 1, MOST_EVENINGS) if effort else None
    if running.get("seed") is None:
        running = running | {"seed": judge.SEED}
    with open_session(running) as session:
        result = fit.fit_playtest(playtest, base, session, evenings)
        if recheck:
            fit.recheck(Study(session, result.settings), result)
    if result.judgement and not start and not changes:
        result.notes.append(
            "The games are judged by the rules as first written. If you played by others, name "
            "their settings file before the log."
        )
    return result


def copy_templates(folder: Place, force: bool = False) -> TemplatesResult:
    """Write a blank sheet and a made-up example of each kind of log."""
    samples = sorted((resources.files("balancelab") / "samples").iterdir(), key=str)
    written = Folder(folder, force).write({file.name: file.read_bytes() for file in samples})
    return TemplatesResult(list(map(str, written)))


def _settings_to_update(path: Path, rules: Place | None, data: list[Path], force: bool) -> str:
    """The text that `path` is to start from: that of the `rules`, or its own, or none."""
    exists = path.exists() and path.stat().st_size > 0
    if exists and any(file.exists() and file.samefile(path) for file in data):
        raise InputError(f"{path} holds your measurements. Give --out a new name, as mine.toml.")
    if rules:
        source = user_path(rules)
        if exists and not (source.exists() and source.samefile(path)):
            check_file(path, force)
        return read_text(source, MAX_BYTES) if source.exists() else ""
    try:
        return read_text(path, MAX_BYTES) if exists and load_settings(path) else ""
    except InputError as error:
        if force:
            return ""
        cause = f"{path} already exists, and is not a settings file that can be updated. ({error})"
        raise InputError(cause, remedy=Remedy("overwrite")) from None


def _check_picture(place: Place, force: bool) -> Path:
    """A picture that the lab drew may be replaced unasked."""
    path = user_path(place)
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"--picture needs a name that ends in .png or .svg, and got {path}.")
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            force = force or MAKER.encode() in file.read(2_000)
    return check_file(path, force)


def _draw(result: "FitResult", path: Path, force: bool) -> None:
    try:
        _check_picture(path, force)
    except InputError:
        result.notes.append(f"No picture, because {path} is in the way. Add --picture NAME.png.")
        return
    from balancelab.output.charts.pictures import draw_fit

    content = draw_fit(result, path.suffix.lower()[1:], MAKER)
    result.picture = str(write_file(path, content, force=True))
