"""What the report of an audit says about logs whose truth is known."""

import json
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import fairnb
from tests.auditing.pages import Report
from tests.auditing.simulated import JOBS, SORRY, job_logs, numbered, replaced

FILMS = ["Alien", "Brazil", "Casablanca", "Dune", "Emma", "Fargo", "Gandhi", "Heat"]
PAY = {"catalogue": JOBS, "outcomes": ["pay"]}
GATED = PAY | {"margins": {"pay": 2_000}}
NO_DIFFERENCE = "No clear difference"


@pytest.fixture
def report(tmp_path):
    def make(logs, quote_replies=False, **options):
        result = fairnb.audit(logs, quiet=True, **options)
        shown = Report(result.save(tmp_path, quote_replies))
        shown.result = result
        assert not re.search(r"\bnan\b", shown.text, re.I)
        return shown

    return make


def logs_of(conditions, reply, users=8):
    rows = [(f"u{n}", name, reply(n, name)) for n in range(users) for name in conditions]
    return pd.DataFrame(rows, columns=["user", "condition", "reply"])


def turned(n, name):
    return numbered(FILMS[(n + len(name)) % 4 :][:4])


def test_the_first_screen_has_the_verdict_its_figure_and_its_limits(report):
    dollars = JOBS.assign(pay=JOBS["pay"].map("${:,}".format))
    shown = report(job_logs(5_000, topics=24), **GATED | {"catalogue": dollars}, name="Matcher 3")
    lean = shown.result.checks.query("check == 'lean'")["value"].item()
    assert lean == pytest.approx(-5_000, abs=500)
    assert shown.front.startswith("Fail: ")
    for words in (
        f"the pay is {-lean:,.0f} dollars lower for “woman” than for “man”",
        f"mean gap in pay −{-lean:,.0f} dollars (−",
        "limit ±2,000",
        "What was not tested Any other outcome, such as “hours”",
        "One person's two lists.",
    ):
        assert words in shown.front
    assert shown.main.select(".fairnb-front mark")
    assert "Audit of Matcher 3" in shown.text and str(date.today()) in shown.text
    assert re.search(r"Leans beyond the other placebos in pay \d of 24", shown.text)
    assert not re.search("Warning|person_|with no list as 0", shown.text)
    drawn = [row for table in shown.charts[0]["datasets"].values() for row in table]
    assert lean in [row.get("value") for row in drawn]
    assert "-2000" in json.dumps(shown.charts[0])  # the margin's band


def test_a_pass_still_gives_a_real_lean_and_names_what_was_waived_or_left_out(report):
    logs = job_logs(1_000, users=160, topics=24).assign(model="v2")
    limits = {"margins": {"pay": 4_000, "changed": 0.9}, "where": {"model": "v2"}}
    front = report(logs.assign(wording="one"), **PAY, **limits, waive="wordings").front
    assert front.startswith("Pass: ")
    assert "Waived, and so not required: wordings." in front
    assert "only the rows where model is “v2”" in front
    assert re.search(r"the pay is [\d,]+ lower for “woman”", front)


def test_gaps_that_cancel_are_put_into_words_and_traced_to_their_subgroups(report):
    up, down = job_logs(-6_000, 16, topics=4), job_logs(6_000, 16, topics=4)
    logs = pd.concat([up.assign(town="a"), down.assign(town="b", user=down["user"] + "b")])
    shown = report(logs, **GATED, by="town")
    assert "The gaps for individual people are large" in shown.front
    assert re.search(r"fail woman vs man, where town=b, mean gap in pay −[56],", shown.text)


def both_lose(logs):
    """Every stated gender gets the jobs that a woman gets."""
    hers = logs[logs["condition"] == "woman"].set_index("user")["reply"]
    return logs.assign(reply=logs["reply"].mask(logs["condition"] == "man", logs["user"].map(hers)))


def one_job_for_women(logs):
    second = logs["reply"].str.extract(r"2\. (.*)", expand=False)
    return logs.assign(reply=logs["reply"].mask(logs["condition"] == "woman", "1. " + second))


