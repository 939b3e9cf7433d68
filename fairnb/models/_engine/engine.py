"""Load a model's weights, and choose between the tuned path and the plain one by trying both."""

import gc
import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import transformers

from fairnb.messages import InputError, notice
from fairnb.models._engine import decoding, lanes, packing, plain, tuned
from fairnb.models._engine.network import Done, Network, Result, Results, find_card
from fairnb.models.checkpoints import SERVE_IT, Checkpoint, first_line, quiet
from fairnb.models.steering import Steering
from fairnb.models.tokens import Prompt, Prompts, shared

# The paths, as a manifest names them.
TUNED, CACHED, PLAIN = "tuned", "plain, with the prompt's cache", "plain"
HALVINGS = 10  # of the batches, when memory runs out; by then each holds one prompt
FULL_GPU = (
    "The GPU ran out of memory. Lower profile_size, stop the card's other jobs, or use a smaller "
    "dtype or model. The answers so far are in the cache."
)


@dataclass(frozen=True)
class Engine:
    """A network, and the longest sequence for which the tuned path equals the plain one."""

    net: Network
    reach: float  # 0 if it never does
    why_not_tuned: str = ""
    reuses_cache: bool = False  # whether, off the tuned path, endings can share their prompt
    taken: dict[str, str] = field(default_factory=dict)  # each path that has run, and why

    def score(self, prompts: Prompts, steering: Steering | None) -> Results:
        """Each ending's summed log-probability, and the prompts' states."""
        if self._takes_tuned(prompts, 0, CACHED if self.reuses_cache else PLAIN):
            return self._within_memory(tuned.score, prompts, steering)
        return self._within_memory(plain.score, prompts, steering, self.reuses_cache)

    def generate(
        self, prompts: Prompts, done: Done, limit: int, steering: Steering | None
    ) -> Results:
        """Greedy replies of at most `limit` tokens, and the prompts' states."""
        run = decoding.generate if self._takes_tuned(prompts, limit, PLAIN) else plain.generate
        return self._within_memory(run, prompts, done, limit, steering)

    def _takes_tuned(self, prompts: Prompts, reply: int, otherwise: str) -> bool:
        if (length := max(prompt.longest for prompt in prompts) + reply) <= self.reach:
            self.taken[TUNED] = "it equals the plain path on a probe"
            return True
        if self.reach:
            notice(
                f"This model attends differently past {self.reach} tokens, and these prompts reach "
                f"{length}, so they take the plain path, which is many times slower."
            )
        self.taken[otherwise] = self.why_not_tuned or f"it changes past {self.reach} tokens"
        return False

    def _within_memory(self, run: Callable[..., Results], prompts: Prompts, *rest: Any) -> Results:
        """`run`'s results. Whenever memory runs out, the others go in batches of half the size."""
        left = dict(enumerate(prompts))
        for halvings in range(HALVINGS + 1):
            indices, smaller = list(left), replace(self.net, share=0.5**halvings)
            try:
                with closing(run(smaller, list(left.values()), *rest)) as results:
                    for row, result in results:
                        del left[indices[row]]
                        yield indices[row], result
                return
            except torch.OutOfMemoryError:
                if not halvings:
                    notice("The GPU ran out of memory, so the rest goes in smaller batches.")
            # Only here, outside the handler, has the error let go of the failed pass's tensors.
            self.net.memory.clear()
            gc.collect()
        raise InputError(FULL_GPU)


def start(files: Checkpoint, device: str, dtype: str) -> Engine:
    """Load the weights and probe the tuned path. If it is not exact, say so and do without it."""
    decoding.memory_asked()  # a bad value is reported before the weights load
    net = load_network(files, device, dtype)
    with quiet(files.name):  # some faults show only once the model runs
        expected = _probe(Engine(net, 0))
    reason = _why_not(Engine(net, np.inf), expected)
    replaced = packing.PackedLinear, packing.WidenedLinear
    if reason and any(isinstance(module, replaced) for module in net.model.modules()):
        del net  # before loading again: two copies may not fit
        net = load_network(files, device, dtype)
    with quiet():
        reach = 0 if reason else _reach(net)
    may_need_cache = reach < np.inf and not _rotary_limit(net)
    reuses_cache = may_need_cache and not _why_not(Engine(net, 0, reuses_cache=True), expected)
    if reason:
        notice(
            f"The tuned path cannot serve {files.name} exactly ({reason}), so it takes the plain "
            f"path, which is {'several' if reuses_cache else 'many'} times slower."
        )
    else:
        lanes.add(net)
    return Engine(net, reach, reason, reuses_cache)


