import json
from dataclasses import asdict

import pytest

from experiments.core.session import Session, Study
from experiments.durdle.questions.best_play import by_players, duel, standoff
from sim.config.settings import Settings
from sim.durdle.settings import DURDLE
from tests.sentences import assert_reads_well


def asked(question, depth="quick", **changes):
    finding = question(Study(Session(1), Settings(DURDLE, changes), depth))
    json.dumps(asdict(finding), allow_nan=False)  # a report is drawn from saved findings
    return finding


def test_best_play_gives_the_range_the_grid_and_the_dead_numbers():
    finding = asked(duel, players=6)
    grid, card = finding.pictures
    assert "10% to 33%" in finding.answer
    assert grid.series[-1].figures[-1].value == pytest.approx((0.098 + 0.333) / 2, abs=1e-3)
    assert card.dead == ["Q1", "Q2", "D1", "D2", "D3"]
    casual, middling, sharp = (row[-1].value for row in finding.tables[-1].rows)
    assert casual < middling < sharp < 0.5


def test_best_play_follows_the_card():
    finding = asked(duel, quick="4,5", durdle=5, life=1)
    assert "Durdles in 33% of" in finding.answer
    assert finding.data["dead"] == []
    assert finding.data["die"]["gives_up"] == pytest.approx(0)


def test_each_table_size_gets_advice_and_only_exact_gains_are_without_an_interval():
    advice, evidence = asked(by_players, life=3).tables
    assert [(row[0], row[2], row[3].games is None) for row in evidence.rows] == [
        (2, "optimal", True),
        (3, "equilibrium", True),
        (4, "best found", True),
        (8, "best found", False),
    ]
    for players, _, sentences, change in advice.rows:
        assert_reads_well(sentences)
        assert ("attack" in sentences) == (players > 2)
        assert change.high > -0.06
        assert change.low < 0.025
        assert change.games >= 2_000  # games given up must not pass for long ones


def test_the_standoff_is_solved_for_several_patiences():
    rows = asked(standoff, "normal", life=3, patience=10).data["by_patience"]
    assert [row["patience"] for row in rows] == [2, 10, 50]
    assert rows[0]["abandoned"] > rows[1]["abandoned"] > rows[2]["abandoned"]


def test_the_standoff_gives_no_verdict_beyond_the_solver():
    finding = asked(standoff, no_repeat=True)
    assert "not known" in finding.answer
    assert "no_repeat" in finding.notes[0]
