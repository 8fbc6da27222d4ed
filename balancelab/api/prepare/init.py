"""The `init` verb."""

from dataclasses import dataclass, field
from typing import ClassVar

from balancelab.api.running import Changes, GameOrFile
from balancelab.output.files import Place, write_file
from balancelab.output.settings_files.fresh import settings_text
from sim.config.settings import Settings
from sim.config.settings_file import load_settings


@dataclass(frozen=True)
class InitResult:
    command: ClassVar[str] = "init"

    settings: Settings = field(repr=False)
    file: str


def init(
    game: GameOrFile, file: Place | None = None, *, set: Changes = None, force: bool = False
) -> InitResult:
    """Write a commented settings file with every key; by default GAME.toml."""
    settings = load_settings(game, set or {})
    path = write_file(file or f"{settings.game.name}.toml", settings_text(settings), force)
    return InitResult(settings, str(path))
