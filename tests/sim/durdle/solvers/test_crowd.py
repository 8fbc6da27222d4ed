import numpy as np
import pytest
from scipy.special import softmax

from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.match import target_gains
from sim.durdle.rules import Rules, damage_table, outdraws_table
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.crowd.crowd_games import Crowd, play_crowd
from sim.durdle.solvers.crowd.least_gain import least_gain_mix
from sim.durdle.solvers.crowd.self_play import edges, self_play

LAST_ONE_STANDING = np.array([[[0.5], [0]], [[1], [0.5]]])
FRESH_SEED = 10**9


def crowd(**changes):
    """Played out to the last one standing."""
    settings = Settings(DURDLE, changes)
    rules = Rules.of(settings)
    return Crowd(
        damage_table(rules),
        outdraws_table(rules),
        np.array([settings.of(seat, "life") for seat in range(settings.players)]),
        settings["no_repeat"],
        settings["stall_rounds"] or 0,
        settings["max_rounds"],
        picky=settings["target"] == "exposed",
        appeal=target_gains(rules)[-1],
        solved_for=1,
        endings=LAST_ONE_STANDING,
    )


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"quick_compare": "mutual", "lower_quick": "backfire"},
        {"quick_compare": "all_attackers", "match": "trades"},
        {"no_repeat": True},
        {"stall_rounds": 1},
        {"targeting": "open", "target": "exposed"},
    ],
    ids=str,
)
def test_its_games_are_the_main_simulators_games(reading):
    rules = {"players": 4, "life": 5, "p1.life": 8, **reading}
    mixes = {"strategy": "mix:Q3=0.2,Q5=0.5,D5=0.3", "p1.strategy": "mix:Q4=0.7,D3=0.3"}
    expected = Session(1).play(Settings(DURDLE, rules | mixes), Effort(100_000)).wins[0].value
    table, first = np.zeros((2, 10))
    table[[2, 4, 9]], first[[3, 7]] = (0.2, 0.5, 0.3), (0.7, 0.3)
    wins = play_crowd(crowd(**rules), table, 10**7, seed=1, first=first).wins[:, 0]
    assert wins.mean() == pytest.approx(expected, abs=0.008)


def test_edges_match_a_game_worked_by_hand():
    # At one life Quick 4 beats Durdle 5 and loses to Quick 5, and so on round. A tie is even.
    q4, q5, d5 = mix = np.array([0.5, 0.375, 0.125])
    found = edges(crowd(life=1, quick="4,5", durdle=5), mix, 1_000_000, seed=1)
    assert found == pytest.approx(np.array([d5 - q5, q4 - d5, q5 - q4]) / 2, abs=0.004)


def test_unfinished_games_are_lost_by_all():
    assert not play_crowd(crowd(players=4), np.eye(10)[4], 10_000, seed=1).wins.any()


def test_the_search_finds_a_known_equilibrium():
    mix = least_gain_mix(crowd(life=1, quick="4,5", durdle="1,5"))
    assert mix == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3], abs=0.01)
    assert mix[2] == 0


def test_at_a_finite_precision_the_mix_is_the_logit_answer_to_itself():
    five = crowd(players=5, life=6)
    mix = self_play(five, precision=20)
    found = np.mean([edges(five, mix, 10**6, FRESH_SEED + run) for run in range(4)], axis=0)
    assert mix == pytest.approx(softmax(20 * found), abs=0.01)


def test_no_repeat_always_leaves_a_second_move():
    mix = least_gain_mix(crowd(players=4, life=3, quick=5, durdle=5, no_repeat=True, max_rounds=20))
    assert mix.min() > 0
