"""Play jobs in chunks, on threads or on any Executor.

A game depends only on the seed and its number, and tallies add exactly. So chunks may be cut by
the clock and finish in any order, and the result is still the same.
"""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

from sim.config.effort import FEWEST_GAMES
from sim.engine.estimates import games_for_precision
from sim.engine.jobs import ChunkPlayer, Job, Played, play_packed
from sim.engine.saved import SavedCells
from sim.engine.tally import Tally

CHUNK_SECONDS = 0.1
REMOTE_CHUNK_SECONDS = 0.5
WAKE_SECONDS = 0.1

Gathered = TypeVar("Gathered")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Interrupted(KeyboardInterrupt, Generic[Gathered]):
    """Ctrl-C, with what had been gathered by then.

    Whoever catches it from their own run may raise it again with a result of their own kind.
    """

    def __init__(self, gathered: Gathered) -> None:
        super().__init__()
        self.gathered = gathered


@dataclass
class _Cell:
    """One job's progress."""

    job: Job
    player: Callable[[int, int, float], Played]
    goal: int = 0
    waiting: list[range] = field(default_factory=list)
    tally: Tally | None = None
    games: int = 0
    pace: float = math.inf  # games a second, on one worker
    begun: float = math.inf
    ended: float = 0.0

    def next_chunk(self, seconds: float, sharers: int) -> range:
        games = self.waiting.pop()
        size = math.ceil(min(2 * self.pace * seconds, max(len(games) / sharers, 64)))
        self.waiting += [games[size:]] * (size < len(games))
        return games[:size]

    def take(self, asked: range, played: Played) -> None:
        count, now = played.tally.games, time.perf_counter()
        self.waiting += [asked[count:]] * (count < len(asked))
        self.tally = self.tally + played.tally if self.tally else played.tally
        self.games += count
        self.pace = count / max(played.seconds, 1e-9)
        self.begun, self.ended = min(self.begun, now - played.seconds), now
        # Precision is judged only at these goals, which no thread count can move.
        if self.games == self.goal and self.job.effort.games is None:
            self.aim_for(games_for_precision(self.tally, self.job.effort.precision))

    def aim_for(self, goal: int) -> None:
        first = self.job.first_game
        self.waiting += [range(first + self.games, first + goal)] * (goal > self.games)
        self.goal = goal

    @property
    def played(self) -> Played | None:
        return Played(self.tally, self.ended - self.begun) if self.tally else None


@dataclass(frozen=True)
class Runner:
    workers: int = field(default_factory=usable_cores)
    executor: Executor | None = None  # None for threads of the runner's own
    progress: Callable[..., None] = lambda *_: None  # takes the share done
    saved: SavedCells | None = None

    def run(self, jobs: Sequence[Job]) -> list[Played]:
        results = [self.saved.get(job.key) if self.saved else None for job in jobs]
        open_cells: dict[int, _Cell] = {}
        pool = self.executor or ThreadPoolExecutor(self.workers)
        running: dict[Future[Played], tuple[int, range]] = {}
        to_do = [index for index in reversed(range(len(jobs))) if results[index] is None]
        seconds = REMOTE_CHUNK_SECONDS if self.executor else CHUNK_SECONDS
        try:
            while to_do or open_cells:
                # Two chunks for each worker, so that none waits on this thread.
                while len(running) < 2 * self.workers:
                    index = next((i for i, cell in open_cells.items() if cell.waiting), None)
                    if index is None and not to_do:
                        break
                    if index is None:
                        index = to_do.pop()
                        open_cells[index] = self._open(jobs[index])
                    cell = open_cells[index]
                    games = cell.next_chunk(seconds, 1 if to_do else self.workers)
                    future = pool.submit(cell.player, games.start, len(games), seconds)
                    running[future] = index, games
                for future in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                    index, games = running.pop(future)
                    cell = open_cells[index]
                    cell.take(games, future.result())
                    if cell.games == cell.goal and (played := cell.played):
                        results[index] = played
                        del open_cells[index]
                        if self.saved:
                            self.saved.put(cell.job.key, played)
                part_done = sum(_share_done(cell) for cell in open_cells.values())
                self.progress(1 - (len(to_do) + len(open_cells) - part_done) / len(jobs))
        except KeyboardInterrupt:
            for index, cell in open_cells.items():
                results[index] = cell.played
            raise Interrupted[list[Played | None]](results) from None
        finally:
            for future in running:
                future.cancel()
            if not self.executor:
                pool.shutdown(wait=False)
        return [played for played in results if played]

    def _open(self, job: Job) -> _Cell:
        cell = _Cell(job, partial(play_packed, job.packed()) if self.executor else ChunkPlayer(job))
        cell.aim_for(job.effort.games or FEWEST_GAMES)
        return cell


_lent: ContextVar[Runner] = ContextVar("runner")


@contextmanager
def lent_to_searches(runner: Runner) -> Iterator[None]:
    """Within this block, `search_runner` plays on the threads or machines of `runner`."""
    # A search is no part of the share done, but the callback must still be able to stop it.
    token = _lent.set(replace(runner, progress=lambda *_: runner.progress(0.0)))
    try:
        yield
    finally:
        _lent.reset(token)


def search_runner() -> Runner:
    """For a strategy that plays games to make its plan. `plan` has no argument to carry one."""
    return _lent.get(None) or Runner()


def _share_done(cell: _Cell) -> float:
    probing = cell.job.effort.games is None and cell.goal == FEWEST_GAMES
    return 0.0 if probing else cell.games / cell.goal
