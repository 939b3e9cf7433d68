"""Files of rows and cells, text or workbook: find the header, then collect the rows under it."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.messages import InputError, counted
from fairnb.tables import limits
from fairnb.tables.columns import build_table
from fairnb.tables.encoding import encoding_of, open_text, reading
from fairnb.tables.headers import Wanted
from fairnb.tables.nested import dotted
from fairnb.tables.table import CHUNK_ROWS, HEAD_ROWS, Table, empty_file

Record = tuple[int, list[str]]  # a row's number, as a spreadsheet shows it, and its cells

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_TOTAL = re.compile(r"((grand )?totals?|sum):?( [-+\d.,]+)*", re.IGNORECASE)


class _BadQuotes(InputError):
    pass


def read_delimited(path: Path, wanted: Wanted) -> Table:
    """CSV or TSV, whatever its separator and encoding."""
    encoding = encoding_of(path)
    heads = {}
    for separator in SEPARATORS:
        heads[separator] = head = list[Record]()
        with suppress(_BadQuotes):  # under the wrong separator, any quote may look unclosed
            head.extend(islice(_records(path, encoding, separator, strict=False), HEAD_ROWS))
    separator, (top, header) = _find_header(heads, wanted, path)
    padded = any(name.startswith(" ") for name in header[1:])

    def collect(**dialect: Any) -> Table:
        records = _records(path, encoding, separator, skipinitialspace=padded, **dialect)
        layout = f"text with {SEPARATORS[separator]}, {encoding}"
        return _collect(path, layout, records, header, wanted, top)

    try:
        return collect(strict=True)
    except _BadQuotes as error:
        if separator in "\t|":  # such files often have no quoting, and a quote is then just text
            with suppress(InputError):
                return collect(quoting=csv.QUOTE_NONE)
        raise error from None


def read_headless(path: Path, names: Sequence[str], separator: str, quoted: bool = False) -> Table:
    """A maker's file that has no header. A column named "" is left out."""
    with reading(path), open_text(path, encoding := encoding_of(path)) as file:
        lines = iter(partial(file.readline, limits.LINE_CHARACTERS), "")
        records: Iterator[Record] = enumerate((x.rstrip("\r\n").split(separator) for x in lines), 1)
        if quoted:
            records = _records(path, encoding, separator, strict=True, skipinitialspace=True)
        return _collect(path, f"text with no header, {encoding}", records, [*names], Wanted({}), 0)


def read_workbook(path: Path, wanted: Wanted) -> Table:
    """The sheet of an xlsx file that has the wanted columns."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as zipped:
            size = sum(member.file_size for member in zipped.infolist())
        fix = "Save it as CSV."
        limits.refuse_past(size, limits.WHOLE_FILE_BYTES, f"{path.name}, unpacked,", fix)
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),  # about styles, which we do not read
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            heads = {s.title: list(islice(_sheet(s), HEAD_ROWS)) for s in book.worksheets}
            title, (top, header) = _find_header(heads, wanted, path)
            width = len(header)
            records = ((n, (cells + [""] * width)[:width]) for n, cells in _sheet(book[title]))
            table = _collect(path, f"workbook, sheet {title!r}", records, header, wanted, top)
            others = sum(any(any(cells) for _, cells in head) for head in heads.values()) - 1
            return table.noting(*counted(others, f"Sheets other than {title!r}, not read"))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"Cannot read {path.name} as an xlsx workbook ({error}). Save it as xlsx or CSV."
        ) from None


def _records(path: Path, encoding: str, separator: str, **dialect: Any) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    number = 0
    with open_text(path, encoding) as file:
        lines = iter(partial(file.readline, limits.LINE_CHARACTERS), "")
        try:
            for number, cells in enumerate(csv.reader(lines, delimiter=separator, **dialect), 1):
                yield number, cells
        except csv.Error as error:
            problem = "a quote is never closed, or has text after it"
            if "limit" in str(error):
                problem = f"a cell has over {limits.CELL_CHARACTERS:,} characters, or {problem}"
            raise _BadQuotes(
                f"{path.name}, row {number + 1}: {problem}. Check that the file is whole, and "
                'that a cell with a quote in it is written "like ""this"""'
            ) from None


