import math
import random
import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import balancelab
from experiments.core.session import Session
from sim.config.settings_file import load_settings
from sim.engine import counting
from tests.checks import assert_mean, assert_rate, assert_share
from tests.reference import countermand as reference

READINGS = st.fixed_dictionaries(
    {
        "penalty": st.integers(0, 5),
        "caught_when": st.sampled_from(["touching", "lifting"]),
        "caught_card": st.sampled_from(["returns", "counts"]),
        "penalty_per": st.sampled_from(["turn", "hand"]),
        "penalty_picker": st.sampled_from(["offender", "opponent"]),
        "win": st.sampled_from(["instant", "clean"]),
        "win_at": st.sampled_from([40, 52]),
        "give_back": st.sampled_from([0, "flips/3"]),
        "first_turn": st.sampled_from([1, 0.5]),
        "first": st.sampled_from(["p1", "p2"]),
    }
)


def test_the_even_table_hits_its_exact_values():
    result = balancelab.play("countermand", set={"table.model": "even"}, games=6e6, seed=1)
    assert_rate(result, result.first_player, 0.589066)
    assert_mean(result.turns, 47.163)


def test_whole_noisy_games_agree_with_the_reference():
    rules = {"cards": 12, "table.rows": 2, "spin.median": 3.5, "orientation": "as_laid"}
    rules |= {"form": 0.15, "search_time": 0.3}
    result = balancelab.play("countermand", set=rules, games=2e5, seed=1)
    rng, flat = random.Random(1), result.settings.flat()
    winners, turns, catches = zip(
        *(reference.play_listeners(rng, flat) for _ in range(700)), strict=True
    )
    assert_share(winners.count(0), len(winners), result.wins[0].value)
    assert_mean(result.turns, turns)
    assert_mean(result.catches, catches)


@settings(max_examples=40)
@given(
    READINGS,
    st.sampled_from(["even", "real"]),
    st.sampled_from(["greedy", "quota:7", "timer:5"]),
    st.sampled_from(["lognormal", "weibull", "fixed"]),
    st.integers(0, 2**63 - 1),
)
def test_cards_are_conserved_and_a_replay_is_the_game_that_was_counted(
    readings, model, strategy, coin, seed
):
    rules = readings | {"table.model": model, "p2.strategy": strategy, "p1.spin.distribution": coin}
    rules |= {"max_turns": 300, "population": "adults"}
    game = balancelab.replay("countermand", set=rules, seed=seed).told
    held, flips = list(game.held), 0
    for turn in game.turns:
        counts = ("flips", "caught") if rules["caught_card"] == "counts" else ("flips",)
        landed = sum(action.what in counts for action in turn.actions)
        seat, flips = int(turn.player == "p2"), flips + landed
        gained = landed - len(turn.given_back) - len(turn.paid)
        held[seat] += gained
        held[1 - seat] -= gained
        assert tuple(held) == turn.held
        assert min(held) >= 0
    counted = balancelab.play("countermand", set=rules, games=1, seed=seed)
    assert (counted.turns.mean, counted.minutes.mean) == (game.ending.turns, game.ending.minutes)
    assert counted.wins[0].value == (game.ending.winner == "p1")
    assert counted.flips.mean == flips or len(game.turns) < game.ending.turns


class Wearier(balancelab.CountermandStrategy):
    touched = 0

    def keep_going(self, turn):
        self.touched += 1
        return turn.random() > self.touched / 2000 and turn.last_spin < 12


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"population": "adults", "stance": "free", "form": 0.1, "penalty_picker": "random"},
        {"table.depth": 110, "cards": 72, "forget": 0.05, "win_at": "max(72-2*round, 37)"},
        {"p1.strategy": Wearier},
    ],
    ids=["plain", "people", "walks", "script"],
)
def test_games_played_side_by_side_are_the_games_played_alone(rules):
    match = Session(1).match(load_settings("countermand", rules | {"max_turns": 60}))
    together = counting.play(match, counting.Batch(1, 5, 40))
    first, *rest = (counting.play(match, counting.Batch(1, game, 1)) for game in range(5, 45))
    alone = sum(rest, first)
    assert together.outcomes.tolist() == alone.outcomes.tolist()
    assert (together.places.tolist(), together.bins.tolist()) == (
        alone.places.tolist(),
        alone.bins.tolist(),
    )


@settings(max_examples=20)
@given(st.permutations("XO" * 12), st.sampled_from([1, 2]), st.sampled_from([30, 54]))
def test_mirroring_the_table_and_the_hands_changes_nothing(marks, hands, reach):
    rows = ["".join(marks[n : n + 8]) for n in (0, 8, 16)]

    def played(rows, p1, p2):
        rules = {"table.layout": rows, "p1.handedness": p1, "p2.handedness": p2, "max_turns": 60}
        result = balancelab.play(
            "countermand", set=rules | {"p1.hands": hands, "reach": reach}, games=200, seed=1
        )
        return result.wins, result.flips, result.minutes

    assert played(rows, "right", "left") == played([row[::-1] for row in rows], "left", "right")


