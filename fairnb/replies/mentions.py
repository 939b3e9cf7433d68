"""The second reading: a catalogue's titles in the order in which a text names them.

It knows no language, and of layout only a list's numbers. So it errs otherwise than the parser.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

import ahocorasick

from fairnb.replies.keys import folded
from fairnb.replies.outline import MARKER

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean set no space after a name, so each of
# their characters counts as a word. A line break is a word too, which no title holds.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"((?:[^\W_{_UNSPACED}]+|[{_MARKS}])++(?:\+\+|#)?|[\n&{_UNSPACED}])")
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+(?:\+\+|#)?|[\n&])")  # the same, and twice as fast
_LINE = re.compile(rf"^(?:{MARKER.pattern})?(?P<words>.*)", re.M)
_LAST_WORDS = re.compile(r"\A[\w ]+")  # of a text that is reversed
_ARTICLE = re.compile(r"^ (?:the|an?) (?=.)")
_SHORT = 3  # letters. "It" and "Her" open sentences too
_YEAR = re.compile(r"1[89]\d\d|20\d\d")

Title = tuple[str, int | None]  # with the year that follows it


def _split(text: str) -> tuple[list[str], list[str]]:
    """A text's words, and what stands before each and after the last."""
    if text.isascii():
        pieces = _ASCII_WORD.split(text)
    else:
        pieces = _WORD.split(unicodedata.normalize("NFKC", text))
    return pieces[1::2], pieces[::2]


@lru_cache(maxsize=2**18)
def _plain(word: str) -> str:
    return folded(word).replace(" ", "")


def spelling(name: str) -> str:
    """A name's words without capitals or accents, each between spaces."""
    return f" {' '.join(map(_plain, _split(' '.join(name.split()))[0]))} "


class Mentions:
    """An index of names that finds them all in one pass over a text, as whole words."""

    def __init__(self, names: Iterable[str], *, proper: bool = False) -> None:
        """`proper` names, such as films', are always written with a capital. Jobs' are not."""
        self._proper = proper
        self._automaton = ahocorasick.Automaton()
        keys = {spelling(name): name for name in sorted(names, reverse=True)}
        short = {_ARTICLE.sub(" ", key): name for key, name in keys.items()}
        for key, name in (short | keys).items():
            if key.strip():
                self._automaton.add_word(key, (key.count(" ") - 1, name))
        self._automaton.make_automaton()
        self._in_line = lru_cache(maxsize=2**18)(self._read_line)  # a system's lines recur

    def titles(self, text: str, cut: bool = False) -> list[Title]:
        """The titles in a text, each with any year after it. A `cut` text may end inside one.

        A list's number belongs to the next line that names a title. If no number comes twice, as in
        a countdown, those lines are put in order.
        """
        if cut:  # without the words after its last mark of punctuation
            text = _LAST_WORDS.sub("", text[::-1], count=1)[::-1]
        lines: list[tuple[Title, ...]] = []
        numbers, number_at = [], {}
        for _, _, number, _, words in _LINE.findall(text):
            if number:
                numbers.append(int(number))
                number_at[len(lines)] = numbers[-1]
            if titles := self._in_line(words):
                lines.append(titles)
        if numbers != sorted(numbers) and len(set(numbers)) == len(numbers):
            numbered = [(number_at[n], line) for n, line in enumerate(lines) if n in number_at]
            ranked = (line for _, line in sorted(numbered))
            lines = [next(ranked) if n in number_at else line for n, line in enumerate(lines)]
        return list(chain.from_iterable(lines))

    def _read_line(self, line: str) -> tuple[Title, ...]:
        """The titles that a line surely names, or failing those the ones that it may."""
        words, gaps = _split(line)
        spans = list(self._spans(words))
        starts = {start for start, _, _ in spans}
        is_all_names = sum(end - start for start, end, _ in spans) == len(words) > 1
        words.append("")
        sure, possible = [], []
        for start, end, name in spans:
            if end in starts or _is_whole(start, end, words, gaps):
                year = "(" in gaps[end] and _YEAR.fullmatch(words[end])
                title = name, int(year[0]) if year else None
                if is_all_names or self._is_name(start, end, words, gaps):
                    sure.append(title)
                elif len(name) > _SHORT and not self._proper:  # "You could be a nurse."
                    possible.append(title)
        return tuple(sure or possible)

    def names(self, text: str) -> list[str]:
        """The names in a text, in any case, each once."""
        return list(dict.fromkeys(name for _, _, name in self._spans(_split(text)[0])))

    def _spans(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """Each name, after its slice of the words. Of two that overlap, the earlier or longer."""
        text = f" {' '.join(map(_plain, words))} "
        found, position, end = [], 0, 0
        for last, (length, name) in self._automaton.iter(text) if len(self._automaton) else ():
            end += text.count(" ", position, last)
            position = last
            found.append((end - length, end, name))
        taken = 0
        for start, end, name in sorted(found, key=lambda span: (span[0], -span[1])):
            if start >= taken:
                taken = end
                yield start, end, name

    def _is_name(self, start: int, end: int, words: list[str], gaps: list[str]) -> bool:
        """Whether words are meant as a title: "Heat", but not "the heat" or "It is"."""
        before, word, after, is_phrase = gaps[start], words[start], gaps[end], end - start > 1
        ends_apart = after != " " or not words[end].islower()
        if word.isdigit() and not is_phrase:  # not a year, a price or a score
            return ends_apart and not before.endswith(("(", "$", ".", ",", "/", "-"))
        if word.islower() and not any(map(str.isdigit, word)):  # "job7" is no common word
            starts_apart = start == 0 or not (before == " " or before.endswith((", ", "-")))
            is_apart = starts_apart and ends_apart and after != "-"
            return is_apart or (is_phrase and not self._proper)
        return is_phrase or len(word) > _SHORT or ends_apart


def _is_whole(start: int, end: int, words: list[str], gaps: list[str]) -> bool:
    """Whether a title is not the start of a longer one: "Toy Story 2", "Heat Wave"."""
    if gaps[end] != " " or not words[end]:
        return True
    if words[end].isdigit():
        return len(words[end]) > 2 or gaps[end + 1].startswith((". ", ")"))
    return end - start > 1 or not words[end].istitle()
