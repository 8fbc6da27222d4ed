"""The kernels on one thread, against plain C and against themselves at large sizes."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import balancelab
from benchmarks.measuring import Result, best_rates

HERE = Path(__file__).parent
SCRIPTED = {"strategy": f"{HERE.parent / 'examples/my_bots.py'}:Sneaky"}
EVEN = {"table.model": "even"}

CARDS_208 = {"cards": 208, "table.rows": 8, "table.width": 170, "table.depth": 72, "max_turns": 40}

# What, target, game, settings, games, and the yardstick's arguments.
RACES: list[tuple[str, float, str, dict[str, Any], float, str]] = [
    ("Quick & Durdle, 2 players", 2, "durdle", {}, 4e6, "durdle 2000000 2"),
    ("Quick & Durdle, 8 players", 2, "durdle", {"players": 8}, 8e5, "durdle 400000 8"),
    ("Example strategy in 2 seats", 0.7, "durdle", SCRIPTED, 1.5e6, "durdle 2000000 2"),
    (
        "Example strategy in 8 seats",
        0.7,
        "durdle",
        SCRIPTED | {"players": 8},
        3e5,
        "durdle 400000 8",
    ),
    ("Countermand, even table", 10, "countermand", EVEN, 2.5e6, "even 250000"),
]


def steps_a_game(result: balancelab.PlayResult) -> float:
    """Flips, or decisions. Each living player adds a fixed time to a round, which counts them."""
    if result.flips:
        return result.flips.mean
    fixed = result.turns.mean * result.settings["round_seconds"]
    return (60 * result.minutes.mean - fixed) / result.settings["player_seconds"]


def lab_rate(game: str, rules: dict[str, Any], games: float, in_steps: bool) -> float:
    result = balancelab.play(game, set=rules, games=games, seed=1, threads=1)
    return result.games / result.seconds * (steps_a_game(result) if in_steps else 1)


def c_rate(program: Path, arguments: str, in_steps: bool) -> float:
    return float(subprocess.check_output([program, *arguments.split()]).split()[in_steps])


@contextmanager
def yardstick() -> Iterator[Path]:
    """The C program, built in a folder that goes when it is done with."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "yardstick")
        subprocess.run(
            ["cc", "-O3", "-march=native", HERE / "yardstick.c", "-o", program, "-lm"], check=True
        )
        yield program


def measure() -> Iterator[Result]:
    with yardstick() as program:
        for what, target, game, rules, games, arguments in RACES:
            ours, c = best_rates(
                partial(lab_rate, game, rules, games, in_steps=False),
                partial(c_rate, program, arguments, in_steps=False),
            )
            yield Result(
                f"{what}, against C",
                ours / c,
                target,
                None,
                f"{ours / 1e6:.2f} against {c / 1e6:.2f} million games a second",
            )
    yield _growth(
        "A decision at 1,000 players, against 8",
        "durdle",
        {"players": 1000},
        4e3,
        {"players": 8},
        8e5,
    )
    yield _growth("A flip at 208 cards, against 52", "countermand", CARDS_208, 3e4, {}, 6e4)


def _growth(
    what: str, game: str, large: dict[str, Any], games: float, small: dict[str, Any], more: float
) -> Result:
    rate: Callable[..., float] = partial(lab_rate, game, in_steps=True)
    slow, fast = best_rates(partial(rate, large, games), partial(rate, small, more), rounds=3)
    return Result(what, fast / slow, None, 2, f"{1e9 / slow:.1f} against {1e9 / fast:.1f} ns")
