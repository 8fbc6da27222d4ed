"""Replacing several files as one step, and saying why a file cannot be written."""

import contextlib
import errno
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from sim.errors import InputError
from sim.files import write_draft


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure at `path` into a message with the remedy that fits it."""
    try:
        yield
    except OSError as error:
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 (never raises)
            remedy = "If it is open in another program, such as Excel, close it and run again"
        elif error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Make room there, or choose another place with --out"
        else:
            remedy = "Choose another place with --out"
        raise InputError(f"Cannot write {path}: {error.strerror or error}. {remedy}.") from None


def refuse_if_open(path: Path) -> None:
    """Windows will not move a file that a program holds open, even to its own name."""
    with writing(path), contextlib.suppress(FileNotFoundError):
        path.replace(path)


@contextlib.contextmanager
def one_writer_at_a_time() -> Iterator[None]:
    """Keeps two runs that end at once from each replacing half of a folder."""
    from filelock import FileLock

    from sim.jit.cache import cache_folder

    locks = cache_folder("locks")
    with FileLock(locks / "results") if locks else contextlib.nullcontext():
        yield


def replace_together(contents: Mapping[Path, bytes | None]) -> None:
    """Give every file its new content, or on any failure leave all as they were. None removes one.

    The old files all leave, last first, before a new one comes in. So even `kill -9` leaves no
    mixture, and the first file is there whenever another is.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            refuse_if_open(path)
            if content is not None:
                with writing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    drafts[path] = _beside(path, "part")
                    drafts[path].unlink(missing_ok=True)
                    write_draft(drafts[path], content, like=path)
        with contextlib.ExitStack() as undo:
            for path in reversed(list(contents)):
                if path.exists():
                    with writing(path):
                        _move(path.resolve(), _beside(path, "old"), undo)
            for path, draft in drafts.items():
                with writing(path):
                    _move(draft, path.resolve(), undo)
            undo.pop_all()
        for path in contents:
            _discard(_beside(path, "old"))
    finally:
        for draft in drafts.values():
            _discard(draft)


def _beside(path: Path, suffix: str) -> Path:
    """A hidden name that is the same in every run, so that the next clears up after a crash."""
    target = path.resolve()
    return target.with_name(
        f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}.{suffix}"
    )


def _move(source: Path, target: Path, undo: contextlib.ExitStack) -> None:
    def move_back() -> None:
        if not source.exists():
            target.replace(source)

    undo.callback(move_back)  # first, since Ctrl-C may come straight after the move
    source.replace(target)


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
