"""The sizes of tables and of bodies, in cm."""

import math
from dataclasses import dataclass
from typing import Literal

from sim.config.settings import Settings
from sim.errors import InputError

REACH_PER_HEIGHT = 0.486
REACH_AT_NO_HEIGHT = -4.5
REACH_SD = 3.2  # among people of one height
WOMEN_HEIGHT, WOMEN_HEIGHT_SD = 162.8, 6.4
MEN_HEIGHT, MEN_HEIGHT_SD = 175.6, 6.9


def usual_reach(height: float, body_depth: float) -> float:
    """Thumbtip reach from the table's edge, which is `body_depth` in front of the back."""
    return REACH_PER_HEIGHT * height + REACH_AT_NO_HEIGHT - body_depth


@dataclass(frozen=True)
class Furniture:
    """A round table is as deep as it is wide."""

    shape: Literal["rectangle", "round"]
    width: float
    depth: float

    @classmethod
    def of(cls, settings: Settings) -> "Furniture":
        return cls(*(settings[f"furniture.{key}"] for key in ("shape", "width", "depth")))

    def outward(self, x: float, y: float) -> tuple[float, float]:
        """The direction away from the table at a place on its edge, given from its middle."""
        if self.shape == "round":
            angle = math.atan2(y, x)
            return math.cos(angle), math.sin(angle)
        if abs(x) * self.depth > abs(y) * self.width:
            return math.copysign(1, x), 0
        return 0, math.copysign(1, y)


def furniture_sizes(settings: Settings, width: float, depth: float) -> dict[str, float]:
    """The sizes as set, and for `auto` the least that hold a play area so wide and deep."""
    sizes = {key: settings[key] or size for key, size in _least(settings, width, depth).items()}
    sizes.setdefault("furniture.depth", sizes["furniture.width"])
    return sizes


def check_area_fits(settings: Settings, width: float, depth: float) -> None:
    sizes, needed = furniture_sizes(settings, width, depth), _least(settings, width, depth)
    short = [key for key, size in needed.items() if sizes[key] < size - 1e-6]
    if not short:
        return
    table = f"a table of {sizes['furniture.width']:g} x {sizes['furniture.depth']:g} cm"
    if settings["furniture.shape"] == "round":
        table = f"a round table {sizes['furniture.width']:g} cm across"
    smaller = "table.width or table.depth" if settings["table.gap"] is None else "table.gap"
    fix = " and ".join(f"{key}={math.ceil(needed[key])}" for key in short)
    raise InputError(
        f"A play area of {width:g} x {depth:g} cm does not fit on {table}. {fix} (cm) or more "
        f"would do; so might a smaller {smaller}."
    )


def _least(settings: Settings, width: float, depth: float) -> dict[str, float]:
    if settings["furniture.shape"] == "round":
        return {"furniture.width": round(math.hypot(width, depth), 9)}
    return {"furniture.width": width, "furniture.depth": depth}
