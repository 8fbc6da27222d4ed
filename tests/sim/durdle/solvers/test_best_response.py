import numpy as np
import pytest

from sim.config.settings import Settings
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.duel import DuelRules, best_response, duel_game
from sim.durdle.solvers.duel_analysis import best_die
from sim.errors import BeyondSolverError


def counter(odds, life=1, **changes):
    game = duel_game(DuelRules.of(Settings(DURDLE, {"life": life, **changes})))
    mix = game.without_barred_moves(np.array(odds, float))
    return best_response(game, np.broadcast_to(mix, (life + 1, life + 1, *mix.shape)))


def test_quick_5_every_round_loses_to_durdle_5():
    response = counter(np.eye(10)[4], life=10)
    assert (response.values[1:, 1:] == 1).all()
    assert (response.moves[1:, 1:] == 9).all()


def test_a_rare_mistake_is_worth_waiting_for():
    # They all but always Durdle 5. Durdling too is safe, and punishes their one Quick.
    assert counter([1e-13, 1 - 1e-13], quick=5, durdle=5).values[1, 1, 0] == 1


def test_endless_play_is_chosen_over_losing_and_counts_half():
    response = counter([0, 1], quick=5, durdle=5)
    assert (response.values[1, 1, 0], response.moves[1, 1, 0]) == (0.5, 1)


def test_a_random_player_at_one_life():
    # Quick 5 beats four Quicks and four Durdles, loses to one Durdle, and ties with one Quick.
    assert counter(np.ones(10)).values[1, 1, 0] == pytest.approx(8 / 9)


def test_no_repeat_makes_a_two_move_player_predictable():
    # Open with Quick 5: it beats Quick 4. After a tie they must play Quick 4, into Durdle 4.
    assert counter([0, 0, 0, 1, 1, 0, 0, 0, 0, 0], no_repeat=True).values[1, 1, 0] == 1


def test_a_die_plays_rock_paper_scissors_perfectly():
    die = best_die(Settings(DURDLE, {"quick": "4,5", "durdle": 5, "life": 1}))
    assert die.faces == ("Q4", "Q4", "Q5", "Q5", "D5", "D5")
    assert (die.wins, die.gives_up, die.proven) == (pytest.approx(0.5), pytest.approx(0), True)


def test_the_search_for_a_die_says_when_it_did_not_try_them_all():
    die = best_die(Settings(DURDLE, {"life": 30}))
    assert not die.proven
    assert die.wins + die.gives_up == pytest.approx(0.5)
    with pytest.raises(BeyondSolverError, match="316 lives"):
        best_die(Settings(DURDLE, {"life": 317}))
