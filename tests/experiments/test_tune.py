import re

import pytest

import balancelab
from experiments import tune
from experiments.core.goals import read_goals

EVEN = {"table.model": "even"}
FAIR = {"first_player": "0.49..0.51"}


def tuned(vary, want=FAIR, game="countermand", **options):
    return balancelab.tune(game, vary, want, seed=1, **options)


def test_the_fairest_start_on_the_even_table_is_22():
    result = tuned({"start": "16..26"}, set=EVEN)
    best = result.candidates[0]
    assert (result.met, best.set, result.tie, result.at_edge) == (True, {"start": 22}, False, [])
    assert best.goals["first_player"].value == pytest.approx(0.49956, abs=5e-6)
    assert "22 cards" in best.sentence
    assert not any(other.met for other in result.candidates[1:])
    assert not result.adapted


def test_the_search_finds_the_same_answer_by_simulation():
    vary, want = {"start": "16..26", "penalty": "0..4"}, FAIR | {"minutes.median": "..60"}
    result = tuned(vary, want, set=EVEN)
    assert result.candidates[0].set == {"start": 22, "penalty": 2}


def test_the_search_drops_the_hopeless_and_measures_finalists_on_fresh_games():
    result = tuned({"life": "1..60"}, {"turns.mean": "8..8.5"}, "durdle", games=20_000)
    best = result.candidates[0]
    assert (best.set, best.changes, best.result.games) == ({"life": 10}, 0, 20_000)
    assert best.result.seed != result.seed
    assert result.games_played < (tune.FINALISTS + 2) * 20_000


def test_halving_does_not_lose_the_rules_as_written_among_many_that_meet_the_goal():
    vary = {"life": "9..11", "max_rounds": "100..2000:100"}
    result = tuned(vary, {"turns.mean": "7..9.5"}, "durdle", set={"buyers.players": 2}, games=8_000)
    assert (result.met, result.candidates[0].changes) == (True, 0)


@pytest.mark.parametrize("want", [{"playable": "..0"}, {"buyers.playable": "0.8.."}], ids=str)
def test_rules_that_lack_a_fault_meet_a_goal_against_it(want):
    result = tuned({"first_turn": "0.5,1"}, want, set=EVEN | {"cards": 12}, games=100)
    assert [(each.set["first_turn"], each.met) for each in result.candidates] == [
        (1, True),
        (0.5, False),
    ]
    [goal] = read_goals(result.settings, want)
    assert not goal.miss(None)  # as `advise` asks, of a check that has no such figure


def test_a_goal_that_has_no_meaning_is_refused():
    with pytest.raises(balancelab.InputError, match="no meaning"):
        tuned({"start": "22"}, {"shorter_player": "0.4.."}, set=EVEN)


def test_fewest_changes_come_first():
    result = tuned({"start": "20..26", "penalty": "0..8"}, {"first_player": "0.47..0.53"}, set=EVEN)
    changes = [each.changes for each in result.candidates if each.met]
    assert changes == sorted(changes)
    assert changes[0] == 1


def test_the_edge_of_the_range_and_an_unmet_goal_are_said():
    result = tuned({"start": "24..26"}, set=EVEN)
    assert (result.met, result.at_edge, result.candidates[0].set) == (
        False,
        ["start"],
        {"start": 24},
    )
    assert result.finding.answer.startswith("No rule set")


def test_when_goals_conflict_the_trade_off_is_shown():
    want = {"first_player": "0.45..0.55", "minutes.median": "..2"}
    result = tuned({"spin.median": "5,8,30"}, want, set=EVEN, games=5000)
    assert not result.met
    trade_offs = " ".join(note for note in result.finding.notes if note.startswith("Trade-off"))
    assert "spin.median=5 meets first_player" in trade_offs
    assert "spin.median=30 meets minutes" in trade_offs


def test_candidates_that_do_the_same_tie():
    assert tuned({"start": "22", "pause": "1,2"}, set=EVEN).tie


