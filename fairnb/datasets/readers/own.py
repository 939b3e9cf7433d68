"""Anyone's table with a user and a title in each row, or a folder of one table a person."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fairnb.datasets import fields
from fairnb.datasets.dataset import Raw
from fairnb.datasets.readers import exports
from fairnb.datasets.titles import Title, article_first, title_columns, without_year
from fairnb.messages import InputError, counted
from fairnb.tables import Table, read_table
from fairnb.tables.archives import is_table
from fairnb.tables.headers import MissingColumn, listing

_OF_ITEMS = ("title", "year", "genres", "creator")
_TITLE_CHARACTERS = 1000
_SPREADSHEET_ERROR = r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!)"


def read(path: Path, columns: Mapping[str, str], domain: str | None, person: str = "") -> Raw:
    """A table's histories. With `user=` in `columns`, they are `person`'s, or the file's name's."""
    if beside := titles_beside(path):
        listed = _read_titles(beside, columns)
        whole = _read_rows(path, {**columns, **dict.fromkeys(_OF_ITEMS, "")}, person, "item")
        table = _usable_rows(whole, columns)
        table = table.noting(f"Titles are from {listed.name}.", *fields.skipped(listed))
    else:
        whole = exports.find_titles(_read_rows(path, columns, person), columns)
        table = listed = exports.join_episodes(_usable_rows(exports.split_lists(whole), columns))

    domain = domain or fields.domain_of(listed)
    items, interactions = _items(listed, domain), fields.events(table)
    hints, about_items = exports.column_hints(table), list(listed.others)
    if not beside:
        interactions["item"] = items["item"]
        steady = _same_for_an_item(table, items["item"])
        about_items = [name for name in steady if name not in hints]
    numbers, notes = fields.item_numbers(listed, about_items)
    by_item = pd.concat([items, numbers], axis=1).groupby("item", sort=False)
    items = by_item.first().reset_index()
    items["genres"] = fields.genres(items["genres"].fillna(""))
    users, remarks = fields.people(table)

    several, zeros = (by_item["title"].nunique() > 1).sum(), (table.numbers("rating") == 0).sum()
    notes = table.notes + counted(several, "Item ids with several titles, given the first") + notes
    notes += remarks + counted(zeros, "Ratings of 0, taken as unrated")
    if unused := [name for name in (*table.unused, *table.nested) if name not in numbers]:
        notes += (f"Columns not used: {listing(unused)}.", *hints.values())
    layout, used = f"table ({table.format})", {**listed.columns, **table.columns}
    return Raw(layout, domain, interactions, items, len(whole), users, notes, used)


def read_people(
    folder: Path, files: Sequence[Path], columns: Mapping[str, str], domain: str | None
) -> Raw:
    """One data set from many people's own files. Each is named by their folder, or their file."""
    if not files:
        raise InputError(f"{folder.name} holds no tables. Put each person's export in it.")
    people = []
    for file in files:
        inside = file.relative_to(folder)
        person = inside.parts[0] if len(inside.parts) > 1 else _stem(file)
        people.append(read(file, columns, domain, person))
    if len({"amount" in raw.interactions for raw in people}) > 1:
        raise InputError(
            f"Only some of the files in {folder.name} have an amount, such as plays. Keep one "
            "service's exports in the folder, or leave amounts unread with --column amount="
        )
    return replace(
        people[0],
        format=f"tables ({len(files):,} files, one person's each)",
        interactions=pd.concat([raw.interactions for raw in people], ignore_index=True),
        items=pd.concat([raw.items for raw in people]).drop_duplicates("item"),
        users=pd.concat([raw.users for raw in people]),
        rows_read=sum(raw.rows_read for raw in people),
        notes=_added_up(note for raw in people for note in raw.notes),
    )


