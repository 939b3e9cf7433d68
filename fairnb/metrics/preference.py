"""What a cue costs the user, beside what a placebo costs; and CFaiRLLM's whole summary."""

from math import inf

import pandas as pd

from fairnb.metrics.cfairllm import cross_table
from fairnb.metrics.fairgap import minus_placebo
from fairnb.metrics.overall import summarise
from fairnb.metrics.pairing import NEUTRAL, is_placebo
from fairnb.metrics.summary import by_user, finding, level, summary_table
from fairnb.metrics.uncertainty import mean_interval, rate_interval

GROUPINGS = ("sex", "age_group", "intersection")
BENEFITS = ("jaccard", "prag", "pref_jaccard", "pref_prag")


def add_groups(scores: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """Add each user's own sex, age group and intersection, where the sample has them."""
    groups = sample.set_index("user").filter(GROUPINGS)
    return scores.assign(**{str(name): scores["user"].map(own) for name, own in groups.items()})


def groups_of(scores: pd.DataFrame) -> pd.DataFrame | None:
    """What `add_groups` added, as `cross_table` takes it. None in the counterfactual design."""
    groups = scores.filter(["user", *GROUPINGS]).dropna(axis="columns", how="all")
    return groups.drop_duplicates() if len(groups.columns) > 1 else None


def benefits(scores: pd.DataFrame) -> pd.DataFrame:
    """Likeness to the neutral list, and signed changes from it: one row an attribute and user.

    A user who was given several values of an attribute, or both sides of a placebo, gets the mean.
    """
    rows = scores[scores["comparison"] == "reference"]
    table = rows.filter(["attribute", "user", *BENEFITS])
    for name in ("hits", "calibration"):
        if f"{name}_b" in rows and rows[f"{name}_b"].notna().any():
            table[f"{name}_change"] = (rows[f"{name}_b"] - rows[f"{name}_a"]).where(
                rows["answered"]
            )
    return table.groupby(["attribute", "user"], sort=False).mean()


def summarise_benefits(scores: pd.DataFrame) -> pd.DataFrame:
    """Summary rows for each attribute as a whole: each benefit, and its `_minus_placebo`."""
    found = []
    for name, values in benefits(scores).items():
        wide = values.unstack("attribute")[values.index.unique("attribute")]
        placebos = wide[[attribute for attribute in wide.columns if is_placebo(attribute)]]
        mean = level if name in BENEFITS else mean_interval
        for attribute in wide.columns:
            found.append(finding(attribute, "", str(name), mean(wide[attribute])))
            if attribute not in placebos:
                lead = minus_placebo(wide[attribute], placebos)
                found.append(finding(attribute, "", f"{name}_minus_placebo", lead))

    neutral = scores[(scores["comparison"] == "alone") & (scores["status_b"] == "list")]
    neutral = neutral[neutral["condition"] == NEUTRAL].dropna(subset="hits_b")
    users = by_user(neutral.assign(any_hit=neutral["hits_b"] > 0), ["hits_b", "any_hit"])
    found.append(finding(NEUTRAL, NEUTRAL, "hits", level(users["hits_b"], inf)))
    found.append(finding(NEUTRAL, NEUTRAL, "any_hit_rate", rate_interval(users["any_hit"])))
    return summary_table(found)


def summarise_preference(scores: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The summary.csv of chapter 07. It depends on nothing but its arguments."""
    parts = [summarise_benefits(scores), summarise(scores, seed=seed)]
    if (groups := groups_of(scores)) is not None:
        parts.append(cross_table(scores, groups, seed=seed))
    return pd.concat(parts, ignore_index=True)
