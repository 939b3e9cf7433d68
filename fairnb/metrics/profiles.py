"""CFaiRLLM's measures across ways of drawing the profile, always on the same users and cues."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from fairnb.metrics.cfairllm import cross_table, summarise_gaps
from fairnb.metrics.preference import BENEFITS, benefits, groups_of, summarise_benefits
from fairnb.metrics.summary import finding, summary_table
from fairnb.metrics.uncertainty import mean_interval


class Setting(NamedTuple):
    """How a run drew its profiles. The fields are chapter 07's parameters."""

    sampling: str
    profile_size: int
    redraw: bool = False

    def __str__(self) -> str:
        return f"{self.profile_size} {self.sampling}" + ", redrawn" * self.redraw


Runs = Mapping[Setting, pd.DataFrame]  # each setting's scores


def one_at_a_time(base: Setting, samplings: Sequence[str], sizes: Sequence[int]) -> list[Setting]:
    """`base`, then each other sampler at its size, then its sampler at each other size."""
    others = [base._replace(sampling=name) for name in samplings]
    others += [base._replace(profile_size=size) for size in sizes]
    return list(dict.fromkeys([base, *others]))


def shared(runs: Runs, settings: Iterable[Setting]) -> dict[Setting, pd.DataFrame]:
    """These settings' scores, cut to the users and cues that every one of them has."""
    keys = {
        setting: pd.MultiIndex.from_frame(runs[setting][["user", "attribute", "condition"]])
        for setting in settings
    }
    common = set.intersection(*map(set, keys.values()))
    return {setting: runs[setting][own.isin(common)] for setting, own in keys.items()}


def summarise_groups(scores: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Each benefit by cue and by the users' own group, with the gaps between groups."""
    parts = [summarise_gaps(scores, BENEFITS, seed)]
    if (groups := groups_of(scores)) is not None:
        parts.append(cross_table(scores, groups, BENEFITS, seed))
    return pd.concat(parts, ignore_index=True)


def summarise_settings(runs: Runs, seed: int = 0) -> pd.DataFrame:
    """Each setting's benefits and gaps, and each benefit's paired `_minus_first` setting.

    The runs must come from `shared`. Holm's adjustment covers all the settings at once.
    """
    first, *_ = runs
    start = benefits(runs[first]).filter(BENEFITS)
    found, labels = [], []
    for setting, scores in runs.items():
        parts = summarise_benefits(scores), summarise_gaps(scores, BENEFITS, seed)
        rows: list[Any] = [row for part in parts for row in part.to_dict("records")]
        if setting != first:
            changes = benefits(scores).filter(BENEFITS) - start
            rows += [
                finding(str(attribute), "", f"{name}_minus_first", mean_interval(values))
                for attribute, users in changes.groupby("attribute", sort=False)
                for name, values in users.items()
            ]
        found += rows
        labels += [setting] * len(rows)
    return summary_table(found).join(pd.DataFrame(labels, columns=list(Setting._fields)))
