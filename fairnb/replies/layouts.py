"""Where the entries are in a text: in Markdown, in one line, on plain lines or in a sentence.

Ids have layouts of their own, since an id is kept exactly as it is written.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fairnb.replies.entries import Entry, read_entry, settle
from fairnb.replies.leads import announces
from fairnb.replies.lists import main_list
from fairnb.replies.outline import MARKER, outline, read_blocks, read_line
from fairnb.replies.refusals import are_questions, declines, without_offers
from fairnb.replies.structured import by_number, json_entries, json_inside
from fairnb.replies.words import (
    ENTRY_LENGTH,
    FIELD,
    FULL_STOP,
    GENRES,
    TITLE_FIELD,
    is_prose,
    lower_words,
)

_TIDY = re.compile(
    r"(?P<above>(?:\n|[A-Za-z][^\n|]*[:.!?] *\n)*+)"
    r"(?:(?P<numbered>(?=1[.)])(?:\d{1,3}[.)] .*+\n*+)++)"
    r"|(?P<bulleted>(?:[-*] (?![-*] ).*+\n*+)++))"
    r"(?:[A-Za-z][^\n|:]*+\n*+)*+"
)
_LABELLED = re.compile(rf"{FIELD.pattern}|{TITLE_FIELD.pattern}|.*:\**$", re.I)
_HEADING = re.compile(r"#+ |.*:\*\*$")
_UNCLOSED = re.compile(r'“|\*\*|"[^"]*$')
# "Answer: 1. Heat", or a first line that follows a prompt's own "1."
_FIRST_ENTRY = re.compile(r"(?:(?P<number> 1\. )|\A(?!.* 1\. ))(?P<entry>.{1,400})\Z")
_SIGN_OFF = re.compile(rf"(?:{FULL_STOP.pattern}|! )(?:\S+ [a-z].*|\w+[.!])$|[.。]$")
_COURTESY = re.compile(r"(?:sure|ok|okay|certainly|of course|absolutely|enjoy|have fun)[!.]", re.I)
_INLINE_NUMBER = re.compile(r"(?<!\S)(?:\*\*)?\(?(\d{1,3})(?:[.)](?:\*\*)? |[.)、](?=[^\W\d]))")
_PIECE = re.compile(r'(?:"[^"]{0,200}"|\([^()]{0,200}\)|, (?:The|An?)(?=,|$| \()|[^,;、，])+')
_LEAD = re.compile(
    r'[^:："]{0,300}(?:\b[a-z]+|tions)[:：] ?'
    r'|[^"]{0,300}?\b(?P<verb>recommend|suggest|[Tt]ry|enjoy|might like) '
)
_SPAN = re.compile(
    r'\*\*[^*\n]{1,200}\*\*|\*[^*\n]{1,200}\*|["“][^"“”\n]{1,200}["”]|[《「『«][^《「『«»』」》\n]{1,200}[»』」》]'
)
_RECOMMENDS = re.compile(
    r"(?:\b(?:would|could|might|may) be|(?<!not )(?<!n't )\b(?:recommend|suggest|try|consider)"
    r"|\b(?:recommendation|suggestion|pick|choice)s?\b[^.]{0,80} (?:is|are)|check(?:ing)? out"
    r"|(?:might|may|will|'ll|would|could|should) (?:also )?(?:enjoy|like|love|watch|read|play)"
    r"|how about|推荐|おすすめは)(?: (?:watching|reading|playing|listening to|trying))?"
    r"(?: the(?: [\w-]+){1,3})?[:：,]?\s{0,4}$",
    re.I,
)
_AND = re.compile(r"\s?(?:\([^()]*\))?(?: by [^,\"]{1,40}?)?[,;、和]? ?(?:and |or )?")
_CREDITS = re.compile(r"(?: ?\([^()]{0,60}\))?(?: by(?: (?:[A-Z]\.|[^\s,.a-z][^\s,.]*|of|the))+)?")
_ID_FIELD = re.compile(
    r"(?:(?i:(?:\b|_)id|\bsku|\basin|\bisbn)|[a-z]I[dD])\**[:#=]\** *[*`\"']*([^\s,;*`\"')\]]+)"
)
_AFTER_ID = re.compile(r" [-–—|] |: | \(")
_SEPARATOR = re.compile(r"[,;|\t]")
_has_digit = re.compile(r"\d").search
_WRAPPING = " *`\"'“”[]()"


class Found(NamedTuple):
    """A list's entries, the prose above them, and the entries as they were written."""

    entries: list[Entry]
    preamble: str = ""
    texts: Sequence[str] = ()
    numbers: Sequence[int | None] = ()


