"""Play jobs to the end, with progress, saved cells and Ctrl-C seen to."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from sim.engine.jobs import ChunkPlayer, Job, Played, remote_player
from sim.engine.saved import SavedCells
from sim.engine.schedule import Chunk, Schedule
from sim.errors import InputError

NEWS_SHARE = 0.05  # of the run: this much progress is worth waking the caller for
STOP_SECONDS = 0.25  # for chunks under way. A thread that is compiling is left to end by itself.

OnFinished = Callable[[int, Played], object]  # takes a job's place in the list, and its result


class Threads:
    """Each thread fetches its own next chunk, so that none ever waits for the caller."""

    def __init__(self, schedule: Schedule, count: int, on_finished: OnFinished) -> None:
        self.lock = threading.Condition()  # guards the schedule
        self._schedule, self._count, self._on_finished = schedule, count, on_finished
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
            whole = self._schedule.take(chunk, played)
            self.lock.notify_all()
            share = self._schedule.share_done
            if self._schedule.done or share >= self._share_told + NEWS_SHARE:
                self._share_told = share
                self._news.set()
        if whole:
            self._on_finished(chunk.job_index, whole)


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
Item = TypeVar("Item")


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

    def run(self, jobs: Sequence[Job], on_finished: OnFinished = lambda *_: None) -> list[Played]:
        """One result for each job. After Ctrl-C, what is gathered has None for those not begun.

        Our own threads call `on_finished` for each job that they complete, so that work on its
        result overlaps the other threads' games. A saved or a remote job gets no such call.
        """
        if not jobs:
            return []
        schedule, workers = self._prepare(jobs, on_finished)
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

    def _prepare(
        self, jobs: Sequence[Job], on_finished: OnFinished
    ) -> tuple[Schedule, Threads | Submitter]:
        known = [self.saved.get(job.key) if self.saved else None for job in jobs]
        if self.executor:
            schedule = Schedule(jobs, known, remote_player, self.workers, REMOTE_CHUNK_SECONDS)
            return schedule, Submitter(schedule, self.workers, self.executor)
        schedule = Schedule(jobs, known, ChunkPlayer, self.workers, CHUNK_SECONDS)
        return schedule, Threads(schedule, self.workers, on_finished)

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
    token = _lent.set(replace(runner, progress=lambda _, *doing: runner.progress(0.0, *doing)))
    try:
        yield
    finally:
        _lent.reset(token)


def search_runner() -> Runner:
    """For a strategy that plays games to make its plan. `plan` has no argument to carry one."""
    return _lent.get(None) or Runner()


def with_progress(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """For a solver's loop: if it takes a while, the caller hears of it and can stop it."""
    told = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told > WAKE_SECONDS:
            search_runner().progress(0.0, f"{doing} (step {done + 1:,} of {len(items):,})")
            told = time.monotonic()
        yield item


@contextmanager
def solver_threads() -> Iterator[Executor]:
    """As many as the run has. After Ctrl-C, one that is compiling is left to end by itself."""
    threads = ThreadPoolExecutor(search_runner().workers, "balancelab-solver")
    try:
        yield threads
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
