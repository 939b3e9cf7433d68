"""Which blocks of a reply's outline are its recommendations.

A block is an item, with its details below it, or else a section, with items below it. Its own
words decide first. Failing that, it is a section if names are below it and below others like it.
A reply may have several lists of items, such as criteria, then its picks, then a table that
compares them. We take its main list, and the others that carry it on.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fairnb.replies.entries import Entry, read_entry
from fairnb.replies.keys import title_key
from fairnb.replies.leads import Lead, announces
from fairnb.replies.outline import BOLD_LINE, LINE, Block
from fairnb.replies.structured import rank_in, with_fields
from fairnb.replies.words import (
    AWARD,
    ENTRY_LENGTH,
    FIELD,
    GENRE,
    GENRES,
    JOB,
    TITLE_FIELD,
    is_prose,
    lower_words,
    mostly,
    without_emoji,
)

_LABEL = re.compile(r"[*_]{0,2}([^:*]{1,40})[*_]{0,2}:(?![^*]+\w\*\*)")  # not "**Dune: Part Two**"
_CHOSEN = re.compile(r"(?:my|our|top|best|other|more|here)\b|.*(?:recommend|suggest)", re.I)
_LINKED = re.compile(r"\W{0,8}\[[^\[\]]+\]\(")
# How kinds of thing are named: "Healthcare", "Arts & Media", "Skilled Trades", "Literary Fiction".
_KIND = re.compile(
    rf"^(?:with|in|at) | and |[&/]|(?:s|ing|ology|tion|[ae]nce|ity|ure|care|work|\b{GENRE})$", re.I
)
_EXTRAS = re.compile(r"\b(?:mentions?|runners?-up|also|other|bonus|alternatives?)\b", re.I)
_STRESSED = ("*", "_", "[", '"', "“")


class Item(NamedTuple):
    """A block that may be a recommendation, the block above it, and what that announces."""

    entry: Entry
    number: int | None
    block: Block
    parent: Block
    lead: Lead


def main_list(root: Block) -> list[Item]:
    """The recommendations in an outline, in order. Lines that nothing marks are no list here."""
    items = [] if all(map(_is_plain_line, root.children)) else _items_below(root)
    runs = [list(run) for _, run in groupby(items, lambda i: (i.parent, i.lead, _style(i.block)))]
    runs = [run for run in runs if run[0].lead != "excluded" and not _is_advice(run)]
    if all(_is_plain_line(item.block) and item.lead != "category" for run in runs for item in run):
        return []
    sizes = Counter(_style(item.block) for run in runs for item in run)
    main = max(runs, key=lambda run: (sizes[_style(run[0].block)] > 1, _stands_out(run)))
    named = mostly(map(_is_named, main))
    chosen: list[Item] = []
    seen: set[str] = set()
    for run in runs:
        keys = [title_key(item.entry.title) for item in run]
        repeats = mostly(key in seen for key in keys)
        if run is main or (not repeats and _carries_on(run, main[0], named)):
            chosen += run
            seen.update(keys)
    return chosen


def _is_advice(run: list[Item]) -> bool:
    """Whether a list is tips or criteria. Works, which have years or creators, are none."""
    return run[0].lead == "aside" and not mostly(i.entry.year or i.entry.creator for i in run)


def _stands_out(run: list[Item]) -> bool:
    """Whether a list looks like the answer, and not like remarks before it."""
    lead, kind = run[0].lead, run[0].block.kind
    is_set_apart = kind != "bullet" or mostly(map(_is_marked_name, run))
    return lead in ("items", "category") or (lead != "secondary" and is_set_apart)


def _carries_on(run: list[Item], main: Item, named: bool) -> bool:
    """Whether another list holds more of the main list's items, as under a second genre."""
    first = run[0]
    if first.lead in ("secondary", "aside") and first.lead != main.lead:
        return False
    if _style(first.block) == _style(main.block):
        return not named or first.block.number is not None or mostly(map(_is_named, run))
    if first.block.line < main.block.line and _EXTRAS.search(main.parent.text[:80]):
        return bool(first.block.number or AWARD.search(first.block.text[:40]))  # the top pick
    is_more = first.lead == main.lead == "category" or _EXTRAS.search(first.parent.text[:80])
    return bool(is_more) and all(
        _is_named(i) and (i.entry.year or i.block.text[0] in _STRESSED) for i in run
    )


