"""Each question is put to small rules, whose answer can be worked out by hand."""

import re

import pytest

import balancelab
from balancelab.output.serialise import dumps, plain
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.durdle.questions import QUESTIONS, big_tables, opponents
from experiments.durdle.questions.big_tables import try_tactics
from experiments.report import questions
from sim.config.settings_file import load_settings
from tests.sentences import assert_reads_well

# No Durdle can match, so Quick 3 never loses a round.
NO_DEFENCE = {"quick": "2,3", "durdle": "1", "life": 3}


def study(changes, **thresholds):
    return Study(
        Session(seed=1),
        load_settings("durdle", changes),
        "quick",
        Thresholds(**thresholds),
        tables=8,
    )


def ask(key, changes, **thresholds):
    changes = {"buyers.players": 2} | changes
    finding = questions.ask(study(changes, **thresholds), QUESTIONS[key], in_depth=True)
    assert dumps(plain(finding))
    assert_reads_well(finding.answer)
    return finding


@pytest.mark.usefixtures("brief_practice")
def test_without_a_defence_the_best_habit_is_never_to_durdle():
    finding = ask("opponents", NO_DEFENCE)
    assert finding.data["best"]["2"]["random"] == "habit:0,top"
    assert "Durdle seldom or never against random players" in finding.answer


@pytest.mark.usefixtures("brief_practice")
def test_where_a_durdle_always_matches_the_best_habit_is_to_durdle():
    finding = ask("opponents", {"quick": "3", "durdle": "3", "life": 3, "max_rounds": 50})
    against_random = finding.pictures[0].series[0]
    # Only a round in which one attacks and the other Durdles decides, and it goes to the Durdle.
    assert against_random.label == "random players"
    shares = [figure.value for figure in against_random.figures]
    assert shares == pytest.approx(opponents.SHARES, abs=0.05)
    assert finding.data["best"]["2"]["random"].startswith("habit:1,")


def test_how_often_to_durdle_is_that_of_the_solved_duel():
    # At one life this card is rock, paper, scissors, with one Durdle among its three moves.
    finding = ask("how_often", {"quick": "4,5", "durdle": "5", "life": 1})
    assert re.search("Durdle in 3[2-5] rounds in 100 with 2 players.$", finding.answer)
    assert finding.data["durdle_share"]["2"] == pytest.approx(1 / 3, abs=0.03)


def test_the_rule_said_to_revive_dead_numbers_leaves_none():
    finding = ask("card", {})
    assert "hardly use Quick 1" in finding.answer
    assert set(finding.data["dead"]) <= set(finding.data["idle"])
    solved = balancelab.solve("durdle", set=finding.data["rule"])
    assert solved.dead == []
    assert not solved.stalemate


def test_the_starting_life_is_that_of_the_rules_and_more_takes_longer():
    finding = ask("life", {"quick": "1,2", "durdle": "2", "life": 6})
    assert re.findall(r"(\d+) life", finding.answer) == ["6"]
    in_a_duel = [figure.value for figure in finding.pictures[-1].series[0].figures]
    assert in_a_duel == sorted(set(in_a_duel))


def test_an_unanswerable_quick_is_a_winning_line():
    finding = ask("brainless", NO_DEFENCE | {"life": 6})
    assert finding.data["lines"]["2"] == "fixed:Q3"
    assert 2 in finding.data["winning_at"]
    assert "always playing Quick 3" in finding.notes[0]


def test_a_line_that_a_learner_punishes_is_not_and_a_head_start_does_not_count():
    finding = ask("brainless", {"quick": "1,2", "durdle": "2", "life": 6, "p1.life": 60})
    assert 2 not in finding.data["winning_at"]
    assert finding.notes[0].count("an even share is 50 games in 100") == 1


@pytest.mark.usefixtures("brief_practice")
def test_under_no_repeat_every_brainless_strategy_is_a_pair():
    finding = ask("brainless", {"quick": "1", "durdle": "1", "life": 2, "no_repeat": True})
    assert set(finding.data["lines"].values()) == {"mix:Q1=0.5,D1=0.5"}


def test_a_table_that_never_ends_is_named_first():
    finding = ask("big_tables", NO_DEFENCE | {"strategy": "fixed:Q3", "max_rounds": 40})
    assert "100 games in 100 never finished" in finding.answer
    assert finding.data["stalled"]["fixed:Q3"] == [1] * len(big_tables.SIZES)
    assert finding.data["wait"]["human"][0] == 0  # the first out of a duel ends it


def test_tactics_against_a_harmless_crowd():
    # Nobody hurts a lone attacker, who always wins. A hider waits for ever. Two attackers are
    # locked on the same Quick, pact or no pact.
    rules = {"quick": "2", "durdle": "1", "players": 4, "strategy": "fixed:D1", "max_rounds": 40}
    table = study(rules)
    trials = try_tactics(table, table.settings)
    assert trials["hiding until two are left"].gain.value == -1
    assert trials["picking on the weakest"].gain.value == 0
    assert trials["a pact of two"].with_it.unfinished == 1


def test_allies_spare_each_other_and_attack_the_strongest_outsider():
    rules = {"players": 4, "strategy": "fixed:D1", "p1.life": 90, "p2.life": 80, "p4.life": 70}
    rules |= {"p1.strategy": "schemer:4,2", "max_rounds": 5}
    # p1 deals at most 25 in five rounds, which would finish p3 but not p4.
    spared = balancelab.play("durdle", set=rules, games=200, seed=1)
    loose = balancelab.play("durdle", set=rules | {"p1.strategy": "schemer:4"}, games=200, seed=1)
    assert spared.first_out_wait.mean == 0 < loose.first_out_wait.mean
