"""Games of Countermand at the real table: turn after turn, and the cards that are handed over."""

import math
from typing import Any

from numpy.typing import NDArray

from sim.countermand.kernels.real_set_up import RealSeats, RealSetup, set_up, side_of
from sim.countermand.kernels.real_turn import Mover, race_the_coin, spin_coin, toss_ahead
from sim.countermand.kernels.state import (
    BLOCK,
    GAVE_BACK,
    PAID,
    STANDS,
    STRONG,
    WEAK,
)
from sim.countermand.kernels.turns import (
    ENDLESS,
    count_result,
    is_daring,
    may_check_endless,
    never_tries,
    note_flip,
    note_turn,
    penalty_shown,
    planned_tries,
    show_turn,
)
from sim.countermand.rules import (
    AT_RANDOM,
    MOVER_WINS,
    OPPONENT,
    PLAY_ON,
    Moment,
    Rules,
    Settled,
    goal_in,
    hands_allowed,
    last_turn,
    settle,
    wins_at_spin,
)
from sim.countermand.table.body import (
    NEVER,
    move_to,
)
from sim.countermand.table.stands import best_stand, plan_walk
from sim.engine.counting import Batch, Counts, Log, watched
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.lanes import least_key, turn_over
from sim.jit.scripting.calling import forget_everything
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
        held, spinning, share = rules.start, 0.0, rules.first_turn
        toss = toss_ahead(setup.spins, seat, coin)
        turn = flips = catches = recent_catches = caught_before = they_were_caught = 0
        while True:
            turn += 1
            player, hands = seats.players[seat], seats.hands[seat]
            now, goal = Moment(turn, held, caught_before), goal_in(rules, turn)
            if wins_at_spin(rules, now, goal):
                if watched(log):
                    note_turn(log, seat, held, goal, math.inf, 0.0).spot = STANDS + seat
                ending = MOVER_WINS
                break
            spin = spin_coin(setup.spins, setup.sounds, seat, player, share, toss, coin)
            toss = toss_ahead(setup.spins, 1 - seat, coin)
            forgot = player.forget > 0 and unit(draw(dice)[0]) < player.forget
            believed = Moment(turn, rules.cards - held, caught_before) if forgot else now
            side = side_of(seat if forgot else 1 - seat)
            in_use = min(int(player.hands), hands_allowed(rules, now))
            targets = rules.cards - believed.held
            spot = _take_place(table, sides, seat, player, hands, in_use, side)
            if player.far_cards and targets - player.far_cards <= player.flips_before_walk:
                plan_walk(table, sides, side, seat, player, hands[STRONG], hands[WEAK])
            strong_shoulder = hands[STRONG].shoulder
            daring = is_daring(rules, player, believed)
            tries = planned_tries(rules, quotas, player, believed, goal, daring)
            if player.keep_going_at:
                show_turn(sight, rules, seat, player, now, goal, recent_catches & 2 > 0)
            mover = Mover(seat, player, hands, side, targets, tries, daring)
            # Inlined twice, so that LLVM can trim the copy for the usual turn.
            if player.keep_going_at or watched(log) or table.stride > BLOCK:
                done = race_the_coin(rules, table, sides, mover, spin, False, sight, dice, log)
            else:
                done = race_the_coin(rules, table, sides, mover, spin, True, sight, dice, log)
            landed, caught, last_release = done
            settled = settle(rules, now, goal, landed, caught, -1 if forgot else 1)
            held, ending = settled.held, settled.ending
            if settled.given_back + settled.paid:
                _hand_over(rules, table, sides, seat, strong_shoulder, settled, dice, log)
            flips += landed + caught * rules.caught_card_counts
            catches += caught > 0
            recent_catches, sight.last_spin = recent_catches << 1 | (caught > 0), spin.stop
            if watched(log):
                entry = note_turn(log, seat, held, goal, spin.rattle_from, spin.stop)
                entry.forgot, entry.dud, entry.spot, entry.hands = forgot, spin.dud, spot, in_use
                entry.penalty = penalty_shown(rules, now, landed, caught, ending)
            spinning += spin.whole
            if ending == MOVER_WINS and not rules.clean_win and not caught:
                spinning -= spin.stop - last_release
            is_due = ending == PLAY_ON and may_check_endless(rules, turn, CHECK_EVERY)
            if (
                is_due
                and setup.stops_early
                and _cannot_end(rules, quotas, seats.players, sides, turn)
            ):
                ending = ENDLESS
            if ending != PLAY_ON or turn == last_turn(rules):
                break
            seat, held, share = 1 - seat, rules.cards - held, 1.0
            caught_before, they_were_caught = they_were_caught, caught_before + (caught > 0)
        count_result(counts, rules, ending, first, held, (turn, spinning, flips, catches))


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
        never_starts = player.deadline <= player.delay and player.dares < 0
        idle &= (stuck or never_starts or never_tries(quotas, player, turn, held)) and held < goal
        shut_out &= rules.penalty.number == 0 and rules.cards - past_reach < goal
    return idle or shut_out
