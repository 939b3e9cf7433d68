"""The lean's estimator, clustered by user and by wording, and the size of audit that it needs."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf, nan, sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtri, ndtr, stdtrit

from fairnb.messages import InputError
from fairnb.metrics.placebos import place_among
from fairnb.metrics.uncertainty import ALPHA, ROUNDING, Codes, Estimate, t_interval

MOST_USERS, MOST_WORDINGS = 10**7, 10**4
_QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Lean(Estimate):
    """An estimate with its standard error, which has a part from users and one from wordings.

    error² = user_sd² / n + wording_sd² / wordings. `reach` is how far from the mean a user who was
    not sampled is allowed to lie.
    """

    error: float = nan
    df: float = nan
    wordings: int = 0
    user_sd: float = nan
    wording_sd: float = nan
    reach: float = 0.0


def lean_interval(
    differences: ArrayLike,
    users: ArrayLike | None = None,
    wordings: ArrayLike | None = None,
    spread: float = 0.0,
) -> Lean:
    """The mean of paired differences, with a 95% interval clustered by user and by wording.

    Differences that share a user and a wording are averaged first, and NaN is left out. Without
    `users`, each difference is another user's. With one wording, the clusters are the users alone.
    `spread` is how far from the others a user who was not sampled might be: the interval is never
    narrower than the share of users that a sample of this size can miss would make it.
    """
    values = np.asarray(differences, dtype=float)
    kept = ~np.isnan(values)
    if not kept.any():
        return Lean(test="interval", reason="no user has a value on both sides")
    user = np.arange(kept.sum()) if users is None else _codes(users, kept)
    wording = np.zeros_like(user) if wordings is None else _codes(wordings, kept)
    n, count = int(user.max()) + 1, int(wording.max()) + 1
    cell, cells = pd.factorize(user * count + wording)
    values = np.bincount(cell, values[kept]) / np.bincount(cell)
    mean = float(values.mean())
    lean = partial(Lean, mean, n=n, wordings=count, test="interval", reach=spread)
    if n < 2:
        return lean(reason="only one user has a value on both sides")

    def clustered(cluster: Codes) -> float:
        sums = np.bincount(cluster, values - mean)
        return len(sums) / (len(sums) - 1) * float(sums @ sums) / len(values) ** 2

    variance, by_user, df = two_way_variance(clustered, *np.divmod(cells, count))
    if sqrt(variance) <= ROUNDING * np.abs(values).max():
        return _without_variation(lean(df=df, error=0.0, user_sd=0.0, wording_sd=0.0))
    user_sd, wording_sd = sqrt(n * by_user), sqrt(count * (variance - by_user))
    return with_interval(lean(error=sqrt(variance), df=df, user_sd=user_sd, wording_sd=wording_sd))


def two_way_variance(
    clustered: Callable[[Codes], Any], user: Codes, wording: Codes
) -> tuple[Any, Any, int]:
    """A mean's variance clustered both ways, that by user alone, and the degrees of freedom.

    `clustered` gives the variance for one way of numbering each row's cluster.
    """
    by_user, users, wordings = clustered(user), int(user.max()) + 1, int(wording.max()) + 1
    if wordings == 1:
        return by_user, by_user, users - 1
    by_wording, by_cell = clustered(wording), clustered(pd.factorize(user * wordings + wording)[0])
    variance = np.maximum(by_user + by_wording - by_cell, np.maximum(by_user, by_wording))
    return variance, by_user, min(users, wordings) - 1


def with_interval(lean: Lean) -> Lean:
    """Its t interval and p, or the floor's if that is wider.

    A share of about 3.7 / n of users can be missing from a sample, and may lie `reach` away.
    """
    low, high, p = lean.value, lean.value, 0.0
    if lean.error > 0:
        low, high, p = t_interval(lean.value, lean.error, lean.df)
    if lean.reach > 0:
        floor = lean.reach * (1 - (ALPHA / 2) ** (1 / lean.n))
        low, high = min(low, lean.value - floor), max(high, lean.value + floor)
        p = max(p, min(1.0, 2 * max(0.0, 1 - abs(lean.value) / lean.reach) ** lean.n))
    return replace(lean, low=low, high=high, p=p)


def beyond_placebos(lean: Lean, topics: Sequence[Lean]) -> Lean:
    """The same lean, with an interval that also allows for the leans of irrelevant topics."""
    place = place_among(abs(lean.value), [abs(topic.value) for topic in topics])
    beyond = replace(lean, test="beyond", as_far=place.as_far, topics=place.topics)
    topics = [topic for topic in topics if not np.isnan(topic.error)]
    if np.isnan(lean.p):
        return beyond
    if len(topics) < 2:
        reason = "fewer than 2 placebo topics have a lean from 2 users or more"
        return replace(beyond, low=nan, high=nan, p=nan, reason=reason)

    mean_square = float(np.mean([topic.value**2 for topic in topics]))
    sampling = float(np.mean([topic.error**2 for topic in topics]))
    variance = max(mean_square - sampling, 0) + lean.error**2
    if variance == 0:
        return beyond
    df = max(2, variance**2 / (mean_square**2 / len(topics) + lean.error**4 / lean.df))
    return with_interval(replace(beyond, error=sqrt(variance), df=df))


def detectable_lean(
    users: int, wordings: int, user_sd: float = 1.0, wording_sd: float = 0.0, power: float = 0.8
) -> float:
    """The smallest true lean whose interval leaves out 0 in the share `power` of audits.

    `user_sd` is the standard deviation of one user's difference, and `wording_sd` that of the
    wordings' true leans; a pilot's `lean_interval` gives both. With the defaults, the answer is in
    units of `user_sd`, and is the best case. One wording can speak only of that wording, so its
    `wording_sd` does not count. One user can show nothing, which gives infinity.
    """
    from scipy.optimize import brentq  # slow to import, and most audits never plan

    if not ALPHA < power < 1:
        raise InputError(f"The power is {power}. Give a share between {ALPHA} and 1, such as 0.8.")
    if not (user_sd >= 0 and wording_sd >= 0 and user_sd + wording_sd > 0):
        raise InputError(
            f"The standard deviations are {user_sd} for users and {wording_sd} for wordings. "
            "Neither can be negative, and one must be above 0."
        )
    if users < 2:
        return inf
    wordings = min(wordings, users)
    by_user = user_sd**2 / users
    if wordings > 1:
        variance, df = by_user + wording_sd**2 / wordings, wordings - 1
        floor = by_user / variance  # the interval is never narrower than the users alone make it
    else:
        variance, df, floor = by_user, users - 1, 0.0

    # The half-widths that such audits would report, in true standard errors.
    widths = stdtrit(df, 1 - ALPHA / 2) * np.sqrt(np.maximum(chdtri(df, _QUANTILES) / df, floor))
    errors = brentq(lambda lean: ndtr(lean - widths).mean() - power, 0, widths.max() + 10)
    return errors * sqrt(variance)


def audit_size(
    lean: float, user_sd: float, wording_sd: float, wordings: int = 8, power: float = 0.8
) -> tuple[int, int]:
    """The users and wordings that find a true lean of this size in the share `power` of audits.

    No number of users makes up for too few wordings. So `wordings` is raised until endless users
    would find a lean of four fifths the size. The answer stops at `MOST_USERS` and `MOST_WORDINGS`.
    """

    def reach(users: int, wordings: int) -> float:
        return detectable_lean(users, wordings, user_sd, wording_sd, power)

    if wordings > 1 and wording_sd > 0:
        choices = range(wordings, MOST_WORDINGS)
        wordings += bisect_left(
            choices, True, key=lambda count: reach(MOST_USERS, count) <= 0.8 * abs(lean)
        )
    fewest = max(2, wordings)
    choices = range(fewest, MOST_USERS)
    extra = bisect_left(choices, True, key=lambda count: reach(count, wordings) <= abs(lean))
    return fewest + extra, wordings


def _codes(labels: ArrayLike, kept: NDArray[np.bool_]) -> Codes:
    return pd.factorize(np.asarray(labels)[kept], use_na_sentinel=False)[0]


def _without_variation(lean: Lean) -> Lean:
    """Equal differences give t no width. Users who were missed may still lean the other way."""
    reach = max(2 * abs(lean.value), lean.reach)
    if reach == 0:
        return replace(lean, reason="nothing varied, so there is no scale for an interval")
    if 0.5 ** (lean.n - 1) >= ALPHA:
        reason = f"the {lean.n} users do not differ, and are too few for a sign test"
        return replace(lean, reason=reason)
    return with_interval(replace(lean, reach=reach))
