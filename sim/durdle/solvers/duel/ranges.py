"""What holds over all optimal mixes of a duel: ranges, dead numbers and stalemates."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.durdle.rules import Rules, move_name
from sim.durdle.solvers.duel.best_play import PROOF, Duel, fill_payoffs
from sim.durdle.solvers.duel.game import DuelGame, all_positions, in_batches
from sim.durdle.solvers.matrix import Floats, column_ranges
from sim.durdle.solvers.outcomes import Ints
from sim.errors import BeyondSolverError
from sim.jit.compiling import kernel

DURDLE_SIDE = -1  # the last group, after one for each move
MOST_EXTREMES = 1_000_000  # numbers held by `extreme_mixes`


@dataclass(frozen=True, eq=False)
class Ranges:
    """The least and most that any optimal mix plays each move, and last the whole Durdle side."""

    low: Floats  # [my life, their life, memory, move or DURDLE_SIDE]
    high: Floats
    most_use: dict[str, float]  # by move, at any lives from which the player can still win

    @property
    def dead(self) -> list[str]:
        """The moves that no optimal mix uses, at any lives up to the starting ones."""
        return [move for move, use in self.most_use.items() if use == 0]

    def durdle_share(self, mine: int, theirs: int) -> tuple[float, float]:
        """In a first round at these lives."""
        at = (mine, theirs, 0, DURDLE_SIDE)
        return float(self.low[at]), float(self.high[at])


def move_groups(rules: Rules) -> NDArray[np.bool_]:
    """[group, move]: each move alone, and then the Durdle side."""
    moves = np.array(rules.moves)
    return np.vstack([np.eye(len(moves), dtype=bool), moves < 0])


@lru_cache(maxsize=2)
def optimal_ranges(duel: Duel) -> Ranges:
    moves, groups = duel.rules.damage.moves, move_groups(duel.rules.damage)
    low, high = np.zeros((2, *duel.values.shape, len(groups)))
    scratch = np.empty((1, 1, 1, len(groups), 2, len(moves)))
    for batch in in_batches(duel.game, all_positions(duel.rules.life)):
        _find_ranges(duel.game, duel.values, batch, groups, low, high, scratch)
    if np.isnan(low).any() or np.isnan(high).any():
        raise BeyondSolverError("The simplex method could not range over the optimal mixes.")
    # Where all is lost every move is as good as any other, which earns none of them its ink.
    most = high[duel.values > PROOF].max(axis=0)[:DURDLE_SIDE]
    return Ranges(low, high, dict(zip(map(move_name, moves), most.tolist(), strict=True)))


def extreme_mixes(duel: Duel) -> Floats | None:
    """[way, ...]: whole sets of optimal mixes, each making the least or the most of one group.

    Where the game is already decided they keep the duel's own. None for too large a duel.
    """
    groups = move_groups(duel.rules.damage)
    if 2 * len(groups) * duel.mixes.size > MOST_EXTREMES:
        return None
    low, high = np.zeros((2, *duel.values.shape, len(groups)))
    mixes = np.zeros((*low.shape, 2, groups.shape[1]))
    _find_ranges(duel.game, duel.values, all_positions(duel.rules.life), groups, low, high, mixes)
    ways = np.moveaxis(mixes.reshape(*duel.values.shape, -1, groups.shape[1]), -2, 0)
    undecided = np.minimum(duel.values, 1 - duel.values) > PROOF
    return np.where(undecided[..., None], ways, duel.mixes)


@kernel(allocates=True)
def _find_ranges(
    game: DuelGame,
    values: Floats,
    positions: Ints,
    groups: NDArray[np.bool_],
    low: Floats,
    high: Floats,
    mixes: Floats,
) -> None:
    """Overwrites `low` and `high`, and `mixes` too, which may have room for one state only."""
    moves = groups.shape[1]
    theirs_first, mine_first = np.empty((moves, moves)), np.empty((moves, moves))
    for mine, theirs in positions:
        for memory, mirror in enumerate(game.mirror):
            # I am to be the column player, but the digits are in the values of whoever is behind.
            if theirs <= mine:
                fill_payoffs(game, values, theirs, mine, mirror, theirs_first)
            else:
                fill_payoffs(game, values, mine, theirs, memory, mine_first)
                for i in range(moves):
                    for j in range(moves):
                        theirs_first[j, i] = -mine_first[i, j]
            at = (mine, theirs, memory)
            own = mixes[at] if len(mixes) > 1 else mixes[0, 0, 0]
            column_ranges(theirs_first, groups, low[at], high[at], own)
