"""Figures with 95% intervals, from a tally."""

import math
from dataclasses import dataclass

import numpy as np

from sim.engine.tally import DRAW, TICKS_PER_SECOND, TIME, TURNS, UNFINISHED, Tally

Z95 = 1.959963984540054
TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND

Interval = tuple[float | None, float | None]


@dataclass(frozen=True)
class Rate:
    """A share of all games played."""

    value: float
    low: float
    high: float
    plausible: tuple[float, float] | None = None  # with the uncertainty of measured inputs

    def shifted(self, by: float) -> "Rate":
        plausible = self.plausible and (self.plausible[0] + by, self.plausible[1] + by)
        return Rate(self.value + by, self.low + by, self.high + by, plausible)


@dataclass(frozen=True)
class Amount:
    """Something counted in every game, such as turns.

    An unfinished game enters the mean with what it had reached at the cap, which makes the mean
    a lower bound (`at_least`). It ranks above every finished game, so a median or 90th
    percentile that falls among unfinished games is None.
    """

    mean: float
    median: float | None
    p90: float | None
    mean_interval: Interval
    median_interval: Interval
    p90_interval: Interval
    at_least: bool
    plausible: Interval | None = None  # of the median, with the uncertainty of measured inputs


@dataclass(frozen=True)
class Ending:
    """How a single game came out."""

    result: str  # "win", "draw" or "unfinished"
    winner: str | None
    turns: int
    minutes: float


def rate(count: int, games: int) -> Rate:
    """With Wilson's interval, which stays honest at 0 and 1."""
    share, spread = count / games, Z95**2 / games
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    return Rate(share, max(min(middle - half, share), 0) if count else 0.0,
                min(max(middle + half, share), 1) if count < games else 1.0)  # fmt: skip


def games_for_precision(tally: Tally, precision: float) -> int:
    """How many games in all should bring every rate's half-width down to `precision`."""
    games = tally.games
    nearest_half = int(tally.outcomes[np.argmin(np.abs(2 * tally.outcomes - games))])
    widest = rate(nearest_half, games)
    excess = (widest.high - widest.low) / 2 / precision
    return games if excess <= 1 else math.ceil(games * excess**2 * 1.002) + 16


def amount(tally: Tally, measure: int, per: float = 1) -> Amount:
    """One of the tally's measures, in units of `per`."""
    done, cut_off = tally.histogram(measure), tally.histogram(measure, finished=False)
    games = tally.games
    weights = np.concatenate([done.games, cut_off.games])
    values = np.concatenate([done.values, cut_off.values]) / per
    mean = float(weights @ values / games)
    half = Z95 * math.sqrt(weights @ (values - mean) ** 2 / games / max(games - 1, 1))
    ranks = np.cumsum(done.games)

    def quantile(share: float) -> tuple[float | None, Interval]:
        """By order statistics, widened to whole bins."""
        margin = Z95 * math.sqrt(games * share * (1 - share))
        low, middle, high = ranks.searchsorted(games * share + np.array([-margin, 0, margin + 1]))
        inside = len(ranks)
        return float(done.values[middle] / per) if middle < inside else None, (
            float(done.edges[low, 0] / per) if low < inside else None,
            float(done.edges[high, 1] / per) if high < inside else None,
        )

    (median, median_interval), (p90, p90_interval) = quantile(0.5), quantile(0.9)
    mean_interval = (max(mean - half, 0), mean + half) if games > 1 else (None, None)
    return Amount(
        mean, median, p90, mean_interval, median_interval, p90_interval, len(cut_off.games) > 0
    )


def share_at_least(tally: Tally, measure: int, least: int) -> Rate:
    parts = [tally.histogram(measure, finished) for finished in (True, False)]
    return rate(int(sum(part.games[part.values >= least].sum() for part in parts)), tally.games)


def ending_of(tally: Tally) -> Ending:
    result = (
        "unfinished" if tally.outcomes[UNFINISHED] else "draw" if tally.outcomes[DRAW] else "win"
    )
    return Ending(
        result,
        f"p{tally.wins.argmax() + 1}" if result == "win" else None,
        round(amount(tally, TURNS).mean),
        amount(tally, TIME, TICKS_PER_MINUTE).mean,
    )
