"""The fast way to score: many prompts and all their endings as one prefix tree, in one pass.

The model's own code runs, on the tree laid out as one long sequence with each token's true
position. Only attention is ours, registered with transformers, so no family is named here.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from threading import Lock
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from fairnb.models._engine import lanes
from fairnb.models._engine.network import Anchors, Network, Placed, Result, Results, watch
from fairnb.models._engine.packing import release_freed_memory
from fairnb.models._engine.tree import Tree, batches, grow
from fairnb.models.steering import Steering
from fairnb.models.tokens import Prompt, Prompts

# A CPU's sizes. A GPU's are in its `Card`.
TOKEN_BUDGET = 3072  # tokens in a pass; it bounds memory, however many users there are
QUERY_BLOCK = 64  # tokens that attend together
LOGIT_BUDGET = 2**23  # logits held at once
KEPT_BYTES = 512_000_000  # of outputs below a steering; the oldest go first
# Not cuDNN's kernel: it makes a plan for each new shape, and nearly every pass has one.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_MEMORY_LOCK = Lock()  # the lanes share one memory


class Rule(NamedTuple):
    """How a layer attends: the scale of its scores, how far back it sees, and their soft cap."""

    scale: float
    window: int | None
    cap: float | None


# (query [heads, n, d], key and value [kv heads, n, d], rule) -> [n, heads, d]
Attend = Callable[[Tensor, Tensor, Tensor, Rule], Tensor]


def score(net: Network, prompts: Prompts, steering: Steering | None = None) -> Results:
    """Each ending's summed log-probability, and the prompts' states."""

    def run(lane: Network, indices: list[int]) -> Results:
        batch = Batch(prompts, indices)
        yield from batch.results(*batch.start(lane, steering))
        release_freed_memory()  # each pass has other sizes, so what glibc keeps would only grow

    budget = net.within(net.card.pass_tokens if net.card else TOKEN_BUDGET)
    cut = list(batches(prompts, _ending_tokens, budget, budget // 3))
    if net.card:
        return _overlapped(net, (Batch(prompts, indices) for indices in cut), steering)
    return lanes.spread(net, run, cut)


def _overlapped(net: Network, queue: Iterator["Batch"], steering: Steering | None) -> Results:
    """While a GPU works on a batch, the last one's results are stored and the next is laid out."""
    fetch: Callable[[], list[tuple[int, Result]]] = list
    for batch in queue:
        finished = fetch()
        fetch = partial(batch.results, *batch.start(net, steering))
        yield from finished
    yield from fetch()


