"""Moves that are looked up, in fixed odds or in a policy's pages. No script is asked."""

from typing import Any

import numpy as np

from sim.durdle.kernels import habits, pages, targets
from sim.durdle.kernels.alias import AIM_SHIFT, CHOICE_MASK, pick, pick_another
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import (
    AT_THE_END,
    ELSEWHERE,
    HIGH,
    NOBODY,
    Policies,
    Setup,
)
from sim.jit.branchless import choose, seldom
from sim.jit.compiling import step
from sim.jit.streams import Bits, Stream, draw, unit


@step
def draw_for(alive: int, place: int, left_over: Bits, dice: Stream) -> tuple[Bits, Bits]:
    """Bits for a move and for a target. A duel's targets need none, so one draw serves both."""
    if alive == 2 and place == 1:
        return left_over, 0
    return draw(dice)


@step
def barred_for(state: Any, seat: int) -> int:
    return barred_choice(state.no_repeat, state.last_choice[seat])


@step
def from_page(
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
    if not plain and action & CHOICE_MASK == barred_for(state, seat):
        seldom()
        barred = action & CHOICE_MASK
        return pick_another(
            setup.cells.odds, np.int64(first), aims, setup.choices, barred, draw(dice)[0]
        )
    return action


@step
def choose_by_policy(
    setup: Setup, layout: Any, part: int, state: Any, alive: int, dice: Stream
) -> None:
    """`choose_moves` where all read one policy. In passes, so that slow reads of pages overlap."""
    if part == pages.CROWD:
        targets.rank_both_ends(state, alive)
    if part == pages.CROWD and alive > pages.SMALL_CROWD:
        _draw_large_crowd(setup, layout, state, alive, dice)
    else:
        for_target = 0
        for place in range(alive):
            bits, for_target = draw_for(alive, place, for_target, dice)
            state.action[place] = _action(
                setup, layout, part, state, alive, place, 0, True, bits, dice
            )
            state.tiebreak[place] = for_target
    for place in range(alive):
        action, for_target = state.action[place], state.tiebreak[place]
        aim, state.choice[place] = action >> AIM_SHIFT, action & CHOICE_MASK
        state.target[place] = pages.target_of(part, state, alive, place, aim, for_target)
    for place in range(alive):  # last, since this write hides from LLVM what the others hold
        state.played[state.choice[place]] += 1


@step
def _draw_large_crowd(setup: Setup, layout: Any, state: Any, alive: int, dice: Stream) -> None:
    """All who lead see the same opponents, and so do all who do not."""
    top, width = state.ends[HIGH], pages.CROWD_AIMS * setup.choices
    most = top.spare[ELSEWHERE]
    behind = pages.crowd_page(layout, alive, 0, most, 0, top.rivals[ELSEWHERE])
    ahead = pages.crowd_page(layout, alive, 0, top.spare[AT_THE_END], 0, top.rivals[AT_THE_END])
    for place in range(np.uint64(alive)):
        bits, state.tiebreak[place] = draw(dice)
        mine = state.spare[place]
        page = choose(mine == most, ahead, behind) + pages.along_own_life(layout, mine)
        state.action[place] = pick(setup.cells, layout.crowd_at + page * width, width, bits)


@step
def by_own_policy(
    setup: Setup,
    policies: Policies,
    state: Any,
    alive: int,
    place: int,
    bits: tuple[Bits, Bits],
    dice: Stream,
) -> tuple[int, int]:
    """A choice and its target at a table that is not plain, where memories and habits may count."""
    seat, memory = state.seat[place], 0
    layout = policies.layouts[np.uint64(state.policy[seat])]
    if alive == 2 and layout.memories > 1:
        memory = pages.duel_memory(layout, policies.memory_of, state, place)
    part = pages.part_for(layout, alive)
    action = _action(setup, layout, part, state, alive, place, memory, False, bits[0], dice)
    aim, choice = action >> AIM_SHIFT, action & CHOICE_MASK
    target = pages.target_of(part, state, alive, place, aim, bits[1])
    if part == pages.CROWD:
        state.action[place] = aim * setup.choices + choice
    noticed = policies.adapting and habits.noticed(state, place)
    if noticed and unit(draw(dice)[0]) < state.adapt[seat]:
        answer = habits.answer(policies.edges, state, place, barred_for(state, seat))
        if answer != NOBODY:
            return answer, target
    return choice, target


@step
def _action(
    setup: Setup,
    layout: Any,
    part: int,
    state: Any,
    alive: int,
    place: int,
    memory: int,
    plain: bool,
    bits: Bits,
    dice: Stream,
) -> int:
    """From the page for this position. `memory` is the duel solver's."""
    mine = state.spare[place]
    if part == pages.DUEL:
        part_at, aims = layout.duel_at, 1
        page = pages.duel_page(layout, mine, state.spare[1 - place])
        if not plain:
            page = page * layout.memories + memory
    elif part == pages.TRIO:
        part_at, aims = layout.trio_at, pages.TRIO_AIMS
        following = state.spare[np.uint64(pages.trio_target(place, 0))]
        previous = state.spare[np.uint64(pages.trio_target(place, 1))]
        page = pages.trio_page(layout, mine, following, previous)
    elif part == pages.QUARTET:
        part_at, aims = layout.quartet_at, pages.QUARTET_AIMS
        low, middle, high = pages.other_three(state, place)
        page = pages.quartet_page(layout, mine, low >> 2, middle >> 2, high >> 2)
    else:
        part_at, aims = layout.crowd_at, pages.CROWD_AIMS
        page = pages.crowd_page_at(layout, state, alive, place)
        if not plain:
            state.page[place] = page
    first = part_at + page * aims * setup.choices
    return from_page(setup, state, state.seat[place], first, aims, plain, bits, dice)
