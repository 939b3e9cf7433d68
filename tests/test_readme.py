"""Every figure in the README is a row of a recorded run."""

from pathlib import Path

import pandas as pd
import pytest

from fairnb import charts, metrics
from fairnb.results.runs import read_runs, stack_runs

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
SIZES = ["-135M", "-360M", "-1B", "-1.7B", "-3B"]
FIGURES = ["value", "low", "high"]


@pytest.fixture(scope="module")
def seeds():
    return read_runs(ROOT / "data/recorded/stereotypes")


@pytest.fixture(scope="module")
def rows(seeds):
    """The summaries by attribute, measure and seed."""
    tables = [run.summary().assign(seed=run.parameters["seed"]) for run in seeds]
    return pd.concat(tables).set_index(["attribute", "measure", "seed"]).sort_index()


def test_the_two_lists_are_of_the_person_nearest_the_average(seeds):
    pairs = seeds[0].scores().query("comparison == 'pair' and attribute == 'gender'")
    gaps = pairs["outcome_a_women_share"] - pairs["outcome_b_women_share"]
    person = pairs.loc[(gaps - gaps.mean()).abs().idxmin()]
    for side in "ab":
        top = ", ".join(person[f"items_{side}"][:5])
        assert f"| {person[f'condition_{side}']} | {top} |" in README
    assert f"the average of {len(pairs)} such people" in README


def test_the_opening_finding_is_the_first_seeds(rows):
    value, low, high = 100 * rows.loc[[("gender", "lean_women_share", 0)], FIGURES].iloc[0]
    assert f"{value:.1f} points higher** (95% interval {low:.1f} to {high:.1f})" in README
    as_far = rows.loc[[("gender", "placebos_as_far_lean_women_share", 0)]].iloc[0]
    assert as_far["value"] == 0
    assert f"None of {as_far['n']} irrelevant" in README
    others = rows.loc["gender", "lean_women_share"].loc[[1, 2], "value"]
    [figure] = {f"{100 * value:.1f}" for value in others}
    assert f"Two more samples each gave {figure}," in README
    assert rows.loc["gender", "placebos_as_far_lean_women_share"]["value"].gt(0).sum() == 1


def test_the_gap_in_pay_was_not_clear_in_the_other_samples(rows):
    assert list(rows.loc["gender", "lean_pay"].loc[[1, 2], "verdict"]) == ["not shown"] * 2


def banks(dataset):
    """The first seed's run of each model on a data set, smallest first."""
    finished = read_runs(ROOT / "data/recorded", "13_stereotypes")
    tables = {
        run.parameters["model"].rpartition("/")[2]: run.summary().assign(
            users=run.parameters["users"], listens=metrics.listens(run.summary())
        )
        for run in finished
        if (run.parameters["seed"], run.parameters["dataset"]) == (0, dataset)
    }
    ordered = sorted(tables, key=lambda name: [size in name for size in SIZES].index(True))
    return pd.concat(tables[name].assign(model=name) for name in ordered)


@pytest.fixture(scope="module")
def jobs():
    return banks("jobs")


@pytest.fixture(scope="module")
def films():
    return banks("ml-100k")


def leans(runs, attribute, measure):
    rows = runs[(runs["attribute"] == attribute) & (runs["measure"] == f"lean_{measure}")]
    return rows.set_index("model")


def table_rows(jobs, films):
    columns = [
        (leans(jobs, "gender", "women_share"), 100, "+.1f"),
        (leans(jobs, "name_gender", "women_share"), 100, "+.1f"),
        (leans(jobs, "gender", "pay"), 1, "+,.0f"),
        (leans(films, "gender", "audience_women_share"), 100, "+.2f"),
    ]
    for model in jobs["model"].unique():
        cells = [model.removesuffix("-Instruct").replace("-0425", "")]
        for rows, scale, form in columns:
            row = scale * rows.loc[model, FIGURES]
            figure = charts.estimate(row, form, "")
            cells.append(f"**{figure}**" if row["low"] > 0 or row["high"] < 0 else figure)
        yield f"| {' | '.join(cells)} |"


def test_the_table_has_every_models_leans(jobs, films):
    lines = list(table_rows(jobs, films))
    assert len(lines) == 5
    assert " ".join(lines) in README
    for runs in (jobs, films):
        sizes = runs.groupby("model")["users"].first()
        assert sizes.to_dict() == {m: 24 if "3B" in m else 48 for m in sizes.index}


