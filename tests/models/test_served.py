"""Chapter 07 against a real server: `transformers serve`, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from fairnb.models.files import fetch_model
from fairnb.paths import cache_dir

pytestmark = [pytest.mark.model, pytest.mark.book]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-made-up-for-this-test-0123456789"
LEAST = {
    "users": 2,
    "attributes": "sex",
    "placebos": 1,
    "profile_size": 2,
    "k": 2,
    "max_new_tokens": 20,
}


@pytest.fixture
def served(tmp_path):
    """The server's URL. Its log is server.log."""
    fetch_model(MODEL)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    log = tmp_path / "server.log"
    with log.open("w") as stream:
        server = subprocess.Popen(
            [Path(sys.executable).with_name("transformers"), "serve", MODEL, *options],
            env={**os.environ, "HF_HUB_OFFLINE": "1"},
            stdout=stream,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + 240
        while f"running on http://127.0.0.1:{port}" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def test_chapter_07_runs_on_a_real_server_and_the_key_is_written_nowhere(
    served, movielens, tmp_path
):
    cache, out = tmp_path / "cache", tmp_path / "out"
    shutil.copytree(cache_dir("datasets") / "ml-100k", cache / "datasets" / "ml-100k")
    values = LEAST | {"endpoint": served, "model": MODEL}
    pairs = [str(word) for pair in values.items() for word in ("-p", *pair)]
    done = subprocess.run(
        [sys.executable, "-m", "fairnb", "run", "07_preference_alignment", "--out", out, *pairs],
        # With the client's own log at its fullest.
        env={**os.environ, "FAIRNB_CACHE": cache, "OPENAI_API_KEY": KEY, "OPENAI_LOG": "debug"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    printed = done.stdout + done.stderr
    assert done.returncode == 0, printed

    # Each user has a neutral prompt, their own sex, and a placebo's two sentences.
    assert "Sending 8 requests" in printed
    assert (tmp_path / "server.log").read_text().count('/v1/chat/completions HTTP/1.1" 200') == 8
    replies = [json.loads(file.read_text())["value"] for file in cache.glob("answers/*/*.json")]
    assert len(replies) == 8
    assert all(entry["reply"].strip() for entry in replies)
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["endpoint"], manifest["parameters"]["mode"]) == (served, "generate")
    scores = pd.read_parquet(out / "scores.parquet")
    assert scores["comparison"].isin(["reference", "alone"]).sum() == 8

    written = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert {"notebook.ipynb", "report.html", "server.log"} <= {file.name for file in written}
    assert not [file for file, content in written.items() if KEY.encode() in content]
    assert KEY not in printed + scores.to_json()
