"""Try a rule: the controls, and beside them the designer's own game and the game as changed."""

from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from balancelab.api import open_session
from balancelab.api.verbs import play
from balancelab.workbench import controls
from balancelab.workbench.answers import (
    CardInUse,
    PlayEstimate,
    card_in_use,
    side_by_side,
    why_lopsided,
)
from balancelab.workbench.bench import (
    SETTLING_SECONDS,
    Bench,
    current,
    fingerprint,
    restored,
    stored,
)
from balancelab.workbench.runs import Run
from experiments.advice.house_rules import house_rules
from experiments.advice.results import RuleChange
from experiments.core.baseline import baseline, changed_keys, is_rule, reset, with_baseline
from experiments.core.findings import TableMap
from experiments.core.grid import as_typed
from experiments.core.play_result import caveats
from experiments.core.session import Session
from experiments.countermand.trials import table_map
from sim.config.annotations import BASELINE
from sim.config.formula import Formula
from sim.config.settings import Settings, label_of, split_key
from sim.config.wording import own_sentences
from sim.errors import InputError

FIRST_GAMES = 500
SHARPER_GAMES = (5_000, 50_000)
MOST_SECONDS = 10  # the sharpest estimate is not begun if its games would take longer
HEAD_START_SECONDS = 0.15  # in which the first estimate is drawn, before the cores are taken
# These work their play out before the first game, so the first estimate goes without them.
SEARCHING = ("optimal", "human")

routes = Blueprint("try", __name__)


class ColumnRuns(NamedTuple):
    """A rough estimate at once, a sharper one after it, and the table or the card."""

    first: Run
    sharp: Run
    picture: Run


@dataclass(frozen=True)
class Column:
    """One rule set's side of the page. While it is `stale`, it shows the last one's figures."""

    title: str
    estimate: PlayEstimate | None
    stale: bool
    working: Run | None
    stopped: bool  # by the user, so that the estimate stays rough
    error: InputError | None
    picture: Run
    shown: TableMap | CardInUse | None


class Line(NamedTuple):
    """One setting in a list of what the user has changed or entered."""

    key: str
    label: str
    value: str
    sentence: str


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    settings, own = bench.settings, baseline(bench.settings)
    sides = {"With your changes": settings, "Your game": own}
    work = {title: _begin(bench, title, side) for title, side in sides.items()}
    first = work["With your changes"].first
    why = bench.work_out("why", why_lopsided, first) if bench.game.name == "countermand" else None
    offered = bench.work_out("house rules", _offered, first)
    bench.await_briefly(*(runs.first for runs in work.values()))
    changed, unchanged = (_column(bench, title, runs) for title, runs in work.items())
    cards = [side.shown for side in (unchanged, changed) if isinstance(side.shown, CardInUse)]
    changes = changed_keys(settings)
    entered = [key for key in own.given if own.origin(key) == "set"]
    return bench.page(
        "try.html",
        columns=[unchanged, changed],
        rows=side_by_side([unchanged.estimate, changed.estimate]),
        frame=_frame([unchanged, changed]),
        why=why.result if why else None,
        first=controls.first_controls(settings, bench.inches),
        groups=controls.folded_groups(settings, bench.inches),
        changes=[_line(settings, key, bench.inches) for key in changes],
        tried={*changes, *(key for key in bench.game.declared if _is_tried(settings, key))},
        entered=[_line(own, key, bench.inches) for key in entered],
        sentences=own_sentences(settings),
        house_rules=offered.result or bench.earlier("house rules") or {},
        most_used=max((max(card.shares.values()) for card in cards), default=1),
        caveats=caveats([settings]),
    )


@routes.post("/set")
def set_key() -> ResponseReturnValue:
    form, bench = request.form, current()
    key, text, unit, notices = form["key"], form["value"], form.get("unit", ""), []
    if "slid" in form and unit == "%":  # a slider's 1 is never meant as 100%
        text += unit

    def edit(before: Settings) -> Settings:
        after = controls.with_typed(before, key, text, unit)
        if after.players != before.players:
            after, notice = _reseated(bench, before, after)
            notices.append(notice)
        # Nobody's printed card holds a formula, so one is always a change to try.
        if request.cookies.get("trying") or isinstance(after.given.get(key), Formula):
            return with_baseline(after, baseline(before))
        return after

    bench.change(edit, joins="joins" in form)
    return bench.done(" ".join(notices))


@routes.post("/house-rule")
def house_rule() -> ResponseReturnValue:
    bench = current()
    rules = {as_typed(rule.changes): rule for rule in house_rules(bench.settings)}
    rule = rules.get(request.form["rule"])
    if rule is None:
        raise InputError("That house rule is in play already, or clashes with one that is.")
    bench.change(lambda before: with_baseline(before.changed(rule.set), baseline(before)))
    return bench.done(f"Now in play: {bench.settings.changed(rule.set).sentence(*rule.changes)}")


