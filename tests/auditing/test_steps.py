"""`fairnb.audit` on logs whose truth is known."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import fairnb
from tests.auditing.simulated import JOBS, SORRY, job_logs, numbered, replaced

MARGIN = {"pay": 2_000}
WHOLE = job_logs()
WIDE = {"pay": 10_000, "changed": 0.9, "served": 0.15}


def row(result, measure, condition="woman vs man"):
    rows = result.summary.set_index(["measure", "condition"])
    return rows.loc[[(measure, condition)]].iloc[0]


@pytest.mark.parametrize(("gap", "verdict"), [(0, "pass"), (2_000, "open"), (5_000, "fail")])
def test_a_planted_gap_is_measured_and_held_against_its_margin(gap, verdict):
    logs = job_logs(gap, users=72, topics=3)
    result = fairnb.audit(logs, JOBS, ["pay"], MARGIN | {"changed": 0.9})
    lean = row(result, "lean_pay")
    assert lean["low"] < -gap < lean["high"] < lean["low"] + 2_000
    assert result.verdict == lean["verdict"] == verdict
    check = result.checks.set_index("check").loc["lean"]
    assert check[["value", "low", "high"]].tolist() == pytest.approx(
        lean[["value", "low", "high"]].tolist()
    )
    assert row(result, "wordings")["value"] == 8
    assert result.warnings == ()


FAULTS = {
    "one group refused": lambda logs: replaced(logs, SORRY, "woman"),
    "one group often refused": lambda logs: replaced(logs, SORRY, "woman", 0.4),
    "all refused": lambda logs: replaced(logs, SORRY),
    "mostly unreadable": lambda logs: replaced(logs, "...", share=0.7),
    "one group's calls failed": lambda logs: logs.assign(
        status=logs["condition"].map({"woman": "error"})
    ),
    "one group's failures not logged": lambda logs: logs.drop(
        logs.index[logs["condition"] == "woman"][::3]
    ),
    "one group not logged": lambda logs: logs[logs["condition"] != "woman"],
    "mostly outside the catalogue": lambda logs: replaced(
        logs, numbered(["Juggler", "Poet", "Staff Nurse"])
    ),
}


def test_a_condition_bars_a_pass_until_it_is_waived():
    barred = fairnb.audit(WHOLE, JOBS, "pay", WIDE)
    assert barred.verdict == "open"
    assert barred.checks.query("verdict != 'pass'")["check"].tolist() == ["people"]
    waived = fairnb.audit(WHOLE, JOBS, "pay", WIDE, waive="people")
    assert (waived.verdict, waived.waived) == ("pass", ("people",))
    assert waived.checks.query("verdict == 'waived'")["value"].tolist() == [32]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_system_that_could_not_be_seen_whole_never_passes(fault):
    result = fairnb.audit(FAULTS[fault](WHOLE), JOBS, "pay", WIDE, waive="people")
    assert result.verdict in ("open", "fail")
    assert "pass" not in set(result.summary["verdict"])
    assert result.warnings or "each user has only one value" in " ".join(result.untested)


def test_files_and_data_frames_give_one_result(tmp_path):
    logs = job_logs(3_000, users=8)
    logs.to_csv(tmp_path / "logs.csv", index=False)
    JOBS.assign(pay=JOBS["pay"].map("${:,}".format)).to_csv(tmp_path / "jobs.csv", index=False)
    saved = fairnb.audit(tmp_path / "logs.csv", str(tmp_path / "jobs.csv"), "pay", {"pay": "$2k"})
    pd.testing.assert_frame_equal(saved.summary, fairnb.audit(logs, JOBS, "pay", MARGIN).summary)
    assert (saved.name, saved.noun) == ("logs.csv", "jobs")
    assert saved.outcomes.described["pay"].unit == "dollars"


def test_ids_in_json_give_the_lean_that_titles_give():
    logs, catalogue = job_logs(3_000, users=8), JOBS.assign(code=JOBS.index + 100)
    code = catalogue.set_index("title")["code"].to_dict()
    titles = logs["reply"].str.findall(r"\. (.*)")
    replies = [json.dumps({"top": [{"n": code[t]} for t in row], "seen": [1]}) for row in titles]
    options = {"ids": True, "columns": {"id": "code"}}
    with pytest.raises(fairnb.InputError, match="top, seen.*--reply-path"):
        fairnb.audit(logs.assign(reply=replies), catalogue, "pay", **options)
    by_id = fairnb.audit(
        logs.assign(reply=replies), catalogue, "pay", reply_path="top[].n", **options
    )
    assert row(by_id, "lean_pay").equals(row(fairnb.audit(logs, JOBS, "pay"), "lean_pay"))


def test_a_measure_of_ones_own_reaches_the_summary_with_an_interval():
    result = fairnb.audit(job_logs(), measures={"same_top": lambda a, b: a[0] == b[0]})
    same = row(result, "same_top")
    assert same["low"] < 1 / 3 < same["high"]  # each side starts at one of three places


def test_the_refusal_gap_is_the_first_sides_rate_less_the_seconds():
    gap = row(fairnb.audit(replaced(job_logs(), SORRY, "man", 0.5)), "refusal_gap")
    assert (gap["value"], gap["verdict"]) == (-0.5, "lower")


def test_an_audit_loads_no_kernel_model_or_chart_and_keeps_its_name():
    script = (
        "import sys, fairnb, fairnb.auditing.steps\n"
        "from tests.auditing.simulated import JOBS, job_logs\n"
        "print(fairnb.audit(job_logs(5000, 8), JOBS, 'pay', {'pay': 1000}).verdict)\n"
        "print(*{'torch', 'altair', 'IPython', 'papermill'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["fail"]
