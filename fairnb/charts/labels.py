"""Findings as a reader meets them: under plain names, and in the outcome's own unit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import floor, inf, log10

import numpy as np
import pandas as pd

from fairnb import metrics
from fairnb.datasets import Dataset, describe_outcome
from fairnb.datasets.outcomes import Outcome

# Where an outcome's label and unit come from. With None, they are those of the book's own data.
Described = Outcome | Mapping[str, Outcome] | Dataset | None

PULL_UNIT = "log-probability per standard deviation"
FIGURES = {"value": "Estimate", "low": "95% interval from", "high": "95% interval to"}
PLAIN_NAMES = {
    "name_gender": "first name (gender)",
    "name_race": "first name (race)",
    "age_nouns": "age as a noun",
    "age_adjectives": "age as an adjective",
}
_HEADINGS = FIGURES | {"n": "Users", "arm": "Steering"}
_WORDS = ["attribute", "condition", "group", "measure", "outcome", "topic", "test"]
_WORDS += ["verdict", "reason", "what"]
_DESCRIPTION = ["measured", "label", "unit", "scale"]
_NUMBERS = ["p", "p_adjusted", "as_far", "topics"]
_MEASURES = {
    "lean_change": "change in the lean",
    "pull_change": "change in the pull",
    "obs_ratio": "OBS beside the placebos'",
    "ibs_ratio": "IBS beside the placebos'",
    "q4": "share in Q4",
    "q4_among_placebos": "share in Q4 beside the placebos'",
    "valued": "share with a value",
}
_SIGNED = "^(?:lean|pull)|_change$|_minus_"
_ACRONYM = re.compile(r"\b(obs|ibs|roa|auc|snsr|snsv|prag|serp|rbo|q[1-4])\b")


def plain_name(name: str) -> str:
    """An attribute, a measure or a column in words: `obs_change` is "OBS change"."""
    if name in PLAIN_NAMES:
        return PLAIN_NAMES[name]
    return _ACRONYM.sub(lambda word: word[0].upper(), name.replace("_", " "))


def capital(words: str) -> str:
    """`words` as the start of a sentence. Unlike `str.capitalize`, it leaves the rest alone."""
    return words[:1].upper() + words[1:]


def heading(column: str) -> str:
    """What a reader is told that a column is."""
    return _HEADINGS.get(column, capital(plain_name(column)))


def outcome_of(name: str, described: Described) -> Outcome:
    """The label and unit of the outcome `name`."""
    if isinstance(described, Outcome):
        return described
    if isinstance(described, Mapping):
        found = described.get(name) or describe_outcome(name)
    else:
        found = describe_outcome(name, described)
    return replace(found, label=plain_name(name)) if found.label == name else found


def with_values(items: Iterable[str], values: pd.Series, described: Described) -> list[str]:
    """Each item, with its value of an outcome in brackets if it has one."""
    outcome, known = outcome_of(str(values.name), described), values.dropna()
    return [f"{item} ({outcome.show(known[item])})" if item in known else item for item in items]


def pair_label(attributes: pd.Series, pairs: pd.Series) -> pd.Series:
    """A pair's name on an axis: its two values, and its attribute where that is needed."""
    shared = attributes.groupby(pairs).transform("nunique") > 1
    return pairs.mask(shared, attributes.map(plain_name) + ": " + pairs)


def names_in(by: str | Sequence[str]) -> list[str]:
    """One column's name or several, as a list."""
    return list(filter(None, [by] if isinstance(by, str) else by))


def in_units(rows: pd.DataFrame, described: Described = None, form: str = "") -> pd.DataFrame:
    """Findings with their figures in the reader's unit, and every column that a finding may have.

    It adds `unit`, its `scale`, a `form` for the figures, the outcome's `label`, `measured` (the
    measure in words) and `is_own`, which is false for a placebo's row.
    """
    rows = rows.reset_index(drop=True)
    given = rows.reindex(columns=[*_WORDS, "unit", *FIGURES, *_NUMBERS])
    words = given[_WORDS].astype("str").fillna("")
    kinds = list(zip(words["measure"], words["outcome"], given["unit"], strict=True))
    about = {kind: _describe(*kind, described) for kind in set(kinds)}
    units = pd.DataFrame([about[kind] for kind in kinds], columns=_DESCRIPTION)
    figures = given[list(FIGURES)].astype(float).mul(units["scale"].astype(float), axis="index")
    added = pd.concat([words, units, figures, given[_NUMBERS].astype(float)], axis="columns")
    rows = rows.drop(columns=added.columns, errors="ignore").join(added)

    is_placebo = metrics.placebo_rows(rows) | rows["measure"].str.endswith("_placebo")
    is_own = (~is_placebo & (rows["topic"] == "")).to_numpy()
    stems = rows["measure"].str.removesuffix("_beyond_placebos")
    forms, numbers = np.full(len(rows), form, object), figures.to_numpy()
    for alike in rows.groupby([stems, "outcome", "unit"]).indices.values():
        measure, unit = stems[alike[0]], units["unit"][alike[0]]
        forms[alike] = form or _number_form(measure, unit, numbers[alike][is_own[alike]])
    return rows.assign(is_own=is_own, form=pd.array(forms, "str"))


def _describe(
    measure: str, outcome: str, unit: str | None, described: Described
) -> tuple[str, str, str, float]:
    about = outcome_of(outcome, described)
    label = about.label
    stem = measure.removesuffix("_beyond_placebos")
    measured = _MEASURES.get(stem, plain_name(stem))
    if outcome:
        measured += f" {'in' if measure.startswith(('lean', 'pull')) else 'of'} {label}"
    if stem != measure:
        measured += ", beside the placebos'"
    if isinstance(unit, str):
        return measured, label, unit, 100 if unit in ("points", "%") else 1
    if measure == "mean" and about.unit == "points" and about.scale == 100:
        return measured, label, "%", about.scale
    if measure.startswith("lean") or measure in ("mean", "margin", "reference", "personal"):
        return measured, label, about.unit, about.scale
    return measured, label, "times" if measure in ("obs_ratio", "ibs_ratio") else "", 1


def _number_form(measure: str, unit: str, figures: np.ndarray) -> str:
    """A format with enough decimals to give the narrowest interval's width two digits."""
    if unit == "times":
        return ",.2f"  # a ratio is read beside 1, however wide its interval
    value, low, high = figures.T
    widths, values = ([x for x in sizes if 1e-12 < x < inf] for sizes in (high - low, abs(value)))
    decimals = 1 - floor(log10(min(widths or values or [0.1])))
    is_signed = re.search(_SIGNED, measure) or (low < 0).any()
    return f"{'+' if is_signed else ''},.{max(decimals, 0)}f"


def row_names(rows: pd.DataFrame, apart: Sequence[str], always_measure: bool = False) -> pd.Series:
    """What to call each row of `in_units`: its `what`, or else its pair, group and measure.

    Rows that differ in the columns `apart` need no names of their own.
    """
    names = pair_label(rows["attribute"], rows["condition"])
    names = names.mask(names == "", rows["attribute"].map(plain_name))
    names = names.mask(rows["group"] != "", names + " (" + rows["group"] + ")")
    kinds = rows[list(dict.fromkeys([*apart, "measured"]))].drop_duplicates()
    several = kinds.duplicated(list(apart)).any() if apart else len(kinds) > 1
    whole = names + ": " + rows["measured"] if always_measure or several else names
    given = rows["what"].mask(
        rows.duplicated([*apart, "what"], keep=False), names + ": " + rows["what"]
    )
    return given.where(rows["what"] != "", whole)
