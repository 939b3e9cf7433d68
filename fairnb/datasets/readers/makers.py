"""Makers' data sets that are a file of events, a file of items and perhaps one of people."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fairnb.datasets import fields
from fairnb.datasets.dataset import Raw
from fairnb.datasets.fields import aliases
from fairnb.datasets.titles import Title, book_title, film_title, title_columns
from fairnb.messages import counted
from fairnb.tables import Table, read_table
from fairnb.tables.encoding import first_lines
from fairnb.tables.headers import Aliases, Wanted
from fairnb.tables.nested import as_text, field
from fairnb.tables.sheets import read_headless

STEAM_200K_ROW = r'(?m)^"?\d.*([,;\t]) ?"?(?:purchase|play)"?\1.+\1 ?"?0(\.0)?"?\1?\s*$'
_RATINGS = ("user", "item", "rating", "time")
_GENRES_100K = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime"),
    *("Documentary", "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery"),
    *("Romance", "Sci-Fi", "Thriller", "War", "Western"),
)


def movielens_100k(ratings: Path, films: Path, users: Path | None) -> Raw:
    rows = read_headless(ratings, _RATINGS, "\t")
    listed = read_headless(films, ("item", "title", "", "", "", *_GENRES_100K), "|")
    people = read_headless(users, ("user", "age", "gender", "", ""), "|") if users else None
    genres = (listed.rows[list(_GENRES_100K)] == "1").apply(
        lambda row: "|".join(row.index[row]), axis=1
    )
    items = _films(listed).assign(genres=fields.genres(genres))
    return _raw("MovieLens 100K", "films", rows, listed, items, people)


def movielens_1m(ratings: Path, films: Path, users: Path | None) -> Raw:
    rows = read_headless(ratings, _RATINGS, "::")
    listed = read_headless(films, ("item", "title", "genres"), "::")
    bands = "Ages are the lower ends of MovieLens's bands; 1 means under 18."
    names = ("user", "gender", "age", "", "")
    people = read_headless(users, names, "::").noting(bands) if users else None
    return _raw("MovieLens 1M", "films", rows, listed, _films(listed), people)


def movielens_csv(ratings: Path, films: Path) -> Raw:
    rows = _headed(ratings, aliases(*_RATINGS))
    listed = _headed(films, aliases("item", "title", "genres"), keep_others=True)
    return _raw("MovieLens CSV", "films", rows, listed, _films(listed))


def goodbooks(ratings: Path, books: Path) -> Raw:
    rows = _headed(ratings, aliases("user", "item", "rating"))
    more = {"original": ["original_title"], "year": ["original_publication_year"]}
    listed = _headed(books, {"item": ["book_id"], "title": [], "creator": ["authors"]} | more)
    raw = _raw("goodbooks-10k", "books", rows, listed, _books(listed))
    return replace(raw, row_order_is_time=True)


def goodreads(interactions: Path, books: Path, authors: Path | None) -> Raw:
    wanted = aliases("user", "item", "rating") | {"time": ["date_added"], "is_read": []}
    shelves = _headed(interactions, wanted)
    unread = shelves.text("is_read").str.lower().isin(["0", "false"])
    rows = shelves.without(unread, "Rows dropped because the book was shelved but not read")

    wanted = {"item": ["book_id"], "title": [], "year": ["publication_year"], "authors": []}
    listed = _headed(books, wanted)
    odd = ~listed.text("year").str.fullmatch("(1[0-9]{3}|20[0-9]{2})?")  # readers typed them
    listed = listed.with_cells("year", listed.text("year").mask(odd, ""))
    listed = listed.noting(*counted(odd.sum(), "Books whose year is not plausible, kept with none"))
    names: dict[str, str] = {}
    if authors:
        names = _lookup(authors, "author_id", "name")
    else:
        listed = listed.noting("No authors, since goodreads_book_authors.json.gz is not here.")
    first = [names.get(as_text(field(cell, "0.author_id")), "") for cell in listed.text("authors")]
    items = _books(listed).assign(creator=first)
    raw = _raw("Goodreads (UCSD Book Graph)", "books", rows, listed, items)
    return replace(raw, rows_read=len(shelves))


def goodreads_csv(interactions: Path, id_map: Path, books: Path, authors: Path | None) -> Raw:
    """The CSV release numbers its books afresh, and `id_map` leads back to the catalogue's ids."""
    raw = goodreads(interactions, books, authors)
    item = raw.interactions["item"].map(_lookup(id_map, "book_id_csv", "book_id")).fillna("")
    return replace(raw, interactions=raw.interactions.assign(item=item))


def steam(recommendations: Path, games: Path) -> Raw:
    rows = _headed(recommendations, aliases("user", "item", "amount", "time"), needed=3)
    listed = _headed(games, aliases("item", "title") | {"released": ["date_release"]})
    title = listed.text("title").str.replace("[™®©]", "", regex=True).str.split().str.join(" ")
    items = pd.DataFrame({"title": title, "year": listed.times("released").dt.year})
    return _raw("Steam recommendations", "games", rows, listed, items)


