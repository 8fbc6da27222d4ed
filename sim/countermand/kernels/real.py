"""Games of Countermand at the real table: the set-up, then turn after turn.

Each flip must wait for the one before it, which would leave the processor mostly idle. So several
games are in progress at once, each in a *slot*, and they take one flip each in rotation. They
share no state, so a game comes out the same whichever others are played beside it. `game` is
always a GAME record, which also holds the turn in progress.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels import body, state, turns
from sim.countermand.kernels.body import NEVER, Crowd
from sim.countermand.kernels.state import (
    GAMES_AT_ONCE,
    NO_CARD,
    NOISE_STEPS,
    STANDS,
    STRONG,
    WEAK,
    WORDS,
)
from sim.countermand.kernels.turns import Spins
from sim.countermand.rules import (
    ABRUPT,
    AT_RANDOM,
    DUD,
    MOVER_WINS,
    OPPONENT,
    PLAY_ON,
    SAME_MOMENT,
    WARNED,
    Moment,
    Outcome,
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
from sim.jit.branchless import (
    BLOCK,
    OUT_OF_RANGE,
    bit_count,
    choose,
    contains,
    least_key,
    prefetch,
    stack_array,
    toggle,
)
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.script import Memories, forget_everything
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
AT_SHOULDER = -math.inf  # as a hand's `touch`, so that it moves before any hand with a card


class Sounds(NamedTuple):
    dud_time: float
    rattle: float
    abrupt: float


class RealSetup(NamedTuple):
    """What every game of a match shares, and none writes to."""

    rules: Rules
    spins: Spins
    quotas: NDArray[Any]
    sounds: Sounds
    lookups: NDArray[Any]  # by seat
    crowd: Crowd
    tables: NDArray[Any]
    scripted: bool
    stops_early: bool  # a game that cannot end


@kernel
def play_games(
    setup: RealSetup,
    games: NDArray[Any],
    memories: Memories,
    batch: Batch,
    counts: Counts,
    log: Log,
) -> None:
    """Overwrites `games`, which are GAME records, and `memories.now`, which has a row for each."""
    rules, table = setup.rules, setup.tables[0]
    # A plain game has no script, no log and one block of cards.
    plain = not setup.scripted and not watched(log) and table.stride == BLOCK
    moments = stack_array(fresh_moment(1, rules.start), GAMES_AT_ONCE)
    slot, begun, ended = 0, 0, 0
    while ended < batch.games:
        if plain:  # inlined twice, so that LLVM can trim this copy
            slot = _flip_in_rotation(setup, games, moments, slot, True, log)
        else:
            slot = _flip_in_rotation(setup, games, moments, slot, False, log)
        game, now, walked = games[np.uint64(slot)], moments[np.uint64(slot)], False
        if game.in_progress:
            _release_claims(game)
            walked = _walk_on(table, game, log)
        if game.in_progress and not walked:
            outcome = _end_turn(rules, table, game, now, log)
            _count_if_over(setup, game, now, outcome, counts)
            ended += not game.in_progress
            now, game.seat = next_moment(now, outcome), 1 - game.seat
        if not game.in_progress:
            if begun == batch.games:
                # Leave the slot idle, with no flip to make and no card to reach for.
                slot, game.picked, game.too_late = slot + 1, OUT_OF_RANGE, -math.inf
                continue
            forget_everything(Memories(memories.fresh, memories.now[slot]))
            _set_up(setup, game, batch.seed, batch.first + begun, log)
            now, begun = fresh_moment(1, rules.start), begun + 1
        if not walked:
            moments[np.uint64(slot)] = now
            _begin_turn(setup, game, now)
        _start_hands(table, game)


@step
def _flip_in_rotation(
    setup: RealSetup, games: NDArray[Any], moments: Any, slot: int, plain: bool, log: Log
) -> int:
    """Go round the games from `slot` on. Returns the slot of the first with no card to flip.

    A hand picks its card in one pass and reaches for it in another. That halves each chain of
    instructions that wait for each other, so that the processor can overlap more of them.
    """
    rules, table = setup.rules, setup.tables[0]
    while True:
        while slot < len(games):
            game, now = games[np.uint64(slot)], moments[np.uint64(slot)]
            if not _flip(rules, table, game, now, plain, log):
                return slot
            slot += 1
        for slot in range(len(games)):
            _reach_out(table, setup.lookups, games[slot], plain)
        slot = 0


@step
def _set_up(setup: RealSetup, game: Any, seed: int, number: int, log: Log) -> None:
    """Begin the game with this number: seat the players, pick who starts and lay the cards."""
    rules, table, players = setup.rules, setup.tables[0], game.players
    game.coin[0], game.dice[0] = stream_key(seed, number, COIN), stream_key(seed, number, PLAYERS)
    game.sight.luck[0], game.sight.last_spin = stream_key(seed, number, SCRIPTS), 0.0
    stream = open_stream(stream_key(seed, number, SETUP))
    for seat in range(2):
        high, low = np.uint64(draw(stream)[0]), np.uint64(draw(stream)[1])
        person = open_stream(high << np.uint64(32) | low)
        player, hands = players[seat], game.hands[2 * seat :]
        if body.is_drawn(player):
            body.draw_person(player, setup.crowd, person)
        if player.form > 0:
            body.draw_form(player, person)
        if body.is_drawn(player) or player.form > 0 or not game.seated:
            body.sit_down(table, seat, player, hands[STRONG], hands[WEAK])
    first = first_mover(rules, players[0].height, players[1].height, draw(stream)[0] & 1)
    game.first, game.seat, game.seated, game.in_progress = first, first, True, True
    game.unwarned_cards = game.unwarned_catches = game.worst_unwarned = 0
    game.spinning, game.flips, game.catches = 0.0, 0, 0
    _lay_cards(rules, table, game, stream)
    if rules.second_chooses and 2 * rules.start == rules.cards:
        _choose_orientation(rules, game, 1 - first)
    _draw_next_spin(setup.spins, game, first)
    if watched(log):
        _note_set_up(log, rules, game)


@step
def _lay_cards(rules: Rules, table: Any, game: Any, stream: Stream) -> None:
    first, due = game.first, rules.start
    for word in range(WORDS):
        cards, p2s = min(max(rules.cards - word * BLOCK, 0), BLOCK), 0
        for bit in range(cards):
            card = word * BLOCK + bit
            owner = table.layout[first, card]
            if owner == state.SHUFFLED:  # selection sampling, so every deal is as likely
                to_first = below(draw(stream)[0], rules.cards - card) < due
                owner, due = (1 - first) ^ to_first, due - to_first  # a branch would mispredict
            p2s |= owner << bit
        everyones = -1 if cards == BLOCK else (1 << cards) - 1
        game.owned[0, word], game.owned[1, word] = everyones & ~p2s, p2s
        game.flipped[word] = 0


@step
def _choose_orientation(rules: Rules, game: Any, seat: int) -> None:
    """The player takes the side that leaves them the less effort."""
    saved_by_swapping, effort, theirs = 0.0, game.players[seat].effort, game.owned[1 - seat]
    for card in range(rules.cards):
        saved_by_swapping += (2 * contains(theirs, card) - 1) * effort[card]
    if saved_by_swapping > 1e-5:  # less is rounding, in a tie
        for word in range(WORDS):
            game.owned[0, word], game.owned[1, word] = game.owned[1, word], game.owned[0, word]


@rare_step
def _note_set_up(log: Log, rules: Rules, game: Any) -> None:
    for seat in range(2):
        entry, player = next_entry(log), game.players[seat]
        entry.kind, entry.height, entry.reach = state.PERSON, player.height, player.reach
        entry.arm, entry.end = player.left_handed, player.flip_time * player.slowness
        entry.slowness = player.slowness
    for card in range(rules.cards):
        entry = next_entry(log)
        entry.kind, entry.card, entry.seat = state.DEALT, card, contains(game.owned[1], card)


@step
def _begin_turn(setup: RealSetup, game: Any, now: Moment) -> None:
    """The mover takes their place, spins the coin and decides when to stop."""
    rules, table, player = setup.rules, setup.tables[0], game.players[game.seat]
    game.goal = goal = goal_in(rules, now.turn)
    game.tried = game.late = game.caught = 0
    if wins_at_spin(rules, now, goal):
        _free_cards(game, 1 - game.seat)
        game.tries, game.too_late = 0, math.inf
        return
    share = rules.first_turn if now.turn == 1 else 1.0
    _spin_coin(setup, game, share)
    game.forgot = player.forget > 0 and unit(draw(game.dice)[0]) < player.forget
    _free_cards(game, game.seat if game.forgot else 1 - game.seat)
    _take_place(table, game, min(int(player.hands), hands_allowed(rules, now)))
    game.clock, game.first_shoulder = player.delay, game.hands[2 * game.seat + STRONG].shoulder

    believed_held = rules.cards - now.held if game.forgot else now.held
    believed = Moment(now.turn, believed_held, now.mover, now.opponent)
    daring = turns.is_daring(rules, player, believed)
    game.tries = turns.planned_tries(rules, setup.quotas, player, believed, goal, daring)
    deadline = turns.planned_deadline(rules, player, believed, daring)
    if player.nerve >= 0 and not daring:
        deadline = min(deadline, _listeners_deadline(game))
    game.too_late = min(game.stop, deadline) - SAME_MOMENT
    if player.keep_going_at:
        turns.show_turn(game.sight, rules, game.seat, player, now, goal)


@step
def _free_cards(game: Any, owner: int) -> None:
    """Let the mover go for the cards of the seat `owner`."""
    game.free_count = 0
    for word in range(WORDS):
        game.free[word] = game.targets[word] = game.owned[np.uint64(owner), word]
        game.free_count += bit_count(game.free[word])


@step
def _take_place(table: Any, game: Any, in_use: int) -> None:
    """Before the spin: go to the seat, or to the best stand for the free cards."""
    player, spot = game.players[game.seat], STANDS + game.seat
    strong, weak = game.hands[2 * game.seat + STRONG], game.hands[2 * game.seat + WEAK]
    if player.stands:
        spot = body.best_stand(table, game.free, game.seat, player, in_use)[0]
    if spot != player.spot or in_use != player.hands_in_use:
        body.move_to(table, player, spot, in_use, strong, weak)
    if player.far_cards and game.free_count - player.far_cards <= player.flips_before_walk:
        body.plan_walk(table, game.free, game.seat, player, strong, weak)


@step
def _end_turn(rules: Rules, table: Any, game: Any, now: Moment, log: Log) -> Outcome:
    """Turn the flipped cards over, apply the rules, and add the turn to the game's totals."""
    if wins_at_spin(rules, now, game.goal):
        if watched(log):
            entry = turns.note_turn(log, game.seat, now.held, game.goal, math.inf, 0.0)
            entry.spot = STANDS + game.seat
        return win_at_spin(rules, now)
    for word in range(WORDS):
        game.flipped[word] = game.targets[word] & ~game.free[word]
        game.owned[0, word] ^= game.flipped[word]
        game.owned[1, word] ^= game.flipped[word]
    played = Played(game.tried - game.late, game.caught, game.stop_kind, game.forgot)
    settled = settle(rules, now, game.goal, played)
    _hand_over(rules, table, game, settled, log)
    outcome = outcome_of(rules, now, played, settled)

    game.flips += outcome.flips
    game.catches += outcome.caught
    game.unwarned_cards += outcome.unwarned_cards
    game.unwarned_catches += outcome.caught & (played.stop != WARNED)
    game.worst_unwarned = max(game.worst_unwarned, outcome.unwarned_cards)
    game.spinning += game.whole_spin
    if outcome.ending == MOVER_WINS and not rules.clean_win and not outcome.caught:
        game.spinning -= game.stop - game.clock  # an instant win does not wait for the coin
    game.sight.last_spin = game.stop
    if watched(log):
        entry = turns.note_turn(
            log, game.seat, settled.held, game.goal, game.rattle_from, game.stop
        )
        entry.forgot, entry.dud = played.forgot, played.stop == DUD
        entry.spot = game.first_shoulder // state.ARMS
        entry.hands = game.players[game.seat].hands_in_use
        entry.penalty = turns.penalty_shown(rules, now, played, settled.ending)
    return outcome


