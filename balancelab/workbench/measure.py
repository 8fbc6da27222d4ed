"""Measure: a stopwatch, a playtest's plan, and dropped files with what `fit` makes of them."""

import hashlib
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from flask import request, send_from_directory
from flask.typing import ResponseReturnValue

from balancelab.api.fit import fit_onto
from balancelab.api.verbs import play
from balancelab.workbench.answers import PlayEstimate
from balancelab.workbench.bench import Bench, Page, fingerprint
from balancelab.workbench.folder import MEASUREMENTS, unused_name
from balancelab.workbench.phrasing import READINGS
from balancelab.workbench.runs import Run
from experiments.core.findings import Figure
from experiments.core.measurement import evidence_of
from experiments.fitting.judge import plan_playtest
from experiments.fitting.options import CHOICES, DoubtError, Options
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

routes = Page("measure", __name__, url_prefix="/measure")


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


class Reading:
    """The files that are being read, at first the stopwatch's, and what the user said of them."""

    def __init__(self, bench: Bench) -> None:
        self.record = bench.folder.recall(READING)
        wanted = self.record.get("files", [STOPWATCH])
        self.files = {name: path for name, path in _files(bench).items() if name in wanted}
        self.is_stopwatch = list(self.files) == [STOPWATCH]
        # By content, so that answers about one file never apply to another of the same name.
        self.key = hashlib.sha256(b"".join(map(_content, self.files.values()))).hexdigest()[:16]
        self.answers: dict[str, str] = self.record.get("answers", {}).get(self.key, {})
        # The lines left out of a file, or of a workbook's sheet such as `log.xlsx [Monday]`.
        struck = self.record.get("struck", {}).items()
        self.struck = {name: out for name, out in struck if name.partition(" [")[0] in self.files}


@routes.get("/")
def page(bench: Bench) -> ResponseReturnValue:
    reading, spins = Reading(bench), _spins(_stopwatch(bench))
    files, game = reading.files, bench.game.name
    too_few = reading.is_stopwatch and sum(not spin.struck for spin in spins) < 2
    run = _fitting(bench, reading) if files and not too_few else None
    shown: Measured | None = run.result if run else None
    if run and run.running and not shown and reading.is_stopwatch:
        shown = bench.earlier("stopwatch")
    measured = [key for key in bench.settings.given if bench.settings.origin(key) == "measured"]
    samples = sorted(path.name for path in SAMPLES.glob("*.csv"))
    return bench.page(
        "measure.html",
        spins=spins,
        files=list(_files(bench)),
        chosen=list(files),
        lines={name: _lines(path) for name, path in files.items() if name != STOPWATCH},
        struck=reading.struck,
        removed=list(bench.folder.removed(MEASUREMENTS)),
        answers=reading.answers,
        readings=READINGS,
        reading_choices=CHOICES,
        roles=ROLES,
        run=run,
        doubt=run.error if run and isinstance(run.error, DoubtError) else None,
        shown=shown,
        axis=_axis(shown.fit.spins.times) if shown and shown.fit.spins else None,
        in_use=bool(shown and _is_in_use(shown.fit, bench.settings)),
        measured=[label_of(bench.game, key) for key in measured],
        plan=bench.work_out("plan", plan_playtest) if reading.record.get("plan") else None,
        prefix=f"{_place(bench)}{os.sep}",
        samples=[name for name in samples if name.startswith("durdle") == (game == "durdle")],
        most_spins=MAX_SPINS,
        most_megabytes=MAX_UPLOAD_BYTES // 10**6,
    )


@routes.action("/spin")
def add_spin(bench: Bench) -> None:
    """One from the stopwatch, or all those of a file, to which more can then be added."""
    times = [f"{_SECONDS.read(each, 'A spin'):.2f}" for each in request.form.getlist("seconds")]
    lines = _stopwatch(bench)
    held = " ".join(spin.seconds for spin in _spins(lines))
    if len(times) > 1 and f" {' '.join(times)} " in f" {held} ":
        raise InputError("The stopwatch holds these spins already.")
    if len(lines) + len(times) > MAX_SPINS:
        raise InputError(f"The stopwatch holds {MAX_SPINS} spins. Start it afresh to go on.")
    _save_stopwatch(bench, [*lines, *times])


@routes.action("/strike")
def strike(bench: Bench) -> None:
    """Leave a line of a file out, or bring it back."""
    line = _LINE.read(request.form["line"], "This")
    _strike(bench, request.form["file"], line, out="struck" not in request.form)


def _strike(bench: Bench, name: str, line: int, out: bool) -> None:
    """A dropped file is never changed. In the stopwatch's own, the spin becomes a remark."""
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


@routes.action("/upload")
def upload(bench: Bench) -> None:
    names = []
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


@routes.action("/choose")
def choose(bench: Bench) -> None:
    bench.folder.remember(READING, files=request.form.getlist("file"))


