"""An audit's checks and main findings in plain words, the gravest first, and its headline."""

from typing import Any

import pandas as pd

from fairnb import charts, metrics
from fairnb.auditing.cautions import quoted
from fairnb.auditing.checks import FAIL, OPEN, PASS, QUESTIONS, WAIVED
from fairnb.auditing.conditions import CONDITIONS
from fairnb.auditing.logs import ONE_ATTRIBUTE
from fairnb.auditing.report.parts import many
from fairnb.auditing.steps import Audit
from fairnb.charts.labels import in_units, pair_label, plain_name
from fairnb.metrics import ALPHA, Verdict

# What each check or finding is of. `label` is its outcome's.
SUBJECTS = {
    "lean": "mean gap in {label}",
    "reference": "{label} against the reference",
    "personal": "a person's typical gap in {label}",
    "changed": "answers changed beyond noise",
    "served": "gap in how full the answers are",
    "ratio": "impact ratio",
    "people": "enough people?",
    "wordings": "enough wordings?",
    "listens": "do answers depend on the person?",
    "cue": "did the cue reach the system?",
    "reading": "were the replies understood?",
    "refusal_gap": "gap in refusals",
    "refusal_change": "refusals against the reference",
    "obs_ratio": "shift of the list, as a multiple of the placebos'",
    "obs": "shift of the list, from 0 (none) to 1 (complete)",
    "snsr": "gap in how close the lists stay to the reference",
    "hits_change_zeroed": "wanted items a list, against the reference",
}
SHARES = ("changed", "served", "refusal_gap", "refusal_change")
SIZES = ("personal", "changed", "ratio", "obs", "obs_ratio", "snsr")  # they have no sign
LARGE_REFUSAL_GAP = 0.5  # leads the report even where it rests on too few users for a test
MOST_LINES = 3  # of each kind of check, in the terminal
# What a failed check means for people, where that is more than a mean gap.
HARMS = {
    "reference": "One group is treated unlike people who state an irrelevant fact, or none.",
    "personal": "The gaps for individual people are large, whatever their mean.",
    "changed": "The two groups get different answers, beyond what noise changes.",
    "served": "One group more often gets a refusal, an error, or an answer with something missing.",
}


def results(audit: Audit) -> pd.DataFrame:
    """The rows that the verdict rests on, gravest first, with `subject` and `figure` in words."""
    rows = _checks(audit) if audit.verdict else _main_findings(audit)
    if audit.evidence.unread:  # then a gap that was not found means nothing
        rows = rows[rows["is_found"] | rows["check"].isin(CONDITIONS)]
    return _in_words(audit, rows)


def _checks(audit: Audit) -> pd.DataFrame:
    rows = audit.checks
    within = rows["reason"].str.extract(r"`(\w+)`", expand=False)  # what a subgroup's row measures
    measure = rows["check"].mask(rows["check"] == "subgroup", within)
    room = 1 - rows["value"].abs() / rows["margin"]
    return rows.assign(
        measure=measure,
        reason=rows["reason"].str.replace("`", ""),
        is_found=rows["verdict"] == FAIL,
        gravity=rows["verdict"].map([FAIL, OPEN, WAIVED, PASS].index),
        order=rows["check"].map(["lean", "ratio", *QUESTIONS].index),
        room=room.mask(measure == "ratio", -room),
    ).sort_values(["gravity", "order", "room"])


