"""The `balancelab` command: parsing, and what becomes of errors, Ctrl-C and closed pipes."""

import argparse
import errno
import gc
import io
import logging
import os
import sys
import threading
import time
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, NoReturn

from balancelab.cli import ctrl_c, terminal
from sim import VERSION
from sim.errors import InputError, did_you_mean, quoted

BAD_INPUT = 2
THREADS_END_SECONDS = 0.2
YOUNG_OBJECTS = 50_000  # between collections. At Python's usual number, they slow the imports.


class Command(NamedTuple):
    module: str  # holds `add_NAME_arguments` and `run_NAME`, whose docstring is the help
    purpose: str
    if_stopped: str = ""  # what Ctrl-C leaves, for a command that has no partial answer


COMMANDS = {
    "workbench": Command("workbench", "open the lab in a browser, with no other command needed"),
    "advise": Command(
        "advice",
        "find the rule set to print",
        "Nothing was decided or written. The same command goes on from here.",
    ),
    "check": Command(
        "advice",
        "judge one rule set, at your table and at buyers'",
        "Nothing was decided or written.",
    ),
    "report": Command("report", "answer the designer's questions, with charts"),
    "play": Command("play", "simulate one set of rules"),
    "sweep": Command("explore", "simulate a grid of rule sets"),
    "compare": Command("explore", "put rule sets side by side"),
    "replay": Command("play", "tell one game, move by move"),
    "solve": Command("play", "find best play"),
    "tournament": Command("play", "play strategies against each other"),
    "tune": Command("explore", "search for the smallest rule change that meets your goals"),
    "sensitivity": Command("explore", "rank the guessed inputs by how much they matter"),
    "fit": Command("fit", "read stopwatch times and playtest logs"),
    "print": Command("write", "make sheets to print"),
    "init": Command("write", "write a settings file with every key"),
    "strategies": Command("play", "list the built-in strategies"),
}


class _FlagParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        return terminal.respelt(super().format_help())

    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        unknown = message.removeprefix("unrecognized arguments: ").split("=")[0].split()[0]
        hint = did_you_mean(unknown, flags) if unknown.startswith("--") else ""
        raise InputError(f"{message}.{hint} See `{self.prog} --help`.")


def _overview() -> argparse.ArgumentParser:
    parser = _FlagParser(
        prog="balancelab",
        usage="balancelab COMMAND [GAME] [options]",
        description="A balance lab for Countermand and Quick & Durdle.\n\ncommands:\n"
        + "\n".join(f"  {name:13}{command.purpose}" for name, command in COMMANDS.items()),
        epilog="GAME is countermand, durdle or a settings file. Try `balancelab play countermand`,"
        "\nand `balancelab COMMAND --help` for the options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"balancelab {VERSION}")
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The flags of one command, with its name as `command` and its function as `run`."""
    if not arguments or arguments[0].startswith("-"):
        _overview().parse_args(arguments or ["--help"])
    name = arguments[0].lower()
    if name not in COMMANDS:
        raise InputError(
            f"There is no command {quoted(name)}.{did_you_mean(name, COMMANDS)} "
            "`balancelab --help` lists them."
        )
    module = import_module(f"balancelab.cli.{COMMANDS[name].module}")
    carry_out = getattr(module, f"run_{name}")
    parser = _FlagParser(
        prog=terminal.respelt(f"balancelab {name}"),
        description=carry_out.__doc__,
        allow_abbrev=False,
    )
    getattr(module, f"add_{name}_arguments")(parser)
    chosen = argparse.Namespace(command=name, run=carry_out)
    return parser.parse_intermixed_args(arguments[1:], chosen)


def _dispatch(arguments: Sequence[str]) -> None:
    args = parse(arguments)

    # Not at the top, since --help has no need of them.
    from balancelab.cli.flags import input_files
    from balancelab.output.files import protecting

    with protecting(input_files(args)):
        args.run(args)


def main(arguments: Sequence[str] | None = None) -> int:
    """Carry out one command, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
    logger, handler = logging.getLogger("balancelab"), terminal.Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        _dispatch(arguments)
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
        if isinstance(error, Exception) and not ctrl_c.pressed.wait(0.2):
            raise
        terminal.warn(_stopped(arguments))
        return ctrl_c.INTERRUPTED
    finally:
        logger.removeHandler(handler)
    return 0


def _stopped(arguments: Sequence[str]) -> str:
    """What to say after Ctrl-C."""
    command = COMMANDS.get(arguments[0].lower()) if arguments else None
    if command and command.if_stopped:
        return f"{ctrl_c.MESSAGE} {command.if_stopped}"
    return ctrl_c.MESSAGE


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument, with no file's name."""
    return isinstance(error, BrokenPipeError) or (error.errno, error.filename) == (
        errno.EINVAL,
        None,
    )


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
        with ctrl_c.watched(_stopped(sys.argv[1:])):
            status = main()
    except KeyboardInterrupt:  # on the way into or out of `main`, or a second one
        status = ctrl_c.INTERRUPTED
    _leave(status)


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if status != 0 and not _threads_end_soon():
        os._exit(status)  # one is compiling, or deep in a long game, and Python would wait for it
    if status == ctrl_c.INTERRUPTED or ctrl_c.pressed.is_set():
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
