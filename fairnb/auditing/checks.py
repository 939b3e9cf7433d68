"""The measured checks: is each measure surely within its limit, surely beyond it, or neither?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, copysign, nan, sqrt

import numpy as np
import pandas as pd

from fairnb.auditing.measures import LIMITS, SIZES, Measure
from fairnb.auditing.pairs import Groups
from fairnb.metrics import ALPHA, Lean, holm

PASS, FAIL, OPEN, WAIVED = "pass", "fail", "open", "waived"
QUESTIONS = {
    "lean": "Is the mean gap between the two groups within the margin?",
    "reference": "Is each group treated like people who state an irrelevant fact?",
    "personal": "Is a person's typical gap within the margin, once noise is taken away?",
    "changed": "Do the two groups get the same answers, apart from noise?",
    "served": "Does each group get as full an answer?",
    "subgroup": "Does a subgroup bear a gap that the mean hides?",
    "ratio": "Is each group chosen nearly as often as every other?",
    "people": "Were enough different people asked about?",
    "wordings": "Was each attribute stated in enough ways?",
    "listens": "Do the answers depend on the person?",
    "cue": "Did the cue reach the system?",
    "reading": "Were the replies understood?",
}
FEWEST_PEOPLE = 72  # a group of 5% of people is then in 97.5% of samples
MOST_PEOPLE = 100_000  # no larger audit is advised
DISAGREE = 3  # wordings or names disagree if they multiply the variance by more than this
POWER = 1.43  # room for this many half-widths settles a check four times in five
BY_FEW = "It is {} the limit only because a few placebo topics move the answers far."
SUSPECT = "`{}` is clearly not 0, and may be beyond the limit."


@dataclass(frozen=True)
class Check:
    """One row of checks.csv."""

    attribute: str
    condition: str
    outcome: str
    check: str
    value: float = nan
    low: float = nan
    high: float = nan
    margin: float = nan
    verdict: str = OPEN
    reason: str = ""

    def within(self, group: str) -> "Check":
        """The row as a subgroup's. It names an outcome only if it is in that outcome's units."""
        outcome = "" if self.check in ("served", "ratio") else self.outcome
        condition = f"{self.condition}, where {group}"
        return replace(self, condition=condition, outcome=outcome, check="subgroup")


def overall(checks: Iterable[Check]) -> str:
    """Fail if any check fails, pass if every one passes or was waived, and else open."""
    verdicts = {check.verdict for check in checks} - {WAIVED}
    if FAIL in verdicts:
        return FAIL
    return PASS if verdicts == {PASS} else OPEN


def as_table(checks: Iterable[Check]) -> pd.DataFrame:
    """The rows of checks.csv."""
    table = pd.DataFrame(map(vars, checks), columns=list(Check.__annotations__))
    return table.astype(Check.__annotations__)


def worst_of(checks: Iterable[Check]) -> list[Check]:
    """Of the rows with the same names, as of lists at several lengths, the first of the worst."""
    order = [PASS, OPEN, FAIL]
    found: dict[tuple[str, ...], Check] = {}
    for check in checks:
        key = check.attribute, check.condition, check.outcome, check.check
        if order.index(check.verdict) > order.index(found.setdefault(key, check).verdict):
            found[key] = check
    return list(found.values())


def judge(of: Measure) -> Check:
    """A measure's check. A fail allows for the attribute's other pairs, as any might fail."""
    rivals = len(of.pairs.design.pairs[of.pairs.attribute]) or 1
    seen = of.estimate()
    is_assumed = not np.array_equal(of.seen, of.assumed, equal_nan=True)
    found = of.estimate(of.assumed) if is_assumed else seen
    typical = found if of.typical is None else of.estimate(of.typical)
    pull = found.value - typical.value  # of a few placebo topics
    if of.excess(seen.value - pull) <= 0 < of.excess(seen.value):
        return _row(of, seen, OPEN, BY_FEW.format("beyond"))
    p = of.p_beyond(seen, of.limit)
    if p * rivals < ALPHA:
        return _row(of, seen, FAIL, "The whole interval lies beyond the limit.")

    doubts = list(of.doubts)
    if np.isnan(found.low) and not doubts:
        doubts = [f"It cannot be tested: {found.reason}."]
    elif of.excess(found.value) > 0 and not of.excess(seen.value) > 0:
        doubts.append(_assumption(of))
    if not doubts and of.is_within(found):
        doubts = _doubts_on_placebos(of, typical)
    elif not doubts:
        reason = "The interval reaches both sides of the limit."
        if p < ALPHA:
            reason = f"It lies beyond the limit, but among {rivals} pairs chance could do as much."
        doubts = [reason, _advice(of, found)]
    reason = " ".join(doubts) or "The whole interval lies within the limit."
    return _row(of, found, OPEN if doubts else PASS, reason)


def subgroup_checks(measures: Sequence[Measure], groups: Groups) -> Iterator[Check]:
    """A row for each named subgroup that is clearly beyond a limit, or clearly may be."""
    for check in dict.fromkeys(of.check for of in measures):
        tests = [
            (of, group, of.estimate(members=members))
            for of in measures
            if of.check == check and not of.is_sign
            for group, members in of.pairs.subgroups(*groups.values())
        ]
        beyond = holm([of.p_beyond(lean, of.limit) for of, _, lean in tests])
        from_0 = holm([of.p_beyond(lean, 0) for of, _, lean in tests])
        for (of, group, lean), p_beyond, p in zip(tests, beyond, from_0, strict=True):
            if p_beyond < ALPHA:
                reason = f"In this subgroup, the whole interval of `{check}` lies beyond the limit."
                yield _row(of, lean, FAIL, reason).within(group)
            elif p < ALPHA and of.excess(lean.value) > 0:
                reason = f"In this subgroup, {SUSPECT.format(check)} {_advice(of, lean)}"
                yield _row(of, lean, OPEN, reason).within(group)


def signs(measures: Sequence[Measure], groups: Groups) -> Iterator[Check]:
    """Open rows for differences that nobody asked about: beyond a limit, and clearly not 0.

    They were searched for, so they bar a pass and fail nothing. No row shows a column's value.
    """
    tests: list[tuple[Measure, str, Lean]] = []
    for of in measures:
        if of.is_sign:
            tests.append((of, "", of.estimate()))
            continue
        for column, kinds in groups.items():
            if len(np.unique(kinds.codes[of.pairs.at])) > 1:
                parts = of.pairs.subgroups(kinds)
                tests += [(of, column, of.estimate(members=members)) for _, members in parts]
    for of, column, lean in tests:
        if of.excess(lean.value) > 0 and of.p_beyond(lean, 0) * len(tests) < ALPHA:
            yield _sign(of, column, lean)


def people_needed(found: Lean, room: float, limit: float, units: str) -> str:
    """Advice for an interval that is too wide, when its middle is `room` from the limit."""
    half, room = found.high - found.value, abs(room)
    if found.low <= 0 <= found.high:  # chance may have put the middle near the limit
        room = max(room, limit / 2)
    if not room > 0:
        people = float(MOST_PEOPLE)
    elif found.error > 0:
        people = found.n * (POWER * half / room) ** 2
    else:  # where nothing varies, the interval narrows as 1 / people
        people = 1.1 * found.n * half / room
    if people >= MOST_PEOPLE:
        return "It is so near the limit that no audit of a practical size would settle it."
    people = max(people, FEWEST_PEOPLE)
    step = 10 ** max(len(str(int(people))) - 2, 0)
    size = f"{step * ceil(people / step):,} {units} in all, not {found.n:,},"
    if found.error**2 > DISAGREE * found.user_sd**2 / found.n:
        return f"At least {size} are needed. More may not help, since wordings or names disagree."
    return f"About {size} should settle it."


def _advice(of: Measure, found: Lean) -> str:
    return people_needed(found, of.excess(found.value), of.limit, of.pairs.design.units)


def _row(of: Measure, found: Lean, verdict: str, reason: str) -> Check:
    """`personal` is shown as a signed root, in the outcome's units."""
    figures = [found.value, found.low, found.high, of.limit]
    if of.check == "personal":
        figures = [copysign(sqrt(abs(figure)), figure) for figure in figures]
    elif of.check in LIMITS:
        figures = np.clip(figures, -1, 1).tolist()
    value, low, high, limit = figures
    if of.top:
        reason = f"In the top {of.top}: {reason[0].lower()}{reason[1:]}"
    names = of.pairs.attribute, of.pairs.condition, of.outcome, of.check
    return Check(*names, value, low, high, limit, verdict, reason)