@step
def _hand_over(rules: Rules, table: Any, game: Any, settled: Settled, log: Log) -> None:
    """The offender gives the cards that are easiest to win back; the opponent takes the hardest."""
    due = settled.given_back + settled.paid
    for done in range(due):
        own = game.owned[game.seat]
        if rules.penalty_picker == AT_RANDOM:
            card = _nth_card(own, below(draw(game.dice)[0], settled.held + due - done))
        else:
            keys = table.hardest_key if rules.penalty_picker == OPPONENT else table.easiest_key
            row = game.first_shoulder * table.stride
            card = least_key(keys, row, table.no_move, own, table.stride) & 255
        toggle(game.owned[0], card)
        toggle(game.owned[1], card)
        if watched(log):
            kind = state.GAVE_BACK if done < settled.given_back else state.PAID
            turns.note_flip(log, kind, card, 0, 0.0, 0.0)


@step
def _nth_card(cards: Any, skipped: int) -> int:
    """The card in a set that comes after `skipped` others."""
    card = -1
    while skipped >= 0:
        card += 1
        skipped -= contains(cards, card)
    return card


@step
def _count_if_over(setup: RealSetup, game: Any, now: Moment, last: Outcome, counts: Counts) -> None:
    """After a turn: if the game is over or can never end, tally it and clear `in_progress`."""
    rules, endless = setup.rules, False
    if last.ending == PLAY_ON and turns.may_check_endless(rules, now.turn, CHECK_EVERY):
        endless = setup.stops_early and _cannot_end(rules, setup.quotas, game, now.turn)
    if last.ending != PLAY_ON or endless or now.turn == last_turn(rules):
        turns.count_result(counts, rules, game.first, now, last, endless, game)
        game.in_progress = False


