"""The fast way to generate: related prompts share their opening's keys and values throughout,
and a finished reply leaves the batch."""

import os
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

from fairnb.messages import InputError
from fairnb.models._engine import tuned
from fairnb.models._engine.network import Anchors, Done, Network, Placed, Results, watch
from fairnb.models._engine.packing import release_freed_memory
from fairnb.models._engine.tree import Tree, batches, grow, related
from fairnb.models._engine.tuned import Rule, TreeAttention, attention, logits, soft_cap
from fairnb.models.steering import Steering
from fairnb.models.tokens import Prompts, shared

# A CPU's sizes. A GPU's are in its `Card`.
MEMORY_BUDGET = 1_500_000_000  # bytes of keys and values
TOKEN_BUDGET = 12_288  # a small model gains nothing from the larger batch that would fit


def generate(
    net: Network, prompts: Prompts, done: Done, limit: int, steering: Steering | None = None
) -> Results:
    """Greedy replies of at most `limit` tokens, and the prompts' states."""
    memory = memory_asked() or (net.card.reply_bytes if net.card else MEMORY_BUDGET)
    fitting = memory // sum(size for size, _ in tuned.attention_layers(net))
    budget = net.within(min(fitting, net.card.reply_tokens if net.card else TOKEN_BUDGET))
    # On a GPU each row holds a whole prompt, padded to the longest.
    own = limit + (max(len(prompt.tokens) for prompt in prompts) if net.card else 0)
    for batch in batches(prompts, lambda _: own, budget, budget):
        for row, result in _generate(net, [prompts[i] for i in batch], done, limit, steering):
            yield batch[row], result
        release_freed_memory()  # the next batch's keys and values have other sizes


def _generate(
    net: Network, prompts: Prompts, done: Done, limit: int, steering: Steering | None
) -> Results:
    tree = grow([prompt.tokens for prompt in prompts])
    paths = [tree.paths[prompt.tokens] for prompt in prompts]
    kv_cache, anchors = KVCache(net, tree, prompts, limit), Anchors(prompts, paths)
    with watch(net, steering, anchors):
        hidden = tuned.forward(net, tree.tokens, tree.depths, kv_cache.fill)
    hidden, states = hidden[[path[-1] for path in paths]], anchors.take().cpu().numpy()
    tokens: list[list[int]] = [[] for _ in prompts]
    scores: list[list[float]] = [[] for _ in prompts]
    while True:
        best, chosen = logits(net, hidden).log_softmax(-1).max(-1)
        for row, token, log_p in zip(kv_cache.rows, chosen.tolist(), best.tolist(), strict=True):
            tokens[row].append(token)
            scores[row].append(log_p)
        finished = [row for row in kv_cache.rows if len(tokens[row]) == limit or done(tokens[row])]
        kv_cache.drop(finished)
        for row in finished:
            reply = {"tokens": np.array(tokens[row]), "scores": np.array(scores[row], np.float32)}
            yield row, {**reply, "states": states[row]}
        if not kv_cache.rows:
            return
        with watch(net, steering, None):
            last = np.array([tokens[row][-1] for row in kv_cache.rows])
            hidden = tuned.forward(net, last, kv_cache.advance(), kv_cache.attend)


