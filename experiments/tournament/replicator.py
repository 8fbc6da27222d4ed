"""Which strategies survive when players copy winners: replicator dynamics.

Everything starts equally common, and a strategy's following grows with its edge over the crowd.
Where A beats B beats C beats A the shares never settle, so the answer is their long-run average.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sim.engine.estimates import Rate

Floats = NDArray[np.float64]

FALSE_ALARM = 0.05  # the chance that noise passes for an edge anywhere in the matrix
SURVIVES_FROM = 0.01  # share of players
REMEMBERED = 1e-6  # no share falls lower, so a strategy comes back when its prey does
STEPS = 3_000  # the second half is averaged
STEP = 0.5  # in log odds, for the largest edge
REDRAWS = 80  # of the edges within their errors, for the intervals
SWING = 0.1  # a share that rises and falls back by this much is going round a cycle


@dataclass(frozen=True)
class Copying:
    """What becomes of each strategy, in the order of the edges' rows."""

    shares: list[Rate]  # of players in the long run, for each strategy
    survives: list[bool]  # unless its whole interval is below SURVIVES_FROM
    cycles: bool


def beyond_noise(edges: Floats, errors: Floats) -> NDArray[np.bool_]:
    """With Bonferroni's correction, since every pair is looked at."""
    pairs = max(len(edges) * (len(edges) - 1), 1)
    return np.abs(edges) > NormalDist().inv_cdf(1 - FALSE_ALARM / pairs / 2) * errors


def copy_winners(edges: Floats, errors: Floats, seed: int) -> Copying:
    """`edges[i, j]` is what i gains in a crowd of j, and `errors` its standard error.

    Given time, the least edge wipes a rival out. So one that noise could explain counts as none.
    """
    noise = np.random.default_rng(seed).standard_normal((1 + REDRAWS, *edges.shape))
    noise[0] = 0  # the edges as measured
    if np.array_equal(edges, -edges.T):  # in a duel, one's gain is the other's loss
        noise = np.triu(noise) - np.triu(noise).swapaxes(1, 2)
    history = _evolve(np.where(beyond_noise(edges, errors), edges + noise * errors, 0))
    measured, *redrawn = history.mean(axis=0)
    low, high = np.quantile(redrawn, [0.025, 0.975], axis=0)
    ends = np.column_stack([measured, np.minimum(low, measured), np.maximum(high, measured)])
    shares = [Rate(*row) for row in ends.round(4).tolist()]
    changes = np.diff(history[:, 0], axis=0)
    there_and_back = np.minimum(changes.clip(min=0).sum(axis=0), -changes.clip(max=0).sum(axis=0))
    survives = [share.high >= SURVIVES_FROM for share in shares]
    return Copying(shares, survives, bool(there_and_back.max() > SWING))


def _evolve(edges: Floats) -> Floats:
    """[draw, i, j] -> the shares over the second half of the run, [step, draw, strategy]."""
    pace = edges * STEP / (np.abs(edges).max() or 1)

    def grown(shares: Floats, crowd: Floats, time: float) -> Floats:
        following = shares * np.exp(time * (pace @ crowd))
        return np.maximum(following / following.sum(axis=1, keepdims=True), REMEMBERED)

    history = [np.full((*edges.shape[:2], 1), 1 / edges.shape[1])]
    for _ in range(STEPS):
        # The midpoint rule: plain steps would make a closed cycle spiral outwards.
        now = history[-1]
        history.append(grown(now, grown(now, now, 0.5), 1))
    return np.array(history[STEPS // 2 :])[..., 0]
