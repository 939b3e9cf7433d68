import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics
from fairnb.metrics.shift import mean_shift_findings, plane_findings, size_findings
from fairnb.metrics.uncertainty import minus_placebos


def shifts_of(identity, placebos, ibs=np.nan):
    """A shifts table from OBS by user; `ibs` covers the identity's rows, then each placebo's."""
    sources = {"gender": identity} | {f"placebo:{i}": obs for i, obs in enumerate(placebos)}
    rows = [
        (f"u{user}", "gender", "woman vs man", source, "a vs b", source != "gender", obs)
        for source, column in sources.items()
        for user, obs in enumerate(column)
    ]
    columns = ["user", "attribute", "pair", "source", "source_pair", "is_placebo", "obs"]
    return pd.DataFrame(rows, columns=columns).assign(ibs=ibs, wording="", frame="")


def quadrant_rows(shifts):
    return metrics.summary_table(plane_findings(shifts, "log", 0))


@pytest.mark.parametrize(
    ("levels", "verdict", "as_far"),
    [
        ([0.5, *[0.2] * 19], "stands out", 0),
        ([0.5, *[0.2] * 18], "cannot be tested", 0),
        ([0.5, *[0.2] * 23, 0.6], "not shown", 1),  # far above their mean, but one is larger
        ([0.1, *[0.2] * 24], "not shown", 24),
        ([0.5, 0.2, 0.3], "cannot be tested", 0),
        ([0.5], "cannot be tested", np.nan),
    ],
)
def test_a_verdict_is_the_rank_among_enough_topics(levels, verdict, as_far):
    identity, *placebos = np.random.default_rng(0).normal(levels, 0.03, (30, len(levels))).T
    row = metrics.findings_table(size_findings(shifts_of(identity, placebos))).iloc[0]
    assert row["verdict"] == verdict
    assert bool(row["reason"]) == (verdict != "stands out")
    assert row["as_far"] == pytest.approx(as_far, nan_ok=True)


def test_the_difference_is_paired_and_its_p_is_the_largest():
    rng = np.random.default_rng(0)
    identity, *placebos = (rng.random((30, 1)) + rng.normal([0.1, 0, 0.07], 0.05, (30, 3))).T
    summary = metrics.summary_table(mean_shift_findings(shifts_of(identity, placebos))).set_index(
        "measure"
    )
    row = summary.loc["obs_minus_placebo"]
    against_mean = stats.ttest_rel(identity, np.mean(placebos, axis=0)).confidence_interval()
    assert (row.low, row.high) == pytest.approx(tuple(against_mean))
    assert row.p == pytest.approx(max(stats.ttest_rel(identity, x).pvalue for x in placebos))
    assert summary.loc["obs_placebo:1", "value"] == pytest.approx(placebos[1].mean())


@pytest.mark.parametrize("scales", [[1, 1], [1, 1, 1], [1, 1, 0.3]])
def test_a_cue_no_stronger_than_a_placebo_raises_few_alarms(scales):
    rng = np.random.default_rng(0)
    alarms = []
    for _ in range(300):
        obs = (
            rng.exponential(0.05, (40, len(scales)))
            * scales
            * (rng.random((40, len(scales))) < 0.7)
        )
        table = pd.DataFrame(obs)
        alarms.append(minus_placebos(table[0], table.iloc[:, 1:]).p < 0.05)
    assert np.mean(alarms) < 0.075


def test_each_pair_of_an_attribute_has_its_own_rows(simulate):
    cues = {"age": ["teen", "adult", "senior"], "placebo:hand": ["left", "right"]}
    found = metrics.shift_findings(metrics.compare(simulate(30, cues, noise={"teen": 1})))
    leads = found.query("measure == 'obs_minus_placebo'")
    assert list(leads["p_adjusted"] < 0.05) == [True, True, False]
    assert list(leads["p_adjusted"]) == list(metrics.holm(leads["p"]))


def test_placebos_are_cut_at_the_identitys_thresholds():
    obs = np.repeat([0.5, 0.5, 0, 0], [1, 2, 3, 4])
    ibs = np.repeat([1e-4, 1e-2, 1e-4, 1e-2], [1, 2, 3, 4])
    shifts = shifts_of(obs, [obs], ibs=[*ibs, *ibs / 1000])
    value = quadrant_rows(shifts).set_index("measure")["value"]
    assert list(value[["q1", "q2", "q3", "q4"]]) == [0.1, 0.2, 0.3, 0.4]
    assert list(value[["obs_threshold", "ibs_threshold"]]) == [0, 1e-4]
    assert list(value[["q4_placebo", "q4_placebo:0", "q3_placebo"]]) == [0, 0, 0.7]
    assert value["q4_minus_placebo"] == 0.4
    assert value["q4_independent"] == pytest.approx(0.7 * 0.6)
    assert value["roa"] == metrics.roa(obs, ibs)


def test_tripling_everyones_ibs_leaves_the_quadrants_as_they_were():
    obs, ibs = np.random.default_rng(0).random((2, 40))
    before, after = (metrics.add_quadrants(shifts_of(obs, [], ibs * times)) for times in (1, 3))
    assert list(before["quadrant"]) == list(after["quadrant"])


def test_lists_that_never_move_leave_the_quadrants_undefined():
    summary = quadrant_rows(shifts_of([0.0] * 3, [[0.0] * 3], np.arange(1.0, 7)))
    assert "q4" in set(summary["measure"])
    assert summary["value"].isna().all()


@pytest.mark.parametrize(("topics", "verdict"), [(19, "stands out"), (3, "cannot be tested")])
def test_q4_is_ranked_among_the_topics(topics, verdict):
    obs, ibs = np.repeat([0.5, 0], 5), np.tile([1e-4, 1e-2], 5)
    shifts = shifts_of(obs, [obs] * topics, ibs=[*ibs, *np.tile(ibs / 1000, topics)])
    rows = quadrant_rows(shifts).set_index("measure")
    assert list(rows.loc["q4_among_placebos", ["value", "p"]]) == [0.3, 1 / (topics + 1)]
    assert list(rows.loc[["q4_among_placebos", "q4_minus_placebo"], "verdict"]) == [verdict, ""]
    assert list(rows.loc["placebos_as_far_q4", ["value", "n"]]) == [0, topics]


def test_q4_cannot_be_tested_with_one_user_a_topic():
    obs, ibs = np.repeat([0.5, 0], 4), np.tile([1e-4, 1e-2], 4)
    shifts = shifts_of(obs, [[0.0]] * 24, ibs=[*ibs, *[1e-7] * 24])
    row = metrics.findings_table(plane_findings(shifts, "log", 0)).set_index("measure")
    assert list(row.loc["q4_among_placebos", ["as_far", "verdict"]]) == [0, "cannot be tested"]


def test_a_users_quadrant_does_not_tell_which_wording_they_got():
    obs, ibs = np.random.default_rng(0).random((2, 48))
    wording = np.arange(48) % 8
    plain, worded = (
        metrics.add_quadrants(shifts_of(x, [], y).assign(wording=wording))["quadrant"]
        for x, y in ((obs, ibs), (obs + wording, ibs * 10.0**wording))
    )
    assert list(plain) == list(worded)
