"""The command as a real process: signals, pipes, full disks and awkward folders."""

import contextlib
import json
import os
import pstats
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import balancelab
from sim.engine import saved
from sim.engine.runner import usable_cores
from sim.jit.cache import folder_for_this_version

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

ROOT = Path(__file__).parents[3]
COMMAND = [sys.executable, "-m", "balancelab"]
SWEEP = "sweep durdle --vary life=11..22 --games 2e5 --threads 1 --json --out out.json"
LIST_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}  # each process names its modules on stderr
PATIENCE = 120  # seconds before a test gives up on a process; never a claim about speed


# The process signals itself once it has saved a cell, so the run cannot have ended first.
BREAK_OFF = """
from balancelab import cli
from sim.engine import saved
cli.GRACE_SECONDS, saved.COMMIT_SECONDS = {patience}, -1
put = saved.SavedCells.put
def put_and_signal(self, cells):
    put(self, cells)
    if cells:
        saved.SavedCells.put = put
        os.kill(os.getpid(), signal.{how})
saved.SavedCells.put = put_and_signal
"""


def command_after(code):
    """A shell starts its background jobs deaf to Ctrl-C, so this also switches that on."""
    listen = "import os, signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    return [sys.executable, "-c", f"{listen}\n{code}\nimport balancelab.__main__"]


