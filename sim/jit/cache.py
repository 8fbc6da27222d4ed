"""Where compiled code and saved work are kept between runs."""

import contextlib
import getpass
import hashlib
import os
import re
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path

import platformdirs

from sim.files import write_atomically

KEEP_DAYS = 30  # since it was last used
CHECKSUM_BYTES = 32


@cache
def source_key() -> str:
    """Changes whenever a rule, a kernel or a built-in strategy does."""
    if pinned := os.environ.get("BALANCELAB_CACHE_KEY"):
        return pinned
    digest = hashlib.sha256()
    top = Path(__file__).parents[2]
    for source in sorted([*top.glob("sim/**/*.py"), *top.glob("strategies/**/*.py")]):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))  # as git may on Windows
    return digest.hexdigest()[:16]


def cache_folder(name: str) -> Path | None:
    """A writable folder of this user's own; None if the machine has no such place."""
    chosen = os.environ.get("BALANCELAB_CACHE")
    places = (
        lambda: Path(chosen or platformdirs.user_cache_dir("balancelab")),
        lambda: Path(tempfile.gettempdir(), f"balancelab-{_user()}"),
    )
    for place in places:
        with contextlib.suppress(OSError, RuntimeError):
            top = place()
            top.mkdir(mode=0o700, parents=True, exist_ok=True)
            # What is found here gets run, so it must not be somebody else's.
            if hasattr(os, "getuid") and top.stat().st_uid != os.getuid():
                continue
            (top / name).mkdir(exist_ok=True)
            if os.access(top / name, os.W_OK):
                return top / name
    return None


def folder_for_this_version(kind: str) -> Path | None:
    """A `cache_folder` for what these sources alone can use. Those long out of use are removed."""
    folder = cache_folder(f"{kind}-{source_key()}")
    if folder:
        with contextlib.suppress(OSError):
            os.utime(folder)  # tells other versions that it is in use
        _remove_unused(folder.parent, kind)
    return folder


def read_entry(path: Path) -> bytes | None:
    """None if it is missing or damaged in any way. Damaged machine code would load, then crash."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    content, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def write_entry(path: Path, content: bytes) -> None:
    """On a full disk the entry is not kept, and the run goes on."""
    with contextlib.suppress(OSError):
        write_atomically(path, content + _checksum(path, content))


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name too, so one entry cannot pass for another."""
    return hashlib.sha256(path.name.encode() + content).digest()


@cache
def _remove_unused(top: Path, kind: str) -> None:
    # The name must be exactly ours, since the user may have chosen a folder that holds more.
    for folder in top.glob(f"{kind}-*"):
        with contextlib.suppress(OSError):
            ours = re.fullmatch(f"{kind}-[0-9a-f]{{16}}", folder.name)
            if ours and folder.stat().st_mtime < time.time() - KEEP_DAYS * 86_400:
                shutil.rmtree(folder)


def _user() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
