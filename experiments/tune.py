"""Search a grid for rules that meet the designer's goals, and prefer those that `check` passes.

Successive halving picks finalists, six at a time, until one meets the goals. A finalist is judged
on fresh games, since the best of many noisy figures flatters it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from experiments.advice.check import CheckResult, check, draft_budget, share_of_tables, some_faults
from experiments.advice.evidence import strongest_rival, with_rival
from experiments.advice.results import Call
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.core.goals import EVERY_CHECK, Goal
from experiments.core.grid import as_typed
from experiments.core.measures import Budget, Games, Lineup
from experiments.core.plausible import spins_to_settle
from experiments.core.play_result import PlayResult, median_minutes, summarise
from experiments.core.session import Study
from experiments.core.variants import difference, is_clear
from experiments.core.wording import listed, plural
from sim.config.annotations import BUYERS
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.engine.budget import successive_halving
from sim.engine.estimates import Rate
from sim.engine.runner import Interrupted
from sim.errors import InputError, StrategyError

RIVAL_GAMES = 8_000  # in each round of the search for a lineup's strongest rival
FIRST_LOOK = 300  # games for each rule set
LAST_ROUND_SHARE = 0.25  # of a finalist's games, in the round of halving that chooses it
FINALISTS = 6
MOST_FINALISTS = 30  # while none has met the goals
# Enough to show most rule sets that fail a check, at a small part of its cost.
SCREENING = Budget(tables=8, games=300, adapts=False, sizes=(), own=False)
MOST_FULL_CHECKS = 3
MOST_LISTED = 12


class Contender:
    """One rule set in the search. `figures` has its latest for each goal that has one yet."""

    def __init__(
        self, study: Study, changes: dict[str, Any], settings: Settings, goals: list[Goal]
    ) -> None:
        self.changes, self.settings, self.goals = changes, settings, goals
        self.changed = [key for key in changes if settings[key] != _as_written(settings, key)]
        self.figures: dict[Goal, Figure] = {}
        self.checked: CheckResult | None = None  # its closest check so far
        # By lineup. None is the user's own players.
        self.tables: dict[Lineup | None, Settings] = {None: settings}
        self.played: dict[Lineup | None, Games] = {}
        self.simulated: dict[Goal, Lineup | None] = {}  # the goals that have no exact figure
        study.session.cast.plans(settings)  # which may be slow, so it is done where progress shows
        for goal in goals:
            self._prepare(study, goal)

    def _prepare(self, study: Study, goal: Goal) -> None:
        """Seat the players that the goal needs, and work its figure out if that needs no games."""
        measure = goal.measure
        lineup = None if measure.plain_will_do(self.settings) else measure.lineup
        if lineup and lineup not in self.tables:
            seated, rival = lineup.seat([self.settings]), None
            if not seated:
                raise _does_not_apply(goal)
            if lineup.rivals:
                rivals = lineup.rivals(seated[0], True)
                rival, _ = strongest_rival(study.session, seated, rivals, [RIVAL_GAMES])
            self.tables[lineup] = with_rival(seated[0], rival)
        exact = measure.exact(study, self.tables[lineup]) if measure.exact else None
        if exact is None and (measure.read or goal.is_at_buyers):
            self.simulated[goal] = lineup
        else:
            self.figures[goal] = _exact_figure(goal, exact)

    def take_games(self, lineup: Lineup | None, games: Games) -> None:
        self.played[lineup] = games
        for goal, needed in self.simulated.items():
            if needed is lineup and goal.measure.read:
                self.figures[goal] = goal.measure.read(games)

    def take_check(self, checked: CheckResult) -> None:
        self.checked = checked
        standings = {BUYERS + name: standing for name, standing in checked.criteria.items()}
        standings[EVERY_CHECK] = min(standings.values(), key=lambda each: each.passes.value)
        for goal in self.goals:
            if goal.name in standings:
                self.figures[goal] = share_of_tables(standings[goal.name])
            elif goal.is_at_buyers:
                self.figures[goal] = _exact_figure(goal, None)

    def misses(self, goal: Goal) -> float:
        """By how many of the goal's steps. 0 if it meets the goal, or has no figure yet."""
        return goal.miss(self.figures[goal].value) if goal in self.figures else 0

    @property
    def total_miss(self) -> float:
        return sum(map(self.misses, self.goals))

    @property
    def off_centre(self) -> float:
        return sum(goal.off_centre(figure.value) for goal, figure in self.figures.items())

    @property
    def distance(self) -> float:
        """The sum of the changes' relative sizes. A change that is not of a number counts 1."""
        pairs = [(self.settings[key], _as_written(self.settings, key)) for key in self.changed]
        numeric = [(a, b) for a, b in pairs if {type(a), type(b)} <= {int, float}]
        return len(pairs) - len(numeric) + sum(abs(a - b) / max(abs(a), abs(b)) for a, b in numeric)

    @property
    def is_hopeless(self) -> bool:
        return any(_clearly_misses(goal, figure) for goal, figure in self.figures.items())

    @property
    def open_goals(self) -> list[Goal]:
        """If the best estimates meet every goal, those that their plausible ranges do not."""
        if self.total_miss:
            return []
        return [g for g in self.goals if any(map(g.miss, self.figures[g].plausible or ()))]

    @property
    def passes_check(self) -> bool:
        return bool(self.checked and self.checked.call == "print")


