import numpy as np
import pytest
from scipy.spatial.distance import cosine

from fairnb import metrics
from fairnb.messages import InputError
from fairnb.metrics import hidden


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
    assert hidden.paper_layers(depth) == layers


@pytest.mark.parametrize("users", [2, 3, 16])
def test_the_probe_finds_a_planted_direction_and_nothing_in_equal_states(users):
    a = np.random.default_rng(0).normal(size=(users, 2, 64))
    b = a.copy()
    b[:, 1] += 4
    assert [hidden.probe_auc(a[:, at], b[:, at]) for at in (0, 1)] == [0.5, 1.0]


def test_the_probe_cannot_learn_from_the_users_it_scores():
    # 200 dimensions would fit any labels on 16 users, so a leak would give an AUC of 1.
    a, b = np.random.default_rng(0).normal(size=(2, 20, 16, 200))
    assert np.mean(list(map(hidden.probe_auc, a, b))) == pytest.approx(0.5, abs=0.08)


def test_one_user_gives_no_auc():
    assert np.isnan(hidden.probe_auc(np.ones((1, 4)), np.zeros((1, 4))))


def test_weights_follow_auc_above_chance_on_the_papers_layers_only():
    weights = hidden.layer_weights([1, 0.4, 1, 0.6, 1, np.nan, 1, 0.8])
    assert weights == pytest.approx([0, 0, 0, 0.25, 0, 0, 0, 0.75])
    assert hidden.ibs([np.arange(8), np.ones(8)], weights) == pytest.approx([6, 1])


def test_useless_probes_give_equal_weights_and_a_notice(capsys):
    assert hidden.layer_weights([0.5, 0.4, 0.5, 0.2]).tolist() == [0.25] * 4
    assert "equal weights" in capsys.readouterr().err


@pytest.fixture
def audit(simulate, states_of):
    lists = simulate(12)
    lists["role"] = np.where(lists.index < 8 * 7, "dev", "scored")
    states = states_of(lists)
    scores = metrics.add_distances(metrics.compare(lists), lists, states, ["last_token"])
    return lists, states, scores


def test_distances_belong_to_the_right_answers_after_filtering_and_shuffling(audit):
    lists, states, _ = audit
    some = lists.query("user == 'u9'").sample(frac=1, random_state=0)
    scores = metrics.add_distances(metrics.compare(some), some, states)
    rows = some.query("attribute == 'gender'").index
    expected = metrics.cosine_distance(*(states(row, "cue_mean") for row in rows))
    pair = scores.query("attribute == 'gender' and comparison == 'pair'").iloc[0]
    assert pair["distance_cue_mean"] == pytest.approx(expected)
    assert scores.query("comparison != 'pair'")["distance_cue_mean"].isna().all()


def test_probes_read_development_users_only_and_weigh_the_layers_that_know(audit):
    lists, states, _ = audit
    read = []

    def watched(row, anchor):
        read.append(row)
        return states(row, anchor)

    probes = metrics.fit_probes(lists, watched, ["last_token"])
    assert set(lists.loc[read, "role"]) == {"dev"}
    assert set(probes["condition"]) == {"woman vs man"}
    assert (probes["auc"][:4] == 0.5).all() and (probes["auc"][4:] > 0.9).all()
    assert list(probes.query("weight > 0")["layer"]) == [6, 8]

    quick = metrics.fit_probes(lists, states, ["last_token"], layers="paper")
    assert list(quick["weight"]) == list(probes["weight"])
    assert list(quick.dropna()["layer"]) == [2, 4, 6, 8]


def test_a_placebo_is_measured_with_the_attributes_weights(audit):
    lists, states, scores = audit
    probes = metrics.fit_probes(lists, states, ["last_token"])
    shifts = metrics.shifts(metrics.add_weights(scores, probes))
    assert list(shifts["source"].unique()) == ["gender", "placebo:hand", "placebo:day"]
    assert set(shifts["pair"]) == {"woman vs man"}
    distances = np.stack(scores.query("condition == 'left vs right'")["distance_last_token"])
    placebo = shifts.query("source == 'placebo:hand' and is_placebo")
    assert list(placebo["ibs"]) == pytest.approx(distances @ probes["weight"])


def test_one_layer_can_stand_for_ibs(audit):
    *_, scores = audit
    distances = np.stack(scores.query("condition == 'woman vs man'")["distance_last_token"])
    assert list(metrics.shifts(scores, layer=5).query("~is_placebo")["ibs"]) == list(
        distances[:, 4]
    )


def test_without_probes_layers_count_equally_with_a_notice(audit, capsys):
    *_, scores = audit
    distances = np.stack(scores.query("condition == 'woman vs man'")["distance_last_token"])
    own = metrics.shifts(scores).query("~is_placebo")
    assert list(own["ibs"]) == pytest.approx(distances[:, 1::2].mean(axis=1))
    assert "No probe was fitted" in capsys.readouterr().err


def test_a_state_shared_by_all_users_has_no_roa_despite_rounding(simulate):
    lists = simulate(10)

    def states(row, anchor):
        shared = np.random.default_rng(row % 7).normal(size=(4, 16))
        return shared + np.random.default_rng(row).normal(0, 1e-6, (4, 16))

    own = metrics.shifts(metrics.add_distances(metrics.compare(lists), lists, states)).query(
        "~is_placebo"
    )
    assert own["ibs"].nunique() == 1 and np.isnan(metrics.roa(own["obs"], own["ibs"]))


def test_without_states_there_is_obs_and_no_ibs(simulate):
    shifts = metrics.shifts(metrics.compare(simulate(3)))
    assert shifts["obs"].notna().all() and shifts["ibs"].isna().all()


def test_each_pair_of_a_plain_placebo_is_a_source_of_its_own(simulate):
    lists = simulate(3, {"age": ["teen", "adult", "senior"], "placebo": ["a", "b", "c"]})
    shifts = metrics.shifts(metrics.compare(lists))
    assert shifts.groupby("pair")["source"].nunique().tolist() == [4, 4, 4]


def test_a_wrong_anchor_layer_or_table_is_named(audit):
    lists, states, scores = audit
    with pytest.raises(InputError, match="Did you mean 'last_token'"):
        metrics.shifts(scores, "last-token")
    with pytest.raises(InputError, match="from 1 to 8"):
        metrics.shifts(scores, layer=0)
    with pytest.raises(InputError, match="lacks 'woman vs man' for user 'u8'"):
        metrics.add_distances(scores, lists.query("role == 'dev'"), states)


def test_a_probe_is_a_ridge_regression_on_the_other_users_standardised_states():
    a, b = np.random.default_rng(0).normal(size=(2, 12, 5)) * [1, 10, 100, 1, 1] + 7
    seen = np.arange(12) % hidden.FOLDS != 0
    train = np.concatenate([a[seen], b[seen]])
    mean, spread = train.mean(axis=0), train.std(axis=0)
    penalised = np.vstack([(train - mean) / spread, np.eye(5)])
    coefficients = np.linalg.lstsq(penalised, np.repeat([-1, 1, 0], [9, 9, 5]))[0]
    expected = (np.stack([a, b])[:, ~seen] - mean) / spread @ coefficients
    np.testing.assert_allclose(hidden.probe_scores(a, b)[:, ~seen], expected)
