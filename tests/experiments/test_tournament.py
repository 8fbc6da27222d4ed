import json

import numpy as np
import pytest

import balancelab
from balancelab.cli import main
from experiments.tournament import copy_winners, finding
from sim.errors import InputError

CIRCLE = ["fixed:Q5", "fixed:Q4", "fixed:D5"]  # each beats the next, every time


def shares(edges, error=1e-6):
    edges = np.array(edges, float)
    copying = copy_winners(edges, np.full(edges.shape, error), seed=1)
    return [share.value for share in copying.shares], copying


def test_a_lopsided_cycle_averages_to_its_equilibrium():
    # A beats B by a, B beats C by b, C beats A by c: the equilibrium is (b, c, a) / (a + b + c).
    found, copying = shares([[0, 0.1, -0.3], [-0.1, 0, 0.2], [0.3, -0.2, 0]])
    assert found == pytest.approx([2 / 6, 3 / 6, 1 / 6], abs=0.01)
    assert copying.cycles
    assert all(copying.survives)


def test_hawks_and_doves_settle_at_the_mixed_equilibrium():
    # A hawk gains 0.3 among doves and a dove 0.1 among hawks.
    found, copying = shares([[0, 0.3], [0.1, 0]])
    assert found == pytest.approx([0.75, 0.25], abs=1e-3)
    assert not copying.cycles


def test_a_small_edge_decides_only_once_it_is_beyond_noise():
    edges = [[0, 0.01, 0.4], [-0.01, 0, 0.4], [-0.4, -0.4, 0]]
    assert shares(edges, error=0.001)[1].survives == [True, False, False]
    found, copying = shares(edges, error=0.01)
    assert copying.survives == [True, True, False]
    assert found == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_three_fixed_moves_go_round_in_a_circle():
    result = balancelab.tournament("durdle", CIRCLE, games=200, seed=1)
    wins = [[pairing.wins.value for pairing in row] for row in result.matrix]
    assert wins == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert [result.matrix[i][i].unfinished.value for i in range(3)] == [1, 1, 1]
    assert {s.strategy: s.beats for s in result.standings} == {
        "fixed:Q5": ["fixed:Q4"],
        "fixed:Q4": ["fixed:D5"],
        "fixed:D5": ["fixed:Q5"],
    }
    assert all(standing.survives for standing in result.standings)
    assert finding(result).answer.startswith("Unfinished games in 3 pairings")


def test_each_pairing_is_played_in_both_seats():
    # Q5 takes 1 life a round from Q4. Five rounds finish p2, but not p1.
    lives = {"p1.life": 6, "p2.life": 5, "max_rounds": 5}
    result = balancelab.tournament("durdle", CIRCLE[:2], set=lives, games=100, seed=1)
    high, low = result.matrix[0][1], result.matrix[1][0]
    assert [rate.value for rate in high.wins_by_seat] == [1, 0]
    assert (high.games, high.wins.value, high.unfinished.value) == (100, 0.5, 0.5)
    assert (low.wins.value, low.losses.value, low.unfinished.value) == (0, 0.5, 0.5)


def test_one_plays_against_a_field_at_a_larger_table():
    result = balancelab.tournament("durdle", CIRCLE[:2], set={"players": 4}, games=100, seed=1)
    assert result.matrix[0][1].wins.value == 1
    # The lone Q4 is knocked out, and the three Q5s can never hurt each other.
    assert result.matrix[1][0].unfinished.value == 1
    assert [s.strategy for s in result.standings if s.survives] == ["fixed:Q5"]


def test_countermand_seats_match_the_exact_first_player_share():
    even = {"table.model": "even"}
    result = balancelab.tournament(
        "countermand", ["greedy", "quota:5"], set=even, games=1e5, seed=1
    )
    first, second = result.matrix[0][0].wins_by_seat
    assert (first.value, second.value) == pytest.approx((0.589066, 0.410934), abs=0.007)


def test_copies_of_one_strategy_all_survive_whatever_the_seed():
    alike = ["random", "habit:0.5,any", "habit:share=0.5,numbers=any"]
    for seed in range(3):
        result = balancelab.tournament("durdle", alike, games=2_000, seed=seed)
        assert [s.share.value for s in result.standings] == pytest.approx([1 / 3] * 3, abs=1e-3)


def test_the_usual_roster_leaves_out_what_the_rules_forbid():
    rules = {"no_repeat": True, "life": 3, "quick": "1-3", "durdle": "1-3"}
    result = balancelab.tournament("durdle", "habit:0.1", set=rules, games=50, seed=1)
    assert set(result.left_out) == {"fixed:Q3", "fixed:Q2", "fixed:D3"}
    assert result.strategies[:2] == ["habit:0.1", "random"]


@pytest.mark.parametrize(
    ("strategies", "options", "message"),
    [
        (["random", "lerner"], {}, "Did you mean learner"),
        (["random", "fixed:Q9"], {}, "not on the card"),
        (CIRCLE, {"set": {"no_repeat": True}}, "no_repeat forbids"),
        ([f"habit:{n / 100}" for n in range(31)], {}, "30 strategies at most"),
        (CIRCLE, {"games": 1e14}, "fewer games"),
    ],
)
def test_bad_input_is_refused(strategies, options, message):
    with pytest.raises(InputError, match=message):
        balancelab.tournament("durdle", strategies, **options)


def test_ctrl_c_leaves_a_whole_matrix_and_the_run_resumes_to_the_same_result():
    def run(**options):
        return balancelab.tournament("durdle", ["random", "habit"], games=80_000, seed=5, **options)

    def press_ctrl_c(share):
        if share > 0.3:
            raise KeyboardInterrupt

    whole = run(threads=1)
    with pytest.raises(KeyboardInterrupt) as stop:
        run(progress=press_ctrl_c)
    part = stop.value.gathered
    assert part.interrupted
    assert {pairing.games for row in part.matrix for pairing in row} == {20_000}
    assert run(threads=2).matrix == whole.matrix


def test_a_users_own_strategy_enters_from_the_command_line(tmp_path, capsys):
    bots = tmp_path / "bots.py"
    bots.write_text(
        "from balancelab import DurdleStrategy, durdle\n"
        "class Wall(DurdleStrategy):\n"
        "    def choose(self, table):\n"
        "        return durdle(5)\n"
    )
    entrants = ["--strategy", f"{bots}:Wall", "--strategy", "fixed:Q5"]
    assert main(["tournament", "durdle", *entrants, "--games", "20", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["command"] == "tournament"
    assert printed["matrix"][0][1]["wins"]["value"] == 1
    assert [each["survives"] for each in printed["standings"]] == [True, False]
