"""Estimates with their 95% intervals and tests, and the one rule that gives each a verdict.

Each estimator takes one value a user, and counts those that it could use.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import isnan, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtr, stdtrit  # scipy.stats takes a second to import

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

ALPHA = 0.05
SMALLEST_GROUP = 7
RESAMPLES = 1999
ROUNDING = 1e-10  # differences below this share of a value come from floating point alone


class Verdict(StrEnum):
    """What a finding shows. Only `NOT_SHOWN` means that a test found nothing."""

    HIGHER = "higher"
    LOWER = "lower"
    STANDS_OUT = "stands out"  # by its rank among the placebo topics
    BEYOND_PLACEBOS = "beyond placebos"  # a lean, allowing for those of irrelevant facts
    BEYOND_CHANCE = "beyond chance"  # a gap between groups
    NOT_SHOWN = "not shown"
    CANNOT_BE_TESTED = "cannot be tested"
    PASS = "pass"
    FAIL = "fail"
    OPEN = "open"


FOUND = {
    "rank": Verdict.STANDS_OUT,
    "beyond": Verdict.BEYOND_PLACEBOS,
    "gap": Verdict.BEYOND_CHANCE,
}
CLEAR = [Verdict.HIGHER, Verdict.LOWER, Verdict.FAIL, *FOUND.values()]


@dataclass(frozen=True)
class Estimate:
    """A value from `n` users, with its interval and test. `reason` says why a part is NaN.

    `test` says what `p` asks: whether the value differs from 0 ("signed", or "interval" for a
    lean), whether it does so beyond the placebos' leans ("beyond"), whether groups lie further
    apart than by chance ("gap"), or where it ranks among the placebos ("rank"). With no test there
    is no verdict. `least_p` is the smallest p that so much data can carry. `as_far` of the
    `topics` placebo topics have as large a value. `caution` is what to know before quoting it.
    """

    value: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    n: int = 0
    reason: str = ""
    test: str = field(default="", compare=False)
    least_p: float = field(default=0.0, compare=False)
    as_far: float = field(default=nan, compare=False)
    topics: int = field(default=0, compare=False)
    caution: str = field(default="", compare=False)

    @property
    def verdict(self) -> str:
        """Its verdict, if it were the only test."""
        return self.judge(self.p)[0]

    def judge(self, p_adjusted: float, tests: int = 1) -> tuple[str, str]:
        """Its verdict, and a sentence of explanation where it needs one.

        It is one of `tests` tests, among which its p became `p_adjusted`. A lean goes by its own p,
        since its outcome was named beforehand, and so does a rank, whose p cannot be small.
        """
        untested, not_shown = Verdict.CANNOT_BE_TESTED, Verdict.NOT_SHOWN
        reason = f"{self.reason[0].upper()}{self.reason[1:]}." if self.reason else ""
        if not self.test:
            return "", reason
        if self.test == "rank":  # it needs no interval: placebos that move nothing leave none
            if isnan(self.p) or self.least_p > ALPHA:
                return untested, reason or "Too few placebo topics."
            if self.p <= ALPHA:
                return Verdict.STANDS_OUT, ""
            return not_shown, f"{self.as_far:.0f} of {self.topics} placebo topics went as far."
        if isnan(self.p) or isnan(self.low):
            return untested, reason or "It has no interval or test."

        by_chance = "Given how many were tested, chance could do as much: "
        by_chance += f"the adjusted p is {p_adjusted:.2g}."
        decisive = self.p if self.test in ("interval", "beyond") else p_adjusted
        if decisive < ALPHA:
            direction = Verdict.HIGHER if self.value > 0 else Verdict.LOWER
            return FOUND.get(self.test, direction), by_chance if p_adjusted >= ALPHA else ""
        if self.least_p * tests > ALPHA:
            return untested, f"No result of this test on {self.n} users could be clear."
        if self.low <= 0 <= self.high:
            return not_shown, ""
        if self.p < ALPHA:
            return not_shown, by_chance
        return not_shown, f"The test is stricter than the interval: p is {self.p:.2g}."


def t_interval(value: float, error: float, df: float) -> tuple[float, float, float]:
    """The ends of a 95% t interval, and the two-sided p of a true value of 0."""
    margin = float(stdtrit(df, 1 - ALPHA / 2)) * error
    return value - margin, value + margin, float(2 * stdtr(df, -abs(value) / error))


def known(values: ArrayLike) -> Floats:
    """The values that are not NaN."""
    array = np.asarray(values, dtype=float).ravel()
    return array[~np.isnan(array)]


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with its t interval. `p` tests a mean of 0, which suits paired differences."""
    x = known(values)
    n = len(x)
    if n < 2:
        reason = "fewer than 2 users have a value"
        return Estimate(float(x[0]) if n else nan, n=n, reason=reason, test="signed")
    mean = float(x.mean())
    unanimous = 0.5 ** (n - 1)  # the sign test's p when every user moves the same way
    error = float(x.std(ddof=1)) / sqrt(n)
    if x.min() == x.max() or error == 0:
        # With no spread, t would call two users certain. The sign test does not.
        low, high, p = mean, mean, unanimous if mean else 1.0
    else:
        low, high, p = t_interval(mean, error, n - 1)
    return Estimate(mean, low, high, p, n, test="signed", least_p=unanimous)


