"""Stopping rules that are only data: the kernel follows them without a call."""

import math

from sim.config.settings import Settings
from sim.config.values import Number, Whole
from sim.countermand.plan import Plan
from strategies.countermand.base import CountermandStrategy


class Greedy(CountermandStrategy):
    """Never stops."""

    def plan(self, settings: Settings, seat: int) -> Plan:
        return Plan(str(self), stops_when_winning=False)


class Quota(CountermandStrategy):
    """Tries so many flips a turn."""

    parameters = {"flips": Whole(0, 1_000_000)}
    flips = 8

    def plan(self, settings: Settings, seat: int) -> Plan:
        return Plan(str(self), quota=((self.flips,) * (settings["cards"] + 1),))


class Timer(CountermandStrategy):
    """Touches no new card once so many seconds have passed."""

    parameters = {"seconds": Number(0, 1e6, "s")}
    seconds = 6.0

    def plan(self, settings: Settings, seat: int) -> Plan:
        return Plan(str(self), deadline=self.seconds)


class Listener(CountermandStrategy):
    """Stops on the rattle: at once with nerve 0, and with nerve 1 only when a flip seems likely
    to be late. A second number stops it after so many seconds, rattle or not. With caution=1 it
    counts seconds to suit its coin, and fewer when a catch would cost more; with caution=2, fewer
    still. With dares=N, it never stops in a turn that begins with a penalty of N or less.
    """

    parameters = {
        "nerve": Number(0, 10, "share"),
        "seconds": Number(0, 1e6, "s"),
        "dares": Whole(0, 1_000_000),
        "caution": Number(0, 1000),
    }
    nerve = 0.8
    seconds: float | None = None
    dares: int | None = None
    caution: float | None = None

    def plan(self, settings: Settings, seat: int) -> Plan:
        deadline = math.inf if self.seconds is None else self.seconds
        return Plan(
            str(self), nerve=self.nerve, deadline=deadline, caution=self.caution, dares=self.dares
        )
