"""From a file's cells to the columns that a caller wants, nested fields among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from fairnb.messages import InputError
from fairnb.tables import limits
from fairnb.tables.headers import Wanted, key
from fairnb.tables.nested import as_text, dotted, field, leaves, unpacked
from fairnb.tables.table import Table

_SAMPLE_ROWS = 300  # rows that are searched for the names of nested fields
_USUAL = 0.25  # the share of rows that must have a field, for it to be found without being named
_MOST_FIELDS = 100


@dataclass(frozen=True)
class _Field:
    """Where a nested field is: its column's position, and its dotted name inside that column."""

    column: int
    path: str
    beside_lists: bool = False  # whether the column's objects hold a list anywhere
    share: float = 1.0  # of all rows that have it


_Fields = dict[str, _Field]  # by dotted name


def build_table(
    file: str, layout: str, header: Sequence[str], chunks: Sequence[pd.DataFrame], wanted: Wanted
) -> Table:
    """The table of the wanted columns. The chunks' columns are positions in `header`."""
    if not chunks:
        raise InputError(f"{file} has a header but no rows. Export it again.")
    cells = pd.concat(chunks).astype("str").fillna("")
    fields = _usual_fields(header, cells) if wanted.aliases else {}
    wanted = replace(wanted)  # a copy, to which the nested fields that we find are added
    inner = _choose_inner_fields(wanted, header, fields)
    # A column that is read whole, such as a reply in JSON, is not searched for other columns.
    whole = wanted.positions(header).values()
    fields = {n: f for n, f in fields.items() if f.column not in whole and f.share >= _USUAL}
    _choose_by_last_name(wanted, [*header, *fields])
    named = _named_fields(wanted, header, cells)
    fields |= named

    names = [*header, *fields]
    positions = wanted.resolve(names, file)
    others: dict[str, int] = {}  # by their own names, but for any that would pass for one of ours
    for i, name in enumerate(map(str.strip, names if wanted.keep_others else ())):
        if name and name not in wanted.aliases and i not in positions.values():
            others.setdefault(name, i)
    objects = cache(lambda i: [unpacked(cell) for cell in cells[int(i)].tolist()])

    def column(i: int) -> pd.Series:
        if i < len(header):
            return cells[i] if i in cells else pd.Series("", cells.index, dtype="str")
        at = fields[names[i]]
        values = [
            value if names[i] in inner and not isinstance(value, dict) else field(value, at.path)
            for value in objects(at.column)
        ]
        return pd.Series([as_text(value) for value in values], cells.index, dtype="str")

    rows = pd.DataFrame({name: column(i) for name, i in (positions | others).items()}, cells.index)
    rest = [name.strip() for i, name in enumerate(names) if i not in positions.values()]
    opened = {header[found.column].strip() for found in named.values()}
    table = Table(
        name=file,
        format=layout,
        rows=rows,
        columns={ours: names[i].strip() for ours, i in positions.items()},
        unused=tuple(name for name in rest if name and name not in fields and name not in opened),
        nested=tuple(name for name in rest if name in fields),
        others=tuple(others),
    )
    too_long = f"is longer than the limit of {limits.CELL_CHARACTERS:,} characters. Shorten it."
    for ours in positions:
        table.refuse(rows[ours].str.len() > limits.CELL_CHARACTERS, ours, too_long)
    return table


def _usual_fields(header: Sequence[str], cells: pd.DataFrame) -> _Fields:
    """The fields that are usual in their column's objects, by dotted name, shallowest first."""
    fields, taken = {}, {key(name) for name in header}
    for i in map(int, cells.columns):
        braced = cells[i][cells[i].str.lstrip().str.startswith("{")]
        if braced.empty:
            continue
        sample = braced.sample(min(len(braced), _SAMPLE_ROWS), random_state=0).sort_index()
        objects = [found for found in map(unpacked, sample) if isinstance(found, dict)]
        values = [leaf for found in objects for leaf in leaves(found)]
        lists = any(isinstance(value, list) for _, value in values)
        for path, count in Counter(path for path, value in values if value is not None).items():
            name, share = f"{header[i].strip()}.{path}", count / len(sample)
            if share >= _USUAL and key(name) not in taken:
                fields[name] = _Field(i, path, lists, share * len(braced) / len(cells))
    return dict(sorted(fields.items(), key=lambda item: item[0].count("."))[:_MOST_FIELDS])


def _choose_inner_fields(wanted: Wanted, header: Sequence[str], fields: _Fields) -> set[str]:
    """Where one of our columns holds objects, take the field meant: `user.id`, `response.output`.

    An object that holds a list may itself be what is meant, so only a full name opens it.
    """
    chosen = {}
    for ours, i in wanted.positions(header).items() if fields else ():
        inside = {name: found for name, found in fields.items() if found.column == i}
        usual = [key(name) for name in (ours, *wanted.aliases[ours])]
        meant = [name for alias in usual for name in inside if key(name) == alias]
        meant += [
            name
            for alias in usual
            for name, found in inside.items()
            if key(found.path) == alias and not found.beside_lists
        ]
        if meant and ours not in wanted.chosen:
            chosen[ours] = meant[0]
    wanted.chosen |= chosen
    return set(chosen.values())


def _choose_by_last_name(wanted: Wanted, names: Sequence[str]) -> None:
    """Find `user` as `vars.user`, if no other field of that name is as near the top.

    Our other usual names serve only where a required column is nested. Elsewhere, some
    `metadata.score` is more likely to be an aside than a rating.
    """
    found, chosen = wanted.positions(names), wanted.chosen
    is_flat = all(ours in found for ours in wanted.required)
    for ours, aliases in wanted.aliases.items():
        if ours in found or chosen.get(ours) == "":
            continue
        free = [n for i, n in enumerate(names) if "." in n and i not in found.values()]
        options = [chosen[ours]] if ours in chosen else [ours] if is_flat else [ours, *aliases]
        for option in options:
            alike = [name for name in free if key(name.rpartition(".")[2]) == key(option)]
            depths = [name.count(".") for name in alike]
            if alike and depths.count(min(depths)) == 1:
                chosen[ours] = alike[depths.index(min(depths))]
                found[ours] = names.index(chosen[ours])
            if alike:
                break


def _named_fields(wanted: Wanted, header: Sequence[str], cells: pd.DataFrame) -> _Fields:
    """The nested fields that were chosen by name, as far as any row has them."""
    fields = {}
    for name in (dotted(theirs) for theirs in wanted.chosen.values() if theirs not in header):
        for i in map(int, cells.columns):
            start = f"{header[i].strip()}.".lower()
            path = name[len(start) :]
            if name.lower().startswith(start) and any(field(c, path) is not None for c in cells[i]):
                fields[name] = _Field(i, path)
    return fields
