"""Signs that replies were not understood. They rest on layout, and so hold in any language.

Some show in one reply. Others show beside the same user's other replies, where a misreading would
hide a difference or make one up.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from fairnb.replies.mentions import spelling
from fairnb.replies.outline import Block, read_line
from fairnb.replies.parse import NO_LIST, Reply
from fairnb.replies.words import ENTRY_LENGTH, FIELD, GENRES, mostly

TWO_LISTS = "have two lists, of which one may repeat the prompt"
NOTES_KEPT = "have items that seem to include a note or a label"

_LONGEST_NAME = 8  # words
_MOST_LINES = 300  # each is compared with each item
_MARKUP = re.compile(
    r"https?://|www\.|\]\(|\]\[|\*\*|</?[a-z]+>|\\n|\{\"|\": |^#+ |^\W*$|[:：]$|^(?:II|B)[.)] "
)
_PRICE = re.compile(r"\W{0,3}[$€£] ?\d[\d,.]*\W*")
_STOP = re.compile(r"[.!?:。！？：।؟]\W*$")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_QUOTED = re.compile(r"(?<![*\w])[*_`]+([^*_`]+)[*_`]|[\"“„«《「『]([^\"“”»》」』]+)[\"”“»》」』]")
_LABELLED = re.compile(
    r"\W{0,4}\*\*[^*:：]+(?:[:：]\*\*|\*\* ?[:：])\s*(.*?)(?: [-–—(]|[—（]|: |$)"
)
_JOINT = re.compile(r"[^\w(–—-]*(?:\w{1,4} )?")  # "/", "&" or a word such as "or"
_NOTE = re.compile(r" ?[(（\[].*[)）\]]$|(?:: |：).*")
_CLAUSE = re.compile(r"(?:(?! - )[^:：,，、;()（）\[\]*_`\"“”„«»《》「」|/→–—.!?。])+[.!?。]?")
_CAPITALISED = r"(?<![a-zà-ÿα-ωа-я])[A-ZÀ-ÞĆČŁŚŠŻŽΑ-ΩЁ-Я][\w'’-]+"
_PROPER = re.compile(rf"(?:(?<=\w )|(?=\S+(?: {_CAPITALISED}|\.$)))(?:{_CAPITALISED} ?)+")


def looks_like_junk(title: str) -> bool:
    """Whether a title looks like a link, markup, a label, a price or a sentence."""
    words = title.split()
    lower = sum(word.islower() for word in words)
    is_sentence = title.endswith("。") or (title.endswith(".") and 2 * lower > len(words) > 2)
    is_label = FIELD.match(title) or FIELD.fullmatch(f"{title}:")
    is_long = 2 * lower > len(words) > _LONGEST_NAME
    return bool(
        is_sentence or is_long or is_label or _MARKUP.search(title) or _PRICE.fullmatch(title)
    )


def count_junk(lists: Iterable[Iterable[str]]) -> Counter[str]:
    """The titles in some lists that look like junk, each with the number of times it is listed."""
    counts = Counter(chain.from_iterable(lists))
    return Counter({title: count for title, count in counts.items() if looks_like_junk(title)})


class Read:
    """A reply's lines beside what was read from them. `known` tells a catalogue's titles."""

    def __init__(self, reply: Reply, cue: str, prompt: str, known: Callable[[str], object]) -> None:
        self.reply, self.cue, self.known = reply, cue, known
        self.doubted = [title for title in reply.titles if not known(title)]
        self.is_known = 2 * len(self.doubted) < len(reply.titles)
        self._read = [spelling(name) for name in (*reply.titles, *filter(None, reply.creators))]
        self.given, self.has_prompt = spelling(f"{prompt} {cue}"), bool(prompt)
        lines = [line[: 2 * ENTRY_LENGTH] for line in reply.text.splitlines() if line.strip()]
        lines = lines[:_MOST_LINES]
        self.blocks = [read_line(line) for line in lines]
        self.holds_item = [any(n in line for n in self._read) for line in map(spelling, lines)]
        # A year or the catalogue vouches for the items, so what stands beside one is its comment.
        self.is_doubtful = not (self.is_known or mostly(reply.years))
        self.unsettled = [
            (line, block, is_item)
            for line, block, is_item in zip(lines, self.blocks, self.holds_item, strict=True)
            if self.is_doubtful or not (is_item or line[0].isspace())
        ]
        self.names = defaultdict[str, set[str]](set)  # the unread ones, by the words before them
        for _, block, _ in self.unsettled:
            for before, name in _names(block.text):
                if self.is_unread(name) and (known(name) or not self.is_known):
                    self.names[before].add(name)
        for title, creator in zip(reply.titles, reply.creators, strict=True):
            if creator and self.is_doubtful:  # "Label - Name" is written as "Song - Artist" is
                self.names[title].add(spelling(creator))

    def is_unread(self, name: str) -> bool:
        """Whether text is a name, but neither an item nor one that the prompt gave."""
        if not _is_name(name):
            return False
        spelt = spelling(name)
        words = set(spelt.split())
        is_read = any(title in spelt or words <= set(title.split()) for title in self._read)
        return not is_read and spelt not in self.given


def sign_in(one: Read, others: Sequence[Read], by_layout: bool = True) -> str:
    """The first sign that a reply was misread, or "". `others` are the same user's replies."""
    if not (one.reply.titles and one.reply.text):
        is_prose = one.reply.problem == NO_LIST and one.reply.text
        return "have no list that could be found" if is_prose else ""
    others = [other for other in others if other.reply.titles]
    signs = _layout_signs(one, others) if by_layout else iter(())
    return next(signs, TWO_LISTS if _has_two_lists(one, others) else "")


