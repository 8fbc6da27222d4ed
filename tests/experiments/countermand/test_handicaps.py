from types import SimpleNamespace

import numpy as np
import pytest

from balancelab import play, replay
from experiments.core.session import Session, Study
from experiments.countermand.handicaps import (
    NOTHING,
    Aid,
    HandicapSearch,
    Sides,
    ladder,
    pair_handicap,
    play_unhelped,
    set_ups,
)
from experiments.countermand.layouts import layouts
from experiments.countermand.trials import AcrossTables, play_across
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.countermand.geometry import out_of_reach

BRISK = {"table.gap": 2, "stance": "free", "win_at": "max(53-round, 27)"}
BRISK |= {"give_back": "if(turn=1, flips/2, 0)"}


def study(changes, games=None):
    effort = games and Effort(games)
    return Study(Session(1), load_settings("countermand", changes), fixed_effort=effort)


def test_the_distance_from_even_leaves_out_the_noise_of_few_games():
    def off_even(shares):
        won = np.random.default_rng(1).binomial(20, shares)
        return AcrossTables([SimpleNamespace(wins=np.array([n, 20 - n])) for n in won]).off_even(0)

    assert off_even([0.5] * 4000) < 0.03  # the raw figure would be 0.11
    assert off_even([0.3, 0.7] * 2000) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("weaker", [0, 1])
def test_a_limit_on_hands_is_played_as_its_sentence_says(weaker):
    rules = {"turn_hands": "if(turn=1, 1, 2)", "cards": 60, "max_turns": 14, "spin.median": 2}
    sides = Sides(weaker, "Sam", "Alex")
    rungs = ladder(load_settings("countermand", rules), sides, NOTHING)
    aids = [aid for rung in rungs for aid in rung if "one hand on every third turn" in aid.text]
    assert [aid.text for aid in aids] == [
        "Alex goes first, and flips with one hand on every third turn.",
        "Sam goes first. Alex flips with one hand on every third turn.",
    ]
    for aid, alex, sam in zip(aids, ("1212212", "2212212"), ("2222222", "1222222"), strict=True):
        turns = replay("countermand", set=rules | aid.changes, seed=1).told.turns
        hands = ["".join(str(t.hands) for t in turns if t.player == p) for p in sides.seats]
        assert hands == [sam, alex]


def test_a_pairs_handicap_helps_the_weaker_with_any_coin():
    pair = BRISK | {"p1.flip_time": 0.68}
    found = pair_handicap(study(pair), ["Alex", "Sam"])
    assert found.name == "Sam"
    assert found.needed
    for coin in (5, 9, 14):
        rules = pair | {"first": "random", "spin.median": coin}
        unhelped, helped = (
            play("countermand", set=rules | changes, games=1500, seed=2).wins[1].value
            for changes in ({}, found.offered[0].changes)
        )
        assert unhelped < 0.36
        assert 0.39 < helped < 0.61


def test_a_seated_player_with_a_short_reach_is_offered_a_layout_within_it():
    pair = load_settings("countermand", {"p1.mobility": "seated", "p1.reach": 21})
    *wider, snug = (pair.changed(aid.changes) for aid in set_ups(pair, Sides()))
    assert all(map(out_of_reach, wider))
    assert not out_of_reach(snug)


def test_equal_players_get_no_handicap_of_their_own():
    assert pair_handicap(study({"height": 160})) is None


def test_a_lottery_is_not_offered_though_it_is_even(monkeypatch):
    """With one hand against two, about 44 cards are even with the usual coin."""
    lab = study({"first": "random"}, games=2000)
    pair = lab.settings.changed({"p1.hands": 1})
    lottery = Aid(("Start with 44.",), {"first": "p1", "start": 44})
    search = HandicapSearch(lab, lambda changes, count, seed: [pair.changed(changes)] * 4, Sides())
    monkeypatch.setattr(search, "_finalists", lambda *_: [lottery])
    [equals] = play_across(lab, [[lab.settings]], 2000)
    [tried] = search.remedies(pair, play_unhelped(lab, search.seating), equals)
    assert tried.across.even
    assert tried.across.first_turn_wins.value > 0.2
    assert not tried.works


def test_a_layout_that_is_less_fair_than_the_rules_own_is_not_printed():
    """From their seats at a deep table, whoever starts with the opponent's cards near is ahead."""
    rules = {"turn_limit": 1, "spin.median": 4, "orientation": "as_laid", "start": 20}
    rules |= {"buyers.spin.median": "mine", "buyers.flip_time": "mine", "buyers.table.depth": 80}
    found = {layout.name: layout for layout in layouts(study(rules, games=1500))}
    off_even = {name: abs(each.buyers_first_player.value - 0.5) for name, each in found.items()}
    worst = max(off_even, key=off_even.get)
    assert off_even[worst] > off_even["shuffled"] + 0.03
    assert not found[worst].printed
    assert not found["shuffled"].printed
    assert 0 < sum(layout.printed for layout in found.values()) <= 3
