"""Play jobs to the end, with progress, saved cells and Ctrl-C seen to."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from sim.engine.jobs import ChunkPlayer, Job, Played, remote_player
from sim.engine.saved import SavedCells
from sim.engine.schedule import Schedule
from sim.engine.workers import Submitter, Threads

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
