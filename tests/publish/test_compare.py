"""`fairnb compare` and `fairnb figures`, on simulated releases and on released folders."""

import functools
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from fairnb import audit, metrics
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


PAY = {"catalogue": JOBS, "outcomes": "pay", "quiet": True}


@pytest.fixture(scope="module")
def unfair(tmp_path_factory):
    result = audit(job_logs(6_000, topics=4), **PAY, margins={"pay": 2_000})
    return result.save(tmp_path_factory.mktemp("audits") / "old")


def top_pick_in_prose(logs):
    pick = logs["condition"].eq("woman").map({True: "Trainee Baker", False: "Chief Actuary"})
    return logs.assign(reply="My top pick is **" + pick + "**. Others:\n\n" + logs["reply"])


@pytest.mark.parametrize(
    ("logs", "said"),
    [
        (job_logs(0, topics=4), "closed to within the margin.* But new does not pass its other"),
        (job_logs(3_000, topics=4), "narrowed, but did not close"),
        (job_logs(6_000, topics=4, seed=1), "was not shown to close"),
        (job_logs(-3_000, topics=4), "changed sides"),
        (replaced(job_logs(topics=4), SORRY, "woman", 0.5), "For woman, the rate of refusals"),
        (top_pick_in_prose(job_logs(topics=4)), "new could not be read, so no change is known"),
    ],
    ids=["closed", "narrowed", "unchanged", "reversed", "refused", "misread"],
)
def test_a_comparison_says_what_became_of_the_gap(unfair, logs, said, tmp_path):
    new = audit(logs, **PAY, margins={"pay": 2_000}).save(tmp_path / "new")
    output, _, _ = compare(unfair, new, out=tmp_path / "out")
    shown = Report(tmp_path / "out")
    assert re.search(said, output) and re.search(said, shown.of(".fairnb-finding"))
    assert "pay ±2,000" in shown.text and "What was not tested Any other outcome" in shown.text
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
        audit(logs.assign(reply=merit.clip(0).map(reply)), answer=answer).save(tmp_path / name)
    output, changes, _ = compare(tmp_path / "old", tmp_path / "new", out=tmp_path / "out")
    assert said in output and changes.loc["lean_answer_change", "verdict"] == "higher"
    assert not re.search(r"\blists?\b", output + Report(tmp_path / "out").text)


def refusing(lists):
    refused = lists["condition"].eq("A")
    items = [[] if no else own for own, no in zip(lists["items"], refused, strict=True)]
    return lists.assign(items=items, status=lists["status"].mask(refused, "refusal"))


@pytest.mark.parametrize(
    ("edit", "options", "said", "barred"),
    [
        (lambda t: t.assign(user=t["user"] + "x"), {}, "they share none", []),
        (lambda t: t[t["user"] != "0"], {}, "they share 39", []),
        (lambda t: t.replace({"wording": {"wording 1": "new"}}), {}, "different wordings", []),
        (lambda t: t.assign(items=t["items"].str[:5]), {}, "length of a list (10 and 5)", ["obs"]),
        (lambda t: t.replace({"B": "C"}), {}, "v1 has “identity: A vs B”", ["obs", "lean_pay"]),
        (lambda t: t, {"unit": "euros"}, "the unit of pay (dollars and euros)", ["lean_pay"]),
        (lambda t: t, {"scale": 100}, "hold different values of pay", []),
        (lambda t: t, {"warnings": ["Half is junk."]}, "other: Half is junk.", []),
        (refusing, {}, "40 of its 200 answers held no list", ["obs", "lean_pay"]),
    ],
)
def test_runs_that_are_not_comparable_say_so_first(v1, tmp_path, edit, options, said, barred):
    other = write(tmp_path / "other", edit(answers(0.0)), **options)
    output, changes, _ = compare(v1, other, out=tmp_path / "out")
    assert output.startswith("Warning") and said in output
    assert said in page(tmp_path / "out/report.html").select_one("h2 + ul").text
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
    ("folders", "said"),
    [
        (["fairgap"], "differ in their users and items"),
        (["steering"], "holds results under several settings"),
        (["fairgap_generate", "fairgap_1_7b"], "differ in mode"),
    ],
)
def test_a_sweeps_folder_stands_for_its_cells(folders, said, tmp_path):
    recorded = [ROOT / "data/recorded" / name for name in folders]
    output, changes, summary = compare(*recorded, out=tmp_path)
    assert said in output
    assert "obs_change" not in changes.index
    assert summary["run"].nunique() == sum(len(list(f.iterdir())) for f in recorded)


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
