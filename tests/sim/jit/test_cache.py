import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import sim
from sim.jit.cache import cache_folder, folder_for_this_version, read_entry, source_key, write_entry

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
        stored = bytearray(file.read_bytes())
        stored[stored.index(b"\x7fELF") + 80 if b"\x7fELF" in stored else len(stored) // 2] ^= 0xFF
        file.write_bytes(stored)
    assert run(3) == ("3", True)


def test_an_entry_that_is_changed_anywhere_or_misfiled_is_a_miss(tmp_path):
    path = tmp_path / "entry"
    assert read_entry(path) is None
    write_entry(path, b"machine code")
    assert read_entry(path) == b"machine code"
    stored = path.read_bytes()
    for place in range(len(stored)):
        flipped = stored[:place] + bytes([stored[place] ^ 1]) + stored[place + 1 :]
        for damaged in (flipped, stored[:place], stored + b"\0"):
            path.write_bytes(damaged)
            assert read_entry(path) is None
    (tmp_path / "other").write_bytes(stored)
    assert read_entry(tmp_path / "other") is None


def test_without_a_usable_home_the_cache_goes_to_the_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BALANCELAB_CACHE", str(tmp_path / "file/below"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cache_folder("runs").parents[1] == tmp_path
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "file"))
    assert cache_folder("runs") is None


def test_only_our_folders_that_are_long_out_of_use_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("BALANCELAB_CACHE", str(tmp_path))
    kept = {f"compiled-{source_key()}": 400, f"compiled-{'a' * 16}": 29, "compiled-thesis": 400}
    for name, days in (kept | {f"compiled-{'b' * 16}": 31}).items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel").touch()
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    in_use = folder_for_this_version("compiled")
    assert {file.parent.name for file in tmp_path.glob("*/kernel")} == kept.keys()
    assert in_use.stat().st_mtime > time.time() - 86_400


def test_a_windows_checkout_is_the_same_version(tmp_path, monkeypatch):
    monkeypatch.delenv("BALANCELAB_CACHE_KEY", raising=False)
    monkeypatch.setattr("sim.jit.cache.__file__", str(tmp_path / "sim/jit/cache.py"))
    (tmp_path / "sim").mkdir()

    def key(source):
        (tmp_path / "sim/rule.py").write_bytes(source)
        return source_key.__wrapped__()

    assert key(b"a = 1\nb = 2\n") == key(b"a = 1\r\nb = 2\r\n") != key(b"a = 1\nb = 3\n")
