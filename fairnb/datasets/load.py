"""Data sets by name or by path."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from fairnb.datasets import domains, store
from fairnb.datasets.dataset import DOMAINS, Dataset, assemble
from fairnb.datasets.formats import opened, recognise, refuse_columns, tables_in
from fairnb.datasets.readers import own
from fairnb.datasets.sources import SOURCES
from fairnb.messages import InputError, nearest
from fairnb.paths import data_file


def load_dataset(
    name_or_path: str | Path = "ml-100k",
    columns: Mapping[str, str] | None = None,
    domain: str | None = None,
) -> Dataset:
    """A named data set, fetched on first use, or the one in a folder, an archive or a file.

    A folder with `people.csv` and `items.csv` is a domain of one's own, as `jobs` is.
    `columns` maps our column names to a table's own. `domain` says what the items are.
    """
    if name_or_path == domains.JOBS:
        return domains.load_domain(data_file("jobs/people.csv").parent, {})
    columns = columns or {}
    source = SOURCES.get(name_or_path) if isinstance(name_or_path, str) else None
    if not source and domains.is_domain(folder := _existing(name_or_path)):
        return domains.load_domain(folder, columns, domain)
    if domain and domain not in DOMAINS:
        raise InputError(f"{domain!r} is not a domain of histories. {nearest(domain, DOMAINS)}")
    if source:
        refuse_columns(source.name, columns)
        if domain and domain not in (source.domain, "items"):
            raise InputError(
                f"{source.name} holds {source.domain}, not {domain}. Leave out the domain, or "
                "choose another data set from `fairnb data list`."
            )
        return replace(store.load(source), domain=domain or source.domain)

    path = _existing(name_or_path)
    with opened(path) as plain:
        if columns.get("user") == "" and plain.is_dir():
            raw = own.read_people(plain, tables_in(plain), columns, domain)
        else:
            raw = recognise(plain).read(columns, domain)
    name = Path(os.path.abspath(path)).name
    layout = "" if raw.format.startswith("table") else f" in the format of {raw.format}"
    data = assemble(raw, name, f"{name}, supplied by the user{layout}")
    # A copy of a named data set keeps its maker's credit.
    twins = (s for s in SOURCES.values() if s.checksum and data.checksum.startswith(s.checksum))
    return replace(data, credit=next((twin.credit for twin in twins), data.credit))


def fetch_dataset(name: str, copy: str | Path | None = None) -> Dataset:
    """Make a named data set usable offline: download it, or install the `copy` that one has."""
    if name == domains.JOBS:
        raise InputError(f"{name} is built in, and needs no download. Use `-p dataset {name}`.")
    if name not in SOURCES:
        raise InputError(f"There is no data set named {name!r}. {nearest(name, SOURCES)}")
    if copy is not None:
        store.install(SOURCES[name], _existing(copy, names=False))
    return load_dataset(name)


def _existing(given: str | Path, names: bool = True) -> Path:
    path = os.path.expanduser(given)
    if os.path.exists(path):
        return Path(path)
    if names and os.sep not in path and "." not in path:
        hint = nearest(path, [*SOURCES, domains.JOBS])
        raise InputError(f"{path!r} is neither a named data set nor a file or folder. {hint}")
    raise InputError(f"{path} does not exist. Check the path; the working folder is {Path.cwd()}.")
