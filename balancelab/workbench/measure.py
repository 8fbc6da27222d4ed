"""Measure: a stopwatch, a playtest's plan, and dropped files with what `fit` makes of them."""

import hashlib
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from flask import Blueprint, request, send_from_directory
from flask.typing import ResponseReturnValue

from balancelab.api.fit import fit_onto, read_options
from balancelab.api.verbs import play
from balancelab.workbench.answers import PlayEstimate
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.folder import MEASUREMENTS, unused_name
from balancelab.workbench.phrasing import READINGS
from balancelab.workbench.runs import Run
from experiments.core.findings import Figure
from experiments.core.measurement import evidence_of
from experiments.fitting.options import CHOICES, DoubtError, Options
from experiments.fitting.plan import plan_playtest
from experiments.fitting.records import FitResult
from experiments.fitting.roles import ROLES
from sim.config.declaration import Setting
from sim.config.settings import Settings, label_of
from sim.config.values import Number, Whole
from sim.errors import InputError
from sim.files import read_bytes, read_text

MAX_UPLOAD_BYTES = 5_000_000
MAX_FILES = 50
MAX_SPINS = 500  # on the stopwatch
MOST_LINES_SHOWN = 300  # of a file, to strike out by a press; a later one is typed
GAMES = 3_000
READING = "reading"  # the record of the chosen files, answers about them, and struck lines
STOPWATCH = "stopwatch.txt"
STOPWATCH_ANSWERS = {"times": "each", "laps": "all", "unit": "s"}

MILESTONES = (2, 3, 5, 10, 20, 30, 50, 100)  # spins, after which the answer stays on show
SAMPLES = Path(__file__).parents[1] / "samples"

_SECONDS = Setting("seconds", None, Number(0.01, 3600, "s"), "measured", "one spin")
_LINE = Setting("line", None, Whole(1, 10**7), "set", "a line of a file")
_SPIN = re.compile(r"(# struck out: )?(\d+(?:\.\d+)?)")

routes = Blueprint("measure", __name__, url_prefix="/measure")


class StopwatchLine(NamedTuple):
    line: int  # from 1
    seconds: str
    struck: bool


@dataclass(frozen=True)
class Measured:
    """A fit, and how the game goes with it."""

    fit: FitResult
    answer: PlayEstimate | None = None
    trail: tuple[tuple[int, Figure], ...] = ()  # the first player's wins, after so many spins


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    files, record = _chosen(bench), bench.folder.recall(READING)
    spins = _spins(_stopwatch(bench))
    too_few = list(files) == [STOPWATCH] and sum(not spin.struck for spin in spins) < 2
    run = _fitting(bench, files) if files and not too_few else None
    shown: Measured | None = run.result if run else None
    if run and run.running and not shown and _lane(files) == "stopwatch":
        shown = bench.earlier("stopwatch")
    return bench.page(
        "measure.html",
        spins=spins,
        files=list(_files(bench)),
        chosen=list(files),
        lines={name: _lines(path) for name, path in files.items() if name != STOPWATCH},
        struck=_struck(bench, files),
        removed=list(bench.folder.removed(MEASUREMENTS)),
        answers=_answers(bench, files),
        readings=READINGS,
        reading_choices=CHOICES,
        roles=ROLES,
        run=run,
        doubt=run.error if run and isinstance(run.error, DoubtError) else None,
        shown=shown,
        axis=_axis(shown.fit.spins.times) if shown and shown.fit.spins else None,
        in_use=bool(shown and _is_in_use(shown.fit, bench.settings)),
        measured=[
            label_of(bench.game, key)
            for key in bench.settings.given
            if bench.settings.origin(key) == "measured"
        ],
        plan=bench.work_out("plan", plan_playtest) if record.get("plan") else None,
        prefix=f"{_place(bench)}{os.sep}",
        samples=sorted(_samples(bench)),
        most_spins=MAX_SPINS,
        most_megabytes=MAX_UPLOAD_BYTES // 10**6,
    )


@routes.post("/spin")
def add_spin() -> ResponseReturnValue:
    """One from the stopwatch, or all those of a file, to which more can then be added."""
    bench = current()
    times = [f"{_SECONDS.read(each, 'A spin'):.2f}" for each in request.form.getlist("seconds")]
    with bench.folder.lock:
        lines = _stopwatch(bench)
        held = " ".join(spin.seconds for spin in _spins(lines))
        if len(times) > 1 and f" {' '.join(times)} " in f" {held} ":
            raise InputError("The stopwatch holds these spins already.")
        if len(lines) + len(times) > MAX_SPINS:
            raise InputError(f"The stopwatch holds {MAX_SPINS} spins. Start it afresh to go on.")
        _save_stopwatch(bench, [*lines, *times])
    return bench.done()


