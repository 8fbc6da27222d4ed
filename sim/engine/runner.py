"""Play jobs to the end, with progress, saved cells and Ctrl-C seen to."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

from sim.config.effort import FEWEST_GAMES
from sim.engine.estimates import games_for_precision
from sim.engine.jobs import ChunkPlayer, Job, Played, remote_player
from sim.engine.saved import SavedCells
from sim.engine.tally import Tally
from sim.errors import InputError

# Which games of which job to play next, and what the finished chunks add up to.
#
# A game depends only on the seed and its number, and tallies add exactly. So chunks may be cut by
# the clock and finish in any order, and the result is still the same.

# The end of a job is cut ever finer, so that workers finish together, but no finer than this:
SHORTEST_CHUNK_SHARE = 0.02  # of the usual seconds
FEWEST_UNTRIED_GAMES = 64  # while the pace is unknown

Player = Callable[[int, int, float], Played]  # takes the first game, how many, and a time limit


class Cell:
    """One job's progress."""

    def __init__(self, job: Job, player: Player) -> None:
        self.job, self.player = job, player
        self.waiting: list[range] = []  # games that nobody is playing yet
        self.tally: Tally | None = None
        self.games = self.goal = 0
        self.pace: float | None = None  # games a second, on one worker
        self.begun, self.ended = math.inf, 0.0
        self._aim_for(job.effort.games or FEWEST_GAMES)

    def cut(self, seconds: float, sharers: int) -> range:
        """Take the next chunk's games off the waiting list."""
        fair_share = sum(map(len, self.waiting)) / sharers
        if self.pace is None:
            size = math.ceil(max(fair_share, FEWEST_UNTRIED_GAMES))
        else:
            usual = self.pace * seconds
            size = math.ceil(min(usual, max(fair_share, usual * SHORTEST_CHUNK_SHARE)))
        games = self.waiting.pop()
        if size < len(games):
            self.waiting.append(games[size:])
        return games[:size]

    def take(self, asked: range, played: Played) -> None:
        """Add a chunk's result. Games that it had no time for wait again."""
        count, now = played.tally.games, time.perf_counter()
        if count < len(asked):
            self.waiting.append(asked[count:])
        self.tally = self.tally + played.tally if self.tally else played.tally
        self.games += count
        self.pace = count / max(played.seconds, 1e-9)
        self.begun, self.ended = min(self.begun, now - played.seconds), now
        # Precision is judged only at these goals, which no thread count can move.
        if self.games == self.goal and self.job.effort.games is None:
            self._aim_for(games_for_precision(self.tally, self.job.effort.precision))

    def _aim_for(self, goal: int) -> None:
        first = self.job.first_game
        if goal > self.games:
            self.waiting.append(range(first + self.games, first + goal))
        self.goal = goal

    @property
    def played(self) -> Played | None:
        return Played(self.tally, self.ended - self.begun) if self.tally else None

    @property
    def share_done(self) -> float:
        probing = self.job.effort.games is None and self.goal == FEWEST_GAMES
        return 0.0 if probing else self.games / self.goal


class Chunk(NamedTuple):
    job_index: int
    player: Player
    games: range
    seconds: float  # to stop after; inf if the games were counted out to fit

    def play(self) -> Played:
        return self.player(self.games.start, len(self.games), self.seconds)


class Schedule:
    """Hands out chunks of about `seconds`, job after job. It holds no lock of its own."""

    def __init__(
        self,
        jobs: Sequence[Job],
        known: Sequence[Played | None],
        player_of: Callable[[Job], Player],
        workers: int,
        seconds: float,
    ) -> None:
        self._jobs, self._results, self._player_of = jobs, list(known), player_of
        self._workers, self._seconds = workers, seconds
        self._unopened = deque(index for index, played in enumerate(known) if played is None)
        self._open: dict[int, Cell] = {}
        self._newly_finished: list[tuple[Job, Played]] = []

    @property
    def done(self) -> bool:
        return not (self._unopened or self._open)

    @property
    def share_done(self) -> float:
        left = len(self._unopened) + sum(1 - cell.share_done for cell in self._open.values())
        return 1 - left / len(self._jobs)

    def next_chunk(self) -> Chunk | None:
        """None if every game that is known to be needed has been handed out."""
        index = next((index for index, cell in self._open.items() if cell.waiting), None)
        if index is None:
            if not self._unopened:
                return None
            index = self._unopened.popleft()
            self._open[index] = Cell(self._jobs[index], self._player_of(self._jobs[index]))
        cell = self._open[index]
        games = cell.cut(self._seconds, 1 if self._unopened else self._workers)
        return Chunk(index, cell.player, games, self._seconds if cell.pace is None else math.inf)

    def take(self, chunk: Chunk, played: Played) -> None:
        cell = self._open[chunk.job_index]
        cell.take(chunk.games, played)
        if cell.games == cell.goal and (whole := cell.played):
            self._results[chunk.job_index] = whole
            self._newly_finished.append((cell.job, whole))
            del self._open[chunk.job_index]

    def pop_finished(self) -> list[tuple[Job, Played]]:
        """The jobs that have been completed since this was last called."""
        finished, self._newly_finished = self._newly_finished, []
        return finished

    def so_far(self) -> list[Played | None]:
        """For each job, whatever has been played of it."""
        results = list(self._results)
        for index, cell in self._open.items():
            results[index] = cell.played
        return results


