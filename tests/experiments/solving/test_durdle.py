import json

import pytest

from balancelab.output.serialise import dumps, to_json
from experiments.core.session import Session
from experiments.solving.durdle import solve
from experiments.solving.durdle_deviations import Field
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.plan import Plan
from sim.durdle.settings import DURDLE
from sim.engine.runner import Runner
from sim.errors import BeyondSolverError, StrategyError


def solved(against=None, games=20_000, **changes):
    return solve(Session(1), Settings(DURDLE, changes), Effort(games), against)


def test_the_duel_as_json():
    data = json.loads(dumps(to_json(solved(**{"p2.life": 9}))))
    assert data["wins"] == pytest.approx([0.547576, 0.452424], abs=1e-6)
    assert (data["exact"], data["stalemate"]) == (True, False)
    assert data["exploitability"] < 1e-6
    assert sum(data["mix"].values()) == pytest.approx(1)
    share = sum(data["mix"][f"D{number}"] for number in range(1, 6))
    assert data["durdle_share"]["low"] - 1e-9 <= share <= data["durdle_share"]["high"] + 1e-9


def test_a_stalemate_is_told_and_counts_half():
    solution = solved(quick=3, durdle=3, **{"p2.life": 1})
    assert (solution.stalemate, solution.wins) == (True, [0.5, 0.5])
    assert "never end" in solution.finding.problems[0].reason


def test_three_players_wins_and_abandoned_games_add_up():
    solution = solved(players=3, life=3)
    assert solution.exact
    assert sum(solution.wins) + solution.abandoned == pytest.approx(1)
    assert "may be others" in solution.finding.answer


def test_no_other_mix_gains_much_at_a_table_of_four():
    solution = solved(players=4, games=60_000)
    by_mix = solution.finding.tables[-1].rows[0][-1]
    assert by_mix.high < 0.015  # a mix from self-play alone gives up 0.02 to hiding
    assert not solution.exact
    assert solution.gain.low < solution.gain.value < solution.gain.high
    assert "optimal" not in solution.finding.answer


def test_a_simulated_answer_is_the_same_on_any_number_of_threads():
    settings = Settings(DURDLE, {"players": 4, "life": 2})
    one, three = (solve(Session(1, Runner(n)), settings, Effort(2_000)) for n in (1, 3))
    assert to_json(one) == to_json(three)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"players": 3, "targeting": "sides"}, "targeting=blind"), ({"stall_rounds": 999}, "500")],
)
def test_a_reading_beyond_the_solver_gets_the_reason_and_a_simulated_answer(changes, reason):
    solution = solved(life=3, games=2_000, **changes)
    assert (solution.exact, solution.games) == (False, 2_000)
    assert reason in solution.finding.notes[0]


def test_too_many_lives_are_refused_with_the_limit():
    with pytest.raises(BeyondSolverError, match="1,224 lives"):
        solved(life=100_000)


def test_the_answer_to_a_friend_who_always_plays_quick_5():
    solution = solved("fixed:Q5")
    assert (solution.wins, solution.mix["D5"], solution.stalemate) == ([1, 0], 1, False)
    assert solution.replies == [["D5"] * 10] * 10


def test_a_friend_who_cannot_be_hurt_is_a_stalemate():
    solution = solved("fixed:Q5", durdle="1-4")
    assert (solution.wins, solution.stalemate) == ([0.5, 0.5], True)


@pytest.mark.parametrize("reading", [{}, {"no_repeat": True}], ids=str)
def test_nothing_is_gained_against_best_play(reading):
    assert solved("optimal", life=4, **reading).exploitability < 1e-6


def test_a_strategy_with_memory_is_countered_by_simulation():
    solution = solved("avenger", games=2_000)
    assert not solution.exact
    assert solution.wins_intervals[0].low > 0.5


def test_a_move_that_is_not_on_the_card_is_refused():
    with pytest.raises(StrategyError, match="not on the card"):
        solved("fixed:Q9")


def test_the_interval_of_a_gain_covers_the_truth():
    # Among random players, Quick 5 wins a duel of one life 8 times in 9, and so gains 7/18.
    settings, quick_5 = Settings(DURDLE, {"life": 1}), Plan("Q5", (0, 0, 0, 0, 1, 0, 0, 0, 0, 0))
    gains = [
        Field(Session(seed), settings, Effort(500)).best_of({"Q5": quick_5}).gain
        for seed in range(200)
    ]
    assert 182 <= sum(gain.low < 7 / 18 < gain.high for gain in gains) <= 198
