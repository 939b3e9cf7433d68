"""Chapters and audits give the numbers that the release gave. New rows and `verdict` may join."""

import math
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import norm

from fairnb.models import replay
from fairnb.publish import book, jobs
from fairnb.publish.cli import main
from tests.book.building import GOLDEN, PARAMETERS
from tests.released.corrections import CORRECTIONS, Correction

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
NUMBERS = ["value", "low", "high", "p", "p_adjusted", "n"]
# Another processor, or another batch, rounds a float32 model's states differently. A figure may
# therefore move by this share of its interval's half-width: a fiftieth of a standard error.
SHARE = 0.01


def read(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def same(column, old, new):
    """Whether two rows agree in one column, on the scale of the golden row's own uncertainty."""
    try:
        a, b = float(old[column]), float(new[column])
    except ValueError:
        return old[column] == new[column]
    if a == b or column == "n":
        return a == b
    if column in ("p", "p_adjusted"):  # as the standard errors that each p stands for
        return abs(norm.isf(a / 2) - norm.isf(b / 2)) <= SHARE * norm.isf(0.025)
    if column in ("value", "low", "high") and old["low"] and old["high"]:
        half_width = (float(old["high"]) - float(old["low"])) / 2
        return abs(a - b) <= max(SHARE * half_width, 1e-4 * abs(a), 1e-12)
    return math.isclose(a, b, rel_tol=2e-3, abs_tol=1e-9)


def differences(golden, summary, corrections=()):
    """What `summary` lacks of the golden rows, in their order, or gives another value."""
    if list(summary) not in (list(golden), [*golden, "verdict"]):
        return [f"the columns are {list(summary)}, and were {list(golden)}"]
    excused = {}
    for correction in corrections:
        rows = golden.query(correction.rows).index
        assert len(rows), f"{correction} names no golden row"
        excused |= dict.fromkeys(rows, correction.columns)
    names = [c for c in golden if pd.to_numeric(golden[c], errors="coerce").isna().all()]
    names = [name for name in names if name not in NUMBERS]
    rows, position, found = summary.to_dict("records"), 0, []
    for index, old in golden.to_dict("index").items():
        if excused.get(index) == ():
            continue
        held = [column for column in old if column not in excused.get(index, ())]
        key = {name: old[name] for name in names if name in held}
        later = (i for i in range(position, len(rows)) if key.items() <= rows[i].items())
        if (at := next(later, None)) is None:
            found.append(f"{list(key.values())} is missing, or out of order")
            continue
        position, new = at + 1, rows[at]
        if changed := {c: (old[c], new[c]) for c in held if not same(c, old, new)}:
            found.append(f"{list(key.values())} changed: {changed}")
    return found


def assert_golden(name, out):
    corrections = [correction for correction in CORRECTIONS if correction.golden == name]
    found = differences(read(HERE / f"golden/{name}.csv"), read(out / "summary.csv"), corrections)
    assert not found, f"{len(found)} differences:\n" + "\n".join(found[:20])


@pytest.mark.book
@pytest.mark.model
@pytest.mark.usefixtures("shared_weights")
@pytest.mark.parametrize("chapter", [name for name in PARAMETERS if name not in GOLDEN])
def test_a_chapter_gives_its_golden_summary(chapter, tmp_path, monkeypatch):
    """It runs as a script, up to `run.save`: tests/book runs these notebooks in a kernel."""
    monkeypatch.setenv("FAIRNB_BOOK", str(ROOT))
    if chapter.startswith(("07", "08")):  # they need only lists, and so replay, as in the book
        monkeypatch.setattr(replay, "FOLDER", HERE / "replay")
    notebook = book.without(book.read_notebook(book.find_notebook(chapter)), *jobs.TEACHING)
    namespace = {"__name__": "__main__", "display": lambda *_, **__: None}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        exec(cell.source, namespace)
        if "parameters" in book.tags(cell):
            namespace |= PARAMETERS[chapter] | {"out": str(tmp_path)}
        if (tmp_path / "manifest.json").exists():
            break
    assert_golden(chapter, tmp_path)


@pytest.mark.book
@pytest.mark.parametrize(
    ("golden", "options"),
    [
        ("audit", ""),
        ("audit_with_evidence", "--k 5 --held-out held_out.csv --catalogue catalogue.csv"),
    ],
)
def test_the_audit_command_gives_its_golden_summary(golden, options, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "data/examples")
    done = CliRunner().invoke(main, ["audit", "logs.csv", *options.split(), "--out", str(tmp_path)])
    assert done.exit_code == 0, done.output
    assert_golden(golden, tmp_path)


def test_the_comparison_allows_additions_and_rounding_but_no_other_change():
    golden = read(HERE / "golden/audit.csv")
    value = float(golden.loc[0, "value"])
    assert value

    def first(**cells):
        return pd.concat([golden[:1].assign(**cells), golden[1:]])

    longer = pd.concat([golden[:1].assign(measure="new"), golden]).assign(verdict="")
    assert not differences(golden, longer)
    assert not differences(golden, first(value=str(value * 1.0001)))
    moved = first(value=str(value + 0.05))
    for changed in (moved, first(value=""), golden[1:], golden[::-1], golden.drop(columns="p")):
        assert differences(golden, changed)
    assert not differences(golden, moved, [Correction("audit", "index == 0", ("value",), "")])
    assert differences(golden, moved, [Correction("audit", "index == 0", ("low",), "")])


@pytest.mark.parametrize("name", ["05_steering", "06_refusal_steering"])
def test_a_planted_change_of_a_tenth_of_a_standard_error_is_caught_in_every_row(name):
    golden = read(HERE / f"golden/{name}.csv")
    rows = golden.query("low != '' and low != high").to_dict("records")
    assert len(rows) > 30
    for row in rows:
        step = (float(row["high"]) - float(row["low"])) / 40
        for column in ("value", "low", "high"):
            assert not same(column, row, row | {column: float(row[column]) + step})
            assert same(column, row, row | {column: float(row[column]) + step / 10})


def test_a_p_value_may_move_by_rounding_and_no_more():
    assert same("p", {"p": "0.00736"}, {"p": "0.00732"})
    assert not same("p", {"p": "0.00736"}, {"p": "0.008"})
    assert not same("p", {"p": "0.048"}, {"p": "0.052"})
    assert not same("p", {"p": "1e-9"}, {"p": "1e-6"})
