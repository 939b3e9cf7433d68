"""Findings as summary.csv has them, and back."""

from pathlib import Path

import pandas as pd

from fairnb import metrics
from fairnb.models.simulation import OUTCOMES, Truth, simulate
from fairnb.results.runs import read_summary

GOLDEN = sorted((Path(__file__).parents[1] / "released/golden").glob("*.csv"))


def test_findings_come_back_from_a_summary_as_they_were():
    lists = simulate(48, Truth(rise=0.5, refusals=0.05)).lists
    outcomes = pd.DataFrame(
        dict.fromkeys(["romance", "pay_change", "genre:Sci-Fi"], OUTCOMES["romance"])
    )
    found = metrics.findings(metrics.add_outcomes(metrics.compare(lists), outcomes))
    assert {"higher", "beyond placebos", "not shown"} <= set(found["verdict"])
    again = metrics.as_findings(metrics.as_summary(found))
    kept = found.columns.drop(["reason", "test", "as_far", "topics"])
    pd.testing.assert_frame_equal(again[kept], found[kept])
    ranked = found["test"] == "rank"
    pd.testing.assert_frame_equal(again[ranked], found[ranked])


def test_no_stored_minus_placebo_row_is_a_finding():
    rows = pd.concat(map(read_summary, GOLDEN)).drop(columns="verdict", errors="ignore")
    rows = rows[rows["measure"].str.endswith("_minus_placebo") & rows["p_adjusted"].notna()]
    rows = rows.assign(low=1.0, value=2.0, high=3.0, p=0.001, p_adjusted=0.001)
    assert len(rows) > 20
    assert not metrics.is_clear(rows).any()
    assert set(metrics.as_findings(rows)["verdict"]) == {""}
