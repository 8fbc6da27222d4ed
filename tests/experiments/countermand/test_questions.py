"""Each answer follows the data: rules with another truth get another sentence."""

import re
from pathlib import Path

import pytest

import balancelab
from experiments.report import shared
from sim.countermand.settings import COUNTERMAND

EVEN = {"table.model": "even"}


def asked(question, games=None, **rules):
    result = balancelab.report(
        "countermand", questions=[question], set=rules, depth="quick", games=games, tables=8, seed=1
    )
    return result.reports[0].sections[0].finding


def test_going_first_finds_the_known_start_and_is_fair_once_it_is_used():
    mine = {f"buyers.{key}": "mine" for key in ("spin.median", "flip_time", "two_hands")}
    unfair = asked("going_first", 20_000, **EVEN, **mine)
    assert unfair.answer.startswith("No.")
    assert unfair.data["first_player"].value == pytest.approx(0.589, abs=0.01)
    assert unfair.data["fixes"]["start"] == 22
    assert asked("going_first", 20_000, **EVEN, **mine, start=22).answer.startswith(
        ("Yes.", "Probably.")
    )


def test_the_same_game_has_the_same_figure_in_every_question():
    keys = ["going_first", "pace", "bodies", "length", "table"]
    rules = {"cards": 12, "spin.median": 4}
    report = balancelab.report(
        "countermand", questions=keys, set=rules, depth="quick", tables=8, seed=1
    )
    first, pace, bodies, length, table = (s.finding for s in report.reports[0].sections)

    def at(chart, x):
        return chart.series[0].figures[chart.x.index(x)]

    assert {
        at(first.pictures[1], 6),
        at(first.pictures[2], 1.0),
        at(pace.pictures[0], 4),
        at(pace.pictures[1], 75),
        at(bodies.pictures[2], "right against right"),
        length.tables[0].rows[0][3],
        at(table.pictures[0], "120 x 60 cm"),
    } == {at(first.pictures[0], 4)}


def test_the_penalty_table_holds_the_exact_values():
    finding = asked("penalty", 200, **EVEN)
    first_player = {row[0]: row[-1].value for row in finding.tables[-1].rows}
    assert [first_player[2], first_player[4]] == pytest.approx([0.588869, 0.573612], abs=5e-7)
    assert finding.data["pays_from"] > 0  # with no penalty there is nothing to fear


def test_length_leads_with_games_that_never_end():
    finding = asked("length", 200, **EVEN, strategy="quota:0")
    assert finding.answer.startswith("No game finished")
    assert "turn_limit" in finding.data["ending"]


def test_where_no_game_ends_no_penalty_works_and_an_ending_rule_does():
    clockwork = {"spin.distribution": "fixed", "spin.duds": 0, "max_turns": 100}
    assert asked("penalty", 24, **clockwork, **{"spin.abrupt": 0}).data["good"] == []
    length = asked("length", 200, **clockwork)
    assert length.data["ending"]


@pytest.mark.parametrize(
    "area", [{"table.gap": 0.5}, {"table.width": 66, "table.depth": 37, "furniture.depth": 40}]
)
def test_the_fifth_row_follows_the_cards_and_is_answered_on_a_tight_grid(area):
    chart = asked("table", 100, cards=40, max_turns=50, **area).pictures[-1]
    assert chart.x[1:] == ["the same cards in five rows", "a fifth row of 10 more cards"]


def test_too_few_games_show_neither_fairness_nor_the_lack_of_an_effect():
    for question in ("pace", "bodies", "table", "luck"):
        answer = asked(question, 5, cards=12).answer
        assert "roughly, from 5 results" in answer
        assert not re.search("is fair|at most|No way of sitting|no difference", answer)


def test_a_report_leads_with_a_player_who_cannot_reach_the_cards(command):
    short = "--set p2.reach=20 --set p2.mobility=seated --set max_turns=20"
    told = command(f"report countermand --question length --games 20 {short} --out r").out
    assert told.startswith("Countermand: p2 cannot reach")
    assert Path("r/report.md").read_text("utf-8").split("\n")[2].startswith("**Countermand: p2 can")


def test_readings_that_cannot_arise_are_harmless(monkeypatch):
    asked_about = [COUNTERMAND.declared[key] for key in ("penalty_per", "penalty_picker")]
    monkeypatch.setattr(shared, "unclear_rules", lambda _: asked_about)

    def readings(penalty):
        rules = {"penalty": penalty, "strategy": "greedy", "turn_limit": 8}
        report = balancelab.report("countermand", questions=["readings"], set=rules, seed=1)
        return report.reports[0].sections[0].finding.data

    assert {"penalty_per", "penalty_picker"} <= set(readings(0)["harmless"])
    assert "penalty_per" in readings(5)["matter"]


def test_the_gentlest_penalty_is_one_that_check_passes():
    limits = {
        "fair": 0.5,
        "shorter_player": 0,
        "first_turn_wins": 1,
        "stopping": 0.1,
        "tables": 0.5,
    }
    how = {"thresholds": limits, "games": 300, "tables": 8, "seed": 1}
    rules = {"cards": 20, "spin.median": 4, "turn_limit": 30}
    report = balancelab.report("countermand", questions=["penalty"], set=rules, **how)
    finding = report.reports[0].sections[0].finding
    gentlest = finding.data["good"][0]
    assert f"{gentlest} cards is the gentlest" in finding.answer
    failed = [
        balancelab.check("countermand", set=rules | {"penalty": cards}, **how).failed
        for cards in (gentlest, gentlest - 1)
    ]
    assert failed == [[], ["stopping"]]


def test_each_remark_is_answered_from_the_rules_in_force():
    usual, one_handed = (asked("remarks", 400, cards=20, turn_hands=n).briefs for n in (2, 1))
    assert len(usual) == 10
    wins = [
        int(re.search(r"wins (\d+)", each["Two hands were a surprise."])[1])
        for each in (usual, one_handed)
    ]
    assert wins[0] < 30
    assert 42 < wins[1] < 58  # where nobody may use a second hand, it is not missed


def test_no_abrupt_stops_cost_nothing():
    assert "never stops without warning" in asked("luck", 500, **{"spin.abrupt": 0}).answer


def test_a_short_reach_costs_nothing_on_a_tiny_table():
    rules = {"cards": 20, "table.width": 33, "table.depth": 37, "reach": 70, "spin.median": 4}
    finding = asked("access", 1000, **rules)
    chart = finding.pictures[0]
    at_own_table = dict(zip(chart.x, chart.series[0].figures, strict=True))
    assert at_own_table["one hand"].high < 0.3
    assert 0.45 < at_own_table["20 cm less reach"].value < 0.55
    assert "too few games" in finding.answer
    assert {kind for row in finding.pictures[1].access for kind in row} == {"easy"}
