"""How to play a duel at any skill and under any rules.

People are logit players, who pick better moves more often but not always. Each knows that both will
go on making mistakes (an agent quantal response equilibrium). They ignore earlier rounds.
"""

import math
from collections import Counter
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sim.arrays import Floats, Ints
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.duel import (
    EVEN,
    Duel,
    DuelRules,
    UnprovedError,
    all_positions,
    duel_game,
    final_values,
    pairs_of_moves,
    solve_rules,
)
from sim.durdle.solvers.logit_path import logit_equilibrium
from sim.durdle.solvers.matrix import saddle_point
from sim.durdle.solvers.outcomes import heal_follows_moves
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError, InputError

# At skill 0.5, a move that wins a duel 10 points more often is picked e times as often.
MIDDLING_PRECISION = 10.0
HIGHEST_SKILL = 0.9999  # any more is played as perfect
MAX_WORK = 2_250_000  # positions x pairs of moves
ENDLESS = 1e6  # quiet rounds after which a duel is taken for endless
MOST_LOGIT_SWEEPS, SETTLED = 20, 1e-6  # with healing, positions are solved until no value moves

CLOSE_ENOUGH = 0.01  # what a counter may gain against an unproved answer that is still played
FALL_BACK_SIZE = 1_000  # lives x moves, in a duel that stands in for a larger one


def precision_of(skill: float, players: int = 2) -> float:
    """The logit parameter, per unit of win chance. A point matters more where wins are rarer."""
    if not 0 <= skill <= 1:
        raise InputError(f"skill runs from 0 (random) to 1 (perfect), and {skill} is outside that.")
    if skill > HIGHEST_SKILL:
        return math.inf
    return MIDDLING_PRECISION * skill / (1 - skill) * players / 2


