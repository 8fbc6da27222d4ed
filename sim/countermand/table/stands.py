"""Where a player chooses to stand, before a spin or after a walk."""

from typing import Any

import numpy as np

from sim.countermand.kernels.state import NO_SPOT, OUT_OF_RANGE, OUT_OF_RANGE_TICKS, STANDS
from sim.countermand.table.body import ZERO, lean_ticks, stretch, tick_rate
from sim.jit.compiling import rare_step, step
from sim.jit.lanes import greatest_total


@step
def best_stand(
    table: Any, sides: Any, side: int, seat: int, player: Any, in_use: int
) -> tuple[int, int]:
    """The stand with the most ease in all, over the cards that show `side`, and that ease.

    The ease is 0 only if none of those cards can be reached from any stand.
    """
    if player.ease_hands != in_use:
        _weigh_stands(table, player, in_use)
    in_a_tie = table.stand_key[seat, int(player.left_handed)]
    best = greatest_total(player.ease, in_a_tie, sides, side, table.cards)
    return best & (STANDS - 1), best >> 16


@rare_step
def plan_walk(
    table: Any, sides: Any, side: int, seat: int, player: Any, strong: Any, weak: Any
) -> None:
    """A player who will have to walk does not first lean for cards that will then be nearer.

    That is a player with a card out of range, who could flip the rest and walk within a long spin.
    Takes the cards that they leave out of both hands' range, until the player next moves.
    """
    in_use, reach = player.hands_in_use, stretch(player)[0]
    strong_row, weak_row = strong.shoulder * table.stride, weak.shoulder * table.stride
    targets = in_range = 0
    for card in range(table.cards):
        targets += sides[card] == side
        in_range += (sides[card] == side) & (min(strong.key[card], weak.key[card]) != OUT_OF_RANGE)
    if in_range == targets or in_range > player.flips_before_walk:
        return
    for card in range(table.cards):
        here = min(
            table.distance[np.uint64(strong_row + card)], table.distance[np.uint64(weak_row + card)]
        )
        player.awkward[card] = 0xFFFF if (sides[card] == side) & (here > reach) else 0
    stand, ease = best_stand(table, player.awkward, 0xFFFF, seat, player, in_use)
    if not ease:
        return
    player.spot = NO_SPOT
    for card in range(table.cards):
        here = min(table.distance[strong_row + card], table.distance[weak_row + card])
        if here > max(reach, table.stand_distance[in_use - 1, card * STANDS + stand]):
            strong.key[card] = weak.key[card] = OUT_OF_RANGE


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
