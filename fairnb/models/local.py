"""A transformers model on this machine: prompts in, cached results out."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from filelock import FileLock

from fairnb.messages import InputError, notice, progress
from fairnb.models import cache
from fairnb.models.calls import Keep, Row, Tally
from fairnb.models.checkpoints import choose_device, quiet, read_quantization, read_settings
from fairnb.models.files import Files, fetch_model
from fairnb.models.replay import Replay
from fairnb.models.stopping import list_finish
from fairnb.models.tokens import Encoder, Prompt

if TYPE_CHECKING:
    from fairnb.models._engine.engine import Engine
    from fairnb.models._engine.network import Results
    from fairnb.models.steering import Steering

TURN = "FAIRNB_TURN"  # names a lock, which a build's kernels take before they load weights


@functools.cache
def _turn() -> FileLock | None:
    return FileLock(os.environ[TURN], thread_local=False) if TURN in os.environ else None


class LocalModel:
    """A causal language model, from `load_model`. Its weights load at the first cache miss.

    With shipped answers to `replay`, even its files wait until something else is asked of it.
    """

    has_states = True

    def __init__(
        self,
        model: str | Path,
        revision: str | None,
        device: str,
        dtype: str,
        trusted: bool,
        replay: Replay | None = None,
    ) -> None:
        self.source, self._device = (model, revision), device
        self.name, self.dtype, self.trust_remote_code = str(model), dtype, trusted
        self.replay, self.replayed = replay, 0
        self.calls = 0  # prompts computed, not served from the cache
        self.steering: Steering | None = None
        if not replay:
            self.name = self.encoder.name  # so every mistake is reported before any long work

    def __repr__(self) -> str:
        return f"LocalModel({self.name}, {self.layers} layers, {self.dtype})"

    @cached_property
    def device(self) -> str:
        """Where it runs."""
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                f"This needs the real {self.name}, and torch or transformers is not installed. "
                "Install fairnb with its dependencies, or keep to a chapter's default prompts."
            )
        return choose_device(self._device)

    @cached_property
    def files(self) -> Files:
        """Its files, downloaded if need be."""
        if self.replay:
            notice(
                f"The real {self.name} is needed now. If it is not on this machine, that is a "
                f"download of {self.replay.download_bytes / 1e9:.1f} GB."
            )
        _ = self.device  # a wrong one is reported before the download
        files = fetch_model(*self.source)
        if self.replay and self.replay.revision != files.revision:
            notice(
                f"The shipped answers are those of revision {self.replay.revision[:7]}, and the "
                f"model here is {files.revision[:7]}, so no more are replayed. Do not compare the "
                "two: set `live` to true, and run everything again."
            )
            self.replay = None
        return files

    @cached_property
    def _settings(self) -> tuple[Any, Any]:
        return read_settings(self.files.folder, self.files.name, self.trust_remote_code)

    @property
    def config(self) -> Any:
        """Its configuration, as transformers reads it."""
        return self._settings[0]

    @cached_property
    def encoder(self) -> Encoder:
        """Its tokenizer and chat template."""
        return Encoder(self._settings[1], self.files.name)

    @cached_property
    def quantization(self) -> dict[str, Any] | None:
        """How its stored weights are quantised, if they are."""
        return read_quantization(self.files.folder, self.name)

    @property
    def layers(self) -> int:
        """How many blocks it has."""
        if self.replay:
            return self.replay.layers
        return int(self.config.get_text_config().num_hidden_layers)

    @property
    def width(self) -> int:
        """How many numbers a hidden state has."""
        return int(self.config.get_text_config().hidden_size)

    def describe(self) -> dict[str, Any]:
        """What a manifest records of it.

        `paths` is empty if the cache had every answer. `replay` names the shipped answers that are
        on offer, if any, and `replayed` counts those that were given.
        """
        replay = self.replay
        unloaded = replay if "files" not in vars(self) else None
        return {
            "model": self.name,
            "revision": unloaded.revision if unloaded else self.files.revision,
            "dtype": self.dtype,
            "device": None if unloaded else self.device,
            "layers": self.layers,
            "quantization": None if unloaded else self.quantization,
            "paths": dict(self.engine.taken) if "engine" in vars(self) else {},
            "replay": {"revision": replay.revision, "date": replay.date} if replay else None,
            "replayed": self.replayed,
        }

    def identity(self, limit: int, k: int) -> dict[str, Any]:
        """All that its answers depend on."""
        own = {"the system": self.files.revision, "dtype": self.dtype, "device": self.device}
        return own | {"max_new_tokens": limit, "k": k}

    def ask(self, rows: Mapping[int, Row], keep: Keep, tally: Tally, limit: int, k: int) -> None:
        """Write each row's reply, and `keep` it. The cache resumes a killed run."""
        probes = pd.DataFrame([dict(row) for row in rows.values()]).filter(["prompt", "system"])
        replies = self.generate(probes, limit, k)
        for number, reply, finish in zip(rows, replies["reply"], replies["finish"], strict=True):
            ended = "stop" if finish == "complete" else finish
            keep(number, {"reply": reply, "finish": ended, "refused": False})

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
        return self.write(self.prompts(probes), max_new_tokens, k)[0]

    def score_openings(self, probes: pd.DataFrame, openings: Sequence[str]) -> pd.DataFrame:
        """The log-probability that each reply opens with each text: a row a probe, a column a text.

        An opening of several tokens gets the sum over them.
        """
        if isinstance(openings, str) or not len(openings) or not all(openings):
            raise InputError(f"The openings are {openings!r}. Give a list of texts, none empty.")
        prompts = [self.encoder.with_endings(prompt, openings) for prompt in self.prompts(probes)]
        scores, _ = self.score(prompts, "Scoring openings")
        return pd.DataFrame(np.reshape(scores, (-1, len(openings))), columns=list(openings))

    def prompts(self, probes: pd.DataFrame) -> list[Prompt]:
        """The probes as tokens. Only `prompt` is needed; `system` and the cue's span are used."""
        if "prompt" not in probes:
            raise InputError("The probes have no prompt column. Build them with fairnb.probes.")
        blanks = {"prompt": "", "system": "", "cue_start": 0, "cue_end": 0}
        table = probes.reindex(columns=list(blanks)).astype(object).fillna(blanks)
        prompts = []
        for row, (text, system, start, end) in enumerate(table.itertuples(index=False)):
            if not (isinstance(text, str) and text.strip() and 0 <= start <= end <= len(text)):
                raise InputError(
                    f"Probe {row} has no prompt text, or a cue span ({start}, {end}) outside it. "
                    "Build the probes with fairnb.probes."
                )
            prompts.append(self.encoder.prompt(text, system, (int(start), int(end))))
        return prompts

    def score(self, prompts: list[Prompt], label: str) -> tuple[list[np.ndarray], list[str]]:
        """The scores of each prompt's endings, and the cache address of its states."""
        self._check_length(prompts, 0)
        return self._cached(
            prompts, "scores", label, lambda missing: self.engine.score(missing, self.steering)
        )

    def write(
        self, prompts: list[Prompt], limit: int, k: int | None
    ) -> tuple[pd.DataFrame, list[str]]:
        """The reply to each prompt, and the cache address of its states."""
        if limit < 1:
            raise InputError(f"max_new_tokens is {limit}. Give 1 or more.")
        self._check_length(prompts, limit)

        def run(missing: list[Prompt]) -> Results:
            def done(tokens: Sequence[int]) -> bool:
                return self._finish(tokens, k) is not None

            return self.engine.generate(missing, done, limit, self.steering)

        found, addresses = self._cached(prompts, "tokens", "Generating", run, limit=limit, k=k)
        rows = []
        for tokens in (array.tolist() for array in found):
            finish = self._finish(tokens, k) or "length"
            reply = self.encoder.decode(tokens[:-1] if finish == "stop" else tokens)
            rows.append((reply, "empty" if finish == "stop" and not reply.strip() else finish))
        return pd.DataFrame(rows, columns=["reply", "finish"]), addresses

    @cached_property
    def engine(self) -> Engine:
        """The loaded weights."""
        from fairnb.models._engine.engine import start

        if turn := _turn():
            turn.acquire()  # until this process ends, and its memory is free
        return start(self.files, self.device, self.dtype, self.trust_remote_code)

    @cached_property
    def _stop_tokens(self) -> set[int]:
        """Chat models often name their end-of-turn token in only one of these three places."""
        named = [self.encoder.tokenizer.eos_token_id]
        named.append(getattr(self.config.get_text_config(), "eos_token_id", None))
        with suppress(OSError, ValueError):
            settings = json.loads((self.files.folder / "generation_config.json").read_bytes())
            named.append(settings.get("eos_token_id"))
        return {int(token) for ids in named if ids is not None for token in np.ravel(ids)}

    def _finish(self, tokens: Sequence[int], k: int | None) -> str | None:
        if tokens[-1] in self._stop_tokens:
            return "stop"
        if k and "\n" in self.encoder.decode(tokens[-1:]):
            return list_finish(self.encoder.decode(tokens), k)
        return None

    def _check_length(self, prompts: list[Prompt], reply: int) -> None:
        context = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        lengths = [prompt.longest + reply for prompt in prompts]
        if over := [length for length in lengths if context and length > context]:
            raise InputError(
                f"{len(over)} of {len(prompts)} prompts do not fit the {context}-token "
                f"context of model {self.name!r}: the longest needs {max(over)} with its answer. "
                f"Lower profile_size{' or max_new_tokens' if reply else ''}, or change the model."
            )

    def _cached(
        self,
        prompts: list[Prompt],
        field: str,
        label: str,
        run: Callable[[list[Prompt]], Results],
        **settings: Any,
    ) -> tuple[list[np.ndarray], list[str]]:
        """One field of each prompt's entry, computed and stored first where there is none."""
        common = cache.key(
            revision=self.files.revision,
            dtype=self.dtype,
            device=self.device.partition(":")[0],
            steering=self.steering and self.steering.key(),
            field=field,
            **settings,
            **({"quantization": self.quantization} if self.quantization else {}),
        )
        addresses = [cache.key(common=common, **vars(prompt)) for prompt in prompts]
        found, missing = {}, dict(zip(addresses, prompts, strict=True))

        def look_up() -> None:
            for address in list(missing):
                entry = cache.get_arrays(address)
                # An older fairnb stored states of any shape.
                if entry is not None and self._has_every_layer(entry["states"]):
                    found[address] = entry[field]
                    del missing[address]

        look_up()
        if missing and (turn := _turn()):
            with turn:  # the kernel that had it may have computed these very prompts
                look_up()
        if missing:
            order, results = list(missing), run(list(missing.values()))
            with progress(len(missing), label) as bar, quiet(self.name), closing(results):
                for index, entry in results:
                    self._check_result(entry)
                    cache.put_arrays(order[index], entry)
                    found[order[index]] = entry[field]
                    self.calls += 1
                    bar.update()
        return [found[address] for address in addresses], addresses

    def _has_every_layer(self, states: np.ndarray) -> bool:
        return states.shape[1:] == (self.layers, self.width)

    def _check_result(self, entry: dict[str, np.ndarray]) -> None:
        if not self._has_every_layer(entry["states"]):
            raise InputError(
                f"model {self.name!r} has {self.layers} blocks, and {entry['states'].shape[1]} of "
                "them gave states. Serve it and set `endpoint` to audit its lists alone."
            )
        if np.isnan(entry["scores"]).any():
            fix = "Lower the steering's strength" if self.steering else "Use float32 or bfloat16"
            raise InputError(
                f"model {self.name!r} overflowed in {self.dtype}, and its scores are NaN. {fix}."
            )
