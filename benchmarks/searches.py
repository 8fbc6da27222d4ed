"""The tuner against a full grid, and the duel solver against a loop over linprog."""

from collections.abc import Iterator

import balancelab
from benchmarks import duel_solver
from benchmarks.measuring import Result

GRID = {"start": "16..26", "penalty": "0..8"}
WITHIN = 0.005


def measure() -> Iterator[Result]:
    fair = {"first_player": (0.5 - WITHIN, 0.5 + WITHIN)}
    tuned = balancelab.tune("countermand", GRID, fair, precision=WITHIN, seed=1)
    swept = balancelab.sweep("countermand", GRID, precision=WITHIN, seed=2)
    games, best = sum(row.result.games for row in swept.rows), tuned.candidates[0]
    check = next(row.result.first_player for row in swept.rows if row.set == best.set)
    assert check
    yield Result(
        "Games in a full grid, against tune",
        games / tuned.games_played,
        5,
        None,
        f"{games:,} against {tuned.games_played:,}; it chose {best.set}, "
        f"for which the grid has {check.low:.3f} to {check.high:.3f}",
    )
    race = duel_solver.race()
    detail = f"{race.solver_seconds * 1000:.1f} ms against {race.linprog_seconds:.2f} s"
    yield Result(
        "Duel solver, against linprog", race.linprog_seconds / race.solver_seconds, 20, None, detail
    )
