"""One notebook with one set of values, run into one result folder.

`plan` checks all that is cheap to check, `execute` runs the cells in any thread or on any machine,
and `finish` writes the folder. `run` does the last two.
"""

import os
import threading
import time
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from fairnb.messages import InputError
from fairnb.parameters import checks, coerce
from fairnb.parameters.fields import Parameters
from fairnb.parameters.public import public
from fairnb.paths import book_root
from fairnb.publish import book, kernel, pages, report
from fairnb.publish.errors import RunError
from fairnb.publish.inputs import build_hash, sweep_hash
from fairnb.results import result_folder
from fairnb.staging import scratch

TEACHING = ("lesson", "solution", "answer", "check", "widget")  # no result depends on these cells


@dataclass(frozen=True)
class Job:
    """All that a run needs, fit to send to another process."""

    name: str
    notebook: NotebookNode = field(repr=False)
    folder: Path  # where its images are
    values: dict[str, Any]  # what is injected, already of the right types
    parameters: Parameters  # the notebook's own values with those on top
    ignored: tuple[str, ...]  # given names that only other chapters have
    cwd: Path  # where relative paths start
    book: Path
    inputs_hash: str = ""


@dataclass(frozen=True)
class Outcome:
    """What came of executing a job. Its notebook is empty if the job could not start."""

    error: InputError | RunError | None
    notebook: NotebookNode = field(default_factory=NotebookNode)
    saved: dict[str, bytes] = field(default_factory=dict)  # the files that the notebook saved
    seconds: float = 0


def plan(
    notebook: str | Path, values: Mapping[str, Any], student: bool = False, sweep: bool = False
) -> Job:
    """Check `values` against a chapter, given by name or path. Raises `InputError`.

    A `student` job has no solutions, and a job of a `sweep` none of the cells that teach.
    """
    file = book.find_notebook(notebook)
    left_out = TEACHING if sweep else ["solution"] if student else []
    content = book.without(book.read_notebook(file), *left_out)
    own = book.defaults(content) | book.declared(content)
    if "out" in values:
        raise InputError("The parameter out cannot be set here. Use --out.")
    if unknown := [name for name in values if name not in (*checks.NAMES, *own)]:
        others = [book.declared(book.read_notebook(f)) for f in book.notebooks().values()]
        checks.check_names(unknown, known=[name for names in (own, *others) for name in names])

    given = {name: value for name, value in values.items() if name in checks.accepted(own)}
    literals = {name: value for name, value in own.items() if value is not ...}
    p = checks.resolve(literals | given, explicit=given)
    for name, value in given.items():
        if name in checks.NAMES:
            given[name] = getattr(p, name)
        elif isinstance(value, str) and not isinstance(own[name], str):
            given[name] = coerce.literal(value)
    ignored = tuple(name for name in values if name not in given)
    job = Job(file.stem, content, file.resolve().parent, given, p, ignored, Path.cwd(), book_root())
    return replace(job, inputs_hash=sweep_hash(job) if sweep else build_hash(job))


def is_current(job: Job, out: Path) -> bool:
    """Whether `out` is whole, and was made from this notebook, values, files and code."""
    manifest = result_folder.read_manifest(out) or {}
    return manifest.get("inputs_hash") == job.inputs_hash and not result_folder.damaged_files(out)


def run(job: Job, out: Path, label: str | None = None) -> dict[str, Any]:
    """Execute `job` into the folder `out`, and return its manifest.

    `label` names it in the terminal; "" is silent. A failure raises `InputError` or `RunError`,
    keeps the notebook in `out`, and leaves any earlier result there as it was.
    """
    result_folder.check_folder(out)
    [(label, outcome)] = execute_all({job.name if label is None else label: job})
    return finish(job, outcome, out, label)