def duel_play(settings: Settings, skill: float = 1.0) -> Duel:
    """With a stand-in if the solvers refuse the rules. At a larger table, for the last two."""
    try:
        return exact_play(DuelRules.of(settings), skill)
    except BeyondSolverError as error:
        refusal = str(error)
        if isinstance(error, UnprovedError) and error.found.exploitability <= CLOSE_ENOUGH:
            return replace(
                error.found, refusal=f"{refusal} Two players play that answer all the same."
            )
    rules = DuelRules.nearest(settings)
    smallest = rules.without_memory()._replace(life=1)
    if heal_follows_moves(settings, players=2) and not duel_game(smallest).heals:
        life = min(rules.life, FALL_BACK_SIZE // len(rules.damage.moves))
        play = exact_play(smallest._replace(life=life), skill)
        stand_in = f"as in a duel of up to {life:,} lives, with no thought for earlier rounds"
    else:
        play = _healing_duel(rules, precision_of(skill))
        stand_in = f"the best found with that healing, for up to {play.rules.life:,} lives"
    return Duel(
        play.rules, play.values, play.mixes, refusal=f"{refusal} Two players play {stand_in}."
    )


def exact_play(rules: DuelRules, skill: float) -> Duel:
    """With no stand-in. People do not plan around earlier rounds."""
    if precision_of(skill) == math.inf:
        return solve_rules(rules)
    return _logit_duel(rules.without_memory(), precision_of(skill))


def logit_mixes(settings: Settings, skill: float) -> Floats:
    """[my life, their life, move]: the mix of a player of this skill, against an equal."""
    return exact_play(DuelRules.of(settings).without_memory(), skill).mixes[:, :, 0]


@lru_cache(maxsize=32)
def _logit_duel(rules: DuelRules, precision: float) -> Duel:
    found = cached_solution(("logit duel", rules, precision), lambda: _follow(rules, precision))
    return Duel(rules, found["values"][:, :, None], found["mixes"][:, :, None])


def _follow(rules: DuelRules, precision: float) -> Arrays:
    game, moves = duel_game(rules), len(rules.damage.moves)
    if rules.life > (most := math.isqrt(MAX_WORK // game.work)):
        raise BeyondSolverError(
            f"With this card the logit solver goes up to {most} lives, not {rules.life:,}. "
            "Lower life, or print fewer numbers."
        )
    quiet = game.quiet[0]
    values = final_values(rules.life, 1)[:, :, 0]
    mixes = np.full((*values.shape, moves), 1 / moves)
    positions = [lives for lives in all_positions(rules.life).tolist() if lives[0] <= lives[1]]
    for _ in with_progress(range(MOST_LOGIT_SWEEPS if game.heals else 1), "Solving the duel"):
        before = values.copy()
        for mine, theirs in with_progress(positions, "Solving the duel"):
            lead = values[game.lives_after(mine, theirs, 0, rules.life)] - EVEN
            twins = np.tile(range(moves), 2) if mine == theirs else None
            found = logit_equilibrium(
                np.stack([lead, -lead]), precision, quiet=quiet, patience=ENDLESS, twins=twins
            )
            if not found.reached:
                raise BeyondSolverError(
                    f"The logit solver failed at {mine} lives against {theirs}. Try another skill."
                )
            values[mine, theirs], values[theirs, mine] = EVEN + found.values
            mixes[mine, theirs], mixes[theirs, mine] = found.mixes
        if abs(values - before).max() < SETTLED:
            break
    return {"values": values, "mixes": mixes}


STAND_IN_ROUNDS = range(1, 13)
MAX_CELLS = 160_000  # positions x counts of quiet rounds x pairs of moves
MOST_QUIET_ROUNDS = 10  # a longer `stall_rounds` is not planned around
HASTE = 1e-3  # each round takes this share off a lead, so that the leader gets on with winning
MOST_MATRICES = 400_000  # solved in all, for perfect players
LOGIT_EVALUATIONS = 25  # a logit solution is dear, so each is played out for so many rounds


@lru_cache(maxsize=32)
def _healing_duel(rules: DuelRules, precision: float) -> Duel:
    """The best play found where `heal` is beyond `outcomes.heal_follows_moves`.

    Lives can rise, so there is no last position to work back from. Every position is solved again
    and again, with the values from the time before (Shapley's value iteration). Nothing proves the
    answer, and it rests on stand-ins: `round` is drawn afresh each round from the first twelve,
    both players heal up to the same life, and nobody plans around `no_repeat`.
    """
    stall_rounds = rules.stall_rounds
    if (stall_rounds or 0) > (MOST_QUIET_ROUNDS if precision == math.inf else 1):
        stall_rounds = None
    most = math.isqrt(MAX_CELLS // (stall_rounds or 1)) // len(rules.damage.moves)
    life = max(min(rules.life, most), 1)
    rules = rules._replace(no_repeat=False, stall_rounds=stall_rounds, life=life)
    found = cached_solution(("healing", rules, precision), lambda: _iterate(rules, precision))
    # Without the heal, `duel_game` can lay out its memories, which are the counts of quiet rounds.
    return Duel(rules._replace(heal=0), found["values"], found["mixes"])


def _iterate(rules: DuelRules, precision: float) -> Arrays:
    (leads_to, weights), moves = _transitions(rules), len(rules.damage.moves)
    values = final_values(rules.life, rules.stall_rounds or 1)
    mixes = np.full((*values.shape, moves), 1 / moves)
    living, mine = values[1:, 1:], mixes[1:, 1:]
    states = [state for state in np.ndindex(living.shape) if state[0] <= state[1]]
    perfect = precision == math.inf
    sweeps = MOST_MATRICES // len(states) if perfect else MOST_LOGIT_SWEEPS

    def payoffs_now() -> Floats:
        hastened = values.copy()
        hastened[1:, 1:] += HASTE * (EVEN - living)
        return np.tensordot(weights, hastened.take(leads_to), 1)

    for _ in with_progress(range(sweeps), "Solving the duel with healing"):
        before, payoffs = living.copy(), payoffs_now()
        for me, them, memory in states:
            row, column = mine[me, them, memory], mine[them, me, memory]
            if me == them:  # the game is the same from both seats, so one mix serves both
                column = np.empty(moves)
            game = payoffs[me, them, memory]
            if perfect:
                saddle_point(game, row, column)
            else:
                row[:], column[:] = logit_equilibrium(np.stack([game, 1 - game]), precision).mixes
        for _ in range(1 if perfect else LOGIT_EVALUATIONS):
            living[:] = np.einsum("abmi,abmij,bamj->abm", mine, payoffs, mine)
            if not perfect:
                payoffs = payoffs_now()
        if abs(living - before).max() < SETTLED:
            break
    return {"values": values, "mixes": mixes}


def _transitions(rules: DuelRules) -> tuple[Ints, Floats]:
    """The different tables that `_leads_to` gives over the stand-in rounds, and their shares."""
    by_round = isinstance(rules.heal, Formula) and "round" in rules.heal.names
    tables = [_leads_to(rules, number) for number in (STAND_IN_ROUNDS if by_round else [1])]
    variants = {table.tobytes(): table for table in tables}
    counts = Counter(table.tobytes() for table in tables)
    weights = np.array([counts[variant] for variant in variants]) / len(tables)
    return np.stack(list(variants.values())), weights


def _leads_to(rules: DuelRules, number: int) -> Ints:
    """[my life - 1, theirs - 1, memory, my move, theirs] -> the next state, as a flat index."""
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
