"""The thresholds that a designer has moved, in a file beside the game's settings."""

from dataclasses import fields
from pathlib import Path

import tomlkit

from balancelab.workbench.folder import ConflictError, GameFolder
from experiments.core.thresholds import Thresholds
from sim.config.declaration import Setting
from sim.config.settings_file import MAX_BYTES, read_toml
from sim.config.values import word
from sim.errors import InputError
from sim.reading import read_text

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
