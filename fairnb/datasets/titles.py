"""Catalogue titles as people write them: "The Godfather", not "Godfather, The (1972)"."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

_ARTICLES = (
    "The|A|An|Le|La|Les|L'|Un|Une|Il|Lo|Gli|I|Una|Uno|El|Los|Las|O|Os|As|Um|Uma"
    "|Der|Die|Das|Ein|Eine|De|Het|Een|Det|Den|En|Ett|Da"
)
# The article may also stand before a subtitle: "Crow, The: Wicked Prayer".
_TRAILING = re.compile(rf"(.+?), ({_ARTICLES})(: .+)?")
_ENDS_LIKE_AN_ARTICLE = {"Die, Mommie, Die", "Die, Monster, Die", "Me, Myself, I"}
_YEAR = re.compile(r"(.+?) ?\((1[89]\d\d|20\d\d)(?:[-–]\d{0,4})?\)(?: \((?:V|TV)\))?")
_BRACKET = re.compile(r"(.*\S) \(((?:[^()]|\([^()]*\))+)\)")
_ENTITY = re.compile(r"&(?:#\d+|#x[0-9a-fA-F]+|[a-zA-Z]+);")


class Title(NamedTuple):
    title: str
    year: int | None = None
    aliases: tuple[str, ...] = ()


def tidy(text: str) -> str:
    """Single spaces, and characters in place of HTML entities."""
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())


def article_first(title: str, english: bool = False) -> str:
    """Move a trailing article to the front. `english` leaves titles such as "Ooh, La" alone."""
    found = _TRAILING.fullmatch(title)
    if not found or title in _ENDS_LIKE_AN_ARTICLE:
        return title
    rest, article, subtitle = found.groups("")
    if english and article not in ("The", "A", "An"):
        return title
    space = "" if article == "L'" else " "
    return f"{article}{space}{rest}{subtitle}"


def without_year(text: str) -> Title:
    """Take a final "(1972)" off a title, and change nothing else."""
    found = _YEAR.fullmatch(text)
    return Title(found[1], int(found[2])) if found else Title(text)


def film_title(text: str) -> Title:
    """A MovieLens title, whose final brackets hold the year and the film's other names."""
    title, year, _ = without_year(tidy(text))
    aliases: list[str] = []
    while found := _BRACKET.fullmatch(title):
        title = found[1]
        aliases.insert(0, article_first(re.sub(r"^(?:a\.k\.a\.?|aka) ", "", found[2])))
    return Title(article_first(title), year, tuple(aliases))


def book_title(text: str, original: str = "") -> Title:
    """A Goodreads title, whose final brackets hold a series or an edition."""
    title = full = tidy(text)
    while found := _BRACKET.fullmatch(title):
        title = found[1]
    # A series' name alone is no alias: it is often the title of the first volume.
    aliases = dict.fromkeys(name for name in (full, tidy(original)) if name and name != title)
    return Title(title, None, tuple(aliases))


def title_columns(titles: Iterable[Title], index: pd.Index) -> pd.DataFrame:
    """The title, year and aliases columns of an items table."""
    frame = pd.DataFrame(list(titles), columns=Title._fields, index=index)
    return frame.astype({"title": "str", "year": "Int64"})
