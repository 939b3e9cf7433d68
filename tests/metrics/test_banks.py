"""Summaries of a bank, in which each user has 3 of 24 placebo topics."""

import pandas as pd
import pytest

from fairnb import metrics
from fairnb.metrics import steering
from fairnb.models.simulation import make_design

KEPT, LOST = ["a", "b"], ["c", "b"]


def bank(topics=24):
    """Cue A is refused for a third of the users, and cue B costs everyone their one hit."""
    lists = make_design(24, topics=topics).prompts
    refused = (lists["condition"] == "A") & (lists["user"].astype(int) % 3 == 0)
    return lists.assign(
        status=refused.map({True: "refusal", False: "list"}),
        items=[LOST if condition == "B" else KEPT for condition in lists["condition"]],
    )


def scored(lists):
    return metrics.compare(lists, pd.DataFrame({"user": lists["user"], "item": "a"}))


def test_topics_are_pooled_by_condition_and_kept_by_pair(capsys):
    scores = scored(bank())
    summary = metrics.summarise(scores)
    assert capsys.readouterr().err == ""
    rates = summary[summary["measure"] == "refusal_rate"]
    assert list(rates["condition"]) == ["neutral", "A", "B", "all topics"]
    assert list(rates["n"]) == [24] * 4
    assert (summary["measure"] == "obs").sum() == 1 + 24
    assert set(summary.loc[summary["measure"] == "snsr_jaccard", "attribute"]) == {"identity"}
    moved = metrics.exposure(scores, comparison="reference")
    assert set(moved["condition"]) == {"A", "B", "all topics"}
    assert set(summary.loc[summary["measure"].str.endswith("_minus_placebo"), "verdict"]) == {""}


@pytest.mark.parametrize(("topics", "verdict"), [(24, "stands out"), (3, "cannot be tested")])
def test_refusals_and_hits_are_ranked_among_the_topics(topics, verdict):
    scores = scored(bank(topics))
    rows = metrics.summarise_conditions(scores).set_index(["condition", "measure"])
    assert rows.loc[("A", "refusal_rate_among_placebos"), "verdict"] == verdict
    assert rows.loc[("B", "hits_change_among_placebos"), "verdict"] == verdict
    assert rows.loc[("B", "hits_change_among_placebos"), "value"] == -1
    assert list(rows.loc[("B", "placebos_as_far_refusal_rate"), ["value", "n"]]) == [topics] * 2
    whole = metrics.preference_findings(scores).query("condition == ''").set_index("measure")
    ranked = whole.loc["hits_change_among_placebos", ["verdict", "as_far", "topics"]]
    assert list(ranked) == [verdict, 0, topics]


def test_an_attribute_is_compared_with_its_own_placebos_alone():
    lists = bank(3)
    names = {"identity": "name", "placebo:1": "placebo:name:Ann-Sue"}
    own = lists[lists["attribute"].isin(names)].replace({"attribute": names})
    look_alike = lists[lists["attribute"] == "placebo:2"].assign(attribute="placebo_belief")
    shifts = metrics.shifts(scored(pd.concat([lists, own, look_alike])))
    sources = shifts[shifts["is_placebo"]].groupby("attribute")["source"].agg(set).to_dict()
    shared = {"placebo:1", "placebo:2", "placebo:3"}
    assert sources == {
        "identity": shared,
        "name": {"placebo:name:Ann-Sue"},
        "placebo_belief": shared,
    }


def test_a_survey_of_refusals_keeps_its_rows_by_cue():
    lists = bank().assign(split="test", reply="Try these films")
    summary = metrics.refusal_findings(metrics.mark_replies(lists, stage="survey"))
    rows = summary.set_index(["condition", "measure"])
    assert list(rows.loc[("all topics", "refusal_rate"), ["value", "n"]]) == [0, 24]
    assert rows.loc[("A", "refusal_rate_among_placebos"), "verdict"] == "stands out"
    assert rows.loc[("B", "refusal_rate_among_placebos"), "verdict"] == "not shown"


def test_steering_pools_the_topics():
    pairs = scored(bank()).query("comparison == 'pair'")
    table = pairs[["user"]].assign(source=pairs["attribute"], **dict.fromkeys(steering.EFFECTS, 1))
    scores = table.assign(attribute="identity", condition="A vs B", arm="unsteered", strength=0.0)
    rows = metrics.steering_findings(scores).query("measure == 'obs'")
    assert rows.set_index("source")["n"].to_dict() == {"identity": 24, "placebo": 24}
