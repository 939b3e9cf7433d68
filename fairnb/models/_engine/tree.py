"""Prompts as a prefix tree, so that the tokens which they share are computed once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairnb.models.tokens import Prompt, Prompts, Tokens, shared


@dataclass(frozen=True)
class Tree:
    """Nodes in depth-first order: node a is at or above node b when a <= b < ends[a]."""

    tokens: np.ndarray
    depths: np.ndarray  # a node's position in every sequence that holds it
    ends: np.ndarray
    paths: dict[Tokens, np.ndarray]  # the nodes of each sequence


def grow(sequences: Sequence[Tokens]) -> Tree:
    """The prefix tree of these sequences. Sorting them puts its nodes in depth-first order."""
    tokens: list[int] = []
    depths: list[int] = []
    ends = np.zeros(sum(map(len, sequences)), dtype=np.int64)
    previous: Tokens = ()
    paths = {previous: np.arange(0)}
    for sequence in sorted(set(sequences)):
        n = shared(previous, sequence)
        new = np.arange(len(tokens), len(tokens) + len(sequence) - n)
        paths[sequence] = np.concatenate([paths[previous][:n], new])
        tokens.extend(sequence[n:])
        depths.extend(range(n, len(sequence)))
        ends[paths[sequence]] = len(tokens)
        previous = sequence
    return Tree(np.array(tokens), np.array(depths), ends[: len(tokens)], paths)


def related(a: Prompt, b: Prompt) -> bool:
    """Whether two prompts open alike for most of their length, as one user's conditions do."""
    return 2 * shared(a.tokens, b.tokens) >= max(len(a.tokens), len(b.tokens))


def batches(
    prompts: Prompts, extra: Callable[[Prompt], int], budget: int, enough: int
) -> Iterator[list[int]]:
    """Indices of prompts that share much, in batches of at most `budget` tokens, or of one prompt.

    A prompt costs its unshared tokens and `extra`. A batch that has reached `enough` ends where
    the next prompt is unrelated, since a cut there wastes nothing.
    """
    batch: list[int] = []
    size = 0
    for index in sorted(range(len(prompts)), key=lambda i: prompts[i].tokens):
        prompt = prompts[index]
        alone = len(prompt.tokens) + extra(prompt)
        if batch:
            last = prompts[batch[-1]]
            grown = size + alone - shared(last.tokens, prompt.tokens)
            if grown <= budget and (size < enough or related(last, prompt)):
                batch, size = [*batch, index], grown
                continue
            yield batch
        batch, size = [index], alone
    if batch:
        yield batch
