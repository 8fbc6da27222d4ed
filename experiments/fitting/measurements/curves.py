"""Lognormal, gamma and Weibull curves through spin times: the best fit and the posterior.

All three start at zero, and are described by their median and their spread (the SD of log time).
The prior is flat in the logarithms of both, which for the lognormal gives exactly Student's and
the chi-squared intervals. The median is integrated out in closed form, which leaves a grid over
one number, the curve's `width`: sigma, 1 / sqrt(gamma's shape), or 1 / Weibull's shape.
"""

import math
from functools import cached_property

import numpy as np
from scipy import special, stats

from experiments.fitting.measurements.measurement import Floats, grid_quantiles

MAX_SPREAD = 2.0
GRID_POINTS = 201


class Curve:
    """One family, fitted to at least two different times."""

    def __init__(self, family: str, times: Floats) -> None:
        self.family, self.times = family, times
        self._centre = float(np.log(times).mean())
        self._logs = np.log(times) - self._centre

    @cached_property
    def best(self) -> "stats.distributions.rv_frozen":
        """The maximum-likelihood curve, as a frozen scipy distribution."""
        shape = {"lognormal": stats.lognorm, "gamma": stats.gamma, "weibull": stats.weibull_min}
        # Left free, scipy also fits a shift, and then answers far from the data.
        return shape[self.family](*shape[self.family].fit(self.times, floc=0))

    @property
    def median(self) -> float:
        return float(self.best.median())

    @property
    def spread(self) -> float:
        return min(float(self._spread(np.array(self._best_width))), MAX_SPREAD)

    @cached_property
    def log_evidence(self) -> float:
        """How likely the times are under this family, to compare with the other two."""
        step = self._log_widths[1] - self._log_widths[0]
        return float(special.logsumexp(self._log_density) + math.log(step))

    def draw(self, for_median: Floats, for_spread: Floats) -> tuple[Floats, Floats]:
        """Medians and spreads at these quantiles of the posterior."""
        count = len(self.times)
        width = np.exp(grid_quantiles(self._log_widths, self._log_density, for_spread))
        if self.family == "lognormal":
            shift = special.ndtri(for_median) * width / math.sqrt(count)
        else:
            shape, power = self._shape_and_power(width)
            log_sum = np.interp(np.log(width), self._log_widths, self._log_sums)
            log_rate = np.log(special.gammainccinv(count * shape, for_median)) - log_sum
            shift = (np.log(special.gammaincinv(shape, 0.5)) - log_rate) / power
        return np.exp(self._centre + shift), np.minimum(self._spread(width), MAX_SPREAD)

    @property
    def _best_width(self) -> float:
        return float(
            self.best.args[0] ** {"lognormal": 1, "gamma": -0.5, "weibull": -1}[self.family]
        )

    def _shape_and_power(self, width: Floats) -> tuple[Floats, Floats]:
        """For both curves, rate * time ** power follows a gamma distribution of this shape."""
        ones = np.ones_like(width)
        return (width**-2, ones) if self.family == "gamma" else (ones, 1 / width)

    def _spread(self, width: Floats) -> Floats:
        if self.family == "lognormal":
            return width
        shape, power = self._shape_and_power(width)
        return np.sqrt(special.polygamma(1, shape)) / power

    @cached_property
    def _log_widths(self) -> Floats:
        widest = math.log({"lognormal": 2.0, "gamma": 1.35, "weibull": 1.56}[self.family])
        middle, error = min(math.log(self._best_width), widest), (2 * len(self.times) - 2) ** -0.5
        return np.linspace(middle - 6 * error, min(middle + 10 * error, widest), GRID_POINTS)

    @cached_property
    def _log_sums(self) -> Floats:
        _, powers = self._shape_and_power(np.exp(self._log_widths))
        return special.logsumexp(np.outer(powers, self._logs), axis=1)

    @cached_property
    def _log_density(self) -> Floats:
        count, width = len(self.times), np.exp(self._log_widths)
        if self.family == "lognormal":
            scale = (1 - count) * np.log(width * math.sqrt(2 * math.pi)) - math.log(count) / 2
            return scale - (self._logs @ self._logs) / (2 * width**2)
        shape, power = self._shape_and_power(width)
        constant = special.gammaln(count * shape) - count * special.gammaln(shape)
        likelihood = constant + (count - 1) * np.log(power) - count * shape * self._log_sums
        prior = np.gradient(np.log(self._spread(width)), self._log_widths)
        return likelihood + np.log(prior)