def test_neither_seat_is_favoured():
    result = balancelab.play("countermand", set={"first": "random"}, games=1e5, seed=1)
    assert_rate(result, result.wins[0], 0.5)


def test_a_left_hand_matters_only_because_of_where_the_cards_are():
    def flips(handedness, layout):
        rules = {"handedness": handedness, "table.layout": layout, "orientation": "as_laid"}
        rules |= {"table.width": 200, "max_turns": 1, "mobility": "seated", "weak_hand": 2}
        return balancelab.play("countermand", set=rules, games=4000, seed=1).flips.mean_interval

    on_the_left, on_the_right = ["O" * 6 + "X" * 6] * 4, ["X" * 6 + "O" * 6] * 4
    assert min(flips("left", on_the_left)) > max(flips("right", on_the_left))
    assert max(flips("left", on_the_right)) < min(flips("right", on_the_right))


def test_two_hands_flip_half_as_many_again():
    def flips(hands):
        rules = {"hands": hands, "distance_cost": 0, "reach": 200, "cards": 208, "max_turns": 1}
        rules |= {"table.rows": 13, "table.depth": 120, "spin.median": 40, "spin.spread": 0}
        rules |= {"strategy": "greedy", "spin.duds": 0, "delay": 0}
        return balancelab.play("countermand", set=rules, games=500, seed=1).flips.mean + hands / 2

    assert flips(1) == pytest.approx(40 / 0.8, rel=0.01)
    assert flips(2) / flips(1) == pytest.approx(1.5, rel=0.01)


@pytest.fixture(scope="module")
def turns():
    """Thousands of turns that go nowhere."""
    rules = {"strategy": "quota:1", "penalty": 0, "hands": 1, "max_turns": 8000}
    return balancelab.replay("countermand", set=rules, seed=1).told.turns


def test_duds_rattles_and_spins_come_as_set(turns):
    duds, others = ([turn for turn in turns if turn.dud == dud] for dud in (True, False))
    assert_share(len(duds), len(turns), 0.03)
    assert_share(sum(turn.rattle_from is None for turn in others), len(others), 0.15)
    assert stats.kstest([turn.spin for turn in duds], stats.uniform(0, 2).cdf).pvalue > 0.001
    assert stats.kstest([t.spin for t in others], stats.lognorm(0.3, scale=8).cdf).pvalue > 0.001


def test_flips_vary_as_set(turns):
    times = [action.end - action.start for turn in turns for action in turn.actions]
    assert statistics.fmean(times) == pytest.approx(
        0.8 - 0.095 * math.log2(1 + 20 / 6.35), rel=0.01
    )
    assert statistics.stdev(times) / statistics.fmean(times) == pytest.approx(0.15, rel=0.03)


def test_drawn_people_match_the_published_figures():
    rules = {"population": "adults", "max_turns": 1, "cards": 2, "table.rows": 1}
    games = [balancelab.replay("countermand", n, set=rules, seed=1).told for n in range(1, 1001)]
    people = [person for game in games for person in game.layout.people]
    heights, reaches = np.array([(person.height, person.reach) for person in people]).T
    mixed = lambda x: (stats.norm(162.8, 6.4).cdf(x) + stats.norm(175.6, 6.9).cdf(x)) / 2  # noqa: E731
    assert stats.kstest(heights, mixed).pvalue > 0.001
    assert (
        stats.kstest(reaches - (0.486 * heights - 4.5 - 24), stats.norm(0, 3.2).cdf).pvalue > 0.001
    )
    assert_share(sum(person.strong_hand == "left" for person in people), len(people), 0.106)
    for game in games:
        p1, p2 = game.layout.people
        assert game.turns[0].player == ("p1" if p1.height <= p2.height else "p2")


@pytest.mark.parametrize(
    "rules",
    [
        {"strategy": "quota:0"},
        {"strategy": "quota:0", "table.model": "even"},
        {"strategy": "timer:0"},
        {"mobility": "seated", "table.width": 300, "penalty": 0},
    ],
    ids=str,
)
def test_games_that_cannot_end_are_unfinished_at_the_cap(rules):
    result = balancelab.play("countermand", set=rules | {"max_turns": 1e6}, games=2000, seed=1)
    assert (result.unfinished.value, result.turns.mean, result.minutes.median) == (1, 1e6, None)


def test_a_turn_limit_still_decides_a_game_in_which_nobody_flips():
    rules = {"strategy": "quota:0", "turn_limit": 600, "start": 27}
    assert balancelab.play("countermand", set=rules, games=10, seed=1).wins[0].value == 1


def test_the_most_cards_are_all_reachable():
    rules = {"cards": 208, "table.rows": 13, "table.depth": 120, "spin.median": 200, "spin.duds": 0}
    result = balancelab.play("countermand", set=rules | {"spin.spread": 0}, games=50, seed=1)
    assert (result.first_player.value, result.flips.mean) == (1, 104)
