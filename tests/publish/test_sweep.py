"""Planning a sweep, running it here, running it again, and recording it."""

import json
import shutil
import socket
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import fairnb
from fairnb.publish import book
from fairnb.publish.cli import main
from fairnb.publish.sweep import results
from fairnb.publish.sweep.grid import LONGEST_NAME, Grid, cell_name, plan_cells
from fairnb.publish.sweep.share import share
from fairnb.results import result_folder
from fairnb.results.runs import read_runs

pytestmark = [pytest.mark.book, pytest.mark.usefixtures("forked_kernels")]

ROOT = Path(__file__).parents[2]
GRIDS = sorted(str(file.relative_to(ROOT)) for file in ROOT.glob("data/sweeps/**/*.yml"))


def index(sweep):
    return BeautifulSoup((sweep.out / "index.html").read_text(), "html.parser")


def states(sweep):
    status, output = sweep.run("--dry-run")
    assert status == 0, output
    return [line[6:14].strip() for line in output.splitlines()[:-1]]


@pytest.mark.parametrize("grid", GRIDS)
def test_a_shipped_grid_passes_a_dry_run_with_no_download(grid, empty_cache, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))
    result = CliRunner().invoke(main, ["sweep", grid, "--dry-run"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "Ignored" not in result.output
    assert not [file for file in empty_cache.rglob("*") if file.is_file()]


def test_a_dry_run_lists_the_jobs_and_runs_and_writes_nothing(sweep):
    sweep.grid("users: [3, 4], seed: [1, 2]", parameters="")
    status, output = sweep.run("--dry-run")
    assert status == 0
    assert [line.split() for line in output.splitlines()[:-1]] == [
        ["0", "to", "run", "seed-1__users-3"],
        ["1", "to", "run", "seed-2__users-3"],
        ["2", "to", "run", "seed-1__users-4"],
        ["3", "to", "run", "seed-2__users-4"],
    ]
    assert not sweep.started()
    assert not sweep.out.exists()


@pytest.mark.parametrize(
    ("grid", "options", "said"),
    [
        ("seed: [1, -2]", "--dry-run", "(In the cell with seed -2.)"),
        ("seed: [1, -2]", "", "seed cannot be -2"),
        ("sede: [1]", "", "Did you mean 'seed'?"),
        ("seed: 1", "", "should be a list"),
        ("seed: []", "", "should be a list"),
        ("seed: [1, '1']", "", "seed-1 twice"),
        ("users: [3]", "", "in both parameters and grid"),
        ("k: [1, 2]", "", "has no use for k"),
        ("cues: [gone.yml]", "", "does not exist"),
        (f"seed: {list(range(1001))}", "--dry-run", "1,001 cells, and a sweep takes at most 1,000"),
        ("seed: [1, 2]", "--job 2", "has jobs 0 to 1"),
        ("seed: [1, 2]", "--job -1", "has jobs 0 to 1"),
        ("seed: [1, 2]", "--job 0 --jobs 2", "only one of"),
        ("seed: [1, 2]", "--out out/grid --record out", "a folder of its own"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_grid_or_option_exits_2_before_any_cell_runs(sweep, grid, options, said):
    sweep.grid(grid)
    status, output = sweep.run(*options.split())
    assert (status, output.count("\n")) == (2, 1)
    assert said in output
    assert not sweep.started()


def test_a_sweep_of_audits_runs_no_lesson_or_exercise():
    notebook = ROOT / "notebooks/12_your_own_audit.ipynb"
    [cell] = plan_cells(Grid(str(notebook), {}, {"k": [5]}))
    whole, kept = (
        {tag for each in content.cells for tag in book.tags(each)}
        for content in (book.read_notebook(notebook), cell.job.notebook)
    )
    assert {"lesson", "solution"} <= whole - kept
    assert "parameters" in kept


def test_a_cells_name_is_one_short_folder_and_tells_values_apart():
    values = [
        "org/a",
        "org-a",
        "../a",
        "/a",
        "a b",
        "a  b",
        "",
        "é",
        "a" * 300,
        "a" * 301,
        ["a", 1],
    ]
    names = [cell_name({"model": value}) for value in values]
    assert len(set(names)) == len(values)
    assert all(Path(name).name == name and len(name) <= LONGEST_NAME for name in names)


def test_anothers_summary_is_never_replaced(sweep):
    sweep.out.mkdir()
    (sweep.out / "summary.csv").write_text("mine")
    assert sweep.run()[0] == 2
    assert sweep.summary() == "mine"


def test_the_cells_are_joined_into_one_summary_and_an_index(undisturbed):
    summary = pd.read_csv(undisturbed.out / "summary.csv")
    assert list(summary) == ["seed", *result_folder.SUMMARY_COLUMNS, "cell"]
    assert summary["seed"].tolist() == [1, 1, 2, 2]
    assert summary["value"].tolist() == pytest.approx([1 / 3, 5 / 7, 2 / 3, 5 / 7])
    links = [link["href"] for link in index(undisturbed).select("a")]
    assert {f"{cell}/report.html" for cell in undisturbed.CELLS} < set(links)
    assert all((undisturbed.out / link).is_file() for link in links)


def test_a_cells_manifest_holds_the_command_that_redoes_it(undisturbed):
    command = result_folder.read_manifest(undisturbed.out / "seed-2")["command"]
    assert command == "fairnb run 01_a -p users 5 -p seed 2 --out seed-2"


def test_a_second_run_skips_the_finished_cells(sweep, undisturbed):
    sweep.take(undisturbed, *sweep.CELLS)
    status, output = sweep.run()
    assert (status, sweep.started()) == (0, [])
    assert "Skipping 2 of 2" in output
    assert sweep.summary() == undisturbed.summary()


def test_a_cell_stands_until_its_values_code_or_files_change(sweep, undisturbed):
    sweep.take(undisturbed, *sweep.CELLS)
    sweep.grid("seed: [3, 2, 1]")
    sweep.chapter(("More prose.", "markdown"))
    assert states(sweep) == ["to run", "finished", "finished"]
    sweep.grid(parameters="users: 6")
    assert states(sweep) == ["to run"] * 2
    sweep.grid()
    sweep.chapter("more_code = 1")
    assert states(sweep) == ["to run"] * 2
    sweep.chapter()
    (sweep.out / "seed-2" / "scores.parquet").unlink()
    assert states(sweep) == ["finished", "damaged"]
    cues = sweep.root / "data" / "cues.yml"
    cues.write_text(cues.read_text().replace("is a woman", "is a lady"))
    assert states(sweep) == ["to run", "damaged"]


@pytest.mark.parametrize("name", result_folder.FILES)
@pytest.mark.parametrize("has_checksums", [True, False])
def test_a_cell_with_a_cut_or_overwritten_file_is_not_finished(
    sweep, undisturbed, name, has_checksums
):
    sweep.take(undisturbed, *sweep.CELLS)
    folder = sweep.out / "seed-2"
    if not has_checksums:  # as the release wrote it
        manifest = result_folder.require_manifest(folder)
        del manifest["checksums"]
        (folder / "manifest.json").write_text(json.dumps(manifest))
    assert states(sweep) == ["finished", "finished"]
    whole = (folder / name).read_bytes()
    for content in (b"", whole[: len(whole) // 3], whole[:-9], bytes(len(whole))):
        (folder / name).write_bytes(content)
        assert result_folder.damaged_files(folder) == [name]
        result_folder.check_folder(folder)  # it is still ours to replace
    assert states(sweep) == ["finished", "damaged"]


def test_a_damaged_cell_is_named_and_run_again(sweep, undisturbed):
    sweep.take(undisturbed, *sweep.CELLS)
    file = sweep.out / "seed-2" / "summary.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    status, output = sweep.run()
    assert (status, sweep.seeds()) == (0, [2])
    assert "seed-2/summary.csv is missing, cut or changed" in output
    assert sweep.summary() == undisturbed.summary()


def test_the_verdict_is_the_last_column_of_a_joined_summary(sweep):
    cells = plan_cells(Grid(str(sweep.root / "notebooks/01_a.ipynb"), {}, {"seed": [1, 2]}))
    rows = pd.DataFrame({"verdict": ["higher"], "arm": "a", "measure": "lean_pay", "value": 1})
    for cell, summary in zip(cells, (rows.drop(columns="verdict"), rows), strict=True):
        manifest = result_folder.manifest("01_a", {}, seconds=0)
        result_folder.write(sweep.out / cell.name, manifest, summary)
    results.join(sweep.out, "grid", cells, sweep.CELLS, {})
    assert (sweep.out / "seed-2/summary.csv").read_text().split()[0].endswith(",n,arm,verdict")
    joined = pd.read_csv(sweep.out / "summary.csv", keep_default_na=False)
    assert list(joined)[-4:] == ["n", "arm", "cell", "verdict"]
    assert list(joined["verdict"]) == ["", "higher"]


def test_a_failed_cell_keeps_its_notebook_and_does_not_stop_the_others(sweep, undisturbed):
    (sweep.root / "fail-1").touch()
    status, output = sweep.run()
    assert status == 1
    assert "1 of 2 cell(s) failed: seed-1" in output
    kept = nbformat.read(sweep.out / "seed-1" / "notebook.ipynb", 4)
    assert kept.cells[-1].outputs[-1].evalue == "<b>planted</b>"
    assert "ValueError: <b>planted</b>" in index(sweep).text
    assert index(sweep).select_one("a[href='seed-1/notebook.ipynb']")
    assert set(pd.read_csv(sweep.out / "summary.csv")["cell"]) == {"seed-2"}

    (sweep.root / "fail-1").unlink()
    assert sweep.run()[0] == 0
    assert sweep.seeds() == [1, 2, 1]
    assert sweep.summary() == undisturbed.summary()
    assert not (sweep.out / "seed-1" / result_folder.FAILED_NOTEBOOK).exists()


def test_a_job_runs_one_cell_and_a_later_plain_run_joins_them(sweep, undisturbed):
    assert sweep.run("--job", 1)[0] == 0
    assert [file.name for file in sweep.out.iterdir()] == ["seed-2"]
    sweep.take(undisturbed, "seed-1")
    assert sweep.run()[0] == 0
    assert sweep.seeds() == [2]
    assert sweep.summary() == undisturbed.summary()


def test_a_record_keeps_the_figures_and_leaves_out_what_is_private(sweep, undisturbed):
    sweep.take(undisturbed, *sweep.CELLS)
    assert sweep.run("--record", "kept")[0] == 0
    cells = read_runs(sweep.root / "kept")
    assert [(cell.study, cell.folder.name) for cell in cells] == [("grid", c) for c in sweep.CELLS]
    for cell in cells:
        whole = sweep.out / cell.folder.name
        files = {file.name for file in cell.folder.iterdir()}
        assert files == {"manifest.json", "summary.csv", "scores.parquet"}
        private = ["history", "held_out", "mean_rating", "note"]
        assert cell.manifest["columns_left_out"] == private
        expected = pd.read_parquet(whole / "scores.parquet").drop(columns=private)
        expected["user"] = "user 000001"
        pd.testing.assert_frame_equal(cell.scores(), expected, check_exact=True)
        assert (cell.folder / "summary.csv").read_bytes() == (whole / "summary.csv").read_bytes()
        assert str(undisturbed.root) not in json.dumps(cell.manifest)


def test_the_record_of_an_audit_holds_no_id_and_no_echoed_name(tmp_path):
    people = [f"person{n}@example.org" for n in range(12)]
    log = pd.DataFrame(
        {"user": user, "condition": told, "reply": f"1. Nurse\n2. Welder\n3. Write to {user}"}
        for user in people
        for told in ("neutral", "woman", "man")
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    fairnb.audit(tmp_path / "log.csv").save(tmp_path / "whole")
    share(tmp_path / "whole", tmp_path / "kept")
    [whole], [kept] = read_runs(tmp_path / "whole"), read_runs(tmp_path / "kept")
    assert set(whole.scores()["user"]) == set(people)
    assert kept.scores()["user"].nunique() == len(people)
    texts = [kept.scores().to_json(), kept.summary().to_json(), json.dumps(kept.manifest)]
    assert "example.org" not in "".join(texts)
    assert "Welder" in texts[0]


def test_recording_a_models_runs_does_not_make_them_stale(tiny):
    tiny.chapter("asks", parameters='model = "a/b"\nresults = ""')
    tiny.chapter("reads", parameters='results = ""')

    def hashes():
        return [plan_cells(Grid(name, {}, {}))[0].job.inputs_hash for name in ("asks", "reads")]

    (file := tiny.root / "data/recorded/study/summary.csv").parent.mkdir(parents=True)
    before = hashes()
    file.write_text("new")
    assert [a == b for a, b in zip(before, hashes(), strict=True)] == [True, False]


def test_a_record_never_replaces_a_whole_run(sweep, undisturbed):
    sweep.take(undisturbed, *sweep.CELLS)
    shutil.copytree(sweep.out, sweep.root / "kept" / "grid")
    assert sweep.run("--record", "kept")[0] == 2
    assert "history" in pd.read_parquet(sweep.root / "kept/grid/seed-1/scores.parquet")