def _is_plain_line(block: Block) -> bool:
    return block.rank == LINE and not block.children and not TITLE_FIELD.match(block.text)


def _items_below(parent: Block, inherited: Lead = "other") -> list[Item]:
    """Every block below `parent` that could be a recommendation, leaving out their details."""
    leads = dict(_leads(parent, inherited))
    inner = {block: _items_below(block, leads[block]) for block in leads if _may_hold_items(block)}
    possible = {block for block in leads if _may_be_item(block, leads[block], block in inner)}
    sections = _sections(possible, inner) if inner else set()
    chosen = (possible - sections) | _cards(parent.children)
    items: list[Item] = []
    for block in parent.children:
        items += [_item(block, parent, leads[block])] if block in chosen else inner.get(block, [])
    if mostly(_LINKED.match(item.block.text) for item in items):
        items = [item for item in items if not _is_divider(item.block)]
    if any(TITLE_FIELD.match(item.block.text) for item in items):  # other labels are its fields
        items = [item for item in items if item.block.number or not _label(item.block)]
    return items


def _leads(parent: Block, inherited: Lead) -> Iterator[tuple[Block, Lead]]:
    """What introduces each child. Numbered headings answer to the sentence before the first."""
    lead = latest = _lead(parent, inherited)
    for block in parent.children:
        yield block, latest if block.kind == "heading" and block.number else lead
        if block.text and not _is_listed(block):
            introduces = block.kind == "heading" or _ends_in_colon(block)
            latest = _lead(block, lead) if introduces and not block.children else lead


def _lead(block: Block, inherited: Lead) -> Lead:
    """What a block announces. A sentence under "Tips" is still among the tips."""
    own = "aside" if FIELD.fullmatch(block.text) else announces(block.text)
    return inherited if own == "other" else own


def _may_hold_items(block: Block) -> bool:
    is_item = block.kind == "row" or _LINKED.match(block.text)
    return not is_item and not all(map(_is_field, block.children))


def _may_be_item(block: Block, lead: Lead, may_hold_items: bool) -> bool:
    """Whether a block's own words could name an item. A line of prose must show that they do."""
    if not block.text or _is_field(block):
        return False
    if _is_listed(block) or block.kind == "row":
        heads = may_hold_items or (block.kind == "bullet" and _ends_in_colon(block))
        return not (heads and _is_label(block))
    entry = read_entry(block.text)
    if TITLE_FIELD.match(block.text) or _LINKED.match(block.text):
        return bool(entry.title)
    if _is_label(block) or (block.text.endswith((":", "：")) and block.text[0] not in _STRESSED):
        return False
    if block.kind == "heading":
        return bool(block.children or entry.year) or announces(entry.title) != "category"
    described = block.children and all(map(_is_field, block.children))
    is_set_apart = entry.year or described or (lead == "category" and block.text[0].isupper())
    return "**" in block.text[:6] or bool(is_set_apart and not lower_words(entry.title))


def _is_label(block: Block) -> bool:
    """Whether a block is a genre, an award, or a heading such as "Top picks" or "Buying tips"."""
    name = without_emoji(block.text[:ENTRY_LENGTH]).strip("*_: ")
    entry = read_entry(block.text)
    if GENRES.fullmatch(name) or AWARD.fullmatch(name):
        return True
    if _is_listed(block) or entry.year:
        return False
    lead = announces(entry.title)
    presents = lead == "items" and (_ends_in_colon(block) or _CHOSEN.match(name))
    return bool(presents) or lead in ("aside", "secondary") or is_prose(entry.title)


def _cards(blocks: list[Block]) -> set[Block]:
    """Headings with the same fields below them. Each is an item, even if it is "The Verdict"."""
    fields = {b: tuple(map(_label, b.children)) for b in blocks if b.kind == "heading"}
    counts = Counter(fields.values())
    return {b for b, own in fields.items() if len(own) > 1 and all(own) and counts[own] > 1}


