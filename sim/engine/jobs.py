"""A job is a set of rules, its players, a seed and how long to play. A chunk is part of one."""

import hashlib
import pickle
import time
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.engine import counting
from sim.engine.tally import Tally
from sim.errors import InputError
from sim.jit.cache import source_key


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
        module = import_module(f"sim.{self.settings.game.name}.match")
        return module.Match(self.settings, self.plans)

    def packed(self) -> bytes:
        """For another process. cloudpickle sends a user's strategy whole, with its helpers."""
        import cloudpickle

        return cloudpickle.dumps((source_key(), self))


class Played(NamedTuple):
    tally: Tally
    seconds: float  # spent simulating


class ChunkPlayer:
    """Plays chunks of one job, from any number of threads."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.match: counting.Match | None = None

    def __call__(self, first: int, games: int, seconds: float) -> Played:
        if self.match is None:
            match = self.job.match()
            counting.warm_up(match)
            self.match = match
        begun = time.perf_counter()
        tally = counting.play(self.match, counting.Batch(self.job.seed, first, games), seconds)
        return Played(tally, time.perf_counter() - begun)


def play_packed(packed: bytes, first: int, games: int, seconds: float) -> Played:
    return _unpacked(packed)(first, games, seconds)


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> ChunkPlayer:
    sources, job = pickle.loads(packed)
    if sources != source_key():
        raise InputError("A worker has another version of balancelab. Install this one there too.")
    return ChunkPlayer(job)
