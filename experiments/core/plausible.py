"""Carry the uncertainty of measured inputs into a result.

A million games on ten spins give a tight interval around an answer that may be far off. So the
inputs are drawn from what the measurements allow, each draw is played, and the middle 95% of the
answers is the plausible range.
"""

import bisect
import math
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, cast

import numpy as np
from scipy import special

from experiments.core.measurement import MAX_SPINS, Entry, damaged, even_points, evidence_of
from experiments.core.play_result import PlayResult, summarise
from sim.arrays import Floats
from sim.config.settings import Settings, seat_key
from sim.engine.estimates import Z95, Amount, Rate
from sim.engine.tally import Tally

SAME_FIT = 0.02  # how far a stored value may be from what its data give
DRAWS_AN_INPUT = 2  # with fewer, a regression would be mostly noise
# The mean and the trend are themselves unsure, so this many draws' worth of noise stays in.
# With less, ranges from short runs cover the truth too seldom (benchmarks/coverage.py).
NOISE_KEPT = 5


def draw_inputs(settings: Settings, count: int, seed: int) -> list[Settings]:
    """Equally plausible versions of `settings`; none if no key is still as it was measured."""
    measured = {key for key in settings.given if settings.origin(key) == "measured"}
    entries = [entry for entry in evidence_of(settings).entries if measured & set(entry.best())]
    _check_against_data(settings, measured, entries)
    if not entries or count < 1:
        return []
    sizes = [entry.measurement.dimensions for entry in entries]
    points = np.split(even_points(count, sum(sizes), seed), np.cumsum(sizes)[:-1], axis=1)
    columns = {
        seat_key(seat, key): values
        for (_, seat, measurement), own in zip(entries, points, strict=True)
        for key, values in measurement.as_edited(settings, seat).draw(own).items()
        if seat_key(seat, key) in measured
    }
    if not columns:
        return []
    return [settings.changed({key: columns[key][n] for key in columns}) for n in range(count)]


def _check_against_data(settings: Settings, measured: set[str], entries: list[Entry]) -> None:
    fitted = {key: value for entry in entries for key, value in entry.best().items()}
    for key in sorted(measured):
        stored, best = settings[key], fitted.get(key)
        if isinstance(stored, float) and isinstance(best, float):
            agrees = math.isclose(stored, best, rel_tol=SAME_FIT, abs_tol=1e-3)
        else:
            agrees = stored == best
        if not agrees:
            raise damaged(f"its data no longer give the value of {key}.")


def widen(
    result: PlayResult, tallies: Sequence[Tally], inputs: Sequence[Settings] = ()
) -> PlayResult:
    """Fill in every plausible range. No two of `tallies` may share their random numbers.

    Given the `inputs` that were played, far fewer games tell their effect from the games' noise.
    """
    drawn = [summarise(result.settings, result.seed, tally) for tally in tallies]
    games = np.array([each.games for each in drawn])
    causes = _as_numbers(inputs) if inputs else np.empty((len(drawn), 0))
    widened: dict[str, Any] = {
        "wins": [
            _widen_rate(rate, [each.wins[seat] for each in drawn], games, causes)
            for seat, rate in enumerate(result.wins)
        ]
    }
    for field in fields(result):
        own, others = getattr(result, field.name), [getattr(each, field.name) for each in drawn]
        if isinstance(own, Rate):
            widened[field.name] = _widen_rate(own, others, games, causes)
        elif isinstance(own, Amount):
            widened[field.name] = _widen_median(own, others, causes)
    return replace(result, **widened)


def _as_numbers(inputs: Sequence[Settings]) -> Floats:
    """Return the inputs that differ between the draws, as a matrix with a row for each draw."""
    rows = [
        {
            (key, part): number
            for key in each.measured.keys() & each.given.keys()
            for part, number in _numbers_in(each[key]).items()
        }
        for each in inputs
    ]
    names = sorted(set().union(*rows))
    numbers = np.array([[row.get(name, 0.0) for name in names] for row in rows])
    return numbers[:, np.ptp(numbers, axis=0) > 0]


def _numbers_in(value: object) -> dict[str, float]:
    if isinstance(value, float):
        return {"": value}
    if isinstance(value, tuple) and value:  # spin times
        return {"mean": float(np.mean(value)), "sd": float(np.std(value))}
    shares = re.findall(r"(\w+)[=:](\d+\.?\d*)", str(value))  # mix:Q4=0.5, or listener:0.9
    return {move: float(share) for move, share in shares} or {str(value): 1.0}


