"""How many more spins would settle whether a rate lies in a band."""

import bisect
import math

from scipy import special

from experiments.fitting.evidence import evidence_of
from experiments.fitting.measurements.spin_fit import MAX_SPINS, SpinSample
from sim.config.settings import Settings
from sim.engine.estimates import Rate


def spins_to_settle(settings: Settings, rate: Rate, band: tuple[float, float]) -> int | None:
    """0 if it is settled already, and None if no number of spins that `fit` takes would do.

    This supposes that the estimate stays where it is, and that the spins are behind all of the
    plausible range. Where flips were measured too, it is therefore the least that could do.
    """
    low, high = rate.plausible or (rate.low, rate.high)
    edges = [edge for edge in band if low < edge < high]
    if not edges:
        return 0
    counts = [
        len(entry.measurement.times)
        for entry in evidence_of(settings).entries
        if isinstance(entry.measurement, SpinSample)
        and any(settings.origin(key) == "measured" for key in entry.best())
    ]
    if not counts or any(rate.low <= edge <= rate.high for edge in edges):
        return None
    # The share of its present length to which the range must shrink, on its worse side.
    ends = [high if edge > rate.value else low for edge in edges]
    share = min(
        (edge - rate.value) / (end - rate.value) for edge, end in zip(edges, ends, strict=True)
    )
    have = min(counts)
    totals = range(have, MAX_SPINS + 1)
    more = bisect.bisect_left(totals, True, key=lambda n: _width(n) <= share * _width(have))
    return more * len(counts) if more < len(totals) else None


def _width(spins: int) -> float:
    return float(special.stdtrit(spins - 1, 0.975)) / math.sqrt(spins)