NEWS_SHARE = 0.05  # of the run: this much progress is worth waking the caller for
STOP_SECONDS = 0.25  # for chunks under way. A thread that is compiling is left to end by itself.


class Threads:
    """Each thread fetches its own next chunk, so that none ever waits for the caller."""

    def __init__(self, schedule: Schedule, count: int) -> None:
        self.lock = threading.Condition()  # guards the schedule
        self._schedule, self._count = schedule, count
        self._threads: list[threading.Thread] = []
        self._news = threading.Event()
        self._share_told = 0.0
        self._stopped = False
        self._error: BaseException | None = None

    def work(self, seconds: float) -> None:
        """Return when there is news, or after `seconds`. Raises what a chunk has raised."""
        while len(self._threads) < self._count and not self._over():
            thread = threading.Thread(target=self._play_chunks, name="balancelab-player")
            thread.start()
            self._threads.append(thread)
        self._news.wait(seconds)
        self._news.clear()
        if self._error:
            raise self._error

    def stop(self) -> None:
        with self.lock:
            self._stopped = True
            self.lock.notify_all()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _over(self) -> bool:
        with self.lock:
            return self._stopped or self._schedule.done

    def _play_chunks(self) -> None:
        try:
            while chunk := self._wait_for_chunk():
                self._hand_in(chunk, chunk.play())
        except BaseException as error:
            self._error = self._error or error
            self._stopped = True
            self._news.set()

    def _wait_for_chunk(self) -> Chunk | None:
        with self.lock:
            while not self._over():
                if chunk := self._schedule.next_chunk():
                    return chunk
                self.lock.wait()  # a chunk under way may yet show that more games are needed
        return None

    def _hand_in(self, chunk: Chunk, played: Played) -> None:
        with self.lock:
            self._schedule.take(chunk, played)
            self.lock.notify_all()
            share = self._schedule.share_done
            if self._schedule.done or share >= self._share_told + NEWS_SHARE:
                self._share_told = share
                self._news.set()


class Submitter:
    """Keeps two chunks in the executor for each of its workers, so that none waits for us."""

    def __init__(self, schedule: Schedule, count: int, executor: Executor) -> None:
        self.lock = threading.Condition()  # never contended: only the caller's thread is here
        self._schedule, self._most, self._executor = schedule, 2 * count, executor
        self._running: dict[Future[Played], Chunk] = {}

    def work(self, seconds: float) -> None:
        """Return when there is news, or after `seconds`. Raises what a chunk has raised."""
        try:
            while len(self._running) < self._most and (chunk := self._schedule.next_chunk()):
                arguments = chunk.games.start, len(chunk.games), chunk.seconds
                self._running[self._executor.submit(chunk.player, *arguments)] = chunk
            wait(self._running, seconds, FIRST_COMPLETED)
            # `wait` overlooks a future that was cancelled before any worker took it up.
            for future in [future for future in self._running if future.done()]:
                self._schedule.take(self._running.pop(future), future.result())
        except (BrokenExecutor, CancelledError) as error:
            raise InputError(
                f"The executor stopped before the games were played ({type(error).__name__}). "
                "Start it afresh, and run again."
            ) from error

    def stop(self) -> None:
        for future in self._running:
            future.cancel()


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


@dataclass(frozen=True)
class Runner:
    """Where games are played, and who hears how far they are.

    `progress` is called in the caller's thread, about ten times a second or more. Whatever it
    raises stops the run.
    """

    workers: int = field(default_factory=usable_cores)
    executor: Executor | None = None  # None for threads of the runner's own
    progress: Callable[..., None] = lambda *_: None  # takes the share done
    saved: SavedCells | None = None

    def run(self, jobs: Sequence[Job]) -> list[Played]:
        """One result for each job. After Ctrl-C, what is gathered has None for those not begun."""
        if not jobs:
            return []
        schedule, workers = self._prepare(jobs)
        try:
            try:
                self._see_through(schedule, workers)
            finally:
                workers.stop()
                self._save(schedule, workers)
        except KeyboardInterrupt:
            with workers.lock:
                raise Interrupted[list[Played | None]](schedule.so_far()) from None
        return [played for played in schedule.so_far() if played]

    def _prepare(self, jobs: Sequence[Job]) -> tuple[Schedule, Threads | Submitter]:
        known = [self.saved.get(job.key) if self.saved else None for job in jobs]
        if self.executor:
            schedule = Schedule(jobs, known, remote_player, self.workers, REMOTE_CHUNK_SECONDS)
            return schedule, Submitter(schedule, self.workers, self.executor)
        schedule = Schedule(jobs, known, ChunkPlayer, self.workers, CHUNK_SECONDS)
        return schedule, Threads(schedule, self.workers)

    def _see_through(self, schedule: Schedule, workers: Threads | Submitter) -> None:
        done = schedule.done
        while not done:
            workers.work(WAKE_SECONDS)
            self._save(schedule, workers)
            with workers.lock:
                done, share = schedule.done, schedule.share_done
            self.progress(share)

    def _save(self, schedule: Schedule, workers: Threads | Submitter) -> None:
        if self.saved:
            with workers.lock:
                finished = schedule.pop_finished()
            self.saved.put({job.key: played for job, played in finished})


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
