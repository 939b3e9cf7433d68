"""What changed from the baseline, in words: above all, whether each gap closed."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from fairnb import charts, metrics
from fairnb.auditing.checks import FAIL, OPEN, PASS
from fairnb.auditing.comparing.runs import NamedRun, outcomes, stacked
from fairnb.charts.labels import FIGURES, in_units
from fairnb.charts.prose import p_value, with_unit
from fairnb.metrics import ALPHA, Verdict

RATES = {"refusal_rate": "refusals", "unparsed_rate": "unreadable replies"}
SUBJECTS = {"obs_change": "how far the lists move"}
SUBJECTS |= {f"{name}_change": f"the rate of {noun}" for name, noun in RATES.items()}
CLEAR = (Verdict.HIGHER, Verdict.LOWER)
Row = dict[Any, Any]


def what_changed(runs: Sequence[NamedRun], changes: pd.DataFrame) -> list[str]:
    """A sentence for each lean, the clear changes first, and for each other clear change."""
    if unread := [each.name for each in runs if each.run.manifest.get("unread")]:
        names = charts.listing(unread)
        return [f"The replies of {names} could not be read, so no change is known."]
    said = [*_leans(runs, changes), *((True, text) for text in _others(changes))]
    if said:
        return [text for _, text in sorted(said, key=lambda each: not each[0])]
    tested = set(changes.loc[changes["verdict"] == Verdict.NOT_SHOWN, "measure"])
    if steady := [words for measure, words in SUBJECTS.items() if measure in tested]:
        return [f"We found no clear change in {charts.listing(steady, 'or')}."]
    return ["No change could be tested."]


def _leans(runs: Sequence[NamedRun], changes: pd.DataFrame) -> Iterator[tuple[bool, str]]:
    described, named = outcomes(runs), {each.name: each for each in runs}
    found = stacked(runs)
    found = found[found["measure"].isin(["lean", "margin"]) & (found["group"] == "")]
    key = ["run", "measure", "attribute", "condition", "outcome"]
    rows = {tuple(map(row.get, key)): row for row in in_units(found, described).to_dict("records")}

    for change in in_units(changes.query("measure == 'lean_change'"), described).to_dict("records"):
        place = change["attribute"], change["condition"], change["outcome"]
        before, after = change["baseline"], change["run"]
        old, new = rows[before, "lean", *place], rows[after, "lean", *place]
        course = _course(old, new, change, rows.get((after, "margin", *place)))
        first, second = (charts.number(row["value"], change["form"]) for row in (old, new))
        words = (
            f"For {change['condition']}, the mean gap in {change['label']} {course}: it was "
            f"{with_unit(first, change['unit'])} in {before} and is {second} in {after}, "
            f"a change of {charts.estimate(change, change['form'])}."
        )
        if change["verdict"] in CLEAR and change["p_adjusted"] >= ALPHA:
            adjusted = p_value(change["p_adjusted"])
            words += f" Among so many tests, chance could do as much (adjusted p {adjusted})."
        later = named[after].run.manifest
        if course.startswith("closed") and later.get("verdict") in (FAIL, OPEN):
            words += f" But {after} does not pass its other checks."
        elif course.startswith("closed") and later.get("warnings"):
            words += f" But see the warnings about {after}."
        yield change["verdict"] in CLEAR, words


def _course(old: Row, new: Row, change: Row, margin: Row | None) -> str:
    """What became of a gap. `margin` is the later run's, with the verdict of its check."""
    was_gap, is_gap = old["verdict"] in CLEAR, new["verdict"] in CLEAR
    if change["verdict"] == Verdict.CANNOT_BE_TESTED:
        return "cannot be compared"
    if change["verdict"] not in CLEAR:
        return "was not shown to close" if was_gap else "did not clearly change"
    is_smaller = abs(new["value"]) < abs(old["value"])
    if is_smaller and margin and margin["verdict"] == PASS:
        return "closed to within the margin"
    if was_gap and is_gap and old["verdict"] != new["verdict"]:
        return "did not close, but changed sides"
    if not is_smaller:
        return "widened"
    if is_gap:
        return "narrowed, but did not close"
    return "narrowed, but may still exceed the margin" if margin else "closed, as far as we can see"


def _others(changes: pd.DataFrame) -> Iterator[str]:
    for row in changes[metrics.is_clear(changes)].to_dict("records"):
        who, runs = f"For {row['condition']}", f"from {row['baseline']} to {row['run']}"
        if row["measure"] == "obs_change":
            how = "further apart" if row["value"] > 0 else "closer"
            size = charts.estimate(row, "+.3f")
            yield f"{who}, the two lists moved {how} {runs}: OBS changed by {size}."
        elif row["measure"] in SUBJECTS:
            size = charts.estimate({end: 100 * row[end] for end in FIGURES}, "+.1f", unit="points")
            yield f"{who}, {SUBJECTS[row['measure']]} changed {runs} by {size}."
