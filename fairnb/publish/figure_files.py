"""A chart as a file for a paper, with the numbers that it shows."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.charts.theme import Chart, specification
from fairnb.messages import InputError, nearest
from fairnb.staging import staged
from fairnb.tables import write_csv

MENU = {"name", "options"}  # what a parameter is bound to, if it is a menu
LAYOUT_COLUMNS = ["row", "slot", "spoken"]  # what a dot plot adds to place and voice its rows


def save_chart(chart: Chart | Mapping[str, Any], path: str | Path, **choices: Any) -> None:
    """Write a chart to an .svg, .pdf or .png file, and its data to a .data.csv beside it.

    A menu shows its first choice, unless `choices` names another, as in `measure="IBS"`. The
    data has the rows of every choice.
    """
    import vl_convert

    path = Path(path).expanduser()
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("svg", "pdf", "png"):
        raise InputError(f"Cannot save {path.name!r}. End its name in .svg, .pdf or .png.")
    if not isinstance(chart, Mapping) and not hasattr(chart, "save"):
        raise InputError(f"There is no chart to save as {path.name}, but a {type(chart).__name__}.")
    spec = copy.deepcopy(dict(chart)) if isinstance(chart, Mapping) else specification(chart)
    _choose(spec, choices)

    draw = getattr(vl_convert, f"vegalite_to_{kind}")
    image = draw(spec, allowed_base_urls=[], **({"scale": 3} if kind == "png" else {}))
    try:
        with staged(path.parent) as draft:
            (draft / path.name).write_bytes(image.encode() if isinstance(image, str) else image)
            write_csv(chart_data(spec), draft / f"{path.stem}.data.csv")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another.") from None


def chart_data(spec: Mapping[str, Any]) -> pd.DataFrame:
    """The rows behind a chart. If it has several tables, `table` numbers them."""
    tables = [pd.DataFrame(rows) for rows in spec.get("datasets", {}).values()]
    tables = [table for table in tables if table.size > 1]  # a single number is a reference line
    tables = [t.drop(columns=LAYOUT_COLUMNS, errors="ignore") if "slot" in t else t for t in tables]
    tables.sort(key=lambda table: -len(table.columns))
    if len(tables) > 1:
        tables = [table.assign(table=number) for number, table in enumerate(tables, start=1)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _choose(spec: dict[str, Any], choices: Mapping[str, Any]) -> None:
    """Set the chart's menus. A file has none, so its subtitle says what was chosen."""
    bound = [p for p in spec.get("params", []) if "value" in p and isinstance(p.get("bind"), dict)]
    menus = {p["name"].removeprefix("chosen_"): p for p in bound if p["bind"].keys() >= MENU}
    for name, value in choices.items():
        if name not in menus:
            hint = nearest(name, menus) if menus else "It has none."
            raise InputError(f"The chart has no menu {name!r}. {hint}")
        if value not in (options := menus[name]["bind"]["options"]):
            raise InputError(f"The menu {name} has no choice {value!r}. {nearest(value, options)}")
        menus[name]["value"] = value
    title = spec.get("title", "")
    title = title if isinstance(title, dict) else {"text": title}
    subtitle = title.get("subtitle", [])
    if menus and not isinstance(subtitle, dict):
        lines = [subtitle] if isinstance(subtitle, str) else subtitle
        chosen = [f"{menu['bind']['name'].strip()}: {menu['value']}" for menu in menus.values()]
        spec["title"] = title | {"subtitle": [*lines, *chosen]}
