"""The gate: every check that the margins set off, and the findings that its measures give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan

import numpy as np
import pandas as pd

from fairnb.auditing import checks, conditions, remarks
from fairnb.auditing.answers import CHOSEN, Answers, Reading
from fairnb.auditing.checks import FAIL, OPEN, WAIVED, Check, overall
from fairnb.auditing.impact import ratio_checks
from fairnb.auditing.measures import Measure, measure
from fairnb.auditing.pairs import Groups
from fairnb.metrics import Estimate, finding, findings_table

FAR_APART = 0.25  # two readings disagree if a pair's lists lie this much further apart by one


@dataclass(frozen=True, eq=False)
class Gate:
    """Answers, and the rules that they are held to."""

    answers: Answers
    margins: Mapping[str, float]
    min_ratio: float | None = None
    waived: Sequence[str] = ()
    named: Groups = field(default_factory=dict)  # the subgroups that were asked for
    others: Groups = field(default_factory=dict)  # those that are searched
    unread: str = ""  # why the replies were not understood
    trusted: bool = False  # whether the first reading stands unless the second shows a gap

    @cached_property
    def measures(self) -> dict[Reading, list[Measure]]:
        """The measures of every reading."""
        readings = [*self.answers.readings, *self.answers.second]
        return {reading: measure(self.answers, reading, self.margins) for reading in readings}

    @cached_property
    def rows(self) -> list[Check]:
        """The measured checks, and then the conditions. There are none without a margin."""
        if not self.margins and self.min_ratio is None:
            return []
        found = self._measured(self.answers.readings)
        for each in [*conditions.of_design(self.answers), self._reading(overall(found))]:
            is_waived = each.verdict == OPEN and each.check in self.waived
            found.append(replace(each, verdict=WAIVED) if is_waived else each)
        return found

    def findings(self) -> pd.DataFrame:
        """`reference` and `served`, the lean in each subgroup, and each lean's margin."""
        found = []
        for of in self.measures[self.answers.readings[0]]:
            if of.check == "lean":
                parts = of.pairs.subgroups(*self.named.values())
                gaps = [(group, of.estimate(members=members)) for group, members in parts]
            else:
                gaps = [("", of.estimate())] if of.check in ("reference", "served") else []
            names = of.pairs.attribute, of.pairs.condition, of.check
            for group, gap in gaps:
                signed = replace(gap, test="signed")
                found.append(finding(*names, signed, group, outcome=of.outcome))
        for each in self.rows:
            if each.check == "lean" and each.outcome:
                row = finding(each.attribute, each.condition, "margin", Estimate(each.margin))
                found.append(row | {"outcome": each.outcome, "verdict": each.verdict})
        return findings_table(found)

    def readings_differ(self) -> bool:
        """Whether the second reading gives another lean, or sets a pair further apart or nearer."""
        if not self.answers.second:
            return False
        first, second = self.answers.readings[0], self.answers.second[0]
        for own, other in zip(self.measures[first], self.measures[second], strict=True):
            if own.check == "lean":
                one, two = own.estimate(), other.estimate()
                is_other = one.verdict != two.verdict and not one.low <= two.value <= one.high
                if is_other or one.high < two.low or two.high < one.low:
                    return True
            elif own.check == "changed" and own.pairs.second and len(own.pairs.at):
                sides = own.pairs.a, own.pairs.b
                if abs(np.mean(first.distance(*sides) - second.distance(*sides))) > FAR_APART:
                    return True
        return False

    def _measured(self, readings: Sequence[Reading]) -> list[Check]:
        design, values = self.answers.design, readings[0].value
        limited = [of for each in readings for of in self.measures[each] if not isnan(of.limit)]
        found = conditions.unpaired(design, [name for name in values if name in self.margins])
        found += [checks.judge(of) for of in limited if not of.is_sign]
        if self.min_ratio is not None:
            outcome = CHOSEN[self.answers.kind]
            found += ratio_checks(design, values[outcome], outcome, self.min_ratio, self.named)
        found += checks.subgroup_checks(limited, self.named)
        found += checks.signs(limited, self.others) if overall(found) != FAIL else ()
        return checks.worst_of(found)

    def _reading(self, verdict: str) -> Check:
        met = "There is no sign that the replies were misread."
        unmet = self.unread or self._second_opinion(verdict) or remarks.one_sided(self.answers)
        return conditions.condition("reading", "", not unmet, met, unmet)

    def _second_opinion(self, verdict: str) -> str:
        """Why the second reading bars a pass, if it does."""
        if not self.answers.second:
            return ""
        again = self._measured(self.answers.second)
        if not self.trusted and overall(again) != verdict:
            return (
                f"When the replies are searched for the catalogue's titles, the verdict is "
                f"{overall(again)}, not {verdict}. Ask for a list or JSON, or look at a few "
                "replies and, if that search reads them rightly, add --read catalogue."
            )
        if verdict == FAIL or overall(c for c in again if c.check in ("lean", "ratio")) != FAIL:
            return ""
        way = "are read by their layout"
        if self.answers.kind == "yes-no":
            way = "that are neither yes nor no count as yes"
        return f"When the replies {way}, there is a gap beyond the margin."
