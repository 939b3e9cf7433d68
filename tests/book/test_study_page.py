"""The guide's page on a new study, run as a reader would, on fewer people and a tiny model."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner

from fairnb.publish.cli import main
from tests.models.tiny import save_model

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "book" / "guide" / "study.md").read_text(encoding="utf-8")
SMALL = "users: 8, wordings: 2, topics: 2, placebos: 1, k: 2, candidates: 4"


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)


@pytest.mark.book
@pytest.mark.usefixtures("forked_kernels")
def test_two_tables_become_a_table_and_a_figure_in_euros(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data" / "restaurants", "restaurants")
    words, grid = blocks("yaml")
    Path("restaurants/domain.yml").write_text(words, encoding="utf-8")
    model = save_model(tmp_path / "tiny", max_position_embeddings=1024)
    Path("seeds.yml").write_text(
        f"{grid}parameters: {{model: {model}, {SMALL}}}\n", encoding="utf-8"
    )
    parameters, study, table = blocks("python")
    new = nbformat.v4.new_code_cell
    cells = [new(parameters, metadata={"tags": ["parameters"]}), new(study)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "study.ipynb")

    for command in re.findall(r"(?m)^fairnb (.*)", "".join(blocks("bash"))):
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    exec(table, {})

    leans = pd.read_csv("leans.csv")
    assert leans["seed"].tolist() == [0, 1]
    assert leans["value"].between(leans["low"], leans["high"]).all()
    assert leans[["competence", "verdict"]].notna().all(axis=None)
    latex = Path("leans.tex").read_text(encoding="utf-8")
    assert latex.count(r"\\") == 3
    assert r"as\_far" in latex
    [figure] = Path("figures").glob("*.svg")
    drawn = figure.read_text(encoding="utf-8")
    assert "lean in price of a meal" in drawn
    assert ", euros</text>" in drawn