def _widen_rate(own: Rate, drawn: list[Rate], games: Floats, causes: Floats) -> Rate:
    # On Anscombe's scale a count's noise is the same whatever the share, short of 0 and 1.
    shares = np.array([rate.value for rate in drawn])
    angles = np.arcsin(np.sqrt((shares * games + 3 / 8) / (games + 3 / 4)))
    noise = np.where((shares > 0) & (shares < 1), 1 / (4 * games + 2), 0).mean()
    ends = np.sin(_middle_95(_without_noise(angles, noise, causes))) ** 2
    low, high = (ends + (ends - 1 / 2) * 3 / 4 / games.mean()).clip(0, 1).round(9).tolist()
    return replace(own, plausible=(min(low, own.low), max(high, own.high)))


def _widen_median(own: Amount, drawn: list[Amount], causes: Floats) -> Amount:
    """A median past the cap on turns ranks above all others; a range that ends there is open."""
    known = np.array(
        [[math.inf if x is None else x for x in (a.median, *a.median_interval)] for a in drawn]
    )
    logs, lows, highs = np.log(known + 1e-3).T
    within = np.isfinite(highs)
    if within.any():
        errors = (highs[within] - lows[within]) / (2 * Z95)
        logs[within] = _without_noise(logs[within], np.mean(errors**2), causes[within])
    ends = np.exp(_middle_95(logs)) - 1e-3
    ends = ends.round(0 if (known[within, 0] % 1 == 0).all() else 6).clip(0)
    own_low, own_high = (math.inf if end is None else end for end in own.median_interval)
    low, high = float(min(ends[0], own_low)), float(max(ends[1], own_high))
    return replace(own, plausible=(_finite(low), _finite(high)))


def _without_noise(values: Floats, noise: float, causes: Floats) -> Floats:
    """Shrink the values towards their mean, to remove the simulation's variance `noise`.

    Their linear regression on the inputs (`causes`) holds little of the noise. The residuals hold
    nearly all of it, and count only if a chi-squared test finds more in them than noise.
    """
    deviations = values - values.mean()
    if not 0 < causes.shape[1] < len(values) / DRAWS_AN_INPUT:
        return values.mean() + _shrunk(deviations, (len(values) - 1) * noise)
    centred = causes - causes.mean(axis=0)
    slopes, _, rank, _ = np.linalg.lstsq(centred, deviations, rcond=1e-9)
    trend = centred @ slopes
    rest, freedom = deviations - trend, len(values) - 1 - rank
    kept = _shrunk(trend, (rank - NOISE_KEPT) * noise)
    if rest @ rest > noise * special.chdtri(freedom, 0.05):
        kept = kept + _shrunk(rest, freedom * noise)
    return np.asarray(values.mean() + kept)


def _shrunk(deviations: Floats, noise: float) -> Floats:
    """Scaled so that their sum of squares loses `noise`."""
    squares = float(deviations @ deviations)
    return deviations * math.sqrt(min(max(1 - noise / squares, 0), 1)) if squares else deviations


def _middle_95(values: Floats) -> Floats:
    past_the_cap = 1e9  # on a scale of logarithms; quantiles cannot interpolate to infinity
    # Weibull's ranks are those between which one more draw would fall 95% of the time.
    ends = np.quantile(np.minimum(values, past_the_cap), [0.025, 0.975], method="weibull")
    return np.where(ends > 700, math.inf, ends)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def spins_to_settle(settings: Settings, rate: Rate, band: tuple[float, float]) -> int | None:
    """How many more spins would show whether `rate` lies in `band`; None if no number would.

    This supposes that the estimate stays where it is, and that the spins cause all of the
    plausible range. Where flips were measured too, it is a lower bound.
    """
    low, high = rate.plausible or (rate.low, rate.high)
    edges = [edge for edge in band if low < edge < high]
    if not edges:
        return 0
    counts = [
        len(cast(Any, entry.measurement).times)
        for entry in evidence_of(settings).entries
        if entry.kind == "spins" and any(settings.origin(key) == "measured" for key in entry.best())
    ]
    if not counts or any(rate.low <= edge <= rate.high for edge in edges):
        return None
    # The share of its present length to which the range must shrink, on its worse side.
    ends = {edge: high if edge > rate.value else low for edge in edges}
    share = min((edge - rate.value) / (end - rate.value) for edge, end in ends.items())
    have = min(counts)
    totals = range(have, MAX_SPINS + 1)
    more = bisect.bisect_left(totals, True, key=lambda n: _width(n) <= share * _width(have))
    return more * len(counts) if more < len(totals) else None


def _width(spins: int) -> float:
    return float(special.stdtrit(spins - 1, 0.975)) / math.sqrt(spins)
