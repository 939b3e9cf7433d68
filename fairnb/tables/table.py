"""A file's cells as text, with the row numbers that messages need."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from fairnb.messages import InputError, counted
from fairnb.tables import cells
from fairnb.tables.quantities import quantities, unit_of

CHUNK_ROWS = 20_000
HEAD_ROWS = 50  # rows that are searched for the header


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` gives. Its methods read a column as text, ids, numbers or times."""

    name: str  # the file's name, without its folder
    format: str
    rows: pd.DataFrame  # text ("" if empty) under our names; the index is the row in the file
    columns: Mapping[str, str]  # our name: the file's
    unused: tuple[str, ...]  # the file's other columns
    notes: tuple[str, ...] = ()  # what was skipped, with counts
    nested: tuple[str, ...] = ()  # the dotted names of nested fields that were not used
    others: tuple[str, ...] = ()  # columns and fields kept in `rows` under their own names

    def __contains__(self, column: str) -> bool:
        return column in self.columns or column in self.others

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def typed(self) -> bool:
        """Whether the format stores numbers as numbers."""
        return not self.format.startswith("text")

    @property
    def found(self) -> list[str]:
        """Every name that the file offers, for a message."""
        return [*self.columns.values(), *self.unused, *self.nested]

    def where(self, keep: pd.Series) -> "Table":
        """The same table with fewer rows."""
        return replace(self, rows=self.rows[keep])

    def without(self, rows: pd.Series, why: str) -> "Table":
        """The table less these rows, with a note that counts them."""
        return self.where(~rows).noting(*counted(rows.sum(), why))

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=self.notes + notes)

    def with_cells(self, column: str, cells: pd.Series | str) -> "Table":
        return replace(self, rows=self.rows.assign(**{column: cells}))

    def text(self, column: str) -> pd.Series:
        """Names or ids, without stray spaces or invisible characters. "" if there is no column."""
        if column not in self:
            return pd.Series("", index=self.rows.index, dtype="str")
        return cells.clean(self.rows[column])

    def ids(self, column: str) -> pd.Series:
        """`text`, with 12.0 as 12. Ids that a spreadsheet has rounded would merge, so they stop."""
        text = self.text(column)
        self.refuse(
            text.str.fullmatch(r"[1-9][.,][0-9]{1,5}E\+[1-9][0-9]"),
            column,
            "is an id that a spreadsheet has rounded. Export it again with the column as text.",
        )
        if text.str.fullmatch(r"([0-9]+([.,]0)?)?").all():
            return text.str.replace(r"[.,]0$", "", regex=True)
        return text

    def numbers(
        self, column: str, low: float = -math.inf, high: float = math.inf, whole: bool = False
    ) -> pd.Series:
        """Floats from `low` to `high`, NaN where a cell is empty or says so."""
        values = self._parsed(column, lambda text: cells.numbers(text, low, high, self.typed))
        if whole:
            self.refuse(values % 1 > 0, column, "is not a whole number. Correct it.")
        return values

    def quantities(self, column: str) -> pd.Series:
        """`numbers` that may carry one unit for the whole column: $52,000, 52k, or 45% as 45."""
        decimal_commas = "semicolons" in self.format  # which is why a file has semicolons
        return self._parsed(column, lambda text: quantities(text, self.typed, decimal_commas))

    def unit(self, column: str) -> str:
        """What a column's quantities are in, as its cells or its header's brackets say, or ""."""
        bracket = re.search(r"[(\[]([^()\[\]]+)[)\]]$", self.columns.get(column, column))
        return unit_of(self.text(column), bracket[1].strip() if bracket else "")

    def times(self, column: str) -> pd.Series:
        """Dates or times in UTC, NaT where a cell is empty."""
        return self._parsed(column, cells.times)

    def error(self, row: int, problem: str) -> InputError:
        """An error that names the file and the row."""
        return InputError(f"{self.name}, row {row}: {problem}")

    def refuse(self, bad: pd.Series, column: str, problem: str) -> None:
        """Stop at the first bad row, if any. `problem` goes on from the cell: "is not ..."."""
        if bad.any():
            row = int(bad.index[bad][0])
            values = self.rows.loc[[row], column]
            if len(values) > 1:  # a row whose lists were split
                values = values[bad.loc[[row]].to_numpy()]
            cell = re.sub(r"(?s)(.{60}).+", r"\1...", str(values.iloc[0]))
            theirs = self.columns.get(column, column)
            raise self.error(row, f"{cell!r} in column {theirs!r} {problem}")

    def _parsed(self, column: str, parse: Callable[[pd.Series], np.ndarray]) -> pd.Series:
        text = self.rows[column] if column in self else self.text(column)
        try:
            return pd.Series(parse(text), index=text.index)
        except cells.BadCell as bad:
            self.refuse(text == bad.value, column, bad.problem)
            raise


def empty_file(path: Path) -> InputError:
    return InputError(f"{path.name} is empty. Export it again.")
