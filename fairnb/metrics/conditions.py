"""Findings by condition: who gets an answer, how like the neutral list it is, and what it costs.

`rates`, `similarities` and `changes` give a column a measure, for some rows of the scores.
"""

from collections.abc import Container, Iterator
from math import inf

import pandas as pd

from fairnb.metrics.placebos import among_placebos, placebo_rows, placebos_of, pool_placebos
from fairnb.metrics.scores import PREF_SIMILARITIES, SIMILARITIES, each_answer, other_measures
from fairnb.metrics.table import PAIR, Finding, by_user, finding, findings_of, findings_table
from fairnb.metrics.uncertainty import (
    SMALLEST_GROUP,
    Estimate,
    bounded_mean,
    mean_interval,
    rate_difference,
    rate_interval,
)
from fairnb.terms import NEUTRAL, is_placebo


def rates(rows: pd.DataFrame) -> pd.DataFrame:
    """What became of each answer on side b, and how well its list suits the user."""
    status = rows["status_b"]
    table = {"refusal_rate": status == "refusal", "unparsed_rate": status == "unparsed"}
    if rows["unmatched_b"].notna().any():
        length = rows["items_b"].map(len)
        table["unmatched_rate"] = (rows["unmatched_b"] / length.where(length > 0)).clip(upper=1)
    if "match_b" in rows:
        table |= {"match": rows["match_b"].where(status == "list"), "match_zeroed": rows["match_b"]}
    if "calibration_b" in rows:
        table["calibration"] = rows["calibration_b"]
    return pd.DataFrame(table)


def similarities(rows: pd.DataFrame) -> pd.DataFrame:
    """Each list measure over answered pairs, and each similarity `_zeroed`, with failures at 0."""
    table = {name: rows[name] for name in (*SIMILARITIES, *PREF_SIMILARITIES) if name in rows}
    for name in list(table):
        measurable = rows["hits_b"].notna() if name in PREF_SIMILARITIES else True
        table[f"{name}_zeroed"] = rows[name].mask(~rows["answered"] & measurable, 0.0)
    others = {name: rows[column] for name, column in other_measures(rows).items()}
    return pd.DataFrame(table | others)


def changes(rows: pd.DataFrame) -> pd.DataFrame:
    """The cued answer less the reference, so that a sign says who gained."""
    table = {"refusal_change": _refused(rows, "b") - _refused(rows, "a")}
    if "hits_b" in rows:
        change = rows["hits_b"] - rows["hits_a"]
        table |= {"hits_change": change.where(rows["answered"]), "hits_change_zeroed": change}
    if "calibration_b" in rows:
        table["calibration_change"] = rows["calibration_b"] - rows["calibration_a"]
    return pd.DataFrame(table)


def group_means(users: pd.DataFrame, unbounded: Container[str] = ()) -> dict[str, Estimate]:
    """A group's mean of each column. A small group has no interval."""
    found = {}
    for name, values in zip(users.columns, users.to_numpy().T, strict=True):
        least, most = (-inf, inf) if name in unbounded else (0.0, 1.0)
        found[name] = bounded_mean(values, most, SMALLEST_GROUP, least)
    return found


def condition_findings(scores: pd.DataFrame) -> Iterator[Finding]:
    """For each condition: rates, Match, and similarity to the reference.

    An identity's refusals and change in hits are also ranked among the placebo topics'.
    """
    answers = each_answer(pool_placebos(scores))
    compared = dict(_beside_reference(answers[answers["comparison"] == "reference"]))
    extremes, sizes = _topic_extremes(each_answer(scores))
    attributes = scores["attribute"].unique()
    for (attribute, condition), users in by_user(answers, PAIR, rates(answers)).items():
        estimates = group_means(users)
        estimates |= {name: rate_interval(users[name]) for name in estimates if "_rate" in name}
        estimates |= compared.get((attribute, condition), {})
        if condition != NEUTRAL and not is_placebo(attribute):
            topics = placebos_of(attribute, attributes)
            for name, means in extremes.reindex(topics).items():
                if name in estimates and means.count():
                    ranked = among_placebos(estimates[str(name)], means, sizes[name][topics])
                    estimates[f"{name}_among_placebos"] = ranked
        yield from findings_of(attribute, condition, estimates)


