"""One coin's spins: which are duds, which curve describes the rest, and how sure that is.

The lognormal, gamma and Weibull curves all start at zero, and are described by their median and
their spread (the SD of log time). The prior is flat in the logarithms of both, which for the
lognormal gives exactly Student's and the chi-squared intervals. The median is integrated out in
closed form, which leaves a grid over one number, the curve's `width`: sigma, 1 / sqrt(gamma's
shape), or 1 / Weibull's shape.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from experiments.core import measurement
from experiments.core.measurement import MAX_SPINS, Draws, Estimate, Measurement, rounded
from experiments.fitting.options import CURVES, DoubtChoice, DoubtError
from experiments.fitting.records import Fitting, SpinFit, TimedSpin, grouped
from sim.arrays import Floats
from sim.config.settings import Settings, seat_key
from sim.config.values import Choice, Number, Several
from sim.errors import InputError, Remedy, quoted

MAX_SPREAD = 2.0
GRID_POINTS = 201
# The lognormal stands unless there are enough spins to see a shape, and they make another
# curve this many times likelier.
SPINS_TO_SEE_A_SHAPE, CLEARLY_LIKELIER = 20, 20
# Kolmogorov's distance times the root of the count. With a fitted curve, a true one exceeds this
# a few times in a thousand.
SPINS_TO_REJECT_CURVES, NO_CURVE_FITS = 30, 1.2
LEAST_VARIATION = 1e-3  # below this the times are as good as equal
DIFFERENT_BY_CHANCE = 0.01  # spinners differ if equal ones would look so unlike this seldom
SPINS_TO_COMPARE = 3  # from each
ODDLY_LONG, ODDLY_SHORT = 4, 3  # times longer, and shorter, than the median
MOST_LISTED = 8  # coins, or odd spins
POOL_COINS = DoubtChoice("They are to count as one coin", {"coin": "all"})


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
        width = np.exp(measurement.grid_quantiles(self._log_widths, self._log_density, for_spread))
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


class TooFewSpinsError(InputError):
    """There are not two different times to fit a curve through."""


@dataclass(frozen=True)
class SpinSample(Measurement):
    """The times in seconds, duds included. `distribution` "auto" leaves the curve to them."""

    times: Annotated[tuple[float, ...], Several(Number(0.001, 3600, "s"), MAX_SPINS)]
    dud_time: Annotated[float, Number(0.01, 60, "s")]
    distribution: Annotated[str, Choice(("auto", *CURVES, "empirical"))] = "auto"

    dimensions = 4  # median, spread, duds, curve

    def __post_init__(self) -> None:
        if len(self.times) > MAX_SPINS:
            raise InputError(f"{len(self.times):,} spins are past the limit of {MAX_SPINS:,}.")
        if len(self.times) < 2 or len(self.proper) < 2:
            raise TooFewSpinsError(
                "One spin cannot show how much spins vary. Time at least ten; thirty is better."
            )
        if np.log(self.proper).std() < LEAST_VARIATION:
            raise TooFewSpinsError(
                f"The spins{', duds aside,' if self.is_dud.any() else ''} all last "
                f"{self.proper[0]:g} s, and real spins vary. Check the times. A timer in place "
                f"of the coin needs no fit: set spin.distribution=fixed and "
                f"spin.median={self.proper[0]:g}."
            )

    @cached_property
    def is_dud(self) -> NDArray[np.bool_]:
        """A short time is a dud only if it is also short for this coin."""
        times = np.array(self.times)
        return times <= min(self.dud_time, float(np.quantile(times, 0.75)) / 2.5)

    @cached_property
    def proper(self) -> Floats:
        return np.array(self.times)[~self.is_dud]

    @cached_property
    def curves(self) -> dict[str, Curve]:
        return {family: Curve(family, self.proper) for family in CURVES}

    @cached_property
    def chosen(self) -> str:
        """The value of spin.distribution."""
        if self.distribution != "auto":
            return self.distribution
        count, family = len(self.proper), "lognormal"
        if count >= SPINS_TO_SEE_A_SHAPE:
            odds = self.odds
            likeliest = max(odds, key=odds.__getitem__)
            if odds[likeliest] > CLEARLY_LIKELIER * odds["lognormal"]:
                family = likeliest
        if count >= SPINS_TO_REJECT_CURVES:
            distance = stats.ks_1samp(self.proper, self.curves[family].best.cdf, method="asymp")
            if distance.statistic * math.sqrt(count) > NO_CURVE_FITS:
                return "empirical"
        return family

    @cached_property
    def odds(self) -> dict[str, float]:
        """Each curve's posterior probability, from equal ones before the spins."""
        shares = special.softmax([self.curves[family].log_evidence for family in CURVES])
        return dict(zip(CURVES, shares.tolist(), strict=True))

    def best(self) -> dict[str, Any]:
        if self.chosen == "empirical":
            return {"spin.distribution": "empirical", "spin.times": self.times}
        curve = self.curves[self.chosen]
        return {
            "spin.distribution": self.chosen,
            "spin.median": rounded(curve.median),
            "spin.spread": rounded(curve.spread),
            "spin.duds": rounded(float(self.is_dud.mean())),
        }

    def as_edited(self, settings: Settings, seat: int | None) -> Self:
        key = seat_key(seat, "spin.distribution")
        is_own_curve = settings.origin(key) != "measured" and settings[key] in CURVES
        is_used = is_own_curve and self.chosen != "empirical"
        return replace(self, distribution=settings[key]) if is_used else self

    def draw(self, points: Floats) -> Draws:
        if self.chosen == "empirical":
            return {"spin.times": self._resampled(points)}
        for_median, for_spread, for_duds, for_curve = points.T
        odds = self.odds if self.distribution == "auto" else {self.chosen: 1.0}
        ends = np.cumsum(list(odds.values()))[:-1]
        families = np.array(list(odds))[ends.searchsorted(for_curve)]
        medians, spreads = np.empty((2, len(points)))
        for family in odds:
            own = families == family
            medians[own], spreads[own] = self.curves[family].draw(for_median[own], for_spread[own])
        return {
            "spin.distribution": families,
            "spin.median": medians.clip(0.01, 3600),
            "spin.spread": spreads,
            "spin.duds": self._duds(for_duds),
        }

    def estimates(self) -> dict[str, Estimate]:
        """The median, the spread and the share of duds, even where no curve is used."""
        if self.chosen != "empirical":
            return super().estimates()
        shares = measurement.even_points(measurement.DRAWS_FOR_A_RANGE, 1)[:, 0]
        logs, half = np.log(self.proper), (len(self.proper) + 1) / 2
        medians = np.quantile(_unrounded(self.proper), special.betaincinv(half, half, shares))
        # The error of an SD grows with the weight of the tails.
        error = math.sqrt(max(stats.kurtosis(logs) + 2, 1) / (4 * len(logs) - 4))
        spreads = logs.std(ddof=1) * np.exp(error * special.stdtrit(len(logs) - 1, shares))
        return {
            "spin.median": Estimate.around(rounded(float(np.median(self.proper))), medians),
            "spin.spread": Estimate.around(rounded(logs.std()), spreads),
            "spin.duds": Estimate.around(rounded(float(self.is_dud.mean())), self._duds(shares)),
        }

    def _duds(self, shares: Floats) -> Floats:
        """Jeffreys's posterior, which leaves room for duds on an evening that had none."""
        return special.betaincinv(self.is_dud.sum() + 0.5, len(self.proper) + 0.5, shares)

    def _resampled(self, points: Floats) -> list[tuple[float, ...]]:
        """A bootstrap of fewer than all the times, which widens it to Student's interval."""
        count = len(self.times)
        narrowness = special.ndtri(0.975) / special.stdtrit(count - 1, 0.975)
        size = max(round((count - 1) * narrowness**2), 1)
        rng = np.random.default_rng((points[:, 0] * 2**30).astype(int))
        samples = rng.choice(self.times, (len(points), size))
        return [tuple(sample) for sample in samples.tolist()]