@routes.action("/answer")
def answer(bench: Bench) -> None:
    """Say how to read the chosen files. The form's answers replace the earlier ones."""
    form, reading = request.form, Reading(bench)
    answers = {name: form[name] for name in READINGS if form.get(name)}
    if "heading" in form:  # a column's role is changed, and its old one is left free
        pairs = [answers.get("role"), form["was"] and f"{form['was']}=none"]
        pairs.append(form["now"] and f"{form['now']}={form['heading']}")
        answers["role"] = "; ".join(filter(None, pairs))
    for path, line in Options(strike=form.get("strike")).struck.values():
        _strike(bench, path[-1] if path else next(iter(reading.files), ""), line, out=True)
    earlier = reading.record.get("answers", {})
    bench.folder.remember(READING, answers=earlier | {reading.key: answers})


@routes.action("/remove")
def remove(bench: Bench) -> str:
    names = request.form.getlist("file")
    for name, path in _files(bench).items():
        if name in names:
            bench.folder.remove(path)
    bench.folder.remember(READING, files=[STOPWATCH])
    return "Removed. You can bring it back from the list of removed files."


@routes.action("/bring-back")
def bring_back(bench: Bench) -> str:
    path = bench.folder.bring_back(MEASUREMENTS, request.form["name"])
    bench.folder.remember(READING, files=[path.name])
    return "Brought back."


@routes.action("/plan")
def plan(bench: Bench) -> None:
    bench.folder.remember(READING, plan="hide" not in request.form)


@routes.action("/use")
def use(bench: Bench) -> str:
    reading = Reading(bench)
    if list(reading.files) != request.form.getlist("file"):
        raise InputError("Other files were chosen in another tab. Look them over, then try again.")
    measured = _fitting(bench, reading).result if reading.files else None
    if measured is None:
        raise InputError("The measurements are still being read. Try again in a moment.")
    bench.change(lambda _: measured.fit.settings)
    return "Every answer now rests on these measurements."


@routes.action("/forget")
def forget(bench: Bench) -> str:
    def unmeasured(settings: Settings) -> Settings:
        own = [key for key in settings.stated if settings.origin(key) != "measured"]
        return Settings(settings.game, {key: settings.stated[key] for key in own})

    bench.change(unmeasured)
    return "Back to the guesses. Your files are still here."


@routes.get("/sample/<name>")
def sample(bench: Bench, name: str) -> ResponseReturnValue:
    return send_from_directory(SAMPLES, name, as_attachment=True)


def _place(bench: Bench) -> Path:
    return bench.folder.place(MEASUREMENTS, bench.game.name)


def _files(bench: Bench) -> dict[str, Path]:
    return bench.folder.files(MEASUREMENTS, bench.game.name)


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_UPLOAD_BYTES)


def _file_name(sent: str) -> str:
    """The user's own name for the file, without folders or what a file system may refuse."""
    name = re.sub(r"[^\w .'\N{RIGHT SINGLE QUOTATION MARK}()+&-]", "_", PureWindowsPath(sent).name)
    name = name[-60:].strip(". ")
    return name if name not in ("", STOPWATCH) else "measurements.txt"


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
    if STOPWATCH not in bench.folder.recall(READING).get("files", [STOPWATCH]):
        bench.folder.remember(READING, files=[STOPWATCH])


def _spins(lines: list[str]) -> list[StopwatchLine]:
    found = enumerate((_SPIN.fullmatch(line.strip()) for line in lines), 1)
    return [StopwatchLine(line, parts[2], bool(parts[1])) for line, parts in found if parts]


def _fitting(bench: Bench, reading: Reading) -> Run:
    """The run that fits these files, and then plays the game with the fit."""
    settings, files = bench.settings, reading.files
    lane = "stopwatch" if reading.is_stopwatch else "files"
    given: dict[str, Any] = (STOPWATCH_ANSWERS if reading.is_stopwatch else {}) | reading.answers
    lines = [f"{name}:{line}" for name, out in reading.struck.items() for line in out]
    given = given | {"strike": "; ".join(lines)}

    def work(run: Run) -> Measured:
        fit = fit_onto(settings, list(files.values()), Options(**given), **bench.running(run))
        before: Measured | None = bench.earlier(lane) if reading.is_stopwatch else None
        count = len(fit.spins.times) if fit.spins else 0
        trail = before.trail if before else ()
        trail = tuple(step for step in trail if step[0] in MILESTONES and step[0] < count)
        run.publish(Measured(fit, before.answer if before else None, trail))
        answer = PlayEstimate(play(fit.settings, games=GAMES, **bench.running(run)))
        if count:
            trail += ((count, answer.result.figure(answer.result.first_player)),)
        return Measured(fit, answer, trail)

    # The fit holds whole settings, which "Use" saves, so every annotation counts.
    key = ("fit", fingerprint(settings, ""), tuple(files), reading.key, tuple(given.items()))
    return bench.want(lane, key, work)


def _is_in_use(fit: FitResult, settings: Settings) -> bool:
    same_values = fit.settings.given == settings.given
    return same_values and evidence_of(fit.settings) == evidence_of(settings)


def _axis(times: list[float]) -> list[float]:
    """Round numbers of seconds, from 0 to past the longest spin."""
    size = 10.0 ** math.floor(math.log10(max(times) / 4))
    step = next(size * factor for factor in (1, 2, 5, 10) if max(times) / (size * factor) <= 8)
    return [round(step * count, 6) for count in range(math.floor(max(times) / step) + 2)]
