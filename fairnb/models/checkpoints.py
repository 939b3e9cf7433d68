"""What a model's files say of it, and what transformers makes of them, before its weights load."""

import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np

from fairnb.messages import InputError, notice

_CAUSAL = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
_MISTRALS = ("mistral", "mistral3", "ministral", "pixtral", "voxtral")
_ABOUT_CODE = (DeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)
_UPGRADE = "A new architecture may need a newer transformers."
SERVE_IT = "To audit its lists alone, serve the model and set `endpoint`."


@dataclass(eq=False)
class Checkpoint:
    """Where a model is on this machine, and what identifies it anywhere."""

    name: str
    revision: str  # the hub's commit, or a hash of a folder's content
    folder: Path
    trusted: bool = False  # whether code that comes with it may run

    @property
    def size(self) -> int:
        """The bytes that it takes to download."""
        return sum(file.stat().st_size for file in self.folder.iterdir() if file.is_file())

    def read(self, file: str) -> dict[str, Any]:
        """One of its JSON files. One that is missing or damaged holds nothing."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.folder / file).read_bytes()))
        return {}

    def unfit(self, problem: str) -> InputError:
        """An error to raise. `problem` goes on from the model's name."""
        return InputError(f"model {self.name!r} {problem}")

    def check_kind(self) -> None:
        """Refuse all but a causal language model in transformers' format."""
        # Without PEFT, transformers would load the weights beside an adapter and leave it out.
        if (self.folder / "adapter_config.json").exists():
            raise self.unfit(
                "has an adapter (adapter_config.json), which fairnb does not apply. Merge it with "
                f"PEFT's merge_and_unload, and save that to a new folder. {SERVE_IT}"
            )
        if not (config := self.read("config.json")):
            raise self.unfit(f"has no readable config.json. Is it a GGUF? {SERVE_IT}")
        kinds = config.get("architectures") or ["ForCausalLM"]
        if config.get("is_encoder_decoder") or not any(kind.endswith(_CAUSAL) for kind in kinds):
            kind = "an encoder-decoder" if config.get("is_encoder_decoder") else f"a {kinds[0]}"
            raise self.unfit(
                f"is {kind}, and an audit needs a causal (decoder-only) language model. "
                "Choose one such as Llama, Qwen, Mistral or Gemma."
            )

    def loader(self) -> str:
        """The transformers class that loads it, or an error. Some load only as vision models."""
        from transformers.models.auto import modeling_auto

        if (settings := self.quantization) is not None:
            from transformers.quantizers.auto import AUTO_QUANTIZER_MAPPING

            method = settings.get("quant_method")
            is_bitsandbytes = settings.get("load_in_4bit") or settings.get("load_in_8bit")
            # transformers would only warn, and load the weights without their scales.
            if method not in AUTO_QUANTIZER_MAPPING and not is_bitsandbytes:
                raise self.unfit(
                    f"is quantised by {method!r}, which this transformers cannot undo, so its "
                    f"weights would be wrong. Use the model that it was made from. {SERVE_IT}"
                )
        kind = self.read("config.json").get("model_type")
        is_causal = kind in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        if not is_causal and kind in modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
            return "AutoModelForImageTextToText"
        if is_causal or self.has_own_code():
            return "AutoModelForCausalLM"
        raise self.unfit(f"is of type {kind!r}, which cannot be loaded. {_UPGRADE} {SERVE_IT}")

    def has_own_code(self) -> bool:
        """Whether its settings point to Python files that come with it."""
        return "auto_map" in self.read("config.json") | self.read("tokenizer_config.json")

    @cached_property
    def quantization(self) -> dict[str, Any] | None:
        """How the stored weights are quantised, less any lists of layers. None if they are not."""
        config = self.read("config.json")
        for part in (config, config.get("text_config") or {}):
            if settings := part.get("quantization_config"):
                return {key: v for key, v in settings.items() if isinstance(v, str | int | float)}
        return None

    def load(self, kind: str, advice: str, **options: Any) -> Any:
        """What the transformers class of this name reads from it. `advice` ends any error."""
        import transformers

        options |= {"trust_remote_code": self.trusted, "local_files_only": True}
        try:
            with quiet(self.name):
                return getattr(transformers, kind).from_pretrained(self.folder, **options)
        except Exception as error:  # each format and architecture has errors of its own
            if isinstance(error, ImportError):  # as for quantised weights
                advice = f"Install the package that it needs. {SERVE_IT}"
            elif self.has_own_code() and not self.trusted:
                advice += " Or read its own code and, if you trust it, set trust_remote_code."
            raise self.unfit(f"did not load ({first_line(error)}). {advice}") from None

    @cached_property
    def config(self) -> Any:
        """Its configuration, as transformers reads it."""
        return self.load("AutoConfig", _UPGRADE)

    @cached_property
    def tokenizer(self) -> Any:
        """Its tokenizer, with the chat template."""
        # Older ones were saved with a wrong pattern.
        mend = {"fix_mistral_regex": True} if self.config.model_type in _MISTRALS else {}
        tokenizer = self.load("AutoTokenizer", _UPGRADE, config=self.config, **mend)
        # A vision model may keep its template where only its processor looks.
        if not tokenizer.chat_template and (self.folder / "chat_template.json").exists():
            tokenizer.chat_template = self.read("chat_template.json").get("chat_template")
            if not tokenizer.chat_template:
                raise self.unfit("has a damaged chat_template.json. Fetch it again.")
        return tokenizer

    @cached_property
    def stop_tokens(self) -> set[int]:
        """Chat models often name their end-of-turn token in only one of these three places."""
        named = [
            self.tokenizer.eos_token_id,
            getattr(self.config.get_text_config(), "eos_token_id", None),
            self.read("generation_config.json").get("eos_token_id"),
        ]
        return {int(token) for ids in named if ids is not None for token in np.ravel(ids)}


@contextmanager
def held_warnings(library: str) -> Iterator[list[str]]:
    """Keep a library's log lines, and Python's warnings, out of a chapter. Gives their texts."""
    logger, held, said = logging.getLogger(library), BufferingHandler(capacity=10_000), list[str]()
    before = logger.handlers, logger.propagate, logger.level
    logger.handlers, logger.propagate = [held], False
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings(record=True, action="once") as warned:
            yield said
    finally:
        logger.handlers, logger.propagate, level = before
        logger.setLevel(level)
    said += [record.getMessage() for record in held.buffer]
    said += [str(each.message) for each in warned if not issubclass(each.category, _ABOUT_CODE)]


@contextmanager
def quiet(model: str = "") -> Iterator[None]:
    """Hide transformers' bars. Given a `model`, note what it warns of: the model may be wrong."""
    from transformers.utils.logging import set_tqdm_hook

    hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        with held_warnings("transformers") as said:
            yield
    finally:
        set_tqdm_hook(hook)
    for warning in dict.fromkeys(said) if model else ():
        plain = " ".join(re.sub(r"\x1b\[[0-9;]*m|[-+]{4,}", "", warning).split())
        notice(f"transformers warns of model {model}: {plain[:400]}")


def first_line(error: BaseException) -> str:
    """Enough of a library's error to quote in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
