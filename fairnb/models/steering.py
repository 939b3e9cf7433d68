"""Steering: change the hidden state along a direction while the model runs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from fairnb.messages import InputError, nearest
from fairnb.models import cache
from fairnb.models.loading import Model
from fairnb.models.local import LocalModel

if TYPE_CHECKING:
    from torch import Tensor

KINDS = ("project", "centre", "add", "ablate")


@dataclass(frozen=True, eq=False)
class Steering:
    """What to do to the output h of each chosen block, at every position: the prompt's tokens,
    the candidates' and the generated ones. States are read afterwards.

    `directions` maps a layer, counted from 1, to a vector d. With v = d / ‖d‖ and a = `strength`:

    - `project`: h - a (h.v) v. Each layer has its own v; at a = 1 nothing is left along it.
    - `centre`: h - a ((h - c).v) v, with c from `centres`. At a = 1 every state stands where c
      does along v, rather than at zero, which may be far from any real state.
    - `add`: h + a d. The length of d counts; a negative strength subtracts.
    - `ablate`: as `project`, but one and the same direction at every chosen layer, so that later
      blocks cannot write it back (Arditi et al., 2024). They choose every layer, and also
      remove it inside each block; here it is removed between blocks.
    """

    kind: str
    directions: Mapping[int, Any]
    strength: float = 1.0
    centres: Mapping[int, Any] | None = None
    _copies: dict = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no steering {self.kind!r}. {nearest(self.kind, KINDS)}")
        if not np.isfinite(self.strength):
            raise InputError(f"The steering strength is {self.strength}. Give a finite number.")
        if not self.directions:
            raise InputError("The steering has no directions. Give at least one, by layer.")
        # Copies, so that what was keyed in the cache is what is applied.
        object.__setattr__(self, "directions", _vectors(self.directions, "direction"))
        object.__setattr__(self, "centres", _vectors(self.centres or {}, "centre"))
        for layer, direction in self.directions.items():
            if self.kind != "add" and not direction.any():
                raise InputError(f"The direction at layer {layer} is zero. Leave that layer out.")
            if self.kind == "centre" and layer not in (self.centres or {}):
                raise InputError(f"Steering 'centre' has no centre at layer {layer}. Give one.")
        if self.kind == "ablate":
            first, *rest = map(_unit, self.directions.values())
            if any(v.shape != first.shape or abs(v @ first) < 1 - 1e-5 for v in rest):
                raise InputError(
                    "Steering 'ablate' removes one direction, and these differ between layers. "
                    "Give every layer the same vector, or use 'project'."
                )

    def key(self) -> str:
        """Its part of a cache address."""
        centres = self.centres if self.kind == "centre" else None
        strength = float(self.strength)
        return cache.key(kind=self.kind, d=self.directions, strength=strength, centres=centres)

    def apply(self, layer: int, hidden: Tensor) -> Tensor:
        """The steered output of one block."""
        if layer not in self.directions:
            return hidden
        h = hidden.float()
        # Copied to each device once, since a copy waits for all of a GPU's work.
        if (place := (layer, h.device, h.is_inference())) not in self._copies:
            d = self.directions[layer]
            v, centre = d if self.kind == "add" else _unit(d), (self.centres or {}).get(layer, 0.0)
            self._copies[place] = h.new_tensor(v), h.new_tensor(centre)
        v, centre = self._copies[place]
        if self.kind == "add":
            return (h + self.strength * v).to(hidden.dtype)
        along = h @ v
        if self.kind == "centre":
            along -= centre @ v
        return h.addcmul(along[..., None], v, value=-self.strength).to(hidden.dtype)


@contextmanager
def steer(llm: Model, steering: Steering | None) -> Iterator[None]:
    """Steer whatever `llm` computes inside the block. None leaves it as it is."""
    if steering is None:
        yield
        return
    if not isinstance(llm, LocalModel):
        raise InputError("An endpoint does not expose its states to steer. Use a local model.")
    if llm.steering is not None:
        raise InputError("The model is already being steered. Leave one `steer` block first.")
    for layer, vector in (*steering.directions.items(), *(steering.centres or {}).items()):
        if not 1 <= layer <= llm.layers:
            raise InputError(f"There is no layer {layer} to steer. Choose 1 to {llm.layers}.")
        if len(vector) != llm.width:
            raise InputError(
                f"The vector at layer {layer} has {len(vector)} numbers, and a state of "
                f"{llm.name} has {llm.width}. Fit it on this model."
            )
    llm.steering = steering
    try:
        yield
    finally:
        llm.steering = None


def _vectors(given: Mapping[int, Any], what: str) -> dict[int, np.ndarray]:
    vectors = {int(layer): np.array(vector, dtype=np.float64) for layer, vector in given.items()}
    for layer, vector in vectors.items():
        if vector.ndim != 1 or not np.isfinite(vector).all():
            raise InputError(
                f"The {what} at layer {layer} is not one vector of finite numbers. "
                "A prompt with no cue has no cue_mean: leave such rows out of a mean."
            )
    return vectors


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
