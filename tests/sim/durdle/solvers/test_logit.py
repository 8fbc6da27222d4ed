import numpy as np
import pytest
from scipy.special import softmax

from sim.config.settings import Settings
from sim.durdle.rules import Rules, duel_losses
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.duel import DuelRules, best_response, duel_game
from sim.durdle.solvers.duel_players import exact_play, logit_mixes, precision_of
from sim.durdle.solvers.logit_path import logit_equilibrium
from sim.errors import BeyondSolverError, InputError

DEFAULTS = Settings(DURDLE)
OCHS = np.array([[[1.1141, 0], [0, 0.2785]], [[0, 1.1141], [1.1141, 0]]])


def logit_duel(settings, skill):
    duel = exact_play(DuelRules.of(settings), skill)
    return duel.values[:, :, 0], duel.mixes[:, :, 0]


def test_the_ochs_game_as_published_in_gambits_documentation():
    row, column = logit_equilibrium(OCHS, 1.0).mixes
    assert (row[0], column[0]) == pytest.approx((0.586784, 0.451807), abs=1e-6)


def test_the_path_ends_at_the_nash_equilibrium():
    row, column = logit_equilibrium(OCHS, enough=1e-8).mixes
    assert (row[0], column[0]) == pytest.approx((0.5, 0.2785 / (1.1141 + 0.2785)), abs=1e-6)


# Random games in which another branch passes close by. The mixes are those that Gambit 17 finds.
@pytest.mark.parametrize(
    ("seed", "shape", "mixes"),
    [
        (29, (3, 3, 3, 3), [0, 0, 1, 1, 0, 0, 0, 0, 1]),
        (49, (3, 3, 3, 3), [0.85484, 0.14516, 0, 0.76403, 0, 0.23597, 0, 1, 0]),
        (96, (2, 4, 4), [0, 0, 0.63286, 0.36714, 0.13836, 0, 0.86164, 0]),
        (141, (3, 3, 3, 3), [0, 0, 1, 0, 0.00139, 0.99861, 1, 0, 0]),
    ],
)
def test_the_path_keeps_to_its_branch(seed, shape, mixes):
    found = logit_equilibrium(np.random.default_rng(seed).random(shape), 1000)
    assert np.concatenate(found.mixes) == pytest.approx(mixes, abs=1e-5)


def test_in_general_games_far_shorter_steps_end_at_the_same_place():
    for payoffs in np.random.default_rng(1).random((150, 3, 3, 3, 3)):
        usual, short = (logit_equilibrium(payoffs, 1000, pace=pace) for pace in (1, 0.2))
        assert usual.reached
        assert np.concatenate(usual.mixes) == pytest.approx(np.concatenate(short.mixes), abs=1e-6)


def test_the_path_goes_straight_through_a_true_fork():
    # Two players who only want to agree. Lopsided equilibria branch off at a precision of 2.
    found = logit_equilibrium(np.stack([np.eye(2)] * 2), 50)
    assert found.reached
    assert np.concatenate(found.mixes) == pytest.approx(0.5)


@pytest.mark.parametrize(("mine", "theirs"), [(10, 10), (3, 7), (9, 1)])
def test_each_mix_is_the_logit_answer_to_the_other(mine, theirs):
    values, mixes = logit_duel(DEFAULTS, 0.7)
    losses = duel_losses(Rules.of(DEFAULTS))
    after = values[np.maximum(mine - losses, 0), np.maximum(theirs - losses.T, 0)]
    by_move = after @ mixes[theirs, mine]
    assert mixes[mine, theirs] == pytest.approx(softmax(precision_of(0.7) * by_move), abs=1e-5)
    assert values[mine, theirs] == pytest.approx(mixes[mine, theirs] @ by_move, abs=1e-6)


def test_skill_runs_from_random_to_perfect():
    game = duel_game(DuelRules.of(DEFAULTS))
    mixes = [logit_mixes(DEFAULTS, skill) for skill in (0, 0.3, 0.6, 0.9, 0.999, 1)]
    countered = [best_response(game, mix[:, :, None]).values[10, 10, 0] for mix in mixes]
    assert mixes[0] == pytest.approx(0.1)
    assert countered == sorted(countered, reverse=True)
    assert countered[-2:] == pytest.approx([0.5, 0.5], abs=1e-3)


def test_a_card_that_stalls_is_no_obstacle():
    # As in best play, whoever is behind Durdles for ever, so that a lead is worth nothing.
    values, mixes = logit_duel(DEFAULTS.changed({"quick": 5, "durdle": 5}), 0.99)
    assert mixes[5, 10] == pytest.approx([0, 1], abs=1e-6)
    assert values[5, 10] == pytest.approx(0.5, abs=1e-6)


def test_refusals_name_the_limit():
    with pytest.raises(InputError, match="from 0"):
        logit_mixes(DEFAULTS, 1.5)
    with pytest.raises(BeyondSolverError, match="150 lives"):
        logit_mixes(DEFAULTS.changed({"life": 151}), 0.5)