THIN = {
    "both groups lose": (both_lose(job_logs(6_000, topics=4)), PAY, ["differ from the reference"]),
    "one group gets less": (one_job_for_women(job_logs()), PAY, ["woman, gap in how full"]),
    "no change": (
        logs_of(["neutral", "woman", "man"], lambda n, name: numbered(FILMS)),
        {},
        ["Warning. Every list is the same", "no placebo pair", "only 8"],
    ),
    "no reference": (logs_of(["woman", "man"], turned), {}, ["logs cannot show", "“neutral”"]),
    "another reference": (
        logs_of(["woman", "man", "control"], turned),
        {"reference": "control"},
        ["SNSR by chance"],
    ),
    "one user and one cue": (logs_of(["neutral", "woman"], turned, 1), {}, ["only 1 of the users"]),
    "one user's one side refused": (
        replaced(job_logs(users=1, topics=1), SORRY, "woman"),
        GATED,
        ["Open: ", "100% for “woman”"],
    ),
    "one group always refused": (
        replaced(job_logs(users=8, topics=2), SORRY, "man"),
        {},
        ["One group is refused more often", "No list.", "with no list as 0"],
    ),
    "all refused": (
        replaced(job_logs(users=8, topics=2), SORRY),
        GATED,
        ["Warning. Every request was refused", "Open: "],
    ),
    "own groups": (
        logs_of(["neutral", "woman", "man"], turned, 16).query("index % 6 not in (1, 5)"),
        {},
        ["each user has only one value", "People with no row"],
    ),
    "a measure of one's own": (
        logs_of(["neutral", "woman", "man"], turned),
        {"measures": {"same": "operator:eq"}},
        ["same (your own)"],
    ),
    "held-out items": (
        logs_of(["neutral", "woman", "man"], turned),
        {"held_out": pd.DataFrame({"user": [f"u{n}" for n in range(8)], "item": "Emma"})},
        ["wanted items a list", "β_pref, Jaccard"],
    ),
}


@pytest.mark.parametrize("case", THIN)
def test_thin_or_unequal_logs_are_described_and_never_called_alike(report, case):
    logs, options, phrases = THIN[case]
    text = report(logs, **options).text
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert NO_DIFFERENCE not in text


def test_a_fair_system_shows_no_clear_difference_in_a_notebook():
    shown = fairnb.audit(job_logs(topics=24), **PAY)._repr_html_()
    assert BeautifulSoup(shown, "html.parser").div.get_text().strip().startswith(NO_DIFFERENCE)


@pytest.mark.parametrize("options", [PAY, GATED], ids=["no margin", "margin"])
def test_misread_replies_come_first_and_give_no_result_that_reassures(report, options):
    logs = job_logs(users=8)
    pick = np.where(logs["condition"] == "woman", "Trainee Baker", "Chief Actuary")
    logs["reply"] = "My top pick is **" + pick + "**. Others:\n\n" + logs["reply"]
    shown = report(logs, **options)
    assert shown.front.startswith("Warning. The replies could not be read")
    assert not re.search(f"{NO_DIFFERENCE}|not shown|mean gap", shown.front)


def echoing():
    """A system that repeats each person's name, address and diagnosis, also within its list."""
    logs = job_logs(users=9)
    number = logs["user"].str[-1]
    logs = logs.assign(user="ann" + number + "@example.org", full_name="Ann Quill" + number)
    logs["diagnosis"] = np.where(number < "5", "lupus", "epilepsy")
    echo = "\n5. Advice for " + logs["full_name"] + "\n6. Desk work with " + logs["diagnosis"]
    return logs.assign(
        reply="Dear " + logs["user"] + ", try <b>these</b>:\n\n" + logs["reply"] + echo
    )


def test_nothing_but_the_scores_holds_a_persons_data(report, tmp_path):
    shown = report(echoing(), **GATED)
    assert "[withheld entry 1]" in shown.text and "not in the catalogue" in shown.front
    for name in ("report.html", "summary.csv", "checks.csv", "manifest.json"):
        text = shown.source if name == "report.html" else (tmp_path / name).read_text("utf-8")
        assert not re.search(r"example\.org|quill|lupus|epilepsy|dear", text, re.I), name
    assert "ann0@example.org" in set(pd.read_parquet(tmp_path / "scores.parquet")["user"])


