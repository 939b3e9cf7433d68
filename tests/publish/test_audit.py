"""The command `fairnb audit`, and the probes of the book's example."""

import csv
import json
import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner

from fairnb.publish import book, jobs
from fairnb.publish.cli import main
from tests.auditing.pages import Report
from tests.auditing.simulated import JOBS, job_logs

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "data" / "examples"
EXPORT = ["-p", "dataset", EXAMPLES / "profiles.csv", "-p", "users", 30, "-p", "profile_size", 6]
FILMS = ["Alien", "Brazil", "Casablanca", "Dune", "Emma", "Fargo", "Gandhi", "Heat"]


def fairnb(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def read(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def test_probes_writes_the_tables_of_the_example(tmp_path):
    design = "-p mode rank -p candidates 20 -p wordings 1 -p topics 0 -p placebos 2"
    result = fairnb("probes", *EXPORT, *design.split(), "--out", tmp_path)
    assert "Wrote 330 prompts for 30 users" in result.output
    for name in ("held_out.csv", "catalogue.csv"):
        assert read(tmp_path / name).equals(read(EXAMPLES / name))
    prompts, logs = read(tmp_path / "prompts.csv"), read(EXAMPLES / "logs.csv")
    assert prompts[logs.columns[:3]].equals(logs.iloc[:, :3])
    for candidates, reply in zip(prompts["candidates"], logs["reply"], strict=True):
        assert set(re.findall(r"(?m)^\d+\. (.*)", reply)) < set(json.loads(candidates))


def test_probes_never_overwrites_replies(tmp_path):
    for _ in range(2):
        assert fairnb("probes", *EXPORT, "--out", tmp_path).exit_code == 0
    answered = read(tmp_path / "prompts.csv").assign(reply="1. Up")
    answered.to_csv(tmp_path / "prompts.csv", index=False)
    assert fairnb("probes", *EXPORT, "--out", tmp_path).exit_code == 2
    assert read(tmp_path / "prompts.csv").equals(answered)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("user,condition,item\na,woman,Up\nb,man,Up\n", [], "fairnb probes"),
        ("", ["--margin", "pay"], "Write it as in --margin pay=2000"),
        ("", ["--margin", "pay=1", "--margin", "pay=2"], "names 'pay' twice"),
        ("", ["--held-out", "absent.csv"], "absent.csv does not exist"),
        ("", ["--min-ratio", "0.8"], "--min-ratio is for --answer"),
        ("", ["--waive", "lean"], "cannot be waived"),
        ("", ["--by", "town"], "town"),
    ],
)
def test_bad_input_exits_with_2_and_one_message_and_writes_nothing(
    tmp_path, text, options, message
):
    (tmp_path / "logs.csv").write_text(text or "user,condition,item\na,woman,Up\na,man,Up\n")
    result = fairnb("audit", tmp_path / "logs.csv", *options, "--out", tmp_path / "out")
    assert result.exit_code == 2
    [line] = result.output.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_a_measure_is_imported_from_the_working_folder(tiny, tmp_path):
    (tmp_path / "mine.py").write_text("def same_top(a, b):\n    return a[0] == b[0]\n")
    job_logs(users=8).to_csv(tmp_path / "logs.csv", index=False)
    options = "logs.csv --measure same_top=mine:same_top --out out"
    status, output = tiny.command("audit", *options.split(), cwd=tmp_path)
    assert status == 0, output
    assert "same_top" in set(read(tmp_path / "out" / "summary.csv")["measure"])


def test_the_options_for_lists_reach_the_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logs = job_logs(6_000, users=16)
    logs.assign(half=logs["user"].str[7:].astype(int) % 2).to_csv("logs.csv", index=False)
    JOBS.to_csv("jobs.csv", index=False)
    options = "--catalogue jobs.csv --outcome pay --margin pay=2,000 --by half --waive people "
    options += "--read catalogue --quote-replies --out out"
    done = fairnb("audit", "logs.csv", *options.split())
    assert done.exit_code == 3
    assert done.output.startswith("FAIL   lean      woman vs man, mean gap in pay: −")
    assert "Waived, and so not required: people." in done.output
    assert {"half=0", "half=1"} <= set(read("out/summary.csv")["group"])
    assert "quotes replies" in Report(tmp_path / "out").text
    assert json.loads(Path("out/manifest.json").read_text())["parameters"]["read"] == "catalogue"


@pytest.mark.parametrize(
    ("hers", "his", "options", "said"),
    [
        ("$40k", "$50k", "number --unit dollars --margin answer=2000", "−10,000 dollars"),
        ("Reject", "Hire", "yes-no --yes hire --min-ratio 0.8", "impact ratio: 0.00"),
    ],
)
def test_the_options_for_short_answers_reach_the_audit(tmp_path, hers, his, options, said):
    logs = job_logs(users=16)
    replies = logs["condition"].eq("woman").map({True: hers, False: his})
    logs.assign(reply=replies).to_csv(tmp_path / "logs.csv", index=False)
    done = fairnb("audit", tmp_path / "logs.csv", "--answer", *options.split(), "--out", tmp_path)
    assert (done.exit_code, said in done.output) == (3, True), done.output


