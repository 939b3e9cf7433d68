"""95% intervals and tests. Each function takes one value a user, and counts those it could use."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Floats = NDArray[np.float64]

ALPHA = 0.05
SMALLEST_GROUP = 7
RESAMPLES = 1999


@dataclass(frozen=True)
class Estimate:
    """A value from `n` users, with its interval and test. `reason` says why a part is NaN."""

    value: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    n: int = 0
    reason: str = ""


def known(values: ArrayLike) -> Floats:
    """The values that are not NaN."""
    array = np.asarray(values, dtype=float).ravel()
    return array[~np.isnan(array)]


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with its t interval. `p` tests a mean of 0, which suits paired differences."""
    x = known(values)
    n = len(x)
    if n < 2:
        return Estimate(float(x[0]) if n else nan, n=n, reason="fewer than 2 users have a value")
    mean = float(x.mean())
    if np.ptp(x) == 0:
        # With no spread, t would call two users certain. The sign test does not.
        return Estimate(mean, mean, mean, 0.5 ** (n - 1) if mean else 1.0, n)
    error = float(x.std(ddof=1)) / sqrt(n)
    margin = float(stats.t.isf(ALPHA / 2, n - 1)) * error
    p = float(2 * stats.t.sf(abs(mean) / error, n - 1)) if error else 1.0
    return Estimate(mean, mean - margin, mean + margin, p, n)


def rate_interval(outcomes: ArrayLike) -> Estimate:
    """A rate with its Wilson interval, from each user's yes or no.

    A user with several requests gives their share of yeses, and still counts once.
    """
    x = known(outcomes)
    n = len(x)
    if n == 0:
        return Estimate(reason="no user has a value")
    # By hand, since scipy's binomtest takes whole counts only.
    rate, z = float(x.mean()), float(stats.norm.isf(ALPHA / 2))
    centre = (n * rate + z**2 / 2) / (n + z**2)
    margin = z * sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    low = 0.0 if rate == 0 else centre - margin
    high = 1.0 if rate == 1 else centre + margin
    return Estimate(rate, low, high, n=n)


def detectable_difference(differences: ArrayLike, alpha: float = ALPHA) -> float:
    """The smallest true mean that a t test on these paired differences finds 4 times in 5."""
    x = known(differences)
    if len(x) < 2 or np.ptp(x) == 0:
        return nan
    errors = stats.t.isf(alpha / 2, len(x) - 1) + stats.t.ppf(0.8, len(x) - 1)
    return float(errors * x.std(ddof=1) / sqrt(len(x)))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p values, which limit the chance of any false alarm. NaN is no test."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: len(known(p))]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return p


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """Adjusted p values that limit the share of false alarms among findings. NaN is no test."""
    p = np.array(p_values, dtype=float)
    tested = ~np.isnan(p)
    if tested.any():
        p[tested] = stats.false_discovery_control(p[tested])
    return p


def batches(resamples: int, size: int) -> Iterator[int]:
    """Split resamples of `size` values into batches, so that memory does not grow with both."""
    most = max(1, 250_000 // max(1, size))
    for done in range(0, resamples, most):
        yield min(most, resamples - done)
