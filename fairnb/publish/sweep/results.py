"""What joins a sweep's cells: one summary, and the index page."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd
from jinja2 import Template

from fairnb.auditing.comparing import side_by_side
from fairnb.page import page
from fairnb.publish.sweep.grid import GridCell
from fairnb.results import result_folder
from fairnb.results.runs import FinishedRun, read_summary
from fairnb.staging import staged
from fairnb.tables import write_csv
from fairnb.terms import SUMMARY_COLUMNS

MARK = '<h1 class="fairnb-sweep">'  # how index.html opens
MOST_CHARTED = 40  # more cells than a chart can name


def join(
    out: Path,
    title: str,
    cells: Sequence[GridCell],
    finished: Collection[str],
    errors: Mapping[str, str],
    charted: bool = False,
) -> None:
    """Write summary.csv and index.html from the cells named in `finished`, in the grid's order."""
    done = [cell for cell in cells if cell.name in finished]
    kept = {name: result_folder.failed_notebook(out / name) for name in errors}
    index = Template(Path(__file__).with_name("index.html").read_text("utf-8"), autoescape=True)
    body = index.render(title=title, cells=cells, finished=finished, errors=errors, kept=kept)
    body += _charts(out, done) if charted else ""
    with staged(out, first="index.html") as draft:  # the index marks the folder as ours
        write_csv(_summary(out, done, list(cells[0].settings)), draft / "summary.csv")
        (draft / "index.html").write_text(page(body, title), encoding="utf-8")


def _summary(out: Path, cells: Sequence[GridCell], names: list[str]) -> pd.DataFrame:
    taken = (*SUMMARY_COLUMNS, "cell", "verdict")
    columns = {name: f"grid_{name}" if name in taken else name for name in names}
    ours = [*columns.values(), "cell"]
    tables = [
        read_summary(out / cell.name / "summary.csv")
        .rename(columns={name: f"chapter_{name}" for name in ours})
        .assign(**{columns[name]: value for name, value in cell.settings.items()}, cell=cell.name)
        for cell in cells
    ]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    table = result_folder.in_column_order(table.assign(cell=table.pop("cell") if tables else ""))
    first = list(columns.values())
    return table.reindex(columns=[*first, *(name for name in table if name not in first)])


def _charts(out: Path, cells: Sequence[GridCell]) -> str:
    """The cells' leans, shifts and failed answers side by side, after what each warns of."""
    if len(cells) > MOST_CHARTED:
        return "<p>To chart some cells, give their folders to <code>fairnb compare</code>.</p>"
    runs = {}
    for cell in cells:
        name = ", ".join(f"{key} {value}" for key, value in cell.settings.items()) or cell.name
        manifest = result_folder.require_manifest(out / cell.name)
        runs[name] = FinishedRun(out / cell.name, manifest)
    return side_by_side(runs)
