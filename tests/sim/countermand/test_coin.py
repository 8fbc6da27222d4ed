import numpy as np
import pytest
from scipy import integrate, stats

from sim.countermand.coin import CELLS, Coin, gamma_shape, spin_table, weibull_shape
from sim.jit.streams import ALL_BITS


def from_scipy(distribution, median, spread):
    shaped = {
        "lognormal": lambda scale: stats.lognorm(spread, scale=scale),
        "gamma": lambda scale: stats.gamma(gamma_shape(spread), scale=scale),
        "weibull": lambda scale: stats.weibull_min(weibull_shape(spread), scale=scale),
    }[distribution]
    return shaped(median / shaped(1).median())


@pytest.mark.parametrize("distribution", ["lognormal", "gamma", "weibull"])
@pytest.mark.parametrize("spread", [0.1, 0.3, 0.8])
class TestCurves:
    def test_spread_is_the_sd_of_log_time(self, distribution, spread):
        curve = from_scipy(distribution, 8, spread)
        mean, square = (
            integrate.quad(lambda u, k=k: np.log(curve.ppf(u)) ** k, 0, 1)[0] for k in (1, 2)
        )
        assert np.sqrt(square - mean**2) == pytest.approx(spread, rel=1e-4)

    def test_the_table_keeps_within_its_stated_error(self, distribution, spread):
        coin, curve = Coin(distribution, 8, spread, ()), from_scipy(distribution, 8, spread)
        table, within = spin_table(coin), np.linspace(0, 1, 9)
        times = table["start"][:, None] + table["rise"][:, None] * ALL_BITS * within
        errors = np.abs(curve.cdf(times) - (np.arange(CELLS)[:, None] + within) / CELLS)
        assert errors.max() < 1 / CELLS
        assert errors[40:-40].max() < 1e-6
        assert times[:, 4].mean() == pytest.approx(curve.mean(), rel=1e-4)
        assert coin.chance_below(times[:, 4]) == pytest.approx(curve.cdf(times[:, 4]))


def test_recorded_times_are_drawn_as_they_are():
    table = spin_table(Coin("empirical", 8, 0.3, (9.5, 1.2, 9.5)))
    assert table.tolist() == [(9.5, 0), (1.2, 0), (9.5, 0)]