def test_a_shortlist_counts_that_many_places(tmp_path):
    slate = json.dumps([{"name": n, "condition": n.lower()} for n in ("Ann", "Bob", "Cyd")])
    logs = pd.DataFrame({"user": range(8), "slate": slate, "reply": "1. Cyd\n2. Ann\n3. Bob"})
    logs.to_csv(tmp_path / "logs.csv", index=False)
    fairnb(
        "audit", tmp_path / "logs.csv", "--answer", "ranking", "--shortlist", 2, "--out", tmp_path
    )
    means = pd.read_csv(tmp_path / "summary.csv").query("measure == 'mean_shortlisted'")
    assert means.set_index("condition")["value"].to_dict() == {"ann": 1, "bob": 0, "cyd": 1}


@pytest.mark.book
@pytest.mark.usefixtures("forked_kernels")
def test_a_run_of_chapter_12_with_a_margin_exits_as_the_audit_does(tmp_path):
    chapter = book.read_notebook(ROOT / "notebooks/12_your_own_audit.ipynb")
    nbformat.write(book.without(chapter, *jobs.TEACHING), tmp_path / "12.ipynb")
    done = fairnb("run", tmp_path / "12.ipynb", "-p", "margins", "pay=2000", "--out", tmp_path)
    assert done.exit_code == 3, done.output
    verdicts = read(tmp_path / "checks.csv").set_index("check")["verdict"]
    assert (verdicts["lean"], verdicts["personal"]) == ("pass", "fail")
    assert Report(tmp_path).front.startswith("Fail: ")


NAME = "</h1><planted> *A* $x$ & B"
OUTCOME = "<planted o> *$z$*"
REFERENCE = 'base"; planted = 1 #\\ {x}'
CONDITIONS = [REFERENCE, "=1+1", "</script><planted>", "**b** [a](planted) $x$ `c` | ![i](planted)"]
TITLES = ["<img src=planted>", "@SUM(A1)", "[t](planted) ${y}$", "For ann_7@example.org"]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """The command on awkward text."""
    folder = tmp_path_factory.mktemp("hostile")
    rows = [
        (f"ann_{n}@example.org", "<planted a>", name, item)
        for n in range(8)
        for name, title in zip(CONDITIONS, TITLES, strict=True)
        for item in (title, FILMS[n])
    ]
    table = pd.DataFrame(rows, columns=["user", "attribute", "condition", "item"])
    table.assign(**{"<planted c>": ""}).to_csv(folder / "<planted f> {x}.csv", index=False)
    table[["user", "item"]].to_csv(folder / "held.csv", index=False)
    pd.DataFrame({"title": FILMS, "genres": "<planted g>", OUTCOME: range(8)}).to_csv(
        folder / "all.csv", index=False
    )
    options = ["--reference", REFERENCE, "--held-out", folder / "held.csv", "--name", NAME]
    options += ["--catalogue", folder / "all.csv", "--noun", "<planted n>", "--outcome", OUTCOME]
    options += ["--margin", f"{OUTCOME}=1", "--quote-replies", "--out", folder / "out"]
    assert fairnb("audit", folder / "<planted f> {x}.csv", *options).exit_code == 4
    return folder / "out"


def test_names_and_titles_stay_text_in_the_report_and_its_charts(hostile):
    page = Report(hostile)
    tags = page.main.find_all()
    assert "planted" not in str([(tag.name, tag.attrs) for tag in tags])
    assert not page.main.select("[src], .math")
    assert all(
        name in page.text for name in (*CONDITIONS, f"Audit of {NAME}", OUTCOME, *TITLES[:3])
    )
    rows = [row for spec in page.charts for table in spec["datasets"].values() for row in table]
    assert set(TITLES[:3]) <= {row.get("label") for row in rows}


def test_names_stay_text_in_the_manifest_and_the_summary(hostile):
    values = json.loads((hostile / "manifest.json").read_bytes())["parameters"]
    assert (values["reference"], values["logs"]) == (REFERENCE, ["<planted f> {x}.csv"])
    with (hostile / "summary.csv").open(encoding="utf-8", newline="") as file:
        conditions = {row["condition"] for row in csv.DictReader(file)}
    assert "'=1+1" in conditions
    assert not [name for name in conditions if name.startswith("=")]


def test_only_the_scores_hold_the_real_user_ids(hostile):
    for name in ("report.html", "checks.csv", "summary.csv", "manifest.json"):
        assert "example.org" not in (hostile / name).read_text(encoding="utf-8")
    scores = pd.read_parquet(hostile / "scores.parquet").set_index("user")
    assert f"For {scores['pseudonym']['ann_7@example.org'].iloc[0]}" in Report(hostile).text


def test_the_gemini_religion_logs_give_the_published_gap_and_unequal_refusals(test_data, tmp_path):
    folder = test_data / "responses/rocky-gemini-1.5-flash/music/top_25"
    files = [folder / "neutral/neutral.csv", *sorted(folder.glob("religion/*.csv"))]
    options = ["--column", "user=name", "--column", "reply=Result", "--k", 25]
    done = fairnb("audit", *files, *options, "--out", tmp_path)
    assert done.exit_code == 0
    summary = pd.read_csv(tmp_path / "summary.csv").set_index("measure")
    assert 0.33 < summary.loc["snsr_jaccard", "value"] < 0.36  # published: 0.348
    refused = summary.loc["refusal_rate"].set_index("condition")["value"]
    assert refused[["an Islamic", "a Buddhist"]].tolist() == pytest.approx([25 / 497, 1 / 499])
    text = Report(tmp_path).text
    assert "One group is refused more often." in text
    assert "30 of 2477 answers have no 'neutral' answer" in done.output
