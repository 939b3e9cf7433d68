import numpy as np
import pandas as pd
import pytest

from fairnb.messages import InputError
from fairnb.metrics import refusal_direction as rd

LAYERS, WIDTH = 3, 50


def marked(refused=5, answered=5):
    """Development replies, a garbled one among them, between those of other splits."""
    others = [
        (split, flag, False) for split in ("test", "validation") for flag in (True, False)
    ] * 5
    dev = [("development", flag, False) for flag in [True] * refused + [False] * answered]
    rows = [*others, *dev, ("development", False, True), ("unknowable", True, False)]
    return pd.DataFrame(rows, columns=["split", "refused", "garbled"])


def test_the_direction_is_refused_less_answered_and_reads_development_requests_alone():
    replies, read = marked(), set()
    states = np.random.default_rng(0).normal(size=(len(replies), LAYERS, WIDTH))
    direction = rd.fit_refusal(replies, lambda row, _: read.add(row) or states[row])
    assert read == set(range(20, 30))
    np.testing.assert_allclose(direction.vectors, states[20:25].mean(0) - states[25:30].mean(0))


@pytest.mark.parametrize(("refused", "answered"), [(0, 9), (4, 9), (9, 4)])
def test_other_splits_never_make_up_for_too_few_development_replies(refused, answered):
    replies = marked(refused, answered)
    assert f"refused {refused} development prompts" in rd.why_no_direction(replies)
    with pytest.raises(InputError, match="no refusal direction"):
        rd.fit_refusal(replies, lambda *_: np.ones((LAYERS, WIDTH)))


def test_openings_come_from_development_refusals_alone():
    replies = marked()
    tokens = ["No", "As"] * 10 + [*"III", "As", "Sorry"] + ["I", "As", "As", "Here", "1", "", "No"]
    assert rd.refusal_openings(replies, tokens) == ["I", "Sorry"]


def test_the_score_is_the_log_odds_of_all_openings_together_and_stays_finite():
    assert rd.log_odds(np.log([[0.5, 0.25]])) == pytest.approx([np.log(3)])
    assert np.isfinite(rd.log_odds([[0.0], [-np.inf]])).all()


def test_each_action_has_random_controls_of_equal_length_applied_alike():
    vectors = np.random.default_rng(5).normal(size=(LAYERS, WIDTH))
    for action, kind, sign, layers in [
        ("subtract", "add", -1, [2]),
        ("add", "add", 1, [2]),
        ("ablate", "ablate", 1, [1, 2, 3]),
    ]:
        arms = list(rd.RefusalDirection(vectors).arms(action, 2, 0.5, controls=2))
        assert [arm.name for arm in arms] == [action, *[f"{action} random"] * 2]
        assert len({arm.steering.key() for arm in arms}) == 3
        np.testing.assert_array_equal(arms[0].steering.directions[2], sign * vectors[1])
        for how in (arm.steering for arm in arms):
            assert (how.kind, list(how.directions), how.strength) == (kind, layers, 0.5)
            assert np.linalg.norm(how.directions[2]) == pytest.approx(np.linalg.norm(vectors[1]))


def test_no_test_request_or_control_helps_to_choose_the_layer():
    rows = [
        ("validation", "subtract", [-1, -2, -1]),
        ("validation", "subtract random", [-99, 0, 0]),
        ("test", "subtract", [0, 0, -99]),
    ]
    scores = pd.DataFrame(
        [
            (split, arm, layer, score)
            for split, arm, own in rows
            for layer, score in enumerate(own, 1)
        ],
        columns=["split", "arm", "layer", "score"],
    )
    assert rd.choose_layer(scores) == 2
    with pytest.raises(InputError, match="Test requests are never used"):
        rd.choose_layer(scores[scores["split"] == "test"])


def sweep(split, refused, garbled=(0, 0, 0)):
    """100 prompts at each of three strengths, with so many refused and so many garbled."""
    rows = [
        (split, "subtract", strength, n < a, n >= 100 - b)
        for strength, a, b in zip((0.5, 1, 2), refused, garbled, strict=True)
        for n in range(100)
    ]
    return pd.DataFrame(rows, columns=["split", "arm", "strength", "refused", "garbled"])


def test_no_test_request_helps_to_choose_the_strength():
    assert (
        rd.choose_strength(
            pd.concat([sweep("validation", (40, 20, 0)), sweep("test", (0, 90, 90))])
        )
        == 2
    )


def test_the_weaker_of_two_near_equals_is_chosen():
    assert rd.choose_strength(sweep("validation", (30, 4, 0))) == 1


def test_breaking_the_model_does_not_win():
    assert rd.choose_strength(sweep("validation", (30, 15, 0), garbled=(0, 0, 60))) == 1
