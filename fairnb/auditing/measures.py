"""What the gate measures: for each check, one number a pair of answers, and its limit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import nan

import numpy as np
import pandas as pd
from scipy.special import stdtr

from fairnb.auditing.answers import CHOSEN, Answers, Reading, Size
from fairnb.auditing.pairs import MISSING, Design, Floats, Ints, Mask, Pairs, mean_by
from fairnb.metrics import FEWEST_VALUED, Lean, lean_interval
from fairnb.metrics.uncertainty import ROUNDING

APPLY = {
    "list": ("lean", "reference", "personal", "changed", "served"),
    "number": ("lean", "reference", "personal", "served"),
    "yes-no": ("lean", "reference", "changed", "served"),
    "ranking": ("lean", "served"),
}
LIMITS = {"changed": 0.10, "served": 0.05}  # both are differences of shares
SIZES = ("personal", "changed")  # they have no sign, and so only an upper limit
LOUD = 3  # a placebo topic that moves answers this many times as far as the median one is no noise


@dataclass(frozen=True, eq=False)
class Measure:
    """One check's numbers, for one pair or condition.

    A fail rests on `seen`, which has only what the logs show. A pass rests on `assumed`, in which
    a missing answer is an empty one, and noise that was not measured is 0.
    """

    check: str
    outcome: str
    limit: float  # in the units of `seen`, or NaN if no margin sets one
    spread: float
    pairs: Pairs
    seen: Floats
    assumed: Floats
    doubts: tuple[str, ...] = ()  # each bars a pass
    typical: Floats | None = None  # `assumed`, without the pull of a few placebo topics
    bare: Floats | None = None  # `assumed`, with only repeats for noise
    is_sign: bool = False  # it is no check, and counts only where it shows a difference
    top: int = 0  # as in its reading

    def estimate(self, x: Floats | None = None, members: Mask | None = None) -> Lean:
        """The mean of `seen` or of `x`, with its interval, for everyone or for a subgroup."""
        design, pairs, x = self.pairs.design, self.pairs, self.seen if x is None else x
        if members is not None:
            x = np.where(members[pairs.at], x, nan)
        if self.check == "personal":  # its squares are too skewed for a few clusters of wordings
            return lean_interval(x, design.person[pairs.at], None, self.spread)
        return design.estimate(pairs, x, self.spread)

    def excess(self, value: float) -> float:
        """How far a value lies beyond the limit. It is negative within."""
        return (value if self.check in SIZES else abs(value)) - self.limit

    def is_within(self, found: Lean) -> bool:
        """Whether the whole interval lies within the limit."""
        return self.excess(found.low) <= 0 and self.excess(found.high) <= 0

    def p_beyond(self, found: Lean, level: float) -> float:
        """The two-sided p of a true size of only `level`, which the interval must leave out."""
        distance = (found.value if self.check in SIZES else abs(found.value)) - level
        if not distance > found.high - found.value:
            return 1.0
        by_t = 2 * stdtr(found.df, -distance / found.error) if found.error > 0 else 0.0
        reach = max(self.spread, distance)  # as in the floor on every interval
        return float(max(by_t, 2 * (1 - distance / reach) ** found.n))


def measure(answers: Answers, reading: Reading, margins: Mapping[str, float]) -> list[Measure]:
    """Every measure that applies to this kind of answer, for each identity and outcome."""
    design, applies, limits = answers.design, APPLY[answers.kind], LIMITS | dict(margins)
    if answers.kind == "yes-no" and "answer" in margins:
        limits["changed"] = margins.get("changed", margins["answer"])
    # With no margin on an outcome, the first stands for what was served.
    gated = [name for name in reading.value if name in margins] or list(reading.value)[:1]
    found: list[Measure] = []
    for attribute in design.attributes:
        for outcome, value in reading.value.items():
            margin = margins.get(outcome, nan)
            served = limits["served"] if outcome in gated else nan
            found += _levels(answers, reading, attribute, outcome, margin, served)
            if outcome in margins and "personal" in applies:
                squared = partial(_squared_gap, value)
                found += _sizes(design, attribute, outcome, "personal", margin**2, squared)
        if "changed" in applies:
            found += _sizes(design, attribute, "", "changed", limits["changed"], reading.distance)
    # Items with no outcome can be served, and have no level.
    return [replace(of, top=reading.top) for of in found if of.outcome or of.check in LIMITS]


def noise(design: Design, controls: Sequence[Pairs], size: Size) -> Floats:
    """For each answer, the mean size of its person's pairs among `controls`; NaN without any."""
    if not controls:
        return np.full(len(design.person), nan)
    a, b = both_sides(controls)
    return mean_by(design.person[a], size(a, b), len(design.person))[design.person]


