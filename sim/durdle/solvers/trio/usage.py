"""Which moves three solved players use over a whole game, the last two's duel included."""

import numpy as np

from sim.config.settings import Settings
from sim.durdle.solvers.duel.best_play import solve_duel
from sim.durdle.solvers.duel.usage import usage
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.trio.best_play import solve_trio, starting_trio
from sim.durdle.solvers.trio.game import SEATS, seen_from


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
    plays += usage(duel.game, duel.mixes, duels[..., None], settings["max_rounds"]).plays
    return plays / plays.sum()
