"""Where the cards lie and the players sit. In cm, with p1's edge at y = 0."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.consistency import CARD_SIZES, LAYOUTS, row_lengths
from sim.countermand.kernels.state import ARMS, BLOCK, SHUFFLED, TABLE, TICKS_PER_DOUBLING, aligned

NEAR_MOVE = 10.0  # cm: the short move that `flip_time` includes
DECIMALS = 6  # distances are rounded before they are ranked, so that true ties stay ties

Points = NDArray[np.float64]  # [..., (x, y)]


class Geometry(NamedTuple):
    width: float
    depth: float
    rows: tuple[int, ...]
    card_size: tuple[float, float]
    seating: str
    shoulders: float
    layout: str
    start: int

    @classmethod
    def of(cls, settings: Settings) -> "Geometry":
        layout = settings["table.layout"]
        return cls(
            settings["table.width"],
            settings["table.depth"],
            tuple(row_lengths(settings)),
            CARD_SIZES[settings["table.card"]],
            settings["table.seating"],
            settings["people.shoulders"],
            layout,
            0 if layout == "shuffled" else settings["start"],
        )

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each card's row and column."""
        return [(row, column) for row, cards in enumerate(self.rows) for column in range(cards)]

    @property
    def cards(self) -> Points:
        row, column = np.array(self.places).T
        across = (column + 0.5) / np.array(self.rows)[row]
        return np.column_stack([across * self.width, (row + 0.5) / len(self.rows) * self.depth])

    @property
    def seats(self) -> Points:
        width, depth = self.width, self.depth
        return np.array(
            {
                "opposite": [(width / 2, 0), (width / 2, depth)],
                "beside": [(width / 4, 0), (3 * width / 4, 0)],
                "corner": [(width / 2, 0), (width, depth / 2)],
            }[self.seating]
        )

    @property
    def rights(self) -> Points:
        """The direction of each seat's right hand."""
        p2 = {"opposite": (-1, 0), "beside": (1, 0), "corner": (0, 1)}[self.seating]
        return np.array([(1, 0), p2], float)

    def owners(self, first: int) -> NDArray[np.int8]:
        """The seat that owns each card at the start, when `first` moves first."""
        cards = sum(self.rows)
        if self.layout == "shuffled":
            return np.full(cards, SHUFFLED, np.int8)
        if self.layout not in LAYOUTS:
            marks = "".join(reversed(self.layout.split("/")))
            return np.array([first if mark == "X" else 1 - first for mark in marks], np.int8)
        row, column = np.array(self.places).T
        # Where the pattern leaves it open, or `start` is not half, cards are spread evenly.
        scattered = np.arange(cards) * (math.sqrt(5) - 1) / 2 % 1
        p1_first = np.lexsort((scattered, (row + column) % 2, self._leaning(row, column)))
        owners = np.ones(cards, np.int8)
        owners[p1_first[: cards - self.start if first else self.start]] = 0
        return owners

    def _leaning(self, row: NDArray[Any], column: NDArray[Any]) -> NDArray[Any]:
        """Low for the cards that the pattern gives to p1."""
        if self.layout == "checker":
            return (row + column) % 2
        if self.layout == "rows":
            return _stripes(row, len(self.rows))
        if self.layout == "columns":
            return _stripes(column, np.array(self.rows)[row])
        from_p1, from_p2 = (self.cards - self.seats[:, None]).transpose(0, 2, 1) ** 2
        nearer_p2 = (from_p1.sum(axis=0) - from_p2.sum(axis=0)).round(DECIMALS)
        return nearer_p2 if self.layout == "near" else -nearer_p2


def _stripes(index: NDArray[Any], count: Any) -> NDArray[Any]:
    """Alternate stripes. Of an odd number, the middle one is mixed."""
    beyond_middle = np.sign(2 * index + 1 - count) * (count % 2)
    return np.where((count % 2 == 1) & (beyond_middle == 0), 0.5, (index - (beyond_middle > 0)) % 2)


def _distances(places: Points, cards: Points) -> NDArray[np.float64]:
    return np.linalg.norm(cards - places[..., None, :], axis=-1).round(DECIMALS)


@lru_cache(maxsize=32)
def lay_table(geometry: Geometry) -> NDArray[Any]:
    """One TABLE record, holding all that does not depend on who plays."""
    tables = aligned(1, TABLE)
    table, cards = tables[0], geometry.cards
    count = table["cards"] = len(cards)
    stride = table["stride"] = -(-count // BLOCK) * BLOCK
    table["x"][:count], table["y"][:count] = cards.T
    table["shoulders"] = geometry.shoulders
    table["layout"][:, :count] = [geometry.owners(first) for first in (0, 1)]

    offsets = np.array([0.5, -0.5, 0, 0])[:, None] * geometry.shoulders
    shoulders = table["shoulder"][:] = geometry.seats[:, None] + offsets * geometry.rights[:, None]

    def doublings(distance: Any) -> Any:  # Fitts's law, with a card's width as the target
        return np.log2(1 + 2 * distance / geometry.card_size[0])

    moves = doublings(_distances(np.vstack([cards, shoulders.reshape(-1, 2)]), cards))
    table["near_doublings"] = doublings(NEAR_MOVE)
    for name, values in (
        ("doublings", moves),
        ("move_key", np.rint(moves * TICKS_PER_DOUBLING) * 256),
    ):
        table[name][: len(moves) * stride].reshape(-1, stride)[:, :count] = values

    for seat in (0, 1):
        away = _distances(shoulders[seat], cards)
        rightward = (cards @ geometry.rights[seat]).round(DECIMALS)
        for arm in range(ARMS):
            own_side_first = rightward if arm % 2 else -rightward
            either = np.minimum(away[arm], away[arm ^ 1])
            table["by_distance"][seat, arm, :count] = np.lexsort((own_side_first, away[arm]))
            table["by_ease"][seat, arm, :count] = np.lexsort((own_side_first, either))
    _mark_posts(table, geometry, cards)
    return tables


def _mark_posts(table: Any, geometry: Geometry, cards: Points) -> None:
    """A walker goes to the edge nearest the card; of two as near, the one nearer their seat."""
    count, (x, y) = len(cards), cards.T
    edges = [(x, 0 * y), (x, 0 * y + geometry.depth), (0 * x, y), (0 * x + geometry.width, y)]
    posts = np.array(edges).transpose(2, 0, 1)  # [card, edge]
    rights = np.array([(1, 0), (-1, 0), (0, -1), (0, 1)])
    gaps = np.linalg.norm(posts - cards[:, None], axis=-1).round(DECIMALS)
    table["to_edge"][:count] = gaps.min(axis=1)
    for seat in (0, 1):
        walks = np.linalg.norm(posts - geometry.seats[seat], axis=-1)
        edge = np.lexsort((walks, gaps))[:, 0]
        table["post"][seat, :count] = posts[np.arange(count), edge]
        table["post_right"][seat, :count] = rights[edge]
