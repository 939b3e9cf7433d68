"""The obvious way to run a model: one prompt at a time, through transformers' public interface.

It serves any causal model. The tuned path is checked against it, on load and in the tests.
"""

import copy
import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fairnb.models._engine.network import Anchors, Done, Network, Result, Results, watch
from fairnb.models.steering import Steering
from fairnb.models.tokens import Prompt, Prompts, Tokens

TOKEN_BUDGET = 2048
CACHED_TOKEN_BUDGET = 8192  # each ending in a batch has its own copy of the prompt's cache
_CACHE_NAMES = ("cache", "past_key_values", "cache_params")  # by family and version


def score(
    net: Network, prompts: Prompts, steering: Steering | None = None, cached: bool = False
) -> Results:
    """Each ending's summed log-probability, from a full sequence of its own, and the states.

    If `cached`, a prompt is read once, and its endings go on from the model's own cache.
    """
    for index, prompt in enumerate(prompts):
        before, anchors = prompt.tokens + prompt.lead, _anchors(prompt)
        size = max(1, net.within(CACHED_TOKEN_BUDGET if cached else TOKEN_BUDGET) // prompt.longest)
        batches = [prompt.endings[i : i + size] for i in range(0, len(prompt.endings), size)]
        with watch(net, steering, anchors):
            run = partial(_in_full, net, before)
            if cached:
                ids = _ids(net, [before])
                run = partial(_from_cache, net, net.model(input_ids=ids, use_cache=True))
            scores = np.concatenate([run(endings) for endings in batches])
        yield index, _result(scores, anchors)


def _in_full(net: Network, before: Tokens, endings: Sequence[Tokens]) -> list[float]:
    width, sums = max(map(len, endings)), []
    # Padding on the right needs no mask: no real token can see it. Token 0 may draw a warning.
    ids = _ids(net, [before + ending + ending[-1:] * (width - len(ending)) for ending in endings])
    for row, ending in zip(net.model(input_ids=ids, use_cache=False).logits, endings, strict=True):
        log_p = row[len(before) - 1 :].float().log_softmax(-1)
        sums.append(sum(log_p[i, token].item() for i, token in enumerate(ending)))
    return sums


def _from_cache(net: Network, output: Any, endings: Sequence[Tokens]) -> list[float]:
    """A token at a time, as in a beam search, since a recurrent model may take no more at once."""
    name = next(name for name in _CACHE_NAMES if name in output)
    cache, logits = copy.deepcopy(output[name]), output.logits
    sums = torch.zeros(len(endings), dtype=torch.float64)
    rows = dict.fromkeys(range(len(endings)), 0)  # each live ending's, in the cache and the logits
    for step in range(max(map(len, endings))):
        log_p = logits[:, -1].float().log_softmax(-1)
        sums[list(rows)] += log_p[list(rows.values()), [endings[i][step] for i in rows]].cpu()
        if live := [i for i in rows if len(endings[i]) > step + 1]:
            cache.reorder_cache(_ids(net, [rows[i] for i in live]))
            ids = _ids(net, [[endings[i][step]] for i in live])
            logits = net.model(input_ids=ids, use_cache=True, **{name: cache}).logits
            rows = {i: row for row, i in enumerate(live)}
    return sums.tolist()


def generate(
    net: Network, prompts: Prompts, done: Done, limit: int, steering: Steering | None = None
) -> Results:
    """Greedy replies of at most `limit` tokens, and the prompts' states."""

    def stop(start: int, ids: Tensor, *_: Any, **__: Any) -> Tensor:
        return torch.tensor([done(ids[0, start:].tolist())], device=ids.device)

    # Asked for the last token's logits alone, Gemma 4 skips its upper blocks for the other tokens.
    can_skip = "logits_to_keep" in inspect.signature(net.model.forward).parameters
    for index, prompt in enumerate(prompts):
        ids, start, anchors = _ids(net, [prompt.tokens]), len(prompt.tokens), _anchors(prompt)
        with watch(net, steering, anchors):
            output = net.model.generate(
                input_ids=ids,
                attention_mask=torch.ones_like(ids),
                do_sample=False,
                max_new_tokens=limit,
                stopping_criteria=[partial(stop, start)],
                output_logits=True,
                return_dict_in_generate=True,
                **({"logits_to_keep": 0} if can_skip else {}),
            )
        scores = torch.cat(output.logits).float().log_softmax(-1).amax(-1).cpu().numpy()
        tokens = output.sequences[0, start:].cpu().numpy()
        yield index, _result(scores, anchors) | {"tokens": tokens}


def _ids(net: Network, values: list) -> Tensor:
    return torch.tensor(values, device=net.model.device)


def _anchors(prompt: Prompt) -> Anchors:
    return Anchors([prompt], [np.arange(len(prompt.tokens))])


def _result(scores: np.ndarray, anchors: Anchors) -> Result:
    return {"scores": scores.astype(np.float32), "states": anchors.take()[0].cpu().numpy()}