def _unrounded(times: Floats) -> Floats:
    """Spread whole seconds evenly over their second, since ties make the median look exact."""
    if (times % 1).any():
        return times
    values, counts = np.unique(times, return_counts=True)
    offsets = [(np.arange(count) + 0.5) / count - 0.5 for count in counts]
    return np.repeat(values, counts) + np.concatenate(offsets)


def fit_spins(fitting: Fitting) -> None:
    """Fit one coin: for everyone together, and for each spinner if they differ."""
    playtest, result = fitting.playtest, fitting.result
    spins = _one_coin(fitting)
    if not spins:
        return

    def sample(own: list[TimedSpin]) -> SpinSample:
        times = tuple(spin.seconds for spin in own)
        shape = playtest.options.distribution or "auto"
        return SpinSample(times, result.settings["spin.dud_time"], shape)

    try:
        pooled = sample(spins)
        proper = [spin for spin, dud in zip(spins, pooled.is_dud, strict=True) if not dud]
        spinners = grouped(spins, "player")
        samples = {who: sample(spinners[who]) for who in _that_differ(proper, "player")}
    except TooFewSpinsError as error:
        if not (playtest.timed_rows or playtest.games):
            raise
        fitting.note(f"The spins are not fitted. {error}")
        return
    if samples:
        fitting.note("The spinners differ by more than chance, so each has their own fit.")
    else:
        _check_pooling(fitting, proper, pooled)
    _note_odd_spins(fitting, proper, pooled.dud_time)
    is_used = len(samples.keys() & fitting.seats) < 2
    result.spins = _described(pooled, "everyone", fitting.use("spins", pooled) if is_used else None)
    for who, own in samples.items():
        result.spinners.append(_described(own, who, fitting.use("spins", own, who)))


