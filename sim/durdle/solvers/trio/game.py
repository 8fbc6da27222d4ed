"""A round among three as arrays, and what given mixes are worth in it.

Everything is seen from one seat, as (me, next player, previous player). An *action* is a move
with its target: the Quicks at the next player, the Quicks at the previous one, then the Durdles.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import Ints, OneRound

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
