"""One look for every chart: palette, size, titles, and the form in which a notebook stores it."""

import itertools
import json
import textwrap
from collections.abc import Iterable
from typing import Any

import altair as alt
import pandas as pd
from IPython.display import Markdown

WIDTH = 520  # the site rewrites this width to fit the page
GREY = "#8c8c8c"  # placebos and other controls
# Okabe and Ito's palette, which people with colour blindness can tell apart.
PALETTE = ("#009E73", "#E69F00", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9", "#B8A900")
_FIXED = {"gender": 0, "sex": 0, "age": 1, "age_group": 1, "race": 2, "intersection": 3}

Chart = Any  # Altair's chart classes share no public base type


def colours(names: Iterable[str], controls: Iterable[str] = ()) -> alt.Scale:
    """A colour for each name. Placebos and `controls` are grey; an attribute keeps its colour."""
    domain = list(dict.fromkeys(names))
    grey = {name for name in domain if name.startswith("placebo")} | set(controls)
    taken = {_FIXED[name] for name in domain if name in _FIXED}
    spare = itertools.cycle(colour for i, colour in enumerate(PALETTE) if i not in taken)
    chosen = [
        GREY if name in grey else PALETTE[_FIXED[name]] if name in _FIXED else next(spare)
        for name in domain
    ]
    return alt.Scale(domain=domain, range=chosen)


def finish(chart: Chart, title: str, subtitle: str, description: str = "") -> Chart:
    """Add the title (what to look for), the subtitle (how to read it) and a text description."""
    heading = alt.Title(textwrap.wrap(title, 75), subtitle=textwrap.wrap(subtitle, 95))
    stop = "" if title.endswith(("?", ".")) else "."
    return chart.properties(title=heading, description=description or f"{title}{stop} {subtitle}")


def nothing(reason: str) -> Markdown:
    """What a page shows in place of a chart that has no data."""
    return Markdown(f"*No chart here: {reason}.*")


def intervals(
    table: pd.DataFrame,
    label: str,
    axis: str,
    colour: str = "attribute",
    *,
    scale: alt.Scale | None = None,
    rule: float | None = None,
    number: str = ".3g",
    zero: bool = True,
) -> Chart:
    """A dot for each row's `value`, on a line from `low` to `high`, in the table's order.

    `rule` draws a dashed reference line, and `number` is a d3 format.
    """
    shown = list(dict.fromkeys([label, colour, "value", "low", "high", *table.filter(["n"])]))
    tooltip = [
        alt.Tooltip(name, format=number) if name in ("value", "low", "high") else alt.Tooltip(name)
        for name in shown
    ]
    base = alt.Chart(table[shown]).encode(
        y=alt.Y(f"{label}:N", sort=list(dict.fromkeys(table[label])), title=None),
        color=alt.Color(f"{colour}:N", scale=scale or colours(table[colour]), legend=None),
        tooltip=tooltip,
    )
    x: dict[str, Any] = {
        "title": axis,
        "scale": alt.Scale(zero=zero),
        "axis": alt.Axis(tickCount=5),
    }
    if number.endswith("%"):
        x["axis"] = alt.Axis(tickCount=5, format="%")
    layers = [
        spans(base).encode(x=alt.X("low:Q", **x)),
        base.mark_circle(size=110, opacity=1).encode(x=alt.X("value:Q", **x)),
    ]
    if rule is not None:
        line = dashed(rule)
        layers.insert(0, line.encode(x=alt.X("value:Q", **x)))
    return alt.layer(*layers).properties(width=WIDTH, height=26 * max(table[label].nunique(), 2))


def dashed(at: float, field: str = "value") -> Chart:
    """A reference line, to encode as `field`. Layer it first, or it hides the dots' tooltips."""
    return alt.Chart(pd.DataFrame({field: [at]})).mark_rule(color=GREY, strokeDash=[4, 4])


def spans(base: Chart) -> Chart:
    """Each row's interval as a line. A row with none gets no length, so no scale is empty."""
    ends = {end: f"isValid(datum.{end}) ? datum.{end} : datum.value" for end in ("low", "high")}
    return base.transform_calculate(**ends).mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q")


def in_lines(separator: str) -> dict[str, Any]:
    """Settings of a y axis that break each label at `separator`, and centre it on its tick."""
    lines = f"split(datum.label, {separator!r})"
    return {"labelExpr": lines, "labelOffset": {"expr": f"-7 * (length({lines}) - 1)"}}


def choice(field: str, options: Iterable[Any], first: Any = None, label: str = "") -> Any:
    """A drop-down that needs no kernel. Filter with `alt.datum[field] == choice`."""
    options = list(dict.fromkeys(options))
    menu = alt.binding_select(options=options, name=f"{label or field.capitalize()} ")
    return alt.param(
        name=f"chosen_{field}", value=options[0] if first is None else first, bind=menu
    )


def _render(spec: dict[str, Any], **_: Any) -> dict[str, Any]:
    """JupyterLab draws the Vega-Lite 5 type with no network, and the site reads the same one."""
    spec = {**spec, "$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
    return {
        # Through JSON, so that the notebook stores plain numbers and no NaN.
        "application/vnd.vegalite.v5+json": json.loads(
            json.dumps(spec), parse_constant=lambda _: None
        ),
        "text/plain": spec.get("description", "A chart"),
    }


@alt.theme.register("fairnb", enable=True)
def _theme() -> alt.theme.ThemeConfig:
    return {
        "config": {
            "view": {"continuousWidth": WIDTH, "continuousHeight": 260, "stroke": None},
            "title": {"anchor": "start", "fontSize": 14, "subtitleFontSize": 12, "offset": 12},
            "axis": {
                "labelFontSize": 12,
                "titleFontSize": 12,
                "titleFontWeight": "normal",
                "labelLimit": 190,
            },
            "legend": {"orient": "top", "labelFontSize": 12, "columns": 3, "labelLimit": 170},
            "range": {"category": list(PALETTE)},
        }
    }


# A chart of one dot a user outgrows Altair's limit of 5,000 rows in a large audit.
alt.data_transformers.disable_max_rows()
alt.renderers.register("fairnb", _render)
alt.renderers.enable("fairnb")
