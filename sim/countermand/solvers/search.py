"""The search for a stopping rule where there is no exact answer: best responses, by simulation.

There is no certificate, so the result is only the best found. A best response tries other values
of each of a rule's three parameters, and narrows them down by successive halving.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.config.effort import Effort
from sim.config.formula import Formula
from sim.config.settings import Settings, split_key
from sim.countermand.coin import Coin, long_spin
from sim.countermand.coverage import ANY_OPENING, SEATS_ALIKE
from sim.countermand.plan import Plan
from sim.engine.budget import affordable, successive_halving
from sim.engine.estimates import Z95, Rate, difference, rate
from sim.engine.jobs import Job
from sim.engine.runner import Runner

DEAF = 10.0  # so much nerve that the rattle is ignored
NERVES = (0.0, 0.5, 0.65, 0.8, 0.95, 1.1, 1.3, 1.6, DEAF)
NERVE_STEPS = (-0.07, 0.07)
CAUTIONS = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0)
CAUTION_FACTORS = (0.7, 1.4)
DARES = (None, 0, 1, 2, 3, 5)
MOST_ROUNDS = 6  # of best responses, each of which changes one parameter
USUAL_GAMES = 800  # for each rule in the first round of halving
USUAL_FLIPS = 500  # in a game; where games are longer, fewer are played

# These decide only how a game opens, so the search leaves them out and one rule serves for all.
OPENING = ("start", "first", "first_turn")


class StoppingRule(NamedTuple):
    """Parameters of the `listener` strategy. None is in seconds, so a rule suits any coin."""

    nerve: float = 0.8
    caution: float = 0.0
    dares: int | None = None

    @property
    def plan(self) -> Plan:
        return Plan(self.name, nerve=self.nerve, caution=self.caution, dares=self.dares)

    @property
    def name(self) -> str:
        """As a `strategy` setting."""
        name = f"listener:{self.nerve:g}"
        if self.caution:
            name += f",caution={self.caution:g}"
        if self.dares is not None:
            name += f",dares={self.dares}"
        return name


def usual_rule(table: Settings) -> StoppingRule:
    """Where a search begins. With no rattle to listen for, players count seconds."""
    return StoppingRule(caution=0.0 if table["table.model"] == "real" else 1.0)


def without_opening(settings: Settings) -> Settings:
    """The same rules with the first move by lot, and from an even start if they allow for one."""
    by_lot = settings.changed({"first": "random"}, forget=["strategy"])
    if not ANY_OPENING.covers(settings):
        return by_lot
    return by_lot.changed({"first": "random"}, forget=OPENING)


def seats_are_alike(settings: Settings) -> bool:
    """Whether one rule can serve both players."""
    personal = any(split_key(key)[0] is not None for key in settings.given)
    return not personal and settings["first"] == "random" and SEATS_ALIKE.covers(settings)


class Found(NamedTuple):
    rules: tuple[StoppingRule, StoppingRule]
    settled: bool  # whether the last best responses changed nothing


@dataclass
class StoppingSearch:
    """Plays stopping rules against each other, on new games each time.

    With several `tables`, one rule serves both seats at all of them, and is tried from each seat
    in turn. A rule's score is its share of the wins, with half for a draw or an unfinished game.
    """

    runner: Runner
    tables: Sequence[Settings]
    seed: int
    games: int = USUAL_GAMES  # over all the tables; cut where games drag on
    margin: float = 1.0  # standard errors by which a new rule must beat the current one
    played: int = 0

    def __post_init__(self) -> None:
        effort = Effort(math.ceil(self.games / len(self.tables)))
        jobs = [Job(at, (usual_rule(at).plan,) * 2, self.seed, effort) for at in self.tables]
        self._games_at = affordable(self.runner, jobs, USUAL_FLIPS)
        self.games = sum(self._games_at)

    def equilibrium(self) -> Found:
        """Best responses in turn, until nobody changes their rule."""
        shared = len(self.tables) > 1 or seats_are_alike(self.tables[0])
        rules = [usual_rule(self.tables[0])] * 2
        for _ in range(MOST_ROUNDS):
            before = list(rules)
            rules[0] = self.best_response(0, rules[0], rules[1].plan)
            rules[1] = rules[0] if shared else self.best_response(1, rules[1], rules[0].plan)
            if rules == before:
                break
        return Found((rules[0], rules[1]), rules == before)

    def best_response(self, seat: int, current: StoppingRule, theirs: Plan) -> StoppingRule:
        """The current rule, unless another is clearly better."""
        rival, lead = self.best_rival(seat, current, theirs)
        return rival if lead.value > self.margin * (lead.value - lead.low) / Z95 else current

    def best_rival(
        self, seat: int, current: StoppingRule, theirs: Plan
    ) -> tuple[StoppingRule, Rate]:
        """The best other rule, and its lead over the current one in the games that chose it."""
        points: dict[StoppingRule, float] = defaultdict(float)
        games = 0

        def scores(rivals: list[StoppingRule], round_number: int) -> list[float]:
            nonlocal games
            rules, times = [*rivals, current], 2**round_number
            for rule, won in zip(rules, self._points(seat, rules, theirs, times), strict=True):
                points[rule] += won
            games += times * self.games
            return [points[rule] for rule in rivals]

        (best,) = successive_halving(self._rivals(current), scores, cut=2)
        return best, difference(rate(points[best], games), rate(points[current], games))

    def gain(
        self, seat: int, new: StoppingRule, old: StoppingRule, theirs: Plan, times: int
    ) -> Rate:
        """What `seat` gains by changing rules, over `times` as many games as a first round."""
        after, before = self._points(seat, [new, old], theirs, times)
        return difference(rate(after, times * self.games), rate(before, times * self.games))

    def _rivals(self, current: StoppingRule) -> list[StoppingRule]:
        """Rules that differ from the current one in one parameter."""
        nearby = [round(current.caution * factor, 2) for factor in CAUTION_FACTORS]
        rivals = [current._replace(caution=caution) for caution in (*CAUTIONS, *nearby)]
        if self.tables[0]["table.model"] == "real":
            steps = NERVE_STEPS if 0.1 < current.nerve < DEAF else ()
            nearby = [round(current.nerve + step, 2) for step in steps]
            rivals += [current._replace(nerve=nerve) for nerve in (*NERVES, *nearby)]
        if isinstance(self.tables[0]["penalty"], Formula):
            rivals += [current._replace(dares=dares) for dares in DARES]
        return [rule for rule in dict.fromkeys(rivals) if rule != current]

    def _points(
        self, seat: int, rules: Sequence[StoppingRule], theirs: Plan, times: int
    ) -> list[float]:
        """Each rule's wins, and half of its undecided games. All meet the same spins."""
        jobs, seats = [], []
        for place, (table, games) in enumerate(zip(self.tables, self._games_at, strict=True)):
            seats += [(seat + place) % 2] * len(rules)
            for rule in rules:
                plans = (theirs, rule.plan) if seats[-1] else (rule.plan, theirs)
                jobs.append(Job(table, plans, self.seed, Effort(times * games), self.played))
            self.played += times * games * len(rules)
        points = [
            tally.wins[mine] + (tally.games - tally.wins.sum()) / 2
            for mine, (tally, _) in zip(seats, self.runner.run(jobs), strict=True)
        ]
        return np.reshape(points, (len(self.tables), len(rules))).sum(axis=0).tolist()


