"""JSON back into the dataclasses that it was made from, checked against their annotations."""

import dataclasses
import types
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

LARGEST = 1e100  # leaves room for a chart's arithmetic
_PLAIN = {str: "text", int: "a whole number", bool: "true or false", type(None): "null"}

T = TypeVar("T")


class ShapeError(ValueError):
    def __init__(self, where: str, wanted: str) -> None:
        super().__init__(f"{where.lstrip('.')[-120:] or 'the whole'} should be {wanted}")
        self.depth = len(where)


def rebuild(kind: type[T], data: Any, where: str = "") -> T:
    """Fields that `kind` does not have are passed over."""
    built: T = _read(kind, data, where)
    return built


def _read(kind: Any, data: Any, where: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return _one_of(parts, data, where)
    if origin is Literal:
        _need(data in parts, where, " or ".join(parts))
    elif origin is list:
        _need(isinstance(data, list), where, "a list")
        return [_read(parts[0], item, f"{where}[{n}]") for n, item in enumerate(data)]
    elif origin is tuple:
        _need(isinstance(data, list) and len(data) == len(parts), where, f"{len(parts)} values")
        return tuple(_read(part, item, where) for part, item in zip(parts, data, strict=True))
    elif origin is dict:
        _need(isinstance(data, dict), where, "an object")
        return {key: _read(parts[1], item, f"{where}.{key}") for key, item in data.items()}
    elif dataclasses.is_dataclass(kind):
        return _dataclass(kind, data, where)
    elif kind is float:
        _need(isinstance(data, int | float) and abs(data) < LARGEST, where, "a number")
    elif kind is not Any:
        _need(isinstance(data, kind), where, _PLAIN[kind])
    return data


def _one_of(kinds: tuple[Any, ...], data: Any, where: str) -> Any:
    errors = []
    for kind in kinds:
        try:
            return _read(kind, data, where)
        except ShapeError as error:
            errors.append(error)
    raise max(errors, key=lambda error: error.depth)  # the reading that got furthest


def _dataclass(kind: Any, data: Any, where: str) -> Any:
    _need(isinstance(data, dict), where, "an object")
    values = {}
    for name, annotation, required in _fields(kind):
        if name in data:
            values[name] = _read(annotation, data[name], f"{where}.{name}")
        else:
            _need(not required, where, f"an object with {name!r}")
    return kind(**values)


@cache
def _fields(kind: Any) -> list[tuple[str, Any, bool]]:
    hints = get_type_hints(kind)
    return [
        (field.name, hints[field.name], field.default is field.default_factory)  # both MISSING
        for field in dataclasses.fields(kind)
    ]


def _need(holds: bool, where: str, wanted: str) -> None:
    if not holds:
        raise ShapeError(where, wanted)