def _why_not(engine: Engine, expected: list[Result]) -> str:
    """Why an engine's results are not as expected, or "". The tuned path packs its network here."""
    dtype = engine.net.model.dtype
    tolerance = 1e-3 if dtype == torch.float32 else 8 * torch.finfo(dtype).eps
    try:
        with quiet():
            if engine.reach:
                if tuned.mixes_outside_attention(engine.net):
                    return "it has recurrent layers, or an attention of its own"
                packing.pack(engine.net.model)
            agrees = all(map(partial(_agree, tolerance), _probe(engine), expected))
    except torch.OutOfMemoryError:  # these two are the machine's fault, not the model's
        raise InputError(FULL_GPU) from None
    except InputError:
        raise
    except Exception as error:  # an unforeseen architecture, or its cache, can fail in any way
        return f"a probe raised {type(error).__name__}: {first_line(error)[:60]}"
    return "" if agrees else "its results differ on a probe"


def load_network(files: Checkpoint, device: str, dtype: str) -> Network:
    """The model as transformers gives it, less the checkpoint's own ideas on dtype and sampling."""
    config, safe_open = files.config.get_text_config(), transformers.modeling_utils.safe_open

    def unmapped(*args: Any, **options: Any) -> Any:
        """Read weights rather than map them: a mapped file stays resident beside its copy."""
        return safe_open(*args, **options | ({"backend": "pread"} if "backend" in options else {}))

    # The default attention cannot cap its scores, and some versions silently do not.
    attention = "eager" if getattr(config, "attn_logit_softcapping", None) else None
    options = {"dtype": getattr(torch, dtype), "device_map": device_map(device)}
    # In one thread, so that packing can reuse the memory that loading has freed.
    in_turn = {"HF_DEACTIVATE_ASYNC_LOAD": "1"} if device == "cpu" else {}
    with (
        patch.object(transformers.modeling_utils, "safe_open", unmapped),
        patch.dict(os.environ, in_turn),
    ):
        model, report = files.load(
            files.loader(),
            "If its files are damaged, fetch them again; if memory is short, use a smaller dtype.",
            attn_implementation=attention,
            output_loading_info=True,
            **options,
        )
    if missing := sorted(report["missing_keys"]):
        raise files.unfit(
            f"lacks {len(missing)} weights, such as {missing[0]}, which would be random. "
            "Name a whole causal language model."
        )
    if scales := sorted(key for key in report["unexpected_keys"] if "scale" in key):
        raise files.unfit(
            f"has {len(scales)} scales, such as {scales[0]}, that transformers does not apply, so "
            f"its weights would be wrong. Use the model that it was quantised from. {SERVE_IT}"
        )
    model.generation_config = transformers.GenerationConfig()
    lists = (m for m in model.get_decoder().modules() if isinstance(m, torch.nn.ModuleList))
    blocks = next((list(each) for each in lists if len(each) == config.num_hidden_layers), None)
    if blocks is None:
        raise files.unfit(f"keeps its blocks in no one list, so no state can be read. {SERVE_IT}")
    model.eval().requires_grad_(False)
    return Network(model, blocks, model.config.get_text_config(), find_card(model))


def device_map(device: str) -> str | None:
    """Where the weights go. Several GPUs are filled in turn, unless one of them is named."""
    if device == "cuda" and torch.cuda.device_count() > 1:
        return "auto"
    return None if device == "cpu" else device


def _probe(engine: Engine) -> list[Result]:
    """The results for two prompts that fork, of unequal length, with endings that fork again."""
    size, width = engine.net.config.vocab_size, engine.net.config.hidden_size
    t = tuple(np.random.default_rng(0).integers(size // 8, size // 2, 24).tolist())
    first = Prompt(t[:12], (8, 10), t[12:13], (t[13:16], t[13:14] + t[16:17]))
    prompts = [first, replace(first, tokens=t[:8] + t[17:23])]
    steering = Steering("project", {(len(engine.net.blocks) + 1) // 2: np.ones(width)})
    scored = dict(engine.score(prompts, steering))
    if engine.reach:  # again, since the second pass reuses the lower blocks of the first
        scored = dict(engine.score(prompts, steering))
    generated = dict(engine.generate(prompts, lambda _: False, 3, None))
    return [scored[0], scored[1], generated[0], generated[1]]


def _agree(tolerance: float, a: Result, b: Result) -> bool:
    # Rounding may break a tie the other way, and then only the steps up to it are comparable.
    n = shared(list(a["tokens"]), list(b["tokens"])) + 1 if "tokens" in a else None
    apart = np.linalg.norm(a["states"] - b["states"], axis=-1)
    close = apart <= tolerance * np.linalg.norm(b["states"], axis=-1)
    return close.all() and np.allclose(a["scores"][:n], b["scores"][:n], tolerance, tolerance)


def _reach(net: Network) -> float:
    """The length past which the model changes in a way that a short probe cannot show."""
    limits = [getattr(net.config, "attention_chunk_size", None), _rotary_limit(net)]
    window = getattr(net.config, "sliding_window", None)
    if window and not any(told for _, told in tuned.attention_layers(net)):
        limits.append(window)  # it lives in the model's own mask, which we replace
    return min(filter(None, limits), default=np.inf)


def _rotary_limit(net: Network) -> int | None:
    """The length past which all rotary frequencies change, for the earlier tokens too."""
    rope = getattr(net.config, "rope_parameters", None) or {}
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else None
