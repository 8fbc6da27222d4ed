"""One game's files in the workbench's folder: its settings, their history, and moved thresholds."""

import hashlib
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

import tomlkit

from balancelab.output.settings_files import updated_text
from experiments.core.thresholds import Thresholds
from sim import FORMAT
from sim.config.declaration import Setting
from sim.config.settings import Game, Settings
from sim.config.settings_file import MAX_BYTES, load_settings, read_toml
from sim.config.values import word
from sim.errors import InputError, quoted
from sim.files import decode, read_bytes, read_text, write_atomically

MAX_UNDOS = 200
MAX_VERSIONS = 200
MAX_NAME = 60
BLANK = """\
# Your rules for {title}. The workbench and every balancelab command read this file.
# You may edit it, and your comments are kept.
format = {format}
game = "{name}"
"""

_VERSION_NAME = re.compile(rf"\w[\w ,.'()+&=!-]{{0,{MAX_NAME - 1}}}")


class ConflictError(InputError):
    """The settings file is no longer the one that the page showed."""


@dataclass(frozen=True)
class Saved:
    """The settings file at one moment. One that cannot be used has a `problem` and no settings."""

    content: bytes
    settings: Settings | None
    problem: str = ""

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:16]


class GameFolder:
    """Each change names the revision that its user has `seen`, and is refused if that is stale."""

    def __init__(self, root: Path, game: Game) -> None:
        self.root, self.game = root.resolve(), game
        self.lock = threading.RLock()
        self._saved: Saved | None = None

    def place(self, *parts: str) -> Path:
        """A path within the folder. A link that leads out of it is refused."""
        path = self.root.joinpath(*parts)
        if not path.resolve().is_relative_to(self.root):
            raise InputError(
                f"{path} leads out of the workbench's folder. Replace the link with a copy."
            )
        return path

    def files(self, *parts: str) -> dict[str, Path]:
        """What a subfolder holds, by name. A request picks among these, and never builds a path."""
        top = self.place(*parts)
        found = (path for path in sorted(top.glob("[!.]*")) if path.is_file())
        return {path.name: path for path in found if path.resolve().is_relative_to(self.root)}

    def write(self, path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)

    @property
    def path(self) -> Path:
        return self.place(f"{self.game.name}.toml")

    @property
    def blank(self) -> bytes:
        return BLANK.format(title=self.game.title, format=FORMAT, name=self.game.name).encode()

    def read(self) -> Saved:
        with self.lock:
            if not self.path.exists():
                self.write(self.path, self.blank)
            content = read_bytes(self.path, MAX_BYTES)
            if self._saved is None or self._saved.content != content:
                try:
                    self._saved = Saved(content, self.load(self.path))
                except InputError as error:
                    self._saved = Saved(content, None, str(error))
            return self._saved

    def load(self, path: Path) -> Settings:
        settings = load_settings(path)
        if settings.game is not self.game:
            raise InputError(f"{path} is for {settings.game.title}, not {self.game.title}.")
        return settings

    def change(self, seen: str, edit: Callable[[Settings], Settings], joins: bool = False) -> None:
        """Save what `edit` makes of the settings. One that `joins` the last is undone with it."""
        with self.lock:
            saved = self.read_unchanged(seen)
            if saved.settings is None:
                raise InputError(saved.problem)
            new = edit(saved.settings)
            if (new.stated, new.evidence) != (saved.settings.stated, saved.settings.evidence):
                old = decode(saved.content, self.path)
                self.replace(seen, updated_text(old, new, ()).encode(), joins)

    def replace(self, seen: str, content: bytes, joins: bool = False) -> None:
        with self.lock:
            before = self.read_unchanged(seen).content
            if content == before:
                return
            if not joins:
                self._push("undo", before)
            for undone in self.history("redo"):
                undone.unlink()
            self.write(self.path, content)

    def undo(self, seen: str) -> None:
        self._step(seen, "undo", "redo")

    def redo(self, seen: str) -> None:
        self._step(seen, "redo", "undo")

    def history(self, way: str) -> list[Path]:
        """The files that `undo` or `redo` would bring back, the next one last."""
        kept = self.files(".history", self.game.name, way).values()
        return [path for path in kept if path.stem.isdecimal()]

    def _step(self, seen: str, way: str, way_back: str) -> None:
        """Bring back the last file kept for `way`, and keep the present one for `way_back`."""
        with self.lock:
            now, steps = self.read_unchanged(seen), self.history(way)
            if not steps:
                raise InputError(f"There is nothing to {way}.")
            self._push(way_back, now.content)
            self.write(self.path, read_bytes(steps[-1], MAX_BYTES))
            steps[-1].unlink()

    def _push(self, way: str, content: bytes) -> None:
        steps = self.history(way)
        number = int(steps[-1].stem) + 1 if steps else 1
        self.write(self.place(".history", self.game.name, way, f"{number:09}.toml"), content)
        for oldest in steps[: 1 - MAX_UNDOS]:
            oldest.unlink()

    def read_unchanged(self, seen: str) -> Saved:
        """The file as it is now, which must be the revision that was `seen`."""
        saved = self.read()
        if saved.revision != seen:
            raise ConflictError(
                "Not saved: the settings were changed in another tab or on disk. The page now "
                "shows those. Look them over, then try again."
            )
        return saved

    def versions(self) -> dict[str, Path]:
        kept = self.files("versions", self.game.name).values()
        return {path.stem: path for path in kept if path.suffix == ".toml"}

    def version(self, name: str) -> Path:
        if name not in self.versions():
            raise InputError(f"There is no version named {quoted(name)}. Choose from the list.")
        return self.versions()[name]

    def keep_version(self, name: str, content: bytes) -> None:
        name = " ".join(name.split())
        if not _VERSION_NAME.fullmatch(name):
            raise InputError(
                f"Give a name of up to {MAX_NAME} letters, digits and spaces, such as "
                "Tuesday's playtest. It becomes a file's name."
            )
        with self.lock:
            taken = [other.casefold() for other in self.versions()]
            if name.casefold() in taken:
                raise InputError(f"There is already a version named {name}. Give another name.")
            if len(taken) >= MAX_VERSIONS:
                raise InputError(f"The limit is {MAX_VERSIONS} versions. Remove one first.")
            self.write(self.place("versions", self.game.name, f"{name}.toml"), content)

    def set_aside(self, path: Path) -> Path:
        """Take a file off the page without destroying it."""
        with self.lock:
            removed = self.place("removed")
            removed.mkdir(exist_ok=True)
            return path.rename(unused_name(removed / path.name))

    def bring_in(self, path: Path) -> None:
        """Keep a settings file as a version and open it, unless that was done before."""
        content = read_bytes(path, MAX_BYTES)
        known = [self.read().content, *(kept.read_bytes() for kept in self.versions().values())]
        if content not in known:
            version = self.place("versions", self.game.name, f"{path.stem}.toml")
            self.write(unused_name(version), content)
            self.replace(self.read().revision, content)


