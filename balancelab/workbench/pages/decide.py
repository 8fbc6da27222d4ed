"""Decide: `check` and `advise`, named versions, and any two of them side by side."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

import balancelab
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.folder import MAX_NAME
from balancelab.workbench.pages.try_a_rule import as_written
from balancelab.workbench.runs import Run
from sim.config.settings import Settings
from sim.config.settings_file import MAX_BYTES
from sim.errors import InputError
from sim.reading import read_bytes

COMPARE_GAMES = 50_000
# No version has these names, since a version's name cannot begin with a colon.
NOW, WRITTEN = ":now", ":written"

routes = Blueprint("decide", __name__, url_prefix="/decide")


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    advice, now = bench.latest("advise"), fingerprint(bench.settings)
    offered = _offered(advice)
    return bench.page(
        "decide.html",
        check=bench.latest("check"),
        advice=advice,
        adopted=[fingerprint(settings) == now for settings in offered],
        advice_holds=_holds(bench, advice),
        versions=list(bench.folder.versions()),
        choices=_choices(bench),
        comparison=bench.latest("compare"),
        longest_name=MAX_NAME,
    )


@routes.post("/check")
def check() -> ResponseReturnValue:
    bench = current()
    settings = bench.settings
    bench.start("check", lambda run: balancelab.check(settings, **bench.running(run)))
    return bench.done()


@routes.post("/advise")
def advise() -> ResponseReturnValue:
    bench = current()
    settings = bench.settings
    bench.start("advise", lambda run: balancelab.advise(settings, **bench.running(run)))
    return bench.done()


@routes.post("/adopt")
def adopt() -> ResponseReturnValue:
    bench = current()
    advice = bench.latest("advise")
    offered, place = _offered(advice), request.form.get("candidate", -1, int)
    if not _holds(bench, advice) or not 0 <= place < len(offered):
        raise InputError("This advice was for other settings. Ask for advice again.")
    bench.change(lambda _: offered[place])
    return bench.done("Adopted. Feel it, then hand it over. Undo takes it back.")


@routes.post("/keep")
def keep() -> ResponseReturnValue:
    bench = current()
    bench.folder.keep_version(request.form["name"], bench.folder.still(bench.seen).content)
    return bench.done("Kept.")


@routes.post("/open")
def open_version() -> ResponseReturnValue:
    bench, name = current(), request.form["name"]
    path = bench.folder.version(name)
    bench.folder.load(path)  # a damaged version must not replace good settings
    bench.folder.replace(bench.seen, read_bytes(path, MAX_BYTES))
    return bench.done(f"Opened {name}. Undo goes back to what you had.")


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    bench = current()
    moved = bench.folder.set_aside(bench.folder.version(request.form["name"]))
    return bench.done(f"Moved to {moved}.")


@routes.post("/compare")
def compare() -> ResponseReturnValue:
    bench = current()
    names = request.form["one"], request.form["other"]
    if names[0] == names[1]:
        raise InputError("Choose two different versions.")
    sides = [_named(bench, name) for name in names]
    titles = [_choices(bench)[name] for name in names]

    def work(run: Run) -> object:
        return titles, balancelab.compare(*sides, games=COMPARE_GAMES, **bench.running(run))

    bench.start("compare", work)
    return bench.done()


def _choices(bench: Bench) -> dict[str, str]:
    kept = {name: name for name in bench.folder.versions()}
    return {WRITTEN: "The rules as written", NOW: "Your rules now", **kept}


def _named(bench: Bench, name: str) -> Settings:
    if name == NOW:
        return bench.settings
    if name == WRITTEN:
        return as_written(bench.settings, like_for_like=True)
    return bench.folder.load(bench.folder.version(name))


def _offered(advice: Run | None) -> list[Settings]:
    """Each candidate as whole settings, so that adopting one undoes the last."""
    if advice is None or advice.result is None:
        return []
    return [advice.result.settings.changed(each.set) for each in advice.result.candidates]


def _holds(bench: Bench, advice: Run | None) -> bool:
    """Whether the settings are those that the advice was for, or one of its candidates."""
    if advice is None or advice.result is None:
        return False
    known = [advice.result.settings, *_offered(advice)]
    return fingerprint(bench.settings) in map(fingerprint, known)
