import os
import shutil
import subprocess
import sys
from pathlib import Path

import sim
from sim.jit.cache import cache_folder

KERNEL = """
from sim.jit.compiling import kernel
from sim.rule import penalty

@kernel
def play():
    return penalty()
"""
RUN = "import logging; logging.basicConfig(level='INFO'); from sim.toy import play; print(play())"


def test_code_compiles_once_and_again_after_an_edit_in_another_file(tmp_path):
    shutil.copytree(
        Path(sim.__file__).parent, tmp_path / "sim", ignore=shutil.ignore_patterns("__py*")
    )
    (tmp_path / "sim/toy.py").write_text(KERNEL)
    environment = os.environ | {
        "BALANCELAB_CACHE": str(tmp_path / "cache"),
        "BALANCELAB_CACHE_KEY": "",
    }

    def run(penalty):
        rule = f"from sim.jit.compiling import step\n@step\ndef penalty():\n    return {penalty}\n"
        (tmp_path / "sim/rule.py").write_text(rule)
        done = subprocess.run(
            [sys.executable, "-B", "-c", RUN],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [run(2), run(2), run(3)] == [("2", True), ("2", False), ("3", True)]
    for file in (tmp_path / "cache").glob("*/*"):
        file.write_bytes(file.read_bytes()[:100])
    assert run(3) == ("3", True)


def test_without_a_usable_home_the_cache_goes_to_the_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BALANCELAB_CACHE", str(tmp_path / "file/below"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cache_folder("runs").parents[1] == tmp_path
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "file"))
    assert cache_folder("runs") is None
