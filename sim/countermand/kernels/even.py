"""Games of Countermand on the even table, where a turn is one spin and a count of flips.

A turn goes through the rules once, and is then looked up in a cache. Its outcome follows from the
cards held, from the flips that the spin has time for, and from its *stage*: the turn's number and
the mover's earlier catches, as far as either matters. Threads share one cache without a lock, since
all would write the same outcome, in one piece.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.coverage import TURN_CACHE, has_no_memory
from sim.countermand.kernels import turns
from sim.countermand.kernels.state import CAUGHT, FLIPPED, GAVE_BACK, NO_CARD, PAID
from sim.countermand.kernels.turns import Spins, Totals
from sim.countermand.rules import (
    ABRUPT,
    MOVER_WINS,
    PLAY_ON,
    SAME_MOMENT,
    Moment,
    Outcome,
    Played,
    Rules,
    Settled,
    even_flips,
    first_mover,
    flips_begun_by,
    fresh_moment,
    goal_in,
    last_turn,
    next_moment,
    outcome_of,
    settle,
    win_at_spin,
    wins_at_spin,
)
from sim.countermand.settings import NAMES
from sim.countermand.solvers.exact import steady_from
from sim.engine.counting import Batch, Counts, Log, watched
from sim.jit.branchless import kept_whole, seldom
from sim.jit.compiling import kernel, step
from sim.jit.script import Memories, forget_everything
from sim.jit.streams import ALL_BITS, COIN, SCRIPTS, Bits, Stream, draw, open_stream, stream_key

CHECK_EVERY = 256  # turns between looks for a game that cannot end
MOST_OUTCOMES = 4_000_000
UNKNOWN = 0
_KNOWN, _PLAY_ON = 1 << 2, 1 << 3  # flags of a packed outcome
_SUMMED = 0xFF00FF01  # and its unwarned cards, flips and catch

# For a cell of the spin table: where its row of outcomes begins, and its mean length.
CELL_SUMMARY = np.dtype([("row_at", "u4"), ("seconds", "f4")])


class Axis(NamedTuple):
    """How the stages are laid out along one count: of turns, or of catches."""

    last: int  # the stage that all greater counts share
    stride: int
    stored_to: int  # outcomes are stored up to this count,
    stored_from: int = 0  # and from this one


class TurnCache(NamedTuple):
    outcomes: NDArray[np.uint32]  # [catches, turn, row, held], flat
    summaries: NDArray[Any]  # cells that straddle a flip's end get row 0, which is never filled
    turns: Axis
    catches: Axis

    @classmethod
    def blank(cls, cards: int, spins: Spins, flip_rates: tuple[float, float]) -> "TurnCache":
        """A cache that stores nothing. Its strides are the size of a stage."""
        summaries = np.zeros(len(spins.cells), CELL_SUMMARY)
        row_of = np.zeros((2, 2 * cards + 2), np.int64)
        size = _summarise_cells(cards, spins, flip_rates, row_of, summaries)
        nothing = Axis(0, size, -1)
        return cls(np.zeros(size, np.uint32), summaries, nothing, nothing)

    def allocate(self, settings: Settings, steady_plans_from: int) -> "TurnCache":
        """From a blank cache, one sized for every turn and catch count that can change an outcome.

        The plans' quotas stop changing in the turn `steady_plans_from`.
        """
        if not TURN_CACHE.covers(settings):
            return self
        size, turns = self.turns.stride, settings["max_turns"]
        stages = MOST_OUTCOMES // size
        remembering = [settings[key] for key in NAMES if not has_no_memory(settings[key])]
        if any(rule.names & {"turn", "round"} for rule in remembering):
            steady = turns  # `steady_from` tries no catches
        else:
            steady = max(steady_from(settings), steady_plans_from)
        # A spin that is cut short holds other flips than its row says.
        first_stored = 2 if settings["first_turn"] < 1 else 1
        steady = max(steady, first_stored)

        room = math.isqrt(2 * stages) if remembering else stages  # a mover has every other turn
        by_turn = Axis(steady, size, turns, first_stored)
        if steady >= room:
            by_turn = Axis(room, size, room - 1, first_stored)
        by_catch = Axis(0, (by_turn.last + 1) * size, turns)
        if remembering:
            last = min(stages // by_turn.last, turns)
            by_catch = Axis(last, by_catch.stride, last - 1)
        outcomes = np.zeros((by_catch.last + 1) * by_catch.stride, np.uint32)
        return TurnCache(outcomes, self.summaries, by_turn, by_catch)


@kernel
def _summarise_cells(
    cards: int,
    spins: Spins,
    flip_rates: tuple[float, float],
    row_of: NDArray[np.int64],
    summaries: NDArray[Any],
) -> int:
    """Fill `summaries` and `row_of` [seat, half flips]. Returns how many outcomes a stage has.

    A spin's *half flips* are twice the flips that it completes, plus 1 if it catches another. Only
    counts that occur get a row, which keeps those in use close together in memory.
    """
    rows = 1
    for seat in range(2 if spins.first[1] else 1):  # players who are alike share their cells
        for index in range(spins.first[seat], spins.first[seat] + spins.sizes[seat]):
            cell, summary = spins.cells[index], summaries[index]
            least = _half_flips(cards, cell.start * flip_rates[seat])
            most = _half_flips(cards, (cell.start + cell.rise * ALL_BITS) * flip_rates[seat])
            summary.seconds = cell.start + cell.rise * ALL_BITS / 2
            if least == most:
                if not row_of[seat, least]:
                    row_of[seat, least], rows = rows, rows + 1
                summary.row_at = row_of[seat, least] * (cards + 1)
    return rows * (cards + 1)


@step
def _half_flips(cards: int, spin_in_flips: float) -> int:
    complete, caught = even_flips(cards, spin_in_flips)
    return 2 * complete + caught


@step
def is_steady(cache: TurnCache, turn: int) -> bool:
    """Whether this turn and all after it share one stage."""
    return turn >= cache.turns.last and cache.catches.last == 0


@step
def index_of(cache: TurnCache, summary: Any, now: Moment, steady: bool) -> np.uint64:
    """The outcome's index in the cache. `steady` may be true only if the turn `is_steady`."""
    stage_at = cache.turns.last * cache.turns.stride
    if not steady:
        stage_at = min(now.turn, cache.turns.last) * cache.turns.stride
        stage_at += min(now.mover.caught_before, cache.catches.last) * cache.catches.stride
    # Hot loop: `held` comes from the last look-up, so it is added last, to a sum that is ready.
    return np.uint64(kept_whole(stage_at + summary.row_at) + now.held)


