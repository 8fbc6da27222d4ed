"""The best-found mix for a whole table to share, by simulated self-play.

Everyone plays one mix, at random targets, until few enough are left for an exact solver. The mix
is nudged towards the moves that have an edge against it until none has. Quick 5 beats Quick 4
beats Durdle 5 beats Quick 5, so nudging alone goes round in circles; a pull towards the recent
average damps them. There is no proof here: only a search for deviations can judge the result.
"""

import math
from itertools import count

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.crowd_edges import Crowd, estimate_edges
from sim.durdle.solvers.matrix import Floats

NUDGES = 100  # in each of two searches; the second half of a search is averaged
DECISIONS = 50_000  # simulated for each nudge
EXPLORATION = 0.04  # shared among all moves, so that each one's edge stays known
LONGEST_NUDGE = 0.5  # in log odds
PULL = 0.5  # towards the recent average
FORGETTING = 0.2  # the weight of the latest nudge in that average


def shared_mix(crowd: Crowd, precision: float = math.inf) -> Floats:
    """Odds over the card. The seeds are fixed, so the same crowd always gets the same mix.

    At a finite precision it is the logit mix: a move's odds are exp(precision x its edge).
    """
    moves = len(crowd.outdraws)
    mix = np.full(moves, 1 / moves)
    if precision == 0:
        return mix
    search = _SelfPlay(crowd, precision)
    mix = search.settle(mix, np.ones(moves, bool))
    if precision < math.inf:
        return mix
    # Moves that were only being explored are dropped, and the rest settle without them.
    kept = mix > 2 * EXPLORATION / moves
    if crowd.no_repeat:
        kept[np.argsort(mix)[-2:]] = True
    return search.settle(mix, kept)


class _SelfPlay:
    def __init__(self, crowd: Crowd, precision: float) -> None:
        self.crowd, self.precision = crowd, precision
        self.seeds = count()
        self.spreads: list[float] = []

    def settle(self, mix: Floats, kept: NDArray[np.bool_]) -> Floats:
        least = EXPLORATION / len(mix)
        log_odds = recent = np.log(mix)
        tried = []
        for _ in range(NUDGES):
            mix = np.maximum(np.exp(log_odds) / np.exp(log_odds[kept]).sum(), least)
            mix /= mix[kept].sum()
            tried.append(mix * kept)
            edges = estimate_edges(self.crowd, tried[-1], DECISIONS, next(self.seeds)).by_move
            if kept.all():
                self.spreads.append(float(np.ptp(edges)))
            log_odds = np.log(mix)
            recent = recent + FORGETTING * (log_odds - recent)
            log_odds = log_odds + self._nudge(log_odds, edges) - PULL * (log_odds - recent)
        return np.mean(tried[NUDGES // 2 :], axis=0)

    def _nudge(self, log_odds: Floats, edges: Floats) -> Floats:
        """Edges shrink as lives and tables grow, so they are scaled by their usual spread."""
        scale = np.mean(self.spreads) + 1 / self.precision
        wanted = edges - (log_odds - log_odds.mean()) / self.precision
        return np.clip(wanted / (scale or 1.0), -LONGEST_NUDGE, LONGEST_NUDGE)
