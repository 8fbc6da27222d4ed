"""Try a rule: the controls, and beside them the rules as written and as changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from balancelab.api.play import play
from balancelab.api.running import open_session
from balancelab.output.figures import cell
from balancelab.workbench import controls, labels
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.runs import Run
from experiments.advice.house_rules import house_rules
from experiments.core.findings import Figure, TableMap
from experiments.core.play_result import STALL, PlayResult, caveats, headline
from experiments.core.session import Session
from experiments.countermand.trials import table_map
from experiments.durdle.best_found import best_players, played_variety
from experiments.durdle.solve import solve
from sim.config.annotations import KIT, WORDING, is_the_same_for_all_buyers
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.errors import InputError

FIRST_GAMES = 500
SHARPER_GAMES = (5_000, 50_000)
MOST_SECONDS = 10  # the sharpest estimate is not begun if its games would take longer
SOLVE_GAMES = 2_000
SOLVED_PLAYERS = 3
HEAD_START_SECONDS = 0.15  # in which the first estimate is drawn, before the cores are taken
SETTLING_SECONDS = 0.5  # for which settings must stand before a solver is set to work on them
# These work their play out before the first game, so the first estimate goes without them.
SEARCHING = ("optimal", "human")

routes = Blueprint("try", __name__)


@dataclass(frozen=True)
class PlayEstimate:
    """A played result as the pages show it. Stand-ins play for those who need a solver."""

    result: PlayResult
    with_stand_ins: bool = False

    @property
    def headline(self) -> str:
        return headline(self.result)

    @property
    def figures(self) -> dict[str, Figure]:
        result = self.result
        shown = {
            "First player wins": (result.first_player, ""),
            "Player 1 wins": (result.wins[0], ""),
            "Minutes for a typical game": (result.minutes, "median"),
            "Minutes for 9 games in 10": (result.minutes, "p90"),
            "Times caught in a game": (result.catches, "mean"),
            f"Games with {STALL} idle rounds in a row": (result.stalled, ""),
            "Minutes that the first one out waits": (result.first_out_wait, "mean"),
            "Draws": (result.draws, ""),
            "Unfinished": (result.unfinished, ""),
        }
        return {name: result.figure(of, which) for name, (of, which) in shown.items() if of}


class ColumnRuns(NamedTuple):
    """A rough estimate at once, a sharper one after it, and the table or the card."""

    first: Run
    sharp: Run
    picture: Run


class CardInUse(NamedTuple):
    shares: dict[str, float]  # of all moves played, by move
    about: str


@dataclass(frozen=True)
class Column:
    """One rule set's side of the page. While it is `stale`, it shows the last one's figures."""

    title: str
    estimate: PlayEstimate | None
    stale: bool
    working: Run | None
    error: InputError | None
    picture: Run
    shown: TableMap | CardInUse | None


class Change(NamedTuple):
    """One line in the list of what the user has changed."""

    key: str
    label: str
    value: str
    sentence: str | None


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    settings = bench.settings
    like_for_like = request.cookies.get("like") == "1"
    sides = {"As changed": settings, "As written": as_written(settings, like_for_like)}
    work = {title: _begin(bench, title, side) for title, side in sides.items()}
    bench.await_briefly(*(runs.first for runs in work.values()))
    changed, written = (_column(bench, title, runs) for title, runs in work.items())
    cards = [side.shown for side in (written, changed) if isinstance(side.shown, CardInUse)]
    return bench.page(
        "try.html",
        columns=[written, changed],
        rows=side_by_side([written.estimate, changed.estimate]),
        frame=_frame([written, changed]),
        first=controls.first_controls(settings, bench.inches),
        groups=controls.folded_groups(settings, bench.inches),
        changes=_changes(settings, bench.inches),
        house_rules=house_rules(settings),
        most_used=max((max(card.shares.values()) for card in cards), default=1),
        caveats=caveats([settings]),
        like_for_like=like_for_like,
        table_changed=as_written(settings, False).given != as_written(settings, True).given,
    )


@routes.post("/set")
def set_key() -> ResponseReturnValue:
    form, bench = request.form, current()
    edit = partial(
        controls.with_typed, key=form["key"], text=form["value"], unit=form.get("unit", "")
    )
    bench.change(edit, joins="joins" in form)
    return bench.done()


@routes.post("/house-rule")
def house_rule() -> ResponseReturnValue:
    bench, sentence = current(), request.form["sentence"]

    def with_rule(settings: Settings) -> Settings:
        for rule in house_rules(settings):
            if rule.sentence == sentence:
                return settings.changed(rule.set)
        raise InputError("That house rule is in play already, or clashes with one that is.")

    bench.change(with_rule)
    return bench.done(f"Now in play: {sentence}")


@routes.post("/undo")
def undo() -> ResponseReturnValue:
    current().folder.undo(current().seen)
    return current().done("Undone.")


@routes.post("/redo")
def redo() -> ResponseReturnValue:
    current().folder.redo(current().seen)
    return current().done("Redone.")


@routes.post("/reset")
def reset() -> ResponseReturnValue:
    bench = current()
    if bench.saved.settings is None:
        bench.folder.replace(bench.seen, bench.folder.blank)
    else:
        bench.change(_afresh)
    return bench.done("Back to the rules as written. Undo brings your changes back.")


def as_written(settings: Settings, like_for_like: bool) -> Settings:
    """The designers' rules with what was measured, and perhaps the user's table and players."""
    kept = dict(settings.measured)
    for key, value in settings.given.items():
        is_rule = is_the_same_for_all_buyers(settings.game.declared[split_key(key)[1]])
        if key == "players" or (like_for_like and not is_rule):
            kept[key] = value
    try:
        return Settings(settings.game, kept, settings.evidence)
    except InputError:  # as when all 52 cards do not fit the user's table
        return Settings(settings.game, settings.measured, settings.evidence)


def _afresh(settings: Settings) -> Settings:
    """Measurements and the studio's details are no rule change, so they stay."""
    studio = {key: value for key, value in settings.annotations.items() if key.startswith(KIT)}
    return Settings(settings.game, settings.measured | studio, settings.evidence)


