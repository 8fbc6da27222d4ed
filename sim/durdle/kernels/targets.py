"""Whom a Quick attacks, by each target rule. Ties are broken at random, never by seat.

Each rule takes the attacker's place and returns the target's.
"""

from typing import Any

from sim.durdle.kernels.state import EVERYTHING, NOBODY, NOTHING
from sim.durdle.settings import MAX_PLAYERS
from sim.jit.compiling import rare_step, step
from sim.jit.streams import Bits, Stream, below, draw

LOW, HIGH = range(2)
MOST_LOOKED_AT = 12  # opponents that a player can size up in the moment after the reveal
_SEAT_BITS = MAX_PLAYERS.bit_length()


@step
def anyone(alive: int, place: int, bits: Bits) -> int:
    other = below(bits, alive - 1)
    return other + (other >= place)


@step
def neighbour(alive: int, place: int, bits: Bits) -> int:
    return (place + (1 if bits & 1 else alive - 1)) % alive


@step
def attack_stamp(round_number: int, bits: Bits, seat: int) -> int:
    """The greatest stamp is of the latest attack, and of one at random among several."""
    return (round_number << 32 | bits) << _SEAT_BITS | seat


@step
def latest_attacker(state: Any, seat: int) -> int:
    """A seat, from a seat."""
    stamp = state.last_attack[seat]
    return stamp & (1 << _SEAT_BITS) - 1 if stamp else NOBODY


@step
def last_attacker(state: Any, place: int, bits: Bits) -> int:
    attacker = latest_attacker(state, state.seat[place])
    if attacker == NOBODY or state.seat_life[attacker] <= 0:
        return anyone(state.alive, place, bits)
    return state.place[attacker]


@step
def extreme(state: Any, end: int, place: int, bits: Bits) -> int:
    """An opponent with the least life (`end` is LOW) or the most (HIGH)."""
    if state.alive == 2:
        return 1 - place
    if state.ranked_in[end] != state.round:
        _rank(state, end)
    leader, size = state.leader[end], state.front_size[end]
    if leader != NOBODY and leader != place:
        return leader
    if state.spare[place] != state.spare[state.front[end, 0]]:
        return state.front[end, below(bits, size)]
    picked = state.front[end, below(bits, size - 1)]
    return state.front[end, size - 1] if picked == place else picked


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
        standing = sign * state.spare[place] if place != state.leader[end] else 1 << 62
        size = 0 if standing < best else size
        best = min(best, standing)
        state.front[end, size] = place
        size += standing == best
    state.front_size[end] = size


@rare_step
def most_exposed(state: Any, gains: Any, place: int, dice: Stream) -> int:
    """The opponent whom this Quick hurts most, going by what has been revealed."""
    others, numbers_seen = state.alive - 1, int(state.revealed == EVERYTHING)
    start = below(draw(dice)[0], others)
    best, most, ties = 0, -1e18, 0
    for looked in range(1 if state.revealed == NOTHING else min(others, MOST_LOOKED_AT)):
        other = (place + 1 + (start + looked) % others) % state.alive
        gain = gains[numbers_seen, state.choice[place], state.choice[other]]
        ties = 1 if gain > most else ties + (gain == most)
        if gain >= most and below(draw(dice)[0], ties) == 0:
            best, most = other, gain
    return best
