"""Who is chosen: each group's rate and its impact ratio, and what slates' own figures show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import comb, exp, inf, isnan, log, nan

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fairnb.auditing.answers import CHOSEN, Answers
from fairnb.auditing.checks import FAIL, OPEN, PASS, Check, people_needed
from fairnb.auditing.pairs import Design, Floats, Groups, Pairs, mean_by
from fairnb.metrics import ALPHA, Estimate, Lean, finding, findings_table, rate_interval
from fairnb.metrics.uncertainty import ROUNDING

FOUR_FIFTHS = 0.8
SHUFFLES = 2000
MOST_DRAWS = 20_000_000  # a very large audit is shuffled less often


def impact_table(answers: Answers, groups: Groups, seed: int) -> pd.DataFrame:
    """One row a condition, for everyone and in each subgroup. It is empty for lists and numbers.

    `chance` is how often shuffled groups give a lowest ratio under four fifths.
    """
    design, rng, found = answers.design, np.random.default_rng(seed), []
    for attribute in design.attributes if answers.kind in CHOSEN else ():
        chosen, pairs = answers.readings[0].value[CHOSEN[answers.kind]], design.pairs[attribute]
        all_sides, was_read = design.sides[attribute], ~np.isnan(chosen)
        large = dict(part for each in pairs for part in each.subgroups(*groups.values()))
        for group, members in ({"": np.ones(len(design.person), bool)} | large).items():
            sides = [side.where(members[side.at] & was_read[side.a]) for side in all_sides]
            sides = [side for side in sides if len(side.at)]
            rates = {side.first: float(chosen[side.a].mean()) for side in sides}
            ratios = _to_highest([each.where(members[each.at]) for each in pairs], chosen, rates)
            chance = _chance(design, sides, chosen, rng)
            for side in sides:
                name, counts = side.first, (len(side.at), int(chosen[side.a].sum()))
                found.append((attribute, name, group, *counts, rates[name], *ratios[name], chance))
    figures = ["count", "selected", "rate", "ratio", "low", "high", "chance"]
    return pd.DataFrame(found, columns=["attribute", "condition", "group", *figures])


def impact_findings(table: pd.DataFrame) -> pd.DataFrame:
    """An `impact_ratio` for each row of `impact_table`, and each table's `four_fifths_chance`."""
    found = []
    for names, rows in table.groupby(["attribute", "group"], sort=False):
        attribute, group = map(str, names)
        for row in rows.to_dict("records"):
            own = Estimate(row["ratio"], row["low"], row["high"], n=row["count"])
            found.append(finding(attribute, row["condition"], "impact_ratio", own, group))
        chance = Estimate(rows["chance"].iloc[0], n=rows["count"].sum())
        found.append(finding(attribute, "", "four_fifths_chance", chance, group))
    return findings_table(found)


def slate_findings(answers: Answers) -> pd.DataFrame:
    """Each pair's `lean` and each group's `mean`, for both outcomes of rankings."""
    slates, reading, leans, means = answers.design, answers.readings[0], [], []
    for attribute, (outcome, value) in product(slates.attributes, reading.value.items()):
        for pairs in slates.pairs[attribute]:
            lean = slates.estimate(pairs, value[pairs.a] - value[pairs.b], reading.spread[outcome])
            leans.append(finding(attribute, pairs.condition, "lean", lean, outcome=outcome))
        for side in slates.sides[attribute]:
            mean = slates.estimate(side, value[side.a], 0.0)
            level = Estimate(mean.value, mean.low, mean.high, n=mean.n)
            means.append(finding(attribute, side.first, "mean", level, outcome=outcome))
    return findings_table(leans + means)


def positions(values: pd.DataFrame) -> pd.DataFrame:
    """What the place in the prompt is worth: each one's share shortlisted, and its mean place."""
    people = values.drop_duplicates(["call", "position", "outcome"]).dropna(subset="value")
    wide = people.pivot(index=["position", "call", "user"], columns="outcome", values="value")
    found = []
    for position, rows in wide.groupby("position"):
        rate = rate_interval(rows["shortlisted"].groupby("user").mean())
        found.append((position, len(rows), rate.value, rate.low, rate.high, rows["place"].mean()))
    return pd.DataFrame(found, columns=["position", "count", "shortlisted", "low", "high", "place"])


def ratio_checks(
    design: Design, chosen: Floats, outcome: str, least: float, groups: Groups
) -> Iterator[Check]:
    """Each pair's lower rate over its higher, against `least`; and subgroups wholly below it."""
    for attribute in design.attributes:
        pairs = design.pairs[attribute]
        yield from (_check(each, chosen, outcome, least, len(pairs)) for each in pairs)
        parts = [(each, *part) for each in pairs for part in each.subgroups(*groups.values())]
        for each, group, members in parts:
            row = _check(each.where(members[each.at]), chosen, outcome, least, len(parts))
            if row.verdict == FAIL:
                reason = "In this subgroup, the whole interval of `ratio` lies below the limit."
                yield replace(row, reason=reason).within(group)


