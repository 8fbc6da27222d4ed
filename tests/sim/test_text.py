"""The words for each rule, the user's own sentences, and the mark of a rule set."""

import pytest

import balancelab
from experiments.advice.house_rules import house_rules
from sim.config.formula import OrFormula
from sim.config.settings_file import load_settings
from sim.config.wording import MARK, own_sentences, refuse_stale_sentences, rule_keys
from sim.errors import InputError
from sim.games import GAMES


def rules(text):
    """From 'KEY=VALUE; KEY=VALUE', in the game that has the first key."""
    changes = dict(part.strip().split("=", 1) for part in text.split(";"))
    first = next(iter(changes)).removeprefix("p2.")
    game = next(name for name in GAMES if first in GAMES[name].declared)
    return load_settings(game, changes), next(iter(changes))


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_rule_and_reading_has_words_and_every_name_a_meaning(game):
    settings = load_settings(game.name)
    for key, setting in game.declared.items():
        if (setting.origin == "rule" or setting.reading) and key != "players":
            assert key in rule_keys(game)
            assert all(settings.changed({key: each}).sentence(key) for each in setting.options)
            assert settings.sentence(key).endswith(".")
        if isinstance(setting.kind, OrFormula):
            assert set(setting.kind.names) <= game.names.keys()
            assert settings.changed({key: setting.idea}).mark != settings.mark


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("countermand", {}),
        ("countermand", {"cards": 30, "penalty": 3, "table.gap": 0.5}),
        ("durdle", {}),
        ("durdle", {"quick": "2,3,5,8", "durdle": "2-8", "life": 17}),
    ],
)
def test_every_house_rule_has_a_plain_sentence_of_its_own(game, changes):
    settings = load_settings(game, changes)
    for rule in house_rules(settings):
        after = settings.changed(rule.changes)
        assert not any(after.text(key).lead_in for key in rule.changes), rule.changes
        if after.mark != settings.mark:
            assert after.sentence(*rule.changes) != settings.sentence(*rule.changes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("give_back=floor(0.5*flips)*(turn<2)", "turn, they turn back half as many cards as they"),
        ("win_at=max(53-round, 27); cards=40", "all 40 cards to win. In round 14 that falls to 39"),
        ("win_at=52-min(25, max(0, round-20))", "In round 21 that falls to 51, and then by 1"),
        ("win_at=if(round>150, 30, 52)", "From round 151 on, 30 are enough."),
        ("penalty=2*(caught_before>0)", "first catch of the game is free"),
        ("penalty=4-2*not(warned)", "almost at once, pay 2 cards instead"),
        ("damage.miss=max(attack, defence)-min(attack, defence)", "equal to the difference."),
        ("damage.miss=0", "they take nothing."),
        ("damage.match=attack+defence", "you take damage equal to twice that number."),
        ("heal=durdled", "gain 1 life if you played a Durdle."),
        ("life=6+4*(players<=3)", "Start with 10 life, or with 6 if 4 or more play."),
        ("p2.life=7", "Player 2 only: start with 7 life."),
        # Not recognised, so listed or worked exactly.
        ("damage.match=attack^2", ": 1 if the number is 1, 4 if it is 2, 9 if it is 3, 16 if"),
        ("penalty=if(dud, 0, 2+2*warned)", "2 if it is sudden and 0 if it is a dud."),
        (
            "win_at=if(round>12*12, 30, 52)",
            "30 if the number of the round is more than (12 \xd7 12)",
        ),
        ("penalty=roundup(flips*held/40)", "had when you spun) \xf7 40) rounded up"),
    ],
)
def test_a_formula_is_worded_by_what_it_comes_to(text, words):
    settings, key = rules(text)
    assert words in settings.sentence(key)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("penalty=2", "penalty=1+1; start=26; win_at=cards; table.model=even"),
        ("penalty=2", "penalty=2; spin.median=5; p2.hands=1; table.width=99; wording.penalty=Two."),
        ("give_back=if(turn=1, flips/2, 0)", "give_back=(turn<2)*0.5*flips"),
        ("penalty=if(round>3, 4, 2)", "penalty=2+2*(turn>=7)"),
        (
            "win_at=max(105-round, 53); cards=104; table.gap=1",
            "win_at=max(cards+1-round, 53); cards=104; table.gap=1",
        ),
        ("hands=1", "turn_hands=1; penalty_per=hand"),
        ("life=10", "life=10+0*players; players=5; p3.life=10; skill=1; kit.studio=Fox"),
        ("better_quick=lower", "damage.quick=defence-attack"),
        ("low_match_bonus=2", "damage.match=10-attack"),
        ("heal=matched", "heal=durdled*matched"),
    ],
)
def test_the_same_rules_have_the_same_mark(one, other):
    assert rules(one)[0].mark == rules(other)[0].mark


