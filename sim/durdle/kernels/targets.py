"""Whom a Quick attacks, by each target rule. Ties are broken at random, never by seat.

Each rule takes the attacker's place and returns the target's.
"""

from typing import Any

import numpy as np

from sim.durdle.kernels.state import (
    ANYWHERE,
    AT_THE_END,
    ELSEWHERE,
    EVERYTHING,
    HIGH,
    LOW,
    NOBODY,
    NOTHING,
)
from sim.durdle.settings import MAX_PLAYERS
from sim.jit.branchless import choose
from sim.jit.compiling import rare_step, step
from sim.jit.streams import Bits, Stream, below, draw

MOST_LOOKED_AT = 12  # opponents that a player can size up in the moment after the reveal
_SEAT_BITS = MAX_PLAYERS.bit_length()
_SEAT_MASK = (1 << _SEAT_BITS) - 1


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
    return stamp & _SEAT_MASK if stamp else NOBODY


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
        _rank_for_this_round(state, end)
    return at_the_end(state, end, place, bits)


@rare_step
def _rank_for_this_round(state: Any, end: int) -> None:
    state.ranked_in[end] = state.round
    rank(state, end, state.alive)


@step
def rank(state: Any, end: int, alive: int) -> None:
    """Fill `state.ends[end]`. Its `places` get all who tie with the runner-up, then the leader.

    This and the two steps that read it have no branch on a life, which could not be predicted.
    """
    sign = 1 if end == HIGH else -1
    first = second = -(1 << 62)
    for place in range(alive):
        key = sign * state.spare[place]
        second = choose(key > first, first, choose(key > second, key, second))
        first = choose(key > first, key, first)
    ranked, foremost, runner_up = state.ends[end], sign * first, sign * second
    tied = leader = 0
    for place in range(alive):
        ranked.places[np.uint64(tied)] = place
        tied += state.spare[place] == runner_up
        leader = choose(state.spare[place] == foremost, place, leader)
    ranked.places[np.uint64(tied)] = leader
    leads_alone = foremost != runner_up
    ranked.spare[ELSEWHERE], ranked.spare[AT_THE_END] = foremost, runner_up
    ranked.rivals_at[ELSEWHERE] = choose(leads_alone, tied, 0)
    ranked.rivals[ELSEWHERE] = choose(leads_alone, 1, tied)
    ranked.rivals[AT_THE_END] = choose(leads_alone, tied, tied - 1)


@step
def rank_both_ends(state: Any, alive: int) -> None:
    """Then `at_the_end` takes ANYWHERE too, so that an aim needs no branch."""
    rank(state, LOW, alive)
    rank(state, HIGH, alive)
    anywhere = state.ends[ANYWHERE].rivals
    anywhere[ELSEWHERE] = anywhere[AT_THE_END] = alive - 1


@step
def at_the_end(state: Any, end: int, place: int, bits: Bits) -> int:
    """`extreme`, once that end is ranked. A player who draws their own place gets the last one."""
    ranked = state.ends[np.uint64(end)]
    standing = np.uint64(state.spare[place] == ranked.spare[ELSEWHERE])
    first, rivals = ranked.rivals_at[standing], ranked.rivals[standing]
    picked = ranked.places[np.uint64(first + below(bits, rivals))]
    return choose(picked == place, ranked.places[np.uint64(first + rivals)], picked)


@step
def furthest_other(state: Any, end: int, place: int) -> tuple[int, int]:
    """The spare life of the opponents at a ranked end, and how many they are."""
    ranked = state.ends[end]
    standing = np.uint64(state.spare[place] == ranked.spare[ELSEWHERE])
    return ranked.spare[standing], ranked.rivals[standing]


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
