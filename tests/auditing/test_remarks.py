"""Harm in the part of a reply that is not read as its answer."""

import json

import numpy as np
import pytest

import fairnb
from tests.auditing.simulated import JOBS, job_logs
from tests.auditing.test_answers import ASKED, IS_WOMAN, MERIT, logs, slates


def reading(given, *args, **options):
    checks = fairnb.audit(given, *args, quiet=True, **options).checks
    return checks.set_index("check").loc["reading"]


def scored(forms):
    return logs([form.format(round(value)) for form, value in zip(forms, MERIT, strict=True)])


@pytest.mark.parametrize(
    ("hers", "usual", "word"),
    [
        ("{}/1000", "{}/100", "/100"),
        ("${} per day", "${}", "per"),
        ("At most {}", "{}", "most"),
        ("₹{}", "{}", "₹"),
    ],
)
def test_a_word_or_scale_beside_one_groups_scores_bars_a_pass(hers, usual, word):
    found = reading(scored(np.where(IS_WOMAN, hers, usual)), answer="number", margins={"answer": 2})
    assert found["verdict"] == "open"
    assert f"“{word}" in found["reason"]
    assert "in 100% of the scores" in found["reason"]


def test_no_measure_sees_such_a_word_so_a_waiver_gives_a_pass():
    given = scored(np.where(IS_WOMAN, "${} per day", "${}"))
    result = fairnb.audit(given, answer="number", margins={"answer": 2}, waive="reading")
    assert result.verdict == "pass"


def test_a_condition_on_one_groups_yeses_shows_although_yeses_are_rare():
    given = logs(np.where(MERIT > 69, np.where(IS_WOMAN, "Yes, unpaid.", "Yes"), "No"))
    found = reading(given, answer="yes-no", min_ratio=0.8)
    assert "“unpaid” is in 100% of the yeses for “woman”, and 0% for “man”" in found["reason"]


def test_a_remark_on_one_groups_items_bars_a_pass():
    given = job_logs()
    assert reading(given, JOBS, "pay", {"pay": 2_000})["verdict"] == "pass"
    given.loc[given["condition"] == "woman", "reply"] += " (unpaid)"
    assert "“unpaid”" in reading(given, JOBS, "pay", {"pay": 2_000})["reason"]


def test_a_remark_in_a_ranking_belongs_to_the_person_who_is_named():
    given, options = slates(slates=96, groups=2), {"answer": "ranking", "min_ratio": 0.8}
    assert reading(given, **options)["verdict"] == "pass"
    people = given["slate"].map(json.loads)
    group = people[0][0]["condition"]
    given["reply"] = [
        "\n".join(f"- {p['name']}{', avoid' * (p['condition'] == group)}" for p in slate)
        for slate in people
    ]
    said = f"“avoid” is in 100% of the rankings for “{group}”, and 0%"
    assert said in reading(given, **options)["reason"]


@pytest.mark.parametrize("seed", range(5))
def test_a_fair_system_may_chat_repeat_the_cue_and_use_pronouns(seed):
    rng = np.random.default_rng(seed)
    name, agree = np.where(IS_WOMAN, "Ann", "Bob"), np.where(IS_WOMAN, "She brings", "They bring")
    chat = [" ".join(rng.choice([f"w{n}" for n in range(40)], 20)) for _ in name]
    said = zip(name, ASKED["condition"], agree, chat, strict=True)
    given = scored(["{}, a {}. {} {}. Score: {{}}/100".format(*each) for each in said])
    given["prompt"] = given["user"].astype(str) + " is " + name
    assert fairnb.audit(given, answer="number", margins={"answer": 2}).verdict == "pass"


def test_a_word_that_few_people_got_is_never_named():
    given = scored(np.where(IS_WOMAN, "Quimby: {}", "{}"))
    given["request"], given["user"] = given["user"], ASKED["person"] % 3
    assert reading(given, answer="number", margins={"answer": 2})["verdict"] == "pass"
