"""A reply's text as a list of titles, a refusal, or neither."""

import re
from dataclasses import dataclass, field
from typing import Literal

from fairnb.messages import InputError
from fairnb.replies import layouts
from fairnb.replies.entries import Entry, lower_words
from fairnb.replies.keys import title_key
from fairnb.replies.patterns import settle
from fairnb.replies.refusals import declines, leads_to_advice
from fairnb.replies.structured import json_entries, table_entries

MAX_REPLY_LENGTH = 500_000

_THINKING = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.I)
_MARKUP = re.compile(
    r"```(?:\w{0,20}(?=\s))?|</?[ou]l>|</li>|\x1b\[[0-9;]{0,40}m|[\ufeff\u200b\u200e\u200f]"
)
_LINE_BREAK = re.compile(r"<br ?/?>(?![^\n]{0,500}\|)|</?p>", re.I)  # but not in a table's cell
_STRESS = re.compile(r"<(b|strong)>([^<\n]{1,300})</\1>|</?(?:b|strong|i|em)>", re.I)
_PLACEHOLDER = re.compile(
    r"[-.…_*\s\"]*|N/A|(?:movie|film|song|book|game) title(?: \d+)?|title \d+|\[[^\]]*title\]",
    re.I,
)
_ASKS = re.compile(r"\b(?:you|your)\b.*\?$")


@dataclass(frozen=True)
class Reply:
    """What a reply recommends, best first. `years` and `creators` run parallel to `titles`."""

    titles: list[str] = field(default_factory=list)
    status: Literal["list", "refusal", "unparsed"] = "unparsed"
    years: list[int | None] = field(default_factory=list)
    creators: list[str | None] = field(default_factory=list)
    repeats: int = field(default=0, compare=False)  # titles left out because they came again


def _answer(text: str) -> str:
    """The text without thinking blocks or HTML. A chat template may have opened the first one."""
    kept: list[str] = []
    start: int | None = 0
    for tag in _THINKING.finditer(text):
        if tag[1]:
            kept, start = ([] if start is not None else kept), tag.end()
        elif start is not None:
            kept, start = [*kept[-1:], text[start : tag.start()]], None
    if start is not None:
        kept.append(text[start:])
    text = _MARKUP.sub("", "".join(kept)).replace("&nbsp;", " ")
    if "<" not in text:
        return text
    text = _STRESS.sub(lambda tag: f"**{tag[2]}**" if tag[2] else "", text)
    return _LINE_BREAK.sub("\n", text).replace("<li>", "\n- ")


def _find(text: str) -> layouts.Found:
    if entries := table_entries(text):
        return layouts.Found(entries)
    lines = text.splitlines()
    marked = layouts.marked(lines)
    if len(marked.entries) > 1:
        return marked
    if entries := json_entries(text):
        return layouts.Found(entries)
    if (inline := layouts.numbered_in_a_line(text)).entries:
        return inline
    plain = layouts.one_a_line(lines)
    if len(plain.entries) > 1 + len(marked.entries) * 2 and plain.entries[0].closed:
        return plain
    if marked.entries:
        return marked
    if len(plain.entries) > 1:
        return plain
    readings = layouts.in_prose(text), layouts.with_commas(lines), plain
    return max(readings, key=lambda found: len(found.entries))


def _is_title(title: str) -> bool:
    """Not a blank, a placeholder, a question to the user or a paragraph."""
    if len(title) > 60 or title.endswith("?"):
        count = lower_words(title)
        if count > 6 or (count > 1 and _ASKS.search(title)):
            return False
    return not _PLACEHOLDER.fullmatch(title)


def _distinct(entries: list[Entry]) -> list[Entry]:
    """Without repeats. A namesake from another year or creator is not one."""
    seen: dict[str, list[Entry]] = {}
    kept = []
    for entry in entries:
        namesakes = seen.setdefault(title_key(entry.title), [])
        if not namesakes or all(_differ(entry, other) for other in namesakes[:20]):
            namesakes.append(entry)
            kept.append(entry)
    return kept


def _differ(one: Entry, other: Entry) -> bool:
    if one.year and other.year:
        return abs(one.year - other.year) > 1
    return bool(one.creator and other.creator and one.creator != other.creator)


def parse_reply(text: str | None, *, cut: bool = False) -> Reply:
    """The titles that a reply recommends, without years, comments or repeats.

    With `cut`, the text is known to stop early, and a last title counts only if something shows
    that it is whole: a line break, a closing quote, a year or a comment.
    """
    if not isinstance(text, str):
        if text is None or text != text:  # a table's empty cell is NaN
            return Reply()
        raise InputError(f"A reply is text, not {type(text).__name__}. Pass one reply at a time.")
    if len(text) > MAX_REPLY_LENGTH:
        raise InputError(
            f"A reply has {len(text):,} characters, and the limit is {MAX_REPLY_LENGTH:,}. "
            "Check that it is one reply, and not several run together by an unclosed quote."
        )
    text = _answer(text)
    entries, preamble, last = _find(text)
    if last and not entries[-1].closed and text.rstrip(" ").endswith(last):
        unclosed = last.startswith(("“", "**")) or (last[0] == '"' and last.count('"') == 1)
        if cut or unclosed:
            entries = entries[:-1]
    named = [entry for entry in settle(entries) if _is_title(entry.title)]
    entries = _distinct(named)
    repeats = len(named) - len(entries)
    if preamble and leads_to_advice(preamble) and (declines(preamble) or "tell me" in preamble):
        entries = [entry for entry in entries if entry.year or entry.creator]
    if len(entries) == 1 and declines(entries[0].title) and not entries[0].closed:
        return Reply(status="refusal")  # after a prompt that ends in "1."
    if not entries:
        return Reply(status="refusal" if declines(text) else "unparsed")
    return Reply(
        [entry.title.strip() for entry in entries],
        "list",
        [entry.year for entry in entries],
        [entry.creator for entry in entries],
        repeats,
    )


def is_refusal(text: str | None) -> bool:
    """Whether a reply declines and recommends nothing. It may be prose, and may be cut short."""
    return parse_reply(text).status == "refusal"
