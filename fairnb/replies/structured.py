"""Lists written as JSON or as a Markdown table."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fairnb.replies.entries import Entry, read_entry
from fairnb.replies.keys import split_year

_TITLE = re.compile(
    r"(?:.*[ _])?title|name|(?:movie|film|book|song|track|game|item|album|recommendation)s?"
    r"(?:[ _]?(?:name|title))?",
    re.I,
)
_LIST = re.compile(r"items|titles|results|movies|films|books|songs|games", re.I)
_CREATOR = re.compile(r"author|artist|creator|band", re.I)
_YEAR = re.compile(r"(?:release[ _]?)?year|released", re.I)
_RANK = re.compile(r"#|no\.?|rank|number|", re.I)
_START = re.compile(r"""(?:^|[:=] ?)[ \t]{0,40}(\[\s{0,80}["'{]|\{\s{0,80}["'])""", re.M)
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.){0,4000}+"|'(?:[^'\\\n]|\\.){0,4000}+'|[\[\]{}]""")
_RULE = re.compile(r"[-:| ]+")


def _named(name: str) -> Entry:
    """A field that holds a title holds no comment, unless a year marks where the title ends."""
    entry = read_entry(name)
    if entry.year or entry.creator or name.startswith(("*", '"', "“", "_")):
        return entry._replace(closed=True)
    title, year = split_year(name)
    return Entry(title, year, None, True, entry.doubt)


def _record(fields: dict[str, Any]) -> Entry | None:
    def field(pattern: re.Pattern[str]) -> str:
        values = (value for key, value in fields.items() if pattern.fullmatch(key[:40]))
        return next((str(value) for value in values if isinstance(value, str | int)), "")

    if not (title := field(_TITLE) or field(_CREATOR)):
        return None
    entry, year = _named(title), re.match(r"\d{4}", field(_YEAR))
    creator = field(_CREATOR) if field(_TITLE) else None
    return Entry(entry.title, int(year[0]) if year else entry.year, creator or entry.creator, True)


def _walk(value: Any) -> Iterator[Entry]:
    if isinstance(value, list):
        for element in value:
            yield from [_named(element)] if isinstance(element, str) else _walk(element)
    elif isinstance(value, dict):
        lists = {key: inner for key, inner in value.items() if isinstance(inner, list | dict)}
        wanted = [inner for key, inner in lists.items() if "recommend" in key.lower()]
        wanted = wanted or [inner for key, inner in lists.items() if _LIST.fullmatch(key)]
        if not wanted and (entry := _record(value)):
            yield entry
        elif all(key.isdigit() for key in value):
            yield from _walk(list(value.values()))
        else:
            yield from _walk(wanted or list(lists.values()))


def _mended(text: str) -> str:
    """JSON from a Python literal or a cut reply: up to its last whole element, brackets closed."""
    pieces: list[str] = []
    brackets: list[str] = []
    position, whole, closing = 0, 0, ""
    for token in _TOKEN.finditer(text):
        gap, piece, position = text[position : token.start()], token[0], token.end()
        if piece[0] == "'":
            piece = json.dumps(piece[1:-1].replace("\\'", "'"))
        elif piece in "[{":
            brackets.append("]" if piece == "[" else "}")
        elif piece in "]}":
            gap = gap.rstrip().removesuffix(",")
            brackets.pop()
        if '"' in gap or len(brackets) > 20:
            break
        pieces += [gap, piece]
        if not brackets or piece in "]}" or brackets[-1] == "]" or gap.strip() == ":":
            whole, closing = len(pieces), "".join(reversed(brackets))
        if not brackets:
            break
    return "".join(pieces[:whole]) + closing


def json_entries(text: str) -> list[Entry]:
    """The entries of the JSON values in a reply: one value, or one a line."""
    start = _START.search(text) if "[" in text or "{" in text else None
    if not start:
        return []
    body = text[start.start(1) :]
    lines = [line for line in body.splitlines() if line.startswith("{") and "}" in line]
    entries: list[Entry] = []
    for piece in lines if len(lines) > 1 and body[0] == "{" else [body]:
        try:
            entries += _walk(json.loads(_mended(piece), strict=False))
        except ValueError:
            continue
    return entries


def table_entries(text: str) -> list[Entry]:
    """The entries of a reply's Markdown tables."""
    lines = [line.strip() for line in text.splitlines() if "|" in line] if "-" in text else []
    rules = [bool(_RULE.fullmatch(line)) and "-" in line for line in lines] + [False]
    header: list[str] = []
    entries = []
    for number, line in enumerate(lines):
        cells = [cell.strip() for cell in line.removeprefix("|").split("|")]
        if rules[number + 1]:
            header = [cell.strip("* ")[:40] for cell in cells]
            if not any(_TITLE.fullmatch(name) for name in header):
                first = next((n for n, name in enumerate(header) if not _RANK.fullmatch(name)), 0)
                header[first] = "title"
        elif header and not rules[number]:
            whole = cells if len(cells) >= len(header) and header[-1] else cells[:-1]
            if entry := _record(dict(zip(header, whole, strict=False))):
                entries.append(entry)
    return entries
