"""Results as the JSON of docs/commands.md."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from sim import FORMAT, VERSION
from sim.config.settings import Settings, plain_value

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Json = dict[str, Any]  # an object, as `json` reads and writes it

# A field with one of these names is opened up, and its own fields stand in its place.
_MERGED = ("result", "told")


class VerbResult(Protocol):
    """What a verb returns: a dataclass that names the command it answers."""

    command: ClassVar[str]


def to_json(result: VerbResult) -> Json:
    """The object that `--json` prints for a result of any verb."""
    head = {"format": FORMAT, "version": VERSION, "command": result.command}
    settings = getattr(result, "settings", None)
    if not isinstance(settings, Settings):
        return head | plain(result)
    origins = {key: setting.origin for key, setting in settings.game.declared.items()}
    origins |= {key: settings.origin(key) for key in settings.stated}
    tail = {"settings": settings.flat(), "origins": origins}
    return head | {"game": settings.game.name} | plain(result) | tail


def dumps(data: object) -> str:
    return json.dumps(data, allow_nan=False, indent=1)


def plain(value: object) -> Any:
    """Any part of a result as strict JSON values. Optional fields that are None are left out."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _fields(value)
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return plain_value(value)


def _fields(value: "DataclassInstance") -> Json:
    data: Json = {}
    for field in dataclasses.fields(value):
        item = getattr(value, field.name)
        if isinstance(item, Settings) or (item is None and field.default is None):
            continue
        if field.name in _MERGED and dataclasses.is_dataclass(item):
            data |= plain(item)
        else:
            data[field.name] = plain(item)
    return data
