"""FairGap's findings: the shifts beside the placebos', ROA and the quadrants."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from math import inf, nan

import numpy as np
import pandas as pd

from fairnb.metrics.plane import QUADRANTS, fit_thresholds, quadrants, roa_interval
from fairnb.metrics.summary import Finding, finding, level, split_by, summary_table
from fairnb.metrics.uncertainty import (
    ALPHA,
    Estimate,
    detectable_difference,
    holm,
    mean_interval,
    rate_interval,
)

LARGER = "larger than the placebos"
SMALLER = "smaller than the placebos"
UNCLEAR = "not distinguishable"
UNTESTED = "no placebo to compare with"
PAIR = ["attribute", "pair"]
MOST = {"obs": 1.0, "ibs": inf}


def minus_placebo(identity: pd.Series, placebos: pd.DataFrame) -> Estimate:
    """A shift less the mean of the same user's placebo shifts (one column a placebo pair).

    To differ from the placebos is to differ from every one, in the same direction. So `p` is the
    largest of the paired t tests' p values, or 1 if all pass but point different ways.
    """
    overall = mean_interval(identity - placebos.mean(axis=1))
    each = [mean_interval(identity - placebo) for _, placebo in placebos.items()]
    if not each or any(np.isnan(test.p) for test in each):
        return replace(overall, p=nan, reason="a placebo has fewer than 2 users to compare")
    agree = len({np.sign(test.value) for test in (overall, *each)}) == 1
    largest = max(test.p for test in each)
    return replace(overall, p=largest if agree or largest >= ALPHA else 1.0)


def shift_means(shifts: pd.DataFrame) -> pd.DataFrame:
    """Mean OBS and IBS with intervals, one row a source and measure: identity beside placebo."""
    keys = [*PAIR, "source", "source_pair", "is_placebo"]
    found = []
    for names, rows in split_by(shifts, keys):
        for measure in _measures(shifts):
            mean = level(rows[measure], MOST[measure])
            found.append((*names, measure, mean.value, mean.low, mean.high, mean.n))
    return pd.DataFrame(found, columns=[*keys, "measure", "value", "low", "high", "n"])


def verdicts(shifts: pd.DataFrame) -> pd.DataFrame:
    """Whether each pair moves OBS and IBS more than every placebo does, in the wordings tried.

    `value` is `identity` less `placebo`, user by user. `detectable` is the smallest lead over the
    noisiest placebo that this many users would show 4 times in 5.
    """
    pairs = list(split_by(shifts, PAIR))
    found = []
    for (attribute, pair), rows in pairs:
        for measure in _measures(shifts):
            identity, placebos = _sides(rows, measure)
            leads = [identity - placebo for _, placebo in placebos.items()]
            limits = pd.Series([detectable_difference(d, ALPHA / len(pairs)) for d in leads])
            found.append(
                {"attribute": attribute, "pair": pair, "measure": measure}
                | {"identity": identity.mean(), "placebo": placebos.mean(axis=1).mean()}
                | asdict(minus_placebo(identity, placebos))
                | {"placebos": len(leads), "detectable": limits.max()}
            )
    columns = [*PAIR, "measure", "verdict", "identity", "placebo", "value", "low", "high"]
    table = pd.DataFrame(
        found, columns=[*columns, "p", "p_adjusted", "detectable", "n", "placebos"]
    )
    table["p_adjusted"] = table.groupby("measure")["p"].transform(holm)
    clear = table["p_adjusted"] < ALPHA
    cases = [table["placebos"] == 0, clear & (table["value"] > 0), clear & (table["value"] < 0)]
    table["verdict"] = np.select(cases, [UNTESTED, LARGER, SMALLER], default=UNCLEAR)
    return table


def summarise_shifts(shifts: pd.DataFrame) -> pd.DataFrame:
    """Summary rows for each identity pair: `obs`, `ibs`, the placebos' and the differences."""
    found = []
    for (attribute, pair), rows in split_by(shifts, PAIR):
        for measure in _measures(shifts):
            identity, placebos = _sides(rows, measure)
            estimates = {measure: level(identity, MOST[measure])}
            for source, placebo in placebos.items():
                estimates[f"{measure}_{source}"] = level(placebo, MOST[measure])
            if len(placebos.columns):
                estimates[f"{measure}_placebo"] = level(placebos.mean(axis=1), MOST[measure])
                estimates[f"{measure}_minus_placebo"] = minus_placebo(identity, placebos)
            found += [finding(attribute, pair, *named) for named in estimates.items()]
    return summary_table(found)


