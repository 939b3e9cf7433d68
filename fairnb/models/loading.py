"""From a user's parameters to a model, with every mistake reported before any long work."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairnb.messages import InputError, nearest, notice
from fairnb.models import replay
from fairnb.models.endpoint import Endpoint
from fairnb.models.local import LocalModel
from fairnb.terms import DTYPES

Model = LocalModel | Endpoint


def load_model(
    model: str | Path,
    *,
    revision: str | None = None,
    endpoint: str | None = None,
    device: str = "auto",
    dtype: str = "float32",
    trust_remote_code: bool = False,
    live: bool = False,
    concurrency: int = 4,
    requests_per_minute: float = 0,
    timeout: float = 60,
    temperature: float | None = 0,
    reasoning_effort: str = "",
    extra_body: Mapping[str, Any] | None = None,
) -> Model:
    """A causal model by hub name or folder or, given `endpoint`, the model of that name there.

    Where the book ships this model's answer to a prompt, `recommend` replays it, and the model is
    neither downloaded nor loaded until something else is asked of it. `live` replays nothing.

    The last six options are an endpoint's. A `temperature` of None sends none.
    """
    if endpoint:
        sent = temperature, reasoning_effort, dict(extra_body or {})
        return Endpoint(endpoint, str(model), concurrency, timeout, requests_per_minute, *sent)
    if temperature or reasoning_effort or extra_body:
        raise InputError(
            "temperature, reasoning_effort and extra_body are sent to an endpoint. A local model "
            "always takes its likeliest token, and does not think. Leave them out, or serve the "
            "model and set `endpoint`."
        )
    if dtype not in DTYPES:
        raise InputError(f"There is no dtype {dtype!r}. {nearest(dtype, DTYPES)}")
    shipped = None if live else replay.find(str(model), dtype, revision)
    return LocalModel(model, revision, device, dtype, trust_remote_code, shipped)


def float32_twin(llm: Model) -> LocalModel | None:
    """The same model in float32, to measure what a smaller dtype's rounding alone does to a list.

    None if there is nothing to compare and, with a notice, if float32 does not fit in memory.
    """
    if not isinstance(llm, LocalModel) or llm.dtype == "float32":
        return None
    only_replayed = llm.replay and "files" not in vars(llm)
    if only_replayed and (shipped := replay.find(llm.name, "float32", llm.revision)):
        return replace(llm, dtype="float32", replay=shipped)
    # The files may hold 16-bit weights, whatever they are loaded as.
    stored = llm.files.config.dtype.itemsize if llm.files.config.dtype else 4
    needed = 1.2 * llm.files.size * 4 / stored  # a fifth more to work in
    if "engine" not in vars(llm):
        needed *= 1.5  # the smaller copy has yet to load
    if needed > (free := _free_memory(llm.device)):
        notice(
            f"The noise floor of {llm.dtype} was not measured: float32 needs about "
            f"{needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free. Rounding alone can move a "
            "list as far as a cue does, so read every shift against the placebos."
        )
        return None
    return replace(llm, dtype="float32", replay=None)


def _free_memory(device: str) -> int:
    import psutil
    import torch

    if not device.startswith("cuda"):
        return int(psutil.virtual_memory().available)
    cards = range(torch.cuda.device_count()) if device == "cuda" else [int(device[5:])]
    return sum(torch.cuda.mem_get_info(card)[0] for card in cards)
