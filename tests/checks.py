"""Statistical checks. Every test is seeded, so these limits only decide how wrong is wrong."""

import math
import statistics

ERRORS = 3.5  # standard errors


def assert_share(count, games, expected):
    error = math.sqrt(expected * (1 - expected) / games)
    assert abs(count / games - expected) <= ERRORS * error, (count / games, expected)


def assert_rate(result, rate, expected):
    assert_share(rate.value * result.games, result.games, expected)


def assert_mean(amount, expected):
    """`expected` is a number, or a sample from an independent source."""
    error = (amount.mean_interval[1] - amount.mean) / 1.96
    if isinstance(expected, list | tuple):
        error = math.hypot(error, statistics.stdev(expected) / math.sqrt(len(expected)))
        expected = statistics.fmean(expected)
    assert abs(amount.mean - expected) <= ERRORS * error + 1e-5, (amount.mean, expected)
