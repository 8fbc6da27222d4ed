"""The first half of a round: everyone picks a move, and each Quick a target."""

from typing import Any

import numpy as np

from sim.durdle.kernels import pages, targets
from sim.durdle.kernels.lookup import barred_for, by_own_policy, draw_for, from_page
from sim.durdle.kernels.state import (
    EXPOSED,
    HIGH,
    LAST_ATTACKER,
    LOW,
    NEIGHBOUR,
    NOBODY,
    NOTHING,
    RANDOM,
    USUAL_TARGET,
    WEAKEST,
    Policies,
    Setup,
)
from sim.jit.compiling import step
from sim.jit.scripting.calling import call
from sim.jit.streams import Bits, Stream, draw, split


class IllegalMove(Exception):
    """`state.me` chose the move `state.decision`."""


class IllegalTarget(Exception):
    """`state.me` attacked the seat `state.decision`."""


@step
def odds_of(setup: Setup, state: Any, seat: int, choice: int) -> float:
    return setup.cells.odds[state.first_cell[seat] + choice]


@step
def choose_moves(
    setup: Setup, policies: Policies | None, state: Any, alive: int, plain: bool, dice: Stream
) -> None:
    """Everyone gets a target too. A Durdle's is harmless, and saves a branch."""
    if policies is not None and alive >= policies.crowd_from:
        targets.rank_both_ends(state, alive)
    if alive == 2 and policies is None:  # written out, since LLVM finds the loop too long to unroll
        bits = draw_for(2, 0, 0, dice)
        _choose_move(setup, policies, state, 2, 0, plain, bits, dice)
        _choose_move(setup, policies, state, 2, 1, plain, draw_for(2, 1, bits[1], dice), dice)
        return
    bits = 0, 0
    for place in range(alive):
        bits = draw_for(alive, place, bits[1], dice)
        _choose_move(setup, policies, state, alive, place, plain, bits, dice)


@step
def _choose_move(
    setup: Setup,
    policies: Policies | None,
    state: Any,
    alive: int,
    place: int,
    plain: bool,
    bits: tuple[Bits, Bits],
    dice: Stream,
) -> None:
    seat, (for_move, for_target) = state.seat[place], bits
    target = targets.anyone(alive, place, for_target)
    if not plain:
        state.tiebreak[place] = split(for_target, alive - 1)[1]
    if policies is not None and state.policy[seat] != NOBODY:
        choice, target = by_own_policy(setup, policies, state, alive, place, bits, dice)
    elif not plain and state.choose_at[seat]:
        choice = _ask_for_move(setup, state, place)
    else:
        choice = from_page(setup, state, seat, state.first_cell[seat], 1, plain, for_move, dice)
    state.choice[place], state.target[place] = choice, target
    if policies is not None:
        state.played[np.uint64(choice)] += 1


@step
def choose_targets(
    setup: Setup, policies: Policies | None, state: Any, alive: int, dice: Stream
) -> None:
    state.revealed = setup.targeting
    for place in range(alive):
        if policies is not None:
            policy = state.policy[state.seat[place]]
            if policy != NOBODY and pages.part_for(policies.layouts[policy], alive) == pages.TRIO:
                continue  # the solver's targets stand, whatever the rule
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
    if choice == NOBODY or choice == barred_for(state, seat):
        raise IllegalMove
    return choice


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
    end = LOW if rule == WEAKEST else HIGH
    return targets.extreme(state, end, place, draw(dice)[0])
