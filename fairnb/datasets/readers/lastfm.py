"""The listens of LastFM-1K."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fairnb.datasets import fields
from fairnb.datasets.dataset import Raw
from fairnb.messages import InputError, counted
from fairnb.tables import read_table
from fairnb.tables.cells import clean
from fairnb.tables.encoding import encoding_of

FIRST_LISTEN = r"\A[^\t\n]+\t[\d-]{10}t[\d:]{8}z(\t[^\t\n]*){4}(\n|$)"
_LISTEN = ("user", "time", "artist_id", "artist", "track_id", "track")
_BLOCK_BYTES = 1 << 23


def read_1k(listens: Path, profiles: Path | None, domain: str | None) -> Raw:
    """One row a user and song (or artist), with its plays and the time of the first."""
    songs, broken = domain != "artists", list[int]()
    name = ["artist", "track"] if songs else ["artist"]
    try:
        # 19 million listens do not fit in memory as text, so each block is added up at once.
        rows = pd.concat(_added_up(block, name) for block in _blocks(listens, broken))
    except pa.ArrowException as error:
        raise InputError(f"Cannot read {listens.name} ({error}). Unpack it again.") from None
    rows = _added_up(rows, name)
    total, rows = int(rows["amount"].sum()), rows[rows[name[-1]] != ""]

    # Ids follow the names' order, so that they do not depend on the order of the listens.
    rows["item"] = (rows.groupby(name).ngroup() + 1).astype("str")
    listed = rows.drop_duplicates("item")
    items = listed[["item"]].assign(title=clean(listed[name[-1]]))
    items["creator"] = clean(listed["artist"]) if songs else ""
    rows = rows.drop(columns=name)

    kept = int(rows["amount"].sum())
    notes = counted(len(broken), "Rows dropped because they do not have six fields")
    notes += counted(total - kept, "Listens dropped because they have no name")
    notes += counted(kept - len(rows), "Later listens, added to the first as plays")
    users = None
    if profiles:
        wanted = fields.aliases("gender", "age") | {"user": ["#id"]}
        users, remarks = fields.people(read_table(profiles, wanted, required=("user",)))
        notes += remarks
    columns = {"user": "userid", "title": "traname" if songs else "artname", "time": "timestamp"}
    domain, total = "songs" if songs else "artists", total + len(broken)
    return Raw("LastFM-1K", domain, rows, items, total, users, notes, columns)


def _blocks(path: Path, broken: list[int]) -> Iterator[pd.DataFrame]:
    def skip(row: csv.InvalidRow) -> str:
        broken.append(row.actual_columns)
        return "skip"

    used, encoding = ["user", "time", "artist", "track"], encoding_of(path)
    reading = csv.ReadOptions(
        column_names=_LISTEN, block_size=_BLOCK_BYTES, encoding=encoding, use_threads=False
    )
    parsing = csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip)
    types = csv.ConvertOptions(column_types=dict.fromkeys(used, pa.string()), include_columns=used)
    with csv.open_csv(path, reading, parsing, types) as reader:
        for batch in reader:
            time = pc.strptime(batch["time"], "%Y-%m-%dT%H:%M:%SZ", "us", error_is_null=True)
            yield batch.to_pandas().assign(time=time.to_pandas(), amount=1.0)


def _added_up(listens: pd.DataFrame, name: list[str]) -> pd.DataFrame:
    pairs = listens.groupby(["user", *name], as_index=False, sort=False)
    return pairs.agg({"time": "min", "amount": "sum"})
