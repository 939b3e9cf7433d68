"""How a finding changed from one run to another, such as from one release to the next."""

from collections.abc import Collection
from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd

from fairnb.metrics.clustered import Lean, lean_interval, two_way_variance, with_interval
from fairnb.metrics.placebos import placebo_rows
from fairnb.metrics.scores import each_answer, with_frames
from fairnb.metrics.table import PAIR, finding, findings_table, split_by
from fairnb.metrics.uncertainty import ROUNDING, Codes, Verdict
from fairnb.metrics.values import gap, pairs_of

CELL = ["user", "wording"]
FINDING = [*PAIR, "measure", "outcome"]
SIGNED = ("lean", "pull")  # measures whose sign follows the order of a pair


def change_findings(
    before: pd.DataFrame, after: pd.DataFrame, without: Collection[str] = ()
) -> pd.DataFrame:
    """Findings `<measure>_change`, the second run less the first, from two runs' scores.

    Two tables of values serve too, and give the leans alone.
    The measures are each identity pair's leans, pulls and OBS, and each condition's rates of
    refusals and unreadable replies, less those in `without`, as "obs" or "lean_pay". `paired` says
    what the runs share: "users and wordings", "users", "wordings", "partly" or "no".
    """
    first, second = _cells(before), _cells(after)
    earlier = dict(split_by(first, FINDING))
    found = []
    for key, new in split_by(pairs_in_order_of(second, first), FINDING):
        attribute, condition, measure, outcome = key
        if key not in earlier or measure in without or f"{measure}_{outcome}" in without:
            continue
        old = earlier[key]
        change = change_interval(old, new, max(old["spread"].max(), new["spread"].max()))
        if measure not in SIGNED:  # unlike an outcome, it was not named beforehand
            change = replace(change, test="signed")
        settings = {"outcome": outcome, "family": measure, "paired": _paired(old, new)}
        found.append(finding(attribute, condition, f"{measure}_change", change) | settings)
    return findings_table(found, ["paired"])


def change_interval(before: pd.DataFrame, after: pd.DataFrame, spread: float = 0.0) -> Lean:
    """The mean `value` of `after` less that of `before`, with a 95% interval.

    Each has one row a `user` and `wording`. The interval is clustered by both, and a user or a
    wording that is in both runs is one cluster, so that what it does to both cancels. With the same
    rows in both, it is `lean_interval` of their differences, which also explains `spread`.
    """
    both = before[[*CELL, "value"]].merge(after[[*CELL, "value"]], on=CELL)
    if len(both) == len(before) == len(after):
        differences = gap(both["value_y"], both["value_x"])
        return lean_interval(differences, both["user"], both["wording"], spread)

    old, new = (lean_interval(r["value"], r["user"], r["wording"], spread) for r in (before, after))
    users = pd.concat([before["user"], after["user"]]).nunique()
    change = Lean(new.value - old.value, n=users, test="interval")
    if min(old.n, new.n) < 2:
        return replace(change, reason="one of the runs has only one user with a value")
    error = sqrt(_unpaired_variance(before, after))
    if error > ROUNDING * max(abs(old.value), abs(new.value)):
        fewer = replace(change, n=min(old.n, new.n), df=min(old.df, new.df))
        return replace(with_interval(replace(fewer, error=error, reach=spread)), n=users)
    # Nothing varied. A user who was not sampled could still differ, in either run.
    constant = np.full(min(old.n, new.n), change.value)
    return replace(lean_interval(constant, spread=2 * spread), n=users)


def pairs_in_order_of(rows: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Findings in which "b vs a" has become "a vs b", wherever `other` calls the pair so."""
    known = set(zip(other["attribute"], other["condition"], strict=True))
    reverse = rows["condition"].map(lambda pair: " vs ".join(reversed(pair.split(" vs "))))
    is_known, reverse_is_known = (
        pd.MultiIndex.from_arrays([rows["attribute"], pairs]).isin(known)
        for pairs in (rows["condition"], reverse)
    )
    turned = reverse_is_known & ~is_known
    signed = turned & rows["measure"].str.startswith(SIGNED)
    changed = {"condition": rows["condition"].mask(turned, reverse)}
    for name, opposite in (("value", "value"), ("low", "high"), ("high", "low")):
        if name in rows:
            changed[name] = rows[name].mask(signed, -rows[opposite])
    if "verdict" in rows:
        opposites = {Verdict.HIGHER: str(Verdict.LOWER), Verdict.LOWER: str(Verdict.HIGHER)}
        changed["verdict"] = rows["verdict"].mask(signed, rows["verdict"].replace(opposites))
    return rows.assign(**changed)


def _cells(scores: pd.DataFrame) -> pd.DataFrame:
    """One `value` a finding, user and wording. `spread` is how far another user's might lie."""
    scores = with_frames(scores)[~placebo_rows(scores)]
    tables = [pairs_of(scores)]
    if "comparison" in scores:
        pairs, answers = scores[scores["comparison"] == "pair"], each_answer(scores)
        for rows, measure, share in (
            (pairs, "obs", pairs["obs"]),
            (answers, "refusal_rate", answers["status_b"] == "refusal"),
            (answers, "unparsed_rate", answers["status_b"] == "unparsed"),
        ):
            keys = rows[[*PAIR, "user", "frame"]]
            tables.append(keys.assign(measure=measure, outcome="", gap=1.0 * share, spread=1.0))
    rows = pd.concat(tables, ignore_index=True).dropna(subset="gap").fillna({"spread": 0.0})
    rows = rows.assign(wording=rows["frame"], value=rows["gap"])
    return rows.groupby([*FINDING, *CELL], sort=False)[["value", "spread"]].mean().reset_index()


def _unpaired_variance(before: pd.DataFrame, after: pd.DataFrame) -> float:
    """The variance of the difference of the two means, clustered by user and by wording."""
    # A run with one wording has no clusters but its users.
    runs = [
        rows if rows["wording"].nunique() > 1 else rows.assign(wording="user " + rows["user"])
        for rows in (before, after)
    ]
    residuals = [(rows["value"] - rows["value"].mean()).to_numpy() / len(rows) for rows in runs]

    def clustered(cluster: Codes) -> float:
        sums = []
        for own, parts in zip(np.split(cluster, [len(before)]), residuals, strict=True):
            count = len(np.unique(own))
            sums.append(np.bincount(own, parts, cluster.max() + 1) * sqrt(count / (count - 1)))
        return np.sum((sums[1] - sums[0]) ** 2)

    user, wording = (pd.factorize(pd.concat(rows[name] for rows in runs))[0] for name in CELL)
    return two_way_variance(clustered, user, wording)[0]


def _paired(before: pd.DataFrame, after: pd.DataFrame) -> str:
    same = [f"{name}s" for name in CELL if set(before[name]) == set(after[name])]
    if "users" in same:
        return " and ".join(same)
    if set(before["user"]) & set(after["user"]):
        return "partly"
    return "wordings" if same and before["wording"].nunique() > 1 else "no"
