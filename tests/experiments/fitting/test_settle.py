import pytest

from experiments.core.plausible import spins_to_settle
from sim.engine.estimates import Rate

BAND = (0.45, 0.55)


@pytest.fixture
def thirty_spins(fitted):
    return fitted("\n".join(map(str, [9, 7.5, 8.25, 8, 10] * 6)), distribution="lognormal")[1]


def test_halving_the_range_takes_nearly_four_times_the_spins(thirty_spins):
    # t(29) / sqrt(30) = 0.3734, and t(112) / sqrt(113) = 0.1864 is the first under half of it.
    assert spins_to_settle(thirty_spins, Rate(0.6, 0.599, 0.601, (0.5, 0.9)), BAND) == 83


def test_a_settled_rate_needs_none(thirty_spins):
    assert spins_to_settle(thirty_spins, Rate(0.7, 0.69, 0.71, (0.6, 0.8)), BAND) == 0


def test_spins_cannot_settle_a_rate_on_the_edge_or_a_median_that_was_set(thirty_spins):
    assert spins_to_settle(thirty_spins, Rate(0.55, 0.549, 0.551, (0.5, 0.6)), BAND) is None
    own = {"spin.median": 5, "spin.spread": 0.2, "spin.duds": 0.5, "spin.distribution": "fixed"}
    open_rate = Rate(0.6, 0.599, 0.601, (0.5, 0.9))
    assert spins_to_settle(thirty_spins.changed(own), open_rate, BAND) is None
