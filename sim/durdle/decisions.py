"""The first half of a round: everyone picks a move, and each Quick a target."""

from typing import Any

import numpy as np

from sim.compiling import step
from sim.durdle import targets
from sim.durdle.state import (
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
from sim.scripting.calling import call
from sim.streams import Bits, Stream, draw, split, unit


class IllegalMove(Exception):
    """`state.me` chose the move `state.decision`."""


class IllegalTarget(Exception):
    """`state.me` attacked the seat `state.decision`."""


@step
def cell_of(setup: Setup, state: Any, seat: int, choice: int) -> Any:
    return setup.cells[np.uint64(state.first_cell[seat] + choice)]


@step
def choose_moves(setup: Setup, state: Any, alive: int, plain: bool, dice: Stream) -> None:
    """Everyone gets a random target too. A Durdle's is harmless, and saves a branch."""
    for place in range(alive):
        seat = state.seat[place]
        for_move, for_target = draw(dice)
        state.target[place] = targets.anyone(alive, place, for_target)
        if not plain and state.choose_at[seat]:
            state.choice[place] = _ask_for_move(setup, state, place)
            continue
        choice, rest = split(for_move, setup.choices)
        cell = cell_of(setup, state, seat, choice)
        other = np.int64(cell.other)
        choice = choice if rest < cell.keeps else other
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
    picked, left = barred, unit(bits) * (1 - cell_of(setup, state, seat, barred).odds)
    for choice in range(setup.choices):
        odds = cell_of(setup, state, seat, choice).odds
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
