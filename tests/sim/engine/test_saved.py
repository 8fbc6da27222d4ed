import sqlite3
from contextlib import closing

import pytest

import balancelab
from sim.engine import saved

SWEEP = {"game": "durdle", "vary": {"life": "3..8"}, "games": 500, "threads": 1}


@pytest.fixture
def file(tmp_path, monkeypatch, caplog):
    """The saved cells of a sweep that was broken off at its very end."""

    def break_off(share):
        if share == 1:
            raise KeyboardInterrupt

    caplog.set_level("INFO", "balancelab")
    monkeypatch.setattr(saved, "cache_folder", lambda _: tmp_path)
    with pytest.raises(KeyboardInterrupt):
        balancelab.sweep(**SWEEP, progress=break_off)
    return tmp_path / saved.FILE


def figures(sweep):
    return [row | {"seconds": 0} for row in balancelab.to_json(sweep)["rows"]]


def change(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


def test_the_same_command_takes_the_saved_seed_and_cells_and_then_deletes_them(file, caplog):
    [(seed,)] = change(file, "SELECT seed FROM runs")
    change(file, "UPDATE cells SET seconds = 1234")
    resumed = balancelab.sweep(**SWEEP)
    assert "Going on" in caplog.text
    assert {row.result.seconds for row in resumed.rows} == {1234}
    assert figures(resumed) == figures(balancelab.sweep(**SWEEP, seed=seed))
    assert change(file, "SELECT * FROM cells") == []


def test_cells_expire(file):
    change(file, "UPDATE runs SET last_used = last_used - 31 * 86400")
    balancelab.sweep("durdle", {"life": "1,2"}, games=1)
    assert change(file, "SELECT * FROM cells") == []


@pytest.mark.parametrize("damaged", ["file", "substr(tally, 1, 99)", "7"])
def test_damage_costs_only_the_saved_work(file, caplog, damaged):
    if damaged == "file":
        file.write_bytes(b"rubbish" * 1000)
    else:
        change(file, f"UPDATE cells SET tally = {damaged}")
    result = balancelab.sweep(**SWEEP)
    assert "was damaged" in caplog.text
    caplog.clear()
    assert figures(result) == figures(balancelab.sweep(**SWEEP, seed=result.seed))
    assert not caplog.text
