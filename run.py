"""Run balancelab from a bare clone. It sets up .venv whenever that is needed.

python run.py report    any balancelab command
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
CONFIGURATION = ENVIRONMENT / "pyvenv.cfg"
WINDOWS = sys.platform == "win32"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if WINDOWS else "bin/python")
INTERRUPTED = 130


def refuse_unfit_python() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("balancelab needs Python 3.11 or later, from python.org.")
    if sys.maxsize < 2**32:
        sys.exit("balancelab needs a 64-bit Python. Install that kind, from python.org.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.version_info >= (3, 14):
        sys.exit(
            "On a Mac with an Intel chip, balancelab needs Python 3.11, 3.12 or 3.13: numba, its "
            "compiler, is not made for later ones there. Install 3.13 from python.org, and type "
            "python3.13 in place of python3."
        )


def set_up(extras: str) -> None:
    wanted = b"".join((HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    recipe = hashlib.sha256(wanted + bytes(HERE)).hexdigest()[:12]
    done = ENVIRONMENT / f"installed{extras}-{recipe}"
    ours = made_by_this_python()
    if ours and done.exists():
        return
    print("Setting up, in .venv. This takes a minute or two, once.", file=sys.stderr)
    if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():
        make_environment(afresh=CONFIGURATION.exists() and not ours)
    install(extras)
    done.touch()


def made_by_this_python() -> bool:
    """Packages that another Python installed are of no use to this one."""
    if Path(sys.prefix).resolve() == ENVIRONMENT.resolve():
        return True
    if not (CONFIGURATION.exists() and PYTHON.exists()):
        return False
    lines = set(CONFIGURATION.read_text("utf-8", "replace").splitlines())
    maker = os.path.realpath(sys.executable)
    return {
        f"version = {'.'.join(map(str, sys.version_info[:3]))}",
        f"executable = {maker}",
    } <= lines


def make_environment(afresh: bool) -> None:
    try:
        venv.EnvBuilder(clear=afresh, with_pip=True, symlinks=not WINDOWS).create(ENVIRONMENT)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"Set-up failed: {error}\nIt needs room in {HERE}, and Python's venv module (on "
            "Debian and Ubuntu, the package python3-venv)."
        )


def install(extras: str) -> None:
    # Building a library from source takes a compiler and an hour, so only ready-made ones will do.
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
    command += ["--constraint", "constraints.txt", "--editable", f".{extras}"]
    if subprocess.call(command, cwd=HERE, stdout=sys.stderr):
        sys.exit(
            "Set-up failed, and pip says why above. If it could not connect, check the internet. "
            "If it found no matching distribution, a library is not made for Python "
            f"{platform.python_version()} on {platform.system()} {platform.machine()}: install "
            f"Python 3.13 from python.org, and run this with that. It also needs room in {HERE}."
        )


def as_typed() -> str:
    """The words that start this file again, for the next steps that the lab prints."""
    usual = "py" if WINDOWS else "python3"
    typed = Path(sys.orig_argv[0]).name.removesuffix(".exe")
    names = [usual, typed] if WINDOWS else [typed, usual]  # py starts python.exe
    python = next((name for name in names if name.islower() and shutil.which(name)), sys.executable)
    if WINDOWS:
        return subprocess.list2cmdline([python, sys.argv[0]])
    return shlex.join([python, sys.argv[0]])


def main(arguments: list[str]) -> None:
    refuse_unfit_python()
    if arguments[:1] == ["test"]:
        set_up("[test]")
        os.chdir(HERE)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"]
        command.append("--dist=worksteal")  # or one worker is left with the slow tests
        command += ["--dist=loadfile", *arguments[1:]]
    else:
        on_cluster = any(word.partition("=")[0] == "--scheduler" for word in arguments)
        set_up("[cluster]" if on_cluster else "")
        os.environ["BALANCELAB_STARTED_AS"] = as_typed()
        command = [str(PYTHON), "-m", "balancelab", *arguments]
    if WINDOWS:
        # Ctrl-C reaches both processes. The lab answers it, and this one waits for that answer.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that Ctrl-C goes straight to it


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        print("Stopped by Ctrl-C.", file=sys.stderr)
        sys.exit(INTERRUPTED)
