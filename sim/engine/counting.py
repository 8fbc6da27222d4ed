"""Playing a batch of games into a tally, or one game into a log."""

import math
import time
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.engine.tally import (
    ALL_BINS,
    BIN,
    BINS,
    EXACT_BITS,
    MEASURES,
    TICKS_PER_SECOND,
    UNFINISHED,
    Tally,
)
from sim.errors import InputError
from sim.jit.compiling import step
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
def count_game(counts: Counts, ending: int, measures: tuple[int, int, int, int]) -> None:
    """`ending` is the winner's seat, DRAW or UNFINISHED."""
    counts.outcomes[ending] += 1
    first = MEASURES * BINS * (ending == UNFINISHED)
    for measure in range(MEASURES):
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
    return log.entries[min(log.used[0], len(log.entries)) - 1]


class Match(Protocol):
    """A game made ready to run. Each game has one, in its `match.py`."""

    settings: Settings
    entry: np.dtype[Any]  # of its log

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
    begun, done, more = time.perf_counter(), 0, min(batch.games, FIRST_TASTE)
    while True:
        match.run(Batch(batch.seed, batch.first + done, more), counts, log)
        raise_any_fault()
        done += more
        spent = time.perf_counter() - begun + 1e-9
        if done == batch.games or spent > seconds * 0.9:
            break
        more = int(min(batch.games - done, done * min(seconds / spent - 1, 1000) + 1))
    places = np.flatnonzero(bins["games"] > 0)
    tally = Tally(counts.outcomes, places, bins[places])
    bins[places] = 0
    _spare_bins.append(bins)
    return tally


def replay(match: Match, seed: int, game: int) -> Any:
    """One game, told from the log that the kernel writes while it counts that game."""
    trial = _new_log(match, 1)
    play(match, Batch(seed, game, 1), log=trial)
    if trial.used[0] > MAX_LOG_ENTRIES:
        raise InputError(
            f"That game has {trial.used[0]:,} moves, and a replay holds {MAX_LOG_ENTRIES:,}. "
            "Lower max_turns or max_rounds to see how it begins."
        )
    log = _new_log(match, trial.used[0])
    return match.tell(play(match, Batch(seed, game, 1), log=log), log.entries)


def warm_up(match: Match) -> None:
    """Compile or load the kernel, so that the time this takes is not counted as play."""
    nowhere = Counts(np.zeros(0, np.int64), np.zeros(0, BIN))
    match.run(Batch(0, 0, 0), nowhere, _new_log(match, 0))
