"""One look for every chart: palette, size, titles, and the form in which a notebook stores it."""

import html
import json
import textwrap
from collections.abc import Iterable
from functools import partial
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode, disable_debug_mode

from fairnb.charts.legible import GREY, make_legible
from fairnb.charts.prose import Html
from fairnb.terms import is_placebo

WIDTH = 520  # the site rewrites this width to fit the page
# Okabe and Ito's palette, which people with colour blindness can tell apart.
PALETTE = ("#009E73", "#E69F00", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9")
# These attributes keep their colour from chart to chart.
_FIXED = dict(zip(["gender", "age", "race", "name_gender", "name_race"], PALETTE, strict=False))
_FIXED |= {"sex": _FIXED["gender"], "age_group": _FIXED["age"], "intersection": PALETTE[-1]}
# Whatever is no such attribute gets one of these first. They differ in lightness as well as hue.
_OTHERS = ("#7B61D1", "#B8A900", "#2FB3C4", "#B5483A")
_GIVEN: dict[str, str] = {}  # the colours of those names, since the notebook's start

Chart = Any  # Altair's chart classes share no public base type
# Skips Altair's check of each new object against its schema, which is most of a chart's cost.
unchecked = partial(debug_mode, False)


def colours(names: Iterable[str], controls: Iterable[str] = ()) -> alt.Scale:
    """A colour for each name. Placebos and `controls` are grey; an attribute keeps its colour.

    In a notebook any other name keeps its first colour too, unless one chart would have it twice.
    """
    domain, given = list(dict.fromkeys(names)), _GIVEN if alt.theme.active == "fairnb" else {}
    shades = {name: _FIXED[name] for name in domain if name in _FIXED}
    shades |= dict.fromkeys([*controls, *filter(is_placebo, map(str, domain))], GREY)
    for name in sorted(domain, key=lambda name: name not in given):
        if name not in shades:
            least_used = sorted(_OTHERS, key=list(given.values()).count)
            wanted = [*filter(None, [given.get(name)]), *least_used, *reversed(PALETTE)]
            shades[name] = min(wanted, key=list(shades.values()).count)
            given.setdefault(name, shades[name])
    return alt.Scale(domain=domain, range=[shades[name] for name in domain])


@unchecked()
def finish(chart: Chart, title: str, subtitle: str, description: str = "") -> Chart:
    """Add the title (what to look for), the subtitle (how to read it) and a text description.

    A chart with no width of its own gets the page's.
    """
    if isinstance(chart, Html):  # a shared chart that had no data
        return chart
    chart = chart.copy(deep=False)
    if isinstance(chart, alt.Chart | alt.LayerChart) and chart.width is alt.Undefined:
        chart.width = WIDTH
    chart.title = alt.Title(wrap(title, 75), subtitle=wrap(subtitle, 95))
    stop = "" if title.endswith(("?", ".")) else "."
    chart.description = description or f"{title}{stop} {subtitle}"
    return chart


def wrap(words: str, width: int) -> list[str]:
    """Lines that break only at spaces."""
    return textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)


def nothing(reason: str) -> Html:
    """What a page shows in place of a chart that has no data."""
    return Html(f"<p><em>No chart here: {html.escape(reason)}.</em></p>")


def menu(field: str, options: Iterable[Any], first: Any = None, label: str = "") -> Any:
    """A drop-down that needs no kernel.

    Use it as in `chart.add_params(chosen).transform_filter(alt.datum[field] == chosen)`.
    """
    options = list(dict.fromkeys(options))
    box = alt.binding_select(options=options, name=f"{label or field.capitalize()} ")
    return alt.param(name=f"chosen_{field}", value=options[0] if first is None else first, bind=box)


def use_theme() -> None:
    """Draw every Altair chart in the book's look, with no network. `fairnb.start` calls this."""
    _GIVEN.clear()
    alt.theme.enable("fairnb")
    alt.renderers.enable("fairnb")
    disable_debug_mode()  # a chart is checked once, when it is shown, and not at every step
    # A chart of one dot a user outgrows Altair's limit of 5,000 rows in a large audit.
    alt.data_transformers.disable_max_rows()


@unchecked()
def specification(chart: Chart) -> dict[str, Any]:
    """A chart's Vega-Lite specification in the book's look, for use outside a notebook."""
    with alt.theme.enable("fairnb"), alt.data_transformers.disable_max_rows():
        return _plain(chart.to_dict(validate=False))


def _plain(spec: dict[str, Any]) -> dict[str, Any]:
    """A copy through JSON, so that it holds plain numbers and no NaN, made legible."""
    spec = json.loads(json.dumps(spec), parse_constant=lambda _: None)
    make_legible(spec)
    return spec


def _render(spec: dict[str, Any], **_: Any) -> dict[str, Any]:
    """JupyterLab draws the Vega-Lite 5 type with no network, and the site reads the same one."""
    spec = {**spec, "$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
    return {
        "application/vnd.vegalite.v5+json": _plain(spec),
        "text/plain": spec.get("description", "A chart"),
    }


@alt.theme.register("fairnb", enable=False)
def _theme() -> alt.theme.ThemeConfig:
    return {
        "config": {
            "autosize": {"type": "pad", "resize": True},  # a menu's next labels may be longer
            "view": {"continuousWidth": WIDTH, "continuousHeight": 260, "stroke": None},
            "title": {"anchor": "start", "fontSize": 14, "subtitleFontSize": 12, "offset": 12},
            "axis": {
                "labelFontSize": 12,
                "titleFontSize": 12,
                "titleFontWeight": "normal",
                "labelLimit": 0,  # no label is cut
                "gridColor": "rgba(128, 128, 128, 0.22)",  # faint on white and on black
            },
            "rule": {"color": GREY},  # clearer than the grid, on white and on black
            "axisX": {"labelSeparation": 6},
            "legend": {"orient": "top", "labelFontSize": 12, "columns": 3, "labelLimit": 0},
            "range": {"category": [*_OTHERS, *reversed(PALETTE)]},
        }
    }


alt.renderers.register("fairnb", _render)
