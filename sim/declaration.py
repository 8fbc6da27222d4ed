"""How a game and its settings are declared.

Validation, `init`, the docs' tables, the list of guesses and the rule sheet all read these.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from sim.errors import InputError, did_you_mean, quoted
from sim.values import Kind, spoken, typed

if TYPE_CHECKING:
    from sim.settings import Settings

Origin = Literal["rule", "published", "assumed", "set", "measured", "limit"]


@dataclass(frozen=True, eq=False)
class Setting:
    key: str
    default: Any
    kind: Kind
    origin: Origin
    help: str
    plausible: tuple[Any, Any] | None = None  # of a guessed number
    personal: bool = False  # whether p1.KEY and all.KEY exist
    reading: bool = False  # a point that the designers' text leaves open
    # For the rule sheet: a sentence for each value, or a template that takes the value.
    wording: Mapping[Any, str] | str | None = None
    # Whether the setting plays any part, given the others.
    matters: Callable[["Settings"], bool] = lambda settings: True

    @property
    def unit(self) -> str:
        unit: str = getattr(getattr(self.kind, "kind", self.kind), "unit", "")
        return "" if unit == "share" else unit

    @property
    def in_words(self) -> str:
        """For a sentence: 'how much spins vary (spin.spread)'."""
        return f"{self.help.partition(' (')[0]} ({self.key})"

    @property
    def options(self) -> tuple[Any, ...]:
        return getattr(self.kind, "options", ())

    def read(self, given: Any, name: str) -> Any:
        """The value that `given` stands for; `name` is the key as the user wrote it."""
        try:
            return self.kind.read(given)
        except (ValueError, OverflowError):
            hint = did_you_mean(str(given).lower(), map(str, self.options))
            raise InputError(
                f"{name} cannot be {quoted(given)}: give {self.kind.wanted}.{hint}"
            ) from None

    def shown(self, value: Any) -> str:
        return typed(value) if value is None else f"{typed(value)} {self.unit}".strip()

    def sentence(self, value: Any) -> str | None:
        """What the rule sheet would say; None if this is nothing that a rule sheet states."""
        if isinstance(self.wording, str):
            return None if value is None else self.wording.format(spoken(value), value=value)
        return self.wording.get(value) if self.wording else None


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    turn: str  # the game's own word for one
    sections: Mapping[str, tuple[Setting, ...]] = field(repr=False)
    # Checks the settings against each other and returns the values that follow from them.
    complete: Callable[["Settings"], dict[str, Any]] = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to other machines by name."""
        return pkgutil.resolve_name, (f"sim.{self.name}.settings:{self.name.upper()}",)

    @cached_property
    def declared(self) -> dict[str, Setting]:
        return {setting.key: setting for group in self.sections.values() for setting in group}
