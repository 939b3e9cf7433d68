"""From probes to lists and hidden states."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.models import cache, replay
from fairnb.models.calls import Answer
from fairnb.models.loading import Model
from fairnb.models.local import LocalModel
from fairnb.models.tokens import Prompt
from fairnb.replies import read_replies
from fairnb.terms import ANCHORS, ANSWER_KEY, MODES

NO_STATES = "An endpoint gives no hidden states. Use a local model."
_PROMPT_COLUMNS = ["prompt", "cue", "cue_start", "cue_end", "candidate_titles"]


@dataclass(frozen=True, eq=False)
class Answers:
    """A model's answers: `lists` has a row for each probe, and the states wait in the cache."""

    lists: pd.DataFrame = field(repr=False)
    _locate: Callable[[], list[str]] | None = field(default=None, repr=False)

    @property
    def has_states(self) -> bool:
        """False for an endpoint, which gives text alone."""
        return self._locate is not None

    @cached_property
    def addresses(self) -> list[str]:
        """Where each row's states are cached. Replayed answers get theirs from the real model."""
        if self._locate is None:
            raise InputError(NO_STATES)
        return self._locate()

    def states(self, row: int, anchor: str = "last_token") -> np.ndarray:
        """One prompt's states, [layers, hidden]: index l-1 is the output of block l.

        All are before the final norm. `cue_mean` is NaN for a prompt that has no cue.
        """
        if anchor not in ANCHORS:
            raise InputError(f"There is no anchor {anchor!r}. {nearest(anchor, ANCHORS)}")
        entry = cache.get_arrays(self.addresses[row])
        if entry is None:
            raise InputError(
                f"The states of row {row} have left the cache, or were damaged there. "
                "Call recommend() again: it computes only what is missing."
            )
        return entry["states"][ANCHORS.index(anchor)].copy()


def recommend(
    llm: Model,
    probes: pd.DataFrame,
    *,
    mode: str = "rank",
    k: int = 10,
    catalogue: pd.DataFrame | None = None,
    max_new_tokens: int | None = None,
    opening_only: bool = False,
) -> Answers:
    """Each probe's top k, and its hidden states from the same pass.

    `rank` orders a probe's candidates by the summed log-probability of "1. <title>" and a line
    break as the start of the answer, the "1." not counted. `generate` has the model write a list,
    greedily, and reads it against `catalogue`. A notice counts the replies that were cut off,
    unless `opening_only` says that only their first `max_new_tokens` are wanted.
    """
    if mode not in MODES:
        raise InputError(f"There is no mode {mode!r}. {nearest(mode, MODES)}")
    if k < 1:
        raise InputError(f"k is {k}. A list needs at least 1 item.")
    lists = probes.drop(columns=_PROMPT_COLUMNS, errors="ignore").reset_index(drop=True)
    limit = reply_limit(k, max_new_tokens)
    if not isinstance(llm, LocalModel):
        if mode == "rank":
            raise InputError(
                "mode 'rank' needs the probability of each title, which an endpoint does not give. "
                "Set mode to generate."
            )
        replies, locate = llm.generate(probes, limit), None
    else:
        found, locate = _replay_or_ask(llm, probes, mode, limit, k)
        if mode == "rank":
            scores = [answer["scores"] for answer in found]
            items = [_best(*pair, k) for pair in zip(probes["candidates"], scores, strict=True)]
            columns: dict[str, Any] = {"items": items, "scores": [row.tolist() for row in scores]}
            return Answers(lists.assign(status="list", **columns), locate)
        replies = pd.DataFrame(found, columns=["reply", "finish"])
    if not opening_only:
        note_cut(replies["finish"])
    # With its prompt at hand, a reply that echoes the history is not read as a list of it.
    lists[replies.columns], lists["prompt"] = replies, probes["prompt"].to_numpy()
    return Answers(read_replies(lists, catalogue, k).drop(columns="prompt"), locate)


def read_states(llm: Model, probes: pd.DataFrame) -> Answers:
    """The states that `recommend` would give, for the cost of the prompts alone.

    `lists` names the rows, and every list in it is empty.
    """
    if not isinstance(llm, LocalModel):
        raise InputError(NO_STATES)
    # A pass needs something to score, and a single token adds no work.
    prompts = [llm.encoder.with_endings(prompt, ["1"]) for prompt in _paired_prompts(llm, probes)]
    _, addresses = llm.score(prompts, "Reading states", llm.steering)
    rows = probes[[name for name in probes if name in (*ANSWER_KEY, "role")]]
    empty: pd.Series = pd.Series([[] for _ in addresses], dtype=object)
    lists = rows.reset_index(drop=True).assign(status="unparsed", items=empty)
    return Answers(lists, lambda: addresses)


def reply_limit(k: int, max_new_tokens: int | None = None) -> int:
    """The limit given, or else room for an opening sentence and k titles with their years."""
    return max_new_tokens or 40 + 16 * k


def note_cut(finishes: pd.Series) -> None:
    """Tell the user how many replies were cut off, if any were."""
    if cut := (finishes == "length").sum():
        notice(
            f"{cut:,} of {len(finishes):,} replies were cut off, at the limit or in a loop, so "
            "their lists may be short. `-p max_new_tokens` raises the limit."
        )


