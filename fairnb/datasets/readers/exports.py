"""What services' exports bring: titles under other names or in lists, wishes and episodes."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from fairnb.datasets import fields
from fairnb.messages import InputError, counted
from fairnb.tables import Table
from fairnb.tables.headers import key, listing
from fairnb.tables.nested import as_text, unpacked

_IN_EXPORTS = {
    "user": ["profile_name"],
    "title": ["master_metadata_track_name"],
    "creator": ["master_metadata_album_artist_name"],
    "amount": ["ms_played"],
    "time": ["start_time", "end_time"],
}
ALIASES = {ours: [*names, *_IN_EXPORTS.get(ours, [])] for ours, names in fields.ALIASES.items()}
ID_ALIASES = [*fields.ALIASES["item"], "parent_asin", "asin"]

_BESIDE = "put a table of ids and titles in the same folder, named meta_{}"
_REVIEW_TEXT = {"text", "review", "reviewtext", "reviewbody", "body", "content", "comment"}
_ONLY_IN_REVIEWS = {"helpfulvote", "helpfulvotes", "verifiedpurchase"}
_WISH = r"(want|plan(ning)?)? ?to ?(read|watch|play|listen)|(wish|watch) ?list(ed)?|plann(ed|ing)"
# A column's name, as `key` gives it, and the cells in it that mark something never had.
_NEVER_HAD = {
    r"(exclusive)?shelf|list|(read|reading|watch|my)?status": _WISH,
    r"is(read|watched|played)": r"0|false|no",
    r"supplementalvideotype": r".+",  # Netflix's trailers and teasers
}
_EPISODE = r"^(.+?): (?:Season \d+|Series \d+|Limited Series): .+$"
_TIME = r"(?<!up)date|(?<!run)(?<!play)time(?!s$)"
_NOT_THE_USERS = r"av(era)?g|mean|imdb|meta|critic|count|num|total|content|release|publi|birth"


def find_titles(table: Table, columns: Mapping[str, str]) -> Table:
    """The table with a title column, which may go by `item`, `artist` or `name`."""
    if "title" in table:
        if "title" not in columns:
            _refuse_headlines(table)
        return table
    usual = {"item": ["item"], "creator": ["artist", "artistname"]}
    options = [ours for ours, names in usual.items() if key(table.columns.get(ours, "")) in names]
    for name in table.others:  # a name that changes within a user's rows is not the user's own
        if key(name) == "name" and table.text(name).groupby(table.text("user")).nunique().max() > 1:
            options.append(name)
    for column in options:
        if (ids := table.ids(column)).str.fullmatch("[0-9]*").all() and (ids != "").any():
            continue
        used = {"title" if ours == column else ours: name for ours, name in table.columns.items()}
        return replace(
            table,
            rows=table.rows.rename(columns={column: "title"}),
            columns={**used, "title": table.columns.get(column, column)},
            unused=tuple(name for name in table.unused if name != column),
            others=tuple(name for name in table.others if name != column),
        )
    raise InputError(
        f"{table.name} has no title column (found: {listing(table.found)}). Name it with "
        f"--column title=NAME (the parameter `columns`). If its items are ids, "
        f"{_BESIDE.format(table.name)}."
    )


def _refuse_headlines(table: Table) -> None:
    """Stop where `title` heads a review: the rows are reviews, and ids and titles do not pair."""
    others = {key(name): name for name in table.others}
    ids = ["item"] if "item" in table else [others[k] for k in map(key, ID_ALIASES) if k in others]
    if not ids or key(table.columns["title"]) != "title":
        return
    titles = table.text("title").groupby(table.text(ids[0]))
    repeated = titles.nunique()[titles.size() > 1]
    differ = (repeated > 1).mean() > 0.5  # most ids that recur do so under other titles
    shared = titles.ngroups > 1.5 * table.text("title").nunique()  # "Five Stars" fits any item
    if _ONLY_IN_REVIEWS & set(others):
        are_headlines = differ or shared or repeated.empty
    else:
        are_headlines = bool(_REVIEW_TEXT & set(others)) and (differ or shared)
    if are_headlines:
        theirs, example = table.columns["title"], table.text("title").iloc[0][:40]
        raise InputError(
            f"In {table.name}, the items are ids (column {table.columns.get(ids[0], ids[0])!r}), "
            f"and {theirs!r} holds the reviews' headlines, such as {example!r}. "
            f"To give the items' titles, {_BESIDE.format(table.name)}, as Amazon Reviews 2023 has. "
            f"If these are the items' titles after all, say so with --column title={theirs}."
        )


def split_lists(table: Table) -> Table:
    """One row a title, where each cell holds a user's list of them. Other lists go in step."""
    titles = table.rows["title"].str.strip()
    unclear = (
        "holds a list of titles, whose ends cannot be told for sure. Give each title a row of its "
        'own, or write the cell as ["Heat", "Emma"].'
    )
    bracketed = titles.str.startswith("[") & titles.str.endswith("]")
    if bracketed.sum() <= (titles != "").sum() / 2:
        # "A | B | C | ...". Rows that a stray quote has swallowed are told of later.
        joined = (titles.str.count(r"[|;,\n]") >= 4) & ~titles.str.contains(r"\n.*,")
        if table.rows["user"].is_unique and joined.mean() > 0.5:
            table.refuse(joined, "title", unclear)
        return table
    lists = titles.map(lambda cell: _plain_list(cell) if cell else [])
    table.refuse(lists.isna(), "title", unclear)
    lengths = lists.map(len)
    rows = table.rows.loc[table.rows.index.repeat(lengths)]
    for column in table.columns:
        own = lists if column == "title" else table.rows[column].map(_plain_list)
        if own.isna().all() or column == "user":
            continue
        table.refuse(
            (own.map(len, na_action="ignore") != lengths) & (lengths > 0),
            column,
            "is not a list with one value for each title. Correct it, or leave the column unread "
            f"with --column {column}=",
        )
        cells = [as_text(value) for values in own[lengths > 0] for value in values]
        rows[column] = pd.array(cells, dtype="str")
    note = f"Cells that hold a list of titles, split into {len(rows):,} rows: {len(table):,}."
    return replace(table, rows=rows).noting(note)


