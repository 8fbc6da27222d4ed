"""A stopping rule for the real table, by repeated best response in simulation.

There is no certificate here, so the result is only the best found. A rule is a nerve on the
rattle and a deadline. A best response tries every other nerve and every other deadline, and
halves the field each time that it doubles the games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.countermand.coin import Coin, spin_table
from sim.countermand.plan import Plan
from sim.engine.estimates import Z95, amount
from sim.engine.jobs import Job
from sim.engine.runner import Runner
from sim.engine.tally import DRAW, FLIPS, UNFINISHED, Tally

DEAF = 10.0  # so much nerve that the rattle is ignored
NERVES = (0.0, 0.5, 0.65, 0.8, 0.95, 1.1, 1.3, 1.6, DEAF)
NUDGES = (-0.07, 0.07)
DEADLINE_SHARES = (0.03, 0.2, 0.5, 0.85)  # of spins that have stopped by then
MOST_ROUNDS = 4
USUAL_GAMES = 800  # for each rule in the first heat
USUAL_FLIPS = 500  # in a game; where games are longer, fewer are played

# These decide only how a game opens, so the search leaves them out and one rule serves for all.
OPENING = ("start", "first", "first_turn", "strategy")


class Rule(NamedTuple):
    nerve: float = 0.8
    deadline: float = math.inf

    @property
    def plan(self) -> Plan:
        return Plan(self.name, nerve=self.nerve, deadline=self.deadline)

    @property
    def name(self) -> str:
        """As a `strategy` setting."""
        return f"listener:{self.nerve:g}" + f",{self.deadline:g}" * (self.deadline < math.inf)


class Found(NamedTuple):
    rules: tuple[Rule, Rule]
    settled: bool  # whether the last best responses changed nothing


class Gain(NamedTuple):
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
    """The same rules from an even start, with the first move by lot."""
    lopsided_goal = settings["win_at"] <= (settings["cards"] + 1) // 2
    return settings.changed({"first": "random"}, forget=OPENING[lopsided_goal:])


@dataclass
class Search:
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
        personal = any(split_key(key)[0] is not None for key in self.settings.given)
        alike = not personal and self.settings["table.seating"] == "opposite"
        rules = [Rule(), Rule()]
        for _ in range(MOST_ROUNDS):
            before = list(rules)
            for seat in (0,) if alike else (0, 1):
                rules[seat] = self.best_response(seat, rules[seat], rules[1 - seat].plan)
            rules[1] = rules[0] if alike else rules[1]
            if rules == before:
                break
        return Found((rules[0], rules[1]), rules == before)

    def best_response(self, seat: int, current: Rule, theirs: Plan, stubborn: bool = True) -> Rule:
        """A `stubborn` player keeps the current rule unless another is clearly better."""
        nearby = [round(current.nerve + step, 2) for step in NUDGES if 0.1 < current.nerve < DEAF]
        rivals = [current._replace(nerve=nerve) for nerve in (*NERVES, *nearby)]
        rivals += [current._replace(deadline=deadline) for deadline in self._deadlines(seat)]
        rivals = [rule for rule in dict.fromkeys(rivals) if rule != current]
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
