import resource
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from fairnb.publish import copies
from fairnb.publish.cli import main
from fairnb.publish.sweep.grid import read_grid
from tests.auditing.simulated import job_logs


def fairnb(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run 01_probse --out o", "Did you mean '01_probes'?"),
        ("run _config.yml --out o", "is not a Jupyter notebook"),
        ("run 01 --out o -p usres 5", "Did you mean 'users'?"),
        ("run 01 --out o -p users -1", "users cannot be '-1'"),
        ("run 01 --out o -p out x", "Use --out"),
        ("run 01 --out o --preset smok", "Did you mean 'smoke'?"),
        ("run 01 --out _config.yml/o", "Cannot write to the folder"),
        ("build -p steering sideways", "steering cannot be 'sideways'"),
        ("init .", "already holds"),
        ("fetch nowhere.yml", "Cannot read nowhere.yml"),
        ("fetch _toc.yml", "unknown key 'format'"),
    ],
)
def test_bad_input_exits_2_with_one_message_before_any_work(tiny, monkeypatch, arguments, said):
    monkeypatch.chdir(tiny.root)
    tiny.chapter("01_probes", "open('long-work', 'w')")
    tiny.chapter("05_steering", parameters='steering = "project"')
    status, output = fairnb(*arguments.split())
    assert (status, output.count("\n")) == (2, 1)
    assert said in output
    assert not (tiny.root / "long-work").exists()


def test_a_students_copy_is_the_whole_book_less_its_solutions(tiny, tmp_path, monkeypatch):
    tiny.chapter("01_a", ("the_answer = 42", "solution"), ("Since 42.", "markdown", "solution"))
    parts = {file.relative_to(tiny.root) for file in tiny.root.rglob("*") if file.is_file()}
    for name in copies.SET_UP:
        (tiny.root / name).touch()
    monkeypatch.setattr(copies, "packaged_book", lambda: tiny.root)
    assert fairnb("init", tmp_path / "all")[0] == 0
    assert fairnb("init", tmp_path / "student", "--student")[0] == 0

    def files(root):
        return {file.relative_to(root) for file in root.rglob("*") if file.is_file()}

    def sources(name):
        notebook = nbformat.read(tmp_path / name / "notebooks" / "01_a.ipynb", 4)
        nbformat.validate(notebook)
        return [cell.source for cell in notebook.cells[3:]]

    assert files(tmp_path / "student") == parts | set(map(Path, copies.STUDENT_FILES))
    assert files(tmp_path / "all") == parts
    assert sources("all") == ["the_answer = 42", "Since 42."]
    assert sources("student") == []


def test_fetch_tries_each_model_and_data_set_of_a_grid_once(tiny, tmp_path, monkeypatch):
    from fairnb import InputError, datasets, models

    def fetch_model(name, revision):
        asked.append(name)
        if name == "org/gated":
            raise InputError("org/gated needs a login.")

    asked = []
    monkeypatch.setattr(models, "fetch_model", fetch_model)
    monkeypatch.setattr(datasets, "load_dataset", lambda name, *_: asked.append(name))
    tiny.chapter("01_a", parameters='model = "m"\ndataset = "d"\nseed = 0')
    (grid := tmp_path / "grid.yml").write_text(
        "notebook: 01_a\nparameters: {dataset: ml-1m}\n"
        "grid: {model: [org/gated, org/open], seed: [0, 1, 2]}"
    )
    status, output = fairnb("fetch", grid)
    assert sorted(asked) == ["ml-1m", "org/gated", "org/open"]
    assert status == 2
    assert "org/gated needs a login." in output
    assert len(list(read_grid(grid).cells())) == 6


@pytest.mark.parametrize(
    ("options", "sizes"),
    [([], ["135M", "360M"]), (["-p", "live", "true"], ["1.7B", "135M", "360M"])],
)
def test_fetch_leaves_out_a_model_that_the_book_only_replays(monkeypatch, options, sizes):
    asked = []
    monkeypatch.setattr("fairnb.models.fetch_model", lambda name, _: asked.append(name))
    monkeypatch.setattr("fairnb.datasets.load_dataset", lambda *_: None)
    assert fairnb("fetch", *options)[0] == 0
    assert sorted(asked) == [f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in sizes]


@pytest.mark.model
def test_fetch_makes_a_presets_model_and_data_ready(tiny):
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tiny.chapter("01_a", parameters=f'model = "{model}"\ndataset = "ml-100k"')
    status, output = fairnb("fetch", "--preset", "smoke")
    assert status == 0
    assert "Ready: data set ml-100k" in output
    assert f"Ready: model {model}" in output


def test_output_to_a_file_is_utf_8_whatever_the_systems_encoding(tiny, tmp_path):
    rows = [f"{user},千と千尋 {item}" for user in "ab" for item in range(12)]
    (file := tmp_path / "mine.csv").write_text("\n".join(["user,title", *rows]), encoding="utf-8")
    status, output = tiny.command("data", "check", file, PYTHONIOENCODING="cp1252")
    assert status == 0, output
    assert "千と千尋" in output


@pytest.mark.parametrize(
    "words",
    ["probes -p dataset jobs -p users 40 --out out", "audit logs.csv --out out", "init out"],
)
def test_a_full_disk_gives_one_message_and_no_half_of_a_result(words, tmp_path, monkeypatch):
    """A limit on a file's size fails a write half way, as a full disk does."""
    monkeypatch.chdir(tmp_path)
    job_logs(users=8).to_csv("logs.csv", index=False)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, usual[1]))
    try:
        status, output = fairnb(*words.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert status == 2, output
    assert "Cannot write to" in output
    assert not list(tmp_path.glob("out/*"))
