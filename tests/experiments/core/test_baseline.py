import pytest

from experiments.core.baseline import (
    baseline,
    changed_keys,
    put_back,
    reopened,
    reset,
    with_baseline,
)
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.games import GAMES

CARD = {"players": 5, "life": 15, "quick": (1, 2, 3, 4, 5, 6), "strategy": "wary"}


def tried(settings, changes):
    return with_baseline(settings.changed(changes), baseline(settings))


def measured(given, values):
    return Settings(GAMES["countermand"], values | given, {"values": values})


def test_the_card_and_players_are_the_baseline_and_rules_and_handicaps_are_changes():
    settings = load_settings("durdle", CARD | {"damage.match": "2 * attack", "p2.life": 3})
    assert baseline(settings).given == reset(settings).stated == CARD
    assert changed_keys(settings) == ["damage.match", "p2.life"]


def test_numbers_that_were_tried_leave_the_designers_card_in_the_baseline():
    settings = tried(
        tried(load_settings("durdle", CARD), {"life": 6}), {"durdle": "2-4", "life": 7}
    )
    assert baseline(settings).given == reset(settings).stated == CARD
    assert put_back(put_back(settings, "life"), "durdle").stated == CARD


def test_a_rule_can_be_made_part_of_the_baseline_with_its_sentence():
    mine = load_settings("countermand", {"penalty": 3, "wording.penalty": "Pay three."})
    settings = with_baseline(mine, mine).changed({"penalty": 5})
    assert reset(settings).sentence("penalty") == "Pay three."
    assert reset(mine).stated == {}


def test_a_table_too_small_for_the_usual_deck_keeps_the_designers():
    small = {"cards": 20, "table.width": 50}
    assert baseline(load_settings("countermand", small | {"penalty": 4})).given == small


@pytest.mark.parametrize("old_coin", [{}, {"spin.median": 4}])
def test_an_old_version_opens_at_todays_table_with_todays_coin(old_coin):
    version = measured({"penalty": 4, "table.width": 90}, old_coin)
    now = measured({"start": 20, "table.width": 100, "kit.studio": "Ours"}, {"spin.median": 9})
    opened = reopened(version, now)
    assert opened.stated == {
        "penalty": 4,
        "table.width": 100,
        "spin.median": 9,
        "kit.studio": "Ours",
    }
    assert opened.origin("spin.median") == "measured"


def test_a_version_with_other_numbers_opens_as_a_change_to_the_card():
    opened = reopened(load_settings("durdle", {"life": 8}), load_settings("durdle", CARD))
    assert (opened.given, baseline(opened).given) == (CARD | {"life": 8}, CARD)


def test_putting_back_restores_a_measurement_and_keeps_a_players_own_value():
    given = {"spin.median": 5, "p2.spin.median": 6, "flip_time": 1, "p1.flip_time": 2}
    settings = put_back(put_back(measured(given, {"spin.median": 9}), "spin.median"), "flip_time")
    assert settings.given == {"spin.median": 9, "p2.spin.median": 6, "p1.flip_time": 2}


def test_trying_a_pace_for_everyone_keeps_each_players_measured_one():
    paces = {"p1.flip_time": 0.7, "p2.flip_time": 0.9}
    assert reset(tried(measured({}, paces), {"flip_time": 2})).stated == paces