def unused_name(path: Path) -> Path:
    """`path`, or the same with a number if it is taken."""
    free, number = path, 1
    while free.exists() or free.is_symlink():
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    return free


DECLARED: dict[str, Setting] = {line.name: line.metadata["setting"] for line in fields(Thresholds)}
PREAMBLE = "# Give each of these to check, advise, compare or report as --threshold KEY=VALUE.\n"


def moved_lines(folder: GameFolder) -> dict[str, float]:
    """As a verb's `thresholds` takes them."""
    path = _path(folder)
    if not path.exists():
        return {}
    given = read_toml(path)
    try:
        lines = Thresholds.read(given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return {key: getattr(lines, key) for key in sorted(given)}


def move_line(folder: GameFolder, key: str, text: str, seen: str) -> None:
    """An empty `text` puts the line back. `seen` is the value that the page was showing."""
    moved = DECLARED[key].read(text, "This") if text else None
    path = _path(folder)
    with folder.lock:
        if str(moved_lines(folder).get(key, "")) != seen:
            raise ConflictError(
                "Not saved: this was changed in another tab or on disk. Press Esc to see how."
            )
        document = tomlkit.parse(read_text(path, MAX_BYTES) if path.exists() else PREAMBLE)
        name = next((name for name in document if word(name) == key), key)  # as the file spells it
        if moved is None:
            document.pop(name, None)
        else:
            document[name] = moved
        folder.write(path, tomlkit.dumps(document).encode())


def _path(folder: GameFolder) -> Path:
    return folder.place(f"{folder.game.name}-thresholds.toml")
