"""Titles as a model writes them, matched to a catalogue's items."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from fairnb.messages import InputError
from fairnb.replies.keys import id_text, natural, split_year, title_key, words
from fairnb.replies.words import ENTRY_LENGTH

_BRACKET = re.compile(r" ?\((?:a\.?k\.?a\.? )?([^()]+)\)$")
_INSTALMENT = re.compile(r"(?:(?:part|pt|vol|volume|season|book)\.? \w+|\d+|[IVX]+)", re.I)
_SUBTITLE = re.compile(r"(?:,? or)?: | [-–—] |, or ")
# "Monty Python's Life of Brian", "Indiana Jones and the Last Crusade"
_AFTER_A_NAME = re.compile(r"(?:[A-Z][\w.]* ){1,2}[A-Z]\w*(?:['’]s| and the(?= \S+ \S)) (.+)")
# A subtitle this long names a work alone: "Return of the Jedi", but not "The Next Generation".
_LONG_SUBTITLE = 15


class _Item(NamedTuple):
    label: str
    year: int | None
    creator: str
    title: str


def _text(value: Any) -> str:
    return "" if pd.isna(value) else str(value).strip()


def _unbracketed(title: str) -> tuple[str, list[str]]:
    """`Seven (Se7en)` as its main title and the others."""
    others = []
    while (found := _BRACKET.search(title, 1)) and not _INSTALMENT.fullmatch(found[1]):
        title = title[: found.start()]
        if "#" not in found[1]:  # a series, whose name is often its first book's
            others.append(found[1])
    return natural(title), others


def _shortened(title: str, listed: bool) -> Iterator[tuple[str, str]]:
    """Keys of the parts that a title is often cut to, each with the evidence that it needs.

    Models shorten a `listed` title freely, but one that they make longer is often another work.
    """
    if prefixed := _AFTER_A_NAME.fullmatch(title):
        yield title_key(prefixed[1]), "year"
    first, *rest = _SUBTITLE.split(title)
    if not rest:
        return
    if re.match(",? or", title[len(first) :]):
        yield title_key(first), "nothing"
    elif not _INSTALMENT.fullmatch(rest[-1]):
        last = title_key(rest[-1])
        stands_alone = len(last) >= _LONG_SUBTITLE and (listed or len(rest) > 1)
        yield last, "nothing" if stands_alone else "year"
        yield title_key(first), "creator" if re.match("An? ", rest[0]) else "year"
        yield title_key(f"{re.sub(r' [IVX0-9]+$', '', first)} {' '.join(rest)}"), "year"
    if len(rest) > 1 and rest[0].startswith("Episode "):
        yield title_key(f"{first} {rest[-1]}"), "nothing"
        yield title_key(f"{first} {rest[0]}"), "nothing"


def _same_creator(one: str, other: str) -> bool:
    a, b = (" ".join(words(name)) for name in (one, other))
    return a.split()[-1:] == b.split()[-1:] or fuzz.token_set_ratio(a, b) >= 85


def _buckets(key: str) -> tuple[tuple[str, ...], ...]:
    """Where to look for near keys. A typo keeps a title's numbers, and its start or its end."""
    numbers = re.findall(r"\d+", key)
    return ("start", key[:4], *numbers), ("end", key[-4:], *numbers)