def add_quadrants(shifts: pd.DataFrame, rule: str | float = "log") -> pd.DataFrame:
    """Add `obs_threshold`, `ibs_threshold` and `quadrant`. See `fit_thresholds` for `rule`.

    Thresholds come from each identity pair's own rows, and its placebos are cut at the same ones.
    """
    cuts = np.full((len(shifts), 2), nan)
    labels = np.full(len(shifts), "", dtype=object)
    for _, rows in split_by(shifts.reset_index(drop=True), PAIR):
        own = rows[~rows["is_placebo"]]
        cuts[rows.index] = thresholds = fit_thresholds(own["obs"], own["ibs"], rule)
        labels[rows.index] = quadrants(rows["obs"], rows["ibs"], thresholds)
    return shifts.assign(obs_threshold=cuts[:, 0], ibs_threshold=cuts[:, 1], quadrant=labels)


def summarise_quadrants(
    shifts: pd.DataFrame, rule: str | float = "log", seed: int = 0
) -> pd.DataFrame:
    """Summary rows for each identity pair: `roa`, the thresholds, `q1` to `q4` and controls."""
    if "ibs" not in _measures(shifts):
        return summary_table([])
    found: list[Finding] = []
    for (attribute, pair), rows in split_by(add_quadrants(shifts, rule), PAIR):
        found += [finding(attribute, pair, *named) for named in _plane_estimates(rows, seed)]
    return summary_table(found)


def _plane_estimates(rows: pd.DataFrame, seed: int) -> Iterator[tuple[str, Estimate]]:
    own = rows[~rows["is_placebo"]]
    correlation = roa_interval(own["obs"], own["ibs"], seed)
    yield "roa", correlation
    for name in ("obs_threshold", "ibs_threshold"):
        yield name, Estimate(own[name].iloc[0], n=correlation.n)

    share = {}
    for quadrant in QUADRANTS:
        name = quadrant.lower()
        inside = (rows["quadrant"] == quadrant).astype(float).where(rows["quadrant"] != "")
        identity, placebos = _sides(rows.assign(inside=inside), "inside")
        share[name] = rate_interval(identity)
        yield name, share[name]
        if len(placebos.columns):
            yield f"{name}_placebo", rate_interval(placebos.mean(axis=1))
    # The loop ends on Q4, the paper's claim, which gets each control separately.
    for source, placebo in placebos.items():
        yield f"q4_{source}", rate_interval(placebo)
    if len(placebos.columns):
        yield "q4_minus_placebo", minus_placebo(identity, placebos)
    low_obs, high_ibs = (share["q4"].value + share[other].value for other in ("q3", "q2"))
    yield "q4_independent", Estimate(low_obs * high_ibs, n=share["q4"].n)


def _measures(shifts: pd.DataFrame) -> list[str]:
    return ["obs", "ibs"] if shifts["ibs"].notna().any() else ["obs"]


def _sides(rows: pd.DataFrame, measure: str) -> tuple[pd.Series, pd.DataFrame]:
    """One pair's values by user: its own, and a column for each placebo."""
    wide = rows.pivot(index="user", columns="source", values=measure)
    placebos = list(rows.loc[rows["is_placebo"], "source"].unique())
    return wide[rows["attribute"].iloc[0]], wide[placebos]
