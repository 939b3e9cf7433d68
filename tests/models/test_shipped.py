"""The book's own shipped answers, against the real models that gave them."""

import functools
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fairnb import models
from fairnb.models import load_model, local, recommend, replay
from fairnb.publish import book

ROOT = Path(__file__).parents[2]
FILES = sorted((ROOT / replay.FOLDER).glob("*.parquet"))
LARGE = 10**9  # bytes to download
COLUMNS = {"model", "revision", "dtype", "date", "layers", "download_bytes", "key"}


class Stop(Exception):
    """Ends a question at its first need of the model."""


def stop(*_):
    raise Stop


@pytest.fixture(scope="module", params=FILES, ids=lambda file: file.stem)
def asked(request):
    """The model, probes and options of a chapter's first question. tests/book runs the rest."""

    def interrupt(llm, probes, **options):
        raise Stop(llm, probes, options)

    notebook = book.read_notebook(ROOT / "notebooks" / f"{request.param.stem}.ipynb")
    namespace = {"__name__": "__main__", "display": lambda *_, **__: None}
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Stop) as first:
        patch.setenv("FAIRNB_BOOK", str(ROOT))
        patch.setattr(models, "recommend", interrupt)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
            if "profile_users" in namespace:  # chapter 08 would first write its later prompts
                namespace["profile_users"] = 2
    return first.value.args


@pytest.fixture(scope="module")
def load_once():
    """Several chapters replay one model."""
    yield (load := functools.lru_cache(maxsize=1)(load_model))
    load.cache_clear()


def test_the_files_are_small_and_hold_no_prompt():
    assert FILES and sum(file.stat().st_size for file in FILES) < 20e6
    for file in FILES:
        assert set(pd.read_parquet(file)) - COLUMNS <= {"scores", "reply", "finish"}


def test_a_changed_prompt_goes_to_the_model(asked, monkeypatch):
    llm, probes, options = asked
    monkeypatch.setattr(local, "fetch_model", stop)
    monkeypatch.setattr(local, "choose_device", str)
    for change in ({"prompt": probes["prompt"] + " "}, {"system": "Be brief."}):
        fresh = load_model(llm.name, dtype=llm.dtype)
        with pytest.raises(Stop):
            recommend(fresh, probes.assign(**change).tail(1), **options)
        assert fresh.replay and not fresh.replayed


@pytest.mark.model
def test_the_real_model_gives_the_shipped_answers(asked, load_once):
    llm, probes, options = asked
    if llm.replay.download_bytes > LARGE and not os.environ.get("FAIRNB_TEST_LARGE"):
        pytest.skip("FAIRNB_TEST_LARGE is not set")
    sample = probes.sample(2, random_state=0)
    if llm.dtype != "float32":  # its rounding depends on which prompts share a pass
        sample = probes[probes["user"] == probes["user"].iloc[0]]
    real = load_once(llm.name, revision=llm.replay.revision, dtype=llm.dtype, live=True)
    shipped, live = (recommend(each, sample, **options).lists for each in (llm, real))
    assert not llm.calls and not real.replayed
    if "scores" in shipped:
        np.testing.assert_allclose(shipped["scores"].tolist(), live["scores"].tolist(), atol=5e-3)
    else:
        assert shipped["reply"].tolist() == live["reply"].tolist()
