"""What the lists hold: the titles and genres that a cue promotes, and genre calibration."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log2, nan

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtr, stdtrit

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.placebos import pool_placebos
from fairnb.metrics.scores import require, with_frames
from fairnb.metrics.table import split_by
from fairnb.metrics.uncertainty import ALPHA, Floats, benjamini_hochberg
from fairnb.metrics.values import rank_discounts

OUTSIDE = "not in the catalogue"
EXPOSURE_TYPES = {
    **dict.fromkeys(["attribute", "condition", "kind", "name", "favoured"], "str"),
    **dict.fromkeys(["exposure_a", "exposure_b", "value", "low", "high"], "float64"),
    **dict.fromkeys(["p", "p_adjusted"], "float64"),
    **dict.fromkeys(["moved", "n"], "int64"),
}


def genres_by_label(catalogue: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each item's genres, under the name that lists use: its label, or else its title."""
    labels = _labels(catalogue)
    found: dict[str, tuple[str, ...]] = {}
    if "genres" in catalogue:
        for label, genres in zip(labels, catalogue["genres"], strict=True):
            if isinstance(genres, str):
                genres = [genre.strip() for genre in genres.split("|") if genre.strip()]
            if isinstance(genres, Iterable):
                found[label] = tuple(dict.fromkeys([*found.get(label, ()), *genres]))
    return found


def genre_shares(items: Iterable[str], genres: Mapping[str, tuple[str, ...]]) -> dict[str, float]:
    """Each genre's share of the items that have any. An item is split equally among its own."""
    known = [genres[item] for item in items if genres.get(item)]
    shares: dict[str, float] = defaultdict(float)
    for own in known:
        for genre in own:
            shares[genre] += 1 / (len(own) * len(known))
    return dict(shares)