def steam_200k(path: Path) -> Raw:
    row = re.search(STEAM_200K_ROW, first_lines(path))
    names = ("user", "item", "action", "amount", "")
    table = read_headless(path, names, row[1] if row else ",", quoted=True)
    action = table.text("action").str.lower()
    known = action.isin(["play", "purchase"])
    # Many copies have had a header added.
    header = (action.index == action.index[0]) & table.text("user").str.match("[A-Za-z]")
    table.refuse(~known & ~header, "action", "is neither play nor purchase. Correct it.")
    # A title as written is its id, since some differ only in their spaces.
    ids = table.rows["item"].str.normalize("NFKC")
    items = pd.DataFrame({"item": ids, "title": table.text("item")})[known].drop_duplicates()
    why = "Rows dropped because they are purchases, not play"
    table = table.where(known).without(action[known] == "purchase", why)
    rows, read = fields.events(table).assign(item=ids), int(known.sum())
    return Raw("steam-200k", "games", rows, items, read, notes=table.notes, columns=table.columns)


def hetrec(plays: Path, artists: Path) -> Raw:
    rows = _headed(plays, {"user": ["userID"], "item": ["artistID"], "amount": ["weight"]}, 3)
    # The header is read as a row, since `read_table` would take a name's quotes for quoting.
    listed = read_headless(artists, ("item", "title", "", ""), "\t")
    items = listed.text("title").mask(listed.text("item") == "id", "").to_frame("title")
    return _raw("HetRec 2011 Last.fm", "artists", rows, listed, items)


def recbole(inter: Path, item: Path, user: Path | None, columns: Mapping[str, str]) -> Raw:
    """RecBole's atomic files, whose columns are found as those of anyone's table."""
    Wanted(fields.ALIASES, (), columns)  # a misspelt name would otherwise reach none of the files
    rows = _headed(inter, aliases("user", "item", "rating", "amount", "time"), columns=columns)
    people = _headed(user, aliases("user", "gender", "age"), 1, columns) if user else None
    wanted = aliases("item", "title", "year", "genres", "creator")
    wanted |= {"title": [*wanted["title"], "name"], "genres": [*wanted["genres"], "class"]}
    listed = _headed(item, wanted, columns=columns, keep_others=True)
    floats = {name: name.removesuffix(":float") for name in listed.others if ":float" in name}
    listed = replace(listed, rows=listed.rows.rename(columns=floats), others=(*floats.values(),))

    domain = fields.domain_of(listed)
    if domain == "films":
        # RecBole took MovieLens's last bracket for the year, whatever it held, and has a misspelt
        # word for both fields of the one film with no title.
        mended = listed.rows.replace({"title": "unkonwn"}, "unknown").replace("unkonwn", "")
        listed = replace(listed, rows=mended)
    titles = listed.text("title")
    items = title_columns(map(film_title if domain == "films" else Title, titles), titles.index)
    stated, genres = listed.text("year"), listed.text("genres")
    year = stated.where(stated.str.fullmatch("[0-9]{4}")).astype("Int64").fillna(items["year"])
    lost = counted((year.isna() & (stated != "")).sum(), "Years that are no number, left out")
    if not genres.str.contains("[|,;]").any():
        genres = genres.str.replace(" ", "|")
    items = items.assign(year=year, genres=fields.genres(genres), creator=listed.text("creator"))
    raw = _raw("RecBole atomic files", domain, rows, listed.noting(*lost), items, people)
    return replace(raw, columns={**rows.columns, **listed.columns, **(people or rows).columns})


def _headed(
    path: Path,
    wanted: Aliases,
    needed: int = 2,
    columns: Mapping[str, str] | None = None,
    keep_others: bool = False,
) -> Table:
    """A file with a header, which must have the first few of the `wanted` columns."""
    chosen = {ours: theirs for ours, theirs in (columns or {}).items() if ours in wanted}
    required = list(wanted)[:needed]
    return read_table(path, wanted, required=required, columns=chosen, keep_others=keep_others)


def _lookup(path: Path, ids: str, values: str) -> dict[str, str]:
    table = _headed(path, {ids: [], values: []})
    return dict(zip(table.ids(ids), table.ids(values), strict=True))


def _raw(
    name: str,
    domain: str,
    rows: Table,
    listed: Table,
    items: pd.DataFrame,
    people: Table | None = None,
) -> Raw:
    """`items` describes the rows of `listed`, which also gives their ids and their numbers."""
    numbers, notes = fields.item_numbers(listed, listed.others)
    users, remarks = fields.people(people) if people else (None, ())
    notes = fields.skipped(rows, listed, *filter(None, [people])) + notes + remarks
    items = items.assign(item=listed.ids("item")).join(numbers)
    return Raw(name, domain, fields.events(rows), items, len(rows), users, notes, rows.columns)


def _films(listed: Table) -> pd.DataFrame:
    titles = title_columns(map(film_title, listed.text("title")), listed.rows.index)
    return titles.assign(genres=fields.genres(listed.text("genres")))


def _books(listed: Table) -> pd.DataFrame:
    titles = map(book_title, listed.text("title"), listed.text("original"))
    # Names after the first are mostly translators and illustrators.
    author = listed.text("creator").str.replace(",.*", "", regex=True)
    return title_columns(titles, listed.rows.index).assign(
        year=fields.years(listed), creator=author
    )
