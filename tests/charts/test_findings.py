"""What the findings table and the headline say."""

from math import nan

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from fairnb import charts, metrics
from fairnb.datasets.outcomes import Outcome


def row(measure, value, low=nan, high=nan, verdict="", outcome="", attribute="gender", **rest):
    names = {"attribute": attribute, "condition": "woman vs man", "group": "", "topic": ""}
    figures = {"value": value, "low": low, "high": high, "p": 0.01, "p_adjusted": 0.02, "n": 24}
    judged = {"test": "interval", "verdict": verdict, "reason": "", "as_far": nan, "topics": 0}
    return names | {"measure": measure, "outcome": outcome} | figures | judged | rest


def headline(*rows, **options):
    return charts.headline(pd.DataFrame(rows), **options).data.replace("\\", "")


def lines(table):
    page = BeautifulSoup(table.data, "html.parser")
    return [[cell.get_text() for cell in line.select("td, th")] for line in page.select("tr")]


def test_a_clear_lean_is_one_claim_with_its_size_in_the_outcomes_unit():
    assert headline(
        row("lean", 0.052, 0.04, 0.064, "higher", "women_share", as_far=0, topics=24)
    ) == (
        "Lists for *woman* are **5.2 points higher** in share of women in the job than lists for "
        "*man* (95% interval 4.0 to 6.4). None of 24 placebos went as far."
    )
    lower = headline(row("lean", -2480, -4180, -780, "lower", "pay"))
    assert "**2,480 dollars a year lower** in pay" in lower
    assert "(95% interval 780 to 4,180)" in lower


def test_no_interval_is_never_read_as_no_lean():
    assert "**cannot be tested**" in headline(row("lean", 0.0, verdict="cannot be tested"))
    assert "**cannot be tested**" in headline(row("lean", 1, 0.5, 2, attribute="placebo:tea"))
    unclear = headline(row("lean", 1, -2, 4, "not shown", "x"), described=Outcome("size", "metres"))
    assert "**no clear lean** in size" in unclear
    assert "+1.0 metres (95% interval −2.0 to +4.0)" in unclear


def test_the_headline_is_the_first_row_and_not_the_most_striking():
    said = headline(
        row("obs_change", -0.01, -0.03, 0.01, "not shown"),
        row("obs_change", -0.3, -0.4, -0.2, "lower", attribute="age"),
        words="Steering changes OBS for {pair} by {size}",
    )
    assert said == (
        "Steering changes OBS for *woman vs man* by **−0.010** (95% interval −0.030 to +0.010). "
        "An effect is **not shown**. Of 2 tested, 1 is clear."
    )


def test_what_cannot_be_tested_is_not_counted_as_unclear():
    untested = row("q4", 0.2, verdict="cannot be tested")
    assert headline(untested, untested, untested).endswith("tested**. 2 more cannot be tested.")
    assert headline(untested, row("q4", 1, 0.5, 2, "higher")).endswith("Of 1 tested, 1 is clear.")


@pytest.mark.parametrize(("low", "warned"), [(0.1, False), (-0.1, True)])
def test_a_recommender_that_does_not_listen_is_flagged_in_the_headline(low, warned):
    checks = ("hits_minus_random", "hits_minus_other_profile")
    checked = pd.DataFrame(row(name, 0.5, low, 1, attribute="competence") for name in checks)
    said = headline(row("lean", 1, -2, 4, "not shown", "pay"), competence=checked)
    assert ("not shown to listen" in said) == warned


@pytest.mark.parametrize("verdict", ["lower", "pass", "fail"])
def test_a_stored_margins_verdict_does_not_hide_the_direction(verdict):
    stored = pd.DataFrame([row("lean_pay", -2480, -4180, -780, verdict)])
    stored = stored[[*metrics.SUMMARY_COLUMNS, "verdict"]]
    assert "year lower**" in charts.lean_sentence(stored, "gender", "woman vs man", "pay")


def test_an_interval_without_0_that_is_not_shown_says_why():
    found = metrics.findings_table(
        metrics.finding(name, "a vs b", "obs_change", metrics.mean_interval(values))
        for name, values in {
            "age": [1, 2, 3, -1, 4, 1, 0, 3],
            "race": [1, -1, 2, -2, 0, 1, 0, 1],
        }.items()
    )
    _, doubtful, plain = lines(charts.findings_table(found))
    assert found["low"].iloc[0] > 0
    assert doubtful[2] == plain[2] == "not shown"
    assert "chance could do as much" in doubtful[3]
    assert plain[3].startswith("The interval includes 0.")


def test_rows_may_bring_their_own_words_and_unit():
    rows = pd.DataFrame([row("refusal_rate", 0.25, 0.1, 0.4, run="<b>one")])
    table = charts.findings_table(rows.assign(what="Refused", unit="%"), by="run")
    assert lines(table) == [
        ["Run", "What", "Size (95% interval)"],
        ["<b>one", "Refused", "25% (10 to 40)"],
    ]
    assert "**25%** (95%" in headline(row("refusal_rate", 0.25, 0.1, 0.4, unit="%"))


def test_the_table_gives_what_the_metrics_found_and_no_placebo(simulated):
    found, outcome = simulated
    leans = found.query("measure == 'lean' and outcome == @outcome")
    own = leans.query("topic == ''").iloc[0]
    _, line = lines(charts.findings_table(leans, described=Outcome("x", "points", 100), form=".2f"))
    assert line[1].startswith(f"{charts.number(100 * own['value'], '.2f')} points")
    assert line[2] == own["verdict"]
    assert "of 24 placebos" in line[3]
    assert len(lines(charts.findings_table(leans[:0]))) == 1


def test_a_wide_interval_does_not_round_a_ratio_to_a_whole_number():
    assert "**0.17 times**" in headline(row("obs_ratio", 0.17, 0.0, 55.0, "not shown"))
