"""An equilibrium for three players, over all three lives and with targets. There may be others.

Each position is solved by following its logit equilibria. The last two play the solved duel.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np

from sim.arrays import Floats, Ints
from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.duel import MAX_SWEEPS, DuelRules, solve_duel
from sim.durdle.solvers.duel_analysis import TRICKLE, usage
from sim.durdle.solvers.duel_players import exact_play, precision_of
from sim.durdle.solvers.logit_path import MAX_PRECISION, logit_equilibrium
from sim.durdle.solvers.outcomes import lives_after
from sim.durdle.solvers.small_table import (
    Outlook,
    TableGame,
    from_each_seat,
    outlook,
    positions,
    refuse_if_too_large,
    solve_positions,
    table_coverage,
    table_game,
)
from sim.errors import BeyondSolverError

PLAYERS = 3
PROOF = 0.005  # the most exploitability that still counts as an equilibrium
ROUND_GAIN = 1e-5  # a position is solved once nobody can gain this much there
TRACE = 1e-7  # a smaller chance is only what a finite precision leaves behind
MOST_SWEEPS = 6  # with healing
MAX_POSITIONS = 2_960  # 25 lives
NAME = "The three-player solver"

Lives = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Trio:
    game: TableGame
    odds: Floats  # see `small_table`
    values: Floats  # as the solver found them
    duel_values: Floats
    patience: float

    @cached_property
    def mixes(self) -> Floats:
        """As `Policy.trio`."""
        life, by_aim = len(self.values) - 1, self.game.by_aim(self.odds)
        mixes, spare = np.zeros((life, life, life, *by_aim.shape[2:])), positions(life, PLAYERS) - 1
        for me, following, previous in permutations(range(PLAYERS)):
            aims = [0, 1] if following < previous else [1, 0]
            mixes[*spare.T[[me, following, previous]]] = by_aim[:, me, aims]
        return mixes

    @cached_property
    def bored(self) -> Outlook:
        return outlook(self.game, self.odds, (self.duel_values,) * 2, self.patience)

    @cached_property
    def endless(self) -> Outlook:
        """The same mixes at a table that never gives up."""
        return outlook(self.game, self.odds, (self.duel_values,) * 2, math.inf)

    @property
    def exploitability(self) -> float:
        """The most that a counter-strategy gains at the bored table, from any position."""
        return max(float((self.bored.best - self.bored.values).max()), 0.0)

    def wins(self, lives: Lives) -> list[float]:
        return [float(self.bored.values[own]) for own in from_each_seat(lives)]

    def abandoned(self, lives: Lives) -> float:
        return max(1 - sum(self.wins(lives)), 0.0)

    def never_ends(self, lives: Lives) -> float:
        """The share of games that would go on for ever, if nobody gave up."""
        return max(1 - sum(self.endless.values[own] for own in from_each_seat(lives)), 0.0)

    def patient_gain(self, lives: Lives) -> float:
        """The most that one player gains by a counter-strategy, if nobody ever gives up."""
        return self.endless.gain(lives)

    def aimed_mix(self, lives: Lives) -> Floats:
        """The first player's odds, by [target, move]. A Durdle's target means nothing."""
        return self.mixes[*np.subtract(lives, 1)]

    def move_mix(self, lives: Lives) -> Floats:
        """The first player's mix over the card, whoever the target."""
        return self.aimed_mix(lives).sum(axis=0)


def starting_trio(settings: Settings) -> Lives:
    return settings.of(0, "life"), settings.of(1, "life"), settings.of(2, "life")


def trio_coverage(settings: Settings, skill: float = 1.0) -> Coverage:
    """People do not plan around what `targeting` shows, nor around earlier rounds."""
    fallible = precision_of(skill) < math.inf
    ignores = {"targeting", "no_repeat", "stall_rounds"} if fallible else set()
    return table_coverage(NAME, settings, PLAYERS, ignores)


