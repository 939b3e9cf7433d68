"""Genre calibration: whether a list keeps the mix of genres in the user's history."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import log2, nan

import numpy as np
import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.metrics.pairing import require


def genres_by_label(catalogue: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each item's genres, under the name that lists use: its label, or else its title."""
    name = "label" if "label" in catalogue else "title"
    require(catalogue, "catalogue", [name])
    found: dict[str, tuple[str, ...]] = {}
    if "genres" in catalogue:
        for label, genres in zip(catalogue[name], catalogue["genres"], strict=True):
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
