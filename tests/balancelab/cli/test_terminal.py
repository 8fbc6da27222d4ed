"""Progress, pipes, and the words that start the lab."""

import errno
import io
import re
import sys

import pytest

from balancelab.cli import ctrl_c, main, terminal
from balancelab.cli import terminal as launcher
from balancelab.cli import terminal as progress
from balancelab.cli.dispatch import COMMANDS


@pytest.fixture
def clock(monkeypatch):
    """A one-item list with the time, for us and for tqdm."""
    now = [1e9]
    monkeypatch.setattr("time.time", lambda: now[0])
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])
    return now


def steady_run(clock, seconds, shown):
    """After a minute of compiling, it gains the same share in every half second."""
    shown(0)
    clock[0] += 60
    for step in range(1, 2 * seconds + 1):
        shown(step / (2 * seconds))
        clock[0] += 0.5


def test_a_short_run_shows_no_progress(clock, capsys):
    steady_run(clock, 1, progress.Progress())
    assert capsys.readouterr().err == ""


def test_a_log_gets_a_whole_line_every_ten_seconds(clock, capsys):
    steady_run(clock, 25, progress.Progress())
    assert capsys.readouterr().err == (
        "Playing: 6% done, about 24 seconds left\n"
        "Playing: 46% done, about 14 seconds left\n"
        "Playing: 86% done, about 4 seconds left\n"
    )


def test_a_screen_gets_one_line_that_makes_way_for_a_notice(clock, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    shown = progress.Progress()
    for share in (0.1, 0.2, 0.3):
        shown(share, "Tuning")
        clock[0] += 100
    terminal.warn("A notice.")
    shown(0.4, "Tuning")
    shown.close()
    assert re.fullmatch(
        r"\rTuning: 20% done, about 13 minutes left\rTuning: 30%[^\r\n]+\r +\rA notice\.\n"
        r"\rTuning: 40%[^\r\n]+\r +\r",
        screen.getvalue(),
    )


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
    monkeypatch.setattr(launcher, "_words", None)
    monkeypatch.setattr(launcher, "_mention", None)
    monkeypatch.setenv(launcher.TOLD_BY_RUN_PY, r"py lab\run.py")
    launcher.notice_how_started(COMMANDS)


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
            assert ctrl_c._being_handled() is handled
