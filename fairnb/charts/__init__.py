"""What a page shows: Altair charts, computed prose, and the ipywidgets explorers.

Import a chapter's figures from their module, as in `from fairnb.charts import shift`.
"""

from fairnb.charts.prose import (
    estimate,
    listing,
    number,
    prompt,
    quote,
    say,
    side_by_side,
    table,
    text,
    two_lists,
)
from fairnb.charts.theme import GREY, PALETTE, WIDTH, choice, colours, finish, intervals, nothing

__all__ = [
    "GREY",
    "PALETTE",
    "WIDTH",
    "choice",
    "colours",
    "estimate",
    "finish",
    "intervals",
    "listing",
    "nothing",
    "number",
    "prompt",
    "quote",
    "say",
    "side_by_side",
    "table",
    "text",
    "two_lists",
]