def _as_written(settings: Settings, key: str) -> Any:
    """The key's value in the designers' rules."""
    if key == "start":
        return settings["cards"] // 2
    if key == "win_at":
        return settings["cards"]
    return settings.game.declared[split_key(key)[1]].default


def _does_not_apply(goal: Goal) -> InputError:
    return InputError(f"{goal.name} has no meaning with these settings. Leave that goal out.")


def _exact_figure(goal: Goal, value: float | None) -> Figure:
    """Without a value, it is what the goal takes a missing figure to mean."""
    value = goal.unreported if value is None else value
    if value is None:
        raise _does_not_apply(goal)
    return Figure(value, style="share" if goal.measure.is_share else "number")


def _clearly_misses(goal: Goal, figure: Figure) -> bool:
    if figure.value is None:
        return bool(goal.miss(None)) and figure.low is None
    nearest = min(max(figure.value, goal.low), goal.high)
    return is_clear(difference(figure, Figure(nearest)))


def _promise(contender: Contender) -> tuple[float, ...]:
    """Higher is better. Until one clearly misses a goal, fewer changes count for most."""
    size, miss = len(contender.changed), contender.total_miss
    return not contender.is_hopeless, -size, -miss, -contender.off_centre, -contender.distance


def _rank(finalist: Contender) -> tuple[float, ...]:
    """Those that meet the goals, then those that the measurements leave open, then the rest.

    Among the first two kinds, one that passes a full check leads.
    """
    size, off_centre = len(finalist.changed), finalist.off_centre
    if finalist.total_miss:
        return 2, finalist.total_miss, size, off_centre
    return bool(finalist.open_goals), not finalist.passes_check, size, off_centre, finalist.distance


@dataclass
class Search:
    """Plays the contenders. One drops out for good only when it clearly misses a goal."""

    study: Study
    effort: Effort  # for each finalist
    contenders: list[Contender]
    finalists: list[Contender] = field(default_factory=list)
    games: int = 0  # played in all

    def run(self) -> None:
        self._screen(self._hopeful(), FIRST_LOOK)
        while self._hopeful() and not self._is_met() and len(self.finalists) < MOST_FINALISTS:
            leaders = successive_halving(self._hopeful(), self._scores, FINALISTS, cut=2)
            self._final([each for each in leaders if not each.is_hopeless])
        rest = [each for each in self.contenders if each not in self.finalists]
        if self._is_met():  # the nearest of the rest fill the table
            rest.sort(key=lambda each: each.total_miss)
            self._final(rest[: max(FINALISTS - len(self.finalists), 0)])
        else:
            # A trade-off needs every goal measured, also for those that an exact figure ruled out.
            self._screen(rest, FIRST_LOOK)
            self._final([each for each in _trade_offs(self.contenders) if each in rest])
        self._find_one_to_print()

    def _hopeful(self) -> list[Contender]:
        return [c for c in self.contenders if c not in self.finalists and not c.is_hopeless]

    def _is_met(self) -> bool:
        return any(not each.total_miss for each in self.finalists)

    def _scores(self, left: list[Contender], _: int) -> list[tuple[float, ...]]:
        """One round of halving. The fewer are left, the more games each has."""
        share = LAST_ROUND_SHARE * min(2 * FINALISTS / len(left), 1)
        hopeful = [each for each in left if not each.is_hopeless]
        self._screen(hopeful, round(share * self.effort.most_games))
        return list(map(_promise, left))

    def _screen(self, contenders: Sequence[Contender], games: int) -> None:
        """Bring each up to so many games in all, on shared random numbers."""
        session, seats, jobs = self.study.session, [], []
        for each in contenders:
            done = each.played[None].tally.games if each.played else 0
            if each.simulated and done < games:
                seats += [(each, lineup) for lineup in each.tables]
                jobs += [session.job(t, Effort(games - done), done) for t in each.tables.values()]
        for (each, lineup), tally in zip(seats, session.tallies_of(jobs), strict=True):
            self.games += tally.games
            total = each.played[lineup].tally + tally if lineup in each.played else tally
            each.take_games(lineup, Games(each.tables[lineup], total))
        for each in contenders:
            if any(goal.is_at_buyers for goal in each.goals) and not each.checked:
                # Larger tables take long to solve, and can only fail more checks.
                self._check(each, replace(draft_budget(self.study), sizes=(3,), own=False))

    def _final(self, contenders: Sequence[Contender]) -> None:
        """Replace their figures with those of games that did not choose them."""
        fresh = self.study.session.fresh("finalists")
        seats = [(each, lineup) for each in contenders for lineup in each.tables]
        runs = fresh.runner.run([fresh.job(c.tables[lineup], self.effort) for c, lineup in seats])
        for (each, lineup), (tally, seconds) in zip(seats, runs, strict=True):
            self.games += tally.games
            result = summarise(each.tables[lineup], fresh.seed, tally, seconds)
            if lineup is None:  # only the user's own players are quoted with plausible ranges
                result = fresh.with_plausible_ranges(result)
            each.take_games(lineup, Games(result.settings, tally, result))
        for each in contenders:
            if any(goal.is_at_buyers for goal in each.goals):
                self._check(each, None)
        self.finalists += contenders

    def _find_one_to_print(self) -> None:
        """Check those that meet the goals until one passes: the finalists, then the next best."""
        queue = sorted(self.finalists, key=_rank)
        queue += sorted(self._hopeful(), key=_promise, reverse=True)
        full_checks = 0
        for each in [each for each in queue if not each.total_miss][:MOST_FINALISTS]:
            try:
                checked = each.checked or self._check(each, SCREENING)
                if checked.draft and checked.may_pass and full_checks < MOST_FULL_CHECKS:
                    if each not in self.finalists:
                        self._final([each])
                    if each.checked is checked and not each.total_miss:
                        full_checks += 1
                        self._check(each, None)
            except StrategyError:
                raise
            except InputError:  # these rules cannot be set up at some buyer's table
                continue
            if each.passes_check and not each.total_miss:
                return

    def _check(self, contender: Contender, budget: Budget | None) -> CheckResult:
        """No `budget` is a full check, which has tables of its own."""
        study = self.study if budget else self.study.fresh("finalists")
        checked = check(study, contender.settings, budget)
        contender.take_check(checked)
        self.games += checked.games
        return checked