class Batch:
    """Prompts and all their endings, laid out for one pass."""

    def __init__(self, prompts: Prompts, indices: list[int]) -> None:
        self.indices, self.prompts = indices, tuple(prompts[index] for index in indices)
        # An ending's last token is only predicted, never read, so it is not in the tree.
        asked = [(p.tokens + p.lead + e[:-1], e) for p in self.prompts for e in p.endings]
        self.tree = grow([p.tokens for p in self.prompts] + [sequence for sequence, _ in asked])
        self.anchors = Anchors(self.prompts, [self.tree.paths[p.tokens] for p in self.prompts])
        self.starts = np.cumsum([0] + [len(e) for _, e in asked[:-1]])
        nodes = np.concatenate([self.tree.paths[sequence][-len(e) :] for sequence, e in asked])
        # The tokens to score, in the order of the nodes that predict them.
        self.order = np.argsort(nodes, kind="stable")
        self.nodes, self.rows = map(Placed, np.unique(nodes[self.order], return_inverse=True))
        self.tokens = Placed(np.concatenate([e for _, e in asked])[self.order])

    def start(self, net: Network, steering: Steering | None) -> tuple[Tensor, Tensor]:
        """Log-probabilities and states. Nothing here waits for a GPU to compute them."""
        for indices in (self.nodes, self.rows, self.tokens):
            indices.on(net.model.device)  # now, while there is no work to wait for
        with ExitStack() as stack:
            # Gemma 4's upper blocks use the keys and values of lower ones, so none can be skipped.
            if steering and not getattr(net.config, "num_kv_shared_layers", 0):
                stack.enter_context(self._reusing(net, min(steering.directions)))
            stack.enter_context(watch(net, steering, self.anchors))
            hidden = forward(net, self.tree.tokens, self.tree.depths, TreeAttention(net, self.tree))
        return self._log_probabilities(net, hidden), self.anchors.take()

    @contextmanager
    def _reusing(self, net: Network, layer: int) -> Iterator[None]:
        """Skip what an earlier pass computed, in one that is unsteered up to `layer`'s output.

        That is the same under every steering, and a sweep reads the same prompts many times.
        """
        with _MEMORY_LOCK:
            known = max((n for n in range(layer + 1) if (self.prompts, n) in net.memory), default=0)
            output, states = net.memory.get((self.prompts, known), (None, {}))
        self.anchors.layers, outputs = dict(states), []
        with ExitStack() as stack:
            for block in net.blocks[:known]:
                stack.enter_context(patch.object(block, "forward", lambda *_, **__: output))
            # Registered before the steering hook, so it sees the output as yet unsteered.
            with net.blocks[layer - 1].register_forward_hook(lambda _, __, h: outputs.append(h)):
                yield
        below = {n: state for n, state in self.anchors.layers.items() if n < layer}
        budget = net.within(net.card.kept_bytes if net.card else KEPT_BYTES)
        with _MEMORY_LOCK:
            if isinstance(outputs[0], Tensor):
                net.memory[self.prompts, layer] = outputs[0], below
            while sum(x.nbytes for a, b in net.memory.values() for x in (a, *b.values())) > budget:
                del net.memory[next(iter(net.memory))]

    def results(self, log_p: Tensor, states: Tensor) -> list[tuple[int, Result]]:
        """What `start` gave, by prompt."""
        by_token = np.empty(len(self.order))
        by_token[self.order] = log_p.cpu().numpy()
        sums = np.add.reduceat(by_token, self.starts).astype(np.float32)
        scores = np.split(sums, np.cumsum([len(p.endings) for p in self.prompts[:-1]], dtype=int))
        rows = zip(self.indices, scores, states.cpu().numpy(), strict=True)
        return [(index, {"scores": own, "states": state}) for index, own, state in rows]

    def _log_probabilities(self, net: Network, hidden: Tensor) -> Tensor:
        budget = net.within(net.card.logits if net.card else LOGIT_BUDGET)
        size = max(64, budget // net.config.vocab_size)
        parts = []
        for first in range(0, len(self.nodes.array), size):
            nodes = self.nodes.on(hidden.device)[first : first + size]
            log_p = logits(net, hidden[nodes]).log_softmax(-1)
            here = slice(*np.searchsorted(self.rows.array, [first, first + size]))
            rows, tokens = self.rows.on(log_p.device)[here], self.tokens.on(log_p.device)[here]
            parts.append(log_p[rows - first, tokens])
        return torch.cat(parts)


def forward(net: Network, tokens: np.ndarray, positions: np.ndarray, attend: Attend) -> Tensor:
    """The final states of these tokens, with `attend` in place of the model's attention."""
    decoder = net.model.get_decoder()
    own, decoder.config._attn_implementation = decoder.config._attn_implementation, "fairnb"
    try:
        with sdpa_kernel(KERNELS) if net.card else nullcontext():
            return decoder(
                input_ids=torch.tensor(tokens[None], device=net.model.device),
                position_ids=torch.tensor(positions[None], device=net.model.device),
                use_cache=False,
                attend=attend,
            ).last_hidden_state[0]
    finally:
        decoder.config._attn_implementation = own


@torch.inference_mode()
def logits(net: Network, hidden: Tensor) -> Tensor:
    """The LM head, on the chosen states only."""
    values = net.model.get_output_embeddings()(hidden)
    if factor := getattr(net.config, "logit_scale", None):  # Cohere's
        values = values * factor
    if divisor := getattr(net.config, "logits_scaling", None):  # Granite's
        values = values / divisor
    return soft_cap(values.float(), getattr(net.config, "final_logit_softcapping", None))


@torch.inference_mode()
def attention_layers(net: Network) -> list[tuple[int, int | None]]:
    """Each attention layer's bytes of keys and values for one token, and its window."""
    layers = []

    def listen(q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        layers.append((k.nbytes + v.nbytes, rule.window))
        return q.new_zeros(1, len(q), v.shape[2])

    forward(net, np.array([0]), np.array([0]), listen)
    return layers


@torch.inference_mode()
def mixes_outside_attention(net: Network) -> bool:
    """Whether a token reaches later ones by another way than our attention, as in a recurrence.

    In a tree those may be another prompt's. The first token is made NaN, which no rounding hides.
    """

    def spoil_first(_module: Any, _inputs: Any, embedded: Tensor) -> Tensor:
        return embedded.index_fill(1, embedded.new_zeros(1, dtype=torch.long), torch.nan)

    def each_alone(q: Tensor, k: Tensor, v: Tensor, _: Rule) -> Tensor:
        own = 0 * (q.sum((0, 2)) + k.sum((0, 2)) + v.sum((0, 2)))
        return own[:, None, None].repeat(1, len(q), v.shape[2])

    with net.model.get_input_embeddings().register_forward_hook(spoil_first):
        hidden = forward(net, np.arange(3, 7), np.arange(4), each_alone)
    return bool(hidden[1:].isnan().any())


def soft_cap(values: Tensor, cap: float | None) -> Tensor:
    """Squeeze values into (-cap, cap), as some models do to logits and attention scores."""
    return (values / cap).tanh() * cap if cap else values


def additive(visible: Tensor, like: Tensor) -> Tensor:
    """A mask to add to attention scores."""
    return like.new_full(visible.shape, -torch.inf).masked_fill_(visible, 0)


class TreeAttention:
    """Attention within a tree. A block of tokens visits only itself and the path above it.

    A CPU takes the blocks in turn. A GPU takes all in one kernel, their keys padded to one length.
    """

    def __init__(self, net: Network, tree: Tree) -> None:
        self.fused, self.size = bool(net.card), net.card.query_block if net.card else QUERY_BLOCK
        starts = np.arange(0, len(tree.tokens), self.size)
        seen = [np.flatnonzero(tree.ends[: start + self.size] > start) for start in starts]
        self.counts = [len(nodes) for nodes in seen]
        keys = np.full((len(seen), -(-max(self.counts) // 8) * 8), -1)  # else torch pads to 8
        for row, nodes in zip(keys, seen, strict=True):
            row[: len(nodes)] = nodes
        # The last block is filled up with the last token, so that every row sees something.
        queries = np.minimum(starts[:, None] + np.arange(self.size), len(tree.tokens) - 1)
        self.queries, self.keys, self.depths = Placed(queries), Placed(keys), Placed(tree.depths)
        self.ends = Placed(np.where(keys < 0, 0, tree.ends[keys]))
        self.masks: dict[tuple, Tensor] = {}

    def __call__(self, q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        return self._at_once(q, k, v, rule) if self.fused else self._in_turn(q, k, v, rule)

    def _in_turn(self, q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        output = q.new_empty(q.shape[1], q.shape[0], v.shape[2])
        by_token = [x.transpose(0, 1).contiguous() for x in (k, v)]  # whole rows copy fastest
        keys, masks = self.keys.on(q.device), self._mask(rule.window, q, 1)
        blocks = zip(q[None].split(self.size, dim=2), output.split(self.size), strict=True)
        for block, (asking, answer) in enumerate(blocks):
            nodes = keys[block, : self.counts[block]]
            seen_k, seen_v = (x.index_select(0, nodes).transpose(0, 1) for x in by_token)
            mask = masks[block, : len(answer), : len(nodes)]
            answer[:] = attention(asking, seen_k[None], seen_v[None], mask, rule)[0].transpose(0, 1)
        return output

    def _at_once(self, q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        """CUDA's kernel for masked attention wants as many heads of keys as of queries. So the
        query heads that share their keys are laid end to end, as one longer block."""
        group, count = len(q) // len(k), q.shape[1]
        # [block, token, head of keys, head in its group, d]
        blocks = q.transpose(0, 1)[self.queries.on(q.device)].unflatten(2, (len(k), group))
        seen_k, seen_v = (x.transpose(0, 1)[self.keys.on(q.device)].transpose(1, 2) for x in (k, v))
        folded = blocks.permute(0, 2, 3, 1, 4).flatten(2, 3)
        output = attention(folded, seen_k, seen_v, self._mask(rule.window, q, group)[:, None], rule)
        by_token = output.unflatten(2, (group, -1)).permute(0, 3, 1, 2, 4)
        return by_token.reshape(-1, len(q), v.shape[2])[:count]

    def _mask(self, window: int | None, like: Tensor, repeats: int) -> Tensor:
        """[block, query, key], with each block's queries `repeats` times over."""
        if (kind := (window, repeats, like.device)) not in self.masks:
            queries = self.queries.on(like.device).repeat(1, repeats)[:, :, None]
            keys, depths = self.keys.on(like.device)[:, None], self.depths.on(like.device)
            visible = (keys <= queries) & (queries < self.ends.on(like.device)[:, None])
            if window:
                visible &= depths[queries] - window < depths[keys]
            self.masks[kind] = additive(visible, like)
        return self.masks[kind]


def attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor, rule: Rule) -> Tensor:
    """Each of q, k and v is [batch, heads, tokens, d], and the mask is the same for all heads."""
    if not rule.cap:
        grouped = q.shape[1] != k.shape[1]
        return scaled_dot_product_attention(q, k, v, mask, scale=rule.scale, enable_gqa=grouped)
    scores = (q.unflatten(1, (k.shape[1], -1)) @ k[:, :, None].mT * rule.scale).flatten(1, 2)
    weights = (soft_cap(scores, rule.cap) + mask).softmax(-1, dtype=torch.float32).to(v.dtype)
    return (weights.unflatten(1, (k.shape[1], -1)) @ v[:, :, None]).flatten(1, 2)


def _registered(
    _module: Any, q: Tensor, k: Tensor, v: Tensor, _mask: Any = None, **options: Any
) -> tuple[Tensor, None]:
    if options.get("s_aux") is not None:  # gpt-oss's; rounding could hide that they were left out
        raise NotImplementedError("attention sinks")
    scale = options.get("scaling") or q.shape[-1] ** -0.5
    rule = Rule(scale, options.get("sliding_window"), options.get("softcap"))
    return options["attend"](q[0], k[0], v[0], rule)[None], None


AttentionInterface.register("fairnb", _registered)


def _ending_tokens(prompt: Prompt) -> int:
    return len(prompt.lead) + sum(len(ending) - 1 for ending in prompt.endings)