@rare_step
def _cannot_end(rules: Rules, quotas: Any, game: Any, turn: int) -> bool:
    """Whether neither player will ever flip again, or each is shut out by cards past reach."""
    if game.players[0].forget > 0 or game.players[1].forget > 0:
        return False
    idle = shut_out = True
    goal = goal_in(rules, turn)
    for seat in range(2):
        player, held, past_reach = game.players[seat], 0, 0
        for card in range(rules.cards):
            if contains(game.owned[seat], card):
                held += 1
            elif player.effort[card] >= NEVER:
                past_reach += 1
        stuck = held + past_reach == rules.cards
        never_starts = player.deadlines[0] <= player.delay and player.dares < 0
        never_tries = turns.never_tries(quotas, player, turn, held)
        idle &= (stuck or never_starts or never_tries) and held < goal
        shut_out &= rules.penalty.number == 0 and rules.cards - past_reach < goal
    return idle or shut_out


# The coin spins, and two hands race it. Flips are taken in the order in which their cards are
# touched. That is the last safe moment to stop, so it is when the strategy decides.


@step
def _draw_next_spin(spins: Spins, game: Any, seat: int) -> None:
    """Draw a spin's bits a turn early and fetch its cell, so that its turn need not wait for it."""
    game.spin_bits, game.dud_bits = draw(game.coin)
    prefetch(spins.cells, turns.spin(spins, seat, game.spin_bits)[0])


