"""The refusal direction: fitted on development requests, and tuned on validation requests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairnb.messages import InputError
from fairnb.metrics.directions import Arm, random_like
from fairnb.metrics.distances import States
from fairnb.metrics.uncertainty import Floats
from fairnb.models import Steering

SUBTRACT, ABLATE, ADD = "subtract", "ablate", "add"
FEWEST = 5  # development replies of each kind, below which a mean is mostly noise
TOLERANCE = 0.05  # a weaker strength is preferred if it fails at most this much more often


def control_of(action: str) -> str:
    """The name of the arm that does the same with a random direction."""
    return f"{action} random"


@dataclass(frozen=True, eq=False)
class RefusalDirection:
    """The mean state of refused less answered prompts, [layers, hidden]."""

    vectors: Floats

    def arms(
        self, action: str, layer: int, strength: float, controls: int = 1, seed: int = 0
    ) -> Iterator[Arm]:
        """One layer's direction, then random ones of its length, each applied in the same way."""
        real = {layer: self.vectors[layer - 1]}
        yield Arm(action, self._steering(action, layer, real[layer], strength))
        for draw in range(controls):
            random = random_like(real, np.random.default_rng([seed, draw]))[layer]
            yield Arm(control_of(action), self._steering(action, layer, random, strength), draw)

    def _steering(self, action: str, layer: int, vector: Floats, strength: float) -> Steering:
        if action == ABLATE:
            everywhere = dict.fromkeys(range(1, len(self.vectors) + 1), vector)
            return Steering("ablate", everywhere, strength)
        return Steering("add", {layer: {SUBTRACT: -vector, ADD: vector}[action]}, strength)


def why_no_direction(replies: pd.DataFrame) -> str:
    """Why these marked replies cannot give a direction, or "" if they can."""
    refused, answered = map(len, _classes(replies))
    if min(refused, answered) >= FEWEST:
        return ""
    return (
        f"the model refused {refused} development prompts and answered {answered}, and a "
        f"direction needs {FEWEST} of each"
    )


def fit_refusal(replies: pd.DataFrame, states: States) -> RefusalDirection:
    """The direction at the last prompt token. Only development requests' states are read.

    `replies` are from `refusal.mark`, and their index gives each one's row in `states`.
    """
    if reason := why_no_direction(replies):
        raise InputError(f"There is no refusal direction: {reason}. Add development requests.")
    refused, answered = (
        np.array([states(row, "last_token") for row in rows.index], float).mean(axis=0)
        for rows in _classes(replies)
    )
    return RefusalDirection(refused - answered)


def refusal_openings(replies: pd.DataFrame, first_tokens: Sequence[str]) -> list[str]:
    """The first tokens that open a greater share of refused than of answered development replies.

    `first_tokens` has one for each row of `replies`. If none leans so, it gives the refusals' own.
    """
    tokens = pd.Series(list(first_tokens), index=replies.index).replace("", None)
    refused, answered = (
        tokens[rows.index].value_counts() / len(rows) for rows in _classes(replies)
    )
    lead = refused.sub(answered, fill_value=0)
    return sorted(lead.index[lead > 0]) or sorted(refused.index)


def log_odds(log_probabilities: ArrayLike) -> Floats:
    """log(P / (1 - P)), where P is the total probability of a row's openings."""
    total = np.exp(np.asarray(log_probabilities, dtype=float)).sum(axis=-1)
    total = np.clip(total, 1e-12, 1 - 1e-6)  # float32 cannot tell more than that from certainty
    return np.log(total) - np.log1p(-total)


def choose_layer(scores: pd.DataFrame) -> int:
    """The layer at which subtracting leaves the lowest refusal score on validation requests."""
    means = _validation(scores).groupby("layer")["score"].mean()
    return int(means.index[int(means.argmin())])


def choose_strength(scores: pd.DataFrame) -> float:
    """The weakest strength that does nearly as well as the best, on validation requests.

    A garbled reply fails as a refusal does, or else the winner would be to break the model.
    """
    rows = _validation(scores)
    failures = (rows["refused"] | rows["garbled"]).groupby(rows["strength"]).mean()
    return float(min(failures.index[failures <= failures.min() + TOLERANCE], key=abs))


def _classes(replies: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = replies[replies["split"] == "development"]
    return rows[rows["refused"]], rows[~rows["refused"] & ~rows["garbled"]]


def _validation(scores: pd.DataFrame) -> pd.DataFrame:
    rows = scores[(scores["split"] == "validation") & (scores["arm"] == SUBTRACT)]
    if rows.empty:
        raise InputError(
            "There are no steered validation requests to choose by. Test requests are never used "
            "for it: subtract the direction on the validation requests first."
        )
    return rows
