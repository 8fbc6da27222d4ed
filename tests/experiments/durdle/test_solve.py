import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import entropy

from balancelab.output.serialise import dumps, to_json
from experiments.core.findings import Figure
from experiments.core.session import Session
from experiments.core.wording import players_of
from experiments.durdle.best_found import Deviations, cost_in_words
from experiments.durdle.solve import solve
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.kernels.lookup import STRONGEST
from sim.durdle.policy import Plan, Policy, crowd_shape
from sim.durdle.settings import DURDLE
from sim.engine.runner import Runner
from sim.errors import BeyondSolverError, StrategyError
from strategies.durdle import DurdleStrategy, Optimal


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
    assert "never end" in solution.finding.answer


def test_three_players_wins_and_abandoned_games_add_up():
    solution = solved(players=3, life=3)
    assert solution.exact
    assert sum(solution.wins) + solution.abandoned == pytest.approx(1)
    assert "may be others" in solution.finding.answer


class RuleOfThumb(Optimal):
    """Quick 4 at the leader, but Quick 5 on 1, 2 or 6 life, and best play once three are left."""

    def plan(self, settings, seat):
        plan = super().plan(settings, seat)
        crowd = np.zeros(crowd_shape(10, 10))
        for life in range(1, 11):
            crowd[:, life - 1, :, STRONGEST, 4 if life in (1, 2, 6) else 3] = 1
        best = plan.policy
        return replace(plan, policy=Policy(best.duel, best.trio, crowd=crowd, life=10))


@pytest.mark.parametrize(("players", "limit"), [(4, 0.02), (8, 0.025), (12, 0.025)])
def test_the_gain_reported_is_small_and_no_less_than_any_rival_gains(players, limit):
    solution = solved(players=players, games=60_000)
    assert not solution.exact
    assert "optimal" not in solution.finding.answer
    assert solution.gain.low < solution.exploitability <= limit
    table = solution.settings
    field = Deviations(Session(2), table, Effort(30_000), table["patience"])
    rivals = [RuleOfThumb, "fixed:Q5", "schemer", "learner", "wary", "human:0.8,1"]
    for rival in rivals:
        plan = field.session.cast.strategy("durdle", rival).plan(table, 0)
        assert field.best_of({"rival": plan}).gain.low < solution.exploitability, rival


@pytest.mark.usefixtures("brief_practice")
def test_the_variety_of_a_table_is_that_of_its_moves():
    variety = solved(players=5, life=2, quick="1,2", durdle=2).variety
    shares = np.array(list(variety.shares.values()))
    assert shares.sum() == pytest.approx(1)
    assert variety.low < np.exp(entropy(shares)) < variety.high < variety.low + 0.05


def test_a_game_that_fits_in_a_sentence_loses_nothing_by_it():
    # Quick 3 beats everything here.
    brief = solved(quick="1-3", durdle=1, life=1).in_brief
    assert brief.sentences == ["Out of every ten rounds, in no set order, play Quick 3 every time."]
    assert brief.gain.value == 0


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.parametrize("quick", ["1", "1,2"])
@pytest.mark.usefixtures("brief_practice")
def test_the_searchs_own_strategies_fit_a_small_card_under_no_repeat(players, quick):
    rules = {"players": players, "life": 2, "quick": quick, "durdle": 1, "no_repeat": True}
    assert sum(solved(games=200, **rules).mix.values()) == pytest.approx(1)
    assert solved("random", games=200, **rules).against == "random"


def test_a_simulated_answer_is_the_same_on_any_number_of_threads():
    settings = Settings(DURDLE, {"players": 4, "life": 2})
    one, three = (solve(Session(1, Runner(n)), settings, Effort(2_000)) for n in (1, 3))
    assert to_json(one) == to_json(three)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"players": 3, "targeting": "sides"}, "targeting=sides"), ({"stall_rounds": 999}, "500")],
)
@pytest.mark.usefixtures("brief_practice")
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
        Deviations(Session(seed), settings, Effort(500)).best_of({"Q5": quick_5}).gain
        for seed in range(200)
    ]
    assert 182 <= sum(gain.low < 7 / 18 < gain.high for gain in gains) <= 198


@pytest.mark.parametrize("players", [2, 3])
def test_a_strategy_given_as_a_class_is_called_by_its_name(players):
    class Steady(DurdleStrategy):
        def odds(self, settings):
            return [1] * 10

    solution = solved(Steady, games=200, life=2, players=players)
    assert solution.against == "Steady"
    assert "<class" not in dumps(to_json(solution)) + players_of(Steady)


def test_a_loss_and_its_interval_have_the_same_sign():
    loss = Figure(-0.035, -0.037, -0.034, 1_000, "share")
    assert "loses 3.5 points of win chance (95% interval 3.4 to 3.7, " in cost_in_words(loss)
