"""`solve durdle`: exact for two or three players where the rules allow, else the best found."""

import contextlib
from dataclasses import replace

from experiments.core.session import GivenStrategy, Session
from experiments.solving.durdle_counter import exact_counter, simulated_counter
from experiments.solving.durdle_exact import solved_duel, solved_trio
from experiments.solving.durdle_simulated import best_players, cost_in_words, in_brief, simulated
from experiments.solving.durdle_solution import DurdleSolution
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.solvers.duel.game import refuse_if_too_large
from sim.errors import BeyondSolverError

EXACT = {2: solved_duel, 3: solved_trio}


def solve(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy | None = None
) -> DurdleSolution:
    """Best play for everyone, or p1's best response if all the others play `against`."""
    # Past the limit of the plainest duel, a simulated answer would rest on nothing: refuse.
    refuse_if_too_large(settings)
    if against is not None:
        return _counter(session, settings.for_all({"strategy": against}), effort, against)
    settings = settings.for_all({"strategy": "optimal"})
    solution = _best_play(session, settings, effort)
    brief = in_brief(best_players(session, settings, effort))
    note = f"In brief: {' '.join(brief.sentences)} {cost_in_words(brief.gain)}"
    finding = replace(solution.finding, notes=[*solution.finding.notes, note])
    return replace(solution, finding=finding, in_brief=brief)


def _best_play(session: Session, settings: Settings, effort: Effort) -> DurdleSolution:
    if settings.players in EXACT:
        with contextlib.suppress(BeyondSolverError):  # the simulated answer tells the reason
            return EXACT[settings.players](settings, session.seed)
    return simulated(session, settings, effort)


def _counter(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy
) -> DurdleSolution:
    try:
        return exact_counter(session, settings, against)
    except BeyondSolverError as refusal:
        return simulated_counter(session, settings, effort, against, str(refusal))
