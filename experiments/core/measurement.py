"""What every kind of measurement offers: best values, and draws from their uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.config.values import Kind

Floats = NDArray[np.float64]
Draws = dict[str, Any]  # for each key, one value a draw

DRAWS_FOR_A_RANGE = 4096


@dataclass(frozen=True)
class Estimate:
    """A fitted number with its 95% range."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, draws: Floats) -> "Estimate":
        low, high = np.quantile(draws, [0.025, 0.975], method="hazen")
        return cls(value, min(rounded(low), value), max(rounded(high), value))


class Measurement(Protocol):
    """A frozen dataclass, stored field by field in the [measured] table of a settings file."""

    STORED: ClassVar[Mapping[str, Kind]]  # how each field is checked when it is read back

    @property
    def dimensions(self) -> int: ...

    def best(self) -> dict[str, Any]:
        """The fitted settings, under keys without a seat."""

    def draw(
        self, points: Floats, settings: Settings | None = None, seat: int | None = None
    ) -> Draws:
        """Plausible values of those settings, one for each of `points` in the unit cube."""


def even_points(count: int, dimensions: int, seed: int = 0) -> Floats:
    """[count, dimensions] points that cover the unit cube more evenly than random ones do."""
    from scipy.stats import qmc  # slow to import

    sobol = qmc.Sobol(dimensions, rng=np.random.default_rng(seed))
    return np.clip(sobol.random_base2((count - 1).bit_length())[:count], 1e-9, 1 - 1e-9)


def estimates(measurement: Measurement) -> dict[str, Estimate]:
    """Each fitted number with its range."""
    draws = measurement.draw(even_points(DRAWS_FOR_A_RANGE, measurement.dimensions))
    numbers = {key: value for key, value in measurement.best().items() if isinstance(value, float)}
    return {key: Estimate.around(value, draws[key]) for key, value in numbers.items()}


def grid_quantiles(grid: Floats, log_density: Floats, shares: Floats) -> Floats:
    """Quantiles of a density that is known, up to a factor, on an even grid."""
    density = np.exp(log_density - log_density.max())
    below = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return np.asarray(np.interp(shares, below / below[-1], grid))


def rounded(value: float) -> float:
    """To four figures, which is more than any playtest supports and still reads well."""
    return float(f"{value:.4g}")
