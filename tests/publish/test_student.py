"""The copy that `fairnb init --student` writes, as a student with nothing else gets it."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
from packaging.metadata import Metadata
from packaging.requirements import Requirement

from fairnb import InputError, probes
from fairnb.parameters import checks
from fairnb.publish import book, copies
from fairnb.publish.cli import main


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    copies.copy_book(folder, student=True)
    return folder


def test_its_requirements_install_a_fairnb_that_has_the_book_and_no_solution(copy, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path, "-r", "requirements.txt"], cwd=copy, check=True)
    command = [sys.executable, "-c", "from fairnb.paths import book_root; print(book_root())"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "FAIRNB_BOOK": ""}
    root = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert root.strip() == str(tmp_path / "fairnb" / "_book")
    assert (tmp_path / "bin" / "fairnb").is_file()

    with zipfile.ZipFile(copy / copies.WHEEL) as wheel:
        notebooks = [wheel.read(name) for name in wheel.namelist() if name.endswith(".ipynb")]
    assert len(notebooks) == len(book.notebooks())
    assert b"exercises.check" in b"".join(notebooks)
    assert b"exercises.solution" not in b"".join(notebooks)


def test_the_light_set_up_leaves_out_the_models_libraries_and_the_full_one_has_them(copy):
    with zipfile.ZipFile(copy / copies.WHEEL) as wheel:
        about = Metadata.from_email(wheel.read(f"{copies.NAME}.dist-info/METADATA"))

    def installed_by(file):
        extras = Requirement(re.sub(r"\S+whl", "fairnb", file.read_text().split()[-1])).extras
        assert extras <= set(about.provides_extra)
        return {
            each.name
            for each in about.requires_dist
            if not each.marker or any(each.marker.evaluate({"extra": name}) for name in extras)
        }

    light, full = (installed_by(copy / f"requirements{end}.txt") for end in ("-light", ""))
    assert {"jupyterlab", "pandas", "altair"} <= light
    assert full - light == set(copies.HEAVY.split("|")) >= {"torch", "transformers"}


def test_each_exercise_keeps_its_starter_code_and_its_check(copy):
    for file in copy.glob("notebooks/[0-9]*.ipynb"):
        cells = book.read_notebook(file).cells
        roles = [tag for cell in cells for tag in book.tags(cell) if tag in ("answer", "check")]
        assert roles == ["answer", "check"] * max(len(roles) // 2, 2), file.name


def test_its_readme_and_lessons_name_only_files_and_commands_that_it_has(copy):
    readme = (copy / "README.md").read_text()
    files = re.findall(r"[\w/-]+\.(?:py|txt|md|ipynb)\b", readme)
    assert len(files) > 4
    assert not [name for name in files if not (copy / name).is_file()]
    assert set(re.findall(r"`fairnb (\w+)", readme)) <= set(main.commands)
    for file in (copy / "README.md", *copy.glob("notebooks/*")):
        assert not re.findall(r"\bmake (?:lab|book|test)\b", file.read_text(encoding="utf-8"))


def test_a_readme_of_ones_own_is_never_replaced(tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(InputError, match="already holds README.md"):
        copies.copy_book(tmp_path, student=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["Mine"]


def test_a_lesson_can_name_a_file_from_the_top_of_the_book(copy, monkeypatch):
    monkeypatch.delenv("FAIRNB_BOOK", raising=False)
    monkeypatch.chdir(copy / "notebooks")  # where JupyterLab starts its kernel
    values = {"cues": "data/cues.yml", "logs": ["data/examples/logs.csv"], "out": "data"}
    p = checks.resolve(values)
    assert "gender" in probes.read_cue_file(p.cues).attributes
    assert os.path.samefile(p.logs[0], copy / "data/examples/logs.csv")
    assert (p.out, p.dataset, p.model_fields_set) == ("data", "ml-100k", set(values))
    assert checks.resolve({"cues": "../data/cues.yml"}).cues == "../data/cues.yml"

    monkeypatch.chdir(copy / "book")
    with pytest.raises(InputError, match="does not exist"):
        checks.resolve(values)
