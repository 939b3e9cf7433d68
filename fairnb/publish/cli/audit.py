"""`fairnb probes` and `audit`: prompts for one's own system, and the audit of what it answered."""

import json
import shlex
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click

from fairnb.messages import notice
from fairnb.publish.cli.options import FOLDER, values_option


@click.command()
@values_option
@click.option("--out", type=FOLDER, required=True, help="The folder for the three tables.")
def probes(pairs: tuple[tuple[str, str], ...], out: Path) -> None:
    """Write prompts to run through your own system.

    OUT gets prompts.csv, held_out.csv and catalogue.csv. Add a column `reply` to the first, and
    give it to `fairnb audit`.

    \b
    Parameters: dataset, columns, domain, users, attributes, placebos, cues, k,
    sampling, profile_size, template, cue_position, design, age_bounds, repeats,
    seed, mode (rank adds each user's candidates) and candidates.
    """
    from fairnb.datasets import load_dataset
    from fairnb.probes import Plan
    from fairnb.probes.study import OWN_ATTRIBUTES
    from fairnb.publish import checks, exports

    given: dict[str, Any] = dict(pairs)
    checks.check_names(given)
    usable = {"dataset", "columns", "domain", *(f.name for f in fields(Plan))} - {"dev_users"}
    if ignored := set(given) - usable:
        notice(checks.ignored_notice("fairnb probes", ignored))
    # Most systems write their own lists, and the `own` design has attributes of its own.
    values: dict[str, Any] = {"mode": "generate", "candidates": Plan.candidates}
    if given.get("design") == "own":
        values["attributes"] = list(OWN_ATTRIBUTES)
    p = checks.resolve("probes", values | {name: given[name] for name in given if name in usable})
    if "candidates" in given and p.mode != "rank":
        notice("Candidates are written only with `-p mode rank`.")
    exports.check_target(out)

    data = load_dataset(p.dataset, p.columns or None, p.domain or None)
    tables = exports.probe_tables(data, Plan.of(p))
    exports.write_tables(tables, out)
    prompts, held_out, catalogue = (shlex.quote(str(out / name)) for name in tables)
    click.echo(
        f"Wrote {len(tables['prompts.csv']):,} prompts for {p.users:,} users. Data: {data.credit}\n"
        "Send each prompt to your system in a new conversation, put its answer in a new column "
        f"`reply`, and run\n  fairnb audit {prompts} --k {p.k} --held-out {held_out} "
        f"--catalogue {catalogue} --out audit"
    )


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="The result folder.")
@click.option(
    "--k",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Compare the first N items of each list. Without it, lists are compared whole.",
)
@click.option(
    "--column",
    "pairs",
    multiple=True,
    metavar="OURS=THEIRS",
    help="Name a column, as in user=uid. With nothing after =, leave it unread. May be repeated.",
)
@click.option(
    "--reference",
    default="neutral",
    metavar="CONDITION",
    help="The condition that the others are compared with [neutral].",
)
@click.option("--held-out", default="", metavar="FILE", help="A table of user and item.")
@click.option(
    "--catalogue", default="", metavar="FILE_OR_DATASET", help="The titles to match replies to."
)
def audit(
    files: tuple[str, ...],
    out: Path,
    k: int | None,
    pairs: tuple[str, ...],
    reference: str,
    held_out: str,
    catalogue: str,
) -> None:
    """Audit a system from its logs, with no model.

    FILE is CSV, TSV, JSON Lines, Parquet or xlsx, with the columns user, condition, and reply or
    item. Optional: attribute, request, repeat, rank. With no condition column, each file is one
    condition. OUT/report.html opens offline, and shows pseudonyms in place of user ids.
    """
    from fairnb.datasets import parse_columns
    from fairnb.publish import jobs, report
    from fairnb.replies.evidence import read_catalogue, read_held_out
    from fairnb.replies.logs import read_logs

    # The chapter reads these again. Here a fault shows at once, and leaves nothing in `out`.
    columns = parse_columns(pairs)
    logs = read_logs(files, columns, reference)
    if held_out:
        read_held_out(held_out, logs, columns)
    if catalogue:
        read_catalogue(catalogue)
    values: dict[str, Any] = {"logs": list(files), "columns": columns, "reference": logs.reference}
    values |= {"held_out": held_out, "catalogue": catalogue} | ({"k": k} if k else {})
    del logs  # the kernel needs the memory

    job = jobs.plan(report.AUDIT, values)
    notebook = json.loads(job.source)
    notebook["cells"] = [cell for cell in notebook["cells"] if not _teaches(cell)]
    jobs.run(replace(job, source=json.dumps(notebook)), out, label="audit")
    click.echo(f"The report is at {out / 'report.html'}")


def _teaches(cell: dict[str, Any]) -> bool:
    """The lesson is about the book's example, so an audit neither runs nor keeps it."""
    return bool({"lesson", "solution", "answer"} & set(cell["metadata"].get("tags", [])))
