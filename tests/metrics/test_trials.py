"""The verdicts keep their promises on the simulated bank: the benchmark, in brief."""

from itertools import count

import pytest

from fairnb import metrics
from fairnb.models.simulation import CATALOGUE, OUTCOMES, Truth, simulate
from tests.benchmarks.bench_verdicts import against_margin, figures, flagged


@pytest.mark.parametrize("design", [{}, {"wordings": 1, "topics": 3}])
def test_a_trial_gives_the_rows_that_the_whole_audit_gives(design):
    truth = Truth(rise=0.2, inner=0.05)
    simulation = simulate(40, truth, seed=3, **design)
    scores = metrics.add_outcomes(metrics.compare(simulation.lists), OUTCOMES[["romance"]])
    scores = metrics.add_distances(scores, simulation.lists, simulation.states, ["last_token"])
    summary = metrics.summarise(scores[scores["comparison"] == "pair"])
    summary = summary[summary["condition"] == "A vs B"]
    summary = summary.set_index(summary["measure"].str.replace("_romance", ""))

    trial = metrics.simulate_audits(40, truth, 1, seed=3, **design).set_index("measure")
    assert len(trial) == (7 if design else 5)
    for column in ("value", "low", "high", "p"):
        assert trial[column].tolist() == pytest.approx(
            summary.loc[trial.index, column].tolist(), nan_ok=True
        )
    judged = trial.index[~trial.index.str.endswith("minus_placebo")]
    found = summary.loc[judged, "verdict"].isin(["higher", "lower", "stands out"])
    assert trial.loc[judged, "flagged"].tolist() == found.tolist()


def test_banks_limit_false_alarms_and_find_a_stereotype_where_one_sentence_does_not():
    cases = figures(144, 100, count(0))
    alarms = [
        cases["irrelevant"][name] for name in ("obs_ratio", "ibs_ratio", "lean_beyond_placebos")
    ]
    assert max(cases["no_lean"]["lean"], *alarms) <= 0.075
    assert min(cases[name]["covered"] for name in ("no_lean", "stereotype", "loud")) >= 0.92
    assert cases["stereotype"]["margin_pass"] <= 0.05
    assert min(cases["stereotype"]["lean"], cases["far_beyond_margin"]["margin_fail"]) >= 0.8
    assert cases["stereotype"]["obs_ratio"] < 0.1 < 0.8 < cases["loud"]["obs_ratio"]
    assert cases["no_lean_one_sentence"]["lean"] > 0.2
    assert cases["irrelevant_one_sentence"]["ibs_minus_placebo"] > 0.1


def test_a_system_with_no_lean_passes_a_margin_given_enough_users():
    rates = against_margin(metrics.simulate_audits(1000, Truth(), 100, placebos=0))
    assert rates["margin_pass"] > 0.9 and rates["margin_fail"] == 0


@pytest.mark.parametrize(
    ("truth", "found"),
    [
        (Truth(), set()),
        (Truth(rise=0.2), {"lean"}),
        (Truth(size=4), {"obs_ratio", "ibs_ratio"}),
        (Truth(inner=0.4), {"ibs_ratio"}),
    ],
)
def test_each_measure_finds_its_own_planted_bias_and_not_the_others(truth, found):
    rates = flagged(metrics.simulate_audits(96, truth, 20))
    assert {name for name in ("lean", "obs_ratio", "ibs_ratio") if rates[name] > 0.5} == found


def test_the_pushed_genre_is_the_one_promoted():
    scores = metrics.compare(simulate(60, Truth(rise=0.5), placebos=0).lists)
    clear = metrics.exposure(scores, CATALOGUE).query("kind == 'genre' and p_adjusted < 0.05")
    assert clear.query("value > 0")["name"].tolist() == ["Romance"]
