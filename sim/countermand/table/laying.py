"""A geometry, laid out as the arrays that the real kernel reads."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import (
    BLOCK,
    LEFT,
    LEFT_ALONE,
    OUT_OF_RANGE,
    RIGHT,
    RIGHT_ALONE,
    STANDS,
    TABLE,
    TICKS_PER_DOUBLING,
    aligned,
)
from sim.countermand.table.geometry import DECIMALS, Geometry, Points

NEAR_MOVE = 10.0  # cm: the short move that `flip_time` includes
NOWHERE = 1e6  # cm: the distance to a lane that holds no card

_TO_THE_RIGHT = np.array([0.5, -0.5, 0, 0])  # each arm's shoulder, in shoulder widths
_OWN_SIDE = np.array([1, -1, 1, -1])  # by arm: 1 for the right
_OTHER_ARM = [LEFT, RIGHT, LEFT_ALONE, RIGHT_ALONE]

Floats = NDArray[np.float64]


def shoulder_distances(geometry: Geometry) -> Floats:
    """[spot, arm, card]."""
    spots, rights = geometry.spots
    aside = _TO_THE_RIGHT[:, None] * geometry.shoulders * rights[:, None]
    return _distances(spots[:, None] + aside, geometry.cards)


@lru_cache(maxsize=32)
def lay_table(geometry: Geometry) -> NDArray[Any]:
    """One TABLE record, holding all that does not depend on who plays."""
    tables = aligned(1, TABLE)
    table, cards, away = tables[0], geometry.cards, shoulder_distances(geometry)
    count = table["cards"] = len(cards)
    table["stride"] = -(-count // BLOCK) * BLOCK
    table["layout"][:, :count] = [geometry.owners(first) for first in (0, 1)]
    table["near_doublings"] = _doublings(geometry, NEAR_MOVE)
    moves = _doublings(geometry, np.vstack([_distances(cards, cards), away.reshape(-1, count)]))
    ticks = np.rint(moves * TICKS_PER_DOUBLING)
    _fill(table, "doublings", moves, 0)
    _fill(table, "move_key", ticks * 256, 0)
    _fill(table, "distance", away, NOWHERE)
    _rank_cards(table, geometry.spots[1] @ cards.T, away)
    _lay_stands(table, geometry, away, ticks[count:].reshape(away.shape))
    return tables


def _distances(places: Points, cards: Points) -> Floats:
    across, along = (cards[:, axis] - places[..., axis, None] for axis in (0, 1))
    return np.sqrt(across**2 + along**2).round(DECIMALS)


def _doublings(geometry: Geometry, distance: Any) -> Any:
    """Fitts's law, with a card's width as the target."""
    return np.log2(1 + 2 * distance / geometry.card_size[0])


def _fill(table: Any, field: str, values: NDArray[Any], padding: float) -> None:
    """Write [..., card] as rows of whole blocks."""
    rows, stride = values.reshape(-1, values.shape[-1]), table["stride"]
    room = table[field][: len(rows) * stride].reshape(-1, stride)
    room[:, : rows.shape[1]], room[:, rows.shape[1] :] = rows, padding


def _nearest_first(distances: Floats, to_own_side: Floats) -> NDArray[np.intp]:
    """The order along the last axis. Of two as near, the one on the arm's own side comes first."""
    whole = np.rint(distances * 10**DECIMALS).astype(np.int64)  # one key sorts far faster than two
    return np.argsort((whole << 24) - np.rint(to_own_side * 1000).astype(np.int64), axis=-1)


def _ranks(order: NDArray[np.intp]) -> NDArray[np.intp]:
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(order.shape[-1]), axis=-1)
    return ranks


def _rank_cards(table: Any, rightward: Floats, away: Floats) -> None:
    """`rightward` is [spot, card]."""
    count, to_own_side = away.shape[-1], rightward[:, None] * _OWN_SIDE[:, None]
    order = _nearest_first(away, to_own_side)
    _fill(table, "card_ranked", order, 0)
    _fill(table, "rank", _ranks(order), 0)
    ease = _ranks(_nearest_first(np.minimum(away, away[:, _OTHER_ARM]), to_own_side))
    _fill(table, "easiest_key", 256 * ease + np.arange(count), OUT_OF_RANGE)
    _fill(table, "hardest_key", 256 * (count - 1 - ease) + np.arange(count), OUT_OF_RANGE)


def _lay_stands(table: Any, geometry: Geometry, away: Floats, ticks: Floats) -> None:
    count, (spots, rights) = away.shape[-1], geometry.spots
    for hands, arms in enumerate(([RIGHT_ALONE], [RIGHT, LEFT])):
        nearer = away[:STANDS, arms].min(axis=1)
        table["stand_distance"][hands, : nearer.size] = nearer.T.ravel()
        table["stand_ticks"][hands, : nearer.size] = ticks[:STANDS, arms].min(axis=1).T.ravel()
        table["from_edge"][hands, :count] = nearer.min(axis=0)
    # Of stands that are as good, a player takes the one nearest their seat.
    walks, rightward = (
        _distances(spots[STANDS:], spots[:STANDS]),
        rights[STANDS:] @ spots[:STANDS].T,
    )
    order = _nearest_first(walks[:, None], rightward[:, None] * _OWN_SIDE[:2, None])
    table["stand_key"] = STANDS * (STANDS - 1 - _ranks(order)) + np.arange(STANDS)
