"""What a batch of games adds up to: whole counts, so memory is flat and merging is exact."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Games are counted by winning seat, and these three follow the seats.
FIRST_MOVER_WON, DRAW, UNFINISHED = -3, -2, -1

# Each game gives a few whole numbers: turns, time, and then its own.
TURNS, TIME = 0, 1
# Countermand's. A stop is unwarned if the coin did not rattle first. WORST_UNWARNED is the most
# cards that one such stop cost, and PENALTY_ENDING is 1 if the loser's own penalty ended the game.
FLIPS, CATCHES, UNWARNED_CARDS, UNWARNED_CATCHES, WORST_UNWARNED, PENALTY_ENDING = range(2, 8)
# Quick & Durdle's. The last three count moves, by all the players.
FIRST_OUT_WAIT, LONGEST_QUIET, MATCHES, DURDLES, QUICKS, MOVES = range(2, 8)
MEASURES = 8  # the most that a game may give
TICKS_PER_SECOND = 100

# Histogram bins are exact below 2 ** 9, and then at most 1/256 of their value wide.
EXACT_BITS = 9
BINS = (46 - EXACT_BITS + 2) << (EXACT_BITS - 1)
# Floats hold whole numbers exactly up to 9e15, and past that they round but never wrap.
BIN = np.dtype([("games", "f8"), ("total", "f8")])
# The bins are a histogram of each measure for finished games, the same for unfinished ones, and
# then a count of each move played, by its place on the card.
FIRST_MOVE = 2 * MEASURES * BINS
ALL_BINS = FIRST_MOVE + 256


@dataclass(frozen=True)
class Histogram:
    """The bins that were used, in rising order."""

    games: NDArray[np.float64]
    values: NDArray[np.float64]  # the mean of what fell in each
    places: NDArray[np.int64]  # among all the measure's bins

    def edges(self, used: int) -> tuple[int, int]:
        """The least and the greatest value that can fall in one of the bins that were used."""
        place = int(self.places[used])
        shift = max((place >> (EXACT_BITS - 1)) - 1, 0)
        least = (place - (shift << (EXACT_BITS - 1))) << shift
        return least, least + (1 << shift) - 1


@dataclass(frozen=True, eq=False)
class Tally:
    outcomes: NDArray[np.int64]
    places: NDArray[np.int64]  # of the bins in use, out of ALL_BINS
    bins: NDArray[Any]

    @property
    def wins(self) -> NDArray[np.int64]:
        return self.outcomes[:FIRST_MOVER_WON]

    @property
    def games(self) -> int:
        counts: list[int] = self.outcomes.tolist()
        return sum(counts) - counts[FIRST_MOVER_WON]

    def __add__(self, other: "Tally") -> "Tally":
        places = np.union1d(self.places, other.places)
        bins = np.zeros(len(places), BIN)
        for part in (self, other):
            at = np.searchsorted(places, part.places)
            for field in ("games", "total"):
                bins[field][at] += part.bins[field]
        return Tally(self.outcomes + other.outcomes, places, bins)

    def moves_played(self, moves: int) -> NDArray[np.float64]:
        """How often each of a card's `moves` was played. All are 0 if the game did not count."""
        start = np.searchsorted(self.places, FIRST_MOVE)
        played = np.bincount(self.places[start:] - FIRST_MOVE, self.bins["games"][start:], moves)
        return played.astype(float)

    def histogram(self, measure: int, finished: bool = True) -> Histogram:
        """Of one measure, over the games that finished or else over those that did not."""
        first = (measure + (0 if finished else MEASURES)) * BINS
        start, end = self.places.searchsorted((first, first + BINS)).tolist()
        bins = self.bins[start:end]
        games = bins["games"]
        return Histogram(games, bins["total"] / games, self.places[start:end] - first)
