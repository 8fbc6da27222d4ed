import numpy as np
import pytest
from scipy import integrate, stats

from experiments.countermand.spin_fit import Curve, SpinSample
from sim.countermand.coin import Coin
from sim.errors import InputError

EIGHT = (4.1, 8.9, 9.6, 10.2, 10.4, 10.7, 10.9, 11.0)


def spun(distribution, count, seed, median=9.0, spread=0.35):
    shares = np.random.default_rng(seed).random(count)
    return tuple(Coin(distribution, median, spread, ()).quantiles(shares).tolist())


def test_the_location_is_held_at_zero():
    assert SpinSample(EIGHT, 2).best() == {
        "spin.distribution": "lognormal",
        "spin.median": 9.116,
        "spin.spread": 0.3092,
        "spin.duds": 0,
    }


def test_lognormal_ranges_are_students_and_chi_squared():
    fit, logs = SpinSample(EIGHT, 2, "lognormal").estimates(), np.log(EIGHT)
    median = np.exp(stats.t.interval(0.95, 7, logs.mean(), stats.sem(logs)))
    spread = np.sqrt(8 * logs.var() / stats.chi2.ppf([0.975, 0.025], 7))
    assert [fit["spin.median"].low, fit["spin.median"].high] == pytest.approx(median, rel=0.004)
    assert [fit["spin.spread"].low, fit["spin.spread"].high] == pytest.approx(spread, rel=0.004)


@pytest.mark.parametrize("family", ["lognormal", "gamma", "weibull"])
def test_the_posterior_matches_brute_force_over_the_simulators_own_coin(family):
    times = np.array(EIGHT)
    medians, spreads = np.geomspace(4, 20, 120), np.geomspace(0.07, 1.6, 50)

    def likelihood(spread):  # of log time, by differencing the coin's distribution function
        below, ratios = Coin(family, 1, spread, ()).chance_below, times / medians[:, None]
        return ((below(ratios * np.exp(1e-5)) - below(ratios)) / 1e-5).prod(axis=1)

    by_median = integrate.trapezoid([likelihood(s) for s in spreads], np.log(spreads), axis=0)
    below = integrate.cumulative_trapezoid(by_median, np.log(medians), initial=0)
    assert Curve(family, times).log_evidence == pytest.approx(np.log(below[-1]), abs=0.01)
    fit = SpinSample(EIGHT, 2, family).estimates()["spin.median"]
    expected = np.interp([0.025, 0.975], below / below[-1], medians)
    assert [fit.low, fit.high] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("family", ["lognormal", "gamma", "weibull"])
def test_known_inputs_come_back(family):
    duds = tuple(np.linspace(0.1, 1.9, 200).tolist())
    best = SpinSample(spun(family, 3800, seed=1) + duds, 2).best()
    assert best["spin.distribution"] == family
    assert best["spin.median"] == pytest.approx(9, rel=0.02)
    assert best["spin.spread"] == pytest.approx(0.35, rel=0.04)
    assert best["spin.duds"] == pytest.approx(0.05, abs=0.003)


def test_the_range_for_the_median_covers_the_truth():
    fits = [SpinSample(spun("lognormal", 6, seed), 2, "lognormal") for seed in range(300)]
    points = stats.qmc.Sobol(4, rng=0).random(256)
    ranks = [(fit.draw(points)["spin.median"] < 9).mean() for fit in fits]
    assert 0.92 <= np.mean([0.025 <= rank <= 0.975 for rank in ranks]) <= 0.98


def test_a_short_coins_spins_are_not_all_duds():
    assert SpinSample((1.5, 1.8, 2.1, 1.6, 0.3), 2).is_dud.tolist() == [False] * 4 + [True]


def test_spins_that_no_curve_fits_are_used_as_they_are():
    times = spun("lognormal", 30, 1, 4, 0.05) + spun("lognormal", 30, 2, 12, 0.05)
    assert SpinSample(times, 2).best() == {"spin.distribution": "empirical", "spin.times": times}


def test_the_bootstrap_is_as_wide_as_students_interval():
    times = spun("lognormal", 10, seed=3, spread=0.2)
    draws = SpinSample(times, 2, "empirical").draw(np.full((4000, 4), 0.5))["spin.times"]
    width = np.ptp(np.quantile(np.mean(draws, axis=1), [0.025, 0.975]))
    assert width == pytest.approx(2 * stats.t.ppf(0.975, 9) * stats.sem(times), rel=0.06)


@pytest.mark.parametrize(
    ("times", "message"),
    [((9.4,), "One spin"), ((9.4, 0.5), "One spin"), ((8, 8, 8), "all last 8 s")],
)
def test_too_little_gets_a_plain_message(times, message):
    with pytest.raises(InputError, match=message):
        SpinSample(times, 2)


def test_whole_seconds_do_not_make_the_median_exact():
    sample = SpinSample((7.0,) * 8 + (8.0,) * 24 + (9.0,) * 8, 2, "empirical")
    median = sample.estimates()["spin.median"]
    # About six of forty ranks to either side, where 24 ranks span a second.
    assert (median.low, median.value, median.high) == pytest.approx((7.75, 8, 8.25), abs=0.02)
