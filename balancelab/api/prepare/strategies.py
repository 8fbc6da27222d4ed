"""The `list_strategies` verb, which is the command `strategies`."""

import inspect
from dataclasses import dataclass
from typing import ClassVar

from balancelab.api.running import GameOrFile
from sim.config.settings_file import load_settings
from sim.config.values import typed
from sim.games import GAMES


@dataclass(frozen=True)
class ListedStrategy:
    game: str
    name: str
    example: str  # as a `strategy` setting, with its usual values
    description: str


@dataclass(frozen=True)
class StrategiesResult:
    command: ClassVar[str] = "strategies"

    strategies: list[ListedStrategy]


def list_strategies(game: GameOrFile | None = None) -> StrategiesResult:
    """The built-in strategies of one game, or of both."""
    games = [load_settings(game).game.name] if game else list(GAMES)

    from strategies.catalogue import BUILT_IN, built_in

    listed = []
    for each in games:
        for name in BUILT_IN[each]:
            kind = built_in(each, name)
            values = [getattr(kind, key, None) for key in kind.parameters]
            usual = f"{name}:{','.join(typed(v) for v in values if v is not None)}".rstrip(":")
            description = " ".join((inspect.getdoc(kind) or "").split("\n\n")[0].split())
            listed.append(ListedStrategy(each, name, getattr(kind, "example", usual), description))
    return StrategiesResult(listed)
