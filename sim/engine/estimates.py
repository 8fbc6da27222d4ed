"""Figures with 95% intervals, from a tally."""

import math
from dataclasses import dataclass

import numpy as np

from sim.engine.tally import (
    DRAW,
    DURDLES,
    MOVES,
    QUICKS,
    TICKS_PER_SECOND,
    TIME,
    TURNS,
    UNFINISHED,
    Tally,
)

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


def rate(count: float, games: int) -> Rate:
    """With Wilson's interval, which stays honest at 0 and 1."""
    share, spread = count / games, Z95**2 / games
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    low = max(min(middle - half, share), 0) if count else 0.0
    high = min(max(middle + half, share), 1) if count < games else 1.0
    return Rate(share, low, high)


def difference(after: Rate, before: Rate) -> Rate:
    """`after` less `before`, with Newcombe's interval, which serves any two independent estimates.

    Figures that share their random numbers differ by less than it allows, so it errs wide.
    """
    change = after.value - before.value
    down = math.hypot(after.value - after.low, before.high - before.value)
    up = math.hypot(after.high - after.value, before.value - before.low)
    return Rate(change, change - down, change + up)


def games_for_precision(tally: Tally, precision: float) -> int:
    """How many games in all should bring every rate's half-width down to `precision`."""
    games = tally.games
    nearest_half = int(tally.outcomes[np.argmin(np.abs(2 * tally.outcomes - games))])
    widest = rate(nearest_half, games)
    excess = (widest.high - widest.low) / 2 / precision
    return games if excess <= 1 else math.ceil(games * excess**2 * 1.002) + 16


def amount(tally: Tally, measure: int, per: float = 1) -> Amount:
    """One of the tally's measures, in units of `per`."""
    done, games = tally.histogram(measure), tally.games
    weights, values = np.ascontiguousarray(done.games), done.values / per
    some_unfinished = bool(tally.outcomes[UNFINISHED])
    if some_unfinished:
        cut_off = tally.histogram(measure, finished=False)
        weights = np.concatenate([weights, cut_off.games])
        values = np.concatenate([values, cut_off.values / per])
    mean = float(weights @ values / games)
    half = Z95 * math.sqrt(weights @ (values - mean) ** 2 / games / max(games - 1, 1))
    ranks = done.games.cumsum()

    def quantile(share: float) -> tuple[float | None, Interval]:
        """By order statistics, widened to whole bins."""
        margin = Z95 * math.sqrt(games * share * (1 - share))
        rank = games * share
        low, middle, high = ranks.searchsorted((rank - margin, rank, rank + (margin + 1))).tolist()
        inside = len(ranks)
        return float(values[middle]) if middle < inside else None, (
            done.edges(low)[0] / per if low < inside else None,
            done.edges(high)[1] / per if high < inside else None,
        )

    (median, median_interval), (p90, p90_interval) = quantile(0.5), quantile(0.9)
    mean_interval = (max(mean - half, 0), mean + half) if games > 1 else (None, None)
    return Amount(mean, median, p90, mean_interval, median_interval, p90_interval, some_unfinished)


def share_at_least(tally: Tally, measure: int, least: int) -> Rate:
    """The share of all games, finished or not, in which a measure reached `least`."""
    parts = [tally.histogram(measure, finished) for finished in (True, False)]
    return rate(int(sum(part.games[part.values >= least].sum() for part in parts)), tally.games)


def durdle_share(tally: Tally) -> Rate:
    """Durdles among all moves. Games are independent and moves are not, so this is a ratio of two
    means over games, and its interval comes by the delta method.
    """
    durdles, quicks, moves = (_sum_of(tally, each, 2) for each in (DURDLES, QUICKS, MOVES))
    count, total = (round(_sum_of(tally, each, 1)) for each in (DURDLES, MOVES))
    if count in (0, total):
        return rate(count, total)
    share = count / total
    # The summed squares of (Durdles - share x moves). Those of Quicks give the cross term.
    spread = durdles - share * (durdles + moves - quicks) + share**2 * moves
    half = Z95 * math.sqrt(max(spread, 0)) / total if tally.games > 1 else 1.0
    return Rate(share, max(share - half, 0.0), min(share + half, 1.0))


def _sum_of(tally: Tally, measure: int, power: int) -> float:
    parts = [tally.histogram(measure, finished) for finished in (True, False)]
    return float(sum(part.games @ part.values**power for part in parts))


def ending_of(tally: Tally) -> Ending:
    """From the tally of a single game."""
    if tally.outcomes[UNFINISHED]:
        result, winner = "unfinished", None
    elif tally.outcomes[DRAW]:
        result, winner = "draw", None
    else:
        result, winner = "win", f"p{tally.wins.argmax() + 1}"
    turns, minutes = amount(tally, TURNS).mean, amount(tally, TIME, TICKS_PER_MINUTE).mean
    return Ending(result, winner, round(turns), minutes)
