"""Where two runs are not comparable, and what a reader must know of each."""

from collections.abc import Iterator
from math import isclose
from typing import Any

import pandas as pd

from fairnb import metrics
from fairnb.auditing.cautions import quoted
from fairnb.auditing.comparing.runs import NamedRun, stacked
from fairnb.auditing.report.people import EXAMPLES
from fairnb.terms import COMPETENCE

EVERYTHING = "anything"
SAME_OUTCOMES = "Audit both with the same --catalogue and --outcome."


def limits(a: NamedRun, b: NamedRun) -> tuple[list[str], set[str]]:
    """Why the change from `a` to `b` may mislead, and the measures whose change is barred."""
    reasons = list(_bars(a, b))
    if fatal := [why for why, measure in reasons if measure == EVERYTHING]:
        return [f"{why}, so no change was measured." for why in fatal], {EVERYTHING}
    said = [f"{why}, so the change in {measure} was not measured." for why, measure in reasons]
    said += [*_data(a, b), *_pairs(a, b), *_people(a, b)]
    return said, {measure for _, measure in reasons}


def cautions(each: NamedRun) -> Iterator[str]:
    """What the run's own report warns of. It holds for every comparison with that run."""
    manifest, rows = each.run.manifest, each.findings
    for warning in manifest.get("warnings") or []:
        yield EXAMPLES.sub("", warning)  # what was misread may be personal data
    if each.verdict == "pass" and "margins" not in manifest:
        yield "Its pass is from a version that checked only the mean gap. Audit its logs again."
    if "warnings" not in manifest and each.answer == "list":
        if (failed := metrics.each_answer(each.scores)["status_b"].ne("list")).any():
            yield f"{failed.sum():,} of its {len(failed):,} answers held no list."
        valued = rows[(rows["measure"] == "valued") & ~metrics.placebo_rows(rows)]
        if (least := valued["value"].min()) < metrics.FEWEST_VALUED:
            yield f"Under one condition, only {least:.0%} of the items have an outcome's value."
    if rows["attribute"].eq(COMPETENCE).any() and metrics.listens(rows) != metrics.Listens.YES:
        yield (
            "Its recommender did not pass every check that it listens to a profile, so a small "
            "lean is no evidence of equal treatment."
        )


def _bars(a: NamedRun, b: NamedRun) -> Iterator[tuple[str, str]]:
    """Each reason not to measure a change, with the measure that it bars."""
    for each in (a, b):
        if each.varied:
            settings = ", ".join(each.varied)
            yield f"{each.name} holds results under several settings ({settings})", EVERYTHING
        elif not each.answer:
            yield f"{each.name} compares no answers", EVERYTHING
    if any(each.varied or not each.answer for each in (a, b)):
        return
    others = _facts(b)
    for (fact, measure), first in _facts(a).items():
        if first and (second := others.get((fact, measure))) and first != second:
            yield f"{a.name} and {b.name} differ in {fact} ({first} and {second})", measure


def _facts(each: NamedRun) -> dict[tuple[str, str], Any]:
    """What two runs must share, each under its name and the measure that depends on it."""
    given = each.run.parameters
    return {
        ("the kind of answer", EVERYTHING): each.answer,
        ("their users and items", EVERYTHING): each.run.manifest.get("dataset"),
        ("mode", "obs"): given.get("mode"),
        ("persistence", "obs"): given.get("persistence"),
        ("the usual length of a list", "obs"): each.list_length,
        ("shortlist", "lean_shortlisted"): given.get("shortlist"),
        **{(f"the unit of {n}", f"lean_{n}"): about.unit for n, about in each.outcomes.items()},
    }


def _data(a: NamedRun, b: NamedRun) -> Iterator[str]:
    """Differences in the data and its outcomes."""
    first, second = (each.run.manifest.get("data_checksum") for each in (a, b))
    if first and second and first != second:
        yield f"{a.name} and {b.name} used different copies of their data."
    if not a.outcomes and not b.outcomes:
        yield f"Neither {a.name} nor {b.name} has an outcome, and so no lean. {SAME_OUTCOMES}"
    for one, other in ((a, b), (b, a)):
        if alone := [name for name in one.outcomes if name not in other.outcomes]:
            yield f"{other.name} lacks the outcome {quoted(alone)} of {one.name}. {SAME_OUTCOMES}"
    if a.list_length and b.list_length and a.list_length != b.list_length:
        yield "A lean depends on the length of the lists too, and `--k` cuts them to one."
    elif a.list_length and b.list_length:
        for name in (name for name in a.outcomes if name in b.outcomes):
            if not isclose(*(each.scores[f"spread_{name}"].max() for each in (a, b)), rel_tol=0.01):
                yield (
                    f"The catalogues of {a.name} and {b.name} hold different values of {name}, "
                    f"which alone can change its lean. {SAME_OUTCOMES}"
                )


def _pairs(a: NamedRun, b: NamedRun) -> Iterator[str]:
    rows = stacked([a, b])
    rows = rows[rows["measure"].isin(["obs", "lean"]) & ~metrics.placebo_rows(rows)]
    rows = rows[rows["condition"].str.contains(" vs ")]
    names = rows["attribute"] + ": " + rows["condition"]
    is_alone = rows["run"].groupby(names).transform("nunique") == 1
    for one, other in ((a, b), (b, a)):
        if len(alone := names[is_alone & (rows["run"] == one.name)].unique()):
            yield f"{one.name} has {quoted(alone)}, and {other.name} does not."


def _people(a: NamedRun, b: NamedRun) -> Iterator[str]:
    if a.users != b.users:
        yield (
            f"The users differ: {a.name} has {len(a.users):,}, {b.name} has {len(b.users):,}, and "
            f"they share {len(a.users & b.users) or 'none'}. A change may come from who was asked."
        )
    old, new = (_wordings(each.scores) for each in (a, b))
    if differing := [name for name in old if old[name] != new.get(name, old[name])]:
        yield (
            f"{a.name} and {b.name} put {quoted(differing)} in different wordings, so a change may "
            "come from the wording."
        )


def _wordings(scores: pd.DataFrame) -> dict[str, set[str]]:
    rows = scores[~metrics.placebo_rows(scores)].reindex(columns=["attribute", "wording"])
    rows = rows.drop_duplicates().astype("str").fillna("")
    return {str(name): set(own) for name, own in rows.groupby("attribute")["wording"]}