def solve_trio(settings: Settings, skill: float = 1.0, *, quick_bias: float = 1.0) -> Trio:
    """An equilibrium with its proof, or below full skill how people play. Raises BeyondSolverError.

    The search sets out from random players, whose odds for a Quick are multiplied by
    `quick_bias`. From another start it may well end at another equilibrium.
    """
    trio_coverage(settings, skill).require(settings)
    rules = DuelRules.of(settings).without_memory()
    refuse_if_too_large(NAME, rules, PLAYERS, MAX_POSITIONS)
    trio = _solve(rules, settings["patience"], skill, quick_bias)
    perfect = precision_of(skill) == math.inf
    if perfect and not trio.exploitability <= PROOF:
        raise BeyondSolverError(
            f"{NAME} found no equilibrium: a counter-strategy gains "
            f"{trio.exploitability:.3f}, and the limit is {PROOF}. Try a lower patience."
        )
    return trio


@lru_cache(maxsize=16)
def _solve(rules: DuelRules, patience: float, skill: float, quick_bias: float) -> Trio:
    game, duel_values = table_game(rules.round, PLAYERS), exact_play(rules, skill).values[:, :, 0]
    found = cached_solution(
        ("trio", rules, patience, skill, quick_bias),
        lambda: follow_paths(game, duel_values, patience, skill, quick_bias),
    )
    return Trio(game, found["odds"], found["values"], duel_values, patience)


def follow_paths(
    game: TableGame,
    duel_values: Floats,
    patience: float,
    skill: float,
    quick_bias: float,
    pace: float = 1.0,
) -> Arrays:
    """The work behind `solve_trio`, with nothing cached. `pace` scales the paths' steps."""
    precision, outcome = precision_of(skill, PLAYERS), game.by_actions.astype(np.intp)
    quiet = game.quiet[outcome]
    # A Quick's two targets share its odds, so that a player without skill plays like `random`.
    weights = np.where(np.arange(len(game.move)) < game.attacks, quick_bias / 2, 1.0)
    weights = np.tile(weights, PLAYERS)

    def solve(lives: Ints, after: Floats, _: Floats) -> tuple[Floats, Floats]:
        found = logit_equilibrium(
            after.take(outcome, axis=1),
            min(precision, MAX_PRECISION),
            quiet=quiet,
            patience=patience,
            weights=weights,
            twins=game.twins(lives),
            enough=ROUND_GAIN if precision == math.inf else 0.0,
            pace=pace,
        )
        if not found.reached and precision < math.inf:
            raise BeyondSolverError(f"The logit solver failed at lives {lives}. Try another skill.")
        odds = np.array(found.mixes)
        odds[odds <= TRACE] = 0.0
        return odds / odds.sum(axis=1, keepdims=True), found.values

    odds, values = solve_positions(
        game, duel_values, solve, MOST_SWEEPS, "Solving for three players"
    )
    return {"odds": odds, "values": values}


def trio_shares(settings: Settings) -> Floats:
    """[move]: its share of all the moves made, exactly, at the table that gets bored."""
    trio, duel = solve_trio(settings), solve_duel(settings)
    game, life, plays = trio.game, duel.rules.life, np.zeros(duel.mixes.shape[-1])
    arrivals = np.zeros(trio.values.shape)  # by lives in rising order
    arrivals[*sorted(starting_trio(settings))] = 1
    for _ in range(MAX_SWEEPS):  # one, unless healing leads back up
        for lives, odds in zip(positions(life, PLAYERS)[::-1], trio.odds[::-1], strict=True):
            arrived, arrivals[*lives] = arrivals[*lives], 0.0
            joint = np.einsum("i,j,k->ijk", *odds).ravel()
            hurting = np.bincount(game.by_actions.ravel(), joint) * ~game.quiet
            rounds = arrived / (hurting.sum() + (1 - hurting.sum()) / trio.patience)
            plays += rounds * np.bincount(game.move, odds.sum(axis=0))
            left = np.sort(lives_after(lives, game.losses, game.gains, life))
            np.add.at(arrivals, tuple(left.T), rounds * hurting)
        if arrivals[1:].sum() < TRICKLE:
            break
    plays += usage(duel.rules, duel.mixes, arrivals[0, :, :, None], settings["max_rounds"]).plays
    return plays / plays.sum()
