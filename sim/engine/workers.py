"""The two ways of working through a schedule: threads of our own, or somebody's Executor."""

import threading
import time
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)

from sim.engine.jobs import Played
from sim.engine.schedule import Chunk, Schedule
from sim.errors import InputError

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
