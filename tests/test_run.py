"""run.py, with stand-ins for pip and for the systems that the tests do not run on."""

import importlib.util
import os
import signal
import sys
import tomllib
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In a clone of its own. `calls` has what it started, and `pip_status` is pip's answer."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    run.calls, run.pip_status = [], 0

    def call(command, **options):
        run.calls.append(command)
        return run.pip_status if "pip" in command else 0

    monkeypatch.setattr(run.subprocess, "call", call)
    monkeypatch.setattr(os, "execv", lambda _, command: call(command))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(venv.EnvBuilder, "_setup_pip", lambda *_: None)
    return run


def pretend(run, monkeypatch, system, machine, version):
    changed = {"platform": system, "version_info": version}
    monkeypatch.setattr(run, "sys", SimpleNamespace(**vars(sys) | changed))
    monkeypatch.setattr(run.platform, "machine", lambda: machine)


def test_it_sets_up_once_and_never_builds_from_source(run):
    run.set_up("")
    run.set_up("")
    [pip] = run.calls
    assert "--only-binary :all:" in " ".join(pip)


@pytest.mark.parametrize("pip_status", [0, 1])
def test_another_pythons_environment_is_made_afresh(run, pip_status):
    run.set_up("")
    theirs = run.ENVIRONMENT / "built-for-the-other"
    theirs.touch()
    if pip_status:  # that set-up had failed
        next(run.ENVIRONMENT.glob("installed*")).unlink()
    ours = run.CONFIGURATION.read_text()
    run.CONFIGURATION.write_text(ours.replace("version = 3.", "version = 3.9"))
    run.set_up("")
    assert (theirs.exists(), run.made_by_this_python(), len(run.calls)) == (False, True, 2)


def test_a_failed_set_up_is_tried_again_and_keeps_what_this_python_installed(run):
    run.pip_status = 1
    with pytest.raises(SystemExit, match="pip says why"):
        run.set_up("")
    (run.ENVIRONMENT / "mine").touch()
    run.pip_status = 0
    run.set_up("")
    assert ((run.ENVIRONMENT / "mine").exists(), len(run.calls)) == (True, 2)


def test_an_intel_mac_with_too_new_a_python_is_told_before_pip_runs(run, monkeypatch):
    pretend(run, monkeypatch, "darwin", "x86_64", (3, 14, 0))
    with pytest.raises(SystemExit, match=r"Intel.*3\.13"):
        run.main(["report"])
    assert run.calls == []


@pytest.mark.parametrize(
    ("system", "machine", "numba"),
    [
        ("darwin", "x86_64", "0.62.1"),
        ("darwin", "arm64", "0.68.1"),
        ("linux", "x86_64", "0.68.1"),
        ("win32", "AMD64", "0.68.1"),
    ],
)
def test_each_system_is_given_one_numba_that_is_made_for_it(system, machine, numba):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    there = {"sys_platform": system, "platform_machine": machine}
    asked = [each for each in map(Requirement, project["dependencies"]) if each.name == "numba"]
    [chosen] = [each for each in asked if each.marker.evaluate(there)]
    assert numba in chosen.specifier


def test_on_windows_ctrl_c_is_left_to_the_lab_whose_status_comes_back(run, monkeypatch):
    def lab_that_is_interrupted(command):
        signal.raise_signal(signal.SIGINT)
        return 130

    run.set_up("")
    monkeypatch.setattr(run, "WINDOWS", True)
    monkeypatch.setattr(run.subprocess, "call", lab_that_is_interrupted)
    before = signal.getsignal(signal.SIGINT)
    try:
        with pytest.raises((SystemExit, KeyboardInterrupt)) as ended:
            run.main(["report"])
    finally:
        signal.signal(signal.SIGINT, before)
    assert ended.value.args == (130,)


@pytest.mark.parametrize(
    ("windows", "started", "on_path", "words"),
    [
        (False, "python3.13", ["python3", "python3.13"], "python3.13 run.py"),
        (False, "/Library/Python.app/Contents/MacOS/Python", ["python3"], "python3 run.py"),
        (True, "C:/Python313/python.exe", ["py", "python"], "py run.py"),
        (True, "C:/Python313/python.exe", ["python"], "python run.py"),
    ],
)
def test_it_tells_the_lab_how_it_was_started(run, monkeypatch, windows, started, on_path, words):
    monkeypatch.setattr(run, "WINDOWS", windows)
    monkeypatch.setattr(sys, "orig_argv", [started, "run.py"])
    monkeypatch.setattr(sys, "argv", ["run.py"])
    monkeypatch.setattr(run.shutil, "which", lambda name: name in on_path)
    assert run.as_typed() == words


@pytest.mark.parametrize("python", ["3.11", "3.14"])
def test_every_library_has_one_ceiling_that_its_floor_allows(python):
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    ceilings = {}
    for each in (Requirement(line) for line in lines if not line.startswith("#")):
        if not each.marker or each.marker.evaluate({"python_version": python}):
            (ceiling,) = each.specifier
            assert ceiling.operator == "<=" and each.name not in ceilings
            ceilings[each.name] = ceiling.version
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for each in map(Requirement, group):
            linux = {"sys_platform": "linux"}
            if each.name != "balancelab" and (not each.marker or each.marker.evaluate(linux)):
                assert ceilings[each.name] in each.specifier