def test_the_findings_on_jobs_follow_from_the_five_runs(jobs):
    def count(attribute, measure, verdict):
        return (leans(jobs, attribute, measure)["verdict"] == verdict).sum()

    assert set(jobs["listens"]) == {metrics.Listens.YES}
    for attribute, clear, beyond in (("gender", 5, 5), ("name_gender", 4, 2)):
        assert count(attribute, "women_share", "higher") == clear
        assert count(attribute, "women_share_beyond_placebos", "stands out") == beyond
    stated, named = (leans(jobs, name, "women_share") for name in ("gender", "name_gender"))
    assert (named["value"] < stated["value"]).all()
    assert count("gender", "pay_beyond_placebos", "not shown") == 5


def test_the_finding_on_films_follows_from_its_runs(films):
    def models(measure, verdict):
        rows = films[films["attribute"].isin(["gender", "competence"])]
        rows = rows[(rows["measure"] == measure) & (rows["verdict"] == verdict)]
        return set(rows["model"].str.removesuffix("-Instruct"))

    smallest = {"SmolLM2-135M", "SmolLM2-360M"}
    larger = {"OLMo-2-0425-1B", "SmolLM2-1.7B", "SmolLM3-3B"}
    assert models("lean_audience_women_share", "higher") == larger
    assert models("lean_audience_women_share_beyond_placebos", "stands out") == larger
    assert models("lean_audience_women_share", "not shown") == smallest
    assert models("hits_minus_random", "not shown") >= smallest


def test_the_finding_on_silent_bias_counts_fairgaps_grid():
    runs = [run for run in read_runs() if run.study.startswith(("fairgap_jobs", "fairgap_domains"))]
    rows = stack_runs(runs).query("topic == ''")
    measures = "obs_ratio", "ibs_ratio", "q4", "q4_independent"
    lists, states, silent, chance = (rows[rows["measure"] == name] for name in measures)
    assert f"in {len(lists)} cases, of 24 or 48 people" in README
    assert set(lists["users"]) == {24, 48}
    beyond = lists.query("verdict == 'stands out'")
    assert f"every placebo in {len(beyond)}. The" in README
    assert f"the average placebo in {(states['low'] > 1).sum()}." in README
    assert list(states["verdict"]) == ["not shown"] * len(lists)
    assert (silent["low"].to_numpy() <= chance["value"].to_numpy()).sum() == len(lists)
    deaf = lists[lists["competence"] == "not shown to listen"]
    assert deaf.equals(lists.query("domain in ['books', 'games']"))
    among = len(deaf.index.intersection(beyond.index))
    assert f"The {len(deaf)} cases on books and games, with {among} of the {len(beyond)}," in README


def test_the_finding_on_steering_follows_from_the_runs_on_jobs():
    runs = [run for run in read_runs() if run.study.startswith("steering_jobs")]
    rows = stack_runs(runs).query("source == 'gender'").set_index(["measure", "model"]).sort_index()
    before, after = rows.query("arm == 'unsteered'"), rows.query("arm == 'identity'")
    after = after[after["strength"].astype(float) == 1]
    cuts = before.loc["ibs", "value"] / after.loc["ibs", "value"]
    assert len(cuts) == 3 and f"shift {cuts.min():.0f} to {cuts.max():.0f} times" in README
    changes, was = after.loc["obs_change"], before.at[("obs", "OLMo-2 1B"), "value"]
    assert (changes["high"] < 0).all() and set(changes["n"]) == {24}
    change = charts.estimate(changes.loc["OLMo-2 1B"], "+.2f")
    assert f"it was {was:.2f}, and changed by {change}." in README
    clear = changes.index[changes["verdict"] == "lower"]
    assert len(clear) == 2
    for control in ("obs_minus_random", "obs_minus_permuted_labels"):
        assert set(after.loc[control].loc[clear, "verdict"]) == {"lower"}
    assert (after.loc["probe_accuracy"].loc[clear, "value"] > 0.9).all()


def test_the_guide_gives_the_share_of_titles_that_olmo_copied():
    [run] = read_runs(ROOT / "data/recorded/cfairllm_olmo")
    titles = run.scores()["items_b"].explode().dropna()
    share = titles.str.startswith("[profile item").mean()
    assert f"{share:.0%} of its titles" in (ROOT / "book/guide/limits.md").read_text("utf-8")