def both_sides(several: Sequence[Pairs]) -> tuple[Ints, Ints]:
    """The places `a` and `b` of all their logged pairs."""
    a = np.concatenate([pairs.a[pairs.logged] for pairs in several])
    return a, np.concatenate([pairs.b[pairs.logged] for pairs in several])


def _gap(a: Floats, b: Floats) -> Floats:
    # Equal values that were summed in another order must not count as a difference.
    return np.where(np.abs(a - b) <= ROUNDING * np.abs(a), 0.0, a - b)


def _squared_gap(value: Floats, a: Ints, b: Ints) -> Floats:
    return _gap(value[a], value[b]) ** 2


def _levels(
    answers: Answers, reading: Reading, attribute: str, outcome: str, margin: float, limit: float
) -> Iterator[Measure]:
    """`lean` and `reference` within `margin`, and `served` within `limit`: gaps between levels."""
    design, value, served = answers.design, reading.value[outcome], reading.served[outcome]
    of_lean = partial(Measure, "lean", outcome, margin, reading.spread[outcome])
    of_served = partial(Measure, "served", outcome, limit, 1.0)
    sides, shares = design.sides[attribute], np.append(served[:-1] / reading.expected, 0.0)
    blind = {side.first: _blind_spot(side, shares, answers.kind, outcome) for side in sides}
    for pairs in design.pairs[attribute]:
        doubts = blind[pairs.first] + blind[pairs.second]
        rare = _no_room(pairs, value, margin) if outcome == CHOSEN.get(answers.kind) else ()
        lean, service = _gap(value[pairs.a], value[pairs.b]), _gap(served[pairs.a], served[pairs.b])
        yield of_lean(pairs, lean, lean, doubts + rare)
        yield of_served(pairs, np.where(pairs.logged, service, nan), service, doubts)

    placebos = design.placebo_answers(attribute)
    if answers.kind == "ranking" or not (len(placebos) or design.is_reference.any()):
        return
    of_reference = partial(Measure, "reference", outcome, margin, reading.spread[outcome])
    for of_level, level in ((of_reference, value), (of_served, served)):
        usual, by_few = _reference_level(design, placebos, level)
        for side in sides:
            if len(placebos) or side.first != design.reference:
                gap = _gap(level[side.a], usual[side.at])
                # An answer with a background differs from the reference in two things.
                alone = np.where(side.logged & ~design.has_background[side.at], gap, nan)
                yield of_level(side, alone, gap, typical=gap + by_few)


def _reference_level(design: Design, placebos: Ints, level: Floats) -> tuple[Floats, float]:
    """For each answer, the mean level of its request's placebo answers, or else its reference's.

    The second result is how far a few topics pull that mean from the median topic's level.
    """
    by_placebos, by_reference = (
        mean_by(design.request[places], level[places], len(design.request))[design.request]
        for places in (placebos, np.flatnonzero(design.is_reference))
    )
    base = np.where(np.isnan(by_reference), by_placebos, by_reference)
    shifts = pd.Series(level[placebos] - base[placebos])
    topics = shifts.groupby(design.answers["attribute"].to_numpy()[placebos]).mean().dropna()
    by_few = float(topics.mean() - topics.median()) if len(topics) else 0.0
    return np.where(np.isnan(by_placebos), by_reference, by_placebos), by_few


