import math
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from sim.config.settings import Settings
from sim.durdle.match import Match
from sim.durdle.policy import Plan
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.playbook import playbook, response_among_four
from sim.durdle.solvers.quartet import best_response
from sim.engine import counting
from sim.errors import BeyondSolverError
from tests.checks import assert_share
from tests.reference.durdle import play_round

GAMES = 200_000


def four(**changes):
    return Settings(DURDLE, {"players": 4, **changes})


def test_the_best_response_matches_a_plain_enumeration():
    settings = four(quick="1,2", durdle=2, life=2, patience=5)
    book = playbook(settings, 0.3)  # people, so that there is much to gain
    moves = [("Q", 1), ("Q", 2), ("D", 2)]

    @cache
    def best(lives):
        if 0 in lives:
            others = sorted(lives[1:], reverse=True)
            return book.trio.bored.best[lives[0], others[0], others[1]] if any(lives) else 1 / 4
        theirs = [book.policy.actions(lives, seat, quicks=2) for seat in (1, 2, 3)]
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

    response = best_response(settings, book.policy, book.trio.bored, 5)
    for lives in [(2, 2, 2, 2), (1, 2, 1, 2), (2, 1, 1, 2)]:
        assert response.best[lives] == pytest.approx(best(lives))
    assert response.gain([2, 2, 2, 2]) > 0.03


@pytest.mark.parametrize(
    "reading", [{}, {"quick_compare": "all_attackers"}, {"stall_rounds": 1}], ids=str
)
def test_simulated_games_bear_out_the_values_and_the_best_response(reading):
    lives = (3, 4, 2, 4)
    settings = four(life=4, patience=10, **{"p1.life": 3, "p3.life": 2}, **reading)
    book = playbook(settings)
    response, usual = response_among_four(book), Plan("", policy=book.policy, patience=10)
    rival = replace(usual, policy=replace(book.policy, quartet=response.pages))
    for plan, table in ((usual, response.values), (rival, response.best)):
        tally = counting.play(Match(settings, [plan] + [usual] * 3), counting.Batch(1, 0, GAMES))
        assert_share(tally.wins[0], GAMES, table[lives])
    assert book.endings.values == pytest.approx(response.values, abs=1e-4)


def test_nothing_gains_two_points_at_the_default_table():
    assert response_among_four(playbook(four())).gain([10] * 4) <= 0.02


def test_past_its_limit_it_says_so():
    with pytest.raises(BeyondSolverError, match="up to 20 lives"):
        best_response(four(life=21), None, None, 100)
    with pytest.raises(BeyondSolverError, match="does not model stall_rounds=3"):
        best_response(four(stall_rounds=3), None, None, 100)
