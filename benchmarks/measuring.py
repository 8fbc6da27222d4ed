"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import NamedTuple

ROUNDS = 7


class Result(NamedTuple):
    """One row of the table: a ratio of two things measured in the same run."""

    what: str
    ratio: float
    least: float | None  # the target: at least this,
    most: float | None  # or at most this
    detail: str

    @property
    def met(self) -> bool:
        return (self.least or 0) <= self.ratio <= (self.most or self.ratio)


def best_rates(*contenders: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """Each one's best. They take turns, so that a busy spell on the machine hits them all."""
    rates = [[contender() for contender in contenders] for _ in range(rounds)]
    return [max(own) for own in zip(*rates, strict=True)]


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun
