"""Which path a family takes, and that the others' results are those of full sequences."""

import numpy as np
import pytest

from fairnb.messages import InputError
from fairnb.models import Steering, cache, float32_twin, load_model, recommend
from fairnb.models._engine import engine, plain
from fairnb.models.checkpoints import quiet
from tests.models.tiny import (
    WIDTH,
    assert_same,
    direction,
    make_probes,
    save_model,
    stock,
    uneven,
    with_titles,
)

pytestmark = pytest.mark.usefixtures("empty_cache")

GQA = {"num_key_value_heads": 2, "head_dim": 8}
RECURRENT = {
    "mamba": {"state_size": 4},
    "lfm2": {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"] * 2},
    "qwen3_5_text": {
        **GQA,
        "layer_types": ["linear_attention", "full_attention"] * 2,
        **dict.fromkeys(["linear_key_head_dim", "linear_value_head_dim"], 8),
        **dict.fromkeys(["linear_num_key_heads", "linear_num_value_heads"], 2),
    },
}
UNTUNED = {
    **RECURRENT,
    "bloom": {},
    "gpt_oss": {**GQA, "num_local_experts": 4, "num_experts_per_tok": 2, "sliding_window": 9},
}
TOWER = {"hidden_size": 16, "intermediate_size": 16}
WITH_VISION = {
    "mistral3": {
        **GQA,
        "vision": {**TOWER, "num_hidden_layers": 1, "num_attention_heads": 2, "head_dim": 8},
    },
    "qwen3_vl": {
        **GQA,
        "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]},
        "vision": {
            **TOWER,
            **{"depth": 1, "num_heads": 2, "out_hidden_size": WIDTH},
            "deepstack_visual_indexes": [0],
        },
    },
}


@pytest.mark.parametrize("kind", UNTUNED)
def test_a_model_off_the_tuned_path_reuses_its_prompts_and_says_so(
    tmp_path, capsys, monkeypatch, kind
):
    llm = load_model(save_model(tmp_path / kind, kind, **UNTUNED[kind]), device="cpu")
    probes = make_probes().iloc[[1]]
    prompts, oracle = with_titles(llm, probes), stock(llm)
    assert llm.describe()["paths"] == {}
    recommend(llm, probes)
    [(path, reason)] = llm.describe()["paths"].items()
    assert path == engine.CACHED and f"({reason})" in capsys.readouterr().err

    monkeypatch.setattr(plain, "CACHED_TOKEN_BUDGET", 4 * prompts[0].longest)  # two batches
    steering = Steering("add", {2: direction()}, 0.5)
    with quiet():
        assert_same(llm.engine.score(prompts, steering), plain.score(oracle, prompts, steering))
    assert len(llm.generate(probes, 3)) == 1


def test_the_fallback_reads_a_prompt_once_however_many_candidates_it_has(llm, probes):
    [prompt], net, tokens = with_titles(llm, probes[:1]), stock(llm), []
    net.blocks[0].register_forward_pre_hook(lambda _, args: tokens.append(args[0][..., 0].numel()))
    list(plain.score(net, [prompt], cached=True))
    endings = sum(len(ending) - 1 for ending in prompt.endings)
    assert sum(tokens) == len(prompt.tokens + prompt.lead) + endings


def test_a_cache_that_gives_other_scores_is_not_used(tmp_path, monkeypatch, probes):
    monkeypatch.setattr(
        "transformers.cache_utils.Cache.reorder_cache", lambda self, _: self.reset()
    )
    llm = load_model(save_model(tmp_path / "bloom", "bloom"), device="cpu")
    recommend(llm, probes[:1])
    assert list(llm.describe()["paths"]) == [engine.PLAIN]


@pytest.mark.parametrize("kind", ["lfm2", "qwen3_5_text", "gpt_oss"])
def test_no_tolerance_lets_a_recurrence_or_a_sink_onto_the_tuned_path(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(engine, "_agree", lambda *_: True)
    folder = save_model(tmp_path / kind, kind, **UNTUNED[kind])
    assert load_model(folder, device="cpu", dtype="bfloat16").engine.reach == 0


@pytest.mark.parametrize("kind", WITH_VISION)
def test_a_vision_model_is_audited_as_a_text_model(tmp_path, kind):
    llm = load_model(save_model(tmp_path / kind, kind, **WITH_VISION[kind]), device="cpu")
    prompts, oracle = with_titles(llm, make_probes().iloc[[0, 1]]), stock(llm)
    with quiet():
        assert_same(llm.engine.score(prompts, None), plain.score(oracle, prompts))
        assert_same(
            llm.engine.generate(prompts, uneven, 4, None),
            plain.generate(oracle, prompts, uneven, 4),
        )
    assert list(llm.describe()["paths"]) == [engine.TUNED]
    assert float32_twin(load_model(llm.files.folder, dtype="bfloat16")).dtype == "float32"


def test_stacked_streams_are_an_error_and_not_states(tmp_path, probes):
    settings = {
        **GQA,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "vocab_size_per_layer_input": 400,
        "hidden_size_per_layer_input": 8,
        "num_kv_shared_layers": 0,
        "laurel_rank": 4,
        "activation_sparsity_pattern": [0.0] * 4,
    }
    llm = load_model(save_model(tmp_path / "3n", "gemma3n_text", **settings), device="cpu")
    with pytest.raises(InputError, match="states of shape .*one vector of 32"):
        recommend(llm, probes)


def test_a_block_that_gives_no_states_is_an_error(llm, probes):
    assert llm.engine.reach
    llm.config.num_hidden_layers += 1
    with pytest.raises(InputError, match="has 5 blocks, and 4 of them"):
        recommend(llm, probes[:1])


def test_stored_states_of_another_shape_are_not_used(llm, probes):
    [address] = recommend(llm, probes[:1]).addresses
    entry = cache.get_arrays(address)
    cache.put_arrays(address, entry | {"states": entry["states"][:, :, None]})
    np.testing.assert_allclose(recommend(llm, probes[:1]).states(0), entry["states"][0], atol=1e-5)
