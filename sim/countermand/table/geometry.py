"""Where the cards lie and the players sit or stand.

In cm, from the corner of the play area at p1's left. The furniture has the same middle.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.consistency import CARD_SIZES, LAYOUTS, row_lengths
from sim.countermand.kernels.state import SHUFFLED, STANDS
from sim.countermand.table.furniture import Furniture

DECIMALS = 6  # distances are rounded before they are ranked, so that true ties stay ties

Points = NDArray[np.float64]  # [..., (x, y)]

_OUTWARDS = np.array(
    [(0, -1), (1, 0), (0, 1), (-1, 0)], float
)  # the sides, anticlockwise from p1's
# Each is a side, and how far to the right of its middle, as a share of the play area.
_SEATS = {
    "opposite": [(0, 0.0), (2, 0.0)],
    "beside": [(0, -0.25), (0, 0.25)],
    "corner": [(0, 0.0), (1, 0.0)],
}
_STANDS = [
    (side, (index + 0.5) / count - 0.5)
    for side, count in enumerate((11, 5, 11, 5))
    for index in range(count)
]


class Geometry(NamedTuple):
    """All that decides where things are. `width` and `depth` are the play area's."""

    width: float
    depth: float
    rows: tuple[int, ...]
    card_size: tuple[float, float]
    seating: str
    shoulders: float
    layout: str
    start: int
    gap: float | None
    furniture: Furniture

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
            settings["table.gap"],
            Furniture.of(settings),
        )

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each card's row and column."""
        return [(row, column) for row, cards in enumerate(self.rows) for column in range(cards)]

    @property
    def cards(self) -> Points:
        """Their centres. A short row is spread as wide as the rest, unless the gap is set."""
        row, column = np.array(self.places).T
        in_row = np.array(self.rows)[row]
        cells = in_row if self.gap is None else max(self.rows)
        across = (column + 0.5 + (cells - in_row) / 2) / cells
        return np.column_stack([across * self.width, (row + 0.5) / len(self.rows) * self.depth])

    @property
    def seats(self) -> Points:
        return self.spots[0][STANDS:]

    @property
    def stands(self) -> Points:
        """Where a player may stand, anticlockwise from p1's side."""
        return self.spots[0][:STANDS]

    @property
    def spots(self) -> tuple[Points, Points]:
        """The stands and then the two seats, and the direction of the right hand at each."""
        middle = np.array([self.width, self.depth]) / 2
        sides, shares = np.array(_STANDS + _SEATS[self.seating]).T
        outwards = _OUTWARDS[sides.astype(int)]
        along = _to_the_right(outwards) * shares[:, None] * 2 * middle
        half = np.array([self.furniture.width, self.furniture.depth]) / 2
        if self.furniture.shape == "rectangle":
            return middle + outwards * half + along, _to_the_right(outwards)
        aside = along / half
        outwards = outwards * np.sqrt(1 - (aside**2).sum(axis=1, keepdims=True)) + aside
        angles = 2 * np.pi * np.arange(STANDS) / STANDS
        outwards[:STANDS] = np.column_stack([np.sin(angles), -np.cos(angles)])
        return middle + outwards * half, _to_the_right(outwards)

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


def _stripes(index: NDArray[Any], count: int | NDArray[np.int64]) -> NDArray[Any]:
    """Alternate stripes. Of an odd number, the middle one is mixed."""
    beyond_middle = np.sign(2 * index + 1 - count) * (count % 2)
    return np.where((count % 2 == 1) & (beyond_middle == 0), 0.5, (index - (beyond_middle > 0)) % 2)


def _to_the_right(outwards: Points) -> Points:
    """For players who face the table from these directions."""
    return np.column_stack([-outwards[:, 1], outwards[:, 0]])
