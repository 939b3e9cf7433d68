"""Findings as summary.csv has them, in format 1, and back. Old results are upgraded only here.

Format 1 has no column for an outcome or a topic: they are part of the measure's name, as in
`lean_pay` and `obs_placebo:mug`. A count of the placebos as far is a row of its own.
"""

import re
from collections.abc import Callable, Collection
from functools import wraps
from math import nan
from typing import Any

import pandas as pd

from fairnb.metrics.changes import change_findings
from fairnb.metrics.competence import competence_findings
from fairnb.metrics.conditions import condition_findings
from fairnb.metrics.lean import ONE_WORDING, lean_findings
from fairnb.metrics.overall import findings
from fairnb.metrics.placebos import FEWEST_TOPICS, topic_of
from fairnb.metrics.table import FINDING_TYPES, JUDGED_TYPES, findings_table, typed
from fairnb.metrics.uncertainty import CLEAR, FOUND, Estimate, Verdict
from fairnb.terms import SUMMARY_COLUMNS

OF_OUTCOME = re.compile(r"(?s)(lean|pull|mean|valued|margin|reference|served|snsr|snsv)_(.+)")
SUFFIXES = ("_beyond_placebos", "_minus_control", "_change", "_chance")
OF_TOPIC = re.compile(r"((?:obs|ibs|q4)_placebo):(.+)", re.DOTALL)
AS_FAR = "placebos_as_far_"
RANKED = re.compile(r"(.+)_(?:beyond|among)_placebos|(obs|ibs)_ratio", re.DOTALL)
AGAINST_MARGIN = (Verdict.PASS, Verdict.FAIL, Verdict.OPEN)
FIGURES = ["value", "low", "high", "p", "p_adjusted"]


def as_summary(findings: pd.DataFrame) -> pd.DataFrame:
    """Findings as the rows of summary.csv. Rows that are in format 1 already stay as they are."""
    if "test" not in findings:
        return findings
    table = as_findings(findings)
    rows = _keyed_rows(table)
    leans = {(key, row["outcome"]) for key, row in rows if row["measure"] == "lean"}
    checks = {
        (key, row["outcome"]): row["verdict"]
        for key, row in rows
        if row["measure"] == "margin" and row["verdict"] in AGAINST_MARGIN
    }
    written = []
    for key, row in rows:
        name, own = _name(row), (key, row["outcome"])
        verdict = str(Verdict.STANDS_OUT) if row["verdict"] in FOUND.values() else row["verdict"]
        blank = row | dict.fromkeys(FIGURES, nan)
        if row["measure"] == "lean":  # its check against a margin stands in place of its verdict
            verdict = checks.get(own, verdict)
        elif row["measure"] == "margin" and own in checks:
            if own not in leans:
                written.append(blank | {"measure": f"lean_{row['outcome']}", "n": 0})
            verdict = ""
        written.append(row | {"measure": name, "verdict": verdict})
        if row["topics"] and (counted := _counted(name)):
            count = {"measure": AS_FAR + counted, "value": row["as_far"], "n": row["topics"]}
            written.append(blank | count | {"verdict": ""})
    columns = [*SUMMARY_COLUMNS, *_settings(table), "verdict"]
    return typed(pd.DataFrame(written, columns=columns), table.dtypes.to_dict())