@step
def may_store(cache: TurnCache, summary: Any, now: Moment) -> bool:
    return (
        summary.row_at > 0
        and cache.turns.stored_from <= now.turn <= cache.turns.stored_to
        and now.mover.caught_before <= cache.catches.stored_to
    )


@step
def packed(outcome: Outcome) -> int:
    """The unwarned cards come highest, so the greatest of packed outcomes has the most of them."""
    flags = outcome.caught | outcome.paid_penalty << 1 | _KNOWN | outcome.ending << 4
    if outcome.ending == PLAY_ON:
        flags |= _PLAY_ON
    return flags | outcome.flips << 8 | outcome.passed << 16 | outcome.unwarned_cards << 24


@step
def unpacked(bits: int) -> Outcome:
    return Outcome(
        caught=bits & 1 == 1,
        paid_penalty=bits >> 1 & 1 == 1,
        ending=bits >> 4 & 3,
        flips=bits >> 8 & 255,
        passed=bits >> 16 & 255,
        unwarned_cards=bits >> 24,
    )


class EvenSetup(NamedTuple):
    """What every game of a match shares. Only the cache is written to."""

    rules: Rules
    spins: Spins
    quotas: NDArray[Any]
    cache: TurnCache
    scripted: bool
    stops_early: bool  # a game that cannot end


class EvenSeats(NamedTuple):
    """The players' state, which play overwrites. Each batch has its own."""

    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories


