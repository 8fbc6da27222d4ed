"""Quick & Durdle on one thread: good players against C's random ones, and what formulas cost."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import balancelab
from benchmarks.kernels import c_rate, lab_rate, yardstick
from benchmarks.measuring import Result, best_rates, seconds

# Players, target, our games and the yardstick's.
TABLES = [(2, 1.5, 2_000_000, 2_000_000), (8, 0.7, 200_000, 400_000)]

FORMULA_GAMES = {2: 2e6, 8: 4e5}
# What, the rules, and the least share of the speed that they must keep. The damage formulas make
# games as long as the written rules do, since each game's start and end take time too.
FORMULAS = [
    ("Damage formulas", {"damage.match": "3*attack", "damage.miss": "min(attack, defence)"}, 0.9),
    ("Healing", {"heal": "durdled"}, 0.7),
    (
        "Healing by every name",
        {"heal": "if(durdled and attackers = 0 and life < 5, number / 2, -(round > 12))"},
        0.7,
    ),
]


def measure() -> Iterator[Result]:
    yield from _good_players()
    yield from _formulas()
    yield _new_formula()


def rounds_a_second(strategy: str, players: int, games: int) -> float:
    rules = {"strategy": strategy, "players": players}
    result = balancelab.play("durdle", set=rules, games=games, seed=1, threads=1)
    return result.games / result.seconds * result.turns.mean


def c_rounds_a_second(program: Path, players: int, games: int, rounds_a_game: float) -> float:
    return c_rate(program, f"durdle {games} {players}", in_steps=False) * rounds_a_game


def _good_players() -> Iterator[Result]:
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


def _formulas() -> Iterator[Result]:
    rate = partial(lab_rate, "durdle", in_steps=True)
    for players, games in FORMULA_GAMES.items():
        tables = [{"players": players, **rules} for _, rules, _ in FORMULAS]
        written, *rates = best_rates(
            *(partial(rate, rules, games) for rules in [{"players": players}, *tables])
        )
        for (what, _, least), ours in zip(FORMULAS, rates, strict=True):
            detail = f"{ours / 1e6:.0f} against {written / 1e6:.0f} million decisions a second"
            yield Result(
                f"{what}, {players} players, against none", ours / written, least, None, detail
            )


def _new_formula() -> Result:
    def run(round_number: int) -> None:
        rules = {"heal": f"durdled - (round > {round_number})", "damage.match": round_number}
        balancelab.play("durdle", set=rules, games=1000, seed=1, threads=1)

    added = max(seconds(partial(run, n)) - seconds(partial(run, n)) for n in range(5, 10))
    return Result("Seconds that new Quick & Durdle formulas add", added, None, 1, "the most of 5")
