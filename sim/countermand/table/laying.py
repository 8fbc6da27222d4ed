"""A geometry, laid out as the arrays that the real kernel reads.

It is compiled, since a study of buyers' tables lays thousands of them.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import (
    ARMS,
    BLOCK,
    LEFT,
    OUT_OF_RANGE,
    RIGHT,
    RIGHT_ALONE,
    SPOTS,
    STANDS,
    TABLE,
    TICKS_PER_DOUBLING,
    aligned,
)
from sim.countermand.table.geometry import DECIMALS, Geometry, Points
from sim.jit.compiling import kernel, rare_step, step

NEAR_MOVE = 10.0  # cm: the short move that `flip_time` includes
NOWHERE = 1e6  # cm: the distance to a lane that holds no card

_TO_THE_RIGHT = np.array([0.5, -0.5, 0, 0])  # each arm's shoulder, in shoulder widths

Floats = NDArray[np.float64]


def shoulder_distances(geometry: Geometry) -> Floats:
    """[spot, arm, card]."""
    return _from_shoulders(geometry, *geometry.spots, geometry.cards)


@lru_cache(maxsize=160)  # enough for a study of buyers' tables, at about 0.5 MB each
def lay_table(geometry: Geometry) -> NDArray[Any]:
    """One TABLE record, holding all that does not depend on who plays."""
    tables = aligned(1, TABLE)
    table, cards, (spots, rights) = tables[0], geometry.cards, geometry.spots
    count = table["cards"] = len(cards)
    table["stride"] = -(-count // BLOCK) * BLOCK
    table["layout"][:, :count] = [geometry.owners(first) for first in (0, 1)]
    away = _from_shoulders(geometry, spots, rights, cards)
    moves = np.vstack([_distances(cards, cards), away.reshape(-1, count)])
    table["near_doublings"] = _doublings(geometry, NEAR_MOVE)
    _lay(tables, _doublings(geometry, moves), away, rights @ cards.T, np.empty(count, np.int64))
    table["stand_key"] = _stand_keys(spots, rights)
    return tables


def _from_shoulders(geometry: Geometry, spots: Points, rights: Points, cards: Points) -> Floats:
    aside = _TO_THE_RIGHT[:, None] * geometry.shoulders * rights[:, None]
    return _distances(spots[:, None] + aside, cards)


def _distances(places: Points, cards: Points) -> Floats:
    across, along = (cards[:, axis] - places[..., axis, None] for axis in (0, 1))
    return np.sqrt(across**2 + along**2).round(DECIMALS)


def _doublings(geometry: Geometry, distance: float | Floats) -> Floats:
    """Fitts's law, with a card's width as the target."""
    return np.log2(1 + 2 * distance / geometry.card_size[0])


def _stand_keys(spots: Points, rights: Points) -> NDArray[np.intp]:
    """Of stands that are as good, a player takes the one nearest their seat."""
    walks = _distances(spots[STANDS:], spots[:STANDS])[:, None]
    to_strong_side = (rights[STANDS:] @ spots[:STANDS].T)[:, None] * np.array([[1], [-1]])
    ranks = _nearness(walks, to_strong_side).argsort().argsort()
    return STANDS * (STANDS - 1 - ranks) + np.arange(STANDS)


@step
def _nearness(distance: Any, to_own_side: Any) -> Any:
    """Least for the nearest. Of two as near, it is less for the one more to the arm's own side."""
    whole = np.int64(np.rint(distance * 10**DECIMALS))
    return (whole << 24) - np.int64(np.rint(to_own_side * 1000))


@kernel
def _lay(
    tables: NDArray[Any], doublings: Floats, away: Floats, rightward: Floats, room: Any
) -> None:
    """`doublings` is [from, card], `away` [spot, arm, card] and `rightward` [spot, card]."""
    table = tables[0]
    for place in range(len(doublings)):
        for card in range(table.cards):
            ticks = np.rint(doublings[place, card] * TICKS_PER_DOUBLING)
            table.doublings[place * table.stride + card] = doublings[place, card]
            table.move_key[place * table.stride + card] = 256 * ticks
    for spot in range(SPOTS):
        for arm in range(ARMS):
            _lay_shoulder(table, spot, arm, away, rightward, room)
    for card in range(table.cards):
        _lay_stands(table, card, 1, RIGHT_ALONE, RIGHT_ALONE)
        _lay_stands(table, card, 2, RIGHT, LEFT)


@step
def _lay_shoulder(
    table: Any, spot: int, arm: int, away: Floats, rightward: Floats, nearness: Any
) -> None:
    row, cards = (spot * ARMS + arm) * table.stride, table.cards
    own_side, other_arm = (-1, arm - 1) if arm % 2 else (1, arm + 1)
    for card in range(cards):
        nearness[card] = _nearness(away[spot, arm, card], own_side * rightward[spot, card])
    for card in range(cards):
        rank = _rank(nearness, card)
        table.distance[row + card], table.rank[row + card] = away[spot, arm, card], rank
        table.card_ranked[row + rank] = card
    for card in range(cards):
        nearer = min(away[spot, arm, card], away[spot, other_arm, card])
        nearness[card] = _nearness(nearer, own_side * rightward[spot, card])
    for card in range(cards):
        rank = _rank(nearness, card)
        table.easiest_key[row + card] = 256 * rank + card
        table.hardest_key[row + card] = 256 * (cards - 1 - rank) + card
    for lane in range(row + cards, row + table.stride):
        table.distance[lane] = NOWHERE
        table.easiest_key[lane] = table.hardest_key[lane] = OUT_OF_RANGE


@rare_step
def _rank(nearness: Any, card: int) -> int:
    """How many cards are nearer. Counting in vector lanes is quicker than sorting so few."""
    nearer, own = 0, nearness[card]
    for other in range(len(nearness)):
        nearer += nearness[other] < own
    return nearer


@step
def _lay_stands(table: Any, card: int, hands: int, arm: int, other_arm: int) -> None:
    from_edge = np.float32(NOWHERE)
    for stand in range(STANDS):
        one, other = (
            (stand * ARMS + arm) * table.stride + card,
            (stand * ARMS + other_arm) * table.stride + card,
        )
        nearer = one if table.distance[one] < table.distance[other] else other
        ticks = table.move_key[table.cards * table.stride + nearer] // 256
        table.stand_distance[hands - 1, card * STANDS + stand] = table.distance[nearer]
        table.stand_ticks[hands - 1, card * STANDS + stand] = ticks
        from_edge = min(from_edge, table.distance[nearer])
    table.from_edge[hands - 1, card] = from_edge
