"""Flipping at the real table: the coin spins, and two hands race it.

Flips are taken in the order in which their cards are touched. That is the last safe moment to
stop, so it is when the strategy decides. `game` is a GAME record, and holds the turn in progress.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sim.countermand.kernels import state
from sim.countermand.kernels.body import best_stand, move_to
from sim.countermand.kernels.state import NO_CARD, NOISE_STEPS, STRONG, WEAK
from sim.countermand.kernels.turns import Spins, keeps_going, note_flip, spin
from sim.countermand.rules import ABRUPT, DUD, SAME_MOMENT, WARNED, Moment, Rules
from sim.engine.counting import Log, watched
from sim.jit.branchless import choose, prefetch
from sim.jit.compiling import step
from sim.jit.lanes import BLOCK, OUT_OF_RANGE, least_key, toggle
from sim.jit.streams import below, draw, unit

AT_SHOULDER = -math.inf  # as a hand's `touch`, so that it moves before any hand with a card


class Sounds(NamedTuple):
    dud_time: float
    rattle: float
    abrupt: float


@step
def draw_next_spin(spins: Spins, game: Any, seat: int) -> None:
    """Draw a spin's bits a turn early and fetch its cell, so that its turn need not wait for it."""
    game.spin_bits, game.dud_bits = draw(game.coin)
    prefetch(spins.cells, spin(spins, seat, game.spin_bits)[0])


@step
def spin_coin(spins: Spins, sounds: Sounds, lookups: Any, game: Any, share: float) -> None:
    """Fill in the game's spin, of which the mover may use `share`."""
    player = game.players[game.seat]
    warning_bits, judgement_bits = draw(game.coin)
    dud = unit(game.dud_bits) < player.duds
    if dud:
        game.whole_spin = unit(game.spin_bits) * sounds.dud_time
    else:
        game.whole_spin = spin(spins, game.seat, game.spin_bits)[1]
    game.stop = game.whole_spin * share
    silent = dud | (unit(warning_bits) < sounds.abrupt)
    game.rattle_from = math.inf if silent else game.stop - sounds.rattle
    game.stop_kind = choose(dud, DUD, choose(game.rattle_from < game.stop, WARNED, ABRUPT))
    game.judged_rattle = (
        sounds.rattle * lookups[game.seat].judgement[below(judgement_bits, NOISE_STEPS)]
    )
    draw_next_spin(spins, game, 1 - game.seat)


@step
def listeners_deadline(game: Any) -> float:
    """A listener touches a card only if they expect to let go within their share of the rattle."""
    strong = game.hands[2 * game.seat + STRONG]
    spare = game.players[game.seat].nerve * game.judged_rattle - strong.handling
    return game.rattle_from + max(spare, 0.0)


@step
def start_hands(table: Any, game: Any) -> None:
    """Put both hands at their shoulders, as a turn begins or after a walk.

    `flip` sends each to its first card, as if it had just flipped one there.
    """
    for which in (STRONG, WEAK):
        hand = game.hands[2 * game.seat + which]
        hand.card, hand.touch, hand.release = table.cards + hand.shoulder, AT_SHOULDER, game.clock
    game.next_hand, game.tried = 2 * game.seat + STRONG, game.tried - 2


@step
def flip(rules: Rules, table: Any, game: Any, now: Moment, plain: bool, log: Log) -> bool:
    """Flip the next card that a hand touches, and pick another for `reach_out` to send it to.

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
        if not keeps_going(rules, player, game.sight, now, game.tried, touch, time_left):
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
        note_flip(log, kind, card, hand.shoulder % state.ARMS, touch, release)
    return True


@step
def reach_out(table: Any, lookups: Any, game: Any, plain: bool) -> None:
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
def release_claims(game: Any) -> None:
    """Free the cards that the hands had claimed and did not flip."""
    for which in (STRONG, WEAK):
        hand = game.hands[2 * game.seat + which]
        if hand.card != NO_CARD:
            toggle(game.free, hand.card)


@step
def walk_on(table: Any, game: Any, log: Log) -> bool:
    """If both hands ran out of cards in time, walk to the best stand for the rest, if any."""
    player = game.players[game.seat]
    strong, weak = game.hands[2 * game.seat + STRONG], game.hands[2 * game.seat + WEAK]
    idle = min(strong.touch, weak.touch) == math.inf
    if not (idle and game.tried < game.tries and game.clock < game.too_late and player.walks):
        return False
    stand, ease = best_stand(table, game.free, game.seat, player, player.hands_in_use)
    if not ease:
        return False
    move_to(table, player, stand, player.hands_in_use, strong, weak)
    arrival = game.clock + player.walk_time
    if watched(log):
        row = strong.shoulder * table.stride
        key = least_key(table.easiest_key, row, table.no_move, game.free, table.stride)
        entry = note_flip(log, state.WALKED, key & 255, 0, game.clock, arrival)
        entry.spot = stand
    game.clock = arrival
    return True