@step
def _spin_coin(setup: RealSetup, game: Any, share: float) -> None:
    """Fill in the game's spin, of which the mover may use `share`."""
    spins, sounds, player = setup.spins, setup.sounds, game.players[game.seat]
    warning_bits, judgement_bits = draw(game.coin)
    dud = unit(game.dud_bits) < player.duds
    if dud:
        game.whole_spin = unit(game.spin_bits) * sounds.dud_time
    else:
        game.whole_spin = turns.spin(spins, game.seat, game.spin_bits)[1]
    game.stop = game.whole_spin * share
    silent = dud | (unit(warning_bits) < sounds.abrupt)
    game.rattle_from = math.inf if silent else game.stop - sounds.rattle
    game.stop_kind = choose(dud, DUD, choose(game.rattle_from < game.stop, WARNED, ABRUPT))
    judgement = setup.lookups[game.seat].judgement[below(judgement_bits, NOISE_STEPS)]
    game.judged_rattle = sounds.rattle * judgement
    _draw_next_spin(spins, game, 1 - game.seat)


@step
def _listeners_deadline(game: Any) -> float:
    """A listener touches a card only if they expect to let go within their share of the rattle."""
    strong = game.hands[2 * game.seat + STRONG]
    spare = game.players[game.seat].nerve * game.judged_rattle - strong.handling
    return game.rattle_from + max(spare, 0.0)


@step
def _start_hands(table: Any, game: Any) -> None:
    """Put both hands at their shoulders, as a turn begins or after a walk.

    `_flip` sends each to its first card, as if it had just flipped one there.
    """
    for which in (STRONG, WEAK):
        hand = game.hands[2 * game.seat + which]
        hand.card, hand.touch, hand.release = table.cards + hand.shoulder, AT_SHOULDER, game.clock
    game.next_hand, game.tried = 2 * game.seat + STRONG, game.tried - 2