def _added_up(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, with the sum of its counts."""
    totals = Counter[str]()
    for note in notes:
        found = re.fullmatch(r"(.+): ([0-9,]+)\.", note)
        totals[found[1] if found else note] += int(found[2].replace(",", "")) if found else 0
    return tuple(f"{what}: {total:,}." if total else what for what, total in totals.items())


def _stem(path: Path) -> str:
    """A file's name without its extension, such as .csv or .jsonl.gz."""
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def titles_beside(path: Path) -> Path | None:
    """The table of titles that goes with NAME.csv: meta_NAME, in any format, in its folder."""
    name = f"meta_{_stem(path)}".lower()
    files = sorted(path.parent.glob("[Mm][Ee][Tt][Aa]_*"))
    return next((f for f in files if _stem(f).lower() == name and is_table(f.name)), None)


def _read_titles(path: Path, columns: Mapping[str, str]) -> Table:
    """A table of titles by id, with its other columns."""
    wanted = fields.aliases(*_OF_ITEMS)
    wanted["title"] = [*wanted["title"], "name"]
    wanted["item"] = [*filter(None, [columns.get("item")]), *exports.ID_ALIASES, "id"]
    chosen = {ours: theirs for ours, theirs in columns.items() if ours in _OF_ITEMS}
    return read_table(path, wanted, required=("item", "title"), columns=chosen, keep_others=True)


def _read_rows(path: Path, columns: Mapping[str, str], person: str, *needed: str) -> Table:
    wanted = exports.ALIASES | ({"item": exports.ID_ALIASES} if "item" in needed else {})
    is_one_person = columns.get("user") == ""
    required = needed if is_one_person else ("user", *needed)
    try:
        table = read_table(path, wanted, required=required, columns=columns, keep_others=True)
    except MissingColumn as error:
        if error.column != "user":
            raise
        raise InputError(
            f"{path.name} has no user column (found: {error.found}). Name it with --column "
            "user=NAME (the parameter `columns`). If the file is one person's own, add a column "
            "`user` with their name in every row, or give --column user= with nothing after it."
        ) from None
    if not is_one_person:
        return table
    table = table.with_cells("user", person or _stem(path))
    return replace(table, columns={"user": "(the file's name)", **table.columns})


def _usable_rows(table: Table, columns: Mapping[str, str]) -> Table:
    """The rows that tell of something that a user had, with either ratings or amounts."""
    for column in filter(table.__contains__, ("user", "title")):
        cells = table.rows[column]
        table.refuse(
            (cells.str.len() > _TITLE_CHARACTERS) | cells.str.contains(r"[\r\n](?:.*[,\t;|]){2}"),
            column,
            f"runs over several rows or {_TITLE_CHARACTERS:,} characters. Look for a stray quote.",
        )
        error = table.text(column).str.fullmatch(_SPREADSHEET_ERROR)
        table.refuse(error, column, "is a spreadsheet's error. Correct it, or empty the cell.")
    table = table.without(table.text("user") == "", "Rows dropped because they name no user")
    untitled = table.text("title" if "title" in table else "item") == ""
    table = table.without(untitled, "Rows dropped because they have no title")
    if not len(table):
        raise InputError(f"{table.name} has no row with both a user and a title. Fill them in.")
    if "amount" in table and "rating" in table:
        unread = "rating" if "amount" in columns else "amount"
        kept = {ours: theirs for ours, theirs in table.columns.items() if ours != unread}
        table = replace(table, columns=kept, unused=(*table.unused, table.columns[unread]))
    return exports.drop_unconsumed(table)


def _items(table: Table, domain: str) -> pd.DataFrame:
    """The item of each row. Without ids, rows are one item if title, year and creator agree."""
    text = table.text("title").str.replace("[‘’]", "'", regex=True)
    codes, distinct = pd.factorize(text)
    titles = [without_year(title) for title in distinct.tolist()]
    natural = [Title(article_first(t.title, english=domain != "films"), t.year) for t in titles]
    items = title_columns(natural, pd.RangeIndex(len(natural))).iloc[codes].set_axis(text.index)
    items["year"] = fields.years(table).fillna(items["year"])
    items["creator"], items["genres"] = table.text("creator"), table.text("genres")
    items["genres"] = items["genres"].mask(items["genres"] == "")

    ids, name = table.ids("item"), items["title"] + "\t" + items["creator"]
    # An empty year makes no new item, unless the title has several years.
    years = items["year"].groupby(name)
    only = years.transform("first").where(years.transform("nunique") == 1)
    made = items["title"] + (" (" + items["year"].fillna(only).astype("str") + ")").fillna("")
    made = made.mask(items["creator"] != "", made + " by " + items["creator"])
    return items.assign(item=ids.mask(ids == "", made))


def _same_for_an_item(table: Table, items: pd.Series) -> list[str]:
    """The other columns that describe the item: its users agree on them, and items differ."""
    if not table.others or table.text("user").groupby(items).nunique().max() < 2:
        return []
    cells = table.rows[list(table.others)]
    cells = cells.mask(cells == "")
    within, overall = cells.groupby(items).nunique().max(), cells.nunique()
    return [name for name in table.others if within[name] == 1 < overall[name]]
