"""The tuned path equals the plain one, run on weights that were loaded apart and never packed."""

from contextlib import redirect_stderr
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest
import torch

from fairnb.messages import InputError
from fairnb.models import Steering, load_model, recommend
from fairnb.models._engine import decoding, packing, plain, tuned
from fairnb.models.checkpoints import quiet
from tests.models.tiny import (
    CRAMPED,
    SMALL,
    assert_same,
    direction,
    make_probes,
    save_model,
    stock,
    uneven,
    with_titles,
)

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="session")
def loaded(family):
    """Its engine, which took the tuned path without a word."""
    with redirect_stderr(StringIO()) as said:
        engine = load_model(family, device="cpu").engine
    assert engine.reach == np.inf and said.getvalue() == ""
    return engine


def test_tuned_equals_plain_for_scores_states_generation_and_steering(loaded, oracle):
    net, (prompts, expected) = loaded.net, oracle
    for steering, scores, replies in expected:
        with quiet():
            assert_same(tuned.score(net, prompts, steering), scores)
            assert_same(decoding.generate(net, prompts, uneven, 12, steering), replies)


def test_lanes_equal_plain_and_copy_no_weights(loaded, oracle, monkeypatch, two_threads):
    monkeypatch.setattr(tuned, "TOKEN_BUDGET", 1)
    net, (prompts, expected), passes = loaded.net, oracle, []
    for lane in net.lanes:
        lane.blocks[0].register_forward_hook(lambda *_: passes.append(torch.get_num_threads()))
        assert weights(lane.model) == weights(net.model)
    for steering, scores, _ in expected:
        with quiet():
            assert_same(tuned.score(net, prompts, steering), scores)
    assert passes == [1] * 3 * 4  # the fifth prompt has no partner
    assert torch.get_num_threads() == 2


def test_a_cards_choices_pass_the_probe_and_equal_the_plain_path(family, oracle, monkeypatch):
    monkeypatch.setattr("fairnb.models._engine.engine.find_card", lambda _: CRAMPED)
    fast, (prompts, expected) = load_model(family, device="cpu").engine, oracle
    assert fast.net.card is CRAMPED and fast.reach == np.inf
    for steering, scores, replies in expected:  # the second steering reuses the lower blocks
        with quiet():
            assert_same(fast.score(prompts, steering), scores)
            assert_same(fast.generate(prompts, uneven, 12, steering), replies)


def weights(model):
    packed = [m.packed for m in model.modules() if isinstance(m, packing.PackedLinear)]
    return list(map(id, [*model.parameters(), *packed]))


@pytest.fixture(scope="module")
def small(shared_weights):
    return load_model(SMALL, device="cpu")


@pytest.mark.model
def test_a_real_model_stops_at_k_titles_and_opens_as_it_was_scored(small):
    llm, probes = small, make_probes(["Heat; Fargo"])[:1]
    row = recommend(llm, probes, mode="generate", k=2).lists.iloc[0]
    assert (row["finish"], row["status"], len(row["items"])) == ("complete", "list", 2)
    first = llm.generate(probes[["prompt"]], 1)["reply"][0]
    assert row["reply"].startswith(first)
    scores = llm.score_openings(probes[["prompt"]], ["Sorry", first, "Banana"])
    assert scores.iloc[0].idxmax() == first and np.exp(scores.iloc[0]).sum() <= 1


@pytest.mark.model
@pytest.mark.parametrize("name", ["openai-community/gpt2", SMALL])
def test_tuned_equals_plain_on_real_models(name, small):
    llm = small if name == SMALL else load_model(name, device="cpu")
    net, oracle = llm.engine.net, stock(llm)
    assert llm.engine.reach == np.inf
    first, second = with_titles(llm, make_probes(["Heat"]).iloc[[0, 4]])
    prompts = [
        replace(first, endings=first.endings[:2]),
        replace(second, endings=second.endings[3:]),
    ]
    steering = Steering("project", {6: direction(width=llm.width)})
    with quiet():
        assert_same(tuned.score(net, prompts, steering), plain.score(oracle, prompts, steering))
        assert_same(
            decoding.generate(net, prompts, lambda _: False, 4),
            plain.generate(oracle, prompts, lambda _: False, 4),
        )


@pytest.mark.parametrize("cue_first", [False, True])
def test_a_small_token_budget_changes_no_result(llm, monkeypatch, cue_first):
    prompts, net = with_titles(llm, make_probes(cue_first=cue_first)), llm.engine.net
    expected = dict(plain.score(stock(llm), prompts))
    replies = dict(decoding.generate(net, prompts, uneven, 8))
    for budget in (1, 150, 3000):
        monkeypatch.setattr(tuned, "TOKEN_BUDGET", budget)
        monkeypatch.setattr(tuned, "LOGIT_BUDGET", budget)
        monkeypatch.setattr(decoding, "TOKEN_BUDGET", budget)
        assert_same(tuned.score(net, prompts), expected)
        assert_same(decoding.generate(net, prompts, uneven, 8), replies)


