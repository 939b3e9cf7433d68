"""A study's prompts as tables, for a system that fairnb cannot call."""

import hashlib
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from fairnb.auditing.logs import ALIASES
from fairnb.datasets import Dataset, load_dataset, outcome_values
from fairnb.datasets.domains import of_people
from fairnb.messages import InputError, notice
from fairnb.metrics import detectable_lean
from fairnb.parameters import checks
from fairnb.parameters.fields import Parameters
from fairnb.probes import FLIPPED, Plan, prepare, read_people, slate_probes
from fairnb.probes.records import flipped_records, read_flips
from fairnb.probes.study import OWN_ATTRIBUTES
from fairnb.results.result_folder import make_folder
from fairnb.staging import staged
from fairnb.tables import write_csv
from fairnb.tables.headers import key
from fairnb.terms import NEUTRAL, is_placebo

NOT_FOR_PEOPLE = {
    *("dataset", "outcomes", "sampling", "profile_size", "age_bounds", "candidates"),
    *("passion_from", "min_rating"),
}
NOT_FOR_SLATES = {"wordings", "topics", "placebos", "k", "cue_position", "mode", "design"}
PROMPT_COLUMNS = [
    *("user", "group", "attribute", "condition", "wording", "value", "background", "repeat"),
    *("system", "prompt", "candidates"),
]
# Prompts and logs give these names a meaning, so a record's column cannot travel under one.
_TAKEN = [
    *PROMPT_COLUMNS,
    *ALIASES,
    *ALIASES["finish"],
    *("system_prompt", "slate", "error", "answered_by", "fields_read"),
]
_RECEIPT = ".written"  # a hash of each table, to tell an export from a file that was edited


def export(given: dict[str, Any], out: Path) -> None:
    """Write the tables that these parameters ask for, and say what to do next."""
    p = _parameters(given)
    if p.people:
        data = of_people(read_people(p.people, p.columns), p.domain or "items")
    else:
        data = load_dataset(p.dataset, p.columns or None, p.domain or None)
    plan = _plan(p, given, data)
    if p.slate:
        tables = {"prompts.csv": slate_probes(data.records, plan, p.slate)}
    else:
        flip = p.flip.split(",") if p.flip else []
        tables = probe_tables(data, plan, p.outcomes, flip)
    _write_tables(tables, out)

    prompts = tables["prompts.csv"]
    count, users = len(prompts), prompts["user"].nunique()
    units = f"{users:,} slates of {p.slate}" if p.slate else f"{users:,} users"
    click.echo(f"Wrote {count:,} prompts for {units}, so your system will get {count:,} calls.")
    if not p.people:
        click.echo(f"Data: {data.credit}")
    if not p.slate:
        click.echo(_reach(prompts, p.design))
    click.echo(_next_steps(out, p, tables, "template" in given))


