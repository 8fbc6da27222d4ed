"""Playing a batch of games into a tally, or one game into a log."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.engine.tally import (
    ALL_BINS,
    BIN,
    BINS,
    EXACT_BITS,
    FIRST_MOVE,
    MEASURES,
    TICKS_PER_SECOND,
    UNFINISHED,
    Tally,
)
from sim.errors import InputError, StrategyError
from sim.jit.clock import playing_time
from sim.jit.compiling import kernel, leading_zeros, step
from sim.jit.formulas import raise_any_fault

MAX_LOG_ENTRIES = 1_000_000
FIRST_TASTE = 8  # games played to learn the pace

_spare_bins: list[NDArray[Any]] = []


class Batch(NamedTuple):
    seed: int
    first: int
    games: int


class Counts(NamedTuple):
    outcomes: NDArray[np.int64]
    bins: NDArray[Any]  # see tally.ALL_BINS


class Log(NamedTuple):
    entries: NDArray[Any]  # empty when nobody is watching
    used: NDArray[np.int64]


@step
def ticks(seconds: float) -> int:
    return int(seconds * TICKS_PER_SECOND + 0.5)


@step
def _bin_of(value: int) -> int:
    shift = 64 - EXACT_BITS - leading_zeros(value | (1 << EXACT_BITS) - 1)
    return (shift << (EXACT_BITS - 1)) + (value >> shift)


@step
def count_game(counts: Counts, ending: int, measures: tuple[int, ...]) -> None:
    """`ending` is the winner's seat, DRAW or UNFINISHED."""
    counts.outcomes[ending] += 1
    first = MEASURES * BINS if ending == UNFINISHED else 0
    for measure in range(len(measures)):
        value = measures[measure]
        entry = counts.bins[np.uint64(first + measure * BINS + _bin_of(value))]
        entry.games += 1
        entry.total += value


@step
def watched(log: Log) -> bool:
    return len(log.entries) > 0


@step
def next_entry(log: Log) -> Any:
    """The entry to fill in. A full log keeps counting, so that the caller can make room."""
    log.used[0] += 1
    if log.used[0] > MAX_LOG_ENTRIES:
        raise OverflowError
    return log.entries[min(log.used[0], len(log.entries)) - 1]


class Match(Protocol):
    """A game made ready to run. Each game has one, in its `match.py`."""

    settings: Settings
    entry: np.dtype[Any]  # of its log
    measures: int  # how many its kernel gives to `count_game`

    def run(self, batch: Batch, counts: Counts, log: Log) -> None: ...

    def tell(self, tally: Tally, entries: NDArray[Any]) -> Any: ...


def _new_log(match: Match, room: int) -> Log:
    return Log(np.zeros(room, match.entry), np.zeros(1, np.int64))


def play(match: Match, batch: Batch, seconds: float = math.inf, log: Log | None = None) -> Tally:
    """Play the batch from its first game on, or as much of it as fits in about `seconds`."""
    try:  # bins are reused, since fresh ones cost more in page faults than a small batch takes
        bins = _spare_bins.pop()
    except IndexError:
        bins = np.zeros(ALL_BINS, BIN)
    counts = Counts(np.zeros(match.settings.players + 3, np.int64), bins)
    log = log or _new_log(match, 0)
    begun, done = playing_time(), 0
    more = batch.games if seconds == math.inf else min(batch.games, FIRST_TASTE)
    while True:
        match.run(Batch(batch.seed, batch.first + done, more), counts, log)
        raise_any_fault()
        done += more
        spent = playing_time() - begun + 1e-9
        if done == batch.games or spent > seconds * 0.9:
            break
        more = int(min(batch.games - done, done * min(seconds / spent - 1, 1000) + 1))
    room = min(MEASURES * done, FIRST_MOVE) + ALL_BINS - FIRST_MOVE
    places, found = np.empty(room, np.int64), np.empty((room, 2))
    unfinished = counts.outcomes[UNFINISHED]
    used = _empty_bins(bins.view(float), match.measures, done, unfinished, places, found)
    _spare_bins.append(bins)
    return Tally(counts.outcomes, places[:used].copy(), found[:used].flatten().view(BIN))


@kernel
def _empty_bins(
    bins: NDArray[np.float64],
    measures: int,
    games: int,
    unfinished: int,
    places: NDArray[np.int64],
    found: NDArray[np.float64],
) -> int:
    """Move the bins in use to `found`, note their `places`, and return how many there are.

    `bins` has two numbers for each. Nearly all of a histogram lies past its last game, unread.
    """
    used = 0
    for first in range(0, ALL_BINS, BINS):
        if first == FIRST_MOVE:
            left = math.inf
        elif first // BINS % MEASURES >= measures:
            left = 0
        elif first < MEASURES * BINS:
            left = games - unfinished
        else:
            left = unfinished
        for place in range(first, min(first + BINS, ALL_BINS)):
            if left <= 0:
                break
            count = bins[2 * place]
            if count > 0:
                places[used], found[used, 0], found[used, 1] = place, count, bins[2 * place + 1]
                bins[2 * place] = bins[2 * place + 1] = 0
                left -= count
                used += 1
    return used


def replay(match: Match, seed: int, game: int) -> Any:
    """One game, told from the log that the kernel writes while it counts that game."""
    trial = _new_log(match, 1)
    try:
        play(match, Batch(seed, game, 1), log=trial)
    except (OverflowError, StrategyError):  # a match blames the strategy that was asked last
        if trial.used[0] <= MAX_LOG_ENTRIES:
            raise
        raise InputError(
            f"That game has more than the {MAX_LOG_ENTRIES:,} moves that a replay holds. "
            f"Lower max_{match.settings.game.turn}s to see how it begins."
        ) from None
    log = _new_log(match, trial.used[0])
    return match.tell(play(match, Batch(seed, game, 1), log=log), log.entries)
