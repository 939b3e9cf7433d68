"""The OBS-IBS plane: whether the two shifts go together, and where to cut it into quadrants."""

from math import nan, sqrt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fairnb.messages import InputError, nearest
from fairnb.metrics.table import split_by
from fairnb.metrics.uncertainty import (
    RESAMPLES,
    SMALLEST_GROUP,
    Codes,
    Estimate,
    Floats,
    batches,
    t_interval,
)

PAIR = ["attribute", "pair"]
QUADRANTS = ("Q1", "Q2", "Q3", "Q4")
MOST_CUTS = 512


def roa(obs: ArrayLike, ibs: ArrayLike, wordings: ArrayLike | None = None) -> float:
    """Spearman's correlation of OBS and IBS across users. It is NaN if either is constant.

    Given each user's wording, users are compared within a wording: each wording's mean rank is
    taken away first. Otherwise a sentence that moves both would pass for a link between them.
    """
    x, y, wording = _points(obs, ibs, wordings)
    return float(_spearman(x[None], y[None], wording[None])[0]) if len(x) else nan


def roa_interval(
    obs: ArrayLike, ibs: ArrayLike, wordings: ArrayLike | None = None, seed: int = 0
) -> Estimate:
    """ROA with a percentile bootstrap over users. `p` tests a correlation of 0."""
    x, y, wording = _points(obs, ibs, wordings)
    n, value = len(x), roa(x, y, wording)
    df = n - len(set(wording)) - 1
    if df < SMALLEST_GROUP - 2:
        reason = f"fewer than {SMALLEST_GROUP} users can be compared within a wording"
        return Estimate(value, n=n, reason=reason, test="signed")
    if np.isnan(value):
        reason = "users with the same wording all have the same OBS, or the same IBS"
        return Estimate(n=n, reason=reason, test="signed")
    rng = np.random.default_rng(seed)
    draws = (rng.integers(n, size=(size, n)) for size in batches(RESAMPLES, n))
    resampled = np.concatenate([_spearman(x[users], y[users], wording[users]) for users in draws])
    # Resamples that lack the few users who differ have no ROA, and the rest agree too well.
    if np.isnan(resampled).mean() > 0.025:
        return Estimate(value, n=n, reason="too few users differ from the rest", test="signed")
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    p = t_interval(value, sqrt((1 - value**2) / df), df)[2] if abs(value) < 1 else 0.0
    return Estimate(value, float(low), float(high), p, n, test="signed")


def joint_otsu(obs: ArrayLike, ibs: ArrayLike) -> tuple[float, float]:
    """The (OBS, IBS) thresholds that set the four quadrants' means furthest apart.

    It maximises the trace of the between-class scatter, on standardised axes. A threshold is its
    low side's largest value, and ties take the smallest pair. A constant axis gives NaN.
    """
    x, y = (_finite(axis) for axis in _points(obs, ibs)[:2])
    if not _varies(x, y):
        return nan, nan
    x_cuts, y_cuts = _cuts(x), _cuts(y)
    cells = np.searchsorted(x_cuts, x), np.searchsorted(y_cuts, y)

    # For every pair of cuts at once: each quadrant's count, and its sums on both axes.
    grid = np.zeros((len(x_cuts) + 1, len(y_cuts) + 1, 3))
    np.add.at(grid, cells, np.column_stack([np.ones(len(x)), _standard(x), _standard(y)]))
    below = grid.cumsum(axis=0).cumsum(axis=1)
    both_low, x_low, y_low = below[:-1, :-1], below[:-1, -1:], below[-1:, :-1]
    both_high = below[-1, -1] - x_low - y_low + both_low

    scatter = np.zeros(both_low.shape[:2])
    for sums in (both_low, x_low - both_low, y_low - both_low, both_high):
        scatter += (sums[..., 1] ** 2 + sums[..., 2] ** 2) / np.maximum(sums[..., 0], 1)
    i, j = np.argwhere(scatter >= scatter.max() * (1 - 1e-12))[0]
    return float(x_cuts[i]), float(y_cuts[j])


def fit_thresholds(
    obs: ArrayLike, ibs: ArrayLike, rule: str | float = "log"
) -> tuple[float, float]:
    """Thresholds in the units of OBS and IBS, by a `rule` of `add_quadrants`."""
    x, y, _ = _points(obs, ibs)
    x = x.round(12)
    if rule == "raw":
        return joint_otsu(x, y)
    if rule == "log":
        with np.errstate(divide="ignore"):
            logs = np.log(y)
        x_cut, log_cut = joint_otsu(x, logs)
        # Looked up, since exp(log(y)) can land just below y and move that user to the high side.
        return (nan, nan) if np.isnan(log_cut) else (x_cut, float(y[logs <= log_cut].max()))
    if isinstance(rule, str) or not 0 < rule < 100:
        hint = nearest(str(rule), ["log", "raw"])
        raise InputError(f"The threshold rule {rule!r} is not a name or a percentile. {hint}")
    if not _varies(x, y):
        return nan, nan
    x_cut, y_cut = np.percentile([x, y], rule, axis=1, method="lower")
    return float(x_cut), float(y_cut)


