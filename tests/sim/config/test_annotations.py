import pytest

import balancelab
from sim.config.annotations import MINE, Span, wanted_ranges
from sim.config.coverage import Coverage
from sim.config.settings_file import load_settings
from sim.errors import BeyondSolverError, InputError

OWN = {"penalty": 3, "wording.penalty": "Give three.", "buyers.spin.median": "5..9"}


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("spin.median", "4..15", Span(4, 15)),
        ("spin.median", " Mine", MINE),
        ("height", "60..70in", Span(152.4, 177.8)),
        ("flip_time", "0.6, 0.9", (0.6, 0.9)),
        ("handedness", ["left", "right"], ("left", "right")),
    ],
)
def test_how_a_key_varies_among_buyers(key, given, expected):
    settings = load_settings("countermand", {f"buyers.{key}": given})
    assert settings.annotations == {f"buyers.{key}": expected}
    assert settings.given == {}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buyers.penalty": "1..3"}, "same at every buyer's table"),
        ({"buyers.caught_card": "returns,counts"}, "same at every buyer's table"),
        ({"buyers.spin.median": "9..4"}, "LOW..HIGH"),
        ({"keep": "penalti"}, "no setting 'penalti'. Did you mean penalty"),
        ({"keep": 3}, "a list of settings' names"),
        ({"only": "number"}, "Did you mean numbers"),
        ({"want": ["minutes"]}, "a list of goals"),
        ({"wording.penalti": "x"}, "Did you mean wording.penalty"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        load_settings("countermand", changes)


def test_they_survive_a_file_and_a_wording_goes_with_its_value(tmp_path):
    file = balancelab.init("countermand", tmp_path / "mine.toml", set=OWN).file
    settings = load_settings(file)
    assert settings.stated == load_settings("countermand", OWN).stated
    for same in (settings.changed({"penalty": 3}), load_settings(file, {"penalty": "3"})):
        assert same.sentence("penalty") == "Give three."
    for other in (settings.changed({"penalty": 4}), load_settings(file, {"penalty": 4})):
        assert "penalty of 4 cards" in other.sentence("penalty")
        assert other.annotations == settings.annotations


@pytest.mark.parametrize(
    "want",
    [
        'want = ["minutes = ..2,5", "draws=..1%"]',
        'want = "minutes=..2,5, draws=..1%"',
        '[want]\nminutes = "..2,5"\ndraws = "..1%"',
    ],
)
def test_a_file_says_what_advice_must_respect(tmp_path, want):
    file = tmp_path / "mine.toml"
    file.write_text(f'game = "durdle"\nKeep = "Life, quick"\nonly = "Numbers"\n{want}')
    again = balancelab.init(file, tmp_path / "again.toml").file
    for settings in map(load_settings, (file, again)):
        assert settings.given == {}
        assert settings.annotations["keep"] == ("life", "quick")
        assert settings.annotations["only"] == "numbers"
        assert wanted_ranges(settings.annotations) == {"minutes": "..2,5", "draws": "..1%"}


def test_a_setting_that_nobody_listed_is_not_covered():
    coverage = Coverage("The toy", frozenset({"life"}), partly={"upset": lambda n: n < 3})
    assert coverage.covers(load_settings("durdle", {"p2.life": 3, "upset": 2, "match": "blocks"}))
    with pytest.raises(BeyondSolverError, match="The toy does not model upset=3, match=trades"):
        coverage.require(load_settings("durdle", {"upset": 3, "match": "trades"}))
