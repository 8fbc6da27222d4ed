"""How a setting is declared.

Validation, `init`, the docs' tables, the list of guesses and the workbench all read these.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from sim.config.values import ExplainedError, Kind, typed
from sim.errors import InputError, did_you_mean, quoted

if TYPE_CHECKING:
    from sim.config.settings import Settings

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
    label: str = ""  # for a form; by default, the start of its help
    option_labels: Mapping[Any, str] = field(default_factory=dict)  # where the name will not do
    idea: str = ""  # a formula to show as an example
    # Whether the setting plays any part, given the others.
    matters: Callable[["Settings"], bool] = lambda settings: True

    def __post_init__(self) -> None:
        start = re.split(r" \(|;", self.help)[0]
        object.__setattr__(self, "label", self.label or start[:1].upper() + start[1:])

    @property
    def unit(self) -> str:
        unit: str = getattr(getattr(self.kind, "kind", self.kind), "unit", "")
        return "" if unit == "share" else unit

    @property
    def options(self) -> tuple[Any, ...]:
        return getattr(self.kind, "options", ())

    @property
    def bare_kind(self) -> Kind:
        """The kind without its 'or none' and 'or a formula'."""
        kind = self.kind
        while hasattr(kind, "kind"):
            kind = kind.kind
        return kind

    def read(self, given: object, name: str) -> Any:
        """The value that `given` stands for; `name` is the key as the user wrote it."""
        try:
            return self.kind.read(given)
        except ExplainedError as error:
            raise InputError(f"{name} cannot be {quoted(given)}: {error}") from None
        except (ValueError, OverflowError):
            hint = did_you_mean(str(given).lower(), map(str, self.options))
            wanted = self.kind.wanted
            raise InputError(f"{name} cannot be {quoted(given)}: give {wanted}.{hint}") from None

    def shown(self, value: object) -> str:
        return typed(value) if value is None else f"{typed(value)} {self.unit}".strip()

    def option_label(self, option: object) -> str:
        if isinstance(option, bool):
            return "Yes" if option else "No"
        return self.option_labels.get(option) or typed(option).replace("_", " ").capitalize()
