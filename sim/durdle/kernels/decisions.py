"""The first half of a round: everyone picks a move, and each Quick a target."""

from typing import Any

import numpy as np

from sim.durdle.kernels import habits, pages, targets
from sim.durdle.kernels.alias import AIM_SHIFT, CHOICE_MASK, pick, pick_another
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import (
    EXPOSED,
    LAST_ATTACKER,
    NEIGHBOUR,
    NOBODY,
    NOTHING,
    RANDOM,
    USUAL_TARGET,
    WEAKEST,
    Policies,
    Setup,
)
from sim.jit.branchless import choose
from sim.jit.compiling import step
from sim.jit.scripting.calling import call
from sim.jit.streams import Bits, Stream, draw, split, unit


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
        targets.rank(state, targets.LOW, alive)
        targets.rank(state, targets.HIGH, alive)
    for_target = 0
    for place in range(alive):
        seat = state.seat[place]
        # A duel's targets need no bits, so one draw serves both players.
        for_move, for_target = (for_target, 0) if alive == 2 and place == 1 else draw(dice)
        target = targets.anyone(alive, place, for_target)
        if not plain:
            state.tiebreak[place] = split(for_target, alive - 1)[1]
        bits = for_move, for_target
        if policies is not None and plain:
            choice, target = _by_policy(
                setup, policies.first, state, alive, place, 0, True, bits, dice
            )
        elif policies is not None and state.policy[seat] != NOBODY:
            choice, target = _by_own_policy(setup, policies, state, alive, place, bits, dice)
        elif not plain and state.choose_at[seat]:
            choice = _ask_for_move(setup, state, place)
        else:
            choice = _from_page(
                setup, state, seat, state.first_cell[seat], 1, plain, for_move, dice
            )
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
            if policy != NOBODY and pages.in_trio(policies.layouts[policy], alive):
                continue  # the solver's targets stand, whatever the rule
        if state.choice[place] < state.quicks:
            state.target[place] = _aim(setup, state, place, dice)
    state.revealed = NOTHING


@step
def _barred(state: Any, seat: int) -> int:
    return barred_choice(state.no_repeat, state.last_choice[seat])


@step
def _from_page(
    setup: Setup,
    state: Any,
    seat: int,
    first: int,
    aims: int,
    plain: bool,
    bits: Bits,
    dice: Stream,
) -> int:
    """An action, as `alias.pick` gives it, from the page that starts at the cell `first`."""
    action = pick(setup.cells, first, aims * setup.choices, bits)
    if not plain and action & CHOICE_MASK == _barred(state, seat):
        barred = action & CHOICE_MASK
        return pick_another(
            setup.cells.odds, np.int64(first), aims, setup.choices, barred, draw(dice)[0]
        )
    return action


@step
def _by_own_policy(
    setup: Setup,
    policies: Policies,
    state: Any,
    alive: int,
    place: int,
    bits: tuple[Bits, Bits],
    dice: Stream,
) -> tuple[int, int]:
    """`_by_policy` at a table that is not plain, where memories and habits may count."""
    seat, memory = state.seat[place], 0
    layout = policies.layouts[np.uint64(state.policy[seat])]
    if alive == 2 and layout.memories > 1:
        memory = pages.duel_memory(layout, policies.memory_of, state, place)
    choice, target = _by_policy(setup, layout, state, alive, place, memory, False, bits, dice)
    noticed = policies.adapting and habits.noticed(state, place)
    if noticed and unit(draw(dice)[0]) < state.adapt[seat]:
        answer = habits.answer(policies.edges, state, place, _barred(state, seat))
        if answer != NOBODY:
            return answer, target
    return choice, target


@step
def _by_policy(
    setup: Setup,
    layout: Any,
    state: Any,
    alive: int,
    place: int,
    memory: int,
    plain: bool,
    bits: tuple[Bits, Bits],
    dice: Stream,
) -> tuple[int, int]:
    """A choice and its target. `memory` is the duel solver's."""
    seat, (for_move, for_target) = state.seat[place], bits
    if pages.in_duel(layout, alive):
        page = pages.duel_page(layout, state.spare[place], state.spare[1 - place])
        if not plain:
            page = page * layout.memories + memory
        first = layout.duel_at + page * setup.choices
        action = _from_page(setup, state, seat, first, 1, plain, for_move, dice)
        target = 1 - place
    elif pages.in_trio(layout, alive):
        following = state.spare[np.uint64(pages.trio_target(place, 0))]
        previous = state.spare[np.uint64(pages.trio_target(place, 1))]
        page = pages.trio_page(layout, state.spare[place], following, previous)
        first = layout.trio_at + page * pages.TRIO_AIMS * setup.choices
        action = _from_page(setup, state, seat, first, pages.TRIO_AIMS, plain, for_move, dice)
        target = pages.trio_target(place, action >> AIM_SHIFT)
    elif pages.in_quartet(layout, alive):
        low, middle, high = pages.other_three(state, place)
        page = pages.quartet_page(layout, state.spare[place], low >> 2, middle >> 2, high >> 2)
        first = layout.quartet_at + page * pages.QUARTET_AIMS * setup.choices
        action = _from_page(setup, state, seat, first, pages.QUARTET_AIMS, plain, for_move, dice)
        aim = action >> AIM_SHIFT
        target = choose(aim == 0, low, choose(aim == 1, middle, high)) & 3
    else:
        page = pages.crowd_page_at(layout, state, alive, place)
        first = layout.crowd_at + page * pages.CROWD_AIMS * setup.choices
        action = _from_page(setup, state, seat, first, pages.CROWD_AIMS, plain, for_move, dice)
        target = pages.crowd_target(state, alive, place, action >> AIM_SHIFT, for_target)
        if not plain:
            state.page[place] = page
            state.action[place] = (action >> AIM_SHIFT) * setup.choices + (action & CHOICE_MASK)
    return action & CHOICE_MASK, target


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
    if choice == NOBODY or choice == _barred(state, seat):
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
    end = targets.LOW if rule == WEAKEST else targets.HIGH
    return targets.extreme(state, end, place, draw(dice)[0])
