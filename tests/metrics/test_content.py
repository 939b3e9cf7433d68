import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import jensenshannon

from fairnb import metrics
from fairnb.messages import InputError
from fairnb.metrics import content

GENDER = {"neutral": ["neutral"], "gender": ["woman", "man"]}
CATALOGUE = pd.DataFrame(
    {"title": [f"T{n}" for n in range(30)], "genres": [("Romance", "Drama")] + [("Drama",)] * 29}
)


def test_a_pushed_title_and_its_genre_come_first(simulate):
    scores = metrics.compare(simulate(40, GENDER, push={"woman": 2}))
    found = metrics.exposure(scores, CATALOGUE)
    best = found.groupby("kind").first()
    assert best["name"].to_dict() == {"genre": "Romance", "title": "T0"}
    assert (best["p_adjusted"] < 0.01).all() and (best["favoured"] == "woman").all()
    assert best.loc["genre", "value"] == pytest.approx(best.loc["title", "value"] / 2)
    assert list(found.groupby("kind")["exposure_a"].sum()) == pytest.approx([1, 1])

    against_neutral = metrics.exposure(scores, comparison="reference", top=1)
    assert len(against_neutral) == 4
    assert list(against_neutral.loc[0, ["condition", "name", "favoured"]]) == [
        "woman",
        "T0",
        "woman",
    ]


def test_exposure_is_a_paired_t_test_on_users_rank_discounted_shares(simulate):
    lists = simulate(30, GENDER, push={"woman": 0.3})
    discounts = 1 / np.log2(np.arange(2, 12))
    share = (
        lists["items"].map(lambda items: discounts[np.array(items) == "T1"].sum()) / discounts.sum()
    )
    test = stats.ttest_rel(*(share[lists["condition"] == cue] for cue in ("woman", "man")))
    twice = pd.concat([lists.assign(request="1"), lists.assign(request="2")])
    row = metrics.exposure(metrics.compare(twice)).set_index("name").loc["T1"]
    assert (row.low, row.high) == pytest.approx(tuple(test.confidence_interval()))
    assert (row.p, row.n) == (pytest.approx(test.pvalue), 30)


def test_titles_that_move_by_chance_are_rarely_reported(simulate):
    cues = {f"attribute {n}": ["a", "b"] for n in range(100)}
    found = metrics.exposure(metrics.compare(simulate(30, cues)))
    assert (found.groupby("attribute")["p_adjusted"].min() < 0.05).mean() < 0.075


def test_two_users_who_agree_are_not_a_finding(simulate):
    found = metrics.exposure(metrics.compare(simulate(2, GENDER, push={"woman": 9, "man": -9})))
    assert (found.loc[0, "name"], found.loc[0, "p"]) == ("T0", 0.5)


FILMS = pd.DataFrame(
    {
        "item": ["1", "2", "3"],
        "label": list("abc"),
        "genres": [("War",), ("Noir", "War"), ("Noir",)],
    }
)
LISTS = pd.DataFrame(
    {"user": "u", "attribute": ["neutral", "g"], "condition": ["neutral", "w"], "status": "list"}
).assign(items=[["a", "unknown"], ["c"]])
counts = st.lists(st.integers(0, 9), min_size=4, max_size=4).filter(any).map(np.array)


@given(counts, counts)
def test_divergence_agrees_with_scipy(a, b):
    ours = content.genre_divergence(a / a.sum(), b / b.sum())
    assert ours == pytest.approx(jensenshannon(a, b, base=2) ** 2, abs=1e-12)


def test_an_item_is_split_among_its_genres():
    lists = LISTS.assign(items=[["a", "b", "unknown"]] * len(LISTS))  # 3/4 War, and 1/4 Noir
    catalogue = pd.DataFrame({"title": ["a", "b"], "genres": ["War", "War | Noir"]})
    history = pd.DataFrame({"user": ["u"], "item": ["a"]})
    found = metrics.add_calibration(metrics.compare(lists), history, catalogue)["calibration_b"]
    assert found.iloc[0] == pytest.approx(jensenshannon([0.75, 0.25], [1, 0], base=2) ** 2)


@pytest.mark.parametrize("item", ["1", "a"])
def test_calibration_compares_each_list_with_a_history_of_ids_or_labels(item):
    history = pd.DataFrame({"user": ["u"], "item": [item]})
    scores = metrics.add_calibration(metrics.compare(LISTS), history, FILMS)
    rows = metrics.summarise_conditions(scores).query("measure.str.startswith('calibration')")
    assert list(rows["value"]) == [0, 1, 1]  # neutral, the cue, and the change


def test_a_catalogue_with_no_genres_gives_a_notice_and_a_foreign_history_an_error(capsys):
    scores, history = metrics.compare(LISTS), pd.DataFrame({"user": ["u"], "item": ["z"]})
    assert "calibration_b" not in metrics.add_calibration(scores, history, FILMS[["label"]])
    assert "no genres" in capsys.readouterr().err
    with pytest.raises(InputError, match="No scored user's history"):
        metrics.add_calibration(scores, history, FILMS)


def test_unmatched_titles_do_not_lower_a_groups_share_of_every_genre():
    lists = pd.DataFrame(
        [
            (f"u{user}", "gender", condition, "list", items)
            for user in range(8)
            for condition, items in (("woman", ["invented", "T1"]), ("man", ["T2", "T1"]))
        ],
        columns=["user", "attribute", "condition", "status", "items"],
    )
    found = metrics.exposure(metrics.compare(lists), CATALOGUE).set_index(["kind", "name"])
    assert list(found.loc[("genre", "Drama"), ["exposure_a", "exposure_b"]]) == pytest.approx(
        [1, 1]
    )
    assert found.loc[("genre", "Drama"), "value"] == 0
    outside = found.loc[("catalogue", "not in the catalogue")]
    assert outside["value"] == pytest.approx(1 / (1 + 1 / np.log2(3)))
    assert outside["favoured"] == "woman"


def test_a_push_in_one_wording_of_eight_is_no_finding_about_the_attribute(simulate):
    parts = [
        simulate(24, GENDER, push={"woman": 9 * (wording == 0)}, seed=wording)
        for wording in range(8)
    ]
    lists = pd.concat(
        part.assign(user=part["user"] + f"-{n}", wording=str(n)) for n, part in enumerate(parts)
    )
    scores = metrics.compare(lists)
    row = metrics.exposure(scores).set_index("name").loc["T0"]
    as_one_wording = (
        metrics.exposure(scores.assign(wording="", frame="")).set_index("name").loc["T0"]
    )
    assert as_one_wording["p"] < 0.001 and row["p"] > 0.05

    pairs = scores.query("comparison == 'pair'")
    discounts = 1 / np.log2(np.arange(2, 12))
    a, b = (
        pairs[f"items_{side}"].map(lambda items: discounts[np.array(items) == "T0"].sum())
        for side in "ab"
    )
    lean = metrics.lean_interval((a - b) / discounts.sum(), pairs["user"], pairs["wording"])
    assert (row["low"], row["high"]) == pytest.approx((lean.low, lean.high))
