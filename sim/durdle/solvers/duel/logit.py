"""Duels between people: logit players, who pick better moves more often but not always.

Each knows that both will go on making mistakes (an agent quantal response equilibrium). They do
not plan around `no_repeat` or `stall_rounds`.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.config.settings import Settings
from sim.durdle.solvers.duel.best_play import solve_rules
from sim.durdle.solvers.duel.game import EVEN, DuelRules, all_positions, duel_game, final_values
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.logit_path import logit_equilibrium
from sim.durdle.solvers.matrix import Floats
from sim.errors import BeyondSolverError, InputError

# At skill 0.5, a move that wins a duel 10 points more often is picked e times as often.
MIDDLING_PRECISION = 10.0
HIGHEST_SKILL = 0.9999  # any more is played as perfect
MAX_WORK = 2_250_000  # positions x pairs of moves
ENDLESS = 1e6  # quiet rounds after which a duel is taken for endless


class LogitDuel(NamedTuple):
    values: Floats  # [my life, their life]
    mixes: Floats  # [my life, their life, move]


def precision_of(skill: float, players: int = 2) -> float:
    """The logit parameter, per unit of win chance. A point matters more where wins are rarer."""
    if not 0 <= skill <= 1:
        raise InputError(f"skill runs from 0 (random) to 1 (perfect), and {skill} is outside that.")
    if skill > HIGHEST_SKILL:
        return math.inf
    return MIDDLING_PRECISION * skill / (1 - skill) * players / 2


def logit_mixes(settings: Settings, skill: float) -> Floats:
    """[my life, their life, move]: the mix of a player of this skill, against an equal."""
    return logit_duel(DuelRules.of(settings), skill).mixes


def logit_duel(rules: DuelRules, skill: float) -> LogitDuel:
    return _solve(rules.without_memory(), precision_of(skill))


@lru_cache(maxsize=32)
def _solve(rules: DuelRules, precision: float) -> LogitDuel:
    if precision == math.inf:
        perfect = solve_rules(rules)
        return LogitDuel(perfect.values[:, :, 0], perfect.mixes[:, :, 0])
    return LogitDuel(**kept(("logit duel", rules, precision), lambda: _follow(rules, precision)))


def _follow(rules: DuelRules, precision: float) -> Arrays:
    moves = len(rules.damage.moves)
    if rules.life**2 * moves**2 > MAX_WORK:
        raise BeyondSolverError(
            f"With this card the logit solver goes up to {math.isqrt(MAX_WORK) // moves} lives, "
            f"not {rules.life:,}. Lower life, or print fewer numbers."
        )
    game = duel_game(rules)
    my_loss, their_loss = game.my_loss[0], game.their_loss[0]
    values = final_values(game, rules.life)[:, :, 0]
    mixes = np.full((*values.shape, moves), 1 / moves)
    for mine, theirs in all_positions(rules.life):
        if mine > theirs:
            continue
        lead = values[np.maximum(mine - my_loss, 0), np.maximum(theirs - their_loss, 0)] - EVEN
        found = logit_equilibrium(
            np.stack([lead, -lead]),
            precision,
            quiet=my_loss + their_loss == 0,
            patience=ENDLESS,
            twins=[*range(moves)] * 2 if mine == theirs else (),
        )
        if not found.reached:
            raise BeyondSolverError(
                f"The logit solver failed at {mine} lives against {theirs}. Try another skill."
            )
        values[mine, theirs], values[theirs, mine] = EVEN + found.values
        mixes[mine, theirs], mixes[theirs, mine] = found.mixes
    return {"values": values, "mixes": mixes}
