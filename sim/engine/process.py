"""Long work in a second process, since threads must take turns at Python and at numba's compiler.

`multiprocessing` is not used, because it would run a user's whole script again in that process.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeVar

import cloudpickle

from sim.engine.runner import WAKE_SECONDS, Runner, lent_to_searches
from sim.errors import InputError, Remedy

Result = TypeVar("Result")

NICENESS = 5
# Ctrl-C is for the first process, which then ends this one. Windows ignores `process_group`.
PROGRAM = f"""
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
from {__name__} import serve
serve()
"""


@contextlib.contextmanager
def in_another_process(
    work: Callable[[Runner, Callable[[Result], None]], None],
    runner: Runner,
    keep: Callable[[Result], None],
) -> Iterator[Runner]:
    """Call `work(runner, keep)` there while this block runs here, and then wait for it.

    `keep` is called here, from another thread. The block is given a runner for its own games,
    which raises any error of `work` at once. If the block raises, the other process is ended.
    """
    request = cloudpickle.dumps((work, runner.workers, runner.saved, gc.get_threshold()))
    # This copy of the lab comes before any other, and before a user's own sim.py.
    folders = sysconfig.get_path("stdlib"), Path(__file__).parents[2], *sys.path
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
        process_group=0,
    )
    listener = _Listener(process, request, keep)

    def progress(*news: object) -> None:
        listener.raise_any_error()
        runner.progress(*news)

    try:
        listener.start()
        yield replace(runner, progress=progress)
        while not listener.ended.wait(WAKE_SECONDS):
            runner.progress(0.0, *listener.doing)
        listener.raise_any_error()
    finally:
        process.kill()
        process.wait()


class _Listener(threading.Thread):
    """Sends the request, and reads the other process's messages until its last."""

    def __init__(self, process: Any, request: bytes, keep: Callable[[Any], None]) -> None:
        super().__init__(name="balancelab-listener", daemon=True)
        self._process, self._request, self._keep = process, request, keep
        self._error: BaseException | None = None
        self.doing: tuple[str, ...] = ()
        self.ended = threading.Event()

    def run(self) -> None:
        try:
            with self._process.stdout as messages:
                with self._process.stdin as requests:
                    requests.write(self._request)
                self._error = self._listen(messages)
        except (OSError, EOFError, pickle.UnpicklingError):
            remedy = Remedy("option", "To keep to one process", "threads", "2")
            cause = "The lab's second process ended early, perhaps for lack of memory."
            self._error = InputError(cause, remedy=remedy)
        except Exception as error:
            self._error = error
        self.ended.set()

    def _listen(self, messages: IO[bytes]) -> BaseException | None:
        while True:
            match pickle.load(messages):
                case "doing", doing:
                    self.doing = doing
                case "result", result:
                    self._keep(result)
                case "ended", error:
                    return error

    def raise_any_error(self) -> None:
        if self._error:
            raise self._error


def serve() -> None:
    """The other process. It gives way to the first, which keeps the longer work for itself."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    messages = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a strategy may print

    def send(kind: str, content: object) -> None:
        try:
            messages.write(cloudpickle.dumps((kind, content)))
            messages.flush()
        except OSError:  # the first process is gone
            os._exit(1)

    failure = None
    try:
        work, workers, saved, gc_threshold = pickle.load(sys.stdin.buffer)
        gc.set_threshold(*gc_threshold)
        runner = Runner(workers, None, lambda _, *doing: send("doing", doing), saved)
        with lent_to_searches(runner):
            work(runner, lambda result: send("result", result))
        if saved:
            saved.close()
    except Exception as error:
        error.add_note(traceback.format_exc())
        failure = error
    sys.stdout.flush()
    send("ended", failure)