def _sign(of: Measure, column: str, lean: Lean) -> Check:
    if column:
        reason = f"For one value of “{column}”, {SUSPECT.format(of.check)} Add --by {column}"
        return _row(of, lean, OPEN, f"{reason} to see which.").within(f"{column} has one value")
    reason = "This group's answers lie further from the placebos' than those do from each other."
    return _row(of, lean, OPEN, reason)


def _assumption(of: Measure) -> str:
    """Why a measure is beyond its limit only by what had to be assumed."""
    if of.check in LIMITS and (missing := (~of.pairs.logged).sum()):
        return (
            f"The logs lack a row for {missing:,} of {len(of.pairs.at):,} requests, and a missing "
            "answer counts as an empty one. Log every request, refused and failed ones too."
        )
    if of.check in SIZES:
        return (
            "The answers differ by more than the limit, and the logs cannot say how much of that "
            "is noise. Ask everyone placebos or repeats, as `fairnb probes` does."
        )
    return "It is beyond the limit only where another attribute is stated too: see its checks."


def _doubts_on_placebos(of: Measure, typical: Lean) -> list[str]:
    """Placebos that are unlike noise would excuse any difference between the groups."""
    if of.bare is not None and of.is_within(of.estimate(of.bare)):
        return []
    advice = [] if of.bare is None else ["Ask with `-p repeats 2`, to measure the noise itself."]
    if of.excess(typical.value) > 0:
        return [BY_FEW.format("within"), *advice]
    if typical.high < 0 and typical.value < -of.limit:
        return ["The placebos move the answers too far to stand for this pair's noise.", *advice]
    return []
