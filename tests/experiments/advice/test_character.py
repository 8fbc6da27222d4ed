"""What a game is like, the bounds that advice keeps to, and the words for a change."""

from dataclasses import replace

import pytest

import balancelab
from experiments.advice.character import bounds, changes, nearer_to_failing
from experiments.core.thresholds import Thresholds
from sim.config.settings_file import load_settings
from sim.durdle.solvers.duel_analysis import duel_usage

SMALL = {"tables": 16, "games": 300, "seed": 1}


@pytest.fixture(scope="module")
def written():
    return balancelab.check("countermand", **SMALL)


def broken(given, other, **thresholds):
    goals = bounds(given, Thresholds(**thresholds))
    return {goal.name for goal in goals if goal.miss(other.middles[goal.name])}


def test_a_duels_character_agrees_with_its_exact_solution():
    rules = {"buyers.players": 2, "damage.miss": "attack + 2"}
    character = balancelab.check("durdle", set=rules, tables=16, games=2_000, seed=1).character
    exact = duel_usage(load_settings("durdle", rules))
    assert character["matches"].middle == pytest.approx(exact.matches, abs=0.02)
    assert character["durdle_share"].own.value == pytest.approx(exact.shares[5:].sum(), abs=0.01)
    assert character["hardest_quick"].middle == 7 / 5
    assert character["skill_edge"].middle > 0.6


def test_a_doubled_penalty_is_told_as_a_cost_and_its_undoing_as_a_gain(written):
    doubled = balancelab.check("countermand", set={"penalty": 4}, **SMALL)
    worse = changes("countermand", written.middles, doubled.middles)
    assert worse.costs[0] == "A sudden stop costs 4 cards, not 2."
    better = changes("countermand", doubled.middles, written.middles)
    assert "A sudden stop costs 2 cards, not 4." in better.gains


@pytest.mark.parametrize(
    ("draws", "costs"), [(0.02, []), (0.06, ["6 games in 100 are drawn, where it was 0."])]
)
def test_noticeably_more_draws_are_a_cost_though_the_check_still_passes(written, draws, costs):
    standing = replace(written.criteria["draws"], middle=draws)
    changed = replace(written, criteria=written.criteria | {"draws": standing})
    assert nearer_to_failing(written, changed, Thresholds()) == costs


def test_a_harm_that_only_short_spins_show_breaks_a_bound(written):
    growing = balancelab.check("countermand", set={"penalty": "1 + caught_before"}, **SMALL)
    assert broken(written, growing) == {"unwarned_blows.harsh"}
    assert broken(growing, growing, unwarned_blows=0, penalty_endings=0, skill_edge=1) == set()


def test_bounds_are_relative_to_the_rules_given_and_a_goal_replaces_one(written):
    given = replace(written, middles={"skill_edge": 0.7, "penalty_endings": 0.3})
    skill, endings = bounds(given, Thresholds())
    assert (skill.low, endings.high) == pytest.approx((0.65, 0.31))
    wanting = replace(given, settings=given.settings.changed({"want": ["penalty_endings=..2%"]}))
    assert str(bounds(wanting, Thresholds())[-1]) == "penalty_endings=..0.02"
    assert len(bounds(wanting, Thresholds())) == 2