def _sheet(sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut the sheet short
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """A workbook's cell as text: 1984 rather than 1984.0, and 007 if it is formatted so."""
    value = cell.value
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if type(value) in (int, float) and value == int(value):
        zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value).replace("_x000D_", "\r")


def _find_header(
    heads: Mapping[str, list[Record]], wanted: Wanted, path: Path
) -> tuple[str, Record]:
    """Among separators or sheets, the row with most wanted names; else the first full row."""
    best, found = None, None
    for name, head in heads.items():
        filled = [(number, cells) for number, cells in head if "".join(cells).strip()]
        widths = Counter(len(cells) for _, cells in filled)
        # The wrong separator cuts a cell of several lines into rows, so their number is no sign.
        rows = len(filled) if name in SEPARATORS else 1
        for number, cells in filled:
            usual = widths[len(cells)] / rows if len(cells) > 1 else 0
            named = sum(bool(cell.strip()) for cell in cells)
            score = (*wanted.score(cells), usual, named > len(cells) / 2, -number, len(cells))
            if best is None or score > best:
                best, found = score, (name, (number, cells))
    if found is None:
        raise empty_file(path)
    return found


def _collect(
    path: Path, layout: str, records: Iterator[Record], header: list[str], wanted: Wanted, top: int
) -> Table:
    """The rows under the header, which is in row `top`."""
    above, head = list(islice(records, top))[:-1], list(islice(records, HEAD_ROWS))
    starts = [{row[i].lstrip()[:1] for _, row in head if i < len(row)} for i in range(len(header))]
    is_dotted = any("." in dotted(name) for name in (*header, *wanted.chosen.values()))
    if not is_dotted and not any("{" in found for found in starts):
        wanted.resolve(header, path.name)  # a missing column is told before any faulty row
    # Only what may be ours, or may hold nested fields, is worth keeping in memory.
    kept = [
        i
        for i, name in enumerate(header)
        if name.strip() and (wanted.may_use(name) or "{" in starts[i] or starts[i] <= {""})
    ]
    skipped = Counter({"Rows above the header": sum(any(cells) for _, cells in above)})
    rows, chunks = _data_rows(chain(head, records), header, skipped, path), []
    while chunk := list(islice(rows, CHUNK_ROWS)):
        columns = {i: [cells[i] for _, cells in chunk] for i in kept}
        chunks.append(pd.DataFrame(columns, index=[number for number, _ in chunk], dtype="str"))
    notes = tuple(f"{what}, skipped: {count:,}." for what, count in skipped.items() if count)
    return build_table(path.name, layout, header, chunks, wanted).noting(*notes)


def _data_rows(
    records: Iterable[Record], header: list[str], skipped: Counter[str], path: Path
) -> Iterator[Record]:
    width, last = len(header), None
    named = max(i for i, name in enumerate(header, 1) if name.strip())
    for record in records:
        number, cells = record
        if not (cells and cells[0].strip()) and not "".join(cells).strip():
            skipped["Empty rows"] += 1
        elif len(cells) == 1 < width and cells[0].startswith(("#", "```", "\x1a")):
            skipped["Comment rows"] += 1
        elif cells[-1] == header[-1] and [cells[0].lstrip("\ufeff"), *cells[1:]] == header:
            skipped["Repeats of the header"] += 1
        else:
            if last is None and len(cells) >= named and not any(cells[len(header) :]):
                width = len(cells)  # only the header, or only the rows, may end in a separator
            if len(cells) not in (width, len(header)) or any(cells[len(header) :]):
                raise InputError(
                    f"{path.name}, row {number}: {len(cells)} cells where {len(header)} are "
                    "expected. Put quotes around a cell that holds the separator or a line break, "
                    "fill in a row that was cut short, or delete a row that is not data."
                )
            if last:
                yield last
            last = record
    if last and len(header) > 1 and _TOTAL.fullmatch(" ".join(" ".join(last[1]).split())):
        skipped["Rows of totals"] += 1
    elif last:
        yield last
