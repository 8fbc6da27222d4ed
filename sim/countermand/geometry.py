"""Where the cards lie and the players sit or stand, and who can get to which cards.

Places are in cm, from the corner of the play area at p1's left. The furniture has the same middle.
The kernel's arrays of them are filled by compiled code, since a study lays thousands of tables.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.kernels.body import REACH_SLACK
from sim.countermand.kernels.state import (
    ARMS,
    LEFT,
    RIGHT,
    RIGHT_ALONE,
    SHUFFLED,
    SPOTS,
    STANDS,
    TABLE,
    TICKS_PER_DOUBLING,
    aligned,
)
from sim.countermand.settings import CARD_SIZES, LAYOUTS, Cases, Furniture, goal_for, row_lengths
from sim.jit.branchless import BLOCK, OUT_OF_RANGE
from sim.jit.compiling import kernel, rare_step, step

DECIMALS = 6  # distances are rounded before they are ranked, so that true ties stay ties
NEAR_MOVE = 10.0  # cm: the short move that `flip_time` includes
NOWHERE = 1e6  # cm: the distance to a lane that holds no card
MOST_GOALS_TRIED = 2_000  # turns in which to look for a formula's lowest goal

Access = Literal["easy", "lean", "walk", "out"]
Points = NDArray[np.float64]  # [..., (x, y)]

_TO_THE_RIGHT = np.array([0.5, -0.5, 0, 0])  # each arm's shoulder, in shoulder widths
_OUTWARDS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)], float)  # by side, anticlockwise from p1's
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
        p1_first = np.lexsort((scattered, (row + column) % 2, self._pattern(row, column)))
        owners = np.ones(cards, np.int8)
        owners[p1_first[: cards - self.start if first else self.start]] = 0
        return owners

    def _pattern(self, row: NDArray[Any], column: NDArray[Any]) -> NDArray[Any]:
        """A score for each card. The pattern gives the lowest to p1."""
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
    """In cm: [spot, arm, card]."""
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
    """A key that sorts by distance, and in a tie puts the arm's own side first."""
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
        one = (stand * ARMS + arm) * table.stride + card
        other = (stand * ARMS + other_arm) * table.stride + card
        nearer = one if table.distance[one] < table.distance[other] else other
        ticks = table.move_key[table.cards * table.stride + nearer] // 256
        table.stand_distance[hands - 1, card * STANDS + stand] = table.distance[nearer]
        table.stand_ticks[hands - 1, card * STANDS + stand] = ticks
        from_edge = min(from_edge, table.distance[nearer])
    table.from_edge[hands - 1, card] = from_edge


# Who can get to which cards, and who therefore cannot win.


@dataclass(frozen=True)
class OutOfReach:
    seat: int
    cards: list[int]  # indexes into `Geometry.cards`
    bars_win: bool  # the rest are too few for any goal, or for a majority at the turn limit


def is_standing(settings: Settings, seat: int) -> bool:
    """Whether the player chooses where to stand before each spin."""
    return bool(settings["stance"] == "free" and settings.of(seat, "mobility") == "walks")


def hands_in_use(settings: Settings, seat: int) -> int:
    """The most that the player flips with. A formula may allow fewer in some turns."""
    allowed = settings["turn_hands"]
    return min(settings.of(seat, "hands"), 2 if isinstance(allowed, Formula) else allowed)


def access(settings: Settings, seat: int) -> list[Access]:
    """How a player whose reach is not drawn gets to each card, from the seat or the best stand."""
    arms = [RIGHT, LEFT] if hands_in_use(settings, seat) == 2 else [RIGHT_ALONE]
    geometry = Geometry.of(settings)
    distances = _from_shoulders(geometry, *geometry.spots, geometry.cards)[:, arms].min(axis=1)
    from_edge = distances[:STANDS].min(axis=0)
    at_spin = from_edge if is_standing(settings, seat) else distances[STANDS + seat]
    reach = settings.of(seat, "reach")
    farthest = reach + settings.of(seat, "lean") + REACH_SLACK
    by_walking = (from_edge <= farthest) & (settings.of(seat, "mobility") == "walks")
    ways = {"easy": at_spin <= reach, "lean": at_spin <= farthest, "walk": by_walking}
    return np.select(list(ways.values()), list(ways), "out").tolist()


def out_of_reach(settings: Settings) -> list[OutOfReach]:
    """Each player who cannot flip some cards at all. `population` is ignored."""
    if settings["table.model"] != "real":
        return []
    settings, found = settings.changed({}, forget=["population"]), []
    for seat in (0, 1):
        cards = [card for card, way in enumerate(access(settings, seat)) if way == "out"]
        if cards:
            found.append(
                OutOfReach(seat, cards, _is_too_few(settings, settings["cards"] - len(cards)))
            )
    return found


def _is_too_few(settings: Settings, held: int) -> bool:
    turns = Cases.of(settings, "win_at", settings["cards"]).turns
    if turns == settings["turn_limit"] and 2 * held > settings["cards"]:
        return False
    tried = min(turns, MOST_GOALS_TRIED) if isinstance(settings["win_at"], Formula) else 1
    return all(held < goal_for(settings, turn) for turn in range(1, tried + 1))


def cannot_win(settings: Settings) -> str | None:
    """A warning to put before any result, if a player's reach keeps them from winning."""
    barred = [player for player in out_of_reach(settings) if player.bars_win]
    if not barred:
        return None
    first, cards = barred[0], settings["cards"]
    who = f"p{first.seat + 1} cannot reach {len(first.cards)} of the {cards} cards"
    if len(barred) == 1:
        return f"{who}, and so cannot win unless the deal or the opponent hands them over."
    return (
        f"{who} and p2 cannot reach {len(barred[1].cards)}, so neither can win unless the deal or "
        "the opponent hands them over."
    )
