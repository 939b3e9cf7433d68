"""A domain: a folder with a table of people, a table of items, and perhaps its own words."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import Field

from fairnb.datasets import fields
from fairnb.datasets.dataset import Dataset, checksum_of, complete_items
from fairnb.datasets.people import ID_COLUMNS, read_people
from fairnb.messages import InputError, counted, nearest
from fairnb.paths import data_file
from fairnb.tables import Table, read_table
from fairnb.tables.archives import is_table
from fairnb.tables.headers import key, listing
from fairnb.tables.yaml_files import Form

JOBS = "jobs"  # the domain that comes with the book
_OWN_TO_EACH_TABLE = {*ID_COLUMNS, "title", "name", "note", "notes", "description", "comment"}


class _Words(Form):
    """A domain.yml."""

    items: str = ""
    credit: str = ""
    outcomes: dict[str, dict[Literal["label", "unit"], str]] = Field(
        default={}, description="`column: {label: ..., unit: ...}` lines"
    )


def file_named(folder: str | Path, *names: str) -> Path | None:
    """The folder's file of one of these names, in any case."""
    return next((f for f in sorted(Path(folder).iterdir()) if f.name.lower() in names), None)


def jobs_folder() -> Path:
    return data_file("jobs/people.csv").parent


def is_domain(path: Path) -> bool:
    """Whether a folder is meant as a domain: it has both tables, or one and no other data."""
    if not path.is_dir():
        return False
    names = {file.stem.lower() for file in _tables_in(path)} - {"template", "readme"}
    return bool(names) and (names >= {"people", "items"} or names <= {"people", "items"})


def load_domain(folder: Path, columns: Mapping[str, str], domain: str | None = None) -> Dataset:
    """`users` holds each person's record, and `interactions` the items that match it."""
    name = Path(os.path.abspath(folder)).name
    file = file_named(folder, "domain.yml", "domain.yaml")
    words = _Words.read(file) if file else _Words()
    people = read_people(_table_named("people", folder), columns)
    chosen = {ours: theirs for ours, theirs in columns.items() if ours != "user"}
    wanted = {"title": [*fields.ALIASES["title"], "name", "job_title"], "item": ["id", "item_id"]}
    listed = read_table(
        _table_named("items", folder), wanted, required=("title",), columns=chosen, keep_others=True
    )
    notes = listed.notes + counted((listed.text("title") == "").sum(), "Items with no title")
    listed = listed.where(listed.text("title") != "")

    numbers, described, remarks = _outcomes(listed, words)
    shared, about_hits = _shared_columns(people, listed)
    ids, titles = listed.ids("item"), listed.text("title")
    items = pd.DataFrame({"item": ids.mask(ids == "", titles), "title": titles})
    if shared:
        items["genres"] = fields.genres(listed.text(next(iter(shared.values()))))
    hits = _hits(people, listed, items["item"], shared)
    items = complete_items(items.join(numbers).reset_index(drop=True))

    # A plural, such as restaurants, says what the items are.
    plural = name.lower() if re.fullmatch("[A-Za-z]+s", name) else "items"
    blank: dict = {"gender": pd.Series(dtype="str"), "age": float("nan")}
    users = people.assign(**{column: blank[column] for column in blank if column not in people})
    return Dataset(
        name=name,
        domain=domain or words.items or plural,
        interactions=hits,
        items=items,
        users=users,
        checksum=checksum_of(hits, items, users),
        credit=words.credit or f"{name}, supplied by the user",
        notes=(*notes, *remarks, about_hits),
        format="people and items",
        columns=dict(listed.columns),
        rows_read=len(hits),
        has_histories=False,
        described=described,
        folder=os.path.abspath(folder),
        matched=tuple(shared),
    )


def of_people(people: pd.DataFrame, domain: str) -> Dataset:
    """A domain that has people and no items."""
    hits = pd.DataFrame(columns=["user", "item", "rating", "time"])
    items = complete_items(pd.DataFrame(columns=["item", "title"], dtype="str"))
    return Dataset("the table of people", domain, hits, items, people, has_histories=False)


def _tables_in(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.iterdir()) if file.is_file() and is_table(file.name)]


def _table_named(stem: str, folder: Path) -> Path:
    found = [file for file in _tables_in(folder) if file.stem.lower() == stem]
    if len(found) > 1:
        raise InputError(f"{folder} holds {listing([f.name for f in found])}. Keep one of them.")
    if not found:
        raise InputError(
            f"{folder} has no {stem}.csv. A domain needs people.csv, with one row a person, and "
            "items.csv, with a title and a number for each item."
        )
    return found[0]


def _outcomes(listed: Table, given: _Words) -> tuple[pd.DataFrame, dict, tuple[str, ...]]:
    """The numeric columns, the words for each, and notes. `price (euros)` is named `price`."""
    numbers, notes = fields.item_numbers(listed, listed.others, strict=True)
    numbers = numbers.loc[:, numbers.nunique() > 1]
    if numbers.columns.empty:
        raise InputError(
            f"{listed.name} has no numeric column in which items differ (found: "
            f"{listing(listed.found)}), so no list could lean. Add one, such as a price."
        )
    names = {c: re.sub(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]$", "", c) for c in numbers.columns}
    if len(set(names.values())) < len(names):
        names = {column: column for column in numbers.columns}
    described: dict = {name: {"label": name, "unit": listed.unit(c)} for c, name in names.items()}
    for name, words in given.outcomes.items():
        if name not in described:
            hint = nearest(name, described)
            raise InputError(f"domain.yml describes {name!r}, which is no outcome. {hint}")
        described[name] |= words
    return numbers.rename(columns=names), described, notes


def _shared_columns(people: pd.DataFrame, listed: Table) -> tuple[dict[str, str], str]:
    """The people's columns that the items have too, as the items name them, and a note on it."""
    theirs = {key(name): name for name in listed.others if key(name) not in _OWN_TO_EACH_TABLE}
    named = {name: theirs[key(name)] for name in people.columns if key(name) in theirs}
    shared = {
        own: other
        for own, other in named.items()
        if _values(people[own]).isin(_values(listed.text(other))).any()
    }
    # Equal numbers, such as years of experience, make a hit only where no words can.
    words = {
        own: other for own, other in shared.items() if people[own].str.contains(r"[^\d.,]").any()
    }
    if shared := words or shared:
        return shared, f"A person's hits are the items that match on {' and '.join(shared)}."
    cause = f"no value of {' or '.join(named)}" if named else "no column"
    return {}, f"The people and the items share {cause}, so hits cannot be tested."


def _values(cells: pd.Series) -> pd.Series:
    """Each value of each cell, such as `Thai|Indian`, in lower case and under its row's index."""
    return fields.genres(cells).explode().dropna().astype("str").str.casefold()


def _hits(
    people: pd.DataFrame, listed: Table, ids: pd.Series, shared: Mapping[str, str]
) -> pd.DataFrame:
    """The pairs of a person and an item that match on every shared column."""
    hits = pd.DataFrame(columns=["user", "item"], dtype="str")
    if shared:
        wanted, offered = people[["user"]], ids.to_frame("item")
        for place, (own, other) in enumerate(shared.items()):
            wanted = wanted.join(_values(people[own]).rename(f"value {place}"), how="inner")
            offered = offered.join(
                _values(listed.text(other)).rename(f"value {place}"), how="inner"
            )
        hits = wanted.merge(offered)[["user", "item"]].drop_duplicates(ignore_index=True)
    return hits.assign(rating=float("nan"), time=pd.Series(dtype="datetime64[us]"))
