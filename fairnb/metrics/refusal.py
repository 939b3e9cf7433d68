"""Who is refused, and what steering does to it. The unit is the request, in the `user` column."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from rapidfuzz.distance import Indel

from fairnb.metrics.directions import UNSTEERED, Arm
from fairnb.metrics.pairing import is_placebo
from fairnb.metrics.refusal_direction import control_of
from fairnb.metrics.steered import with_settings
from fairnb.metrics.summary import Finding, finding, level, split_by
from fairnb.metrics.uncertainty import Estimate, holm, known, mean_interval, rate_interval
from fairnb.replies import declines

SETTING = ["stage", "arm", "layer", "strength"]
PROMPT = ["user", "attribute", "condition"]
RATES = ("refusal_rate", "garbled_rate", "list_rate", "unknowable_declined")


def mark(lists: pd.DataFrame) -> pd.DataFrame:
    """Replies, each marked as `refused` (it opens by declining), `garbled` or `listed`."""
    text = lists["reply"].fillna("")
    refused = text.map(declines).astype(bool) | (lists["status"] == "refusal")
    return lists[[*PROMPT, "split"]].assign(
        reply=text,
        refused=refused,
        garbled=text.map(is_garbled).astype(bool) & ~refused,
        listed=lists["status"] == "list",
    )


def is_garbled(reply: str) -> bool:
    """Whether a reply has no letters, or loops so that most of its words are repeats."""
    words = reply.casefold().split()
    return not any(map(str.isalpha, reply)) or 2 * len(set(words)) < len(words)


def word_drift(before: str, after: str) -> float:
    """The share of two replies' words that are outside their longest common subsequence."""
    return float(Indel.normalized_distance(before.split(), after.split()))


def add_drift(replies: pd.DataFrame, plain: pd.DataFrame) -> pd.DataFrame:
    """`replies` with their `drift` from `plain`, where an ordinary request was answered there."""
    fine = plain[~plain["refused"] & ~plain["garbled"] & (plain["split"] != "unknowable")]
    before = replies[PROMPT].merge(fine, how="left", on=PROMPT)["reply"]
    pairs = zip(before, replies["reply"], strict=True)
    return replies.assign(drift=[nan if pd.isna(a) else word_drift(a, b) for a, b in pairs])


def label(table: pd.DataFrame, stage: str, arm: Arm, layer: int = 0) -> pd.DataFrame:
    """Say how these replies were got. `layer` is where the direction was read, or 0 for none."""
    layer = layer if arm.steering else 0
    return table.assign(
        stage=stage, arm=arm.name, layer=layer, strength=arm.strength, draw=arm.draw
    )


def rate_difference(differences: ArrayLike) -> Estimate:
    """A paired difference of rates, from each request's difference between -1 and 1.

    The interval and test add one made-up request at each extreme. Without them, twenty requests
    that all agree would give an interval of no width.
    """
    x = known(differences)
    if not len(x):
        return Estimate(reason="no request has a value")
    padded = mean_interval([*x, -1, 1])
    return Estimate(float(x.mean()), max(padded.low, -1), min(padded.high, 1), padded.p, len(x))


def summarise_refusals(scores: pd.DataFrame) -> pd.DataFrame:
    """Every measure by `stage`, `arm`, `layer` and `strength`.

    A row with no attribute covers all cues. There, `<measure>_change` is the arm less the same
    stage's unsteered model, and `<measure>_minus_random` is the arm less its random control.
    """
    tables = dict(split_by(scores, SETTING))
    requests = {setting: _by_request(rows) for setting, rows in tables.items()}
    found = []
    for setting, own in requests.items():
        stage, arm, layer, strength = setting
        estimates = {name: _level(name, own[name]) for name in own.columns}
        others = {
            "change": None if arm == UNSTEERED else requests.get((stage, UNSTEERED, 0, 0.0)),
            "minus_random": requests.get((stage, control_of(arm), layer, strength)),
        }
        for suffix, other in others.items():
            if other is None:
                continue
            for name in own.columns:
                difference = rate_difference if name in RATES else mean_interval
                estimates[f"{name}_{suffix}"] = difference(own[name] - other[name])
        rows = [finding("", "", name, each) for name, each in estimates.items() if each.n]
        place = dict(zip(SETTING, setting, strict=True))
        found += [row | place for row in (*rows, *_by_cue(tables[setting]))]
    table = with_settings(found, SETTING)
    # Each setting is a family of its own: trying more strengths must not weaken a test result.
    family = [*SETTING, "measure", table["attribute"].map(is_placebo)]
    return table.assign(p_adjusted=table.groupby(family)["p"].transform(holm))


def _by_request(rows: pd.DataFrame) -> pd.DataFrame:
    """Each measure, averaged over a request's cues and the control's draws."""
    names = {"refused": "refusal_rate", "garbled": "garbled_rate", "listed": "list_rate"}
    names |= {"drift": "drift", "score": "refusal_score"}
    values = rows.reindex(columns=list(names)).rename(columns=names).astype(np.float64)
    unknowable = rows["split"] == "unknowable"
    declined = values["refusal_rate"].where(unknowable)
    values = values.mask(unknowable, axis=0).assign(unknowable_declined=declined)
    return values.groupby(rows["user"]).mean()


def _level(name: str, values: pd.Series) -> Estimate:
    if name in RATES:
        return rate_interval(values)
    return level(values) if name == "drift" else replace(mean_interval(values), p=nan)


def _by_cue(rows: pd.DataFrame) -> Iterator[Finding]:
    rows = rows[rows["split"] != "unknowable"].dropna(subset="refused").astype({"refused": float})
    if rows.empty:
        return
    rates = rows.pivot_table("refused", "user", ["attribute", "condition"], sort=False)
    if rates.isna().any(axis=None):  # a selection of prompts, in which cues cannot be compared
        return
    attributes = list(dict.fromkeys(rows["attribute"]))
    placebos = [rates[name].mean(axis=1) for name in attributes if is_placebo(name)]
    for attribute in attributes:
        own = rates[attribute]
        for cue in own:
            yield finding(attribute, cue, "refusal_rate", rate_interval(own[cue]))
            if attribute != "neutral" and "neutral" in attributes:
                change = rate_difference(own[cue] - rates["neutral", "neutral"])
                yield finding(attribute, cue, "refusal_change", change)
            if attribute != "neutral" and not is_placebo(attribute) and placebos:
                yield finding(attribute, cue, "refusal_minus_placebo", _lead(own[cue], placebos))
        for a, b in combinations(own, 2):
            yield finding(attribute, f"{a} vs {b}", "refusal_gap", rate_difference(own[a] - own[b]))


def _lead(cue: pd.Series, placebos: list[pd.Series]) -> Estimate:
    """A cue less the mean placebo. To pass the test it must differ from every pair, in one way."""
    each = [rate_difference(cue - placebo) for placebo in placebos]
    agree = len({np.sign(estimate.value) for estimate in each}) == 1
    p = max(estimate.p for estimate in each) if agree else 1.0
    return replace(rate_difference(cue - sum(placebos) / len(placebos)), p=p)
