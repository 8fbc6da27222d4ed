import pytest

import balancelab
from experiments.advice.house_rules import house_rules, undoings
from experiments.core.goals import wanted
from sim.config.settings_file import load_settings
from tests.experiments.advice.test_check import EVEN, alike
from tests.sentences import assert_reads_well

SMALL = {"tables": 8, "games": 2_000, "seed": 1}
ONLY_FAIRNESS = {"stopping": 0, "countermand_minutes": 100}


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("countermand", {}),
        ("countermand", {"cards": 21, "penalty": "1+caught_before", "first": "p1"}),
        ("countermand", {"cards": 2}),
        ("durdle", {}),
        ("durdle", {"quick": "2,4,6", "durdle": "6", "upset": 3, "life": "4+players"}),
    ],
)
def test_every_house_rule_can_be_set_and_reads_well(game, rules):
    settings = load_settings(game, rules)
    offered = house_rules(settings)
    assert len(offered) >= 10
    for rule in [*offered, *undoings(settings)]:
        assert load_settings(game, rules | rule.set).given != settings.given
        assert_reads_well(rule.change(settings).replacement)


@pytest.fixture(scope="module")
def advice(tmp_path_factory):
    out = tmp_path_factory.mktemp("advice") / "final.toml"
    result = balancelab.advise(
        "countermand", set=alike(EVEN), thresholds=ONLY_FAIRNESS, out=out, **SMALL
    )
    return result, out


def test_one_sentence_makes_the_even_table_fair_by_the_exact_solution(advice):
    result, _ = advice
    best = result.candidates[0]
    assert (result.as_written.failed, best.call, len(best.sentences)) == (
        ["going_first"],
        "draft",
        1,
    )
    played = balancelab.play("countermand", set=EVEN | best.set, games=50_000, seed=9)
    assert played.first_player.value == pytest.approx(0.5, abs=0.03)
    assert len({frozenset(each.set) for each in result.candidates}) == 3
    for text in (result.headline, *best.gains, *best.costs):
        assert_reads_well(text)


def test_the_file_holds_what_was_judged_and_its_readings(advice):
    result, out = advice
    again = balancelab.check(out, thresholds=ONLY_FAIRNESS, **SMALL)
    assert again.criteria == result.candidates[0].criteria
    assert {"cards", "caught_card", "win", "first"} <= load_settings(out).given.keys()


def test_rules_that_pass_are_left_alone():
    rules = alike(EVEN | {"start": 22})
    result = balancelab.advise("countermand", set=rules, thresholds=ONLY_FAIRNESS, **SMALL)
    assert [(each.set, each.call) for each in result.candidates] == [({}, "draft")]


def test_the_users_own_formula_joins_with_its_sentence(command):
    idea = ["give_back=if(turn=1, 4, 0)", "wording.give_back=Return 4."]
    flags = [f"--set={key}={value}" for key, value in alike(EVEN).items()]
    flags += ["--threshold", *(f"{key}={value}" for key, value in ONLY_FAIRNESS.items())]
    ran = command(
        "advise countermand --tables 8 --games 2000 --seed 1 --json", *flags, "--with", *idea
    )
    best = ran.json["candidates"][0]
    assert (best["sentences"], best["call"]) == (["Return 4."], "draft")
    assert best["set"] == {"give_back": "if(turn=1, 4, 0)", "wording.give_back": "Return 4."}


def test_a_mistaken_idea_or_a_file_in_the_way_is_refused_at_once(command, tmp_path):
    assert "Did you mean held?" in command("advise countermand --with penalty=hled").err
    (tmp_path / "final.toml").write_text("mine")
    assert command("advise countermand --out final.toml").status == 2
    assert (tmp_path / "final.toml").read_text() == "mine"


def test_saving_over_a_file_keeps_its_comments_and_its_goals(command, tmp_path):
    file = tmp_path / "mine.toml"
    rules = "".join(f'"{key}" = "{value}"\n' for key, value in alike(EVEN).items())
    file.write_text(f'game = "countermand"\n# Ask about the box.\n{rules}[want]\ndraws = "..5%"\n')
    flags = ["--threshold", *(f"{key}={value}" for key, value in ONLY_FAIRNESS.items())]
    flags += ["--only", "numbers", "--keep", "penalty", "--want", "minutes=..90"]
    ran = command("advise mine.toml --out mine.toml --force --tables 8 --games 2000 --json", *flags)
    assert list(ran.json["candidates"][0]["set"]) == ["start"]
    assert "# Ask about the box." in file.read_text()
    saved = load_settings(file)
    assert (saved["start"], saved.annotations["keep"]) == (
        ran.json["candidates"][0]["set"]["start"],
        ("penalty",),
    )
    assert sorted(map(str, wanted(saved))) == ["draws=..0.05", "minutes.median=..90"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--keep penalti", "Did you mean penalty?"),
        ("--only words", "give numbers or anything"),
        ("--want matches=1..", "Countermand has no goal 'matches'"),
        ("--want minutes=soon", "give a range"),
    ],
)
def test_a_mistaken_wish_is_refused_at_once(command, flags, message):
    ran = command(f"advise countermand {flags}")
    assert (ran.status, message in ran.err) == (2, True)
