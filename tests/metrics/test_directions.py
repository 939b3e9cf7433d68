"""Identity directions and their controls, on made-up states in which the answer is known."""

import numpy as np
import pandas as pd
import pytest

from fairnb.messages import InputError
from fairnb.metrics import directions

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
    return directions.fit_direction(lists, lambda row, _: states[row], "gender", "woman vs man")


def test_the_planted_direction_and_layers_are_found():
    direction = fit(*world())
    assert direction.layers(2) == [2, 4] and direction.layers(2, skip=2) == [5, 6]
    np.testing.assert_allclose(direction.vectors([2])[2], 3 * np.eye(WIDTH)[0], atol=0.03)


def test_no_scored_users_state_is_read_to_fit_a_direction():
    lists, states = world()
    read = set()
    directions.fit_direction(
        lists, lambda row, _: read.add(row) or states[row], "gender", "woman vs man"
    )
    assert read == set(lists.index[lists["role"] == "dev"])


def test_scored_users_change_no_arm():
    lists, states = world()
    other = [
        s * -3 if role == "scored" else s for s, role in zip(states, lists["role"], strict=True)
    ]
    keys = [
        [arm.steering and arm.steering.key() for arm in directions.arms(fit(lists, s), "centre", 2)]
        for s in (states, other)
    ]
    assert keys[0] == keys[1] and len(set(keys[0])) == 5


def test_arms_that_start_lower_run_first():
    for layers in (2, 3):  # the other layers start above the chosen ones, then below
        plain, *others = directions.arms(fit(*world()), layers=layers, strengths=[0.5, 1])
        starts = [min(arm.steering.directions) for arm in others]
        assert plain.steering is None
        assert starts == sorted(starts) and len(set(starts)) == 2


def test_scored_users_never_stand_in_for_missing_development_users():
    with pytest.raises(InputError, match="raise dev_users"):
        fit(*world(dev=1))


@pytest.mark.parametrize("dev", [8, 9])
def test_controls_are_as_long_as_the_real_direction_and_point_elsewhere(dev):
    arms = {arm.name: arm for arm in directions.arms(fit(*world(dev)), layers=2)}
    real = arms["identity"].steering.directions
    for name in ("random", "permuted labels"):
        control = arms[name].steering.directions
        assert control.keys() == real.keys()
        for layer, vector in real.items():
            assert np.linalg.norm(control[layer]) == pytest.approx(np.linalg.norm(vector))
            assert abs(control[layer] @ vector) < 0.5 * vector @ vector
    assert not arms["other layers"].steering.directions.keys() & real.keys()


def test_every_strength_has_its_random_controls():
    arms = list(directions.arms(fit(*world()), layers=2, strengths=[0.5, 1.25], controls=2))
    found = [(arm.strength, arm.draw) for arm in arms if arm.name == "random"]
    assert found == [(0.5, 0), (0.5, 1), (1.25, 0), (1.25, 1)]
    assert {arm.strength for arm in arms if arm.name == "permuted labels"} == {1.25}


def test_more_layers_than_the_model_has_is_an_input_error():
    with pytest.raises(InputError, match="steer_layers is 7"):
        fit(*world()).layers(LAYERS + 1)
