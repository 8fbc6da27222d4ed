"""Ranked rule sets, with the sentences that tell what the search did and did not find."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from experiments.findings import Figure, Finding, Table
from experiments.grid import as_typed
from experiments.lab import Lab
from experiments.results import PlayResult
from experiments.tuning.goals import Goal
from experiments.tuning.race import Race
from experiments.tuning.trial import Trial
from experiments.variants import difference, rule_sentences
from experiments.wording import listed, plural
from sim.effort import Effort
from sim.errors import InputError
from sim.runner import Interrupted
from sim.settings import Settings, split_key
from sim.values import typed

_GUARDS = {
    "unfinished": "too many of its games never end",
    "seat": "between equal players, counting only decided games, the first move is not fair",
}


@dataclass(frozen=True)
class Candidate:
    set: dict[str, Any]
    met: bool
    open: bool  # its best estimates meet the goals, but the measured inputs leave room for doubt
    changes: int  # from the written rules
    sentence: str  # for the rule sheet
    goals: dict[str, Figure]
    missed: list[str]
    result: PlayResult


@dataclass(frozen=True)
class TuneResult:
    settings: Settings = field(repr=False)
    seed: int
    met: bool
    candidates: list[Candidate]
    tie: bool  # the first two cannot be told apart
    at_edge: list[str]  # keys whose best value is the first or last that was allowed
    adapted: bool
    searched: int  # rule sets
    games_played: int
    finding: Finding
    interrupted: bool = False


def tune(
    lab: Lab,
    settings: Settings,
    axes: Mapping[str, list[Any]],
    cells: Sequence[tuple[dict[str, Any], Settings]],
    goals: list[Goal],
    effort: Effort,
) -> TuneResult:
    trials = [Trial(changes, cell, goals, lab) for changes, cell in cells]
    race, interrupted = Race(lab, effort), False
    try:
        for done, trial in enumerate(trials):
            lab.runner.progress(done / len(trials), "Preparing")
            lab.cast.plans(trial.settings)
            trial.exact  # noqa: B018 (worked out here, where progress is shown)
        finalists = race.run(trials)
    except KeyboardInterrupt:
        finalists, interrupted = [t for t in trials if t.results.keys() == t.tables.keys()], True
        if not finalists:
            raise
    finalists.sort(key=_rank)
    finalists = finalists[:12]
    candidates = list(map(_candidate, finalists))
    best = finalists[0]
    tie = len(finalists) > 1 and _tied(best, finalists[1])
    edges = [key for key, values in axes.items() if _at_edge(best, key, values)]
    strategies = {str(best.settings.of(seat, "strategy")) for seat in range(best.settings.players)}
    adapted = all(name.partition(":")[0] in ("optimal", "human") for name in strategies)
    notes = _notes(finalists, candidates, tie, edges)
    notes.append(_method(trials, race, adapted, strategies, interrupted))
    finding = Finding(
        _answer(candidates, goals, interrupted), tables=[_table(candidates, goals)], notes=notes
    )
    result = TuneResult(
        settings, lab.seed, candidates[0].met and not interrupted, candidates, tie, edges, adapted,
        len(trials), race.games, finding, interrupted,
    )  # fmt: skip
    if interrupted:
        raise Interrupted(result)
    return result


def _is_open(trial: Trial) -> bool:
    ranges = [(goal, trial.figure(goal).plausible or ()) for goal in trial.goals]
    return not any(trial.misses) and any(goal.miss(end) for goal, ends in ranges for end in ends)


def _rank(trial: Trial) -> tuple[Any, ...]:
    if any(trial.misses):
        return (2, sum(trial.misses), len(trial.changed), trial.off_centre)
    return (int(_is_open(trial)), len(trial.changed), trial.off_centre, trial.distance)


def _candidate(trial: Trial) -> Candidate:
    missed = [goal.measure for goal, miss in zip(trial.goals, trial.misses, strict=True) if miss]
    return Candidate(
        set=trial.changes,
        met=not missed and not _is_open(trial),
        open=_is_open(trial),
        changes=len(trial.changed),
        sentence=" ".join(rule_sentences(trial.settings, trial.changed))
        or "Keep the rules as written.",
        goals={goal.measure: trial.figure(goal) for goal in trial.goals},
        missed=missed,
        result=trial.results["main"],
    )


def _tied(best: Trial, other: Trial) -> bool:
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


def _at_edge(best: Trial, key: str, values: list[Any]) -> bool:
    value = best.changes[key]
    if len(values) < 2 or not all(type(v) in (int, float) for v in values):
        return False
    if value not in (min(values), max(values)) or (
        key not in best.changed and not any(best.misses)
    ):
        return False
    beyond = value + (1 if value == max(values) else -1) * (1 if type(value) is int else 1e-6)
    try:
        best.settings.game.declared[split_key(key)[1]].read(beyond, key)
    except InputError:  # nothing lies beyond
        return False
    return True


def _answer(candidates: list[Candidate], goals: list[Goal], interrupted: bool) -> str:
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


def _table(candidates: list[Candidate], goals: list[Goal]) -> Table:
    shown = [
        g.measure for g in goals if not g.guard or any(g.measure in c.missed for c in candidates)
    ]
    rows: list[list[Any]] = []
    for each in candidates:
        figures = {name: each.goals[name] for name in shown}
        figures.setdefault("minutes.median", each.result.figure(each.result.minutes, "median"))
        status = "met" if each.met else "open" if each.open else f"misses {listed(each.missed)}"
        rows.append([*map(typed, each.set.values()), each.changes, *figures.values(), status])
    return Table("Best first", [*candidates[0].set, "changes", *figures, "goals"], rows)


def _notes(
    trials: list[Trial], candidates: list[Candidate], tie: bool, edges: list[str]
) -> list[str]:
    best, goals, notes = candidates[0], trials[0].goals, []
    guards = {goal.measure for goal in goals if goal.guard}
    if tie:
        notes.append(f"It ties with {as_typed(candidates[1].set)}: these games cannot part them.")
    if edges:
        notes.append(f"The best lies at the edge of the range for {listed(edges)}. Try beyond it.")
    for goal in goals:
        shown = best.goals[goal.measure]
        if best.met and shown.games and (goal.miss(shown.low) or goal.miss(shown.high)):
            notes.append(f"Its interval crosses the edge of {goal}; more games would settle that.")
    if best.open:
        notes.append(_more_spins(best, goals))
    for each in candidates:
        if each.missed and set(each.missed) <= guards:
            why = listed([_GUARDS[name] for name in each.missed])
            notes.append(f"{as_typed(each.set)} looks right but does not pass: {why}.")
    if best.missed:
        for goal in (goal for goal in goals if not goal.guard):
            meets = next((each for each in candidates if goal.measure not in each.missed), None)
            notes.append(
                f"Trade-off: {as_typed(meets.set)} meets {goal}, "
                f"but misses on {listed(meets.missed)}."
                if meets
                else f"None of the finalists meets {goal}, even taken alone."
            )
    return notes


def _more_spins(best: Candidate, goals: list[Goal]) -> str:
    from experiments.criteria import more_spins

    fair = next((goal for goal in goals if goal.measure == "first_player"), None)
    if not fair or not best.result.first_player:
        return "More measurements would narrow the plausible range."
    return more_spins(best.result.settings, best.result.first_player, (fair.low, fair.high))


def _method(
    trials: list[Trial], race: Race, adapted: bool, strategies: set[str], stopped: bool
) -> str:
    how = "by exact calculation" if all(t.is_exact for t in trials) else "on shared random numbers"
    fresh = "" if stopped else ", and the finalists were measured again on fresh games"
    players = (
        "Players adapted to each rule set."
        if adapted
        else f"Players did not adapt: they played {listed(sorted(strategies))} throughout. "
        "--adapt lets them."
    )
    searched = f"The search covered {plural(len(trials), 'rule set')} {how}{fresh}"
    return f"{searched} ({race.games:,} games in all). {players}"
