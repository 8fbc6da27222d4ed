"""A player at the real table: who they are, what each card costs them, and where they stand."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import (
    ARMS,
    LEFT,
    LEFT_ALONE,
    MOST_LEAN_TICKS,
    NO_CARD,
    NO_SPOT,
    OUT_OF_RANGE_TICKS,
    RIGHT,
    RIGHT_ALONE,
    STANDS,
    STRONG,
    TICKS_PER_DOUBLING,
    WEAK,
    WORDS,
)
from sim.countermand.settings import usual_reach
from sim.jit.branchless import OUT_OF_RANGE, first_from, greatest_total, toggle
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.streams import Stream, draw, normal, unit

NEVER = 1e4  # the effort, in seconds, of a card that cannot be flipped at all
REACH_SLACK = 1e-4  # cm: a card at the very end of a reach is within it, however it is rounded

# Adults' bodies, in cm.
REACH_SD = 3.2  # among people of one height
WOMEN_HEIGHT, WOMEN_HEIGHT_SD = 162.8, 6.4
MEN_HEIGHT, MEN_HEIGHT_SD = 175.6, 6.9

ZERO = np.float32(0)
_usual_reach = step(usual_reach)


class Crowd(NamedTuple):
    body_depth: float
    left_handed: float
    speed_spread: float


@step
def is_drawn(player: Any) -> bool:
    return player.draws_height or player.draws_reach or player.draws_hand or player.draws_speed


@rare_step
def draw_person(player: Any, crowd: Crowd, stream: Stream) -> None:
    """Draw a player's body. Unused draws are made too, so that rule sets meet the same people."""
    for_sex, for_hand = draw(stream)
    tall, long_armed, slow = normal(stream), normal(stream), normal(stream)
    if player.draws_height and unit(for_sex) < player.women:
        player.height = WOMEN_HEIGHT + WOMEN_HEIGHT_SD * tall
    elif player.draws_height:
        player.height = MEN_HEIGHT + MEN_HEIGHT_SD * tall
    if player.draws_reach:
        usual = _usual_reach(player.height, crowd.body_depth)
        player.reach = max(usual + REACH_SD * long_armed, 1.0)
    if player.draws_hand:
        player.left_handed = unit(for_hand) < crowd.left_handed
    if player.draws_speed:
        player.flip_time = player.usual_flip_time * math.exp(crowd.speed_spread * slow)


@rare_step
def draw_form(player: Any, stream: Stream) -> None:
    player.slowness = math.exp(player.form * normal(stream))


@rare_step
def sit_down(table: Any, seat: int, player: Any, strong: Any, weak: Any) -> None:
    """Work out the player's times, their two hands from the seat, and each card's `effort`."""
    # However quick the player, the short move is never more than half of a near flip.
    player.per_doubling = min(player.distance_cost, player.flip_time / 2 / table.near_doublings)
    player.handling = player.flip_time - player.per_doubling * table.near_doublings
    player.ease_hands, in_use = 0, int(player.hands)
    move_to(table, player, STANDS + seat, in_use, strong, weak)
    reach, farthest, lean_rate = stretch(player)
    walk = 0.0 if player.stands else player.walk_time
    for card in range(table.cards):
        distance = table.from_edge[in_use - 1, card]
        near_flip = player.flip_time + lean_rate * max(distance - reach, ZERO)
        within_reach = player.walks & (distance <= farthest)
        player.effort[card] = walk + strong.pace * near_flip if within_reach else NEVER
    if not player.stands:
        _note_efforts(table, player, strong)
        _note_efforts(table, player, weak)


@step
def _note_efforts(table: Any, player: Any, hand: Any) -> None:
    """Lower each card's `effort` to what it costs this hand, from its shoulder."""
    row = (table.cards + hand.shoulder) * table.stride
    for card in range(table.cards):
        if hand.key[card] != OUT_OF_RANGE:
            move = hand.per_doubling * table.doublings[np.uint64(row + card)] + hand.lean[card]
            player.effort[card] = min(player.effort[card], move + hand.handling)


@step
def stretch(player: Any) -> tuple[Any, Any, Any]:
    """Comfortable reach, farthest reach, and seconds for each cm between, in single precision."""
    lean_rate = player.lean_time / player.lean if player.lean > 0 else 0.0
    farthest = player.reach + player.lean + REACH_SLACK
    return np.float32(player.reach), np.float32(farthest), np.float32(lean_rate)


@step
def tick_rate(player: Any) -> Any:
    """Ticks in a second. A tick is the unit in which a hand judges effort."""
    return np.float32(TICKS_PER_DOUBLING / max(player.per_doubling, 1e-9))


@step
def lean_ticks(seconds: Any, ticks_a_second: Any) -> Any:
    return np.floor(min(seconds * ticks_a_second + np.float32(0.5), np.float32(MOST_LEAN_TICKS)))


