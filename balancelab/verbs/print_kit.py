from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Unpack

from balancelab.kit.names import read_names
from balancelab.output import Folder, Place
from balancelab.running import Changes, Count, GameOrFile, Running, open_lab
from sim.effort import Effort
from sim.settings import Settings
from sim.settings_file import load_settings

if TYPE_CHECKING:
    from balancelab.kit.sheets import Kit

USUAL_FOLDER = "balancelab-kit"


@dataclass(frozen=True)
class PrintResult:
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
    settings, folder = load_settings(game, set or {}), Folder(out, force)
    by_seat = read_names(names or {}, settings.players)
    effort = Effort.if_given(games, precision)

    from balancelab.kit.sheets import PAPERS, SHEETS, file_name, make_kit
    from experiments.study import Study

    name = settings.game.name
    folder.check(file_name(name, sheet, paper) for sheet in SHEETS[name] for paper in PAPERS)
    with open_lab(running) as lab:
        kit, files = make_kit(Study(lab, settings, fixed_effort=effort), by_seat)
    written = list(map(str, folder.write(files)))
    return PrintResult(settings, lab.seed, str(folder.path), written, kit)
