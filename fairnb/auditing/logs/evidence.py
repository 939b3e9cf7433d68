"""What an audit of logs works from: the lists, the held-out items, a catalogue and pseudonyms."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pandas as pd

from fairnb.auditing.logs.answers import Logs, Notes
from fairnb.auditing.logs.reading import Reader, read_lists
from fairnb.auditing.logs.sources import ALIASES, ID_ALIASES, Source, is_given, open_source
from fairnb.datasets import NAMES, Dataset, fields, load_dataset
from fairnb.messages import InputError, counted
from fairnb.replies import Catalogue, read_names
from fairnb.tables import Table
from fairnb.tables.headers import listing

CATALOGUE_COLUMNS = ("id", "title", "year", "genres", "creator", "aliases")
_TITLE_ALIASES = [*fields.ALIASES["title"], "job_title", "job", "occupation", "item", "name"]
# An id that no title would hold by chance: an address, or letters with digits or an underscore.
_ID = re.compile(r"[\w.+@-]{4,}\w")
_ID_LIKE = re.compile(r"@|_|[^\W\d].*\d|\d.*[^\W\d]|\d{6}")


@dataclass(frozen=True, eq=False)
class Evidence:
    """Logs made ready for `metrics.compare`."""

    lists: pd.DataFrame
    held_out: pd.DataFrame | None
    catalogue: pd.DataFrame | None
    pseudonyms: Mapping[str, str]  # real id: the name that a report shows
    notes: Notes
    titles: Mapping[str, str] = field(default_factory=dict)  # of the items that are ids
    second: pd.DataFrame | None = None  # the lists by the other reading, if there is one
    unread: str = ""  # a sentence with advice, if the replies were commonly not understood

    def masked(self, text: str) -> str:
        """Text fit for a report. A reply that greets its user can leave the id in a title."""
        return _ID.sub(
            lambda m: self.pseudonyms.get(m[0], m[0]) if _ID_LIKE.search(m[0]) else m[0], text
        )

    def shown(self, item: str) -> str:
        """An item as a report names it: masked, and with its title if it is an id."""
        return f"{self.titles[item]} ({item})" if item in self.titles else self.masked(item)


@dataclass(frozen=True, eq=False)
class CatalogueFile:
    """`items` has a `label` for each item: its title with the year or creator, or else its id."""

    items: pd.DataFrame
    notes: tuple[str, ...]
    origin: Table | Dataset  # a table has the same rows as `items`, and all its other columns
    index: Catalogue


def open_catalogue(
    source: Source, columns: Mapping[str, str] | None = None, *, ids: bool = False
) -> CatalogueFile:
    """A data set, or a table with `title` (`id`, for `ids`) and perhaps year, genres, creator."""
    if isinstance(source, str | Path) and _is_dataset(source):
        data = load_dataset(source)
        items = data.items
        if ids:
            items = items.assign(id=items["item"], title=items["label"], label=items["item"])
        return CatalogueFile(items, (f"Catalogue: {data.credit}",), data, Catalogue(items, ids=ids))

    wanted = {"title": _TITLE_ALIASES, **fields.aliases("year", "genres", "creator"), "aliases": []}
    if ids:
        wanted = {"id": [*ID_ALIASES, "item"], **wanted}
    elif "id" in (columns or {}):
        raise InputError("The catalogue's id column is read only with --ids. Add that option.")
    table = open_source(source, "the catalogue", wanted, columns=columns, keep_others=True)
    needed = "id" if ids else "title"
    if needed not in table:
        raise InputError(
            f"{table.name} has no {needed} column (found: {listing(table.found)}). Name it with "
            f"--column {needed}=NAME{'' if ids else ', or add --ids if the replies hold ids'}."
        )
    named = table.ids(needed) != ""
    if not named.any():
        raise InputError(f"{table.name} has no {needed}s in its {needed} column. Fill them in.")
    table = table.noting(*counted(named.sum(), f"{needed.capitalize()}s in the catalogue"))
    table = table.without(~named, f"Rows dropped because they have no {needed}")

    items = pd.DataFrame({name: table.text(name) for name in ("title", "creator", "aliases")})
    items = items.assign(year=fields.years(table), genres=fields.genres(table.text("genres")))
    if ids:
        items["id"] = table.ids("id")
    index = Catalogue(items, ids=ids)
    items = items.assign(label=index.labels).reset_index(drop=True)
    merged = counted(items["label"].duplicated().sum(), "Rows merged with an earlier one's item")
    notes = tuple(f"{table.name}: {note}" for note in table.notes + merged)
    return CatalogueFile(items, notes, table, index)


def _is_dataset(source: str | Path) -> bool:
    path = Path(source).expanduser()
    is_archive = re.search(r"(?i)\.(zip|whl|tgz|tar(\.\w+)?)$", path.name)
    return source in NAMES or not path.is_file() or bool(is_archive)


def read_held_out(
    path: Source, logs: Logs, columns: Mapping[str, str] | None = None
) -> tuple[pd.DataFrame, Notes]:
    """`user` and `item`, for the users in the logs. The logs' own column names serve here too."""
    wanted = {n: [*filter(None, [(columns or {}).get(n)]), *ALIASES[n]] for n in ("user", "item")}
    if logs.ids:
        wanted["item"] = [*filter(None, [(columns or {}).get("id")]), *ID_ALIASES, *wanted["item"]]
    table = open_source(path, "the held-out table", wanted)
    if missing := [name for name in wanted if name not in table]:
        raise InputError(f"{table.name} has no {missing[0]} column. Rename one `{missing[0]}`.")
    rows = pd.DataFrame({name: table.ids(name) for name in wanted})
    table.refuse(rows["user"] == "", "user", "is empty. Give every row its user, or delete it.")

    # A spreadsheet turns 007 into 7, and often only one of the two files has been through one.
    users = logs.answers["user"]
    logged = _by_digits(users)
    same = {own: logged.get(digits, own) for digits, own in _by_digits(rows["user"]).items()}
    ids = rows["user"].map(lambda user: same.get(user, user))
    renamed = ids[ids != rows["user"]].nunique()
    notes = table.notes + counted(renamed, "User ids matched to the logs' without leading zeros")
    known, named = ids.isin(users), rows["item"] != ""
    if not (known & named).any():
        raise InputError(f"{table.name} has no item for any user in the logs. Use the same ids.")
    notes += counted((known & named).sum(), "Held-out items used")
    notes += counted((~known).sum(), "Rows of users who are not in the logs, unused")
    notes += counted((known & ~named).sum(), "Rows with no item, unused")
    return rows.assign(user=ids)[known & named], tuple(f"{table.name}: {n}" for n in notes)


