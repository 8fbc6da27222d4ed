import pytest

from balancelab.output.settings_files import save_settings, updated_text
from experiments.core.measurement import evidence_of
from sim.config.settings_file import load_settings
from sim.errors import InputError
from tests.experiments.fitting.conftest import fitted, read  # noqa: F401

SPINS = "9.4\n7.1\n10.2\n0.8\n8.8\n"
LOG = 'Player,Spin,Winner,Minutes\nA,9.4,,\n"B ""#1"" \\",7.1,A,2\n'


@pytest.fixture
def update(fitted, tmp_path):  # noqa: F811
    """The text and the settings of a file after fitting `data` into it."""

    def update(old, data):
        path = tmp_path / "mine.toml"
        path.write_text(old)
        result, settings = fitted(data, base=load_settings(path) if old else None)
        path.write_text(updated_text(old, settings, result.fitted))
        loaded = load_settings(path)
        assert loaded.flat() == settings.flat()
        assert evidence_of(loaded) == evidence_of(settings)
        return path.read_text(), loaded

    return update


def test_a_new_file_is_versioned_and_marks_what_was_measured(update):
    text, settings = update("", SPINS)
    assert text.startswith('format = 1\ngame = "countermand"\n')
    assert "spin.duds = 0.2  # measured\n" in text
    assert (settings.origin("spin.median"), settings.origin("flip_time")) == ("measured", "assumed")


@pytest.mark.parametrize(
    "keys",
    [
        "spin.median = 5  # my guess\nspin.rattle = 1.5\n",
        "[spin]\nmedian = 5  # my guess\nrattle = 1.5\n",
        "[Spin]\nMedian = 5  # my guess\nRattle = 1.5\n",
        "all.spin.median = 5  # my guess\nspin = { rattle = 1.5 }\n",
        "spin.rattle = 1.5  # my guess\n[p1]\nheight = '5ft 4in'\n",
    ],
)
def test_the_users_keys_and_comments_survive(update, keys):
    text, settings = update(f'# For Friday\ngame = "countermand"\npenalty = 3 # hm\n{keys}', SPINS)
    assert all(kept in text for kept in ("# For Friday\n", "penalty = 3 # hm\n", "# my guess"))
    assert (settings["spin.rattle"], settings.origin("spin.median")) == (1.5, "measured")


@pytest.mark.parametrize("data", [SPINS, LOG, "\n".join(map(str, [9, 7.5, 8.25] * 40))])
def test_fitting_again_changes_nothing(update, data):
    text, _ = update("", data)
    assert update(text, data)[0] == text


def test_what_the_user_wrote_after_the_measurements_survives(update):
    text, _ = update("", SPINS)
    text, settings = update(text + "# second evening\n[table]\nwidth = 100\n", "6\n5\n5.5\n")
    assert "# second evening\n[table]" in text
    assert (settings["table.width"], settings["spin.duds"]) == (100, 0)


@pytest.mark.parametrize(
    ("keys", "data"),
    [
        (
            'game = "countermand"\npenalty = "2+floor(turn/4)"  # grows\n'
            'wording.penalty = "Pay more as you go."\n[buyers]\nspin.median = "5..12"\n',
            SPINS,
        ),
        (
            'game = "durdle"\nlife = "1+players"\n[damage]\nmiss = "attack + 1"\n'
            '[wording]\n"damage.miss" = "One more."\n',
            "Round,A,B\n1,Q1,D2\n",
        ),
    ],
)
def test_formulas_wording_and_buyers_stay_as_written(update, keys, data):
    text, _ = update(keys, data)
    assert set(keys.splitlines()) < set(text.splitlines())
    assert update(text, data)[0] == text


def test_a_key_that_is_changed_loses_its_mark(update):
    text, settings = update("", SPINS)
    assert "spin.median = 5.0\n" in updated_text(text, settings.changed({"spin.median": 5}), ())


def edited(path, keys):
    """The file's text once it states these keys and no others."""
    path.write_text(updated_text(path.read_text(), load_settings("countermand", keys), ()))
    return path.read_text()


