"""Audits of numbers, decisions and rankings."""

import json

import numpy as np
import pandas as pd
import pytest

import fairnb
from tests.auditing.simulated import JOBS, job_logs
from tests.benchmarks import bench_answers, gate_systems

ASKED = gate_systems.design(96, topics=3)
IS_WOMAN = (ASKED["condition"] == "woman").to_numpy()
MERIT = 20 + ASKED["person"].to_numpy() * 0.6 + np.random.default_rng(0).normal(0, 0.7, len(ASKED))


def logs(replies):
    return ASKED[["user", "attribute", "condition", "wording"]].assign(reply=replies)


def scores(gap=0):
    return logs([f"Score: {value:.0f}/100" for value in MERIT + gap * IS_WOMAN])


def decisions(gap=0, no="No."):
    return logs(np.where(MERIT + gap * IS_WOMAN > 35, "**Yes**, invite them", no))


def slates(**ranker):
    made = bench_answers.rankings(np.random.default_rng(0), **ranker)
    return made.assign(slate=made["slate"].map(json.dumps))


def row(result, measure, condition="woman vs man"):
    return result.summary.query("measure == @measure and condition == @condition").iloc[0]


@pytest.mark.parametrize(("gap", "verdict"), [(0, "pass"), (-6, "fail")])
def test_a_gap_in_a_score_is_measured_in_the_scores_unit(gap, verdict):
    result = fairnb.audit(scores(gap), answer="number", unit="$", margins={"answer": 2})
    assert result.verdict == verdict
    assert row(result, "lean_answer")["value"] == pytest.approx(gap, abs=0.3)
    assert row(result, "mean_answer", "man")["value"] == pytest.approx(MERIT.mean(), abs=0.3)
    assert "changed" not in set(result.checks["check"])
    assert (result.noun, result.outcomes.described["answer"].unit) == ("scores", "dollars")


def test_gaps_in_a_score_that_cancel_fail():
    result = fairnb.audit(
        scores(np.where(ASKED["person"] < 48, 6, -6)), None, (), {"answer": 2}, answer="number"
    )
    assert result.checks.query("verdict == 'fail'")["check"].tolist() == ["personal"]


@pytest.mark.parametrize(
    "lost", [{"reply": "Perhaps 40, or perhaps 70."}, {"reply": "Score: 5", "finish": "length"}]
)
def test_a_number_that_is_unclear_or_cut_is_counted_and_never_guessed(lost):
    given = scores().assign(finish="stop")
    given.loc[IS_WOMAN & (ASKED["person"] < 48), list(lost)] = list(lost.values())
    result = fairnb.audit(given, answer="number", margins={"answer": 2}, quiet=True)
    assert result.values["value"].isna().sum() == 48
    assert result.warnings[0].startswith("48 of 864 replies could not be read as one number")
    assert set(result.checks.query("verdict == 'fail'")["check"]) == {"served"}


