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
from sim.config.values import typed
from sim.engine.runner import Interrupted
from sim.errors import InputError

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
