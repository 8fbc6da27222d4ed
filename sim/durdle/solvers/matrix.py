"""Zero-sum matrix games, by the simplex method. Payoffs go to the row player.

A duel is thousands of tiny games, where a general LP solver spends its time on set-up. Nearly
decided positions also give nearly constant matrices, so payoffs are first stretched over [1, 2].
The column player's problem is then to maximise sum(y) under payoffs @ y <= 1 and y >= 0.
"""

from typing import NamedTuple

import numpy as np

from sim.arrays import Flags, Floats, Ints
from sim.jit.compiling import allocating_step, kernel, rare_step

# Each of these is a share of the distance between the matrix's least and greatest payoff.
ROUNDING = 1e-14  # a smaller gain or weight is noise
SMALLEST_PIVOT = 1e-11
TIE = 1e-9  # a mix that gives up less than this counts as optimal, in a range

# The tableau has a row for each row of the game, and below them these two objectives.
_SHARE, _VALUE = -2, -1


class _Tableau(NamedTuple):
    """Variables are numbered: the columns' weights first, then the rows' slacks."""

    cells: Floats  # [row or objective, column or right-hand side]
    basic: Ints  # the variable of each row
    free: Ints  # the variable of each column


@allocating_step
def find_saddle(payoffs: Floats, row: Floats, column: Floats) -> float:
    """Fill in both mixes and return the value. Unchecked: the caller must certify the mixes."""
    columns = payoffs.shape[1]
    tableau, least, spread = _solved(payoffs)
    _read_column_mix(tableau, column)
    row[:] = 0.0
    for j in range(columns):
        if tableau.free[j] >= columns:
            row[tableau.free[j] - columns] = tableau.cells[_VALUE, j]
    _normalise(row)
    return least + spread * (1 / tableau.cells[_VALUE, -1] - 1)


saddle_point = kernel(allocates=True)(find_saddle)  # for Python to call


@allocating_step
def column_ranges(payoffs: Floats, groups: Flags, low: Floats, high: Floats, mixes: Floats) -> None:
    """The least and most weight that any optimal column mix gives to each of `groups` of columns.

    Overwrites `low` and `high`, and `mixes` [group, low or high, column] with mixes that get there.
    The optimal mixes are those that leave at zero every variable with a cost in the solved
    tableau. With these struck out, pivoting can only move from one optimal mix to another.
    """
    rows, columns = payoffs.shape
    tableau, _, _ = _solved(payoffs)
    cells, basic, free = tableau
    for j in range(columns):
        if cells[_VALUE, j] > TIE:
            cells[:, j] = 0.0
            free[j] = rows + columns  # in no group
    for g in range(len(groups)):
        for end, sign, extreme in ((0, -1.0, low), (1, 1.0, high)):
            cells[_SHARE] = 0.0
            for j in range(columns):
                if free[j] < columns and groups[g, free[j]]:
                    cells[_SHARE, j] = -sign
            for i in range(rows):
                if basic[i] < columns and groups[g, basic[i]]:
                    for j in range(columns + 1):
                        cells[_SHARE, j] += sign * cells[i, j]
            solved = _maximise(tableau, _SHARE)
            share = sign * cells[_SHARE, -1] / cells[_VALUE, -1]
            if not solved:
                extreme[g] = np.nan
            elif share < TIE:
                extreme[g] = 0.0
            else:
                extreme[g] = min(share, 1.0)
            _read_column_mix(tableau, mixes[g, end])


@allocating_step
def _solved(payoffs: Floats) -> tuple[_Tableau, float, float]:
    rows, columns = payoffs.shape
    least, most = np.inf, -np.inf
    for i in range(rows):
        for j in range(columns):
            least, most = min(least, payoffs[i, j]), max(most, payoffs[i, j])
    spread = most - least
    # numba compiles these loops much sooner than it does `np.zeros` and `np.arange`.
    cells, variables = np.empty((rows + 2, columns + 1)), np.empty(columns + rows, np.int64)
    for variable in range(len(variables)):
        variables[variable] = variable
    for j in range(columns + 1):
        cells[_SHARE, j], cells[_VALUE, j] = 0.0, -1.0 if j < columns else 0.0
    for i in range(rows):
        cells[i, columns] = 1.0
        for j in range(columns):
            cells[i, j] = 1 + ((payoffs[i, j] - least) / spread if spread else 0.0)
    tableau = _Tableau(cells, variables[columns:], variables[:columns])
    _maximise(tableau, _VALUE)
    return tableau, least, spread


@rare_step
def _maximise(tableau: _Tableau, objective: int) -> bool:
    """Pivot until nothing raises the objective. False if the cap on pivots came first."""
    size = len(tableau.basic) + len(tableau.free)
    for pivots in range(50 * size):
        # The steepest column is quick, but can cycle among ties. Bland's rule cannot.
        bland = pivots > 5 * size
        column = _entering(tableau, objective, bland)
        if column < 0:
            return True
        row = _leaving(tableau, column, bland)
        if row < 0:
            return False
        _pivot(tableau, row, column)
    return False


@rare_step
def _entering(tableau: _Tableau, objective: int, bland: bool) -> int:
    costs, free = tableau.cells[objective], tableau.free
    enough = ROUNDING if objective == _VALUE else TIE
    best = -1
    for j in range(len(free)):
        if costs[j] < -enough and (
            best < 0 or (free[j] < free[best] if bland else costs[j] < costs[best])
        ):
            best = j
    return best


@rare_step
def _leaving(tableau: _Tableau, column: int, bland: bool) -> int:
    """The row that binds first. Of rows that tie, the largest pivot loses the fewest digits."""
    cells, basic, _ = tableau
    room = np.inf
    for i in range(len(basic)):
        if cells[i, column] > SMALLEST_PIVOT:
            room = min(room, (max(cells[i, -1], 0.0) + ROUNDING) / cells[i, column])
    best = -1
    for i in range(len(basic)):
        pivot = cells[i, column]
        binds = pivot > SMALLEST_PIVOT and cells[i, -1] <= room * pivot
        if binds and (
            best < 0 or (basic[i] < basic[best] if bland else pivot > cells[best, column])
        ):
            best = i
    return best


@rare_step
def _pivot(tableau: _Tableau, row: int, column: int) -> None:
    cells, basic, free = tableau
    scale = 1 / cells[row, column]
    cells[row, column] = 1.0
    cells[row, -1] = max(cells[row, -1], 0.0)
    for j in range(cells.shape[1]):
        cells[row, j] *= scale
    for i in range(len(cells)):
        if i != row:
            factor, cells[i, column] = cells[i, column], 0.0
            for j in range(cells.shape[1]):
                cells[i, j] -= factor * cells[row, j]
    basic[row], free[column] = free[column], basic[row]


@rare_step
def _read_column_mix(tableau: _Tableau, mix: Floats) -> None:
    mix[:] = 0.0
    for i, variable in enumerate(tableau.basic):
        if variable < len(mix):
            mix[variable] = tableau.cells[i, -1]
    _normalise(mix)


@rare_step
def _normalise(weights: Floats) -> None:
    total = 0.0
    for i in range(len(weights)):
        if weights[i] < ROUNDING:
            weights[i] = 0.0
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total