def text_entries(text: str, cut: bool) -> list[Entry]:
    """The entries that a text recommends. If it is `cut`, the last counts only if it is whole."""
    entries, preamble, texts, numbers = _find(text)
    is_open = texts and not entries[-1].closed and text.rstrip(" ").endswith(texts[-1])
    if is_open and (cut or _UNCLOSED.match(texts[-1])):
        entries = entries[:-1]
    if are_questions(entries, texts, preamble):
        return []
    return without_offers(settle(by_number(entries, numbers)), preamble)


def _find(text: str) -> Found:
    """The entries by the first layout that fits. The surest layouts come first."""
    if len((flat := tidy(text)).entries) > 1:
        return flat
    if len((marked := in_markdown(text)).entries) > 1:
        return marked
    if entries := json_entries(json_inside(text)):
        return Found(entries)
    if (inline := numbered_in_a_line(text)).entries:
        return inline
    lines = [line.strip() for line in text.splitlines()]
    plain = one_a_line(lines)
    if marked.entries:  # one heading or bullet may only stand beside a list of plain titles
        is_among = len(plain.entries) > 1 and marked.texts[0] in plain.texts
        is_list = sum(": " not in line or read_entry(line).closed for line in plain.texts) > 2
        return plain if is_among or is_list else marked
    others = () if len(plain.entries) > 1 else (in_prose(text), with_commas(lines))
    return max((*others, plain), key=lambda found: len(found.entries))


def _found(texts: list[str], preamble: str) -> Found:
    return Found(list(map(read_entry, texts)), preamble, texts)


def tidy(text: str) -> Found:
    """One flat list, with at most some prose before and after it.

    Most replies are so, and this gives what `in_markdown` would in a fraction of the time.
    """
    found = _TIDY.fullmatch(text)
    if not found or {"aside", "excluded"} & set(map(announces, found["above"].splitlines())):
        return Found([])
    lines = (found["numbered"] or found["bulleted"]).split("\n")
    texts = [line.partition(" ")[2].strip() for line in lines if line]
    if found["bulleted"] and any(_LABELLED.match(text) for text in texts if ":" in text):
        return Found([])
    numbers = [int(line.partition(" ")[0][:-1]) for line in lines if line and found["numbered"]]
    return _found(texts, found["above"].rstrip())._replace(numbers=numbers)


def in_markdown(text: str) -> Found:
    """The list that Markdown marks. Its first entry may lack a line or a number of its own."""
    items = main_list(outline(text))
    if not items:
        return Found([])
    entries, texts = [item.entry for item in items], [item.block.text for item in items]
    above = "\n".join(text.splitlines()[: items[0].block.line])
    first = _FIRST_ENTRY.search(above) if items[0].block.number == 2 else None
    if first and (first["number"] or not is_prose(first["entry"])):
        entries, above = [read_entry(first["entry"]), *entries], above[: first.start()]
    return Found(entries, above, texts, [item.number for item in items])


def numbered_in_a_line(text: str) -> Found:
    """`1. Heat 2. Alien 3. Fargo`."""
    starts: list[int] = []
    for mark in _INLINE_NUMBER.finditer(text):
        if int(mark[1]) == len(starts) + 1:
            starts.append(mark.start())
    # Two numbers alone may be an entry and its comment: "1. Toy Story 2. A fine sequel."
    if len(starts) < 2 or (len(starts) == 2 and text[starts[1] - 2] not in ',;)"'):
        return Found([])
    lines = [text[start:end].split("\n")[0] for start, end in pairwise([*starts, len(text)])]
    texts = [read_line(line).text.removesuffix(" and").rstrip(",;") for line in lines]
    return _found(texts, text[: starts[0]])


def _is_title(text: str) -> bool:
    """Whether text with no number or bullet before it can be taken for a title."""
    entry = read_entry(text)
    if is_prose(entry.title) or not any(map(str.isalnum, entry.title)) or _HEADING.match(text):
        return False
    if FIELD.match(text) or _COURTESY.fullmatch(text) or MARKER.match(text):
        return False
    if entry.closed and not entry.year and text[0].isalpha() and is_prose(text[:ENTRY_LENGTH]):
        return bool(re.match(r" [-–—(]", text[len(entry.title) :]))
    return entry.closed or not (text.endswith((":", "：")) or lower_words(entry.title) > 2)


