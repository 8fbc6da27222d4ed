"""A plan is filled in from replays, as a scorekeeper would, and then judged and fitted."""

import csv
import io
from functools import cache

import pytest

from experiments.core.measurement import LoggedGame, evidence_of
from experiments.core.session import Session
from experiments.countermand import playtest
from experiments.fitting.fit import fit_playtest
from experiments.fitting.judge import (
    EVENING,
    SEED,
    judgement_of,
    logged_games,
    plan_playtest,
    predict,
)
from sim.config.settings_file import load_settings
from sim.engine.runner import Runner
from sim.errors import InputError

SESSION = Session(SEED, Runner(1))
COUNTERMAND = load_settings("countermand")
DURDLE = load_settings("durdle", {"strategy": "human", "damage.match": "2*attack"})


@pytest.fixture(autouse=True)
def fewer_evenings(monkeypatch):
    monkeypatch.setattr("experiments.fitting.judge.EVENINGS_A_DRAW", 4)


@cache
def plan_of(settings):
    return plan_playtest(SESSION, settings)


@cache
def predicted():
    return predict(SESSION, COUNTERMAND)


def countermand_line(replay, first):
    turns = replay.turns
    caught = [turn for turn in turns if any(act.what == "caught" for act in turn.actions)]
    return {
        "Turns": len(turns),
        "Flips": "+".join(str(sum(act.what == "flips" for act in turn.actions)) for turn in turns),
        "Caught": len(caught),
        "Sudden": sum(turn.rattle_from is None for turn in caught) or "",
        "Winner": first if replay.ending.winner == turns[0].player else "AB".replace(first, ""),
        "Minutes": round(sum(turn.spin + 3 for turn in turns) / 60, 1),
    }


def durdle_line(replay, first):
    moves = [[each.move for each in round_.moves] for round_ in replay.rounds]
    played = [move for round_ in moves for move in round_]
    return {
        "Rounds": len(moves),
        "Low Quicks": sum(move in ("Q1", "Q2", "Q3") for move in played),
        "High Quicks": sum(move in ("Q4", "Q5") for move in played),
        "Durdles": sum(move[0] == "D" for move in played),
        "Matches": sum(one[0] != other[0] and one[1] == other[1] for one, other in moves),
        "Winner": "A",
        "Minutes": len(moves) / 10 + 0.1,
    }


def filled_in(plan, truth):
    line_of = durdle_line if truth.game.name == "durdle" else countermand_line
    writer = csv.DictWriter(text := io.StringIO(), plan.columns)
    writer.writeheader()
    for number, row in enumerate(plan.rows):
        line = dict(zip(plan.columns, row, strict=True))
        line |= line_of(Session(7).replay(truth, number), line.get("First"))
        writer.writerow(line)
    return text.getvalue()


@pytest.fixture
def judged(read):
    return lambda text, base, evenings=64: fit_playtest(read(text), base, SESSION, evenings)


@pytest.mark.parametrize("settings", [COUNTERMAND, DURDLE], ids=["countermand", "durdle"])
def test_the_sheet_is_read_back_whole_and_judged_by_its_own_limits(judged, settings, monkeypatch):
    monkeypatch.setattr(playtest, "GAMES", 60)
    plan = plan_of(settings)
    result = judged(filled_in(plan, settings), settings, evenings=None)
    assert [(c.heading, bool(c.role)) for c in result.read[0].columns] == [
        (h, True) for h in plan.columns
    ]
    assert not result.skipped
    assert settings.mark in result.logged_games.tables[0].title
    printed, shown = plan.finding.tables[0].rows, result.logged_games.tables[0].rows
    assert [(row[0], row[-2]) for row in printed] == [(row[0], row[-2]) for row in shown]
    assert result.judgement.call == "go ahead"
    assert not result.widened


def test_the_plan_sets_the_old_rules_beside_the_new_and_knows_that_fairness_takes_hundreds():
    (table,) = plan_of(DURDLE).finding.tables
    assert table.columns[1:3] == [
        f"These rules ({DURDLE.mark})",
        f"Old rules ({load_settings('durdle').mark})",
    ]
    assert table.rows[0][1] != table.rows[0][2]
    # (2.39 + 1.28)^2 * 0.6 * 0.4 / 0.1^2 = 324
    assert 250 < predicted().counts["first_player"].games_to_tell < 400


def test_the_limits_of_a_share_are_the_binomials():
    """Of 100 games that are each won 6 times in 10, 48 to 72 leave 0.8% on either side."""
    expected = predicted().counts["first_player"]
    case = expected.cases[0]._replace(mean=0.6, within=0.24)
    alone = type(expected)(
        expected.count, expected.measure, expected.figure, [case], expected.tail, 1
    )
    assert alone.limits_in_words(100) == "47% to 73%"