def execute_all(
    jobs: Mapping[str, Job], at_once: int = 1, variables: Mapping[str, str] = {}
) -> Generator[tuple[str, Outcome]]:
    """Each job's label and outcome, as they end. Ctrl-C, or closing this, ends every kernel."""
    pool, stop = ThreadPoolExecutor(at_once), threading.Event()  # a thread waits for its kernel
    try:
        labels = {pool.submit(execute, jobs[n], n, stop.is_set, variables): n for n in jobs}
        while labels:
            # On Windows, only a wait with a timeout lets Ctrl-C through.
            for future in wait(labels, timeout=1, return_when=FIRST_COMPLETED).done:
                yield labels.pop(future), future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def execute(
    job: Job, label: str, cancelled: Callable[[], bool], variables: Mapping[str, str] = {}
) -> Outcome:
    """Run a job's cells until they end or `cancelled()`, with these environment `variables`."""
    ours = {"FAIRNB_BOOK": str(job.book), "FAIRNB_SOLUTIONS": "show"}
    environment = {**os.environ, **variables, **ours}
    notebook, started = nbformat.from_dict(job.notebook), time.monotonic()  # a copy
    with scratch() as work:
        values = job.values | {"out": str(work)}
        kernel.execute(notebook, values, label, cancelled, cwd=job.cwd, env=environment)
        saved = {file.name: file.read_bytes() for file in work.iterdir() if file.is_file()}
    return Outcome(_failure(job.name, notebook), notebook, saved, time.monotonic() - started)


def finish(job: Job, outcome: Outcome, out: Path, label: str, **extras: Any) -> dict[str, Any]:
    """Write the result folder, and return its manifest, with `extras`. A failure is raised."""
    if outcome.error:
        kept = keep_failed(job, outcome, out)
        if isinstance(outcome.error, InputError):
            raise outcome.error
        raise RunError(f"{outcome.error}\nThe notebook, with the traceback, is {kept}.")

    notebook = pages.for_keeping(outcome.notebook, public(job.values))
    with scratch() as work:
        for name, content in outcome.saved.items():
            (work / Path(name).name).write_bytes(content)
        if "manifest.json" not in outcome.saved:
            result_folder.write(work, result_folder.manifest(job.name, job.values, seconds=0))
        if "report.html" not in outcome.saved:  # an audit has written its own
            page = report.render(notebook, job.name, job.folder)
            (work / "report.html").write_text(page, encoding="utf-8")
        nbformat.write(notebook, work / "notebook.ipynb")
        manifest = result_folder.require_manifest(work) | extras
        manifest |= {"wall_time_seconds": round(outcome.seconds, 1), "inputs_hash": job.inputs_hash}
        result_folder.write_manifest(work, manifest)
        result_folder.deliver({file.name: file.read_bytes() for file in work.iterdir()}, out)
    if label:
        computed = manifest["prompts_computed"]
        kernel.say(f"{label}: {outcome.seconds:.0f} s, {computed} prompts computed")
    return manifest


def keep_failed(job: Job, outcome: Outcome, out: Path) -> Path | None:
    """Keep a failed job's notebook, if it has one, and return where it is."""
    if not outcome.notebook:
        return None
    notebook = pages.for_keeping(outcome.notebook, public(job.values))
    return result_folder.keep_failed(nbformat.writes(notebook).encode(), out)


def _failure(name: str, notebook: NotebookNode) -> InputError | RunError | None:
    failed = [cell for cell in notebook.cells if cell.metadata.papermill.exception]
    if not failed:
        return None
    cell, before = failed[0], notebook.cells[: notebook.cells.index(failed[0])]
    number = 1 + sum("injected-parameters" not in book.tags(each) for each in before)
    errors = [output for output in cell.outputs if output.output_type == "error"]
    kind, message = (errors[-1].ename, errors[-1].evalue) if errors else ("Error", "no message")
    if kind == "InputError":
        return InputError(f"{message} ({name}, cell {number})")
    opening = cell.source.strip().partition("\n")[0]
    return RunError(f"{name} failed in cell {number}, which begins `{opening}`.\n{kind}: {message}")
