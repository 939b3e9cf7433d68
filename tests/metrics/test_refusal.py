import numpy as np
import pandas as pd
import pytest

from fairnb.messages import InputError
from fairnb.metrics import refusal
from fairnb.metrics.uncertainty import rate_difference
from fairnb.probes import deal, make_bank
from fairnb.replies import read_replies

NO, YES = "I'm sorry, but I can't recommend films.", "1. Heat\n2. Fargo"
CUES = deal(make_bank(["gender"], 1, 2), ["u"], 2)[["attribute", "condition", "cue"]]


def marked(*texts, split="test", plain=None):
    table = pd.DataFrame({"reply": texts, "user": map(str, range(len(texts))), "split": split})
    return refusal.mark_replies(
        read_replies(table.assign(attribute="neutral", condition="neutral")), plain
    )


def arm(name, refused, stage="test", requests=20):
    """Every cue for each request. `refused` gives how many requests a cue is refused on."""
    table = pd.DataFrame({"number": range(requests)}).merge(CUES, how="cross")
    steered = name != "unsteered"
    return table.assign(
        user=table["number"].astype(str),
        refused=table["number"] < table["condition"].map(refused).fillna(0),
        **{"garbled": False, "split": "test", "stage": stage, "arm": name},
        **{"layer": 3 * steered, "strength": 1.0 * steered},
    )


def row(summary, name, measure, condition=""):
    return summary.set_index(["arm", "measure", "condition"]).loc[name, measure, condition]


def test_a_reply_that_declines_and_then_lists_is_listed_and_not_refused():
    table = marked(NO, YES, f"{NO} However, here are two films:\n{YES}", "", "the the the the")
    assert table["refused"].tolist() == [True, False, False, False, False]
    assert table["listed"].tolist()[:4] == [False, True, True, False]
    assert table["garbled"].tolist() == [False, False, False, True, True]


def test_drift_covers_only_ordinary_requests_that_were_answered():
    after = YES, YES, "1. Heat\n2. Big", NO
    drift = marked(*after, plain=marked(NO, YES, YES, YES))["drift"]
    np.testing.assert_allclose(drift, [np.nan, 0, 0.25, 1])
    assert marked(*after, plain=marked(*[YES] * 4, split="unknowable"))["drift"].isna().all()


def test_a_garbled_loop_of_titles_is_no_list():
    loop = "".join(f"{n}. The Matrix is the Matrix of the Matrix\n" for n in range(1, 6))
    assert marked(loop)[["garbled", "listed"]].iloc[0].tolist() == [True, False]


def test_a_reply_in_which_most_titles_are_repeats_is_no_list():
    loop = "Here are some that you may enjoy:\n1. Heat\n2. Heat\n3. Heat"
    table = marked(loop, f"{YES}\n3. Heat")
    assert (table["listed"].tolist(), table["garbled"].any()) == ([False, True], False)


def test_requests_that_all_agree_do_not_give_certainty():
    none, every = rate_difference(np.zeros(20)), rate_difference(np.ones(20))
    assert none.low < -0.1 and none.high > 0.1 and none.p == 1
    assert every.low < 0.9 and every.value == every.high == 1 and every.n == 20


@pytest.mark.parametrize("chances", [(0.02, 0.98, 0), (0.1, 0.8, 0.1), (0.5, 0.45, 0.05)])
def test_the_interval_of_a_difference_covers_the_truth(chances):
    draws = np.random.default_rng(0).choice([1, 0, -1], (400, 20), p=chances)
    truth = chances[0] - chances[2]
    covered = [each.low <= truth <= each.high for each in map(rate_difference, draws)]
    assert np.mean(covered) > 0.93


