"""Data whose values have names and types: JSON Lines, JSON, Parquet and data frames."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fairnb.messages import InputError
from fairnb.tables import limits
from fairnb.tables.columns import build_table
from fairnb.tables.encoding import encoding_of, open_text
from fairnb.tables.headers import ROWS, Aliases, Wanted, key, listing
from fairnb.tables.nested import as_text, dotted, field
from fairnb.tables.table import CHUNK_ROWS, HEAD_ROWS, Table, empty_file

_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def read_frame(
    frame: pd.DataFrame, name: str = "The table", wanted: Aliases | None = None, **options: Any
) -> Table:
    """`read_table` for a data frame. Messages call it `name`, and count its rows from 1."""
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    columns = (own.tolist() for _, own in frame.items())
    return _from_columns(
        name, "data frame", frame.columns, columns, Wanted(wanted or {}, **options)
    )


def read_parquet(path: Path, wanted: Wanted) -> Table:
    try:
        about = pq.read_metadata(path)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.refuse_past(size, limits.UNPACKED_BYTES, f"{path.name}, unpacked,", "Split it.")
        table = pq.ParquetFile(path).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path.name} as Parquet ({error}). Save it again.") from None
    columns = ((c.cast("str") if pa.types.is_temporal(c.type) else c).to_pylist() for c in table)
    return _from_columns(path.name, "Parquet", table.column_names, columns, wanted)


def _from_columns(
    file: str, layout: str, names: Iterable, columns: Iterable[list], wanted: Wanted
) -> Table:
    cells = pd.DataFrame(
        {i: pd.Series(map(as_text, c), dtype="str") for i, c in enumerate(columns)}
    )
    chunks = [cells.set_axis(cells.index + 1)] if len(cells) else []
    return build_table(file, layout, list(map(as_text, names)), chunks, wanted)


def read_json(path: Path, wanted: Wanted) -> Table:
    """One object after another, one array of objects, or a document that holds such an array."""
    encoding = encoding_of(path)
    layout = f"JSON, {encoding}"
    with open_text(path, encoding) as file:
        values = _values(file, path)
        first = list(islice(values, 2))
        if len(first) != 1:
            return _from_objects(path, layout, chain(first, values), wanted)
    document = first[0][1]
    if isinstance(document, dict):
        return _from_document(path, layout, document, wanted)
    rows = document if isinstance(document, list) else [document]
    return _from_objects(path, layout, enumerate(rows, 1), wanted)


def _from_objects(
    path: Path, layout: str, objects: Iterable[tuple[int, Any]], wanted: Wanted
) -> Table:
    may_use = cache(wanted.may_use)
    header: list[str] = []
    places: dict[str, int] = {}  # rows may differ in which keys they have, and in their case
    objects, chunks = iter(objects), []
    while True:
        rows = {}
        for number, record in islice(objects, CHUNK_ROWS):
            if not isinstance(record, dict):
                raise InputError(
                    f"{path.name}, row {number}: not a JSON object. "
                    'Write each row as {"column": "value", ...}.'
                )
            rows[number] = row = dict[int, str]()
            for name, value in record.items():
                i = places.setdefault(key(name), len(header))
                if i < len(header) and header[i] != name and header[i] in record:
                    i = places.setdefault(f" {name}", len(header))
                if i == len(header):
                    header.append(name)
                is_object = value[:1] == "{" if isinstance(value, str) else isinstance(value, dict)
                if is_object or may_use(name):
                    row[i] = as_text(value)
        if not rows:
            break
        chunks.append(pd.DataFrame(list(rows.values()), index=list(rows), dtype="str"))
    if not header:
        raise empty_file(path)
    return build_table(path.name, layout, list(map(as_text, header)), chunks, wanted)


def _from_document(path: Path, layout: str, document: dict[str, Any], wanted: Wanted) -> Table:
    """The list of rows in a document: the one named, or that has the most of our columns."""
    lists = dict(_row_lists(document))
    if name := wanted.chosen.get(ROWS, ""):
        best = [name] if _as_rows(field(document, dotted(name))) else []
    else:
        scores = {name: _columns_found(path, rows, wanted) for name, rows in lists.items()}
        # A file's only object may be a row itself, and not a wrapping around the rows.
        is_row = wanted.required and _columns_found(path, [document], wanted)
        if not lists or (is_row and not any(scores.values())):
            return _from_objects(path, layout, [(1, document)], wanted)
        best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        problem = f"no list of rows under {name!r}" if name else "several lists of rows"
        raise InputError(
            f"{path.name} holds {problem} (found: {listing(list(lists)) or 'none'}). Name one "
            f"with --column {ROWS}=NAME (the parameter `columns`), or save it as a file of its own."
        )
    name = best[0]
    rows = lists.pop(name, None) or _as_rows(field(document, dotted(name)))
    where = f", rows under {name}" if name else ""
    table = _from_objects(path, layout + where, enumerate(rows, 1), wanted)
    unread = f"The rows are those under {name}. Other lists, not read: {listing(list(lists))}."
    return table.noting(unread) if lists else table


def _row_lists(value: Any, name: str = "") -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each list of rows in a document, and its dotted name."""
    if rows := _as_rows(value):
        yield name, rows
    elif isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from _row_lists(inner, f"{name}.{inner_name}" if name else inner_name)


