"""Match a file's column names to ours."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fairnb.messages import InputError, nearest
from fairnb.tables.nested import dotted

ROWS = "rows"  # not a column: `rows=NAME` chooses among the lists of a JSON document
_JOINED = ("request", "repeat")  # several columns together may name one of these
_MOST_LISTED = 40
Aliases = Mapping[str, Sequence[str]]  # each of our names, and its other usual names


class MissingColumn(InputError):
    """A required column is absent. A caller may know better what to advise."""

    def __init__(self, file: str, column: str, found: str) -> None:
        super().__init__(file, column, found)
        self.file, self.column, self.found = file, column, found

    def __str__(self) -> str:
        return (
            f"{self.file} has no {self.column} column (found: {self.found}). Name it with "
            f"--column {self.column}=NAME (the parameter `columns`), or add one under a header."
        )


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without its case, spaces, punctuation, unit in brackets or RecBole type."""
    text = unicodedata.normalize("NFKC", name).casefold().strip()
    text = re.sub(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]$|:(token|float)(_seq)?$", "", text)
    return re.sub(r"[\W_]", "", text) or text


def words_of(name: str) -> set[str]:
    """The words of a column's name, however they are joined: `birth_year`, `birthYear`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W\d_]+", spaced.casefold()))


def listing(names: Sequence[str]) -> str:
    """Column names, short and printable enough for a message."""
    shown = [repr(name.strip()[:60])[1:-1] for name in names if name.strip()]
    return ", ".join(shown[:_MOST_LISTED]) + (", ..." if len(shown) > _MOST_LISTED else "")


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    """["user=uid2", "request="] as {"user": "uid2", "request": ""}, where "" is left unread."""
    columns: dict[str, str] = {}
    for pair in pairs:
        ours, equals, theirs = (part.strip() for part in pair.partition("="))
        if not (ours and equals):
            raise InputError(
                f"{pair!r} does not name a column. Write ours=theirs pairs (--column OURS=THEIRS), "
                "such as user=uid. With nothing after the =, that column is left unread."
            )
        ours = ours.lower()
        if columns.setdefault(ours, theirs) != theirs:
            if ours not in _JOINED:
                raise InputError(f"There are two columns for {ours!r}. Name one.")
            columns[ours] += f",{theirs}"
    return columns


@dataclass
class Wanted:
    """The columns that a caller asks for. With no `aliases`, it takes all as they are named."""

    aliases: Aliases
    required: Sequence[str] = ()
    columns: Mapping[str, str] | None = None  # ours: theirs, from the user; "" leaves one unread
    keep_others: bool = False

    def __post_init__(self) -> None:
        self.chosen = dict(self.columns or {})
        for ours in self.chosen:
            if ours not in self.aliases and ours != ROWS:
                raise InputError(
                    f"{ours!r} is not a column that can be named: write OURS=THEIRS, with our "
                    f"name first. {nearest(ours, self.aliases)}"
                )

    def may_use(self, name: str) -> bool:
        """Whether a column of this name could be one of ours, or lead to a field that was named."""
        if self.keep_others or not self.aliases or "." in name:
            return True
        usual = [alias for aliases in self.aliases.values() for alias in aliases]
        named = [*self.chosen.values(), *map(_first_name, self.chosen.values())]
        return key(name) in map(key, [*self.aliases, *usual, *named])

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """Where each of our columns is, as far as this header has them."""
        if not self.aliases:
            return {name.strip(): i for i, name in enumerate(header) if name.strip()}
        keys, found = [key(name) for name in header], dict[str, int]()
        for ours, theirs in self.chosen.items():
            if theirs and (exact := [name for name in (theirs, dotted(theirs)) if name in header]):
                found[ours] = header.index(exact[0])
            elif theirs and key(dotted(theirs)) in keys:
                found[ours] = keys.index(key(dotted(theirs)))
        # Our own names are served before any alias, so that an alias never takes one.
        options = [(ours, ours) for ours in self.aliases]
        options += [(ours, alias) for ours, names in self.aliases.items() for alias in names]
        for ours, name in options:
            free = ours not in found and ours not in self.chosen
            if free and key(name) in keys and keys.index(key(name)) not in found.values():
                found[ours] = keys.index(key(name))
        return {ours: found[ours] for ours in self.aliases if ours in found}

    def score(self, header: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header that we want."""
        found = set(self.positions(header)) if self.aliases else set()
        keys = {key(name) for name in header}
        for ours, theirs in self.chosen.items():
            if theirs and key(_first_name(theirs)) in keys:
                found.add(ours)
        return sum(ours in found for ours in self.required), len(found)

    def resolve(self, header: Sequence[str], file: str) -> dict[str, int]:
        """`positions`, or an error if a column is missing or could be either of two."""
        found = self.positions(header)
        for ours, theirs in self.chosen.items():
            if theirs and ours not in found and ours != ROWS:
                raise InputError(
                    f"{file} has no column {theirs!r} to use as {ours} (found: {listing(header)})."
                    " Name one of those."
                )
        for ours in self.required:
            if ours not in found:
                raise MissingColumn(file, ours, listing(header))
        for ours, i in found.items():
            exact = not self.aliases or self.chosen.get(ours) == header[i]
            same = str.strip if exact else key
            twins = [name for name in header if same(name) == same(header[i])]
            if len(twins) > 1:
                raise InputError(
                    f"{file} has more than one {ours} column ({listing(twins)}). "
                    "Rename or delete all but one."
                )
        return found


def _first_name(name: str) -> str:
    """The column that a dotted name starts in."""
    return dotted(name).partition(".")[0]
