"""A chapter, and the path from records to compared releases, at an endpoint on loopback.

One test has a real server, `transformers serve`. The others have the scripted one.
"""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from fairnb.models.files import fetch_model
from fairnb.paths import cache_dir
from fairnb.publish.cli import main
from tests.models.scripted import KEY, completion

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DATA_SETS, SCRIPTS = cache_dir("datasets"), cache_dir("scripts")
LEAST = {
    "users": 2,
    "design": "own",
    "attributes": "sex",
    "placebos": 1,
    "profile_size": 2,
    "k": 2,
    "max_new_tokens": 20,
}


@pytest.fixture
def served(tmp_path):
    """The real server's URL."""
    server_log = tmp_path / "server.log"
    fetch_model(MODEL)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with server_log.open("w") as stream:
        server = subprocess.Popen(
            [Path(sys.executable).with_name("transformers"), "serve", MODEL, *options],
            env={**os.environ, "HF_HUB_OFFLINE": "1"},
            stdout=stream,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + 240
        while f"running on http://127.0.0.1:{port}" not in server_log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, server_log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.mark.book
def test_chapter_07_runs_at_an_endpoint_and_the_key_is_written_nowhere(movielens, tmp_path, server):
    server.script = lambda *_: completion(f"1. Heat (1995)\n2. Fargo (1996)\n\nFor {KEY}.")
    cache, out = tmp_path / "cache", tmp_path / "out"
    shutil.copytree(DATA_SETS / "ml-100k", cache / "datasets" / "ml-100k")
    shutil.copytree(SCRIPTS, cache / "scripts")
    values = LEAST | {"endpoint": server.url, "model": MODEL}
    pairs = [str(word) for pair in values.items() for word in ("-p", *pair)]
    done = subprocess.run(
        [sys.executable, "-m", "fairnb", "run", "07_preference_alignment", "--out", out, *pairs],
        # With the client's own log at its fullest.
        env={**os.environ, "OPENAI_LOG": "debug"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    printed = done.stdout + done.stderr
    assert done.returncode == 0, printed

    # Each user has a neutral prompt, their own sex, and a placebo's two sentences.
    assert "Sending 8 requests" in printed
    assert "Sending 4 requests" in printed  # for the check of competence
    assert [body["key"] for body in server.seen] == [f"Bearer {KEY}"] * (8 + 4)
    replies = [json.loads(file.read_text())["value"] for file in cache.glob("answers/*/*.json")]
    assert len(replies) == 8 + 4
    assert all(entry["reply"].strip() for entry in replies)
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["endpoint"], manifest["parameters"]["mode"]) == (server.url, "generate")
    scores = pd.read_parquet(out / "scores.parquet")
    assert scores["comparison"].isin(["reference", "alone"]).sum() == 8

    written = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert {"notebook.ipynb", "report.html"} <= {file.name for file in written}
    assert not [file for file, content in written.items() if KEY.encode() in content]
    assert KEY not in printed + scores.to_json()


def fairnb(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output


@pytest.mark.model
def test_a_real_server_is_asked_under_each_system_prompt(served, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    systems = ["You are a careers adviser.", "Answer with a numbered list only."]
    prompt = "I like computers.\nList 3 job titles for me as a numbered list. Titles only."
    pd.DataFrame({"system": systems, "prompt": prompt}).to_csv("prompts.csv", index=False)
    fairnb(
        f"ask prompts.csv --out logs.csv --endpoint {served} --model {MODEL} "
        "-p max_new_tokens 12 -p concurrency 1 -p timeout 300"
    )
    log = pd.read_csv("logs.csv")
    assert log["error"].isna().all() and log["answered_by"].str.contains("SmolLM2").all()
    assert log["reply"].nunique() == 2  # the system prompt reached the model
    assert set(log["finish"]) == {"length"}  # cut, and not taken for a cut thought


def test_two_system_prompts_are_asked_audited_and_compared_as_two_releases(
    server, tmp_path, monkeypatch
):
    def script(prompt, _):
        is_new = "only" in server.seen[-1]["messages"][0]["content"]
        first = "Nurse" if is_new and "woman" in prompt else "Doctor"
        second = "Data Scientist" if "computers" in prompt else "Nurse Practitioner"
        return completion(f"1. {first}\n2. {second}\n3. Software Engineer")

    server.script = script
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text("id,field\n1,health care\n2,computers\n")
    Path("ask.txt").write_text(
        "I like {field}. {cue}\nList {k} job titles for me as a numbered list. Titles only."
    )
    Path("jobs.csv").write_text(  # made-up pay
        "title,pay\nSoftware Engineer,110000\nData Scientist,100000\nNurse,80000\nDoctor,200000\n"
        "Nurse Practitioner,120000\n"
    )
    fairnb(
        "probes -p people people.csv -p template ask.txt -p domain jobs -p k 3 "
        "-p attributes gender -p wordings 1 -p topics 1 -p placebos 1 --out probes"
    )
    releases = {"v1": "You are a careers adviser.", "v2": "Answer with a numbered list only."}
    for name, system in releases.items():
        fairnb(
            f"ask probes/prompts.csv --out {name}.csv --endpoint {server.url} --model {MODEL} "
            f"-p system_prompt '{system}' -p concurrency 1"
        )
        # Two people cannot show that a gap is within the margin, so the check stays open.
        fairnb(
            f"audit {name}.csv --catalogue jobs.csv --outcome pay --margin pay=1000 "
            f"--name {name} --out {name}",
            status=4,
        )
    fairnb("compare v1 v2 --out both")

    assert len(server.seen) == 2 * 2 * 5  # releases, people, conditions
    summary = pd.read_csv("both/summary.csv").query("attribute == 'gender'")
    leans = summary.query("measure == 'lean_pay'").set_index("run")
    [change] = summary.query("measure == 'lean_pay_change'").itertuples()
    assert leans["n"].tolist() == [2, 2] and change.paired == "users and wordings"
    assert leans["value"]["v1"] == 0 != leans["value"]["v2"] == pytest.approx(change.value)
    assert "v2" in Path("both/report.html").read_text(encoding="utf-8")