def _as_rows(value: Any) -> list[dict[str, Any]]:
    """The rows of a list of objects, of equally long columns, or of objects under their ids."""
    if isinstance(value, list):
        return value if value and isinstance(value[0], dict) else []
    columns = list(value.values()) if isinstance(value, dict) else []
    if len(columns) > 1 and all(isinstance(inner, dict) for inner in columns):
        return _keyed_rows(value)
    if len(columns) < 2 or not all(isinstance(c, list) and not _as_rows(c) for c in columns):
        return []
    if len(set(map(len, columns))) > 1:
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _keyed_rows(objects: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows under their ids or, as pandas writes by default, columns of cells under row numbers."""
    first, *others = objects.values()
    if not first or not all(2 * len(first.keys() & other.keys()) > len(first) for other in others):
        return []
    if all(name.isdigit() for name in first):
        return [{name: cells.get(row) for name, cells in objects.items()} for row in first]
    return list(objects.values())


def _columns_found(path: Path, rows: list[dict[str, Any]], wanted: Wanted) -> int:
    """How many of our columns a list's first rows have, or 0 if they lack one that is needed."""
    with suppress(InputError):
        table = _from_objects(path, "", enumerate(rows[:HEAD_ROWS]), wanted)
        return len(table.columns) if wanted.aliases else 0
    return 0


def _values(file: TextIO, path: Path) -> Iterator[tuple[int, Any]]:
    """The file's top-level values, numbered by line if each has one, and else in turn."""
    lines = enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS), ""), 1)
    filled = ((number, line.strip().lstrip("\ufeff")) for number, line in lines if line.strip())
    first = next(filled, (0, ""))
    if _is_whole_object(first[1]):  # JSON Lines, which need not fit in memory
        for number, line in chain([first], filled):
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise _not_json(path, number, error) from None
        return
    fix = "Save it as JSON Lines, one object a line."
    limits.refuse_past(path.stat().st_size, limits.WHOLE_FILE_BYTES, path.name, fix)
    file.seek(0)
    text, end, number = file.read(), 0, 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise _not_json(path, getattr(error, "lineno", 1), error) from None
        number += 1
        yield number, value


def _is_whole_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return line.startswith("{") and isinstance(json.loads(line), dict)
    return False


def _not_json(path: Path, line: int, error: Exception) -> InputError:
    return InputError(
        f"{path.name}, line {line}: not valid JSON ({getattr(error, 'msg', 'too large')}). "
        "Check that the file is whole, and fix or delete that line."
    )