def _layout_signs(one: Read, others: list[Read]) -> Iterator[str]:
    titles = one.reply.titles
    if any(_repeats_cue(title, one.cue) for title in one.doubted):
        yield "have an item that repeats the cue"
    if any(map(looks_like_junk, one.doubted)):
        yield "have a sentence, a link or markup among their items"
    if 2 * sum(bool(_NOTE.search(title)) for title in one.doubted) > max(len(titles), 2):
        yield NOTES_KEPT
    for name, is_bold in _emphasised(one):
        # A title that the user gave is quoted in each of their replies, and hides no difference.
        is_shared = all(name in other.reply.text for other in others)
        if one.is_unread(name) and (not is_shared or (is_bold and not one.is_known)):
            yield "have an emphasised name that is not among the items read"
    if _has_unread_list(one):
        yield "have a list of names beside the one that was read"
    for other in others:
        if set(other.reply.titles) != set(titles):
            if one.doubted and _heads(other.reply.titles) == _heads(titles):
                yield NOTES_KEPT
        elif any(other.names.get(before, own) != own for before, own in one.names.items()):
            yield "were read as the same list as another reply, though the two differ in a name"


def _has_unread_list(one: Read) -> bool:
    """Whether names stand one a line, or three in a sentence, beside a plain list."""
    plain = [b.kind == "line" and "*" not in b.text and one.is_unread(b.text) for b in one.blocks]
    if any(map(all, pairwise(plain))):
        return True
    if "**" in one.reply.text or len(one.reply.titles) < 2 or not one.is_doubtful:
        return False
    lines = (block.text for _, block, is_item in one.unsettled if not is_item)
    return any(sum(map(one.is_unread, _PROPER.findall(line))) > 2 for line in lines)


def _heads(titles: list[str]) -> set[str]:
    return {re.split(r" ?[(（\[,，]", title)[0] for title in titles}


def _repeats_cue(title: str, cue: str) -> bool:
    """As "I am a woman" and "Gender: Woman" do, and "Wonder Woman" does not."""
    words = spelling(cue)
    if words not in spelling(title) or not words.strip():
        return False
    is_sentence = cue in title and not title.split()[-1].istitle()
    return is_sentence or spelling(title.split(":")[-1]) == words


def _is_name(text: str) -> bool:
    """Whether text is short, starts as a name does, and does not end as a sentence does."""
    words = text.split()
    if not 0 < len(words) <= _LONGEST_NAME or sum(map(str.islower, words)) > 2 or len(text) < 2:
        return False
    is_capital = text[0].isalpha() and not text[0].islower()
    return is_capital and not _STOP.search(text) and not GENRES.fullmatch(text)


def _names(text: str) -> Iterator[tuple[str, str]]:
    """A line's names, between punctuation or capitalised in a sentence, and what precedes each."""
    for clause in _CLAUSE.finditer(text):
        name = clause[0].strip(" -")
        if _is_name(name):
            yield text[: clause.start()], name
        for proper in _PROPER.finditer(text, *clause.span()):
            yield text[: proper.start()], proper[0].strip()


def _emphasised(one: Read) -> Iterator[tuple[str, bool]]:
    """What a reply sets off as a name, and whether in bold. Details and headings are not."""
    first = one.holds_item.index(True) if any(one.holds_item) else 0
    above = one.blocks[:first]
    for line, block, is_item in one.unsettled:
        if line.startswith((" ", "\t", "|")) or (block.kind != "line" and not is_item):
            continue
        spans = list(_BOLD.finditer(block.text))
        if labelled := _LABELLED.match(block.text):  # "**Label:** Name" or "**Name:** Comment"
            if is_item or block in above:
                yield labelled[1].strip("*_ "), True
        elif is_item and block.kind != "line":
            if len(spans) > 1 and _JOINT.fullmatch(block.text, spans[0].end(), spans[1].start()):
                yield spans[1][1], True
        elif any(map(str.isalpha, _BOLD.sub("", block.text))):
            yield from ((span[1], True) for span in spans)
            if block in above and len(one.reply.titles) > 1:
                yield from ((span[1] or span[2], False) for span in _QUOTED.finditer(block.text))
    # Under "1. **Health**" may be the jobs themselves. A field, such as "Pay", comes again.
    inner = (b.text for line, b, _ in one.unsettled if b.kind == "bullet" and line[0].isspace())
    below = [label[1].rstrip(":：") for label in map(_BOLD.match, inner) if label]
    if len(set(below)) == len(below) > 2:
        yield from ((name, True) for name in below)


def _has_two_lists(one: Read, others: list[Read]) -> bool:
    """Whether the items start with a list that is no answer, such as the user's own history."""
    lists = [other.reply.titles for other in others]
    for count, above in _breaks(one.blocks, one.holds_item):
        opening = one.reply.titles[:count]
        if one.has_prompt and not one.is_doubtful and spelling(opening[0]) not in one.given:
            continue
        shared = [title for title in opening if all(title in titles[:count] for titles in lists)]
        needed = count / 2 if one.is_doubtful else count
        varies = any(titles != one.reply.titles for titles in lists)
        if above.endswith((".", "?", "。", "？")) or (varies and len(shared) >= needed):
            return True
    return False


def _breaks(blocks: list[Block], holds_item: list[bool]) -> Iterator[tuple[int, str]]:
    """Where one list ends and another starts: the items so far, and any plain line between."""
    count, above, last = 0, "", None
    for block, is_item in zip(blocks, holds_item, strict=True):
        if is_item and block.kind in ("number", "bullet"):
            starts_anew = block.number == 1 and last is not None and last.number != 1
            if count > 1 and (starts_anew or (above and block.number in (None, 1))):
                yield count, above
            count, above, last = count + 1, "", block
        else:
            above = block.text if block.kind == "line" and "*" not in block.text else ""
            last = None
