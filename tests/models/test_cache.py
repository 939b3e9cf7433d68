import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

from fairnb.messages import InputError
from fairnb.models import cache, load_model, recommend
from fairnb.models._engine import tuned
from tests.models.tiny import save_model

pytestmark = pytest.mark.usefixtures("empty_cache")

DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "one bit": lambda content: content[:-3] + bytes([content[-3] ^ 1]) + content[-2:],
}


def test_a_key_depends_on_every_part_and_not_on_their_order():
    assert cache.key(a=1, b=np.arange(2)) == cache.key(b=[0, 1], a=1)
    assert len({cache.key(a=1), cache.key(a="1"), cache.key(b=1), cache.key(a=1, b=None)}) == 4


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_json_entry_reads_as_missing(damage):
    address = cache.key(a=1)
    cache.put_json(address, {"reply": "Amélie"})
    assert cache.get_json(address) == {"reply": "Amélie"}
    file = cache.path(address, "json")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert cache.get_json(address) is None


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_answer_is_recomputed(llm, probes, damage):
    first = recommend(llm, probes)
    states, file = first.states(3), cache.path(first.addresses[3], "safetensors")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    with pytest.raises(InputError, match="recommend"):
        first.states(3)
    np.testing.assert_allclose(recommend(llm, probes).states(3), states, atol=1e-3)
    assert llm.calls == len(probes) + 1


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # the children use no thread
def test_a_reader_never_sees_half_of_what_two_processes_write():
    address = cache.key(a=1)
    cache.put_arrays(address, {"x": np.zeros(200_000)})
    with ProcessPoolExecutor(2, mp_context=get_context("fork")) as pool:
        entries = [{"x": np.full(200_000, float(i))} for i in range(40)]
        writes = [pool.submit(cache.put_arrays, address, entry) for entry in entries]
        while not all(write.done() for write in writes):
            assert np.ptp(cache.get_arrays(address)["x"]) == 0
    assert [write.result() for write in writes] == [None] * 40
    assert len(list(cache.path(address, "safetensors").parent.iterdir())) == 1


@pytest.mark.parametrize("mode", ["rank", "generate"])
def test_a_cached_run_loads_no_weights_and_gives_the_same_lists(llm, tiny_folder, probes, mode):
    first = recommend(llm, probes, mode=mode, max_new_tokens=6)
    again = load_model(tiny_folder, device="cpu")
    second = recommend(again, probes, mode=mode, max_new_tokens=6)
    pd.testing.assert_frame_equal(first.lists, second.lists)
    assert (llm.calls, again.calls) == (len(probes), 0) and "engine" not in vars(again)


def test_other_conditions_and_repeats_reuse_what_is_there(llm, probes):
    recommend(llm, probes[probes["attribute"] != "age"])
    repeated = probes.merge(pd.DataFrame({"repeat": [0, 1]}), how="cross")
    assert len(recommend(llm, repeated, k=3).lists) == 2 * len(probes)
    assert llm.calls == len(probes)


def test_an_interrupted_run_resumes(llm, probes, monkeypatch):
    monkeypatch.setattr(tuned, "TOKEN_BUDGET", 100)
    put = cache.put_arrays

    def interrupted(*entry):
        if llm.calls == 4:
            raise KeyboardInterrupt
        put(*entry)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cache, "put_arrays", interrupted)
        recommend(llm, probes)
    recommend(llm, probes)
    assert llm.calls == len(probes)


def test_the_address_covers_weights_dtype_mode_and_settings(llm, tiny_folder, probes, tmp_path):
    other = save_model(tmp_path / tiny_folder.name, seed=1, num_key_value_heads=2)
    one = probes.iloc[1:2]
    runs = [
        recommend(llm, one),
        recommend(load_model(other, device="cpu"), one),
        recommend(load_model(tiny_folder, device="cpu", dtype="bfloat16"), one),
        recommend(llm, one.assign(system="Be brief.")),
        recommend(llm, one.assign(cue_end=one["cue_end"] - 9)),
        recommend(llm, one.assign(candidate_titles=[list("abcdef")])),
        recommend(llm, one, mode="generate", max_new_tokens=3),
        recommend(llm, one, mode="generate", max_new_tokens=4),
        recommend(llm, one, mode="generate", max_new_tokens=4, k=2),
    ]
    assert len({answers.addresses[0] for answers in runs}) == len(runs)


def test_a_folder_is_known_by_its_content_not_its_place(llm, tiny_folder, tmp_path):
    moved = shutil.copytree(tiny_folder, tmp_path / "moved")
    described = load_model(moved).describe()
    assert described["revision"] == llm.describe()["revision"]
    assert described["model"] == "moved" and str(tmp_path) not in str(described)
    save_model(moved, seed=1, num_key_value_heads=2)
    assert load_model(moved).describe()["revision"] != described["revision"]