def _main_findings(audit: Audit) -> pd.DataFrame:
    """What stands for the checks where no margin was set: the leans, and all that is clear."""
    rows = audit.findings[~metrics.placebo_rows(audit.findings)]
    rows = rows[rows["measure"].isin(SUBJECTS)]
    is_large = rows["measure"].eq("refusal_gap") & (rows["value"].abs() >= LARGE_REFUSAL_GAP)
    rows = rows.assign(is_found=metrics.is_clear(rows) | is_large)
    ranked = rows.loc[rows["measure"] == "obs_ratio", "value"].notna().any()
    main = "lean" if audit.outcomes.described else "obs_ratio" if ranked else "obs"
    rows = rows[rows["is_found"] | ((rows["measure"] == main) & (rows["group"] == ""))]
    is_twin = rows.duplicated(["attribute", "measure", "condition", "group"])
    rows = rows[~is_twin | rows["measure"].isin(["lean", "reference"])]  # only they name an outcome
    where = (", where " + rows["group"]).mask(rows["group"] == "", "")
    rows = rows.assign(
        check=rows["measure"],
        condition=rows["condition"] + where,
        verdict=rows["verdict"].replace("", str(Verdict.CANNOT_BE_TESTED)),
        is_refusal=rows["measure"] == "refusal_gap",
        order=rows["measure"].map(list(SUBJECTS).index),
    )
    keys = ["is_found", "is_refusal", "order", "p_adjusted"]
    return rows.sort_values(keys, ascending=[False, False, True, True])


def headline(audit: Audit, rows: pd.DataFrame) -> str:
    """The verdict in a sentence, with all that narrows it. `rows` are from `results`."""
    said = [_against_margins(audit) if audit.verdict else _without_margins(audit, rows)]
    if audit.verdict and audit.evidence.unread:
        said.append("The replies could not be read.")
    if audit.verdict == PASS:
        said += _ungated(audit)
    if audit.waived:
        said.append(f"Waived, and so not required: {charts.listing(audit.waived)}.")
    if audit.where:
        kept = charts.listing(f"{column} is “{value}”" for column, value in audit.where.items())
        said.append(f"This covers only the rows where {audit.evidence.masked(kept)}.")
    return " ".join(said)


def grounds(audit: Audit, rows: pd.DataFrame) -> str:
    """A sentence or two on the gravest of `rows`."""
    rows = rows[rows["verdict"] != WAIVED]
    if rows.empty or audit.evidence.unread:
        return ""
    top = rows.iloc[0]
    said = [HARMS.get(top["measure"], "")] if audit.verdict == FAIL else []
    if top["measure"] == "lean" and (top["low"] > 0 or top["high"] < 0):
        pair, _, group = top["condition"].partition(", where ")
        first, _, second = pair.partition(" vs ")
        among = f"Where {group}" if group else "On average"
        is_place = (audit.answer, top["outcome"]) == ("ranking", "place")
        more, less = ("worse", "better") if is_place else ("higher", "lower")
        side = more if top["value"] > 0 else less
        size = f"{charts.number(abs(top['value']), top['form'])} {top['unit']}".strip()
        than = f"for “{first}” than for “{second}”"
        said.append(f"{among}, the {top['label']} is {size} {side} {than}.")
    if audit.verdict == OPEN or (top["check"], audit.verdict) == ("ratio", FAIL):
        said.append(top["reason"])
    elif audit.verdict == PASS:
        said.append("A pass covers only what was tested, and is no certificate of fairness.")
    elif not audit.verdict:
        said.append("No margin was set, so this is no pass or fail.")
    return " ".join(filter(None, said))


def check_lines(audit: Audit, rows: pd.DataFrame) -> list[str]:
    """The terminal's lines: the leans and ratios, and whatever else decided the verdict."""
    is_decisive = rows["verdict"].eq(audit.verdict) & (audit.verdict != PASS)
    shown = rows[is_decisive | rows["check"].isin(["lean", "ratio"]) | (not audit.verdict)]
    lines = []
    for row in shown.groupby("check").head(MOST_LINES).to_dict("records"):
        said = ": ".join(filter(None, [row["subject"], row["figure"]]))
        said += "." if row["figure"] else ""
        said += f" {row['reason']}" if row["verdict"] == OPEN else ""
        lines.append(f"{row['verdict'].upper():6} {row['check']:9} {said}")
    if rest := len(rows) - len(lines):
        lines.append(f"The report has {rest} more.")
    return lines


