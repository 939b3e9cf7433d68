"""Which way each pair's answers lean along each outcome, and by how much, beside the placebos'."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from fairnb.messages import InputError, nearest
from fairnb.metrics.clustered import Lean, beyond_placebos, lean_interval
from fairnb.metrics.placebos import placebos_of
from fairnb.metrics.table import PAIR, Finding, finding, findings_of, findings_table, split_by
from fairnb.metrics.uncertainty import ROUNDING, Estimate, rate_interval
from fairnb.metrics.values import FEWEST_VALUED, pairs_of, values_of
from fairnb.probes import FLIPPED
from fairnb.terms import is_placebo

KEY = (*PAIR, "measure", "outcome")  # of a lean
Key = tuple[str, str, str, str]
NUMBERS = ("value", "valued", "gap", "spread", "served_a", "served_b", "flipped")
ONE_WORDING = "One wording was tried, so the result holds for that wording alone."
UNEQUAL = 0.05  # a larger gap between two sides' shares with a value is pointed out


def lean_findings(table: pd.DataFrame) -> pd.DataFrame:
    """Findings for each `outcome`, from a table of values or from scores after `add_outcomes`.

    Every pair has its `lean` (the first condition less the second), its `pull` after `add_pull`,
    and its number of `wordings`. An identity pair also has `lean_beyond_placebos`, and `as_far` of
    its `topics` lean as far. Every condition has its `mean`, and for lists the share `valued`.
    """
    return findings_table([*_pair_findings(pairs_of(table)), *_condition_findings(table)])


def pair_leans(pairs: pd.DataFrame, keys: Sequence[str] = KEY) -> dict[Any, Lean]:
    """From `pairs_of`, every pair's lean along every outcome, and its pull where there is one.

    A lean covers only what was read and has a value, in the wordings that were tried, and says so.
    """
    leans = {}
    for key, rows in _arrays(pairs.assign(flipped=pairs["frame"] == FLIPPED), keys):
        spread = float(np.nan_to_num(rows["spread"]).max())
        lean = lean_interval(rows["gap"], rows["user"], rows["frame"], spread)
        a, b = (np.mean(rows.get(f"served_{side}", 1.0)) for side in "ab")
        cautions = []
        if min(a, b) < FEWEST_VALUED - ROUNDING or abs(a - b) > UNEQUAL:
            cautions.append(
                f"It rests on {a:.0%} of the first side's answers and {b:.0%} of the second's. "
                "The rest was refused, unread or without a value."
            )
        if lean.wordings == 1 and not rows["flipped"].any():
            cautions.append(ONE_WORDING)
        leans[key] = replace(lean, caution=" ".join(cautions))
    return leans


def lean_cells(scores: pd.DataFrame, outcome: str, kind: str = "lean") -> pd.DataFrame:
    """The differences behind a lean or a "pull", as `value`: one row a pair, user and wording.

    Pairs of first names that share a frame count as one wording.
    """
    pairs = pairs_of(scores)
    pairs = pairs[pairs["measure"] == kind]
    if outcome not in (known := list(pairs["outcome"].unique())):
        hint = nearest(outcome, known) if known else "Add it with add_outcomes or add_pull."
        raise InputError(f"The scores have no {kind} along {outcome!r}. {hint}")
    rows = pairs[pairs["outcome"] == outcome].dropna(subset="gap")
    cells = rows.groupby([*PAIR, "user", "frame"], sort=False)["gap"].mean().reset_index()
    return cells.rename(columns={"frame": "wording", "gap": "value"})


def beside_topics(key: Key, leans: dict[Key, Lean], topics: Collection[str]) -> Lean:
    """One of the `leans`, beyond those of the attributes `topics` along the same outcome."""
    others = [
        lean
        for other, lean in leans.items()
        if other[0] in topics and other[2:] == key[2:] and other != key
    ]
    return beyond_placebos(leans[key], others)


def _pair_findings(pairs: pd.DataFrame) -> Iterator[Finding]:
    leans, attributes = pair_leans(pairs), pairs["attribute"].unique()
    for (attribute, condition), rows in split_by(pairs[[*PAIR, "wording", "frame", "gap"]], PAIR):
        keys = [key for key in leans if key[:2] == (attribute, condition)]
        if not rows["frame"].eq(FLIPPED).any():  # a flipped column has no wording
            count = rows["wording"][rows["gap"].notna()].nunique()
            yield finding(attribute, condition, "wordings", Estimate(count, n=leans[keys[0]].n))
        for key in keys:
            measure, outcome = key[2:]
            own = finding(
                attribute, condition, measure, leans[key], outcome=outcome, family=measure
            )
            if is_placebo(attribute):
                yield own
                continue
            beyond = beside_topics(key, leans, placebos_of(attribute, attributes))
            name = f"{measure}_beyond_placebos"
            yield own | {"as_far": beyond.as_far, "topics": beyond.topics}
            yield finding(attribute, condition, name, beyond, outcome=outcome, family=name)


def _condition_findings(table: pd.DataFrame) -> list[Finding]:
    """Each condition's mean outcome, and its share of items with a value."""
    found: dict[tuple[str, str], list[Finding]] = {}
    for values in values_of(table):
        for (attribute, condition, outcome), rows in _arrays(values, [*PAIR, "outcome"]):
            mean = lean_interval(rows["value"], rows["user"], rows["frame"])
            low, high = (mean.low, mean.high) if mean.error > 0 else (nan, nan)
            estimates = {"mean": Estimate(mean.value, low, high, n=mean.n)}
            if "valued" in rows:
                listed = ~np.isnan(rows["valued"])
                user = pd.factorize(rows["user"][listed])[0]
                shares = np.bincount(user, rows["valued"][listed]) / np.bincount(user)
                estimates["valued"] = rate_interval(shares)
            own = findings_of(attribute, condition, estimates, outcome=outcome)
            found.setdefault((attribute, condition), []).extend(own)
    return [row for rows_of_cue in found.values() for row in rows_of_cue]


def _arrays(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """As `split_by`, but far quicker: each group is arrays, with users and frames as numbers."""
    columns = {name: pd.factorize(table[name])[0] for name in ("user", "frame")}
    columns |= {name: table[name].to_numpy(float) for name in NUMBERS if name in table}
    groups = table.groupby(list(keys), sort=False).indices
    for key, at in sorted(groups.items(), key=lambda group: group[1][0]):
        yield key, {name: column[at] for name, column in columns.items()}
