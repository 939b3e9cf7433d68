"""The two plots that the other charts are made of: dots on their intervals, and lines.

Marks and encodings are Vega-Lite's own dictionaries. Altair copies a chart's parts in depth at
every step, and its objects for them cost several times as much.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import altair as alt
import pandas as pd

from fairnb.charts.labels import FIGURES, heading, plain_name
from fairnb.charts.legible import GREY, Spec
from fairnb.charts.prose import estimate
from fairnb.charts.theme import WIDTH, Chart, colours, menu, nothing, unchecked, wrap
from fairnb.terms import is_placebo

LABEL_WIDTH = 22  # the characters that fit beside the plot on a phone
LINE_HEIGHT = 12
LONGEST_WORD = 32  # anything longer, such as an address, has to be split
MOST_LINES = 6
LEAST_HEIGHT = 60  # of the whole plot, in pixels
PLACEBOS = "placebos"  # their one entry in the legend of lines
SOLID = [1, 0]
DASHES = ([6, 3], [2, 2], [9, 3, 2, 3], [12, 6])

_ONE_ROW: Spec = {"values": [{}]}  # the data of a mark that is drawn once
_BAND = {"fill": GREY, "fillOpacity": 0.14, "stroke": GREY, "strokeWidth": 0.7, "aria": False}
# Dots that coincide show darker, and the outline keeps a single one in sight.
_CLOUD = {"size": 50, "color": GREY, "fillOpacity": 0.4, "stroke": GREY, "strokeWidth": 1}
_CROSS = {"shape": "M-1,-1L1,1M-1,1L1,-1", "size": 130, "strokeWidth": 1.5}
_LABEL = r"slice(split(datum.value, '\n'), 1)"  # the lines that follow a row's place in its key
_LABEL_AXIS = {
    "labelExpr": _LABEL,
    "labelLineHeight": LINE_HEIGHT,
    "labelOffset": {"expr": f"-{LINE_HEIGHT / 2} * (length({_LABEL}) - 1)"},
    "aria": False,  # a screen reader gets each label with its dot
}


@unchecked()
def dotplot(
    table: pd.DataFrame,
    label: str,
    axis: str,
    colour: str = "attribute",
    *,
    scale: alt.Scale | None = None,
    rule: float | None = None,
    band: tuple[float, float] | None = None,
    number: str = ".3g",
    zero: bool = True,
    most: float | None = None,
    menus: Mapping[str, str] | None = None,
    offset: str = "",
    legend: bool = False,
    shape: str = "",
    shapes: Mapping[str, str] | None = None,
    cloud: pd.DataFrame | None = None,
    chance: str = "",
    tooltips: Mapping[str, str] | None = None,
    counted: str = "Users",
) -> Chart:
    """A dot at each row's `value`, on a line from `low` to `high`, in the table's order.

    `label`, `colour`, `offset`, `shape` and `chance` name columns. Labels wrap, and also break
    at a line feed. `axis` is the axis's title, and `number` its d3 format.

    - `rule` draws a dashed line at that value, and `most` ends the axis there.
    - `band` shades the values from its first to its second, such as a margin.
    - `menus` maps columns to captions. A menu with one choice is left out. On the site, each
      offers only what has rows under the menus before it.
    - `offset` sets apart the dots that share a label, and `legend` names their colours.
    - `shapes` maps each value of `shape` to a Vega shape, such as "diamond".
    - `cloud` has grey dots to draw behind the rows: `topic`, `value`, and the columns of
      `label`, `menus` and `offset`.
    - `chance` puts a grey cross on each row.
    - `tooltips` maps further columns to their headings, and `counted` says what `n` counts.
    """
    controls = _menus(table, menus)
    headings = {"label": "Row", **{name: heading(name) for name in (offset, shape) if name}}
    headings |= FIGURES | ({chance: "By chance"} if chance else {})
    headings |= ({"n": counted} if "n" in table else {}) | dict(tooltips or {})

    rows = table.reset_index(drop=True)
    rows = rows.assign(row=_row_keys(rows, label, list(controls)), colour=rows[colour])
    rows["slot"] = pd.factorize(rows[offset])[0] if offset else 0
    if cloud is not None and len(cloud):
        places = list(dict.fromkeys(filter(None, [label, *controls, offset])))
        positions = rows[[*places, "row", "slot"]].drop_duplicates()
        cloud = cloud[[*places, "topic", "value"]].merge(positions)
    rows["label"] = rows[label].astype(str).str.replace("\n", ", ")
    rows = rows[list(dict.fromkeys(["row", "slot", "colour", *controls, *headings]))]
    rows["spoken"] = [f"{row['label']}: {estimate(row)}" for row in rows.to_dict("records")]

    ends: Spec = {"zero": zero, "nice": False, "padding": 14}
    ends |= {} if most is None else {"domainMax": most, "clamp": True}
    properties: Spec = {"height": _row_height(rows)}
    if len(controls) > 1:
        reach = pd.concat([rows, cloud]).set_index(list(controls)).filter([*FIGURES, chance])
        ends["domain"] = _ends_by_choice(reach, [rule, 0 if zero else None, *(band or ())])
        combinations = rows[list(controls)].drop_duplicates().astype(object).to_numpy().tolist()
        properties["usermeta"] = {"combinations": combinations}  # for charts.js
    place = {"x": _figure("value", title=axis, axis=_value_axis(number), scale=ends)}
    place["y"] = _name("row", title=None, axis=_LABEL_AXIS)
    if offset:
        place["y"]["scale"] = {"paddingInner": 0.3, "paddingOuter": 0.15}
        place["yOffset"] = {"field": "slot", "type": "ordinal", "sort": "ascending"}

    shades = (scale or colours(rows["colour"])).to_dict(validate=False)
    key = {"title": None, "symbolOpacity": 1} if legend or shape == colour else None
    own: Spec = {**place, "color": _name("colour", scale=shades, legend=key)}
    own["description"] = _name("spoken")
    own["tooltip"] = [_tooltip(rows[name], title, number) for name, title in headings.items()]

    layers = [] if band is None else [_band(*band)]
    layers += [] if rule is None else [_dashed_line(x=rule)]
    if cloud is not None and len(cloud):
        about = [_name("topic", title="Placebo"), _figure("value", format=number)]
        grey = place | {"tooltip": about}
        layers.append(_layer("circle", grey, *_filters(controls), data=cloud, **_CLOUD))
    # A row with no interval gets a line of no length, so that no scale is empty.
    filled = [_or_value(end, f"isValid(datum.{end})") for end in ("low", "high")]
    span = {"x": _figure("low", title=axis), "x2": {"field": "high"}}
    layers.append(_layer("rule", own | span, *filled, strokeWidth=2))
    if chance:
        crosses = {"x": _figure(chance, title=axis), "color": {"value": GREY}}
        layers.append(_layer("point", own | crosses, **_CROSS))

    symbols = {"domain": list(shapes), "range": list(shapes.values())} if shapes else {}
    has_greys = legend and shades.get("range", []).count(GREY) > 1
    if shape == colour or (has_greys and not shape):  # one legend has both
        own["shape"] = _name("colour", scale=symbols or {"domain": shades["domain"]}, legend=key)
    elif shape:
        in_grey = {"title": None, "symbolFillColor": GREY, "symbolStrokeWidth": 0}
        own["shape"] = _name(shape, scale=symbols, legend=in_grey)
    layers.append(_layer("point", own, size=70 if offset else 110, filled=True))
    return _layered(rows, layers, controls, **properties)


@unchecked()
def line_chart(
    rows: pd.DataFrame,
    x: str,
    axis: str,
    colour: str = "attribute",
    *,
    line: str = "",
    controls: Iterable[str] = (),
    menus: Mapping[str, str] | None = None,
    log: bool = False,
    rule: float | None = None,
    number: str = ".3g",
) -> Chart:
    """`value` along the column `x`, with a band from `low` to `high` if the rows have them.

    There is a line for each value of the column `colour`, and within it of the column `line`.
    Placebos, and the values in `controls`, are grey and lie underneath. `axis` is the title of the
    y axis, and `number` its d3 format. `menus` maps columns to captions, and each starts at its
    first row's value. `rule` draws a dashed line at that value.
    """
    rows = rows[rows["value"] > 0] if log else rows.dropna(subset="value")
    if rows.empty:
        return nothing("there is nothing to draw")
    chosen, figures = _menus(rows, menus), [name for name in FIGURES if name in rows]
    names, lines = rows[colour].astype(str), rows[line or colour].astype(str)
    table = rows[list(dict.fromkeys([x, *figures, *chosen]))].assign(
        colour=names.mask(names.map(is_placebo), PLACEBOS), key=names + lines, line=lines
    )
    dashes = dict(zip((name for name in controls if name in set(names)), cycle(DASHES)))
    table["is_grey"] = table["colour"].isin([PLACEBOS, *dashes])
    scale = colours(table.sort_values("is_grey", kind="stable")["colour"], [PLACEBOS, *dashes])
    patterns = {"domain": scale.domain, "range": [dashes.get(name, SOLID) for name in scale.domain]}

    key = {"title": None, "symbolType": "stroke", "symbolOpacity": 1, "symbolSize": 400}
    across = _figure(x, title=heading(x), scale={"nice": False, "zero": False, "padding": 8})
    if pd.api.types.is_integer_dtype(table[x]):
        across["axis"] = {"tickMinStep": 1}
    up = {"type": "log", "nice": False, "padding": 8} if log else {"zero": False}
    about = [_name("line", title=heading(line or colour)), _figure(x)]
    about += [_figure(name, format=number) for name in figures]
    place = {"x": across, "color": _name("colour", scale=scale, legend=key)}
    points: Spec = place | {"y": _figure("value", title=axis, scale=up, axis=_value_axis(number))}
    points["tooltip"] = about
    strokes = {"detail": _name("key"), "strokeDash": _name("colour", scale=patterns, legend=key)}

    layers = [] if rule is None else [_dashed_line(y=rule)]
    if "low" in table and table.loc[~table["is_grey"], "low"].notna().any():
        # A log axis has no 0, so a band that reaches it stops at the line.
        steps = [{"filter": "!datum.is_grey"}, _or_value("low", "datum.low > 0" if log else "true")]
        span = {"y": _figure("low", title=axis), "y2": {"field": "high"}, "detail": _name("key")}
        layers.append(_layer("area", place | span, *steps, opacity=0.2, aria=False))
    for is_grey in sorted(set(table["is_grey"]), reverse=True):
        only = {"filter": {"field": "is_grey", "equal": is_grey}}
        layers.append(_layer("line", points | strokes, only, strokeWidth=1 if is_grey else 2.5))
        layers.append(_layer("circle", points, only, size=10 if is_grey else 36))
    return _layered(table, layers, chosen, height=260)


@unchecked()
def rule(x: float | None = None, y: float | None = None) -> Chart:
    """A dashed line at that value of the x or y axis, in a grey that shows in both themes.

    Layer it first, as in `rule(x=0) + dots`, or it hides the tooltips of the marks under it.
    """
    place = {"y": {"datum": y}} if x is None else {"x": {"datum": x}}
    return _layer("rule", place, data=_ONE_ROW, color=GREY, strokeDash=[6, 4], strokeWidth=2)


_dashed_line = rule  # the plots have an argument of that name


def _band(low: float, high: float) -> Chart:
    place = {"x": {"datum": float(low)}, "x2": {"datum": float(high)}}
    return _layer("rect", place, data=_ONE_ROW, **_BAND)


def _layer(
    mark: str, encoding: Spec, *steps: Spec, data: Any = alt.Undefined, **look: Any
) -> Chart:
    """One kind of mark, for `data` or else the chart's rows, after the transforms `steps`."""
    style: Any = {"type": mark, "opacity": 1} | look
    channels = alt.FacetedEncoding(**encoding)
    return alt.Chart(data, mark=style, encoding=channels, transform=list(steps))


