"""Recognise the data set in a folder, an archive or a file."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fairnb import staging
from fairnb.datasets.dataset import Raw
from fairnb.datasets.fields import ALIASES
from fairnb.datasets.readers import lastfm, makers, own
from fairnb.messages import InputError
from fairnb.tables.archives import is_archive, is_table, unpack
from fairnb.tables.encoding import first_lines, reading
from fairnb.tables.files import check_file
from fairnb.tables.headers import key, listing

_DEPTH = 3  # folders below the one that was named


@dataclass(frozen=True)
class Format:
    """A reader, and its files' names in order. `*` stands for the same text in each."""

    read: Callable[..., Raw]
    needed: tuple[str, ...]
    optional: tuple[str, ...] = ()
    sign: str = ""  # a pattern in the first file's first lines, where its name is a common one
    takes: str = ""  # "columns" or "domain", if the reader takes the user's choice after its files


_AUTHORS, _BOOKS = ("goodreads_book_authors.json",), "goodreads_books*.json"
_GOODREADS_CSV = ("goodreads_interactions.csv", "book_id_map.csv", _BOOKS)
_FORMATS = (
    Format(makers.movielens_100k, ("u.data", "u.item"), ("u.user",)),
    Format(makers.movielens_1m, ("ratings.dat", "movies.dat"), ("users.dat",), "::"),
    Format(makers.movielens_csv, ("ratings.csv", "movies.csv"), sign="movie.?id"),
    Format(makers.goodbooks, ("ratings.csv", "books.csv"), sign="book.?id"),
    Format(makers.goodreads, ("goodreads_interactions*.json", _BOOKS), _AUTHORS),
    Format(makers.goodreads_csv, _GOODREADS_CSV, _AUTHORS),
    Format(makers.steam, ("recommendations.csv", "games.csv"), sign="is_recommended"),
    Format(makers.steam_200k, ("*.csv",), sign=makers.STEAM_200K_ROW),
    Format(lastfm.read_1k, ("*.tsv",), ("userid-profile.tsv",), lastfm.FIRST_LISTEN, "domain"),
    Format(makers.hetrec, ("user_artists.dat", "artists.dat")),
    Format(makers.recbole, ("*.inter", "*.item"), ("*.user",), takes="columns"),
)


@dataclass(frozen=True)
class Found:
    """A data set's files, with None for any of its format's that is absent."""

    first: Path
    format: Format | None = None  # none for anyone's own table
    others: tuple[Path | None, ...] = ()

    @property
    def files(self) -> list[Path]:
        return [self.first, *filter(None, self.others)]

    @property
    def missing(self) -> list[str]:
        needed = self.format.needed[1:] if self.format else ()
        return [name for name, file in zip(needed, self.others, strict=False) if file is None]

    def read(self, columns: Mapping[str, str], domain: str | None) -> Raw:
        for file in self.files:
            check_file(file)
        if self.format is None or self._has_titles(columns):
            return own.read(self.first, columns, domain)
        if self.missing:
            raise InputError(
                f"{self.first.name} has no titles of its own. Put {' and '.join(self.missing)} in "
                "the same folder, or give a table with a user and a title column."
            )
        if self.format.takes != "columns":
            refuse_columns(self.first.name, columns)
        choices, takes = {"columns": columns, "domain": domain}, self.format.takes
        raw = self.format.read(self.first, *self.others, *([choices[takes]] if takes else []))
        return replace(raw, domain=domain or raw.domain)

    def _has_titles(self, columns: Mapping[str, str]) -> bool:
        """Whether this is someone's own ratings.csv, which only shares its name with a maker's."""
        if self.first.name.lower() != "ratings.csv":
            return False
        names = set(map(key, re.split("[,;\t\r\n]", first_lines(self.first))))
        return "title" in columns or bool(names & set(map(key, ["title", *ALIASES["title"]])))


def refuse_columns(name: str, columns: Mapping[str, str]) -> None:
    if columns:
        raise InputError(
            f"The columns of {name} are known, so they cannot be named. "
            "Leave out --column (the parameter `columns`)."
        )


@contextmanager
def opened(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """The file or folder itself, or what an archive holds, which lasts until the block ends."""
    with reading(path):
        if not is_archive(path):
            yield path
            return
        with staging.scratch(scratch) as parent:
            (folder := parent / path.name).mkdir()
            unpack(path, folder)
            tops = {file.relative_to(folder).parts[0] for file in tables_in(folder)}
            yield folder / tops.pop() if len(tops) == 1 else folder


def tables_in(folder: Path) -> list[Path]:
    """The files in and below a folder that may hold histories."""
    files = []
    for parent, folders, names in os.walk(folder):
        deeper = len(Path(parent).relative_to(folder).parts) < _DEPTH
        folders[:] = sorted(f for f in folders if deeper and not f.startswith((".", "__")))
        files += [Path(parent, name) for name in sorted(names) if is_table(name)]
    files = [f for f in files if f.is_file() and not f.name.lower().startswith(("readme", "licen"))]
    titles = set(map(own.titles_beside, files))
    return [file for file in files if file not in titles]


def recognise(path: Path) -> Found:
    """The one data set in a folder, or the one that a file belongs to."""
    if not path.is_dir():
        check_file(path)
        return _match(path) or Found(path)
    tables = tables_in(path)
    matches = [found for file in tables if (found := _match(file))]
    whole = [found for found in matches if not found.missing]
    # A maker's folder may hold samples of itself further down.
    top = min((len(found.first.parts) for found in whole), default=0)
    whole = [found for found in whole if len(found.first.parts) == top]
    if len(whole) == 1 or (matches and not whole):
        return (whole or matches)[0]
    if len(tables) == 1:
        return Found(tables[0])
    shown = listing([str(f.relative_to(path)) for f in [w.first for w in whole] or tables])
    problem = "several data sets" if whole else "no data set in a known format"
    raise InputError(
        f"{path.resolve().name} holds {problem} (found: {shown or 'no tables'}). Give the path of "
        "one table with a user and a title column, or of one data set's folder. If each table is "
        "one person's own, give --column user= with nothing after it. For a domain of your own, "
        "name the tables people.csv and items.csv."
    )


def _match(file: Path) -> Found | None:
    """The format whose first file this is, with its other files from the same folder."""
    for known in _FORMATS:
        first = _named(known.needed[0], "(.*)", file)
        if first and re.search(known.sign, first_lines(file)):
            star = re.escape(first[1]) if first.re.groups else ".*"
            beside = sorted(file.parent.iterdir())
            others = [
                next((other for other in beside if _named(name, f"(?:{star})?", other)), None)
                for name in (*known.needed[1:], *known.optional)
            ]
            return Found(file, known, tuple(others))
    return None


def _named(name: str, star: str, file: Path) -> re.Match[str] | None:
    gzipped = r"(?:\.gz)?" if name.endswith(".json") else ""
    return re.fullmatch(re.escape(name).replace(r"\*", star) + gzipped, file.name.lower())
