"""The duel solver's simplex method, for one matrix at a time and with its answer checked."""

from typing import NamedTuple

import numpy as np

from sim.durdle.solvers.matrix import TIE, saddle_point


class MatrixSolution(NamedTuple):
    value: float
    row: np.ndarray
    column: np.ndarray


def solve_matrix(payoffs):
    matrix = np.array(payoffs, float, order="C")
    row, column = np.empty(matrix.shape[0]), np.empty(matrix.shape[1])
    value = saddle_point(matrix, row, column)
    above_least = matrix - matrix.min()
    assert (above_least @ column).max() - (row @ above_least).min() <= TIE * above_least.max()
    return MatrixSolution(value, row, column)
