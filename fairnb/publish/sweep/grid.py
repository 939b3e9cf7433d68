"""Grid files, and their cells: each with checked values, a folder name and its command."""

import hashlib
import itertools
import json
import math
import os
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairnb.messages import InputError, nearest, notice
from fairnb.parameters import checks
from fairnb.parameters.public import PATHS, public
from fairnb.paths import book_root
from fairnb.publish import jobs
from fairnb.results import result_folder
from fairnb.tables import read_yaml

KEYS = ("notebook", "parameters", "grid")
MOST_CELLS = 1000
LONGEST_NAME = 120


@dataclass(frozen=True)
class Grid:
    """A grid file's contents. `jobs.plan` checks the names and values."""

    notebook: str
    parameters: dict[str, Any]
    grid: dict[str, list[Any]]

    def cells(self, vary: Collection[str] | None = None) -> Iterator[dict[str, Any]]:
        """Each combination of values. With `vary`, the other names keep their first value."""
        axes = [v if vary is None or name in vary else v[:1] for name, v in self.grid.items()]
        for values in itertools.product(*axes):
            yield self.parameters | dict(zip(self.grid, values, strict=True))


@dataclass(frozen=True)
class GridCell:
    """One combination of a grid's values."""

    name: str
    settings: dict[str, str]  # its value of each grid parameter, fit to publish
    job: jobs.Job
    command: str

    def state(self, out: Path) -> str:
        """Whether it is finished, damaged or to run, in the sweep's folder `out`."""
        if jobs.is_current(self.job, out / self.name):
            return "finished"
        return "damaged" if result_folder.damaged_files(out / self.name) else "to run"


def read_grid(file: Path) -> Grid:
    """Read a grid file, and check its shape."""
    content = read_yaml(file)
    for key in content:
        if key not in KEYS:
            raise InputError(f"{file} has an unknown key {key!r}. {nearest(key, KEYS)}")
    if not content.get("notebook"):
        raise InputError(f"{file} names no notebook. Add a line such as `notebook: 03_obs_ibs`.")
    parameters, grid = content.get("parameters") or {}, content.get("grid") or {}
    if not isinstance(parameters, dict) or not isinstance(grid, dict):
        raise InputError(f"In {file}, parameters and grid should hold `name: value` lines.")
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"In {file}, the grid's {name} should be a list, such as [a, b].")
        if name in parameters:
            raise InputError(f"In {file}, {name} is in both parameters and grid. Keep one.")
    return Grid(str(content["notebook"]), parameters, grid)


def plan_cells(grid: Grid) -> list[GridCell]:
    """Check every cell, with no download and no model. The last parameter varies fastest."""
    if (size := math.prod(map(len, grid.grid.values()))) > MOST_CELLS:
        raise InputError(
            f"The grid has {size:,} cells, and a sweep takes at most {MOST_CELLS:,}. "
            "Split it into several files."
        )
    cells: dict[str, GridCell] = {}
    for values in grid.cells():
        cell = _plan(grid, values)
        # Some file systems ignore case.
        if cells.setdefault(cell.name.casefold(), cell) is not cell:
            raise InputError(f"The grid has the cell {cell.name} twice. Give each value once.")
    if ignored := cell.job.ignored:
        notice(checks.ignored_notice(cell.job.name, ignored))
    return list(cells.values())


def _plan(grid: Grid, values: dict[str, Any]) -> GridCell:
    try:
        job = jobs.plan(grid.notebook, values, sweep=True)
    except InputError as error:
        where = ", ".join(f"{name} {_shown(name, values[name])}" for name in grid.grid)
        raise InputError(f"{error} (In the cell with {where}.)" if where else str(error)) from None
    if idle := [name for name in grid.grid if name in job.ignored]:
        raise InputError(
            f"{job.name} has no use for {idle[0]}, so its cells would all be the same. "
            "Take it out of the grid."
        )
    own = {name: job.values[name] for name in grid.grid}
    name = cell_name(own)
    notebook = _portable(grid.notebook) if os.path.isfile(grid.notebook) else job.name
    pairs = [word for n, value in job.values.items() for word in ("-p", n, _shown(n, value))]
    command = shlex.join(["fairnb", "run", notebook, *pairs, "--out", name])
    settings = {name: _shown(name, value) for name, value in own.items()}
    return GridCell(name, settings, job, command)


def cell_name(values: dict[str, Any]) -> str:
    """A folder name that depends on a cell's own grid values, and on nothing else."""
    name = "__".join(f"{key}-{_slug(key, values[key])}" for key in sorted(values)) or "all"
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 7]}-{_mark(name)}"


def _slug(name: str, value: Any) -> str:
    if isinstance(value, list):
        return "+".join(_slug(name, each) for each in value) or "none"
    text = _text(value)
    if re.fullmatch(r"([\w-][\w.-]*/)?[\w.-]*[\w-]", text, re.ASCII):
        return text.replace("/", "--")  # a hub name, as the hub's own cache spells it
    readable = re.sub(r"[^\w.-]+", "-", _shown(name, value), flags=re.ASCII).strip("-.")[-40:]
    return f"{readable}-{_mark(text)}" if text else "none"


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _shown(name: str, value: Any) -> str:
    """A value as `-p` takes it, with no secret and no folder of this machine."""
    if isinstance(value, list) and name in checks.NAMES:
        parts = [_shown(name, each) for each in value]
        return json.dumps(parts) if re.search(r"[,\[(]", "".join(parts)) else ",".join(parts)
    if isinstance(value, str) and (os.path.isabs(value) or name in PATHS):
        return _portable(value)
    return _text(public({name: value})[name])


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def _portable(path: str) -> str:
    """A path inside the working folder or the book still redoes a cell elsewhere; others do not."""
    if not os.path.isabs(path) and not path.startswith(".."):
        return path
    file = Path(os.path.abspath(path))
    inside = file.is_relative_to(Path.cwd()) and Path.cwd().is_relative_to(book_root())
    return file.relative_to(Path.cwd()).as_posix() if inside else file.name
