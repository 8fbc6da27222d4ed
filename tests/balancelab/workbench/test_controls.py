from dataclasses import replace

import pytest

from balancelab.workbench import labels
from balancelab.workbench.controls import (
    control,
    first_controls,
    folded_groups,
    put_back,
    with_typed,
)
from sim.config.declaration import Setting
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.config.values import Number
from sim.errors import InputError
from sim.games import GAMES
from tests.sentences import assert_reads_well


def all_controls(settings, inches=False):
    folded = [each for group in folded_groups(settings, inches) for each in group.controls]
    return first_controls(settings, inches) + folded


@pytest.mark.parametrize("inches", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_every_key_has_one_control_that_reads_back_what_it_shows(game, inches):
    settings = load_settings(game)
    shown = [each for each in all_controls(settings, inches) if each.key in settings.game.declared]
    assert sorted(each.key for each in shown) == sorted(settings.game.declared)
    for each in shown:
        assert_reads_well(each.label)
        before = settings[each.key]
        after = with_typed(settings, each.key, each.text, each.unit)[each.key]
        assert after == (pytest.approx(before, rel=1e-3) if isinstance(before, float) else before)
        for option in each.options or ():
            assert_reads_well(each.options[option])
        if each.slider and each.is_number:
            assert each.slider.low <= float(each.text) <= each.slider.high, each.key


def test_labels_and_examples_are_of_keys_that_exist():
    games = {key: game for game in GAMES.values() for key in game.declared}
    assert {*labels.LABELS, *labels.SLIDERS} <= games.keys()
    for key, formula in labels.EXAMPLES.items():
        shown = control(with_typed(Settings(games[key]), key, formula, ""), key, inches=False)
        assert shown.text == formula
        assert all(shown.names.values())


def test_a_new_key_appears_by_itself():
    nap = Setting("nap", 20.0, Number(0, 99, "cm"), "assumed", "the nap (of the cloth)", (10, 30))
    game = replace(GAMES["durdle"], sections={**GAMES["durdle"].sections, "The cloth": (nap,)})
    (shown,) = [each for each in all_controls(Settings(game), inches=True) if each.key == "nap"]
    assert (shown.label, shown.text, shown.unit) == ("The nap", "7.874", "in")
    assert shown.slider == (0, 15.7, 0.1)


@pytest.mark.parametrize(
    ("key", "text", "unit", "means"),
    [
        ("table.width", "48", "in", "121.92"),
        ("table.width", "100 cm", "in", "100"),
        ("p2.height", "5'4", "in", "162.56"),
        ("p2.height", "5'4", "cm", "162.56"),
        ("spin.duds", "0,5", "%", "0.005"),
        ("buyers.table.depth", "20..30", "in", "50.8..76.2"),
        ("buyers.spin.duds", "1, 5", "%", "0.01,0.05"),
    ],
)
def test_a_bare_number_is_in_the_unit_shown(key, text, unit, means):
    typed = with_typed(load_settings("countermand"), key, text, unit)
    assert typed.stated == load_settings("countermand", {key: means}).stated


@pytest.mark.parametrize("key", ["strategy", "p2.strategy", "ALL.Strategy ", "buyers.strategy"])
def test_no_field_loads_code(key, tmp_path):
    (bots := tmp_path / "bots.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for text in (f"{bots}:Mine", str(bots), f"random;{bots}:Mine"):
        with pytest.raises(InputError, match="runs no code"):
            with_typed(load_settings("durdle"), key, text, "")
    assert not (tmp_path / "ran").exists()


def test_putting_back_restores_a_measurement_and_keeps_a_players_own_value():
    given = {"spin.median": 5, "p2.spin.median": 6, "flip_time": 1, "p1.flip_time": 2}
    settings = Settings(GAMES["countermand"], given, {"values": {"spin.median": 9}})
    settings = put_back(put_back(settings, "spin.median"), "flip_time")
    assert settings.given == {"spin.median": 9, "p2.spin.median": 6, "p1.flip_time": 2}


def test_putting_back_the_players_clears_the_seats_that_go():
    assert put_back(load_settings("durdle", {"players": 4, "p4.life": 3}), "players").stated == {}


def test_messages_name_seats_and_controls_but_leave_files_alone():
    said = labels.in_page_words("table.width=83 would do, not 'table.gap' in table.gap.txt.")
    assert said == "“Width of the play area” at 83 would do, not 'table.gap' in table.gap.txt."
    said = labels.in_page_words("p1 wins (p2 starts). p2 lost p2.life in p3.csv, as did p1.")
    assert (
        said == "Player 1 wins (player 2 starts). Player 2 lost p2.life in p3.csv, as did player 1."
    )


def test_messages_name_the_pages_controls_in_place_of_flags():
    said = labels.in_page_words(
        "Pick one with --coin NAME, add --times each, or add --set life=15."
    )
    assert said == (
        "Pick one with “Coin”, set “Spins or running totals” to each, or try “Starting life” at 15."
    )
