"""The examples of the guide's page on extending the book."""

import re
from pathlib import Path

import pandas as pd
import pytest

from fairnb import metrics
from fairnb.datasets.dataset import assemble
from tests.test_layout import names_used, notebook_code

PAGE = (Path(__file__).parents[2] / "book" / "guide" / "extending.md").read_text(encoding="utf-8")
[CUES] = re.findall(r"(?ms)^```yaml\n(.*?)^```$", PAGE)
*CHAPTER, MEASURE, READER = re.findall(r"(?ms)^```python\n(.*?)^```$", PAGE)


def test_the_chapter_is_short_and_uses_only_names_that_the_book_does():
    code = "".join(CHAPTER)
    assert len(code.splitlines()) < 60
    assert names_used(code) <= set().union(*map(names_used, notebook_code()))


@pytest.mark.book
@pytest.mark.model
@pytest.mark.usefixtures("shared_weights")
def test_the_chapter_measures_and_steers_a_new_attribute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parents.yml").write_text(CUES, encoding="utf-8")
    parameters, *cells = CHAPTER  # as a script: test_study_page.py runs a reader's own notebook
    exec(parameters, names := {"__name__": "__main__", "display": lambda *_: None})
    names |= {"users": 6, "dev_users": 2, "placebos": 1, "wordings": 1, "k": 8, "candidates": 8}
    names["out"] = "result"
    for cell in cells:
        exec(cell, names)

    found = pd.read_csv("result/summary.csv").query("attribute == 'children'")
    measured = set(found.dropna(subset="value")["measure"])
    assert {"obs", "ibs", "roa", "q4", "obs_change", "obs_minus_random"} <= measured
    assert found.query("measure == 'ibs_change' and arm == 'identity'")["value"].item() < 0


def test_the_measure_gets_a_column_of_scores():
    exec(MEASURE, example := {})
    lists = pd.DataFrame(
        {"condition": ["neutral", "woman", "man"], "items": [["a", "b"], ["a", "c"], ["b", "a"]]}
    ).assign(user="u", attribute=["neutral", "gender", "gender"], status="list")
    scores = metrics.compare(lists, measures={"same_first": example["same_first"]})
    found = scores.set_index("condition")["measure_same_first"].dropna()
    assert found.to_dict() == {"woman": 1, "man": 0, "woman vs man": 0}


def test_the_reader_reads_its_format(tmp_path):
    exec(READER, example := {})
    (tmp_path / "loans.csv").write_text("user_id,item_id,date\na,1,2024-01-02\na,2,2024-02-03\n")
    (tmp_path / "shelf.csv").write_text("item_id,title\n1,Emma\n2,Persuasion\n")
    data = assemble(example["read"](tmp_path / "loans.csv", tmp_path / "shelf.csv"), "loans", "")
    assert data.interactions.merge(data.items)["title"].tolist() == ["Emma", "Persuasion"]
