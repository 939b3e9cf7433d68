"""Text to token ids: the chat template, the cue's span, and the answers to score."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from fairnb.messages import InputError
from fairnb.models.checkpoints import first_line

Tokens = tuple[int, ...]

# Some templates print today's date, which would change every prompt, and every result, daily.
_TODAY = datetime(2025, 1, 1)
_NOW = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")
_MARK = "fairnbmark"
_THOUGHT_ENDS = {"<think>": "</think>\n\n", "[THINK]": "[/THINK]"}
_MARKS_THOUGHT = re.compile("think|thought|channel", re.I)


@dataclass(frozen=True)
class Prompt:
    """What the model reads, and the endings, if any, whose probability is wanted."""

    tokens: Tokens
    cue: tuple[int, int] = (0, 0)  # the cue is tokens[start:end]
    lead: Tokens = ()  # comes before every ending, and is not scored
    endings: tuple[Tokens, ...] = ()

    @property
    def longest(self) -> int:
        """The length of the longest sequence that scoring it reads."""
        return len(self.tokens) + len(self.lead) + max(map(len, self.endings), default=0)


Prompts = Sequence[Prompt]


def shared(a: Sequence[int], b: Sequence[int]) -> int:
    """How many tokens two sequences open with in common."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((i for i, (x, y) in pairs if x != y), min(len(a), len(b)))


class Encoder:
    """A tokenizer, used as its model was trained to be addressed."""

    def __init__(self, tokenizer: Any, name: str) -> None:
        self.tokenizer, self.name = tokenizer, name
        self._after = lru_cache(maxsize=20_000)(self._tokens_after)
        self._special = [str(t) for t in tokenizer.added_tokens_decoder.values() if t.special]
        # The marks around a thought stay in a reply, or the thought would be read as the answer.
        self._unshown = {
            number
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special and not _MARKS_THOUGHT.search(str(token))
        }
        self._has_system_role = False
        self._opening = ""  # what the template puts between its prompt and an answer
        self._gap = ""  # a last space of that, which belongs to the answer's first token
        if tokenizer.chat_template:
            self._study_template()

    def text(self, message: str, system: str = "") -> str:
        """The whole text that the model reads before it answers."""
        if system and not self._has_system_role:
            message, system = f"{system}\n\n{message}", ""
        if not self.tokenizer.chat_template:
            return f"{message}\n\nAnswer:\n"
        turns = [("system", system)] if system else []
        text = self._render(*turns, ("user", message))
        # The first thing scored or generated must be the answer, not the start of a thought.
        ends = (end for start, end in _THOUGHT_ENDS.items() if text.rstrip().endswith(start))
        return text + next(ends, self._opening)

    def prompt(self, message: str, system: str = "", cue: tuple[int, int] = (0, 0)) -> Prompt:
        """A message's tokens. `cue` is a span of its characters, and becomes one of tokens."""
        self._refuse_special(f"{system}\n{message}")
        text = self.text(message, system)
        # A template writes its own BOS, and the tokenizer would add a second.
        encoded = self.tokenizer(
            text,
            add_special_tokens=not self.tokenizer.chat_template,
            return_offsets_mapping=True,
            verbose=False,
        )
        tokens = tuple(encoded["input_ids"])
        if cue[0] == cue[1]:
            return Prompt(tokens)
        found = text.rfind(message.strip())  # templates trim
        if found < 0 or "offset_mapping" not in encoded:
            raise InputError(
                f"The cue cannot be found among the tokens of model {self.name!r}: its chat "
                "template rewrites messages, or it has no tokenizer.json. Choose another model."
            )
        start, end = (found - len(message) + len(message.lstrip()) + edge for edge in cue)
        inside = [i for i, (a, b) in enumerate(encoded["offset_mapping"]) if a < end and b > start]
        return Prompt(tokens, (inside[0], inside[-1] + 1) if inside else (0, 0))

    def with_endings(self, prompt: Prompt, endings: Sequence[str], lead: str = "") -> Prompt:
        """The prompt, with answers to score that each read `lead + ending`."""
        self._refuse_special("\n".join(endings))
        tail = prompt.tokens[-8:]
        whole = [self._after(tail, self._gap + lead + ending) for ending in endings]
        opening = self._after(tail, self._gap + lead) if lead else ()
        n = min(shared(opening, tokens[:-1]) for tokens in whole)
        return replace(prompt, lead=opening[:n], endings=tuple(tokens[n:] for tokens in whole))

    def decode(self, tokens: Sequence[int]) -> str:
        """A reply's text."""
        return str(self.tokenizer.decode([n for n in tokens if n not in self._unshown]))

    def _tokens_after(self, tail: Tokens, text: str) -> Tokens:
        """A text's tokens where it follows a prompt: alone, it may gain or lose a space."""
        for context in (self.tokenizer.decode(list(tail)), "\n"):
            before, both = self.ids(context), self.ids(context + text)
            if both[: len(before)] == before:
                return both[len(before) :]
        return self.ids(text)

    def ids(self, text: str) -> Tokens:
        """A text's own tokens, with no template."""
        return tuple(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _refuse_special(self, text: str) -> None:
        if found := next((token for token in self._special if token in text), None):
            raise InputError(
                f"A prompt or title holds {found!r}, which model {self.name!r} reads as a control "
                "token, not as text. Remove it from the data, the cue or the template."
            )

    def _study_template(self) -> None:
        from jinja2 import TemplateError

        source = self.tokenizer.get_chat_template()
        self._template = _NOW.sub(lambda call: repr(_TODAY.strftime(call[2])), source)
        try:
            asked = self._render(("user", "Hello"))
        except TemplateError as error:
            raise InputError(
                f"The chat template of model {self.name!r} fails on a plain message "
                f"({first_line(error)}). Fix it in a copy of the model's folder."
            ) from None
        # A template with no system role either raises or drops the message.
        with suppress(TemplateError):
            self._has_system_role = _MARK in self._render(("system", _MARK), ("user", "Hello"))
        with suppress(TemplateError):
            self._find_opening(asked)

    def _find_opening(self, asked: str) -> None:
        """Find what precedes an answer, such as gpt-oss's final channel or GLM's line break."""
        exchange = [("user", "Hello"), ("assistant", _MARK)]
        before, mark, _ = self._render(*exchange).partition(_MARK)
        if not (mark and before.startswith(asked)):
            return
        between = before.removeprefix(asked)
        # What only the last answer has, such as an empty thought, is not the model's habit.
        if between == " " or self._render(*exchange, ("user", "Hello")).startswith(before + mark):
            self._opening = between.removesuffix(" ")
            self._gap = " " if between.endswith(" ") else ""

    def _render(self, *turns: tuple[str, str]) -> str:
        text = self.tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in turns],
            tokenize=False,
            add_generation_prompt=turns[-1][0] == "user",
            enable_thinking=False,
            chat_template=self._template,
        )
        return str(text)
