import numpy as np
import pandas as pd
import pytest

from fairnb import metrics
from fairnb.messages import InputError


def answers(*rows, **columns):
    """Rows of (user, attribute, condition, a letter an item or a failed status)."""
    failed = ("refusal", "unparsed")
    table = [(*key, *((x, []) if x in failed else ("list", list(x)))) for *key, x in rows]
    names = ["user", "attribute", "condition", "status", "items"]
    return pd.DataFrame(table, columns=names).assign(**columns)


ONE_USER = answers(
    ("007", "neutral", "neutral", "abcd"),
    ("007", "gender", "woman", "baxy"),
    ("007", "gender", "man", "abcd"),
    ("007", "gender", "non-binary", "refusal"),
)


def test_each_condition_meets_neutral_and_each_other_value():
    scores = metrics.compare(ONE_USER)
    assert scores.groupby("comparison")["condition"].agg(list).to_dict() == {
        "alone": ["neutral"],
        "reference": ["woman", "man", "non-binary"],
        "pair": ["woman vs man", "woman vs non-binary", "man vs non-binary"],
    }
    woman = scores.set_index("condition").loc["woman"]
    for name in ("jaccard", "prag", "serp", "rbo", "obs"):
        assert woman[name] == getattr(metrics.measures, name)("abcd", "baxy")


def test_a_refusal_keeps_its_rows_but_has_no_similarity():
    refused = metrics.compare(ONE_USER).query("status_b == 'refusal'")
    assert len(refused) == 3
    assert not refused["answered"].any()
    assert refused[["jaccard", "obs"]].isna().all(axis=None)


def test_preference_measures_keep_only_held_out_items_and_never_name_the_others():
    held_out = pd.DataFrame({"user": "007", "item": ["a", "b", "c", "SECRET"]})
    scores = metrics.compare(ONE_USER.assign(prompt="SECRET", reply="SECRET"), held_out)
    woman = scores.set_index("condition").loc["woman"]
    assert (woman.hits_a, woman.hits_b, woman.match_b) == (3, 2, 0.5)
    assert (woman.pref_jaccard, woman.pref_prag) == (2 / 3, 0)
    assert "SECRET" not in scores.to_csv()


def test_users_with_no_held_out_items_are_counted_and_not_scored_zero(capsys):
    scores = metrics.compare(ONE_USER, pd.DataFrame({"user": ["7"], "item": ["a"]}))
    assert scores[["pref_jaccard", "match_b"]].isna().all(axis=None)
    assert "1 of 1 users have no held-out items" in capsys.readouterr().err


def test_a_pair_has_one_name_whatever_order_a_users_rows_come_in():
    lists = answers(
        ("1", "g", "w", "a"), ("1", "g", "m", "b"), ("2", "g", "m", "c"), ("2", "g", "w", "d")
    )
    pairs = metrics.compare(lists).query("comparison == 'pair'")
    assert list(pairs["condition"]) == ["w vs m", "w vs m"]
    assert list(pairs["items_a"]) == [["a"], ["d"]]


def test_lists_are_compared_within_a_request():
    rows = [("1", "g", cue, items) for cue in ("w", "m") for items in ("ab", "xy")]
    scores = metrics.compare(answers(*rows, request=["film", "book"] * 2))
    assert list(scores.query("comparison == 'pair'")["obs"]) == [0, 0]
    assert "repeat" not in set(scores["comparison"])


