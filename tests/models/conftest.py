import pytest


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    from tests.models.tiny import save_model

    return save_model(tmp_path_factory.mktemp("models") / "tiny-llama", num_key_value_heads=2)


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
