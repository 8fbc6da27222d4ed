"""Measure: a stopwatch and a place to drop files, with what `fit` makes of them."""

import hashlib
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from flask import Blueprint, request, send_file, url_for
from flask.typing import ResponseReturnValue

from balancelab.api.fit import fit_onto, read_options
from balancelab.api.play import play
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.folder import unused_name
from balancelab.workbench.labels import READINGS
from balancelab.workbench.runs import Run
from balancelab.workbench.try_a_rule import PlayEstimate
from experiments.core.findings import Figure
from experiments.fitting.evidence import evidence_of
from experiments.fitting.options import CHOICES, DoubtError
from experiments.fitting.records import FitResult
from sim.config.declaration import Setting
from sim.config.settings import Settings
from sim.config.values import Number
from sim.errors import InputError, quoted
from sim.files import read_bytes, read_text

MAX_UPLOAD_BYTES = 5_000_000
MAX_FILES = 50
MAX_SPINS = 500  # on the stopwatch
GAMES = 3_000
STOPWATCH = "stopwatch.txt"
STOPWATCH_ANSWERS = {"times": "each", "laps": "all", "unit": "s"}

MILESTONES = (2, 3, 5, 10, 20, 30, 50, 100)  # spins, after which the answer stays on show
SAMPLES = Path(__file__).parents[1] / "samples"

_SECONDS = Setting("seconds", None, Number(0.01, 3600, "s"), "measured", "one spin")
_SPIN = re.compile(r"(# struck out: )?(\d+(?:\.\d+)?)")

routes = Blueprint("measure", __name__, url_prefix="/measure")


class StopwatchLine(NamedTuple):
    line: int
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
    files, answers = _chosen(bench), _answers()
    spins = _spins(_stopwatch(bench))
    too_few = list(files) == [STOPWATCH] and sum(not spin.struck for spin in spins) < 2
    run = _fitting(bench, files, answers) if files and not too_few else None
    shown: Measured | None = run.result if run else None
    if run and run.running and not shown:
        shown = bench.earlier(_lane(files))
    return bench.page(
        "measure.html",
        spins=spins,
        files=list(_files(bench)),
        chosen=list(files),
        answers=answers,
        readings=READINGS,
        reading_choices=CHOICES,
        run=run,
        doubt=run.error if run and isinstance(run.error, DoubtError) else None,
        shown=shown,
        axis=_axis(shown.fit.spins.times) if shown and shown.fit.spins else None,
        in_use=bool(shown and _is_in_use(shown.fit, bench.settings)),
        prefix=f"{_place(bench)}{os.sep}",
        samples=sorted(_samples(bench)),
        most_spins=MAX_SPINS,
        most_megabytes=MAX_UPLOAD_BYTES // 10**6,
    )


@routes.post("/spin")
def add_spin() -> ResponseReturnValue:
    """One from the stopwatch, or all those of a file, where each can then be struck out."""
    bench = current()
    times = [_SECONDS.read(each, "A spin") for each in request.form.getlist("seconds")]
    with bench.folder.lock:
        lines = _stopwatch(bench)
        if len(lines) + len(times) > MAX_SPINS:
            raise InputError(f"The stopwatch holds {MAX_SPINS} spins. Remove its file to go on.")
        _save_stopwatch(bench, [*lines, *(f"{seconds:.2f}" for seconds in times)])
    return bench.done(go=url_for(".page"))


@routes.post("/strike")
def strike() -> ResponseReturnValue:
    """Strike a spin out, or bring it back. It stays in the file as a remark."""
    bench, form = current(), request.form
    with bench.folder.lock:
        lines = _stopwatch(bench)
        spin = StopwatchLine(form.get("line", -1, int), form["seconds"], "struck" in form)
        if spin not in _spins(lines):
            raise InputError("The list of spins has changed. Look it over, then try again.")
        lines[spin.line] = spin.seconds if spin.struck else f"# struck out: {spin.seconds}"
        _save_stopwatch(bench, lines)
    return bench.done(go=url_for(".page"))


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
        bench.folder.write(path, content)
        names.append(path.name)
    if not names:
        raise InputError("Choose a file first.")
    return bench.done(go=url_for(".page", file=names))


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    bench = current()
    moved = [bench.folder.set_aside(path) for path in _chosen(bench).values()]
    return bench.done(" ".join(f"Moved to {path}." for path in moved), go=url_for(".page"))


