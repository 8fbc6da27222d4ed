"""Whether a duel between two perfect players need ever end."""

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.duel import PROOF, Duel
from sim.durdle.solvers.duel_game import EVEN
from sim.durdle.solvers.ranges import DURDLE_SIDE, Ranges, move_groups, optimal_ranges


def can_stall(duel: Duel, mine: int, theirs: int) -> bool:
    """Whether best play from these lives can lead to a stalemate."""
    ranges = optimal_ranges(duel)
    stalemates = _stalemates(duel, ranges)
    if not stalemates.any():
        return False
    game, used = duel.game, ranges.high[..., :DURDLE_SIDE] > 0
    waiting = [(mine, theirs, 0)]
    seen = set(waiting)
    while waiting:
        mine, theirs, memory = state = waiting.pop()
        if stalemates[state]:
            return True
        played = np.outer(used[state], used[theirs, mine, game.mirror[memory]])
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


def _stalemates(duel: Duel, ranges: Ranges) -> NDArray[np.bool_]:
    """[my life, their life, memory]: both can keep to moves that do no damage, at no cost.

    Endless play is even, so a player who is ahead never agrees to it.
    """
    game = duel.game
    quiet = game.my_loss + game.their_loss == 0
    my_most = ranges.high
    their_most = my_most.swapaxes(0, 1)[:, :, game.mirror]
    both_keep_to = np.minimum(my_most, their_most) >= 1 - PROOF
    stalemates = (abs(duel.values - EVEN) <= PROOF) & both_keep_to.any(axis=-1)
    groups = move_groups(duel.rules.damage)

    def lasts(mine: int, theirs: int, memory: int) -> bool:
        state = (mine, theirs, memory)
        used = np.outer(my_most[state][:DURDLE_SIDE], their_most[state][:DURDLE_SIDE]) > 0
        onward = quiet[memory] & used & stalemates[mine, theirs][game.following[memory]]
        return any(onward[np.ix_(group, group)].any() for group in groups[both_keep_to[state]])

    while ending := [state for state in map(tuple, np.argwhere(stalemates)) if not lasts(*state)]:
        stalemates[tuple(np.transpose(ending))] = False
    return stalemates
