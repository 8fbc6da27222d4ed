"""One candidate rule set, and what is known about it so far."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from experiments.advice.judging.summary import share_of_tables
from experiments.advice.shapes import CriterionStanding
from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.variants import are_equals, by_lot
from experiments.durdle.card_search import live_numbers
from experiments.text.charting import first_player
from experiments.tuning.goals import SHARES, Goal
from sim.config.settings import Settings, split_key
from sim.countermand.solvers.chain import Chain, Exact, is_solvable, play_exactly
from sim.engine.estimates import Z95
from sim.errors import InputError

SHORT, TALL = 155, 190  # cm: the two people behind `reach_gap`


@dataclass(eq=False)
class Contender:
    """One rule set in a `Race`, with its latest figures for each goal."""

    changes: dict[str, Any]
    settings: Settings
    goals: list[Goal]
    session: Session
    results: dict[str, PlayResult] = field(default_factory=dict)  # by table
    criteria: dict[str, CriterionStanding] = field(
        default_factory=dict
    )  # at buyers' tables, if wanted

    @cached_property
    def tables(self) -> dict[str, Settings]:
        """The rules as given, and the other pairs of players that a goal needs."""
        tables, wanted = {"main": self.settings}, {goal.measure for goal in self.goals}
        if "seat" in wanted and not _seats_alike(self.settings):
            tables["equals"] = by_lot(self.settings)
        if "reach_gap" in wanted:
            people = {"p1.height": SHORT, "p2.height": TALL}
            tables["reach"] = by_lot(self.settings).changed(people, forget=["reach"])
        return tables

    @cached_property
    def exact(self) -> dict[str, float]:
        """The measures that need no simulation."""
        if self.settings.game.name == "durdle":
            if any(goal.measure == "live_numbers" for goal in self.goals):
                return {"live_numbers": live_numbers(self.settings, Thresholds().live)}
            return {}
        if self.settings["table.model"] != "even" or self.settings.measured:
            return {}
        main = self._exactly(self.settings)
        equals = self._exactly(self.tables["equals"]) if "equals" in self.tables else main
        if main is None or equals is None:
            return {}
        return {
            "first_player": main.first_player,
            "p1": main.p1,
            "p2": main.p2,
            "draws": main.draws,
            "unfinished": main.unfinished,
            "turns.mean": main.turns,
            "catches.mean": main.catches,
            "seat": equals.first_player / max(equals.p1 + equals.p2, 1e-300),
        }

    def _exactly(self, settings: Settings) -> Exact | None:
        p1, p2 = self.session.cast.plans(settings)
        if p1.script or p2.script or not is_solvable(settings):
            return None
        return play_exactly(Chain.of(settings), (p1.tries(settings, 0), p2.tries(settings, 1)))

    @property
    def is_exact(self) -> bool:
        return all(goal.measure in self.exact for goal in self.goals)

    @property
    def is_measured(self) -> bool:
        """Whether every goal has a figure yet."""
        awaits_buyers = not self.criteria and any(goal.is_at_buyers for goal in self.goals)
        return self.results.keys() == self.tables.keys() and not awaits_buyers

    def figure(self, goal: Goal) -> Figure:
        if goal.measure in self.exact:
            return Figure(
                self.exact[goal.measure], style="share" if goal.measure in SHARES else "number"
            )
        if goal.is_at_buyers:
            return self._at_buyers(goal.measure.removeprefix("buyers."))
        main = self.results["main"]
        if goal.measure == "seat":
            return replace(first_player(self.results.get("equals", main)), plausible=None)
        if goal.measure == "reach_gap":
            return _gap(self.results["reach"])
        if goal.measure in ("p1", "p2"):
            return main.figure(main.wins[int(goal.measure[1]) - 1])
        name, _, statistic = goal.measure.partition(".")
        return main.figure(getattr(main, name), statistic)

    def _at_buyers(self, name: str) -> Figure:
        if name == "all":
            return share_of_tables(min(self.criteria.values(), key=lambda each: each.passes.value))
        if name not in self.criteria:
            raise InputError(f"These buyers' tables have no check {name}. Leave that goal out.")
        return share_of_tables(self.criteria[name])

    def is_hopeless(self, sureness: float) -> bool:
        """Whether some goal is missed by more than `sureness` times the 95% interval."""
        for goal in self.goals:
            if goal.measure not in self.exact and not self.results:
                continue
            shown = self.figure(goal)
            if shown.value is None or shown.games is None:
                if goal.miss(shown.value) and shown.low is None:
                    return True
                continue
            low = shown.value - sureness * (shown.value - (shown.low or 0))
            high = math.inf
            if shown.high is not None:
                high = shown.value + sureness * (shown.high - shown.value)
            if high < goal.low or low > goal.high:
                return True
        return False

    def _known(self) -> list[tuple[Goal, float | None]]:
        known = [goal for goal in self.goals if self.results or goal.measure in self.exact]
        return [(goal, self.figure(goal).value) for goal in known]

    @property
    def misses(self) -> list[float]:
        return [goal.miss(value) for goal, value in self._known()]

    @property
    def off_centre(self) -> float:
        return sum(goal.off_centre(value) for goal, value in self._known())

    @cached_property
    def changed(self) -> dict[str, Any]:
        """The varied keys whose values are not those of the written rules."""
        return {
            key: self.settings[key]
            for key in self.changes
            if self.settings[key] != self.written(key)
        }

    def written(self, key: str) -> Any:
        """The key's value in the designers' rules."""
        if key == "start":
            return self.settings["cards"] // 2
        if key == "win_at":
            return self.settings["cards"]
        return self.settings.game.declared[split_key(key)[1]].default

    @property
    def distance(self) -> float:
        """How large those changes are."""
        pairs = [(value, self.written(key)) for key, value in self.changed.items()]
        numeric = [(a, b) for a, b in pairs if {type(a), type(b)} <= {int, float}]
        return len(pairs) - len(numeric) + sum(abs(a - b) / max(abs(a), abs(b)) for a, b in numeric)


def _seats_alike(settings: Settings) -> bool:
    uneven = settings["table.model"] == "real" and settings["table.seating"] != "opposite"
    return are_equals(settings) and not uneven


def _gap(result: PlayResult) -> Figure:
    short, tall = (seat.value for seat in result.wins)
    gap = abs(tall - short)
    half = Z95 * math.sqrt((tall + short - gap**2 + 1 / result.games) / result.games)
    return Figure(
        gap, max(gap - half, 0), gap + half, result.games, "share", None, result.unfinished.value
    )
