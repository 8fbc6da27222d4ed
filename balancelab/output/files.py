"""Writing results: atomically, and never over a file of the user's own."""

import contextlib
import csv
import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sim.errors import InputError
from sim.files import write_atomically

# Lists what the lab wrote in a folder, so that it can tell those files from the user's.
MANIFEST = ".balancelab-files"

Place = str | os.PathLike[str]


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Make room there, or choose another place "
            "with --out."
        ) from None


def _check_room(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and a folder is needed. Choose another with --out.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {nearest}. Choose another place with --out.")


def _refuse(path: Path, why: str) -> InputError:
    return InputError(f"{path} {why}. Choose another name, or add --force to replace it.")


def check_file(place: Place, force: bool = False) -> Path:
    """Refuse now, before any long work, what `write_file` would refuse after it."""
    path = Path(place).expanduser()
    with _writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a plain file. Give a file's name.")
        if path.exists() and not force:
            raise _refuse(path, "already exists")
        _check_room(path.parent)
    return path


def write_file(place: Place, content: str | bytes, force: bool = False) -> Path:
    path = check_file(place, force)
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _encoded(content))
    return path


class Folder:
    """A folder of results. Files that the lab wrote there, and nobody has edited, are replaced."""

    def __init__(self, place: Place, force: bool = False) -> None:
        self.path, self.force = Path(place).expanduser(), force

    def check(self, names: Iterable[str] = (), with_listed: bool = False) -> None:
        """Refuse now, before any long work, what `write` would refuse after it."""
        with _writing(self.path):
            _check_room(self.path)
            ours = self._listed()
            listed = [line.partition("  ")[2] for line in ours] if with_listed else []
            for name in (*names, *listed):
                path = self.path / name
                if path.exists() and not self.force and self._line(name) not in ours:
                    raise _refuse(path, "was not written by balancelab, or was edited since")

    def write(self, files: Mapping[str, str | bytes]) -> list[Path]:
        """`files` has each one's content, by its path within the folder."""
        self.check(files)
        contents = {name: _encoded(content) for name, content in files.items()}
        with _writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            # Listed before they are written, so that a run killed part-way can be run again.
            with (self.path / MANIFEST).open("a", encoding="utf-8") as manifest:
                manifest.writelines(f"\n{_line(name, body)}" for name, body in contents.items())
            for name, content in contents.items():
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.path / name, content)
            listed = self._listed()
            stale = {line for line in listed if line.partition("  ")[2] in contents}
            kept = listed - stale | {_line(name, body) for name, body in contents.items()}
            # Another run may have replaced one of these files meanwhile.
            kept |= listed & {self._line(name) for name in contents}
            lines = sorted(kept, key=lambda line: line.partition("  ")[::-1])
            write_atomically(self.path / MANIFEST, "".join(f"{x}\n" for x in lines).encode())
        return [self.path / name for name in files]

    def _listed(self) -> set[str]:
        manifest = self.path / MANIFEST
        text = manifest.read_text("utf-8", "replace") if manifest.exists() else ""
        return set(filter(None, text.splitlines()))

    def _line(self, name: str) -> str:
        return _line(name, (self.path / name).read_bytes())


def _line(name: str, content: bytes) -> str:
    # git may change line endings, which is no edit.
    digest = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
    return f"{digest}  {name}"


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text stays text: a spreadsheet would run a cell that begins like a formula."""

    def inert(item: object) -> object:
        formula = isinstance(item, str) and item.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{item}" if formula else item

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
