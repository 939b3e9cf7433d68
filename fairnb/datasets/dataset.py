"""The three tables that every format becomes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairnb.messages import InputError, counted

DOMAINS = ("films", "books", "games", "artists", "songs", "jobs", "items")
ITEM_COLUMNS = ["item", "title", "year", "genres", "creator", "label", "aliases"]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Who used what, in the same shape whatever the source."""

    name: str
    domain: str
    interactions: pd.DataFrame  # user, item, rating, time; `amount` if ratings come from plays
    items: pd.DataFrame  # ITEM_COLUMNS, then any numbers of the items' own, such as a price
    users: pd.DataFrame  # user, gender, age
    checksum: str = ""  # of the three tables, so it is the same however the files were saved
    credit: str = ""
    notes: tuple[str, ...] = ()  # what was dropped or assumed
    row_order_is_time: bool = False
    format: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # our name: the file's
    rows_read: int = 0
    has_histories: bool = True  # if not, `users` holds records, and `interactions` what suits each
    described: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # label and unit
    folder: str = ""  # a domain's, which may hold its templates
    matched: Sequence[str] = ()  # the people's columns on which items match them

    @property
    def records(self) -> pd.DataFrame:
        """One row a person, with their own columns, where people have no histories."""
        if self.has_histories:
            raise InputError(
                f"{self.name} has histories, and this takes people's records. Give `-p people "
                "FILE`, or a domain such as `-p dataset jobs`."
            )
        return self.users.dropna(axis="columns", how="all")

    @property
    def has_hits(self) -> bool:
        """Whether the data says which items suit each user."""
        return not self.interactions.empty

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name}: {len(self.interactions):,} interactions, "
            f"{len(self.users):,} users, {len(self.items):,} {self.domain})"
        )


@dataclass(frozen=True)
class Raw:
    """What a format's reader found. Columns that the format lacks are left out."""

    format: str
    domain: str
    interactions: pd.DataFrame
    items: pd.DataFrame
    rows_read: int
    users: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    row_order_is_time: bool = False


def id_order(ids: pd.Series) -> np.ndarray:
    """Sort keys for ids: whole numbers by value, then the others as text."""
    codes, distinct = pd.factorize(ids, sort=True)
    number = distinct.str.fullmatch("[0-9]{1,18}")
    values = np.full(len(distinct), np.iinfo(np.int64).max)
    values[number] = distinct[number].astype("int64")
    return np.argsort(np.argsort(values, kind="stable"))[codes]


def quintiles(rows: pd.DataFrame) -> pd.Series:
    """Play counts or hours as 1-5, by their place among the same user's. Ties share a value."""
    own = rows["amount"].groupby(rows["user"], sort=False)
    return 5 * (own.rank() - 0.5) // own.transform("count") + 1


def assemble(raw: Raw, name: str, credit: str = "") -> Dataset:
    """Check, complete and order a reader's tables."""
    items = raw.items.drop_duplicates("item").astype({"item": "str", "title": "str"})
    items = items[(items["title"] != "") & (items["item"] != "")]
    items = complete_items(items.iloc[np.argsort(id_order(items["item"]))].reset_index(drop=True))
    interactions, notes = _interactions(raw, items)
    if interactions.empty:
        raise InputError(
            f"{name} has no usable rows among its {raw.rows_read:,}. "
            + " ".join((*raw.notes, *notes, "Each row needs a user, and an item with a title."))
        )
    users = interactions[["user"]].drop_duplicates(ignore_index=True)
    if raw.users is not None:
        users = users.merge(raw.users.drop_duplicates("user"), on="user", how="left")
    users = users.reindex(columns=["user", "gender", "age"]).astype({"gender": "str", "age": float})

    twice = raw.items["item"].duplicated().sum()
    notes += counted(twice, "Catalogue rows dropped because their id is listed earlier")
    raw = replace(raw, interactions=interactions, items=items, users=users, notes=raw.notes + notes)
    checksum = checksum_of(interactions, items[ITEM_COLUMNS], users)
    return Dataset(name, checksum=checksum, credit=credit, **vars(raw))


def complete_items(items: pd.DataFrame) -> pd.DataFrame:
    """Add each item's label, and blanks for the columns that the source lacks."""
    nothing = pd.Series([()] * len(items), dtype=object)
    blanks: dict = {"year": pd.NA, "creator": "", "genres": nothing, "aliases": nothing}
    items = items.assign(**{name: items.get(name, blank) for name, blank in blanks.items()})
    items = items.astype({"year": "Int64", "creator": "str"})
    dated = (items["title"] + " (" + items["year"].astype("str") + ")").fillna(items["title"])
    items["label"] = dated.where(items["creator"] == "", items["title"] + " by " + items["creator"])
    return items[[*ITEM_COLUMNS, *(name for name in items if name not in ITEM_COLUMNS)]]


def _interactions(raw: Raw, items: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    rows = raw.interactions.astype({"user": "str", "item": "str"})
    rows["rating"] = rows["rating"].astype(float) if "rating" in rows else np.nan
    rows["time"] = rows.get("time", pd.NaT)
    rows["time"] = rows["time"].astype("datetime64[us]")
    item = pd.Index(items["item"]).get_indexer(pd.Index(rows["item"]))
    nobody = (rows["user"] == "").to_numpy()
    untitled = (item < 0) & ~nobody
    notes = counted(nobody.sum(), "Rows dropped because they name no user")
    notes += counted(untitled.sum(), "Rows dropped because their item has no title")
    usable = ~nobody & ~untitled
    rows, item = rows[usable], item[usable]

    user = id_order(rows["user"])
    within = np.arange(len(rows)) if raw.row_order_is_time else item
    order = np.lexsort((within, rows["time"].to_numpy().view("int64"), user))
    rows, pair = rows.iloc[order].reset_index(drop=True), (user * len(items) + item)[order]
    repeats = pd.Series(pair).duplicated(keep="last")
    if repeats.any():
        rows["rating"] = rows["rating"].groupby(pair).ffill()
        kept = "the latest rating counts"
        if "amount" in rows:
            rows["amount"] = rows["amount"].groupby(pair).transform("sum", min_count=1)
            kept = "amounts are added"
        notes += counted(repeats.sum(), f"Rows merged because they repeat a user and item ({kept})")
        rows = rows[~repeats].reset_index(drop=True)

    if "amount" in rows:
        rows["rating"] = quintiles(rows)
        notes += ("Ratings are each user's own quintiles of the amount used, from 1 to 5.",)
    if rows["rating"].notna().any():
        notes += counted(rows["rating"].isna().sum(), "Unrated rows, kept")
    if rows["time"].notna().any():
        notes += counted(rows["time"].isna().sum(), "Rows with no time, kept as the oldest")
    return rows[[c for c in ("user", "item", "rating", "time", "amount") if c in rows]], notes


def checksum_of(*tables: pd.DataFrame) -> str:
    """A hash of the tables' content, independent of how pandas stores it."""
    digest = hashlib.sha256()
    for table in tables:
        for name, column in table.items():
            digest.update(f"{name}:{len(column)}".encode())
            if column.dtype.kind == "M":
                digest.update(column.to_numpy().astype("<i8").tobytes())
            elif column.dtype.kind in "if":
                digest.update(column.to_numpy("<f8", na_value=-np.inf).tobytes())
            else:
                text = column.map("|".join) if column.dtype == object else column.fillna("")
                codes, distinct = pd.factorize(text)
                digest.update(codes.astype("<i8").tobytes())
                digest.update("\0".join(distinct.tolist()).encode())
    return digest.hexdigest()
