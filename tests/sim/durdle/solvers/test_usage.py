import pytest

import balancelab
from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.rules import Rules
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import duel_usage, variety_span
from sim.durdle.solvers.duel_players import logit_mixes
from sim.durdle.solvers.trio import trio_shares
from tests.checks import assert_mean


def rounds(used):
    return used.plays.sum() / 2


def test_rock_paper_scissors_has_a_variety_of_three_however_it_is_played():
    # At 1 life Q2 beats Q1 beats D2 beats Q2. A third of rounds are ties.
    settings = Settings(DURDLE, {"quick": "1,2", "durdle": 2, "life": 1})
    used = duel_usage(settings)
    assert (used.variety, rounds(used), used.endless) == pytest.approx((3, 1.5, 0), abs=1e-9)
    assert variety_span(settings) == pytest.approx((3, 3))


def test_the_default_duels_variety_depends_on_the_mix():
    settings = Settings(DURDLE)
    least, most = variety_span(settings)
    assert least < duel_usage(settings).variety == pytest.approx(3.4, abs=0.05)
    assert most > least + 0.2


def test_a_stalemate_counts_for_the_cap_on_rounds():
    used = duel_usage(Settings(DURDLE, {"quick": 5, "durdle": 5, "max_rounds": 70}))
    assert (used.endless, rounds(used)) == pytest.approx((1, 70))


@pytest.mark.parametrize(
    ("rules", "skill"),
    [
        ({"stall_rounds": 2, "p2.life": 7}, 1),
        ({"stall_rounds": 1}, 0.4),
        ({"heal": "2 * matched"}, 1),
        ({"heal": "dealt / 2", "life": 5}, 0.5),
        ({"no_repeat": True, "life": 6}, 0.6),
    ],
    ids=str,
)
def test_the_figures_are_those_that_the_simulator_counts(rules, skill):
    players = {"strategy": f"human:{skill}"}
    played = balancelab.play("durdle", set=rules | players, games=200_000, seed=1, threads=1)
    settings = Settings(DURDLE, rules)
    duel, mixes = solve_duel(settings), None
    if skill < 1:  # people keep to `no_repeat` without planning around it
        mixes = duel.game.without_barred_moves(logit_mixes(settings, skill))
    used = duel_usage(settings, mixes)
    assert_mean(played.turns, rounds(used))
    assert_mean(played.matches, used.matches)
    assert played.durdle_share.value == pytest.approx(used.shares[5:].sum(), abs=0.002)


def test_three_players_shares_are_those_of_simulated_games():
    rules = {
        "players": 3,
        "quick": "1-3",
        "durdle": "1-3",
        "life": 4,
        "p2.life": 2,
        "patience": 1e4,
    }
    rules |= {"damage.quick": "max(attack - defence, 1)", "strategy": "optimal"}
    settings = Settings(DURDLE, rules)
    [tally] = Session(1).tallies([settings], Effort(50_000))
    counts = tally.moves_played(len(Rules.of(settings).moves))
    assert counts / counts.sum() == pytest.approx(trio_shares(settings), abs=0.01)
