"""Hand over: the one-page summary, the report and the kit, to download."""

import io
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, request, send_file
from flask.typing import ResponseReturnValue

from balancelab.api.report import report
from balancelab.api.write import print_kit
from balancelab.output.kit.names import read_names
from balancelab.workbench import controls
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.runs import Run
from sim.config.annotations import KIT_KEYS
from sim.config.settings_file import MAX_BYTES
from sim.errors import InputError
from sim.files import read_text

# A copy of the settings lies beside what was made from them.
MADE_FROM = "made-from.toml"
NAMED_SEATS = 2
# The lab's own pages carry a stricter policy inside them.
PAGE_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)

_drawing = threading.Lock()  # matplotlib keeps one style for all threads

routes = Blueprint("hand_over", __name__, url_prefix="/hand-over")


@dataclass(frozen=True)
class Downloads:
    """The report or the kit, as far as it has been made."""

    run: Run | None
    files: list[str]  # by path within its folder
    current: bool  # made from the settings as they are now


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    has_card = "card" in _sheets(bench.game.name)
    details = [key for key in KIT_KEYS if has_card or not key.startswith("kit.drift")]
    kit = _made(bench, "kit")
    return bench.page(
        "hand_over.html",
        report=_made(bench, "report"),
        kit=kit,
        sheets=_by_sheet(bench.game.name, kit.files),
        details=[controls.control(bench.settings, key, bench.inches) for key in details],
        seats=[f"p{seat + 1}" for seat in range(NAMED_SEATS)],
    )


@routes.post("/report")
def make_report() -> ResponseReturnValue:
    bench = current()
    depth, out = bench.depth, _place(bench, "report")

    def work(run: Run) -> None:
        with _drawing:
            text = read_text(bench.folder.path, MAX_BYTES)
            report(
                bench.folder.path,
                out=out,
                depth=depth,
                thresholds=bench.lines,
                **bench.running(run),
            )
            bench.folder.write(out / MADE_FROM, text.encode() + _lines_remark(bench))

    bench.start("report", work)
    return bench.done()


@routes.post("/kit")
def make_kit() -> ResponseReturnValue:
    bench = current()
    settings, out = bench.settings, _place(bench, "kit")
    names = {seat: name for seat, name in request.form.items() if name.strip()}
    read_names(names, settings.players)  # so that a mistake is shown at the field

    def work(run: Run) -> list[str]:
        made = print_kit(settings, out=out, names=names, **bench.running(run))
        bench.folder.write(out / MADE_FROM, bench.saved.content)
        return list(filter(None, [made.kit.cannot_win, *made.kit.notes]))

    bench.start("kit", work)
    return bench.done()


@routes.get("/<any(report, kit):what>/<path:name>")
def file(what: str, name: str) -> ResponseReturnValue:
    path = _files(current(), what).get(name) or abort(404, "That file has not been made yet.")
    on_screen = name == "report.html" and "download" not in request.args
    response = send_file(path, as_attachment=not on_screen)
    response.headers["Content-Security-Policy"] = PAGE_POLICY
    return response


@routes.get("/<any(report, kit):what>.zip")
def whole(what: str) -> ResponseReturnValue:
    bench, packed = current(), io.BytesIO()
    files = _files(bench, what) or abort(404, f"The {what} has not been made yet.")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.write(path, name)
    packed.seek(0)
    return send_file(packed, as_attachment=True, download_name=f"{bench.game.name}-{what}.zip")


@routes.get("/settings")
def settings_file() -> ResponseReturnValue:
    return send_file(current().folder.path, as_attachment=True)


def _place(bench: Bench, what: str) -> Path:
    place = bench.folder.place("hand-over", bench.game.name, what)
    for inside in place.rglob("*"):  # nor may anything within it lead out
        bench.folder.place(str(inside))
    return place


def _files(bench: Bench, what: str) -> dict[str, Path]:
    top = _place(bench, what)
    found = (path for path in sorted(top.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(top).as_posix(): path for path in found}


def _sheets(game: str) -> dict[str, str]:
    from balancelab.output.kit.sheets import SHEETS  # reportlab is slow to import

    return SHEETS[game]


def _by_sheet(game: str, files: list[str]) -> dict[str, list[str]]:
    """Each sheet's files, one for each size of paper, under its title."""
    found = {
        title: [name for name in files if name.endswith(f"{game}-{sheet}.pdf")]
        for sheet, title in _sheets(game).items()
    }
    return {title: names for title, names in found.items() if names}


def _made(bench: Bench, what: str) -> Downloads:
    files, run = _files(bench, what), bench.latest(what)
    try:
        source = bench.folder.load(files[MADE_FROM])
    except (KeyError, InputError):
        return Downloads(run, [], current=False)
    is_current = fingerprint(source) == fingerprint(bench.settings)
    if what == "report":
        is_current &= files[MADE_FROM].read_bytes().endswith(_lines_remark(bench))
    return Downloads(run, list(files), is_current)


def _lines_remark(bench: Bench) -> bytes:
    moved = " ".join(f"{key}={value}" for key, value in bench.lines.items())
    return f"\n# Thresholds moved: {moved or 'none'}\n".encode()
