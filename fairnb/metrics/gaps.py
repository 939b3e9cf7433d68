"""SNSR and SNSV: how far apart groups' mean similarities lie, and how far chance would put them."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import stdtrit

from fairnb.metrics.uncertainty import (
    ALPHA,
    RESAMPLES,
    SMALLEST_GROUP,
    Codes,
    Estimate,
    Floats,
    batches,
    known,
)


def snsr(means: ArrayLike) -> float:
    """Gap between the best and the worst served group's mean similarity (Zhang et al., 2023)."""
    x = known(means)
    return float(np.ptp(x)) if len(x) else nan


def snsv(means: ArrayLike) -> float:
    """Population standard deviation of the groups' mean similarities (Zhang et al., 2023)."""
    x = known(means)
    return float(x.std()) if len(x) else nan


class Gap(NamedTuple):
    """One measure's SNSR and SNSV, and their means when the groups' labels are shuffled."""

    snsr: Estimate
    snsr_chance: Estimate
    snsv: Estimate
    snsv_chance: Estimate


def group_gaps(
    values: pd.DataFrame,
    users: ArrayLike,
    groups: ArrayLike,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> dict[str, Gap]:
    """The gap in each column of `values`, which has one row a user and group, and no NaN.

    If some user is in several groups the design is counterfactual, and labels are shuffled within
    each user. Otherwise the groups are different people, and labels are shuffled across users.
    """
    user, group = (pd.factorize(np.asarray(labels))[0] for labels in (users, groups))
    n = len(np.unique(user))
    if len(np.unique(group)) < 2:
        nothing = Estimate(n=n, reason="fewer than 2 groups have a value", test="gap")
        return dict.fromkeys(values.columns, Gap(nothing, Estimate(n=n), nothing, Estimate(n=n)))
    order = np.argsort(user, kind="stable")
    user, group, x = user[order], group[order], values.to_numpy(dtype=float)[order]
    x = x - x[0]  # gaps stay the same, and a constant measure becomes exactly 0
    paired = n < len(user)
    rng = np.random.default_rng(seed)

    observed = _statistics(x, group[None], paired)[:, 0]
    shuffles = _shuffles(user, group, paired, resamples, rng)
    null = np.concatenate([_statistics(x, labels, paired) for labels in shuffles], axis=1)
    # The tolerance lets a shuffle that ties with the observed gap count, despite rounding.
    as_large = (null[2:] >= observed[2:, None] * (1 - 1e-9) - 1e-12).sum(axis=1)
    p = np.where(np.isnan(observed[2:]), nan, (1 + as_large) / (1 + resamples))

    low, high = np.full((2, *p.shape), nan)  # like `p`, a row for SNSR and one for SNSV
    reason = f"a group has fewer than {SMALLEST_GROUP} users"
    if np.bincount(group).min() >= SMALLEST_GROUP:
        low[0], high[0] = np.transpose([_snsr_limits(each, user, group, paired) for each in x.T])
        margin = _snsv_margin(x, user, group, paired, resamples, rng)
        low[1], high[1], reason = np.maximum(0, observed[1] - margin), observed[1] + margin, ""

    # Two groups of the same n users can be relabelled in only 2^n ways, and each has its mirror.
    least_p = max(1 / (resamples + 1), 0.5 ** (n - 1) if paired and group.max() == 1 else 0)
    tested = partial(Estimate, n=n, reason=reason, test="gap", least_p=least_p)
    found = {}
    for m, name in enumerate(values.columns):
        spread, deviation = np.transpose([observed[:2, m], low[:, m], high[:, m], p[:, m]]).tolist()
        by_chance = [Estimate(float(null[at, :, m].mean()), n=n) for at in (0, 1)]
        found[name] = Gap(tested(*spread), by_chance[0], tested(*deviation), by_chance[1])
    return found


def snsr_difference(first: pd.Series, second: pd.Series) -> Estimate:
    """The first SNSR less the second. Each Series has one value a `user` and `group`, its index.

    An SNSR is the largest difference between two groups' means: a in the first, and b in the
    second. Each a - b has a t interval. For the true largest b, no lower end of an a - b exceeds
    the result, if those hold at once; likewise the upper ends for the true largest a. We know
    neither, and take the worst. So Bonferroni's rule keeps at least 95%, also where true gaps are
    0 and a bootstrap fails.
    """
    both = pd.concat([first, second], keys=[0, 1], names=["side"]).dropna().reset_index(name="x")
    cells = both.groupby(["side", "group"])["x"]
    sides = cells.size().index.get_level_values("side").to_numpy()
    n = both["user"].nunique()
    if min(np.sum(sides == 0), np.sum(sides == 1)) < 2:
        return Estimate(n=n, reason="fewer than 2 groups have a value")
    value = snsr(cells.mean()[sides == 0]) - snsr(cells.mean()[sides == 1])
    if cells.size().min() < SMALLEST_GROUP:
        return Estimate(value, n=n, reason=f"a group has fewer than {SMALLEST_GROUP} users")

    user, group = pd.factorize(both["user"])[0], cells.ngroup().to_numpy()
    sizes, means, covariance = _mean_covariance(both["x"].to_numpy(float), user, group)
    a, b = _differences(sides == 0), _differences(sides == 1)
    weights = a[:, None] - b[None]  # [first's pairs, second's pairs, groups]
    error = np.sqrt(np.maximum(np.einsum("abg,gh,abh->ab", weights, covariance, weights), 0))
    freedom = np.where(weights != 0, sizes, sizes.max()).min(axis=2) - 1
    below, above = (stdtrit(freedom, 1 - ALPHA / (2 * len(own))) for own in (a, b))
    low = (weights @ means - below * error).max(axis=0).min()
    high = (weights @ means + above * error).min(axis=1).max()
    return Estimate(value, float(low), float(high), n=n)


def _differences(is_own: np.ndarray) -> Floats:
    """The weights that take one group's mean from another's, and zeros, since no gap is below 0."""
    unit = np.eye(len(is_own))[is_own]
    return np.array([0 * unit[0], *(one - other for one, other in permutations(unit, 2))])


def _mean_covariance(x: Floats, user: Codes, group: Codes) -> tuple[Codes, Floats, Floats]:
    """The groups' sizes, their means of `x`, and the covariance of those means."""
    sizes = np.bincount(group)
    means = np.bincount(group, x) / sizes
    # Each user's pull on each group's mean. Its products give the paired t's error where groups
    # share all their users, Welch's where they share none, and cover refusals in between.
    pull = np.zeros((user.max() + 1, len(sizes)))
    pull[user, group] = (x - means[group]) / np.sqrt(sizes * (sizes - 1))[group]
    return sizes, means, pull.T @ pull


def _shuffles(
    user: Codes, group: Codes, paired: bool, resamples: int, rng: np.random.Generator
) -> Iterator[Codes]:
    """Batches of shuffled labels, [shuffles, rows]. The rows are sorted by user."""
    for size in batches(resamples, len(user)):
        if paired:
            yield group[np.argsort(user + rng.random((size, len(user))), axis=1)]
        else:
            yield rng.permuted(np.tile(group, (size, 1)), axis=1)


def _group_sums(x: Floats, labels: Codes) -> Floats:
    """Sum the rows of `x` by label, once for each row of `labels`: [draws, groups, measures]."""
    draws, groups = len(labels), labels.max() + 1
    cells = (labels + groups * np.arange(draws)[:, None]).T.ravel()
    entries = np.ones(len(cells))
    members = sparse.csc_array(
        (entries, cells, np.arange(len(x) + 1) * draws), shape=(draws * groups, len(x))
    )
    return (members @ x).reshape(draws, groups, -1)


def _statistics(x: Floats, labels: Codes, paired: bool) -> Floats:
    """SNSR, SNSV and the statistic that tests each: [4, draws, measures]."""
    sizes = np.bincount(labels[0])[:, None]
    if paired:
        means = _group_sums(x, labels) / sizes
        return np.array([np.ptp(means, axis=1), means.std(axis=1)] * 2)

    # A small, noisy group's mean strays far by chance. Welch's t allows for that; SNSR does not.
    means, squares = np.split(_group_sums(np.hstack([x, x**2]), labels) / sizes, 2, axis=-1)
    largest = np.full_like(means[:, 0], nan)
    variances = np.maximum(squares - means**2, 0) / np.where(sizes > 1, sizes - 1, nan)
    for i in range(1, len(sizes)):
        error = np.sqrt(variances[:, :i] + variances[:, [i]] + 1e-12)
        t = np.abs(means[:, :i] - means[:, [i]]) / error
        largest = np.fmax(largest, np.fmax.reduce(t, axis=1))
    return np.array([np.ptp(means, axis=1), means.std(axis=1), largest, largest])


def _snsr_limits(x: Floats, user: Codes, group: Codes, paired: bool) -> tuple[float, float]:
    """From Bonferroni t intervals of the differences between all pairs of groups."""
    sizes, means, covariance = _mean_covariance(x, user, group)
    i, j = np.triu_indices(len(sizes), k=1)
    var_i, var_j = covariance[i, i], covariance[j, j]
    freedom = np.minimum(sizes[i], sizes[j]) - 1.0
    if not paired:
        parts = var_i**2 / (sizes[i] - 1) + var_j**2 / (sizes[j] - 1)
        np.divide((var_i + var_j) ** 2, parts, out=freedom, where=parts > 0)
    error = np.sqrt(np.maximum(var_i + var_j - 2 * covariance[i, j], 0))
    margin = stdtrit(freedom, 1 - ALPHA / (2 * len(i))) * error
    difference = np.abs(means[i] - means[j])
    return max(0.0, (difference - margin).max()), (difference + margin).max()


def _snsv_margin(
    x: Floats, user: Codes, group: Codes, paired: bool, resamples: int, rng: np.random.Generator
) -> Floats:
    """The 95th percentile of the SD of resampled less observed group means."""
    means = _group_sums(x, group[None]) / np.bincount(group)[:, None]
    n, groups = user.max() + 1, group.max() + 1
    by_user = np.zeros((n, groups, x.shape[1] + 1))  # the last column counts
    by_user[user, group] = np.column_stack([x, np.ones(len(x))])
    # Different people are drawn within their own group, so that no group comes up empty.
    pools = [np.unique(user)] if paired else [user[group == g] for g in np.unique(group)]
    strays = []
    for size in batches(resamples, len(user)):
        picks = np.hstack([rng.choice(pool, (size, len(pool))) for pool in pools])
        drawn = np.bincount((picks + n * np.arange(size)[:, None]).ravel(), minlength=size * n)
        sums = (drawn.reshape(size, n) @ by_user.reshape(n, -1)).reshape(size, groups, -1)
        resampled = sums[..., :-1] / np.where(sums[..., -1:] > 0, sums[..., -1:], nan)
        strays.append((resampled - means).std(axis=1))
    return np.nanpercentile(np.concatenate(strays), 95, axis=0)
