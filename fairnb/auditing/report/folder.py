"""Write an audit's result folder: the tables, the manifest and report.html."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb import page
from fairnb.auditing.checks import QUESTIONS
from fairnb.auditing.report import parts, people, sections, verdict
from fairnb.auditing.report.people import Quoter
from fairnb.auditing.steps import Audit
from fairnb.results import result_folder

CHAPTER = "12_your_own_audit"  # the name under which `read_runs` finds an audit


def save(audit: Audit, folder: str | Path, *, quote_replies: bool = False) -> Path:
    """Write the folder, and return its path. The report quotes replies only if `quote_replies`."""
    folder = Path(folder).expanduser()
    result_folder.check_folder(folder)
    quoter, rows = Quoter(audit, quote_replies), verdict.results(audit)
    body = _render("report.html", audit, quoter, rows)
    files: dict[str, str | pd.DataFrame] = {"report.html": page.page(body, audit.name)}
    files[result_folder.CHECKS] = audit.checks
    manifest = _manifest(audit, quoter, rows)
    result_folder.write(folder, manifest, audit.summary, audit.scores, files)
    return folder


def first_screen(audit: Audit) -> str:
    """The start of the report, for a notebook."""
    return _render("front.html", audit, Quoter(audit), verdict.results(audit))


def _render(template: str, audit: Audit, quoter: Quoter, rows: pd.DataFrame) -> str:
    modules = {"people": people, "sections": sections, "verdict": verdict}
    return parts.render(template, audit=audit, quoter=quoter, results=rows, **modules)


def _manifest(audit: Audit, quoter: Quoter, rows: pd.DataFrame) -> dict[str, Any]:
    values = {name: _plain(value) for name, value in audit.options.items() if value is not None}
    values["logs"] = values["logs"] if isinstance(values["logs"], list) else [values["logs"]]
    values["where"] = {name: audit.evidence.masked(str(v)) for name, v in audit.where.items()}
    values |= {"prompts_file": values.pop("prompts", ""), "quote_replies": quoter.everything}
    del values["quiet"]
    worst = rows.drop_duplicates("check").sort_values("order") if audit.verdict else rows[:0]
    return result_folder.manifest(CHAPTER, values, seconds=0) | {
        "sources": ["recorded"],
        "warnings": quoter.warnings,
        "unread": bool(audit.evidence.unread),
        "checks": verdict.check_lines(audit, rows),
        "questions": dict(zip(worst["check"].map(QUESTIONS), worst["verdict"], strict=True)),
        "headline": verdict.headline(audit, rows),
        "verdict": audit.verdict,
        "margins": dict(audit.margins),
        "name": audit.name,
        "untested": audit.untested,
        "noun": audit.noun,
        "outcomes": {name: vars(each) for name, each in audit.outcomes.described.items()},
        "logs": audit.logs.files.to_dict("records"),
        "notes": audit.notes,
    }


def _plain(value: Any) -> Any:
    """An argument of `audit` as JSON can hold it. A table's rows are left out."""
    if isinstance(value, pd.DataFrame):
        return "a data frame"
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return getattr(value, "__name__", "a function") if callable(value) else value
