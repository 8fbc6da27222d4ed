import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linprog

from sim.durdle.solvers.matrix import column_ranges
from tests.sim.durdle.solvers.matrices import solve_matrix

SKEWED_PENNIES = np.array([[3, -1], [-2, 1]])
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@st.composite
def games(draw):
    """Small whole payoffs, so ties abound, with some rows and columns repeated."""
    shape = draw(array_shapes(min_dims=2, max_dims=2, max_side=7))
    game = draw(arrays(int, shape, elements=st.integers(-3, 3), fill=st.nothing()))
    rows, columns = (draw(st.lists(st.integers(0, size - 1), max_size=2)) for size in shape)
    return game[[*range(shape[0]), *rows]][:, [*range(shape[1]), *columns]].astype(float, "C")


def highs_value(game):
    rows, columns = game.shape
    return linprog(
        [0] * columns + [1],
        A_ub=np.c_[game, -np.ones(rows)],
        b_ub=np.zeros(rows),
        A_eq=[[1] * columns + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * columns + [(None, None)],
    ).fun


@pytest.mark.parametrize(
    "game", [SKEWED_PENNIES, SKEWED_PENNIES * 1e-10, 1 + SKEWED_PENNIES * 1e-8]
)
def test_a_nearly_constant_matrix_keeps_its_mix(game):
    assert solve_matrix(game).row == pytest.approx([3 / 7, 4 / 7], abs=1e-8)
    assert solve_matrix(game).column == pytest.approx([2 / 7, 5 / 7], abs=1e-8)


@seeded
@given(games())
def test_both_mixes_guarantee_the_value_that_highs_finds(game):
    value, row, column = solve_matrix(game)
    assert value == pytest.approx(highs_value(game), abs=1e-9)
    assert (row @ game).min() == pytest.approx(value) == (game @ column).max()
    assert min(*row, *column) >= 0
    assert (row.sum(), column.sum()) == pytest.approx((1, 1))


@seeded
@given(games())
def test_ranges_over_optimal_mixes_agree_with_highs(game):
    rows, columns = game.shape
    groups = np.array([np.arange(columns) == 0, np.arange(columns) % 2 == 1])
    low, high = np.empty((2, len(groups)))
    mixes = np.empty((len(groups), 2, columns))
    column_ranges(game, groups, low, high, mixes)
    reached = (mixes * groups[:, None]).sum(axis=-1)
    assert reached == pytest.approx(np.stack([low, high], axis=1), abs=1e-6)
    assert (mixes @ game.T).max() <= highs_value(game) + 1e-6
    optimal = {"A_ub": game, "b_ub": [highs_value(game)] * rows, "A_eq": [[1] * columns], "b_eq": 1}
    assert low == pytest.approx([linprog(1.0 * g, **optimal).fun for g in groups], abs=1e-6)
    assert high == pytest.approx([-linprog(-1.0 * g, **optimal).fun for g in groups], abs=1e-6)