class Position(NamedTuple):
    """A turn whose coin has been spun."""

    seat: int
    now: Moment
    spin: Bits
    spinning: float  # seconds, before this turn


@kernel
def play_games(setup: EvenSetup, seats: EvenSeats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, cache, players, sight = setup.rules, setup.cache, seats.players, seats.sights[0]
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        first = first_mover(rules, players[0].height, players[1].height, draw(coin)[0] & 1)
        if setup.scripted:
            sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
            forget_everything(seats.memories)
        position = Position(first, fresh_moment(1, rules.start), draw(coin)[0], 0.0)
        flips = catches = unwarned_cards = worst = 0
        endless = False
        while True:
            # Inlined twice, so that LLVM can trim the copy for steady turns.
            if is_steady(cache, position.now.turn):
                position, known, sums, most = _look_up_turns(setup, position, True, coin)
            else:
                position, known, sums, most = _look_up_turns(setup, position, False, coin)
            seat, now = position.seat, position.now
            summary = _summary_of(setup, position)
            if known == UNKNOWN:
                seldom()
                known = packed(_play_turn(setup, seats, position, log))
                if may_store(cache, summary, now):
                    cache.outcomes[index_of(cache, summary, now, False)] = known
            outcome = unpacked(known)
            catches += (sums & 0xFF) + outcome.caught
            flips += (sums >> 8 & 0xFFFF) + outcome.flips
            unwarned_cards += (sums >> 24) + outcome.unwarned_cards
            worst = max(worst, most, known)
            if outcome.ending != PLAY_ON:
                break
            if turns.may_check_endless(rules, now.turn, CHECK_EVERY):
                held = rules.cards - outcome.passed
                endless = _nobody_tries(setup, players, now.turn, seat, held)
            if endless or now.turn == last_turn(rules):
                break
            position = _next_turn(position, next_moment(now, outcome), summary, coin)

        totals = Totals(
            spinning=position.spinning + _last_spin(setup, players[seat], position, outcome),
            flips=flips,
            catches=catches,
            unwarned_cards=unwarned_cards,
            unwarned_catches=catches,  # nothing rattles here
            worst_unwarned=unpacked(worst).unwarned_cards,
        )
        turns.count_result(counts, rules, first, now, outcome, endless, totals)


@step
def _summary_of(setup: EvenSetup, position: Position) -> Any:
    return setup.cache.summaries[turns.spin(setup.spins, position.seat, position.spin)[0]]


@step
def _look_up_turns(
    setup: EvenSetup, position: Position, steady: bool, coin: Stream
) -> tuple[Position, int, int, int]:
    """Go on to a turn that is unknown, may end the game or is due a check.

    Returns it, its packed outcome, and the sum and the greatest of those before it. This is the
    hot loop, so they stay packed. They are fewer than CHECK_EVERY, so no field's sum overflows.
    """
    next_check = (position.now.turn + CHECK_EVERY - 1) // CHECK_EVERY * CHECK_EVERY
    until, sums, most = min(last_turn(setup.rules), next_check), 0, 0
    while True:
        now, summary = position.now, _summary_of(setup, position)
        known: Any = np.int64(setup.cache.outcomes[index_of(setup.cache, summary, now, steady)])
        if not known & _PLAY_ON or now.turn == until:
            return position, known, sums, most
        sums, most, outcome = sums + (known & _SUMMED), max(most, known), unpacked(known)
        if steady:  # no rule reads the players' Memory any more, so it is not kept up
            now = Moment(now.turn + 1, outcome.passed, now.mover, now.opponent)
        else:
            now = next_moment(now, outcome)
        position = _next_turn(position, now, summary, coin)


@step
def _next_turn(position: Position, now: Moment, summary: Any, coin: Stream) -> Position:
    return Position(1 - position.seat, now, draw(coin)[0], position.spinning + summary.seconds)


@step
def _stop_of(rules: Rules, turn: int, whole_spin: float) -> float:
    return whole_spin * rules.first_turn if turn == 1 else whole_spin


@step
def _play_turn(setup: EvenSetup, seats: EvenSeats, position: Position, log: Log) -> Outcome:
    rules, seat, now = setup.rules, position.seat, position.now
    player, goal = seats.players[seat], goal_in(rules, now.turn)
    if wins_at_spin(rules, now, goal):
        if watched(log):
            turns.note_turn(log, seat, now.held, goal, math.inf, 0.0)
        return win_at_spin(rules, now)
    stop = _stop_of(rules, now.turn, turns.spin(setup.spins, seat, position.spin)[1])
    daring = turns.is_daring(rules, player, now)
    tries = turns.planned_tries(rules, setup.quotas, player, now, goal, daring)
    if player.cautious:  # a fixed deadline is already in the quotas
        deadline = turns.planned_deadline(rules, player, now, daring)
        tries = min(tries, flips_begun_by(deadline, player.flip_time, rules.cards))
    if setup.scripted:
        turns.show_turn(seats.sights[0], rules, seat, player, now, goal)
        tries = _scripted_flips(rules, player, seats.sights[0], now, tries, stop)
    landed, caught = even_flips(tries, stop * player.flip_rate)
    played = Played(landed, caught, ABRUPT, False)
    settled = settle(rules, now, goal, played)
    if watched(log):
        _note_flips(log, player, landed, caught, settled)
        entry = turns.note_turn(log, seat, settled.held, goal, math.inf, stop)
        entry.penalty, entry.hands = turns.penalty_shown(rules, now, played, settled.ending), 1
    return outcome_of(rules, now, played, settled)


@step
def _last_spin(setup: EvenSetup, player: Any, position: Position, outcome: Outcome) -> float:
    """How long a game's last turn took. An instant win does not wait for the coin."""
    rules, turn = setup.rules, position.now.turn
    if not outcome.flips and wins_at_spin(rules, position.now, goal_in(rules, turn)):
        return 0.0
    if outcome.ending != MOVER_WINS or rules.clean_win:
        return 1.0 * _summary_of(setup, position).seconds
    if turn > 1 and not outcome.caught:  # as below, but it spares a slow read of the spin's cell
        return outcome.flips * player.flip_time
    whole_spin = turns.spin(setup.spins, position.seat, position.spin)[1]
    begun = outcome.flips if rules.caught_card_counts else outcome.flips + outcome.caught
    return whole_spin - max(_stop_of(rules, turn, whole_spin) - begun * player.flip_time, 0.0)


@step
def _scripted_flips(
    rules: Rules, player: Any, sight: Any, now: Moment, most: int, stop: float
) -> int:
    """The flips tried. A script is not asked once the coin has stopped. Overwrites `last_spin`."""
    tries = 0 if player.keep_going_at else most
    while tries < most and tries + SAME_MOMENT < stop * player.flip_rate:
        seconds = tries * player.flip_time
        if not turns.keeps_going(rules, player, sight, now, tries, seconds, math.inf):
            break
        tries += 1
    sight.last_spin = stop
    return tries


@step
def _nobody_tries(setup: EvenSetup, players: NDArray[Any], turn: int, seat: int, held: int) -> bool:
    theirs = setup.rules.cards - held
    return (
        setup.stops_early
        and turns.never_tries(setup.quotas, players[seat], turn, held)
        and turns.never_tries(setup.quotas, players[1 - seat], turn, theirs)
        and max(held, theirs) < goal_in(setup.rules, turn)
    )


@step
def _note_flips(log: Log, player: Any, landed: int, caught: int, settled: Settled) -> None:
    for flip in range(landed + caught):
        start, kind = flip * player.flip_time, FLIPPED if flip < landed else CAUGHT
        turns.note_flip(log, kind, NO_CARD, 0, start, start + player.flip_time)
    for _ in range(settled.given_back):
        turns.note_flip(log, GAVE_BACK, NO_CARD, 0, 0.0, 0.0)
    for _ in range(settled.paid):
        turns.note_flip(log, PAID, NO_CARD, 0, 0.0, 0.0)
