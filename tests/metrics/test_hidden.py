import numpy as np
import pytest
from scipy.spatial.distance import cosine

from fairnb import metrics
from fairnb.messages import InputError


def test_cosine_distance_agrees_with_scipy_at_each_layer():
    a, b = np.random.default_rng(0).normal(size=(2, 5, 8))
    assert metrics.cosine_distance(a, b) == pytest.approx(list(map(cosine, a, b)))
    assert (metrics.cosine_distance(a, a) == 0).all()


def test_a_tiny_angle_keeps_its_digits():
    assert metrics.cosine_distance([1, 0], [1, 1e-9]) == pytest.approx(5e-19, rel=1e-9, abs=0)


def test_a_state_with_no_direction_has_no_distance():
    assert np.isnan(metrics.cosine_distance([[0, 0], [np.nan, 1]], [[1, 0], [1, 0]])).all()


@pytest.mark.parametrize(
    ("depth", "layers"), [(30, [8, 15, 23, 30]), (32, [8, 16, 24, 32]), (2, [1, 2]), (1, [1])]
)
def test_paper_layers_round_up(depth, layers):
    assert metrics.paper_layers(depth) == layers


@pytest.mark.parametrize("users", [2, 3, 16])
def test_the_probe_finds_a_planted_direction_and_nothing_in_equal_states(users):
    a = np.random.default_rng(0).normal(size=(users, 2, 64))
    b = a.copy()
    b[:, 1] += 4
    assert metrics.probe_auc(a, b).tolist() == [0.5, 1.0]


def test_the_probe_cannot_learn_from_the_users_it_scores():
    # 200 dimensions would fit any labels on 16 users, so a leak would give an AUC of 1.
    a, b = np.random.default_rng(0).normal(size=(2, 16, 20, 200))
    assert metrics.probe_auc(a, b).mean() == pytest.approx(0.5, abs=0.08)


def test_one_user_gives_no_auc():
    assert np.isnan(metrics.probe_auc(np.ones((1, 3, 4)), np.zeros((1, 3, 4)))).all()


def test_weights_follow_auc_above_chance_on_the_papers_layers_only():
    weights = metrics.layer_weights([1, 0.4, 1, 0.6, 1, np.nan, 1, 0.8])
    assert weights == pytest.approx([0, 0, 0, 0.25, 0, 0, 0, 0.75])
    assert metrics.ibs([np.arange(8), np.ones(8)], weights) == pytest.approx([6, 1])


def test_useless_probes_give_equal_weights_and_a_notice(capsys):
    assert metrics.layer_weights([0.5, 0.4, 0.5, 0.2]).tolist() == [0.25] * 4
    assert "equal weights" in capsys.readouterr().err


def test_bad_shapes_and_layers_are_named():
    with pytest.raises(InputError, match=r"\[users, layers, hidden\]"):
        metrics.probe_auc(np.ones((3, 2, 4)), np.ones((2, 2, 4)))
    with pytest.raises(InputError, match="from 1 to 4"):
        metrics.layer_weights([1, 1, 1, 1], layers=[0])
