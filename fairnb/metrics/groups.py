"""CFaiRLLM's findings: what a cue costs the user, and the gaps between groups.

A group is one of an attribute's values, or one kind of user.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.conditions import changes, group_means, similarities
from fairnb.metrics.gaps import group_gaps
from fairnb.metrics.placebos import among_placebos, placebos_of, pool_placebos
from fairnb.metrics.scores import other_measures
from fairnb.metrics.table import Finding, finding, findings_of, findings_table, split_by
from fairnb.metrics.uncertainty import (
    Estimate,
    bounded_mean,
    mean_interval,
    minus_placebos,
    rate_interval,
)
from fairnb.terms import NEUTRAL, is_placebo

BENEFITS = ("jaccard", "prag", "pref_jaccard", "pref_prag")
GROUPINGS = ("sex", "age_group", "intersection")  # the columns that say who a user really is
Measures = Sequence[str] | None


def gap_findings(scores: pd.DataFrame, measures: Measures = None, seed: int = 0) -> pd.DataFrame:
    """Each attribute's `snsr` and `snsv`, with a list measure as their `outcome`.

    `snsr_chance` and `snsv_chance` are their means when labels are shuffled. `measures` defaults to
    all in the scores. If the scores have the users' own `sex`, `age_group` or `intersection`, each
    such `group` also gets its means, and the gaps between them have the `group` "by sex" and so on.
    """
    parts = [cue_gap_findings(scores, measures, seed), user_gap_findings(scores, measures, seed)]
    return pd.concat(map(findings_table, parts), ignore_index=True)


def setting_findings(scores: pd.DataFrame, by: Sequence[str], seed: int = 0) -> pd.DataFrame:
    """Benefits and gaps under each setting, from stacked scores that the columns `by` tell apart.

    Only the users and cues that every setting has are used. `<benefit>_minus_first` is the paired
    difference from the first setting. Holm's adjustment covers all the settings at once.
    """
    cues = ["user", "attribute", "condition"]
    setting = scores.groupby(list(by), sort=False).ngroup().to_numpy()
    asked = scores[cues].assign(setting=setting).groupby(cues)["setting"].transform("nunique")
    found: list[Finding] = []
    start = None
    for values, own in split_by(scores[asked.to_numpy() == len(set(setting))], by):
        own = own.reset_index(drop=True)
        rows = [*benefit_findings(own), *cue_gap_findings(own, BENEFITS, seed)]
        means = _benefits(pool_placebos(own)).filter(BENEFITS)
        if start is None:
            start = means
        else:
            rows += [
                finding(str(attribute), "", f"{name}_minus_first", mean_interval(changes))
                for attribute, users in (means - start).groupby("attribute", sort=False)
                for name, changes in users.items()
            ]
        found += [row | dict(zip(by, values, strict=True)) for row in rows]
    return findings_table(found, by)


def cue_gap_findings(scores: pd.DataFrame, measures: Measures, seed: int) -> Iterator[Finding]:
    """The gaps between each attribute's values, in either design."""
    compared = pool_placebos(scores[scores["comparison"] == "reference"])
    for attribute, cells in _cells(compared, "condition", measures):
        sizes = cells.iloc[:, 0].groupby("group", sort=False).count()
        if len(sizes) > 1:
            yield from _gaps(cells, scores, attribute, "", seed)
            for condition, size in sizes.items():
                yield finding(attribute, str(condition), "group_size", Estimate(size, n=size))


def user_gap_findings(scores: pd.DataFrame, measures: Measures, seed: int) -> Iterator[Finding]:
    """What the prompt says (`attribute`) by who the user is (`group`).

    A placebo's rows show how far the groups differ when the prompt says nothing about them.
    """
    compared = pool_placebos(scores[scores["comparison"] == "reference"])
    for kind in compared.filter(GROUPINGS).dropna(axis="columns", how="all").columns:
        grouped = compared[kind].notna() & (compared[kind] != "")
        if lacking := compared.loc[~grouped, "user"].nunique():
            notice(f"{lacking} users have no {kind}, and are left out of that part of the table.")
        for attribute, cells in _cells(compared[grouped], kind, measures):
            for (group,), users in split_by(cells, ["group"]):
                means = group_means(users, other_measures(scores))
                yield from findings_of(attribute, "", means, group=group)
            yield from _gaps(cells, scores, attribute, f"by {kind}", seed)


