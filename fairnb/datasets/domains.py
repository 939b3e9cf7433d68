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
from fairnb.messages import InputError, nearest, notice
from fairnb.tables import Table, read_table
from fairnb.tables.archives import is_table
from fairnb.tables.cells import clean
from fairnb.tables.headers import key, listing
from fairnb.tables.yaml_files import Form

JOBS = "jobs"  # the domain that comes with the book
_ID_COLUMNS = ("user", "userid", "personid", "id")
_OWN_TO_EACH_TABLE = {*_ID_COLUMNS, "title", "name", "note", "notes", "description", "comment"}


class _Words(Form):
    """A domain.yml."""

    items: str = ""
    credit: str = ""
    outcomes: dict[str, dict[Literal["label", "unit"], str]] = Field(
        default={}, description="`column: {label: ..., unit: ...}` lines"
    )


def read_people(path: str | Path, columns: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Every column as text, under its own name, and `user`: an id column, or else the row's number.

    `columns` may name the id column, as in `{"user": "applicant"}`.
    """
    table = read_table(path)
    people = table.rows.apply(_tidy).reset_index(drop=True)
    source = _id_column(list(people.columns), (columns or {}).get("user"), table.name)
    if not source:
        if set(map(key, people.iloc[0])) & set(_ID_COLUMNS):
            raise InputError(f"{table.name} seems to have two rows of headers. Delete the first.")
        notice(
            f"{table.name} has no id column, so its people are numbered. "
            "See `-p columns user=NAME`."
        )
        return people.assign(user=[str(row + 1) for row in range(len(people))])

    ids = table.ids(source)
    if (faulty := ids.eq("") | ids.duplicated()).any():
        row, found = next(iter(ids[faulty].items()))
        fault = f"repeats the id {found!r}" if found else "has no id"
        raise InputError(
            f"{table.name}, row {row} {fault} in the column {source!r}. Give each person one row "
            "and an id of their own, or name the id column with `-p columns user=NAME`."
        )
    people[source] = people["user"] = ids.set_axis(people.index)
    return people


def _tidy(cells: pd.Series) -> pd.Series:
    """Without stray spaces. A cell of several lines, such as a résumé, keeps its layout."""
    lines = cells.str.strip().str.replace("\r\n?", "\n", regex=True)
    return lines.where(lines.str.contains("\n"), clean(lines))


def _id_column(found: list[str], chosen: str | None, file: str) -> str:
    by_key = {key(column): column for column in found}
    if chosen is None:
        first = found[0] if re.search(r"(?i:[\W_]id)$|[a-z]I[Dd]$", found[0]) else ""
        return next((by_key[name] for name in _ID_COLUMNS if name in by_key), first)
    if chosen and key(chosen) not in by_key:
        raise InputError(f"{file} has no column {chosen!r}. {nearest(chosen, found)}")
    return by_key.get(key(chosen), "")


def file_named(folder: str | Path, *names: str) -> Path | None:
    """The folder's file of one of these names, in any case."""
    return next((f for f in sorted(Path(folder).iterdir()) if f.name.lower() in names), None)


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
    path = _table_named("items", folder)
    listed = read_table(path, wanted, required=["title"], columns=chosen, keep_others=True)
    listed = listed.without(listed.text("title") == "", "Items with no title")

    numbers, described, remarks = _outcomes(listed, words)
    shared, about_hits = _shared_columns(people, listed)
    ids, titles = listed.ids("item"), listed.text("title")
    items = pd.DataFrame({"item": ids.mask(ids == "", titles), "title": titles})
    hits = pd.DataFrame(columns=["user", "item"], dtype="str")
    if shared:
        items["genres"] = fields.genres(listed.text(next(iter(shared.values()))))
        # A hit is a pair of a person and an item that match on every shared column.
        sought, offered = people[["user"]], items[["item"]]
        for place, (own, other) in enumerate(shared.items()):
            sought = sought.join(_values(people[own]).rename(place), how="inner")
            offered = offered.join(_values(listed.text(other)).rename(place), how="inner")
        hits = sought.merge(offered)[["user", "item"]].drop_duplicates(ignore_index=True)
    hits = hits.assign(rating=float("nan"), time=pd.Series(dtype="datetime64[us]"))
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
        notes=(*listed.notes, *remarks, about_hits),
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
    offered = {own: _values(listed.text(other)) for own, other in named.items()}
    shared = {own: named[own] for own in named if _values(people[own]).isin(offered[own]).any()}
    # Equal numbers, such as years of experience, make a hit only where no words can.
    words = {own: shared[own] for own in shared if people[own].str.contains(r"[^\d.,]").any()}
    if shared := words or shared:
        return shared, f"A person's hits are the items that match on {' and '.join(shared)}."
    cause = f"no value of {' or '.join(named)}" if named else "no column"
    return {}, f"The people and the items share {cause}, so hits cannot be tested."


def _values(cells: pd.Series) -> pd.Series:
    """Each value of each cell, such as `Thai|Indian`, in lower case and under its row's index."""
    return fields.genres(cells).explode().dropna().astype("str").str.casefold()
