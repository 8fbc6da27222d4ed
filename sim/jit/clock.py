"""A clock that stands still while a thread compiles or loads a kernel, or waits for one."""

import threading
import time

from numba.core import event


class _Pauses(threading.local):
    depth = 0  # numba takes its lock again and again while it holds it
    since = 0.0
    seconds = 0.0


_pauses = _Pauses()


def playing_time() -> float:
    """In seconds. Only differences within one thread mean anything."""
    return time.perf_counter() - _pauses.seconds


class _CompilerWatch(event.Listener):
    def on_start(self, _: event.Event) -> None:
        if not _pauses.depth:
            _pauses.since = time.perf_counter()
        _pauses.depth += 1

    def on_end(self, _: event.Event) -> None:
        _pauses.depth -= 1
        if not _pauses.depth:
            _pauses.seconds += time.perf_counter() - _pauses.since


event.register("numba:compiler_lock", _CompilerWatch())