@pytest.mark.parametrize("key", ["spin.rattle = 1.5", "[spin]\nrattle = 1.5"])
def test_a_key_goes_and_its_remark_stays(tmp_path, key):
    (path := tmp_path / "mine.toml").write_text(f'game = "countermand"\n{key}  # by ear\n')
    text = edited(path, {})
    assert "\n# by ear\n" in text
    assert "rattle" not in text
    assert "measured" not in text


def test_saving_over_a_settings_file_keeps_its_comments(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('# For Friday\ngame = "countermand"\npenalty = 3  # too harsh?\n')
    advised = load_settings(path, {"penalty": "1 + caught_before", "wording.penalty": "Pay more."})
    with pytest.raises(InputError, match="already exists"):
        save_settings(path, advised)
    save_settings(path, advised, force=True)
    assert all(kept in path.read_text() for kept in ("# For Friday\n", "# too harsh?\n"))
    assert load_settings(path).stated == advised.stated


@pytest.mark.parametrize("old", ['game = "durdle"\nlife = 3\n', "not = = settings"])
def test_saving_by_force_over_any_other_file_starts_afresh(tmp_path, old):
    (path := tmp_path / "mine.toml").write_text(old)
    save_settings(path, load_settings("countermand", {"penalty": 3}), force=True)
    assert load_settings(path).stated == {"penalty": 3}


@pytest.mark.parametrize("old", [None, 'game = "durdle"\n'])
def test_every_kind_of_annotation_is_saved_so_that_it_opens(tmp_path, old):
    notes = {"baseline.life": None, "baseline.quick": "2,4", "buyers.players": "2,5"}
    notes |= {"buyers.skill": "0.2..0.5", "keep": ["life"], "want": ["minutes=..5"]}
    notes |= {"wording.life": 'Take "ten".', "kit.card_size": "eu", "kit.drift_down": 1.5}
    path, settings = tmp_path / "mine.toml", load_settings("durdle", notes)
    if old:
        path.write_text(old)
    assert load_settings(save_settings(path, settings, force=True)).stated == settings.stated


@pytest.mark.parametrize("old", [None, 'game = "countermand"\n'])
def test_lists_that_hold_no_value_or_other_lists_are_saved_so_that_they_open(tmp_path, old):
    lists = {
        "buyers.table.gap": "none,2",
        "buyers.reach": "auto,60",
        "buyers.spin.times": "3,4;5,6",
    }
    path, settings = tmp_path / "mine.toml", load_settings("countermand", lists)
    if old:
        path.write_text(old)
    assert load_settings(save_settings(path, settings, force=True)).stated == settings.stated


def test_keys_come_and_go_without_a_trace(tmp_path):
    (path := tmp_path / "mine.toml").write_text('format = 1\ngame = "countermand"\n\n# Friday\n')
    before = path.read_text()
    for _ in range(3):
        assert "penalty = 3\n" in edited(path, {"penalty": 3})
        assert edited(path, {}) == before


def test_keys_of_an_earlier_fit_go_with_it(update):
    text, _ = update("", "A,B\n5.1,12.2\n4.9,11.1\n5.3,12.9\n5.2,11.8\n")
    assert "p2.spin.median" in text
    assert "p2." not in update(text, SPINS)[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("times = [9.4,", 'times = ["long",', "times must be a list"),
        ("dud_time = 2.0\n", "", "dud_time must be"),
        ('seat = "all"', 'seat = "p0"', "needs a seat"),
        ("0.8, 8.8]", "0.8, 8.8]\npenalty = 3", "must stand above"),
        ("[[measured.spins]]", "[measured.spins]", "list of tables"),
        ("[9.4, 7.1, 10.2, 0.8, 8.8]", "[9.4]", "One spin"),
    ],
)
def test_edited_evidence_is_checked(update, tmp_path, old, new, message):
    text, _ = update("", SPINS)
    (tmp_path / "edited.toml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=message):
        evidence_of(load_settings(tmp_path / "edited.toml"))
