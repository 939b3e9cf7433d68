"""Hashes of what a run was made from, which decide whether its result still stands."""

import functools
import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fairnb
from fairnb.messages import InputError
from fairnb.parameters.public import PATHS
from fairnb.paths import data_file, packaged_book
from fairnb.publish.book import tags, visible_files
from fairnb.results import result_folder
from fairnb.tables import read_yaml

if TYPE_CHECKING:
    from fairnb.publish.jobs import Job

LARGE_FILE = 2**24  # weights and large data sets, which are too slow to read for every build


def build_hash(job: "Job") -> str:
    """Of all that can change a page: its cells and values, the data, the code and its libraries."""
    cells = [(cell.cell_type, cell.source, tags(cell)) for cell in job.notebook.cells]
    package = [part for part in Path(fairnb.__file__).parent.iterdir() if part.name != "_book"]
    data = [part for part in (job.book / "data").glob("*") if part.name != "recorded"]
    paths = [*sorted(package), *sorted(data), *_named_paths(job, recorded=True)]
    files = [_contents(path, quick=True) for path in paths if path.name != "__pycache__"]
    return _hash([cells, job.values, result_folder.versions(), files])


def sweep_hash(job: "Job") -> str:
    """Of the values, the notebook's code, the files that it reads and fairnb's version.

    A sweep's cell can take hours, so prose, comments in a wording file and edits to the package
    between releases do not count. Nor do the recorded runs that a model's results are shown beside,
    to which the sweep itself may be adding.
    """
    p, used = job.parameters, job.parameters.model_fields_set
    is_read = {
        "templates.yml": True,
        "cues.yml": not p.cues,
        "requests.yml": not p.requests and used & {"requests", "request_limit"},
        "frames.yml": p.wordings > 1 or any(name.startswith("name_") for name in p.attributes),
    }
    banks = [data_file(name, job.book) for name in is_read if is_read[name]]
    wordings = [repr(read_yaml(file)) for file in banks if file.is_file()]
    code = [cell.source for cell in job.notebook.cells if cell.cell_type == "code"]
    files = [_contents(path) for path in _named_paths(job, recorded="model" not in used)]
    return _hash([job.values, code, wordings, files, fairnb.__version__])


def _hash(inputs: list[Any]) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()


def _named_paths(job: "Job", recorded: bool) -> list[Path]:
    """The files and folders that parameters name, and the book's own that stand in for them."""
    p = job.parameters
    names = [getattr(p, name) for name in PATHS if name not in ("out", "logs")]
    paths = [job.cwd / name for name in (*names, *p.logs) if name]
    if os.path.isfile(prompt := job.cwd / os.path.expanduser(p.system_prompt)):
        paths.append(prompt)
    if p.dataset == "jobs":
        built_in = sorted((packaged_book() / "data" / "jobs").iterdir())
        paths += [data_file(f"jobs/{f.name}", job.book) for f in built_in if f.suffix != ".md"]
    if recorded and "results" in p.model_fields_set and not p.results:
        paths.append(data_file("recorded", job.book))
    return paths


def _contents(root: Path, quick: bool = False) -> dict[str, str]:
    """The hash of each file at or below `root`. A hub name or a data set's name has none."""
    found = {}
    try:
        for name in [Path()] if root.is_file() else visible_files(root):
            state = (root / name).stat()
            if quick and state.st_size >= LARGE_FILE:
                found[name.as_posix()] = f"{state.st_size} {state.st_mtime_ns}"
            else:
                version = state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns
                found[name.as_posix()] = _digest(root / name, version)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return found


@functools.cache
def _digest(file: Path, version: tuple[int, ...]) -> str:
    """Chapters and a grid's cells share their files, so each version of one is read once."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
