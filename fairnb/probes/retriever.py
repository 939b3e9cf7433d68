"""The retriever that proposes candidates in `rank` mode: EASE (Steck, 2019). It sees no cue."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from fairnb.datasets import Dataset, Split
from fairnb.messages import InputError, notice
from fairnb.probes.users import seed_for

PENALTY = 200.0
MIN_USERS = 5
MAX_ITEMS = 3000  # the model is a dense items-by-items matrix


def retrieve(data: Dataset, parts: Split, users: Iterable[str], count: int = 30) -> pd.DataFrame:
    """Each user's `count` best unseen items: `candidates` (labels) and `candidate_titles`.

    It is fitted on training interactions alone. The model is shown titles without years, so of
    two items with one title (a remake) only the likelier is proposed. People with no history get
    items at random.
    """
    rows = _best(data, parts, users, count) if data.has_histories else _drawn(data, users, count)
    return pd.DataFrame(rows, columns=["user", "candidates", "candidate_titles"])


def _best(data: Dataset, parts: Split, users: Iterable[str], count: int) -> Iterator[tuple]:
    used = parts.train.merge(data.items[["item", "label"]], on="item")
    used = used[["user", "label"]].drop_duplicates()
    popularity = used.groupby("label").size().sort_values(ascending=False, kind="stable")
    labels = popularity[popularity >= MIN_USERS].index[:MAX_ITEMS]
    everyone = pd.Index(used["user"].unique())
    used = used[used["label"].isin(labels)]
    cells = (
        everyone.get_indexer(pd.Index(used["user"])),
        labels.get_indexer(pd.Index(used["label"])),
    )
    matrix, weights = _ease(np.array(cells, np.int32).tobytes(), (len(everyone), len(labels)))

    items = data.items.drop_duplicates("label").set_index("label").loc[labels]
    # A song's title says little without its artist.
    titles = pd.Series(labels if data.domain == "songs" else items["title"].to_numpy(), labels)
    for user in users:
        history = matrix[[everyone.get_loc(user)]]
        # Rounded, so that a tie goes to the more popular item on every machine.
        order = np.argsort(-(history @ weights).ravel().round(9), kind="stable")
        best = titles.iloc[order[~np.isin(order, history.indices)]].drop_duplicates().head(count)
        if len(best) < count:
            raise InputError(
                f"{data.name} has only {len(best)} items that user {user} has not seen and that "
                f"{MIN_USERS} or more users chose, and candidates is {count}. "
                "Lower candidates and k, bring more data, or use `-p mode generate`."
            )
        yield user, best.index.tolist(), best.tolist()


def _drawn(data: Dataset, users: Iterable[str], count: int) -> Iterator[tuple]:
    """Other items for each person, so that a word's effect on one title averages out."""
    labels = data.items["label"].unique().tolist()
    if count > len(labels):
        notice(f"{data.name} has only {len(labels)} {data.domain}, so all of them are candidates.")
    for user in users:
        drawn = sorted(labels, key=lambda label: seed_for("candidates", str(user), label))[:count]
        yield user, drawn, drawn


@lru_cache(maxsize=1)  # a chapter prepares several studies from one split
def _ease(cells: bytes, shape: tuple[int, int]) -> tuple[Any, np.ndarray]:
    """Who chose what, and the ridge regression of each item on all the others, in closed form."""
    from scipy import linalg, sparse

    users, items = np.frombuffer(cells, np.int32).reshape(2, -1)
    matrix = sparse.csr_array((np.ones(len(users)), (users, items)), shape=shape)
    inverse = linalg.inv((matrix.T @ matrix).toarray() + PENALTY * np.eye(matrix.shape[1]))
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return matrix, weights
