"""The kernel's reading of a policy, against `Policy.actions` and against cases worked by hand."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from sim.config.settings import Settings
from sim.durdle.kernels import lookup
from sim.durdle.kernels.state import ENTRY
from sim.durdle.match import Match
from sim.durdle.policy import Plan, Policy, crowd_shape
from sim.durdle.settings import DURDLE
from sim.engine import counting
from sim.engine.tally import UNFINISHED
from tests.checks import assert_share

CARD = {"quick": "1,2", "durdle": "2", "life": 4}
MOVES = (1, 2, -2)


def odd_policy(seed=1):
    """Every mix differs from every other."""
    rng = np.random.default_rng(seed)

    def part(*shape):
        odds = rng.random(shape) ** 2 + 0.02
        return odds / odds.sum(axis=(-2, -1), keepdims=True)

    quartet = part(4, lookup.trios(4), 3, 3)
    return Policy(part(4, 4, 1, 1, 3), part(4, 4, 4, 2, 3), quartet, part(*crowd_shape(4, 3)), 4)


def always(choice, aim=lookup.ANYONE):
    crowd = np.zeros(crowd_shape(1, 3))
    crowd[..., aim, choice] = 1
    return Policy(crowd=crowd)


def play(plans, games, log=None, first=0, **rules):
    settings = Settings(DURDLE, CARD | {"players": len(plans)} | rules)
    return counting.play(Match(settings, plans), counting.Batch(1, first, games), log=log)


def logged(plans, games, room, **rules):
    log = counting.Log(np.zeros(room, ENTRY), np.zeros(1, np.int64))
    tally = play(plans, games, log, **rules)
    return tally, log.entries[: log.used[0]]


@pytest.mark.parametrize(
    "lives", [(3, 1), (2, 4, 1), (3, 1, 4, 2), (4, 2, 2, 1, 3), (1, 3, 3, 2, 1, 3, 2)], ids=str
)
def test_a_first_round_is_drawn_as_the_policy_says(lives):
    games, policies = 20_000, (odd_policy(1), odd_policy(2))
    plans = [Plan("odd", policy=policies[seat % 2]) for seat in range(len(lives))]
    rules = {f"p{seat + 1}.life": life for seat, life in enumerate(lives)}
    _, entries = logged(plans, games, games * len(lives), max_rounds=1, **rules)
    for seat, plan in enumerate(plans):
        own = entries[entries["seat"] == seat]
        seen = Counter(zip(own["move"], np.where(own["move"] > 0, own["target"], -1), strict=True))
        odds = {
            (MOVES[choice], -1 if target is None else target): chance
            for choice, target, chance in plan.policy.actions(lives, seat, quicks=2)
        }
        assert set(seen) == set(odds)
        expected = games * np.array(list(odds.values()))
        assert chisquare([seen[action] for action in odds], expected).pvalue > 1e-3


def test_aims_go_to_an_end_of_the_table_and_ties_share():
    def targets(aim, seat):
        actions = always(1, aim).actions((4, 1, 3, 0, 3, 1), seat, quicks=2)
        return {action.target: action.chance for action in actions}

    assert targets(lookup.STRONGEST, 1) == {0: 1}
    assert targets(lookup.STRONGEST, 0) == {2: 0.5, 4: 0.5}
    assert targets(lookup.WEAKEST, 1) == {5: 1}


@pytest.mark.parametrize("players", [2, 3, 4, 7])
def test_the_plain_path_plays_the_same_games_and_counts_every_move(players):
    plans = [Plan("odd", policy=odd_policy())] * players
    watched, entries = logged(plans, 500, 200_000)
    plain = play(plans, 200) + play(plans, 300, first=200)
    assert list(plain.outcomes) == list(watched.outcomes)
    assert list(plain.moves_played(3)) == [np.sum(entries["move"] == move) for move in MOVES]


def test_a_barred_move_gives_way_to_any_other():
    plans = [Plan("one move", policy=always(1))] * 2
    _, entries = logged(plans, 4_000, 16_000, no_repeat=True, max_rounds=2)
    second = entries["move"][entries["round"] == 2]
    assert set(second) == {1, -2}
    assert_share(np.sum(second == 1), len(second), 0.5)


def test_a_table_gives_up_only_on_rounds_without_damage_among_three_or_more():
    def rounds_played(players, choices):
        plans = [Plan("", policy=always(choices[seat]), patience=4) for seat in range(players)]
        tally = play(plans, 20_000, life=1_000, max_rounds=50)
        assert tally.outcomes[UNFINISHED] == 20_000
        return tally.moves_played(3).sum() / players / 20_000

    assert rounds_played(3, [2, 2, 2]) == pytest.approx(4, abs=0.09)
    assert rounds_played(2, [2, 2]) == 50
    assert rounds_played(3, [0, 2, 2]) == 50


def test_a_habit_is_answered_from_the_third_round_as_readily_as_asked():
    plans = [Plan("adapts", policy=always(0), adapt=0.3), Plan("habit", odds=(0, 1, 0))]
    _, entries = logged(plans, 10_000, 60_000, life=50, max_rounds=3)
    own = entries[entries["seat"] == 0]
    assert set(own["move"][own["round"] < 3]) == {1}
    assert_share(np.sum(own["move"] == -2), 10_000, 0.3)
