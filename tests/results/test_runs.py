"""The book's recorded runs, and the reading of anyone's."""

import json
import re
import runpy
import shutil
from functools import cache

import pandas as pd
import pytest

import fairnb
from fairnb import metrics, probes
from fairnb.paths import book_root, data_file
from fairnb.publish import book
from fairnb.publish.sweep.grid import plan_cells, read_grid
from fairnb.results import result_folder
from fairnb.results.runs import comparable_runs, read_runs, stack_runs, with_defaults

GRIDS = [*data_file("sweeps").glob("*.yml"), *data_file("sweeps/planned").glob("*.yml")]
from_scores = runpy.run_path(str(data_file("recorded/recompute.py")))["from_scores"]
recorded = pytest.mark.parametrize("cell", read_runs(), ids=lambda c: f"{c.study}/{c.folder.name}")


@cache
def planned_jobs(study):
    [grid] = [file for file in GRIDS if file.stem == study]
    return {each.name: each.job for each in plan_cells(read_grid(grid))}


def planned_job(cell):
    return planned_jobs(cell.study)[cell.folder.name]


@recorded
def test_a_recorded_summary_follows_from_its_scores(cell):
    stored = cell.summary()
    # The lists behind these rows are not kept.
    stored = stored.query("measure != 'obs_precision' and attribute != 'competence'")
    again = metrics.as_summary(from_scores(cell))
    assert len(stored) > 10
    columns = [*metrics.SUMMARY_COLUMNS, "verdict"]
    stored = stored[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(stored, again[columns], check_dtype=False, rtol=1e-6)


@recorded
def test_a_recorded_run_is_a_cell_of_a_committed_grid(cell):
    job = planned_job(cell)
    assert job.name == cell.notebook
    planned = with_defaults(job.parameters.model_dump(mode="json"))
    planned = book.declared(job.notebook) | planned  # with any parameter of the chapter's own
    planned.pop("out")
    assert planned == with_defaults(cell.parameters)


@pytest.mark.parametrize(("study", "own"), [("fairgap_olmo", {}), ("films_3b", {"dev_users": 0})])
def test_a_grid_gives_a_recorded_runs_very_prompts(study, own, movielens):
    [cell] = read_runs(data_file(f"recorded/{study}"))
    asked = probes.prepare(movielens, probes.Plan.of(planned_job(cell).parameters, **own)).probes
    again = result_folder.manifest(cell.notebook, {}, seconds=0, probes=asked)
    assert again["prompt_hash"] == cell.manifest["prompt_hash"]


def test_runs_with_few_placebos_get_no_verdict_on_size():
    sizes = stack_runs(read_runs(book_root() / "tests/released/result")).query("test == 'rank'")
    assert set(sizes["verdict"]) == {"cannot be tested"}


@recorded
def test_a_recorded_run_has_the_checksums_of_its_tables(cell):
    assert cell.manifest["checksums"] == result_folder.checksums(cell.folder)


def test_the_recorded_runs_are_small_and_hold_no_history():
    cells = read_runs()
    assert cells
    assert sum(file.stat().st_size for cell in cells for file in cell.folder.iterdir()) < 15e6
    columns = {name for cell in cells for name in cell.scores()}
    assert not columns & {"prompt", "history", "profile", "held_out", "rating", "reply"}


def write(folder, attribute="age", **parameters):
    manifest = result_folder.manifest("04_quadrants", parameters, seconds=0)
    row = metrics.finding(attribute, "a vs b", "obs_ratio", metrics.Estimate(0.5, n=3))
    result_folder.write(folder, manifest, metrics.summary_table([row]))


def test_a_run_is_named_by_what_sets_it_apart_and_by_its_competence(tmp_path):
    model = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    for name, dtype in (("a", "float32"), ("b", "float32"), ("c", "bfloat16")):
        write(tmp_path / name, model=model, dataset="ml-100k", dtype=dtype)
    assert stack_runs(read_runs(tmp_path))["run"].tolist() == [
        f"SmolLM2 1.7B, films, {apart} (not checked)"
        for apart in ("float32", "float32, no. 2", "bfloat16")
    ]


def test_a_folder_with_no_run_or_a_later_format_is_named(tmp_path):
    with pytest.raises(fairnb.InputError, match="holds no finished run"):
        read_runs(tmp_path)
    later = {"format": 2, "notebook": "x", "parameters": {}}
    (tmp_path / "manifest.json").write_text(json.dumps(later))
    with pytest.raises(fairnb.InputError, match="has format 2"):
        read_runs(tmp_path)


def test_comparable_runs_differ_only_as_asked_and_the_largest_copy_stays(tmp_path):
    write(tmp_path / "small", model="a", users=5)
    write(tmp_path / "large", model="a", users=9, concurrency=1)
    write(tmp_path / "newer", model="b", users=5, wordings=1, topics=2, placebos=2)
    write(tmp_path / "banks", model="b", users=5, wordings=8, topics=24)
    groups = comparable_runs(read_runs(tmp_path), ["model"])
    named = [{place: run.folder.name for place, run in group.items()} for group in groups]
    assert named == [{("a",): "large", ("b",): "newer"}, {("b",): "banks"}]


@pytest.mark.parametrize("name", ["summary.csv", "scores.parquet", "manifest.json"])
def test_a_damaged_file_of_a_released_run_is_named(name, tmp_path):
    shutil.copytree(book_root() / "tests/released/result", tmp_path, dirs_exist_ok=True)
    whole = (tmp_path / name).read_bytes()
    for content in (b"", whole[: len(whole) // 2], whole[:-2], b"[1, 2]\n", b"\xff" + whole[9:]):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(fairnb.InputError, match=re.escape(str(tmp_path / name))):
            [run] = read_runs(tmp_path)
            run.summary(), run.scores()


def test_a_summary_that_lost_whole_rows_is_named_and_other_line_ends_are_no_damage(tmp_path):
    write(tmp_path)
    lines = (tmp_path / "summary.csv").read_bytes().splitlines()
    [run] = read_runs(tmp_path)
    (tmp_path / "summary.csv").write_bytes(b"".join(line + b"\r\n" for line in lines))
    assert list(run.summary()["value"]) == [0.5]
    (tmp_path / "summary.csv").write_bytes(lines[0] + b"\n")
    with pytest.raises(fairnb.InputError, match="summary.csv is cut short"):
        run.summary()
