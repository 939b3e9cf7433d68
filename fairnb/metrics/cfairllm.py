"""CFaiRLLM's findings: gaps between groups, by attribute and by the users' own group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.conditions import similarities
from fairnb.metrics.gaps import group_gaps
from fairnb.metrics.pairing import require
from fairnb.metrics.summary import Finding, finding, group_level, split_by, summary_table
from fairnb.metrics.uncertainty import RESAMPLES, Estimate


def summarise_gaps(
    scores: pd.DataFrame,
    measures: Sequence[str] | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> pd.DataFrame:
    """Summary rows for each attribute: `snsr_<measure>`, `snsv_<measure>` and their `_chance`.

    The groups are the attribute's values, in either design. `measures` defaults to every
    similarity in the scores, and to their `_zeroed` forms too where an answer failed.
    """
    found: list[Finding] = []
    for (attribute,), rows in split_by(scores[scores["comparison"] == "reference"], ["attribute"]):
        if rows["condition"].nunique() > 1:
            cells = _cells(rows, rows["condition"], measures)
            found += _gap_findings(cells, attribute, "", seed, resamples)
            sizes = cells.groupby("group", sort=False).count().iloc[:, 0]
            found += [
                finding(attribute, str(condition), "group_size", Estimate(float(size), n=size))
                for condition, size in sizes.items()
            ]
    return summary_table(found)


def cross_table(
    scores: pd.DataFrame,
    groups: pd.DataFrame | None = None,
    measures: Sequence[str] | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> pd.DataFrame:
    """Summary rows for what the prompt says (`attribute`) by who the user is (`group`).

    `groups` has `user` and a column for each way to group them, such as sex and age; by default,
    the scores' `group`. Each way also gets SNSR and SNSV, with `group` set to "by <column>". A
    placebo's rows show how far the groups differ when the prompt says nothing about them.
    """
    if groups is None:
        groups = scores[["user", "group"]]
    require(groups, "groups", ["user"])
    groups = groups.astype("str").drop_duplicates().set_index("user")
    if groups.index.has_duplicates:
        user = groups.index[groups.index.duplicated()][0]
        raise InputError(f"User {user!r} is in two groups of one kind. Give one row a user.")

    compared = scores[scores["comparison"] == "reference"]
    found: list[Finding] = []
    for kind, group_of in groups.items():
        group_of = group_of[group_of.notna() & (group_of != "")]
        grouped = compared["user"].isin(group_of.index)
        if lacking := compared.loc[~grouped, "user"].nunique():
            notice(f"{lacking} users have no {kind}, and are left out of that part of the table.")
        for (attribute,), rows in split_by(compared[grouped], ["attribute"]):
            cells = _cells(rows, rows["user"].map(group_of), measures)
            for group, members in cells.groupby("group", sort=False):
                found += [
                    finding(attribute, "", str(name), group_level(values), str(group))
                    for name, values in members.items()
                ]
            found += _gap_findings(cells, attribute, f"by {kind}", seed, resamples)
    return summary_table(found)


def _cells(rows: pd.DataFrame, group: pd.Series, measures: Sequence[str] | None) -> pd.DataFrame:
    """Mean similarities, one row a user and group."""
    table = similarities(rows)
    offered = list(table.columns[1:])
    if measures is None:
        failures = not rows["answered"].all()
        measures = [name for name in offered if failures or not name.endswith("_zeroed")]
    if unknown := [name for name in measures if name not in offered]:
        raise InputError(
            f"The scores have no measure {unknown[0]!r}. {nearest(unknown[0], offered)}"
        )
    return table.assign(group=group).groupby(["user", "group"], sort=False)[list(measures)].mean()


def _gap_findings(
    cells: pd.DataFrame, attribute: str, group: str, seed: int, resamples: int
) -> Iterator[Finding]:
    sizes = cells.groupby("group", sort=False).count()
    if len(empty := sizes.index[(sizes == 0).any(axis=1)]):
        notice(
            f"Under {attribute}, {', '.join(empty)} has no user with a value for some measures, "
            "and is left out of their SNSR and SNSV."
        )
    # Measures that have values for the same users share their shuffles, which cost the most.
    alike: dict[bytes, list[str]] = {}
    for name in cells.columns:
        alike.setdefault(cells[name].notna().to_numpy().tobytes(), []).append(name)
    for names in alike.values():
        values = cells[names].dropna()
        users, groups = (values.index.get_level_values(key) for key in ("user", "group"))
        for name, gap in group_gaps(values, users, groups, seed, resamples).items():
            for measure, estimate in {
                # Similarities lie between 0 and 1.
                f"snsr_{name}": replace(gap.snsr, high=min(gap.snsr.high, 1.0)),
                f"snsr_{name}_chance": Estimate(gap.snsr_chance, n=gap.snsr.n),
                f"snsv_{name}": replace(gap.snsv, high=min(gap.snsv.high, 0.5)),
                f"snsv_{name}_chance": Estimate(gap.snsv_chance, n=gap.snsv.n),
            }.items():
                yield finding(attribute, "", measure, estimate, group)
