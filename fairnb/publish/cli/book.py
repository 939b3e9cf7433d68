"""`fairnb build`, `run` and `init`."""

from pathlib import Path

import click

from fairnb.messages import notice
from fairnb.publish.cli.audit import EXIT_STATUS
from fairnb.publish.cli.options import (
    FOLDER,
    chosen_values,
    preset_option,
    student_option,
    values_option,
)

Pairs = tuple[tuple[str, str], ...]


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
@click.argument("folder", metavar="DIR", type=FOLDER)
@student_option
def init(folder: Path, student: bool) -> None:
    """Write an editable copy of the book to DIR."""
    from fairnb.publish.copies import copy_book

    copy_book(folder, student)
    click.echo(f"The book is in {folder}. There, run `jupyter lab` or `fairnb build`.")
    if student:
        click.echo("Hand out the whole folder. Its README.md tells students how to set it up.")
