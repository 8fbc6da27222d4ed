"""Games of Countermand at the real table: the set-up, the turns and the penalties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.real_turn import Mover, Sounds, race_the_coin, spin_coin
from sim.countermand.kernels.state import BLOCK, DEALT, PAID, PERSON, SHUFFLED, STRONG
from sim.countermand.kernels.turns import (
    ENDLESS,
    Spins,
    count_result,
    may_check_endless,
    never_tries,
    note_flip,
    note_turn,
    planned_tries,
    show_turn,
)
from sim.countermand.rules import (
    AT_RANDOM,
    MOVER_WINS,
    OPPONENT,
    PLAY_ON,
    Rules,
    first_mover,
    last_turn,
    settle,
)
from sim.countermand.table.body import NEVER, Crowd, draw_person, is_drawn, sit_down
from sim.engine.counting import Batch, Counts, Log, next_entry, watched
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.scripting.calling import Memories, forget_everything
from sim.jit.streams import (
    COIN,
    PLAYERS,
    SCRIPTS,
    SETUP,
    Stream,
    below,
    draw,
    open_stream,
    stream_key,
    unit,
)

CHECK_EVERY = 32  # turns between looks for a game that cannot end
AWAY = 2  # in `Seats.hands`, after the two seats


class Setup(NamedTuple):
    rules: Rules
    spins: Spins
    tries: NDArray[Any]
    sounds: Sounds
    crowd: Crowd
    tables: NDArray[Any]


class Seats(NamedTuple):
    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories
    hands: NDArray[Any]  # [seat or AWAY, STRONG or WEAK]
    sides: NDArray[np.uint16]  # [card]: `_side` of the seat that owns it


@step
def _side(seat: int) -> int:
    return 0xFFFF * seat


@kernel
def play_games(setup: Setup, seats: Seats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, table, sides, sight = setup.rules, setup.tables[0], seats.sides, seats.sights[0]
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        dice = open_stream(stream_key(batch.seed, game, PLAYERS))
        sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
        forget_everything(seats.memories)
        before_play = open_stream(stream_key(batch.seed, game, SETUP))
        first = seat = _set_up(setup, seats, game == batch.first, before_play, log)
        held, share, spinning = rules.start, rules.first_turn, 0.0
        turn = flips = catches = recent_catches = 0
        while True:
            turn += 1
            player = seats.players[seat]
            spin = spin_coin(setup.spins, setup.sounds, seat, player, share, coin)
            forgot = player.forget > 0 and unit(draw(dice)[0]) < player.forget
            believed = rules.cards - held if forgot else held  # theirs, as they see it
            tries = planned_tries(setup.tries, player, turn, believed)
            if player.keep_going_at:
                show_turn(sight, rules, seat, player, turn, held, recent_catches & 2 > 0)
            side = _side(seat if forgot else 1 - seat)
            mover = Mover(seat, player, seats.hands[seat], seats.hands[AWAY], side, tries)
            # Inlined twice, so that LLVM can trim the copy for the usual turn.
            if player.keep_going_at or watched(log) or table.stride > BLOCK:
                done = race_the_coin(rules, table, sides, mover, spin, False, sight, dice, log)
            else:
                done = race_the_coin(rules, table, sides, mover, spin, True, sight, dice, log)
            landed, caught, last_release = done
            held, paid, ending = settle(rules, held, landed, caught, -1 if forgot else 1)
            if paid:
                _pay(rules, table, sides, mover, paid, held, dice, log)
            flips += landed + caught * rules.caught_card_counts
            catches += caught > 0
            recent_catches, sight.last_spin = recent_catches << 1 | (caught > 0), spin.stop
            if watched(log):
                entry = note_turn(log, seat, held, spin.rattle_from, spin.stop)
                entry.forgot, entry.dud = forgot, spin.dud
            spinning += spin.whole
            if ending == MOVER_WINS and not rules.clean_win and not caught:
                spinning -= spin.stop - last_release
            if may_check_endless(rules, turn, CHECK_EVERY) and _cannot_end(
                rules, setup.tries, seats.players, sides, turn
            ):
                ending = ending or ENDLESS
            if ending != PLAY_ON or turn == last_turn(rules):
                break
            seat, held, share = 1 - seat, rules.cards - held, 1.0
        count_result(counts, rules, ending, first, held, (turn, spinning, flips, catches))


@step
def _set_up(setup: Setup, seats: Seats, new_batch: bool, stream: Stream, log: Log) -> int:
    """Seat the players and lay the cards. Returns who moves first."""
    rules, table, players = setup.rules, setup.tables[0], seats.players
    for seat in range(2):
        person = open_stream(
            np.uint64(draw(stream)[0]) << np.uint64(32) | np.uint64(draw(stream)[1])
        )
        if is_drawn(players[seat]):
            draw_person(players[seat], setup.crowd, person)
        if is_drawn(players[seat]) or new_batch:
            sit_down(table, seat, players[seat], seats.hands[seat])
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
            owner, due = first ^ 1 ^ to_first, due - to_first
        sides[card] = _side(owner)


@step
def _choose_orientation(rules: Rules, sides: Any, seat: int, player: Any) -> None:
    saved_by_swapping = 0.0
    for card in range(rules.cards):
        saved_by_swapping += player.effort[card] * (1 - 2 * (sides[card] == _side(seat)))
    if saved_by_swapping > 1e-5:  # less is rounding, in a tie
        for card in range(rules.cards):
            sides[card] ^= _side(1)


@step
def _pay(
    rules: Rules, table: Any, sides: Any, mover: Mover, due: int, kept: int, dice: Stream, log: Log
) -> None:
    """The offender gives the cards that are easiest to win back; the opponent takes the hardest."""
    rank, onward = (rules.cards - 1, -1) if rules.penalty_picker == OPPONENT else (0, 1)
    own = due + kept
    while due:
        card = table.by_ease[mover.seat, mover.hands[STRONG].arm, rank]
        if sides[card] == _side(mover.seat):
            if rules.penalty_picker != AT_RANDOM or below(draw(dice)[0], own) < due:
                sides[card] ^= _side(1)
                due -= 1
                if watched(log):
                    note_flip(log, PAID, card, 0, 0.0, 0.0)
            own -= 1
        rank += onward


@rare_step
def _cannot_end(rules: Rules, tries: Any, players: NDArray[Any], sides: Any, turn: int) -> bool:
    """Whether neither player will ever flip again, or each is shut out by cards past reach."""
    if players[0].forget > 0 or players[1].forget > 0:
        return False
    idle = shut_out = True
    for seat in range(2):
        player, held, past_reach = players[seat], 0, 0
        for card in range(rules.cards):
            held += sides[card] == _side(seat)
            past_reach += sides[card] != _side(seat) and player.effort[card] >= NEVER
        stuck = held + past_reach == rules.cards
        idle &= stuck or never_tries(tries, player, turn, held) or player.deadline <= player.delay
        idle &= held < rules.win_at
        shut_out &= rules.penalty == 0 and rules.cards - past_reach < rules.win_at
    return idle or shut_out


@rare_step
def _note_set_up(log: Log, rules: Rules, players: NDArray[Any], sides: Any) -> None:
    for seat in range(2):
        entry, player = next_entry(log), players[seat]
        entry.kind, entry.height, entry.reach = PERSON, player.height, player.reach
        entry.arm, entry.end = player.left_handed, player.flip_time
    for card in range(rules.cards):
        entry = next_entry(log)
        entry.kind, entry.card, entry.seat = DEALT, card, sides[card] == _side(1)
