"""The best play found where no solver gives a proof, judged by the best deviation found.

p1 deviates. Candidates are screened on some games and the winner is measured on fresh ones, since
the best of many noisy figures is too high. An unfinished game is lost by all.
"""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult, summarise
from experiments.core.session import Session
from experiments.core.wording import gains_or_loses, points, spelt
from experiments.durdle.solution import InBrief, Mix, Variety, named, rules_of_thumb
from sim.arrays import Floats
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.kernels import lookup
from sim.durdle.policy import Plan, Policy, crowd_shape
from sim.durdle.rules import Rules, move_name
from sim.durdle.settings import TARGETS, starting_lives
from sim.durdle.solvers.duel_analysis import variety_of
from sim.durdle.solvers.solved_play import learnt_counter, response_among_four, solved_play
from sim.engine.budget import affordable, successive_halving
from sim.engine.estimates import Rate, amount, difference, rate
from sim.engine.jobs import Job
from sim.engine.tally import MOVES, Tally
from sim.errors import BeyondSolverError

SCREENING = 0.6  # the games of one round of screening, as a share of those that measure the winner
FEWEST_SCREENED = 50  # games for each candidate
LONG_GAME = 400  # moves; where games are longer, fewer are played
NEARLY_ALWAYS = 0.99  # under `no_repeat` a favourite move needs others to take turns with
AIMS = {lookup.WEAKEST: "at the weakest", lookup.STRONGEST: "at the leader"}
BATCHES, STUDENTS_T = 10, 2.262  # of games for the interval of the variety, and its 95% factor
MOST_GAMES_A_BATCH = 2_000


class Deviation(NamedTuple):
    """One way for p1 to deviate, and what came of it."""

    name: str
    plan: Plan
    result: PlayResult
    gain: Figure


@dataclass(frozen=True)
class Deviations:
    """A table where everyone plays the strategy in `settings`, and p1 may deviate."""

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
            jobs = self._jobs([self.plans[0]], "pilot", effort)
            runner = self.session.runner
            [games] = affordable(runner, jobs, LONG_GAME, lambda tally: amount(tally, MOVES).mean)
            if games < effort.most_games:
                effort = Effort(games)
        return self._measure(self.plans[0], "baseline", effort)

    def best_of(self, candidates: Mapping[str, Plan]) -> Deviation:
        """The one that p1 wins most with, measured on fresh games."""
        name = self._screen(candidates)
        result = self._measure(candidates[name], "deviation", Effort(self.baseline.games))
        gain = difference(result.wins[0], self._usual_wins())
        return Deviation(name, candidates[name], result, result.figure(gain))

    def tallies(self, batches: int, games: int) -> list[Tally]:
        """Separate batches of fresh games, in which p1 does not deviate."""
        [job] = self._jobs([self.plans[0]], "batches", Effort(games))
        return self.session.tallies_of([replace(job, first_game=n * games) for n in range(batches)])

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

    def _screen(self, candidates: Mapping[str, Plan]) -> str:
        def wins(left: list[str], _: int) -> list[int]:
            games = max(round(SCREENING * self.baseline.games / len(left)), FEWEST_SCREENED)
            jobs = self._jobs(
                [candidates[name] for name in left], f"screening {left}", Effort(games)
            )
            return [tally.wins[0] for tally in self.session.tallies_of(jobs)]

        return successive_halving(list(candidates), wins)[0]

    def _measure(self, plan: Plan, purpose: str, effort: Effort) -> PlayResult:
        [tally] = self.session.tallies_of(self._jobs([plan], purpose, effort))
        return summarise(self.settings, self.session.seed, tally)

    def _jobs(self, plans: Sequence[Plan], purpose: str, effort: Effort) -> list[Job]:
        """One for each of p1's `plans`."""
        seed = self.session.fresh(purpose).seed
        return [Job(self.settings, (plan, *self.plans[1:]), seed, effort) for plan in plans]

    def _usual_wins(self) -> Rate:
        """p1's chance without deviating. Where all seats are alike, each one measures it."""
        settings, games, players = self.settings, self.baseline.games, self.settings.players
        keys = ("life", "target", "skill")
        if len({tuple(settings.of(seat, key) for key in keys) for seat in range(players)}) > 1:
            return self.baseline.wins[0]
        won = rate(round(games * sum(wins.value for wins in self.baseline.wins)), games)
        return Rate(won.value / players, won.low / players, won.high / players)


class BestFound(NamedTuple):
    mix: Mix  # p1's first round
    field: Deviations
    deviation: Deviation  # the best found
    exact_gain: float | None  # among four, of the best response


def best_players(session: Session, settings: Settings, effort: Effort) -> Deviations:
    """A table of `optimal`, which gives up on a standoff as the solvers take it to."""
    seated = settings.for_all({"strategy": "optimal"})
    return Deviations(session, seated, effort, settings["patience"])


