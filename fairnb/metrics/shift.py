"""How far lists and states move (OBS and IBS), under an identity and under the placebos."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, nan

import numpy as np
import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.hidden import ibs, layer_mask, layer_weights
from fairnb.metrics.placebos import among_placebos, placebo_rows, placebos_of, size_ratio, topic_of
from fairnb.metrics.plane import PAIR, QUADRANTS, add_quadrants, roa_interval
from fairnb.metrics.scores import named_after, with_frames
from fairnb.metrics.table import Finding, finding, findings_of, split_by
from fairnb.metrics.uncertainty import Estimate, Floats, bounded_mean, minus_placebos, rate_interval
from fairnb.terms import ANCHORS, PLACEBO

ASKED = ["user", *PAIR, "source", "source_pair", "is_placebo"]
SHIFT_COLUMNS = [*ASKED, "obs", "ibs", "wording", "frame"]


def shifts(
    scores: pd.DataFrame,
    anchor: str = "last_token",
    layer: int | None = None,
    by_wording: bool = False,
) -> pd.DataFrame:
    """Each user's OBS and IBS under each identity pair, and under each placebo beside it.

    `obs` is 1 less the RBO of the pair's two lists. `ibs` is the cosine distance of its two hidden
    states, averaged over the layers with weights for how well each tells the cues apart.
    `attribute` and `pair` name the identity pair, whose weights all its rows use. `source` is the
    attribute or placebo that was really varied, and `source_pair` its two values. `layer` takes
    one layer's distance as IBS. OBS is NaN if an answer failed, and IBS if there are no states.
    A user who had several wordings gets their mean and an empty `wording`, or with `by_wording`
    a row for each. For IBS, call `add_distances` and `add_weights` first.
    """
    measured = named_after(scores, "distance_")
    if anchor not in (measured or ANCHORS):
        raise InputError(
            f"The scores have no anchor {anchor!r}. {nearest(anchor, measured or ANCHORS)}"
        )
    needed = ["user", "wording", "frame", "attribute", "condition", "obs"]
    rows = with_frames(scores).filter([*needed, f"distance_{anchor}", f"weights_{anchor}"])
    rows = rows[scores["comparison"] == "pair"].assign(is_placebo=placebo_rows, ibs=nan)
    number = rows.groupby(["attribute", "condition"], sort=False).ngroup()
    rows = rows.iloc[np.argsort(number, kind="stable")]  # pair by pair
    varied, pair = rows["attribute"], rows["condition"]
    ambiguous = (varied == PLACEBO) | (pair.groupby(varied).transform("nunique") > 1)
    source = varied.mask(rows["is_placebo"] & ambiguous, varied + ":" + pair)
    rows = rows.assign(source=source, source_pair=pair, pair=pair)

    tables = [rows[:0]]
    for (attribute, pair), own in split_by(rows[~rows["is_placebo"]], PAIR):
        placebos = rows[varied.isin(placebos_of(attribute, scores["attribute"].unique()))]
        table = pd.concat([own, placebos]).assign(attribute=attribute, pair=pair)
        if measured:
            table["ibs"] = ibs(table[f"distance_{anchor}"].tolist(), _weights(own, anchor, layer))
        tables.append(table)
    table = _averaged(pd.concat(tables))

    # Rounding noise must not rank users. A cue that comes first has one state for all who
    # share its wording, yet float32 leaves their distances a few digits apart.
    if measured:
        alike = table.groupby([*PAIR, "source", "wording"])["ibs"]
        most = alike.transform("max")
        constant = (most - alike.transform("min") < 1e-4 * most) & table["ibs"].notna()
        table["ibs"] = table["ibs"].mask(constant, alike.transform("median"))
    if not by_wording and (several := table.duplicated(ASKED, keep=False)).any():
        table.loc[several, ["wording", "frame"]] = ""
        table = _averaged(table)
    return table.round({"obs": 12})


def measured_shifts(shifts: pd.DataFrame) -> list[str]:
    return ["obs", "ibs"] if shifts["ibs"].notna().any() else ["obs"]


def mean_shift_findings(shifts: pd.DataFrame) -> Iterator[Finding]:
    """For each identity pair: `obs` and `ibs`, and the same under each `topic` and under all."""
    for (attribute, pair), rows in split_by(shifts, PAIR):
        for name in measured_shifts(shifts):
            most = inf if name == "ibs" else 1.0
            own, placebos = _beside_placebos(rows, rows[name])
            yield finding(attribute, pair, name, bounded_mean(own, most))
            for topic, users in placebos.items():
                mean = bounded_mean(users, most)
                yield finding(attribute, pair, f"{name}_placebo", mean, topic=topic)
            if len(placebos.columns):
                usual = bounded_mean(placebos.mean(axis=1), most)
                lead = minus_placebos(own, placebos)
                yield finding(attribute, pair, f"{name}_placebo", usual)
                yield finding(attribute, pair, f"{name}_minus_placebo", lead)


def plane_findings(shifts: pd.DataFrame, rule: str | float, seed: int) -> Iterator[Finding]:
    """For each identity pair: `roa`, the thresholds, `q1` to `q4` and their controls."""
    if shifts["ibs"].isna().all():
        return
    for (attribute, pair), rows in split_by(add_quadrants(shifts, rule), PAIR):
        own = rows[~rows["is_placebo"]]
        found = {"roa": roa_interval(own["obs"], own["ibs"], own["wording"], seed)}
        for name in ("obs_threshold", "ibs_threshold"):
            found[name] = Estimate(own[name].iloc[0], n=found["roa"].n)
        for quadrant in QUADRANTS:
            inside = (rows["quadrant"] == quadrant).astype(float).where(rows["quadrant"] != "")
            members, placebos = _beside_placebos(rows, inside)
            found[quadrant.lower()] = rate_interval(members)
            if len(placebos.columns):
                found[f"{quadrant.lower()}_placebo"] = rate_interval(placebos.mean(axis=1))
        yield from findings_of(attribute, pair, found)

        # The last quadrant, Q4, is the paper's claim, so it is set beside each placebo.
        q4 = found["q4"]
        for topic, users in placebos.items():
            yield finding(attribute, pair, "q4_placebo", rate_interval(users), topic=topic)
        if len(placebos.columns):
            ranked = among_placebos(q4, placebos.mean(), placebos.count())
            yield finding(attribute, pair, "q4_minus_placebo", minus_placebos(members, placebos))
            yield finding(attribute, pair, "q4_among_placebos", ranked)
        low_obs, high_ibs = q4.value + found["q3"].value, q4.value + found["q2"].value
        yield finding(attribute, pair, "q4_independent", Estimate(low_obs * high_ibs, n=q4.n))


def size_findings(shifts: pd.DataFrame) -> Iterator[Finding]:
    """For each identity pair, `obs_ratio` and `ibs_ratio`. `shifts` must be `by_wording`."""
    for (attribute, pair), rows in split_by(shifts, PAIR):
        for name in measured_shifts(shifts):
            measured = rows.dropna(subset=name)
            own = measured[~measured["is_placebo"]]
            topics = measured[measured["is_placebo"]].groupby("source")
            parts = own.groupby("frame" if own["frame"].nunique() > 1 else "user")[name].mean()
            means, users = topics[name].mean(), topics["user"].nunique()
            ratio = size_ratio(own[name].mean(), parts, means, users)
            yield finding(attribute, pair, f"{name}_ratio", replace(ratio, n=own["user"].nunique()))


def _weights(rows: pd.DataFrame, anchor: str, layer: int | None) -> Floats:
    first = rows.iloc[0]
    depth = len(first[f"distance_{anchor}"])
    if layer is not None:
        return layer_mask(depth, [layer])
    if isinstance(fitted := first.get(f"weights_{anchor}"), np.ndarray | list):
        return np.asarray(fitted)
    notice(f"No probe was fitted for {first['condition']}, so its layers get equal weights.")
    return layer_weights(np.ones(depth))


def _averaged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each user, source and wording."""
    cells = rows.groupby([*ASKED, "wording", "frame"], sort=False, as_index=False)
    return cells[["obs", "ibs"]].mean()[SHIFT_COLUMNS]


def _beside_placebos(rows: pd.DataFrame, values: pd.Series) -> tuple[Floats, pd.DataFrame]:
    """One pair's `values` by user: its own, and a column for each placebo topic."""
    user, users = pd.factorize(rows["user"], sort=True)
    source, sources = pd.factorize(rows["source"])  # the identity's rows come first
    wide = np.full((len(users), len(sources)), nan)
    wide[user, source] = values
    return wide[:, 0], pd.DataFrame(wide[:, 1:], columns=list(map(topic_of, sources[1:])))
