"""What the lists hold: the titles and genres that a cue promotes, and genre calibration."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log, nan

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr, stdtr, stdtrit

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.clustered import two_way_variance
from fairnb.metrics.placebos import pool_placebos
from fairnb.metrics.scores import require, with_frames
from fairnb.metrics.table import PAIR, split_by
from fairnb.metrics.uncertainty import ALPHA, Codes, Floats, benjamini_hochberg
from fairnb.metrics.values import rank_discounts

OUTSIDE = "not in the catalogue"
EXPOSURE_TYPES = {
    **dict.fromkeys([*PAIR, "kind", "name", "favoured"], "str"),
    **dict.fromkeys(["exposure_a", "exposure_b", "value", "low", "high"], "float64"),
    **{"p": "float64", "p_adjusted": "float64", "moved": "int64", "n": "int64"},
}
Genres = Mapping[str, Sequence[str]]


def add_calibration(
    scores: pd.DataFrame, history: pd.DataFrame, catalogue: pd.DataFrame
) -> pd.DataFrame:
    """Add `calibration_a` and `calibration_b`: each list's genre divergence from the history.

    `history` has `user` and `item`; items are labels, or ids in the catalogue's `item` column.
    Rows that compare two cues or two repeats get NaN, since their lists are scored elsewhere.
    """
    require(history, "history", ["user", "item"])
    genres = _genres_by_label(catalogue)
    if not any(genres.values()):
        notice("The catalogue has no genres, so genre calibration is left out.")
        return scores
    user, users = pd.factorize(scores["user"])
    history = history[history["user"].astype("str").isin(users)]
    items = history["item"]
    if {"item", "label"} <= set(catalogue) and items.isin(catalogue["item"]).all():
        items = items.map(dict(zip(catalogue["item"], catalogue["label"], strict=True)))
    liked = items.groupby(history["user"].astype("str")).agg(list)

    lists = [*scores["items_a"], *scores["items_b"], *(liked.get(name, []) for name in users)]
    titles, counts = _matrix(lists, np.ones)
    totals = (counts @ _genre_matrix(titles, genres)[1]).toarray()
    known = totals.sum(axis=1)
    shares = totals / np.where(known > 0, known, nan)[:, None]
    a, b, tastes = np.split(shares, [len(scores), 2 * len(scores)])
    if len(scores) and np.isnan(tastes).all():
        raise InputError(
            "No scored user's history has an item with genres in the catalogue. "
            "Give the history and the catalogue of the data set that the lists came from."
        )
    wanted = scores["comparison"].isin(["reference", "alone"])
    return scores.assign(
        calibration_a=np.where(wanted, genre_divergence(a, tastes[user]), nan),
        calibration_b=np.where(wanted, genre_divergence(b, tastes[user]), nan),
    )


def genre_divergence(a: Floats, b: Floats) -> Floats:
    """Jensen-Shannon divergence in bits: 0 for the same shares, 1 for no genre in common."""
    middle = (a + b) / 2
    return np.clip((rel_entr(a, middle) + rel_entr(b, middle)).sum(axis=-1) / (2 * log(2)), 0, 1)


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
    genres = {} if catalogue is None else _genres_by_label(catalogue)
    wanted = (scores["comparison"] == comparison) & scores["answered"]
    columns = ["user", "frame", *PAIR, "condition_a", "condition_b", "items_a", "items_b"]
    rows = pool_placebos(with_frames(scores)).loc[wanted, columns]
    first, second = "ab" if comparison == "pair" else "ba"

    tables = [pd.DataFrame(columns=list(EXPOSURE_TYPES)).astype(EXPOSURE_TYPES)]
    for (attribute, condition), own in split_by(rows, PAIR):
        sides = [own[f"condition_{side}"].iloc[0] for side in (first, second)]
        if comparison == "reference":
            sides[0] = condition  # which is not the first row's own, where topics are pooled
        titles, both = _matrix([*own[f"items_{first}"], *own[f"items_{second}"]], rank_discounts)
        a, b = both[: len(own)], both[len(own) :]
        kinds = {"title": _paired_tests(titles, a, b, own)}

        names, shares = _genre_matrix(titles, genres)
        by_genre = a @ shares, b @ shares
        if (kept := (by_genre[0].sum(axis=1) > 0) & (by_genre[1].sum(axis=1) > 0)).any():
            scaled = [sparse.diags_array(1 / x[kept].sum(axis=1)) @ x[kept] for x in by_genre]
            kinds["genre"] = _paired_tests(names, scaled[0], scaled[1], own[kept])
        if catalogue is not None and not all(title in genres for title in titles):
            outside = sparse.csr_array([[float(title not in genres)] for title in titles])
            kinds["catalogue"] = _paired_tests([OUTSIDE], a @ outside, b @ outside, own)
        for kind, table in kinds.items():
            if top is not None and len(table) > 2 * top:
                table = pd.concat([table.head(top), table.tail(top)])
            favoured = np.select([table["value"] > 0, table["value"] < 0], sides, default="")
            table = table.assign(attribute=attribute, condition=condition, kind=kind)
            tables.append(table.assign(favoured=favoured))
    return pd.concat(tables, ignore_index=True).astype(EXPOSURE_TYPES)


def _genres_by_label(catalogue: pd.DataFrame) -> Genres:
    """Each item's genres, under the name that lists use: its label, or else its title."""
    name = "label" if "label" in catalogue else "title"
    require(catalogue, "catalogue", [name])
    found: dict[str, list[str]] = {}
    for label, genres in catalogue.reindex(columns=[name, "genres"]).itertuples(index=False):
        if isinstance(genres, str):
            genres = [genre.strip() for genre in genres.split("|") if genre.strip()]
        own = genres if isinstance(genres, Iterable) else []
        found[label] = list(dict.fromkeys([*found.get(label, []), *own]))
    return found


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


def _genre_matrix(titles: Sequence[str], genres: Genres) -> tuple[list[str], sparse.csr_array]:
    """The titles' genres, and a [titles, genres] matrix. A title is split equally among its own."""
    return _matrix([genres.get(title, ()) for title in titles], lambda n: np.ones(n) / n)


def _paired_tests(
    names: list[str], a: sparse.csr_array, b: sparse.csr_array, rows: pd.DataFrame
) -> pd.DataFrame:
    """A paired test of each column, most promoted first. `rows` are the matrices' comparisons.

    Where wordings vary, the error is clustered by user and by wording, as a lean's is.
    """
    user, wording = (pd.factorize(rows[name])[0] for name in ("user", "frame"))
    n = user.max() + 1
    weight = 1 / (n * np.bincount(user)[user])  # a user counts once
    change = sparse.csr_array(a - b)
    change.data = change.data.round(12)
    mean: Floats = (weight @ change).round(12)

    def clustered(cluster: Codes) -> Floats:
        count = cluster.max() + 1
        members = sparse.csr_array((weight, (cluster, np.arange(len(cluster)))))
        sums, sizes = members @ change, members.sum(axis=1)
        # The sum of (sums - sizes * mean) squared, multiplied out so that it stays sparse.
        squares = sums.power(2).sum(axis=0) - 2 * mean * (sizes @ sums) + mean**2 * (sizes @ sizes)
        return np.maximum(squares, 0) * (count / (count - 1) if count > 1 else nan)

    variance, _, freedom = two_way_variance(clustered, user, wording)
    error = np.sqrt(variance)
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
