import numpy as np
import pytest

from sim.config.settings import Settings
from sim.durdle.rules import Rules
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.outcomes import OneRound
from sim.durdle.solvers.small_table import outlook, table_game
from sim.durdle.solvers.trio import follow_paths, solve_trio
from sim.errors import BeyondSolverError

THREE = Settings(DURDLE, {"players": 3})
AT_FIRST, AT_SECOND, DURDLING = -1, 4, 9  # added to a number, these give its action


@pytest.mark.parametrize(
    ("changes", "actions", "losses"),
    [
        ({}, (5 + AT_FIRST, 2 + AT_SECOND, 2 + DURDLING), [0, 3 + 2, 0]),
        ({}, (4 + AT_SECOND, 3 + AT_SECOND, 5 + DURDLING), [0, 0, 4 + 3]),
        ({}, (5 + AT_FIRST, 5 + AT_FIRST, 1 + AT_FIRST), [0, 0, 0]),
        ({"quick_compare": "mutual"}, (5 + AT_FIRST, 3 + AT_FIRST, 1 + AT_FIRST), [1, 2, 0]),
        (
            {"quick_compare": "all_attackers"},
            (4 + AT_FIRST, 1 + AT_SECOND, 5 + AT_FIRST),
            [1, 0, 0],
        ),
    ],
)
def test_rounds_worked_by_hand(changes, actions, losses):
    game = table_game(OneRound(Rules.of(THREE.changed(changes))), 3)
    assert game.losses[game.by_actions[actions]].tolist() == losses


def test_the_default_game_is_an_equilibrium_that_favours_no_seat():
    trio = solve_trio(THREE)
    assert trio.exploitability < 0.005
    at_p2, at_p3 = trio.aimed_mix((7, 4, 4))[:, :5]
    assert at_p2 == pytest.approx(at_p3)
    assert trio.wins((9, 5, 2)) == pytest.approx(trio.wins((2, 5, 9))[::-1])


@pytest.mark.parametrize("changes", [{}, {"match": "trades", "life": 4}], ids=str)
def test_halving_the_paths_steps_changes_nothing(changes):
    trio = solve_trio(THREE.changed(changes))
    halved = follow_paths(trio.game, trio.duel_values, trio.patience, 1.0, 1.0, pace=0.5)
    assert abs(halved["odds"] - trio.odds).max() < 1e-8


def test_the_default_opening_is_that_of_the_branch_from_random_play():
    assert solve_trio(THREE).move_mix((10, 10, 10))[5:].sum() == pytest.approx(0.117, abs=5e-4)


def test_the_proof_catches_a_mix_that_can_be_exploited():
    trio = solve_trio(THREE.changed({"life": 1}))
    always_quick_5 = np.eye(15)[None, [5 + AT_FIRST, 5 + AT_SECOND, 5 + AT_FIRST]]  # at the next
    values, best, _ = outlook(trio.game, always_quick_5, (trio.duel_values,) * 2, patience=100)
    # They stall for ever. Durdle 5 puts my attacker out, and leaves an even duel.
    assert (values[1, 1, 1], best[1, 1, 1]) == (0, pytest.approx(0.5))


def test_another_start_can_reach_another_equilibrium():
    trades = THREE.changed({"match": "trades", "life": 7})
    one, other = (solve_trio(trades, quick_bias=bias) for bias in (1, 2))
    assert max(one.exploitability, other.exploitability) < 0.005
    assert abs(one.bored.values - other.bored.values).max() > 0.05


def test_a_more_patient_table_abandons_fewer_games():
    small = THREE.changed({"life": 3})
    shares = [solve_trio(small.changed({"patience": p})).abandoned((3, 3, 3)) for p in (2, 20, 200)]
    assert 1 > shares[0] > shares[1] > shares[2] > 0


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"targeting": "open"}, "does not model targeting=open"),
        ({"no_repeat": True, "stall_rounds": 2}, "no_repeat=true, stall_rounds=2"),
        ({"heal": "durdled"}, "does not model heal=durdled"),
        ({"heal": "matched", "p2.life": 4}, "does not model heal=matched"),
        ({"life": 26}, "25 lives"),
        ({"quick": "1-20"}, "36 choices"),
    ],
)
def test_what_is_beyond_the_solver_is_refused_with_the_reason(changes, reason):
    with pytest.raises(BeyondSolverError, match=reason):
        solve_trio(THREE.changed(changes))
