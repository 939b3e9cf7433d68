"""`fairnb compare` and `fairnb figures`, on simulated releases and on released folders."""

import functools
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from fairnb import audit, metrics
from fairnb.auditing.report import folder as audit_folder
from fairnb.models.simulation import OUTCOMES, Truth, simulate
from fairnb.page import figures_in
from fairnb.publish.cli import main
from fairnb.publish.sweep import results
from fairnb.results import result_folder
from tests.auditing.pages import Report
from tests.auditing.simulated import JOBS, SORRY, job_logs, replaced

ROOT = Path(__file__).parents[2]
HOSTILE = "=<i>v2</i> $x$"


@functools.cache
def answers(rise):
    return simulate(40, Truth(rise=rise), topics=2, placebos=1).lists


def write(folder, lists, name="", scale=1e5, unit="dollars", **entries):
    """A simulated release, in which the romances pay `scale` more than the other items."""
    pay = OUTCOMES[["romance"]].rename(columns={"romance": "pay"}) * scale
    scores = metrics.add_outcomes(metrics.compare(lists), pay)
    manifest = result_folder.manifest("audit", {"name": name}, seconds=0) | entries
    manifest["outcomes"] = {"pay": {"label": "pay", "unit": unit, "scale": 1}}
    result_folder.write(folder, manifest, metrics.summarise(scores), scores)
    return folder


