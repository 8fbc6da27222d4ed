from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from experiments.core.plausible import draw_inputs, widen
from experiments.core.play_result import summarise
from experiments.fitting.fit import fit_playtest
from experiments.fitting.options import Options
from experiments.fitting.records import DurdleGame, Play, Playtest, TimedSpin
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.engine.tally import BIN, BINS, MEASURES, TURNS, Tally
from sim.errors import InputError

TEN = [9.4, 7.1, 10.2, 8.8, 6.3, 12.5, 8.1, 9.9, 7.7, 11.0]
EVENLY = (np.arange(128) + 0.5) / 128


@pytest.fixture(scope="module")
def measured():
    playtest = Playtest(Options(distribution="lognormal"), [TimedSpin(time) for time in TEN])
    return fit_playtest(playtest, load_settings("countermand")).settings


def test_nothing_measured_nothing_drawn():
    assert draw_inputs(load_settings("countermand", {"spin.median": 9}), 8, seed=1) == []


@pytest.mark.parametrize("seed", range(3))
def test_few_draws_span_students_interval(measured, seed):
    medians = [drawn["spin.median"] for drawn in draw_inputs(measured, 128, seed)]
    expected = np.exp(stats.t.interval(0.95, 9, np.log(TEN).mean(), stats.sem(np.log(TEN))))
    assert np.quantile(medians, [0.025, 0.975], method="hazen") == pytest.approx(expected, rel=0.03)


def test_a_key_that_the_user_sets_is_no_longer_drawn(measured):
    drawn = draw_inputs(measured.changed({"spin.median": 5}), 8, seed=1)
    assert {each["spin.median"] for each in drawn} == {5}
    assert len({each["spin.spread"] for each in drawn}) == 8
    assert draw_inputs(measured.changed({}, forget=measured.measured), 8, seed=1) == []


def test_values_without_their_data_are_refused(measured):
    edited = {**measured.evidence["spins"][0], "times": [3, 4, 5]}
    for spins in ([], [edited]):
        broken = Settings(measured.game, measured.given, {**measured.evidence, "spins": spins})
        with pytest.raises(InputError, match="no longer give"):
            draw_inputs(broken, 8, seed=1)


def test_habits_are_drawn_from_the_dirichlet():
    rounds = {n: {"A": Play("A", 4 if n < 15 else -5, n)} for n in range(20)}
    playtest = Playtest(durdle_games=[DurdleGame("log", rounds)])
    settings = fit_playtest(playtest, load_settings("durdle")).settings
    mixes = [each["p1.strategy"] for each in draw_inputs(settings, 256, seed=1)]
    shares = [float(mix.split("Q4=")[1].split(",")[0]) for mix in mixes]
    assert np.quantile(shares, [0.1, 0.9]) == pytest.approx(
        stats.beta.ppf([0.1, 0.9], 15.2, 6.8), abs=0.02
    )


def tally(first_wins, turns, unfinished=0):
    """Games of these lengths, which must be short enough to have a bin each."""
    games, (lengths, counts) = len(turns), np.unique(turns, return_counts=True)
    bins = np.array([*zip(counts, counts * lengths, strict=True)], BIN)
    places = [TURNS * BINS + lengths, *([measure * BINS + 1] for measure in range(1, MEASURES))]
    bins = np.concatenate([bins, np.array([(games, games)] * (MEASURES - 1), BIN)])
    places = np.concatenate(places) + (MEASURES * BINS if unfinished else 0)
    outcomes = (
        [0, 0, 0, 0, games] if unfinished else [first_wins, games - first_wins, first_wins, 0, 0]
    )
    return Tally(np.array(outcomes), places, bins)


def widened(shares, medians, games, seed, inputs=()):
    rng = np.random.default_rng(seed)
    tallies = [
        tally(rng.binomial(games, share), rng.lognormal(np.log(median), 0.35, games).astype(int))
        for share, median in zip(shares, medians, strict=True)
    ]
    own = tally(600_000, np.full(1_000_000, 60))
    return widen(summarise(load_settings("countermand"), 0, own), tallies, inputs)


@pytest.mark.parametrize("games", [200, 5000])
def test_the_draws_own_noise_neither_widens_nor_narrows_the_range(games):
    # With 200 games a draw, the noise is as large as the real spread.
    shares, medians = (
        stats.norm.ppf(EVENLY, 0.6, 0.035),
        60.5 * np.exp(stats.norm.ppf(EVENLY) * 0.04),
    )
    results = [widened(shares, medians, games, seed) for seed in range(5)]
    rates = np.mean([result.first_player.plausible for result in results], axis=0)
    turns = np.mean([result.turns.plausible for result in results], axis=0)
    assert rates == pytest.approx([0.6 - 0.0686, 0.6 + 0.0686], abs=0.008)
    assert turns == pytest.approx([55.4, 64.9], abs=0.8)
    assert results[0].wins[1].plausible == pytest.approx(1 - np.flip(results[0].wins[0].plausible))
    assert results[0].draws.plausible == (0, results[0].draws.high)


@pytest.mark.parametrize(("power", "games"), [(1, 200), (2, 20_000)])
def test_known_inputs_show_an_effect_that_the_noise_would_hide(measured, power, games):
    """A straight effect is a third of the noise here; a curved one has no trend to find."""
    inputs = draw_inputs(measured, 128, seed=1)
    effect = 0.012 * stats.zscore(stats.zscore([each["spin.median"] for each in inputs]) ** power)
    true_width = np.ptp(np.quantile(effect, [0.025, 0.975], method="hazen"))
    results = [widened(0.6 + effect, [60] * 128, games, seed, inputs) for seed in range(8)]
    widths = np.array([np.ptp(result.first_player.plausible) for result in results])
    assert widths.mean() == pytest.approx(true_width, rel=0.2)
    assert widths.min() > 0.4 * true_width


def test_a_range_that_reaches_past_the_cap_is_open():
    finished, unfinished = tally(50, np.full(100, 20)), tally(0, np.full(100, 99), unfinished=100)
    result = summarise(load_settings("countermand"), 0, finished)
    ranged = widen(result, [finished] * 8 + [unfinished] * 2)
    assert ranged.turns.plausible == (20, None)
    assert ranged.unfinished.plausible == pytest.approx((0, 1), abs=1e-3)
    assert replace(ranged.turns, plausible=None) == result.turns
