from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import softmax

from sim.config.settings import Settings
from sim.durdle.policy import Policy, crowd_shape
from sim.durdle.settings import DURDLE
from sim.durdle.solvers import crowd as learning
from sim.durdle.solvers.crowd import Practice, PracticeRules
from sim.durdle.solvers.duel_players import precision_of
from sim.durdle.solvers.solved_play import LAST_ONE_STANDING, solved_play

SHORT = learning.Training(batches=60, decisions=30_000, levels=1)


def sudden_death(durdle):
    """At one life Quick 4 beats Durdle 5 and loses to Quick 5, and so on round. Ties go again."""
    settings = Settings(DURDLE, {"life": 1, "quick": "4,5", "durdle": durdle})
    return PracticeRules.of(settings, [2], LAST_ONE_STANDING, None)


def duel_mix(policy):
    return policy.crowd[0, 0, 0].sum(axis=0)


def test_edges_match_a_game_worked_by_hand():
    crowd = np.zeros(crowd_shape(1, 3))
    crowd[..., 0, :] = q4, q5, d5 = 0.5, 0.375, 0.125
    practice = Practice(sudden_death(5), Policy(crowd=crowd), None, seed=1)
    with ThreadPoolExecutor(1) as threads:
        summed, played = practice.play(crowd[:, 0, 0], 1_000_000, threads)
    edges = summed[0, :3] / played[0, :3]
    assert edges == pytest.approx(np.array([d5 - q5, q4 - d5, q5 - q4]) / 2, abs=0.004)


def test_self_play_finds_a_known_equilibrium():
    mix = duel_mix(learning.self_play(sudden_death("1,5"), 1.0, SHORT))
    assert mix == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3], abs=0.015)
    assert mix[2] == 0


def test_short_of_full_skill_the_mix_is_the_logit_answer_to_itself():
    q4, q5, d1, d5 = mix = duel_mix(learning.self_play(sudden_death("1,5"), 0.3, SHORT))
    edges = np.array([d1 + d5 - q5, q4 + d1 - d5, -q4 - q5, q5 - q4]) / 2
    assert mix == pytest.approx(softmax(precision_of(0.3) * edges), abs=0.01)


@pytest.mark.usefixtures("brief_practice")
def test_a_table_learns_a_rule_that_no_solver_models():
    def durdles(heal):
        settings = Settings(DURDLE, {"players": 5, "life": 6, "heal": heal})
        return solved_play(settings).opening(settings)[5:].sum()

    assert durdles("if(durdled, 9, -2)") > 0.5 > durdles(0)


@pytest.mark.usefixtures("brief_practice")
def test_one_solution_serves_all_tables_and_players_but_not_other_rules():
    def play(**changes):
        return solved_play(Settings(DURDLE, {"players": 5, "life": 2} | changes))

    assert play() is play(players=8, strategy="human", skill=0.1, round_seconds=1, match="blocks")
    assert play() is not play(match="trades")
