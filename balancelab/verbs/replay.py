from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from balancelab.running import Changes, GameOrFile, open_lab
from sim.declaration import Setting
from sim.effort import MAX_GAMES
from sim.settings import Settings
from sim.settings_file import load_settings
from sim.values import Whole

if TYPE_CHECKING:
    from experiments.lab import Lab
    from sim.countermand.replay import Replay as CountermandReplay
    from sim.durdle.replay import Replay as DurdleReplay

_NUMBER = Setting("game", 1, Whole(1, MAX_GAMES), "limit", "which game of the run")


@dataclass(frozen=True)
class ReplayResult:
    settings: Settings = field(repr=False)
    seed: int
    number: int
    told: "CountermandReplay | DurdleReplay"


def replay(
    game: GameOrFile, number: int | str = 1, *, set: Changes = None, seed: int | str | None = None
) -> ReplayResult:
    """Game `number`, counting from 1, of the run that has these settings and this seed."""
    settings, checked = load_settings(game, set or {}), _NUMBER.read(number, "--game")
    with open_lab({"seed": seed}) as lab:
        return replay_at(lab, settings, checked)


def replay_at(lab: "Lab", settings: Settings, number: int) -> ReplayResult:
    return ReplayResult(settings, lab.seed, number, lab.replay(settings, number - 1))