def games_of(count, flips=12, caught=0.18, turns=20):
    tallies = {"flips_a_turn": (flips * turns, turns), "caught_share": (caught * turns, turns)}
    return [LoggedGame(2, turns, None, tallies=tallies)] * count


def test_many_catches_and_few_flips_are_rejected_by_name():
    judgement = judgement_of(predicted(), games_of(EVENING, flips=5.6, caught=0.55))
    assert judgement.call == "model is off"
    assert "Flips a turn: 5.6 logged" in judgement.headline
    assert "Turns caught: 55% logged" in judgement.headline


def test_too_few_games_or_no_tallies_ask_for_more():
    few = judgement_of(predicted(), games_of(3))
    assert (few.call, few.more_games) == ("play more", 7)
    assert judgement_of(predicted(), games_of(3 + few.more_games)).call == "go ahead"
    bare = judgement_of(predicted(), [LoggedGame(2, 20, 4)] * 40)
    assert (bare.call, "tally flips a turn and turns caught" in bare.headline) == (
        "play more",
        True,
    )


def test_the_fit_finds_the_truth_but_never_judges_itself(judged, monkeypatch):
    monkeypatch.setattr(playtest, "GAMES", 100)
    truth = COUNTERMAND.changed({"flip_time": 1.6, "strategy": "listener:1.3", "win_at": 36})
    rules = COUNTERMAND.changed({"win_at": 36})
    text = filled_in(plan_of(COUNTERMAND), truth).replace(COUNTERMAND.mark, rules.mark)
    result = judged(text, rules)
    found = {each.key: each.after for each in result.corrections}
    assert found["flip_time"].low < 1.6 < found["flip_time"].high < 1.4 * found["flip_time"].low
    assert found["strategy"].low < 1.3 < found["strategy"].high
    assert result.settings.origin("flip_time") == "measured"
    assert result.settings.annotations["buyers.flip_time"].high > 1.6
    assert "outside the 0.5 to 1.2 s" in " ".join(result.widened)
    assert evidence_of(result.settings).games[0].mark == rules.mark

    again = judged(text, result.settings)
    assert again.judgement == result.judgement
    assert again.judgement.call == "model is off"
    assert logged_games(SESSION, result.settings).data["flips_a_turn"] == "disagrees"
    assert (
        "not been playtested"
        in logged_games(SESSION, result.settings.changed({"penalty": 3})).answer
    )


def test_two_rule_sets_are_compared_and_only_these_are_judged(judged):
    lines = [
        f"{mark},{rounds + n % 3},{2 + n % 2}"
        for mark, rounds in ((DURDLE.mark, 5), ("old", 11))
        for n in range(8)
    ]
    result = judged("\n".join(["Rule set,Rounds,Matches", *lines]), DURDLE)
    assert [count.logged.games for count in result.judgement.counts] == [8, 8]
    assert result.logged_games.tables[1].rows == [
        ["Matches a game", "2.5", "2.5", "not shown"],
        ["Rounds in a typical game", "6", "12", "yes"],
    ]


def test_games_of_other_rules_alone_are_refused(judged):
    with pytest.raises(InputError, match=rf"marked as rule set 'K7M2Q'.*{COUNTERMAND.mark}"):
        judged("Rule set K7M2Q\nFirst,Winner\nA,B\n", COUNTERMAND)


def test_a_log_of_plays_gives_the_tallies_worked_by_hand(fitted):
    log = (
        "Round,Player,Move,Target,Winner\n1,A,Q2,B\n1,B,D2\n1,C,Q2,B\n2,A,Q5,B\n2,B,D1\n2,C,D5,,C\n"
    )
    (game,) = evidence_of(fitted(log)[1]).games
    assert game.tallies == {"durdle_share": (3, 6), "low_quick_share": (2, 6), "matches": (2, 1)}


def test_no_games_no_finding():
    assert logged_games(SESSION, load_settings("durdle")) is None


def test_moves_that_the_kernel_does_not_count_are_not_judged():
    counts = predict(SESSION, load_settings("durdle", {"strategy": "random"}), 64).counts
    assert "low_quick_share" not in counts
    assert counts["durdle_share"].figure.value == pytest.approx(0.5, abs=0.02)


def test_games_that_ended_refute_a_model_whose_games_do_not():
    endless = predict(SESSION, COUNTERMAND.changed({"max_turns": 3}), 64)
    (turns,) = judgement_of(endless, [LoggedGame(2, 15, None)] * EVENING).counts
    assert turns.call == "disagrees"
