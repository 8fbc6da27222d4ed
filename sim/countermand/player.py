"""A Countermand player, as the simulator takes one."""

import math
from dataclasses import dataclass, field

from sim.scripting.script import Script


@dataclass(frozen=True)
class Plan:
    """When to stop. A hand touches a new card only while every one of these allows it."""

    name: str = field(repr=False)  # the repr holds all that can change a result, and no more
    quota: tuple[int, ...] | None = None  # flips to try, by cards held
    deadline: float = math.inf  # seconds from the spin
    nerve: float | None = None  # share of the judged rattle to use; None does not listen
    stops_when_winning: bool = True
    script: Script | None = None  # with `keep_going(self, turn)`
