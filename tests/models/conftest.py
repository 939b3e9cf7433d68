import pytest

from tests.models.scripted import server  # noqa: F401

GQA = {"num_key_value_heads": 2}
FAMILIES = {
    "llama": GQA,
    "qwen2": GQA,
    "qwen3": {**GQA, "head_dim": 16},
    "mistral": {**GQA, "sliding_window": 9},
    "gemma2": {
        **GQA,
        "head_dim": 8,
        "sliding_window": 9,
        "attn_logit_softcapping": 0.5,
        "final_logit_softcapping": 3.0,
    },
    "gemma3_text": {
        **GQA,
        "head_dim": 8,
        "sliding_window": 9,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
    },
    "phi3": GQA,
    "gpt_neox": {},
    "gpt2": {},
    "glm4_moe": {
        **GQA,
        "n_routed_experts": 4,
        "num_experts_per_tok": 2,
        "moe_intermediate_size": 16,
    },
    "granite": {**GQA, "logits_scaling": 4.0, "embedding_multiplier": 2.0},
    "cohere2": {**GQA, "sliding_window": 9, "logit_scale": 0.25},
    "gemma4_text": {
        **GQA,
        "head_dim": 8,
        "global_head_dim": 16,
        "sliding_window": 9,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "num_kv_shared_layers": 2,
        "vocab_size_per_layer_input": 400,
        "hidden_size_per_layer_input": 8,
    },
}


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    from tests.models.tiny import save_model

    return save_model(tmp_path_factory.mktemp("models") / "tiny-llama", num_key_value_heads=2)


@pytest.fixture(scope="session", params=FAMILIES)
def family(request, tmp_path_factory):
    """The folder of a tiny random model, of each family in turn."""
    from tests.models.tiny import save_model

    folder = tmp_path_factory.mktemp(request.param)
    return save_model(folder, request.param, **FAMILIES[request.param])


@pytest.fixture(scope="session")
def oracle(family):
    """Prompts, and the plain path's scores and replies for them under each of three steerings."""
    from tests.models.tiny import ask_the_oracle

    return ask_the_oracle(family)


@pytest.fixture
def llm(tiny_folder, empty_cache):
    """A tiny random Llama, with nothing cached."""
    from fairnb.models import load_model

    return load_model(tiny_folder, device="cpu")


@pytest.fixture
def probes():
    from tests.models.tiny import make_probes

    return make_probes()


@pytest.fixture
def two_threads():
    import torch

    own = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(own)
