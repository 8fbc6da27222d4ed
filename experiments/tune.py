"""Search a grid for rules that meet the designer's goals, and prefer those that `check` passes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from experiments.advice.check import CheckResult, check, draft_budget, share_of_tables, some_faults
from experiments.advice.evidence import strongest_rival, with_rival
from experiments.advice.results import Call
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.core.goals import EVERY_CHECK, Goal
from experiments.core.grid import as_typed
from experiments.core.measures import Budget, Games, Lineup
from experiments.core.plausible import spins_to_settle
from experiments.core.play_result import PlayResult, summarise
from experiments.core.session import Study
from experiments.core.variants import CLEARLY, difference
from experiments.core.wording import listed, plural
from sim.config.annotations import BUYERS
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.engine.estimates import Rate
from sim.engine.runner import Interrupted
from sim.errors import InputError, StrategyError

RIVAL_GAMES = 8_000  # in each round of the search for a lineup's strongest rival


@dataclass(eq=False)
class Contender:
    """One rule set in a `Race`, with its latest figures for each goal."""

    changes: dict[str, Any]
    settings: Settings
    goals: list[Goal]
    study: Study
    played: dict[Lineup | None, Games] = field(default_factory=dict)  # None: the user's players
    checked: CheckResult | None = None  # its closest check so far, if it has had one

    def lineup(self, goal: Goal) -> Lineup | None:
        return None if goal.measure.plain_will_do(self.settings) else goal.measure.lineup

    @cached_property
    def tables(self) -> dict[Lineup | None, Settings]:
        """The rules as given, and the same with each other lineup that a goal needs."""
        tables: dict[Lineup | None, Settings] = {None: self.settings}
        for goal in self.goals:
            if (lineup := self.lineup(goal)) and lineup not in tables:
                seated, rival = lineup.seat([self.settings]), None
                if not seated:
                    raise _does_not_apply(goal)
                if lineup.rivals:
                    rivals = lineup.rivals(seated[0], True)
                    rival, _ = strongest_rival(self.study.session, seated, rivals, [RIVAL_GAMES])
                tables[lineup] = with_rival(seated[0], rival)
        return tables

    @cached_property
    def exact(self) -> dict[str, float]:
        """The measures that need no simulation."""
        found = {}
        for goal in self.goals:
            if exact := goal.measure.exact:
                value = exact(self.study, self.tables[self.lineup(goal)])
                if value is not None:
                    found[goal.name] = value
                elif not goal.measure.read:
                    raise _does_not_apply(goal)
        return found

    @property
    def is_exact(self) -> bool:
        return all(goal.name in self.exact for goal in self.goals)

    @property
    def aims_at_buyers(self) -> bool:
        return any(goal.is_at_buyers for goal in self.goals)

    @property
    def is_measured(self) -> bool:
        """Whether every goal has a figure yet."""
        awaits_buyers = self.aims_at_buyers and not self.checked
        return self.played.keys() == self.tables.keys() and not awaits_buyers

    @property
    def passes_check(self) -> bool:
        return bool(self.checked and self.checked.call == "print")

    def figure(self, goal: Goal) -> Figure:
        measure = goal.measure
        if goal.name in self.exact:
            return Figure(self.exact[goal.name], style="share" if measure.is_share else "number")
        if measure.read:
            return measure.read(self.played[self.lineup(goal)])
        criteria = self.checked.criteria if self.checked else {}
        if goal.name == EVERY_CHECK:
            return share_of_tables(min(criteria.values(), key=lambda each: each.passes.value))
        if goal.name.removeprefix(BUYERS) not in criteria:
            raise _does_not_apply(goal)
        return share_of_tables(criteria[goal.name.removeprefix(BUYERS)])

    def is_hopeless(self) -> bool:
        """Whether some goal is missed by more than `CLEARLY` times the 95% interval."""
        for goal in self.goals:
            if goal.name not in self.exact and not self.played:
                continue
            shown = self.figure(goal)
            if shown.value is None or shown.games is None:
                if goal.miss(shown.value) and shown.low is None:
                    return True
                continue
            low = shown.value - CLEARLY * (shown.value - (shown.low or 0))
            high = math.inf
            if shown.high is not None:
                high = shown.value + CLEARLY * (shown.high - shown.value)
            if high < goal.low or low > goal.high:
                return True
        return False

    def _known(self) -> list[tuple[Goal, float | None]]:
        known = [goal for goal in self.goals if self.played or goal.name in self.exact]
        return [(goal, self.figure(goal).value) for goal in known]

    @property
    def misses(self) -> list[float]:
        return [goal.miss(value) for goal, value in self._known()]

    @property
    def off_centre(self) -> float:
        return sum(goal.off_centre(value) for goal, value in self._known())

    @cached_property
    def changed(self) -> dict[str, Any]:
        """The varied keys whose values are not those of the written rules."""
        return {
            key: self.settings[key]
            for key in self.changes
            if self.settings[key] != self.written(key)
        }

    def written(self, key: str) -> Any:
        """The key's value in the designers' rules."""
        if key == "start":
            return self.settings["cards"] // 2
        if key == "win_at":
            return self.settings["cards"]
        return self.settings.game.declared[split_key(key)[1]].default

    @property
    def distance(self) -> float:
        """The sum of the changes' relative sizes. A change that is not of a number counts 1."""
        pairs = [(value, self.written(key)) for key, value in self.changed.items()]
        numeric = [(a, b) for a, b in pairs if {type(a), type(b)} <= {int, float}]
        return len(pairs) - len(numeric) + sum(abs(a - b) / max(abs(a), abs(b)) for a, b in numeric)


