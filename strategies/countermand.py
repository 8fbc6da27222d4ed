"""The class that Countermand strategies extend, and the built-in ones.

They differ in when they stop. The built-in ones are only data, which the kernel reads itself.
"""

import math
from dataclasses import replace

from sim.config.settings import Settings
from sim.config.values import Number, Whole
from sim.countermand.plan import Plan
from sim.engine.runner import search_runner
from sim.errors import StrategyError
from strategies.base import Strategy

SEARCH_SEED = 1  # fixed, so that `optimal` is the same in every run


class CountermandStrategy(Strategy):
    """Define `keep_going(self, turn)`. It is asked each time that a hand is about to touch a
    card, and False ends the player's flipping for that turn.
    """

    game = "countermand"
    decisions = ("keep_going",)

    def plan(self, settings: Settings, seat: int) -> Plan:
        script = self._script()
        if script is None:
            raise StrategyError(f"Strategy {self} needs a method keep_going(self, turn).")
        return Plan(str(self), script=script, stops_when_winning=False)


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


class Optimal(CountermandStrategy):
    """On the even table, the exact best number of flips for the cards held. On the real table,
    or under a rule that the solver does not model, the best stopping rule found by search, which
    takes a second or two.
    """

    def plan(self, settings: Settings, seat: int) -> Plan:
        # The solvers are slow to import, and no other strategy needs them.
        from sim.countermand.solvers.exact import Chain, is_solvable, solve
        from sim.countermand.solvers.search import StoppingSearch, without_opening

        exact = is_solvable(settings)
        rules = settings.changed({}, forget=["strategy"]) if exact else without_opening(settings)
        plans = vars(self).setdefault("_plans", {})
        key = repr(sorted(rules.given.items()))
        if key not in plans and exact:
            rows = (tuple(map(tuple, quota.tolist())) for quota in solve(Chain.of(rules)).quotas)
            plans[key] = [Plan("optimal", quota=quota, stops_when_winning=False) for quota in rows]
        elif key not in plans:
            found = StoppingSearch(search_runner(), [rules], SEARCH_SEED).equilibrium().rules
            plans[key] = [replace(rule.plan, name=f"best found ({rule.name})") for rule in found]
        return plans[key][seat]