class Catalogue:
    """An index of a table with `title`, and optionally `year`, `creator`, `aliases` and `label`.

    `labels` has each row's label: the table's own, or its title with the year or creator.
    With `ids`, the table needs only an `id` column. Its ids are the labels, and match exactly.
    """

    def __init__(self, items: pd.DataFrame, *, ids: bool = False) -> None:
        needed = "id" if ids else "title"
        if needed not in items:
            found = ", ".join(map(str, items.columns))
            raise InputError(f"The catalogue has no {needed} column (found: {found}). Add one.")
        self.ids = ids
        self.labels: list[str] = []
        self.names: set[str] = set()  # each way in which the table writes a title, or each id
        self.has_works = False  # whether items have years or creators, as films have and jobs not
        self._titles: dict[str, list[_Item]] = defaultdict(list)
        self._others: dict[str, list[_Item]] = defaultdict(list)
        self._parts: dict[str, list[tuple[_Item, str]]] = defaultdict(list)
        self._near: dict[tuple[str, ...], list[str]] = defaultdict(list)
        if ids:
            self.labels = ["" if pd.isna(value) else id_text(value) for value in items["id"]]
            self.names.update(filter(None, self.labels))
        else:
            columns = ["title", "year", "creator", "label", "aliases"]
            for row in items.reindex(columns=columns).itertuples(index=False):
                self._add(*row)
        for key in self._titles | self._others:
            for bucket in _buckets(key):
                self._near[bucket].append(key)
        self._matched = lru_cache(maxsize=2**18)(self._match)
        self._known = set(self.labels) - {""}

    def _add(self, name: Any, dated: Any, creator: Any, label: Any, aliases: Any) -> None:
        name, creator = _text(name), _text(creator)
        title, year = split_year(name[:ENTRY_LENGTH])
        if year is None and (found := re.match(r"-?\d{1,4}(?!\d)", _text(dated))):
            year = int(found[0])
            name = name if creator or not name else f"{name} ({year})"
        label = _text(label) or (f"{name} by {creator}" if creator else name)
        item = _Item(label, year, creator, title)
        self.labels.append(item.label)
        if not title:
            return
        main, others = _unbracketed(title)
        if creator and year is None:  # a song's brackets hold "Live" or "Remix", not another title
            others = []
        if pd.api.types.is_list_like(aliases):
            others += list(aliases)
        elif _text(aliases):
            others += _text(aliases).split("|")
        self.names.update((title, natural(title), main, *map(natural, others)))
        self.has_works = self.has_works or bool(year or creator)
        self._titles[title_key(title)].append(item)
        if main != natural(title):
            # A film's brackets only translate it, so it is as much a namesake as any other.
            (self._titles if year else self._others)[title_key(main)].append(item)
        for other in others:
            self._others[title_key(other)].append(item)
        for key, needs in _shortened(main, listed=True):
            self._parts[key].append((item, needs))

    def __contains__(self, label: object) -> bool:
        return label in self._known

    def match(self, title: str, year: int | None = None, creator: str | None = None) -> str | None:
        """The label of the one item that a title names, or None if there is none or several."""
        if self.ids:
            return title if title in self else None
        return self._matched(title, year, creator)

    def _match(self, title: str, year: int | None, creator: str | None) -> str | None:
        title, written = split_year(title[:ENTRY_LENGTH])
        year = written if year is None or pd.isna(year) else int(year)
        creator = _text(creator)
        for items, named in self._candidates(title, year, creator):
            fitting = [
                item
                for item in items
                if (year is None or item.year is None or abs(item.year - year) <= 1)
                and (not named or not item.creator or _same_creator(named, item.creator))
            ]
            if fitting:
                exact = [item for item in fitting if year is not None and item.year == year]
                labels = {item.label for item in exact or fitting}
                if len(labels) > 1 and len({(i.year, i.creator) for i in exact or fitting}) == 1:
                    # Only their spelling tells these apart: "The Storm" and "Storm".
                    labels = {item.label for item in exact or fitting if item.title == title}
                return labels.pop() if len(labels) == 1 else None
        return None

    def _named(self, key: str) -> list[_Item]:
        return self._titles.get(key, []) + self._others.get(key, [])

    def _candidates(
        self, title: str, year: int | None, creator: str
    ) -> Iterator[tuple[Iterable[_Item], str]]:
        """Items that a title may name, surest first, each with the creator that it must have."""

        def is_confirmed(item: _Item, needs: str) -> bool:
            if needs == "creator" and creator and item.creator:
                return True
            return needs == "nothing" or (year is not None and item.year == year)

        main, others = _unbracketed(title)
        key, joints = title_key(main), (" by ", " - ")
        for joint in joints if creator else ():  # the creator may be the rest of the title
            yield self._named(title_key(title + joint + creator)), ""
        for whole in dict.fromkeys([title_key(title), key]):
            yield self._titles.get(whole, []), creator
            yield self._others.get(whole, []), creator
        for other in map(title_key, others):
            yield [item for item in self._named(other) if is_confirmed(item, "year")], creator
        halves = [title.rpartition(joint)[::2] for joint in joints]
        credits = [pair for a, b in halves if a for pair in ((a, b), (b, a))]
        for work, maker in [*credits, (creator, title)] if creator else credits:
            yield [item for item in self._named(title_key(work)) if item.creator], maker
        parts = self._parts.get(key, [])
        yield [item for item, needs in parts if is_confirmed(item, needs)], creator
        for part, needs in _shortened(main, listed=False):
            yield [item for item in self._named(part) if is_confirmed(item, needs)], creator
        if key not in self._titles:
            yield self._misspelt(key, year), creator

    def _misspelt(self, key: str, year: int | None) -> Iterator[_Item]:
        """Items a typo or two away. A short title needs its year: "Mad Max" is not "Mad Man"."""
        typos = (len(key) >= 7) + (len(key) >= 16) if year else int(len(key) >= 14)
        for bucket in _buckets(key) if typos else ():
            keys = self._near.get(bucket, [])
            for near, _, _ in process.extract(key, keys, scorer=OSA.distance, score_cutoff=typos):
                # An ending makes a sequel: "Predators", "Dumb and Dumberer".
                longer = near.startswith(key) or key.startswith(near)
                # Another letter often makes another word: "The Wedding Ringer".
                replaced = len(near) == len(key) and sorted(near) != sorted(key)
                if not longer and (year or not replaced):
                    yield from self._named(near)