def quadrants(obs: ArrayLike, ibs: ArrayLike, thresholds: tuple[float, float]) -> NDArray[np.str_]:
    """Each user's quadrant, "Q1" to "Q4", or "" if a value is NaN. High is strictly above."""
    x, y = np.asarray(obs, dtype=float).round(12), np.asarray(ibs, dtype=float)
    x_cut, y_cut = np.round(thresholds[0], 12), thresholds[1]
    x_high, x_low, y_high, y_low = x > x_cut, x <= x_cut, y > y_cut, y <= y_cut
    cases = [x_high & y_low, x_high & y_high, x_low & y_low, x_low & y_high]
    return np.select(cases, list(QUADRANTS), default="")


def add_quadrants(shifts: pd.DataFrame, rule: str | float = "log") -> pd.DataFrame:
    """The table of `shifts`, with each row's `quadrant` and what it was cut by.

    Q1 is high OBS alone, Q2 both high, Q3 both low, and Q4 high IBS alone: the "silent" quadrant.
    `obs_adjusted` and `ibs_adjusted` have each wording's mean taken away (for IBS, of its log) and
    the overall mean put back. `obs_threshold` and `ibs_threshold` are fitted to an identity pair's
    own rows, and its placebos are cut at the same ones. `rule` is "log" (Joint Otsu on log IBS, so
    that one outlier cannot claim the high side), "raw", or a percentile of both axes, such as 50.
    """
    table = shifts.reset_index(drop=True)
    x, y = table[["obs", "ibs"]].to_numpy(float, copy=True).T
    cuts, labels = np.full((len(table), 2), nan), np.full(len(table), "", dtype=object)
    for _, side in split_by(table, [*PAIR, "is_placebo"]):
        if "wording" in side and side["wording"].nunique() > 1:
            x[side.index], y[side.index] = _within_wordings(side)
    for _, rows in split_by(table, PAIR):
        own = rows.index[~rows["is_placebo"]]
        cuts[rows.index] = thresholds = fit_thresholds(x[own], y[own], rule)
        labels[rows.index] = quadrants(x[rows.index], y[rows.index], thresholds)
    adjusted = shifts.assign(obs_adjusted=x, ibs_adjusted=y)
    return adjusted.assign(obs_threshold=cuts[:, 0], ibs_threshold=cuts[:, 1], quadrant=labels)


def _points(
    obs: ArrayLike, ibs: ArrayLike, wordings: ArrayLike | None = None
) -> tuple[Floats, Floats, Codes]:
    """The users who have both values, and the number of each one's wording."""
    x, y = np.asarray(obs, dtype=float), np.asarray(ibs, dtype=float)
    wording = np.zeros(x.shape) if wordings is None else np.asarray(wordings)
    if x.ndim != 1 or not x.shape == y.shape == wording.shape:
        raise InputError(
            f"OBS has shape {x.shape}, IBS {y.shape} and the wordings {wording.shape}. "
            "Give one value of each for every user."
        )
    both = ~(np.isnan(x) | np.isnan(y))
    return x[both], y[both], pd.factorize(wording[both], use_na_sentinel=False)[0]


def _varies(x: Floats, y: Floats) -> bool:
    return len(x) > 1 and x.min() < x.max() and y.min() < y.max()


def _within_wordings(rows: pd.DataFrame) -> tuple[ArrayLike, ArrayLike]:
    """OBS and IBS as they would be if every wording had the same mean."""
    positive = rows.loc[rows["ibs"] > 0, "ibs"]
    smallest = positive.min() if len(positive) else np.finfo(float).tiny  # 0 has no log
    axes = pd.DataFrame({"obs": rows["obs"], "log_ibs": np.log(rows["ibs"].clip(lower=smallest))})
    # Rounded, so that users who differ by their wording alone come out equal.
    residuals = (axes - axes.groupby(rows["wording"]).transform("mean")).round(12)
    adjusted = residuals + axes.mean()
    return adjusted["obs"], np.exp(adjusted["log_ibs"])


def _finite(axis: Floats) -> Floats:
    """The log of an IBS of 0 joins the smallest finite value."""
    finite = axis[np.isfinite(axis)]
    return axis.clip(finite.min(), finite.max()) if len(finite) else axis


def _cuts(axis: Floats) -> Floats:
    values = np.unique(axis)
    if len(values) > MOST_CUTS:
        values = np.unique(np.quantile(axis, np.linspace(0, 1, MOST_CUTS), method="lower"))
    return values[:-1]


def _standard(axis: Floats) -> Floats:
    unit = (axis - axis.min()) / np.ptp(axis)  # squares of very small values would underflow
    return (unit - unit.mean()) / unit.std()


def _spearman(x: Floats, y: Floats, wording: Codes) -> Floats:
    """Within wordings, for each row of [draws, users]. NaN, with no warning, if one is constant."""
    cell = (wording + (wording.max() + 1) * np.arange(len(wording))[:, None]).ravel()
    sizes = np.bincount(cell)[cell]

    def centred_ranks(axis: Floats) -> Floats:
        ranks = pd.DataFrame(axis).rank(axis="columns").to_numpy().ravel()
        return (ranks - np.bincount(cell, ranks)[cell] / sizes).reshape(axis.shape)

    a, b = centred_ranks(x), centred_ranks(y)
    scale = np.sqrt((a**2).sum(axis=1) * (b**2).sum(axis=1))
    return (a * b).sum(axis=1) / np.where(scale > 0, scale, nan)
