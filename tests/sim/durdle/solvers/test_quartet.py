import math
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from sim.config.settings import Settings
from sim.durdle.kernels.state import ENTRY
from sim.durdle.match import Match
from sim.durdle.policy import Plan
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.quartet import best_response
from sim.durdle.solvers.solved_play import response_among_four, solved_play
from sim.engine import counting
from sim.errors import BeyondSolverError
from tests.checks import assert_share
from tests.reference.durdle import play_round

GAMES, GAMES_A_LOG = 100_000, 10_000


def four(**changes):
    return Settings(DURDLE, {"players": 4, **changes})


def score(match):
    """p1's wins, and a share of each game in which p1 was among the last who went out together."""
    total = 0
    for first in range(0, GAMES, GAMES_A_LOG):
        log = counting.Log(np.zeros(60 * GAMES_A_LOG, ENTRY), np.zeros(1, np.int64))
        total += counting.play(match, counting.Batch(1, first, GAMES_A_LOG), log=log).wins[0]
        entries = log.entries[: log.used[0]]
        opens = (np.diff(entries["round"]) != 0) | (np.diff(entries["seat"]) <= 0)
        round_of = np.r_[0, opens.cumsum()]
        all_out = np.bincount(round_of, entries["life"] > 0) == 0
        total += (all_out / np.bincount(round_of))[round_of[entries["seat"] == 0]].sum()
    return total


def test_the_best_response_matches_a_plain_enumeration():
    settings = four(quick="1,2", durdle=2, life=2, patience=5)
    play = solved_play(settings, 0.3)  # people, so that there is much to gain
    moves = [("Q", 1), ("Q", 2), ("D", 2)]

    @cache
    def best(lives):
        if 0 in lives:
            others = sorted(lives[1:], reverse=True)
            return play.trio.bored.best[lives[0], others[0], others[1]] if any(lives) else 1 / 4
        theirs = [play.policy.actions(lives, seat, quicks=2) for seat in (1, 2, 3)]
        chances = []
        for mine in [("D", 2, None), *product("Q", (1, 2), (1, 2, 3))]:
            won = leaves = 0
            for actions in product(*theirs):
                plays = [mine, *((*moves[choice], target) for choice, target, _ in actions)]
                after = play_round(dict(enumerate(lives)), dict(enumerate(plays)))
                after = tuple(max(life, 0) for life in after.values())
                chance = math.prod(action.chance for action in actions)
                won += 0 if after == lives else chance * best(after)
                leaves += chance / 5 if after == lives else chance
            chances.append(won / leaves)
        return max(chances)

    response = best_response(settings, play.policy, play.trio.bored, 5)
    for lives in [(2, 2, 2, 2), (1, 2, 1, 2), (2, 1, 1, 2)]:
        assert response.outlook.best[lives] == pytest.approx(best(lives))
    assert response.outlook.gain((2, 2, 2, 2)) > 0.03


@pytest.mark.parametrize(
    "reading",
    [{}, {"quick_compare": "all_attackers"}, {"stall_rounds": 1}, {"heal": "2 * matched"}],
    ids=str,
)
def test_simulated_games_bear_out_the_values_and_the_best_response(reading):
    lives = (3, 4, 2, 4)
    settings = four(life=4, patience=10, **{"p1.life": 3, "p3.life": 2}, **reading)
    play = solved_play(settings)
    response, usual = response_among_four(play), Plan("", policy=play.policy, patience=10)
    rival = replace(usual, policy=replace(play.policy, quartet=response.mixes))
    for plan, table in ((usual, response.outlook.values), (rival, response.outlook.best)):
        assert_share(score(Match(settings, [plan] + [usual] * 3)), GAMES, table[lives])
    assert play.endings.values == pytest.approx(response.outlook.values, abs=1e-3)


def test_nothing_gains_two_points_at_the_default_table():
    assert response_among_four(solved_play(four())).outlook.gain((10,) * 4) <= 0.02


def test_past_its_limit_it_says_so():
    with pytest.raises(BeyondSolverError, match="up to 20 lives"):
        best_response(four(life=21), None, None, 100)
    with pytest.raises(BeyondSolverError, match="does not model stall_rounds=3"):
        best_response(four(stall_rounds=3), None, None, 100)


def test_the_last_bit_of_a_value_does_not_pick_among_equal_replies():
    settings = four(life=3)
    play = solved_play(settings)
    trio = play.trio.bored
    noise = 1 + 2e-16 * np.random.default_rng(1).integers(-2, 3, trio.best.shape)
    one, other = (
        best_response(settings, play.policy, trio._replace(best=trio.best * by), 100).mixes
        for by in (1, noise)
    )
    assert (one == other).all()
