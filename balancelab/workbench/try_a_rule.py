"""Try a rule: the controls, and beside them the designer's own game and the game as changed."""

from dataclasses import replace

from flask import request
from flask.typing import ResponseReturnValue

from balancelab.api import open_session
from balancelab.api.verbs import play
from balancelab.workbench import answers, controls
from balancelab.workbench.answers import CardInUse, PlayEstimate
from balancelab.workbench.bench import SETTLING_SECONDS, Bench, Page, fingerprint, restored, stored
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

routes = Page("try", __name__)


class Column:
    """One rule set's side: a rough estimate at once, a sharper one, and the table or the card.

    Making one begins its runs, and cancels what the column was working on before.
    """

    def __init__(self, bench: Bench, title: str, settings: Settings) -> None:
        self.title, self._bench, self._settings = title, bench, settings
        mark = fingerprint(settings)
        self.first = bench.want(f"first {title}", ("first", mark), self._estimate)
        self.picture = bench.want(f"picture {title}", ("picture", mark), self._draw, self.first)
        self.sharp = bench.want(f"sharp {title}", ("sharp", mark), self._sharpen, self.first)

    def take_results(self) -> None:
        """Note what the runs have now, so that it cannot change while the page is drawn."""
        self.error = self.first.error or self.sharp.error
        self.estimate: PlayEstimate | None = self.sharp.result or self.first.result
        self.stale = self.estimate is None and self.error is None
        if self.stale:  # the last rule set's figures stand in
            self.estimate = self._bench.earlier(f"first {self.title}")
        self.working = next((run for run in (self.first, self.sharp) if run.running), None)
        self.stopped = self.sharp.state == "stopped"  # by the user, so the estimate stays rough
        self.shown: TableMap | CardInUse | None = self.picture.result
        if self.picture.running:
            self.shown = self._bench.earlier(f"picture {self.title}")

    def _estimate(self, run: Run) -> PlayEstimate:
        slow = _searching(self._settings)
        # Without the evidence there are no plausible ranges, which take far more games.
        given = {key: value for key, value in self._settings.given.items() if key not in slow}
        quick = Settings(self._settings.game, given)
        return PlayEstimate(play(quick, games=FIRST_GAMES, **self._bench.running(run)), bool(slow))

    def _sharpen(self, run: Run) -> PlayEstimate:
        run.pause(SETTLING_SECONDS if _searching(self._settings) else HEAD_START_SECONDS)
        fewer, more = SHARPER_GAMES
        rough = PlayEstimate(play(self._settings, games=fewer, **self._bench.running(run)))
        if rough.result.seconds * more / fewer > MOST_SECONDS:
            return rough
        run.publish(rough)
        return PlayEstimate(play(self._settings, games=more, **self._bench.running(run)))

    def _draw(self, run: Run) -> TableMap | CardInUse:
        if self._settings.game.name == "countermand":
            if self._settings["table.model"] == "even":
                raise InputError("The even table has no bodies or distances to draw.")
            return table_map(self._settings, self.title)
        if self._settings.players > 2:
            run.pause(SETTLING_SECONDS)
        with open_session(self._bench.running(run)) as session:
            return answers.card_in_use(session, self._settings)


@routes.get("/")
def page(bench: Bench) -> ResponseReturnValue:
    settings, own = bench.settings, baseline(bench.settings)
    changed = Column(bench, "With your changes", settings)
    unchanged, first = Column(bench, "Your game", own), changed.first
    why = None
    if bench.game.name == "countermand":
        why = bench.work_out("why", answers.why_lopsided, first)
    offered = bench.work_out("house rules", _offered, first)
    bench.await_briefly(first, unchanged.first)
    changed.take_results()
    unchanged.take_results()
    cards = [side.shown for side in (unchanged, changed) if isinstance(side.shown, CardInUse)]
    changes = changed_keys(settings)
    entered = [key for key in own.given if own.origin(key) == "set"]
    return bench.page(
        "try.html",
        columns=[unchanged, changed],
        rows=answers.side_by_side([unchanged.estimate, changed.estimate]),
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


@routes.action("/set")
def set_key(bench: Bench) -> str:
    form = request.form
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
    return " ".join(notices)


@routes.action("/house-rule")
def house_rule(bench: Bench) -> str:
    rules = {as_typed(rule.changes): rule for rule in house_rules(bench.settings)}
    rule = rules.get(request.form["rule"])
    if rule is None:
        raise InputError("That house rule is in play already, or clashes with one that is.")
    bench.change(lambda before: with_baseline(before.changed(rule.set), baseline(before)))
    return f"Now in play: {bench.settings.changed(rule.set).sentence(*rule.changes)}"


@routes.action("/make-mine")
def make_mine(bench: Bench) -> str:
    bench.change(lambda settings: with_baseline(settings, settings))
    return "This is your game now, and the next change is compared with it."


@routes.action("/<any(undo, redo):way>")
def step(bench: Bench, way: str) -> str:
    bench.folder.step(bench.seen, way)
    return "Undone." if way == "undo" else "Redone."


@routes.action("/reset")
def reset_changes(bench: Bench) -> str:
    if bench.saved.settings is None:
        bench.folder.replace(bench.seen, bench.folder.blank)
    else:
        bench.change(reset)
    return "Back to your own game. Undo brings your changes back."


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


def _line(settings: Settings, key: str, inches: bool) -> controls.Control:
    """One setting in a list of what the user has changed or entered."""
    shown = controls.control(settings, key, inches)
    return replace(shown, label=label_of(settings.game, key), sentence=settings.sentence(key))


def _searching(settings: Settings) -> list[str]:
    """The keys that name players who need a solver."""
    named = [key for key in settings.given if split_key(key)[1] == "strategy"]
    return [key for key in named if str(settings.given[key]).lower().startswith(SEARCHING)]


def _offered(session: Session, settings: Settings) -> dict[str, RuleChange]:
    """The house rules in words. Their examples are played, so the page does not wait for them."""
    return {as_typed(rule.changes): rule.change(settings) for rule in house_rules(settings)}


def _frame(columns: list[Column]) -> tuple[float, float]:
    """A width and depth that hold both tables, so that they are drawn to one scale."""
    tables = [side.shown.furniture for side in columns if isinstance(side.shown, TableMap)]
    width = max((table.width for table in tables), default=1)
    return width, max((table.depth for table in tables), default=1)