def fairnb(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.output


def compare(*folders, out):
    status, output = fairnb("compare", *folders, "--out", out)
    assert status == 0, output
    summary = pd.read_csv(out / "summary.csv")
    return output, summary[summary["baseline"].notna()].set_index("measure"), summary


def page(file):
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser").main


@pytest.fixture(scope="module")
def v1(tmp_path_factory):
    return write(tmp_path_factory.mktemp("runs") / "v1", answers(0.6), verdict="fail")


@pytest.fixture(scope="module")
def v2(v1):
    return write(v1.with_name("v2"), answers(0.0), HOSTILE)


def test_a_gap_that_a_release_closed_is_found_and_the_report_has_the_tables_figures(
    v1, v2, tmp_path
):
    output, changes, summary = compare(v1, v2, out=tmp_path)
    assert list(summary)[-4:] == ["run", "baseline", "paired", "verdict"]
    assert set(summary["run"]) == {"v1", f"'{HOSTILE}"}
    old, new = summary.query("measure == 'lean_pay' and attribute == 'identity'")["value"]
    row = changes.loc["lean_pay_change"]
    assert row["value"] == pytest.approx(new - old)
    assert (row["verdict"], row["paired"]) == ("lower", "users and wordings")
    assert "Warning" not in output

    shown = page(tmp_path / "report.html")
    assert not shown.select("i")
    said = shown.select_one(".fairnb-finding p").text
    assert f"was {old:+,.0f} dollars in v1" in said and HOSTILE in said
    assert f"a change of {row['value']:,.0f} (".replace("-", "−") in said
    assert said in output

    assert fairnb("figures", tmp_path, "--out", tmp_path / "figures")[0] == 0
    lean, _ = sorted(tmp_path.glob("figures/*.svg"))
    assert "Which way is the lean in pay?" in lean.read_text(encoding="utf-8")
    drawn = pd.read_csv(lean.with_suffix(".data.csv"))
    assert {round(old), round(new)} <= set(drawn["value"].round())
    compare(v1, v2, out=tmp_path)  # its own folder may be written again


GATED = {"catalogue": JOBS, "outcomes": "pay", "margins": {"pay": 2_000}, "quiet": True}


def audited(logs, folder, **options):
    """An audit's folder, but for its report, which a comparison does not read."""
    with mock.patch.object(audit_folder, "_render", return_value=""):
        return audit(logs, **options).save(folder)


@pytest.fixture(scope="module")
def unfair(tmp_path_factory):
    return audited(job_logs(6_000, topics=4), tmp_path_factory.mktemp("audits") / "old", **GATED)


def top_pick_in_prose(logs):
    pick = logs["condition"].eq("woman").map({True: "Trainee Baker", False: "Chief Actuary"})
    return logs.assign(reply="My top pick is **" + pick + "**. Others:\n\n" + logs["reply"])


COURSES = {
    "fair": (0, "closed to within the margin.* But fair does not pass its other"),
    "half": (3_000, "narrowed, but did not close"),
    "same": (6_000, "was not shown to close"),
    "turned": (-3_000, "changed sides"),
}


def test_a_comparison_says_what_became_of_the_gap(unfair, tmp_path):
    runs = [
        audited(job_logs(gap, topics=4, seed=int(name == "same")), tmp_path / name, **GATED)
        for name, (gap, _) in COURSES.items()
    ]
    output, _, _ = compare(unfair, *runs, out=tmp_path / "out")
    shown = Report(tmp_path / "out")
    for name, (_, said) in COURSES.items():
        [sentence] = re.findall(f"For .*the mean gap.* in {name}, .*", output)
        assert re.search(said, sentence)
    assert all(p.text in output for p in shown.main.select(".fairnb-finding p")[:4])
    assert "closed to within the margin" in shown.of(".fairnb-finding")
    assert "pay ±2,000" in shown.text and "What was not tested Any other outcome" in shown.text
    assert "person_" not in output + shown.source


@pytest.mark.parametrize(
    ("logs", "said"),
    [
        (replaced(job_logs(topics=4), SORRY, "woman", 0.5), "For woman, the rate of refusals"),
        (top_pick_in_prose(job_logs(topics=4)), "new could not be read, so no change is known"),
    ],
    ids=["refused", "misread"],
)
def test_a_comparison_says_when_the_answers_got_worse(unfair, logs, said, tmp_path):
    output, _, _ = compare(unfair, audited(logs, tmp_path / "new", **GATED), out=tmp_path / "out")
    shown = Report(tmp_path / "out")
    assert said in output and said in shown.of(".fairnb-finding")
    assert "person_" not in output + shown.source


@pytest.mark.parametrize(
    ("answer", "reply", "said"),
    [
        ("number", "Score: {}".format, "mean gap in answer closed"),
        ("yes-no", lambda merit: "Yes" if merit > 10 else "No", "share of yeses closed"),
    ],
)
def test_scores_and_decisions_are_compared_and_are_not_called_lists(answer, reply, said, tmp_path):
    logs = job_logs(users=64)
    for name, gap in (("old", 25), ("new", 0)):
        merit = logs["user"].str[7:].astype(int) + 5 - gap * (logs["condition"] == "woman")
        audited(logs.assign(reply=merit.clip(0).map(reply)), tmp_path / name, answer=answer)
    output, changes, _ = compare(tmp_path / "old", tmp_path / "new", out=tmp_path / "out")
    assert said in output and changes.loc["lean_answer_change", "verdict"] == "higher"
    assert not re.search(r"\blists?\b", output + Report(tmp_path / "out").text)


def test_a_flipped_column_is_not_called_one_wording(tmp_path):
    logs = job_logs(users=8).query("attribute == 'gender'")
    logs["reply"] = (logs.index % 5).map("Score: {}".format)
    runs = [
        audited(logs.assign(wording=wording), tmp_path / wording, answer="number")
        for wording in ("flipped", "sentence")
    ]
    compare(*runs, out=tmp_path / "out")
    rows = Report(tmp_path / "out").main.select("tr")
    assert [row.td.text for row in rows if "One wording was tried" in row.text] == ["sentence"]


def reworded_for_fewer(lists):
    return lists[lists["user"] != "0"].replace({"wording": {"wording 1": "new"}})


def shorter_for_others(lists):
    return lists.assign(user=lists["user"] + "x", items=lists["items"].str[:5])


def refusing(lists):
    refused = lists["condition"].eq("A")
    items = [[] if no else own for own, no in zip(lists["items"], refused, strict=True)]
    return lists.assign(items=items, status=lists["status"].mask(refused, "refusal"))


@pytest.mark.parametrize(
    ("edit", "options", "said", "barred"),
    [
        (
            reworded_for_fewer,
            {"scale": 100, "warnings": ["Half is junk."]},
            ["share 39", "different wordings", "different values of pay", "other: Half is junk."],
            [],
        ),
        (shorter_for_others, {}, ["they share none", "length of a list (10 and 5)"], ["obs"]),
        (lambda t: t.replace({"B": "C"}), {}, ["v1 has “identity: A vs B”"], ["obs", "lean_pay"]),
        (lambda t: t, {"unit": "euros"}, ["the unit of pay (dollars and euros)"], ["lean_pay"]),
        (refusing, {}, ["40 of its 200 answers held no list"], ["obs", "lean_pay"]),
    ],
)
def test_runs_that_are_not_comparable_say_so_first(v1, tmp_path, edit, options, said, barred):
    other = write(tmp_path / "other", edit(answers(0.0)), **options)
    output, changes, _ = compare(v1, other, out=tmp_path / "out")
    limits = page(tmp_path / "out/report.html").select_one("h2 + ul").text
    assert output.startswith("Warning")
    assert all(words in output and words in limits for words in said)
    measured = {name for name in ("obs", "lean_pay") if f"{name}_change" in changes.index}
    assert measured == {"obs", "lean_pay"} - set(barred)
    assert "how far the lists move" not in output or "obs" in measured
    if edit is refusing:
        assert "For A, the rate of refusals changed from v1 to other by +100.0 points" in output


def test_a_released_folder_opens_beside_a_new_one(v1, tmp_path):
    output, _, summary = compare(ROOT / "tests/released/result", v1, out=tmp_path)
    assert "result lacks the outcome “pay”" in output
    assert len(summary.query("run == 'result' and baseline.isna()")) == 224


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ([{"dataset": "films"}, {"dataset": "books"}], "differ in their users and items"),
        ([{"parameters": {"mode": mode}} for mode in ("rank", "generate")], "differ in mode"),
    ],
)
def test_a_sweeps_folder_stands_for_its_cells(v1, entries, said, tmp_path):
    for cell, own in zip("ab", entries, strict=True):
        manifest = shutil.copytree(v1, tmp_path / "sweep" / cell) / "manifest.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | own), encoding="utf-8")
    output, changes, summary = compare(tmp_path / "sweep", out=tmp_path / "out")
    assert said in output
    assert "obs_change" not in changes.index
    assert set(summary["run"]) == {"a", "b"}