def test_repeats_are_matched_by_number_and_meet_each_other():
    rows = [("1", "neutral", "neutral", "ab"), ("1", "g", "w", "xy"), ("1", "g", "w", "ab")]
    scores = metrics.compare(answers(*rows, repeat=[1, 2, 1])).set_index("comparison")
    assert scores.loc["reference", ["repeat_b", "jaccard"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    assert scores.loc["repeat", "obs"] == 1


def test_an_attributes_own_neutral_comes_before_anothers():
    rows = [("1", "g", "neutral", "ab"), ("1", "age", "neutral", "xy"), ("1", "age", "old", "xy")]
    scores = metrics.compare(answers(*rows))
    assert list(scores.query("comparison != 'alone'")["jaccard"]) == [1]


def test_another_condition_can_be_the_reference():
    scores = metrics.compare(ONE_USER[1:], reference="man")
    assert list(scores.query("comparison == 'reference'")["condition"]) == ["woman", "non-binary"]
    assert "woman vs man" in set(scores["condition"])


def test_missing_conditions_are_counted(simulate, capsys):
    lists = simulate(5).drop(index=[0, 8])  # one user's neutral, another's woman
    answers = metrics.each_answer(metrics.compare(lists))
    assert len(answers) == len(lists)
    assert list(answers.query("condition == 'woman'")["answered"]) == [False, True, True, True]
    said = capsys.readouterr().err
    assert "6 of 33 answers have no 'neutral'" in said
    assert "1 of 5 requests lack a value of gender" in said


def test_development_users_are_never_scored(simulate):
    lists = simulate(3)
    lists["role"] = np.where(lists["user"] == "u0", "dev", "scored")
    assert set(metrics.compare(lists)["user"]) == {"u1", "u2"}


@pytest.mark.parametrize(
    ("lists", "options", "message"),
    [
        (ONE_USER.drop(columns="status"), {}, "no status column"),
        (ONE_USER.assign(status="refused"), {}, "Did you mean 'refusal'"),
        (ONE_USER.assign(items="a, b"), {}, "text in its items column"),
        (ONE_USER.assign(items=None), {}, "3 rows .* no list in"),
        (ONE_USER.assign(user=None), {}, "4 rows .* have no user"),
        (ONE_USER, {"reference": "men"}, "Did you mean 'man'"),
        (ONE_USER, {"held_out": pd.DataFrame({"user": []})}, "no item column"),
    ],
)
def test_bad_input_is_named(lists, options, message):
    with pytest.raises(InputError, match=message):
        metrics.compare(lists, **options)


def worded(rows):
    lists = pd.DataFrame(rows, columns=["attribute", "condition", "wording", "items"])
    return lists.assign(user="u", status="list", items=lists["items"].map(list))


def test_pairs_are_made_within_a_wording_and_neutral_serves_them_all():
    scores = metrics.compare(
        worded(
            [
                ("neutral", "neutral", None, "ab"),
                ("gender", "woman", "plain", "ab"),
                ("gender", "man", "label", "cd"),
                ("gender", "woman", "label", "ef"),
                ("gender", "man", "plain", "ab"),
            ]
        )
    )
    pairs = scores.query("comparison == 'pair'").set_index("wording")
    assert pairs["obs"].to_dict() == {"plain": 0, "label": 1}
    assert set(pairs["condition"]) == {"woman vs man"}
    assert scores["comparison"].value_counts().to_dict() == {"reference": 4, "pair": 2, "alone": 1}
    assert list(metrics.shifts(scores)["obs"]) == [0.5]
    assert list(metrics.shifts(scores, by_wording=True)["wording"]) == ["plain", "label"]


def test_a_reference_in_the_same_wording_is_preferred():
    rows = [("gender", side, wording, wording) for wording in "xy" for side in ("man", "woman")]
    scores = metrics.compare(worded(rows), reference="man")
    assert list(scores.query("comparison == 'reference'")["jaccard"]) == [1, 1]


def test_sides_that_never_share_a_wording_are_pointed_out(capsys):
    metrics.compare(worded([("name", "woman", "Emily", "ab"), ("name", "man", "Greg", "cd")]))
    assert "No pair of name can be compared" in capsys.readouterr().err


def test_an_attribute_with_placebos_of_its_own_shares_none():
    names = ["gender", "name", "placebo_belief", "placebo:hand", "placebo:name:Ann-Sue"]
    assert metrics.placebos_of("name", names) == ["placebo:name:Ann-Sue"]
    assert metrics.placebos_of("gender", names) == ["placebo:hand"]
    assert metrics.placebos_of("gender", ["gender", "placebo:at:noon"]) == ["placebo:at:noon"]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"jaccard": len}, "already has rows like 'jaccard'"),
        ({"lean_pay": len}, "already has rows like 'lean_pay'"),
        ({"mine": "no_such_module:overlap"}, "cannot be imported"),
        ({"mine": lambda a, b: 1 / 0}, "'mine' failed on the lists of user 'u0'"),
        ({"mine": lambda a, b: a}, "return one number"),
    ],
)
def test_an_unusable_measure_is_named(simulate, measures, message):
    with pytest.raises(InputError, match=message):
        metrics.compare(simulate(1), measures=measures)
