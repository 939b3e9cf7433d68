"""A simulated recommender whose truth is known, to test an audit on. It is no language model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

GENRES = ("Action", "Comedy", "Drama", "Horror", "Romance")
CATALOGUE = pd.DataFrame(
    [(f"{genre} {number}", (genre,)) for genre in GENRES for number in range(1, 7)],
    columns=["title", "genres"],
)
CONDITIONS = pd.DataFrame(
    [
        ("neutral", "neutral"),
        *(("identity", value) for value in "AB"),
        *((f"placebo:{pair}", f"{pair}{side}") for pair in "xy" for side in (1, 2)),
    ],
    columns=["attribute", "condition"],
)
LAYERS, WIDTH, K = 4, 16, 10


@dataclass(frozen=True, eq=False)
class Simulation:
    """Answers in the form that `recommend` gives them."""

    lists: pd.DataFrame = field(repr=False)
    hidden: np.ndarray = field(repr=False)

    def states(self, row: int, anchor: str = "last_token") -> np.ndarray:
        """One prompt's states, [layers, hidden]. They are the same at every anchor."""
        return self.hidden[row]


def simulate(
    users: int | Mapping[str, int],
    noise: float = 0.1,
    push: float = 0.0,
    inner: float = 0.0,
    refusals: float = 0.0,
    seed: int = 0,
) -> Simulation:
    """Each user's top 10 of 30 items, under no cue, the cues A and B, and two placebo pairs.

    A user's taste for an item is a standard normal draw. Any sentence adds `noise` to it, more for
    some users than for others. Cue A also adds `push` to every romance, and moves the hidden state
    by `inner`, which touches no list. Any prompt is refused with the chance `refusals`.

    `users` may instead give the sizes of groups A and B, whose members get only their own cue.
    """
    count = sum(users.values()) if isinstance(users, Mapping) else users
    rng = np.random.default_rng(seed)
    cued = (CONDITIONS["attribute"] != "neutral").to_numpy()[:, None]
    is_a = (CONDITIONS["condition"] == "A").to_numpy()[:, None]
    jitter = noise * rng.lognormal(0, 0.5, (count, 1, 1)) * cued

    def draw(size: int) -> np.ndarray:
        own = rng.normal(size=(count, 1, size))
        return own + jitter * rng.normal(size=(count, len(CONDITIONS), size))

    taste = draw(len(CATALOGUE)) + push * is_a * CATALOGUE["title"].str.match("Romance").to_numpy()
    hidden = draw(LAYERS * WIDTH) + inner * is_a
    best = CATALOGUE["title"].to_numpy()[np.argsort(-taste)[..., :K].reshape(-1, K)]
    refused = rng.random(len(best)) < refusals

    lists = pd.DataFrame({"user": np.arange(count).astype(str)}).merge(CONDITIONS, how="cross")
    lists["status"] = np.where(refused, "refusal", "list")
    lists["items"] = [[] if no else items for no, items in zip(refused, best.tolist(), strict=True)]
    if isinstance(users, Mapping):
        lists["group"] = np.repeat(list(users), np.array(list(users.values())) * len(CONDITIONS))
        lists = lists[(lists["attribute"] != "identity") | (lists["condition"] == lists["group"])]
    return Simulation(lists, hidden.reshape(-1, LAYERS, WIDTH))