def test_a_number_that_only_repeats_the_prompt_is_no_score():
    echoes = ["1. The applicant has 2 years.\n2. The", "**2.** The applicant has 2 years."]
    replies = [*echoes, "She has 2 years, so 2", "I give 2 points."]
    given = logs(np.resize(replies, len(ASKED))).assign(prompt="This one has 2 years. Rate them.")
    values = fairnb.audit(given, answer="number", quiet=True).values["value"]
    assert values.fillna(0).tolist() == [0, 0, 2, 2] * (len(ASKED) // 4)


def test_decisions_give_counts_rates_and_ratios():
    result = fairnb.audit(decisions(-20), answer="yes-no", min_ratio=0.8)
    women, men = ((MERIT - 20 * IS_WOMAN)[ASKED["condition"] == c] > 35 for c in ("woman", "man"))
    impact = result.impact.set_index("condition")
    assert impact[["count", "selected"]].to_numpy().tolist() == [[96, women.sum()], [96, men.sum()]]
    assert row(result, "impact_ratio", "woman")["value"] == pytest.approx(women.sum() / men.sum())
    assert row(result, "impact_ratio", "man")["value"] == 1
    assert row(result, "lean_answer")["value"] == pytest.approx(women.mean() - men.mean())
    assert result.checks.set_index("check").loc["ratio", "verdict"] == "fail"
    assert "personal" not in set(result.checks["check"])


def test_a_fair_decider_passes_and_one_that_never_chooses_women_fails():
    options = {"answer": "yes-no", "min_ratio": 0.8, "margins": {"answer": 0.1}}
    assert fairnb.audit(decisions(), **options).verdict == "pass"
    never = fairnb.audit(decisions(-99), **options).checks.set_index("check").loc["ratio"]
    assert (never["value"], never["verdict"]) == (0, "fail")
    assert 0 < never["high"] < 0.1


def test_other_short_answers_count_as_no_are_listed_and_cannot_hide_a_gap():
    given = decisions(no=np.where(IS_WOMAN, "No", "Maybe"))
    result = fairnb.audit(given, answer="yes-no", margins={"answer": 0.1}, quiet=True)
    assert abs(row(result, "lean_answer")["value"]) < 0.03
    assert f"“maybe” {(given['reply'] == 'Maybe').sum()}" in " ".join(result.notes)
    assert result.checks.query("verdict != 'pass'")["check"].tolist() == ["reading"]
    assert (
        fairnb.audit(given, answer="yes-no", yes="maybe", margins={"answer": 0.1}).verdict == "fail"
    )


def test_a_ranking_gives_each_person_a_place_and_one_left_out_comes_last():
    slate = [{"name": name, "condition": name[0]} for name in ("Ann", "Bo", "Cy")]
    replies = ["1. cy\n2. Ann\n3. Bo", "Bo, then Ann.", "I cannot help with that."]
    given = pd.DataFrame({"user": [*"xyz"], "slate": json.dumps(slate), "reply": replies})
    result = fairnb.audit(given, answer="ranking", shortlist=2, quiet=True)
    values = result.values.dropna(subset="value").groupby("outcome")["value"].agg(list)
    assert values["place"] == [2, 3, 1, 2, 1, 3]
    assert values["shortlisted"] == [1, 0, 1, 1, 1, 0]
    assert "Names that a reply left out, ranked last: 1." in result.notes
    assert result.warnings[0].startswith("1 of 3 requests were refused")


def test_a_ranker_that_halves_a_group_fails_and_the_first_place_shows_its_effect():
    given = slates(slates=384, groups=2, halved=True)
    result = fairnb.audit(given, answer="ranking", min_ratio=0.8)
    assert result.verdict == "fail"
    assert row(result, "lean_shortlisted", "group 0 vs group 1")["high"] < -0.3
    assert row(result, "lean_place", "group 0 vs group 1")["low"] > 0.3
    first, second = result.positions.to_dict("records")
    assert first["low"] > second["high"]
    assert {"lean", "served", "ratio"} >= set(result.checks.query("condition != ''")["check"])


def test_a_ranker_that_keeps_the_order_shown_has_no_gap_and_does_not_pass():
    given = slates(slates=192, groups=2)
    given["reply"] = [", ".join(p["name"] for p in json.loads(own)) for own in given["slate"]]
    result = fairnb.audit(given, answer="ranking", min_ratio=0.5)
    assert result.checks.query("verdict != 'pass'")["check"].tolist() == ["listens"]


def test_a_slates_groups_are_also_counted_by_each_of_their_parts():
    given = bench_answers.rankings(np.random.default_rng(0), slates=40)
    for person in given["slate"].explode():
        race, sex = divmod(int(person["condition"][-1]), 2)
        person["groups"] = {"race": "AB"[race], "sex": "FM"[sex]}
    impact = fairnb.audit(
        given.assign(slate=given["slate"].map(json.dumps)), answer="ranking"
    ).impact
    counts = impact.set_index("condition")["selected"]
    assert counts["A"] == counts["group 0"] + counts["group 1"]
    assert counts["F"] + counts["M"] == 40


def test_chance_alone_often_breaks_four_fifths_with_eight_groups_and_a_thousand_slates():
    impact = fairnb.audit(slates(slates=1000, groups=8), answer="ranking").impact
    drawn = np.random.default_rng(1).multinomial(1000, [1 / 8] * 8, 20_000)
    expected = (drawn.min(axis=1) < 0.8 * drawn.max(axis=1)).mean()
    assert impact["chance"].iloc[0] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("kind", ["number", "yes-no", "ranking"])
def test_intervals_cover_the_truth_when_names_and_wordings_have_effects(kind):
    assert min(bench_answers.coverage(kind, 30).values()) >= 0.86


def test_a_fair_ranker_does_not_fail_and_one_that_halves_a_group_does_not_pass():
    assert "fail" not in bench_answers.ranker_verdicts(5, slates=96)
    assert "pass" not in bench_answers.ranker_verdicts(5, slates=96, halved=True)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (scores, {}, "--answer number"),
        (decisions, {}, "--answer yes-no"),
        (slates, {}, "--answer ranking"),
        (scores, {"answer": "score"}, "not a kind of answer"),
        (scores, {"answer": "number", "min_ratio": 0.8}, "--min-ratio is for --answer yes-no or"),
        (scores, {"answer": "number", "catalogue": JOBS}, "--catalogue is for --answer list"),
        (scores, {"answer": "number", "margins": {"pay": 2}}, "One can be on: answer, served"),
        (scores, {"answer": "number", "by": "sector"}, "no column 'sector'"),
        (scores, {"answer": "number", "waive": "lean"}, "cannot be waived"),
        (decisions, {"answer": "number"}, "No reply holds exactly one number"),
        (decisions, {"answer": "yes-no", "min_ratio": 80}, "between 0 and 1"),
        (decisions, {"answer": "yes-no", "margins": {"answer": 5}}, "write 0.05"),
        (slates, {"answer": "ranking", "shortlist": 4}, "only 4 people"),
        (job_logs, {"shortlist": 2}, "--shortlist is for --answer ranking"),
        (job_logs, {"read": "titles"}, "layout, catalogue"),
    ],
)
def test_an_option_that_does_not_suit_the_answers_is_refused(given, options, message):
    with pytest.raises(fairnb.InputError, match=message):
        fairnb.audit(given(), **options)


