"""Two threads against one, by the clock on the wall."""

from collections.abc import Callable, Iterator
from functools import partial

import balancelab
from benchmarks.measuring import Result, best_rates, seconds

SMALL_CELLS = {"start": "16..26", "penalty": "0..8", "table.width": "110..130:10"}

WORK: dict[str, Callable[..., object]] = {
    "one run of about a second": partial(balancelab.play, "countermand", games=1.3e5),
    "a sweep of 297 cells of 2,000 games": partial(
        balancelab.sweep, "countermand", SMALL_CELLS, games=2e3
    ),
    "the same cells, of 200 games": partial(
        balancelab.sweep, "countermand", SMALL_CELLS, games=200
    ),
}


def measure() -> Iterator[Result]:
    for what, work in WORK.items():
        one, two = best_rates(*(partial(_rate, work, threads) for threads in (1, 2)), rounds=3)
        yield Result(
            f"Two threads, {what}", two / one, 1.8, None, f"{1 / two:.2f} against {1 / one:.2f} s"
        )


def _rate(work: Callable[..., object], threads: int) -> float:
    return 1 / seconds(partial(work, seed=1, threads=threads))
