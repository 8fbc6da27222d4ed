"""How to play a duel at any skill and under any rules: logit players, and play with healing."""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.durdle.solvers.duel import UnprovedError, solve_rules
from sim.durdle.solvers.duel_game import (
    EVEN,
    DuelRules,
    all_positions,
    duel_game,
    final_values,
    pairs_of_moves,
)
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.logit_path import logit_equilibrium
from sim.durdle.solvers.matrix import Floats, saddle_point
from sim.durdle.solvers.outcomes import Ints, heal_is_a_cost
from sim.errors import BeyondSolverError, InputError

# Duels between people: logit players, who pick better moves more often but not always.
#
# Each knows that both will go on making mistakes (an agent quantal response equilibrium). They do
# not plan around `no_repeat` or `stall_rounds`.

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


# The best play found for a duel in which `heal` gives life back, or depends on life or round.
#
# Lives can rise, so there is no last position to work back from. Every position is solved again and
# again, each time with the values from the time before (Shapley's value iteration). Nothing proves
# the answer, and it rests on stand-ins: `round` is drawn afresh each round from the first twelve,
# both players heal up to the same life, and nobody plans around `no_repeat`.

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
    if (stall_rounds or 0) > (MOST_QUIET_ROUNDS if precision == math.inf else 1):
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