def test_other_rules_have_other_marks():
    texts = [
        "penalty=2",
        "penalty=3",
        "penalty=if(dud,0,2)",
        "penalty=if(warned,2,0)",
        "give_back=2",
        "cards=40",
        "penalty=if(round>150,3,2)",
        "penalty=if(round>160,3,2)",
        "penalty=flips*held*round",
        "stance=free",
        "penalty=flips*held*round+1",
        "table.gap=2",
        "life=10",
        "life=11",
        "p2.life=11",
        "life=10+(players>8)",
        "quick=1-6",
        "durdle=1-6",
        "quick_compare=mutual",
        "targeting=open",
        "damage.back=1",
        "heal=matched",
    ]
    marks = {rules(text)[0].mark for text in texts}
    assert len(marks) == len(texts)
    assert all(map(MARK.fullmatch, marks))


def test_marks_that_are_in_print_never_change():
    texts = ("penalty=2", "penalty=1+caught_before; start=22", "life=10", "damage.miss=1; heal=-1")
    assert [rules(text)[0].mark for text in texts] == ["S5WHS", "P5JSC", "F5VHQ", "M4BBB"]


def saved(tmp_path, game, text):
    (path := tmp_path / "mine.toml").write_text(f'game = "{game}"\n{text}')
    return path


@pytest.mark.parametrize(
    ("game", "key", "value", "stored", "now"),
    [
        ("durdle", "life", 20, "Start with 10 life, or with 6 if 4 or more play.", "20 life."),
        ("durdle", "damage.miss", 1, "A miss deals the difference between the two numbers.", " 1 "),
        ("countermand", "win_at", 40, "You need all 52 cards to win in round 1, and one fewer "
         "each round, down to 27.", "You need 40"),
    ],
)  # fmt: skip
def test_a_sentence_that_version_0_1_stored_is_worked_out_afresh(
    tmp_path, game, key, value, stored, now
):
    settings = load_settings(saved(tmp_path, game, f'{key} = {value}\nwording.{key} = "{stored}"'))
    assert now in settings.sentence(key)
    assert settings.annotations == {}


@pytest.mark.parametrize(
    ("text", "change", "is_stale"),
    [
        ("penalty=3; wording.penalty=Give three.", {"penalty": 4}, True),
        ("penalty=3; wording.penalty=Give three.", {"penalty_per": "hand"}, True),
        ("penalty=3; wording.penalty=Give three.", {"stance": "free", "pause": 1}, False),
        ("win_at=max(53-round, 27); wording.win_at=All, then fewer.", {"cards": 40}, True),
        ("give_back=cards/10; wording.give_back=Return five.", {"cards": 40}, True),
        ("damage.miss=1; wording.damage.miss=Lose 1 of your 10.", {"life": 20}, True),
        ("damage.miss=1; wording.damage.miss=Lose 1.", {"life": 20, "players": 4}, False),
    ],
)
def test_a_users_sentence_is_kept_with_the_values_it_was_written_for(
    tmp_path, text, change, is_stale
):
    settings, key = rules(text)
    words, file = settings.sentence(key), balancelab.init(settings, tmp_path / "mine.toml").file
    assert words == text.rpartition("=")[2]
    for after in (settings.changed(change), load_settings(file, change)):
        assert own_sentences(after)[key].standing == ("stale" if is_stale else "current")
        assert after.sentence(key) == (after.text(key).sentence if is_stale else words)
        if is_stale:
            with pytest.raises(InputError, match=f"{next(iter(change))} was"):
                refuse_stale_sentences(after)
        confirmed = after.changed({f"wording.{key}": words})
        assert confirmed.sentence(key) == words
        assert after.changed({}, forget=[f"wording.{key}"]).annotations == {}


def test_a_sentence_typed_into_a_file_is_of_unknown_standing_until_its_rule_changes(tmp_path):
    file = saved(tmp_path, "countermand", 'penalty = 3\nwording.penalty = "Give three."')
    settings = load_settings(file)
    for same in (settings, settings.changed({"pause": 1}), load_settings(file, {"pause": 1})):
        assert own_sentences(same)["penalty"].standing == "unknown"
        assert "penalty of 3 cards" in same.sentence("penalty")
    for other in (settings.changed({"penalty": 4}), load_settings(file, {"penalty": 4})):
        assert own_sentences(other)["penalty"].changes == [("penalty", "3", "4")]
