"""How a player who adapts notices a habit, and answers it.

Everyone's last few moves are public. They are kept in one word, a byte each, the latest lowest.
"""

from typing import Any

from sim.durdle.kernels.state import NOBODY
from sim.jit.compiling import rare_step, step

RECALLED = 6  # moves
WATCHED = 3  # opponents
SAME_MOVE, SAME_PAIR = 2, 4  # rounds, after which one move or one pair of moves is a habit
_RECALLED_BITS = (1 << 8 * RECALLED) - 1


@step
def recall(state: Any, alive: int) -> None:
    """Adds this round's moves to `shown`, where a byte of 0 is no move."""
    for place in range(alive):
        seat = state.seat[place]
        state.shown[seat] = (state.shown[seat] << 8 | state.choice[place] + 1) & _RECALLED_BITS


@step
def _is_habit(shown: int) -> bool:
    """Whether all the moves recalled are one move, or one pair, and there are enough of them."""
    first, second, rounds = shown & 0xFF, 0, 0
    while shown:
        move = shown & 0xFF
        if move != first:
            if second and move != second:
                return False
            second = move
        shown, rounds = shown >> 8, rounds + 1
    return rounds >= (SAME_PAIR if second else SAME_MOVE)


@step
def _watched(state: Any, place: int, index: int) -> int:
    """The moves shown by one of the opponents watched, who are the next round the table."""
    other = place + 1 + index
    return state.shown[state.seat[other - state.alive if other >= state.alive else other]]


@step
def noticed(state: Any, place: int) -> bool:
    """Whether all those watched have a habit. An answer to one in several loses to the rest."""
    for index in range(min(state.alive - 1, WATCHED)):
        if not _is_habit(_watched(state, place, index)):
            return False
    return True


@rare_step
def answer(edges: Any, state: Any, place: int, barred: int) -> int:
    """The choice that would have done best against the moves recalled, or NOBODY if none gains.

    `edges` is [my choice, theirs] -> the damage dealt less the damage taken, face to face.
    """
    best, most = NOBODY, 0
    for choice in range(state.choices):
        edge = 0
        for index in range(min(state.alive - 1, WATCHED)):
            shown = _watched(state, place, index)
            while shown:
                edge += edges[choice, (shown & 0xFF) - 1]
                shown >>= 8
        if edge > most and choice != barred:
            best, most = choice, edge
    return best