def _plain_list(cell: str) -> list | None:
    values = unpacked(cell)
    if not isinstance(values, list) or any(isinstance(value, dict) for value in values):
        return None
    # NumPy prints no commas, and Python would join ['A' 'B'] into one title.
    return None if len(values) == 1 and re.search(r"""['"]\s+['"]""", cell) else values


def drop_unconsumed(table: Table) -> Table:
    """Without the rows that a column marks as only wished for, or as a trailer."""
    if re.search(r"(?i)(watch|wish)[-_ ]?list|to[-_ ]read", table.name):
        table = table.noting("By its name, the file is a wish list. It is taken as a history.")
    for column in table.others:
        for name, mark in _NEVER_HAD.items():
            if not re.fullmatch(name, key(column)):
                continue
            cells = table.text(column)
            never = cells.str.lower().str.replace("[-_]", " ", regex=True).str.fullmatch(mark)
            why = f"{column!r} is {' or '.join(cells[never].unique()[:3])}"
            if never.all():
                raise InputError(
                    f"{table.name} holds no history: in every row, {why}. Export what was read or "
                    "watched, or delete that column to use these rows all the same."
                )
            if never.any():
                table = table.without(never, f"Rows dropped because {why}")
                table = replace(table, unused=tuple(c for c in table.unused if c != column))
    return table


def join_episodes(table: Table) -> Table:
    """Episodes under their series' title, so that one series does not fill a history."""
    if "item" in table:
        return table
    series = table.rows["title"].str.replace(_EPISODE, r"\1", regex=True)
    notes = counted((series != table.rows["title"]).sum(), "Episodes, counted as their series")
    return table.with_cells("title", series).noting(*notes)


def column_hints(table: Table) -> dict[str, str]:
    """For each unused column that looks like the missing ratings or times, how to use it."""
    hints, lacks_ratings = {}, "rating" not in table and "amount" not in table
    for column in (name for name in table.others if not re.search(_NOT_THE_USERS, key(name))):
        stars, amount, time = (shlex.quote(f"{c}={column}") for c in ("rating", "amount", "time"))
        if lacks_ratings and re.search("rating|score|stars", key(column)):
            hints[column] = (
                f"{column!r} may hold ratings. Use it with --column {stars} if its scale ends "
                f"at 5, and else with --column {amount}."
            )
        elif "time" not in table and re.search(_TIME, key(column)):
            hints[column] = f"{column!r} may hold times. Use it with --column {time}."
    return hints
