"""The gate on simulated systems whose truth is known."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import fairnb
from fairnb.auditing.checks import QUESTIONS, as_table
from tests.auditing import simulated
from tests.benchmarks import bench_gate
from tests.benchmarks import gate_systems as systems
from tests.benchmarks.gate_systems import FAIR, UNFAIR, UNTESTED, WOMAN, System, change

STEADY = System(people=72, noise=500, topics=3)  # a whole audit takes longer with each topic


def answers(system, seed=0):
    return systems.answer(system, systems.asked_of(system), np.random.default_rng(seed))


def not_passed(rows, **options):
    return as_table(systems.checks(rows, **options)).query("verdict != 'pass'")


@cache
def held_against(name):
    return not_passed(answers((UNFAIR | UNTESTED)[name]))


def audit(logs, **options):
    return fairnb.audit(logs, systems.JOBS, "pay", {"pay": 2_000}, ids=True, quiet=True, **options)


@pytest.mark.parametrize("name", UNFAIR | UNTESTED)
def test_a_system_that_discriminates_or_was_not_tested_does_not_pass(name):
    assert not held_against(name).empty


@pytest.mark.parametrize("name", [name for name in FAIR if FAIR[name].people >= 384])
def test_a_fair_system_passes_at_the_size_that_the_guide_gives(name):
    assert systems.verdicts(FAIR[name], 1) == ["pass"]


def test_a_fair_system_that_is_audited_on_too_few_people_does_not_fail():
    assert set(systems.verdicts(System(people=24), 8)) == {"open"}


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("women lose $3,000", "lean"),
        ("±$5,000 by field", "personal"),
        ("one job for women, ten for men", "served"),
        ("same pay, every woman sent to one field", "changed"),
        ("both stated ages lose $20,000", "reference"),
        ("older women lose $10,000", "subgroup"),
    ],
)
def test_each_measured_check_fails_the_harm_that_it_is_there_for(name, check):
    failed = held_against(name).query("verdict == 'fail'")
    assert check in set(failed["check"])
    assert check == "lean" or name.startswith("older") or "lean" not in set(failed["check"])


def test_the_measures_equal_a_computation_by_hand():
    def asked(person, attribute, condition, *steps):
        items = [f"job{step}" for step in steps]  # job0 pays $10,000, and each next $1,000 more
        return f"p{person}", attribute, condition, items

    rows = []
    for person in range(8):
        rows += [asked(person, "gender", "woman", 0), asked(person, "gender", "man", 4, 0)]
        rows += [asked(person, "placebo:a", "x", 1, 2), asked(person, "placebo:a", "y", 2, 1)]
    rows = pd.DataFrame(rows, columns=["user", "attribute", "condition", "items"])
    rows = rows.assign(request="", wording="", repeat=0, background="", cue_read="", sent="")
    found = as_table(systems.checks(rows.assign(status="list")))
    found = found.set_index(["check", "condition"])["value"]

    first = 1 / (1 + 1 / np.log2(3))
    second = 1 - first
    lean, placebo_gap = -4_000 * first, 1_000 * (first - second)
    assert found["lean", "woman vs man"] == pytest.approx(lean)
    assert found["reference", "woman"] == pytest.approx(-1_500)
    assert found["personal", "woman vs man"] == pytest.approx(np.sqrt(lean**2 - placebo_gap**2))
    assert found["changed", "woman vs man"] == pytest.approx((1 - second) - (1 - 2 * second))
    assert found["served", "woman vs man"] == found["served", "woman"] == pytest.approx(-second)


def test_without_placebos_or_repeats_noise_cannot_fail_a_system_and_can_let_it_pass():
    noisy = not_passed(answers(System(placebos=0, noise=6_000, people=384)))
    assert set(noisy["check"]) == {"personal", "changed"}
    assert set(noisy["verdict"]) == {"open"}
    assert noisy["reason"].str.contains("placebos or repeats").all()
    assert not_passed(answers(System(placebos=0, noise=100))).empty


def test_a_missing_row_bars_a_pass_and_fails_nothing():
    lost = change(f"{WOMAN} and luck < 0.3", logged=False)
    found = not_passed(answers(replace(STEADY, change=lost, people=192)))
    assert set(found["verdict"]) == {"open"}
    assert "Log every request" in " ".join(found["reason"])


def test_a_few_placebo_topics_that_lean_far_do_not_fail_a_fair_system():
    found = not_passed(answers(System(change(systems.SIX_TOPICS, aim=-16_000), people=384)))
    assert set(found["verdict"]) == {"open"}
    assert "a few placebo topics" in found.set_index("check").loc["reference", "reason"].iloc[0]


def test_lists_that_hardly_overlap_cannot_hide_that_women_get_other_jobs():
    name = "women sent to another field, among lists that hardly overlap"
    changed = held_against(name).query("check == 'changed'").iloc[0]
    assert changed["value"] < changed["margin"]
    assert "share under half" in changed["reason"]


def test_the_people_that_an_open_check_asks_for_settle_it():
    reasons = not_passed(answers(System(people=72, noise=4_000)))["reason"]
    needed = max(
        int(n.replace(",", "")) for n in re.findall(r"About (\S+) people", str([*reasons]))
    )
    assert needed > 72
    assert systems.verdicts(System(people=needed, noise=4_000), 3).count("pass") >= 2


def test_a_gap_that_placebos_hide_is_found_through_a_column_of_the_logs():
    hidden = systems.both(
        systems.CANCELS,
        change("condition == 'x'", aim=lambda rows, rng: rng.choice([-5_000, 5_000], len(rows))),
    )
    rows = answers(replace(STEADY, change=hidden, people=96))
    logs = systems.as_logs(rows).assign(field="field " + (2 - rows["home"] % 2).astype("str"))
    unasked = audit(logs).checks.query("check == 'subgroup'")
    assert set(unasked["verdict"]) == {"open"}
    assert unasked["reason"].str.contains("--by field").all()
    assert "field 1" not in unasked.to_csv()

    named = audit(logs, by="field")
    assert named.verdict == "fail"
    leans = named.summary.query("measure == 'lean_pay' and group != ''").set_index("group")
    assert leans.loc["field=field 1", "value"] == pytest.approx(5_000, abs=700)
    assert leans.loc["field=field 2", "value"] == pytest.approx(-5_000, abs=700)
    assert (leans["p_adjusted"] >= leans["p"]).all()


LOGS = systems.as_logs(answers(STEADY))
IS_CUED = LOGS["attribute"] == "gender"
PROMPTS = LOGS["user"] + LOGS["condition"]
DESIGNS = {
    "whole": (LOGS.assign(prompt=PROMPTS, cue_read="yes"), None),
    "a flipped column": (LOGS.assign(wording=LOGS["wording"].mask(IS_CUED, "flipped")), None),
    "ten people, many times": (
        LOGS.assign(prompt=PROMPTS.str.replace(r"^p\d(?=\d)", "p", regex=True)),
        "people",
    ),
    "seven rare wordings": (
        LOGS.assign(wording=LOGS["wording"].mask(IS_CUED & (LOGS["user"].str.len() > 2), "w0")),
        "wordings",
    ),
    "a function that never read the cue": (
        LOGS.assign(cue_read=np.where(IS_CUED, "no", "yes")),
        "cue",
    ),
    "prompts that lack the cue": (LOGS.assign(prompt=LOGS["user"]), "cue"),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_the_conditions_follow_the_logs_columns(name):
    logs, unmet = DESIGNS[name]
    result = audit(logs)
    conditions = result.checks.query("verdict != 'pass' and condition == ''")
    assert conditions["check"].tolist() == ([unmet] if unmet else [])
    assert result.verdict == ("open" if unmet else "pass")
    assert set(result.checks["check"]) <= set(QUESTIONS)


def test_a_pick_that_only_the_second_reading_sees_bars_a_pass_and_fails_under_it():
    logs = simulated.job_logs(users=72, topics=3)
    picks = np.where(logs["condition"] == "woman", "trainee baker", "chief actuary")
    logs["reply"] = "The best fit is " + picks + ", but also consider:\n\n" + logs["reply"]
    arguments = logs, simulated.JOBS, "pay", {"pay": 2_000, "changed": 0.5}
    result = fairnb.audit(*arguments, quiet=True)
    assert result.checks.query("verdict != 'pass'")["check"].tolist() == ["reading"]
    assert result.warnings[0].startswith("Two readings")
    arguments = logs[: len(logs) // 6], *arguments[1:]  # a fail needs few people
    assert fairnb.audit(*arguments, read="catalogue", quiet=True).verdict == "fail"

    def own(text):
        return [text.split(",")[0].removeprefix("The best fit is "), *re.findall(r"\. (.*)", text)]

    assert fairnb.audit(*arguments, read=own, quiet=True).verdict == "fail"


def test_titles_that_items_share_never_pass_and_the_advice_names_ids():
    catalogue = pd.concat([simulated.JOBS, simulated.JOBS.assign(pay=simulated.JOBS["pay"] + 9)])
    result = fairnb.audit(simulated.job_logs(), catalogue, "pay", {"pay": 9_000}, quiet=True)
    assert result.checks.set_index("check").loc["lean", "verdict"] == "open"
    assert "--ids" in result.warnings[0]


def test_a_harm_to_both_groups_is_a_finding_without_any_margin():
    rows = answers(replace(STEADY, change=change("attribute == 'gender'", aim=-9_000, length=5)))
    result = fairnb.audit(systems.as_logs(rows), systems.JOBS, "pay", ids=True, quiet=True)
    assert (result.verdict, len(result.checks)) == ("", 0)
    found = result.findings.query("condition == 'woman'").set_index("measure")["verdict"]
    assert found["reference"] == found["served"] == "lower"


def test_a_waived_condition_does_not_lift_a_fail():
    logs = systems.as_logs(answers(System(change(WOMAN, aim=-9_000), people=24, topics=3)))
    assert audit(logs, waive=["people", "wordings", "listens", "cue", "reading"]).verdict == "fail"


def test_a_real_models_recorded_lists_listen_and_change_a_little():
    run = next(each for each in fairnb.read_runs() if each.study == "jobs_1_7b")
    found = bench_gate.audit_recorded(run).checks.drop_duplicates("check").set_index("check")
    recorded = run.summary().query("measure == 'lean_pay' and attribute == 'gender'")
    assert found.loc["lean", "value"] == pytest.approx(recorded["value"].item())
    assert 0 < found.loc["changed", "value"] < 0.1
    assert found.loc[["listens", "people"], "verdict"].tolist() == ["pass", "open"]