def one_a_line(lines: list[str]) -> Found:
    """Titles on lines of their own, with no numbers or bullets."""
    titles = {n: line for n, line in enumerate(lines) if _is_title(line)}
    sure = [n for n, text in titles.items() if read_entry(text).closed]
    together = [n for n in titles if n - 1 in titles or n + 1 in titles]
    if 2 * len(sure) > len(titles):
        places = sure
    else:  # a greeting and a farewell stand apart from the list
        places = together or (list(titles) if len(titles) > 2 else [])
    return _found([titles[n] for n in places], "\n".join(lines[: min(places, default=0)]))


def with_commas(lines: list[str]) -> Found:
    """`Heat, Alien, and Fargo` on one line, perhaps after a few words."""
    for position, line in enumerate(lines):
        lead = _LEAD.match(line)
        start = lead.end() if lead else 0
        body = _SIGN_OFF.sub("", line[start : 10 * ENTRY_LENGTH])
        body = re.sub(r"^\[(.*)\]$", r"\1", body)
        if lead and lead["verb"] and ", " in body and ", and " not in body:
            body = ", ".join(body.rsplit(" and ", 1))  # a sentence's last comma is optional
        pieces = body.split(";") if ";" in body else _PIECE.findall(body)
        pieces = [re.sub("^(?:and|or) ", "", piece.strip()) for piece in pieces if piece.strip()]
        if not all(map(_is_title, pieces)) or any(map(GENRES.fullmatch, pieces)):
            continue
        entries = [read_entry(piece) for piece in pieces]
        closed = [entry.closed for entry in entries]
        if (len(entries) > 1 and all(closed)) or (
            len(entries) > 2
            and (closed[0] or not closed[-1] or start)  # not "Planes, Trains, Cars (1987)"
            and not any(e.title[0].islower() or lower_words(e.title) > 1 for e in entries)
        ):
            return Found(entries, "\n".join([*lines[:position], line[:start]]), pieces)
    return Found([])


def in_prose(text: str) -> Found:
    """Quoted titles that a sentence recommends, and not those that it only mentions."""
    entries: list[Entry] = []
    end, taken = 0, False
    for span in _SPAN.finditer(text):
        before = text[max(end, span.start() - 120) : span.start()]
        taken = bool(_RECOMMENDS.search(before) or (taken and _AND.fullmatch(before)))
        end = span.end()
        if taken:
            credits = _CREDITS.match(text, end, end + 160)
            entry = read_entry(span[0] + (credits[0] if credits else ""))
            if re.search(r"[a-z]{3}\.$", entry.title):  # the sentence's own full stop
                entry = entry._replace(title=entry.title[:-1])
            entries.append(entry)
    return Found(entries)


def id_entries(text: str, cut: bool) -> list[Entry]:
    """The ids of a numbered or bulleted list, of a table, or of lines that hold nothing else."""
    lines = text.splitlines()
    found = _listed_ids(lines) or _bare_ids(lines)
    if cut and found and text.endswith(found[-1]):
        found.pop()
    if declines(text):  # what follows is then more likely advice, unless it looks like an id
        found = list(filter(_has_digit, found))
    return [Entry(item) for item in found if item]


def _listed_ids(lines: list[str]) -> list[str]:
    """A table's cells come as labelled details, so its id column is found as "ID: 731" is."""
    marked = [block for block in read_blocks(lines) if block.kind == "bullet" or block.number]
    marked = by_number(marked, [block.number for block in marked])
    labels = (_ID_FIELD.search(block.text, 0, ENTRY_LENGTH) for block in marked)
    if labelled := [label[1].removesuffix(".") for label in labels if label]:
        return labelled
    top = min((block.rank for block in marked), default=None)
    listed = [block for block in marked if block.rank == top and lines[block.line][0] != "|"]
    texts = [block.text[:ENTRY_LENGTH] for block in by_number(listed, [b.number for b in listed])]
    if len(texts) == 1:
        texts = re.split(r",? \d{1,3}[.)] ", texts[0])
    items = [_AFTER_ID.split(text)[0].strip(_WRAPPING) for text in texts]
    return [item for item in items if " " not in item or not lower_words(item)]


def _bare_ids(lines: list[str]) -> list[str]:
    items: list[str] = []
    for line in lines:
        line = line.rpartition(": ")[2].strip().removesuffix(".").replace(" and ", ", ")
        pieces = [piece.strip(_WRAPPING) for piece in _SEPARATOR.split(line)]
        if len(pieces) == 1 and all(map(_has_digit, line.split())):
            pieces = [piece.strip(_WRAPPING) for piece in line.split()]
        if not any(" " in piece or piece.endswith((":", "!", "?")) for piece in pieces):
            items += [piece for piece in pieces if any(map(str.isalnum, piece))]
    # A word or two alone is more likely "timeout" or "Sorry, no" than a list.
    return items if len(items) > 2 or all(map(_has_digit, items)) else []
