"""An equilibrium for three players, over all three lives and with targets."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.rules import IN_DAMAGE_TABLE
from sim.durdle.settings import NOT_RULES
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import usage
from sim.durdle.solvers.duel_game import DuelRules
from sim.durdle.solvers.duel_players import logit_duel, precision_of
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.logit_path import MAX_PRECISION, logit_equilibrium
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import Ints, OneRound, heal_is_a_cost
from sim.errors import BeyondSolverError

# A round among three as arrays, and what given mixes are worth in it.
#
# Everything is seen from one seat, as (me, next player, previous player). An *action* is a move
# with its target: the Quicks at the next player, the Quicks at the previous one, then the Durdles.

SEATS = range(3)
Lives = tuple[int, int, int]


class TrioGame(NamedTuple):
    move: Ints  # [action]: its place in `Rules.moves`
    aim: Ints  # [action]: how many seats along its target sits; 0 for a Durdle
    mirrored: Ints  # [action]: the same move at the other opponent
    losses: Ints  # [outcome, seat]: the different things that a round can do
    outcome: Ints  # [my action, next player's, previous player's]
    quiet: NDArray[np.bool_]  # the same shape

    def after(self, values: Floats, lives: Lives, seat: int = 0) -> Floats:
        """[outcome]: `values` for this seat, once the round's damage is done."""
        left = np.maximum(np.subtract(lives, self.losses), 0).T
        return values[left[seat], left[(seat + 1) % 3], left[(seat + 2) % 3]]


class Outlook(NamedTuple):
    """By [my life, next player's, previous player's]. An endless standoff is won by nobody."""

    values: Floats  # my chance to win if all keep to the mixes
    best: Floats  # my chance with the best counter-strategy


@lru_cache(maxsize=8)
def trio_game(rules: OneRound) -> TrioGame:
    quicks, durdles = np.split(np.arange(len(rules.damage.moves)), [len(rules.damage.quick)])
    move = np.concatenate([quicks, quicks, durdles])
    aim = np.repeat([1, 2, 0], [len(quicks), len(quicks), len(durdles)])
    mirrored = np.concatenate([quicks + len(quicks), quicks, durdles + len(quicks)])

    actions = np.argwhere(np.ones((len(move),) * 3, bool))
    targets = (np.maximum(aim[actions], 1) + SEATS) % 3  # a Durdle's is any other, and harmless
    lost, _ = rules.losses(move[actions], targets)
    losses, outcome = np.unique(lost, axis=0, return_inverse=True)
    outcome = outcome.reshape((len(move),) * 3)
    return TrioGame(move, aim, mirrored, losses, outcome, losses.sum(axis=1)[outcome] == 0)


def seen_from(seat: int, lives: Lives) -> Lives:
    return lives[seat], lives[(seat + 1) % 3], lives[(seat + 2) % 3]


def final_values(duel_values: Floats) -> Floats:
    """Values for three, filled in where somebody is out. Those who go out last share the win."""
    values = np.zeros((len(duel_values),) * 3)
    values[1:, :, 0] = values[1:, 0, :] = duel_values[1:]
    values[0, 0, 0] = 1 / 3
    return values


def outlook(game: TrioGame, mixes: Floats, duel_values: Floats, patience: float) -> Outlook:
    """Evaluate `mixes` and find the best response to them, apart from how they were found."""
    values, best = final_values(duel_values), final_values(duel_values)
    for me, following, previous in product(range(1, len(mixes)), repeat=3):
        lives = (me, following, previous)
        others = np.outer(mixes[following, previous, me], mixes[previous, me, following])
        ending = np.where(game.quiet, 0.0, others)
        ends = ending.sum(axis=(1, 2))
        leaves = ends + (1 - ends) / patience
        kept, countered = (
            np.einsum("ijk,ijk->i", ending, game.after(table, lives)[game.outcome])
            for table in (values, best)
        )
        mix = mixes[lives]
        values[lives] = mix @ kept / (mix @ leaves) if mix @ leaves else 0.0
        best[lives] = np.max(countered[leaves > 0] / leaves[leaves > 0], initial=0.0)
    return Outlook(values, best)


