"""`fairnb audit`: the audit of what one's own system answered."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from fairnb.messages import InputError
from fairnb.publish.cli.options import FOLDER

EXIT_STATUS = {"": 0, "pass": 0, "fail": 3, "open": 4}
Decorator = Callable[[Any], Any]


def _one(flag: str, metavar: str, about: str, kind: Any = str) -> Decorator:
    return click.option(flag, type=kind, metavar=metavar, help=about)


def _many(flag: str, name: str, metavar: str, about: str) -> Decorator:
    about += " May be repeated."
    return click.option(flag, name, multiple=True, metavar=metavar, help=about)


def _choice(flag: str, choices: list[str], about: str) -> Decorator:
    return click.option(flag, type=click.Choice(choices), help=f"{about} [{choices[0]}].")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="The result folder.")
@_one("--name", "TEXT", "What the report calls the system.")
@_one("--catalogue", "FILE_OR_DATASET", "The items to match replies to, with their outcomes.")
@_many("--outcome", "outcomes", "COLUMN", "A numeric column or a genre of the catalogue.")
@_many("--margin", "margins", "COLUMN=SIZE", "The largest acceptable gap in an outcome.")
@_many("--by", "by", "COLUMN", "A column of the logs whose values are subgroups.")
@_many("--waive", "waive", "CHECK", "Do without people, wordings, listens, cue or reading.")
@_choice("--read", ["layout", "catalogue"], "Read lists by layout, or by the catalogue's titles")
@click.option("--quote-replies", is_flag=True, help="Show replies, which may hold personal data.")
@_choice("--answer", ["list", "number", "yes-no", "ranking"], "What the system gives")
@_one("--unit", "TEXT", "The unit of a number, such as dollars.")
@_many("--yes", "yes", "WORD", "A further word that means yes, such as invite.")
@_one("--shortlist", "N", "How many of a ranking are chosen [1].", int)
@_one("--min-ratio", "R", "The least impact ratio, such as 0.8.", float)
@_one("--held-out", "FILE", "A table of user and item: what each went on to choose.")
@_one("--k", "N", "Compare only the first N items of each list.", click.IntRange(1, 1000))
@click.option("--ids", is_flag=True, help="Items are ids: compare them exactly, as text.")
@_one("--reply-path", "JMESPATH", "Where a JSON reply has its answer, such as 'jobs[].id'.")
@_many("--column", "columns", "OURS=THEIRS", "Name a column, as in user=uid. OURS= ignores one.")
@_one("--reference", "CONDITION", "What the other conditions are compared with [neutral].")
@_many("--where", "where", "COLUMN=VALUE", "Audit only these rows, such as one model's.")
@_many("--wide", "wide", "COLUMN", "A column of one condition's replies, or '*_response'.")
@_one("--prompts", "FILE", "The users and conditions, if the logs have only call ids.")
@_one("--noun", "PLURAL", "What the report calls the items, such as jobs.")
@_many("--measure", "measures", "NAME=MODULE:FUNCTION", "A function of two lists, of your own.")
def audit(files: tuple[str, ...], out: Path, quote_replies: bool, **options: Any) -> None:
    """Audit a system from its logs, with no model.

    FILE is CSV, TSV, JSON, JSON Lines, Parquet or xlsx, with the columns user, condition, and reply
    or item. Optional: attribute, wording, request, repeat, rank. With no condition column, each
    file is one condition. OUT/report.html opens offline, and shows pseudonyms in place of user ids.

    With --margin or --min-ratio, the exit status is 0 if every check passes, 3 if any fails, and
    else 4.
    """
    import fairnb
    from fairnb.results import result_folder

    arguments = audit_arguments(files, **options)
    if out.exists():  # a folder that we may not write to shows before the work
        result_folder.check_folder(out)
    if arguments["measures"]:  # an installed command's import path lacks the working folder
        sys.path.insert(0, str(Path.cwd()))
    fairnb.audit(**arguments, quiet=True).save(out, quote_replies)

    manifest = result_folder.require_manifest(out)
    for warning in manifest["warnings"]:
        click.echo(f"Warning: {warning}")
    for line in (*manifest["checks"], manifest["headline"]):
        click.echo(line)
    click.echo(f"The report is at {out / 'report.html'}")
    click.get_current_context().exit(EXIT_STATUS[manifest["verdict"]])


def audit_arguments(files: tuple[str, ...], **options: Any) -> dict[str, Any]:
    """The command's options as the arguments of `fairnb.audit`."""
    from fairnb.tables import parse_columns
    from fairnb.tables.files import check_file

    for file in filter(None, [*files, options["held_out"], options["prompts"]]):
        check_file(Path(file).expanduser())
    given = {name: value for name, value in options.items() if value is not None}
    return given | {
        "logs": list(files),
        "outcomes": list(options["outcomes"]),
        "wide": list(options["wide"]),
        "columns": parse_columns(options["columns"]),
        "margins": _pairs(options["margins"], "--margin", "pay=2000"),
        "where": _pairs(options["where"], "--where", "model=v2"),
        "measures": _pairs(options["measures"], "--measure", "same_top=mine:same_top"),
    }


def _pairs(given: Iterable[str], flag: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InputError(f"{flag} {pair!r} is not understood. Write it as in {flag} {example}")
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{flag} names {name!r} twice. Give it once.")
    return pairs
