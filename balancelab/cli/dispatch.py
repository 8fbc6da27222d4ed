"""The `balancelab` command: parsing, and what becomes of errors, Ctrl-C and closed pipes."""

import argparse
import contextlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, NoReturn

from balancelab.cli import ctrl_c, terminal
from sim import VERSION
from sim.errors import InputError, did_you_mean, quoted

BAD_INPUT = 2


class Command(NamedTuple):
    folder: str  # within `commands`
    purpose: str


COMMANDS = {
    "report": Command("decide", "answer the designer's questions, with charts (start here)"),
    "play": Command("simulate", "simulate one set of rules"),
    "sweep": Command("simulate", "simulate a grid of rule sets"),
    "compare": Command("simulate", "put rule sets side by side"),
    "replay": Command("simulate", "tell one game, move by move"),
    "solve": Command("decide", "find best play"),
    "tournament": Command("simulate", "play strategies against each other"),
    "tune": Command("decide", "search for the smallest rule change that meets your goals"),
    "sensitivity": Command("decide", "rank the guessed inputs by how much they matter"),
    "fit": Command("prepare", "read stopwatch times and playtest logs"),
    "print": Command("prepare", "make sheets to print"),
    "init": Command("prepare", "write a settings file with every key"),
    "strategies": Command("prepare", "list the built-in strategies"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        unknown = message.removeprefix("unrecognized arguments: ").split("=")[0].split()[0]
        hint = did_you_mean(unknown, flags) if unknown.startswith("--") else ""
        raise InputError(f"{message}.{hint} See `{self.prog} --help`.")


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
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


def _dispatch(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0].startswith("-"):
        _overview().parse_args(arguments or ["--help"])
    name = arguments[0].lower()
    if name not in COMMANDS:
        raise InputError(
            f"There is no command {quoted(name)}.{did_you_mean(name, COMMANDS)} "
            "`balancelab --help` lists them."
        )
    command = import_module(f"balancelab.cli.commands.{COMMANDS[name].folder}.{name}")
    parser = _Parser(prog=f"balancelab {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    command.run(parser.parse_intermixed_args(arguments[1:], argparse.Namespace(command=name)))


def main(arguments: Sequence[str] | None = None) -> int:
    logger, handler = logging.getLogger("balancelab"), terminal.Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except InputError as error:
        terminal.warn(f"balancelab: {error}")
        return BAD_INPUT
    except (KeyboardInterrupt, SystemError) as error:
        if isinstance(error, SystemError) and not ctrl_c.pressed.wait(0.2):
            raise
        terminal.warn(ctrl_c.MESSAGE)
        return ctrl_c.INTERRUPTED
    except BrokenPipeError:  # as after `| head`: the reader has all that it wants
        pass
    except OSError as error:
        terminal.warn(f"balancelab: cannot use {error.filename or 'the output'}: {error.strerror}.")
        return BAD_INPUT
    except SystemExit as done:  # --help
        return int(done.code or 0)
    finally:
        logger.removeHandler(handler)
    return 0


def run() -> NoReturn:
    # The kernels have their own threads, and BLAS's only slow the start and compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    ctrl_c.watch()
    status = main()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    # Every file is closed by now. A normal exit would wait for a thread that is still compiling,
    # or is stuck in a user's strategy.
    os._exit(status)
