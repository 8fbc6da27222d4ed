import itertools
import multiprocessing
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from scipy import stats

import balancelab
from experiments.core.session import Session
from sim.config.settings_file import load_settings
from sim.engine import jobs, runner
from sim.engine import runner as workers
from sim.engine.jobs import this_build
from sim.jit import clock
from sim.jit.compiling import kernel
from sim.jit.streams import draw, open_stream, stream_key

CASES = [
    ("countermand", {"population": "adults"}),
    ("countermand", {"table.model": "even"}),
    ("durdle", {"players": 4, "p1.strategy": "learner", "target": "weakest"}),
]


def numbers(result):
    data = balancelab.to_json(result)
    del data["seconds"]
    return data


@pytest.mark.parametrize(("game", "rules"), CASES, ids=str)
@pytest.mark.parametrize("effort", [{"games": 5003}, {"precision": 0.011}], ids=str)
def test_one_seed_gives_one_result_however_the_work_is_cut(game, rules, effort, monkeypatch):
    one = numbers(balancelab.play(game, set=rules, seed=5, threads=1, **effort))
    monkeypatch.setattr(runner, "CHUNK_SECONDS", 0.0005)
    assert numbers(balancelab.play(game, set=rules, seed=5, threads=7, **effort)) == one
    assert numbers(balancelab.play(game, set=rules, seed=6, **effort)) != one


def test_precision_is_reached_without_much_waste():
    result = balancelab.play("durdle", precision=0.003, seed=1)
    assert 0.0029 < (result.wins[0].high - result.wins[0].low) / 2 <= 0.003


def test_other_processes_give_the_same_result():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = balancelab.play("durdle", games=30_000, seed=5, executor=pool)
    assert numbers(there) == numbers(balancelab.play("durdle", games=30_000, seed=5))


def test_ctrl_c_hands_back_the_games_played_so_far():
    def progress(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        balancelab.play("durdle", games=1e13, seed=1, progress=progress)
    assert stop.value.gathered.interrupted
    assert 0 < stop.value.gathered.games < 1e13


class CancelledError(Exception):
    pass


@pytest.mark.parametrize("strategy", ["greedy", "optimal"])
def test_an_exception_from_progress_stops_the_run_and_its_threads(strategy, monkeypatch):
    def progress(share):
        raise CancelledError

    balancelab.play("countermand", games=1)
    monkeypatch.setattr(workers, "STOP_SECONDS", 60)  # however busy the machine is
    before = set(threading.enumerate())
    with pytest.raises(CancelledError):
        balancelab.play(
            "countermand", set={"strategy": strategy}, games=1e13, threads=3, progress=progress
        )
    assert set(threading.enumerate()) <= before


def test_an_executor_that_drops_its_work_gets_a_message():
    class Dropping(Executor):
        def submit(self, *call):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(balancelab.InputError, match="executor stopped"):
        balancelab.play("durdle", games=9, executor=Dropping())


@pytest.mark.parametrize(
    ("other", "message"),
    [({"python": "3.99"}, r"runs Python 3\.99"), ({"sources": "0"}, "another version")],
)
def test_a_worker_of_another_build_is_refused(other, message, monkeypatch):
    def become_another():
        monkeypatch.setattr(jobs, "this_build", lambda: this_build()._replace(**other))

    with (
        ThreadPoolExecutor(1, initializer=become_another) as executor,
        pytest.raises(balancelab.InputError, match=message),
    ):
        balancelab.play("durdle", games=9, executor=executor)


def test_a_replay_past_the_limit_is_refused_without_playing_on():
    endless = {"players": 2000, "life": 1e6, "max_rounds": 1e6}  # a billion moves
    for strategy in ("random", "wary"):
        with pytest.raises(balancelab.InputError, match="more than the 1,000,000 moves"):
            balancelab.replay("durdle", set=endless | {"strategy": strategy}, seed=1)


def test_time_under_the_compilers_lock_is_not_counted_as_play(monkeypatch):
    ticks = iter([1, 2, 12, 14])
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    begun = clock.playing_time()
    with global_compiler_lock, global_compiler_lock:
        pass
    assert clock.playing_time() - begun == pytest.approx(3)


SEARCHING = {"set": {"strategy": "optimal", "cards": 12}, "games": 10, "seed": 1, "threads": 1}


class Watched(ThreadPoolExecutor):
    """Counts its chunks, and may press Ctrl-C at one of them."""

    def __init__(self, stop_at=None):
        super().__init__(1)
        self.chunks, self.stop_at = 0, stop_at

    def submit(self, *call):
        self.chunks += 1
        if self.chunks == self.stop_at:
            raise KeyboardInterrupt
        return super().submit(*call)


def test_a_strategys_search_plays_on_the_callers_executor():
    with Watched() as executor:
        balancelab.play("countermand", executor=executor, **SEARCHING)
    assert executor.chunks > 20  # the ten games that were asked for take one


@pytest.mark.parametrize("verb", ["play", "solve", "sensitivity", "print_kit"])
def test_ctrl_c_in_an_inner_run_hands_back_nothing(verb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Watched(stop_at=8) as executor, pytest.raises(KeyboardInterrupt) as stop:
        getattr(balancelab, verb)("countermand", executor=executor, **SEARCHING)
    assert stop.value.gathered is None


@kernel
def first_draws(seed, purpose, into):
    for game in range(len(into)):
        into[game] = draw(open_stream(stream_key(seed, game, purpose)))[0]


def test_streams_of_neighbouring_seeds_games_and_purposes_are_unrelated():
    draws = np.zeros((3, 2, 20_000), np.int64)
    for seed, purpose in itertools.product(range(3), range(2)):
        first_draws(seed, purpose, draws[seed, purpose])
    assert draws.size - len(np.unique(draws)) < 10  # 32 bits collide about twice by chance
    assert stats.kstest(draws.ravel() / 2**32, "uniform").pvalue > 0.001
    rows = draws.reshape(6, -1)
    correlations = np.corrcoef(np.vstack([rows[:, 1:], rows[:, :-1]])) - np.eye(12)
    assert np.abs(correlations).max() < 0.03


def test_neighbouring_seeds_share_no_games():
    settings = load_settings("durdle", {"life": 20})
    games = [repr(Session(seed).replay(settings, game)) for seed in (1, 2, 3) for game in range(60)]
    assert len(set(games)) == len(games)


def test_rule_sets_that_share_a_seed_meet_the_same_spins():
    def spins(penalty):
        game = balancelab.replay("countermand", set={"penalty": penalty}, seed=3).told
        return [turn.spin for turn in game.turns[:3]]

    assert spins(0) == spins(5)
