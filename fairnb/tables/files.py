"""The one reader of people's tables, and the CSV writer that it undoes."""

import codecs
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fairnb.messages import InputError
from fairnb.tables import limits
from fairnb.tables.archives import gunzipped
from fairnb.tables.cells import whole_characters
from fairnb.tables.encoding import encoding_of, open_text, reading
from fairnb.tables.headers import Aliases, Wanted
from fairnb.tables.records import read_json, read_parquet
from fairnb.tables.sheets import read_delimited, read_workbook
from fairnb.tables.table import Table

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first. Text that already has
# such apostrophes gets one more, so that reading can take exactly one off.
_FORMULA = r"'*(?:[\t\r]|[ \n]*[-=+@])"


def read_table(
    path: str | Path,
    wanted: Aliases | None = None,
    *,
    required: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    keep_others: bool = False,
) -> Table:
    """Read CSV, TSV, JSON Lines, JSON, Parquet or xlsx, gzipped or not, told apart by content.

    `wanted` maps each of our column names to its other usual names, best first; without it, every
    column comes back under its own name. `columns` holds the user's choices, ours: theirs, where
    a dotted name reaches a nested field. `keep_others` adds the other columns, by their own names.
    """
    path = Path(path).expanduser()
    asked = Wanted(wanted or {}, required, columns, keep_others)
    with reading(path):
        check_file(path)
        with gunzipped(path) as plain:
            return _read(plain, asked)


def read_text(path: str | Path) -> str:
    """A small text file, in any encoding that tables may have, with "\\n" at its lines' ends."""
    path = Path(path).expanduser()
    with reading(path):
        limits.refuse_past(path.stat().st_size, limits.TEXT_BYTES, path.name, "Check the path.")
        with open_text(path, encoding_of(path)) as file:
            return re.sub("\r\n?", "\n", file.read())


def check_file(path: Path) -> None:
    """Stop unless this is a plain file within the size limit."""
    if not path.is_file():
        what = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {what}. Give the path of a table, such as a CSV file.")
    fix = "Split it, or keep fewer rows or columns."
    limits.refuse_past(path.stat().st_size, limits.FILE_BYTES, path.name, fix)


def _read(path: Path, wanted: Wanted) -> Table:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(b"PAR1"):
        return read_parquet(path, wanted)
    if head.startswith(b"PK\x03\x04"):
        return _unguarded(read_workbook(path, wanted))
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path.name} is an old or password-protected workbook. Save it as xlsx or CSV."
        )
    start = head.replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16)
    if re.match(rb'\s*(\{\s*["}]|\[\s*[{\]])', start) or re.search(
        r"(?i)\.(nd)?jsonl?(\.gz)?$", path.name
    ):
        return read_json(path, wanted)
    return _unguarded(read_delimited(path, wanted))


def _unguarded(table: Table) -> Table:
    """Without the apostrophes of `write_csv`, which stay when its file is saved as a workbook."""
    rows = table.rows.copy()
    for name, cells in table.rows.items():
        if cells.str.startswith("'").any():
            rows[name] = cells.mask(cells.str.match(f"'{_FORMULA}"), cells.str.removeprefix("'"))
    return replace(table, rows=rows)


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Write UTF-8 CSV in which no text is a formula. Lists become JSON; the index is left out."""
    fields = [[_field(value) for value in column.tolist()] for _, column in frame.items()]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_field(str(name)) for name in frame.columns) + "\n")
        file.writelines(",".join(row) + "\n" for row in zip(*fields, strict=True))


def _field(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        value = json.dumps(np.asarray(value, dtype=object).tolist(), ensure_ascii=False)
    if not isinstance(value, str):
        return "" if pd.isna(np.asarray(value, dtype=object)) else str(value)
    text = whole_characters(f"'{value}" if re.match(_FORMULA, value) else value)
    # Semicolons and tabs too: some spreadsheets split on them, which would start a new cell.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]|^ ', text) else text
