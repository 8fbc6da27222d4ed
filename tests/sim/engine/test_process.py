"""Work in a second process: what comes back, and how each side ends the other."""

import os
import time

import pytest

from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.engine.process import in_another_process
from sim.engine.runner import Runner
from sim.engine.saved import SavedCells
from sim.errors import InputError, Remedy

PATIENCE = 120  # seconds before a test gives up on a process; never a claim about speed


def until(is_over, runner):
    deadline = time.monotonic() + PATIENCE
    while not is_over():
        assert time.monotonic() < deadline
        runner.progress(0.0)
        time.sleep(0.01)


def test_results_come_in_order_whatever_the_work_prints():
    def work(runner, keep):
        print("noise", flush=True)
        keep(os.getpid())
        keep(runner.workers)

    kept = []
    with in_another_process(work, Runner(3), kept.append):
        pass
    assert kept[0] != os.getpid()
    assert kept[1:] == [3]


def test_its_error_stops_this_process_with_the_remedy_whole():
    remedy = Remedy("set", "To go on", "cards", "52")

    def work(runner, keep):
        raise InputError("Too few cards.", remedy=remedy)

    with pytest.raises(InputError) as error, in_another_process(work, Runner(), print) as runner:
        until(lambda: False, runner)
    assert (error.value.cause, error.value.remedy) == ("Too few cards.", remedy)


def test_a_process_that_dies_is_named_with_a_remedy():
    dying = in_another_process(lambda *_: os._exit(9), Runner(), print)
    with pytest.raises(InputError, match=r"ended early.* add --threads"), dying:
        pass


@pytest.mark.skipif(os.name != "posix", reason="asks after a process by a signal")
def test_a_wait_tells_what_it_is_doing_and_stopping_the_wait_ends_it():
    def work(runner, keep):
        keep(os.getpid())
        runner.progress(0.5, "Sleeping")
        time.sleep(PATIENCE)

    def stop_a_sleeper(share, doing=""):
        if doing == "Sleeping":
            raise KeyboardInterrupt

    kept, runner = [], Runner(progress=stop_a_sleeper)
    with pytest.raises(KeyboardInterrupt), in_another_process(work, runner, kept.append):
        pass
    with pytest.raises(ProcessLookupError):
        os.kill(kept[0], 0)


def test_its_cells_are_saved_in_this_run_with_the_drawn_seed(tmp_path):
    saved, settings = SavedCells(tmp_path), load_settings("durdle")
    job = Session(saved.seed(41)).job(settings, Effort(50))
    played = []
    with in_another_process(
        lambda runner, keep: keep(runner.run([job])[0]), Runner(saved=saved), played.append
    ):
        pass
    saved.close()

    again = SavedCells(tmp_path)
    assert again.seed(7) == 41
    assert again.get(job.key).tally.outcomes.tolist() == played[0].tally.outcomes.tolist()
    again.discard()
    again.close()