def _does_not_apply(goal: Goal) -> InputError:
    return InputError(f"{goal.name} has no meaning with these settings. Leave that goal out.")


FIRST_ROUND = 300  # games; each later round doubles the total
LAST_ROUND_SHARE = 0.25  # of the games that a finalist gets
FINALISTS = 6
MOST_FINALISTS = 30  # while none has met the goals
# Enough to show most rule sets that fail a check, at a small part of its cost.
SCREENING = Budget(tables=8, games=300, adapts=False, sizes=(), own=False)
MOST_FULL_CHECKS = 3


@dataclass
class Race:
    """Rounds of more and more games, and then finals.

    It is no successive halving: a contender drops out only when it cannot meet a goal.
    """

    study: Study
    effort: Effort
    games: int = 0  # played in all
    full_checks: int = 0

    def run(self, contenders: Sequence[Contender]) -> list[Contender]:
        """The finalists, each with results from games that did not choose it."""
        hopeful = self._rounds(contenders)
        hopeful.sort(
            key=lambda each: (len(each.changed), sum(each.misses), each.off_centre, each.distance)
        )
        del hopeful[MOST_FINALISTS:]
        if len(hopeful) > FINALISTS:
            self.find_one_to_print(hopeful)
            hopeful.sort(key=lambda each: not each.passes_check)
        finalists: list[Contender] = []
        for start in range(0, len(hopeful), FINALISTS):
            finalists += self._final(hopeful[start : start + FINALISTS])
            if any(not any(each.misses) for each in finalists):
                rest = (each for each in contenders if each not in finalists)
                near = sorted(rest, key=lambda each: sum(each.misses))
                return finalists + self._final(near[: max(FINALISTS - len(finalists), 0)])
        # A trade-off needs every goal measured, also for those that an exact answer ruled out.
        self._round([each for each in contenders if not each.played], FIRST_ROUND, 0)
        return finalists + self._final(
            [each for each in trade_offs(contenders) if each not in finalists]
        )

    def find_one_to_print(self, contenders: Iterable[Contender]) -> None:
        """Check those that meet the goals, in order, until one passes."""
        for contender in contenders:
            if any(contender.misses):
                continue
            try:
                checked = contender.checked or self._check(contender, SCREENING)
                if _may_pass(checked) and self.full_checks < MOST_FULL_CHECKS:
                    self.full_checks += 1
                    self._check(contender, None)
            except StrategyError:
                raise
            except InputError:  # these rules cannot be set up at some buyer's table
                continue
            if contender.passes_check:
                return

    def _rounds(self, contenders: Sequence[Contender]) -> list[Contender]:
        hopeful = [each for each in contenders if not each.is_hopeless()]
        played, last = 0, self.effort.most_games * LAST_ROUND_SHARE
        while not played or (2 * played <= last and len(hopeful) > FINALISTS):
            games = played or FIRST_ROUND
            self._round(hopeful, games, played)
            played += games
            hopeful = [each for each in hopeful if not each.is_hopeless()]
        return hopeful

    def _round(self, contenders: Sequence[Contender], games: int, played: int) -> None:
        """So many more `games` for each, after the `played` that they have had."""
        seats = [
            (each, lineup) for each in contenders if not each.is_exact for lineup in each.tables
        ]
        cells = [each.tables[lineup] for each, lineup in seats]
        tallies = self.study.session.tallies(cells, Effort(games), played)
        for (contender, lineup), cell, tally in zip(seats, cells, tallies, strict=True):
            total = contender.played[lineup].tally + tally if played else tally
            contender.played[lineup] = Games(cell, total)
        self.games += games * len(cells)
        for contender in contenders:
            if contender.aims_at_buyers and not contender.checked:
                # Larger tables take long to solve, and can only fail more checks.
                self._check(contender, replace(draft_budget(self.study), sizes=(3,), own=False))

    def _final(self, contenders: Sequence[Contender]) -> list[Contender]:
        fresh = self.study.session.fresh("finalists")
        seats = [(each, lineup) for each in contenders for lineup in each.tables]
        runs = fresh.runner.run([fresh.job(c.tables[lineup], self.effort) for c, lineup in seats])
        for (contender, lineup), (tally, seconds) in zip(seats, runs, strict=True):
            result = summarise(contender.tables[lineup], fresh.seed, tally, seconds)
            if lineup is None:  # only the user's own players are quoted with plausible ranges
                result = fresh.with_plausible_ranges(result)
            contender.played[lineup] = Games(result.settings, tally, result)
            self.games += tally.games
        for contender in contenders:
            if contender.aims_at_buyers and (not contender.checked or contender.checked.draft):
                self._check(contender, None)
        return list(contenders)

    def _check(self, contender: Contender, budget: Budget | None) -> CheckResult:
        """No `budget` is a full check, which has tables of its own."""
        study = self.study if budget else self.study.fresh("finalists")
        contender.checked = check(study, contender.settings, budget)
        self.games += contender.checked.games
        return contender.checked


