"""What formulas cost in Quick & Durdle, on one thread."""

from collections.abc import Iterator
from functools import partial

import balancelab
from benchmarks.kernels import lab_rate
from benchmarks.measuring import Result, best_rates, seconds

GAMES = {2: 2e6, 8: 4e5}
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
    rate = partial(lab_rate, "durdle", in_steps=True)
    for players, games in GAMES.items():
        tables = [{"players": players, **rules} for _, rules, _ in FORMULAS]
        written, *rates = best_rates(
            *(partial(rate, rules, games) for rules in [{"players": players}, *tables])
        )
        for (what, _, least), ours in zip(FORMULAS, rates, strict=True):
            detail = f"{ours / 1e6:.0f} against {written / 1e6:.0f} million decisions a second"
            yield Result(
                f"{what}, {players} players, against none", ours / written, least, None, detail
            )
    yield _new_formula()


def _new_formula() -> Result:
    def run(round_number: int) -> None:
        rules = {"heal": f"durdled - (round > {round_number})", "damage.match": round_number}
        balancelab.play("durdle", set=rules, games=1000, seed=1, threads=1)

    added = max(seconds(partial(run, n)) - seconds(partial(run, n)) for n in range(5, 10))
    return Result("Seconds that new Quick & Durdle formulas add", added, None, 1, "the most of 5")
