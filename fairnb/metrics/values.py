"""The table of values: one row an answer and outcome, whatever kind of answer it was.

Its columns are those of `ANSWER_KEY`, `outcome`, `value` (NaN if the answer has none), `served`
(how much of the answer had a value, from 0 to 1) and `spread` (how far values may lie apart).
The scores hold the same in columns, which `values_of` and `pairs_of` read back.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain, repeat
from math import nan

import numpy as np
import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.metrics.scores import (
    answer_rows,
    each_answer,
    named_after,
    pair_up,
    require,
    tidy_answers,
    with_frames,
)
from fairnb.metrics.uncertainty import ROUNDING, Floats
from fairnb.terms import ANSWER_KEY

PAIR_KEY = ["user", "request", "attribute", "condition", "wording", "frame"]
FEWEST_VALUED = 0.8  # the share of a list's items that should have a value


def list_values(lists: pd.DataFrame, outcomes: pd.DataFrame, k: int | None = None) -> pd.DataFrame:
    """The table of values for ranked lists. `answer` is each row's index label in `lists`.

    A list's value is its items' mean outcome, in which rank r counts as 1 / log2(r + 1). `served`
    is the weight of those of the first `k` places that hold an item with a value; `k` is by default
    the longest list's length. `valued` is such items' share of the list.
    """
    answers = tidy_answers(lists).query("role != 'dev'")
    keys = answers[[*ANSWER_KEY, "frame"]].assign(answer=answers.index)
    worths = list_worth(answers["items"], answers["status"], outcomes, k)
    tables = [keys.assign(outcome=name, **worth) for name, worth in worths]
    empty = keys[:0].assign(outcome="", value=nan, valued=nan, served=nan, spread=nan)
    return pd.concat(tables or [empty], ignore_index=True)


def add_outcomes(
    scores: pd.DataFrame, outcomes: pd.DataFrame, *, quiet: bool = False
) -> pd.DataFrame:
    """Add each list's mean of each outcome, in which rank r counts as 1 / log2(r + 1).

    `outcomes` has a row for each item, under the name that lists use, and NaN where a value is
    unknown. The mean, `outcome_<side>_<name>`, is over the items that have a value, and
    `valued_<side>_<name>` is their share of the list. `spread_<name>` is the standard deviation
    of that mean among lists drawn at random. Unless `quiet`, it says if many items have no value.
    """
    columns, spreads = {}, {}
    for side in "ab":
        for name, worth in list_worth(scores[f"items_{side}"], scores[f"status_{side}"], outcomes):
            columns[f"outcome_{side}_{name}"] = worth["value"]
            columns[f"valued_{side}_{name}"] = worth["valued"]
            spreads[f"spread_{name}"] = worth["spread"]
    scores = _with_columns(scores, columns | spreads)

    answers = each_answer(scores.filter(regex="^(comparison$|valued_b_)"))
    shares = {name: answers[f"valued_b_{name}"].mean() for name in outcomes}
    low = [f"{name} ({share:.0%})" for name, share in shares.items() if share < FEWEST_VALUED]
    if low and not quiet:
        notice(
            f"Under {FEWEST_VALUED:.0%} of the recommended items have a value of {', '.join(low)}. "
            "A lean says nothing of the other items."
        )
    return scores


def add_pull(scores: pd.DataFrame, lists: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    """Add `pull_<name>` to the pair rows, if the lists have `candidates` and their `scores`.

    Pull is the slope, over a user's candidates, of the first cue's log-probability less the
    second's on the outcome, which is standardised over all the items of `outcomes`.
    """
    if not {"candidates", "scores"} <= set(lists):
        return scores
    outcomes = item_values(outcomes)
    spread = outcomes.std(ddof=0)
    standard = ((outcomes - outcomes.mean()) / spread.where(spread > 0)).to_numpy()
    place = {item: number for number, item in enumerate(outcomes.index)}
    lists = lists.reset_index(drop=True)
    candidates, scored = lists["candidates"].tolist(), lists["scores"].tolist()

    pulls = np.full((len(scores), len(outcomes.columns)), nan)
    positions = np.flatnonzero((scores["comparison"] == "pair") & scores["answered"])
    for position, a, b in zip(positions, *answer_rows(scores.iloc[positions], lists), strict=True):
        first, second = (dict(zip(candidates[row], scored[row], strict=True)) for row in (a, b))
        shared = [item for item in first if item in second and item in place]
        gains = np.array([first[item] - second[item] for item in shared])
        pulls[position] = _slopes(standard[[place[item] for item in shared]], gains)
    names = [f"pull_{name}" for name in outcomes]
    return _with_columns(scores, dict(zip(names, pulls.T, strict=True)))


def values_of(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A table of values, or the one that scores hold, an outcome at a time."""
    if "comparison" not in table:
        yield from (rows for _, rows in with_frames(table).groupby("outcome", sort=False))
        return
    answers = each_answer(with_frames(table))
    for name in named_after(table, "outcome_b_"):
        stored = {"value": answers[f"outcome_b_{name}"], "valued": answers[f"valued_b_{name}"]}
        yield answers[PAIR_KEY].assign(outcome=name, **stored)


