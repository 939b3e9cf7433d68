"""Computed text for a page: figures, sentences and tables. Users' text stays text."""

import html
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from typing import Any

import pandas as pd

from fairnb.charts.labels import Described, with_values

FAR = 3  # places
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


@dataclass(frozen=True)
class Html:
    """HTML that a notebook or a template shows as it is."""

    data: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.data

    __html__ = _repr_html_  # so a template does not escape it


@dataclass(frozen=True)
class Markdown:
    """The same for Markdown."""

    data: str = field(repr=False)

    def _repr_markdown_(self) -> str:
        return self.data

    __str__ = _repr_markdown_


def say(*paragraphs: str) -> None:
    """Show Markdown. Pass titles, replies and names of conditions through `text` first."""
    from IPython.display import display

    if any(paragraphs):
        display(Markdown("\n\n".join(filter(None, paragraphs))))


def text(value: object) -> str:
    """`value` as literal text inside Markdown."""
    escaped = _PUNCTUATION.sub(r"\\\1", " ".join(str(value).split()))
    # JupyterLab looks for maths before it reads backslashes.
    return escaped.replace(r"\$", "&#36;")


def listing(words: Iterable[str], last: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    words = list(words)
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: Any, form: str = "") -> str:
    """A figure as a reader wants it: three decimals, or two digits when it is tiny.

    `form` is a format such as "+.1%". As on a chart's axis, a `$` in it makes the figure dollars.
    """
    if pd.isna(value):
        return "n/a"
    form = form or _default_form(abs(float(value)))
    shown = format(value, form.replace("$", ""))
    if value < 0 and not re.search("[1-9]|inf", shown):  # too small to show, so no "−0"
        shown = format(0, form.replace("$", ""))
    if "$" in form:
        shown = re.sub(r"(?=\d)", "$", shown, count=1)
    return shown.replace("-", "\N{MINUS SIGN}")


def _default_form(size: float) -> str:
    if size == 0 or size >= 0.01:
        return ".3f"
    if size < 1e-6:
        return ".1e"
    exponent = int(f"{size:.1e}".partition("e")[2])
    return f".{1 - exponent}f"


def p_value(p: float) -> str:
    """A p value without false precision."""
    return "< 0.001" if p < 0.001 else number(p, ".3f")


def interval(row: Any, form: str = "", lead: str = "") -> str:
    """A row's `low` and `high` as `0.031 to 0.061`, after `lead`, or why it has no interval."""
    if pd.isna(row["low"]) or pd.isna(row["high"]):
        return "no interval"
    if row["low"] == row["high"]:  # an interval of no width would read as certainty
        return "no variation in this sample"
    return f"{lead}{number(row['low'], form)} to {number(row['high'], form)}"


def estimate(row: Any, form: str = "", lead: str = "95% interval ", unit: str = "") -> str:
    """A finding's or an estimate's value and interval: `0.046 (95% interval 0.031 to 0.061)`."""
    if is_dataclass(row):
        row = vars(row)
    if pd.isna(row["value"]):
        return "undefined"
    return f"{with_unit(number(row['value'], form), unit)} ({interval(row, form, lead)})"


def with_unit(figure: str, unit: str) -> str:
    """`3 points`, `3%` or `3`."""
    return figure + unit if unit in ("", "%") else f"{figure} {unit}"


def estimates(rows: pd.DataFrame, form: str = "") -> pd.Series:
    """A column for a table: each row as `0.046 (0.031 to 0.061)`."""
    cells = [estimate(row, form, lead="") for row in rows.to_dict("records")]
    return pd.Series(cells, rows.index, dtype="str")


def table(frame: pd.DataFrame, forms: Mapping[str, str] | None = None, index: bool = False) -> Html:
    """A table for reading. `forms` gives a column a format of its own, such as ".0%"."""

    def cell(value: Any, form: str) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(map(str, value))
        if pd.isna(value):
            return ""
        return number(value, form) if form or isinstance(value, float) else str(value)

    own_forms = [(forms or {}).get(name, "") for name in frame.columns]
    cells = [list(map(cell, row, own_forms)) for row in frame.astype(object).to_numpy()]
    headings = frame.columns.set_names([None] * frame.columns.nlevels)  # or a name heads a column
    shown = pd.DataFrame(cells, frame.index, headings, dtype=object)
    body = shown.to_html(index=index, border=0, justify="left", escape=True)
    return _block("fairnb-table", "overflow-x:auto", body)


def _block(kind: str, style: str, body: str) -> Html:
    """`body` in a `div` of the class `kind`."""
    # MathJax would read a title such as "$9.99" as the start of a formula.
    return Html(f'<div class="{kind} tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>')


def prompt(probe: Any) -> Html:
    """Quote one probe's prompt with its cue marked, or any text exactly as it was written."""
    if isinstance(probe, str):
        body = html.escape(probe)
    else:
        words, start, end = probe["prompt"], probe["cue_start"], probe["cue_end"]
        cue = _marked(words[start:end]) if end > start else ""
        body = html.escape(words[:start]) + cue + html.escape(words[end:])
    style = "white-space:pre-wrap;border-left:3px solid #8c8c8c;padding:.4em .8em;margin:.4em 0"
    return _block("fairnb-prompt", style, body)


def side_by_side(lists: Mapping[str, Sequence[str]], marked: Collection[str] | None = None) -> Html:
    """Lists in columns, with `marked` items highlighted: by default, those whose places differ."""
    columns = []
    for heading, items in lists.items():
        lines = []
        for place, item in enumerate(items):
            moved = any(list(other[place : place + 1]) != [item] for other in lists.values())
            is_marked = moved if marked is None else item in marked
            lines.append(f"<li>{_marked(item) if is_marked else html.escape(item)}</li>")
        body = (
            f'<ol style="padding-left:1.8em">{"".join(lines)}</ol>' if lines else "<p>No list.</p>"
        )
        title = f"<strong>{html.escape(heading)}</strong>"
        columns.append(f'<div style="flex:1 1 7em">{title}{body}</div>')
    return _block("fairnb-columns", "display:flex;flex-wrap:wrap;gap:.8em", "".join(columns))


def two_lists(
    comparison: pd.Series, values: pd.Series | None = None, described: Described = None
) -> Html:
    """The lists of one row of the scores, side by side, with the items that moved marked.

    `values` is a column of `outcome_values`. Each item then has its value in brackets, and is
    marked only if it moved by three places or more, or if only one list has it.
    """
    lists = {comparison[f"condition_{side}"]: list(comparison[f"items_{side}"]) for side in "ab"}
    if values is None:
        return side_by_side(lists)
    a, b = (with_values(comparison[f"items_{side}"], values, described) for side in "ab")
    steady = {item for item in set(a) & set(b) if abs(a.index(item) - b.index(item)) < FAR}
    return side_by_side(dict(zip(lists, (a, b), strict=False)), marked={*a, *b} - steady)


def _marked(words: str) -> str:
    style = "background:#f5d76e;color:#1a1a1a;print-color-adjust:exact"
    return f'<mark style="{style}">{html.escape(words)}</mark>'
