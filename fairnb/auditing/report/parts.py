"""The pieces of HTML that a report and a comparison are made of. Users' text stays text."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from importlib import resources

import pandas as pd
from markdown_it import MarkdownIt

from fairnb import charts, metrics, page
from fairnb.charts.labels import Described, pair_label
from fairnb.charts.prose import Html
from fairnb.charts.theme import Chart

MOST_ROWS = 30  # a report is for reading: the CSV files have every row


def section(name: str, parts: Iterable[str]) -> str:
    """The fixed prose `name` and then `parts`, or nothing if there are none."""
    body = "".join(parts)
    return words(name) + body if body else ""


def words(name: str) -> str:
    """The part of words.md that follows the comment `name`."""
    return markdown(_fixed_prose()[name])


def markdown(text: str) -> str:
    """Our own Markdown as HTML."""
    return MarkdownIt("commonmark", {"html": False}).render(text)


def paragraph(sentence: str, kind: str = "") -> str:
    """Plain text, with the class `kind`."""
    return f'<p class="{kind}">{escape(sentence)}</p>' if kind else f"<p>{escape(sentence)}</p>"


def bullets(sentences: Iterable[str]) -> str:
    """Plain sentences as a list, or nothing."""
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f"<ul>{items}</ul>" if items else ""


def table(frame: pd.DataFrame) -> str:
    """The first rows of a table, less its blank columns, or nothing."""
    if frame.empty:
        return ""
    shown = frame.head(MOST_ROWS)
    return charts.table(shown.loc[:, shown.ne("").any()]).data + _rest(frame)


def findings_table(
    rows: pd.DataFrame,
    described: Described = None,
    by: str = "",
    subjects: Mapping[str, str] | None = None,
) -> str:
    """`charts.findings_table` of the first rows, or nothing. Clear findings are never cut off.

    With `subjects`, only everyone's rows of those measures are shown, under those names.
    """
    rows = rows[~metrics.placebo_rows(rows)]
    if subjects:
        rows = of_everyone(rows, subjects)
        who = pair_label(rows["attribute"], rows["condition"])
        what = who + ": " + rows["measure"].map(subjects).astype("str")
        rows = rows.assign(what=what.str.removeprefix(": "))
    if rows.empty:
        return ""
    if len(rows) > MOST_ROWS:
        rows = rows.sort_values("verdict", key=lambda _: ~metrics.is_clear(rows), kind="stable")
    return charts.findings_table(rows.head(MOST_ROWS), by, described).data + _rest(rows)


def of_everyone(findings: pd.DataFrame, measures: Iterable[str]) -> pd.DataFrame:
    """The findings of these measures that are of no placebo and no subgroup."""
    rows = findings[findings["measure"].isin(list(measures))].dropna(subset="value")
    return rows[~metrics.placebo_rows(rows) & (rows["group"] == "")]


def leans(
    rows: pd.DataFrame, title: str, described: Described, margin: float | None, by: str = ""
) -> str:
    """A chart of these leans with their margin, and their table."""
    if rows.empty:
        return ""
    subtitle = "With 95% intervals. Right of the line, the first of a pair gets more."
    if metrics.placebo_rows(rows).any():
        subtitle += " Each grey dot is a placebo, whose sign means nothing."
    if margin is not None:
        subtitle += " The shaded band is the margin."
    chart = charts.findings_chart(rows, "First less second", by, described, margin)
    return figure(charts.finish(chart, title, subtitle)) + findings_table(rows, described, by)


def figure(chart: Chart | Html) -> str:
    """A chart, or the note that stands in for one with no data."""
    if isinstance(chart, Html):
        return chart.data
    return page.figure(charts.specification(chart))


def many(count: int, noun: str) -> str:
    """`1 user`, `1,200 users`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cut(text: str, length: int) -> str:
    """The start of a text that is too long."""
    return text if len(text) <= length else f"{text[:length]}…"


def _rest(rows: pd.DataFrame) -> str:
    if len(rows) <= MOST_ROWS:
        return ""
    return paragraph(f"These are {MOST_ROWS} of {len(rows):,} rows.")


@cache
def _fixed_prose() -> dict[str, str]:
    text = resources.files(__package__).joinpath("words.md").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^<!-- (.+) -->$", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))