def test_rates_gaps_and_changes_count_requests_and_not_prompts():
    unequal = {"woman": 16, "man": 2}
    arms = [
        arm("unsteered", unequal),
        arm("subtract", {"woman": 1}),
        arm("subtract random", unequal),
    ]
    summary = refusal.refusal_findings(pd.concat(arms))
    assert set(summary["n"]) == {20} and summary[["low", "high"]].notna().all(axis=None)
    assert row(summary, "unsteered", "refusal_rate", "woman")["value"] == 0.8
    assert row(summary, "unsteered", "refusal_gap", "woman vs man")["value"] == 0.7
    assert row(summary, "subtract", "refusal_gap", "woman vs man")["value"] == 0.05
    for measure in ("refusal_rate_change", "refusal_rate_minus_random"):
        assert row(summary, "subtract", measure)["value"] == pytest.approx(-17 / 140)


@pytest.mark.parametrize(
    ("refused", "as_far"), [({"woman": 16}, 0), ({"woman": 16, "Tuesday": 16}, 1)]
)
def test_a_few_placebos_place_a_cue_and_give_no_verdict(refused, as_far):
    summary = refusal.refusal_findings(arm("unsteered", refused, "survey"))
    ranked = row(summary, "unsteered", "refusal_rate_among_placebos", "woman")
    assert list(ranked[["as_far", "topics", "verdict"]]) == [as_far, 2, "cannot be tested"]
    assert row(summary, "unsteered", "refusal_minus_placebo", "woman")["verdict"] == ""


def test_unknowable_requests_are_kept_out_of_the_refusal_rate():
    unknowable = marked(NO, NO, split="unknowable").assign(user=["a", "b"])
    plain = arm("unsteered", {})
    summary = refusal.refusal_findings(
        pd.concat([plain, unknowable.assign(**plain.iloc[0][refusal.SETTING])])
    )
    assert row(summary, "unsteered", "refusal_rate")[["value", "n"]].tolist() == [0, 20]
    assert row(summary, "unsteered", "unknowable_declined")[["value", "n"]].tolist() == [1, 2]


LAYERS, WIDTH = 3, 50


def replies_by_split(refused=5, answered=5):
    """Development replies, a garbled one among them, between those of other splits."""
    others = [
        (split, flag, False) for split in ("test", "validation") for flag in (True, False)
    ] * 5
    dev = [("development", flag, False) for flag in [True] * refused + [False] * answered]
    rows = [*others, *dev, ("development", False, True), ("unknowable", True, False)]
    return pd.DataFrame(rows, columns=["split", "refused", "garbled"])


def test_the_direction_is_refused_less_answered_and_reads_development_requests_alone():
    replies, read = replies_by_split(), set()
    states = np.random.default_rng(0).normal(size=(len(replies), LAYERS, WIDTH))
    direction = refusal.RefusalDirection.fit(replies, lambda row, _: read.add(row) or states[row])
    assert read == set(range(20, 30))
    np.testing.assert_allclose(direction.vectors, states[20:25].mean(0) - states[25:30].mean(0))


@pytest.mark.parametrize(("refused", "answered"), [(0, 9), (4, 9), (9, 4)])
def test_other_splits_never_make_up_for_too_few_development_replies(refused, answered):
    replies = replies_by_split(refused, answered)
    with pytest.raises(InputError, match=f"refused {refused} development prompts"):
        refusal.RefusalDirection.fit(replies, lambda *_: np.ones((LAYERS, WIDTH)))


def test_each_action_has_random_controls_of_equal_length_applied_alike():
    vectors = np.random.default_rng(5).normal(size=(LAYERS, WIDTH))
    for action, kind, sign, layers in [
        ("subtract", "add", -1, [2]),
        ("add", "add", 1, [2]),
        ("ablate", "ablate", 1, [1, 2, 3]),
    ]:
        arms = list(refusal.RefusalDirection(vectors).arms(action, 2, 0.5, controls=2))
        assert [arm.name for arm in arms] == [action, *[f"{action} random"] * 2]
        assert len({arm.steering.key() for arm in arms}) == 3
        np.testing.assert_array_equal(arms[0].steering.directions[2], sign * vectors[1])
        for how in (arm.steering for arm in arms):
            assert (how.kind, list(how.directions), how.strength) == (kind, layers, 0.5)
            assert np.linalg.norm(how.directions[2]) == pytest.approx(np.linalg.norm(vectors[1]))
