from functools import cache
from math import sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.config.settings import Settings
from sim.durdle.rules import Rules, duel_losses
from sim.durdle.settings import DURDLE
from sim.durdle.solvers import duel as duel_module
from sim.durdle.solvers.duel import DuelRules, best_response, duel_game, solve_and_prove, solve_duel
from sim.durdle.solvers.duel_analysis import can_stall, optimal_ranges
from sim.durdle.solvers.duel_players import duel_play
from sim.errors import BeyondSolverError
from tests.sim.durdle.solvers.matrices import solve_matrix


def solved(**changes):
    return solve_duel(Settings(DURDLE, changes))


def by_brute_force(rules, lives, rounds):
    """The value if a game still going after so many rounds is a draw."""
    losses = duel_losses(Rules.of(rules))

    @cache
    def value(mine, theirs, last, quiet, rounds):
        if min(mine, theirs) <= 0 or not rounds:
            return (1 + (mine > 0) - (theirs > 0)) / 2

        def after(i, j):
            count = 0 if losses[i, j] + losses[j, i] or not rules["stall_rounds"] else quiet + 1
            drain = count == rules["stall_rounds"]
            lives = (mine - losses[i, j] - drain, theirs - losses[j, i] - drain)
            barred = (i, j) if rules["no_repeat"] else last
            return value(*lives, barred, 0 if drain else count, rounds - 1)

        rows, columns = ([move for move in range(len(losses)) if move != bar] for bar in last)
        return solve_matrix([[after(i, j) for j in columns] for i in rows]).value

    return value(*lives, (None, None), 0, rounds)


def test_known_values_on_the_default_card():
    duel = solved()
    assert duel.values[10, 9, 0] == pytest.approx(0.547576, abs=5e-7)
    assert duel.values[2, 1, 0] == pytest.approx(1 / sqrt(3), abs=1e-12)
    assert optimal_ranges(duel).durdle_share(10, 10) == pytest.approx((0.098, 0.333), abs=5e-4)


def test_a_match_that_deals_triple():
    assert solved(**{"damage.match": "3*attack"}).values[10, 9, 0] == pytest.approx(
        0.53251, abs=5e-7
    )


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"match": "trades", "lower_quick": "backfire"},
        {"high_cost": 3, "upset": 1},
        {"stall_rounds": 2},
        {"no_repeat": True},
        {"no_repeat": True, "stall_rounds": 2},
    ],
    ids=str,
)
def test_values_match_a_plain_search_of_the_game_tree(changes):
    rules = Settings(DURDLE, {"quick": "1-3", "durdle": "2,3", "life": 3, **changes})
    expected = by_brute_force(rules, (3, 2), rounds=40)
    assert solve_duel(rules).values[3, 2, 0] == pytest.approx(expected, abs=1e-6)


numbers = st.lists(st.integers(1, 7), min_size=1, max_size=5, unique=True)
cards = st.fixed_dictionaries(
    {"quick": numbers, "durdle": numbers},
    optional={
        "match": st.just("trades"),
        "lower_quick": st.just("backfire"),
        "better_quick": st.just("lower"),
        "high_cost": st.integers(1, 7),
        "upset": st.integers(1, 3),
        "stall_rounds": st.integers(1, 4),
    },
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(cards)
def test_on_any_card_life_helps_and_the_mix_lies_in_its_range(card):
    duel = solved(**card)
    ranges = optimal_ranges(duel)
    assert np.diff(duel.values[:, 1:, 0], axis=0).min() > -1e-6
    mix = duel.mixes[10, 10, 0]
    assert (ranges.low[10, 10, 0, :-1] - 1e-6 <= mix).all()
    assert (mix <= ranges.high[10, 10, 0, :-1] + 1e-6).all()


def test_a_hopeless_player_still_plays_to_the_last_digit():
    duel = solved(life=200)
    chances = duel.values[1, 150:, 0]
    assert chances.max() < 1e-9
    # Far behind, each extra life against me costs the same share of my chance.
    assert chances[10] / chances[0] == pytest.approx(chances[-1] / chances[-11], rel=1e-3)


def test_dead_numbers_differ_from_numbers_left_out_of_one_mix():
    duel = solved()
    ranges = optimal_ranges(duel)
    assert ranges.dead == ["Q1", "Q2", "D1", "D2", "D3"]
    assert duel.mixes[10, 10, 0, 2] == 0 < ranges.most_use["Q3"]


def test_one_number_a_side_is_a_stalemate_at_any_lives():
    duel = solved(quick=5, durdle=5)
    assert (duel.values[1:, 1:] == 0.5).all()
    assert can_stall(duel, 10, 1)


@pytest.mark.parametrize(
    ("changes", "stalls"),
    [
        ({}, False),
        ({"no_repeat": True}, False),
        ({"durdle": 1}, True),  # nothing punishes Quick 5
        ({"durdle": 1, "stall_rounds": 3}, False),
        ({"quick": 5, "durdle": 5, "no_repeat": True}, True),  # Durdle, Quick, Durdle, in step
    ],
    ids=str,
)
def test_stalemates(changes, stalls):
    assert can_stall(solved(**changes), 10, 10) is stalls


def test_a_leader_who_can_force_the_win_does_not_put_it_off():
    # Quick 4 is never matched, and sooner or later the opponent may not answer it with Quick 4.
    assert solved(quick=4, durdle="1,5", no_repeat=True).exploitability < 1e-6


def test_a_player_who_is_behind_leaves_no_slip_to_wait_for():
    assert solved(quick="1,2", durdle=1, no_repeat=True).exploitability < 1e-6


def test_an_answer_that_just_misses_its_proof_is_still_played():
    rules = Settings(DURDLE, {"quick": "1,2", "durdle": "1,3", "no_repeat": True})
    play = duel_play(rules)
    assert "could not prove" in play.refusal
    assert best_response(duel_game(play.rules), play.mixes).values[10, 10, 0] < 0.501


def test_a_solver_that_stops_early_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(duel_module, "MAX_SWEEPS", 1)
    rules = DuelRules.of(Settings(DURDLE, {"no_repeat": True, "life": 3}))
    with pytest.raises(BeyondSolverError, match="could not prove"):
        solve_and_prove(rules)


@pytest.mark.parametrize(
    ("changes", "limit"), [({"life": 10**6}, "1,224 lives"), ({"stall_rounds": 10**6}, "500")]
)
def test_too_large_a_duel_is_refused_with_the_limit(changes, limit):
    with pytest.raises(BeyondSolverError, match=limit):
        solved(**changes)