@routes.post("/strike")
def strike() -> ResponseReturnValue:
    """Leave a line of a file out, or bring it back."""
    line = _LINE.read(request.form["line"], "This")
    _strike(current(), request.form["file"], line, out="struck" not in request.form)
    return current().done()


def _strike(bench: Bench, name: str, line: int, out: bool) -> None:
    """A dropped file is never changed. In the stopwatch's own, the spin becomes a remark."""
    with bench.folder.lock:
        if name == STOPWATCH:
            lines = _stopwatch(bench)
            spins = {spin.line: spin.seconds for spin in _spins(lines)}
            if line not in spins:
                raise InputError("The list of spins has changed. Look it over, then try again.")
            lines[line - 1] = f"# struck out: {spins[line]}" if out else spins[line]
            _save_stopwatch(bench, lines)
            return
        struck = bench.folder.recall(READING).get("struck", {})
        others = set(struck.get(name, [])) - {line}
        struck[name] = sorted(others | {line} if out else others)
        bench.folder.remember(READING, struck=struck)


@routes.post("/upload")
def upload() -> ResponseReturnValue:
    bench, names = current(), []
    for sent in request.files.getlist("file"):
        content = sent.read()
        known = [name for name, path in _files(bench).items() if _content(path) == content]
        if known:
            names.append(known[0])
            continue
        if len(_files(bench)) >= MAX_FILES:
            raise InputError(f"The limit is {MAX_FILES} files. Remove some that you do not need.")
        path = unused_name(_place(bench) / _file_name(sent.filename or ""))
        while path.name in bench.folder.removed(MEASUREMENTS):  # whose struck lines are kept
            path = unused_name(path.with_stem(f"{path.stem} new"))
        bench.folder.write(path, content)
        names.append(path.name)
    if not names:
        raise InputError("Choose a file first.")
    bench.folder.remember(READING, files=names)
    return bench.done()


@routes.post("/choose")
def choose() -> ResponseReturnValue:
    current().folder.remember(READING, files=request.form.getlist("file"))
    return current().done()


@routes.post("/answer")
def answer() -> ResponseReturnValue:
    """Say how to read the chosen files. The form's answers replace the earlier ones."""
    bench, form = current(), request.form
    files = _chosen(bench)
    answers = {name: form[name] for name in READINGS if form.get(name)}
    if "heading" in form:  # a column's role is changed, and its old one is left free
        pairs = [answers.get("role"), form["was"] and f"{form['was']}=none"]
        pairs.append(form["now"] and f"{form['now']}={form['heading']}")
        answers["role"] = "; ".join(filter(None, pairs))
    for path, line in Options(strike=form.get("strike")).struck.values():
        _strike(bench, path[-1] if path else next(iter(files), ""), line, out=True)
    with bench.folder.lock:
        kept = bench.folder.recall(READING).get("answers", {})
        bench.folder.remember(READING, answers=kept | {_key(files): answers})
    return bench.done()


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    bench, names = current(), request.form.getlist("file")
    for name, path in _files(bench).items():
        if name in names:
            bench.folder.remove(path)
    bench.folder.remember(READING, files=[STOPWATCH])
    return bench.done("Removed. You can bring it back from the list of removed files.")


@routes.post("/bring-back")
def bring_back() -> ResponseReturnValue:
    bench = current()
    path = bench.folder.bring_back(MEASUREMENTS, request.form["name"])
    bench.folder.remember(READING, files=[path.name])
    return bench.done("Brought back.")


@routes.post("/plan")
def plan() -> ResponseReturnValue:
    current().folder.remember(READING, plan="hide" not in request.form)
    return current().done()


@routes.post("/use")
def use() -> ResponseReturnValue:
    bench = current()
    files = _chosen(bench)
    if list(files) != request.form.getlist("file"):
        raise InputError("Other files were chosen in another tab. Look them over, then try again.")
    measured = _fitting(bench, files).result if files else None
    if measured is None:
        raise InputError("The measurements are still being read. Try again in a moment.")
    bench.change(lambda _: measured.fit.settings)
    return bench.done("Every answer now rests on these measurements.")


@routes.post("/forget")
def forget() -> ResponseReturnValue:
    def unmeasured(settings: Settings) -> Settings:
        own = [key for key in settings.stated if settings.origin(key) != "measured"]
        return Settings(settings.game, {key: settings.stated[key] for key in own})

    current().change(unmeasured)
    return current().done("Back to the guesses. Your files are still here.")


@routes.get("/sample/<name>")
def sample(name: str) -> ResponseReturnValue:
    return send_from_directory(SAMPLES, name, as_attachment=True)


def _samples(bench: Bench) -> list[str]:
    names = [path.name for path in SAMPLES.glob("*.csv")]
    return [name for name in names if name.startswith("durdle") == (bench.game.name == "durdle")]


def _place(bench: Bench) -> Path:
    return bench.folder.place(MEASUREMENTS, bench.game.name)