@routes.post("/make-mine")
def make_mine() -> ResponseReturnValue:
    current().change(lambda settings: with_baseline(settings, settings))
    return current().done("This is your game now, and the next change is compared with it.")


@routes.post("/<any(undo, redo):way>")
def step(way: str) -> ResponseReturnValue:
    current().folder.step(current().seen, way)
    return current().done("Undone." if way == "undo" else "Redone.")


@routes.post("/reset")
def reset_changes() -> ResponseReturnValue:
    bench = current()
    if bench.saved.settings is None:
        bench.folder.replace(bench.seen, bench.folder.blank)
    else:
        bench.change(reset)
    return bench.done("Back to your own game. Undo brings your changes back.")


def _reseated(bench: Bench, before: Settings, after: Settings) -> tuple[Settings, str]:
    """Keep the settings of players who leave the table, and give back those of any who return."""
    absent = restored(bench.folder.recall("players").get("absent", {}))
    seats = range(*sorted((before.players, after.players)))
    if after.players < before.players:
        leaving = {key: value for key, value in before.given.items() if split_key(key)[0] in seats}
        others = {key: value for key, value in absent.items() if split_key(key)[0] not in seats}
        bench.folder.remember("players", absent=others | stored(leaving))
        return after, "The settings of players who left are kept for them." if leaving else ""
    back = {key: value for key, value in absent.items() if split_key(key)[0] in seats}
    return after.changed(back), "Those players have their own settings again." if back else ""


def _is_tried(settings: Settings, key: str) -> bool:
    """Whether a new value for this part of the designer's game would count as a change."""
    return BASELINE + key in settings.annotations and not is_rule(settings.game, key)


def _line(settings: Settings, key: str, inches: bool) -> Line:
    value = controls.control(settings, key, inches).spoken
    return Line(key, label_of(settings.game, key), value, settings.sentence(key))


def _searching(settings: Settings) -> list[str]:
    """The keys that name players who need a solver."""
    named = [key for key in settings.given if split_key(key)[1] == "strategy"]
    return [key for key in named if str(settings.given[key]).lower().startswith(SEARCHING)]


def _first_run(bench: Bench, title: str, settings: Settings) -> Run:
    def work(run: Run) -> PlayEstimate:
        slow = _searching(settings)
        # Without the evidence there are no plausible ranges, which take far more games.
        quick = {key: value for key, value in settings.given.items() if key not in slow}
        result = play(Settings(settings.game, quick), games=FIRST_GAMES, **bench.running(run))
        return PlayEstimate(result, with_stand_ins=bool(slow))

    return bench.want(f"first {title}", ("first", fingerprint(settings)), work)


def _begin(bench: Bench, title: str, settings: Settings) -> ColumnRuns:
    """Also cancels what the column was working on."""

    def sharpen(run: Run) -> PlayEstimate:
        run.pause(SETTLING_SECONDS if _searching(settings) else HEAD_START_SECONDS)
        fewer, more = SHARPER_GAMES
        rough = PlayEstimate(play(settings, games=fewer, **bench.running(run)))
        if rough.result.seconds * more / fewer > MOST_SECONDS:
            return rough
        run.publish(rough)
        return PlayEstimate(play(settings, games=more, **bench.running(run)))

    def draw(run: Run) -> object:
        if settings.game.name == "countermand":
            if settings["table.model"] == "even":
                raise InputError("The even table has no bodies or distances to draw.")
            return table_map(settings, title)
        if settings.players > 2:
            run.pause(SETTLING_SECONDS)
        with open_session(bench.running(run)) as session:
            return card_in_use(session, settings)

    about, first = fingerprint(settings), _first_run(bench, title, settings)
    picture = bench.want(f"picture {title}", ("picture", about), draw, after=first)
    sharp = bench.want(f"sharp {title}", ("sharp", about), sharpen, after=first)
    return ColumnRuns(first, sharp, picture)


def _column(bench: Bench, title: str, runs: ColumnRuns) -> Column:
    first, sharp, picture = runs
    error, estimate = first.error or sharp.error, sharp.result or first.result
    stale = estimate is None and error is None
    return Column(
        title,
        bench.earlier(f"first {title}") if stale else estimate,
        stale,
        next((run for run in (first, sharp) if run.running), None),
        sharp.state == "stopped",
        error,
        picture,
        bench.earlier(f"picture {title}") if picture.running else picture.result,
    )


def _offered(session: Session, settings: Settings) -> dict[str, RuleChange]:
    """The house rules in words. Their examples are played, so the page does not wait for them."""
    return {as_typed(rule.changes): rule.change(settings) for rule in house_rules(settings)}


def _frame(columns: list[Column]) -> tuple[float, float]:
    """A width and depth that hold both tables, so that they are drawn to one scale."""
    tables = [column.shown for column in columns if isinstance(column.shown, TableMap)]
    furniture = [table.furniture for table in tables if table.furniture]
    return (
        max((each.width for each in furniture), default=1),
        max((each.depth for each in furniture), default=1),
    )