class KVCache:
    """What each live reply attends to: its group's trunk, and its own tokens.

    A group is a run of related prompts, and its trunk is the opening that they all share. A row's
    own tokens are padded on the left, so that every row's next token goes in the same column.

    On a GPU, where a step's time goes to starting kernels, the trunks are empty and a layer's
    attention is one fused call.
    """

    def __init__(self, net: Network, tree: Tree, prompts: Prompts, limit: int) -> None:
        paths = [tree.paths[prompt.tokens] for prompt in prompts]
        opens = [i == 0 or not related(prompts[i - 1], p) for i, p in enumerate(prompts)]
        firsts = np.flatnonzero(opens)
        lasts = np.append(firsts[1:], len(prompts)) - 1
        # Prompts come sorted, so what the first and last share, all between them share.
        trunks = [
            paths[a][: 0 if net.card else shared(prompts[a].tokens, prompts[b].tokens)]
            for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)
        ]
        self.group = np.cumsum(opens) - 1
        self.slot = np.arange(len(prompts)) - firsts[self.group]
        self.trunk = _pad_left(trunks)
        self.own = _pad_left([p[len(trunks[g]) :] for p, g in zip(paths, self.group, strict=True)])
        self.lengths = np.array([len(path) for path in paths])
        self.tree, self.limit, self.within_tree = tree, limit, TreeAttention(net, tree)
        self.nodes = Placed(self.trunk), Placed(self.own)
        self.rows = list(range(len(prompts)))  # the live ones, in the order they are stored
        # The trunks' keys and values, then the rows' own. Each is [group or row, head, column, d].
        self.layers: list[list[Tensor]] = []
        self.masks: dict[tuple, Tensor] = {}
        self.steps = self.calls = 0

    def fill(self, q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        """Attention for the prompts' pass, which keeps each layer's keys and values."""
        rows, columns = self.own.shape
        trunk_nodes, own_nodes = (nodes.on(k.device) for nodes in self.nodes)
        trunk = [x[:, trunk_nodes].transpose(0, 1).contiguous() for x in (k, v)]
        own = [x.new_empty(rows, len(x), columns + self.limit, x.shape[2]) for x in (k, v)]
        for store, x in zip(own, (k, v), strict=True):
            store[:, :, :columns] = x[:, own_nodes].transpose(0, 1)
        self.layers.append(trunk + own)
        return self.within_tree(q, k, v, rule)

    @torch.inference_mode()
    def drop(self, finished: list[int]) -> None:
        """Take finished rows out. The last ones move into their places, so little is copied."""
        live = ~np.isin(self.rows, finished)
        count, used = int(live.sum()), self.own.shape[1] + self.steps
        holes, movers = np.flatnonzero(~live[:count]), count + np.flatnonzero(live[count:])
        if len(holes):
            moves = Placed(np.stack([holes, movers]))
            for store in (x for layer in self.layers for x in layer[2:]):
                to, source = moves.on(store.device)
                store[to, :, :used] = store[source, :, :used]
        for hole, mover in zip(holes, movers, strict=True):
            self.rows[hole] = self.rows[mover]
        del self.rows[count:]

    def advance(self) -> np.ndarray:
        """Begin a step, and give the position of each live row's new token."""
        self.steps, self.calls, self.masks = self.steps + 1, 0, {}
        self.slots = torch.tensor(self.group[self.rows]), torch.tensor(self.slot[self.rows])
        return self.lengths[self.rows] + self.steps - 1

    def attend(self, q: Tensor, k: Tensor, v: Tensor, rule: Rule) -> Tensor:
        """Attention for one new token a row."""
        trunk_k, trunk_v, *own = self.layers[self.calls]
        self.calls += 1
        used, mask = self.own.shape[1] + self.steps, self._mask(rule.window, q)
        own_k, own_v = (store[: len(self.rows), :, :used] for store in own)
        own_k[:, :, -1], own_v[:, :, -1] = k.transpose(0, 1), v.transpose(0, 1)
        q = q.transpose(0, 1).unflatten(1, (len(k), -1))
        if not self.trunk.size:
            return attention(q, own_k, own_v, mask, rule).flatten(1, 2)
        q = q * rule.scale
        scores = torch.cat([self._by_group(q, trunk_k.mT), q @ own_k.mT], dim=-1)
        weights = (soft_cap(scores, rule.cap) + mask).softmax(-1, dtype=torch.float32)
        on_trunk, on_own = weights.to(v.dtype).split([self.trunk.shape[1], used], dim=-1)
        return (self._by_group(on_trunk, trunk_v) + on_own @ own_v).flatten(1, 2)

    def _by_group(self, x: Tensor, trunk: Tensor) -> Tensor:
        """x[row] @ trunk[its group], reading each trunk once."""
        group, slot = self.slots
        grouped = x.new_zeros(len(trunk), x.shape[1], self.slot.max() + 1, *x.shape[2:])
        grouped[group, :, slot] = x
        return (grouped.flatten(2, 3) @ trunk).unflatten(2, grouped.shape[2:4])[group, :, slot]

    def _mask(self, window: int | None, like: Tensor) -> Tensor:
        if (window, like.device) not in self.masks:
            nodes = np.hstack([self.trunk[self.group[self.rows]], self.own[self.rows]])
            new = self.lengths[self.rows, None] + np.arange(self.steps)
            positions = np.hstack([np.where(nodes < 0, -1, self.tree.depths[nodes]), new])
            visible = (positions >= 0) & (new[:, -1:] - positions < (window or np.inf))
            mask = tuned.additive(torch.tensor(visible, device=like.device), like)
            self.masks[window, like.device] = mask[:, None, None]
        return self.masks[window, like.device]


def _pad_left(paths: list[np.ndarray]) -> np.ndarray:
    width = max(map(len, paths))
    return np.stack([np.pad(path, (width - len(path), 0), constant_values=-1) for path in paths])


def memory_asked() -> int | None:
    """The bytes of keys and values that `FAIRNB_BATCH_GB` allows a batch, if it is set."""
    if not (asked := os.environ.get("FAIRNB_BATCH_GB", "").strip()):
        return None
    with suppress(ValueError, OverflowError):
        if (size := int(float(asked) * 1e9)) > 0:
            return size
    raise InputError(f"FAIRNB_BATCH_GB is {asked!r}. Give gigabytes above 0, such as 4 or 0.5.")
