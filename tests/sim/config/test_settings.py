import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.core.findings import guesses
from sim.config.settings_file import load_settings
from sim.config.values import Number
from sim.errors import InputError
from sim.games import GAMES

CLEAN = 'game = "countermand"\npenalty = 4\np2.handedness = "left"\n\n[table]\nwidth = "48in"\n'


@pytest.mark.parametrize(
    ("game", "key", "typed", "value"),
    [
        ("countermand", "table.width", "48in", 121.92),
        ("countermand", "table.width", "1,2 m", 120),
        ("countermand", "height", "5'7\"", 170.18),
        ("countermand", "flip_time", "750ms", 0.75),
        ("countermand", "spin.duds", "5%", 0.05),
        ("countermand", "max_turns", "10,000", 10_000),
        ("countermand", "turn_limit", "None", None),
        ("countermand", "orientation", "As laid", "as_laid"),
        ("countermand", "spin.times", "8,1; 9,4", (8.1, 9.4)),
        ("countermand", "spin.times", "8.1,9.4", (8.1, 9.4)),
        ("countermand", "table.layout", "1 2\n2 1", "XO/OX"),
        ("durdle", "quick", "1-3, 7", (1, 2, 3, 7)),
        ("durdle", "quick", [6, 2, 4], (2, 4, 6)),
        ("durdle", "quick", 5, (5,)),
        ("durdle", "no_repeat", "YES", True),
        ("durdle", "target", "neighbor", "neighbour"),
    ],
)
def test_values_are_read_as_people_type_them(game, key, typed, value):
    assert load_settings(game, {key: typed})[key] == value


@pytest.mark.parametrize(
    ("game", "changes", "message"),
    [
        ("countermand", {"penality": 2}, "Did you mean penalty"),
        ("countermand", {"width": 100}, "Did you mean table.width"),
        ("countermand", {"p2.hight": 100}, "Did you mean p2.height"),
        ("countermand", {"p1.penalty": 1}, "same for everyone"),
        ("countermand", {"p3.height": 160}, "p1 to p2"),
        ("countermand", {"flip_time": "nan"}, "flip_time cannot be 'nan': give a number from"),
        ("countermand", {"flip_time": float("inf")}, "flip_time cannot"),
        ("countermand", {"penalty": 1.5}, "whole number"),
        ("countermand", {"penalty": True}, "whole number"),
        ("countermand", {"table.width": "1,200"}, "table.width cannot"),
        ("countermand", {"first": "shortst"}, "Did you mean shortest"),
        ("countermand", {"table.width": 80}, r"table.width=83 \(cm\)"),
        ("countermand", {"start": 52}, "1 to 51"),
        ("countermand", {"win_at": 26}, "27 to 52"),
        ("countermand", {"table.layout": "XO/OX", "cards": 52}, "makes it 4"),
        ("countermand", {"spin.distribution": "empirical"}, "needs spin.times"),
        ("durdle", {"players": 1}, "players cannot be 1: give a whole number from 2"),
        ("durdle", {"quick": "1-999999999"}, "quick cannot"),
        ("durdle", {"quick": "2,2"}, "different"),
        ("durdle", {"life": 5, "all.life": 6}, "twice"),
        ("durdel", {}, "Did you mean durdle"),
    ],
)
def test_bad_settings_name_the_cause_and_the_fix(game, changes, message):
    with pytest.raises(InputError, match=message):
        load_settings(game, changes)


def test_the_size_that_a_refusal_suggests_does_fit():
    assert load_settings("countermand", {"table.width": 83})["table.width"] == 83


def test_all_sets_everyone_without_a_value_of_their_own():
    loaded = load_settings("durdle", {"players": 3, "p2.life": 4, "all.life": 7})
    assert [loaded.of(seat, "life") for seat in range(3)] == [7, 4, 7]
    assert (loaded.origin("p3.life"), loaded.origin("quick")) == ("set", "assumed")


def test_reach_follows_from_height():
    assert load_settings("countermand", {"p2.height": 150})["p2.reach"] == pytest.approx(44.4)


@pytest.mark.parametrize("game", GAMES)
def test_every_assumed_number_has_a_plausible_range_round_its_default(game):
    for setting in GAMES[game].declared.values():
        if setting.origin == "assumed" and isinstance(setting.kind, Number):
            assert setting.plausible[0] <= setting.default <= setting.plausible[1], setting.key


def test_a_number_that_was_set_is_no_longer_a_guess():
    def guessed(**changes):
        return {setting.key for setting in guesses(load_settings("countermand", changes))}

    assert guessed() - guessed(flip_time=1) == {"flip_time"}


@pytest.mark.parametrize("game", GAMES)
def test_resolved_settings_can_be_given_back(game):
    flat = load_settings(game).flat()
    assert load_settings(game, flat).flat() == flat


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.upper().encode(),
        ("format = 1 # café\n" + CLEAN).encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "mine.toml").write_bytes(content)
    expected = {"penalty": 4, "p2.handedness": "left", "table.width": 121.92}
    assert load_settings(tmp_path / "mine.toml").given == expected


def test_set_wins_over_the_file(tmp_path):
    (tmp_path / "mine.toml").write_text(CLEAN)
    assert load_settings(tmp_path / "mine.toml", {"Penalty": "0"})["penalty"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('game = "durdle"\nmatch = trades\n', "line 2.*'match = trades'"),
        ("life = 3\n", 'game = "countermand"'),
        ('format = 2\ngame = "durdle"\n', "Upgrade"),
        ('game = "durdle"\np1.strategy = "bots.py:Bot"\n', "never runs code"),
        ('game = "durdle"\nquick = ' + "[" * 5000, "nested"),
        ("a." * 50_000 + "b = 1", "nested"),
        ("#" * 2_000_001, "limit of 2 MB"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "mine.toml")


KEYS = [(name, key) for name, game in GAMES.items() for key in game.declared]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0123456789.,-e%inXO/ ²"),
    st.lists,
    max_leaves=4,
)


@settings(max_examples=600)
@given(st.sampled_from(KEYS), ANYTHING)
def test_any_value_is_refused_or_reads_back_as_itself(place, value):
    game, key = place
    loaded = None
    with contextlib.suppress(InputError):
        loaded = load_settings(game, {key: value})
    assert loaded is None or load_settings(game, {key: loaded.flat()[key]})[key] == loaded[key]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p1.forgets = True", "Write true in lower case"),
        ("spin.spread = 0,7  # a guess", r"not a comma: 0\.7"),
        ("spin.times = [8,4, 9,2]", "is 8,4 one number or two"),
        ("[spin]\ntimes = [\n  8, # slow\n  9,2,\n]", "is 9,2 one number or two"),
        ('spin.times = "8,4, 9,2"', "is 8,4 one number or two"),
    ],
)
def test_a_spreadsheets_case_and_decimal_comma_are_named(tmp_path, line, message):
    path = tmp_path / "mine.toml"
    path.write_text(f'game = "countermand"\n{line}\n')
    with pytest.raises(InputError, match=message):
        load_settings(path)


@pytest.mark.parametrize("times", ["[8, 4, 9, 2]", "[8,4,9,2]", "[8.0,4, 9,2]"])
def test_whole_spins_that_leave_no_doubt_are_taken(tmp_path, times):
    path = tmp_path / "mine.toml"
    path.write_text(f'game = "countermand"\nspin.times = {times}\n')
    assert load_settings(path)["spin.times"] == (8, 4, 9, 2)