def _searching(settings: Settings) -> list[str]:
    """The keys that name players who need a solver."""
    named = [key for key in settings.given if split_key(key)[1] == "strategy"]
    return [key for key in named if str(settings.given[key]).lower().startswith(SEARCHING)]


def _card_in_use(session: Session, settings: Settings) -> CardInUse:
    """As `solve` has it, but a larger table is spared the search for a better reply."""
    if settings.players <= SOLVED_PLAYERS:
        variety = solve(session, settings, Effort(SOLVE_GAMES)).variety
    else:
        variety = played_variety(best_players(session, settings, Effort(SOLVE_GAMES)))
    assert variety
    if variety.games is None:
        return CardInUse(variety.shares, f"Best play uses {variety.value:.1f} of these moves.")
    figure = cell(Figure(variety.value, variety.low, variety.high))
    about = f"The best play found uses {figure} of these moves, in {variety.games:,} games."
    return CardInUse(variety.shares, about)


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
            return _card_in_use(session, settings)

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
        error,
        picture,
        bench.earlier(f"picture {title}") if picture.running else picture.result,
    )


def side_by_side(estimates: Sequence[PlayEstimate | None]) -> dict[str, list[Figure | None]]:
    """A row for each figure, without those that are nil throughout or repeat another."""
    figures = [estimate.figures if estimate else {} for estimate in estimates]
    names = dict.fromkeys(name for own in figures for name in own)
    rows = {name: [own.get(name) for own in figures] for name in names}
    if rows.get("First player wins", []) == rows.get("Player 1 wins"):
        del rows["Player 1 wins"]
    return {
        name: row
        for name, row in rows.items()
        if name.endswith("wins") or any(figure and figure.value != 0 for figure in row)
    }


def _frame(columns: list[Column]) -> tuple[float, float]:
    """A width and depth that hold both tables, so that they are drawn to one scale."""
    tables = [column.shown for column in columns if isinstance(column.shown, TableMap)]
    furniture = [table.furniture for table in tables if table.furniture]
    return (
        max((each.width for each in furniture), default=1),
        max((each.depth for each in furniture), default=1),
    )


def _changes(settings: Settings, inches: bool) -> list[Change]:
    changes = []
    for key in settings.stated:
        if settings.origin(key) == "set" and not key.startswith((WORDING, KIT)):
            value = controls.control(settings, key, inches).spoken
            sentence = settings.sentence(key) if key in settings.game.declared else None
            name = labels.label(settings.game, key)
            changes.append(Change(key, name, value, sentence))
    return changes
