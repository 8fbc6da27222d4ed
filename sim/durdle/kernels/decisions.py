"""The first half of a round: everyone picks a move, and each Quick a target."""

from typing import Any

import numpy as np

from sim.durdle.kernels import targets
from sim.durdle.kernels.state import (
    EXPOSED,
    LAST_ATTACKER,
    NEIGHBOUR,
    NOBODY,
    NOTHING,
    RANDOM,
    USUAL_TARGET,
    WEAKEST,
    Setup,
)
from sim.jit.compiling import step
from sim.jit.scripting.calling import call
from sim.jit.streams import Bits, Stream, draw, split, unit


class IllegalMove(Exception):
    """`state.me` chose the move `state.decision`."""


class IllegalTarget(Exception):
    """`state.me` attacked the seat `state.decision`."""


@step
def odds_of(setup: Setup, state: Any, seat: int, choice: int) -> float:
    return setup.odds[state.first_cell[seat] + choice]


@step
def choose_moves(setup: Setup, state: Any, alive: int, plain: bool, dice: Stream) -> None:
    """Everyone gets a random target too. A Durdle's is harmless, and saves a branch."""
    for_target = 0
    for place in range(alive):
        seat = state.seat[place]
        # A duel's targets need no bits, so one draw serves both players.
        for_move, for_target = (for_target, 0) if alive == 2 and place == 1 else draw(dice)
        state.target[place] = targets.anyone(alive, place, for_target)
        if not plain:
            state.tiebreak[place] = split(for_target, alive - 1)[1]
        if not plain and state.choose_at[seat]:
            state.choice[place] = _ask_for_move(setup, state, place)
            continue
        offset, rest = split(for_move, setup.choices)
        cell = state.first_cell[seat] + offset
        choice = setup.gives[2 * cell + (rest < setup.keeps[cell])]
        if not plain and state.no_repeat and choice == state.last_choice[seat]:
            choice = _choose_another(setup, state, seat, choice, draw(dice)[0])
        state.choice[place] = choice


@step
def choose_targets(setup: Setup, state: Any, alive: int, dice: Stream) -> None:
    state.revealed = setup.targeting
    for place in range(alive):
        if state.choice[place] < state.quicks:
            state.target[place] = _aim(setup, state, place, dice)
    state.revealed = NOTHING


@step
def _ask(state: Any, address: int, place: int) -> int:
    seat = state.seat[place]
    state.me, state.my_place = seat, place
    decision = state.decision = call(address, state.memory_at[seat], state)
    return decision


@step
def _ask_for_move(setup: Setup, state: Any, place: int) -> int:
    seat = state.seat[place]
    at = np.uint64(_ask(state, state.choose_at[seat], place) + (len(setup.choice_of) >> 1))
    choice = setup.choice_of[at] if at < np.uint64(len(setup.choice_of)) else NOBODY
    if choice == NOBODY or (state.no_repeat and choice == state.last_choice[seat]):
        raise IllegalMove
    return choice


@step
def _choose_another(setup: Setup, state: Any, seat: int, barred: Any, bits: Bits) -> int:
    """By the same odds, with the move just played taken out."""
    picked, left = barred, unit(bits) * (1 - odds_of(setup, state, seat, barred))
    for choice in range(setup.choices):
        odds = odds_of(setup, state, seat, choice)
        if choice != barred and odds > 0 and left >= 0:
            picked, left = choice, left - odds
    return picked


@step
def _aim(setup: Setup, state: Any, place: int, dice: Stream) -> int:
    seat = state.seat[place]
    target = _ask(state, state.target_at[seat], place) if state.target_at[seat] else USUAL_TARGET
    if target != USUAL_TARGET:
        if not 0 <= target < state.players or target == seat or state.seat_life[target] <= 0:
            raise IllegalTarget
        return state.place[target]
    rule = state.target_rule[seat]
    if rule == RANDOM:
        return state.target[place]
    if rule == LAST_ATTACKER:
        return targets.last_attacker(state, place, draw(dice)[0])
    if rule == NEIGHBOUR:
        return targets.neighbour(state.alive, place, draw(dice)[0])
    if rule == EXPOSED:
        return targets.most_exposed(state, setup.gains, place, state.luck)
    end = targets.LOW if rule == WEAKEST else targets.HIGH
    return targets.extreme(state, end, place, draw(dice)[0])
