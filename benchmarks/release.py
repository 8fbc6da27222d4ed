"""A full check of unsolved Quick & Durdle rules, and how well they are solved, beside 0.1."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measuring import Result, best_rates

RELEASE = "e54192d"
TOP = Path(__file__).parents[1]
RULES = {"as written": {}, "a miss deals the difference": {"damage.miss": "abs(attack-defence)"}}
SIZES, GAMES = (4, 5, 8, 12), 200_000

# The small check compiles or loads every kernel, so that only solving and playing are timed.
CHECK = """
import time, balancelab
balancelab.check("durdle", set={{"life": 2}}, tables=2, games=30, seed=1)
begun = time.perf_counter()
balancelab.check("durdle", set={rules}, seed=1, threads=2)
print(time.perf_counter() - begun)
"""


class Version(NamedTuple):
    sources: Path
    cache: Path

    def run(self, *arguments: str) -> str:
        """Runs Python on this version's sources, and returns what it prints."""
        environment = os.environ | {"BALANCELAB_CACHE": str(self.cache), "PYTHONPATH": ""}
        environment.pop("BALANCELAB_CACHE_KEY", None)
        command = [sys.executable, *arguments]
        return subprocess.check_output(
            command, cwd=self.sources, env=environment, stderr=subprocess.DEVNULL, text=True
        )


@contextmanager
def both_versions() -> Iterator[list[Version]]:
    """Today's and the release's, each with an empty cache. Neither, if git lacks the release."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=TOP, capture_output=True)
    if archive.returncode:
        print(f"Skipped a comparison: this copy has no commit {RELEASE}.", file=sys.stderr)
        yield []
        return
    if not find_spec("tqdm"):
        sys.exit("Version 0.1 needs tqdm to run beside this one: pip install tqdm.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        yield [Version(TOP, folder / "cache-now"), Version(folder, folder / "cache-then")]


def _checks_a_second(version: Version, rules: dict[str, Any]) -> float:
    for solution in version.cache.rglob("solved-*"):
        solution.unlink()
    return 1 / float(version.run("-c", CHECK.format(rules=rules)))


def _gain(version: Version, players: int) -> float:
    """In points of win chance."""
    command = f"-m balancelab solve durdle --set players={players} --games {GAMES} --seed 1 --json"
    return 100 * float(json.loads(version.run(*command.split()))["exploitability"])


def measure() -> Iterator[Result]:
    with both_versions() as versions:
        if not versions:
            return
        for name, rules in RULES.items():
            timers = [partial(_checks_a_second, version, rules) for version in versions]
            now, then = best_rates(*timers, rounds=2)
            what = f"A full check of unsolved Quick & Durdle rules ({name}), against 0.1"
            yield Result(what, now / then, 3, None, f"{1 / now:.1f} against {1 / then:.1f} s")
        ours, theirs = ([_gain(version, size) for size in SIZES] for version in versions)
        pairs = zip(SIZES, ours, theirs, strict=True)
        detail = "; ".join(
            f"{size} players {new:.1f} against {old:.1f}" for size, new, old in pairs
        )
        what = "Points that the best deviation gains, against 0.1"
        yield Result(what, sum(ours) / sum(theirs), None, 1, detail)