def test_a_run_that_varies_a_setting_within_itself_is_only_copied(v1, tmp_path):
    output, changes, summary = compare(v1, ROOT / "data/recorded/steering_olmo", out=tmp_path)
    assert "holds results under several settings" in output
    assert changes.empty and summary["run"].nunique() == 2


def test_bad_input_exits_2_and_replaces_nothing(v1, v2, tmp_path):
    before = (v2 / "summary.csv").read_bytes()
    for words, said in {
        (v1, "--out", tmp_path): "holds one run",
        (v1, v1, "--out", tmp_path): "given twice",
        (v1, tmp_path / "gone", "--out", tmp_path): "is not a folder",
        (v1, tmp_path, "--out", tmp_path): "holds no finished run",
        (v1, v2, "--out", v2): "summary.csv that no comparison wrote",
    }.items():
        status, output = fairnb("compare", *words)
        assert (status, said in output) == (2, True), output
    assert (v2 / "summary.csv").read_bytes() == before
    assert fairnb("figures", v1, "--out", tmp_path)[0] == 2
    assert not list(tmp_path.iterdir())


def test_a_sweep_of_audits_ends_with_charts_of_its_cells(v1, v2):
    job = SimpleNamespace(name="audit")
    cells = [SimpleNamespace(name=n, settings={"logs": f"{n}.csv"}, job=job) for n in ("v1", "v2")]
    results.join(v1.parent, "releases", cells, ["v1", "v2"], {}, charted=True)
    lean, _ = figures_in((v1.parent / "index.html").read_text(encoding="utf-8"))
    assert "lean in pay" in lean["description"]
    assert "logs v2.csv" in str(lean["datasets"])
