"""Each answer follows the data: rules with another truth get another sentence."""

import pytest

import balancelab

EVEN = {"table.model": "even"}


def asked(question, games=None, game="countermand", **rules):
    result = balancelab.report(
        game, questions=[question], set=rules, depth="quick", games=games, seed=1
    )
    return result.reports[0].sections[0].finding


def test_going_first_finds_the_known_fix_and_none_once_it_is_made():
    unfair = asked("going_first", 200_000, **EVEN)
    assert "59 games in 100" in unfair.answer
    assert unfair.problems[0].changes == {"start": 22}
    assert not asked("going_first", **EVEN, start=22).problems


def test_the_penalty_table_holds_the_exact_values():
    finding = asked("penalty", **EVEN)
    first_player = {row[0]: row[-1].value for row in finding.tables[1].rows}
    assert [first_player[2], first_player[4]] == pytest.approx([0.588869, 0.573612], abs=5e-7)
    assert finding.data["pays_from"] > 0  # with no penalty there is nothing to fear


def test_length_leads_with_games_that_never_end():
    finding = asked("length", 200, **EVEN, strategy="quota:0")
    assert finding.answer.startswith("No game finished")
    assert "turn_limit" in finding.problems[0].changes


def test_readings_that_cannot_arise_are_harmless():
    finding = asked("readings", 4000, penalty=0, strategy="greedy")
    assert {"penalty_per", "penalty_picker"} <= set(finding.data["harmless"])
    assert "penalty_per" in asked("readings", 4000, penalty=5, strategy="greedy").data["matter"]


def test_no_abrupt_stops_cost_nothing():
    assert "no detectable effect on catches" in asked("luck", 500, **{"spin.abrupt": 0}).answer


def test_a_short_reach_costs_nothing_on_a_tiny_table():
    rules = {"cards": 20, "table.width": 33, "table.depth": 37, "reach": 70, "spin.median": 4}
    finding = asked("access", 3000, **rules)
    handicapped = {row[0] for row in finding.tables[0].rows}
    assert "one hand" in handicapped
    assert "20 cm less reach" not in handicapped
    assert {kind for row in finding.pictures[1].access for kind in row} == {"easy"}