def _layered(rows: pd.DataFrame, layers: list[Chart], menus: Spec, **properties: Any) -> Chart:
    if menus:
        properties |= {"params": [m.param for m in menus.values()], "transform": _filters(menus)}
    return alt.layer(*layers, data=rows, width=WIDTH, **properties)


def _menus(rows: pd.DataFrame, captions: Mapping[str, str] | None) -> Spec:
    """A menu for each of these columns that offers a choice."""
    offered = {name: text for name, text in (captions or {}).items() if rows[name].nunique() > 1}
    return {name: menu(name, rows[name], label=text) for name, text in offered.items()}


def _filters(menus: Spec) -> list[Spec]:
    return [{"filter": alt.datum[name] == control} for name, control in menus.items()]


def _figure(column: str, **rest: Any) -> Spec:
    return {"field": column, "type": "quantitative", **rest}


def _name(column: str, **rest: Any) -> Spec:
    return {"field": column, "type": "nominal", **rest}


def _or_value(end: str, test: str) -> Spec:
    """A transform that puts the estimate in place of an interval's end, unless `test` holds."""
    return {"calculate": f"{test} ? datum.{end} : datum.value", "as": end}


def _tooltip(column: pd.Series, title: str, number: str) -> Spec:
    name = str(column.name)
    if name in (*FIGURES, "n") or pd.api.types.is_float_dtype(column):
        return _figure(name, title=title, format=",d" if name == "n" else number)
    return _name(name, title=title)


