"""The duel solver against a plain loop over `scipy.optimize.linprog`, within one run."""

import time
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from sim.arrays import Floats
from sim.config.settings import Settings
from sim.durdle.rules import Rules, duel_losses
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.duel import EVEN, DuelRules, solve_and_prove

LIFE = 30
REPEATS = 5  # the solver takes milliseconds, so its best time of several is used
CLOSE_ENOUGH = 1e-7


class SolverTimes(NamedTuple):
    solver_seconds: float  # with its proof
    linprog_seconds: float
    disagreement: float  # the largest, in any position's value


def linprog_values(rules: Rules, life: int) -> Floats:
    """The obvious solver, given two head starts: it mirrors half of the positions, and it takes
    Newton's step for a repeated position, so that it needs few LPs for each.
    """
    losses = duel_losses(rules)
    moves, quiet = len(losses), losses + losses.T == 0
    values = np.full((life + 1, life + 1), EVEN)
    values[0, 1:], values[1:, 0] = 0, 1
    for mine in range(1, life + 1):
        for theirs in range(mine + 1, life + 1):
            after = values[np.maximum(mine - losses, 0), np.maximum(theirs - losses.T, 0)]
            value, previous = values[mine, theirs - 1], np.inf
            while abs(value - previous) > CLOSE_ENOUGH:
                found = linprog(
                    [0] * moves + [1],
                    A_ub=np.c_[np.where(quiet, value, after), -np.ones(moves)],
                    b_ub=np.zeros(moves),
                    A_eq=[[1] * moves + [0]],
                    b_eq=[1],
                )
                ending = np.outer(-found.ineqlin.marginals, found.x[:-1]) * ~quiet
                value, previous = (ending * after).sum() / ending.sum(), value
            values[mine, theirs], values[theirs, mine] = value, 1 - value
    return values


def race(life: int = LIFE) -> SolverTimes:
    rules = DuelRules.of(Settings(DURDLE, {"life": life}))
    times = []
    for _ in range(1 + REPEATS):  # the first compiles
        begun = time.perf_counter()
        values = solve_and_prove(rules)["values"]
        times.append(time.perf_counter() - begun)
    begun = time.perf_counter()
    plain = linprog_values(rules.damage, life)
    linprog_seconds = time.perf_counter() - begun
    return SolverTimes(min(times), linprog_seconds, float(abs(plain - values[:, :, 0]).max()))
