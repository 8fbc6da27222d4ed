import numpy as np
import pytest

from sim.durdle.solvers import cache as module
from sim.durdle.solvers.cache import cached_solution


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BALANCELAB_CACHE", str(tmp_path))


def answer(key, value):
    return cached_solution(key, lambda: {"values": np.array([value])})["values"][0]


def test_slow_work_is_done_once_for_each_key_and_again_if_its_file_is_damaged(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(module, "WORTH_KEEPING", -1)
    assert [answer("one", 1), answer("one", 2), answer("other", 3)] == [1, 1, 3]
    for path in tmp_path.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:100])
    assert [answer("one", 4), answer("one", 5)] == [4, 4]


def test_quick_work_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "WORTH_KEEPING", 60)
    assert [answer("one", 1), answer("one", 2)] == [1, 2]
    assert not list(tmp_path.rglob("*.npz"))
