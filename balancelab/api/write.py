"""The verbs that write files to edit or to print: init and print_kit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.files import Folder, Place, write_file
from balancelab.output.kit.names import read_names
from balancelab.output.settings_files import settings_text
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.config.wording import refuse_stale_sentences

if TYPE_CHECKING:
    from balancelab.output.kit.sheets import Kit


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


USUAL_FOLDER = "balancelab-kit"


@dataclass(frozen=True)
class PrintResult:
    command: ClassVar[str] = "print"

    settings: Settings = field(repr=False)
    seed: int
    folder: str
    files: list[str]
    kit: "Kit"


def print_kit(
    game: GameOrFile,
    *,
    out: Place = USUAL_FOLDER,
    names: Mapping[str, str] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    force: bool = False,
    **running: Unpack[Running],
) -> PrintResult:
    """Write a game's sheets as PDF files, in A4 and Letter. `names` is like {"p1": "Sam"}."""
    settings = load_settings(game, set or {})
    refuse_stale_sentences(settings)
    folder = Folder(out, force, owns=[f"*/{settings.game.name}-*"])
    by_seat = read_names(names or {}, settings.players)
    effort = Effort.if_given(games, precision)

    from balancelab.output.kit.sheets import SHEETS, file_names, make_kit
    from experiments.core.session import Study

    name = settings.game.name
    folder.check(file for sheet in SHEETS[name] for file in file_names(name, sheet))
    with open_session(running) as session:
        kit, files = make_kit(Study(session, settings, fixed_effort=effort), by_seat)
    written = list(map(str, folder.write(files)))
    return PrintResult(settings, session.seed, str(folder.path), written, kit)