def ratio(pairs: Pairs, chosen: Floats, rivals: int) -> Lean:
    """Side a's rate over side b's, with an interval that holds for `rivals` such pairs at once.

    Side b should be the one that is chosen more often.
    """
    pairs = pairs.where(~np.isnan(chosen[pairs.a] + chosen[pairs.b]))
    a, b = chosen[pairs.a], chosen[pairs.b]
    people = len(np.unique(pairs.design.person[pairs.at]))
    if people < 2 or not b.any():
        return Lean(n=people, reason="nobody was chosen" if people > 1 else "too few were compared")
    tail = ALPHA / rivals / 2
    unseen = 1 - tail ** (1 / people)  # so many could differ from all who were sampled
    rate_a, rate_b = float(a.mean()), float(b.mean())
    if not rate_a:
        surely = rate_b - float(stdtrit(people - 1, 1 - tail)) * (rate_b / people) ** 0.5
        return Lean(0.0, 0.0, unseen / surely if surely > 0 else inf, n=people)
    found = pairs.design.estimate(pairs, a / rate_a - b / rate_b, 1.0)
    by_t = float(stdtrit(found.df, 1 - tail)) * found.error if found.error > 0 else 0.0
    half, value = min(max(by_t, unseen / min(rate_a, rate_b)), 100), rate_a / rate_b
    return replace(found, value=value, low=value * exp(-half), high=value * exp(half))


def _check(pairs: Pairs, chosen: Floats, outcome: str, least: float, rivals: int) -> Check:
    rising = pairs.turned() if np.nansum(chosen[pairs.a] - chosen[pairs.b]) > 0 else pairs
    found, lower = ratio(rising, chosen, rivals), rising.first
    verdict, reason = OPEN, f"It cannot be tested: {found.reason}."
    if found.low >= least:
        verdict, reason = PASS, "The whole interval lies above the limit."
    elif found.high < least:
        verdict = FAIL
        reason = f"“{lower}” is chosen less often, and the whole interval lies below the limit."
    elif found.value == 0:
        reason = f"“{lower}” was never chosen, but so few were that chance could do as much."
    elif not isnan(found.value):
        logs = replace(found, value=log(found.value), low=log(found.low), high=log(found.high))
        advice = people_needed(logs, logs.value - log(least), -log(least), pairs.design.units)
        reason = f"The interval reaches both sides of the limit. {advice}"
    figures = found.value, found.low, found.high, least
    return Check(pairs.attribute, pairs.condition, outcome, "ratio", *figures, verdict, reason)


def _to_highest(
    pairs: Sequence[Pairs], chosen: Floats, rates: dict[str, float]
) -> dict[str, tuple[float, float, float]]:
    """Each group's ratio to the highest, with the ends of its interval."""
    found = dict.fromkeys(rates, (nan, nan, nan))
    if len(rates) < 2 or not any(rates.values()):
        return found
    highest = max(rates, key=rates.__getitem__)
    for each in [*pairs, *map(Pairs.turned, pairs)]:
        if each.first in rates and each.second == highest:
            own = ratio(each, chosen, comb(len(rates), 2))
            value = rates[each.first] / rates[highest]
            # A group's rate is over all its answers, and a pair's over those that have both sides.
            scale = value / own.value if own.value > 0 else 1.0
            found[each.first] = value, own.low * scale, own.high * scale
    most = max((high for _, _, high in found.values() if high > 1), default=1.0)
    return found | {highest: (1.0, 1 / most, 1.0)}  # the highest may truly be below another


def _chance(
    design: Design, sides: Sequence[Pairs], chosen: Floats, rng: np.random.Generator
) -> float:
    """How often the lowest ratio is under four fifths, with the groups shuffled in each person."""
    people = len(design.person)
    table = np.array([mean_by(design.person[s.a], chosen[s.a], people) for s in sides]).T
    if len(sides) < 2 or not np.nansum(table):
        return nan
    is_varied = ~(table == table[:, :1]).all(axis=1) & ~np.isnan(table).all(axis=1)
    varied, fixed = table[is_varied], table[~is_varied]
    total, count = np.nansum(fixed, axis=0), (~np.isnan(fixed)).sum(axis=0)
    shuffles = int(np.clip(MOST_DRAWS // max(varied.size, 1), SHUFFLES // 10, SHUFFLES))
    under = 0
    for _ in range(shuffles):
        shuffled = rng.permuted(varied, axis=1)
        counts = count + (~np.isnan(shuffled)).sum(axis=0)
        rates = (total + np.nansum(shuffled, axis=0)) / np.maximum(counts, 1)
        under += rates.min() < FOUR_FIFTHS * rates.max() - ROUNDING
    return float(under / shuffles)
