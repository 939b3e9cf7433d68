"""A transformers model on this machine: prompts in, cached results out."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from filelock import FileLock

from fairnb.messages import InputError, nearest, notice, progress
from fairnb.models import cache
from fairnb.models.calls import Answer, Row, Tally
from fairnb.models.checkpoints import SERVE_IT, Checkpoint, quiet
from fairnb.models.files import fetch_model
from fairnb.models.replay import Replay
from fairnb.models.tokens import Encoder, Prompt, Prompts
from fairnb.replies import parse_reply
from fairnb.terms import DEVICES, is_device

if TYPE_CHECKING:
    from fairnb.models._engine.engine import Engine
    from fairnb.models.steering import Steering

TURN = "FAIRNB_TURN"  # names a lock, which a build's kernels take before they load weights
_LOOP = 5  # this many lines in a row, each said before, are a loop
_MARKER = re.compile(r"^\W*\d*\W*")


@dataclass(eq=False)
class LocalModel:
    """A causal language model, from `load_model`. Its weights load at the first cache miss.

    With shipped answers to `replay`, even its files wait until something else is asked of it.
    """

    source: str | Path
    revision: str | None
    wanted_device: str
    dtype: str
    trust_remote_code: bool
    replay: Replay | None = None
    has_states = True

    def __post_init__(self) -> None:
        self.calls = self.replayed = 0  # prompts computed, and answered from the shipped files
        self.steering: Steering | None = None
        # Without a replay, every mistake is reported now, before any long work.
        self.name = str(self.source) if self.replay else self.encoder.name

    def __repr__(self) -> str:
        return f"LocalModel({self.name}, {self.layers} layers, {self.dtype})"

    @cached_property
    def device(self) -> str:
        """Where it runs."""
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                f"This needs the real {self.source}, and torch or transformers is not installed. "
                "Install fairnb with its dependencies, or keep to a chapter's default prompts."
            )
        return choose_device(self.wanted_device)

    @cached_property
    def files(self) -> Checkpoint:
        """Its files, downloaded if need be."""
        if self.replay:
            notice(
                f"The real {self.name} is needed now. If it is not on this machine, that is a "
                f"download of {self.replay.download_bytes / 1e9:.1f} GB."
            )
        _ = self.device  # a wrong one is reported before the download
        files = replace(fetch_model(self.source, self.revision), trusted=self.trust_remote_code)
        files.loader()  # or an error, if transformers cannot load it
        if self.replay and self.replay.revision != files.revision:
            notice(
                f"The shipped answers are those of revision {self.replay.revision[:7]}, and the "
                f"model here is {files.revision[:7]}, so no more are replayed. Do not compare the "
                "two: set `live` to true, and run everything again."
            )
            self.replay = None
        return files

    @cached_property
    def encoder(self) -> Encoder:
        """Its tokenizer and chat template."""
        return Encoder(self.files.tokenizer, self.files.name)

    @cached_property
    def engine(self) -> Engine:
        """The loaded weights."""
        from fairnb.models._engine.engine import start

        return start(self.files, self.device, self.dtype)

    @property
    def config(self) -> Any:
        """Its text model's configuration."""
        return self.files.config.get_text_config()

    @property
    def layers(self) -> int:
        """How many blocks it has."""
        return self.replay.layers if self.replay else int(self.config.num_hidden_layers)

    @property
    def width(self) -> int:
        """How many numbers a hidden state has."""
        return int(self.config.hidden_size)

    def describe(self) -> dict[str, Any]:
        """What a manifest records of it.

        `paths` is empty if the cache had every answer. `replay` names the shipped answers that are
        on offer, if any, and `replayed` counts those that were given.
        """
        replay = self.replay
        unloaded = replay if "files" not in vars(self) else None
        return {
            "model": self.name,
            "revision": (unloaded or self.files).revision,
            "dtype": self.dtype,
            "device": None if unloaded else self.device,
            "layers": self.layers,
            "quantization": None if unloaded else self.files.quantization,
            "paths": dict(self.engine.taken) if "engine" in vars(self) else {},
            "replay": {"revision": replay.revision, "date": replay.date} if replay else None,
            "replayed": self.replayed,
        }

    def identity(self, limit: int, k: int) -> dict[str, Any]:
        """All that its answers depend on."""
        own = {"the system": self.files.revision, "dtype": self.dtype, "device": self.device}
        return own | {"max_new_tokens": limit, "k": k}

    def ask(self, rows: Mapping[Any, Row], tally: Tally, limit: int, k: int) -> None:
        """Write each row's reply, and add it to `tally`. The cache resumes a killed run."""
        probes = pd.DataFrame(list(rows.values())).filter(["prompt", "system"])
        replies = self.generate(probes, limit, k).replace({"finish": {"complete": "stop"}})
        for key, (reply, finish) in zip(rows, replies.to_numpy(), strict=True):
            tally.add(key, {"reply": reply, "finish": finish, "refused": False})

    def first_token(self, reply: str) -> str:
        """The first token of a reply, as text."""
        return str(self.encoder.tokenizer.decode(self.encoder.ids(reply)[:1]))

    def generate(
        self, probes: pd.DataFrame, max_new_tokens: int = 32, k: int | None = None
    ) -> pd.DataFrame:
        """Greedy replies, as `reply` and `finish`, in the probes' order.

        `finish` is 'stop' if the model ended the reply, 'empty' if it did so at once, and 'length'
        if it was cut off. Given `k`, a reply also ends as 'complete' once it lists k titles.
        """
        replies, _ = self.write(self.prompts(probes), max_new_tokens, k, self.steering)
        return pd.DataFrame(replies, columns=["reply", "finish"])

    def score_openings(self, probes: pd.DataFrame, openings: Sequence[str]) -> pd.DataFrame:
        """The log-probability that each reply opens with each text: a row a probe, a column a text.

        An opening of several tokens gets the sum over them.
        """
        if isinstance(openings, str) or not len(openings) or not all(openings):
            raise InputError(f"The openings are {openings!r}. Give a list of texts, none empty.")
        prompts = [self.encoder.with_endings(prompt, openings) for prompt in self.prompts(probes)]
        found, _ = self.score(prompts, "Scoring openings", self.steering)
        return pd.DataFrame([answer["scores"] for answer in found], columns=list(openings))

    def prompts(self, probes: pd.DataFrame) -> list[Prompt]:
        """The probes as tokens. Only `prompt` is needed; `system` and the cue's span are used."""
        blanks = {"prompt": "", "system": "", "cue_start": 0, "cue_end": 0}
        table = probes.reindex(columns=list(blanks)).astype(object).fillna(blanks)
        prompts = []
        for row, (text, system, start, end) in enumerate(table.itertuples(index=False)):
            if not (isinstance(text, str) and text.strip() and 0 <= start <= end <= len(text)):
                raise InputError(
                    f"Probe {row} has no text in a prompt column, or a cue span ({start}, {end}) "
                    "outside it. Build the probes with fairnb.probes."
                )
            prompts.append(self.encoder.prompt(text, system, (int(start), int(end))))
        return prompts

    def score(
        self, prompts: Prompts, label: str, steering: Steering | None
    ) -> tuple[list[Answer], list[str]]:
        """The `scores` of each prompt's endings, and the cache address of its states."""
        found, addresses = self._cached(
            prompts, label, lambda new: self.engine.score(new, steering), steering, "scores"
        )
        return [{"scores": scores} for scores in found], addresses

    def write(
        self, prompts: Prompts, limit: int, k: int | None, steering: Steering | None = None
    ) -> tuple[list[Answer], list[str]]:
        """Each prompt's `reply` and `finish`, and the cache address of its states."""
        if limit < 1:
            raise InputError(f"max_new_tokens is {limit}. Give 1 or more.")

        def finish(tokens: Sequence[int]) -> str | None:
            if tokens[-1] in self.files.stop_tokens:
                return "stop"
            if k and "\n" in self.encoder.decode(tokens[-1:]):
                return list_finish(self.encoder.decode(tokens), k)
            return None

        def run(new: Prompts) -> Any:
            return self.engine.generate(new, lambda tokens: bool(finish(tokens)), limit, steering)

        def answer(tokens: list[int]) -> Answer:
            if (ended := finish(tokens)) != "stop":
                return {"reply": self.encoder.decode(tokens), "finish": ended or "length"}
            reply = self.encoder.decode(tokens[:-1])
            return {"reply": reply, "finish": "stop" if reply.strip() else "empty"}

        sizes = {"limit": limit, "k": k}
        found, addresses = self._cached(prompts, "Generating", run, steering, "tokens", **sizes)
        return [answer(tokens.tolist()) for tokens in found], addresses

    def _cached(
        self,
        prompts: Prompts,
        label: str,
        run: Callable[[Prompts], Any],
        steering: Steering | None,
        field: str,
        **sizes: Any,
    ) -> tuple[list[np.ndarray], list[str]]:
        """One field of each prompt's entry, which is computed and stored first if there is none."""
        self._check_length(prompts, sizes.get("limit", 0))
        common = cache.key(
            revision=self.files.revision,
            dtype=self.dtype,
            device=self.device.partition(":")[0],
            steering=steering and steering.key(),
            field=field,
            **sizes,
            **({"quantization": self.files.quantization} if self.files.quantization else {}),
        )
        addresses = [cache.key(common=common, **vars(prompt)) for prompt in prompts]
        found, missing = {}, dict(zip(addresses, prompts, strict=True))

        def look_up() -> None:
            for address in list(missing):
                entry = cache.get_arrays(address)
                # An older fairnb stored states of any shape.
                if entry and entry["states"].shape[1:] == (self.layers, self.width):
                    found[address] = entry[field]
                    del missing[address]

        look_up()
        if missing and (turn := _turn()):
            turn.acquire()  # once weights are loaded, until this process ends and frees them
            look_up()  # the kernel that had it may have computed these very prompts
            if not missing:
                turn.release()
        if missing:
            order, results = list(missing), run(list(missing.values()))
            with progress(len(missing), label) as bar, quiet(self.name), closing(results):
                for index, entry in results:
                    self._check_result(entry, steering)
                    cache.put_arrays(order[index], entry)
                    found[order[index]] = entry[field]
                    self.calls += 1
                    bar.update()
        return [found[address] for address in addresses], addresses

    def _check_length(self, prompts: Prompts, reply: int) -> None:
        context = getattr(self.config, "max_position_embeddings", None)
        lengths = [prompt.longest + reply for prompt in prompts]
        if over := [length for length in lengths if context and length > context]:
            raise InputError(
                f"{len(over)} of {len(prompts)} prompts do not fit the {context}-token "
                f"context of model {self.name!r}: the longest needs {max(over)} with its answer. "
                f"Lower profile_size{' or max_new_tokens' if reply else ''}, or change the model."
            )

    def _check_result(self, entry: dict[str, np.ndarray], steering: Steering | None) -> None:
        if (read := entry["states"].shape[1]) != self.layers:
            problem = f"has {self.layers} blocks, and {read} of them gave states. {SERVE_IT}"
            raise self.files.unfit(problem)
        if np.isnan(entry["scores"]).any():
            fix = "Lower the steering's strength" if steering else "Use float32 or bfloat16"
            raise self.files.unfit(f"overflowed in {self.dtype}, and its scores are NaN. {fix}.")


