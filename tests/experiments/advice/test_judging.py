import numpy as np
import pytest
from scipy.stats import norm

from experiments.advice.check import groups_in_words, standings
from experiments.advice.evidence import Evidence, PlayerGroup, Sample
from experiments.advice.influences import Divide, divides, influences
from experiments.advice.passing import all_or_none, share_passing
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.goals import Goal
from experiments.core.measurement import even_points
from experiments.core.measures import Budget, at_most, measures_of, spread
from sim.engine.estimates import rate

FAIR = (0.47, 0.53)


def noisy(random, mean, between, noise, tables=128):
    values = random.normal(mean, between, tables) + random.normal(0, noise, tables)
    return [Figure(value, value - 1.96 * noise, value + 1.96 * noise, 100) for value in values]


@pytest.mark.parametrize(
    ("mean", "between", "noise"),
    # A plain count would give 0.71, 0.23 and 0.68.
    [(0.5, 0.02, 0.02), (0.545, 0.005, 0.02), (0.5, 0.001, 0.03)],
)
def test_noise_does_not_bias_the_count_of_tables(mean, between, noise):
    random = np.random.default_rng(1)
    truth = norm.cdf(FAIR[1], mean, between) - norm.cdf(FAIR[0], mean, between)
    found = [share_passing(noisy(random, mean, between, noise), FAIR) for _ in range(100)]
    assert np.mean([share.value for share in found]) == pytest.approx(truth, abs=0.025)
    assert sum(share.low - 0.002 <= truth <= share.high for share in found) >= 92


def never_end(count, games):
    share = rate(count, games)
    return Figure(share.value, share.low, share.high, games, "share")


@pytest.mark.parametrize(
    ("sound", "bad", "limit", "failing"),
    [
        (never_end(0, 2400), never_end(20, 100), 0.01, 40),
        (never_end(0, 2400), never_end(12, 24), 0.01, 3),
        (Figure(5, 4.9, 5.1, 2400), Figure(60, 35, 90, 100), 20, 40),
        (Figure(5, 4.9, 5.1, 2400), Figure(24, 18, 30, 100), 20, 40),
    ],
)
def test_bad_tables_are_not_lost_among_sound_ones_for_being_noisier(sound, bad, limit, failing):
    passes = share_passing([sound] * (128 - failing) + [bad] * failing, at_most(limit))
    assert passes.value == 1 - failing / 128


def test_without_noise_it_is_a_count_and_an_endless_game_fails():
    figures = [Figure(0.5), Figure(0.53), Figure(0.54), Figure(None, games=10)]
    assert share_passing(figures, FAIR).value == 0.5


def causes(count=12):
    return dict(zip("abcdefghijkl", 2 * even_points(128, count, seed=3).T - 1, strict=False))


def test_two_guesses_that_matter_only_together_are_found():
    x, noise = causes(), np.random.default_rng(1).normal(0, 0.3, 128)
    found = influences(x, 2 * x["a"] + x["c"] * x["h"] + noise)
    assert [each.keys for each in found] == [("a",), ("c", "h")]
    assert abs(found[0].size - 4) < 3 * found[0].error < 0.4


def test_noise_alone_seldom_names_a_guess_or_a_kind_of_table():
    x, random = causes(), np.random.default_rng(1)
    assert sum(bool(influences(x, random.normal(size=128))) for _ in range(100)) <= 5
    assert sum(bool(divides(x, random.random(128) < 0.4)) for _ in range(100)) <= 5


def test_both_ends_of_a_range_can_be_blamed():
    x = causes()
    assert divides(x, (x["b"] > 0.5) | (x["b"] < -0.75)) == [
        Divide("b", True, pytest.approx(0.5, abs=0.02)),
        Divide("b", False, pytest.approx(-0.75, abs=0.02)),
    ]


def test_each_table_size_must_pass_by_itself():
    length = Goal(measures_of("durdle")["minutes.median"], *at_most(5))
    samples = [
        Sample(length, [Figure(minutes)] * 10, PlayerGroup(size, "casual"))
        for size, minutes in {2: 1, 3: 2, 4: 2, 5: 3, 6: 3, 7: 5.5, 8: 6}.items()
    ]
    standing = standings(Evidence(Budget(10, 1), [], samples=samples), 0.7, {})["length"]
    assert (standing.passed, standing.passes.value, standing.middle) == (False, 0, 6)
    assert standing.groups["2 casual players"].passes.value == 1
    assert standing.sentence == (
        "With 8 casual players, a typical game takes 6 minutes; the limit is 5 minutes. It also "
        "fails with 7 casual players."
    )


def test_phrases():
    assert spread(0.46, 0.62, "share") == "46 to 62 games in 100"
    assert spread(0.6, 3.04, "minutes") == "36 seconds to 3 minutes"
    assert spread(2, None, "minutes") == "2 minutes or more"
    assert (
        groups_in_words([PlayerGroup(n, "sharp") for n in (2, 4, 5, 6)])
        == "2 or 4 to 6 sharp players"
    )


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        (Figure(0.6, 0.4, 0.8), (0, 0, 1)),  # the interval spans the whole band
        (Figure(0.5, 0.4, 0.52), (1, 0, 1)),
        (Figure(0.5, 0.48, 0.52), (1, 1, 1)),
        (Figure(0.6, 0.55, None), (0, 0, 0)),
        (Figure(None, games=10), (0, 0, 0)),
    ],
)
def test_a_lone_figure_is_sure_only_if_its_interval_keeps_to_one_side(figure, expected):
    assert all_or_none(figure, FAIR) == ShareOfTables(*expected)
