"""Games of Countermand at the real table: the set-up, then turn after turn."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.body import (
    NEVER,
    Crowd,
    best_stand,
    draw_form,
    draw_person,
    is_drawn,
    move_to,
    plan_walk,
    sit_down,
)
from sim.countermand.kernels.real_turn import Mover, Sounds, race_the_coin, spin_coin, toss_ahead
from sim.countermand.kernels.state import DEALT, GAVE_BACK, PAID, PERSON, SHUFFLED, STRONG, WEAK
from sim.countermand.kernels.turns import (
    NO_TOTALS,
    Spins,
    add_turn,
    count_result,
    is_daring,
    may_check_endless,
    never_tries,
    note_flip,
    note_turn,
    penalty_shown,
    planned_deadline,
    planned_tries,
    show_turn,
)
from sim.countermand.rules import (
    AT_RANDOM,
    DUD,
    MOVER_WINS,
    OPPONENT,
    PLAY_ON,
    WARNED,
    Moment,
    Played,
    Rules,
    Settled,
    first_mover,
    fresh_moment,
    goal_in,
    hands_allowed,
    last_turn,
    next_moment,
    outcome_of,
    settle,
    win_at_spin,
    wins_at_spin,
)
from sim.engine.counting import Batch, Counts, Log, next_entry, watched
from sim.jit.branchless import choose
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.lanes import BLOCK, STANDS, least_key, turn_over
from sim.jit.script_calls import Memories, forget_everything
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


CHECK_EVERY = 32  # turns between looks for a game that cannot end


@kernel
def play_games(setup: RealSetup, seats: RealSeats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, table, sides, sight = setup.rules, setup.tables[0], seats.sides, seats.sights[0]
    quotas = setup.quotas
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        dice = open_stream(stream_key(batch.seed, game, PLAYERS))
        sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
        forget_everything(seats.memories)
        before_play = open_stream(stream_key(batch.seed, game, SETUP))
        first = seat = set_up(setup, seats, game == batch.first, before_play, log)
        now, totals = fresh_moment(1, rules.start), NO_TOTALS
        spinning, share, unwarned_catches, endless = 0.0, rules.first_turn, 0, False
        toss = toss_ahead(setup.spins, seat, coin)
        while True:
            player, hands, goal = seats.players[seat], seats.hands[seat], goal_in(rules, now.turn)
            if wins_at_spin(rules, now, goal):
                if watched(log):
                    note_turn(log, seat, now.held, goal, math.inf, 0.0).spot = STANDS + seat
                outcome = win_at_spin(rules, now)
                break
            spin = spin_coin(setup.spins, setup.sounds, seat, player, share, toss, coin)
            toss = toss_ahead(setup.spins, 1 - seat, coin)
            forgot = player.forget > 0 and unit(draw(dice)[0]) < player.forget
            targets = now.held if forgot else rules.cards - now.held
            believed = Moment(now.turn, rules.cards - targets, now.mover, now.opponent)
            side = side_of(seat if forgot else 1 - seat)
            in_use = min(int(player.hands), hands_allowed(rules, now))
            spot = _take_place(table, sides, seat, player, hands, in_use, side)
            if player.far_cards and targets - player.far_cards <= player.flips_before_walk:
                plan_walk(table, sides, side, seat, player, hands[STRONG], hands[WEAK])
            strong_shoulder = hands[STRONG].shoulder
            daring = is_daring(rules, player, believed)
            tries = planned_tries(rules, quotas, player, believed, goal, daring)
            deadline = planned_deadline(rules, player, believed, daring)
            listens = player.nerve >= 0 and not daring
            if player.keep_going_at:
                show_turn(sight, rules, seat, player, now, goal)
            mover = Mover(seat, now, player, hands, side, targets, tries, deadline, listens)
            # Inlined twice, so that LLVM can trim the copy for the usual turn.
            if player.keep_going_at or watched(log) or table.stride > BLOCK:
                done = race_the_coin(rules, table, sides, mover, spin, False, sight, dice, log)
            else:
                done = race_the_coin(rules, table, sides, mover, spin, True, sight, dice, log)
            played = Played(done.landed, done.caught, spin.kind, forgot)
            settled = settle(rules, now, goal, played)
            if settled.given_back + settled.paid:
                _hand_over(rules, table, sides, seat, strong_shoulder, settled, dice, log)
            outcome = outcome_of(rules, now, played, settled)
            totals, sight.last_spin = add_turn(totals, outcome), spin.stop
            unwarned_catches += outcome.caught & (spin.kind != WARNED)
            if watched(log):
                entry = note_turn(log, seat, settled.held, goal, spin.rattle_from, spin.stop)
                entry.forgot, entry.dud = forgot, spin.kind == DUD
                entry.spot, entry.hands = spot, in_use
                entry.penalty = penalty_shown(rules, now, played, settled.ending)
            spinning += spin.whole
            if outcome.ending == MOVER_WINS and not rules.clean_win and not outcome.caught:
                spinning -= spin.stop - done.last_release
            if outcome.ending != PLAY_ON:
                break
            if may_check_endless(rules, now.turn, CHECK_EVERY) and setup.stops_early:
                endless = _cannot_end(rules, quotas, seats.players, sides, now.turn)
            if endless or now.turn == last_turn(rules):
                break
            seat, now, share = 1 - seat, next_moment(now, outcome), 1.0
        count_result(
            counts, rules, first, now, outcome, endless, totals, spinning, unwarned_catches
        )


@step
def _take_place(
    table: Any, sides: Any, seat: int, player: Any, hands: Any, in_use: int, side: int
) -> int:
    """Before the spin: go to the seat, or to the best stand for the cards that show `side`."""
    spot = STANDS + seat
    if player.stands:
        spot = best_stand(table, sides, side, seat, player, in_use)[0]
    if spot != player.spot or in_use != player.hands_in_use:
        move_to(table, player, spot, in_use, hands[STRONG], hands[WEAK])
    return spot


@step
def _hand_over(
    rules: Rules,
    table: Any,
    sides: Any,
    seat: int,
    strong_shoulder: int,
    settled: Settled,
    dice: Stream,
    log: Log,
) -> None:
    """The offender gives the cards that are easiest to win back; the opponent takes the hardest."""
    keys = table.hardest_key if rules.penalty_picker == OPPONENT else table.easiest_key
    row, due = strong_shoulder * table.stride, settled.given_back + settled.paid
    for done in range(due):
        if rules.penalty_picker == AT_RANDOM:
            card = _nth_card(sides, side_of(seat), below(draw(dice)[0], settled.held + due - done))
        else:
            card = least_key(keys, row, table.no_move, sides, side_of(seat), table.stride) & 255
        turn_over(sides, card)
        if watched(log):
            note_flip(log, GAVE_BACK if done < settled.given_back else PAID, card, 0, 0.0, 0.0)


@step
def _nth_card(sides: Any, side: int, skipped: int) -> int:
    """The card that shows `side` after `skipped` others that do."""
    card = -1
    while skipped >= 0:
        card += 1
        skipped -= sides[card] == side
    return card


@rare_step
def _cannot_end(rules: Rules, quotas: Any, players: NDArray[Any], sides: Any, turn: int) -> bool:
    """Whether neither player will ever flip again, or each is shut out by cards past reach."""
    if players[0].forget > 0 or players[1].forget > 0:
        return False
    idle = shut_out = True
    goal = goal_in(rules, turn)
    for seat in range(2):
        player, held, past_reach = players[seat], 0, 0
        for card in range(rules.cards):
            held += sides[card] == side_of(seat)
            past_reach += sides[card] != side_of(seat) and player.effort[card] >= NEVER
        stuck = held + past_reach == rules.cards
        never_starts = player.deadlines[0] <= player.delay and player.dares < 0
        idle &= (stuck or never_starts or never_tries(quotas, player, turn, held)) and held < goal
        shut_out &= rules.penalty.number == 0 and rules.cards - past_reach < goal
    return idle or shut_out