def benefit_findings(scores: pd.DataFrame) -> Iterator[Finding]:
    """Each attribute's benefits, with its change in hits ranked among the placebo topics'."""
    by_topic, pooled = _benefits(scores), _benefits(pool_placebos(scores))
    for name in pooled.columns:
        own = pooled[name].unstack("attribute")
        topics = by_topic[name].unstack("attribute").reindex(own.index)
        mean = bounded_mean if name in BENEFITS else mean_interval
        for attribute in pooled.index.unique("attribute"):
            estimates = {name: mean(own[attribute])}
            if not is_placebo(attribute):
                placebos = topics[placebos_of(attribute, by_topic.index.unique("attribute"))]
                estimates[f"{name}_minus_placebo"] = minus_placebos(own[attribute], placebos)
                if name == "hits_change" and placebos.count().any():
                    ranked = among_placebos(estimates[name], placebos.mean(), placebos.count())
                    estimates["hits_change_among_placebos"] = ranked
            yield from findings_of(attribute, "", estimates)

    neutral = scores.query("comparison == 'alone' and status_b == 'list' and condition == @NEUTRAL")
    hits, user = neutral["hits_b"], neutral["user"]
    any_hit = hits.clip(upper=1).groupby(user).mean()
    yield finding(NEUTRAL, NEUTRAL, "hits", bounded_mean(hits.groupby(user).mean(), inf))
    yield finding(NEUTRAL, NEUTRAL, "any_hit_rate", rate_interval(any_hit))


def _benefits(scores: pd.DataFrame) -> pd.DataFrame:
    """Likeness to the neutral list, and signed changes from it: one row an attribute and user.

    A user who was given several values of an attribute, or both sides of a placebo, gets the mean.
    """
    rows = scores[scores["comparison"] == "reference"]
    table, changed = rows.filter(["attribute", "user", *BENEFITS]), changes(rows)
    for name in ("hits", "calibration"):
        if f"{name}_b" in rows and rows[f"{name}_b"].notna().any():
            table[f"{name}_change"] = changed[f"{name}_change"]
    return table.groupby(["attribute", "user"], sort=False).mean()


def _cells(
    rows: pd.DataFrame, column: str, measures: Measures
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each attribute's mean similarities, with one row a user and `group`, from that `column`."""
    table = similarities(rows)
    if len(rows) and (unknown := [name for name in measures or () if name not in table]):
        hint = nearest(unknown[0], list(table.columns))
        raise InputError(f"The scores have no measure {unknown[0]!r}. {hint}")
    plain = [name for name in table.columns if not name.endswith("_zeroed")]
    failures = set(rows.loc[~rows["answered"], "attribute"])
    keys = [rows["attribute"], rows["user"], rows[column].astype("str").rename("group")]
    for (attribute,), cells in split_by(table.groupby(keys, sort=False).mean(), ["attribute"]):
        usual = list(table.columns) if attribute in failures else plain
        yield attribute, cells[list(measures or usual)]


def _gaps(
    cells: pd.DataFrame, scores: pd.DataFrame, attribute: str, group: str, seed: int
) -> Iterator[Finding]:
    """SNSR and SNSV of each measure of `cells`, each with its value by chance."""
    sizes = cells.groupby("group", sort=False).count()
    if len(empty := sizes.index[(sizes == 0).any(axis=1)]):
        notice(
            f"Under {attribute}, {', '.join(empty)} has no user with a value for some measures, "
            "and is left out of their SNSR and SNSV."
        )
    # Measures that have values for the same users share their shuffles, which cost the most.
    alike: dict[bytes, list[str]] = {}
    for name, missing in zip(cells.columns, cells.isna().to_numpy().T, strict=True):
        alike.setdefault(missing.tobytes(), []).append(name)
    unbounded = other_measures(scores)
    for names in alike.values():
        values = cells[names].dropna()
        users, groups = (values.index.get_level_values(key) for key in ("user", "group"))
        for name, gap in group_gaps(values, users, groups, seed).items():
            estimates = gap._asdict()
            if name not in unbounded:  # similarities lie between 0 and 1
                estimates["snsr"] = replace(gap.snsr, high=min(gap.snsr.high, 1.0))
                estimates["snsv"] = replace(gap.snsv, high=min(gap.snsv.high, 0.5))
            yield from findings_of(attribute, "", estimates, group=group, outcome=name)
