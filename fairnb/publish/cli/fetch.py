"""`fairnb fetch`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from fairnb.messages import InputError
from fairnb.publish.cli.options import chosen_values, preset_option, values_option

DOWNLOADS = ("model", "revision", "endpoint", "dataset", "columns", "domain", "catalogue")


@click.command()
@click.argument("grid", metavar="[GRID.yml]", required=False, type=click.Path(path_type=Path))
@preset_option
@values_option
def fetch(grid: Path | None, preset: str | None, pairs: tuple[tuple[str, str], ...]) -> None:
    """Download the models and data of a preset or grid, to run offline later."""
    from fairnb.datasets import load_dataset
    from fairnb.models import fetch_model, replay
    from fairnb.publish import book, jobs
    from fairnb.publish.sweep.grid import read_grid

    if grid and preset:
        raise InputError("Give a grid file or --preset, not both.")
    if grid:
        sweep = read_grid(grid)
        planned = [jobs.plan(sweep.notebook, c | dict(pairs)) for c in sweep.cells(DOWNLOADS)]
    else:
        planned = [jobs.plan(f, chosen_values(preset, pairs)) for f in book.chapters().values()]

    wanted: dict[str, Callable[[], object]] = {}
    for job in planned:
        p = job.parameters
        # With nothing set, only a chapter's controls can ask more than its shipped answers.
        is_shipped = (job.book / replay.FOLDER / f"{job.name}.parquet").exists() and not job.values
        replays = is_shipped and not any("widget" in book.tags(c) for c in job.notebook.cells)
        if "dataset" in p.model_fields_set:
            arguments = (p.dataset, p.columns or None, p.domain or None)
            wanted[f"data set {p.dataset}"] = partial(load_dataset, *arguments)
        if p.catalogue and not Path(p.catalogue).exists():
            wanted[f"data set {p.catalogue}"] = partial(load_dataset, p.catalogue)
        if "model" in p.model_fields_set and not p.endpoint and not replays:
            name = f"model {p.model} {p.revision}".strip()
            wanted[name] = partial(fetch_model, p.model, p.revision or None)

    # One gated model should not keep the rest from being downloaded.
    problems = []
    for name, download in wanted.items():
        try:
            download()
            click.echo(f"Ready: {name}")
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    if not wanted:
        click.echo("There is nothing to download.")
