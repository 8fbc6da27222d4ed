"""One turn at the real table: the coin spins, and two hands race it.

Flips are taken in the order in which their cards are touched. That is the last safe moment to
stop, so it is when the strategy decides.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.body import best_stand, move_to
from sim.countermand.kernels.state import (
    ARMS,
    CAUGHT,
    FLIPPED,
    LET_GO,
    NO_CARD,
    NOISE_STEPS,
    STRONG,
    WALKED,
    WEAK,
)
from sim.countermand.kernels.turns import Spins, keeps_going, note_flip, spin
from sim.countermand.rules import ABRUPT, DUD, SAME_MOMENT, WARNED, Moment, Rules
from sim.engine.counting import Log, watched
from sim.jit.compiling import step
from sim.jit.lanes import (
    BLOCK,
    OUT_OF_RANGE,
    claim_least,
    least_key,
    pick_up,
    prefetch,
    put_down,
    turn_over,
)
from sim.jit.streams import Bits, Stream, below, draw, unit

Toss = tuple[Bits, Bits]


class Sounds(NamedTuple):
    dud_time: float
    rattle: float
    abrupt: float


class Spin(NamedTuple):
    """Times are in seconds from its start."""

    whole: float
    stop: float  # less than `whole` only when `first_turn` cuts it short
    rattle_from: float  # infinite for an abrupt stop
    judged_rattle: float  # how long the mover thinks that it will last
    kind: int  # of stop: WARNED, ABRUPT or DUD


class Mover(NamedTuple):
    """The player whose turn it is, and what they mean to do."""

    seat: int
    now: Moment
    player: Any
    hands: NDArray[Any]  # from where they are now
    side: int  # what the cards that they go for show, in `sides`
    targets: int  # how many cards show it
    tries: int
    deadline: float
    listens: bool


class Cards(NamedTuple):
    """The cards, as a mover's hands search them."""

    stride: int
    sides: Any
    barred: Any  # stands in for `sides` while there is only one block


class Reach(NamedTuple):
    """A hand and the card that it has claimed, which counts as turned until the turn ends."""

    hand: int  # STRONG or WEAK
    card: int
    touch: float  # infinite once this hand has no more to do
    release: float


class Flipping(NamedTuple):
    landed: int
    caught: int
    last_release: float


@step
def toss_ahead(spins: Spins, seat: int, coin: Stream) -> Toss:
    """The bits of a coming spin. Its cell is fetched now, so that the turn need not wait for it."""
    toss = draw(coin)
    prefetch(spins.cells, spin(spins, seat, toss[0])[0])
    return toss


@step
def spin_coin(
    spins: Spins, sounds: Sounds, seat: int, player: Any, share: float, toss: Toss, coin: Stream
) -> Spin:
    for_time, for_dud = toss
    for_warning, for_judgement = draw(coin)
    dud = unit(for_dud) < player.duds
    whole = unit(for_time) * sounds.dud_time if dud else spin(spins, seat, for_time)[1]
    stop = whole * share
    rattle_from = math.inf if dud | (unit(for_warning) < sounds.abrupt) else stop - sounds.rattle
    judged = sounds.rattle * player.judgement[below(for_judgement, NOISE_STEPS)]
    kind = WARNED if rattle_from < stop else ABRUPT
    return Spin(whole, stop, rattle_from, judged, DUD if dud else kind)


@step
def _deadline(mover: Mover, coin: Spin) -> float:
    """A listener touches a card only if they expect to let go within their share of the rattle."""
    player = mover.player
    if not mover.listens:
        return mover.deadline
    spare = player.nerve * coin.judged_rattle - player.handling * mover.hands[STRONG].pace
    return min(mover.deadline, coin.rattle_from + max(spare, 0.0))


