import numpy as np
import pytest
from scipy import stats

import balancelab
from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.engine.estimates import amount, rate
from sim.engine.tally import TIME, TURNS, Tally


@pytest.mark.parametrize(("count", "games"), [(0, 10), (3, 10), (10, 10), (589_066, 10**6)])
def test_a_rate_has_wilsons_interval(count, games):
    expected = stats.binomtest(count, games).proportion_ci(method="wilson")
    assert (rate(count, games).low, rate(count, games).high) == pytest.approx(expected)


def test_amounts_agree_with_the_games_taken_one_by_one():
    session, settings = Session(1), load_settings("countermand", {"table.model": "even"})
    endings = [session.replay(settings, game).ending for game in range(101)]
    tally = session.tallies([settings], Effort(101))[0]
    for measure, per, values, exact in (
        (TURNS, 1, [ending.turns for ending in endings], 1e-12),
        (TIME, 6000, [ending.minutes for ending in endings], 1 / 256),
    ):
        found = amount(tally, measure, per)
        assert found.mean == pytest.approx(np.mean(values))
        assert found.mean_interval[1] - found.mean == pytest.approx(
            1.96 * stats.sem(values), rel=1e-3
        )
        assert [found.median, found.p90] == pytest.approx(
            np.quantile(values, [0.5, 0.9]), rel=exact
        )
        assert found.median_interval[0] < found.median < found.median_interval[1]


def test_a_quantile_among_unfinished_games_is_none():
    result = balancelab.play("durdle", set={"max_rounds": 9}, games=20_000, seed=1)
    assert 0.1 < result.unfinished.value < 0.5
    assert (result.turns.median, result.turns.p90, result.turns.at_least) == (8, None, True)
    assert sum(
        each.value for each in (*result.wins, result.draws, result.unfinished)
    ) == pytest.approx(1)


def test_intervals_cover_the_truth_19_times_in_20():
    session, settings = Session(1), load_settings("durdle")
    jobs = [session.job(settings, Effort(400), 400 * run) for run in range(1000)]
    means = [amount(played.tally, TURNS).mean_interval for played in session.runner.run(jobs)]
    assert 930 <= sum(low <= 8.2474 <= high for low, high in means) <= 970


def test_counts_go_past_32_bits():
    tally: Tally = Session(1).tallies([load_settings("durdle")], Effort(1000), first_game=2**40)[0]
    mean = amount(tally, TIME).mean
    for _ in range(30):
        tally += tally
    assert tally.games == 1000 * 2**30
    assert amount(tally, TIME).mean == pytest.approx(mean)