# An equilibrium for three players, over all three lives and with targets. There may be others.
#
# Two players locked on their best Quick may both prefer never to move, so the answer depends on
# what endless play is worth. Here the table gets bored: while three live, each quiet round abandons
# the game one time in `patience`, and then nobody wins. The last two play the solved duel.

PROOF = 0.005  # the most exploitability that still counts as an equilibrium
ROUND_GAIN = 1e-5  # a position is solved once nobody can gain this much there
TRACE = 1e-7  # a smaller chance is only what a finite precision leaves behind
MAX_ACTIONS = 36
MAX_WORK = 10_000_000  # positions x triples of actions


def trio_coverage(settings: Settings, skill: float = 1.0) -> Coverage:
    """People do not plan around what `targeting` shows, nor around earlier rounds."""
    ignores = NOT_RULES | {"players"}
    if precision_of(skill) < math.inf:
        ignores |= {"targeting", "no_repeat", "stall_rounds"}
    return Coverage(
        "The three-player solver",
        IN_DAMAGE_TABLE | {"life", "patience"},
        ignores,
        {"heal": lambda _: heal_is_a_cost(settings, players=3), "stall_rounds": lambda n: n == 1},
    )


@dataclass(frozen=True, eq=False)
class Trio:
    game: TrioGame
    mixes: Floats  # [my life, next player's, previous player's, action]
    duel_values: Floats
    patience: float

    @cached_property
    def bored(self) -> Outlook:
        return outlook(self.game, self.mixes, self.duel_values, self.patience)

    @cached_property
    def endless(self) -> Outlook:
        """The same mixes at a table that never gives up."""
        return outlook(self.game, self.mixes, self.duel_values, math.inf)

    @property
    def exploitability(self) -> float:
        """The most that a counter-strategy gains at the bored table, from any position."""
        return max(float((self.bored.best - self.bored.values).max()), 0.0)

    def wins(self, lives: Lives) -> list[float]:
        return [float(self.bored.values[seen_from(seat, lives)]) for seat in SEATS]

    def abandoned(self, lives: Lives) -> float:
        return max(1 - sum(self.wins(lives)), 0.0)

    def never_ends(self, lives: Lives) -> float:
        """The share of games that would go on for ever, if nobody gave up."""
        return max(1 - sum(self.endless.values[seen_from(seat, lives)] for seat in SEATS), 0.0)

    def patient_gain(self, lives: Lives) -> float:
        """The most that one player gains by a counter-strategy, if nobody ever gives up."""
        gains = self.endless.best - self.endless.values
        return max(0.0, *(float(gains[seen_from(seat, lives)]) for seat in SEATS))

    def move_mix(self, lives: Lives) -> Floats:
        """The first player's mix over the card, whoever the target."""
        return np.bincount(self.game.move, self.mixes[lives]).astype(float)


def starting_trio(settings: Settings) -> Lives:
    return settings.of(0, "life"), settings.of(1, "life"), settings.of(2, "life")


def solve_trio(settings: Settings, skill: float = 1.0, *, quick_bias: float = 1.0) -> Trio:
    """An equilibrium with its proof, or below full skill how people play. Raises BeyondSolverError.

    The search sets out from random players, whose odds for a Quick are multiplied by
    `quick_bias`. From another start it may well end at another equilibrium.
    """
    trio_coverage(settings, skill).require(settings)
    rules = DuelRules.of(settings).without_memory()
    _refuse_if_too_large(rules)
    trio = _solve(rules, settings["patience"], skill, quick_bias)
    perfect = precision_of(skill) == math.inf
    if perfect and not trio.exploitability <= PROOF:
        raise BeyondSolverError(
            f"The three-player solver found no equilibrium: a counter-strategy gains "
            f"{trio.exploitability:.3f}, and the limit is {PROOF}. Try a lower patience."
        )
    return trio


