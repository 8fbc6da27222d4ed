"""One game's files in the workbench's folder: settings, history, versions and records."""

import hashlib
import json
import re
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import tomlkit

from balancelab.output.serialise import Json, dumps
from balancelab.output.settings_files import updated_text
from experiments.core.thresholds import Thresholds
from sim import FORMAT
from sim.config.settings import Game, Settings
from sim.config.settings_file import MAX_BYTES, load_settings, read_toml
from sim.config.values import word
from sim.errors import InputError, quoted
from sim.files import decode, read_bytes, read_text, write_atomically

MAX_UNDOS = 200
MAX_VERSIONS = 200
MAX_NAME = 60
MAX_RECORD_BYTES = 50_000_000
VERSIONS, MEASUREMENTS, REMOVED, RECORDS = "versions", "measurements", "removed", "records"
BLANK = """\
# Your rules for {title}. The workbench and every balancelab command read this file.
# You may edit it, and your comments are kept.
format = {format}
game = "{name}"
"""
BLANK_THRESHOLDS = "# Give these to check, advise, compare or report as --threshold KEY=VALUE.\n"

_NOT_IN_A_FILE_NAME = re.compile(r'[%<>:"/\\|?*]|^\.')  # written as in a web address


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

    def history(self, way: str) -> list[Path]:
        """The files that undo or redo would bring back, the next one last."""
        kept = self.files(".history", self.game.name, way).values()
        return [path for path in kept if path.stem.isdecimal()]

    def step(self, seen: str, way: str) -> None:
        """`way` is undo or redo. The present file is kept for the other way."""
        with self.lock:
            now, steps = self.read_unchanged(seen), self.history(way)
            if not steps:
                raise InputError(f"There is nothing to {way}.")
            self._push("redo" if way == "undo" else "undo", now.content)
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
        return _by_version_name(self.files(VERSIONS, self.game.name))

    def version(self, name: str) -> Path:
        if name not in self.versions():
            raise InputError(f"There is no version named {quoted(name)}. Choose from the list.")
        return self.versions()[name]

    def keep_version(self, name: str, content: bytes) -> None:
        name = unicodedata.normalize("NFC", " ".join(name.split()))
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise InputError(
                f"Give a name of up to {MAX_NAME} characters, such as Tuesday's playtest."
            )
        stem = _NOT_IN_A_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", name)
        with self.lock:
            taken = [other.casefold() for other in self.versions()]
            if name.casefold() in taken:
                raise InputError(f"There is already a version named {name}. Give another name.")
            if len(taken) >= MAX_VERSIONS:
                raise InputError(f"The limit is {MAX_VERSIONS} versions. Remove one first.")
            self.write(self.place(VERSIONS, self.game.name, f"{stem}.toml"), content)

    def bring_in(self, path: Path) -> None:
        """Keep a settings file as a version and open it, unless that was done before."""
        content = read_bytes(path, MAX_BYTES)
        known = [self.read().content, *(kept.read_bytes() for kept in self.versions().values())]
        if content not in known:
            version = self.place(VERSIONS, self.game.name, f"{path.stem}.toml")
            self.write(unused_name(version), content)
            self.replace(self.read().revision, content)

    def remove(self, path: Path) -> None:
        """Take a version or a file of measurements off the page, without destroying it."""
        self._move(path, self.place(REMOVED, *path.relative_to(self.root).parts))

    def removed(self, kind: str) -> dict[str, Path]:
        """The VERSIONS or MEASUREMENTS that can be brought back, by name.

        A file that lies in `removed` itself is of either game, so both offer it.
        """
        loose = self.files(REMOVED).items()
        found = {name: path for name, path in loose if name.endswith(".toml") == (kind == VERSIONS)}
        found |= self.files(REMOVED, kind, self.game.name)
        return _by_version_name(found) if kind == VERSIONS else found

    def bring_back(self, kind: str, name: str) -> Path:
        path = self.removed(kind).get(name)
        if path is None:
            raise InputError(f"{quoted(name)} is not among what was removed. Choose from the list.")
        if kind == VERSIONS and path.parent == self.place(REMOVED):
            self.load(path)  # refuses the other game's
        return self._move(path, self.place(kind, self.game.name, path.name))

    def _move(self, path: Path, to: Path) -> Path:
        with self.lock:
            to.parent.mkdir(parents=True, exist_ok=True)
            return path.rename(unused_name(to))

    def recall(self, name: str) -> Json:
        """A record of what a page held, such as the last check. Empty if there is none."""
        path = self.place(RECORDS, self.game.name, f"{name}.json")
        if not path.exists():
            return {}
        try:
            record = json.loads(read_bytes(path, MAX_RECORD_BYTES))
            stored = record.pop("format")
        except (ValueError, RecursionError, TypeError, AttributeError, KeyError):
            raise InputError(f"{path} is damaged. Delete it, then reload this page.") from None
        if stored != FORMAT:
            raise InputError(f"{path} has format {quoted(stored)}. Upgrade balancelab to open it.")
        return record

    def remember(self, name: str, **parts: object) -> None:
        """Set these parts of a record, and keep its others."""
        with self.lock:
            record = {"format": FORMAT} | self.recall(name) | parts
            self.write(self.place(RECORDS, self.game.name, f"{name}.json"), dumps(record).encode())

    @property
    def _thresholds_path(self) -> Path:
        return self.place(f"{self.game.name}-thresholds.toml")

    def thresholds(self) -> dict[str, float]:
        """Those that the user has moved, as a verb's `thresholds` takes them."""
        path = self._thresholds_path
        given = read_toml(path) if path.exists() else {}
        try:
            thresholds = Thresholds.read(given)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return {key: getattr(thresholds, key) for key in sorted(given)}

    def move_threshold(self, key: str, value: float | None, seen: str) -> None:
        """None puts it back. `seen` is the value that the page was showing."""
        path = self._thresholds_path
        with self.lock:
            if str(self.thresholds().get(key, "")) != seen:
                raise ConflictError(
                    "Not saved: this was changed in another tab or on disk. Press Esc to see how."
                )
            text = read_text(path, MAX_BYTES) if path.exists() else BLANK_THRESHOLDS
            document = tomlkit.parse(text)
            spellings = {word(name): name for name in document}
            document[spellings.get("format", "format")] = FORMAT
            if value is None:
                document.pop(spellings.get(key, key), None)
            else:
                document[spellings.get(key, key)] = value
            self.write(path, tomlkit.dumps(document).encode())


def _by_version_name(files: dict[str, Path]) -> dict[str, Path]:
    return {unquote(path.stem): path for path in files.values() if path.suffix == ".toml"}


def unused_name(path: Path) -> Path:
    """`path`, or the same with a number if it is taken."""
    free, number = path, 1
    while free.exists() or free.is_symlink():
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    return free
