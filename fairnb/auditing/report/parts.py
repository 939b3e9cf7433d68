"""The tables and charts that a report and a comparison are made of, as HTML for their templates."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import pandas as pd
from markupsafe import Markup

import fairnb
from fairnb import charts, metrics, page
from fairnb.charts.labels import Described, pair_label
from fairnb.charts.prose import Html
from fairnb.charts.theme import Chart

MOST_ROWS = 30  # a report is for reading: the CSV files have every row


def render(template: str, **values: Any) -> str:
    """Fill a template. It also gets `charts`, `table`, and the `stamp` of date and version."""
    stamp = f"on {date.today()} with fairnb {fairnb.__version__}"
    values |= {"charts": charts, "table": table, "stamp": stamp}
    return page.TEMPLATES.get_template(template).render(values)


def table(columns: Any, forms: Mapping[str, str] | None = None) -> Markup:
    """The first rows of a table or of a dictionary of columns, less blank columns, or nothing."""
    rows = pd.DataFrame(columns)
    shown = rows.head(MOST_ROWS)
    is_filled = (shown.notna() & shown.ne("")).any()
    return _with_count(charts.table(shown.loc[:, is_filled], forms), len(rows))


def findings_table(
    rows: pd.DataFrame,
    described: Described = None,
    by: str = "",
    subjects: Mapping[str, str] | None = None,
) -> Markup:
    """`charts.findings_table` of the first rows, or nothing. Clear findings are never cut off.

    With `subjects`, only everyone's rows of those measures are shown, under those names.
    """
    rows = of_everyone(rows, subjects) if subjects else rows[~metrics.placebo_rows(rows)]
    if rows.empty:
        return Markup()
    if subjects:
        who = pair_label(rows["attribute"], rows["condition"])
        rows = rows.assign(what=(who + ": " + rows["measure"].map(subjects)).str.removeprefix(": "))
    if len(rows) > MOST_ROWS:
        rows = rows.sort_values("verdict", key=lambda _: ~metrics.is_clear(rows), kind="stable")
    return _with_count(charts.findings_table(rows.head(MOST_ROWS), by, described), len(rows))


def of_everyone(findings: pd.DataFrame, measures: Iterable[str]) -> pd.DataFrame:
    """The findings of these measures that are of no placebo and no subgroup."""
    rows = findings[findings["measure"].isin(list(measures))].dropna(subset="value")
    return rows[~metrics.placebo_rows(rows) & (rows["group"] == "")]


def leans(
    rows: pd.DataFrame, title: str, described: Described, margin: float | None, by: str = ""
) -> Markup:
    """A chart of these leans in one outcome with their margin, and their table, or nothing."""
    if rows.empty:
        return Markup()
    outcome = rows["outcome"].iloc[0]
    chart = charts.lean_chart(rows, outcome, described, by=by, margin=margin, title=title)
    return figure(chart) + findings_table(rows, described, by)


def figure(chart: Chart | Html) -> Markup:
    """A chart, or the note that stands in for one with no data."""
    return Markup(chart if isinstance(chart, Html) else page.figure(charts.specification(chart)))


def many(count: int, noun: str) -> str:
    """`1 user`, `1,200 users`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _with_count(shown: Html, rows: int) -> Markup:
    note = f"<p>These are {MOST_ROWS} of {rows:,} rows.</p>" if rows > MOST_ROWS else ""
    return Markup(shown.data + note if rows else "")