def test_a_game_that_is_fair_because_it_never_ends_does_not_pass():
    result = tuned({"max_turns": "30,90"}, {"first_player": "0.45..0.55"}, set=EVEN)
    best = result.candidates[0]
    assert 0.45 < best.goals["first_player"].value < 0.55
    assert not result.met
    assert "unfinished" in best.missed


def test_a_game_that_is_fair_because_reach_cancels_seat_does_not_pass():
    result = tuned({"p1.reach": "46..50:2"}, {"first_player": "0.47..0.53"}, games=8000)
    assert not result.met
    assert any(each.missed == ["seat"] for each in result.candidates)


def test_players_can_adapt():
    result = tuned({"penalty": "4"}, {"catches": "..25"}, set=EVEN, adapt=True, games=100)
    assert result.adapted
    assert result.met
    assert not tuned({"penalty": "4"}, {"catches": "..25"}, set=EVEN, games=100).met


def test_a_smaller_table_narrows_the_reach_gap():
    result = tuned({"table.depth": "40,70"}, {"reach_gap": "..0.3"}, games=3000)
    assert [(each.set["table.depth"], each.met) for each in result.candidates] == [
        (40, True),
        (70, False),
    ]


def test_a_card_that_check_rejects_is_passed_over_or_owned_up_to():
    rules = {"damage.miss": "abs(attack-defence)", "stall_rounds": 1, "buyers.players": 2}
    rules |= {"quick": "1-5", "durdle": "1-5"}
    want = {"live_numbers": "6.."}
    # Life 12 is the smaller change from the written 10, but its games run too long.
    short = {"durdle_minutes": 1.2}
    result = tuned({"life": "12,8"}, want, "durdle", set=rules, games=500, thresholds=short)
    assert [(each.set["life"], each.call) for each in result.candidates] == [
        (8, "print"),
        (12, "fix first"),
    ]
    rejected = tuned({"life": "5"}, want, "durdle", set=rules, games=500)
    assert rejected.met
    assert "not fit to print" in rejected.finding.answer
    assert "one attack can knock a fresh player out" in rejected.finding.answer


def test_a_screening_that_is_too_close_to_call_condemns_nothing(monkeypatch):
    monkeypatch.setattr("experiments.tune.MOST_FULL_CHECKS", 0)
    rules = {"damage.miss": "abs(attack-defence)", "stall_rounds": 1, "buyers.players": 2}
    short = {"durdle_minutes": 1.2}
    result = tuned({"life": "10"}, {"turns": "..99"}, "durdle", set=rules, thresholds=short)
    assert (result.candidates[0].call, result.candidates[0].faults) == ("measure first", [])
    assert "has not had a full check" in result.finding.answer


def test_live_numbers_come_from_the_solver():
    rules = {"quick": "1,9", "durdle": "9", "life": 1}
    result = tuned({"life": "1"}, {"live_numbers": "3.."}, "durdle", set=rules, games=100)
    # Quick 1 beats Durdle 9, which beats Quick 9, which beats Quick 1.
    assert result.candidates[0].goals["live_numbers"].value == 3


@pytest.mark.parametrize(
    ("want", "message"),
    [
        ({"frist_player": "..1"}, "Did you mean first_player"),
        ({"first_player": "49..51"}, "0.49..0.51"),
    ],
)
def test_a_bad_goal_names_the_fix(want, message):
    with pytest.raises(balancelab.InputError, match=message):
        tuned({"start": "22"}, want)


def test_with_few_measured_spins_a_goal_stays_open_and_more_are_asked_for(tmp_path):
    (tmp_path / "spins.txt").write_text("9.4\n7.8\n10.6\n8.1\n6.9\n11.3\n9.0\n7.2\n")
    balancelab.fit([tmp_path / "spins.txt"], out=tmp_path / "mine.toml")
    want = {"first_player": "0.3..0.7", "minutes": "..25"}
    result = tuned({"start": "22"}, want, tmp_path / "mine.toml", set=EVEN)
    assert (result.met, result.candidates[0].open) == (False, True)
    assert re.match(
        r"The measurements leave minutes.* About \d+ more spins", result.finding.notes[0]
    )
    assert "buyers' tables" in result.finding.answer  # the check is told before spins are timed
