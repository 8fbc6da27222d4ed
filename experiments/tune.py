"""Search a grid for rules that meet the designer's goals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from experiments.advice.check import Use, check, share_of_tables
from experiments.advice.results import CriterionStanding
from experiments.core.charting import first_player
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.core.grid import as_typed
from experiments.core.play_result import PlayResult, summarise
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.core.variants import are_equals, by_lot, difference, rule_sentences
from experiments.core.wording import listed, plural
from experiments.durdle.card_search import live_numbers
from experiments.fitting.evidence import spins_to_settle
from experiments.goals import SHARES, Goal
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.countermand.solvers.exact import Chain, Exact, is_solvable, play_exactly
from sim.engine.estimates import Z95, Rate
from sim.engine.runner import Interrupted
from sim.engine.tally import Tally
from sim.errors import InputError

SHORT, TALL = 155, 190  # cm: the two people behind `reach_gap`


@dataclass(eq=False)
class Contender:
    """One rule set in a `Race`, with its latest figures for each goal."""

    changes: dict[str, Any]
    settings: Settings
    goals: list[Goal]
    session: Session
    results: dict[str, PlayResult] = field(default_factory=dict)  # by table
    criteria: dict[str, CriterionStanding] = field(
        default_factory=dict
    )  # at buyers' tables, if wanted

    @cached_property
    def tables(self) -> dict[str, Settings]:
        """The rules as given, and the other pairs of players that a goal needs."""
        tables, wanted = {"main": self.settings}, {goal.measure for goal in self.goals}
        if "seat" in wanted and not _seats_alike(self.settings):
            tables["equals"] = by_lot(self.settings)
        if "reach_gap" in wanted:
            people = {"p1.height": SHORT, "p2.height": TALL}
            tables["reach"] = by_lot(self.settings).changed(people, forget=["reach"])
        return tables

    @cached_property
    def exact(self) -> dict[str, float]:
        """The measures that need no simulation."""
        if self.settings.game.name == "durdle":
            if any(goal.measure == "live_numbers" for goal in self.goals):
                return {"live_numbers": live_numbers(self.settings, Thresholds().live)}
            return {}
        if self.settings["table.model"] != "even" or self.settings.measured:
            return {}
        main = self._exactly(self.settings)
        equals = self._exactly(self.tables["equals"]) if "equals" in self.tables else main
        if main is None or equals is None:
            return {}
        return {
            "first_player": main.first_player,
            "p1": main.p1,
            "p2": main.p2,
            "draws": main.draws,
            "unfinished": main.unfinished,
            "turns.mean": main.turns,
            "catches.mean": main.catches,
            "seat": equals.first_player / max(equals.p1 + equals.p2, 1e-300),
        }

    def _exactly(self, settings: Settings) -> Exact | None:
        p1, p2 = self.session.cast.plans(settings)
        if p1.script or p2.script or not is_solvable(settings):
            return None
        return play_exactly(Chain.of(settings), (p1.tries(settings, 0), p2.tries(settings, 1)))

    @property
    def is_exact(self) -> bool:
        return all(goal.measure in self.exact for goal in self.goals)

    @property
    def is_measured(self) -> bool:
        """Whether every goal has a figure yet."""
        awaits_buyers = not self.criteria and any(goal.is_at_buyers for goal in self.goals)
        return self.results.keys() == self.tables.keys() and not awaits_buyers

    def figure(self, goal: Goal) -> Figure:
        if goal.measure in self.exact:
            return Figure(
                self.exact[goal.measure], style="share" if goal.measure in SHARES else "number"
            )
        if goal.is_at_buyers:
            return self._at_buyers(goal.measure.removeprefix("buyers."))
        main = self.results["main"]
        if goal.measure == "seat":
            return replace(first_player(self.results.get("equals", main)), plausible=None)
        if goal.measure == "reach_gap":
            return _gap(self.results["reach"])
        if goal.measure in ("p1", "p2"):
            return main.figure(main.wins[int(goal.measure[1]) - 1])
        name, _, statistic = goal.measure.partition(".")
        return main.figure(getattr(main, name), statistic)

    def _at_buyers(self, name: str) -> Figure:
        if name == "all":
            return share_of_tables(min(self.criteria.values(), key=lambda each: each.passes.value))
        if name not in self.criteria:
            raise InputError(f"These buyers' tables have no check {name}. Leave that goal out.")
        return share_of_tables(self.criteria[name])

    def is_hopeless(self, sureness: float) -> bool:
        """Whether some goal is missed by more than `sureness` times the 95% interval."""
        for goal in self.goals:
            if goal.measure not in self.exact and not self.results:
                continue
            shown = self.figure(goal)
            if shown.value is None or shown.games is None:
                if goal.miss(shown.value) and shown.low is None:
                    return True
                continue
            low = shown.value - sureness * (shown.value - (shown.low or 0))
            high = math.inf
            if shown.high is not None:
                high = shown.value + sureness * (shown.high - shown.value)
            if high < goal.low or low > goal.high:
                return True
        return False

    def _known(self) -> list[tuple[Goal, float | None]]:
        known = [goal for goal in self.goals if self.results or goal.measure in self.exact]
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
        """How large those changes are."""
        pairs = [(value, self.written(key)) for key, value in self.changed.items()]
        numeric = [(a, b) for a, b in pairs if {type(a), type(b)} <= {int, float}]
        return len(pairs) - len(numeric) + sum(abs(a - b) / max(abs(a), abs(b)) for a, b in numeric)


def _seats_alike(settings: Settings) -> bool:
    uneven = settings["table.model"] == "real" and settings["table.seating"] != "opposite"
    return are_equals(settings) and not uneven


def _gap(result: PlayResult) -> Figure:
    short, tall = (seat.value for seat in result.wins)
    gap = abs(tall - short)
    half = Z95 * math.sqrt((tall + short - gap**2 + 1 / result.games) / result.games)
    return Figure(
        gap, max(gap - half, 0), gap + half, result.games, "share", None, result.unfinished.value
    )


FIRST_HEAT = 300  # games; each later heat doubles the total
LAST_HEAT_SHARE = 0.25  # of the games that a finalist gets
FINALISTS = 6
MOST_FINALS = 5  # groups of finalists, while none has met the goals
SURENESS = 1.5  # 95% half-widths, so about 2.9 standard errors, by which the hopeless miss


@dataclass
class Race:
    """Heats of more and more games, in which contenders drop out, and then finals."""

    session: Session
    effort: Effort
    games: int = 0  # played in all
    _totals: dict[tuple[Contender, str], Tally] = field(default_factory=dict)

    def run(self, contenders: Sequence[Contender]) -> list[Contender]:
        """The finalists, each with results from games that did not choose it."""
        hopeful = self._heats(contenders)
        hopeful.sort(
            key=lambda each: (len(each.changed), sum(each.misses), each.off_centre, each.distance)
        )
        finalists: list[Contender] = []
        for start in range(0, min(len(hopeful), FINALISTS * MOST_FINALS), FINALISTS):
            finalists += self._final(hopeful[start : start + FINALISTS])
            if any(not any(each.misses) for each in finalists):
                rest = (each for each in contenders if each not in finalists)
                near = sorted(rest, key=lambda each: sum(each.misses))
                return finalists + self._final(near[: max(FINALISTS - len(finalists), 0)])
        # A trade-off needs every goal measured, also for those that an exact answer ruled out.
        self._heat([each for each in contenders if not each.results], FIRST_HEAT, 0)
        return finalists + self._final(
            [each for each in trade_offs(contenders) if each not in finalists]
        )

    def _heats(self, contenders: Sequence[Contender]) -> list[Contender]:
        hopeful = [each for each in contenders if not each.is_hopeless(SURENESS)]
        played, last = 0, self.effort.most_games * LAST_HEAT_SHARE
        while not played or (2 * played <= last and len(hopeful) > FINALISTS):
            games = played or FIRST_HEAT
            self._heat(hopeful, games, played)
            played += games
            hopeful = [each for each in hopeful if not each.is_hopeless(SURENESS)]
        return hopeful

    def _heat(self, contenders: Sequence[Contender], games: int, played: int) -> None:
        """So many more `games` for each, after the `played` that they have had."""
        tables = [(each, name) for each in contenders if not each.is_exact for name in each.tables]
        tallies = self.session.tallies(
            [each.tables[name] for each, name in tables], Effort(games), played
        )
        for (contender, name), tally in zip(tables, tallies, strict=True):
            total = self._totals[contender, name] + tally if played else tally
            self._totals[contender, name] = total
            contender.results[name] = summarise(contender.tables[name], self.session.seed, total)
        self.games += games * len(tables)
        self._check([each for each in contenders if not each.criteria], self.session, "heat")

    def _final(self, contenders: Sequence[Contender]) -> list[Contender]:
        fresh = self.session.fresh("finalists")
        main = [(each, "main") for each in contenders]
        others = [(each, name) for each in contenders for name in each.tables if name != "main"]
        # Only the main table's figures are quoted with plausible ranges.
        for tables, session in ((main, fresh), (others, replace(fresh, draws=0))):
            results = session.play_all([each.tables[name] for each, name in tables], self.effort)
            for (contender, name), result in zip(tables, results, strict=True):
                contender.results[name] = result
                self.games += result.games
        self._check(contenders, fresh, "final")
        return list(contenders)

    def _check(self, contenders: Sequence[Contender], session: Session, use: Use) -> None:
        for contender in contenders:
            if any(goal.is_at_buyers for goal in contender.goals):
                checked = check(Study(session, contender.settings), contender.settings, use)
                contender.criteria = checked.criteria
                self.games += checked.games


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


_GUARDS = {
    "unfinished": "too many of its games never end",
    "seat": "between equal players, counting only decided games, the first move is not fair",
}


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
    result: PlayResult


def answer_of(candidates: list[Finalist], goals: list[Goal], interrupted: bool) -> str:
    best, wanted = candidates[0], listed([goal for goal in goals if not goal.guard])
    if interrupted:
        return f"Stopped early, so there is no verdict. The leader was {as_typed(best.set)}."
    change = f'({as_typed(best.set)}). For the rule sheet: "{best.sentence}"'
    if best.met and not best.changes:
        return f"The rules as written already meet {wanted} ({as_typed(best.set)})."
    if best.met:
        return f"{plural(best.changes, 'change').capitalize()} will meet {wanted} {change}"
    if best.open:
        return (
            f"Measure first: the best estimate meets {wanted}, but the data leave it open {change}"
        )
    return (
        f"No rule set tried meets {wanted}. The nearest is {as_typed(best.set)}, which misses on "
        f"{listed(best.missed)}."
    )


def table_of(candidates: list[Finalist], goals: list[Goal]) -> ResultTable:
    shown = [
        g.measure for g in goals if not g.guard or any(g.measure in c.missed for c in candidates)
    ]
    rows: list[list[Cell]] = []
    for each in candidates:
        figures = {name: each.goals[name] for name in shown}
        figures.setdefault("minutes.median", each.result.figure(each.result.minutes, "median"))
        rows.append(
            [*map(typed, each.set.values()), each.changes, *figures.values(), _status(each)]
        )
    return ResultTable("Best first", [*candidates[0].set, "changes", *figures, "goals"], rows)


def _status(finalist: Finalist) -> str:
    if finalist.met:
        return "met"
    if finalist.open:
        return "open"
    return f"misses {listed(finalist.missed)}"


def notes_of(
    candidates: list[Finalist], goals: list[Goal], tie: bool, edges: list[str]
) -> list[str]:
    best, notes = candidates[0], []
    guards = {goal.measure for goal in goals if goal.guard}
    if tie:
        notes.append(f"It ties with {as_typed(candidates[1].set)}: these games cannot part them.")
    if edges:
        notes.append(f"The best lies at the edge of the range for {listed(edges)}. Try beyond it.")
    for goal in goals:
        shown = best.goals[goal.measure]
        if best.open and any(map(goal.miss, shown.plausible or ())):
            advice = _more_spins(best.result.settings, shown, (goal.low, goal.high))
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
        if goal.measure not in each.missed:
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


def method_of(
    contenders: list[Contender], race: Race, adapted: bool, strategies: set[str], stopped: bool
) -> str:
    how = (
        "by exact calculation"
        if all(each.is_exact for each in contenders)
        else "on shared random numbers"
    )
    fresh = "" if stopped else ", and the finalists were measured again on fresh games"
    players = "Players adapted to each rule set."
    if not adapted:
        played = listed(sorted(strategies))
        players = f"Players did not adapt: they played {played} throughout. --adapt lets them."
    searched = f"The search covered {plural(len(contenders), 'rule set')} {how}{fresh}"
    return f"{searched} ({race.games:,} games in all). {players}"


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
    session: Session,
    settings: Settings,
    axes: Mapping[str, list[Any]],
    cells: Sequence[tuple[dict[str, object], Settings]],
    goals: list[Goal],
    effort: Effort,
) -> TuneResult:
    contenders = [Contender(changes, cell, goals, session) for changes, cell in cells]
    race, interrupted = Race(session, effort), False
    try:
        for done, contender in enumerate(contenders):
            session.runner.progress(done / len(contenders), "Preparing")
            session.cast.plans(contender.settings)
            contender.exact  # noqa: B018 (worked out here, where progress is shown)
        finalists = race.run(contenders)
    except KeyboardInterrupt:
        finalists, interrupted = (
            [contender for contender in contenders if contender.is_measured],
            True,
        )
        if not finalists:
            raise
    finalists.sort(key=_rank)
    finalists = finalists[:MOST_LISTED]
    candidates = list(map(_candidate, finalists))
    best = finalists[0]
    tie = len(finalists) > 1 and _tied(best, finalists[1])
    edges = [key for key, values in axes.items() if _at_edge(best, key, values)]
    strategies = {
        typed(best.settings.of(seat, "strategy")) for seat in range(best.settings.players)
    }
    adapted = all(name.partition(":")[0] in ("optimal", "human") for name in strategies)
    notes = notes_of(candidates, goals, tie, edges)
    notes.append(method_of(contenders, race, adapted, strategies, interrupted))
    finding = Finding(
        answer_of(candidates, goals, interrupted), tables=[table_of(candidates, goals)], notes=notes
    )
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
    """Those that meet the goals, then those that the measurements leave open, then the rest."""
    if any(contender.misses):
        return (2, sum(contender.misses), len(contender.changed), contender.off_centre)
    return (
        int(_is_open(contender)),
        len(contender.changed),
        contender.off_centre,
        contender.distance,
    )


def _candidate(contender: Contender) -> Finalist:
    missed = [
        goal.measure for goal, miss in zip(contender.goals, contender.misses, strict=True) if miss
    ]
    return Finalist(
        set=contender.changes,
        met=not missed and not _is_open(contender),
        open=_is_open(contender),
        changes=len(contender.changed),
        sentence=" ".join(rule_sentences(contender.settings, contender.changed))
        or "Keep the rules as written.",
        goals={goal.measure: contender.figure(goal) for goal in contender.goals},
        missed=missed,
        result=contender.results["main"],
    )


def _tied(best: Contender, other: Contender) -> bool:
    """As few changes, and neither detectably nearer the middle of any goal."""
    if len(best.changed) != len(other.changed):
        return False
    for goal in best.goals:
        mine, theirs = best.figure(goal), other.figure(goal)
        gap = difference(mine, theirs)
        apart = abs(goal.miss(mine.value) - goal.miss(theirs.value))
        apart = max(apart, abs(goal.off_centre(mine.value) - goal.off_centre(theirs.value)))
        noise = (gap.high or 0) - (gap.value or 0) if gap.games else 1e-9
        if apart * goal.scale > noise:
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
