"""What a search did and did not find, in sentences and a table."""

from dataclasses import dataclass

from experiments.core.findings import Cell, Figure, ResultTable
from experiments.core.grid import as_typed
from experiments.core.play_result import PlayResult
from experiments.fitting.settle import spins_to_settle
from experiments.text.wording import listed, plural
from experiments.tuning.contender import Contender
from experiments.tuning.goals import Goal
from experiments.tuning.race import Race
from sim.config.settings import Settings
from sim.config.values import typed
from sim.engine.estimates import Rate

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