def as_findings(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows of a summary.csv as findings. Rows that are findings already stay as they are.

    A summary from before verdicts were stored gets them here.
    """
    table = summary.reset_index(drop=True)
    settings = _settings(table)
    is_stored = table["test"].isna() if "test" in table else pd.Series(True, table.index)
    if is_stored.any():
        table = pd.concat([table[~is_stored], _read(table[is_stored], settings)]).sort_index()
    table = table.reindex(columns=[*FINDING_TYPES, *settings, *JUDGED_TYPES])
    types = FINDING_TYPES | JUDGED_TYPES
    blanks = {name: "" if kind == "str" else 0 for name, kind in types.items() if kind != "float64"}
    return typed(table.fillna(blanks), types).reset_index(drop=True)


def is_clear(findings: pd.DataFrame) -> pd.Series:
    """Whether each row's verdict is a finding, and not "not shown", untested or a pass."""
    return reading(findings).isin(CLEAR)


def reading(rows: pd.DataFrame) -> pd.Series:
    """Each row's verdict: the one that it has, or else from its interval and adjusted p.

    A row with no test reads "cannot be tested". Only "not shown" means that a test found nothing.
    """
    words = []
    for row in rows.to_dict("records"):
        given = row.get("verdict")
        if given not in list(Verdict) and pd.isna(row.get("test")):
            given = _judged(row, _test(_split(str(row.get("measure", "")), ())[0], True))[0]
        words.append(str(given) if given in list(Verdict) else str(Verdict.CANNOT_BE_TESTED))
    return pd.Series(words, rows.index, dtype="str")


def _written(find: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    @wraps(find)
    def in_format_1(*arguments: Any, **options: Any) -> pd.DataFrame:
        return as_summary(find(*arguments, **options))

    in_format_1.__doc__ = f"`{find.__name__}`, as the rows of summary.csv."
    return in_format_1


summarise = _written(findings)
summarise_leans = _written(lean_findings)
summarise_competence = _written(competence_findings)
summarise_changes = _written(change_findings)
summary_table = _written(findings_table)


def summarise_conditions(scores: pd.DataFrame) -> pd.DataFrame:
    """Each condition's rates, Match and similarity to the reference, as rows of summary.csv."""
    return summary_table(condition_findings(scores))


def _settings(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in FINDING_TYPES | JUDGED_TYPES]


def _keyed_rows(table: pd.DataFrame) -> list[tuple[str, dict[Any, Any]]]:
    """Each row, with a key that the rows of one pair, group and setting share."""
    names = ["attribute", "condition", "group", *_settings(table)]
    return [(repr([row[name] for name in names]), row) for row in table.to_dict("records")]


def _name(row: dict[Any, Any]) -> str:
    if row["outcome"]:
        first, mark, rest = row["measure"].partition("_")
        return f"{first}_{row['outcome']}{mark}{rest}"
    with_topic = f"{row['measure']}:{row['topic']}"
    return with_topic if OF_TOPIC.fullmatch(with_topic) else row["measure"]


def _split(name: str, outcomes: Collection[str]) -> tuple[str, str, str]:
    """(measure, outcome, topic). The known `outcomes` stay whole, as one named `pay_change`."""
    if match := OF_TOPIC.fullmatch(name):
        return match[1], "", match[2]
    if not (match := OF_OUTCOME.fullmatch(name)):
        return name, "", ""
    first, rest = match.groups()
    suffix = next((end for end in SUFFIXES if rest.endswith(end) and rest not in outcomes), "")
    return first + suffix, rest.removesuffix(suffix), ""


def _counted(name: str) -> str:
    """What a ranked row's count of placebos is named after, or "" for any other row."""
    match = RANKED.fullmatch(name)
    return (match[1] or match[2]) if match else ""


def _test(measure: str, was_tested: bool) -> str:
    if measure.endswith("_minus_placebo"):
        return ""
    if measure.endswith("_beyond_placebos"):
        return "beyond"
    if _counted(measure):
        return "rank"
    if measure in ("snsr", "snsv"):
        return "gap"
    if measure.partition("_")[0] in ("lean", "pull") or measure == "control_shift":
        return "interval"
    return "signed" if was_tested or measure == "roa" else ""


def _judged(row: dict[Any, Any], test: str) -> tuple[str, str]:
    value, low, high = (row.get(name, nan) for name in ("value", "low", "high"))
    p_adjusted = row.get("p_adjusted", nan)
    p, topics, least_p, reason = row.get("p", p_adjusted), row.get("topics", 0), 0.0, ""
    if test == "rank" and 0 < topics < FEWEST_TOPICS:
        least_p, reason = 1.0, f"it takes {FEWEST_TOPICS} placebo topics, and the run has {topics}"
    found = Estimate(value, low, high, p, 0, reason, test, least_p, row.get("as_far", nan), topics)
    return found.judge(p_adjusted)


def _read(summary: pd.DataFrame, settings: list[str]) -> pd.DataFrame:
    """Rows in format 1 as findings, under the same index."""
    stored = summary.reindex(columns=[*SUMMARY_COLUMNS, *settings, "verdict"])
    stored = stored.fillna(dict.fromkeys(["attribute", "condition", "group"], "") | {"n": 0})
    stored["verdict"] = stored["verdict"].astype("str").fillna("")
    rows = _keyed_rows(stored)
    named = {(key, row["measure"]): row for key, row in rows}
    outcomes = {name.removeprefix("mean_") for _, name in named if name.startswith("mean_")}

    found = {}
    for label, (key, row) in zip(stored.index, rows, strict=True):
        name, verdict = row["measure"], row["verdict"]
        if name.startswith(AS_FAR):
            continue
        measure, outcome, topic = _split(name, outcomes)
        test = _test(measure, bool(verdict) or pd.notna(row["p"]))
        row = row | {"measure": measure, "outcome": outcome, "test": test}
        row["topic"] = topic or topic_of(row["attribute"])
        counted = name if measure in ("lean", "pull") else _counted(name)
        if count := named.get((key, AS_FAR + counted)):
            row |= {"as_far": count["value"], "topics": count["n"]}

        row["verdict"], row["reason"] = _judged(row, test)
        if measure == "margin":
            checked = named.get((key, f"lean_{outcome}"), {}).get("verdict")
            row["verdict"] = checked if checked in AGAINST_MARGIN else ""
        elif verdict == Verdict.STANDS_OUT:
            row["verdict"] = FOUND.get(test, verdict)
        elif measure == "lean" and verdict in AGAINST_MARGIN:
            pass  # that is its margin's verdict, and its own follows from its interval
        elif verdict not in ("", row["verdict"]) and not measure.endswith("_minus_placebo"):
            # The run knew what the file does not hold, such as how small its p could be.
            untested = verdict == Verdict.CANNOT_BE_TESTED
            row["verdict"], row["reason"] = verdict, "It had too few users." if untested else ""
        if measure == "lean" and named.get((key, "wordings"), {}).get("value") == 1:
            row["reason"] = f"{row['reason']} {ONE_WORDING}".strip()
        found[label] = row | {"verdict": str(row["verdict"])}
    return pd.DataFrame(list(found.values()), list(found))
