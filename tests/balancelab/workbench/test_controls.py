from dataclasses import replace

import pytest

from balancelab.workbench.controls import (
    SLIDERS,
    control,
    first_controls,
    folded_groups,
    with_typed,
)
from balancelab.workbench.phrasing import in_page_words
from experiments.fitting.options import Note
from sim.config.declaration import Setting
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.config.values import Number
from sim.errors import InputError, Remedy
from sim.games import GAMES
from tests.sentences import assert_reads_well


def all_controls(settings, inches=False):
    folded = [each for group in folded_groups(settings, inches) for each in group.controls]
    return [each for part in first_controls(settings, inches) for each in part] + folded


@pytest.mark.parametrize("inches", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_every_key_has_one_control_that_reads_back_what_it_shows(game, inches):
    settings = load_settings(game)
    shown = [each for each in all_controls(settings, inches) if each.key in settings.game.declared]
    assert sorted(each.key for each in shown) == sorted(
        settings.game.declared.keys() - {"mobility"}
    )
    for each in shown:
        assert_reads_well(each.label)
        before = settings[each.key]
        after = with_typed(settings, each.key, each.text, each.unit)[each.key]
        assert after == (pytest.approx(before, rel=1e-3) if isinstance(before, float) else before)
        for option in each.options or ():
            assert_reads_well(each.options[option])
        if each.slider and each.is_number:
            assert each.slider.low <= float(each.text) <= each.slider.high, each.key


def test_sliders_are_of_keys_that_exist():
    assert SLIDERS.keys() <= {key for game in GAMES.values() for key in game.declared}


def test_with_a_gap_the_width_shows_what_the_file_holds_and_what_is_in_force():
    settings = load_settings("countermand", {"table.width": 100, "table.gap": 1})
    shown = control(settings, "table.width", inches=False)
    assert (shown.text, shown.in_force) == ("100", "95.55")


@pytest.mark.parametrize(
    ("key", "text", "unit", "said"),
    [
        ("p2.height", "300", "in", "This cannot be '300': give a number from 23.622 to 98.425 in."),
        ("spin.duds", "120", "%", "This cannot be '120': give a number from 0 to 100%."),
        ("first_turn", "0.5", "%", "Type 50 if you mean 50%, or 0.5% if you mean so little."),
    ],
)
def test_a_refusal_is_in_the_unit_shown(key, text, unit, said):
    with pytest.raises(InputError) as refusal:
        with_typed(load_settings("countermand"), key, text, unit)
    assert said in str(refusal.value)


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


def test_putting_back_the_players_clears_the_seats_that_go():
    assert (
        with_typed(load_settings("durdle", {"players": 4, "p4.life": 3}), "players", "", "").stated
        == {}
    )


@pytest.mark.parametrize(
    ("message", "said"),
    [
        (
            "On 80 x 50.8 cm, table.width=127 (cm) would do, not 'table.gap' in table.gap.txt.",
            "On 31.5 x 20 in, “Width of the play area” at 50 in would do, not 'table.gap' in "
            "table.gap.txt.",
        ),
        (
            "p1 wins (p2 starts). p2 is in p3.csv.",
            "Player 1 wins (player 2 starts). Player 2 is in p3.csv.",
        ),
        (
            "You moved the threshold draws from 0.1 to 0.25.",
            "You moved the threshold “the most games that may be drawn” from 10% to 25%.",
        ),
        ("Shorten wording.penalty.", "Shorten “Penalty when caught, in your words”."),
        (
            "Pick one with --coin NAME, or run `balancelab check`.",
            "Pick one with “Coin”, or use “Check my rules”.",
        ),
        (
            InputError("a.pdf was edited.", remedy=Remedy("overwrite")),
            "a.pdf was edited. Rename it or move it elsewhere, then try again.",
        ),
        (
            InputError("It is slow.", remedy=Remedy("set", "To go on", "spin.median", "9")),
            "It is slow. To go on, try “A typical spin” at 9 s.",
        ),
        (InputError("Too few.", remedy=Remedy("option", "For more", "games", "N")), "Too few."),
        (
            Note("It is a tally.", Remedy("option", "If not", "times", "each")),
            "It is a tally. If not, set “Spins or running totals” to each.",
        ),
    ],
)
def test_messages_are_put_in_the_pages_words(message, said):
    assert in_page_words(message, GAMES["countermand"], inches=True) == said
