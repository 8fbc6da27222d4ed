"""Best play in Countermand."""

from dataclasses import replace

from sim.config.settings import Settings
from sim.countermand.plan import Plan
from sim.countermand.solvers.exact import Chain, is_solvable, solve
from sim.countermand.solvers.search import StoppingSearch, without_opening
from sim.engine.runner import search_runner
from strategies.countermand.base import CountermandStrategy

SEARCH_SEED = 1  # fixed, so that the strategy is the same in every run


class Optimal(CountermandStrategy):
    """On the even table, the exact best number of flips for the cards held. On the real table,
    or under a rule that the solver does not model, the best stopping rule found by search, which
    takes a second or two.
    """

    def plan(self, settings: Settings, seat: int) -> Plan:
        exact = is_solvable(settings)
        rules = settings.changed({}, forget=["strategy"]) if exact else without_opening(settings)
        found = vars(self).setdefault("_plans", {})
        key = repr(sorted(rules.given.items()))
        if key not in found:
            found[key] = _solved(rules) if exact else _searched(rules)
        return found[key][seat]


def _solved(settings: Settings) -> list[Plan]:
    quotas = solve(Chain.of(settings)).quotas
    rows = (tuple(map(tuple, quota.tolist())) for quota in quotas)
    return [Plan("optimal", quota=quota, stops_when_winning=False) for quota in rows]


def _searched(settings: Settings) -> list[Plan]:
    found = StoppingSearch(search_runner(), [settings], SEARCH_SEED).equilibrium()
    return [replace(rule.plan, name=f"best found ({rule.name})") for rule in found.rules]
