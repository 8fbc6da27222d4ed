"""A mix for a whole table, against which no move has an edge in a single round.

The mix is nudged towards the moves that do well against it in simulated games. Quick 5 beats
Quick 4 beats Durdle 5 beats Quick 5, so nudging alone goes round in circles; a pull towards the
recent average damps them. The seeds are fixed, so the same crowd always gets the same mix.
"""

import math

import numpy as np

from sim.durdle.solvers.crowd.crowd_games import Crowd, play_crowd, slopes
from sim.durdle.solvers.matrix import Floats

NUDGES = 100  # the second half of them are averaged
DECISIONS = 40_000  # simulated for each
EXPLORATION = 0.04  # shared among all moves, so that each one's edge stays known
LONGEST_NUDGE = 0.5  # in log odds
PULL = 0.5  # towards the recent average
FORGETTING = 0.2  # the weight of the latest mix in that average


def edges(crowd: Crowd, mix: Floats, decisions: int, seed: int) -> Floats:
    """The win chance gained by playing each move in one round, in place of the mix."""
    wins, drawn = play_crowd(crowd, mix, decisions, seed)
    return slopes(wins.ravel(), drawn.reshape(wins.size, -1), mix) * wins.size / drawn.sum()


def self_play(crowd: Crowd, precision: float = math.inf) -> Floats:
    """At a finite precision, the logit mix: a move's odds are exp(precision x its edge)."""
    moves = len(crowd.outdraws)
    mix = np.full(moves, 1 / moves)
    if precision == 0:
        return mix
    recent = np.log(mix)
    tried, spreads = [], []
    for seed in range(NUDGES):
        edge, log_odds = edges(crowd, mix, DECISIONS, seed), np.log(mix)
        tried.append(mix)
        spreads.append(np.ptp(edge))
        # Edges shrink as lives and tables grow, so they are scaled by their usual spread.
        scale = np.mean(spreads) + 1 / precision or 1.0
        nudge = (edge - (log_odds - mix @ log_odds) / precision) / scale
        recent += FORGETTING * (log_odds - recent)
        odds = mix * np.exp(nudge.clip(-LONGEST_NUDGE, LONGEST_NUDGE) + PULL * (recent - log_odds))
        mix = explored(odds / odds.sum())
    return np.mean(tried[NUDGES // 2 :], axis=0)


def explored(mix: Floats) -> Floats:
    raised = np.maximum(mix, EXPLORATION / len(mix))
    return raised / raised.sum()
