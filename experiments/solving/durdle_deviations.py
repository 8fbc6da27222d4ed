"""The search for what one player could gain by playing differently from the rest.

The player is p1. Candidates are screened on one lot of games and the winner is measured on
another, since the best of many noisy figures is too high. An unfinished game is lost by all.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult, summarise
from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.plan import Plan
from sim.durdle.rules import Rules
from sim.durdle.settings import TARGETS
from sim.engine.estimates import Rate, rate
from sim.engine.tally import Tally

SURVIVE = 3  # one candidate in so many goes through to the next heat
HEAT = 0.6  # the games of one heat, as a share of those that measure the winner
FEWEST_IN_A_HEAT = 50  # for each candidate
PILOT_GAMES = 200
USUAL_GAME, LONG_GAME = 100, 1_000  # in decisions


class Deviation(NamedTuple):
    """One way for p1 to break ranks, and what came of it."""

    name: str
    plan: Plan
    result: PlayResult
    gain: Figure


@dataclass(frozen=True)
class Field:
    """A table where everyone plays the strategy in `settings`, and p1 may break ranks."""

    session: Session
    settings: Settings
    effort: Effort
    patience: float = math.inf  # see the setting; it needs players who have a policy

    @cached_property
    def plans(self) -> tuple[Plan, ...]:
        plans = self.session.cast.plans(self.settings)
        return tuple(replace(plan, patience=self.patience) for plan in plans)

    @cached_property
    def baseline(self) -> PlayResult:
        """Short of a set number of games, a table that stalls gets fewer and a wider interval."""
        effort = self.effort
        if effort.games is None:
            length = self._game_length()
            if length > LONG_GAME:
                effort = Effort(max(round(effort.most_games * USUAL_GAME / length), PILOT_GAMES))
        return self._measure(self.plans[0], "baseline", effort)

    def best_of(self, candidates: Mapping[str, Plan]) -> Deviation:
        """The one that p1 wins most with, measured on fresh games."""
        name = self._screen(candidates)
        result = self._measure(candidates[name], "deviation", Effort(self.baseline.games))
        return Deviation(name, candidates[name], result, self._gain(result))

    def tallies(self, lots: int, games: int) -> list[Tally]:
        """Separate lots of fresh games, in which p1 keeps ranks."""
        job = replace(
            self.session.fresh("lots").job(self.settings, Effort(games)), plans=self.plans
        )
        jobs = [replace(job, first_game=lot * games) for lot in range(lots)]
        return [played.tally for played in self.session.runner.run(jobs)]

    def best_with_any_aim(self, candidates: Mapping[str, Plan]) -> Deviation:
        """The best of `candidates`, with its own way to pick targets or with a better one."""
        name = self._screen(candidates)
        plan = candidates[name]
        if self.settings.players == 2:
            return self.best_of({name: plan})
        useless = {plan.target or self.settings.of(0, "target")}
        if self.settings["targeting"] == "blind":
            useless.add("exposed")
        aimed = {rule: replace(plan, target=rule) for rule in TARGETS if rule not in useless}
        rule = self._screen(aimed)
        return self.best_of({name: plan, f"{name}, with target={rule}": aimed[rule]})

    def _game_length(self) -> float:
        """In decisions. A game given up is booked as lasting to the cap, so counted moves win."""
        pilot = self._play([self.plans[0]], "pilot", Effort(PILOT_GAMES))[0]
        counted = pilot.moves_played(len(Rules.of(self.settings).moves)).sum() / PILOT_GAMES
        rounds = summarise(self.settings, self.session.seed, pilot).turns.mean
        return float(counted or rounds * self.settings.players)

    def _screen(self, candidates: Mapping[str, Plan]) -> str:
        """Successive halving, by thirds."""
        left = list(candidates)
        while len(left) > 1:
            games = max(round(HEAT * self.baseline.games / len(left)), FEWEST_IN_A_HEAT)
            plans = [candidates[name] for name in left]
            tallies = self._play(plans, f"heat of {left}", Effort(games))
            wins = {name: tally.wins[0] for name, tally in zip(left, tallies, strict=True)}
            left = sorted(left, key=lambda name: -wins[name])[: math.ceil(len(left) / SURVIVE)]
        return left[0]

    def _measure(self, plan: Plan, purpose: str, effort: Effort) -> PlayResult:
        return summarise(self.settings, self.session.seed, self._play([plan], purpose, effort)[0])

    def _play(self, plans: Sequence[Plan], purpose: str, effort: Effort) -> list[Tally]:
        job = self.session.fresh(purpose).job(self.settings, effort)
        jobs = [replace(job, plans=(plan, *self.plans[1:])) for plan in plans]
        return [played.tally for played in self.session.runner.run(jobs)]

    def _gain(self, result: PlayResult) -> Figure:
        """With Newcombe's interval for a difference of two shares."""
        after, before = result.wins[0], self._usual_wins()
        gain = after.value - before.value
        down = math.hypot(after.value - after.low, before.high - before.value)
        up = math.hypot(after.high - after.value, before.value - before.low)
        return replace(result.figure(after), value=gain, low=gain - down, high=gain + up)

    def _usual_wins(self) -> Rate:
        """p1's chance in the ranks. Where all seats are alike, every one of them measures it."""
        settings, games, players = self.settings, self.baseline.games, self.settings.players
        keys = ("life", "target", "skill")
        if len({tuple(settings.of(seat, key) for key in keys) for seat in range(players)}) > 1:
            return self.baseline.wins[0]
        won = rate(round(games * sum(wins.value for wins in self.baseline.wins)), games)
        return Rate(won.value / players, won.low / players, won.high / players)
