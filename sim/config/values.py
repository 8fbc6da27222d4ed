"""Kinds of setting value, read as people type them: 48in, 15%, 1-5, yes.

Each kind's `read` raises ValueError, and its `wanted` says what would work.
"""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol, TypeGuard

NOTHING = ("none", "null", "off", "auto")
UNITS: dict[str, dict[str, float]] = {
    "cm": {"cm": 1, "mm": 0.1, "m": 100, "ft": 30.48, "feet": 30.48, "'": 30.48}
    | dict.fromkeys(("in", "inch", "inches", '"'), 2.54),
    "s": {"ms": 0.001, "min": 60} | dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    "mm": {"mm": 1, "cm": 10, "in": 25.4},
    "share": {"%": 0.01},
    "": {"x": 1},
}
DASH = "[-\N{EN DASH}\N{EM DASH}]"
_QUANTITY = re.compile(r"([-+]?(?:\d[\d_]*[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(\D*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_FEET_AND_INCHES = re.compile(r"(\d)\s*(?:'|ft)\s*(\d\d?(?:\.\d+)?)\s*(?:\"|in)?")
_SPAN = re.compile(rf"(\d{{1,9}})(?:{DASH}|\.\.)(\d{{1,9}})")


class ExplainedError(ValueError):
    """A refusal by a kind that can say more than its `wanted`. The text ends a sentence."""


class Kind(Protocol):
    @property
    def wanted(self) -> str: ...

    def read(self, given: object) -> Any: ...


def word(given: object) -> str:
    """Text without the differences that carry no meaning: case, padding, - or space for _."""
    return re.sub(r"[\s-]+", "_", str(given).strip().lower())


def quantity(given: object, unit: str = "") -> float:
    """A finite number in `unit`, from a number or from text such as '48in'."""
    text = str(given).strip().lower()
    if unit == "cm" and (parts := _FEET_AND_INCHES.fullmatch(text)):
        return round((12 * int(parts[1]) + float(parts[2])) * 2.54, 9)
    parts = _QUANTITY.fullmatch(text) if len(text) < 100 else None
    # 1,200 is 1200 to some people and 1.2 to others.
    if not parts or _THOUSANDS.fullmatch(parts[1]) or (parts[2] and parts[2] not in UNITS[unit]):
        raise ValueError
    number = float(parts[1].replace(",", "."))
    if not math.isfinite(number):
        raise ValueError
    return round(number * UNITS[unit][parts[2]], 9) if parts[2] else number


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    unit: str = ""

    @property
    def wanted(self) -> str:
        unit = {"share": " (or a percentage)", "": ""}.get(self.unit, f" {self.unit}")
        return f"a number from {self.low:g} to {self.high:g}{unit}"

    def read(self, given: object) -> float:
        number = quantity(given, self.unit)
        if not self.low <= number <= self.high:
            raise ValueError
        return number


@dataclass(frozen=True)
class Whole:
    low: int
    high: int

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def read(self, given: object) -> int:
        text = str(given).strip()
        if _THOUSANDS.fullmatch(text):
            text = text.replace(",", "")
        if re.fullmatch(r"[1-9]\d{0,2}\.000", text):  # a thousand in much of Europe
            raise ValueError
        if text.lower().endswith("x"):  # 2x is twice something, and no count
            raise ValueError
        number = int(text) if text.isdecimal() else quantity(text)
        if number != int(number) or not self.low <= number <= self.high:
            raise ValueError
        return int(number)


@dataclass(frozen=True)
class OrNone:
    kind: Kind
    name: str = "none"

    @property
    def wanted(self) -> str:
        return f"{self.kind.wanted}, or {self.name}"

    def read(self, given: object) -> Any:
        if isinstance(given, str | None) and word(given) in (*NOTHING, self.name):
            return None
        return self.kind.read(given)


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]

    @property
    def wanted(self) -> str:
        return f"{', '.join(self.options[:-1])} or {self.options[-1]}"

    def read(self, given: object) -> str:
        choice = word(given).replace("neighbor", "neighbour")
        if choice not in self.options:
            raise ValueError
        return choice


@dataclass(frozen=True)
class Flag:
    wanted = "true or false"
    options = (False, True)

    def read(self, given: object) -> bool:
        if word(given) in ("true", "yes", "y", "on", "1"):
            return True
        if word(given) in ("false", "no", "n", "off", "0"):
            return False
        raise ValueError


@dataclass(frozen=True)
class PrintedNumbers:
    """Different whole numbers, such as 1-5 or 2,4,6."""

    highest: int
    most: int

    @property
    def wanted(self) -> str:
        return (
            f"1 to {self.most} different whole numbers from 1 to {self.highest:,}, "
            "written like 1-5 or 2,4,6"
        )

    def read(self, given: object) -> tuple[int, ...]:
        text = ",".join(map(str, _items(given))) if _is_list(given) else str(given)
        text = re.sub(rf"\s*({DASH}|\.\.|to)\s*", "-", text.strip("[]() ").lower()[:5000])
        numbers: list[int] = []
        for part in filter(None, re.split(r"[,;\s]+", text)):
            span = _SPAN.fullmatch(part)
            first, last = map(Whole(1, self.highest).read, span.groups() if span else [part] * 2)
            if first > last or len(numbers) + last - first >= self.most:
                raise ValueError
            numbers.extend(range(first, last + 1))
        if not numbers or len(set(numbers)) < len(numbers):
            raise ValueError
        return tuple(sorted(numbers))


@dataclass(frozen=True)
class Several:
    """A list of numbers of one kind."""

    kind: Number
    most: int

    @property
    def wanted(self) -> str:
        return f"a list such as 8.1,9.4,7.7: at most {self.most:,}, each {self.kind.wanted}"

    def read(self, given: object) -> tuple[float, ...]:
        if _is_list(given):
            items = given
        else:
            text = str(given).strip("[]() ")
            refuse_decimal_commas(text)
            # With semicolons or bare spaces between the numbers, a comma is a decimal mark.
            parted = r"[;\s]+" if ";" in text or re.search(r"\d\s+\d", text) else r"[,\s]+"
            items = [part for part in re.split(parted, text) if part]
        if len(items) > self.most:
            raise ValueError
        return tuple(self.kind.read(item) for item in _items(items))


def refuse_decimal_commas(numbers: str) -> None:
    """`8,4, 9,2` may be four numbers, but is more likely two."""
    parts = re.split(r",\s+", numbers.strip(", \t\n"))
    pairs = [part for part in parts if "," in part]
    if pairs and len(parts) > 1 and all(re.fullmatch(r"\d+(,\d+)?", part) for part in parts):
        first, second = pairs[0].split(",")
        raise ExplainedError(
            f"is {pairs[0]} one number or two? For one, write {first}.{second}; for two, put a "
            "space after every comma."
        )


@dataclass(frozen=True)
class StrategyName:
    """A name such as quota:8 or my_bots.py:Sneaky, or from Python the strategy itself."""

    wanted = "a strategy's name (see `balancelab strategies`) or FILE.py:ClassName"

    def read(self, given: object) -> object:
        if isinstance(given, str) and given.strip():
            return given.strip()
        if not hasattr(given, "plan"):
            raise ValueError
        return given


def _is_list(given: object) -> TypeGuard[Collection[object]]:
    return hasattr(given, "__len__") and not isinstance(given, str | dict)


def _items(given: Collection[object]) -> list[object]:
    if len(given) > 1_000_000 or any(_is_list(item) for item in given):
        raise ValueError
    return list(given)


def typed(value: object) -> str:
    """A value as a user would type it after --set."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, tuple | list):
        whole = all(isinstance(item, int) for item in value)
        if whole and len(value) > 2 and list(value) == list(range(value[0], value[-1] + 1)):
            return f"{value[0]}-{value[-1]}"
        return ",".join(map(typed, value))
    return value.__name__ if isinstance(value, type) else str(value)
