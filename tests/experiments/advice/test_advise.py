import re

import pytest

import balancelab
from experiments.advice.check import check
from experiments.advice.finals import side_effects
from experiments.advice.house_rules import house_rules, undoings
from experiments.core.findings import Finding, Problem
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.report.shapes import Section
from experiments.report.verdict import verdict
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.countermand.rules import Moment, example_turn
from sim.countermand.settings import goal_for
from sim.durdle.rules import Rules, duel_losses
from tests.experiments.advice.test_check import CARD, DUELS, EVEN, alike
from tests.sentences import assert_reads_well

SMALL = {"tables": 8, "games": 2_000, "seed": 1}
ONLY_FAIRNESS = {"stopping": 0, "countermand_minutes": 100}


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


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
        for text in (rule.sentence, rule.example):
            assert_reads_well(text)


def test_the_examples_are_what_the_rules_do():
    worked = 0
    for rule in house_rules(card := load_settings("durdle")):
        if next(iter(rule.changes)).startswith("damage."):
            rules = Rules.of(card.changed(rule.set))
            attack, defence, damage = numbers(rule.example)
            defence *= -1 if "Durdle" in rule.example else 1
            pair = rules.moves.index(attack), rules.moves.index(defence)
            mine, theirs = duel_losses(rules)[pair], duel_losses(rules).T[pair]
            assert (mine, theirs) == ((damage, 0) if "costs" in rule.example else (0, damage))
            worked += 1
    for rule in house_rules(table := load_settings("countermand")):
        changed = table.changed(rule.set)
        if "give_back" in rule.changes:
            flips, back = numbers(rule.example)
            assert example_turn(changed, Moment(1, 26), flips, 0).given_back == back
            worked += 1
        if "win_at" in rule.changes:
            round_, goal = numbers(rule.example)
            assert (goal_for(changed, 1), goal_for(changed, 2 * round_)) == (52, goal)
            worked += 1
        if rule.changes.get("penalty") == "2 * round":
            (cards,) = numbers(rule.example)
            assert [changed["penalty"](round=each) for each in (1, 2, 3)] == [2, 4, cards]
            worked += 1
    assert worked == 16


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
        "print",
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
    assert [(each.set, each.call) for each in result.candidates] == [({}, "print")]


def test_when_nothing_passes_it_says_so():
    impossible = {"durdle_minutes": 0.01}
    result = balancelab.advise(
        "durdle", set=DUELS | CARD, thresholds=impossible, depth="quick", games=100, seed=1
    )
    assert "nothing tried passes every check" in result.headline
    assert all(each.call == "fix first" for each in result.candidates)
    assert any(cost.startswith("Still failing") for cost in result.candidates[0].costs)


def test_the_users_own_formula_joins_with_its_sentence(command):
    idea = ["give_back=if(turn=1, 4, 0)", "wording.give_back=Return 4."]
    flags = [f"--set={key}={value}" for key, value in alike(EVEN).items()]
    flags += ["--threshold", *(f"{key}={value}" for key, value in ONLY_FAIRNESS.items())]
    ran = command(
        "advise countermand --tables 8 --games 2000 --seed 1 --json", *flags, "--with", *idea
    )
    best = ran.json["candidates"][0]
    assert (best["sentences"], best["call"]) == (["Return 4."], "print")
    assert best["set"] == {"give_back": "if(turn=1, 4, 0)", "wording.give_back": "Return 4."}


def test_a_mistaken_idea_or_a_file_in_the_way_is_refused_at_once(command, tmp_path):
    assert "Did you mean held?" in command("advise countermand --with penalty=hled").err
    (tmp_path / "final.toml").write_text("mine")
    assert command("advise countermand --out final.toml").status == 2
    assert (tmp_path / "final.toml").read_text() == "mine"


@pytest.mark.parametrize(("about", "call"), [("", "fix first"), ("going_first", "print")])
def test_whatever_a_question_finds_reaches_the_verdict(about, call):
    settings = load_settings("countermand", alike(EVEN | {"start": 22}))
    study = Study(Session(1), settings, "normal", Thresholds(**ONLY_FAIRNESS), Effort(2_000), 8)
    found = Finding("", problems=[Problem("Something is wrong.", about=about)])
    result = verdict(study, [Section("any", "", "", found)])
    assert result.call == call
    assert "Something is wrong." in [*result.reasons, *result.notes]


def test_a_penalty_that_leaves_more_to_luck_says_so():
    study = Study(Session(1), load_settings("countermand"), "quick", tables=8)
    written, rising, mild = (
        check(study, study.settings.changed(change), "screen")
        for change in ({}, {"penalty": "4 * round"}, {"penalty": 1})
    )
    study = Study(Session(1), study.settings, fixed_effort=Effort(3_000))
    assert any("Luck counts for more" in cost for cost in side_effects(study, written, rising))
    assert not any("Luck" in cost for cost in side_effects(study, written, mild))
