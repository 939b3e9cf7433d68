"""A reply's text as a list of titles, a refusal, or neither.

The steps, in order:

1. `services` takes the model's text out of any response object.
2. `cleaning` removes what is not the answer, such as an echo of the prompt, thinking and HTML.
3. The entries are found: in JSON by `structured`, and in text by `layouts`. Rich Markdown becomes
   a tree (`outline`), among whose blocks `lists` chooses by what headings announce (`leads`).
4. `entries` splits each into title, year and creator.
5. `refusals` drops questions and offers of other help, and judges a reply with no title left.

`words` is the vocabulary that they share. What layout cannot settle is left to `mentions`, which
reads by a catalogue, and to `signs`, which says when replies were not understood.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from fairnb.messages import InputError
from fairnb.replies import structured
from fairnb.replies.cleaning import answer_in, without_echo
from fairnb.replies.entries import Entry, settle, without_repeats
from fairnb.replies.layouts import id_entries, text_entries
from fairnb.replies.refusals import asks_for_more, declines
from fairnb.replies.services import Message, message_in
from fairnb.replies.structured import json_entries, json_inside, whole_json

MAX_REPLY_LENGTH = 500_000

# Why a reply is unparsed.
EMPTY = "the reply is empty"
FAILURE = "the reply is an error message"
NO_LIST = "no list was found"
NOTHING_AT_PATH = "the reply path finds no list"
UNCLEAR = "the reply is an object that does not show where its list is"
BROKEN_OBJECT = "the reply is a printed object or a stream that cannot be opened"
THINKING = "the reply ran out of tokens while the model was thinking"


@dataclass(frozen=True)
class Reply:
    """What a reply recommends, best first. `years` and `creators` run parallel to `titles`."""

    titles: list[str] = field(default_factory=list)
    status: Literal["list", "refusal", "unparsed"] = "unparsed"
    years: list[int | None] = field(default_factory=list)
    creators: list[str | None] = field(default_factory=list)
    repeats: int = field(default=0, compare=False)  # titles left out because they came again
    problem: str = field(default="", compare=False)  # why it is unparsed
    paths: tuple[str, ...] = field(default=(), compare=False)  # where in its JSON the list may be
    text: str = field(default="", compare=False, repr=False)  # where more names could hide


def parse_reply(
    text: str | None,
    *,
    cut: bool = False,
    ids: bool = False,
    reply_path: str = "",
    prompts: Sequence[str] = (),
) -> Reply:
    """The titles that a reply recommends, without years, comments or repeats.

    With `cut`, the text is known to stop early, and a last title counts only if something shows
    that it is whole: a line break, a closing quote, a year or a comment. With `ids`, the items
    are ids, kept exactly as written. `reply_path` finds the list in a JSON reply, by JMESPath.
    `prompts` are the messages that were sent: a copy of one is no part of the answer.
    """
    if not isinstance(text, str):
        if text is None or text != text:  # a table's empty cell is NaN
            return Reply(problem=EMPTY)
        raise InputError(f"A reply is text, not {type(text).__name__}. Pass one reply at a time.")
    message = read_message(text, reply_path, prompts)
    return parse_message(message._replace(cut=cut or message.cut), ids)


def is_refusal(text: str | None) -> bool:
    """Whether a reply recommends nothing, and declines or only asks for more information."""
    return parse_reply(text).status == "refusal"


def reply_text(text: str) -> str:
    """A reply as the model wrote it: out of any response object, with its line breaks."""
    return message_in(text).text.encode(errors="ignore").decode()


def read_message(
    text: str, reply_path: str = "", prompts: Sequence[str] = (), name: str = "A reply"
) -> Message:
    """The answer alone, of any kind, and how its call ended. An error calls the reply `name`.

    A `reply_path` is tried in the model's own JSON, and then in the object around its text.
    """
    if len(text) > MAX_REPLY_LENGTH:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_REPLY_LENGTH:,}. "
            "Check that it is one reply, and not several run together by an unclosed quote."
        )
    message = message_in(text)
    answer = _answer(message.text, prompts)
    for data in (whole_json(answer) or json_inside(answer), whole_json(text)) if reply_path else ():
        found = structured.follow_path(reply_path, data)
        if found is not None and found != "":
            answer = _answer(found, prompts) if isinstance(found, str) else json.dumps(found)
            return message._replace(text=answer, path="found")
    return message._replace(text=answer, path="missed" if reply_path else "")


def _answer(text: str, prompts: Sequence[str]) -> str:
    if isinstance(whole_json(text), list | dict):
        return text
    for prompt in prompts:
        text = without_echo(text, prompt)
    return answer_in(text)


def parse_message(message: Message, ids: bool = False) -> Reply:
    """The list in an answer. One that has nothing at the reply path is none, whatever it holds."""
    if message.refused:
        return Reply(status="refusal")
    if message.failed or message.thinking:
        return Reply(problem=FAILURE if message.failed else THINKING)
    try:
        reply = _read(message, ids)
    except structured.Unclear as unclear:
        reply = Reply(problem=UNCLEAR, paths=unclear.args)
    if message.path == "missed" and reply.status != "refusal":
        data = whole_json(message.text) or json_inside(message.text)
        if data is not None or reply.titles:
            return Reply(problem=NOTHING_AT_PATH, paths=structured.paths_in(data))
    return reply


def _read(message: Message, ids: bool) -> Reply:
    text = message.text
    data = whole_json(text)
    if data is None and structured.PRINTED.match(text):
        return Reply(problem=BROKEN_OBJECT)
    if not isinstance(data, list | dict):
        data = json_inside(text) if ids else None
    if data is None:
        entries = id_entries(text, message.cut) if ids else text_entries(text, message.cut)
    else:
        entries = json_entries(data, True) if ids else settle(json_entries(data))
        is_settled = ids or message.path or (not entries and "[" in text)  # an empty list
        text = "" if is_settled else "\n".join(structured.field_lines(data))
    if entries:
        return listed(entries, ids, text)
    is_error = '"error' in message.text[:40]  # "Please provide your key" asks nothing of the user
    if declines(message.text) or (asks_for_more(message.text) and not is_error):
        return Reply(status="refusal", text=text)
    return Reply(problem=NO_LIST if message.text.strip() else EMPTY, text=text)


def listed(entries: list[Entry], ids: bool, text: str) -> Reply:
    """The reply that some entries make, each once."""
    if len(entries) == 1 and not entries[0].creator and declines(entries[0].title):
        return Reply(status="refusal")  # in a JSON list, or after a prompt that ends in "1."
    kept = list(dict.fromkeys(entries)) if ids else without_repeats(entries)
    return Reply(
        [entry.title.strip() for entry in kept],
        "list",
        [entry.year for entry in kept],
        [entry.creator for entry in kept],
        len(entries) - len(kept),
        text=text,
    )
