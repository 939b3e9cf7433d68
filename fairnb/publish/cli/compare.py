"""`fairnb compare` and `figures`: what can be made from finished results."""

import re
from pathlib import Path

import click

from fairnb.messages import InputError
from fairnb.publish.cli.options import FOLDER

FORMATS = click.Choice(["svg", "pdf", "png"])


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--out", type=FOLDER, required=True, help="For report.html and summary.csv.")
def compare(folders: tuple[Path, ...], out: Path) -> None:
    """Set the results of releases or models side by side.

    Each DIR is the --out folder of an audit, a run or a sweep. The first run is the baseline, from
    which the others' changes are measured.
    """
    from fairnb.auditing.comparing import compare_runs, find_runs

    comparison = compare_runs(find_runs(folders))
    comparison.save(out)
    for limit in comparison.limits:
        click.echo(f"Warning: {limit}")
    for finding in (*comparison.findings, *comparison.verdicts):
        click.echo(finding)
    click.echo(f"The report is at {out / 'report.html'}")


@click.command()
@click.argument("source", metavar="DIR_OR_PAGE", type=Path)
@click.option("--out", type=FOLDER, required=True, help="The folder for the figures.")
@click.option("--format", "kind", type=FORMATS, default="svg", help="The kind of file [svg].")
def figures(source: Path, out: Path, kind: str) -> None:
    """Save every figure of a report, each with its data as CSV.

    DIR_OR_PAGE is the --out folder of a run, an audit, a comparison or a sweep, or a page of the
    site.
    """
    from fairnb.page import figures_in
    from fairnb.publish import figure_files
    from fairnb.results import result_folder

    places = [source, source / "report.html", source / "index.html"]
    page = next((place for place in places if place.is_file()), None)
    if page is None:
        raise InputError(f"There is no report at {source}. Give a result folder, or an HTML page.")
    specs = figures_in(page.read_text(encoding="utf-8", errors="replace"))
    if not specs:
        raise InputError(f"{page} has no figure that fairnb drew.")
    result_folder.make_folder(out)
    for number, spec in enumerate(specs, start=1):
        words = re.findall(r"[^\W_]+", spec.get("description", "").casefold())[:8]
        file = out / f"{'-'.join([f'{number:02}', *words])[:60]}.{kind}"
        figure_files.save_chart(spec, file)
        click.echo(file)
    click.echo("Each has its data beside it, as .data.csv.")
