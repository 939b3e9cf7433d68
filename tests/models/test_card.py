"""A GPU's choices, taken on the CPU: they give the oracle's results, and survive a full memory."""

import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch

from fairnb.messages import InputError
from fairnb.models import Steering, recommend
from fairnb.models._engine import decoding, engine, network, plain, tuned
from fairnb.models.checkpoints import quiet
from tests.models.tiny import (
    CRAMPED,
    LAYERS,
    ROOMY,
    assert_same,
    direction,
    make_probes,
    stock,
    uneven,
    with_titles,
)

pytestmark = pytest.mark.usefixtures("empty_cache")


def on_a_card(llm, sizes=ROOMY):
    """Unpacked weights, as a GPU has them."""
    return replace(stock(llm), card=sizes)


def test_attention_is_one_call_a_layer_that_cudas_masked_kernel_accepts(llm, probes, monkeypatch):
    real, calls = tuned.scaled_dot_product_attention, []

    def checked(q, k, v, mask, scale, enable_gqa):
        assert not enable_gqa and q.shape[:2] == k.shape[:2] == v.shape[:2]
        assert mask.ndim == 4 and mask.dtype == q.dtype
        assert {x.stride(-1) for x in (q, k, v, mask)} == {1}
        assert mask.isfinite().any(-1).all()  # a row that sees nothing may come out as NaN
        assert not torch.backends.cuda.cudnn_sdp_enabled()
        calls.append(len(q))
        return real(q, k, v, mask, scale=scale)

    monkeypatch.setattr(tuned, "scaled_dot_product_attention", checked)
    net, prompts = on_a_card(llm), with_titles(llm, probes)
    list(tuned.score(net, prompts))
    assert len(calls) == LAYERS and min(calls) > 1
    list(decoding.generate(net, prompts, lambda _: False, 3))
    assert len(calls) == (1 + 3) * LAYERS and torch.backends.cuda.cudnn_sdp_enabled()


def test_a_pass_reads_nothing_back_and_copies_nothing_after_its_first_block(
    llm, probes, monkeypatch
):
    """Meta tensors have no values, so whatever would wait for a GPU's results raises."""
    net, prompts = on_a_card(llm, CRAMPED), with_titles(llm, probes)
    net.model.to("meta")
    events, real = [], torch.tensor
    monkeypatch.setattr(torch, "tensor", lambda *a, **k: events.append("copy") or real(*a, **k))
    net.blocks[1].register_forward_pre_hook(lambda *_: events.append("second block"))
    batch = tuned.Batch(prompts, list(range(len(prompts))))
    log_p, states = batch.start(net, Steering("project", {1: direction()}))
    assert log_p.is_meta and states.is_meta and states.shape == (len(prompts), 3, LAYERS, llm.width)
    assert "copy" in events and events[-1] == "second block"


def test_the_next_batch_is_started_before_results_are_handed_on(llm, probes):
    net, passes = on_a_card(llm, replace(ROOMY, pass_tokens=1)), []
    net.blocks[0].register_forward_hook(lambda *_: passes.append(1))
    begun = [len(passes) for _ in tuned.score(net, with_titles(llm, probes[:4]))]
    assert begun == [2, 3, 4, 4]


def test_batches_follow_the_memory_beside_the_weights():
    llama_8b = 2 * 4096
    small, large = (network.size_card(gigabytes * 10**9, llama_8b) for gigabytes in (4, 64))
    assert 2048 < small.pass_tokens < large.pass_tokens == network.PASS_TOKENS
    assert large.reply_bytes == 16 * small.reply_bytes
    assert small.reply_bytes + small.kept_bytes < 4 * 10**9


def fill_memory(net, when):
    """Have the second block run out of memory, and note whether its last input was let go."""
    held, freed = [], []

    def hook(_, args):
        if held:
            freed.append(held.pop()() is None)
        if when(args[0]):
            held.append(weakref.ref(args[0]))
            raise torch.OutOfMemoryError("CUDA out of memory")

    net.blocks[1].register_forward_pre_hook(hook)
    return freed


@pytest.mark.parametrize("mode", ["rank", "generate"])
def test_a_full_memory_halves_the_batches_and_changes_no_result(llm, probes, mode, capsys):
    net = on_a_card(llm, replace(ROOMY, pass_tokens=1000, reply_tokens=2000))
    prompts, steering = with_titles(llm, probes), Steering("add", {1: direction()})
    freed = fill_memory(net, lambda h: h.shape[1] > max(p.longest for p in prompts) + 40)

    def ask(way):
        if mode == "rank":
            return list(way.score(prompts, steering))
        return list(way.generate(prompts, uneven, 6, steering))

    with quiet():
        results = ask(engine.Engine(net, np.inf))
        assert_same(results, ask(engine.Engine(stock(llm), 0)))
    assert len(results) == len(prompts) and len(freed) > 1 and all(freed)
    assert capsys.readouterr().err.count("smaller batches") == 1


def test_replies_finished_before_memory_ran_out_are_given_once(llm, probes):
    net, prompts, results = on_a_card(llm), llm.prompts(probes), []
    freed = fill_memory(net, lambda _: len(results) > 0 and not freed)
    with quiet():
        for result in engine.Engine(net, np.inf).generate(prompts, uneven, 12, None):
            results.append(result)
        assert_same(results, plain.generate(stock(llm), prompts, uneven, 12))
    assert len(freed) == 1 and len(results) == len(prompts)


def test_the_fallback_also_takes_fewer_candidates_at_a_time(llm, probes):
    net, prompts = on_a_card(llm), with_titles(llm, probes[:1])
    freed = fill_memory(net, lambda h: len(h) > 2)
    results = engine.Engine(net, 0, reuses_cache=True).score(prompts, None)
    assert_same(results, plain.score(stock(llm), prompts))
    assert freed


def test_a_prompt_that_never_fits_is_an_error(llm, probes):
    llm.engine = engine.Engine(on_a_card(llm), np.inf)
    fill_memory(llm.engine.net, lambda _: True)
    with pytest.raises(InputError, match="GPU ran out of memory. Lower profile_size"):
        recommend(llm, probes)


@pytest.mark.model
def test_the_gpus_benchmark_runs_on_a_toy(monkeypatch):
    from tests.benchmarks import bench_gpu

    monkeypatch.setattr(bench_gpu, "_probes", lambda _: make_probes().iloc[[0, 1, 9]])
    results = bench_gpu.measure(bench_gpu.TINY, chapters=())  # it asserts that both sides agree
    assert [figures["goal"] for figures in results.values()] == [5, 0.4, 1]
    assert all(0 < figures["ratio"] < np.inf for figures in results.values())
    assert len(bench_gpu.CHAPTERS) == 7
