"""Games of Countermand on the even table, where a turn is one spin and a little arithmetic."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.even_memo import (
    UNKNOWN,
    Memo,
    TurnOutcome,
    is_steady,
    may_keep,
    packed,
    place_of,
    unpacked,
)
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
    TIE,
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
from sim.jit.branchless import seldom
from sim.jit.compiling import kernel, step
from sim.jit.scripting.calling import Memories, forget_everything
from sim.jit.streams import COIN, SCRIPTS, Bits, Stream, draw, open_stream, stream_key

CHECK_EVERY = 256  # turns between looks for a game that cannot end
WINS_AT_SPIN = TIE + 1  # an ending, beside those of `rules`


class EvenSetup(NamedTuple):
    """What every game of a match shares. Only the memo is written to."""

    rules: Rules
    spins: Spins
    quotas: NDArray[Any]
    memo: Memo
    scripted: bool
    stops_early: bool  # a game that cannot end


class EvenSeats(NamedTuple):
    """What play overwrites. Each batch has its own."""

    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories


class Position(NamedTuple):
    """A turn whose coin has been spun."""

    seat: int
    now: Moment
    they_were_caught: int  # the opponent's `caught_before`
    spin: Bits
    spinning: float  # seconds, before this turn
    flips: int


@kernel
def play_games(setup: EvenSetup, seats: EvenSeats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, memo, players, sight = setup.rules, setup.memo, seats.players, seats.sights[0]
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        first = first_mover(rules, players[0].height, players[1].height, draw(coin)[0] & 1)
        if setup.scripted:
            sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
            forget_everything(seats.memories)
        position = Position(first, Moment(1, rules.start, 0), 0, draw(coin)[0], 0.0, 0)
        recent_catches = 0  # for scripts, whose turns are never looked up
        while True:
            if is_steady(memo, position.now.turn):  # inlined twice, so that LLVM can trim this copy
                position, known = _look_up_turns(setup, position, True, coin)
            else:
                position, known = _look_up_turns(setup, position, False, coin)
            seat, now = position.seat, position.now
            brief = _brief_of(setup, position)
            if known == UNKNOWN:
                seldom()
                known = packed(_play_turn(setup, seats, position, recent_catches & 2 > 0, log))
                if may_keep(memo, brief, now):
                    memo.outcomes[place_of(memo, brief, now, False)] = known
            outcome = unpacked(known)
            ending, recent_catches = outcome.ending, recent_catches << 1 | outcome.caught
            held = rules.cards - outcome.passed
            is_due = ending == PLAY_ON and may_check_endless(rules, now.turn, CHECK_EVERY)
            if is_due and _nobody_tries(setup, players, now.turn, seat, held):
                ending = ENDLESS
            if ending != PLAY_ON or now.turn == last_turn(rules):
                break
            position = _next_turn(position, outcome, brief, coin)

        totals = (
            now.turn,
            position.spinning + _last_spin(setup, players[seat], position, outcome),
            position.flips + outcome.flips,
            now.caught_before + position.they_were_caught + outcome.caught,
        )
        if ending == WINS_AT_SPIN:
            ending = MOVER_WINS
        count_result(counts, rules, ending, first, held, totals)


@step
def _brief_of(setup: EvenSetup, position: Position) -> Any:
    return setup.memo.briefs[spin(setup.spins, position.seat, position.spin)[0]]


@step
def _look_up_turns(
    setup: EvenSetup, position: Position, steady: bool, coin: Stream
) -> tuple[Position, int]:
    """Go on to a turn that is unknown, may end the game or is due a check. With its outcome."""
    until = min(last_turn(setup.rules), (position.now.turn - 1 | CHECK_EVERY - 1) + 1)
    while True:
        brief = _brief_of(setup, position)
        known: Any = np.int64(
            setup.memo.outcomes[place_of(setup.memo, brief, position.now, steady)]
        )
        outcome = unpacked(known)
        if known == UNKNOWN or outcome.ending != PLAY_ON or position.now.turn == until:
            return position, known
        position = _next_turn(position, outcome, brief, coin)


@step
def _next_turn(position: Position, outcome: TurnOutcome, brief: Any, coin: Stream) -> Position:
    now = position.now
    return Position(
        1 - position.seat,
        Moment(now.turn + 1, outcome.passed, position.they_were_caught),
        now.caught_before + outcome.caught,
        draw(coin)[0],
        position.spinning + brief.seconds,
        position.flips + outcome.flips,
    )


@step
def _stop_of(rules: Rules, turn: int, whole_spin: float) -> float:
    return whole_spin * rules.first_turn if turn == 1 else whole_spin


@step
def _play_turn(
    setup: EvenSetup, seats: EvenSeats, position: Position, was_caught: bool, log: Log
) -> TurnOutcome:
    rules, seat, now = setup.rules, position.seat, position.now
    player, goal = seats.players[seat], goal_in(rules, now.turn)
    if wins_at_spin(rules, now, goal):
        if watched(log):
            note_turn(log, seat, now.held, goal, math.inf, 0.0)
        return TurnOutcome(rules.cards - now.held, 0, 0, WINS_AT_SPIN)
    stop = _stop_of(rules, now.turn, spin(setup.spins, seat, position.spin)[1])
    tries = planned_tries(rules, setup.quotas, player, now, goal, is_daring(rules, player, now))
    if setup.scripted:
        show_turn(seats.sights[0], rules, seat, player, now, goal, was_caught)
        tries = _scripted_flips(rules, player, seats.sights[0], tries, stop)
    landed, caught = even_flips(tries, stop * player.flip_rate)
    settled = settle(rules, now, goal, landed, caught, 1)
    if watched(log):
        _write_down(log, player, landed, caught, settled)
        entry = note_turn(log, seat, settled.held, goal, math.inf, stop)
        entry.penalty, entry.hands = penalty_shown(rules, now, landed, caught, settled.ending), 1
    flips = landed + caught * rules.caught_card_counts
    return TurnOutcome(rules.cards - settled.held, flips, caught, settled.ending)


@step
def _last_spin(setup: EvenSetup, player: Any, position: Position, outcome: TurnOutcome) -> float:
    """The seconds that count of a game's last spin. An instant win does not wait for the coin."""
    rules, turn = setup.rules, position.now.turn
    if outcome.ending == WINS_AT_SPIN:
        return 0.0
    if outcome.ending != MOVER_WINS or rules.clean_win:
        return 1.0 * _brief_of(setup, position).seconds
    if turn > 1 and not outcome.caught:  # as below, but it spares a slow read of the spin's cell
        return outcome.flips * player.flip_time
    whole_spin = spin(setup.spins, position.seat, position.spin)[1]
    begun = outcome.flips if rules.caught_card_counts else outcome.flips + outcome.caught
    return whole_spin - max(_stop_of(rules, turn, whole_spin) - begun * player.flip_time, 0.0)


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
def _nobody_tries(setup: EvenSetup, players: NDArray[Any], turn: int, seat: int, held: int) -> bool:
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
