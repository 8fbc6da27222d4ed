"""The best counter to a known duel strategy, by policy iteration.

This is the proof behind the duel solver, so it shares none of its algorithm: once the opponent's
mixes are fixed, the duel is a Markov decision process.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.duel_game import (
    EVEN,
    MAX_SWEEPS,
    DuelGame,
    all_positions,
    final_values,
    in_batches,
    is_quiet,
    value_after,
)
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import Ints
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError
from sim.jit.compiling import kernel, rare_step, step

BOUNDS_MEET = 1e-9
BETTER = 1e-14  # the least gain for which a move is changed
MAX_IMPROVEMENTS = 200
_WAIT = -1  # in place of a move: keep every round quiet, for ever


class DuelResponse(NamedTuple):
    values: Floats  # [my life, their life, memory]; a draw or endless play counts half
    moves: Ints  # the move that gets it


class _Choices(NamedTuple):
    """What each of my moves does at one position, by [memory, move]."""

    ends: Floats  # the chance of damage
    worth: Floats  # that chance, times my value after it
    trade: Floats  # the damage that I expect to deal, less what I expect to take
    leads_to: Floats  # [memory, move, next memory]: the chance of a quiet round


def best_response(game: DuelGame, their_mixes: Floats) -> DuelResponse:
    """`their_mixes` is indexed from the opponent's seat: [their life, my life, memory, move]."""
    mixes, positions = np.array(their_mixes, order="C"), all_positions(len(their_mixes) - 1)
    moves = np.zeros(mixes.shape[:-1], np.int64)
    # Healing can lead to positions that are not yet done. The values then start at 0 and at 1, and
    # each sweep brings these bounds closer.
    bounds = [final_values(game, len(mixes) - 1) for _ in range(2 if game.heals else 1)]
    bounds[0][1:, 1:], bounds[-1][1:, 1:] = 0.0, 1.0
    for _ in with_progress(range(MAX_SWEEPS), "Finding the best response in a duel"):
        for values in bounds:
            for batch in in_batches(game, positions, "Finding the best response in a duel"):
                _respond(game, mixes, batch, values, moves)
        if not (bounds[-1] - bounds[0]).max() > BOUNDS_MEET:
            return DuelResponse(bounds[-1], moves)
    raise BeyondSolverError("The duel solver does not model a heal that undoes damage for ever.")


@kernel(allocates=True)
def _respond(game: DuelGame, mixes: Floats, positions: Ints, values: Floats, moves: Ints) -> None:
    memories, count = game.following.shape[:2]
    by_move = np.empty((3, memories, count))
    choices = _Choices(by_move[0], by_move[1], by_move[2], np.empty((memories, count, memories)))
    waiting = np.empty(memories, np.int64)
    can_wait = np.empty(memories, np.bool_)
    chain, ends = np.empty((memories, memories)), np.empty(memories)
    for mine, theirs in positions:
        value, policy = values[mine, theirs], moves[mine, theirs]
        _list_choices(game, mixes[theirs, mine], values, mine, theirs, choices)
        _find_waits(game, choices, can_wait, waiting)
        # This first policy ends every game or waits on purpose, and improving it keeps that so.
        for memory in range(memories):
            first_allowed = 1 if game.barred[memory] == 0 else 0
            policy[memory] = _WAIT if can_wait[memory] else first_allowed
        for _ in range(MAX_IMPROVEMENTS):
            _evaluate(choices, policy, chain, ends, value)
            if not _improve(game, choices, value, policy):
                break
        else:
            value[:] = np.nan  # fails every proof
        for memory in range(memories):
            if policy[memory] == _WAIT:
                policy[memory] = waiting[memory]
        _break_ties(game, choices, value, policy)