def _refuse_if_too_large(rules: DuelRules) -> None:
    actions = len(rules.damage.moves) + len(rules.damage.quick)
    if actions > MAX_ACTIONS:
        raise BeyondSolverError(
            f"The three-player solver takes {MAX_ACTIONS} choices of move and target, and this "
            f"card has {actions}. Print fewer numbers."
        )
    work = max(actions, 15) ** 3  # a smaller card is hardly quicker
    most = max(life for life in range(100) if math.comb(life + 2, 3) * work <= MAX_WORK)
    if rules.life > most:
        raise BeyondSolverError(
            f"With this card the three-player solver goes up to {most} lives, not "
            f"{rules.life:,}. Lower life, or print fewer numbers."
        )


@lru_cache(maxsize=16)
def _solve(rules: DuelRules, patience: float, skill: float, quick_bias: float) -> Trio:
    game, duel_values = trio_game(rules.round), logit_duel(rules, skill).values
    key = ("trio", rules, patience, skill, quick_bias)
    found = kept(key, lambda: work_backwards(game, duel_values, patience, skill, quick_bias))
    return Trio(game, found["mixes"], duel_values, patience)


def work_backwards(
    game: TrioGame,
    duel_values: Floats,
    patience: float,
    skill: float,
    quick_bias: float,
    pace: float = 1.0,
) -> Arrays:
    """Solve each position after all that it can lead to. `pace` scales the path's steps."""
    precision = precision_of(skill, players=3)
    values = final_values(duel_values)
    mixes = np.zeros((*values.shape, len(game.move)))
    # A Quick's two targets share its odds, so that a player without skill plays like `random`.
    weights = [quick_bias / 2 if aim else 1.0 for aim in game.aim] * len(SEATS)
    for low, middle, high in combinations_with_replacement(range(1, len(values)), 3):
        lives = (low, middle, high)
        found = logit_equilibrium(
            np.stack([game.after(values, lives, seat)[game.outcome] for seat in SEATS]),
            min(precision, MAX_PRECISION),
            quiet=game.quiet,
            patience=patience,
            weights=weights,
            twins=_twins(game, lives),
            enough=ROUND_GAIN if precision == math.inf else 0.0,
            pace=pace,
        )
        if not found.reached and precision < math.inf:
            raise BeyondSolverError(f"The logit solver failed at lives {lives}. Try another skill.")
        for seat, mix in enumerate(found.mixes):
            me, following, previous = seen_from(seat, lives)
            played = np.where(mix > TRACE, mix, 0.0) / mix[mix > TRACE].sum()
            values[me, following, previous] = values[me, previous, following] = found.values[seat]
            mixes[me, following, previous] = played
            mixes[me, previous, following] = played[game.mirrored]
    return {"mixes": mixes}


def _twins(game: TrioGame, lives: Lives) -> list[int]:
    """Actions are twins if they share the move, the player's life and the target's life."""
    keys = [
        (move, lives[seat], lives[(seat + aim) % 3])
        for seat in SEATS
        for move, aim in zip(game.move.tolist(), game.aim.tolist(), strict=True)
    ]
    return [keys.index(key) for key in keys]


def trio_shares(settings: Settings) -> Floats:
    """[move]: its share of all the moves made, exactly, at the table that gets bored."""
    trio, duel = solve_trio(settings), solve_duel(settings)
    game, plays = trio.game, np.zeros(duel.mixes.shape[-1])
    arrivals = np.zeros(trio.mixes.shape[:-1])
    arrivals[starting_trio(settings)] = 1
    for lives in reversed(list(np.ndindex(arrivals.shape))):
        if min(lives) == 0 or arrivals[lives] == 0:
            continue
        mixes = [trio.mixes[seen_from(seat, lives)] for seat in SEATS]
        hurting = np.einsum("i,j,k->ijk", *mixes) * ~game.quiet
        rounds = arrivals[lives] / (hurting.sum() + (1 - hurting.sum()) / trio.patience)
        plays += rounds * np.bincount(game.move, sum(mixes))
        chances = np.bincount(game.outcome.ravel(), hurting.ravel())
        np.add.at(arrivals, tuple(np.maximum(lives - game.losses, 0).T), rounds * chances)
    duels = arrivals[0] + arrivals[:, 0] + arrivals[:, :, 0]
    plays += usage(duel.rules, duel.mixes, duels[..., None], settings["max_rounds"]).plays
    return plays / plays.sum()