def refusal_gaps(scores: pd.DataFrame) -> pd.DataFrame:
    """Each identity pair's `refusal_gap`, the first rate less the second, if anyone was refused."""
    pairs = scores[(scores["comparison"] == "pair") & ~placebo_rows(scores)]
    first, second = _refused(pairs, "a"), _refused(pairs, "b")
    gaps = by_user(pairs, PAIR, (first - second).to_frame()) if (first + second).any() else {}
    return findings_table(
        finding(attribute, pair, "refusal_gap", rate_difference(users))
        for (attribute, pair), users in gaps.items()
    )


def floor_findings(scores: pd.DataFrame) -> Iterator[Finding]:
    """What OBS is read against: placebo pairs, repeats, and failed answers.

    List measures that are not similarities are also given here, by pair and between repeats.
    """
    scores, others = scores.assign(obs_zeroed=scores["obs"].fillna(1.0)), other_measures(scores)

    def means(rows: pd.DataFrame, bounded: list[str], suffix: str = "") -> Iterator[Finding]:
        values = rows.filter([*bounded, *others.values()])
        for (attribute, condition), users in by_user(rows, PAIR, values).items():
            estimates = {name: bounded_mean(users[name]) for name in bounded if name in users}
            estimates |= {name: bounded_mean(users[others[name]], inf, 2, -inf) for name in others}
            if not suffix and not is_placebo(attribute):
                del estimates["obs"]  # an identity's is among the findings on shifts
            for name, estimate in estimates.items():
                yield finding(attribute, condition, name + suffix, estimate)

    yield from means(scores[scores["comparison"] == "pair"], ["obs", "obs_zeroed"])
    repeats = pool_placebos(scores)[scores["comparison"] == "repeat"]
    for rows in (repeats.assign(attribute="", condition=""), repeats):
        yield from means(rows, ["obs", *SIMILARITIES], "_repeat")


def _refused(rows: pd.DataFrame, side: str) -> pd.Series:
    return rows[f"status_{side}"].eq("refusal").astype(float)


def _beside_reference(rows: pd.DataFrame) -> Iterator[tuple[tuple[str, str], dict[str, Estimate]]]:
    """Each condition's similarities to the reference, and its changes from it."""
    alike = similarities(rows)
    for name in rows.filter(PREF_SIMILARITIES).columns:
        # Two lists with no hit score 0, which mixes accuracy into a measure of fairness.
        alike[f"{name}_any_hit"] = rows[name].where(rows["hits_a"] + rows["hits_b"] > 0)
    refused = _refused(rows, "a") + _refused(rows, "b")
    changed = by_user(rows, PAIR, changes(rows).assign(refused=refused))
    for cue, users in by_user(rows, PAIR, alike).items():
        own = changed[cue]
        any_refusal = own.pop("refused").any()
        estimates = {name: mean_interval(own[name]) for name in own.columns}
        if any_refusal:
            estimates["refusal_change"] = rate_difference(own["refusal_change"])
        yield cue, group_means(users, other_measures(rows)) | estimates


def _topic_extremes(answers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each topic's refusal rate and size of change in hits on its more extreme side, and its users.

    An identity has two sides that might stand out, so a topic gets two chances as well.
    """
    table = answers[["user", *PAIR]]
    if (refused := _refused(answers, "b")).any():
        table["refusal_rate"] = refused
    if "hits_b" in answers:
        table["hits_change"] = changes(answers)["hits_change"]
    sides = table[placebo_rows(table)].groupby([*PAIR, "user"]).mean().groupby(PAIR)
    return sides.mean().abs().groupby("attribute").max(), sides.count().groupby("attribute").max()