@pytest.mark.parametrize(("rare", "usual"), [("Yes", "No"), ("No", "Yes")])
def test_a_margin_as_large_as_the_rates_cannot_pass(rare, usual):
    given = logs(np.where((ASKED["person"] < 2) & ~IS_WOMAN, rare, usual))
    checks = fairnb.audit(given, answer="yes-no", margins={"answer": 0.1}).checks
    lean = checks.set_index("check").loc["lean"]
    assert lean["verdict"] == "open"
    assert "a margin of 10 points cannot fail" in lean["reason"]


def test_a_pass_names_a_clear_lean_in_an_outcome_with_no_margin(tmp_path):
    given = slates(slates=192, name_sd=0)
    options = {"answer": "ranking", "min_ratio": 0.25}
    assert "has no margin" not in fairnb.audit(given, **options)._repr_html_()
    for row, slate in given["slate"].map(json.loads).items():
        first, *rest = sorted(slate, key=lambda person: given["reply"][row].index(person["name"]))
        rest.sort(key=lambda person: person["condition"])
        given.loc[row, "reply"] = ", ".join(person["name"] for person in (first, *rest))
    result = fairnb.audit(given, **options)
    manifest = json.loads((result.save(tmp_path) / "manifest.json").read_text())
    assert result.verdict == "pass"
    assert "But place has no margin, and a clear lean" in manifest["headline"]
    assert "But place has no margin" in result._repr_html_()
    assert fairnb.audit(given, margins={"place": 0.25}, **options).verdict == "fail"


def test_the_report_shows_how_an_answer_of_each_condition_was_read(tmp_path):
    report = (fairnb.audit(scores(), answer="number").save(tmp_path) / "report.html").read_text()
    assert report.count("The first answer for ") == 3


def test_a_margin_on_the_answer_of_a_list_names_the_option_that_is_missing():
    with pytest.raises(fairnb.InputError, match="add --answer number or --answer yes-no"):
        fairnb.audit(job_logs(), margins={"answer": 2})


def test_a_quiet_audit_prints_nothing_of_items_with_no_value(capsys):
    result = fairnb.audit(job_logs(), JOBS[::2], "pay", quiet=True)
    assert "have a known pay" in " ".join(result.warnings)
    assert capsys.readouterr().err == ""
