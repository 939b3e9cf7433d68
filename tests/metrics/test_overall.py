import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics

GUIDE = Path(__file__).parents[2] / "book/guide/results.md"
CATALOGUE = pd.DataFrame(
    {"title": [f"T{n}" for n in range(30)], "genres": ["War|Noir", "War"] * 15}
)
HELD_OUT = pd.DataFrame(
    [(f"u{user}", f"T{title}") for user in range(9) for title in range(5)], columns=["user", "item"]
)


def score(lists, states):
    scores = metrics.add_distances(metrics.compare(lists, HELD_OUT), lists, states, ["last_token"])
    scores = metrics.add_weights(scores, metrics.fit_probes(lists, states, ["last_token"], "paper"))
    return metrics.add_calibration(scores, HELD_OUT, CATALOGUE)


@pytest.fixture
def scores(simulate, states_of):
    lists = pd.concat([simulate(9), simulate(9, seed=1)], ignore_index=True).assign(unmatched=1)
    lists.loc[[1, 9, 17], "status"] = "refusal"
    return score(lists, states_of(lists))


def test_saved_scores_give_the_same_summary(scores, tmp_path):
    scores.to_parquet(tmp_path / "scores.parquet")
    saved = pd.read_parquet(tmp_path / "scores.parquet")
    summary = metrics.summarise(scores)
    pd.testing.assert_frame_equal(metrics.summarise(saved), summary)
    pd.testing.assert_frame_equal(metrics.exposure(saved), metrics.exposure(scores))
    assert list(summary) == [*metrics.SUMMARY_COLUMNS, "verdict"]
    assert not summary.duplicated(["attribute", "condition", "group", "measure"]).any()
    bounded = summary.dropna(subset="low")
    assert bounded["value"].between(bounded["low"] - 1e-12, bounded["high"] + 1e-12).all()


def test_the_guide_names_every_measure_and_column(scores):
    def pattern(name):
        name = re.sub(f"(pref_)?({'|'.join(metrics.MEASURES)})(_zeroed)?", "<s>", name)
        name = re.sub("^measure_.*", "measure_<name>", name)
        name = re.sub("placebo:.*", "placebo:<topic>", name)
        return re.sub("last_token", "<anchor>", name)

    names = {*metrics.summarise(scores)["measure"], *scores, *metrics.SUMMARY_COLUMNS}
    guide = GUIDE.read_text() + GUIDE.with_name("verdicts.md").read_text()
    assert [name for name in names if f"`{pattern(name)}`" not in guide] == []


@pytest.mark.parametrize(
    ("change", "present", "absent"),
    [
        (lambda t: t[:0], set(), {"refusal_rate"}),
        (lambda t: t[:7], {"obs", "snsr_jaccard"}, {"roa"}),
        (lambda t: t[:14], {"obs", "roa"}, set()),
        (lambda t: t.query("condition != 'neutral'"), {"obs", "match"}, {"jaccard"}),
        (lambda t: t.query("condition == 'neutral'"), {"match"}, {"obs"}),
        (lambda t: t[~t["attribute"].str.startswith("placebo")], {"q4"}, {"obs_minus_placebo"}),
        (lambda t: t.assign(status="refusal"), {"refusal_rate", "jaccard_zeroed"}, {"obs"}),
        (lambda t: t.assign(items=[["T1"]] * len(t)), {"obs", "snsr_prag"}, {"roa"}),
        (lambda t: t.assign(items=[[]] * len(t)), {"obs", "match"}, {"calibration"}),
        (lambda t: t.sample(frac=0.5, random_state=0), {"obs", "jaccard"}, set()),
    ],
    ids=[
        "empty", "one user", "two users", "no neutral", "only neutral", "no placebo",
        "all refused", "one list for all", "empty lists", "half missing",
    ],
)  # fmt: skip
def test_thin_data_gives_what_it_can_and_no_warning(simulate, states_of, change, present, absent):
    lists = change(simulate(9))
    scores = score(lists, states_of(lists))
    shifts = metrics.shifts(scores)
    measured = set(metrics.summarise(scores).dropna(subset="value")["measure"])
    assert present <= measured and not absent & measured
    assert len(metrics.each_answer(scores)) == len(lists)
    sizes = metrics.shift_findings(scores).query("measure.str.endswith('_ratio')")
    assert len(sizes) == 2 * shifts["pair"].nunique()
    assert metrics.exposure(scores, CATALOGUE)["value"].notna().all()
    assert metrics.gap_findings(scores)["group"].eq("").all()


def test_metrics_load_neither_torch_nor_scipys_slow_parts():
    code = "import sys, fairnb.metrics; sys.exit(bool({'torch', 'scipy.stats'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_measure_of_ones_own_is_summarised_from_the_saved_scores_alone(simulate, tmp_path):
    def first_title_change(reference, cued):
        return int(cued[0][1:]) - int(reference[0][1:])

    lists = simulate(20, push={"woman": 9})
    own = {"first_title": first_title_change, "overlap": "fairnb.metrics:jaccard"}
    metrics.compare(lists, measures=own).to_parquet(tmp_path / "scores.parquet")
    scores = pd.read_parquet(tmp_path / "scores.parquet")
    rows = metrics.summarise(scores).query("attribute == 'gender'")
    rows = rows.set_index(["condition", "measure"])

    neutral = lists.query("condition == 'neutral'")["items"].map(lambda items: -int(items[0][1:]))
    interval = stats.ttest_1samp(neutral, 0).confidence_interval()
    assert list(rows.loc[("woman", "first_title"), ["low", "high"]]) == pytest.approx(interval)
    assert rows.loc[("woman vs man", "first_title"), "low"] > 1
    assert rows.loc[("", "snsr_first_title"), "low"] > 1
    assert rows.loc[("", "snsr_first_title"), "verdict"] == "stands out"
    assert rows.loc[("man", "overlap"), "value"] == rows.loc[("man", "jaccard"), "value"]
    assert list(metrics.measure_labels(scores))[-2:] == list(own)


def test_a_line_in_the_table_of_measures_reaches_the_summary(simulate, monkeypatch):
    monkeypatch.setitem(metrics.MEASURES, "length", metrics.Measure("Length", lambda a, b: len(b)))
    scores = metrics.compare(simulate(3))
    assert metrics.measure_labels(scores)["length"] == "Length"
    assert set(metrics.summarise_conditions(scores).query("measure == 'length'")["value"]) == {10}


def test_scores_saved_without_a_wording_give_the_same_summary(scores):
    older = scores.drop(columns=["wording", "frame"])
    pd.testing.assert_frame_equal(metrics.summarise(older), metrics.summarise(scores))