def best_found(session: Session, settings: Settings, effort: Effort) -> BestFound:
    """What `optimal` plays at this table, and what p1 gains by not playing it."""
    play, field = solved_play(settings), best_players(session, settings, effort)
    mix, usual = named(settings, play.opening(settings)), field.plans[0]
    seats = range(settings.players)
    base = play.policy
    if settings.players >= 4:
        with contextlib.suppress(BeyondSolverError):
            response = response_among_four(play)
            base = replace(base, quartet=response.mixes)
            if len(seats) == 4 and all(settings.of(seat, "target") == "random" for seat in seats):
                best = field.best_of({"the exact best response": replace(usual, policy=base)})
                gain = response.outlook.gain(starting_lives(settings))
                return BestFound(mix, field, best, gain)
    policies = _habits(settings, base if play.practice else Policy())
    policies["moves and targets learnt for all lives"] = replace(
        learnt_counter(play), quartet=base.quartet
    )
    plans = {name: replace(usual, policy=policy) for name, policy in policies.items()}
    return BestFound(mix, field, field.best_with_any_aim(plans), None)


def single_moves(settings: Settings) -> dict[str, Floats]:
    """By name, odds for each move played as often as the rules allow."""
    moves = [spelt(move_name(move)) for move in Rules.of(settings).moves]
    odds, name = np.eye(len(moves)), "always {}"
    if settings["no_repeat"]:
        odds = np.where(odds, NEARLY_ALWAYS, (1 - NEARLY_ALWAYS) / (len(moves) - 1))
        name = "{} as often as allowed"
    return {name.format(move): row for move, row in zip(moves, odds, strict=True)}


def _habits(settings: Settings, base: Policy) -> dict[str, Policy]:
    """Each single move at each aim, for as long as `base` has no solved mixes."""
    habits = {}
    for choice, (name, odds) in enumerate(single_moves(settings).items()):
        names = {lookup.ANYONE: name}
        if choice < len(settings["quick"]) and settings.players > 2:
            names |= {aim: f"{name} {words}" for aim, words in AIMS.items()}
        for aim, full_name in names.items():
            crowd = np.zeros(crowd_shape(1, len(odds)))
            crowd[..., aim, :] = odds
            habits[full_name] = replace(base, crowd=crowd)
    return habits


def played_variety(field: Deviations) -> Variety:
    """With a jackknife interval over separate batches of games."""
    moves = len(Rules.of(field.settings).moves)
    games = min(math.ceil(field.baseline.games / BATCHES), MOST_GAMES_A_BATCH)
    played = np.array([tally.moves_played(moves) for tally in field.tallies(BATCHES, games)])
    total = played.sum(axis=0)
    variety = Variety.of(named(field.settings, total / total.sum()))
    without_each = [variety_of(rest / rest.sum()) for rest in total - played]
    margin = STUDENTS_T * float(np.std(without_each)) * math.sqrt(BATCHES - 1)
    return replace(
        variety, low=variety.value - margin, high=variety.value + margin, games=BATCHES * games
    )


def in_brief(field: Deviations) -> InBrief:
    """Rules of thumb for this table, and what keeping to them costs against best play."""
    thumb = rules_of_thumb(field.settings)
    return InBrief(thumb.sentences, field.best_of({"rules of thumb": thumb.plan}).gain)


def deviation_in_words(found: BestFound) -> str:
    if found.exact_gain is not None:
        return (
            "Worked out exactly over all lives, no other strategy gains more than "
            f"{points(found.exact_gain)} of win chance."
        )
    best = found.deviation
    return f"The best deviation found ({best.name}) {gain_in_words(best.gain)}."


def stalls(result: PlayResult) -> bool:
    return result.unfinished.value > 0.5


def gain_in_words(gain: Figure) -> str:
    """A clause: 'gains 2.2 points of win chance (95% interval 1.9 to 2.4, 40,000 fresh games)'."""
    if gain.value and gain.low and gain.low > 0:
        return f"gains {points(gain.value)} of win chance {_interval(gain)}"
    return f"gains nothing detectable {_interval(gain)}"


def cost_in_words(gain: Figure) -> str:
    """Of playing by rules of thumb."""
    change = gain.value or 0.0
    return (
        f"Against best play, that {gains_or_loses(change)} of win chance "
        f"{_interval(gain, as_loss=change < 0)}. An opponent who has read it may do better."
    )


def _interval(gain: Figure, as_loss: bool = False) -> str:
    """In points. After 'loses', the verb carries the sign."""
    low, high = 100 * (gain.low or 0.0), 100 * (gain.high or 0.0)
    if as_loss:
        low, high = -high, -low
    return f"(95% interval {low:z.1f} to {high:z.1f}, {gain.games:,} fresh games)"
