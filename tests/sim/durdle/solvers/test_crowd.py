import numpy as np
import pytest
from scipy.special import softmax

from sim.durdle.rules import Rules, damage_table, outdraws_table
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.crowd import shared_mix
from sim.durdle.solvers.crowd_edges import Crowd, estimate_edges
from sim.settings import Settings

ROCK_PAPER_SCISSORS = {"quick": "4,5", "durdle": 5}
LAST_ONE_STANDING = np.array([[[0.5], [0]], [[1], [0.5]]])


def crowd(lives, **changes):
    """Played out to the last one standing."""
    settings = Settings(DURDLE, changes)
    rules = Rules.of(settings)
    tables = (damage_table(rules), outdraws_table(rules), np.array(lives))
    memory = (settings["no_repeat"], settings["stall_rounds"] or 0)
    return Crowd(*tables, *memory, settings["max_rounds"], 1, LAST_ONE_STANDING)


def test_edges_match_a_game_worked_by_hand():
    # At one life Quick 4 beats Durdle 5 and loses to Quick 5, and so on round. A tie is even.
    q4, q5, d5 = mix = np.array([0.5, 0.375, 0.125])
    edges = estimate_edges(crowd([1, 1], **ROCK_PAPER_SCISSORS), mix, 1_000_000, seed=1)
    assert edges.by_move == pytest.approx(np.array([d5 - q5, q4 - d5, q5 - q4]) / 2, abs=0.004)


def test_unfinished_games_are_lost_by_all():
    stalled = crowd([3, 3, 3, 3], max_rounds=10)
    assert estimate_edges(stalled, np.eye(10)[4], 1_000, seed=1).wins == 0


def test_self_play_finds_a_known_equilibrium():
    mix = shared_mix(crowd([1, 1], quick="4,5", durdle="1,5"))
    assert mix == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3], abs=0.01)
    assert mix[2] == 0


def test_no_move_has_an_edge_against_the_mix_for_six():
    six = crowd([10] * 6)
    explored = 0.98 * shared_mix(six) + 0.002
    edges = estimate_edges(six, explored, 4_000_000, seed=10**6).by_move
    assert edges.max() < 0.1 * -edges.min()


def test_at_a_finite_precision_the_mix_is_the_logit_answer_to_itself():
    five = crowd([6] * 5)
    mix = shared_mix(five, precision=20)
    edges = estimate_edges(five, mix, 4_000_000, seed=10**6).by_move
    assert mix == pytest.approx(softmax(20 * edges), abs=0.01)


def test_no_repeat_always_leaves_a_second_move():
    mix = shared_mix(crowd([3] * 4, quick=5, durdle=5, no_repeat=True, max_rounds=20))
    assert mix.min() > 0
