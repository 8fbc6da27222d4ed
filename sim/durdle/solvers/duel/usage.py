"""How long a solved duel lasts and which moves it uses, worked out exactly, with no games."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sim.config.settings import Settings
from sim.durdle.solvers.duel.best_play import PROOF, Duel
from sim.durdle.solvers.duel.book import solved_book
from sim.durdle.solvers.duel.game import (
    DuelGame,
    DuelRules,
    duel_game,
    starting_lives,
    without_barred_moves,
)
from sim.durdle.solvers.duel.ranges import extreme_mixes
from sim.durdle.solvers.matrix import Floats

LEAK = 1e-13  # lost in each quiet round, so that an endless standoff is no singular system


class Usage(NamedTuple):
    plays: Floats  # [move]: how often the players together make it, in a game
    endless: float  # the share of games that never end; each counts for `max_rounds` rounds

    @property
    def rounds(self) -> float:
        """The mean length of a duel."""
        return float(self.plays.sum() / 2)

    @property
    def shares(self) -> Floats:
        return self.plays / self.plays.sum()

    @property
    def variety(self) -> float:
        return variety_of(self.shares)


def variety_of(shares: Iterable[float]) -> float:
    """exp(entropy): so many moves, played equally often, would be as hard to guess."""
    return math.exp(-sum(share * math.log(share) for share in shares if share > 0))


def duel_usage(settings: Settings, skill: float = 1.0) -> Usage:
    """Between the first two seats, who play as `optimal` does, or as `human` at this skill.

    Raises BeyondSolverError for rules that have no solved duel, such as healing.
    """
    rules = DuelRules.of(settings)
    game, book = duel_game(rules), solved_book(rules, skill)
    mixes = book.mixes
    if book.rules != rules:  # people keep to `no_repeat` without planning around it
        mixes = without_barred_moves(game, mixes[:, :, 0])
    return usage(game, mixes, _start(mixes, settings), settings["max_rounds"])


def variety_span(duel: Duel, settings: Settings) -> tuple[float, float] | None:
    """The least and most variety found among optimal ways to play; None for too large a duel.

    Those tried are the duel's own mixes, the mixes that make the most and the least of each move
    at all lives, and the mean of them all. Others may reach further.
    """
    extremes = extreme_mixes(duel)
    if extremes is None:
        return None
    start, most_rounds = _start(duel.mixes, settings), settings["max_rounds"]
    own = usage(duel.game, duel.mixes, start, most_rounds)
    others = [usage(duel.game, each, start, most_rounds) for each in (*extremes, extremes.mean(0))]
    # A leader who puts the win off for ever is best in every round, but not in the game.
    found = [each.variety for each in (own, *others) if each.endless <= own.endless + PROOF]
    return min(found), max(found)


def usage(game: DuelGame, mixes: Floats, arrivals: Floats, max_rounds: int) -> Usage:
    """Follows the chances down the lives. `arrivals` is where games begin, shaped like values."""
    life, (memories, moves, _) = len(mixes) - 1, game.following.shape
    arrivals, plays, endless = np.array(arrivals), np.zeros(moves), 0.0
    quiet = game.my_loss + game.their_loss == 0
    for total in range(2 * life, 1, -1):  # positions with the same total cannot lead to each other
        mine = np.arange(max(1, total - life), min(life, total - 1) + 1)
        mine = mine[arrivals[mine, total - mine].any(axis=1)]
        theirs = total - mine
        my_mix, their_mix = mixes[mine, theirs], mixes[theirs, mine][:, game.mirror]
        pairs = my_mix[..., :, None] * their_mix[..., None, :]
        # Quiet rounds come back to these lives, so the rounds spent here solve a linear system.
        position, memory, i, j = np.nonzero(pairs * quiet)
        leaves = np.tile(np.eye(memories) * (1 + LEAK), (len(mine), 1, 1))
        returns = (position, game.following[memory, i, j], memory)
        np.subtract.at(leaves, returns, pairs[position, memory, i, j])
        arrived = arrivals[mine, theirs]
        rounds = np.linalg.solve(leaves, arrived[..., None])[..., 0]

        position, memory, i, j = np.nonzero(pairs * ~quiet)
        onward = rounds[position, memory] * pairs[position, memory, i, j]
        my_left = np.maximum(mine[position] - game.my_loss[memory, i, j], 0)
        their_left = np.maximum(theirs[position] - game.their_loss[memory, i, j], 0)
        np.add.at(arrivals, (my_left, their_left, game.following[memory, i, j]), onward)
        endless += arrived.sum() - onward.sum()
        counted = np.minimum(max_rounds * arrived.sum(axis=1) / rounds.sum(axis=1), 1)
        plays += np.einsum("p,pm,pmi->i", counted, rounds, my_mix + their_mix)
    return Usage(plays, float(np.clip(endless, 0, 1)))


def _start(mixes: Floats, settings: Settings) -> Floats:
    arrivals = np.zeros(mixes.shape[:-1])
    arrivals[(*starting_lives(settings), 0)] = 1
    return arrivals