@routes.post("/use")
def use() -> ResponseReturnValue:
    bench = current()
    files = _chosen(bench)
    measured = _fitting(bench, files, _answers()).result if files else None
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
    if name not in _samples(current()):
        raise InputError(f"There is no sheet named {quoted(name)}.")
    return send_file(SAMPLES / name, as_attachment=True)


def _samples(bench: Bench) -> list[str]:
    names = [path.name for path in SAMPLES.glob("*.csv")]
    return [name for name in names if name.startswith("durdle") == (bench.game.name == "durdle")]


def _place(bench: Bench) -> Path:
    return bench.folder.place("measurements", bench.game.name)


def _files(bench: Bench) -> dict[str, Path]:
    return bench.folder.files("measurements", bench.game.name)


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_UPLOAD_BYTES)


def _file_name(sent: str) -> str:
    """The user's own name for the file, without folders or what a file system may refuse."""
    name = re.sub(r"[^\w ,.'()+&-]", "_", PureWindowsPath(sent).name)[-60:].strip(". ")
    return name if name not in ("", STOPWATCH) else "measurements.txt"


def _chosen(bench: Bench) -> dict[str, Path]:
    """The files that the address names, or else the stopwatch's."""
    wanted = request.args.getlist("file") or [STOPWATCH]
    return {name: path for name, path in _files(bench).items() if name in wanted}


def _answers() -> dict[str, str]:
    """To the doubts that `fit` raised, as the address holds them."""
    return {name: request.args[name] for name in READINGS if request.args.get(name)}


def _stopwatch(bench: Bench) -> list[str]:
    path = _files(bench).get(STOPWATCH)
    return read_text(path, MAX_UPLOAD_BYTES).splitlines() if path else []


def _save_stopwatch(bench: Bench, lines: list[str]) -> None:
    path = bench.folder.place("measurements", bench.game.name, STOPWATCH)
    bench.folder.write(path, "".join(f"{line}\n" for line in lines).encode())


def _spins(lines: list[str]) -> list[StopwatchLine]:
    found = enumerate(_SPIN.fullmatch(line.strip()) for line in lines)
    return [StopwatchLine(line, parts[2], bool(parts[1])) for line, parts in found if parts]


def _lane(files: dict[str, Path]) -> str:
    return "stopwatch" if list(files) == [STOPWATCH] else "files"


def _fitting(bench: Bench, files: dict[str, Path], answers: dict[str, str]) -> Run:
    """The run that fits these files, and then plays the game with the fit."""
    settings, lane = bench.settings, _lane(files)
    given = STOPWATCH_ANSWERS | answers if lane == "stopwatch" else answers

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

    contents = [(name, hashlib.sha256(_content(path)).digest()) for name, path in files.items()]
    key = ("fit", fingerprint(settings), tuple(contents), tuple(given.items()))
    return bench.want(lane, key, work)


def _is_in_use(fit: FitResult, settings: Settings) -> bool:
    same_values = fit.settings.given == settings.given
    return same_values and evidence_of(fit.settings) == evidence_of(settings)


def _axis(times: list[float]) -> list[float]:
    """Round numbers of seconds, from 0 to past the longest spin."""
    size = 10.0 ** math.floor(math.log10(max(times) / 4))
    step = next(size * factor for factor in (1, 2, 5, 10) if max(times) / (size * factor) <= 8)
    return [round(step * count, 6) for count in range(math.floor(max(times) / step) + 2)]
