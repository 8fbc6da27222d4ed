"""Hand over: the one-page summary, the report and the kit, to download."""

import io
import threading
import zipfile
from collections import defaultdict
from pathlib import Path, PurePosixPath

from flask import abort, request, send_file
from flask.typing import ResponseReturnValue

from balancelab.api.report import report
from balancelab.api.verbs import print_kit
from balancelab.output.kit import SHEETS, read_names
from balancelab.output.serialise import Json
from balancelab.workbench import controls
from balancelab.workbench.bench import SETTINGS, Bench, Outcome, Page, fingerprint
from balancelab.workbench.folder import RECORDS
from balancelab.workbench.runs import Run
from sim.config.annotations import BUYERS, KEEP, KIT, KIT_KEYS, ONLY, WANT, WORDING, WRITTEN_FOR
from sim.config.wording import own_sentences
from sim.errors import InputError

# A copy of the settings lies beside what was made from them.
MADE_FROM = "made-from.toml"
# The lab's own pages carry a stricter policy inside them.
PAGE_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)

_drawing = threading.Lock()  # matplotlib keeps one style for all threads

routes = Page("hand_over", __name__, url_prefix="/hand-over")


@routes.get("/")
def page(bench: Bench) -> ResponseReturnValue:
    report, kit = _made(bench, "report"), _made(bench, "kit")
    has_card = "card" in SHEETS[bench.game.name]
    details = [key for key in KIT_KEYS if has_card or key in ("kit.studio", "kit.address")]
    return bench.page(
        "hand_over.html",
        report=report,
        report_files=list(_files(bench, "report")),
        kit=kit,
        sheets=_by_sheet(bench),
        details=[controls.control(bench.settings, key, bench.inches) for key in details],
        names=bench.names,
        sentences=own_sentences(bench.settings),
    )


@routes.action("/report")
def make_report(bench: Bench) -> None:
    depth, thresholds, out = bench.depth, bench.thresholds, _place(bench, "report")
    # A copy, since the user may go on changing the rules. The report gives this name for them.
    copy = bench.folder.place(RECORDS, bench.game.name, bench.folder.path.name)

    def work(run: Run) -> Json:
        with _drawing:
            bench.folder.write(copy, bench.saved.content)
            report(copy, out=out, depth=depth, thresholds=thresholds, **bench.running(run))
            bench.folder.write(out / MADE_FROM, bench.saved.content)
        return {"draft": depth == "quick"}

    bench.start("report", _basis(bench, "report"), work)


@routes.action("/name")
def name_player(bench: Bench) -> None:
    seat, name = request.form["seat"], request.form["value"].strip()
    try:
        read_names({seat: name} if name else {}, bench.settings.players)
    except InputError as error:
        raise InputError(error.cause) from None
    names = bench.folder.recall("players").get("names", {})
    bench.folder.remember("players", names=names | {seat: name})


@routes.action("/kit")
def make_kit(bench: Bench) -> None:
    settings, names, out = bench.settings, bench.names, _place(bench, "kit")

    def work(run: Run) -> Json:
        kit = print_kit(settings, out=out, names=names, **bench.running(run)).kit
        bench.folder.write(out / MADE_FROM, bench.saved.content)
        return {"mark": kit.mark, "warnings": list(filter(None, [kit.cannot_win, *kit.notes]))}

    bench.start("kit", _basis(bench, "kit"), work)


@routes.get("/<any(report, kit):what>/<path:name>")
def file(bench: Bench, what: str, name: str) -> ResponseReturnValue:
    path = _files(bench, what).get(name) or abort(404, "That file has not been made yet.")
    on_screen = name == "report.html" and "download" not in request.args
    response = send_file(path, as_attachment=not on_screen)
    response.headers["Content-Security-Policy"] = PAGE_POLICY
    return response


@routes.get("/<any(report, kit):what>.zip")
def whole(bench: Bench, what: str) -> ResponseReturnValue:
    packed = io.BytesIO()
    files = _files(bench, what) or abort(404, f"The {what} has not been made yet.")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.write(path, name)
    packed.seek(0)
    return send_file(packed, as_attachment=True, download_name=f"{bench.game.name}-{what}.zip")


@routes.get("/settings")
def settings_file(bench: Bench) -> ResponseReturnValue:
    return send_file(bench.folder.path, as_attachment=True)


def _place(bench: Bench, what: str) -> Path:
    place = bench.folder.place("hand-over", bench.game.name, what)
    for inside in place.rglob("*"):  # nor may anything within it lead out
        bench.folder.place(str(inside))
    return place


def _files(bench: Bench, what: str) -> dict[str, Path]:
    top = _place(bench, what)
    found = (path for path in sorted(top.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(top).as_posix(): path for path in found}


def _by_sheet(bench: Bench) -> dict[str, dict[str, str]]:
    """Under each sheet's title, its files with a label for each: 'A4', 'PDF', 'Quick side'."""
    titles, sheets = SHEETS[bench.game.name], defaultdict[str, dict[str, str]](dict)
    for path in map(PurePosixPath, _files(bench, "kit")):
        sheet, _, side = path.stem.removeprefix(f"{bench.game.name}-").partition("-")
        label = "PDF" if sheet == "card" else path.parent.name.title()
        sheets[sheet][str(path)] = f"{side.title()} SVG" if side else label
    return {title: sheets[sheet] for sheet, title in titles.items() if sheet in sheets}


def _basis(bench: Bench, what: str) -> Json:
    if what == "report":
        return bench.basis(WORDING, WRITTEN_FOR, KEEP, ONLY, WANT)
    printed = fingerprint(bench.settings, BUYERS, WORDING, WRITTEN_FOR, KIT)
    return {SETTINGS: printed, "the players' names": bench.names}


def _made(bench: Bench, what: str) -> Outcome:
    """Files with no record are an older version's, and are never current."""
    made = bench.outcome(what, _basis(bench, what))
    return made if made.result else made._replace(changed=["version"])
