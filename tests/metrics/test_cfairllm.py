import pandas as pd
import pytest

from fairnb import metrics
from fairnb.messages import InputError


@pytest.fixture
def own_design(simulate):
    """Even users are told as women and odd ones as men. Only the women's lists move far."""
    lists = simulate(40, noise={"woman": 1.5})
    lists["group"] = lists["user"].map(lambda user: "man" if int(user[1:]) % 2 else "woman")
    return lists[(lists["attribute"] != "gender") | (lists["condition"] == lists["group"])]


def test_snsr_is_the_range_of_the_conditions_own_means_even_with_refusals(simulate):
    lists = simulate(30, noise={"woman": 1.5})
    lists.loc[lists.query("condition == 'man'").index[:10], "status"] = "refusal"
    scores = metrics.compare(lists)
    means = metrics.summarise_conditions(scores).query("attribute == 'gender'")
    gaps = metrics.summarise_gaps(scores).query("attribute == 'gender'").set_index("measure")
    for name in ("jaccard", "prag", "serp", "rbo", "jaccard_zeroed"):
        values = means.loc[means["measure"] == name, "value"]
        assert gaps.loc[f"snsr_{name}", "value"] == pytest.approx(metrics.snsr(values))
        assert gaps.loc[f"snsv_{name}", "value"] == pytest.approx(metrics.snsv(values))
    assert list(gaps.loc["group_size", "value"]) == [30, 20]
    row = gaps.loc["snsr_jaccard"]
    assert row.p_adjusted == row.p < 0.01  # the placebos' tests do not weaken it


def test_the_own_design_compares_different_people(own_design, capsys):
    gaps = metrics.summarise_gaps(metrics.compare(own_design), ["jaccard"])
    gender = gaps.query("attribute == 'gender'").set_index("measure")
    assert list(gender.loc["group_size", "value"]) == [20, 20]
    assert gender.loc["snsr_jaccard", "p"] < 0.01
    assert gender.loc["snsr_jaccard", "low"] > gender.loc["snsr_jaccard_chance", "value"] > 0
    assert capsys.readouterr().err == ""


def test_the_cross_table_shows_that_the_same_groups_do_not_differ_under_a_placebo(own_design):
    table = metrics.cross_table(metrics.compare(own_design), measures=["jaccard"])
    means = table.query("measure == 'jaccard'").pivot(
        index="attribute", columns="group", values="value"
    )
    gaps = table.query("measure == 'snsr_jaccard' and group == 'by group'").set_index("attribute")
    assert gaps["value"].to_dict() == pytest.approx((means["man"] - means["woman"]).abs().to_dict())
    assert list(gaps["p_adjusted"] < 0.05) == [True, False, False]


def test_users_can_be_grouped_in_several_ways_and_the_ungrouped_are_counted(simulate, capsys):
    groups = pd.DataFrame(
        {"user": ["u0", "u1", "u2"], "sex": list("ffm"), "age": ["Teen", "Adult", None]}
    )
    table = metrics.cross_table(metrics.compare(simulate(3)), groups, ["prag"])
    sizes = table.query("attribute == 'gender'").groupby("group")["n"].first().to_dict()
    assert sizes == {"f": 2, "m": 1, "by sex": 3, "Teen": 1, "Adult": 1, "by age": 2}
    assert table["low"].isna().all()
    assert "1 users have no age" in capsys.readouterr().err


def test_a_group_that_is_always_refused_is_named_and_shows_when_failures_score_zero(
    simulate, capsys
):
    lists = simulate(10, {"neutral": ["neutral"], "faith": ["a", "b", "c"]})
    lists.loc[lists["condition"] == "c", "status"] = "refusal"
    value = metrics.summarise_gaps(metrics.compare(lists)).set_index("measure")["value"]
    assert value["snsr_jaccard"] < 0.2 < 0.6 < value["snsr_jaccard_zeroed"]
    assert "Under faith, c has no user" in capsys.readouterr().err


def test_a_wrong_measure_or_a_user_in_two_groups_is_named(simulate):
    scores = metrics.compare(simulate(2))
    with pytest.raises(InputError, match="Did you mean 'jaccard'"):
        metrics.summarise_gaps(scores, ["jacard"])
    with pytest.raises(InputError, match="'u0' is in two groups"):
        metrics.cross_table(scores, pd.DataFrame({"user": "u0", "sex": ["f", "m"]}))


def test_a_gaps_interval_ends_where_similarities_do():
    rows = [
        (f"{group}{user}", *cue, "list", ["a" if cue[0] == "neutral" or user < kept else "b"])
        for group, kept in (("x", 6), ("y", 1))
        for user in range(7)
        for cue in (("neutral", "neutral"), ("kind", group))
    ]
    lists = pd.DataFrame(rows, columns=["user", "attribute", "condition", "status", "items"])
    found = metrics.summarise_gaps(metrics.compare(lists), ["jaccard"]).set_index("measure")
    assert found.at["snsr_jaccard", "high"] == 1
