"""A job is a set of rules, its players, a seed and how long to play. A chunk is part of one."""

import hashlib
import pickle
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from importlib import import_module
from typing import Any, NamedTuple

from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.engine import counting
from sim.engine.tally import Tally
from sim.errors import InputError
from sim.jit.cache import source_key
from sim.jit.clock import playing_time


class Build(NamedTuple):
    sources: str
    python: str  # cloudpickle sends bytecode, which changes from 3.11 to 3.12, and so on

    def refuse_other(self, other: "Build", machine: str) -> None:
        """`self` is that of the machine where the user types, and `other` that of `machine`."""
        if other.python != self.python:
            raise InputError(
                f"{machine} runs Python {other.python}, and this machine {self.python}. "
                f"Use Python {self.python} there too."
            )
        if other.sources != self.sources:
            raise InputError(
                f"{machine} has another version of balancelab. Install this one there too."
            )


def this_build() -> Build:
    return Build(source_key(), "{}.{}".format(*sys.version_info))


@dataclass(frozen=True, eq=False)
class Job:
    settings: Settings
    plans: tuple[Any, ...]  # the game's own `Plan`, one for each seat
    seed: int
    effort: Effort
    first_game: int = 0

    @cached_property
    def key(self) -> str:
        """The same for two jobs only if they must give the same tally."""
        given = sorted((key, repr(value)) for key, value in self.settings.given.items())
        run = (self.seed, self.effort, self.first_game)
        whole = (source_key(), self.settings.game.name, given, self.plans, run)
        return hashlib.sha256(repr(whole).encode()).hexdigest()[:32]

    def match(self) -> counting.Match:
        """The game made ready to run."""
        module = import_module(f"sim.{self.settings.game.name}.match")
        return module.Match(self.settings, self.plans)


class Played(NamedTuple):
    tally: Tally
    seconds: float  # spent simulating


class ChunkPlayer:
    """Plays chunks of one job, from any number of threads."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._match: counting.Match | None = None
        self._lock = threading.Lock()

    def __call__(self, first: int, games: int, seconds: float) -> Played:
        with self._lock:
            self._match = self._match or self._job.match()
        begun = playing_time()
        tally = counting.play(self._match, counting.Batch(self._job.seed, first, games), seconds)
        return Played(tally, playing_time() - begun)


def remote_player(job: Job) -> Callable[[int, int, float], Played]:
    """For another process. cloudpickle sends a user's strategy whole, with its helpers."""
    import cloudpickle

    return partial(_play_packed, this_build(), cloudpickle.dumps(job))


def _play_packed(sender: Build, packed: bytes, first: int, games: int, seconds: float) -> Played:
    # Before unpickling: another Python's bytecode can crash this one.
    sender.refuse_other(this_build(), "A worker")
    return _unpacked(packed)(first, games, seconds)


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> ChunkPlayer:
    return ChunkPlayer(pickle.loads(packed))
