"""A list's entries, each split into its title, year and creator, without its comment.

What one entry leaves in doubt, the whole list settles. Alone, "North by Northwest" and "Hello by
Adele" look alike; but a model credits most of a list, or none of it.
"""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from fairnb.replies.keys import title_key
from fairnb.replies.words import (
    AWARD,
    ENTRY_LENGTH,
    FIELD,
    FULL_STOP,
    GENRE,
    GENRES,
    TITLE_FIELD,
    is_prose,
    lower_words,
    mostly,
    without_emoji,
)

CLOSERS = {
    "***": "***", "**": "**", "__": "__", "*": "*", "_": "_", "`": "`", '"': '"”', "“": '”"',
    "„": "“”", "'": "'", "‘": "’", "«": "»", "《": "》", "「": "」", "『": "』", "<": ">",
}  # fmt: skip
_OPENER = re.compile("|".join(map(re.escape, CLOSERS)))
_AFTER_CLOSER = r"(?=\s*$|\s*[-–—:：,.;(（\[|*_]| [a-z]| \d{4}\b)"  # else it is an apostrophe
_CLOSER = {
    opener: re.compile(
        (re.escape(closer) if opener[0] in "*_" else f"[{closer}]")
        + ("" if opener in ("**", *"《「『") else _AFTER_CLOSER)
    )
    for opener, closer in CLOSERS.items()
}
_GENRE_LIST = re.compile(rf"{GENRE}(?: ?[|/] ?|, )|.*(?:[|/]|, ){GENRE}\b", re.I)
_PRAISE = re.compile(r"(?:\*\*)?(?:Best (?!of |in )|For [a-z]{3}|If you )|\*\*(?:For|Most) ")
_LABEL = re.compile(
    r"(?:\*\*)?(?P<words>[^:*–—]{1,80}?)(?:\*\*)?(?:(?P<colon>:)|\s[-–—])(?:\*\*)? (?=\S)"
)
_LEAD_IN = re.compile(r"(?:I(?:'d| would| also)? (?:recommend|suggest)|You might like) (?=[A-Z])")
_YEAR = re.compile(
    r"[(\[（](?:[^()\[\]]{0,40}, )?(1[0-9]{3}|20[0-9]{2})"
    r"(?:[-–]\w{0,7}| film| ?[,;/][^()\[\]]{0,80})?[)\]）]"
)
_BARE_YEAR = re.compile(r"[-–—,:|]? ?(1[89]\d\d|20\d\d)(?=$|[,.;]| [-–—|(])")
_WIDE_BRACKET = re.compile(r"（[^（）]*）(?= ?(?:[-–—：:]|$))")  # a creator, in Japanese
_DASH = re.compile(r" (?:-{1,2}|–|\||->|→) | ?— ?")
_REMARK = re.compile(
    r",? (?:directed by|written by|starring) |, (?=(?:an?|which) [a-z]|(?:19|20)\d\d$)"
    r"| is (?=an? [a-z])| because (?=[a-z])"
    rf"|[,;] (?=(?i:{FIELD.pattern}))(?![^(]*\))"
)
_BY = re.compile(r"(.+?),? by (?!(?:Me|You|Your|My|Us|Night|Day|Myself)\b(?! [A-Z]\w+ [A-Z]))(.+)")
_CREDIT = re.compile(r",? ?(?:by|[-–—]) ([^(:;–—]+?)(?= - |, [a-z]|(?<=\w{3})\. |\.?$| ?[(:;–—])")
_NUMBERED_PART = re.compile(r"\b(?:Episode|Part|Vol\.?|Volume|Chapter) \w+$")
_BRACKETED = re.compile(r" [(\[]([^()\[\]]*)([)\]]?)$")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*+\])++)\](?:\((?:https?://[^ )]*)?\)|\[\d+\])")
_WHOLE_LINK = re.compile(rf"[*_]{{0,2}}(?:The )?{_LINK.pattern}[*_]{{0,2}}")
_CITATION = re.compile(
    rf" ?\((?:{_LINK.pattern},? ?)+\)|(?<![\]\s]) ?(?:\[\^?\d{{1,2}}\])+(?!\()"
    r"|【[^【】]*†[^【】]*】"
    r"|(?<=\S) [-–—(]? ?<?https?://\S+"
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{2,8};")
_RATING = re.compile(r"\d(?:\.\d)?/(?:5|10)\b|~?[$€£]\d[\d,.]*k?(?:$|[-–+/])")  # or a price
_PARTICLE = re.compile(r"(?<=\w) [a-z]{2} (?=[A-Z])")  # as in "Tonari no Totoro"
_PLACEHOLDER = re.compile(
    r"[-.…_*\s\"]*|N/A|(?:movie|film|song|book|game) title(?: \d+)?|title \d+|\[[^\]]*title\]",
    re.I,
)
_ASKS = re.compile(r"\b(?:you|your)\b.*\?$")
_LAST_STOP = re.compile(f"{FULL_STOP.pattern}$")


class Entry(NamedTuple):
    """What an entry says. `doubt` is a reading that only the rest of the list can confirm."""

    title: str
    year: int | None = None
    creator: str | None = None
    closed: bool = False  # something marks the title's end, so a cut reply did not cut it
    doubt: tuple[str, str, str] | None = None  # "by" or "-", what is before it, what is after


def _is_comment(text: str) -> bool:
    is_genres = GENRES.fullmatch(text) or _GENRE_LIST.match(text)
    is_detail = FIELD.match(text) or _RATING.match(text) or AWARD.fullmatch(text)
    return bool(is_genres or is_detail) or is_prose(text)


def _is_remark(text: str) -> bool:
    """Whether words in brackets are the model's own: "animated version", but not "feat. Sia"."""
    needed = 1 if text.startswith(("the ", "a ")) else 2
    is_phrase = text[:1].islower() and lower_words(text) >= needed
    return is_phrase or text.startswith(("dir", "e.g.")) or "$" in text or "%" in text


def _year_in(text: str) -> int | None:
    found = _BARE_YEAR.match(text.strip()) or _YEAR.search(text, 0, 80)
    return int(found[1]) if found else None


def _is_name(text: str) -> bool:
    remark = text.startswith(("A ", "An ")) or _is_comment(text) or _BARE_YEAR.match(text)
    return bool(text) and not remark and not lower_words(text)


def _creator_in(rest: str) -> str | None:
    found = _CREDIT.match(_YEAR.sub("", rest).strip())
    name = found[1].strip(' *_"') if found else ""
    return name if _is_name(name) else None


def _wrapped(text: str) -> Entry | None:
    """An entry whose title is in quotes, bold or italics."""
    opener = _OPENER.match(text)
    closer = opener and _CLOSER[opener[0]].search(text, opener.end() + 1)
    if not opener or not closer:
        return None
    inner, rest = text[opener.end() : closer.start()].strip(), text[closer.end() :]
    if opener[0][0] in "*_":
        entry = _wrapped(inner.rstrip(":")) or _bare(inner.rstrip(": "))
    else:
        entry = _whole(inner)
    return _with_rest(entry, rest)


def _whole(text: str) -> Entry:
    """Text that is all title, but for a year."""
    year = _YEAR.search(text, 1)
    title = (text[: year.start()] if year else text).strip()
    return Entry(re.sub(r"^\*\*|\*\*$", "", title).rstrip(","), int(year[1]) if year else None)


def _with_rest(entry: Entry, rest: str) -> Entry:
    """A title whose end is marked, with the year or the creator that follows it."""
    creator = entry.creator or _creator_in(rest)
    doubt = None if creator else entry.doubt
    return Entry(entry.title, entry.year or _year_in(rest), creator, True, doubt)


def _cut_comment(text: str) -> tuple[str, str]:
    """The text before a comment, and the comment with its separator."""
    end = len(text)
    dashes = list(_DASH.finditer(text))
    for number, dash in enumerate(dashes, 1):
        tail = text[dash.end() : dashes[number].start() if number < len(dashes) else None]
        is_phrase = lower_words(_PARTICLE.sub(" ", tail))
        if _is_comment(tail) or is_phrase or _BARE_YEAR.match(tail) or "|" in dash[0]:
            end = dash.start()
            break
    remark = _REMARK.search(text, 1, end)
    for colon in re.finditer(": |：", text[: remark.start() if remark else end]):
        tail = text[colon.end() : end].split(": ")[0]
        subject = _REMARK.split(tail)[0]  # "This is a plan" is a comment, "Fury Road is a film" not
        if is_prose(subject if " " in subject else tail) or _GENRE_LIST.match(tail):
            end = colon.start()
            break
    end = min(end, remark.start()) if remark else end
    for stop in FULL_STOP.finditer(text, 0, end):
        tail = text[stop.end() : end]
        if stop.start() > 3 and is_prose(tail) and lower_words(" ".join(tail.split()[:4])):
            end = stop.start()
            break
    bracket = _BRACKETED.search(text, 1, end)
    if bracket and (not bracket[2] or _is_comment(bracket[1]) or _is_remark(bracket[1])):
        end = bracket.start()
    return text[:end], text[end:]


def _bare(text: str) -> Entry:
    """An entry with nothing around its title."""
    found = _YEAR.search(text, 1) or _WIDE_BRACKET.search(text, 1)
    title, rest = _cut_comment(text[: found.start()].rstrip() if found else text)
    if found:
        rest += " " + text[found.start() :]
    title = title.strip().removesuffix(" -").rstrip(",;:–— ")  # "Gintama -The Final-" is whole
    for mark in ('"', "**"):
        if title.count(mark) == 1:
            title = title.removeprefix(mark).removesuffix(mark)
    doubt = None
    if (by := _BY.fullmatch(title)) and lower_words(by[2]) < 3:  # some artists use lower case
        # The last "by" is the author's: "Stand by Me by Ben E. King".
        head, _, name = title.rpartition(" by ")
        doubt = ("by", head.rstrip(","), _DASH.split(name)[0].removesuffix("."))
    elif dashes := list(_DASH.finditer(title)):
        head, tail = title[: dashes[-1].start()], title[dashes[-1].end() :]
        if quoted := _wrapped(tail):
            return quoted._replace(year=quoted.year or _year_in(rest), creator=head)
        if head and not _NUMBERED_PART.search(head) and not _NUMBERED_PART.match(tail):
            doubt = ("-", head, tail)
    closed = bool(rest.strip()) and not re.fullmatch(r" [(\[][^)\]]*", rest)
    return Entry(title, _year_in(rest), _creator_in(rest), closed, doubt)


@lru_cache(maxsize=2**17)
def read_entry(text: str) -> Entry:
    """Split one entry, which comes without its number or bullet."""
    text = _without_label(_plain(" ".join(text[:ENTRY_LENGTH].split())))
    if link := _WHOLE_LINK.match(text):  # a link's text is a whole name, whatever it holds
        return _with_rest(_wrapped(link[1]) or _whole(link[1]), text[link.end() :])
    text = _LINK.sub(r"\1", text)
    return _wrapped(text) or _bare(text)


def _plain(text: str) -> str:
    """An entry without emoji, citations and Markdown's escapes."""
    text = _ESCAPED.sub(r"\1", without_emoji(text) or text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "[" in text or "【" in text or "://" in text:
        text = _CITATION.sub("", text)
    return text.strip()


def _without_label(text: str) -> str:
    """An entry without the "Title:", "Horror:" or "Best overall:" before its name."""
    if label := TITLE_FIELD.match(text) or _LEAD_IN.match(text):
        return _after(label)
    label = _LABEL.match(text)
    if not label or FIELD.match(text):
        return text
    rest = _after(label)
    marked = _wrapped(rest)
    is_label = AWARD.fullmatch(label["words"])
    if label["colon"] and not re.search(r"\[|\(\d", label["words"]):
        is_set_apart = marked and marked.year and _OPENER.match(text, label.end())
        if is_set_apart or _WHOLE_LINK.match(rest):  # as in "Feel-good: *Chef* (2014)"
            return rest
        is_label = is_label or GENRES.fullmatch(label["words"]) or _PRAISE.match(text)
    return rest if is_label and not is_prose((marked or _bare(rest)).title) else text


def _after(label: re.Match[str]) -> str:
    """What follows a label. Bold type that starts before the label may run on over the name."""
    rest = label.string[label.end() :].strip()
    return f"**{rest}" if label[0].startswith("**") and label[0].count("**") == 1 else rest


def settle(entries: list[Entry]) -> list[Entry]:
    """A list's entries as the whole list shows them to be meant, less those that name nothing."""
    if mostly(entry.title.endswith(".") for entry in entries):
        entries = [entry._replace(title=_LAST_STOP.sub("", entry.title)) for entry in entries]
    return [entry for entry in _with_creators(entries) if _is_title(entry.title)]


def _with_creators(entries: list[Entry]) -> list[Entry]:
    """Entries with "X by Y" and "X - Y" split, where the list as a whole is written so."""
    doubts = [entry.doubt for entry in entries if entry.doubt]
    if not doubts:
        return entries
    # A dash after a subtitle proves nothing: "Mission: Impossible - Fallout".
    doubts = [(kind, head, tail) for kind, head, tail in doubts if kind == "by" or ": " not in head]
    credited = sum(entry.creator is not None for entry in entries)
    confirmed = set()
    for kind in ("by", "-"):
        tails = [tail for found, _, tail in doubts if found == kind and not lower_words(tail)]
        count = len(tails) + credited
        is_usual = 2 * count > len(entries) and (count > 1 or any(" " in tail for tail in tails))
        if is_usual and (kind == "-" or 4 * (len(doubts) + credited) >= 3 * len(entries)):
            confirmed.add(kind)
    commented = mostly(entry.closed for entry in entries)
    dashed = {(head, tail) for kind, head, tail in doubts if kind == "-"}
    # Creators recur in a list and titles do not, which tells "Artist - Song" from "Song - Artist".
    creator_first = len({head for head, _ in dashed}) < len({tail for _, tail in dashed})
    settled = []
    for entry in entries:
        kind, title, creator = entry.doubt or ("", "", "")
        if kind in confirmed:
            if kind == "-" and creator_first:
                title, creator = creator, title
            entry = Entry(title, entry.year, creator if kind == "by" or _is_name(creator) else None)
        elif kind == "-" and commented and not entry.closed:
            entry = Entry(title)  # the others have comments, so this is one too
        settled.append(entry)
    return settled


def _is_title(title: str) -> bool:
    """Not a blank, a placeholder, a question to the user or a paragraph."""
    count = lower_words(title) if len(title) > 60 or title.endswith("?") else 0
    return not (count > 6 or (count > 1 and _ASKS.search(title)) or _PLACEHOLDER.fullmatch(title))


def without_repeats(entries: list[Entry]) -> list[Entry]:
    """The first of each title. A namesake from another year or creator is no repeat."""

    def differ(one: Entry, other: Entry) -> bool:
        if one.year and other.year:
            return abs(one.year - other.year) > 1
        return bool(one.creator and other.creator and one.creator != other.creator)

    seen: dict[str, list[Entry]] = {}
    kept = []
    for entry in entries:
        namesakes = seen.setdefault(title_key(entry.title), [])
        if not namesakes or all(differ(entry, other) for other in namesakes[:20]):
            namesakes.append(entry)
            kept.append(entry)
    return kept
