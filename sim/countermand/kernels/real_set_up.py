"""Before a game at the real table: who plays, who goes first, and how the cards lie."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.real_turn import Sounds
from sim.countermand.kernels.state import (
    DEALT,
    PERSON,
    SHUFFLED,
    STRONG,
    WEAK,
)
from sim.countermand.kernels.turns import (
    Spins,
)
from sim.countermand.rules import (
    Rules,
    first_mover,
)
from sim.countermand.table.body import (
    Crowd,
    draw_form,
    draw_person,
    is_drawn,
    sit_down,
)
from sim.engine.counting import Log, next_entry, watched
from sim.jit.branchless import choose
from sim.jit.compiling import rare_step, step
from sim.jit.scripting.calling import Memories
from sim.jit.streams import (
    Stream,
    below,
    draw,
    open_stream,
)


class RealSetup(NamedTuple):
    """What every game of a match shares, and none writes to."""

    rules: Rules
    spins: Spins
    quotas: NDArray[Any]
    sounds: Sounds
    crowd: Crowd
    tables: NDArray[Any]
    stops_early: bool  # a game that cannot end


class RealSeats(NamedTuple):
    """What play overwrites. Each batch has its own."""

    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories
    hands: NDArray[Any]  # [seat, STRONG or WEAK]
    sides: NDArray[np.uint16]  # [card]: `side_of` of the seat that owns it


@step
def side_of(seat: int) -> int:
    """What a seat's cards show. All bits or none, so that it can mask a key."""
    return 0xFFFF * seat


@step
def set_up(setup: RealSetup, seats: RealSeats, new_batch: bool, stream: Stream, log: Log) -> int:
    """Seat the players and lay the cards. Returns who moves first."""
    rules, table, players = setup.rules, setup.tables[0], seats.players
    for seat in range(2):
        person = open_stream(
            np.uint64(draw(stream)[0]) << np.uint64(32) | np.uint64(draw(stream)[1])
        )
        player, hands = players[seat], seats.hands[seat]
        if is_drawn(player):
            draw_person(player, setup.crowd, person)
        if player.form > 0:
            draw_form(player, person)
        if is_drawn(player) or player.form > 0 or new_batch:
            sit_down(table, seat, player, hands[STRONG], hands[WEAK])
    first = first_mover(rules, players[0].height, players[1].height, draw(stream)[0] & 1)
    _lay_cards(rules, table, seats.sides, first, stream)
    if rules.second_chooses and 2 * rules.start == rules.cards:
        _choose_orientation(rules, seats.sides, 1 - first, players[1 - first])
    if watched(log):
        _note_set_up(log, rules, players, seats.sides)
    return first


@step
def _lay_cards(rules: Rules, table: Any, sides: Any, first: int, stream: Stream) -> None:
    due = rules.start
    for card in range(rules.cards):
        owner = table.layout[first, card]
        if owner == SHUFFLED:  # selection sampling: every choice of `start` cards is as likely
            to_first = below(draw(stream)[0], rules.cards - card) < due
            owner, due = choose(to_first, first, 1 - first), due - to_first
        sides[card] = side_of(owner)


@step
def _choose_orientation(rules: Rules, sides: Any, seat: int, player: Any) -> None:
    saved_by_swapping = 0.0
    for card in range(rules.cards):
        sign = choose(sides[card] == side_of(seat), -1, 1)
        saved_by_swapping += sign * player.effort[card]
    if saved_by_swapping > 1e-5:  # less is rounding, in a tie
        for card in range(rules.cards):
            sides[card] ^= side_of(1)


@rare_step
def _note_set_up(log: Log, rules: Rules, players: NDArray[Any], sides: Any) -> None:
    for seat in range(2):
        entry, player = next_entry(log), players[seat]
        entry.kind, entry.height, entry.reach = PERSON, player.height, player.reach
        entry.arm, entry.end = player.left_handed, player.flip_time * player.slowness
        entry.slowness = player.slowness
    for card in range(rules.cards):
        entry = next_entry(log)
        entry.kind, entry.card, entry.seat = DEALT, card, sides[card] == side_of(1)
