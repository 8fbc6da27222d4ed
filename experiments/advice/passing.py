"""At what share of tables does a figure truly lie in a band, given that each one is noisy?

Counting the estimates that lie inside is biased: noise throws sound tables out of a narrow band,
and carries bad ones in. So the estimates are first drawn together, until they vary only as much as
the tables truly do. That variance is Paule and Mandel's, as in a meta-analysis. An estimator that
weights by precision alone would hardly count the worst tables, whose figures are the noisiest.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.measures import Band
from experiments.core.variants import CLEARLY
from sim.arrays import Floats
from sim.engine.estimates import Z95, rate


def inside(figure: Figure, band: Band) -> bool:
    """A figure has no value if too few games finished, and then it fails."""
    return figure.value is not None and band[0] <= figure.value <= band[1]


def standard_error(figure: Figure) -> float:
    """From its interval, whose upper end may lie past the cap on turns. 0 if it has none."""
    if figure.value is None or figure.low is None:
        return 0.0
    high = 2 * figure.value - figure.low if figure.high is None else figure.high
    return (high - figure.low) / (2 * Z95)


def all_or_none(figure: Figure, band: Band) -> ShareOfTables:
    """For a figure that is the same at every table. In doubt if its interval crosses a line."""
    passes = float(inside(figure, band))
    if figure.value is not None and figure.low is not None:
        high = math.inf if figure.high is None else figure.high
        if figure.low < band[0] <= high or figure.low <= band[1] < high:
            return ShareOfTables(passes, 0.0, 1.0)
    return ShareOfTables(passes, passes, passes)


def share_passing(figures: Sequence[Figure], band: Band) -> ShareOfTables:
    """The interval covers both the draw of the tables and the noise of their games."""
    noisy = [figure for figure in figures if standard_error(figure) > 0]
    sure = sum(inside(figure, band) for figure in figures if standard_error(figure) == 0)
    values = np.array([figure.value for figure in noisy], float)
    variances = np.array([standard_error(figure) for figure in noisy]) ** 2
    counts = [
        sure + int(np.sum((band[0] <= version) & (version <= band[1])))
        for version in _without_noise(values, variances)
    ]
    drawn, tables = rate(counts[0], len(figures)), len(figures)
    below = math.hypot(drawn.value - drawn.low, (counts[0] - min(counts)) / tables)
    above = math.hypot(drawn.high - drawn.value, (max(counts) - counts[0]) / tables)
    return ShareOfTables(drawn.value, max(drawn.value - below, 0.0), min(drawn.value + above, 1.0))


def _without_noise(values: Floats, variances: Floats) -> list[Floats]:
    """The best estimate of the true values, then those at the ends of its 95% interval."""
    margins = Z95 * np.sqrt(variances)
    if len(values) < 2:
        return [values, values - margins, values + margins]
    freedom = len(values) - 1
    best, least, most = (
        _variance_between(values, variances, expected)
        for expected in (freedom, *special.chdtri(freedom, [0.025, 0.975]))
    )
    middle = np.average(values, weights=1 / (variances + best))
    shift = Z95 * math.sqrt(variances.mean() / len(values))

    def shrunk(between: float) -> Floats:
        """No table moves further than noise could explain, however unlike the others it is."""
        together = middle + (values - middle) * np.sqrt(between / (best + variances))
        return np.clip(together, values - CLEARLY * margins, values + CLEARLY * margins)

    return [*map(shrunk, (best, least, most)), shrunk(best) - shift, shrunk(best) + shift]


def _variance_between(values: Floats, variances: Floats, expected: float) -> float:
    """The variance between tables at which Cochran's Q comes down to `expected`."""

    def excess(between: float) -> float:
        weights = 1 / (variances + between)
        return float(weights @ (values - weights @ values / weights.sum()) ** 2) - expected

    if excess(0) <= 0:
        return 0.0
    return float(optimize.brentq(excess, 0, 2 * len(values) * values.var() / expected))
