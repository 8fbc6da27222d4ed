"""The first half of a round: everyone picks a move, and each Quick a target.

A move comes from fixed odds, from a script or from a policy. A player with a policy may also notice
a habit in the others' last few moves, and answer it.
"""

from typing import Any

import numpy as np

from sim.durdle.kernels import lookup, targets
from sim.durdle.kernels.alias import AIM_SHIFT, CHOICE_MASK, Cells, pick, pick_another
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import (
    AT_THE_END,
    ELSEWHERE,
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
from sim.jit.branchless import choose, seldom
from sim.jit.compiling import rare_step, step
from sim.jit.script import call
from sim.jit.streams import Bits, Stream, draw, split, unit

RECALLED = 6  # moves, kept in one word: a byte each, the latest lowest
WATCHED = 3  # opponents
SAME_MOVE, SAME_PAIR = 2, 4  # rounds, after which one move or one pair of moves is a habit
_RECALLED_BITS = (1 << 8 * RECALLED) - 1


class IllegalMove(Exception):
    """`state.me` chose the move `state.decision`."""


class IllegalTarget(Exception):
    """`state.me` attacked the seat `state.decision`."""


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
def from_mix(
    cells: Cells,
    choices: int,
    state: Any,
    seat: int,
    first: int,
    aims: int,
    plain: bool,
    bits: Bits,
    dice: Stream,
) -> int:
    """An action, as `alias.pick` gives it, from the mix that starts at the cell `first`."""
    action = pick(cells, first, aims * choices, bits)
    if not plain and action & CHOICE_MASK == barred_for(state, seat):
        seldom()
        barred = action & CHOICE_MASK
        return pick_another(cells.odds, np.int64(first), aims, choices, barred, draw(dice)[0])
    return action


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
        first = state.first_cell[seat]
        choice = from_mix(setup.fixed, setup.choices, state, seat, first, 1, plain, for_move, dice)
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
            if policy != NOBODY and lookup.part_for(policies.layouts[policy], alive) == lookup.TRIO:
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


@step
def choose_by_policy(
    setup: Setup, layout: Any, part: int, state: Any, alive: int, dice: Stream
) -> None:
    """`choose_moves` where all read one policy. In passes, so that slow reads of mixes overlap."""
    if part == lookup.CROWD:
        targets.rank_both_ends(state, alive)
    if part == lookup.CROWD and alive > lookup.SMALL_CROWD:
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
        state.target[place] = lookup.target_of(part, state, alive, place, aim, for_target)
    for place in range(alive):  # last, since this write hides from LLVM what the others hold
        state.played[state.choice[place]] += 1


@step
def _draw_large_crowd(setup: Setup, layout: Any, state: Any, alive: int, dice: Stream) -> None:
    """All who lead see the same opponents, and so do all who do not."""
    top, width = state.ends[HIGH], lookup.CROWD_AIMS * setup.choices
    most = top.spare[ELSEWHERE]
    behind = lookup.crowd_position(layout, alive, 0, most, 0, top.rivals[ELSEWHERE])
    ahead = lookup.crowd_position(
        layout, alive, 0, top.spare[AT_THE_END], 0, top.rivals[AT_THE_END]
    )
    for place in range(np.uint64(alive)):
        bits, state.tiebreak[place] = draw(dice)
        mine = state.spare[place]
        position = choose(mine == most, ahead, behind) + lookup.along_own_life(layout, mine)
        state.action[place] = pick(setup.cells, layout.crowd_at + position * width, width, bits)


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
        memory = lookup.duel_memory(layout, policies.memory_of, state, place)
    part = lookup.part_for(layout, alive)
    action = _action(setup, layout, part, state, alive, place, memory, False, bits[0], dice)
    aim, choice = action >> AIM_SHIFT, action & CHOICE_MASK
    target = lookup.target_of(part, state, alive, place, aim, bits[1])
    sees_habit = policies.adapting and noticed(state, place)
    if sees_habit and unit(draw(dice)[0]) < state.adapt[seat]:
        reply = answer(policies.edges, state, place, barred_for(state, seat))
        if reply != NOBODY:
            return reply, target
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
    """From the mix for this position. `memory` is the duel solver's."""
    mine = state.spare[place]
    if part == lookup.DUEL:
        part_at, aims = layout.duel_at, 1
        position = lookup.duel_position(layout, mine, state.spare[1 - place])
        if not plain:
            position = position * layout.memories + memory
    elif part == lookup.TRIO:
        part_at, aims = layout.trio_at, lookup.TRIO_AIMS
        following = state.spare[np.uint64(lookup.trio_target(place, 0))]
        previous = state.spare[np.uint64(lookup.trio_target(place, 1))]
        position = lookup.trio_position(layout, mine, following, previous)
    elif part == lookup.QUARTET:
        part_at, aims = layout.quartet_at, lookup.QUARTET_AIMS
        low, middle, high = lookup.other_three(state, place)
        position = lookup.quartet_position(layout, mine, low >> 2, middle >> 2, high >> 2)
    else:
        part_at, aims = layout.crowd_at, lookup.CROWD_AIMS
        position = lookup.crowd_position_at(layout, state, alive, place)
    first = part_at + position * aims * setup.choices
    return from_mix(
        setup.cells, setup.choices, state, state.seat[place], first, aims, plain, bits, dice
    )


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