def _may_pass(checked: CheckResult) -> bool:
    """Whether it is a draft that a full check could turn into a pass."""
    return checked.draft and all(checked.criteria[name].close for name in checked.failed)


def trade_offs(contenders: Sequence[Contender]) -> list[Contender]:
    """The nearest miss, the best for each goal, then others that none beats on every goal."""
    misses = {each: each.misses for each in contenders}
    nearest = sorted(contenders, key=lambda each: (sum(misses[each]), each.off_centre))
    goals = range(len(nearest[0].goals))
    best_at = [min(nearest, key=lambda each: misses[each][goal]) for goal in goals]
    front: list[Contender] = []
    for contender in nearest:
        beaten = (all(misses[other][g] <= misses[contender][g] for g in goals) for other in front)
        if len(front) < FINALISTS and not any(beaten):
            front.append(contender)
    return list(dict.fromkeys([nearest[0], *best_at, *front, *nearest]))[:FINALISTS]


@dataclass(frozen=True)
class Finalist:
    """A contender as the result gives it: one of the JSON's `candidates`."""

    set: dict[str, object]
    met: bool
    open: bool  # its best estimates meet the goals, but the measured inputs leave room for doubt
    changes: int  # from the written rules
    sentence: str  # for the rule sheet
    goals: dict[str, Figure]
    missed: list[str]
    call: Call | None  # what `check` says of it; None if it was not checked
    faults: list[str]  # that the check found, unless a full one might yet clear them
    result: PlayResult


MOST_LISTED = 12


@dataclass(frozen=True)
class TuneResult:
    command: ClassVar[str] = "tune"

    settings: Settings = field(repr=False)
    seed: int
    met: bool
    candidates: list[Finalist]
    tie: bool  # the first two cannot be told apart
    at_edge: list[str]  # keys whose best value is the first or last that was allowed
    adapted: bool
    searched: int  # rule sets
    games_played: int
    finding: Finding
    interrupted: bool = False


