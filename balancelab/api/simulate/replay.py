"""The `replay` verb."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from balancelab.api.running import Changes, GameOrFile, open_session
from sim.config.declaration import Setting
from sim.config.effort import MAX_GAMES
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.config.values import Whole

if TYPE_CHECKING:
    from experiments.core.session import Session
    from sim.countermand.replay import Replay as CountermandReplay
    from sim.durdle.replay import Replay as DurdleReplay

_NUMBER = Setting("game", 1, Whole(1, MAX_GAMES), "limit", "which game of the run")


@dataclass(frozen=True)
class ReplayResult:
    command: ClassVar[str] = "replay"

    settings: Settings = field(repr=False)
    seed: int
    number: int
    told: "CountermandReplay | DurdleReplay"


def replay(
    game: GameOrFile, number: int | str = 1, *, set: Changes = None, seed: int | str | None = None
) -> ReplayResult:
    """Game `number`, counting from 1, of the run that has these settings and this seed."""
    settings, checked = load_settings(game, set or {}), _NUMBER.read(number, "--game")
    with open_session({"seed": seed}) as session:
        return replay_at(session, settings, checked)


def replay_at(session: "Session", settings: Settings, number: int) -> ReplayResult:
    return ReplayResult(settings, session.seed, number, session.replay(settings, number - 1))
