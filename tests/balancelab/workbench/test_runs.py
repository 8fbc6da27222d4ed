import threading
import time

import pytest

from balancelab.workbench import runs as runs_module
from balancelab.workbench.runs import Runs


@pytest.fixture
def runs():
    runs = Runs()
    yield runs
    runs.stop_all()


def ended(runs, run):
    runs.wait(lambda: not run.running, 30)
    return run


class Endless:
    """Work that only a stop can end."""

    def __init__(self):
        self.begun, self.ended = threading.Event(), threading.Event()

    def __call__(self, run):
        self.begun.set()
        try:
            while True:
                run.progress(0.5)
                time.sleep(0.002)
        finally:
            self.ended.set()


def test_a_newer_wish_ends_the_older_work(runs):
    old = Endless()
    runs.want("estimate", 1, old)
    assert old.begun.wait(30)
    assert ended(runs, runs.want("estimate", 2, lambda run: "new")).result == "new"
    assert old.ended.wait(30)


def test_work_goes_on_while_another_lane_or_window_wants_it(runs):
    shared = runs.want("written", 1, Endless())
    assert runs.want("changed", 1, Endless()) is shared
    runs.want("changed", 2, lambda run: None)
    runs.want("written", 3, lambda run: None, cancels=False)
    assert shared.running


def test_work_that_cannot_stop_holds_up_nothing_and_its_result_is_dropped(runs):
    begun, release, threads = threading.Event(), threading.Event(), []

    def work(run):
        threads.append(threading.current_thread())
        begun.set()
        return release.wait(30)

    deaf = runs.want("solve", 1, work)
    assert begun.wait(30)
    assert ended(runs, runs.want("solve", 2, lambda run: "new")).result == "new"
    release.set()
    threads[0].join(30)
    assert (deaf.state, deaf.result) == ("stopped", None)


def test_a_finished_run_is_found_again(runs):
    first = ended(runs, runs.want("estimate", 1, lambda run: "one"))
    ended(runs, runs.want("estimate", 2, lambda run: "two"))
    assert runs.want("estimate", 1, Endless()) is first
    assert runs.earlier("estimate") == "two"


def test_a_run_has_a_limit(runs, monkeypatch):
    monkeypatch.setattr(runs_module, "MAX_MINUTES", 0.001)
    assert "limit of 0.001 minutes" in str(ended(runs, runs.want("check", 1, Endless())).error)


def test_a_fault_is_shown_and_not_waited_for(runs):
    assert "ZeroDivisionError" in str(ended(runs, runs.want("check", 1, lambda run: 1 / 0)).error)


def test_a_run_is_never_seen_to_have_ended_without_news_of_it(runs, monkeypatch):
    """Or a page would stop asking, and keep a rough estimate."""
    seen, announce = [], Runs._announce
    reader = threading.Thread(target=lambda: seen.append(runs.news))

    def announce_late(self):
        reader.start()
        reader.join(0.05)
        announce(self)

    with monkeypatch.context() as patch:
        patch.setattr(Runs, "_announce", announce_late)
        ended(runs, runs.want("estimate", 1, lambda run: "sharp"))
        assert runs.news == 1
    reader.join(30)
    assert seen == [1]