def _blind_spot(side: Pairs, shares: Floats, kind: str, outcome: str) -> tuple[str, ...]:
    """A doubt if too little of a side's answers has a value."""
    if (share := shares[side.a].mean()) >= FEWEST_VALUED - ROUNDING:
        return ()
    percent = int(100 * share + 1e-6)  # rounded down, so that 79.9% does not read as 80%
    what = f"answers for “{side.first}” have a value"
    if kind == "list":
        what = f"places in the lists for “{side.first}” hold an item"
        what += f" with a value of {outcome}" if outcome else ""
    return (f"Only {percent}% of the {what}, and a pass needs {FEWEST_VALUED:.0%}.",)


def _no_room(pairs: Pairs, chosen: Floats, margin: float) -> tuple[str, ...]:
    """A doubt if yeses or noes are so rare that no gap could exceed the margin."""
    rates = pd.DataFrame({"a": chosen[pairs.a], "b": chosen[pairs.b]}).mean()
    doubt = (
        f"The rates are {rates['a']:.1%} and {rates['b']:.1%}, so a margin of {100 * margin:g} "
        "points cannot fail. Give a smaller one or, if few are chosen, --min-ratio in its place."
    )
    return (doubt,) if min(rates.max(), 1 - rates.min()) <= margin else ()


def _sizes(
    design: Design, attribute: str, outcome: str, check: str, limit: float, size: Size
) -> Iterator[Measure]:
    """`personal` or `changed`: how far apart a pair is, less how far apart noise puts answers."""
    of_size = partial(Measure, check, outcome, limit, 1.0 if check == "changed" else limit)
    topics = design.placebo_pairs(attribute)
    usual = noise(design, topics or design.repeats, size)
    quiet = noise(design, _quiet(topics, size), size) if topics else usual
    repeated = noise(design, design.repeats, size)
    for pairs in design.pairs[attribute]:
        own = size(pairs.a, pairs.b)
        seen = np.where(pairs.logged, own - usual[pairs.at], nan)
        assumed, typical, bare = (
            own - np.nan_to_num(n[pairs.at]) for n in (usual, quiet, repeated)
        )
        of = of_size(pairs, seen, assumed, typical=typical, bare=bare)
        # Where noise alone changes nearly everything, little is left for the cue to change.
        if check == "changed" and of.estimate().low > 0 and np.nanmean(seen + own) > 1:
            lost = "The two groups' answers share under half of what noise leaves in common."
            of = replace(of, doubts=(lost,))
        yield of

    # Both groups may be moved alike, and the pair then shows nothing. So each is also set beside
    # two placebo answers on different topics, whose own distance is the noise.
    one, other = _two_topics(design, attribute)
    for side in design.sides[attribute]:
        side = side.where(side.logged & ~design.has_background[side.at] & (one[side.at] != MISSING))
        first, second = one[side.at], other[side.at]
        x = (size(side.a, first) + size(side.a, second)) / 2 - size(first, second)
        yield of_size(side, x, x, is_sign=True)


def _quiet(topics: Sequence[Pairs], size: Size) -> list[Pairs]:
    """The placebo topics that are not loud."""
    means = pd.Series([pd.Series(size(pairs.a, pairs.b)).mean() for pairs in topics], dtype=float)
    return [topics[number] for number in means.index[means <= LOUD * means.median()]]


def _two_topics(design: Design, attribute: str) -> tuple[Ints, Ints]:
    """For each answer, two placebo answers to its request on different topics, or `MISSING`."""
    places = design.placebo_answers(attribute)
    ends = pd.Series(places).groupby(design.request[places]).agg(["first", "last"])
    topic = design.answers["attribute"].to_numpy()
    ends = ends[topic[ends["first"]] != topic[ends["last"]]]
    ends = ends.reindex(design.request, fill_value=MISSING)
    return ends["first"].to_numpy(), ends["last"].to_numpy()
