"""Ctrl-C must stop the command within a second, whatever it is doing.

Usually Python's own KeyboardInterrupt does that, and the command shows what it has gathered. But
LLVM can hold the main thread for seconds, and numba can swallow the exception or disguise it.
"""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator

INTERRUPTED = 130
MESSAGE = "Stopped by Ctrl-C."
GRACE_SECONDS = 0.6

pressed = threading.Event()


@contextlib.contextmanager
def watched(message: str) -> Iterator[None]:
    """Ends the process, saying so, if Ctrl-C comes within this block and nothing answers it."""
    reader, writer = socket.socketpair()  # Windows accepts no pipe here
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    left = threading.Event()
    threading.Thread(target=_insist, args=(reader, left, message), daemon=True).start()
    yield
    left.set()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing more to save


def _insist(reader: socket.socket, left: threading.Event, message: str) -> None:
    while reader.recv(1)[0] != signal.SIGINT:
        pass
    pressed.set()
    if not left.wait(GRACE_SECONDS) and not _being_handled():
        print(f"\n{message}", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)


def _being_handled() -> bool:
    handling: object = sys._current_exceptions().get(threading.main_thread().ident or 0)
    if isinstance(handling, tuple):  # as Python 3.11 gives it
        handling = handling[1]
    # Showing a partial result may itself catch exceptions, as any import does.
    while isinstance(handling, BaseException) and not isinstance(handling, KeyboardInterrupt):
        handling = handling.__context__
    return handling is not None