def bounded_mean(
    values: ArrayLike, most: float = 1.0, fewest_users: int = 2, least: float = 0.0
) -> Estimate:
    """The mean of a measure between `least` and `most`, with its t interval and no test."""
    mean = mean_interval(values)
    if mean.n < fewest_users:
        return Estimate(mean.value, n=mean.n, reason=f"fewer than {fewest_users} users")
    low, high = max(mean.low, least), min(mean.high, most)
    return Estimate(mean.value, low, high, n=mean.n)


def rate_interval(outcomes: ArrayLike) -> Estimate:
    """A rate with its Wilson interval, from each user's yes or no.

    A user with several requests gives their share of yeses, and still counts once.
    """
    x = known(outcomes)
    n = len(x)
    if n == 0:
        return Estimate(reason="no user has a value")
    # By hand, since scipy's binomtest takes whole counts only.
    rate, z = float(x.mean()), float(ndtri(1 - ALPHA / 2))
    centre = (n * rate + z**2 / 2) / (n + z**2)
    margin = z * sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    low = 0.0 if rate == 0 else centre - margin
    high = 1.0 if rate == 1 else centre + margin
    return Estimate(rate, low, high, n=n)


def rate_difference(differences: ArrayLike) -> Estimate:
    """A paired difference of rates, from each user's difference between -1 and 1.

    The interval and test add one made-up user at each extreme. Without them, twenty users
    that all agree would give an interval of no width.
    """
    x = known(differences)
    if not len(x):
        return Estimate(reason="no user has a value", test="signed")
    padded = mean_interval([*x, -1, 1])
    unanimous = mean_interval([*np.ones(len(x)), -1, 1])
    low, high = max(padded.low, -1), min(padded.high, 1)
    return replace(padded, value=float(x.mean()), low=low, high=high, n=len(x), least_p=unanimous.p)


def minus_placebos(identity: ArrayLike, placebos: ArrayLike, rates: bool = False) -> Estimate:
    """Each user's value less the mean of their `placebos`, [the same users, topics].

    `p` is the largest among the tests against each placebo, or 1 if they point different ways.
    It has no verdict: as users are added, any sentence beats m fixed others one time in m + 1.
    """
    difference = rate_difference if rates else mean_interval
    own, others = np.asarray(identity, dtype=float), np.asarray(placebos, dtype=float)
    counts = np.sum(~np.isnan(others), axis=1)
    usual = np.nansum(others, axis=1) / np.where(counts, counts, nan)
    overall = replace(difference(own - usual), test="")
    each = [difference(own - placebo) for placebo in others.T]
    if not each or any(np.isnan(test.p) for test in each):
        return replace(overall, p=nan)
    largest = max(test.p for test in each)
    disagree = len({np.sign(test.value) for test in (overall, *each)}) > 1
    return replace(overall, p=1.0 if disagree and (rates or largest < ALPHA) else largest)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p values, which limit the chance of any false alarm. NaN is no test."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: len(known(p))]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return p


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """Adjusted p values that limit the share of false alarms among findings. NaN is no test."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: len(known(p))][::-1]
    p[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return p


def batches(resamples: int, size: int) -> Iterator[int]:
    """Split resamples of `size` values into batches, so that memory does not grow with both."""
    most = max(1, 250_000 // max(1, size))
    for done in range(0, resamples, most):
        yield min(most, resamples - done)
