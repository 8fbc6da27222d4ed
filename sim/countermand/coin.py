"""How long the coin spins, duds aside."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.config.settings import Settings
from sim.jit.streams import ALL_BITS

# A draw picks one of these equally likely cells, and a point on the straight line across it.
CELL = np.dtype([("start", "f8"), ("rise", "f8")])  # the rise is for each of ALL_BITS steps
CELLS = 4096
TYPICAL_SPINS = 100
NARROWEST_SPREAD = 1e-4  # below this, a spin is as good as fixed


class Coin(NamedTuple):
    """For every curve, `median` is the median and `spread` the SD of log time."""

    distribution: str
    median: float
    spread: float
    times: tuple[float, ...]

    @classmethod
    def of(cls, settings: Settings, seat: int) -> "Coin":
        return cls(*(settings.of(seat, f"spin.{key}") for key in cls._fields))

    @property
    def atoms(self) -> tuple[float, ...]:
        """The equally likely times, if the coin has only so many."""
        if self.distribution == "empirical":
            return self.times
        fixed = self.distribution == "fixed" or self.spread < NARROWEST_SPREAD
        return (self.median,) if fixed else ()

    def quantiles(self, shares: Floats) -> Floats:
        if self.distribution == "lognormal":
            return self.median * np.exp(self.spread * normal_quantiles(shares))
        if self.distribution == "weibull":
            powers = -np.log1p(-shares) / math.log(2)
            return self.median * powers ** (1 / weibull_shape(self.spread))
        from scipy.special import gammaincinv

        shape = gamma_shape(self.spread)
        return self.median * gammaincinv(shape, shares) / gammaincinv(shape, 0.5)

    def chance_below(self, seconds: Floats) -> Floats:
        """The distribution function of a curve."""
        from scipy.special import gammainc, gammaincinv, ndtr

        ratio = seconds / self.median
        with np.errstate(divide="ignore", over="ignore"):
            if self.distribution == "lognormal":
                return ndtr(np.log(ratio) / self.spread)
            if self.distribution == "weibull":
                return -np.expm1(-math.log(2) * ratio ** weibull_shape(self.spread))
        shape = gamma_shape(self.spread)
        return gammainc(shape, ratio * gammaincinv(shape, 0.5))


def weibull_shape(spread: float) -> float:
    return math.pi / math.sqrt(6) / spread


@lru_cache(maxsize=1024)
def gamma_shape(spread: float) -> float:
    from scipy.optimize import brentq
    from scipy.special import polygamma

    return float(brentq(lambda shape: polygamma(1, shape) - spread**2, 1e-3, 1e10))


def normal_quantiles(shares: Floats) -> Floats:
    return _normal_quantiles(np.asarray(shares, float).tobytes())


@lru_cache(maxsize=64)
def _normal_quantiles(shares: bytes) -> Floats:
    # From the standard library, because scipy takes longer to import than a small run to play.
    return np.array(list(map(NormalDist().inv_cdf, np.frombuffer(shares))))


@lru_cache(maxsize=256)
def spin_table(coin: Coin) -> NDArray[Any]:
    """The quantile function as straight pieces; exact for fixed and empirical coins."""
    table = np.zeros(len(coin.atoms) or CELLS, CELL)
    if coin.atoms:
        table["start"] = coin.atoms
        return table
    inner = coin.quantiles(np.arange(1, CELLS) / CELLS)
    # The end cells reach to 0 and infinity. Their lines are drawn to keep each cell's mean.
    within = (np.arange(256) + 0.5) / 256 / CELLS
    shortest = max(2 * coin.quantiles(within).mean() - inner[0], 0)
    longest = 2 * coin.quantiles(1 - within).mean() - inner[-1]
    edges = np.concatenate([[shortest], inner, [longest]])
    table["start"], table["rise"] = edges[:-1], np.diff(edges) / ALL_BITS
    return table


@lru_cache(maxsize=256)
def typical_spins(coin: Coin) -> Floats:
    """TYPICAL_SPINS equally likely lengths, in rising order."""
    shares = (np.arange(TYPICAL_SPINS) + 0.5) / TYPICAL_SPINS
    if coin.atoms:
        return np.quantile(coin.atoms, shares, method="inverted_cdf")
    return coin.quantiles(shares)


@lru_cache(maxsize=256)
def long_spin(coin: Coin) -> float:
    """The seconds that one spin in four outlasts."""
    if coin.atoms:
        return float(np.quantile(coin.atoms, 0.75))
    return float(spin_table(coin)["start"][CELLS * 3 // 4])


@lru_cache(maxsize=1024)
def noise_table(spread: float, size: int) -> Floats:
    """Equally likely lognormal factors with mean 1, and `spread` as their SD."""
    scores = normal_quantiles((np.arange(size) + 0.5) / size)
    factors = np.exp(math.sqrt(math.log1p(spread**2)) * scores / scores.std())
    return factors / factors.mean()