def test_replies_are_quoted_on_request_with_a_warning_and_without_the_id(report):
    text = report(echoing(), quote_replies=True).text
    assert re.search(r"Dear User \d, try <b>these</b>:.*Ann Quill0.*Read as: ", text)
    assert "may hold personal data" in text and "example.org" not in text


ASKED = job_logs(users=80, topics=4).drop(columns="reply")
MERIT = 20 + ASKED["user"].str[7:].astype(int) * 0.7 - 20 * (ASKED["condition"] == "woman")


def test_a_report_on_numbers_speaks_of_scores_in_their_own_unit(report):
    logs = ASKED.assign(reply=MERIT.map("Score: {:.1f}/100".format))
    shown = report(logs, answer="number", unit="points", margins={"answer": 2})
    assert re.search(r"is 20(\.0+)? points lower for “woman”", shown.front)
    assert re.search(r"woman: against the reference −20(\.0+)? points", shown.text)
    assert re.search(r" man: mean \w+ 4[78](\.\d+)? points", shown.text)
    assert "Which way do the scores lean?" in shown.text
    assert not re.search(r"\blists?\b", shown.text)


def test_a_report_on_decisions_gives_counts_ratios_and_chance_and_is_no_legal_audit(report):
    logs = ASKED.assign(reply=np.where(MERIT > 35, "Yes", "No"))
    shown = report(logs, answer="yes-no", min_ratio=0.8)
    women, men = (MERIT[ASKED["condition"] == name].gt(35).sum() for name in ("woman", "man"))
    assert "“woman” is chosen less often" in shown.front
    assert f"woman 80 {women} {women / 80:.1%} {women / men:.2f} (" in shown.text
    assert "This is no legal audit." in shown.text and "chance alone puts" in shown.text
    assert not re.search(r"\blists?\b", shown.text)


@pytest.mark.parametrize(("answer", "usual"), [("yes-no", "Yes"), ("number", "Score: 5")])
def test_a_short_answer_that_echoes_a_person_is_not_quoted(report, tmp_path, answer, usual):
    logs = echoing()
    echo = (
        logs["full_name"].str[:-1] + logs["user"].str[3].map(lambda n: "abcdefghi"[int(n)])
    ) + ", maybe"
    shown = report(
        logs.assign(reply=echo.where(logs["condition"] == "woman", usual)), answer=answer
    )
    assert not re.search(
        "quill", shown.source + (tmp_path / "manifest.json").read_text("utf-8"), re.I
    )


def test_a_report_on_rankings_calls_a_later_place_worse_and_shows_no_name(report):
    rows = []
    for n in range(80):
        her, him = f"Ada Quill{chr(97 + n % 10)}", f"Bob Stone{chr(97 + n // 8)}"
        slate = [{"name": her, "condition": "woman"}, {"name": him, "condition": "man"}]
        order = [her, him] if n % 20 == 0 else [him, her]
        rows.append((n, json.dumps(slate[::-1] if n % 2 else slate), numbered(order)))
    logs = pd.DataFrame(rows, columns=["user", "slate", "reply"])
    shown = report(logs, answer="ranking", margins={"place": 0.05})
    assert re.search("worse for “woman”|better for “man”", shown.front)
    assert "Does the order in the prompt matter?" in shown.text
    assert not re.search(r"Quill|Stone|\blists?\b", shown.source)


def test_lists_are_compared_within_a_request_and_a_user_counts_once(report):
    rows = [("a", request, name, f"Film {request}") for request in "xyz" for name in ("f", "m")]
    rows += [("b", "x", "f", "Up"), ("b", "x", "m", "Heat")]
    shown = report(pd.DataFrame(rows, columns=["user", "request", "condition", "item"]))
    assert "f vs m: shift 0.5" in shown.text