def tune(
    study: Study,
    axes: Mapping[str, list[Any]],
    cells: Sequence[tuple[dict[str, object], Settings]],
    goals: list[Goal],
    effort: Effort,
) -> TuneResult:
    """`cells` has the varied keys of each rule set, and that rule set."""
    session, settings = study.session, study.settings
    contenders = [Contender(changes, cell, goals, study) for changes, cell in cells]
    race, interrupted = Race(study, effort), False
    try:
        for done, contender in enumerate(contenders):
            session.runner.progress(done / len(contenders), "Preparing")
            session.cast.plans(contender.settings)
            contender.exact  # noqa: B018 (worked out here, where progress is shown)
        finalists = race.run(contenders)
        race.find_one_to_print(sorted(finalists, key=_rank))
    except KeyboardInterrupt:
        finalists, interrupted = [each for each in contenders if each.is_measured], True
        if not finalists:
            raise
    finalists = sorted(finalists, key=_rank)[:MOST_LISTED]
    candidates = list(map(_finalist, finalists))
    best = finalists[0]
    tie = len(finalists) > 1 and _tied(best, finalists[1])
    edges = [key for key, values in axes.items() if _at_edge(best, key, values)]
    strategies = {
        typed(best.settings.of(seat, "strategy")) for seat in range(best.settings.players)
    }
    adapted = all(name.partition(":")[0] in ("optimal", "human") for name in strategies)
    answer = _answer(candidates, goals, interrupted)
    notes = _notes(candidates, goals, tie, edges)
    if moved := study.thresholds.moved_in_words(settings.game.name):
        answer += f" {moved}"
    notes.append(_method(contenders, race, adapted, strategies, interrupted))
    finding = Finding(answer, tables=[_table(candidates, goals)], notes=notes)
    result = TuneResult(
        settings,
        session.seed,
        met=candidates[0].met and not interrupted,
        candidates=candidates,
        tie=tie,
        at_edge=edges,
        adapted=adapted,
        searched=len(contenders),
        games_played=race.games,
        finding=finding,
        interrupted=interrupted,
    )
    if interrupted:
        raise Interrupted(result)
    return result


def _is_open(contender: Contender) -> bool:
    """Whether it meets every goal at the best estimates, but not throughout their ranges."""
    ranges = [(goal, contender.figure(goal).plausible or ()) for goal in contender.goals]
    return not any(contender.misses) and any(
        goal.miss(end) for goal, ends in ranges for end in ends
    )


def _rank(contender: Contender) -> tuple[float, ...]:
    """Those that meet the goals, then those that the measurements leave open, then the rest.

    Among the first two kinds, one that passes a full check leads.
    """
    if any(contender.misses):
        return (2, sum(contender.misses), len(contender.changed), contender.off_centre)
    return (
        int(_is_open(contender)),
        not contender.passes_check,
        len(contender.changed),
        contender.off_centre,
        contender.distance,
    )


def _finalist(contender: Contender) -> Finalist:
    figures, checked = {g.name: contender.figure(g) for g in contender.goals}, contender.checked
    missed = [goal.name for goal in contender.goals if goal.miss(figures[goal.name].value)]
    return Finalist(
        set=contender.changes,
        met=not missed and not _is_open(contender),
        open=_is_open(contender),
        changes=len(contender.changed),
        sentence=_rule_sheet_text(contender),
        goals=figures,
        missed=missed,
        call=checked.call if checked else None,
        faults=checked.faults if checked and not _may_pass(checked) else [],
        result=contender.played[None].result,
    )


def _rule_sheet_text(contender: Contender) -> str:
    """A sentence for each change, which for a key that is no rule says what to arrange."""
    settings, sentences = contender.settings, []
    for key, value in contender.changed.items():
        setting = settings.game.declared[split_key(key)[1]]
        arrange = f"Arrange for {key} to be {setting.shown(value)} ({setting.help})."
        sentences.append(settings.sentence(key) or arrange)
    return " ".join(dict.fromkeys(sentences)) or "Keep the rules as written."


def _tied(best: Contender, other: Contender) -> bool:
    """As few changes, and neither detectably nearer the middle of any goal."""
    if len(best.changed) != len(other.changed) or best.passes_check != other.passes_check:
        return False
    for goal in best.goals:
        mine, theirs = best.figure(goal), other.figure(goal)
        gap = difference(mine, theirs)
        apart = abs(goal.miss(mine.value) - goal.miss(theirs.value))
        apart = max(apart, abs(goal.off_centre(mine.value) - goal.off_centre(theirs.value)))
        noise = (gap.high or 0) - (gap.value or 0) if gap.games else 1e-9
        if apart * goal.step > noise:
            return False
    return True


def _at_edge(best: Contender, key: str, values: list[Any]) -> bool:
    """Whether the best value is an end of those tried, with more beyond it to try."""
    value = best.changes[key]
    if len(values) < 2 or not all(type(v) in (int, float) for v in values):
        return False
    works_as_written = key not in best.changed and not any(best.misses)
    if works_as_written or value not in (min(values), max(values)):
        return False
    step = 1 if type(value) is int else 1e-6
    beyond = value + step if value == max(values) else value - step
    try:
        best.settings.game.declared[split_key(key)[1]].read(beyond, key)
    except InputError:  # nothing lies beyond
        return False
    return True


_GUARDS = {
    "unfinished": "too many of its games never end",
    "seat": "between equal players, counting only decided games, the first move is not fair",
}


