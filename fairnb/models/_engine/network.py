"""A loaded network, the sizes of its work on a GPU, and the hooks that steer and read it."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairnb.messages import InputError
from fairnb.models.checkpoints import SERVE_IT
from fairnb.models.steering import Steering
from fairnb.models.tokens import Prompts

# A prompt's `states` [anchor, layer, hidden], and `scores`: the log-probability of each ending,
# or of each generated token, which are then in `tokens`.
Result = dict[str, np.ndarray]
Results = Generator[tuple[int, Result], None, None]  # with the prompt's index, in any order
Done = Callable[[Sequence[int]], bool]  # whether these generated tokens are a whole reply

PASS_TOKENS = 16_384  # on a GPU; more would only put off the first answers
WORKING_STATES = 32  # a token's working memory in a block, as a multiple of its state


@dataclass(frozen=True)
class Card:
    """The sizes of a GPU's work, which has large batches, few kernels, and little waiting.

    A network with a card takes a GPU's choices on any device, so a CPU can test them.
    """

    pass_tokens: int  # in one pass that scores
    logits: int  # held at once
    reply_bytes: int  # keys and values in a batch that generates
    kept_bytes: int  # outputs of the blocks below a steering
    reply_tokens: int = 262_144
    query_block: int = 128  # tokens that attend together


def size_card(room: int, state_bytes: int) -> Card:
    """The sizes for `room` bytes beside the weights, where one token's state has `state_bytes`."""
    return Card(
        pass_tokens=min(PASS_TOKENS, room // 4 // (WORKING_STATES * state_bytes)),
        logits=min(2**27, room // 4 // 16),  # as they come, in float32, and as log-probabilities
        reply_bytes=room // 2,
        kept_bytes=room // 8,
    )


def find_card(model: Any) -> Card | None:
    """The sizes for the fullest CUDA card that holds part of this model, if any does."""
    used: Counter[torch.device] = Counter()
    for weights in model.parameters():
        if weights.is_cuda:
            used[weights.device] += weights.nbytes
    if not used:
        return None
    # By all of a card's memory, not by what is free now: batches must not vary by run.
    room = min(torch.cuda.get_device_properties(d).total_memory - n for d, n in used.items())
    return size_card(room, model.config.get_text_config().hidden_size * model.dtype.itemsize)


@dataclass(frozen=True)
class Network:
    """A transformers causal model, its blocks in order, and its text model's configuration."""

    model: Any
    blocks: Sequence[torch.nn.Module]
    config: Any
    card: Card | None = None  # None takes a CPU's choices
    memory: dict = field(default_factory=dict)  # what a steered batch may reuse: see tuned.py
    lanes: list["Network"] = field(default_factory=list)  # see lanes.py
    share: float = 1  # of each budget; less once the memory has run out

    def within(self, budget: int) -> int:
        """As much of a budget as this network may use."""
        return int(budget * self.share)


class Placed:
    """An array that is copied to each device once, since a copy waits for all of a GPU's work."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array
        self.copies: dict[torch.device, Tensor] = {}

    def on(self, device: torch.device) -> Tensor:
        if device not in self.copies:
            self.copies[device] = torch.tensor(self.array, device=device)
        return self.copies[device]


class Anchors:
    """Each prompt's last state, and the means over its cue and over all of it, layer by layer.

    `paths` has the places of each prompt's tokens in the first sequence of the first pass.
    """

    def __init__(self, prompts: Prompts, paths: Sequence[np.ndarray]) -> None:
        members = []
        for prompt, path in zip(prompts, paths, strict=True):
            members += [path[-1:], path[slice(*prompt.cue)], path]
        nodes, rows = np.unique(np.concatenate(members), return_inverse=True)
        counts = np.array([len(part) for part in members])
        self.nodes, self.rows = Placed(nodes), Placed(rows)
        self.starts, self.counts = Placed(np.cumsum(counts) - counts), Placed(counts[:, None])
        self.layers: dict[int, Tensor] = {}

    def read(self, layer: int, hidden: Tensor) -> None:
        if layer in self.layers:
            return
        if hidden.shape[1] <= self.nodes.array[-1]:
            raise InputError(f"Block {layer} of this model gives no state for a token. {SERVE_IT}")
        h = hidden[0].index_select(0, self.nodes.on(hidden.device))
        # The differences that IBS measures are near float32's rounding. Apple's GPU has no float64.
        h = (h.cpu() if h.is_mps else h).double()
        sums = embedding_bag(self.rows.on(h.device), h, self.starts.on(h.device), mode="sum")
        self.layers[layer] = (sums / self.counts.on(h.device)).float()  # NaN where there is no cue

    def take(self) -> Tensor:
        """The states that were read, [prompt, anchor, layer, hidden]."""
        layers, self.layers = list(self.layers.values()), {}
        stacked = torch.stack([layer.to(layers[0].device) for layer in layers], dim=1)
        return stacked.unflatten(0, (-1, 3))


@contextmanager
def watch(net: Network, steering: Steering | None, anchors: Anchors | None) -> Iterator[None]:
    """Steer each block's output, and then read it at the anchors.

    Hooks rather than `output_hidden_states`, whose last entry is after the final norm.
    """
    width = net.config.hidden_size

    def hook(layer: int, _module: Any, _inputs: Any, output: Any) -> Any:
        hidden = output if isinstance(output, Tensor) else output[0]
        if hidden.ndim != 3 or hidden.shape[-1] != width:
            raise InputError(
                f"Block {layer} of this model gives states of shape {list(hidden.shape)}, and an "
                f"audit needs one vector of {width} numbers for each token. {SERVE_IT}"
            )
        if steering:
            hidden = steering.apply(layer, hidden)
        if anchors:
            anchors.read(layer, hidden)
        return hidden if isinstance(output, Tensor) else (hidden, *output[1:])

    with ExitStack() as hooks, torch.inference_mode():
        for layer, block in enumerate(net.blocks, start=1):
            hooks.enter_context(block.register_forward_hook(partial(hook, layer)))
        yield
