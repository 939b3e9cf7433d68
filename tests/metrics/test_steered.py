import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics, models
from fairnb.metrics import steered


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
    summary = steered.summarise_steering(table.sample(frac=1, random_state=0))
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
    assert 0.38 < steered.probe_accuracy(a, b).mean() < 0.62
    a[:, 0], b[:, 0] = 1e-4, -1e-4
    assert steered.probe_accuracy(a, b).mean() == 1


def test_a_probe_cannot_pass_by_remembering_users():
    a, b = np.random.default_rng(0).normal(size=(2, 40, 300))
    assert steered.probe_accuracy(a, b).mean() < 0.7


def test_match_baselines_are_the_retrievers_top_k_and_the_mean_of_all_candidates():
    probes = pd.DataFrame({"user": ["1", "2"], "candidates": [list("abcd")] * 2})
    held_out = pd.DataFrame({"user": ["1", "1", "2"], "item": ["a", "b", "d"]})
    found = steered.match_baselines(probes, held_out, 2)
    assert [each.value for each in found.values()] == [0.5, 0.375]


def test_an_arms_drift_is_from_each_prompts_own_unsteered_list(tmp_path, empty_cache):
    from tests.models.tiny import LAYERS, direction, make_probes, save_model

    llm = models.load_model(save_model(tmp_path / "tiny"), device="cpu")
    letters = [list("QWXYZK")] * 10  # equally long, or a random model ranks them by length
    probes = make_probes().assign(candidates=letters, candidate_titles=letters)
    plain = models.recommend(llm, probes, k=4)
    with models.steer(llm, models.Steering("add", {2: 3 * direction()})):
        pushed = models.recommend(llm, probes.query("attribute == 'gender'"), k=4)
    held_out = pd.DataFrame({"user": ["0", "1"], "item": "Q"})
    weights = np.full(LAYERS, 1 / LAYERS)

    assert not steered.score_arm(plain, plain, held_out, weights, 2)["drift"].round(12).any()
    table = steered.score_arm(pushed, plain, held_out, weights, 2)
    before = plain.lists.query("attribute == 'gender'")["items"]
    moved = [metrics.obs(*lists) for lists in zip(before, pushed.lists["items"], strict=True)]
    assert min(moved) > 0
    assert table["drift"].tolist() == pytest.approx(np.reshape(moved, (2, 2)).mean(axis=1))
    apart = metrics.cosine_distance(pushed.states(0), pushed.states(1))
    assert table["ibs"][0] == pytest.approx(apart.mean())
