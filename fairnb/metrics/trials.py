"""Audit the audit: repeat it on the simulated recommender, with fresh users and sentences.

The lists stay as arrays, since a thousand audits of a thousand users would take hours as tables.
The estimators are those that `findings` calls.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from fairnb.metrics.clustered import beyond_placebos, lean_interval
from fairnb.metrics.gaps import group_gaps
from fairnb.metrics.hidden import cosine_distance
from fairnb.metrics.placebos import size_ratio
from fairnb.metrics.plane import roa_interval
from fairnb.metrics.uncertainty import ALPHA, CLEAR, Estimate, Floats, bounded_mean, minus_placebos
from fairnb.metrics.values import rank_discounts
from fairnb.models import simulation
from fairnb.models.simulation import ROMANCE, Design, K, Truth

PERSISTENCE = 0.9
SPREAD = float(ROMANCE.std() * np.linalg.norm(rank_discounts(K)))  # of a random list's share
Named = Iterator[tuple[str, Estimate]]


def simulate_audits(
    users: int | Mapping[str, int],
    truth: Truth,
    audits: int,
    wordings: int = 8,
    topics: int = 24,
    placebos: int = 3,
    seed: int = 0,
    resampled: bool = False,
) -> pd.DataFrame:
    """One row an `audit` and `measure`: its estimate, and whether it was `flagged` as a finding.

    The arguments are those of `models.simulate`, but that no answer is refused. The measures are
    `lean` (along romance) and, with placebos, `lean_beyond_placebos`, `obs`, `obs_ratio` and
    `ibs_ratio`. Where every user has every topic, `obs_minus_placebo` and `ibs_minus_placebo` are
    flagged if the identity is significantly above each: the rule that the book does not use.
    `resampled` adds `roa` and `snsr`, which are slow. Groups of different people give `snsr` alone.
    """
    sizes = list(users.values()) if isinstance(users, Mapping) else [users]
    design = simulation.make_design(sum(sizes), wordings, topics, placebos)
    rng = np.random.default_rng(seed)
    rows = []
    for audit in range(audits):
        for measure, found in _one_audit(design, truth, sizes, resampled, rng):
            flagged = found.verdict in CLEAR
            if measure.endswith("_minus_placebo"):
                flagged = found.p < ALPHA and found.value > 0
            rows.append((audit, measure, found.value, found.low, found.high, found.p, flagged))
    return pd.DataFrame(rows, columns=["audit", "measure", "value", "low", "high", "p", "flagged"])


def _one_audit(
    design: Design, truth: Truth, sizes: list[int], resampled: bool, rng: np.random.Generator
) -> Named:
    strength = simulation.draw_strengths(design, truth, rng)
    own_taste, taste = simulation.draw_tastes(design, truth, strength, rng)
    best = np.argsort(-taste)[..., :K]  # [pairs, 2, K]
    by_topic = [np.flatnonzero(design.topic == topic) for topic in range(design.topic.max() + 1)]
    if resampled or len(sizes) > 1:
        yield "snsr", _snsr(np.argsort(-own_taste)[:, :K], best[by_topic[0]], sizes)
    if len(sizes) > 1:
        return

    shares = ROMANCE[best] @ rank_discounts(K)
    gaps = (shares[:, 0] - shares[:, 1]).round(12)
    lean, *others = (lean_interval(gaps[at], None, design.wording[at], SPREAD) for at in by_topic)
    yield "lean", lean
    if not others:
        return
    yield "lean_beyond_placebos", beyond_placebos(lean, others)

    _, state = simulation.draw_states(design, truth, strength, rng)
    obs, ibs = _obs(best), cosine_distance(state[:, 0], state[:, 1]).mean(axis=-1)
    own, wordings = by_topic[0], design.wording[by_topic[0]]
    yield "obs", bounded_mean(obs[own])
    for measure, shifts in (("obs", obs), ("ibs", ibs)):
        yield from _sizes(measure, wordings, [shifts[at] for at in by_topic])
    if resampled:
        yield "roa", roa_interval(obs[own], ibs[own], wordings)


def _sizes(measure: str, wordings: np.ndarray, by_topic: list[Floats]) -> Named:
    identity, *placebos = by_topic
    parts = np.bincount(wordings, identity) / np.bincount(wordings) if wordings.any() else identity
    means, users = [topic.mean() for topic in placebos], [len(topic) for topic in placebos]
    yield f"{measure}_ratio", size_ratio(identity.mean(), parts, means, users)
    if set(users) == {len(identity)}:
        yield f"{measure}_minus_placebo", minus_placebos(identity, np.transpose(placebos))


def _snsr(neutral: np.ndarray, cued: np.ndarray, sizes: list[int]) -> Estimate:
    """Of Jaccard with the neutral list. With two `sizes`, each user has only their own cue."""
    shared = (cued[..., None] == neutral[:, None, None, :]).sum(axis=(2, 3))
    user, side = np.indices(shared.shape)
    asked = np.ones(shared.shape, bool) if len(sizes) == 1 else side == (user >= sizes[0])
    jaccard = pd.DataFrame({"jaccard": (shared / (2 * K - shared))[asked]})
    return group_gaps(jaccard, user[asked], side[asked])["jaccard"].snsr


def _obs(best: np.ndarray) -> Floats:
    """1 - RBO of each pair of lists [pairs, 2, K].

    An item of both lists is in their overlap from the lower of its two places on.
    """
    depths = np.arange(1, K + 1)
    at_depth = (1 - PERSISTENCE) * PERSISTENCE ** (depths - 1) / depths
    from_depth = np.cumsum(at_depth[::-1])[::-1] + PERSISTENCE**K / K
    weights = from_depth[np.maximum.outer(depths, depths) - 1]
    same = best[:, 0, :, None] == best[:, 1, None, :]
    return (1 - same.reshape(len(best), -1) @ weights.ravel()).round(12)