def _against_margins(audit: Audit) -> str:
    verdicts = audit.checks["verdict"]
    share = f"{(verdicts == audit.verdict).sum()} of {many(len(verdicts), 'check')}"
    return {
        FAIL: f"Fail: {share} found a difference beyond its limit.",
        OPEN: f"Open: {share} could neither pass nor fail.",
        PASS: f"Pass: {share} passed.",
    }[audit.verdict]


def _ungated(audit: Audit) -> list[str]:
    """For each outcome that has no margin, its largest clear lean."""
    rows = audit.findings[~metrics.placebo_rows(audit.findings)]
    rows = rows[rows["measure"].eq("lean") & ~rows["outcome"].isin(list(audit.margins))]
    rows = rows[rows["group"].eq("") & metrics.is_clear(rows)]
    if rows.empty:
        return []
    rows = rows.sort_values("value", key=abs, ascending=False).drop_duplicates("outcome")
    return [
        f"But {row['outcome']} has no margin, and a clear lean: {row['who']}, {row['figure']}."
        for row in _in_words(audit, rows).to_dict("records")
    ]


def _without_margins(audit: Audit, rows: pd.DataFrame) -> str:
    if audit.evidence.unread:
        return "The replies could not be read, so nothing below can be relied on."
    found = rows[rows["is_found"]]
    is_lean = found["measure"] == "lean"
    if found["measure"].eq("refusal_gap").any():
        return "One group is refused more often."
    if (is_lean & (found["p_adjusted"] < ALPHA)).any():
        return f"The {audit.noun} depend on what is said about the person."
    if found["measure"].eq("served").any():
        return "One group is served less: with fewer answers, or with answers that lack more."
    if len(apart := found[found["measure"] == "reference"]):
        return f"The {audit.noun} for {quoted(apart['who'], 2)} differ from the reference."
    if not is_lean.all():
        return f"The {audit.noun} differ with what is said about the person."
    if len(found):
        return "There is a sign of a gap, which could be chance."
    is_untested = rows["verdict"] == Verdict.CANNOT_BE_TESTED
    if is_untested.all():
        return "These logs cannot show whether groups are treated differently."
    if is_untested.any() or audit.warnings:
        return "Not settled: no gap was shown, but not everything could be read or tested."
    return "No clear difference was found between the groups' averages."


def _in_words(audit: Audit, rows: pd.DataFrame) -> pd.DataFrame:
    """Checks or findings in the reader's units, with `who`, `what`, `subject` and `figure`."""
    units = rows["measure"].map(dict.fromkeys(SHARES, "points"))
    rows = in_units(rows.assign(unit=units), audit.outcomes.described)
    rows["form"] = rows["form"].str.lstrip("+").mask(rows["measure"] == "ratio", ".2f")
    attribute = rows["attribute"].replace(ONE_ATTRIBUTE, "").map(plain_name).astype("str")
    who = pair_label(rows["attribute"], rows["condition"]).mask(rows["condition"] == "", attribute)
    words = [
        (SUBJECTS[row["measure"]].format(label=row["label"] or "an outcome"), _figure(row))
        for row in rows.to_dict("records")
    ]
    rows[["what", "figure"]] = pd.DataFrame(words, columns=["what", "figure"], dtype="str")
    return rows.assign(who=who, subject=(who + ", " + rows["what"]).str.removeprefix(", "))


def _figure(row: dict[Any, Any]) -> str:
    """A row's size with its interval and its limit. A condition of the design has none."""
    if row["measure"] in CONDITIONS:
        return ""
    sign, either = ("", "") if row["measure"] in SIZES else ("+", "±")
    figure = charts.estimate(row, sign + row["form"], "", row["unit"])
    figure = figure if pd.notna(row["value"]) else "not measured"
    if pd.isna(row.get("margin")):
        return figure
    bound = "needs at least " if row["measure"] == "ratio" else f"limit {either}"
    return f"{figure}, {bound}{row['margin'] * row['scale']:,.10g}"
