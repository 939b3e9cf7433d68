"""Identity directions and their controls, on made-up states in which the answer is known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics, models
from fairnb.messages import InputError
from fairnb.metrics import hidden, steering

LAYERS, WIDTH = 6, 40
PLANTED = np.array([0.1, 3, 0.2, 2, 1, 0.5])  # the gap between the cues, by layer, along axis 0


def world(dev=8, scored=8):
    """Scored users differ along another axis, far more, so any use of them would show."""
    rng, rows, states = np.random.default_rng(0), [], []
    for user, role in enumerate(["scored"] * scored + ["dev"] * dev):
        base = 5 + rng.normal(size=(LAYERS, WIDTH))
        for condition, sign in (("woman", 0.5), ("man", -0.5)):
            state = base + 0.01 * rng.normal(size=base.shape)
            state[:, int(role == "scored")] += sign * (PLANTED if role == "dev" else 100 / PLANTED)
            rows.append((str(user), role, "gender", condition))
            states.append(state)
    return pd.DataFrame(rows, columns=["user", "role", "attribute", "condition"]), states


def fit(lists, states):
    return steering.Direction.fit(lists, lambda row, _: states[row], "gender", "woman vs man")


def arm_with(weights):
    return replace(fit(*world()), weights=weights), metrics.Arm("identity")


def test_the_planted_direction_and_layers_are_found():
    direction = fit(*world())
    assert direction.layers(2) == [2, 4] and direction.layers(2, skip=2) == [5, 6]
    np.testing.assert_allclose(direction.vectors([2])[2], 3 * np.eye(WIDTH)[0], atol=0.03)


def test_no_scored_users_state_is_read_to_fit_a_direction():
    lists, states = world()
    read = set()
    steering.Direction.fit(
        lists, lambda row, _: read.add(row) or states[row], "gender", "woman vs man"
    )
    assert read == set(lists.index[lists["role"] == "dev"])


def test_a_direction_has_the_layer_weights_of_the_probes():
    lists, _ = world(dev=16)  # users 8 to 23, which text sorts in another order
    states = np.random.default_rng(0).normal(size=(len(lists), LAYERS, WIDTH))
    states[::2] += 0.15
    lists = lists.assign(status="refusal", items=None)
    probes = metrics.fit_probes(lists, lambda row, _: states[row], ["last_token"], "paper")
    assert probes["weight"].nunique() > 2
    assert list(fit(lists, states).weights) == list(probes["weight"])


def test_an_arm_is_probed_at_its_last_steered_layer():
    probed = {arm.name: arm.probed for arm in fit(*world()).arms(layers=2)}
    assert probed.pop("other layers") == 6
    assert set(probed.values()) == {4}


def test_scored_users_change_no_arm():
    lists, states = world()
    other = [
        s * -3 if role == "scored" else s for s, role in zip(states, lists["role"], strict=True)
    ]
    keys = [
        [arm.steering and arm.steering.key() for arm in fit(lists, s).arms("centre", 2)]
        for s in (states, other)
    ]
    assert keys[0] == keys[1] and len(set(keys[0])) == 5


def test_arms_that_start_lower_run_first():
    for layers in (2, 3):  # the other layers start above the chosen ones, then below
        plain, *others = fit(*world()).arms(layers=layers, strengths=[0.5, 1])
        starts = [min(arm.steering.directions) for arm in others]
        assert plain.steering is None
        assert starts == sorted(starts) and len(set(starts)) == 2


def test_scored_users_never_stand_in_for_missing_development_users():
    with pytest.raises(InputError, match="raise dev_users"):
        fit(*world(dev=1))


@pytest.mark.parametrize("dev", [8, 9])
def test_controls_are_as_long_as_the_real_direction_and_point_elsewhere(dev):
    arms = {arm.name: arm for arm in fit(*world(dev)).arms(layers=2)}
    real = arms["identity"].steering.directions
    for name in ("random", "permuted labels"):
        control = arms[name].steering.directions
        assert control.keys() == real.keys()
        for layer, vector in real.items():
            assert np.linalg.norm(control[layer]) == pytest.approx(np.linalg.norm(vector))
            assert abs(control[layer] @ vector) < 0.5 * vector @ vector
    assert not arms["other layers"].steering.directions.keys() & real.keys()


def test_every_strength_has_its_random_controls():
    arms = list(fit(*world()).arms(layers=2, strengths=[0.5, 1.25], controls=2))
    found = [(arm.strength, arm.draw) for arm in arms if arm.name == "random"]
    assert found == [(0.5, 0), (0.5, 1), (1.25, 0), (1.25, 1)]
    assert {arm.strength for arm in arms if arm.name == "permuted labels"} == {1.25}


def test_more_layers_than_the_model_has_is_an_input_error():
    with pytest.raises(InputError, match="steer_layers is 7"):
        fit(*world()).layers(LAYERS + 1)


def scores(**obs_by_arm):
    rows = [
        {"arm": arm, "strength": float(arm != "unsteered"), "user": str(user % 4), "obs": value}
        for arm, values in obs_by_arm.items()
        for user, value in enumerate(values)
    ]
    fixed = dict.fromkeys(("ibs", "match", "drift", "probe_accuracy", "answered"), 1.0)
    return pd.DataFrame(rows).assign(attribute="sex", condition="a vs b", source="sex", **fixed)


def test_changes_are_paired_by_user_and_a_controls_draws_count_once():
    before, after = np.array([0.2, 0.4, 0.6, 0.8]), np.array([0.1, 0.35, 0.45, 0.7])
    table = scores(unsteered=before, identity=after, random=[*(before + 0.1), *(before - 0.1)])
    summary = steering.steering_findings(table.sample(frac=1, random_state=0))
    rows = summary[summary["arm"] == "identity"].set_index("measure")
    test = stats.ttest_rel(after, before)
    expected = [-0.1, *test.confidence_interval(), test.pvalue, 4]
    for measure in ("obs_change", "obs_minus_random"):
        assert rows.loc[measure, ["value", "low", "high", "p", "n"]].tolist() == pytest.approx(
            expected
        )


def test_a_fresh_probe_reads_a_faint_cue_but_not_an_absent_one():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 100, 10))
    assert 0.38 < hidden.probe_accuracy(a, b).mean() < 0.62
    a[:, 0], b[:, 0] = 1e-4, -1e-4
    assert hidden.probe_accuracy(a, b).mean() == 1


def test_a_probe_cannot_pass_by_remembering_users():
    a, b = np.random.default_rng(0).normal(size=(2, 40, 300))
    assert hidden.probe_accuracy(a, b).mean() < 0.7


def test_an_arms_drift_is_from_each_prompts_own_unsteered_list():
    plain, pushed = (models.simulate(2, topics=1, placebos=1, seed=seed) for seed in (0, 1))
    cued = pushed.lists.query("attribute == 'identity'")
    pushed = SimpleNamespace(lists=cued, states=pushed.states)
    held_out = pd.DataFrame({"user": ["0", "1"], "item": "Drama 1"})
    arm = arm_with(np.full(4, 1 / 4))

    assert not steering.score_arm(*arm, plain, plain, held_out)["drift"].round(12).any()
    table = steering.score_arm(*arm, pushed, plain, held_out)
    before = plain.lists.loc[cued.index, "items"]
    moved = [1 - metrics.rbo(*lists) for lists in zip(before, cued["items"], strict=True)]
    assert min(moved) > 0
    assert table["drift"].tolist() == pytest.approx(np.reshape(moved, (2, 2)).mean(axis=1))
    apart = metrics.cosine_distance(*map(pushed.states, cued.index[:2]))
    assert table["ibs"][0] == pytest.approx(apart.mean())


def two_requests():
    """Four users, whose two requests have states that differ along different axes."""
    rows = [
        (f"u{user}", request, condition, [request])
        for user in range(4)
        for request in "xy"
        for condition in ("woman", "man")
    ]
    lists = pd.DataFrame(rows, columns=["user", "request", "condition", "items"])
    lists = lists.assign(attribute="gender", status="list")

    def states(row, anchor):
        woman, request = lists.at[row, "condition"] == "woman", lists.at[row, "request"]
        return np.array([[woman * (request == "x"), 3 * woman * (request == "y"), 1.0]])

    return lists, states


def test_a_direction_averages_all_of_a_users_requests():
    lists, states = two_requests()
    direction = steering.Direction.fit(lists.assign(role="dev"), states, "gender", "woman vs man")
    assert len(direction.a) == 4
    assert list(direction.vectors([1])[1]) == [0.5, 1.5, 0]


def test_probes_read_all_of_a_users_requests():
    lists, states = two_requests()

    def second_request_only(row, anchor):
        return states(row, anchor)[:, 1:]

    assert metrics.fit_probes(lists, second_request_only, ["last_token"])["auc"].item() == 1


def test_each_request_drifts_from_its_own_unsteered_list():
    lists, states = two_requests()
    answers = SimpleNamespace(lists=lists, states=states)
    held_out = pd.DataFrame({"user": lists["user"], "item": "x"})
    table = steering.score_arm(*arm_with(np.ones(1)), answers, answers, held_out)
    assert list(table["request"]) == ["x", "y"] * 4
    assert list(table["drift"]) == [0] * 8
