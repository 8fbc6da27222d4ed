"""Decide: `check` and `advise`, named versions, and any two of them side by side."""

from functools import partial

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from balancelab.api.advice import advise, check, open_study
from balancelab.workbench import controls, labels
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.folder import DECLARED, MAX_NAME, move_line
from balancelab.workbench.runs import Run
from balancelab.workbench.try_a_rule import PlayEstimate, as_written, side_by_side
from experiments.compare import CompareResult, compare
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import MAX_BYTES
from sim.errors import InputError
from sim.files import read_bytes

COMPARE_GAMES = 50_000
# No version has these names, since a version's name holds no colon.
NOW, WRITTEN = ":now", ":written"

routes = Blueprint("decide", __name__, url_prefix="/decide")


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    advice, comparison = bench.latest("advise"), bench.latest("compare")
    now = fingerprint(bench.settings)
    differences, figures = {}, {}
    if comparison and (compared := comparison.result):
        differences = _differences(compared, bench.inches)
        figures = side_by_side([PlayEstimate(row.result) for row in compared.rows])
    return bench.page(
        "decide.html",
        check=bench.latest("check"),
        advice=advice,
        adopted=[fingerprint(settings) == now for settings in _offered(advice)],
        advice_holds=_holds(bench, advice),
        versions=list(bench.folder.versions()),
        choices=_choices(bench),
        comparison=comparison,
        differences=differences,
        figures=figures,
        longest_name=MAX_NAME,
        lines=[controls.line_control(key, bench.lines) for key in labels.LINES[bench.game.name]],
    )


@routes.post("/<any(check, advise):verb>")
def start(verb: str) -> ResponseReturnValue:
    bench = current()
    judge = check if verb == "check" else advise
    call = partial(judge, bench.settings, depth=bench.depth, thresholds=bench.lines)
    bench.start(verb, lambda run: call(**bench.running(run)))
    return bench.done()


@routes.post(f"/line/<any({', '.join(DECLARED)}):key>")
def move(key: str) -> ResponseReturnValue:
    text = request.form["value"].strip()
    if request.form.get("unit") == "%" and text[-1:].isdecimal():
        text += "%"
    move_line(current().folder, key, text, request.form["seen"])
    return current().done()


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
    bench.folder.keep_version(request.form["name"], bench.folder.read_unchanged(bench.seen).content)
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
def start_comparison() -> ResponseReturnValue:
    bench = current()
    names = request.form["one"], request.form["other"]
    if _choices(bench).get(names[0]) == _choices(bench).get(names[1]):
        raise InputError("Choose two different versions.")
    one, other = (_named(bench, name) for name in names)
    sides = dict(zip((f"“{_choices(bench)[name]}”" for name in names), (one, other), strict=True))

    def work(run: Run) -> CompareResult:
        effort = Effort(COMPARE_GAMES)
        with open_study(one, bench.lines, None, "normal", effort, bench.running(run)) as study:
            return compare(study, sides, effort)

    bench.start("compare", work)
    return bench.done()


def _choices(bench: Bench) -> dict[str, str]:
    kept = {name: name for name in bench.folder.versions()}
    return {WRITTEN: "The written rules", NOW: "Your rules now", **kept}


def _named(bench: Bench, name: str) -> Settings:
    if name == NOW:
        return bench.settings
    if name == WRITTEN:
        return as_written(bench.settings, like_for_like=True)
    return bench.folder.load(bench.folder.version(name))


def _differences(compared: CompareResult, inches: bool) -> dict[str, list[str]]:
    sides = [row.result.settings for row in compared.rows]
    return {
        labels.label(sides[0].game, key): [controls.control(s, key, inches).spoken for s in sides]
        for key in compared.rows[0].set
    }


def _offered(advice: Run | None) -> list[Settings]:
    """Each candidate as whole settings, so that adopting one undoes the last."""
    if advice is None or advice.result is None:
        return []
    return [each.result.settings for each in advice.result.candidates]


def _holds(bench: Bench, advice: Run | None) -> bool:
    """Whether the settings are those that the advice was for, or one of its candidates."""
    if advice is None or advice.result is None:
        return False
    if not bench.is_about("advise", advice, advice.result.settings):  # a threshold has moved
        return False
    known = [advice.result.settings, *_offered(advice)]
    return fingerprint(bench.settings) in map(fingerprint, known)
