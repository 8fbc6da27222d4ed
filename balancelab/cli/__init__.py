"""The `balancelab` command as a process: its exit status, errors, closed pipes and Ctrl-C."""

import contextlib
import errno
import gc
import io
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import NoReturn

from balancelab.cli import terminal
from balancelab.cli.flags import COMMANDS, parse
from sim.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130
GRACE_SECONDS = 0.6  # for the main thread to answer Ctrl-C
THREADS_END_SECONDS = 0.2
YOUNG_OBJECTS = 50_000  # between collections. At Python's usual number, they slow the imports.
# What Ctrl-C leaves, for the commands that have no partial answer.
IF_STOPPED = {
    "advise": "Nothing was decided or written. The same command goes on from here.",
    "check": "Nothing was decided or written.",
}

_ctrl_c = threading.Event()


def main(arguments: Sequence[str] | None = None) -> int:
    """Carry out one command, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
    logger, handler = logging.getLogger("balancelab"), terminal.Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        args = parse(arguments)

        from balancelab.cli.commands import carry_out  # --help has no need of it

        carry_out(args)
        sys.stdout.flush()
    except InputError as error:
        terminal.warn(f"balancelab: {error}")
        return BAD_INPUT
    except OSError as error:
        if _is_closed_pipe(error):  # as after `| head`: the reader has all that it wants
            return 0
        terminal.warn(f"balancelab: cannot use {error.filename or 'the output'}: {error.strerror}.")
        return BAD_INPUT
    except SystemExit as done:  # --help
        return int(done.code or 0)
    except (KeyboardInterrupt, Exception) as error:
        # Ctrl-C can arrive as another error: numba turns it into a SystemError, and a lock that
        # it caught half-way raises a RuntimeError.
        if isinstance(error, Exception) and not _ctrl_c.wait(0.2):
            raise
        terminal.warn(_stopped(arguments))
        return INTERRUPTED
    finally:
        logger.removeHandler(handler)
    return 0


def _stopped(arguments: Sequence[str]) -> str:
    command = arguments[0].lower() if arguments else ""
    return f"Stopped by Ctrl-C. {IF_STOPPED.get(command, '')}".strip()


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument, with no file's name."""
    on_windows = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or on_windows


def run() -> NoReturn:
    """The program: `main`, with the process made ready before it and ended after it."""
    # The kernels have their own threads, and BLAS's only slow the start and compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    terminal.notice_how_started(COMMANDS)
    try:
        with _watching_ctrl_c(_stopped(sys.argv[1:])):
            status = main()
    except KeyboardInterrupt:  # on the way into or out of `main`, or a second one
        status = INTERRUPTED
    _leave(status)


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if status != 0 and not _threads_end_soon():
        os._exit(status)  # one is compiling, or deep in a long game, and Python would wait for it
    if status == INTERRUPTED or _ctrl_c.is_set():
        os._exit(status)  # libraries' exit hooks fail on objects that Ctrl-C left half made
    gc.freeze()  # spares Python a last search through all of numba's objects
    sys.exit(status)


def _threads_end_soon() -> bool:
    """Without `join`, which fails on a thread whose start Ctrl-C has cut short."""
    deadline = time.monotonic() + THREADS_END_SECONDS
    while sum(not thread.daemon for thread in threading.enumerate()) > 1:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


@contextlib.contextmanager
def _watching_ctrl_c(message: str) -> Iterator[None]:
    """Ends the process, saying so, if Ctrl-C comes within this block and nothing answers it.

    Usually Python's own KeyboardInterrupt stops the command, which shows what it has gathered. But
    LLVM can hold the main thread for seconds, and numba can swallow the exception or disguise it.
    """
    reader, writer = socket.socketpair()  # Windows accepts no pipe here
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    sys.unraisablehook = _show_unless_ctrl_c
    left = threading.Event()
    threading.Thread(target=_insist, args=(reader, left, message), daemon=True).start()
    yield
    left.set()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing more to save


def _show_unless_ctrl_c(swallowed: "sys.UnraisableHookArgs") -> None:
    """Python prints a traceback for what is raised in a callback, such as LLVM's."""
    if swallowed.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(swallowed)


def _insist(reader: socket.socket, left: threading.Event, message: str) -> None:
    while reader.recv(1)[0] != signal.SIGINT:
        pass
    _ctrl_c.set()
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
