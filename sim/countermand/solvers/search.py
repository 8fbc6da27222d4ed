"""A stopping rule for rules that have no exact answer, by repeated best response in simulation.

There is no certificate here, so the result is only the best found. A rule is a nerve on the
rattle, a deadline, and a penalty up to which the player never stops. A best response tries other
values of each, and halves the field each time that it doubles the games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.config.effort import Effort
from sim.config.formula import Formula
from sim.config.settings import Settings, split_key
from sim.countermand.coin import Coin, spin_table
from sim.countermand.coverage import ANY_OPENING, SEATS_ALIKE
from sim.countermand.plan import Plan
from sim.engine.estimates import Z95, amount
from sim.engine.jobs import Job
from sim.engine.runner import Runner
from sim.engine.tally import DRAW, FLIPS, UNFINISHED, Tally

DEAF = 10.0  # so much nerve that the rattle is ignored
NERVES = (0.0, 0.5, 0.65, 0.8, 0.95, 1.1, 1.3, 1.6, DEAF)
NUDGES = (-0.07, 0.07)
DEADLINE_SHARES = (0.03, 0.2, 0.5, 0.85)  # of spins that have stopped by then
DARES = (None, 0, 1, 2, 3, 5)
MOST_ROUNDS = 4
USUAL_GAMES = 800  # for each rule in the first heat
USUAL_FLIPS = 500  # in a game; where games are longer, fewer are played

# These decide only how a game opens, so the search leaves them out and one rule serves for all.
OPENING = ("start", "first", "first_turn")


class Rule(NamedTuple):
    """The parameters of the `listener` strategy."""

    nerve: float = 0.8
    deadline: float = math.inf
    dares: int | None = None

    @property
    def plan(self) -> Plan:
        return Plan(self.name, nerve=self.nerve, deadline=self.deadline, dares=self.dares)

    @property
    def name(self) -> str:
        """As a `strategy` setting."""
        name = f"listener:{self.nerve:g}"
        if self.deadline < math.inf:
            name += f",{self.deadline:g}"
        if self.dares is not None:
            name += f",dares={self.dares}"
        return name


class Found(NamedTuple):
    rules: tuple[Rule, Rule]
    settled: bool  # whether the last best responses changed nothing


class Gain(NamedTuple):
    """In win chance, with its 95% interval."""

    value: float
    low: float
    high: float
    games: int


def share_of(tally: Tally, seat: int) -> tuple[float, float]:
    """A seat's score, with half a win for a draw or an unfinished game, and its variance."""
    won, shared = tally.wins[seat], tally.outcomes[DRAW] + tally.outcomes[UNFINISHED]
    mean = (won + shared / 2) / tally.games
    return float(mean), float(((won + shared / 4) / tally.games - mean**2) / tally.games)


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


@dataclass
class StoppingSearch:
    """Plays stopping rules against each other under one set of rules, never twice on a game."""

    runner: Runner
    settings: Settings
    seed: int
    games: int = USUAL_GAMES
    played: int = 0  # every heat is on new games

    def __post_init__(self) -> None:
        pilot = self._tallies([(Rule().plan,) * 2], 100)[0]
        longer = max(amount(pilot, FLIPS).mean / USUAL_FLIPS, 1)
        self.games = max(round(self.games / longer), 20)

    def equilibrium(self) -> Found:
        """Best responses in turn, until nobody changes their rule."""
        alike, rules = seats_are_alike(self.settings), [Rule(), Rule()]
        for _ in range(MOST_ROUNDS):
            before = list(rules)
            for seat in (0,) if alike else (0, 1):
                rules[seat] = self.best_response(seat, rules[seat], rules[1 - seat].plan)
            if alike:
                rules[1] = rules[0]
            if rules == before:
                break
        return Found((rules[0], rules[1]), rules == before)

    def best_response(self, seat: int, current: Rule, theirs: Plan, stubborn: bool = True) -> Rule:
        """A `stubborn` player keeps the current rule unless another is clearly better."""
        rivals = [rule for rule in dict.fromkeys(self._rivals(seat, current)) if rule != current]
        if not rivals:
            return current
        totals: dict[Rule, Tally] = {}
        games = self.games
        while True:
            field = [*rivals, current]
            pairs = [_seated(seat, rule.plan, theirs) for rule in field]
            for rule, tally in zip(field, self._tallies(pairs, games), strict=True):
                totals[rule] = totals[rule] + tally if rule in totals else tally
            rivals.sort(key=lambda rule: -share_of(totals[rule], seat)[0])
            if len(rivals) == 1:
                break
            rivals, games = rivals[: len(rivals) // 2], 2 * games
        gain = _difference(totals[rivals[0]], totals[current], seat)
        return rivals[0] if not stubborn or gain.value > (gain.high - gain.value) / 2 else current

    def gain(self, seat: int, new: Plan, old: Plan, theirs: Plan, games: int) -> Gain:
        """What `seat` gains by changing plans, on games that played no part in the search."""
        changed = self._tallies([_seated(seat, new, theirs)], games)[0]
        return _difference(changed, self._tallies([_seated(seat, old, theirs)], games)[0], seat)

    def _rivals(self, seat: int, current: Rule) -> list[Rule]:
        """Rules that differ from the current one in one way."""
        deadlines, rivals = self._deadlines(seat), []
        if self.settings["table.model"] == "real":
            nearby = [
                round(current.nerve + step, 2) for step in NUDGES if 0.1 < current.nerve < DEAF
            ]
            rivals += [current._replace(nerve=nerve) for nerve in (*NERVES, *nearby)]
        else:  # nothing rattles, and a deadline is a number of flips
            flip = self.settings.of(seat, "flip_time")
            nearby = [round(current.deadline + flips * flip, 2) for flips in (-2, -1, 1, 2)]
            deadlines += [deadline for deadline in nearby if deadline > 0]
        rivals += [current._replace(deadline=deadline) for deadline in deadlines]
        if isinstance(self.settings["penalty"], Formula):
            rivals += [current._replace(dares=dares) for dares in DARES]
        return rivals

    def _deadlines(self, seat: int) -> list[float]:
        spins = spin_table(Coin.of(self.settings, seat))["start"]
        last_flip = self.settings.of(seat, "flip_time")
        moments = np.quantile(spins, DEADLINE_SHARES) - last_flip
        return [math.inf, *(round(moment, 1) for moment in moments.tolist() if moment > 0)]

    def _tallies(self, pairs: Sequence[tuple[Plan, ...]], games: int) -> list[Tally]:
        jobs = [Job(self.settings, pair, self.seed, Effort(games), self.played) for pair in pairs]
        self.played += games
        return [played.tally for played in self.runner.run(jobs)]


def _seated(seat: int, mine: Plan, theirs: Plan) -> tuple[Plan, Plan]:
    return (theirs, mine) if seat else (mine, theirs)


def _difference(new: Tally, old: Tally, seat: int) -> Gain:
    (after, variance), (before, other) = share_of(new, seat), share_of(old, seat)
    half = Z95 * math.sqrt(max(variance + other, 0))
    return Gain(after - before, after - before - half, after - before + half, new.games)
