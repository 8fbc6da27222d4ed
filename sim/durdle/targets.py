"""Whom a Quick attacks, by each target rule. Ties are broken at random, never by seat."""

from typing import Any

from sim.compiling import rare_step, step
from sim.durdle.state import EVERYTHING, NOBODY, NOTHING
from sim.streams import Bits, Stream, below, draw

LOW, HIGH = range(2)
MOST_LOOKED_AT = 12  # opponents that a player can size up in the moment after the reveal


@step
def anyone(state: Any, alive: int, place: int, bits: Bits) -> int:
    other = below(bits, alive - 1)
    return state.living[other + (other >= place)]


@step
def neighbour(state: Any, place: int, bits: Bits) -> int:
    return state.living[(place + (1 if bits & 1 else state.alive - 1)) % state.alive]


@step
def last_attacker(state: Any, place: int, bits: Bits) -> int:
    attacker = state.last_attacker[state.living[place]]
    if attacker == NOBODY or state.life[attacker] <= 0:
        return anyone(state, state.alive, place, bits)
    return attacker


@step
def extreme(state: Any, end: int, place: int, bits: Bits) -> int:
    """An opponent with the least life (`end` is LOW) or the most (HIGH)."""
    if state.alive == 2:
        return state.living[1 - place]
    if state.ranked_in[end] != state.round:
        _rank(state, end)
    me, leader, size = state.living[place], state.leader[end], state.front_size[end]
    if leader != NOBODY and leader != me:
        return leader
    if state.life[me] != state.life[state.front[end, 0]]:
        return state.front[end, below(bits, size)]
    picked = state.front[end, below(bits, size - 1)]
    return state.front[end, size - 1] if picked == me else picked


@rare_step
def _rank(state: Any, end: int) -> None:
    """`front` gets those tied at that end; if one stands there alone, the runners-up."""
    state.ranked_in[end] = state.round
    state.leader[end] = NOBODY
    _fill_front(state, end)
    if state.front_size[end] == 1:
        state.leader[end] = state.front[end, 0]
        _fill_front(state, end)


@step
def _fill_front(state: Any, end: int) -> None:
    sign, best, size = (1 if end == LOW else -1), 1 << 62, 0
    for place in range(state.alive):
        seat = state.living[place]
        standing = sign * state.life[seat] if seat != state.leader[end] else 1 << 62
        size = 0 if standing < best else size
        best = min(best, standing)
        state.front[end, size] = seat
        size += standing == best
    state.front_size[end] = size


@rare_step
def most_exposed(state: Any, gains: Any, place: int, dice: Stream) -> int:
    """The opponent whom this Quick hurts most, going by what has been revealed."""
    others = state.alive - 1
    start, mine = below(draw(dice)[0], others), state.choice[state.living[place]]
    best, most, ties = 0, -1e18, 0
    for looked in range(1 if state.revealed == NOTHING else min(others, MOST_LOOKED_AT)):
        seat = state.living[(place + 1 + (start + looked) % others) % state.alive]
        gain = gains[int(state.revealed == EVERYTHING), mine, state.choice[seat]]
        ties = 1 if gain > most else ties + (gain == most)
        if gain >= most and below(draw(dice)[0], ties) == 0:
            best, most = seat, gain
    return best
