"""Whole commands: how long they keep the user waiting, and how much memory they take."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import Result, best_rates, seconds

ABOUT = 1.25  # what "about as long as" allows
MOST_FIRST_SECONDS, MOST_MEGABYTES = 30, 400
# An installed copy has its bytecode, as the libraries that it is compared with do.
AS_INSTALLED = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
SMALL_PLAY = "-m balancelab play countermand --games 1000"


def run(arguments: str, **environment: str) -> float:
    """Runs Python, and returns its peak memory in MB. After -c, the rest is one argument."""
    words = arguments.split(maxsplit=1) if arguments.startswith("-c") else arguments.split()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        [sys.executable, *words], stdout=quiet, stderr=quiet, env=AS_INSTALLED | environment
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 2):
        raise subprocess.CalledProcessError(child.returncode, words)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _rate(arguments: str) -> float:
    return 1 / seconds(partial(run, arguments))


def measure() -> Iterator[Result]:
    run(SMALL_PLAY)
    for what, arguments, library, most in (
        ("--help", "-m balancelab --help", "numpy", ABOUT),
        ("A misspelt key", "-m balancelab play countermand --set penality=3", "numpy", ABOUT),
        ("A small play", SMALL_PLAY, "numba", 2 * ABOUT),
    ):
        ours, theirs = best_rates(partial(_rate, arguments), partial(_rate, f"-c import {library}"))
        detail = f"{1 / ours:.2f} against {1 / theirs:.2f} s"
        yield Result(f"{what}, against importing {library}", theirs / ours, None, most, detail)

    for game in ("countermand", "durdle"):
        with tempfile.TemporaryDirectory() as empty:
            first = seconds(
                partial(run, f"-m balancelab play {game} --games 9", BALANCELAB_CACHE=empty)
            )
        yield Result(
            f"First-ever play {game}, against 30 s",
            first / MOST_FIRST_SECONDS,
            None,
            1,
            f"{first:.0f} s",
        )

    run("-m balancelab play durdle --games 1")
    few, many = (run(f"-m balancelab play durdle --games {games}") for games in ("1e6", "1e8"))
    detail = f"{many:.0f} against {few:.0f} MB"
    yield Result("Memory for 1e8 games, against 1e6", many / few, None, 1.05, detail)
    yield Result("The same, against 400 MB", many / MOST_MEGABYTES, None, 1, f"{many:.0f} MB")
