"""Solvers tell of their work, stop when told to, and give one answer on any number of threads."""

import pytest

import balancelab
from sim.config.settings import Settings
from sim.durdle.settings import DURDLE
from sim.durdle.solvers import cache, crowd, quartet, trio
from sim.durdle.solvers.duel_analysis import best_die
from sim.durdle.solvers.solved_play import solved_play
from sim.engine import runner
from sim.engine.runner import Runner, lent_to_searches


class Stop(Exception):
    pass


def stopping_at(words):
    def progress(share, doing=""):
        if words in doing:
            raise Stop

    return progress


@pytest.fixture(autouse=True)
def _nothing_cached_and_every_step_told(monkeypatch):
    monkeypatch.setattr(cache, "read_entry", lambda path: None)
    monkeypatch.setattr(runner, "WAKE_SECONDS", 0)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"life": 901}, "Solving the duel"),
        ({"life": 141, "strategy": "human"}, "Solving the duel"),
        ({"life": 39, "heal": "durdled"}, "Solving the duel with healing"),
        ({"life": 24, "players": 3}, "Solving for three players"),
        ({"life": 2, "players": 4, "patience": 61}, "Solving for four players"),
        ({"life": 41, "players": 9}, "Learning play for a crowd"),
    ],
    ids=str,
)
def test_the_progress_callback_can_stop_each_solver(rules, words):
    with pytest.raises(Stop):
        balancelab.play("durdle", set={"strategy": "optimal"} | rules, progress=stopping_at(words))


def test_and_the_search_for_a_die():
    with pytest.raises(Stop), lent_to_searches(Runner(progress=stopping_at("best die"))):
        best_die(Settings(DURDLE, {"life": 100}))


def test_no_solution_depends_on_the_number_of_threads():
    settings = Settings(DURDLE, {"players": 4, "life": 3, "heal": "2 * matched"})
    play = solved_play(settings)
    rules = crowd.PracticeRules.of(settings, [5, 8], play.endings, None)

    def solutions(threads):
        with lent_to_searches(Runner(threads)):
            return [
                trio.follow_paths(play.trio.game, play.trio.duel_values, 100, 1.0, 1.0)["odds"],
                quartet.solve_quartet(settings, play.trio.values).mixes,
                crowd.self_play(rules, 1.0, crowd.Training(6, 20_000)).crowd,
            ]

    assert all((one == other).all() for one, other in zip(solutions(1), solutions(3), strict=True))