@step
def _reach_out(
    table: Any, cards: Cards, mover: Mover, which: int, place: int, now: float, dice: Stream
) -> Reach:
    """Send a hand from `place` to the card that is cheapest for it."""
    stride, player, hand = cards.stride, mover.player, mover.hands[np.uint64(which)]
    row = place * stride
    if stride == BLOCK:
        key = claim_least(table.move_key, row, hand.key, cards.barred)
    else:
        key = least_key(table.move_key, row, hand.key, cards.sides, mover.side, stride)
    if key == OUT_OF_RANGE:
        return Reach(which, NO_CARD, math.inf, math.inf)
    card: Any = np.int64(hand.card_ranked[key & 255])
    if stride != BLOCK:
        turn_over(cards.sides, card)
    pace = hand.pace * player.flip_noise[below(draw(dice)[0], NOISE_STEPS)]
    # Multiplied out, so that little is left to do once the card is known.
    doublings = table.doublings[np.uint64(row + card)]
    touch = now + pace * hand.lean[np.uint64(card)] + pace * player.per_doubling * doublings
    return Reach(which, card, touch, touch + pace * player.handling)


@step
def _walk(table: Any, sides: Any, mover: Mover, now: float, log: Log) -> bool:
    """Go to the best stand for the cards that are left. False if none of them can be reached."""
    player, strong = mover.player, mover.hands[STRONG]
    stand, ease = best_stand(table, sides, mover.side, mover.seat, player, player.hands_in_use)
    if not ease:
        return False
    move_to(table, player, stand, player.hands_in_use, strong, mover.hands[WEAK])
    if watched(log):
        row = strong.shoulder * table.stride
        key = least_key(table.easiest_key, row, table.no_move, sides, mover.side, table.stride)
        note_flip(log, WALKED, key & 255, 0, now, now + player.walk_time).spot = stand
    return True


@step
def race_the_coin(
    rules: Rules,
    table: Any,
    sides: Any,
    mover: Mover,
    coin: Spin,
    plain: bool,
    sight: Any,
    dice: Stream,
    log: Log,
) -> Flipping:
    """Flip until the mover stops or the coin does. Overwrites `sides`, and the hands after a walk.

    A `plain` turn has no script, no log and one block of cards.
    """
    player, hands, stride = mover.player, mover.hands, BLOCK if plain else table.stride
    too_late = min(coin.stop, _deadline(mover, coin)) - SAME_MOMENT
    tried = landed = caught = 0
    now, last_release = player.delay, 0.0
    while True:  # once from where the turn begins, and again after each walk
        cards, unclaimed = Cards(stride, sides, pick_up(sides, mover.side)), mover.targets - tried
        start = table.cards + hands[STRONG].shoulder
        found = now + player.search[np.uint64(unclaimed)]
        next_up = _reach_out(table, cards, mover, STRONG, start, found, dice)
        unclaimed -= next_up.card != NO_CARD
        start = table.cards + hands[WEAK].shoulder
        found = now + player.search[np.uint64(unclaimed)]
        other = _reach_out(table, cards, mover, WEAK, start, found, dice)
        unclaimed -= other.card != NO_CARD
        while True:
            if other.touch < next_up.touch:
                next_up, other = other, next_up
            hand, card, touch, release = next_up
            if touch >= too_late or tried == mover.tries:
                break
            if not plain and player.keep_going_at:
                heard_for = touch - coin.rattle_from
                time_left = coin.judged_rattle - heard_for if heard_for >= 0 else math.inf
                if not keeps_going(rules, player, sight, mover.now, tried, touch, time_left):
                    break
            tried += 1
            now = max(now, release)
            if release <= coin.stop + SAME_MOMENT:
                kind, landed, last_release = FLIPPED, landed + 1, now
                found = release + player.search[np.uint64(unclaimed)]
                next_up = _reach_out(table, cards, mover, hand, card, found, dice)
                unclaimed -= next_up.card != NO_CARD
            else:
                exposed = touch + player.grasp * (release - touch) < coin.stop
                kind, caught = CAUGHT if exposed else LET_GO, caught + exposed
                counts = exposed and rules.caught_card_counts
                next_up = Reach(hand, NO_CARD if counts else card, math.inf, math.inf)
            if not plain and watched(log):
                note_flip(log, kind, card, hands[hand].shoulder % ARMS, touch, release)
        if stride == BLOCK:
            put_down(sides, mover.side, cards.barred)
        for unflipped in (next_up.card, other.card):
            if unflipped != NO_CARD:
                turn_over(sides, unflipped)
        idle = next_up.touch == math.inf and tried < mover.tries and now < too_late
        if not (idle and player.walks and _walk(table, sides, mover, now, log)):
            return Flipping(landed, caught, last_release)
        now += player.walk_time