def _trade_offs(contenders: Sequence[Contender]) -> list[Contender]:
    """The nearest miss, the best for each goal, then others that none beats on every goal."""
    nearest = sorted(contenders, key=lambda each: (each.total_miss, each.off_centre))
    goals = nearest[0].goals
    best_at = [min(nearest, key=lambda each: each.misses(goal)) for goal in goals]
    front: list[Contender] = []
    for each in nearest:
        beaten = (all(other.misses(g) <= each.misses(g) for g in goals) for other in front)
        if len(front) < FINALISTS and not any(beaten):
            front.append(each)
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
    contenders = []
    for done, (changes, cell) in enumerate(cells):
        study.session.runner.progress(done / len(cells), "Preparing")
        contenders.append(Contender(study, changes, cell, goals))
    search = Search(study, effort, contenders)
    try:
        search.run()
    except KeyboardInterrupt:
        measured = [c for c in contenders if c.played and c.figures.keys() == set(goals)]
        if not measured:
            raise
        raise Interrupted(_result(search, measured, axes, interrupted=True)) from None
    return _result(search, search.finalists, axes, interrupted=False)


def _result(
    search: Search, finalists: list[Contender], axes: Mapping[str, list[Any]], interrupted: bool
) -> TuneResult:
    study, ranked = search.study, sorted(finalists, key=_rank)[:MOST_LISTED]
    best, candidates = ranked[0], list(map(_finalist, ranked))
    tie = len(ranked) > 1 and _tied(best, ranked[1])
    edges = [key for key, values in axes.items() if _at_edge(best, key, values)]
    strategies = {typed(best.settings.of(n, "strategy")) for n in range(best.settings.players)}
    adapted = all(name.partition(":")[0] in ("optimal", "human") for name in strategies)

    answer = _answer(candidates[0], best.goals, interrupted)
    if moved := study.thresholds.moved_in_words(study.settings.game.name):
        answer += f" {moved}"
    notes = []
    if tie:
        notes.append(f"It ties with {as_typed(ranked[1].changes)}: these games cannot part them.")
    if edges:
        notes.append(f"The best lies at the edge of the range for {listed(edges)}. Try beyond it.")
    notes += _doubts(best) + _near_misses(candidates, best.goals)
    players = "Players adapted to each rule set."
    if not adapted:
        played = listed(sorted(strategies))
        players = f"Players did not adapt: they played {played} throughout. --adapt lets them."
    notes.append(f"{_method(search, interrupted)} {players}")
    return TuneResult(
        study.settings,
        study.session.seed,
        met=candidates[0].met and not interrupted,
        candidates=candidates,
        tie=tie,
        at_edge=edges,
        adapted=adapted,
        searched=len(search.contenders),
        games_played=search.games,
        finding=Finding(answer, tables=[_table(candidates, best.goals)], notes=notes),
        interrupted=interrupted,
    )


