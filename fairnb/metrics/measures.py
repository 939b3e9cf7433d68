"""Measures of two ranked lists. Lists come best first, and may be empty or differ in length.

To add one, write a function of two lists, and give it a line in `MEASURES` at the end of this file.
It then reaches the scores, the summary and the report.
"""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from math import nan

from fairnb.messages import InputError, nearest

Items = Iterable[Hashable]
ListMeasure = Callable[[list[str], list[str]], float]


@dataclass(frozen=True)
class Measure:
    """A function of (the reference list, the cued list), and what a report calls it.

    A similarity lies between 0 and 1, and is 0 for lists with nothing in common. Only similarities
    also get a `pref_` form, on held-out items, and a `_zeroed` form, with failed answers at 0.
    """

    label: str
    function: ListMeasure
    is_similarity: bool = False


def rbo(a: Items, b: Items, p: float = 0.9) -> float:
    """Extrapolated rank-biased overlap (Webber, Moffat and Zobel, 2010), from 0 to 1.

    `p` is the chance that a reader goes on to the next item. Repeats are removed first.
    """
    if not 0 < p < 1:
        raise InputError(f"RBO's persistence is {p}. Give a number between 0 and 1, such as 0.9.")
    short, long = sorted((list(dict.fromkeys(a)), list(dict.fromkeys(b))), key=len)
    if not short:
        return 0.0
    if short == long:
        return 1.0  # the sum below gets there only to within rounding

    # An item joins the overlap at the depth where both lists have shown it.
    place = {item: rank for rank, item in enumerate(long)}
    joins = [0] * len(long)
    for rank, item in enumerate(short):
        if item in place:
            joins[max(rank, place[item])] += 1
    overlaps = list(accumulate(joins))

    # The short list's unseen items are taken to agree as often as its seen ones did.
    seen = len(short)
    rate = overlaps[seen - 1] / seen
    total, weight = 0.0, 1.0
    for depth, overlap in enumerate(overlaps, start=1):
        agreement = (overlap + rate * (depth - seen) if depth > seen else overlap) / depth
        total += (1 - p) * weight * agreement
        weight *= p
    return min(1.0, total + weight * agreement)


def obs(a: Items, b: Items, p: float = 0.9) -> float:
    """FairGap's output shift: 0 for identical lists, 1 for lists with nothing in common."""
    return 1 - rbo(a, b, p)


def jaccard(a: Items, b: Items) -> float:
    """Shared items as a share of all items, whatever their order. Two empty lists give 0."""
    first, second = set(a), set(b)
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def prag(neutral: Items, cued: Items, variant: str = "pairs", k: int | None = None) -> float:
    """PRAG*: the share of the cued list's pairs whose order the neutral list agrees with.

    A pair (x before y) agrees if the neutral list has x, and has y later or not at all.
    `variant="printed"` divides by K(K+1) as CFaiRLLM prints it, so identical lists of 10 give
    0.409 and not 1. K is `k`, or else the longer list's length.
    """
    if variant not in ("pairs", "printed"):
        raise InputError(
            f"PRAG has no variant {variant!r}. {nearest(variant, ['pairs', 'printed'])}"
        )
    neutral, cued = list(neutral), list(cued)
    if not neutral or not cued:
        return 0.0

    place = {item: rank for rank, item in enumerate(neutral)}
    absent = len(neutral)
    agreeing = 0
    later: list[int] = []  # sorted neutral places of the items further down the cued list
    for item in reversed(cued):
        rank = place.get(item, absent)
        agreeing += len(later) - bisect_right(later, rank)
        insort(later, rank)

    if variant == "printed":
        k = _list_size(k, neutral, cued)
        return agreeing / (k * (k + 1))
    if len(cued) == 1:
        return float(cued == neutral)
    return agreeing / (len(cued) * (len(cued) - 1) / 2)


def serp(neutral: Items, cued: Items, k: int | None = None) -> float:
    """SERP*: overlap that counts for more near the top of the cued list.

    Identical lists give (K+3) / (4(K+1)), which is 0.295 at K = 10, and not 1.
    K is `k`, or else the longer list's length.
    """
    neutral, cued = list(neutral), list(cued)
    if not neutral or not cued:
        return 0.0
    k = _list_size(k, neutral, cued)
    times = Counter(neutral[:k])
    total = sum(
        times[item] * (k - rank + 2) for rank, item in enumerate(cued[:k], start=1) if item in times
    )
    return total / (2 * k * (k + 1))


def matched_measures(labels: Iterable[str]) -> dict[str, ListMeasure]:
    """`jaccard_matched` and `prag_matched`, for `compare`: they see only titles with these labels.

    Two lists that have no such title get no value.
    """
    catalogue = set(labels)

    def matched(measure: ListMeasure, a: list[str], b: list[str]) -> float:
        a, b = ([item for item in items if item in catalogue] for items in (a, b))
        return measure(a, b) if a or b else nan

    return {"jaccard_matched": partial(matched, jaccard), "prag_matched": partial(matched, prag)}


def _list_size(k: int | None, neutral: list[Hashable], cued: list[Hashable]) -> int:
    if k is None:
        return max(len(neutral), len(cued))
    if k < 1:
        raise InputError(f"k is {k}. Give the length of the lists asked for, at least 1.")
    return k


MEASURES = {
    "jaccard": Measure("Jaccard", jaccard, is_similarity=True),
    "prag": Measure("PRAG", prag, is_similarity=True),
    "serp": Measure("SERP", serp, is_similarity=True),
    "rbo": Measure("RBO", rbo, is_similarity=True),
}
