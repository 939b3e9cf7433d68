"""Shipped answers: those of a tiny model, recorded here, and the book's own."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fairnb.models import Steering, load_model, local, recommend, replay, steer
from fairnb.models.checkpoints import Checkpoint
from tests.models.tiny import TITLES, direction, make_probes

NAME, COMMIT = "acme/tiny", "a" * 40
GENERATE = {"mode": "generate", "max_new_tokens": 4}


@pytest.fixture
def hub(tiny_folder, monkeypatch):
    """The hub's answer for the tiny model, and a count of the times that it was fetched."""
    state = {"commit": COMMIT, "fetched": 0}

    def fetch(name, revision):
        state["fetched"] += 1
        return Checkpoint(name, revision or state["commit"], tiny_folder)

    monkeypatch.setattr(local, "fetch_model", fetch)
    return state


@pytest.fixture(scope="module")
def recorded(tiny_folder, tmp_path_factory):
    """A book that ships the real answers in both modes, and those answers."""
    book, probes = tmp_path_factory.mktemp("book"), make_probes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local, "fetch_model", lambda name, _: Checkpoint(name, COMMIT, tiny_folder))
        patch.setenv("FAIRNB_CACHE", str(book / "cache"))
        patch.setenv(replay.RECORD, str(book / "recorded"))
        llm = load_model(NAME, device="cpu")
        ranked, written = recommend(llm, probes), recommend(llm, probes, **GENERATE)
        replay.ship(book / "recorded", book / replay.FOLDER / "chapter.parquet")
        return book, (ranked.lists, written.lists, ranked.states(3))


@pytest.fixture
def shipped(recorded, hub, empty_cache, monkeypatch):
    """Those answers, which are now shipped, and in no cache."""
    monkeypatch.setenv("FAIRNB_BOOK", str(recorded[0]))
    return recorded[1]


def test_shipped_prompts_get_the_real_answers_without_the_model(shipped, hub, probes):
    llm = load_model(NAME)
    pd.testing.assert_frame_equal(recommend(llm, probes).lists, shipped[0])
    pd.testing.assert_frame_equal(recommend(llm, probes, **GENERATE).lists, shipped[1])
    assert recommend(llm, probes[:2], k=3).lists["items"][1] == shipped[0]["items"][1][:3]
    told = llm.describe()
    assert (told["replayed"], told["revision"], told["layers"]) == (22, COMMIT, 4)
    assert hub["fetched"] == 0


def test_replay_imports_neither_torch_nor_transformers(shipped, probes, tmp_path):
    probes.to_pickle(tmp_path / "probes.pickle")
    code = f"""
import sys, pandas
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub", "safetensors"]))
from fairnb import models
probes, llm = pandas.read_pickle(sys.argv[1]), models.load_model({NAME!r})
print(models.recommend(llm, probes).lists["items"][0])
models.recommend(llm, probes.assign(system="Be brief."))
"""
    command = [sys.executable, "-c", code, tmp_path / "probes.pickle"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.strip() == str(shipped[0]["items"][0])
    assert "torch or transformers is not installed" in done.stderr


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"prompt": lambda probes: probes["prompt"] + " "}, {}),
        ({"system": "Be brief."}, {}),
        ({"candidate_titles": [TITLES[::-1]] * 10}, {}),
        ({}, GENERATE | {"max_new_tokens": 5}),
        ({}, GENERATE | {"k": 2}),
    ],
)
def test_a_changed_prompt_is_never_replayed(shipped, probes, changes, options, capsys):
    llm = load_model(NAME, device="cpu")
    recommend(llm, probes.assign(**changes), **options)
    assert (llm.replayed, llm.calls) == (0, len(probes))
    said = capsys.readouterr().err
    assert "10 of 10 prompts have no shipped answer" in said and "download of" in said


@pytest.mark.parametrize("options", [{"live": True}, {"revision": "b" * 40}, {"dtype": "bfloat16"}])
def test_another_model_or_a_live_run_is_never_replayed(shipped, probes, options):
    llm = load_model(NAME, device="cpu", **options)
    recommend(llm, probes[:2])
    assert (llm.replayed, llm.calls, llm.describe()["replay"]) == (0, 2, None)


@pytest.mark.parametrize(("commit", "replayed"), [(COMMIT, 5), ("b" * 40, 0)])
def test_only_new_prompts_are_computed_unless_the_hub_has_moved_on(
    shipped, hub, probes, commit, replayed
):
    hub["commit"], llm = commit, load_model(NAME, device="cpu")
    mixed = probes.assign(system=np.where(probes["user"] == "0", "Be brief.", ""))
    scores = recommend(llm, mixed).lists["scores"].tolist()
    assert (llm.replayed, llm.calls) == (replayed, 10 - replayed)
    live = recommend(load_model(NAME, device="cpu", live=True), mixed).lists["scores"].tolist()
    np.testing.assert_allclose(scores, live, atol=1e-3)


def test_states_and_steering_come_from_the_real_model(shipped, probes):
    llm = load_model(NAME, device="cpu")
    replayed = recommend(llm, probes)
    with steer(llm, Steering("add", {1: 3 * direction()})):
        assert recommend(llm, probes).lists["scores"][0] != shipped[0]["scores"][0]
        np.testing.assert_allclose(replayed.states(3), shipped[2], atol=1e-4)
    assert llm.replayed == len(probes)