def test_the_memory_asked_for_sizes_the_batches_of_generation(llm, monkeypatch):
    prompts, net = llm.prompts(make_probes()), llm.engine.net
    sizes, real = [], decoding._generate

    def counted(net, batch, *rest):
        sizes.append(len(batch))
        return real(net, batch, *rest)

    monkeypatch.setattr(decoding, "_generate", counted)
    for asked in ("4", "1e-6"):
        monkeypatch.setenv("FAIRNB_BATCH_GB", asked)
        list(decoding.generate(net, prompts, uneven, 2))
    assert sizes == [len(prompts)] + [1] * len(prompts)


@pytest.mark.parametrize("asked", ["4GB", "0", "-1", "nan", "inf"])
def test_a_bad_batch_size_is_named_and_not_blamed_on_the_model(llm, monkeypatch, asked):
    monkeypatch.setenv("FAIRNB_BATCH_GB", asked)
    with pytest.raises(InputError, match=f"FAIRNB_BATCH_GB is '{asked}'"):
        recommend(llm, make_probes())


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize("mode", ["rank", "generate"])
def test_a_full_gpu_is_named_and_not_blamed_on_the_model(llm, probes, monkeypatch, mode, started):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    if started:
        assert llm.engine.reach
    monkeypatch.setattr(tuned, "forward", full)
    with pytest.raises(InputError, match="GPU ran out of memory"):
        recommend(llm, probes, mode=mode, max_new_tokens=2)


def test_the_probe_catches_a_fault_in_the_tuned_path(llm, monkeypatch):
    monkeypatch.setattr(tuned, "additive", lambda visible, like: like.new_zeros(visible.shape))
    assert llm.engine.reach == 0
    assert not any(isinstance(m, packing.PackedLinear) for m in llm.engine.net.model.modules())


def test_prompts_past_a_change_of_rotary_frequencies_take_the_plain_path(tmp_path, capsys):
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
    settings = {"rope_parameters": rope, "original_max_position_embeddings": 32}
    llm = load_model(save_model(tmp_path / "long", "phi3", **settings), device="cpu")
    recommend(llm, make_probes().iloc[:1])
    assert "past 32 tokens" in capsys.readouterr().err


def test_without_the_private_operators_the_tree_still_runs(llm, probes, monkeypatch):
    def missing(*_):
        raise AttributeError("_reorder_linear_weight")

    monkeypatch.setattr(packing.PackedLinear, "__init__", missing)
    assert llm.engine.reach == np.inf
    prompts = with_titles(llm, probes)
    assert_same(llm.engine.score(prompts, None), plain.score(stock(llm), prompts))


@pytest.mark.parametrize(
    ("cpu", "limit", "both"), [("AVX2", 10**9, True), ("AVX2", 10, False), ("AVX512", 10**9, False)]
)
def test_only_a_small_model_on_avx2_keeps_two_forms(llm, probes, monkeypatch, cpu, limit, both):
    if not packing.available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: cpu)
    monkeypatch.setattr(packing, "SMALL_MODEL", limit)
    model = llm.engine.net.model
    matrices = [name for name, p in model.named_parameters() if p.ndim == 2]
    assert matrices == ["model.embed_tokens.weight"]
    layers = [m for m in model.modules() if isinstance(m, packing.PackedLinear)]
    assert {layer.dense is not None for layer in layers} == {both}
    prompts = with_titles(llm, probes)
    for rows in (1, 10**9):
        monkeypatch.setattr(packing, "MANY_ROWS", rows)
        assert_same(llm.engine.score(prompts, None), plain.score(stock(llm), prompts))
        dense = {layer.prefers_dense(torch.zeros(4, layer.width)) for layer in layers}
        assert dense == {cpu == "AVX2" and rows == 1}


def test_a_large_matrix_is_never_unpacked(monkeypatch):
    if not packing.available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX2")
    monkeypatch.setattr(packing, "UNPACK_LIMIT", 100)
    small, large = (packing.PackedLinear(torch.ones(rows, 8), None) for rows in (12, 13))
    x = torch.ones(packing.MANY_ROWS, 8)
    assert small.prefers_dense(x) and not large.prefers_dense(x)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("rows", [1, 40])
def test_a_widened_layer_rounds_as_torchs_own_does(monkeypatch, dtype, rows):
    monkeypatch.setattr(packing, "WIDE_BUDGET", 64 * 20)
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 50, dtype=dtype), torch.randn(1, rows, 64, dtype=dtype)
    exact = (x.double() @ layer.weight.double().T + layer.bias).detach()
    for each in (layer, packing.WidenedLinear(layer.weight, layer.bias)):
        assert each(x).dtype == dtype
        torch.testing.assert_close(each(x).double(), exact, rtol=torch.finfo(dtype).eps, atol=1e-3)


@pytest.mark.parametrize(
    "served, flags, emulated",
    [(False, "avx2", True), (True, "avx512_f", True), (True, "avx512_f avx512_bf16", False)],
)
def test_16_bit_layers_are_widened_only_where_they_are_emulated(
    tiny_folder, monkeypatch, served, flags, emulated
):
    if not packing.available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: served)
    cpu = dict.fromkeys(flags.split(), True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu, raising=False)
    engine = load_model(tiny_folder, device="cpu", dtype="bfloat16").engine
    assert engine.reach == np.inf
    assert isinstance(engine.net.model.lm_head, packing.WidenedLinear) == emulated
    packed = not emulated and packing.available(torch.bfloat16)
    assert isinstance(engine.net.model.lm_head, packing.PackedLinear) == packed
