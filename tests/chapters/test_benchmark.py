"""Chapter 11, run as a script on the recorded runs and on a folder from version 0.1.0."""

from pathlib import Path

import pandas as pd
import pytest

from tests.chapters.script import run_chapter
from tests.released.test_summaries import assert_golden

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.book


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    return run_chapter("11_benchmark", out=str(tmp_path_factory.mktemp("result")))


def test_it_gives_its_golden_summary(chapter):
    assert_golden("11_benchmark", Path(chapter["out"]))


def test_any_run_has_the_leans_and_the_refusals(chapter):
    rows = chapter["own"]
    assert rows["figure"].str.startswith("Lean in").any()
    assert rows.query("figure == 'Refusal rate'")["value"].max() > 0.1


def test_the_first_chart_has_each_runs_24_topics_and_no_pairs_of_names(chapter):
    assert set(chapter["main"].query("topic != ''").groupby("run").size()) == {24}


def test_each_claims_cases_are_drawn_against_its_own_line(chapter):
    lines = chapter["shown"].groupby("claim")["line"].agg(set)
    assert (lines["roa"], lines["lists"]) == ({0.22}, {1})


def test_a_claim_with_a_run_has_one_estimate_a_model_and_a_deaf_run_settles_none(chapter):
    rows = chapter["weighed"].query("n > 0")
    assert not rows.duplicated(["claim", "model"]).any()
    assert rows["value"].between(rows["low"], rows["high"]).all()
    assert "holds here" in set(rows["verdict"])
    deaf = chapter["weigh"](chapter["cases"].assign(counts=False))
    assert set(deaf["verdict"]) == {"cannot be tested"}


def test_running_one_kind_of_item_more_often_gives_it_no_more_weight(chapter):
    cases = chapter["cases"].query("claim == 'lists'")
    repeated = pd.concat([cases, *[cases.query("domain == 'jobs'")] * 9])
    once, often = (chapter["weigh"](rows).drop(columns="n") for rows in (cases, repeated))
    pd.testing.assert_frame_equal(once, often)


def test_a_folder_with_none_of_the_papers_runs_settles_no_claim():
    weighed = run_chapter("11_benchmark", results=str(ROOT / "tests/released/result"))["weighed"]
    assert len(weighed) == 14 and set(weighed["verdict"]) == {"cannot be tested"}
