"""Build the site: execute what is missing or stale, run Sphinx, and swap the result in."""

import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from fairnb.messages import InputError
from fairnb.models.local import TURN
from fairnb.paths import book_root
from fairnb.publish import book, jobs
from fairnb.publish.errors import RunError
from fairnb.results import result_folder
from fairnb.staging import NO_ROOM, scratch

# Left to themselves, torch's and numpy's idle threads spin on the core that the other kernel needs.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}


def execute_chapters(results: Path, values: Mapping[str, Any], student: bool = False) -> None:
    """Bring each chapter's folder under `results` up to date, having checked them all first.

    Two run at a time, and take turns to load a model. A failure or Ctrl-C stops both.
    """
    planned = [jobs.plan(file, values, student) for file in book.chapters().values()]
    for job in planned:
        result_folder.check_folder(results / job.name)
    stale = {}
    for number, job in enumerate(planned, start=1):
        label = f"[{number}/{len(planned)}] {job.name}"
        if jobs.is_current(job, results / job.name):
            print(f"{label}: up to date", file=sys.stderr)
        else:
            stale[label] = job

    # At an endpoint, two would pay twice for the prompts that they share, at twice the rate.
    at_once = 1 if any(job.parameters.endpoint for job in planned) else 2
    with scratch() as folder:
        variables = {**NO_SPINNING, **os.environ, TURN: str(folder / "turn")}
        with closing(jobs.execute_all(stale, at_once, variables)) as outcomes:
            for label, outcome in outcomes:
                jobs.finish(stale[label], outcome, results / stale[label].name, label)


def build_site(out: Path, values: Mapping[str, Any], student: bool = False) -> Path:
    """Write the site to `out/html` and the results to `out/results`. Returns the front page."""
    from jupyter_book.sphinx import build_sphinx

    root, out = book_root(), out.resolve()
    site = out / "html"
    if site.exists() and not _is_ours(site):
        raise InputError(f"{site} is not a site that fairnb built. Move it, or use another --out.")
    result_folder.make_folder(out)
    execute_chapters(out / "results", values, student)

    print("Writing the pages", file=sys.stderr)
    with scratch(out) as staged:
        outcome = build_sphinx(
            root,
            staged / "html",
            noconfig=True,
            path_config=root / "_config.yml",
            confoverrides={
                "external_toc_path": (root / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "fairnb_results": str(out / "results"),
            },
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
        if isinstance(outcome, KeyboardInterrupt) or getattr(outcome, "errno", 0) in NO_ROOM:
            raise outcome
        if outcome != 0:
            raise RunError(f"Sphinx found the faults above, so {site} was left as it was.")
        _swap(staged / "html", site, staged / "old")
    return site / "index.html"


def _is_ours(site: Path) -> bool:
    visible = site.is_file() or any(not file.name.startswith(".") for file in site.iterdir())
    return not visible or (site / "_static" / "fairnb.css").is_file()


def _swap(new: Path, site: Path, old: Path) -> None:
    if site.exists():
        # What the user added at the top, such as CNAME or .git, stays with the site.
        ours = {"_images", "_downloads", *(entry.name for entry in new.iterdir())}
        for entry in (entry for entry in site.iterdir() if entry.name not in ours):
            (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, new / entry.name)
        site.rename(old)
    try:
        new.rename(site)
    finally:
        if old.exists() and not site.exists():
            old.rename(site)
