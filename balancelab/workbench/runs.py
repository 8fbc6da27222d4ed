"""Work in the background, which a page can watch and a newer request can cancel.

A *lane* is a place on a page, such as one game's first estimate. A run goes on while some lane
wants it. Finished runs are kept by key, so that an undo finds its figures ready.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

from sim.errors import InputError

MAX_MINUTES = 20  # for one run
KEPT_RUNS = 64
# Compiling cannot be stopped, and a cancelled run's successor must not have to wait for it.
THREADS_A_LANE = 2
RETRY_SECONDS = 0.02

log = logging.getLogger("balancelab")


class StoppedError(Exception):
    """Raised inside a run that nobody wants any more."""


@dataclass(eq=False)
class Run:
    """One piece of work on a thread of its own: how far it is, and what has come of it."""

    key: Hashable
    announce: Callable[[], None]
    state: Literal["running", "done", "stopped", "failed"] = "running"
    result: Any = None  # the best so far
    error: InputError | None = None
    share: float = 0.0
    doing: str = ""
    compiling: bool = False
    lanes: set[str] = field(default_factory=set)
    begun: float = field(default_factory=time.monotonic)

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.begun

    def progress(self, share: float = 0.0, doing: str = "") -> None:
        """The verbs' callback, and so the place where a run is stopped."""
        if not self.running:
            raise StoppedError
        if self.seconds > 60 * MAX_MINUTES:
            raise InputError(
                f"This passed the workbench's limit of {MAX_MINUTES} minutes for one run. Try "
                "fewer players or less life, or use the command line, which has no limit."
            )
        if share > self.share:
            self.compiling = False
        self.share, self.doing = share, doing or self.doing

    def pause(self, seconds: float) -> None:
        """Before heavy work, in case a slider is still on its way."""
        time.sleep(seconds)
        self.progress()

    def publish(self, result: object) -> None:
        self.result, self.compiling = result, False
        self.announce()

    def stop(self) -> None:
        if self.running:
            self.state = "stopped"
            self.announce()


Work = Callable[[Run], object]  # returns the result, and may publish rougher ones on the way


class Runs:
    """All the runs of one server, by key and by lane."""

    def __init__(self) -> None:
        self._news = 0
        self._changed = threading.Condition()
        self._kept: dict[Hashable, Run] = {}  # the least recently wanted first
        self._latest: dict[str, Run] = {}
        self._earlier: dict[str, object] = {}
        self._threads: dict[str, threading.Semaphore] = defaultdict(
            lambda: threading.Semaphore(THREADS_A_LANE)
        )

    @property
    def news(self) -> int:
        """Rises whenever a run has something new to show."""
        with self._changed:
            return self._news

    def want(
        self, lane: str, key: Hashable, work: Work, after: Run | None = None, cancels: bool = True
    ) -> Run:
        """The run with this key, begun if need be once `after` has ended.

        If it `cancels`, the lane gives up whatever else it was waiting for.
        """
        with self._changed:
            if cancels:
                self._give_up(lane, but=key)
            run = self._kept.pop(key, None)
            if run is None:
                run = Run(key, self._announce)
                task = (run, work, self._threads[lane], after)
                threading.Thread(target=self._perform, args=task, daemon=True).start()
            run.lanes.add(lane)
            before = self._latest.get(lane)
            if before and before is not run and before.result is not None:
                self._earlier[lane] = before.result
            self._kept[key] = self._latest[lane] = run
            ended = [old for old, each in self._kept.items() if not each.running]
            for old in ended[:-KEPT_RUNS]:
                del self._kept[old]
            return run

    def start(self, lane: str, work: Work) -> Run:
        """A fresh run, as when a button is pressed."""
        return self.want(lane, object(), work)

    def forget(self, run: Run) -> None:
        """So that whoever still wants it begins it afresh."""
        with self._changed:
            run.stop()
            self._kept.pop(run.key, None)

    def latest(self, lane: str) -> Run | None:
        return self._latest.get(lane)

    def earlier(self, lane: str) -> Any:
        """What the lane showed before its latest run."""
        return self._earlier.get(lane)

    def wait(self, until: Callable[[], bool], seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(until, seconds)

    def note_compiling(self) -> None:
        """Compilation holds up every run, whichever of them asked for it."""
        with self._changed:
            for run in self._kept.values():
                run.compiling = run.running

    def stop_all(self) -> None:
        with self._changed:
            for run in self._kept.values():
                run.stop()

    def _give_up(self, lane: str, but: Hashable) -> None:
        for key, run in list(self._kept.items()):
            if key != but and lane in run.lanes:
                run.lanes.remove(lane)
                if not run.lanes and run.state != "done":
                    run.stop()
                    del self._kept[key]

    def _announce(self) -> None:
        with self._changed:
            self._news += 1
            self._changed.notify_all()

    def _perform(
        self, run: Run, work: Work, threads: threading.Semaphore, after: Run | None
    ) -> None:
        if after:
            self.wait(lambda: not (run.running and after.running), 60 * MAX_MINUTES)
        while not threads.acquire(timeout=RETRY_SECONDS):
            if not run.running:
                return
        try:
            run.progress()
            result = work(run)
            run.progress(1.0)
            self._end(run, "done", result)
        except StoppedError:
            pass
        except InputError as error:
            run.error = error
            self._end(run, "failed", run.result)
        except Exception as error:
            log.exception(f"The workbench met a fault: {error!r}")
            run.error = InputError(f"The lab met a fault of its own ({error!r}). Nothing is lost.")
            self._end(run, "failed", run.result)
        finally:
            threads.release()

    def _end(self, run: Run, state: Literal["done", "failed"], result: object) -> None:
        """In one step, so that no page finds a run ended and yet no news of it."""
        with self._changed:
            run.result, run.state = result, state
            self._announce()