def _files(bench: Bench) -> dict[str, Path]:
    return bench.folder.files(MEASUREMENTS, bench.game.name)


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_UPLOAD_BYTES)


def _file_name(sent: str) -> str:
    """The user's own name for the file, without folders or what a file system may refuse."""
    name = re.sub(r"[^\w .'\N{RIGHT SINGLE QUOTATION MARK}()+&-]", "_", PureWindowsPath(sent).name)[
        -60:
    ].strip(". ")
    return name if name not in ("", STOPWATCH) else "measurements.txt"


def _chosen(bench: Bench) -> dict[str, Path]:
    """The files that are being read: at first, the stopwatch's."""
    wanted = bench.folder.recall(READING).get("files", [STOPWATCH])
    return {name: path for name, path in _files(bench).items() if name in wanted}


def _key(files: dict[str, Path]) -> str:
    """By content, so that answers about one file never apply to another of the same name."""
    return hashlib.sha256(b"".join(map(_content, files.values()))).hexdigest()[:16]


def _answers(bench: Bench, files: dict[str, Path]) -> dict[str, str]:
    """To the questions that `fit` asked about these files."""
    return bench.folder.recall(READING).get("answers", {}).get(_key(files), {})


def _struck(bench: Bench, files: dict[str, Path]) -> dict[str, list[int]]:
    """The lines left out of these files, or of a workbook's sheet such as `log.xlsx [Monday]`."""
    struck = bench.folder.recall(READING).get("struck", {})
    return {name: lines for name, lines in struck.items() if name.partition(" [")[0] in files}


def _lines(path: Path) -> dict[int, str]:
    """The first lines of a text file that are not blank, by number. A workbook has none."""
    try:
        lines = read_text(path, MAX_UPLOAD_BYTES).split("\n", MOST_LINES_SHOWN)[:MOST_LINES_SHOWN]
    except InputError:
        return {}
    return {number: line for number, line in enumerate(lines, 1) if line.strip()}


def _stopwatch(bench: Bench) -> list[str]:
    path = _files(bench).get(STOPWATCH)
    return read_text(path, MAX_UPLOAD_BYTES).splitlines() if path else []


def _save_stopwatch(bench: Bench, lines: list[str]) -> None:
    path = bench.folder.place(MEASUREMENTS, bench.game.name, STOPWATCH)
    bench.folder.write(path, "".join(f"{line}\n" for line in lines).encode())
    if STOPWATCH not in _chosen(bench):
        bench.folder.remember(READING, files=[STOPWATCH])


def _spins(lines: list[str]) -> list[StopwatchLine]:
    found = enumerate((_SPIN.fullmatch(line.strip()) for line in lines), 1)
    return [StopwatchLine(line, parts[2], bool(parts[1])) for line, parts in found if parts]


def _lane(files: dict[str, Path]) -> str:
    return "stopwatch" if list(files) == [STOPWATCH] else "files"


def _fitting(bench: Bench, files: dict[str, Path]) -> Run:
    """The run that fits these files, and then plays the game with the fit."""
    settings, lane = bench.settings, _lane(files)
    given = (STOPWATCH_ANSWERS if lane == "stopwatch" else {}) | _answers(bench, files)
    lines = [f"{name}:{line}" for name, out in _struck(bench, files).items() for line in out]
    given = given | {"strike": "; ".join(lines)}

    def work(run: Run) -> Measured:
        fit = fit_onto(settings, list(files.values()), read_options(**given), **bench.running(run))
        before: Measured | None = bench.earlier(lane) if lane == "stopwatch" else None
        count = len(fit.spins.times) if fit.spins else 0
        trail = before.trail if before else ()
        trail = tuple(step for step in trail if step[0] in MILESTONES and step[0] < count)
        run.publish(Measured(fit, before.answer if before else None, trail))
        answer = PlayEstimate(play(fit.settings, games=GAMES, **bench.running(run)))
        if count:
            trail += ((count, answer.result.figure(answer.result.first_player)),)
        return Measured(fit, answer, trail)

    # The fit holds whole settings, which "Use" saves, so every annotation counts.
    key = ("fit", fingerprint(settings, ""), tuple(files), _key(files), tuple(given.items()))
    return bench.want(lane, key, work)


def _is_in_use(fit: FitResult, settings: Settings) -> bool:
    same_values = fit.settings.given == settings.given
    return same_values and evidence_of(fit.settings) == evidence_of(settings)


def _axis(times: list[float]) -> list[float]:
    """Round numbers of seconds, from 0 to past the longest spin."""
    size = 10.0 ** math.floor(math.log10(max(times) / 4))
    step = next(size * factor for factor in (1, 2, 5, 10) if max(times) / (size * factor) <= 8)
    return [round(step * count, 6) for count in range(math.floor(max(times) / step) + 2)]
