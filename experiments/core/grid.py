"""A grid of rule sets, from values as people type them: 0,2,4 or 0..6 or 100..160:20."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from experiments.core.wording import duration
from sim.config.annotations import is_annotation
from sim.config.declaration import Setting
from sim.config.effort import Effort
from sim.config.formula import OrFormula
from sim.config.settings import Settings, find_key
from sim.config.values import PrintedNumbers, Several, StrategyName, quantity, typed
from sim.errors import InputError, quoted

MAX_CELLS = 10_000
MAX_GAMES_IN_ALL = 10**12

Vary = Mapping[str, object]  # each key's values: as typed ("0..6") or as a sequence
# The comma in `greedy,quota:8` parts two strategies; those in `mix:Q4=.5,Q5=.5` do not.
_BETWEEN_STRATEGIES = r",(?!\s*(?:\.?\d[^,:]*(?:,|$)|[^,:]*=|(?:any|high|low|top)\s*(?:,|$)))"
_SPAN = re.compile(r"(.+?)\s*\.\.\s*([^:]+)(?::(.+))?")


class _Part(NamedTuple):
    """Some of a key's values. They are not listed until the grid's size has been checked."""

    size: int
    values: Iterable[object]


def read_axes(settings: Settings, vary: Vary, effort: Effort) -> dict[str, list[object]]:
    """Each varied key in its standard spelling, with its values read and checked."""
    if not vary:
        raise InputError("Say what may change, as in --vary penalty=0..8 or --vary life=5,10.")
    declared, parts = {}, {}
    for name, values in vary.items():
        key, setting = find_key(settings.game, name)
        if is_annotation(key):
            raise InputError(f"{key} does not change play, so it cannot be varied. Use --set.")
        if key in parts:
            raise InputError(f"{key} is varied twice. Give all its values at once.")
        declared[key], parts[key] = setting, _parts(key, setting, values)
        if not any(part.size for part in parts[key]):
            raise InputError(
                f"{key} has no values to try. Write them as 0,2,4 or 0..6 or 100..160:20."
            )
    _check_size(math.prod(sum(part.size for part in axis) for axis in parts.values()), effort)
    return {
        key: list(dict.fromkeys(declared[key].read(v, key) for p in axis for v in p.values))
        for key, axis in parts.items()
    }


def cells_of(
    settings: Settings, axes: Mapping[str, list[object]]
) -> list[tuple[dict[str, object], Settings]]:
    """Every combination, the last key changing fastest. All are checked before any is played."""
    cells = []
    for values in itertools.product(*axes.values()):
        changes = dict(zip(axes, values, strict=True))
        try:
            cells.append((changes, settings.changed(changes)))
        except InputError as error:
            raise InputError(f"With {as_typed(changes)}: {error}") from None
    return cells


def as_typed(changes: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={typed(value)}" for key, value in changes.items())


def _parts(key: str, setting: Setting, values: object) -> list[_Part]:
    if isinstance(values, range):
        return [_Part(len(values), values)]
    if not isinstance(values, str):
        given = values if isinstance(values, Iterable) else [values]
        return [_Part(1, [value]) for value in given]
    kind = getattr(setting.kind, "kind", setting.kind)
    calls_a_function = isinstance(setting.kind, OrFormula) and "(" in values
    if ";" in values or calls_a_function or isinstance(setting.kind, PrintedNumbers | Several):
        texts = _split_outside_brackets(values)  # the commas belong to the values
    elif isinstance(kind, StrategyName):
        texts = re.split(_BETWEEN_STRATEGIES, values)
    else:
        texts = values.split(",")
    texts = [text.strip() for text in texts if text.strip()]
    if isinstance(kind, PrintedNumbers | Several | StrategyName):
        return [_Part(len(texts), texts)]
    return [_span(key, getattr(kind, "unit", ""), text) for text in texts]


def _split_outside_brackets(values: str) -> list[str]:
    """At semicolons, but for those between a function's values, as in `2; max(1; flips/2)`."""
    texts: list[str] = []
    depth = 0
    for piece in values.split(";"):
        if depth > 0:
            texts[-1] += ";" + piece
        else:
            texts.append(piece)
        depth += piece.count("(") - piece.count(")")
    return texts


def _span(key: str, unit: str, text: str) -> _Part:
    """LOW..HIGH or LOW..HIGH:STEP. Any other text is one value."""
    ends = _SPAN.fullmatch(text)
    if not ends:
        return _Part(1, [text])
    # In 36..60in:12, the one unit that is written holds for all three.
    written = [re.sub(r"^[-+\d.,_ ]+(e[-+]?\d+)?", "", part) for part in ends.groups("1")]
    suffix = next(filter(None, written), "")
    try:
        first, last, step = (
            quantity(part if own else part + suffix, unit)
            for part, own in zip(ends.groups("1"), written, strict=True)
        )
        steps = (last - first) / step
        if step < 0 or steps < 0 or (ends[3] is None and abs(steps - round(steps)) > 1e-6):
            raise ValueError
        count = math.floor(steps + 1e-9) + 1
    except (ValueError, ArithmeticError):
        raise InputError(
            f"Cannot read {quoted(text)} as values of {key}. Write LOW..HIGH for steps of 1, or "
            "LOW..HIGH:STEP, as in 0.5..1.2:0.1."
        ) from None
    numbers = (float(f"{first + n * step:.12g}") for n in range(count))
    return _Part(count, (int(number) if number.is_integer() else number for number in numbers))


def _check_size(cells: int, effort: Effort) -> None:
    games = min(cells, 10**100) * effort.most_games
    if cells > MAX_CELLS or games > MAX_GAMES_IN_ALL:
        raise InputError(
            f"That grid is too large: {min(cells, 10**100):,.6g} cells and {games:.2g} games, "
            f"which would take {duration(games / 1e6)} even at a million games a second. The "
            f"limits are {MAX_CELLS:,} cells and {MAX_GAMES_IN_ALL:.0e} games. Vary fewer keys, "
            "take larger steps, or ask for fewer games."
        )
