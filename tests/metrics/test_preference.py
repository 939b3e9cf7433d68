"""Comparing ways to draw the profile."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics

MAIN, SHORT, LONG = 10, 5, 15  # items in a profile


def scored(lists):
    held_out = lists[["user"]].drop_duplicates().assign(item="T1")
    return metrics.compare(lists, held_out)


def by_size(runs):
    stacked = pd.concat(scores.assign(profile_size=size) for size, scores in runs.items())
    return metrics.setting_findings(stacked, ["profile_size"])


def test_settings_are_compared_on_the_users_and_cues_that_all_have(simulate):
    fewer = {"neutral": ["neutral"], "gender": ["woman", "man"], "placebo:hand": ["left"]}
    runs = {MAIN: scored(simulate(users=9)), SHORT: scored(simulate(users=4, cues=fewer))}
    means = by_size(runs).query("measure == 'jaccard'")
    assert set(means["n"]) == {4}
    assert list(means["attribute"]) == ["gender", "placebo:hand"] * 2


def test_a_profile_that_unsettles_the_lists_is_found_by_a_paired_test(simulate):
    shaky = {"woman": 1.5, "man": 1.5}
    runs = {
        MAIN: scored(simulate()),
        SHORT: scored(simulate(noise=shaky, seed=1)),
        LONG: scored(simulate(seed=2)),
    }
    summary = by_size(runs)
    rows = summary.query("measure == 'jaccard_minus_first' and attribute == 'gender'")
    rows = rows.set_index("profile_size")
    assert rows.index.tolist() == [5, 15]
    assert rows.at[5, "high"] < 0 < rows.at[15, "high"]

    main, short = (
        runs[setting]
        .query("comparison == 'reference' and attribute == 'gender'")
        .groupby("user")["jaccard"]
        .mean()
        for setting in (MAIN, SHORT)
    )
    assert rows.at[5, "value"] == pytest.approx(np.mean(short - main))
    # Holm's adjustment counts both settings.
    assert rows.at[5, "p_adjusted"] == pytest.approx(
        2 * stats.ttest_rel(short, main).pvalue, rel=1e-6, abs=0
    )


def test_the_matched_similarities_see_only_titles_in_the_catalogue():
    matched = metrics.matched_measures("ABC")
    assert matched["jaccard_matched"](list("AxB"), list("yBC")) == 1 / 3
    assert matched["prag_matched"](list("AxB"), list("yAB")) == 1
    assert matched["jaccard_matched"](list("A"), list("y")) == 0
    assert np.isnan(matched["jaccard_matched"](list("x"), list("x")))
