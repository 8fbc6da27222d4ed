import pytest

from experiments.core.session import Session
from sim.config.settings_file import load_settings
from sim.engine.budget import FEWEST_GAMES, successive_halving
from sim.engine.estimates import difference, rate


def test_each_round_keeps_a_third_and_the_last_round_decides():
    rounds = []

    def scores(left, number):
        rounds.append((number, left))
        return left if number == 0 else [-each for each in left]

    assert successive_halving(range(9), scores) == [6]
    assert rounds == [(0, list(range(9))), (1, [8, 7, 6])]


def test_a_tie_goes_to_the_earlier_candidate_and_a_lone_one_is_not_played():
    assert successive_halving("abcd", lambda left, _: [0] * len(left), keep=2) == ["a", "b"]
    assert successive_halving("a", pytest.fail) == ["a"]


def test_games_are_cut_in_proportion_to_their_flips():
    # With a fixed spin and a turn limit, every game has the same number of flips.
    steady = {"table.model": "even", "spin.distribution": "fixed", "spin.median": 3}
    steady |= {"strategy": "quota:2", "spin.duds": 0}
    short, long = (load_settings("countermand", steady | {"turn_limit": n}) for n in (10, 40))
    assert Session(1).affordable([short, long], 1_000, usual_flips=20) == [1_000, 250]
    assert Session(1).affordable([long], 1_000, usual_flips=0.1) == [FEWEST_GAMES]


def test_a_game_without_flips_keeps_all_its_games():
    crowd = load_settings("durdle", {"players": 8})
    assert Session(1).affordable([crowd], 1_000, usual_flips=20) == [1_000]


def test_a_difference_has_newcombes_published_interval():
    # Newcombe (1998), Statistics in Medicine 17, example (a) by method 10.
    change = difference(rate(56, 70), rate(48, 80))
    assert (change.low, change.high) == pytest.approx((0.0524, 0.3339), abs=5e-5)
