"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

FOLDER = click.Path(file_okay=False, path_type=Path)

preset_option = click.option(
    "--preset", metavar="NAME", help="smoke, quick (the default), full, or a YAML file of values."
)
values_option = click.option(
    "-p",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter, over the preset. May be repeated.",
)


def chosen_values(preset: str | None, pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A preset's values with `-p` on top. The latter stay text until their type is known."""
    from fairnb.publish import book

    return book.preset(preset or "quick") | dict(pairs)
