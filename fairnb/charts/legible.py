"""What every chart needs to be read, done once on its Vega-Lite specification.

So a notebook's own figure gets it too: headings in tooltips and no "null", plain words in legends
and menus, and grey marks underneath the coloured ones.
"""

import json
from collections.abc import Iterator
from typing import Any

from fairnb.charts.labels import PLAIN_NAMES, heading, plain_name

Spec = dict[str, Any]

GREY = "#767676"  # placebos and other controls; the site swaps it for its own light or dark grey
_LEGENDS = ("color", "fill", "stroke", "shape", "strokeDash")
_LEGEND_WIDTH = 30  # characters


def make_legible(spec: Spec) -> None:
    """Change a specification in place."""
    tables = [rows for rows in spec.get("datasets", {}).values() if isinstance(rows, list)]
    gappy = {name for rows in tables for row in rows for name in row if row[name] is None}
    views = list(_views(spec))
    channels = [channel for view in views for channel in view.get("encoding", {}).values()]
    in_given_order = any(
        isinstance(each, dict) and each.get("sort", "") is None for each in channels
    )
    for view in views:
        encoding = view.get("encoding", {})
        _fill_tooltip(view, gappy)
        for name in _LEGENDS:
            _name_legend(encoding.get(name, {}))
        for param in view.get("params", ()):
            _name_options(param.get("bind"))
        if not in_given_order:
            _grey_first(encoding.get("color", {}), tables)


def _views(spec: Spec) -> Iterator[Spec]:
    yield spec
    for kind in ("layer", "vconcat", "hconcat", "concat"):
        for view in spec.get(kind, ()):
            yield from _views(view)
    if "spec" in spec:
        yield from _views(spec["spec"])


def _fill_tooltip(view: Spec, gappy: set[str]) -> None:
    """Give each line a heading, and the word "none" where its column has no value."""
    lines = view.get("encoding", {}).get("tooltip")
    for line in lines if isinstance(lines, list) else ():
        name = line.get("field")
        if not isinstance(name, str) or "aggregate" in line:
            continue
        line.setdefault("title", heading(name))
        if name in gappy:
            value = f"datum[{json.dumps(name)}]"
            shown = (
                f"format({value}, {json.dumps(line.pop('format'))})" if "format" in line else value
            )
            step = {"calculate": f"isValid({value}) ? {shown} : 'none'", "as": f"{name}_shown"}
            view.setdefault("transform", []).append(step)
            line.update(field=step["as"], type="nominal")


def _name_legend(channel: Spec) -> None:
    """Plain names, on as many lines as they need."""
    if channel.get("type") != "nominal" or channel.get("legend", {}) is None:
        return
    known = "".join(
        f"datum.label == '{name}' ? '{words}' : " for name, words in PLAIN_NAMES.items()
    )
    name = f"({known}replace('' + datum.label, regexp('_', 'g'), ' '))"
    line = rf"regexp('(.{{1,{_LEGEND_WIDTH}}})( +|$)', 'g')"
    lines = rf"split(trim(replace({name}, {line}, '$1\n')), '\n')"
    channel.setdefault("legend", {}).setdefault("labelExpr", lines)


def _name_options(control: Any) -> None:
    if isinstance(control, dict) and control.get("input") == "select":
        control.setdefault("labels", [plain_name(str(option)) for option in control["options"]])


def _grey_first(colour: Spec, tables: list[list[Spec]]) -> None:
    """Vega draws rows in order, so the last is on top, and wins the tooltip."""
    scale, name = colour.get("scale") or {}, colour.get("field", "")
    if not all(isinstance(scale.get(part), list) for part in ("domain", "range")):
        return
    shades = zip(scale["domain"], scale["range"], strict=False)
    greys = [value for value, shade in shades if shade == GREY]
    for rows in tables if greys else ():
        rows.sort(key=lambda row: row.get(name) not in greys)
