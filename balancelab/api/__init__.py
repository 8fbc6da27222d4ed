"""The Python interface. Here are the options that its verbs share, and the session they open.

A verb checks its input before it imports anything heavy, so that a mistake is refused at once.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypedDict

from experiments.core.thresholds import Thresholds
from sim.config.effort import DEPTH, SEED, TABLES, THREADS, Effort
from sim.config.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from experiments.core.session import Session, Study

GameOrFile = str | os.PathLike[str] | Settings
Changes = Mapping[str, object] | None
Count = int | float | str | None  # 1e6 and "1_000_000" will do


class Running(TypedDict, total=False):
    """The keywords that every playing verb takes."""

    seed: int | str | None  # drawn if not given
    threads: int | str | None  # with an executor: how many workers to keep busy
    executor: "Executor | None"
    # Called with the share done, and perhaps what is being done. What it raises stops the run.
    progress: Callable[..., None] | None


def refuse_unknown(options: Running) -> None:
    """`**running` swallows a misspelt keyword, so a verb that may open no session calls this."""
    if unknown := options.keys() - Running.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


@contextlib.contextmanager
def open_session(
    options: Running, resumable: object = None, gathers: str | None = None
) -> Iterator["Session"]:
    """`resumable` describes a long run, whose cells are then saved until the block succeeds.

    `gathers` names the command whose partial result Ctrl-C may hand to the user. Whatever else
    was gathered came from an inner run, and is dropped.
    """
    refuse_unknown(options)
    seed, threads = options.get("seed"), options.get("threads")
    seed = None if seed is None else SEED.read(seed, "seed")
    threads = None if threads is None else THREADS.read(threads, "threads")

    from experiments.core.session import Session
    from sim.engine.runner import Interrupted, Runner, lent_to_searches, usable_cores
    from sim.engine.saved import SavedCells

    saved = None if resumable is None else SavedCells((resumable, seed))
    if seed is None:
        drawn = int.from_bytes(os.urandom(8)) % 1_000_000
        seed = saved.seed(drawn) if saved else drawn
    progress = options.get("progress") or (lambda *_: None)
    runner = Runner(threads or usable_cores(), options.get("executor"), progress, saved)
    try:
        with lent_to_searches(runner):
            yield Session(seed, runner)
    except KeyboardInterrupt as stop:
        gathered = stop.gathered if isinstance(stop, Interrupted) else None
        if gathers and getattr(gathered, "command", None) == gathers:
            raise
        raise Interrupted(None) from None
    else:
        if saved:
            saved.discard()
    finally:
        if saved:
            saved.close()


@contextlib.contextmanager
def open_study(
    settings: Settings,
    options: Running,
    effort: Effort | None,
    thresholds: Changes = None,
    tables: Count = None,
    depth: str = "normal",
    resumable: object = None,
    gathers: str | None = None,
) -> Iterator["Study"]:
    """As `open_session`. `resumable` need not repeat the other arguments."""
    limits, depth = Thresholds.read(thresholds or {}), DEPTH.read(depth, "depth")
    count = None if tables is None else TABLES.read(tables, "tables")
    if resumable is not None:
        resumable = (resumable, settings.flat(), limits, count, depth, effort)
    with open_session(options, resumable, gathers) as session:
        from experiments.core.session import Study

        session.match(settings)  # refuses a faulty strategy before the long work
        yield Study(session, settings, depth, limits, effort, count)