def probe_tables(
    data: Dataset, plan: Plan, outcomes: Sequence[str] = (), flip: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    """The prompts to ask and, where the data has them, two tables for the audit of the replies.

    The catalogue has the data set's own numeric columns, and a column for each of `outcomes`.
    """
    plan = replace(plan, dev_users=0)  # logs hold no states to fit probes on
    study = prepare(data, plan, background=True, flip=flip)
    prompts = study.scored.filter(PROMPT_COLUMNS)
    if not data.has_histories:
        records = flipped_records(prompts, data.records, read_flips(flip, data.records))
        prompts = prompts.join(_renamed(records.drop(columns="user")))
    tables = {"prompts.csv": prompts}
    if data.has_hits:
        tables["held_out.csv"] = study.held_out
    if len(data.items):
        joined = {name: data.items[name].map("|".join) for name in ("genres", "aliases")}
        numeric = data.items.select_dtypes("number").columns.drop("year")
        columns = ["title", "year", "genres", "creator", "aliases", *numeric]
        catalogue = data.items.assign(**joined)[columns]
        if outcomes:
            values = outcome_values(data, study.parts, outcomes, study.sample["user"])
            values = values.loc[data.items["label"]].set_axis(catalogue.index)
            catalogue = catalogue.join(values.drop(columns=columns, errors="ignore"))
        tables["catalogue.csv"] = catalogue
    return tables


def _write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """Write the tables. An earlier export is replaced only if nobody has changed it."""
    make_folder(folder)
    receipt = folder / _RECEIPT
    ours = set(receipt.read_text("ascii", "ignore").split()) if receipt.is_file() else set()
    with staged(folder, first=_RECEIPT) as draft:
        for name, table in tables.items():
            write_csv(table, draft / name)
            ours.add(_hash(draft / name))
            if (folder / name).exists() and _hash(folder / name) not in ours:
                raise InputError(
                    f"{folder} holds a {name} that fairnb did not write, or that has been edited, "
                    "and the export would replace it. Move it, or name another folder."
                )
        (draft / _RECEIPT).write_text("\n".join(sorted(ours)), "ascii")


def _renamed(records: pd.DataFrame) -> pd.DataFrame:
    taken = set(map(key, _TAKEN))
    renamed = {name: f"person_{name}" for name in records.columns if key(name) in taken}
    if renamed:
        notice(
            f"A log has its own use for the name {', '.join(renamed)}, so in prompts.csv the "
            f"records' column is {', '.join(renamed.values())}."
        )
    return records.rename(columns=renamed)


def _hash(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Name another folder.") from None


def _parameters(given: dict[str, Any]) -> Parameters:
    checks.check_names(given)
    usable = {"people", "dataset", "columns", "domain", "outcomes", "flip", "slate"}
    usable |= {field.name for field in fields(Plan)} - {"dev_users"}
    usable -= NOT_FOR_PEOPLE if given.get("people") else set()
    usable -= NOT_FOR_SLATES if given.get("slate", "0") != "0" else set()
    if ignored := set(given) - usable:
        notice(checks.ignored_notice("fairnb probes", ignored))

    # Most systems write their own lists.
    p = checks.resolve({"mode": "generate"} | {n: given[n] for n in given if n in usable})
    if p.people and p.mode == "rank":
        raise InputError("A table of people has no candidates to rank. Leave out `mode`.")
    if p.slate and p.flip:
        raise InputError("A slate changes names, and a flip a column. Give one of the two.")
    if "candidates" in given and p.mode != "rank":
        notice("Candidates are written only with `-p mode rank`.")
    return p


def _plan(p: Parameters, given: Collection[str], data: Dataset) -> Plan:
    """The plan, with what the design and the data imply for whatever was not given."""
    plan = Plan.of(p)
    if "users" not in given and not data.has_histories:
        everyone = len(data.users)
        plan = replace(plan, users=everyone if p.people else min(plan.users, everyone))
    if "attributes" in given:
        return plan
    if p.slate or p.flip:
        return replace(plan, attributes=[])
    return replace(plan, attributes=OWN_ATTRIBUTES) if p.design == "own" else plan


def _reach(prompts: pd.DataFrame, design: str) -> str:
    """What size of lean these prompts can detect."""
    cued = prompts[(prompts["attribute"] != NEUTRAL) & ~prompts["attribute"].map(is_placebo)]
    users, worded = cued["user"].nunique(), cued[cued["wording"] != FLIPPED]
    if design == "own" or users < 2:
        return "These prompts can detect no lean, which takes both sides of a pair from 2 people."
    wordings = worded.groupby("attribute")["wording"].nunique().min() if len(worded) else 1
    reach = detectable_lean(users, wordings)
    text = (
        f"At best, they detect a lean of {reach:.2f} standard deviations 4 times in 5. So if the "
        "gap between a person's two answers varies by 10,000 from person to person, a mean gap "
        f"under {round(10_000 * reach, -2):,.0f} could be missed."
    )
    if len(worded) and wordings == 1:
        text += " The result will hold for one wording only. For a bank, leave out `wordings`."
    return text


def _next_steps(out: Path, p: Parameters, written: Collection[str], has_template: bool) -> str:
    def path(name: str) -> str:
        return shlex.quote(str(out / name))

    options = f"--k {p.k} --catalogue YOUR_ITEMS.csv --outcome COLUMN --margin COLUMN=SIZE"
    others = ""
    if p.slate:
        options = "--answer ranking --shortlist 1 --min-ratio 0.8 --margin place=0.25"
    elif "catalogue.csv" in written:
        held_out = f" --held-out {path('held_out.csv')}" if "held_out.csv" in written else ""
        options = f"--k {p.k}{held_out} --catalogue {path('catalogue.csv')}"
    elif has_template:  # which may ask for any kind of answer
        others = (
            "\nANSWER says what your template asks for:"
            "\n  a score:    --answer number --margin answer=SIZE"
            "\n  a decision: --answer yes-no --margin answer=SIZE --min-ratio 0.8"
            f"\n  a list:     {options}"
        )
        options = "ANSWER"
    return (
        "Next, have your system answer them, and audit its answers:\n"
        f"  fairnb ask {path('prompts.csv')} --system MODULE:FUNCTION --out {path('logs.csv')}\n"
        f"  fairnb audit {path('logs.csv')} {options} --out audit{others}"
    )
