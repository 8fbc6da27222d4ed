"""Which rules a solver, a table or a fast path models. Rules fail closed.

Each lists the settings that it has taken into account. Any other, and so any that is added later,
must be at its default; otherwise the general path is taken, or the refusal names the setting.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.errors import BeyondSolverError


@dataclass(frozen=True, eq=False)
class Coverage:
    name: str  # as the subject of a sentence: "The duel solver"
    models: frozenset[str]  # at every value
    ignores: frozenset[str] = frozenset()  # these cannot change its answer
    partly: Mapping[str, Callable[[Any], bool]] = field(default_factory=dict)  # at these values

    def beyond(self, settings: Settings) -> list[str]:
        """The keys whose values it does not model."""
        keys = []
        for key, value in settings.given.items():
            plain = split_key(key)[1]
            if plain in self.models or plain in self.ignores:
                continue
            if value == settings.game.declared[plain].default:
                continue
            if plain not in self.partly or not self.partly[plain](value):
                keys.append(key)
        return keys

    def covers(self, settings: Settings) -> bool:
        return not self.beyond(settings)

    def require(self, settings: Settings) -> None:
        if keys := self.beyond(settings):
            rules = ", ".join(f"{key}={typed(settings.given[key])}" for key in keys)
            raise BeyondSolverError(f"{self.name} does not model {rules}.")
