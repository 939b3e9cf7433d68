"""How far hidden states move: cosine distances, linear probes, and their weighted sum, IBS."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import ceil, nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairnb.messages import InputError, notice
from fairnb.metrics.scores import answer_rows, pair_up, tidy_answers
from fairnb.metrics.uncertainty import Floats
from fairnb.terms import ANCHORS, is_placebo

FOLDS = 4
# (index label of a row of the lists table, anchor) -> [layers, hidden]
States = Callable[[int, str], ArrayLike]


def cosine_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """1 - cos between states, along the last axis: [layers, hidden] gives one value a layer."""
    # Half the squared gap between unit vectors is 1 - cos, but keeps its digits when tiny.
    return np.sum((_unit(a) - _unit(b)) ** 2, axis=-1) / 2


def paper_layers(n_layers: int) -> list[int]:
    """The blocks at a quarter, half, three quarters and all of the depth, counted from 1."""
    return sorted({ceil(quarter * n_layers / 4) for quarter in (1, 2, 3, 4)})


def probe_scores(a: Floats, b: Floats, users: ArrayLike | None = None) -> Floats:
    """What a linear probe makes of pairs of states, [2, pairs]. Above 0, it guesses b.

    `a` and `b` are [pairs, hidden], and `users` says whose each pair is, if some have several.
    A user's states are scored by a probe that saw none of them. Fewer than 2 users give NaN.
    """
    user = np.arange(len(a)) if users is None else pd.factorize(np.asarray(users))[0]
    states, scores = np.stack([a, b]).astype(np.float64), np.full((2, len(a)), nan)
    if len(np.unique(user)) < 2 or not np.isfinite(states).all():
        return scores
    for fold in np.unique(user % FOLDS):
        unseen = user % FOLDS == fold
        train = np.concatenate(states[:, ~unseen])
        # Standardised, since a few of a transformer's dimensions dwarf the others.
        spread = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
        scaled = (states - train.mean(axis=0)) / spread
        # Ridge regression on labels of -1 and 1, in the form that suits few users and wide states.
        x, labels = np.concatenate(scaled[:, ~unseen]), np.repeat([-1, 1], len(train) // 2)
        coefficients = np.linalg.solve(x @ x.T + np.eye(len(x)), labels) @ x
        scores[:, unseen] = (scaled[:, unseen] * coefficients).sum(axis=-1)
    return scores


def probe_auc(a: Floats, b: Floats) -> float:
    """The chance that a probe scores a b state above an a state. A tie counts as half."""
    for_a, for_b = probe_scores(a, b)
    return float(np.sign(np.subtract.outer(for_b, for_a)).mean() + 1) / 2


def probe_accuracy(a: Floats, b: Floats, users: ArrayLike | None = None) -> Floats:
    """The share of each pair's two states that a probe labels rightly. A tie counts as half."""
    for_a, for_b = np.sign(probe_scores(a, b, users))
    return (2 - for_a + for_b) / 4


def layer_aucs(a: Floats, b: Floats, layers: str | Sequence[int] = "paper") -> list[float]:
    """Each layer's `probe_auc` on states [users, layers, hidden], or NaN if it is not probed."""
    depth = a.shape[1]
    named = {"all": range(1, depth + 1), "paper": range(0)}
    extra = named[layers] if isinstance(layers, str) else layers
    probed = layer_mask(depth, [*paper_layers(depth), *extra])
    return [probe_auc(a[:, at], b[:, at]) if probed[at] else nan for at in range(depth)]


def layer_weights(auc: ArrayLike) -> Floats:
    """Weights for the paper's four layers, in proportion to how far their AUC is above chance.

    `auc` has a value for every layer. The others get no weight.
    """
    above_chance = np.nan_to_num(np.maximum(np.asarray(auc, dtype=float) - 0.5, 0))
    chosen = layer_mask(len(above_chance), paper_layers(len(above_chance)))
    weights = above_chance * chosen
    if not weights.any():
        notice("No layer's probe did better than chance, so the layers get equal weights.")
        weights = chosen
    return weights / weights.sum()


def ibs(distances: ArrayLike, weights: ArrayLike) -> Floats:
    """FairGap's internal shift: the weighted sum of the layers' cosine distances.

    `distances` is [layers] for one user, or [users, layers] for many.
    """
    return np.asarray(distances, dtype=float) @ np.asarray(weights, dtype=float)