@rare_step
def _list_choices(
    game: DuelGame, mixes: Floats, values: Floats, mine: int, theirs: int, choices: _Choices
) -> None:
    ends, worth, trade, leads_to = choices
    ends[:] = worth[:] = trade[:] = leads_to[:] = 0.0
    for memory in range(len(ends)):
        for j, chance in enumerate(mixes[game.mirror[memory]]):
            for i in range(ends.shape[1] if chance else 0):
                if is_quiet(game, memory, i, j):
                    leads_to[memory, i, game.following[memory, i, j]] += chance
                else:
                    after = value_after(game, values, mine, theirs, memory, i, j)
                    ends[memory, i] += chance
                    worth[memory, i] += chance * after
                    dealt, taken = game.their_loss[memory, i, j], game.my_loss[memory, i, j]
                    trade[memory, i] += chance * (dealt - taken)


@rare_step
def _find_waits(
    game: DuelGame, choices: _Choices, can_wait: NDArray[np.bool_], waiting: Ints
) -> None:
    """The memories from which I can avoid all damage for ever, and a move that does it."""
    can_wait[:] = shrinking = True
    while shrinking:
        shrinking = False
        for memory in range(len(can_wait)):
            found = False
            for move in range(choices.ends.shape[1]):
                if move != game.barred[memory] and choices.ends[memory, move] == 0:
                    stays = True
                    for after, chance in enumerate(choices.leads_to[memory, move]):
                        stays &= chance == 0 or can_wait[after]
                    if stays:
                        found, waiting[memory] = True, move
            shrinking |= can_wait[memory] and not found
            can_wait[memory] = found


@rare_step
def _evaluate(choices: _Choices, policy: Ints, chain: Floats, ends: Floats, value: Floats) -> None:
    """Solve a policy's Markov chain by taking out one memory at a time.

    Nothing is subtracted, so even a standoff that breaks once in 1e15 rounds is valued rightly.
    """
    memories = len(policy)
    for memory, move in enumerate(policy):
        ends[memory] = 1.0 if move == _WAIT else choices.ends[memory, move]
        value[memory] = EVEN if move == _WAIT else choices.worth[memory, move]
        for after in range(memories):
            chain[memory, after] = 0.0 if move == _WAIT else choices.leads_to[memory, move, after]
    for gone in range(memories):
        leaves = ends[gone]
        for after in range(gone + 1, memories):
            leaves += chain[gone, after]
        ends[gone] /= leaves
        value[gone] /= leaves
        for after in range(gone + 1, memories):
            chain[gone, after] /= leaves
        for memory in range(gone + 1, memories):
            via = chain[memory, gone]
            if via > 0:
                ends[memory] += via * ends[gone]
                value[memory] += via * value[gone]
                for after in range(gone + 1, memories):
                    chain[memory, after] += via * chain[gone, after]
    for memory in range(memories - 1, -1, -1):
        for after in range(memory + 1, memories):
            value[memory] += chain[memory, after] * value[after]


@rare_step
def _improve(game: DuelGame, choices: _Choices, value: Floats, policy: Ints) -> bool:
    improved = False
    for memory in range(len(policy)):
        best = value[memory]
        for move in range(choices.ends.shape[1]):
            worth = _kept_up(game, choices, value, memory, move)
            if worth > best + BETTER:
                best, policy[memory], improved = worth, move, True
    return improved


@rare_step
def _break_ties(game: DuelGame, choices: _Choices, value: Floats, policy: Ints) -> None:
    """A player who is sure to win could throw lives away. Better advice is to get on with it."""
    for memory, trades in enumerate(choices.trade):
        for move, trade in enumerate(trades):
            quicker = choices.ends[memory, move] > 0 and trade > trades[policy[memory]]
            if quicker and _kept_up(game, choices, value, memory, move) >= value[memory]:
                policy[memory] = move


@step
def _kept_up(game: DuelGame, choices: _Choices, value: Floats, memory: int, move: int) -> float:
    """A move's worth if it is played until the memory or a life changes; -1 if that cannot be."""
    leaves, worth = choices.ends[memory, move], choices.worth[memory, move]
    for after, chance in enumerate(choices.leads_to[memory, move]):
        if after != memory:
            leaves += chance
            worth += chance * value[after]
    return worth / leaves if leaves > 0 and move != game.barred[memory] else -1.0
