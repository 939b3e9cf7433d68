"""`fairnb build`, `run`, `sweep` and `init`."""

from pathlib import Path

import click

from fairnb.messages import InputError, notice
from fairnb.publish.cli.audit import EXIT_STATUS
from fairnb.publish.cli.options import FOLDER, chosen_values, preset_option, values_option
from fairnb.publish.errors import RunError

Pairs = tuple[tuple[str, str], ...]
student_option = click.option("--student", is_flag=True, help="Leave the solutions out.")


@click.command()
@preset_option
@values_option
@student_option
@click.option("--out", type=FOLDER, default="_build", help="The site goes to OUT/html [_build].")
def build(preset: str | None, pairs: Pairs, student: bool, out: Path) -> None:
    """Execute the chapters and build the site."""
    from fairnb.publish.site import build_site

    front = build_site(out, chosen_values(preset, pairs), student)
    click.echo(f"The book is at {front}")


@click.command()
@click.argument("notebook")
@preset_option
@values_option
@click.option("--out", type=FOLDER, required=True, help="The result folder.")
def run(notebook: str, preset: str | None, pairs: Pairs, out: Path) -> None:
    """Execute one chapter into a result folder.

    NOTEBOOK is a chapter's name (03_obs_ibs), its number (03) or a path.
    """
    from fairnb.parameters import checks
    from fairnb.publish import jobs

    job = jobs.plan(notebook, chosen_values(preset, pairs))
    # A preset speaks to all chapters, so only what the user typed deserves a notice.
    if ignored := set(job.ignored) & set(dict(pairs)):
        notice(checks.ignored_notice(job.name, ignored))
    manifest = jobs.run(job, out)
    click.echo(f"The report is at {out / 'report.html'}")
    if verdict := manifest.get("verdict"):
        click.echo(f"The verdict is: {verdict}")
        click.get_current_context().exit(EXIT_STATUS[verdict])


@click.command()
@click.argument("grid", metavar="GRID.yml", type=click.Path(path_type=Path))
@click.option("--out", type=FOLDER, help="The sweep's folder. Needed except with --dry-run.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Run N cells at a time, here.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@click.option("--job", metavar="INDEX", type=int, help="Run only this cell, counting from 0.")
@click.option("--dry-run", is_flag=True, help="Check and list the cells, and run nothing.")
@click.option("--record", type=FOLDER, help="Copy what may be published to DIRECTORY/GRID/CELL.")
def sweep(
    grid: Path,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    job: int | None,
    dry_run: bool,
    record: Path | None,
) -> None:
    """Execute a chapter for each cell of a grid, and join the results.

    Cells that are finished, and whose inputs are unchanged, are skipped.
    """
    from fairnb.publish.sweep.grid import plan_cells, read_grid
    from fairnb.publish.sweep.running import run_sweep

    if sum(option is not None for option in (jobs, scheduler, job)) > 1:
        raise InputError("Give only one of --jobs, --scheduler and --job.")
    if scheduler == "":
        raise InputError("--scheduler is empty. Give an address, such as tcp://10.0.0.5:8786.")
    cells = plan_cells(read_grid(grid))
    if job is not None and not 0 <= job < len(cells):
        raise InputError(f"There is no job {job}. {grid} has jobs 0 to {len(cells) - 1}.")

    if dry_run:
        for index in range(len(cells)) if job is None else [job]:
            state = cells[index].state(out) if out else "to run"
            click.echo(f"{index:>4}  {state:<8}  {cells[index].name}")
        click.echo(f"{cells[0].job.name}: the parameters of all {len(cells)} cell(s) are valid.")
        return
    if out is None:
        raise InputError("Name a folder for the results with --out.")
    recorded = record / grid.stem if record else None
    if recorded and recorded.resolve() == out.resolve():
        raise InputError(f"--out and --record both lead to {out}. Give each a folder of its own.")

    errors = run_sweep(grid.stem, cells, out, recorded, job, jobs or 1, scheduler)
    if job is None:
        click.echo(f"The reports are listed at {out / 'index.html'}")
    elif not errors:
        click.echo(f"The report is at {out / cells[job].name / 'report.html'}")
    if errors:
        raise RunError(
            f"{len(errors)} of {len(cells)} cell(s) failed: {', '.join(errors)}. "
            "The same command runs them again."
        )


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@student_option
def init(folder: Path, student: bool) -> None:
    """Write an editable copy of the book to DIR."""
    from fairnb.publish.copies import copy_book

    copy_book(folder, student)
    click.echo(f"The book is in {folder}. There, run `jupyter lab` or `fairnb build`.")
    if student:
        click.echo("Hand out the whole folder. Its README.md tells students how to set it up.")