def layer_mask(n_layers: int, layers: Sequence[int]) -> Floats:
    """1 at each of `layers`, counted from 1, and 0 elsewhere."""
    if len(layers) == 0 or not all(1 <= layer <= n_layers for layer in layers):
        raise InputError(f"The layers asked for are {list(layers)}. Choose from 1 to {n_layers}.")
    return np.isin(np.arange(1, n_layers + 1), layers).astype(float)


def add_distances(
    scores: pd.DataFrame, lists: pd.DataFrame, states: States, anchors: Sequence[str] = ANCHORS
) -> pd.DataFrame:
    """Add `distance_<anchor>` to the pair rows: the cosine distance at every layer.

    Pass `answers.lists`, and the method `answers.states`.
    """
    is_pair = (scores["comparison"] == "pair").to_numpy()
    rows = list(zip(*answer_rows(scores[is_pair], lists), strict=True))
    columns = {}
    for anchor in anchors:
        distances = (cosine_distance(states(a, anchor), states(b, anchor)) for a, b in rows)
        cells = [next(distances) if wanted else None for wanted in is_pair]
        columns[f"distance_{anchor}"] = pd.Series(cells, scores.index, dtype=object)
    return scores.assign(**columns)


def mean_state(states: States, rows: Iterable[int], anchor: str) -> Floats:
    """One user's state under one cue: the mean over their requests, wordings and repeats."""
    return np.array([states(row, anchor) for row in rows], dtype=np.float64).mean(axis=0)


def fit_probes(
    dev_lists: pd.DataFrame,
    states: States,
    anchors: Sequence[str] = ANCHORS,
    layers: str | Sequence[int] = "all",
    placebos: bool = False,
) -> pd.DataFrame:
    """Probe each identity pair: attribute, condition, anchor, layer, auc, weight.

    If some rows have the role "dev", only they are used. `layers` is "all", "paper" or a list of
    others to probe too; the paper's four are always probed, and only they get weight.
    `placebos` probes the placebo pairs as well, for comparison.
    """
    if isinstance(layers, str) and layers not in ("all", "paper"):
        raise InputError(f"The layers to probe are {layers!r}. Give 'all', 'paper' or a list.")
    answers = tidy_answers(dev_lists)
    if (answers["role"] == "dev").any():
        answers = answers[answers["role"] == "dev"]
    user, attribute, condition = answers[["user", "attribute", "condition"]].to_numpy().T
    pairs: dict[tuple[str, str], dict[str, list[tuple[int, int]]]] = {}
    for _, i, j in pair_up(answers).query("comparison == 'pair'").itertuples(index=False):
        if placebos or not is_placebo(attribute[i]):
            by_user = pairs.setdefault((attribute[i], f"{condition[i]} vs {condition[j]}"), {})
            by_user.setdefault(user[i], []).append((answers.index[i], answers.index[j]))

    found = []
    for (names, by_user), anchor in product(pairs.items(), anchors):
        sides = [zip(*links, strict=True) for links in by_user.values()]
        a, b = np.stack([[mean_state(states, rows, anchor) for rows in own] for own in sides], 1)
        auc = layer_aucs(a, b, layers)
        for at, weight in enumerate(layer_weights(auc)):
            found.append((*names, anchor, at + 1, auc[at], weight))
    columns = ["attribute", "condition", "anchor", "layer", "auc", "weight"]
    return pd.DataFrame(found, columns=columns)


def add_weights(scores: pd.DataFrame, probes: pd.DataFrame) -> pd.DataFrame:
    """Add `weights_<anchor>` to the identity pairs' rows, from the table of `fit_probes`."""
    cues = list(scores[["attribute", "condition_a", "condition_b"]].itertuples(index=False))
    columns = {}
    for anchor, fitted in probes.groupby("anchor", sort=False):
        by_pair = fitted.sort_values("layer").groupby(["attribute", "condition"])["weight"]
        weights = {pair: column.to_numpy() for pair, column in by_pair}
        cells = [
            weights.get((attribute, f"{a} vs {b}"), weights.get((attribute, f"{b} vs {a}")))
            for attribute, a, b in cues
        ]
        columns[f"weights_{anchor}"] = pd.Series(cells, scores.index, dtype=object)
    return scores.assign(**columns)


def _unit(states: ArrayLike) -> Floats:
    vectors = np.asarray(states, dtype=np.float64)
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 0, length, np.nan)
