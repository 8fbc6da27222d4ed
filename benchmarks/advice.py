"""`advise` against judging every rule set that it considered in full, and the time of a check."""

import time
from collections.abc import Iterator
from functools import partial

import balancelab
from benchmarks.measuring import Result, seconds
from sim.games import GAMES


def measure() -> Iterator[Result]:
    for name, game in GAMES.items():
        balancelab.check(name, games=1, seed=1)  # compiles, and solves the written rules
        spent = seconds(partial(balancelab.check, name, seed=1))
        yield Result(f"check, {game.title}, against 10 s", spent / 10, None, 1, f"{spent:.1f} s")
        begun = time.perf_counter()
        advice = balancelab.advise(name, seed=1)
        spent = time.perf_counter() - begun
        in_full = advice.searched * advice.candidates[0].result.games
        yield Result(
            f"Games to judge every rule set in full, against advise, {game.title}",
            in_full / advice.games_played,
            10,
            None,
            f"{in_full:,.0f} for {advice.searched} rule sets, against {advice.games_played:,}, "
            f"in {spent:.0f} s",
        )