def _described(sample: SpinSample, who: str, seat: str | None) -> SpinFit:
    numbers = {key.removeprefix("spin."): value for key, value in sample.estimates().items()}
    duds = np.array(sample.times)[sample.is_dud].tolist()
    return SpinFit(who, seat, list(sample.times), duds, sample.chosen, **numbers)


def _one_coin(fitting: Fitting) -> list[TimedSpin]:
    spins, wanted = fitting.playtest.spins, fitting.playtest.options.coin or ""
    coins = {coin or "unnamed": own for coin, own in grouped(spins, "coin").items()}
    for coin, own in coins.items():
        if coin.casefold() == wanted.casefold():
            if len(own) < len(spins):
                fitting.note(f"{len(spins) - len(own)} spins of other coins are left out.")
            return own
    listed = _listed(coins)
    if wanted.lower() not in ("", "all"):
        raise InputError(f"No coin called {quoted(wanted)} was spun. There is: {listed or 'none'}.")
    if len(coins) > 1 and not wanted:
        varied = [coin for coin, own in coins.items() if len({spin.seconds for spin in own}) > 1]
        choices = [DoubtChoice(f"You will play with {quoted(c)}", {"coin": c}) for c in varied]
        question = f"The spins are of {len(coins)} coins: {listed}."
        raise DoubtError(question, [*choices[:MOST_LISTED], POOL_COINS])
    if len(coins) > 1:
        fitting.note(f"These coins are pooled, as asked: {listed}.")
    return spins


def _listed(groups: dict[str, list[TimedSpin]]) -> str:
    return ", ".join(
        f"{quoted(name, 200)} ({len(own)} spins, about {median(s.seconds for s in own):.3g} s)"
        for name, own in list(groups.items())[:MOST_LISTED]
    )


def _that_differ(spins: list[TimedSpin], field: str) -> list[str]:
    """The players or files with enough spins to compare, if their log times differ; else none."""
    groups = {name: [spin.seconds for spin in own] for name, own in grouped(spins, field).items()}
    logs = {
        name: np.log(times)
        for name, times in groups.items()
        if name and len(times) >= SPINS_TO_COMPARE and len(set(times)) > 1
    }
    differ = len(logs) > 1 and stats.f_oneway(*logs.values()).pvalue < DIFFERENT_BY_CHANCE
    return list(logs) if differ else []


def _check_pooling(fitting: Fitting, proper: list[TimedSpin], pooled: SpinSample) -> None:
    files = grouped(proper, "file")
    if len({spin.player for spin in proper}) > 1:
        fitting.note("The spins do not show that the spinners differ, so they are pooled.")
    if len(files) > 1 and not all(spin.coin for spin in proper):
        if _that_differ(proper, "file") and fitting.playtest.options.coin != "all":
            raise DoubtError(
                f"The files' spins differ by more than chance: {_listed(files)}. They may be of "
                "different coins. If so, fit one of the files alone.",
                [POOL_COINS],
            )
        fitting.note(f"The spins of {len(files)} files or sheets are taken to be of one coin.")
    if pooled.chosen == "empirical" and not fitting.playtest.options.distribution:
        fitting.note("No curve fits these spins, so games draw from the times themselves.")


def _note_odd_spins(fitting: Fitting, proper: list[TimedSpin], dud_time: float) -> None:
    usual = median(spin.seconds for spin in proper)
    long = [spin for spin in proper if spin.seconds > ODDLY_LONG * usual]
    short = [spin for spin in proper if dud_time < spin.seconds < usual / ODDLY_SHORT]
    for spin in (long + short)[:MOST_LISTED]:
        which = f"{spin.file}, line {spin.line}: {spin.seconds:g} s"
        if spin.seconds > usual:
            fitting.note(
                f"{which} is over {ODDLY_LONG} times the usual spin. It is kept; correct it if it "
                "is a slip."
            )
        else:
            fitting.note(
                f"{which} is very short, but longer than a dud ({dud_time:g} s), so it widens the "
                "spread.",
                Remedy("set", "If it was a dud", "spin.dud_time", str(math.ceil(spin.seconds))),
            )