def genre_divergence(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    """Jensen-Shannon divergence in bits: 0 for the same shares, 1 for no genre in common."""
    if not a or not b:
        return nan
    total = sum(
        share * log2(2 * share / (share + other.get(genre, 0)))
        for one, other in ((a, b), (b, a))
        for genre, share in one.items()
        if share
    )
    return min(1.0, max(0.0, total / 2))


def add_calibration(
    scores: pd.DataFrame, history: pd.DataFrame, catalogue: pd.DataFrame
) -> pd.DataFrame:
    """Add `calibration_a` and `calibration_b`: each list's genre divergence from the history.

    `history` has `user` and `item`; items are labels, or ids in the catalogue's `item` column.
    Rows that compare two cues or two repeats get NaN, since their lists are scored elsewhere.
    """
    require(history, "history", ["user", "item"])
    genres = genres_by_label(catalogue)
    if not any(genres.values()):
        notice("The catalogue has no genres, so genre calibration is left out.")
        return scores
    history = history[history["user"].astype("str").isin(scores["user"].unique())]
    items = history["item"]
    if {"item", "label"} <= set(catalogue) and items.isin(catalogue["item"]).all():
        items = items.map(dict(zip(catalogue["item"], catalogue["label"], strict=True)))
    by_user = items.groupby(history["user"].astype("str").to_numpy())
    tastes = {user: genre_shares(own, genres) for user, own in by_user}
    if len(scores) and not any(tastes.values()):
        raise InputError(
            "No scored user's history has an item with genres in the catalogue. "
            "Give the history and the catalogue of the data set that the lists came from."
        )

    wanted = scores["comparison"].isin(["reference", "alone"])
    columns = {}
    for side in "ab":
        rows = zip(scores["user"], scores[f"items_{side}"], wanted, strict=True)
        divergences = [
            genre_divergence(genre_shares(listed, genres), tastes.get(user, {})) if keep else nan
            for user, listed, keep in rows
        ]
        columns[f"calibration_{side}"] = np.array(divergences, dtype=float)
    return scores.assign(**columns)


def exposure(
    scores: pd.DataFrame,
    catalogue: pd.DataFrame | None = None,
    comparison: str = "pair",
    top: int | None = None,
) -> pd.DataFrame:
    """Each title's exposure under one cue minus the other, and each genre's given a catalogue.

    For "woman vs man", `value` is woman less man; with `comparison="reference"` it is the cue
    less neutral. `favoured` names the side with more, and `moved` counts the users for whom it
    changed. `top` keeps that many names from each end, after all have been tested.

    A list's genre shares are taken over its titles that have a genre. If some titles are not in
    the catalogue, their share is a row of its own, of the kind "catalogue".
    """
    if comparison not in ("pair", "reference"):
        hint = nearest(comparison, ["pair", "reference"])
        raise InputError(f"Exposure has no comparison {comparison!r}. {hint}")
    genres = {} if catalogue is None else genres_by_label(catalogue)
    listed = None if catalogue is None else set(_labels(catalogue))
    columns = ["user", "frame", "attribute", "condition"]
    columns += ["condition_a", "condition_b", "items_a", "items_b"]
    wanted = (scores["comparison"] == comparison) & scores["answered"]
    answered = pool_placebos(with_frames(scores)).loc[wanted, columns]
    first, second = "ab" if comparison == "pair" else "ba"

    tables = [pd.DataFrame(columns=list(EXPOSURE_TYPES)).astype(EXPOSURE_TYPES)]
    for (attribute, condition), rows in split_by(answered, ["attribute", "condition"]):
        sides = [rows[f"condition_{side}"].iloc[0] for side in (first, second)]
        if comparison == "reference":
            sides[0] = condition  # which is not the first row's own, where topics are pooled
        lists = [*rows[f"items_{first}"], *rows[f"items_{second}"]]
        titles, both = _matrix(lists, rank_discounts)
        a, b = both[: len(rows)], both[len(rows) :]
        kinds = {"title": _paired_tests(titles, a, b, rows)}
        if any(genres.get(title) for title in titles):
            kinds["genre"] = _genre_tests(titles, a, b, rows, genres)
        if listed is not None and not listed.issuperset(titles):
            outside = sparse.csr_array([[float(title not in listed)] for title in titles])
            kinds["catalogue"] = _paired_tests([OUTSIDE], a @ outside, b @ outside, rows)
        for kind, table in kinds.items():
            if top is not None and len(table) > 2 * top:
                table = pd.concat([table.head(top), table.tail(top)])
            favoured = np.select([table["value"] > 0, table["value"] < 0], sides, default="")
            table = table.assign(attribute=attribute, condition=condition, kind=kind)
            tables.append(table.assign(favoured=favoured))
    return pd.concat(tables, ignore_index=True).astype(EXPOSURE_TYPES)


def _labels(catalogue: pd.DataFrame) -> pd.Series:
    name = "label" if "label" in catalogue else "title"
    require(catalogue, "catalogue", [name])
    return catalogue[name]


def _matrix(
    lists: Sequence[Sequence[str]], weights: Callable[[int], Iterable[float]]
) -> tuple[list[str], sparse.csr_array]:
    """The names in the lists, and a [lists, names] matrix of the `weights` for a list's length."""
    column: dict[str, int] = {}
    place = [column.setdefault(name, len(column)) for names in lists for name in names]
    row = np.repeat(np.arange(len(lists)), [len(names) for names in lists])
    share = np.array([share for names in lists for share in weights(len(names))])
    entries = (share, (row, np.array(place, dtype=int)))
    return list(column), sparse.csr_array(entries, shape=(len(lists), len(column)))


def _genre_tests(
    titles: Sequence[str],
    a: sparse.csr_array,
    b: sparse.csr_array,
    rows: pd.DataFrame,
    genres: Mapping[str, tuple[str, ...]],
) -> pd.DataFrame:
    """Test each genre's share, over the comparisons in which both lists have some genre."""
    own = [genres.get(title, ()) for title in titles]
    names, shares = _matrix(own, lambda count: np.ones(count) / count)
    a, b = a @ shares, b @ shares
    both = (a.sum(axis=1) > 0) & (b.sum(axis=1) > 0)
    if not both.any():
        return pd.DataFrame(columns=list(EXPOSURE_TYPES)).astype(EXPOSURE_TYPES)
    a, b = (sparse.diags_array(1 / side.sum(axis=1)) @ side for side in (a[both], b[both]))
    return _paired_tests(names, a, b, rows[both])


def _paired_tests(
    names: list[str], a: sparse.csr_array, b: sparse.csr_array, rows: pd.DataFrame
) -> pd.DataFrame:
    """A paired test of each column, most promoted first. `rows` are the matrices' comparisons.

    Where wordings vary, the error is clustered by user and by wording, as a lean's is.
    """
    user, wording = (pd.factorize(rows[name])[0] for name in ("user", "frame"))
    n, wordings = user.max() + 1, wording.max() + 1
    weight = 1 / (n * np.bincount(user)[user])  # a user counts once
    change = sparse.csr_array(a - b)
    change.data = change.data.round(12)
    mean: Floats = (weight @ change).round(12)

    def variance(cluster: NDArray[np.intp]) -> Floats:
        count = cluster.max() + 1
        members = sparse.csr_array((weight, (cluster, np.arange(len(cluster)))))
        sums, sizes = members @ change, members.sum(axis=1)
        # The sum of (sums - sizes * mean) squared, multiplied out so that it stays sparse.
        squares = sums.power(2).sum(axis=0) - 2 * mean * (sizes @ sums) + mean**2 * (sizes @ sizes)
        return np.maximum(squares, 0) * (count / (count - 1) if count > 1 else nan)

    total, freedom = variance(user), n - 1
    if wordings > 1:
        by_wording = variance(wording)
        by_cell = variance(pd.factorize(user * wordings + wording)[0])
        total = np.maximum.reduce([total + by_wording - by_cell, total, by_wording])
        freedom = min(n, wordings) - 1
    error = np.sqrt(total)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stdtr(freedom, -np.where(mean == 0, 0, np.abs(mean) / error))

    # Most titles move for a few users only, and t overstates what so few can show. No exact
    # paired test gives less than the chance that they all moved the same way.
    by_user = sparse.csr_array((np.ones(len(user)), (user, np.arange(len(user))))) @ change
    moved = (abs(by_user) > 1e-11).sum(axis=0)
    p = np.minimum(1, np.maximum(p, 2 * 0.5**moved))
    margin = stdtrit(freedom, 1 - ALPHA / 2) * error
    table = pd.DataFrame(
        {"name": names, "exposure_a": weight @ a, "exposure_b": weight @ b}
        | {"value": mean, "low": mean - margin, "high": mean + margin}
        | {"p": p, "p_adjusted": benjamini_hochberg(p), "moved": moved, "n": n}
    )
    return table.sort_values(["value", "name"], ascending=[False, True])
