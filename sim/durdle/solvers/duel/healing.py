"""The best play found for a duel in which `heal` gives life back, or depends on life or round.

Lives can rise, so there is no last position to work back from. Every position is solved again and
again, each time with the values from the time before (Shapley's value iteration). Nothing proves
the answer, and it rests on stand-ins: `round` is drawn afresh each round from the first twelve,
both players heal up to the same life, and nobody plans around `no_repeat`.
"""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.config.formulas import Formula
from sim.durdle.solvers.duel.game import EVEN, DuelRules, all_positions, pairs_of_moves
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.logit_path import logit_equilibrium
from sim.durdle.solvers.matrix import Floats, saddle_point
from sim.durdle.solvers.outcomes import Ints

STAND_IN_ROUNDS = range(1, 13)
MAX_CELLS = 160_000  # positions x counts of quiet rounds x pairs of moves
MOST_QUIET_ROUNDS = 10  # a longer `stall_rounds` is not planned around
HASTE = 1e-3  # each round takes this share off a lead, so that the leader gets on with winning
SETTLED = 1e-6
MOST_MATRICES = 400_000  # solved in all, for perfect players
MOST_LOGIT_SWEEPS = 20
LOGIT_EVALUATIONS = 25  # a logit solution is dear, so each is played out for so many rounds


class _Transitions(NamedTuple):
    leads_to: Ints  # [variant, my life - 1, theirs - 1, memory, my move, theirs]: a flat index
    weights: Floats  # [variant]: its share of the stand-in rounds


def within_reach(rules: DuelRules, precision: float) -> DuelRules:
    """As much of these rules as `solve_healing` takes."""
    stall_rounds = rules.stall_rounds
    if precision < math.inf or (stall_rounds or 0) > MOST_QUIET_ROUNDS:
        stall_rounds = None
    most = math.isqrt(MAX_CELLS // (stall_rounds or 1)) // len(rules.damage.moves)
    life = max(min(rules.life, most), 1)
    return rules._replace(no_repeat=False, stall_rounds=stall_rounds, life=life)


@lru_cache(maxsize=32)
def solve_healing(rules: DuelRules, precision: float) -> tuple[Floats, Floats]:
    """Values and mixes, laid out as the duel solver's. The memory is the count of quiet rounds."""
    found = kept(("healing", rules, precision), lambda: _iterate(rules, precision))
    return found["values"], found["mixes"]


def _iterate(rules: DuelRules, precision: float) -> Arrays:
    transitions, moves = _transitions(rules), len(rules.damage.moves)
    values = np.full((rules.life + 1, rules.life + 1, rules.stall_rounds or 1), EVEN)
    values[0, 1:], values[1:, 0] = 0.0, 1.0
    mixes = np.full((*values.shape, moves), 1 / moves)
    living, mine = values[1:, 1:], mixes[1:, 1:]
    states = [state for state in np.ndindex(living.shape) if state[0] <= state[1]]
    perfect = precision == math.inf
    for _ in range(MOST_MATRICES // len(states) if perfect else MOST_LOGIT_SWEEPS):
        before, payoffs = living.copy(), _payoffs(transitions, values)
        for me, them, memory in states:
            row, column = mine[me, them, memory], mine[them, me, memory]
            if me == them:  # the game is the same from both seats, so one mix serves both
                column = np.empty(moves)
            _solve_round(payoffs[me, them, memory], precision, row, column)
        for _ in range(1 if perfect else LOGIT_EVALUATIONS):
            living[:] = np.einsum("abmi,abmij,bamj->abm", mine, payoffs, mine)
            if not perfect:
                payoffs = _payoffs(transitions, values)
        if abs(living - before).max() < SETTLED:
            break
    return {"values": values, "mixes": mixes}


def _solve_round(payoffs: Floats, precision: float, row: Floats, column: Floats) -> None:
    """Overwrites `row` and `column` with the two players' mixes."""
    if precision == math.inf:
        saddle_point(payoffs, row, column)
    else:
        row[:], column[:] = logit_equilibrium(np.stack([payoffs, 1 - payoffs]), precision).mixes


def _payoffs(transitions: _Transitions, values: Floats) -> Floats:
    hastened = values.copy()
    hastened[1:, 1:] += HASTE * (EVEN - values[1:, 1:])
    return np.tensordot(transitions.weights, hastened.take(transitions.leads_to), 1)


def _transitions(rules: DuelRules) -> _Transitions:
    by_round = isinstance(rules.heal, Formula) and "round" in rules.heal.names
    tables = [_leads_to(rules, number) for number in (STAND_IN_ROUNDS if by_round else [1])]
    variants = {table.tobytes(): table for table in tables}
    counts = Counter(table.tobytes() for table in tables)
    weights = np.array([counts[variant] for variant in variants]) / len(tables)
    return _Transitions(np.stack(list(variants.values())), weights)


def _leads_to(rules: DuelRules, number: int) -> Ints:
    life, moves, memories = rules.life, len(rules.damage.moves), rules.stall_rounds or 1
    choices = np.tile(pairs_of_moves(moves), (life**2, 1))
    lives = np.repeat(all_positions(life), moves**2, axis=0)
    tables = []
    for quiet in range(memories):
        after = rules.round.play(choices, (1, 0), lives, life, quiet, number)
        where = (*after.lives.T, after.quiet)  # clipping makes the dead 0, and drops an idle count
        flat = np.ravel_multi_index(where, (life + 1, life + 1, memories), mode="clip")
        tables.append(flat.reshape(life, life, moves, moves))
    return np.stack(tables, axis=2)
