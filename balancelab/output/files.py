"""Writing results: all or nothing, and never over a file of the user's own."""

import contextlib
import csv
import errno
import hashlib
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path

from sim.errors import InputError, Remedy
from sim.files import user_path, write_atomically, write_draft

# Lists what the lab wrote in a folder, so that it can tell those files from the user's.
MANIFEST = ".balancelab-files"

Place = str | os.PathLike[str]

_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())

# A spreadsheet takes these for a formula, for a date or time (1-5, 3 / 4), or for one number (1,2).
_NOT_LEFT_AS_TEXT = re.compile(
    r"[=+\-@].*|\d[\d.]*(\s*[-/:]\s*[\d.]+)+|\d+,\d+|\d+(,\d{3})+", re.DOTALL
)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure at `path` into a message with the remedy that fits it."""
    try:
        yield
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}."
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise InputError(
                f"{cause} If it is open in another program, such as Excel, close it and run again."
            ) from None
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause += " Make room there, if you can."
        raise InputError(cause, remedy=Remedy("elsewhere")) from None


@contextlib.contextmanager
def protecting(inputs: Iterable[Place]) -> Iterator[None]:
    """Within this block no result may replace one of `inputs`, even by force."""
    token = _inputs.set((*_inputs.get(), *map(user_path, inputs)))
    try:
        yield
    finally:
        _inputs.reset(token)


def check_file(place: Place, force: bool = False) -> Path:
    """Refuse now, before any long work, what `write_file` would refuse after it."""
    path = user_path(place)
    with writing(path):
        if path.exists():
            _check_replaceable(path)
            if not force:
                raise _in_the_way(path, "already exists")
        _check_room(path.parent)
    return path


def write_file(place: Place, content: str | bytes, force: bool = False) -> Path:
    path = check_file(place, force)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _encoded(content))
    return path


def write_files(files: Mapping[Path, str | bytes], force: bool = False) -> list[Path]:
    """Like `write_file`, for files that belong together: all are written, or none."""
    with one_writer_at_a_time():
        contents = {check_file(path, force): _encoded(content) for path, content in files.items()}
        replace_together(contents)
    return list(contents)


class Folder:
    """A folder of results. Files that the lab wrote there, and nobody has edited, are replaced.

    `owns` has glob patterns for this kind of result, such as "charts/*". What an earlier run
    wrote there, and this one does not, is removed, since it may be of other rules.
    """

    def __init__(self, place: Place, force: bool = False, owns: Sequence[str] = ()) -> None:
        self.path, self.force, self.owns = user_path(place), force, owns

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse now, before any long work, what `write` would refuse after it."""
        with writing(self.path), one_writer_at_a_time():
            self._check(names)

    def write(self, files: Mapping[str, str | bytes]) -> list[Path]:
        """`files` has each one's content, by its path within the folder."""
        contents = {name: _encoded(content) for name, content in files.items()}
        with writing(self.path), one_writer_at_a_time():
            self._check(contents)
            stale = self._earlier() - contents.keys()
            listed = {
                (name, digest)
                for name, digest in self._listed()
                if name not in contents and name not in stale
            }
            listed |= {(name, _digest(content)) for name, content in contents.items()}
            manifest = "".join(f"{digest}  {name}\n" for name, digest in sorted(listed))
            changes = {MANIFEST: manifest.encode(), **contents, **dict.fromkeys(stale)}
            replace_together({self.path / name: content for name, content in changes.items()})
        return [self.path / name for name in files]

    def _check(self, names: Iterable[str]) -> None:
        _check_room(self.path)
        listed = self._listed()
        for name in sorted({*names, *self._earlier()}):
            path = self.path / name
            with writing(path):
                if not path.exists():
                    continue
                _check_replaceable(path)
                if not self.force and (name, _digest(path.read_bytes())) not in listed:
                    raise _in_the_way(path, "was not written by balancelab, or was edited since")

    def _listed(self) -> set[tuple[str, str]]:
        """The name and digest of each file that the lab has written here."""
        manifest = self.path / MANIFEST
        text = manifest.read_text("utf-8", "replace") if manifest.exists() else ""
        lines = (line.partition("  ") for line in text.splitlines())
        return {(name, digest) for digest, _, name in lines if name}

    def _earlier(self) -> set[str]:
        """The files of an earlier result of this kind."""
        there = (path for pattern in self.owns for path in self.path.glob(pattern))
        names = {path.relative_to(self.path).as_posix() for path in there}
        return names & {name for name, _ in self._listed()}


def _check_replaceable(path: Path) -> None:
    """The refusals that --force does not lift."""
    if not path.is_file():
        raise InputError(f"{path} is not a plain file. Give a file's name.")
    for given in _inputs.get():
        with contextlib.suppress(OSError):  # a missing input is refused where it is read
            if path.samefile(given):
                raise InputError(
                    f"{path} is an input of this run, and the result would replace it. "
                    "Give --out another name."
                )
    refuse_if_open(path)


def _check_room(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(
            f"{nearest} is a file, and a folder is needed.", remedy=Remedy("elsewhere")
        )
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {nearest}.", remedy=Remedy("elsewhere"))


def _in_the_way(path: Path, why: str) -> InputError:
    return InputError(f"{path} {why}.", remedy=Remedy("overwrite"))


def _digest(content: bytes) -> str:
    # git may change line endings, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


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


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text stays text: an apostrophe leads what a spreadsheet would convert or run."""

    def inert(item: object) -> object:
        if isinstance(item, str) and _NOT_LEFT_AS_TEXT.fullmatch(item.strip()):
            return f"'{item}"
        return item

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
