"""Quick & Durdle's good players on one thread, in rounds a second, against C's random ones."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import balancelab
from benchmarks.kernels import c_rate, yardstick
from benchmarks.measuring import Result, best_rates

# Players, target, our games and the yardstick's.
TABLES = [(2, 1.5, 2_000_000, 2_000_000), (8, 0.7, 200_000, 400_000)]


def rounds_a_second(strategy: str, players: int, games: int) -> float:
    rules = {"strategy": strategy, "players": players}
    result = balancelab.play("durdle", set=rules, games=games, seed=1, threads=1)
    return result.games / result.seconds * result.turns.mean


def c_rounds_a_second(program: Path, players: int, games: int, rounds_a_game: float) -> float:
    return c_rate(program, f"durdle {games} {players}", in_steps=False) * rounds_a_game


def measure() -> Iterator[Result]:
    with yardstick() as program:
        for players, target, games, c_games in TABLES:
            # The yardstick counts no rounds, but its games are those of the lab's random players.
            length = balancelab.play("durdle", set={"players": players}, games=1e6, seed=1).turns
            optimal, human, c = best_rates(
                partial(rounds_a_second, "optimal", players, games),
                partial(rounds_a_second, "human", players, games),
                partial(c_rounds_a_second, program, players, c_games, length.mean),
            )
            for strategy, ours in (("optimal", optimal), ("human", human)):
                yield Result(
                    f"Quick & Durdle, `{strategy}` in {players} seats, against C",
                    ours / c,
                    target,
                    None,
                    f"{ours / 1e6:.1f} against {c / 1e6:.1f} million rounds a second",
                )
