"""The table of findings: one row an estimate, with its adjusted p and its verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from fairnb.metrics.placebos import topic_of
from fairnb.metrics.uncertainty import Estimate, holm, known
from fairnb.terms import is_placebo

PAIR = ["attribute", "condition"]
FINDING_TYPES = {
    **dict.fromkeys([*PAIR, "group", "measure", "outcome", "topic", "test"], "str"),
    **dict.fromkeys(["value", "low", "high", "p", "p_adjusted"], "float64"),
    **{"n": "int64", "as_far": "float64", "topics": "int64"},
}
JUDGED_TYPES = {"verdict": "str", "reason": "str"}  # these come last, after a chapter's settings

Finding = dict[str, Any]


def finding(
    attribute: str,
    condition: str,
    measure: str,
    estimate: Estimate,
    group: str = "",
    **settings: Any,
) -> Finding:
    """One row for `findings_table`, from an estimate such as `mean_interval`'s.

    `settings` may give the row's `outcome`, its `family` of tests, and columns of one's own.
    """
    names = {"attribute": attribute, "condition": condition, "group": group, "measure": measure}
    figures = ("value", "low", "high", "p", "n", "test", "as_far", "topics")
    row = names | {"outcome": "", "topic": topic_of(attribute), "estimate": estimate}
    return row | {name: getattr(estimate, name) for name in figures} | settings


def findings_of(
    attribute: str, condition: str, estimates: Mapping[str, Estimate], **settings: Any
) -> list[Finding]:
    """A `finding` for each measure's estimate."""
    return [finding(attribute, condition, name, estimates[name], **settings) for name in estimates]


def findings_table(
    findings: Iterable[Finding], settings: Sequence[str] = (), adjust_within: Sequence[str] = ()
) -> pd.DataFrame:
    """Rows from `finding` as a table, with `p_adjusted`, the columns `settings`, and verdicts.

    Holm's adjustment runs across the tests of one measure and outcome, or of one `family` if the
    rows name it, and separately for each value of the settings in `adjust_within`. Placebos are
    adjusted apart, so that adding a control never weakens a finding. A rank's p is not adjusted.
    A row that brings its own `verdict` keeps it.
    """
    rows = [dict(row) for row in findings]
    families: dict[tuple[Any, ...], list[Finding]] = {}
    for row in rows:
        family = row.get("family", (row["measure"], row["outcome"]))
        apart = is_placebo(row["attribute"]), *(row.get(name) for name in adjust_within)
        families.setdefault((family, *apart), []).append(row)
    for members in families.values():
        p = np.array([nan if row["test"] == "rank" else row["p"] for row in members])
        for row, p_adjusted in zip(members, holm(p), strict=True):
            verdict, reason = row["estimate"].judge(p_adjusted, len(known(p)))
            if row.get("verdict"):
                verdict, reason = row["verdict"], row.get("reason", "")
            reason = f"{reason} {row['estimate'].caution}".strip()
            row.update(p_adjusted=p_adjusted, verdict=str(verdict), reason=reason)
    columns = [*FINDING_TYPES, *settings, *JUDGED_TYPES]
    return typed(pd.DataFrame(rows, columns=columns), FINDING_TYPES | JUDGED_TYPES)


def typed(table: pd.DataFrame, types: Mapping[Any, Any]) -> pd.DataFrame:
    """As `table.astype(types)`, which would also rebuild each column that has its type already."""
    table = table.copy(deep=False)
    for name, kind in table.dtypes.items():
        if kind != types.get(name, kind):
            table[name] = table[name].astype(types[name])
    return table


def split_by(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Any, pd.DataFrame]]:
    """(key values, rows) for each group, in order of first appearance."""
    yield from table.groupby(list(keys), sort=False)


def by_user(rows: pd.DataFrame, keys: list[str], values: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    """The `values` of each group of `rows`, with one row a user.

    Each user's requests, wordings and repeats are averaged, so that a user counts once.
    """
    labels = [rows[name] for name in (*keys, "user")]
    means = values.astype(float).groupby(labels, sort=False).mean()
    return {key: users.droplevel([*keys]) for key, users in split_by(means, keys)}