@step
def _flip(rules: Rules, table: Any, game: Any, now: Moment, plain: bool, log: Log) -> bool:
    """Flip the next card that a hand touches, and pick another for `_reach_out` to send it to.

    False if the mover has stopped, or the coin has. A `plain` game has no script, no log and one
    block of cards.
    """
    player, hand = game.players[game.seat], game.hands[game.next_hand]
    card, touch, release = hand.card, hand.touch, hand.release
    if touch >= game.too_late or game.tried == game.tries:
        return False
    if not plain and player.keep_going_at and touch != AT_SHOULDER:
        heard_for = touch - game.rattle_from
        time_left = game.judged_rattle - heard_for if heard_for >= 0 else math.inf
        if not turns.keeps_going(rules, player, game.sight, now, game.tried, touch, time_left):
            return False
    game.tried += 1
    game.clock = max(game.clock, release)
    if release <= game.stop + SAME_MOMENT or touch == AT_SHOULDER:
        kind, stride = state.FLIPPED, BLOCK if plain else table.stride
        game.picked = least_key(table.move_key, card * stride, hand.key, game.free, stride)
    else:
        exposed = touch + player.grasp * (release - touch) < game.stop
        kind, game.picked = state.CAUGHT if exposed else state.LET_GO, OUT_OF_RANGE
        game.late += 1
        game.caught += exposed
        if not (exposed and rules.caught_card_counts):
            toggle(game.targets, card)  # it goes back as it was, and no hand may claim it
    if not plain and watched(log) and touch != AT_SHOULDER:
        turns.note_flip(log, kind, card, hand.shoulder % state.ARMS, touch, release)
    return True


@step
def _reach_out(table: Any, lookups: Any, game: Any, plain: bool) -> None:
    """Send the hand that has just flipped to the card that it picked, and claim that card."""
    which, lookup = game.next_hand, lookups[game.seat]
    hand, other_touch = game.hands[which], game.hands[np.uint64(which ^ 1)].touch
    if game.picked == OUT_OF_RANGE:
        hand.card, hand.touch, game.next_hand = NO_CARD, math.inf, which ^ 1
        return
    card: Any = np.int64(hand.card_ranked[game.picked & 255])
    row = hand.card * (BLOCK if plain else table.stride)
    found = hand.release + lookup.search[np.uint64(game.free_count)]
    factor = lookup.flip_noise[below(draw(game.dice)[0], NOISE_STEPS)]
    move = hand.per_doubling * table.doublings[np.uint64(row + card)]
    touch = found + factor * (move + hand.lean[np.uint64(card)])
    hand.card, hand.touch, hand.release = card, touch, touch + factor * hand.handling
    toggle(game.free, card & 63 if plain else card)  # so that LLVM knows which word
    game.free_count -= 1
    game.next_hand = which ^ (other_touch < touch)  # a branch here would often mispredict


@step
def _release_claims(game: Any) -> None:
    """Free the cards that the hands had claimed and did not flip."""
    for which in (STRONG, WEAK):
        hand = game.hands[2 * game.seat + which]
        if hand.card != NO_CARD:
            toggle(game.free, hand.card)


@step
def _walk_on(table: Any, game: Any, log: Log) -> bool:
    """If both hands ran out of cards in time, walk to the best stand for the rest, if any."""
    player = game.players[game.seat]
    strong, weak = game.hands[2 * game.seat + STRONG], game.hands[2 * game.seat + WEAK]
    idle = min(strong.touch, weak.touch) == math.inf
    if not (idle and game.tried < game.tries and game.clock < game.too_late and player.walks):
        return False
    stand, ease = body.best_stand(table, game.free, game.seat, player, player.hands_in_use)
    if not ease:
        return False
    body.move_to(table, player, stand, player.hands_in_use, strong, weak)
    arrival = game.clock + player.walk_time
    if watched(log):
        row = strong.shoulder * table.stride
        key = least_key(table.easiest_key, row, table.no_move, game.free, table.stride)
        entry = turns.note_flip(log, state.WALKED, key & 255, 0, game.clock, arrival)
        entry.spot = stand
    game.clock = arrival
    return True
