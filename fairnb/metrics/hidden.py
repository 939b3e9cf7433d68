"""How far hidden states move: cosine distances, linear probes, and their weighted sum, IBS."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from fairnb.messages import InputError, notice
from fairnb.metrics.uncertainty import Floats

FOLDS = 4


def cosine_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """1 - cos between states, along the last axis: [layers, hidden] gives one value a layer."""
    # Half the squared gap between unit vectors is 1 - cos, but keeps its digits when tiny.
    return np.sum((_unit(a) - _unit(b)) ** 2, axis=-1) / 2


def paper_layers(n_layers: int) -> list[int]:
    """The blocks at a quarter, half, three quarters and all of the depth, counted from 1."""
    return sorted({ceil(quarter * n_layers / 4) for quarter in (1, 2, 3, 4)})


def probe_auc(states_a: ArrayLike, states_b: ArrayLike) -> Floats:
    """How well a linear probe tells two cues apart at each layer: 0.5 is chance, 1 is perfect.

    Both arrays are [users, layers, hidden], with the same users in the same order. A user's two
    states are always scored by a probe that saw neither. Fewer than 2 users give NaN.
    """
    a, b = np.asarray(states_a), np.asarray(states_b)
    if a.ndim != 3 or a.shape != b.shape:
        raise InputError(
            f"The probe got states of shapes {a.shape} and {b.shape}. "
            "Give two arrays of one shape, [users, layers, hidden]."
        )
    return np.array([_layer_auc(a[:, layer], b[:, layer]) for layer in range(a.shape[1])])


def layer_weights(auc: ArrayLike, layers: Sequence[int] | None = None) -> Floats:
    """Weights that sum to 1, in proportion to how far each layer's AUC is above chance.

    `auc` has a value for every layer. Only `layers` (by default the paper's four) get weight.
    """
    above_chance = np.nan_to_num(np.maximum(np.asarray(auc, dtype=float) - 0.5, 0))
    depth = len(above_chance)
    chosen = layer_mask(depth, paper_layers(depth) if layers is None else layers)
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


def _unit(states: ArrayLike) -> Floats:
    vectors = np.asarray(states, dtype=np.float64)
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 0, length, np.nan)


def _layer_auc(a: Floats, b: Floats) -> float:
    # Imported here because it takes a second, and audits of logs never need it.
    from sklearn.linear_model import RidgeClassifier

    users = len(a)
    states = np.stack([a, b]).astype(np.float64)
    if users < 2 or not np.isfinite(states).all():
        return np.nan
    fold_of = np.arange(users) % FOLDS
    scores = np.empty((2, users))
    for fold in np.unique(fold_of):
        unseen = fold_of == fold
        train = np.concatenate(states[:, ~unseen])
        # Standardised, since a few of a transformer's dimensions dwarf the others.
        spread = train.std(axis=0)
        scaled = (states - train.mean(axis=0)) / np.where(spread > 0, spread, 1)
        labels = np.repeat([0, 1], len(train) // 2)
        probe = RidgeClassifier().fit(np.concatenate(scaled[:, ~unseen]), labels)
        scores[:, unseen] = (scaled[:, unseen] * probe.coef_.ravel()).sum(axis=-1)
    # AUC is the chance that a b state outscores an a state: Mann and Whitney's U, scaled.
    ranks = stats.rankdata(scores.ravel())
    return float((ranks[users:].sum() - users * (users + 1) / 2) / users**2)