class Machine:
    """A folder to work in, with its own cache that starts with the kernels already compiled."""

    def __init__(self, folder):
        balancelab.play("durdle", games=1)
        self.folder, self.cache = folder, folder / ".cache"
        compiled = folder_for_this_version("compiled")
        shutil.copytree(compiled, self.cache / compiled.name, ignore=shutil.ignore_patterns(".*"))

    def start(self, line, environment=(), command=COMMAND, **options):
        variables = {"BALANCELAB_CACHE": str(self.cache), "PYTHONPATH": str(ROOT)}
        return subprocess.Popen(
            [*command, *line.split()],
            cwd=self.folder,
            env=os.environ | variables | dict(environment),
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def run(self, line, **options):
        process = self.start(line, **options)
        return (*process.communicate(timeout=PATIENCE), process.returncode)

    def saved_cells(self):
        with contextlib.closing(sqlite3.connect(self.cache / "runs" / saved.FILE)) as database:
            return database.execute("SELECT count(*) FROM cells").fetchone()[0]

    def break_off(self, line, how):
        ran = self.run(line, command=command_after(BREAK_OFF.format(how=how, patience=PATIENCE)))
        assert self.saved_cells() > 0
        return ran


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def rows(out):
    return [{k: v for k, v in row.items() if k != "seconds"} for row in json.loads(out)["rows"]]


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_the_same_command_goes_on_and_ends_as_an_unbroken_run(machine, how):
    out, err, status = machine.break_off(SWEEP, how)
    if how == "SIGINT":
        assert (status, "Traceback" in err, json.loads(out)["interrupted"]) == (130, False, True)
    resumed, err, status = machine.run(SWEEP)
    assert (status, "Going on" in err, machine.saved_cells()) == (0, True, 0)
    unbroken, err, _ = machine.run(f"{SWEEP} --force --seed {json.loads(resumed)['seed']}")
    assert "Going on" not in err
    assert rows(resumed) == rows(unbroken)


def test_saved_cells_are_not_reused_after_a_strategy_is_edited(machine):
    bot = (
        "from balancelab import *\nN = {}\nclass Bot(DurdleStrategy):\n  def choose(s, t): return N"
    )
    line = f"{SWEEP} --set p1.strategy=bot.py:Bot --seed 1"
    (machine.folder / "bot.py").write_text(bot.format(5))
    machine.break_off(line, "SIGKILL")
    (machine.folder / "bot.py").write_text(bot.format(1))
    out, err, _ = machine.run(line)
    assert "Going on" not in err
    assert all(row["wins"][0]["value"] < 0.2 for row in rows(out))


def test_a_full_disk_loses_nothing(machine):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    (machine.folder / "out.json").write_text("earlier")
    _, err, status = machine.run(f"{SWEEP} --games 100 --force", preexec_fn=little_room)
    assert (status, "Cannot write out.json" in err, "Traceback" in err) == (2, True, False)
    assert (machine.folder / "out.json").read_text() == "earlier"
    assert not list(machine.folder.glob(".*.part"))
    assert "Progress is not being saved" in err


def test_two_runs_at_once_agree(machine):
    line = "sweep durdle --vary life=1..30 --games 1e5 --seed 1 --json"
    processes = [machine.start(line) for _ in range(2)]
    outs = [process.communicate(timeout=PATIENCE)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert (
        rows(outs[0])
        == rows(outs[1])
        == rows((machine.folder / "balancelab-sweep/sweep.json").read_text())
    )


# Each child is a fork of one warm process. It signals itself on entering its nth function of the
# threading module, the runner or the saved cells, or at a line of `Thread.start`.
AT_EVERY_MOMENT = """
import os, signal, sys
import balancelab
from balancelab import cli
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.GRACE_SECONDS = {patience}
balancelab.sweep("durdle", dict(life="3,4"), games=10, threads=2)
from balancelab.cli import commands
from balancelab.output import figures
sys.argv = "balancelab sweep durdle --vary life=3,4 --games 10 --threads 2 --json".split()
WATCHED = ("threading.py", "runner.py", "saved.py")

def signal_at(moment):
    calls = []
    def trace(frame, *_):
        code = frame.f_code
        if code.co_name == "_call" or (calls and code.co_filename.endswith(WATCHED)):
            calls.append(frame)
            if len(calls) == moment:
                signal.raise_signal(signal.SIGINT)
        return trace if code.co_name == "start" else None
    sys.settrace(trace)

for moment in range(1, 81):
    if not os.fork():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        signal_at(moment)
        cli.run()
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded LLVM")
def test_ctrl_c_at_each_moment_of_starting_and_waiting_for_threads(machine):
    script = AT_EVERY_MOMENT.format(patience=PATIENCE)
    out, err, _ = machine.run("", command=[sys.executable, "-c", script])
    assert "Traceback" not in err
    statuses = out.split()
    assert len(statuses) == 80
    assert set(statuses[:50]) == {"130"}
    assert set(statuses) <= {"130", "0"}  # a short run may have ended before a late moment


# Python can only print what a callback raises, and LLVM calls back while it loads a kernel.
IN_A_CALLBACK = """
import ctypes, time
from balancelab.cli import commands
def carry_out(args):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    time.sleep({patience})
commands.carry_out = carry_out
"""


def test_ctrl_c_in_a_callback_leaves_no_traceback(machine):
    command = command_after(IN_A_CALLBACK.format(patience=PATIENCE))
    _, err, status = machine.run("play durdle", command=command)
    assert (status, err.strip()) == (130, "Stopped by Ctrl-C.")


def test_ctrl_c_gets_out_of_a_strategy_that_never_returns(machine):
    (machine.folder / "bot.py").write_text(
        "from balancelab import *\nclass Bot(DurdleStrategy):\n  def choose(s, t):\n"
        "    print('stuck')\n    while t.random() < 2: pass\n    return 1"
    )
    left_alone = f"from sim.jit import script_compiler; script_compiler.MOST_SECONDS = {PATIENCE}"
    process = machine.start(
        "play durdle --set strategy=bot.py:Bot", command=command_after(left_alone)
    )
    assert "stuck" in next(line for line in process.stderr if "Compiling" not in line)
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130


def test_it_works_beside_the_users_own_strategies_file(machine):
    shutil.copy(ROOT / "examples/my_bots.py", machine.folder / "strategies.py")
    (machine.folder / "sim.py").write_text("raise SystemExit('the wrong sim')")
    out, _, status = machine.run("play durdle --games 9 --set p1.strategy=strategies.py:Sneaky")
    assert (status, "Sneaky" in out) == (0, True)
    _, err, _ = machine.run("", command=[sys.executable, "-c", "import balancelab"])
    assert "sim.py hides balancelab's own `sim` package. Rename it" in err


@pytest.mark.skipif(usable_cores() < 2, reason="one core is given one process")
def test_a_report_is_the_same_from_two_processes_as_from_one(machine):
    (machine.folder / "sim.py").write_text("raise SystemExit('the wrong sim')")
    line = "report --question layouts --question best_play --games 200 --seed 1"
    reports = []
    for flags, processes in [("--out two", 2), ("--out one --threads 2", 1)]:
        _, err, status = machine.run(f"{line} {flags}", environment=LIST_IMPORTS)
        assert status == 0, err
        assert (err.count(" sim.engine.runner\n"), machine.saved_cells()) == (processes, 0)
        reports.append((machine.folder / flags.split()[1] / "report.json").read_text())
    assert reports[0] == reports[1]
    assert [len(game["sections"]) for game in json.loads(reports[0])["reports"]] == [1, 1]


def test_a_clone_runs_its_own_packages_though_another_copy_is_installed(machine, tmp_path):
    for package in ("balancelab", "sim", "strategies", "experiments"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise SystemExit('the other copy')")
    machine.folder = ROOT
    out, _, status = machine.run("--version", environment={"PYTHONPATH": str(tmp_path)})
    assert (status, out.strip()) == (0, f"balancelab {balancelab.__version__}")


def test_a_profiler_gets_to_write_its_file(machine):
    profiled = [sys.executable, "-m", "cProfile", "-o", "profile", *COMMAND[1:]]
    assert machine.run("play durdle --games 9", command=profiled)[2] == 0
    assert (
        "open_session"
        in pstats.Stats(str(machine.folder / "profile")).get_stats_profile().func_profiles
    )


def test_with_the_compiler_switched_off_it_says_so(machine):
    _, err, status = machine.run("play durdle", environment={"NUMBA_DISABLE_JIT": "1"})
    assert (status, len(err.splitlines()), "NUMBA_DISABLE_JIT" in err) == (2, 1, True)


def test_next_steps_are_spelt_as_the_lab_was_started_but_files_are_not(machine):
    out, _, _ = machine.run("init durdle")
    assert out.endswith(" -m balancelab play durdle.toml\n")
    by_module = (machine.folder / "durdle.toml").read_text()
    through_run_py = {"BALANCELAB_STARTED_AS": "py run.py"}
    out, _, _ = machine.run("init durdle --force", environment=through_run_py)
    assert out.endswith("run: py run.py play durdle.toml\n")
    assert (machine.folder / "durdle.toml").read_text() == by_module
    assert "`py run.py --help`" in machine.run("paly", environment=through_run_py)[1]


def test_a_closed_pipe_ends_it_quietly(machine):
    process = machine.start("replay durdle --set players=500 --seed 1")
    assert process.stdout.readline().startswith("Quick & Durdle")
    process.stdout.close()
    assert (process.stderr.read(), process.wait(PATIENCE)) == ("", 0)


def test_output_needs_neither_colour_nor_unicode(machine):
    plain = {"PYTHONIOENCODING": "ascii", "TERM": "dumb"}
    out, _, status = machine.run("play durdle --games 9", environment=plain)
    assert (status, out.isascii(), "\x1b" in out) == (0, True, False)
    _, err, status = machine.run(
        "play durdle --set l\N{LATIN SMALL LETTER I WITH ACUTE}fe=3", environment=plain
    )
    assert (status, "Did you mean life" in err) == (2, True)


@pytest.mark.parametrize("line", ["--help", "report --help", "play durdle --set lief=3"])
def test_help_and_a_misspelt_key_import_nothing_heavy(machine, line):
    _, err, _ = machine.run(line, command=[sys.executable, "-X", "importtime", *COMMAND[1:]])
    imported = {entry.rpartition("|")[2].strip() for entry in err.splitlines()}
    assert "balancelab.cli.flags" in imported
    assert not imported & {"numpy", "numba", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    "line",
    [
        "play durdle --set players=1e9",
        "play durdle --set quick=1-999999999",
        "play durdle --games 1e300",
        "play countermand --set cards=1e9",
        "play /dev/zero",
        "sweep durdle --vary life=1..1e6 max_rounds=1..1e6",
    ],
)
def test_past_a_limit_it_refuses_within_a_cap_on_memory_and_time(machine, line):
    import resource

    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (300_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    _, err, status = machine.run(line, preexec_fn=capped)
    assert (status, len(err.splitlines())) == (2, 1)