@rare_step
def move_to(table: Any, player: Any, spot: int, in_use: int, strong: Any, weak: Any) -> None:
    """Put the player at a spot, and set up both hands for flipping there with `in_use` of them."""
    player.spot, player.hands_in_use = spot, in_use
    together = (1 + 1 / player.weak_hand) / player.two_hands if in_use == 2 else 1.0
    strong.pace = together * player.slowness
    weak.pace = strong.pace * (1.0 if player.ambidextrous else player.weak_hand)
    right, left = (RIGHT, LEFT) if in_use == 2 else (RIGHT_ALONE, LEFT_ALONE)
    strong.shoulder = spot * ARMS + (left if player.left_handed else right)
    weak.shoulder = spot * ARMS + (right if player.left_handed else left)
    _weigh_cards(table, player, strong, True)
    _weigh_cards(table, player, weak, in_use == 2)
    player.far_cards = 0
    if player.walks and not player.stands:
        each = player.flip_time * player.slowness / (player.two_hands if in_use == 2 else 1)
        player.flips_before_walk = (player.long_spin - player.delay - player.walk_time) / each
        far_cards = 0
        for card in range(table.cards):
            far_cards += min(strong.key[card], weak.key[card]) == OUT_OF_RANGE
        player.far_cards = far_cards


@rare_step
def _weigh_cards(table: Any, player: Any, hand: Any, in_use: bool) -> None:
    """Fill in the hand's times, and each card's `lean` and `key`. LLVM vectorises the loop."""
    reach, farthest, lean_rate = stretch(player)
    ticks_a_second, row = tick_rate(player), hand.shoulder * table.stride
    hand.per_doubling, hand.handling = hand.pace * player.per_doubling, hand.pace * player.handling
    pace = np.float32(hand.pace)
    if not in_use:
        farthest = np.float32(-1)
    for card in range(table.stride):
        distance, rank = table.distance[np.uint64(row + card)], table.rank[np.uint64(row + card)]
        lean = lean_rate * max(distance - reach, ZERO)
        hand.lean[card] = pace * lean
        key = np.int32(np.float32(256) * lean_ticks(lean, ticks_a_second) + rank)
        hand.key[card] = key if distance <= farthest else np.int32(OUT_OF_RANGE)
        hand.card_ranked[card] = table.card_ranked[np.uint64(row + card)]


@kernel
def seat_both(tables: NDArray[Any], players: NDArray[Any], hands: NDArray[Any]) -> None:
    for seat in range(2):
        sit_down(tables[0], seat, players[seat], hands[seat, STRONG], hands[seat, WEAK])


@step
def best_stand(table: Any, cards: Any, seat: int, player: Any, in_use: int) -> tuple[int, int]:
    """The stand with the most ease in all, over a set of cards, and that ease.

    The ease is 0 only if none of those cards can be reached from any stand.
    """
    if player.ease_hands != in_use:
        _weigh_stands(table, player, in_use)
    in_a_tie = table.stand_key[seat, int(player.left_handed)]
    best = greatest_total(player.ease, in_a_tie, cards, table.cards)
    return best & (STANDS - 1), best >> 16


@rare_step
def plan_walk(table: Any, cards: Any, seat: int, player: Any, strong: Any, weak: Any) -> None:
    """A player who will have to walk does not first lean for cards that will then be nearer.

    That is a player with a card out of range, who could flip the rest and walk within a long spin.
    The cards that they leave for later are put out of both hands' range, until they next move.
    """
    in_use, reach = player.hands_in_use, stretch(player)[0]
    strong_row, weak_row = strong.shoulder * table.stride, weak.shoulder * table.stride
    for word in range(WORDS):
        player.awkward[word] = 0
    targets, in_range, card = 0, 0, first_from(cards, 0)
    while card != NO_CARD:
        in_range += min(strong.key[card], weak.key[card]) != OUT_OF_RANGE
        if min(table.distance[strong_row + card], table.distance[weak_row + card]) > reach:
            toggle(player.awkward, card)
        targets, card = targets + 1, first_from(cards, card + 1)
    if in_range == targets or in_range > player.flips_before_walk:
        return
    stand, ease = best_stand(table, player.awkward, seat, player, in_use)
    if not ease:
        return
    player.spot, card = NO_SPOT, first_from(player.awkward, 0)
    while card != NO_CARD:
        here = min(table.distance[strong_row + card], table.distance[weak_row + card])
        if here > table.stand_distance[in_use - 1, card * STANDS + stand]:
            strong.key[card] = weak.key[card] = OUT_OF_RANGE
        card = first_from(player.awkward, card + 1)


@rare_step
def _weigh_stands(table: Any, player: Any, in_use: int) -> None:
    """Fill the player's `ease`. LLVM does this loop in vector lanes."""
    reach, farthest, lean_rate = stretch(player)
    ticks_a_second, player.ease_hands = tick_rate(player), in_use
    distances, moves = table.stand_distance[in_use - 1], table.stand_ticks[in_use - 1]
    for index in range(table.cards * STANDS):
        lean = lean_rate * max(distances[index] - reach, ZERO)
        ticks = moves[index] + lean_ticks(lean, ticks_a_second)
        ease = np.int32(np.float32(OUT_OF_RANGE_TICKS) - ticks)
        player.ease[index] = ease if distances[index] <= farthest else np.int32(0)