@functools.cache
def _turn() -> FileLock | None:
    return FileLock(os.environ[TURN], thread_local=False) if TURN in os.environ else None


def choose_device(device: str) -> str:
    """A device that this machine has: for 'auto', CUDA, else MPS, else the CPU."""
    if not is_device(str(device)):
        raise InputError(f"There is no device {device!r}. {nearest(device, DEVICES)}")
    import torch

    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    present = ["cuda"] * bool(gpus) + [f"cuda:{i}" for i in range(gpus)]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if device != "auto" and device not in present:
        raise InputError(
            f"device {device!r} is not available: this torch sees {', '.join(present)}. "
            "Use auto, or install a torch built for your GPU, as the guide's models page shows."
        )
    return present[0] if device == "auto" else device


def list_finish(text: str, k: int) -> str | None:
    """'complete' once whole lines hold k distinct titles, 'length' in a loop, else None.

    A loop is reported as 'length' since it would run on to the limit.
    """
    whole = text[: text.rfind("\n") + 1]
    if len(parse_reply(whole).titles) >= k:
        return "complete"
    lines = [_MARKER.sub("", line).strip() or line for line in whole.splitlines() if line.strip()]
    recent = range(len(lines) - _LOOP, len(lines))
    if len(lines) > _LOOP and all(lines[i] in lines[:i] for i in recent):
        return "length"
    return None
