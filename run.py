"""Run balancelab from a bare clone. It sets up .venv whenever that is needed.

python run.py report    any balancelab command
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str) -> None:
    recipe = hashlib.sha256((HERE / "pyproject.toml").read_bytes() + bytes(HERE)).hexdigest()[:12]
    done = ENVIRONMENT / f"installed{extras}-{recipe}"
    if done.exists():
        return
    print("Setting up, in .venv. This takes a minute or two, once.", file=sys.stderr)
    try:
        venv.EnvBuilder(with_pip=True, symlinks=os.name != "nt").create(ENVIRONMENT)
        install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
        subprocess.run(install, cwd=HERE, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"Set-up failed: {error}\nIt needs the internet, room in {HERE}, and Python's venv "
            "module (on Debian and Ubuntu, the package python3-venv)."
        )
    done.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("balancelab needs Python 3.11 or later, from python.org.")
    if arguments[:1] == ["test"]:
        set_up("[test]")
        os.chdir(HERE)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"]
        command += ["--dist=loadfile", *arguments[1:]]
    else:
        set_up("")
        command = [str(PYTHON), "-m", "balancelab", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that Ctrl-C goes straight to it


if __name__ == "__main__":
    main(sys.argv[1:])
