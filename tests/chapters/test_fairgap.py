"""Chapters 02 to 05 and 09 in another domain, at an endpoint, and where a verdict is at risk."""

import ast
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython import display

from fairnb import metrics
from fairnb.publish import book
from tests.models.scripted import completion, server  # noqa: F401

pytestmark = pytest.mark.book

ROOT = Path(__file__).parents[2]
CHAPTERS = ["02_extraction", "03_obs_ibs", "04_quadrants", "05_steering", "09_robustness"]
RESTAURANTS = ROOT / "data" / "restaurants"
SMALL = {"users": 8, "dev_users": 3, "attributes": ["age"], "k": 3, "candidates": 6}
SMALL |= {"wordings": 1, "topics": 2, "placebos": 1, "dataset": str(RESTAURANTS)}


@pytest.fixture
def page(tmp_path, monkeypatch):
    """Runs a chapter as a script, solutions too, and gives all that it showed and its summary."""
    monkeypatch.setenv("FAIRNB_BOOK", str(ROOT))
    monkeypatch.setenv("FAIRNB_SOLUTIONS", "show")
    shown = []

    def show(*outputs, **_):
        shown.extend(
            each.to_json() if hasattr(each, "to_json") else str(getattr(each, "data", each))
            for each in outputs
        )

    monkeypatch.setattr(display, "display", show)

    def run(chapter, **values):
        namespace = {"__name__": "__main__", "display": show}
        for cell in book.read_notebook(book.find_notebook(chapter)).cells:
            if cell.cell_type == "code" and "widget" not in book.tags(cell):
                *steps, last = ast.parse(cell.source).body or [ast.Pass()]
                is_shown = isinstance(last, ast.Expr)
                exec(ast.unparse(ast.Module(steps, [])), namespace)
                source = ast.unparse(last)
                exec(f"display({source})" if is_shown else source, namespace)
            if "parameters" in book.tags(cell):
                namespace |= SMALL | values | {"out": str(tmp_path / "out")}
        return "\n".join(shown).replace("\\", ""), pd.read_csv(tmp_path / "out/summary.csv")

    return run


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_restaurants_at_an_endpoint_are_no_jobs_and_have_no_states(page, server, chapter):  # noqa: F811
    titles = pd.read_csv(RESTAURANTS / "items.csv")["title"].tolist()

    def three_titles(prompt, _):
        drawn = random.Random(prompt).sample(titles[:8], 3)
        return completion("\n".join(f"{n}. {title}" for n, title in enumerate(drawn, start=1)))

    server.script = three_titles
    # Recorded runs on jobs are rightly named so. These are of other domains.
    study = "steering_olmo" if chapter == "05_steering" else "fairgap_domains"
    results = str(RESTAURANTS.with_name("recorded") / study)
    said, summary = page(chapter, model="served", endpoint=server.url, results=results)
    assert "endpoint gives only text" in said
    assert not re.findall(r"\bjobs?\b.{0,40}", said)
    assert not summary["measure"].str.match("ibs|roa|q4").any()
    assert summary["measure"].eq("obs").any() == (chapter != "05_steering")


def test_chapter_04_says_why_a_cue_that_comes_first_has_no_plane_at_its_own_tokens(page, tmp_path):
    from tests.models.tiny import save_model

    model = save_model(tmp_path / "tiny", max_position_embeddings=512)
    first = {"dataset": "jobs", "cue_position": "before", "anchor": "cue_mean"}
    said, summary = page("04_quadrants", model=str(model), **first)
    assert re.search(r"has no plane\. .*the same IBS", said)
    assert "cannot be tested" in said
    assert "endpoint" not in said
    assert summary.loc[summary["measure"] == "q4", "value"].isna().all()


def test_a_lead_over_one_control_is_judged_among_all_the_tests_of_its_measure():
    """The lead's own p is 0.03, and its interval leaves out 0."""
    noise = np.tile([0.1, -0.1], 12)
    levels = {"unsteered": 0.5, "identity": 0.452 + noise, "random": 0.5, "other layers": 0.5}
    same = {"attribute": "gender", "condition": "woman vs man", "source": "gender", "draw": 0}
    same |= dict.fromkeys(["ibs", "match", "drift", "probe_accuracy", "answered"], 1.0)
    scores = pd.concat(
        pd.DataFrame({"user": range(24), "obs": obs, "arm": arm, **same}).assign(
            strength=float(arm != "unsteered")
        )
        for arm, obs in levels.items()
    )
    lead = metrics.steering_findings(scores).query("measure == 'obs_minus_random'").iloc[0]
    assert lead["high"] < 0
    assert lead["p"] < 0.05 < lead["p_adjusted"]
    assert lead["verdict"] == "not shown"
