"""Run the search, and rank its finalists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from experiments.core.findings import Finding
from experiments.core.session import Session
from experiments.core.variants import difference, rule_sentences
from experiments.tuning.contender import Contender
from experiments.tuning.goals import Goal
from experiments.tuning.race import Race
from experiments.tuning.summary import Finalist, answer_of, method_of, notes_of, table_of
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.engine.runner import Interrupted
from sim.errors import InputError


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
    cells: Sequence[tuple[dict[str, Any], Settings]],
    goals: list[Goal],
    effort: Effort,
) -> TuneResult:
    trials = [Contender(changes, cell, goals, session) for changes, cell in cells]
    race, interrupted = Race(session, effort), False
    try:
        for done, trial in enumerate(trials):
            session.runner.progress(done / len(trials), "Preparing")
            session.cast.plans(trial.settings)
            trial.exact  # noqa: B018 (worked out here, where progress is shown)
        finalists = race.run(trials)
    except KeyboardInterrupt:
        finalists, interrupted = [trial for trial in trials if trial.is_measured], True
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
    notes = notes_of(finalists, candidates, tie, edges)
    notes.append(method_of(trials, race, adapted, strategies, interrupted))
    finding = Finding(
        answer_of(candidates, goals, interrupted), tables=[table_of(candidates, goals)], notes=notes
    )
    result = TuneResult(
        settings, session.seed, candidates[0].met and not interrupted, candidates, tie, edges,
        adapted, len(trials), race.games, finding, interrupted,
    )  # fmt: skip
    if interrupted:
        raise Interrupted(result)
    return result


def _is_open(trial: Contender) -> bool:
    ranges = [(goal, trial.figure(goal).plausible or ()) for goal in trial.goals]
    return not any(trial.misses) and any(goal.miss(end) for goal, ends in ranges for end in ends)


def _rank(trial: Contender) -> tuple[Any, ...]:
    if any(trial.misses):
        return (2, sum(trial.misses), len(trial.changed), trial.off_centre)
    return (int(_is_open(trial)), len(trial.changed), trial.off_centre, trial.distance)


def _candidate(trial: Contender) -> Finalist:
    missed = [goal.measure for goal, miss in zip(trial.goals, trial.misses, strict=True) if miss]
    return Finalist(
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
