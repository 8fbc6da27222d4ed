"""Whether a duel need ever end."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.duel.best_play import PROOF, Duel
from sim.durdle.solvers.duel.game import EVEN, DuelGame
from sim.durdle.solvers.duel.ranges import DURDLE_SIDE, Ranges, move_groups, optimal_ranges

Flags = NDArray[np.bool_]
State = tuple[int, int, int]  # my life, their life, memory


def can_stall(duel: Duel, mine: int, theirs: int) -> bool:
    """Whether best play from these lives can lead to a stalemate."""
    ranges = optimal_ranges(duel)
    used = ranges.high[..., :DURDLE_SIDE] > 0
    return _reaches(duel.game, used, used, (mine, theirs, 0), _stalemates(duel, ranges))


def can_get_stuck(game: DuelGame, my_moves: Flags, their_moves: Flags, start: State) -> bool:
    """Whether two given strategies can come to where no damage is ever done again.

    Each is shaped like a duel's mixes, and marks the moves that it may play.
    """
    theirs = _from_my_seat(game, their_moves)
    hurts = game.my_loss + game.their_loss > 0
    stuck = ~np.einsum("abmi,mij,abmj->abm", my_moves, hurts, theirs)
    stuck[0] = stuck[:, 0] = False

    def lasts(mine: int, other: int, memory: int) -> bool:
        played = np.outer(my_moves[mine, other, memory], theirs[mine, other, memory])
        return bool(stuck[mine, other][game.following[memory][played]].all())

    return _reaches(game, my_moves, their_moves, start, _whittle(stuck, lasts))


def _stalemates(duel: Duel, ranges: Ranges) -> Flags:
    """[my life, their life, memory]: both can keep to moves that do no damage, at no cost.

    Endless play is even, so a player who is ahead never agrees to it.
    """
    game = duel.game
    quiet = game.my_loss + game.their_loss == 0
    my_most = ranges.high
    their_most = _from_my_seat(game, my_most)
    both_keep_to = np.minimum(my_most, their_most) >= 1 - PROOF
    stalemates = (abs(duel.values - EVEN) <= PROOF) & both_keep_to.any(axis=-1)
    groups = move_groups(duel.rules.damage)

    def lasts(mine: int, theirs: int, memory: int) -> bool:
        state = (mine, theirs, memory)
        used = np.outer(my_most[state][:DURDLE_SIDE], their_most[state][:DURDLE_SIDE]) > 0
        onward = quiet[memory] & used & stalemates[mine, theirs][game.following[memory]]
        return any(onward[np.ix_(group, group)].any() for group in groups[both_keep_to[state]])

    return _whittle(stalemates, lasts)


def _from_my_seat(game: DuelGame, theirs: NDArray[Any]) -> NDArray[Any]:
    return theirs.swapaxes(0, 1)[:, :, game.mirror]


def _whittle(states: Flags, lasts: Callable[[int, int, int], bool]) -> Flags:
    """Strike out the states that do not last, until all that are left do."""
    while ending := [state for state in np.argwhere(states) if not lasts(*state)]:
        states[tuple(np.transpose(ending))] = False
    return states


def _reaches(
    game: DuelGame, my_moves: Flags, their_moves: Flags, start: State, goals: Flags
) -> bool:
    waiting, seen = [start] if goals.any() else [], {start}
    while waiting:
        mine, theirs, memory = state = waiting.pop()
        if goals[state]:
            return True
        played = np.outer(my_moves[state], their_moves[theirs, mine, game.mirror[memory]])
        reached = zip(
            mine - game.my_loss[memory][played],
            theirs - game.their_loss[memory][played],
            game.following[memory][played],
            strict=True,
        )
        fresh = {after for after in reached if min(after[:2]) > 0} - seen
        seen |= fresh
        waiting += fresh
    return False
