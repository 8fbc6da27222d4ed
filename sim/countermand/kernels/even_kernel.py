"""Games of Countermand on the even table, where a turn is one spin and a little arithmetic."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import CAUGHT, FLIPPED, GAVE_BACK, NO_CARD, PAID
from sim.countermand.kernels.turns import (
    ENDLESS,
    Spins,
    count_result,
    is_daring,
    keeps_going,
    may_check_endless,
    never_tries,
    note_flip,
    note_turn,
    penalty_shown,
    planned_tries,
    show_turn,
    spin,
)
from sim.countermand.rules import (
    MOVER_WINS,
    PLAY_ON,
    SAME_MOMENT,
    Moment,
    Rules,
    Settled,
    even_flips,
    first_mover,
    goal_in,
    last_turn,
    settle,
    wins_at_spin,
)
from sim.engine.counting import Batch, Counts, Log, watched
from sim.jit.compiling import kernel, step
from sim.jit.scripting.calling import Memories, forget_everything
from sim.jit.streams import ALL_BITS, COIN, SCRIPTS, Bits, Stream, draw, open_stream, stream_key

CHECK_EVERY = 256  # turns between looks for a game that cannot end

# What a turn comes to, worked out once by the rules for every spin and number of cards held.
OUTCOME = np.dtype([("passed", "u1"), ("flips", "u1"), ("caught", "u1"), ("needs_care", "u1")])
# A cell of the spin table, in brief. The game's clock counts each spin as its cell's mean.
BRIEF = np.dtype([("outcomes_at", "u4"), ("seconds", "f4")])


class Setup(NamedTuple):
    """What every game of a match shares. Only `tabulate` writes to it."""

    rules: Rules
    spins: Spins
    quotas: NDArray[Any]
    outcomes: NDArray[Any]  # [1 + seat, spin in half flips; held], flat
    briefs: NDArray[Any]
    scripted: bool
    early_turns: int  # those that differ by more than `outcomes` knows; perhaps all
    stops_early: bool  # a game that cannot end


class Seats(NamedTuple):
    """What play overwrites. Each batch has its own."""

    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories


class Position(NamedTuple):
    """Before a turn, whose coin is already spun."""

    seat: int
    held: int
    spin: Bits
    totals: tuple[int, float, int, int]  # turns, seconds of spinning, flips and catches so far


@kernel
def tabulate(setup: Setup, players: NDArray[Any]) -> None:
    """Fill `outcomes`, and point each cell of the spin table at its row there."""
    rules, spins, counts = setup.rules, setup.spins, setup.rules.cards + 1
    for outcome in setup.outcomes:  # row 0 stays so, for cells that straddle the end of a flip
        outcome.needs_care = True
    for seat in range(2):
        first_row = 1 + 2 * seat * counts
        player = players[seat]
        if setup.early_turns < last_turn(rules):
            _tabulate_seat(setup, player, first_row)
        for index in range(spins.first[seat], spins.first[seat] + spins.sizes[seat]):
            cell, brief = spins.cells[index], setup.briefs[index]
            least = _half_flips(rules, cell.start * player.flip_rate)
            most = _half_flips(rules, (cell.start + cell.rise * ALL_BITS) * player.flip_rate)
            brief.seconds = cell.start + cell.rise * ALL_BITS / 2
            brief.outcomes_at = (first_row + least) * counts if least == most else 0


@step
def _tabulate_seat(setup: Setup, player: Any, first_row: int) -> None:
    rules, counts, turn = setup.rules, setup.rules.cards + 1, setup.early_turns + 1
    goal = goal_in(rules, turn)
    for held in range(counts - goal, goal):
        now = Moment(turn, held, 0)
        daring = is_daring(rules, player, now)
        tries = planned_tries(rules, setup.quotas, player, now, goal, daring)
        for halves in range(2 * counts):
            landed, caught = even_flips(tries, halves / 2)
            settled = settle(rules, now, goal, landed, caught, 1)
            outcome = setup.outcomes[(first_row + halves) * counts + held]
            outcome.passed = rules.cards - settled.held
            outcome.needs_care = settled.ending != PLAY_ON
            outcome.flips, outcome.caught = landed + caught * rules.caught_card_counts, caught


@step
def _half_flips(rules: Rules, spin_in_flips: float) -> int:
    complete, caught = even_flips(rules.cards, spin_in_flips)
    return 2 * complete + caught


@kernel
def play_games(setup: Setup, seats: Seats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, players, sight = setup.rules, seats.players, seats.sights[0]
    early_turns = rules.max_turns if watched(log) else setup.early_turns
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        first = first_mover(rules, players[0].height, players[1].height, draw(coin)[0] & 1)
        if setup.scripted:
            sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
            forget_everything(seats.memories)
        seat, held, totals, recent_catches = first, rules.start, (0, 0.0, 0, 0), 0
        caught_before = they_were_caught = 0  # kept up only where no turn is looked up
        while True:
            position = Position(seat, held, draw(coin)[0], totals)
            if totals[0] >= early_turns:
                position = _look_up_turns(setup, position, coin)
            seat, held, bits, (turn, spinning, flips, catches) = position
            turn, player = turn + 1, players[seat]
            now, goal = Moment(turn, held, caught_before), goal_in(rules, turn)
            if wins_at_spin(rules, now, goal):
                if watched(log):
                    note_turn(log, seat, held, goal, math.inf, 0.0)
                ending, totals = MOVER_WINS, (turn, spinning, flips, catches)
                break
            brief = setup.briefs[spin(setup.spins, seat, bits)[0]]
            whole_spin = 1.0 * brief.seconds
            if turn > early_turns and brief.outcomes_at and not rules.caught_card_counts:
                exact_spin = _spin_like(rules, brief, player)
            else:
                exact_spin = spin(setup.spins, seat, bits)[1]
            stop = exact_spin * (rules.first_turn if turn == 1 else 1.0)
            daring = is_daring(rules, player, now)
            tries = planned_tries(rules, setup.quotas, player, now, goal, daring)
            if setup.scripted:
                show_turn(sight, rules, seat, player, now, goal, recent_catches & 2 > 0)
                tries = _scripted_flips(rules, player, sight, tries, stop)
            landed, caught = even_flips(tries, stop * player.flip_rate)
            settled = settle(rules, now, goal, landed, caught, 1)
            held, ending = settled.held, settled.ending
            recent_catches = recent_catches << 1 | caught
            if watched(log):
                _write_down(log, player, landed, caught, settled)
                entry = note_turn(log, seat, held, goal, math.inf, stop)
                entry.penalty, entry.hands = penalty_shown(rules, now, landed, caught, ending), 1
            if ending == MOVER_WINS and not rules.clean_win:
                whole_spin = exact_spin - max(stop - (landed + caught) * player.flip_time, 0.0)
            flips += landed + caught * rules.caught_card_counts
            totals = (turn, spinning + whole_spin, flips, catches + caught)
            if may_check_endless(rules, turn, CHECK_EVERY) and ending == PLAY_ON:
                ending = ENDLESS if _nobody_tries(setup, players, turn, seat, held) else PLAY_ON
            if ending != PLAY_ON or turn == last_turn(rules):
                break
            seat, held = 1 - seat, rules.cards - held
            caught_before, they_were_caught = they_were_caught, caught_before + caught
        count_result(counts, rules, ending, first, held, totals)


@step
def _spin_like(rules: Rules, brief: Any, player: Any) -> float:
    """A spin that holds as many flips as any in that cell. It saves a slow read of the cell."""
    counts = np.uint32(rules.cards + 1)
    halves = np.int64(brief.outcomes_at // counts) - 1
    if halves >= 2 * (rules.cards + 1):  # one of p2's rows
        halves -= 2 * (rules.cards + 1)
    return halves / 2 * player.flip_time


@step
def _look_up_turns(setup: Setup, position: Position, coin: Stream) -> Position:
    """Go through turns by the table, up to one that may end the game or is due a check."""
    seat, held, bits, (turn, spun_before, flips, catches) = position
    spinning = 0.0  # a sum of its own, which LLVM can keep in a register
    until = min(last_turn(setup.rules) - 1, turn | (CHECK_EVERY - 1))
    while turn < until:
        brief = setup.briefs[spin(setup.spins, seat, bits)[0]]
        outcome = setup.outcomes[np.uint64(brief.outcomes_at + held)]
        if outcome.needs_care:
            break
        turn, spinning = turn + 1, spinning + brief.seconds
        flips, catches = flips + outcome.flips, catches + outcome.caught
        seat, held, bits = 1 - seat, outcome.passed, draw(coin)[0]
    return Position(seat, held, bits, (turn, spun_before + spinning, flips, catches))


@step
def _scripted_flips(rules: Rules, player: Any, sight: Any, most: int, stop: float) -> int:
    """The flips tried. A script is not asked once the coin has stopped. Overwrites `last_spin`."""
    tries = 0 if player.keep_going_at else most
    while tries < most and tries + SAME_MOMENT < stop * player.flip_rate:
        if not keeps_going(rules, player, sight, tries, tries * player.flip_time, math.inf):
            break
        tries += 1
    sight.last_spin = stop
    return tries


@step
def _nobody_tries(setup: Setup, players: NDArray[Any], turn: int, seat: int, held: int) -> bool:
    theirs = setup.rules.cards - held
    return (
        setup.stops_early
        and never_tries(setup.quotas, players[seat], turn, held)
        and never_tries(setup.quotas, players[1 - seat], turn, theirs)
        and max(held, theirs) < goal_in(setup.rules, turn)
    )


@step
def _write_down(log: Log, player: Any, landed: int, caught: int, settled: Settled) -> None:
    for flip in range(landed + caught):
        start, kind = flip * player.flip_time, FLIPPED if flip < landed else CAUGHT
        note_flip(log, kind, NO_CARD, 0, start, start + player.flip_time)
    for _ in range(settled.given_back):
        note_flip(log, GAVE_BACK, NO_CARD, 0, 0.0, 0.0)
    for _ in range(settled.paid):
        note_flip(log, PAID, NO_CARD, 0, 0.0, 0.0)
