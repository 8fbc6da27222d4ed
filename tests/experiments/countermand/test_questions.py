"""Each answer follows the data: rules with another truth get another sentence."""

import re
from pathlib import Path

import pytest

import balancelab

EVEN = {"table.model": "even"}


def asked(question, games=None, game="countermand", **rules):
    result = balancelab.report(
        game, questions=[question], set=rules, depth="quick", games=games, seed=1
    )
    return result.reports[0].sections[0].finding


def test_going_first_finds_the_known_start_and_no_problem_once_it_is_used():
    unfair = asked("going_first", 100_000, **EVEN)
    assert "59 games in 100" in unfair.answer
    assert unfair.data["fixes"]["start"] == 22
    assert [(each.about, each.changes) for each in unfair.problems] == [("going_first", {})]
    assert not asked("going_first", **EVEN, start=22).problems


def test_the_same_game_has_the_same_figure_in_every_question():
    keys = ["going_first", "pace", "bodies", "length", "table"]
    rules = {"cards": 12, "spin.median": 4}
    report = balancelab.report("countermand", questions=keys, set=rules, depth="quick", seed=1)
    first, pace, bodies, length, table = (s.finding for s in report.reports[0].sections)

    def at(chart, x, line=0):
        return chart.series[line].figures[chart.x.index(x)]

    assert {
        first.tables[0].rows[0][1],
        at(first.pictures[0], 6),
        at(first.pictures[1], 1.0),
        at(pace.pictures[0], 4, line=1),
        at(pace.pictures[1], 75),
        at(bodies.pictures[2], "right against right"),
        length.tables[0].rows[0][3],
        at(table.pictures[0], "120 x 60 cm"),
    } == {first.tables[0].rows[0][1]}


def test_the_penalty_table_holds_the_exact_values():
    finding = asked("penalty", **EVEN)
    first_player = {row[0]: row[-1].value for row in finding.tables[1].rows}
    assert [first_player[2], first_player[4]] == pytest.approx([0.588869, 0.573612], abs=5e-7)
    assert finding.data["pays_from"] > 0  # with no penalty there is nothing to fear


def test_length_leads_with_games_that_never_end():
    finding = asked("length", 200, **EVEN, strategy="quota:0")
    assert finding.answer.startswith("No game finished")
    assert "turn_limit" in finding.data["ending"]
    assert finding.problems[0].about == "ends"


def test_where_no_game_ends_no_penalty_works_and_an_ending_rule_does():
    clockwork = {"spin.distribution": "fixed", "spin.duds": 0, "max_turns": 100}
    assert asked("penalty", 100, **clockwork, **{"spin.abrupt": 0}).data["good"] == []
    length = asked("length", 200, **clockwork)
    assert length.problems[0].about == "ends"
    assert length.data["ending"]


@pytest.mark.parametrize(
    "area", [{"table.gap": 0.5}, {"table.width": 66, "table.depth": 37, "furniture.depth": 40}]
)
def test_the_fifth_row_follows_the_cards_and_is_answered_on_a_tight_grid(area):
    chart = asked("table", 100, cards=40, max_turns=50, **area).pictures[-1]
    assert chart.x[1:] == ["five rows of the same 40 cards", "a fifth row of 10 more cards"]


def test_too_few_games_show_neither_fairness_nor_the_lack_of_an_effect():
    for question in ("going_first", "bodies", "table", "luck"):
        answer = asked(question, 5, cards=12).answer
        assert "roughly, from 5 results" in answer
        assert not re.search("is fair|at most|No way of sitting|no difference", answer)


def test_a_report_leads_with_a_player_who_cannot_reach_the_cards(command):
    short = "--set p2.reach=20 --set p2.mobility=seated --set max_turns=20"
    told = command(f"report countermand --question length --games 20 {short} --out r").out
    assert told.startswith("Countermand: p2 cannot reach")
    assert Path("r/report.md").read_text("utf-8").split("\n")[2].startswith("**Countermand: p2 can")


def test_readings_that_cannot_arise_are_harmless():
    def readings(penalty):
        rules = {"penalty": penalty, "strategy": "greedy", "turn_limit": 8}
        report = balancelab.report(  # every check passes, so no advice alters the penalty
            "countermand", questions=["readings"], set=rules, thresholds={"tables": 0},
            tables=16, seed=1,
        )  # fmt: skip
        return report.reports[0].sections[0].finding.data

    assert {"penalty_per", "penalty_picker"} <= set(readings(0)["harmless"])
    assert "penalty_per" in readings(5)["matter"]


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