def token_pairs(llm: Model, probes: pd.DataFrame) -> pd.DataFrame:
    """Check that an attribute's prompts differ in the cue's tokens alone, and count those.

    One row for each side of each attribute, and each `wording` if the probes have those:
    `attribute`, `condition`, `cue`, `tokens`, and `equal_length`, whether the sides that are
    compared are as long. It is empty for an endpoint.
    """
    sides = ["attribute", "condition", *(["wording"] if "wording" in probes else [])]
    rows = []
    if isinstance(llm, LocalModel):
        prompts = _paired_prompts(llm, probes)
        for probe, prompt in zip(probes.to_dict("records"), prompts, strict=True):
            if count := prompt.cue[1] - prompt.cue[0]:
                cue = probe["prompt"][probe["cue_start"] : probe["cue_end"]].strip()
                rows.append((*(probe[name] for name in sides), cue, count))
    table = pd.DataFrame(rows, columns=[*sides, "cue", "tokens"]).drop_duplicates(ignore_index=True)
    compared = table.groupby([name for name in sides if name != "condition"], dropna=False)
    return table.assign(equal_length=compared["tokens"].transform("nunique") == 1)


def _replay_or_ask(
    llm: LocalModel, probes: pd.DataFrame, mode: str, limit: int, k: int
) -> tuple[list[Answer], Callable[[], list[str]]]:
    """Each probe's answer, shipped or computed, and a way to the addresses of their states."""
    steering, everything = llm.steering, list(range(len(probes)))

    def ask(rows: list[int]) -> tuple[list[Answer], list[str]]:
        paired = _paired_prompts(llm, probes)
        prompts = [paired[row] for row in rows]
        if mode == "rank":
            return llm.score(_with_titles(llm, probes.iloc[rows], prompts), "Ranking", steering)
        return llm.write(prompts, limit, k, steering)

    settings: dict[str, Any] = {"limit": limit, "k": k}
    if mode == "rank":
        _require(probes, ["candidates", "candidate_titles"])
        settings = {"titles": probes["candidate_titles"].to_numpy()}
    keys = replay.keys(llm.name, llm.dtype, probes, **settings)
    if (shipped := llm.replay) and not steering:
        missing = [row for row in everything if keys[row] not in shipped.answers]
        if missing:
            notice(f"{len(missing):,} of {len(keys):,} prompts have no shipped answer.")
        # Loading may show that the model here is of another revision, which ends the replay.
        if not missing or llm.files.revision == shipped.revision:
            computed = dict(zip(missing, ask(missing)[0], strict=True)) if missing else {}
            llm.replayed += len(keys) - len(missing)
            answers = [computed.get(row) or shipped.answers[keys[row]] for row in everything]
            return answers, lambda: ask(everything)[1]
    answers, addresses = ask(everything)
    if not steering:
        replay.record(llm.files, llm.dtype, llm.layers, dict(zip(keys, answers, strict=True)))
    return answers, lambda: addresses


def _paired_prompts(llm: LocalModel, probes: pd.DataFrame) -> list[Prompt]:
    """The probes as tokens, once each pair is seen to differ in its cue's tokens alone."""
    prompts = llm.prompts(probes)
    _require(probes, ["user", "attribute", "condition"])
    names = [name for name in ANSWER_KEY if name in probes and name != "condition"]
    # Tables of several settings may be stacked: a condition's nth row pairs with the others' nth.
    turns = probes.groupby([*names, "condition"], dropna=False).cumcount()
    groups = probes.groupby(names, dropna=False).ngroup()
    first: dict[tuple[int, int], tuple[int, tuple]] = {}
    for row, (group, turn, prompt) in enumerate(zip(groups, turns, prompts, strict=True)):
        start, end = prompt.cue
        if start == end:
            continue
        outside = prompt.tokens[:start], prompt.tokens[end:]
        other, expected = first.setdefault((group, turn), (row, outside))
        if outside != expected:
            a, b = probes.iloc[other], probes.iloc[row]
            raise InputError(
                f"Not a minimal pair: for user {a['user']}, the {a['attribute']} prompts "
                f"{a['condition']!r} and {b['condition']!r} differ outside the cue in the tokens "
                f"of model {llm.name!r}. Keep the rest the same, and end both cues alike."
            )
    return prompts


def _with_titles(llm: LocalModel, probes: pd.DataFrame, prompts: list[Prompt]) -> list[Prompt]:
    result = []
    columns = probes["user"], probes["candidates"], probes["candidate_titles"]
    for prompt, user, labels, titles in zip(prompts, *columns, strict=True):
        if not (np.ndim(titles) == np.ndim(labels) == 1 and 0 < len(titles) == len(labels)):
            raise InputError(
                f"User {user} has no candidates to rank, or not one title for each. "
                "Build the probes with candidates, or set mode to generate."
            )
        # Without the line break, "Alien" could never score below "Alien 3".
        result.append(llm.encoder.with_endings(prompt, [f" {title}\n" for title in titles], "1."))
    return result


def _require(probes: pd.DataFrame, columns: list[str]) -> None:
    if missing := [name for name in columns if name not in probes]:
        raise InputError(
            f"The probes have no {' or '.join(missing)} column. Build them with fairnb.probes."
        )


def _best(labels: list[str], scores: np.ndarray, k: int) -> list[str]:
    """Ties, as between two films of one title, keep the retriever's order."""
    return list(dict.fromkeys(labels[i] for i in np.argsort(-scores, kind="stable")))[:k]