def _answer(candidates: list[Finalist], goals: list[Goal], interrupted: bool) -> str:
    best, wanted = candidates[0], listed([goal for goal in goals if not goal.guard])
    if interrupted:
        return f"Stopped early, so there is no verdict. The leader was {as_typed(best.set)}."
    change = f'({as_typed(best.set)}). For the rule sheet: "{best.sentence}"'
    if best.missed:
        return (
            f"No rule set tried meets {wanted}. The nearest is {as_typed(best.set)}, which misses "
            f"on {listed(best.missed)}."
        )
    if best.open:
        met = (
            f"Measure first: the best estimate meets {wanted}, but the data leave it open {change}"
        )
    elif best.changes:
        met = f"{plural(best.changes, 'change').capitalize()} will meet {wanted} {change}"
    else:
        met = f"The rules as written already meet {wanted} ({as_typed(best.set)})."
    return f"{met} {_check_in_words(best)}"


def _check_in_words(best: Finalist) -> str:
    if best.call == "print":
        return "It also passes every check at buyers' tables."
    if best.faults:
        return (
            f"But it is not fit to print: at buyers' tables, {some_faults(best.faults)}. No other "
            "that meets the goals was found to pass."
        )
    return "It has not had a full check at buyers' tables, so run one before you print."


def _table(candidates: list[Finalist], goals: list[Goal]) -> ResultTable:
    shown = [g.name for g in goals if not g.guard or any(g.name in c.missed for c in candidates)]
    rows: list[list[Cell]] = []
    for each in candidates:
        figures = {name: each.goals[name] for name in shown}
        figures.setdefault("minutes.median", each.result.figure(each.result.minutes, "median"))
        rows.append(
            [*map(typed, each.set.values()), each.changes, *figures.values(), _status(each)]
        )
    return ResultTable("Best first", [*candidates[0].set, "changes", *figures, "goals"], rows)


def _status(finalist: Finalist) -> str:
    if finalist.missed:
        return f"misses {listed(finalist.missed)}"
    status = "open" if finalist.open else "met"
    return f"{status}, but fails a check" if finalist.faults else status


def _notes(candidates: list[Finalist], goals: list[Goal], tie: bool, edges: list[str]) -> list[str]:
    best, notes = candidates[0], []
    guards = {goal.name for goal in goals if goal.guard}
    if tie:
        notes.append(f"It ties with {as_typed(candidates[1].set)}: these games cannot part them.")
    if edges:
        notes.append(f"The best lies at the edge of the range for {listed(edges)}. Try beyond it.")
    for goal in goals:
        shown = best.goals[goal.name]
        if best.open and any(map(goal.miss, shown.plausible or ())):
            advice = _more_spins(best.result.settings, shown, goal.band)
            notes.append(f"The measurements leave {goal} open. {advice}")
        if best.met and shown.games and (goal.miss(shown.low) or goal.miss(shown.high)):
            notes.append(f"Its interval crosses the edge of {goal}; more games would settle that.")
    for each in candidates:
        if each.missed and set(each.missed) <= guards:
            why = listed([_GUARDS[name] for name in each.missed])
            notes.append(f"{as_typed(each.set)} looks right but does not pass: {why}.")
    if best.missed:
        notes += [_trade_off(candidates, goal) for goal in goals if not goal.guard]
    return notes


def _trade_off(candidates: list[Finalist], goal: Goal) -> str:
    for each in candidates:
        if goal.name not in each.missed:
            return (
                f"Trade-off: {as_typed(each.set)} meets {goal}, "
                f"but misses on {listed(each.missed)}."
            )
    return f"None of the finalists meets {goal}, even taken alone."


def _more_spins(settings: Settings, figure: Figure, band: tuple[float, float]) -> str:
    rate = Rate(figure.value or 0, figure.low or 0, figure.high or 0, figure.plausible)
    spins = spins_to_settle(settings, rate, band)
    if not spins:
        return "More spins alone would not settle it."
    return f"About {plural(spins, 'more spin')} would settle it."


def _method(
    contenders: list[Contender], race: Race, adapted: bool, strategies: set[str], stopped: bool
) -> str:
    exact = all(each.is_exact for each in contenders)
    how = "by exact calculation" if exact else "on shared random numbers"
    fresh = "" if stopped else ", and the finalists were measured again on fresh games"
    players = "Players adapted to each rule set."
    if not adapted:
        played = listed(sorted(strategies))
        players = f"Players did not adapt: they played {played} throughout. --adapt lets them."
    searched = f"The search covered {plural(len(contenders), 'rule set')} {how}{fresh}"
    return f"{searched} ({race.games:,} games in all). {players}"
