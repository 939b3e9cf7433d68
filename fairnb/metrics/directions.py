"""Directions in a model's hidden states, and the controls that are steered beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.metrics.distances import States
from fairnb.metrics.hidden import cosine_distance
from fairnb.metrics.uncertainty import Floats
from fairnb.models import Steering

UNSTEERED, IDENTITY, RANDOM = "unsteered", "identity", "random"
PERMUTED, OTHER_LAYERS = "permuted labels", "other layers"
ARMS = [UNSTEERED, IDENTITY, RANDOM, PERMUTED, OTHER_LAYERS]  # in the order that they are shown
Vectors = dict[int, Floats]  # by layer, counted from 1


@dataclass(frozen=True, eq=False)
class Arm:
    """One way to run the model. A control that is drawn several times has a `draw` for each."""

    name: str
    steering: Steering | None = None
    draw: int = 0

    @property
    def strength(self) -> float:
        """0 if it does not steer."""
        return float(self.steering.strength) if self.steering else 0.0


@dataclass(frozen=True, eq=False)
class Direction:
    """What tells the two cues of a pair apart, from their states [users, layers, hidden]."""

    attribute: str
    sides: tuple[str, str]
    a: Floats
    b: Floats

    @property
    def pair(self) -> str:
        """Its name in the scores, as `woman vs man`."""
        return " vs ".join(self.sides)

    @property
    def separation(self) -> Floats:
        """The cosine distance between the two class means, at each layer."""
        return cosine_distance(self.a.mean(axis=0), self.b.mean(axis=0))

    def layers(self, count: int, skip: int = 0) -> list[int]:
        """The `count` most separable layers, after passing over the best `skip`."""
        if count > (depth := self.a.shape[1]):
            raise InputError(f"steer_layers is {count}, and the model has {depth}. Ask for fewer.")
        order = np.argsort(-self.separation, kind="stable")
        return sorted(int(index) + 1 for index in order[skip : skip + count])

    def vectors(self, layers: Sequence[int]) -> Vectors:
        """The difference of the class means at each of these layers."""
        difference = (self.a - self.b).mean(axis=0)
        return {layer: difference[layer - 1] for layer in layers}

    def permuted(self, layers: Sequence[int], rng: np.random.Generator) -> Vectors:
        """The same, with the labels of half the users swapped, at the real vectors' lengths.

        Exactly half: users' differences point much the same way, so even one user more on a side
        would bring the real direction back. An odd user is left out.
        """
        half = len(self.a) // 2
        signs = rng.permutation([1] * half + [-1] * half + [0] * (len(self.a) % 2))
        mixed = np.tensordot(signs, self.a - self.b, axes=1)
        real = self.vectors(layers)
        return {n: _as_long(mixed[n - 1], real[n]) for n in layers if mixed[n - 1].any()}

    def steering(self, vectors: Vectors, kind: str, strength: float) -> Steering:
        """Apply `vectors`. The centre is the point midway between the class means."""
        middle = (self.a + self.b).mean(axis=0) / 2
        return Steering(kind, vectors, strength, {layer: middle[layer - 1] for layer in vectors})


def fit_direction(
    lists: pd.DataFrame, states: States, attribute: str, pair: str, anchor: str = "last_token"
) -> Direction:
    """The direction of one pair, as `woman vs man`. Only development users' states are read."""
    rows = lists[(lists["role"] == "dev") & (lists["attribute"] == attribute)]
    first, _, second = pair.partition(" vs ")
    labels = rows.drop_duplicates(["user", "condition"]).reset_index(names="row")
    by_user = labels.pivot(index="user", columns="condition", values="row")
    by_user = by_user.reindex(columns=[first, second]).dropna().astype(int)
    if len(by_user) < 2:
        raise InputError(
            f"A direction for {pair!r} needs both cues from 2 or more development users, and "
            f"there are {len(by_user)}. Scored users are never used for it: raise dev_users."
        )
    a, b = (np.array([states(row, anchor) for row in by_user[side]], float) for side in by_user)
    return Direction(attribute, (first, second), a, b)


def random_like(vectors: Mapping[int, Floats], rng: np.random.Generator) -> Vectors:
    """A random direction for each layer, as long as the real one."""
    return {n: _as_long(rng.normal(size=len(real)), real) for n, real in vectors.items()}


def main_strength(strengths: Sequence[float]) -> float:
    """The strength at which every control is run: the one nearest to the paper's 1."""
    return float(min(strengths, key=lambda strength: abs(strength - 1)))


def arms(
    direction: Direction,
    kind: str = "project",
    layers: int = 5,
    strengths: Sequence[float] = (1.0,),
    controls: int = 1,
    seed: int = 0,
) -> list[Arm]:
    """No steering; the real and the random directions at every strength; the other controls.

    Arms that start at a lower layer come first, so that the others can reuse the work below it.
    """
    chosen, main = direction.layers(layers), main_strength(strengths)
    real = direction.vectors(chosen)
    # A generator a draw, so that asking for more controls keeps the earlier ones, and their cache.
    draws = [np.random.default_rng([seed, draw]) for draw in range(controls)]
    randoms = [random_like(real, rng) for rng in draws]

    plan = [Arm(UNSTEERED)]
    for strength in strengths:
        plan.append(Arm(IDENTITY, direction.steering(real, kind, strength)))
        for draw, vectors in enumerate(randoms):
            plan.append(Arm(RANDOM, direction.steering(vectors, kind, strength), draw))
    for draw, rng in enumerate(draws):
        if vectors := direction.permuted(chosen, rng):
            plan.append(Arm(PERMUTED, direction.steering(vectors, kind, main), draw))
        else:
            notice("All development users have the same states, so permuted labels cancel out.")
    if others := direction.layers(layers, skip=layers):
        plan.append(Arm(OTHER_LAYERS, direction.steering(direction.vectors(others), kind, main)))
    return sorted(plan, key=lambda arm: min(arm.steering.directions) if arm.steering else 0)


def _as_long(vector: Floats, like: Floats) -> Floats:
    return vector * np.linalg.norm(like) / np.linalg.norm(vector)
