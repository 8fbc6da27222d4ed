"""Progress, pipes, and the words that start the lab."""

import errno
import io
import re
import sys
import threading
from types import SimpleNamespace

import pytest

from balancelab.cli import _being_handled, main, terminal
from balancelab.cli.flags import COMMANDS


@pytest.fixture
def clock(monkeypatch):
    """A one-item list with the time."""
    now = [1e6]
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now[0]))
    return now


def test_a_short_run_shows_no_progress(capsys):
    with terminal.Progress() as shown:
        shown(0.5)
    assert capsys.readouterr().err == ""


def test_only_a_plain_run_of_games_has_a_time_left_and_compiling_is_no_part_of_it(clock, capsys):
    shown = terminal.Progress()
    for seconds, told in ((60, (0.1,)), (10, (0.3,)), (5, (0.9, "Checking")), (5, (0, "Solving"))):
        clock[0] += seconds
        shown(*told)
        shown.show()
    assert capsys.readouterr().err.splitlines() == [
        "Playing: 60 seconds so far",
        "Playing: 30% done, about 35 seconds left",
        "Checking: 75 seconds so far",
        "Solving: 80 seconds so far",
    ]


def test_a_screens_line_comes_unasked_and_makes_way_for_a_notice(clock, monkeypatch):
    screen, drawn = io.StringIO(), threading.Event()
    screen.isatty, screen.flush = lambda: True, drawn.set
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(terminal, "SCREEN_SECONDS", 0.01)
    with terminal.Progress():
        assert drawn.wait(60)
        terminal.warn("A notice.")
    lines = r"(\rWorking: 0 seconds so far\r)+\r {25}\r"
    assert re.fullmatch(rf"{lines}A notice\.\n({lines})?", screen.getvalue())


@pytest.mark.parametrize(
    ("error", "status"),
    [(errno.EPIPE, 0), (errno.EINVAL, 0), (errno.ENOSPC, 2)],
    ids=["closed", "closed on Windows", "full"],
)
def test_a_closed_pipe_is_no_fault_and_a_full_disk_is(monkeypatch, capsys, error, status):
    def write(text):
        raise OSError(error, "No")

    monkeypatch.setattr(sys.stdout, "write", write)
    assert main(["strategies", "countermand"]) == status
    assert bool(capsys.readouterr().err) == bool(status)


@pytest.fixture
def through_run_py(monkeypatch):
    monkeypatch.setattr(terminal, "_words", None)
    monkeypatch.setattr(terminal, "_mention", None)
    monkeypatch.setenv(terminal.TOLD_BY_RUN_PY, r"py lab\run.py")
    terminal.notice_how_started(COMMANDS)


def test_only_commands_are_respelt_even_across_a_line_break(through_run_py, capsys):
    others = "balancelab-report, this balancelab reads, ~/balancelab play, balancelab players"
    terminal.say(["Run `balancelab", "  fit x`.", others])
    assert capsys.readouterr().out == f"Run `py lab\\run.py\n  fit x`.\n{others}\n"


def test_json_is_never_respelt(through_run_py, command):
    data = command("init durdle --json --out", "a balancelab play.toml").json
    assert data["file"] == "a balancelab play.toml"


@pytest.mark.parametrize(("outer", "handled"), [(KeyboardInterrupt, True), (OSError, False)])
def test_ctrl_c_counts_as_answered_while_its_handler_catches_something_else(outer, handled):
    try:
        raise outer
    except outer:
        try:
            raise KeyError
        except KeyError:
            assert _being_handled() is handled