def _finalist(contender: Contender) -> Finalist:
    checked, faults = contender.checked, []
    if checked and not (checked.draft and checked.may_pass):
        faults = checked.faults
    return Finalist(
        set=contender.changes,
        met=not contender.total_miss and not contender.open_goals,
        open=bool(contender.open_goals),
        changes=len(contender.changed),
        sentence=_rule_sheet_text(contender),
        goals={goal.name: contender.figures[goal] for goal in contender.goals},
        missed=[goal.name for goal in contender.goals if contender.misses(goal)],
        call=checked.call if checked else None,
        faults=faults,
        result=contender.played[None].result,
    )


def _rule_sheet_text(contender: Contender) -> str:
    """A sentence for each change, which for a key that is no rule says what to arrange."""
    settings, sentences = contender.settings, []
    for key in contender.changed:
        setting = settings.game.declared[split_key(key)[1]]
        arrange = f"Arrange for {key} to be {setting.shown(settings[key])} ({setting.help})."
        sentences.append(settings.sentence(key) or arrange)
    return " ".join(dict.fromkeys(sentences)) or "Keep the rules as written."


def _tied(best: Contender, other: Contender) -> bool:
    """As few changes, and neither detectably nearer the middle of any goal."""
    if len(best.changed) != len(other.changed) or best.passes_check != other.passes_check:
        return False
    for goal in best.goals:
        mine, theirs = best.figures[goal], other.figures[goal]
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
    works_as_written = key not in best.changed and not best.total_miss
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


def _answer(best: Finalist, goals: list[Goal], interrupted: bool) -> str:
    wanted = listed([goal for goal in goals if not goal.guard])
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
        figures.setdefault("minutes.median", median_minutes(each.result))
        varied = map(typed, each.set.values())
        rows.append([*varied, each.changes, *figures.values(), _status(each)])
    return ResultTable("Best first", [*candidates[0].set, "changes", *figures, "goals"], rows)


def _status(finalist: Finalist) -> str:
    if finalist.missed:
        return f"misses {listed(finalist.missed)}"
    status = "open" if finalist.open else "met"
    return f"{status}, but fails a check" if finalist.faults else status


def _doubts(best: Contender) -> list[str]:
    """A note on each goal that it meets, but not beyond doubt."""
    notes = []
    for goal in best.open_goals:
        shown = best.figures[goal]
        rate = Rate(shown.value or 0, shown.low or 0, shown.high or 0, shown.plausible)
        advice = "More spins alone would not settle it."
        if spins := spins_to_settle(best.settings, rate, goal.band):
            advice = f"About {plural(spins, 'more spin')} would settle it."
        notes.append(f"The measurements leave {goal} open. {advice}")
    if notes or best.total_miss:
        return notes
    return [
        f"Its interval crosses the edge of {goal}; more games would settle that."
        for goal, shown in best.figures.items()
        if shown.games and (goal.miss(shown.low) or goal.miss(shown.high))
    ]


def _near_misses(candidates: list[Finalist], goals: list[Goal]) -> list[str]:
    """Notes on those that only a guard stopped, and on the trade-offs if none meets the goals."""
    guards, notes = {goal.name for goal in goals if goal.guard}, []
    for each in candidates:
        if each.missed and set(each.missed) <= guards:
            why = listed([_GUARDS[name] for name in each.missed])
            notes.append(f"{as_typed(each.set)} looks right but does not pass: {why}.")
    if candidates[0].missed:
        notes += [_trade_off(candidates, goal) for goal in goals if not goal.guard]
    return notes


def _trade_off(candidates: list[Finalist], goal: Goal) -> str:
    for each in candidates:
        if goal.name not in each.missed:
            missed = listed(each.missed)
            return f"Trade-off: {as_typed(each.set)} meets {goal}, but misses on {missed}."
    return f"None of the finalists meets {goal}, even taken alone."


def _method(search: Search, interrupted: bool) -> str:
    simulated = any(each.simulated for each in search.contenders)
    how = "on shared random numbers" if simulated else "by exact calculation"
    fresh = "" if interrupted else ", and the finalists were measured again on fresh games"
    searched = plural(len(search.contenders), "rule set")
    return f"The search covered {searched} {how}{fresh} ({search.games:,} games in all)."