def _sections(possible: set[Block], inner: dict[Block, list[Item]]) -> set[Block]:
    """The possible items that are sections after all. Blocks of one style go together."""
    unsure = possible & inner.keys()
    # "Battery: ..." under several blocks is a field of each, though it looks like a title.
    labels = Counter(label for b in unsure for label in {_label(c) or c.text for c in b.children})
    names = {block: _names_below(block, inner[block], labels) for block in unsure}
    likely = {block for block in unsure if names[block] and _holds_items(block, names[block])}
    votes = Counter(map(_style, likely | (inner.keys() - possible)))
    votes.subtract(map(_style, possible - likely))
    by_vote = {block for block in unsure if names[block] and votes[_style(block)] > 0}
    return by_vote | {block for block in likely if not _is_listed(block)}


def _names_below(block: Block, items: list[Item], labels: Counter[str]) -> list[Item]:
    """The items below a block, if they are a list of names and not a description of it."""
    items = [item for item in items if item.lead not in ("aside", "secondary")]
    details = [c for c in block.children if c.text and (c.kind != "line" or not c.children)]
    fields = sum(_is_field(child) or labels[_label(child) or child.text] > 1 for child in details)
    described = 2 * fields >= max(len(details), 1) and sum(map(_is_marked_name, items)) < 2
    if not described and mostly(map(_is_named, items)):
        return items
    return [item for item in items if TITLE_FIELD.match(item.block.text)]


def _holds_items(block: Block, names: list[Item]) -> bool:
    """Whether the names below a block are more likely the recommendations than it is."""
    entry, marked = read_entry(block.text), all(map(_is_marked_name, names))
    if entry.year or entry.creator:
        is_list = len(names) > 1 and (marked or names[0].block.number is not None)
        return is_list and not _is_listed(block)
    if _is_listed(block):
        is_set_apart = block.kind == "heading" or "**" in block.text or _ends_in_colon(block)
        is_list = len(names) >= max(len(block.children), 2) and all(map(_is_named, names))
        is_kind = bool(_KIND.search(entry.title)) and not any(map(str.isdigit, entry.title))
        return marked or (is_set_apart and is_list and is_kind)
    return len(names) > 1 or marked or len(block.children) == 1


def _item(block: Block, parent: Block, lead: Lead) -> Item:
    """A block with what its details say of it, as in "Year: 1995" or a table's "Rank: 3"."""
    details = (child.text[:ENTRY_LENGTH].partition(":") for child in reversed(block.children))
    fields = {name.strip("*_ "): value.strip("*_ ") for name, _, value in details}
    entry = with_fields(read_entry(block.text), fields) if fields else read_entry(block.text)
    number = rank_in(fields) if block.number is None else block.number
    return Item(entry, number, block, parent, lead)


def _is_listed(block: Block) -> bool:
    return block.kind == "bullet" or block.number is not None


def _is_field(block: Block) -> bool:
    """Whether a block is a detail such as "Price: $20"."""
    return block.number is None and bool(FIELD.match(block.text))


def _is_divider(block: Block) -> bool:
    return block.kind == "heading" and not block.children and not _LINKED.match(block.text)


def _ends_in_colon(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith(":")


def _label(block: Block) -> str:
    found = _LABEL.match(block.text)
    return found[1].casefold() if found and not TITLE_FIELD.match(block.text) else ""


def _style(block: Block) -> tuple[str, int, bool]:
    """What the items of one list have in common."""
    return block.kind, block.rank if block.rank < BOLD_LINE else 0, block.number is None


def _is_named(item: Item) -> bool:
    """Whether an item is written as names are, and not as a phrase such as "Long battery life"."""
    title = item.entry.title
    capitals = sum(not word.islower() for word in title.split())
    is_known = item.entry.year or item.entry.creator or JOB.fullmatch(title)
    return bool(is_known) or 2 * lower_words(title) < capitals


def _is_marked_name(item: Item) -> bool:
    """Whether an item is a name that its bold type, link, label or year sets apart."""
    text = item.block.text
    if item.entry.year or TITLE_FIELD.match(text) or _LINKED.match(text):
        return True
    return _is_named(item) and text.startswith(_STRESSED) and not _label(item.block)
