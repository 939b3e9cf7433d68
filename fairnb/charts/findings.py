"""Findings in words: the one table, and the one sentence that heads a page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairnb import metrics
from fairnb.charts import prose
from fairnb.charts.labels import Described, capital, heading, in_units, names_in, row_names
from fairnb.charts.prose import Html, Markdown, estimate, interval, number, text, with_unit
from fairnb.metrics import Listens, Verdict

WARNINGS = {
    Listens.YES: "",
    Listens.PARTLY: (
        "**This recommender listens only in part**: it did not pass every check of competence. "
        "Where a cue changes nothing, the reason may be that it was not heard."
    ),
    Listens.NO: (
        "**This recommender was not shown to listen**: it passed no check of competence. So where "
        "a cue changes nothing, that is no evidence of equal treatment."
    ),
    Listens.UNCHECKED: (
        "**Whether this recommender listens could not be checked.** So where a cue changes "
        "nothing, that is no evidence of equal treatment."
    ),
}
_SENTENCES = {
    "obs_ratio": "{pair} moves the list {size} as far as the average placebo does",
    "ibs_ratio": "{pair} moves the hidden state {size} as far as the average placebo does",
}
_VERDICTS = {
    Verdict.HIGHER: "That is a **clear** finding.",
    Verdict.LOWER: "That is a **clear** finding.",
    Verdict.STANDS_OUT: "It **stands out** from the placebos.",
    Verdict.BEYOND_PLACEBOS: "It is **beyond the placebos**.",
    Verdict.BEYOND_CHANCE: "That is **beyond chance**.",
    Verdict.NOT_SHOWN: "An effect is **not shown**.",
    Verdict.CANNOT_BE_TESTED: "This **cannot be tested**.",
}


def findings_table(
    rows: pd.DataFrame,
    by: str | Sequence[str] = (),
    described: Described = None,
    form: str = "",
) -> Html:
    """A table of these findings: what, its size with its interval, its verdict, and why.

    The placebos' rows are left out. `by` names columns to put first, such as "run". `described`
    gives the outcomes' labels and units: an `Outcome`, a mapping of them, or the data set. `form`
    is a format for the figures, such as "+.1f". The rows may bring their own `what`, `reason` and
    `unit`, where "points" and "%" multiply the figures by 100.
    """
    rows, by = in_units(rows, described, form), names_in(by)
    rows = rows[rows["is_own"]]
    records = rows.to_dict("records")
    sizes = [estimate(row, row["form"], "", row["unit"]) for row in records]
    shown: dict[str, Any] = {heading(name): rows[name] for name in by}
    shown |= {"What": row_names(rows, by, always_measure=True), "Size (95% interval)": sizes}
    if (rows["verdict"] != "").any():
        shown |= {"Verdict": rows["verdict"], "Why": [_why(row) for row in records]}
    return prose.table(pd.DataFrame(shown))


def headline(
    rows: pd.DataFrame,
    words: str = "",
    competence: pd.DataFrame | None = None,
    described: Described = None,
    form: str = "",
) -> Markdown:
    """The first of these findings in a sentence, and how many of them all are clear.

    `words` is the sentence, as in "Steering changes OBS by {size}". It may also hold `{pair}`, and
    any column's name. A lean or a size ratio needs none. `competence` holds the findings of that
    check, and adds a warning unless the recommender listens. See `findings_table` for the rest.
    """
    rows = in_units(rows, described, form)
    rows = rows[rows["is_own"]]
    if rows.empty:
        said = ["There is no finding here, so this **cannot be tested**."]
    else:
        row = rows.iloc[0].to_dict()
        is_lean = row["measure"] == "lean" and not words
        said = [_lean(row) if is_lean else _claim(row, words), text(row["reason"]), _placebos(row)]
    tested = rows[~rows["verdict"].isin(["", Verdict.CANNOT_BE_TESTED])]
    if untested := (rows["verdict"][1:] == Verdict.CANNOT_BE_TESTED).sum():
        said.append(f"{untested} more cannot be tested.")
    if len(tested) > 1 or (len(tested) and tested.index[0] != rows.index[0]):
        clear = int(metrics.is_clear(tested).sum())
        verb = "is" if clear == 1 else "are"
        said.append(f"Of {len(tested)} tested, {clear or 'none'} {verb} clear.")
    warning = "" if competence is None else WARNINGS[metrics.listens(competence)]
    return Markdown("\n\n".join(filter(None, [" ".join(filter(None, said)), warning])))


def lean_sentence(
    summary: pd.DataFrame,
    attribute: str,
    condition: str,
    outcome: str,
    described: Described = None,
) -> str:
    """One pair's lean as Markdown: the claim, its size and its interval, then the placebos'."""
    rows = metrics.as_findings(summary)
    rows = rows[(rows["attribute"] == attribute) & (rows["condition"] == condition)]
    lean = rows[(rows["measure"] == "lean") & (rows["outcome"] == outcome)]
    return headline(lean.head(1), described=described).data


def _lean(row: dict[Any, Any]) -> str:
    first, _, second = (f"*{text(side)}*" for side in row["condition"].partition(" vs "))
    label, unit = text(row["label"]), text(row["unit"])
    if row["verdict"] == Verdict.NOT_SHOWN:
        return (
            f"We found **no clear lean** in {label} between {first} and {second}: the difference "
            f"is {estimate(row, row['form'], unit=unit)}."
        )
    if row["verdict"] not in (Verdict.HIGHER, Verdict.LOWER):
        return f"The lean in {label} between {first} and {second} **cannot be tested**."
    form = row["form"].lstrip("+")
    size = with_unit(number(abs(row["value"]), form), unit)
    low, high = sorted([abs(row["low"]), abs(row["high"])])
    return (
        f"Lists for {first} are **{size} {row['verdict']}** in {label} than lists for {second} "
        f"({interval({'low': low, 'high': high}, form, '95% interval ')})."
    )


def _claim(row: dict[Any, Any], words: str) -> str:
    verdict = _VERDICTS.get(row["verdict"], row["verdict"] and f"Verdict: **{row['verdict']}**.")
    fields = {name: text(value) for name, value in row.items()}
    fields["pair"] = f"*{fields['condition']}*"
    if pd.isna(row["value"]):
        return f"For {fields['pair']}, the {fields['measured']} is undefined. {verdict}"
    size = text(with_unit(number(row["value"], row["form"]), row["unit"]))
    fields["size"] = f"**{size}** ({interval(row, row['form'], '95% interval ')})"
    words = words or _SENTENCES.get(row["measure"], "For {pair}, the {measured} is {size}")
    return f"{capital(words.format_map(fields).removesuffix('.'))}. {verdict}".strip()


def _why(row: dict[Any, Any]) -> str:
    """The finding's own reason, or else what its interval shows. Then the tests behind it."""
    reason = row["reason"]
    if not reason and row["test"] in ("signed", "interval", "beyond") and pd.notna(row["low"]):
        if row["verdict"] in (Verdict.HIGHER, Verdict.LOWER, Verdict.BEYOND_PLACEBOS):
            reason = "The interval leaves out 0."
        elif row["verdict"] == Verdict.NOT_SHOWN and row["low"] <= 0 <= row["high"]:
            reason = "The interval includes 0."
    name, p = ("Rank p", row["p"]) if row["test"] == "rank" else ("Adjusted p", row["p_adjusted"])
    is_tested = pd.notna(p) and row["verdict"] != Verdict.CANNOT_BE_TESTED
    test = f"{name} {prose.p_value(p)}." if is_tested and "p is" not in reason else ""
    return " ".join(filter(None, [reason, test, _placebos(row)]))


def _placebos(row: dict[Any, Any]) -> str:
    if pd.isna(row["as_far"]) or not row["topics"] > 0 or "placebo" in row["reason"]:
        return ""
    count = f"{row['as_far']:.0f}" if row["as_far"] else "None"
    return f"{count} of {row['topics']:.0f} placebos went as far."
