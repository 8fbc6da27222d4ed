import os
import signal
from pathlib import Path

import pytest

import balancelab

distributed = pytest.importorskip("distributed", reason="Dask is not installed")

BOT = f"{Path(__file__).parents[3] / 'examples/my_bots.py'}:Sneaky"
SWEEP = {"vary": {"life": "8..15"}, "set": {"p1.strategy": BOT}, "games": 3e5, "seed": 1}
LOCAL = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}


def wins(result):
    return [(row.result.wins, row.result.minutes) for row in result.rows]


@pytest.fixture(scope="module")
def cluster():
    balancelab.play("durdle", games=1)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as started:
        yield started


def test_the_command_plays_on_a_cluster(cluster, command):
    line = "play durdle --games 1e5 --seed 1 --json"
    there = command(f"{line} --scheduler {cluster.scheduler_address}").json
    assert there["wins"] == command(line).json["wins"]
    assert cluster.scheduler.n_tasks > 0


def test_a_users_strategy_survives_a_killed_worker_with_the_same_result(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        doomed = list(client.run(os.getpid).values())[:1]

        def kill_one(share):
            if share > 0.2 and doomed:
                os.kill(doomed.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        executor = client.get_executor(pure=False)
        there = balancelab.sweep("durdle", executor=executor, threads=2, progress=kill_one, **SWEEP)
    assert not doomed
    assert wins(there) == wins(balancelab.sweep("durdle", **SWEEP))


@pytest.mark.parametrize(
    ("lost", "messages"),
    [
        ("scheduler", ["Lost the Dask scheduler"]),
        ("worker", ["and the run goes on", "has lost its last worker"]),
    ],
)
def test_losing_the_cluster_gets_words_and_no_traceback(command, monkeypatch, lost, messages):
    monkeypatch.setattr("balancelab.cli.cluster.LOOK_SECONDS", 0)
    monkeypatch.setattr("balancelab.cli.cluster.PATIENCE_SECONDS", 2)
    in_process = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp://"}
    with distributed.LocalCluster(**in_process, **LOCAL) as small:
        doomed = [small.scheduler if lost == "scheduler" else small.workers[0]]

        def close_it(self, share, doing):
            if share > 0 and doomed:
                small.sync(doomed.pop().close)

        monkeypatch.setattr("balancelab.cli.progress.Progress.__call__", close_it)
        ran = command(f"play durdle --games 1e12 --scheduler {small.scheduler_address}")
    assert (ran.status, "Traceback" in ran.err) == (2, False)
    assert all(message in ran.err for message in messages)
