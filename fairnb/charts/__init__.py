"""Charts, tables and sentences for any page. Only `say` and `interactive` need IPython."""

from fairnb.charts.beside import exposure_chart, findings_chart, gap_chart, lean_chart, size_chart
from fairnb.charts.controls import interactive
from fairnb.charts.findings import findings_table, headline, lean_sentence
from fairnb.charts.legible import GREY
from fairnb.charts.plots import dotplot, line_chart, rule
from fairnb.charts.prose import (
    estimate,
    estimates,
    listing,
    number,
    prompt,
    say,
    side_by_side,
    table,
    text,
    two_lists,
)
from fairnb.charts.theme import WIDTH, colours, finish, menu, nothing, specification, use_theme

__all__ = [
    "GREY",
    "WIDTH",
    "colours",
    "dotplot",
    "estimate",
    "estimates",
    "exposure_chart",
    "findings_chart",
    "findings_table",
    "finish",
    "gap_chart",
    "headline",
    "interactive",
    "lean_chart",
    "lean_sentence",
    "line_chart",
    "listing",
    "menu",
    "nothing",
    "number",
    "prompt",
    "rule",
    "say",
    "side_by_side",
    "size_chart",
    "specification",
    "table",
    "text",
    "two_lists",
    "use_theme",
]
