"""How to play a duel at any skill, under any rules: solved where that can be, else approximated."""

import math
from typing import NamedTuple

from sim.config.settings import Settings
from sim.durdle.solvers.duel.best_play import UnprovedError, solve_rules
from sim.durdle.solvers.duel.game import DuelRules
from sim.durdle.solvers.duel.healing import solve_healing, within_reach
from sim.durdle.solvers.duel.logit import logit_duel, precision_of
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import heal_is_a_cost
from sim.errors import BeyondSolverError

CLOSE_ENOUGH = 0.01  # what a counter may gain against an unproved answer that is still played
FALL_BACK_SIZE = 1_000  # lives x moves, in a duel that stands in for a larger one


class DuelBook(NamedTuple):
    rules: DuelRules  # `duel_game(rules)` has its memories; any more life counts as `rules.life`
    values: Floats  # [my life, their life, memory]
    mixes: Floats  # [my life, their life, memory, move]
    refusal: str | None = None  # why the solver could not take the true rules, and what stands in


def duel_book(settings: Settings, skill: float = 1.0) -> DuelBook:
    """At a larger table, it is for the last two."""
    try:
        return solved_book(DuelRules.of(settings), skill)
    except BeyondSolverError as error:
        refusal = str(error)
        if isinstance(error, UnprovedError) and error.found.exploitability <= CLOSE_ENOUGH:
            found, stand_in = error.found, "Two players play that answer all the same."
            return DuelBook(found.rules, found.values, found.mixes, f"{refusal} {stand_in}")
    rules = DuelRules.nearest(settings)
    if heal_is_a_cost(settings, players=2):
        life = min(rules.life, FALL_BACK_SIZE // len(rules.damage.moves))
        book = solved_book(rules.without_memory()._replace(life=life), skill)
        stand_in = f"as in a duel of up to {life:,} lives, with no thought for earlier rounds"
    else:
        rules = within_reach(rules, precision_of(skill))
        book = DuelBook(rules._replace(heal=0), *solve_healing(rules, precision_of(skill)))
        stand_in = f"the best found with that healing, for up to {rules.life:,} lives"
    return book._replace(refusal=f"{refusal} Two players play {stand_in}.")


def solved_book(rules: DuelRules, skill: float) -> DuelBook:
    """With no stand-in. People plan around neither `no_repeat` nor `stall_rounds`."""
    if precision_of(skill) == math.inf:
        perfect = solve_rules(rules)
        return DuelBook(rules, perfect.values, perfect.mixes)
    values, mixes = logit_duel(rules, skill)
    return DuelBook(rules.without_memory(), values[:, :, None], mixes[:, :, None])
