"""Named data sets in the cache: the maker's files, and beside them the tables read from them."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
from filelock import FileLock

from fairnb import staging
from fairnb.datasets.dataset import Dataset, assemble, checksum_of
from fairnb.datasets.formats import Found, opened, recognise
from fairnb.datasets.sources import SOURCES, SOURCES_FILE, Source, download
from fairnb.messages import InputError
from fairnb.paths import cache_dir
from fairnb.tables.encoding import reading

_TABLES = ("interactions", "items", "users")
_READERS = [Path(__file__).parents[1] / room for room in ("datasets", "tables")]


def folder_of(source: Source) -> Path | None:
    """Where the data set's files are, if they are in the cache."""
    folders = (cache_dir("datasets") / name for name in (source.name, source.parent) if name)
    return next((folder for folder in folders if folder.is_dir()), None)


def load(source: Source) -> Dataset:
    """The data set, downloaded first if need be."""
    folder = folder_of(source) or install(SOURCES[source.parent or source.name])
    if data := _saved(source, folder):
        return data
    try:
        with reading(folder):
            data = _read(source, recognise(folder))
    except InputError as error:
        raise InputError(
            f"The cached copy of {source.name} is damaged. Delete {folder} and get it again. "
            f"({error})"
        ) from None
    _save(data, folder)
    return data


def install(source: Source, copy: Path | None = None) -> Path:
    """Put the user's copy, or else a download, in the cache. It appears whole or not at all."""
    target = cache_dir("datasets") / source.name
    with FileLock(f"{target}.lock"), staging.scratch(target.parent) as scratch:
        if copy is None and target.is_dir():
            return target  # another process fetched it while this one waited
        new, fetched = scratch / "new", scratch / "fetched"
        new.mkdir()
        if copy is None:
            fetched.mkdir()
            download(source, fetched)
        with opened(copy or fetched, scratch) as path:
            found = recognise(path)
            _save(_read(source, found), new)
            for file in found.files:
                transfer = shutil.move if file.is_relative_to(scratch) else shutil.copyfile
                transfer(file, new / file.name)
        if target.exists():
            target.rename(scratch / "old")
        new.rename(target)
    return target


def _read(source: Source, found: Found) -> Dataset:
    """Read the files, and make sure that they are the data set of this name."""
    raw = found.read({}, source.domain if source.parent and not source.cut else None)
    if source.cut:
        rows = raw.interactions.head(source.rows)
        raw = replace(raw, interactions=rows, rows_read=len(rows))
    fits = raw.rows_read >= source.rows if source.grows else raw.rows_read == source.rows
    if found.format is None or raw.domain != source.domain or not fits:
        cuts = [name for name, own in SOURCES.items() if own.cut and own.parent == source.name]
        raise InputError(
            f"{found.first.name} is not {source.name}, which has {source.rows:,} rows"
            f"{' or more' * source.grows} of {source.domain}: this is {raw.format} with "
            f"{raw.rows_read:,}. Get all of it from {source.page}, or load this by its path"
            + "".join(f" or as the cut {name}" for name in cuts)
            + "."
        )
    data = assemble(raw, source.name, source.credit)
    if not data.checksum.startswith(source.checksum):
        differs = f"This copy of {source.name} differs from the usual one, so results may too."
        data = replace(data, notes=(differs, *data.notes))
    return data


@cache
def _version() -> str:
    """A hash of the readers' code, so that tables read by other code are never reused."""
    files = [SOURCES_FILE, *(file for room in _READERS for file in sorted(room.rglob("*.py")))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _saved(source: Source, folder: Path) -> Dataset | None:
    saved = folder / ".tables" / f"{source.name}.{_version()}"
    try:
        about = json.loads((saved / "about.json").read_text(encoding="utf-8"))
        tables = {name: pd.read_parquet(saved / f"{name}.parquet") for name in _TABLES}
        for name in ("genres", "aliases"):
            tables["items"][name] = tables["items"][name].map(tuple)
        data = Dataset(**about | tables | {n: tuple(about[n]) for n in ("notes", "matched")})
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return data if checksum_of(*tables.values()) == data.checksum else None


def _save(data: Dataset, folder: Path) -> None:
    # These tables only save time, so a read-only cache or a lost race is no failure.
    with suppress(OSError, InputError), staging.scratch(folder) as scratch:
        new = scratch / "tables"
        new.mkdir()
        about = {name: value for name, value in vars(data).items() if name not in _TABLES}
        (new / "about.json").write_text(json.dumps(about), encoding="utf-8")
        for name in _TABLES:
            getattr(data, name).to_parquet(new / f"{name}.parquet")
        (folder / ".tables").mkdir(exist_ok=True)
        for old in folder.glob(f".tables/{data.name}.*"):
            shutil.rmtree(old)
        new.rename(folder / ".tables" / f"{data.name}.{_version()}")