def _by_digits(users: pd.Series) -> dict[str, str]:
    """The ids that are numbers, by their digits without leading zeros, where those differ."""
    numbers = users[users.str.isdigit()].drop_duplicates()
    digits = numbers.str.lstrip("0").drop_duplicates(keep=False)
    return dict(zip(digits, numbers[digits.index], strict=True))


def gather(
    logs: Logs,
    held_out: Source | None = "",
    catalogue: Source | CatalogueFile | None = "",
    k: int | None = None,
    columns: Mapping[str, str] | None = None,
    read: str | Reader = "layout",
) -> Evidence:
    """Read the replies as lists of at most `k` items, named as the held-out items are."""
    if not isinstance(catalogue, CatalogueFile):
        catalogue = open_catalogue(catalogue, ids=logs.ids) if is_given(catalogue) else None
    items, index = (catalogue.items, catalogue.index) if catalogue else (None, None)
    wanted, remarks = read_held_out(held_out, logs, columns) if is_given(held_out) else (None, ())
    lists, second, unread, notes = read_lists(logs, index, read, k)

    listed = set(chain.from_iterable(lists["items"]))
    if wanted is not None:
        wanted = wanted.assign(item=read_names(wanted["item"], index, listed, ids=logs.ids))
        if listed.isdisjoint(wanted["item"]):
            notes += ("No held-out item is in any list. Check that both name items the same way.",)
    names = pseudonyms(lists["user"].unique(), "\n".join(chain.from_iterable(lists["items"][:999])))
    notes = logs.notes + notes + remarks + (catalogue.notes if catalogue else ())
    titled = items[items["title"] != ""] if items is not None and logs.ids else None
    titles = {} if titled is None else dict(zip(titled["id"], titled["title"], strict=True))
    return Evidence(lists, wanted, items, names, notes, titles, second, unread)


def pseudonyms(users: Iterable[str], secret: str) -> dict[str, str]:
    """`User 01` and so on, in an order that cannot be worked out from the ids without `secret`."""
    salt = hashlib.sha256(secret.encode()).digest()
    order = sorted(users, key=lambda user: hashlib.sha256(salt + user.encode()).digest())
    return {user: f"User {i:0{len(str(len(order)))}}" for i, user in enumerate(order, start=1)}