MOST_GROUPS = 3  # of tables with like coins
TABLES_SEARCHED = 6  # in each group
# A change of rule moves every figure of a group's tables, so noise must seldom cause one.
MARGIN_FOR_TABLES = 2.0


class Adapted(NamedTuple):
    strategies: list[str]  # for each table, as a `strategy` setting
    games: int  # that the search played


def adapt_to_tables(runner: Runner, tables: Sequence[Settings], seed: int, games: int) -> Adapted:
    """How players stop once they are used to one rule set at their own table.

    A search at each table would cost more than judging them all, so tables with like coins share
    a rule. Its seconds still follow each table's own coin. `games` is as for `StoppingSearch`.
    """
    by_coin = np.argsort([long_spin(Coin.of(table, 0)) for table in tables], kind="stable")
    groups = min(max(len(tables) // TABLES_SEARCHED, 1), MOST_GROUPS)
    strategies, played = [""] * len(tables), 0
    for group in np.array_split(by_coin, groups):
        parts = np.array_split(group, min(len(group), TABLES_SEARCHED))
        searched = [without_opening(tables[part[len(part) // 2]]) for part in parts]
        search = StoppingSearch(runner, searched, seed, games, MARGIN_FOR_TABLES)
        rule = search.equilibrium().rules[0]
        played += search.played
        for place in group:
            strategies[place] = rule.name
    return Adapted(strategies, played)