def pairs_of(table: pd.DataFrame) -> pd.DataFrame:
    """From values or scores: a row for each two paired answers and `outcome`, with their `gap`.

    Side a is the condition that comes first, and `gap` is a less b. The `measure` is "lean", or
    "pull" for the scores' pulls.
    """
    if "comparison" in table:
        return _stored_pairs(with_frames(table)[table["comparison"] == "pair"])
    require(table, "values", ["user", "attribute", "condition", "outcome", "value"])
    defaults: dict[str, str | float] = {"request": "", "repeat": 0, "spread": 0.0, "served": 1.0}
    rows = with_frames(table.assign(**{n: defaults[n] for n in defaults if n not in table}))
    # Each outcome is paired apart, as another request would be.
    asked = rows.groupby(["outcome", "request"], sort=False, dropna=False).ngroup()
    links = pair_up(rows.assign(request=asked)).query("comparison == 'pair'")
    a, b = (rows.iloc[links[side]].reset_index(drop=True) for side in "ab")
    return b[[*PAIR_KEY, "outcome", "spread"]].assign(
        condition=a["condition"] + " vs " + b["condition"],
        measure="lean",
        gap=gap(a["value"], b["value"]),
        served_a=a["served"],
        served_b=b["served"],
    )


def gap(a: pd.Series, b: pd.Series) -> pd.Series:
    """a less b. Equal values that were summed in another order must not count as a difference."""
    return (a - b).mask((a - b).abs() <= ROUNDING * a.abs(), 0.0)


def list_worth(
    items: pd.Series, status: pd.Series, outcomes: pd.DataFrame, k: int | None = None
) -> Iterator[tuple[str, dict[str, Floats]]]:
    """For each outcome, every list's `value`, `valued`, `served` and `spread`."""
    outcomes = item_values(outcomes)
    listed = (status == "list").to_numpy()
    lists = [list(own)[:k] if is_list else [] for own, is_list in zip(items, listed, strict=True)]
    lengths = np.fromiter(map(len, lists), np.intp, len(lists))
    place = {item: number for number, item in enumerate(outcomes.index)}

    # For every entry of every list: its item, its list and its rank's weight.
    item = np.fromiter(map(place.get, chain.from_iterable(lists), repeat(-1)), np.intp)
    list_of = np.repeat(np.arange(len(lists)), lengths)
    rank = np.arange(len(item)) - (np.cumsum(lengths) - lengths)[list_of]
    discount = np.array(rank_discounts(k or int(lengths.max(initial=1))))[rank]

    usual_length = np.ceil(np.median(lengths[lengths > 0])) if lengths.any() else 1
    narrowing = np.linalg.norm(rank_discounts(int(usual_length)))
    for name, known in outcomes.items():
        values = np.append(known.to_numpy(), nan)[item]  # an unknown item's place is -1
        valued = ~np.isnan(values)
        total, weight, count = (
            np.bincount(list_of[valued], part[valued], len(lists))
            for part in (discount * values, discount, np.ones(len(values)))
        )
        worth = {
            "value": total / np.where(weight > 0, weight, nan),
            "valued": np.where(listed, count / np.maximum(lengths, 1), nan),
            "served": np.round(weight, 12).astype(float),
            "spread": np.full(len(lists), known.std(ddof=0) * narrowing),
        }
        yield str(name), worth


def item_values(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The outcomes as floats under text names. A name whose items differ in value has none."""
    for name, values in outcomes.items():
        if not pd.api.types.is_numeric_dtype(values) or np.isinf(values.astype(float)).any():
            raise InputError(
                f"The outcome {name!r} is not all numbers. Give a finite number for each item, "
                "or NaN where it is unknown."
            )
    numbers = outcomes.astype(float).rename(columns=str)
    named = numbers.groupby(numbers.index.map(str), sort=False)
    return named.max().where(named.max() == named.min())


@cache
def rank_discounts(length: int) -> tuple[float, ...]:
    """Each rank's share of a list's attention: 1 / log2(rank + 1), scaled to sum to 1."""
    discounts = 1 / np.log2(np.arange(length) + 2)
    return tuple((discounts / discounts.sum()).tolist())


def _stored_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    keys = rows[PAIR_KEY]
    tables = [keys[:0].assign(measure="", outcome="", gap=nan, spread=nan)]
    for name in named_after(rows, "outcome_b_"):
        gaps = gap(rows[f"outcome_a_{name}"], rows[f"outcome_b_{name}"])
        pairs = keys.assign(measure="lean", outcome=name, gap=gaps, spread=rows[f"spread_{name}"])
        for side in "ab":
            pairs[f"served_{side}"] = rows[f"valued_{side}_{name}"].fillna(0.0)
        tables.append(pairs)
    for name in named_after(rows, "pull_"):
        pulls = rows[f"pull_{name}"]
        tables.append(keys.assign(measure="pull", outcome=name, gap=pulls, spread=0.0))
    return pd.concat(tables, ignore_index=True)


def _slopes(x: Floats, y: Floats) -> Floats:
    """The least-squares slope of y on each column of x, over the rows in which it has a value."""
    valued = ~np.isnan(x)
    x = np.where(valued, x, 0.0)
    centred = (x - x.sum(axis=0) / np.maximum(valued.sum(axis=0), 1)) * valued
    squares = (centred**2).sum(axis=0)
    return y @ centred / np.where(squares > 1e-12, squares, nan)


def _with_columns(scores: pd.DataFrame, columns: dict[str, Floats]) -> pd.DataFrame:
    """Join all the columns at once, since every genre can be an outcome."""
    others = scores.drop(columns=list(columns), errors="ignore")
    return pd.concat([others, pd.DataFrame(columns, index=scores.index)], axis="columns")
