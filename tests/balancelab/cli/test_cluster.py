import os
import signal
import time
from pathlib import Path

import pytest

import balancelab

dask = pytest.importorskip("dask", reason="Dask is not installed")
distributed = pytest.importorskip("distributed", reason="Dask is not installed")

BOT = f"{Path(__file__).parents[3] / 'examples/my_bots.py'}:Sneaky"
SWEEP = {"vary": {"life": "8..15"}, "set": {"p1.strategy": BOT}, "games": 3e5, "seed": 1}
PATIENCE = 120  # seconds before a test gives up; never a claim about speed
ANY_PORT = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
LOCAL = {"host": "127.0.0.1", "scheduler_kwargs": ANY_PORT, "silence_logs": 50}


def wins(result):
    return [(row.result.wins, row.result.minutes) for row in result.rows]


def wait_for_replacement(cluster, dead):
    """A nanny that is still starting its worker cannot be closed cleanly."""
    deadline = time.monotonic() + PATIENCE
    while len(cluster.scheduler.workers) < 2 or dead in cluster.scheduler.workers:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def cluster():
    balancelab.play("durdle", games=1)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as started:
        yield started


def test_the_command_plays_on_a_cluster(cluster, command, monkeypatch):
    monkeypatch.setattr("balancelab.cli.cluster.CONNECT_SECONDS", PATIENCE)
    tasks_before = cluster.scheduler.n_tasks
    line = "play durdle --games 1e5 --seed 1 --json"
    there = command(f"{line} --scheduler {cluster.scheduler_address}").json
    assert there["wins"] == command(line).json["wins"]
    assert cluster.scheduler.n_tasks > tasks_before


def test_a_users_strategy_survives_a_killed_worker_with_the_same_result(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        address, pid = client.run(os.getpid).popitem()
        doomed = [pid]

        def kill_one(share, *_):
            if share > 0.2 and doomed:
                os.kill(doomed.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        executor = client.get_executor(pure=False)
        there = balancelab.sweep("durdle", executor=executor, threads=2, progress=kill_one, **SWEEP)
    assert not doomed
    wait_for_replacement(cluster, address)
    assert wins(there) == wins(balancelab.sweep("durdle", **SWEEP))


@pytest.mark.parametrize(
    ("lost", "patience", "messages"),
    [
        ("scheduler", PATIENCE, ["Lost the Dask scheduler"]),
        ("worker", 0, ["and the run goes on", "and then this command again"]),
    ],
)
def test_losing_the_cluster_gets_words_and_no_traceback(
    command, monkeypatch, lost, patience, messages
):
    monkeypatch.setattr("balancelab.cli.cluster.LOOK_SECONDS", 0)
    monkeypatch.setattr("balancelab.cli.cluster.PATIENCE_SECONDS", patience)
    in_process = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp://"}
    with distributed.LocalCluster(**in_process, **LOCAL) as small:
        doomed = [small.scheduler if lost == "scheduler" else small.workers[0]]

        def close_it(self, share, doing):
            if share > 0 and doomed:
                small.sync(doomed.pop().close)

        monkeypatch.setattr("balancelab.cli.terminal.Progress.__call__", close_it)
        ran = command(f"play durdle --games 1e12 --scheduler {small.scheduler_address}")
        if lost == "scheduler":  # or Dask would spend half a minute trying to tell it to close
            with dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
                small.close()
    assert (ran.status, "Traceback" in ran.err) == (2, False)
    assert all(message in ran.err for message in messages)
