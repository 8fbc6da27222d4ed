"""A player's body at the real table: who they are, and what each card costs each hand."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from sim.countermand.kernels.state import (
    ARMS,
    LANES,
    MOST_LEAN_TICKS,
    OUT_OF_RANGE,
    RIGHT_ALONE,
    STRONG,
    TICKS_PER_DOUBLING,
    WEAK,
)
from sim.countermand.table import anthropometry as adults
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.streams import Stream, draw, normal, unit

NEVER = 1e4  # the effort, in seconds, of a card that cannot be flipped at all
_usual_reach = step(adults.usual_reach)


class Crowd(NamedTuple):
    body_depth: float
    left_handed: float
    speed_spread: float


@step
def is_drawn(player: Any) -> bool:
    return player.draws_height or player.draws_reach or player.draws_hand or player.draws_speed


@rare_step
def draw_person(player: Any, crowd: Crowd, stream: Stream) -> None:
    """Every draw is made whether or not it is used, so that rule sets meet the same people."""
    for_sex, for_hand = draw(stream)
    tall, long_armed, slow = normal(stream), normal(stream), normal(stream)
    if player.draws_height and unit(for_sex) < player.women:
        player.height = adults.WOMEN_HEIGHT + adults.WOMEN_HEIGHT_SD * tall
    elif player.draws_height:
        player.height = adults.MEN_HEIGHT + adults.MEN_HEIGHT_SD * tall
    if player.draws_reach:
        usual = _usual_reach(player.height, crowd.body_depth)
        player.reach = max(usual + adults.REACH_SD * long_armed, 1.0)
    if player.draws_hand:
        player.left_handed = unit(for_hand) < crowd.left_handed
    if player.draws_speed:
        player.flip_time = player.usual_flip_time * math.exp(crowd.speed_spread * slow)


@step
def resting_place(table: Any, seat: int, hand: Any) -> int:
    """A hand's row in the table's moves when a turn begins."""
    return table.cards + seat * ARMS + hand.arm


@rare_step
def sit_down(table: Any, seat: int, player: Any, hands: NDArray[Any]) -> None:
    """Work out the player's times, and the two `hands` as they are from the seat."""
    # However quick the player, the short move is never more than half of a near flip.
    player.per_doubling = min(player.distance_cost, player.flip_time / 2 / table.near_doublings)
    player.handling = player.flip_time - player.per_doubling * table.near_doublings
    together = (1 + 1 / player.weak_hand) / player.two_hands if player.hands == 2 else 1.0
    hands[STRONG].pace = together
    hands[WEAK].pace = together * (1.0 if player.ambidextrous else player.weak_hand)
    hands[STRONG].arm = player.left_handed + (0 if player.hands == 2 else RIGHT_ALONE)
    hands[WEAK].arm = hands[STRONG].arm ^ 1
    for lane in range(LANES):
        player.walk_key[lane] = OUT_OF_RANGE
    for rank in range(table.cards):
        card = table.by_ease[seat, hands[STRONG].arm, rank]
        player.effort[card] = NEVER
        if player.walks and table.to_edge[card] <= player.reach + player.lean:
            player.walk_key[card] = rank
            near_flip = player.flip_time + _lean_time(player, table.to_edge[card])
            player.effort[card] = player.walk_time + together * near_flip
    for which in range(2):
        hand = hands[which]
        x, y = table.shoulder[seat, hand.arm, 0], table.shoulder[seat, hand.arm, 1]
        _place_shoulder(table, seat, player, hand, x if which < player.hands else math.inf, y)
        row = resting_place(table, seat, hand) * table.stride
        for card in range(table.cards):
            if hand.key[card] != OUT_OF_RANGE:
                move = player.per_doubling * table.doublings[row + card] + hand.lean[card]
                player.effort[card] = min(player.effort[card], hand.pace * (move + player.handling))


@rare_step
def walk_to(table: Any, seat: int, player: Any, card: int, home: Any, hands: Any) -> None:
    """Fill `hands` for standing at the edge with the strong shoulder in front of `card`."""
    for which in range(2):
        hand = hands[which]
        hand.pace, hand.arm = home[which].pace, home[which].arm
        aside = which * table.shoulders * (1 if player.left_handed else -1)
        x = table.post[seat, card, 0] + aside * table.post_right[seat, card, 0]
        y = table.post[seat, card, 1] + aside * table.post_right[seat, card, 1]
        _place_shoulder(table, seat, player, hand, x if which < player.hands else math.inf, y)


@step
def _lean_time(player: Any, distance: float) -> float:
    return player.lean_time * max(distance - player.reach, 0.0) / max(player.lean, 1e-9)


@rare_step
def _place_shoulder(table: Any, seat: int, player: Any, hand: Any, x: float, y: float) -> None:
    ticks_per_second = TICKS_PER_DOUBLING / max(player.per_doubling, 1e-9)
    for lane in range(table.stride):
        hand.key[lane] = OUT_OF_RANGE
    for rank in range(table.cards):
        card = hand.card_of[rank] = table.by_distance[seat, hand.arm, rank]
        distance = math.sqrt((table.x[card] - x) ** 2 + (table.y[card] - y) ** 2)
        if distance <= player.reach + player.lean + 1e-6:
            hand.lean[card] = _lean_time(player, distance)
            ticks = int(min(hand.lean[card] * ticks_per_second + 0.5, MOST_LEAN_TICKS))
            hand.key[card] = 256 * ticks + rank


@kernel
def seat_both(tables: NDArray[Any], players: NDArray[Any], hands: NDArray[Any]) -> None:
    for seat in range(2):
        sit_down(tables[0], seat, players[seat], hands[seat])