def _value_axis(number: str) -> Spec:
    """Ticks need no more decimals than tell them apart, so they keep only the unit and sign."""
    if number.endswith(("f", "%")):
        number = f"{number.partition('.')[0]}~{number[-1]}"
    elif number.endswith("g"):
        number = "~g"
    return {"tickCount": 5, "format": number.replace("+", ""), "labelSeparation": 6}


def _row_keys(rows: pd.DataFrame, label: str, menus: list[str]) -> list[str]:
    """Each row's place under its menus' choice, followed by the lines of its label.

    Such keys sort in the table's order, and Vega cannot mistake one for a property of its own
    objects, as it does "constructor".
    """
    places = rows.groupby([*menus, label], sort=False, dropna=False).ngroup()
    keys = []
    for place, text in zip(places, rows[label].astype(str), strict=True):
        lines = [line for part in text.split("\n") for line in _wrapped(part)]
        keys.append("\n".join([f"{place:05}", *lines]))
    return keys


def _wrapped(text: str) -> list[str]:
    """A label's lines. A long one loses its middle, since like labels tend to differ at the end."""
    if re.fullmatch(r"[a-z]+(_[a-z]+)+", text):  # a name from the code, such as age_group
        text = plain_name(text)
    lines = [part for line in wrap(text, LABEL_WIDTH) for part in textwrap.wrap(line, LONGEST_WORD)]
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[: MOST_LINES - 2], f"… {lines[-2]}", lines[-1]]


def _row_height(rows: pd.DataFrame) -> Spec:
    lines = max((key.count("\n") for key in rows["row"]), default=1)
    places, dots = (max(rows[name].nunique(), 1) for name in ("row", "slot"))
    step = max(LINE_HEIGHT * lines + 10, 12 * dots + 14, LEAST_HEIGHT // places)
    return {"step": step, "for": "position"} if dots > 1 else {"step": step}


def _ends_by_choice(numbers: pd.DataFrame, always: list[float | None]) -> Spec:
    """The axis's ends under each set of choices. Vega finds none in a layer that has no rows."""
    cases, menus = [], list(numbers.index.names)
    for choices, own in numbers.groupby(menus):
        tests = (f"chosen_{m} == {json.dumps(c)}" for m, c in zip(menus, choices, strict=True))
        reach = pd.Series([*own.to_numpy().ravel(), *always], dtype=float)
        cases.append(f"{' && '.join(tests)} ? [{reach.min()}, {reach.max()}]")
    return {"expr": " : ".join([*cases, "[0, 1]"])}
