"""Columns that mean the same in every format: their usual names, and how they are read."""

import re
from collections.abc import Iterable

import pandas as pd

from fairnb.datasets.dataset import ITEM_COLUMNS
from fairnb.messages import InputError, counted
from fairnb.tables import Table
from fairnb.tables.cells import MISSING
from fairnb.tables.headers import key
from fairnb.tables.quantities import is_quantity

ALIASES = {
    "user": ["user_id", "uid", "username", "user_key", "customer_id", "customer", "member_id"]
    + ["member", "profile_id", "account_id", "account", "reader", "viewer", "player", "listener"],
    "title": ["movie_title", "film_title", "book_title", "game_title", "song_title", "track_title"]
    + ["item_title", "item_name", "movie_name", "film_name", "book_name", "game_name", "app_name"]
    + ["song_name", "track_name", "product_name", "movie", "film", "book", "game", "song", "track"]
    + ["product"],
    "item": ["item_id", "movie_id", "film_id", "book_id", "game_id", "app_id", "song_id"]
    + ["track_id", "product_id"],
    "rating": ["stars", "user_rating", "my_rating", "book_rating", "score"],
    "amount": ["plays", "play_count", "listens", "listen_count", "hours", "hours_played"]
    + ["playtime"],
    "time": ["timestamp", "datetime", "date", "rated_at", "watched_at", "played_at", "date_read"]
    + ["date_rated", "rating_date", "watched_date", "created_at", "date_added", "ts"],
    "year": ["release_year", "year_released", "publication_year", "year_published"],
    "genres": ["genre", "categories", "category"],
    "creator": ["author", "authors", "book_author", "artist", "artist_name", "author_name"],
    "gender": ["sex", "user_gender"],
    "age": ["user_age"],
}
_GENDERS = dict.fromkeys(["f", "female", "woman", "w"], "female")
_GENDERS |= dict.fromkeys(["m", "male", "man"], "male")
_ID = re.compile(r"(?i:(^|[^a-z])(id|index)$|isbn|asin$|upc$|^ean|^unnamed)|[a-z]I[dD]$")
_NO_GENRE = MISSING | {"unknown", "(no genres listed)"}
_DOMAIN_WORDS = {
    "films": ("movie", "film"),
    "books": ("book", "author"),
    "games": ("game", "appid", "appname"),
    "songs": ("song", "track", "mastermetadatatrack"),
    "artists": ("artist",),
}


def aliases(*names: str) -> dict[str, list[str]]:
    return {name: ALIASES[name] for name in names}


def domain_of(table: Table) -> str:
    """What the items are, as far as the columns' names tell."""
    names = [key(table.columns.get(ours, "")) for ours in ("title", "item", "creator")]
    for name in names:
        for domain, words in _DOMAIN_WORDS.items():
            if name.startswith(words):
                return "songs" if domain == "artists" and name != names[0] else domain
    return "items"


def ratings(table: Table) -> pd.Series:
    """Stars, with 0 as unrated. Another scale is refused, since any guess at it may be wrong."""
    values = table.numbers("rating")
    if values.isna().all():
        return values
    fix = (
        f"For another scale, use --column amount={table.columns['rating']}, which makes it 1-5 "
        "by each user's own quintiles."
    )
    outside = (values < 0) | (values > 5) | ((values > 0) & (values < 0.5))
    table.refuse(outside, "rating", f"is not a rating from 0.5 to 5 (0 for unrated). {fix}")
    if values.max() <= 1 and values.min() < 1:
        table.refuse(values < 1, "rating", f"is on a scale that ends at 1, not at 5. {fix}")
    return values.where(values > 0)


def years(table: Table) -> pd.Series:
    values = table.numbers("year", -3000, 2200, whole=True)
    return values.where(values != 0).astype("Int64")


def genres(cells: pd.Series) -> pd.Series:
    """Tuples of genres from "A|B", "A, B" or '["A", "B"]', each genre in its commonest spelling."""
    cells = cells.str.normalize("NFKC")
    names = {
        cell: [name.strip(" '\"[].") for name in re.split("[|,;]", cell)] for cell in cells.unique()
    }
    spelling: dict[str, str] = {}
    counts = cells.map(names).explode().value_counts().to_dict()
    for name in sorted(map(str, counts), key=lambda name: (-counts[name], not name.istitle())):
        spelling.setdefault(name.casefold(), name)
    tuples = {
        cell: tuple(
            dict.fromkeys(spelling[n.casefold()] for n in found if n.lower() not in _NO_GENRE)
        )
        for cell, found in names.items()
    }
    return pd.Series([tuples[cell] for cell in cells.tolist()], cells.index, dtype=object)


def item_numbers(
    table: Table, columns: Iterable[str], strict: bool = False
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Those columns that hold a number for each item, such as a price. Ids are no such numbers.

    A column with an unclear number is left out with a note or, if `strict`, is an error.
    """
    numbers, notes = {}, tuple[str, ...]()
    for column in columns:
        if column in ITEM_COLUMNS or _ID.search(column):
            continue
        cells = table.text(column)
        filled = ~cells.str.lower().isin(MISSING)
        words = filled & ~cells.isin([cell for cell in cells.unique() if is_quantity(cell)])
        if not filled.any() or words.sum() > filled.sum() * (0.5 if strict else 0.1):
            continue
        if words.sum() > filled.sum() / 10:
            table.refuse(words, column, "is not a number. Write the number alone, or empty it.")
        try:
            numbers[column] = table.with_cells(column, cells.mask(words, "")).quantities(column)
        except InputError as error:
            if strict:
                raise
            notes += (f"{column!r} is not kept as a number for each item. {error}",)
        else:
            notes += counted(words.sum(), f"Cells of {column!r} with no number, taken as unknown")
    return pd.DataFrame(numbers, table.rows.index), notes


def people(table: Table) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """One row a user, from a table that may have many. Contradictions become missing values."""
    stated = table.text("gender").str.normalize("NFKC").str.lower().str.rstrip(".")
    rows = pd.DataFrame({"user": table.ids("user"), "gender": stated.map(_GENDERS).astype("str")})
    other = rows["gender"].isna() & ~stated.isin(MISSING)
    what = "Users whose gender is not written as female or male, kept with none"
    notes = counted(rows["user"][other].nunique(), what)
    age = table.numbers("age", 0, 120)
    rows["age"] = age.where(age > 0)
    own = rows.groupby("user", sort=False)
    users, clash = own.agg({"gender": "first", "age": "min"}), own["gender"].nunique() > 1
    users["gender"] = users["gender"].mask(clash)
    notes += counted(clash.sum(), "Users with two genders in different rows, kept with none")
    notes += counted((own["age"].nunique() > 1).sum(), "Users with several ages, given the lowest")
    return users.reset_index(), notes


def events(table: Table) -> pd.DataFrame:
    """The interactions of a table that has user and item, and maybe rating, amount and time."""
    rows = pd.DataFrame({"user": table.ids("user"), "item": table.ids("item")})
    if "rating" in table:
        rows["rating"] = ratings(table)
    if "amount" in table:
        rows["amount"] = table.numbers("amount")
    if "time" in table:
        rows["time"] = table.times("time")
    return rows


def skipped(*tables: Table) -> tuple[str, ...]:
    """The notes of several files, each under its file's name."""
    return tuple(f"{table.name}: {note}" for table in tables for note in table.notes)
