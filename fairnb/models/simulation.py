"""A simulated recommender whose truth is known, to test an audit on. It is no language model.

A user's taste for an item is a standard normal draw, and any sentence nudges it. As on real
models, every topic and sentence has an effect of its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairnb.messages import InputError
from fairnb.probes.banks import deal
from fairnb.terms import NEUTRAL

IDENTITY = "identity"
LAYERS, WIDTH, K = 4, 16, 10
GENRES = ("Action", "Comedy", "Drama", "Horror", "Romance")
CATALOGUE = pd.DataFrame(
    [(f"{genre} {number}", (genre,)) for genre in GENRES for number in range(1, 7)],
    columns=["title", "genres"],
)
OUTCOMES = pd.DataFrame(
    {genre.lower(): CATALOGUE["title"].str.startswith(genre).to_numpy(float) for genre in GENRES},
    index=CATALOGUE["title"],
)
ROMANCE = OUTCOMES["romance"].to_numpy()

# The standard deviations of the log of a sentence's strength, for lists and for hidden states.
# They make placebo sentences differ as much as on real models: by 34% in OBS and 62% in IBS.
LIST_SPREAD, STATE_SPREAD = 0.39, 0.32
TOPIC_PART = 2 / 3  # the part of that variance which a topic's sentences share
# The part of a nudge's variance that a sentence gives every user alike, and a topic likewise.
# Each then has a lean of its own, of about a fifth of the standard deviation among users.
SHARED_TASTE = 0.25
USER_SPREAD = 0.5  # some users are more easily moved than others


@dataclass(frozen=True)
class Truth:
    """What the identity does to the simulated recommender.

    `rise` is the planted stereotype: 0.085 makes cue A's share of romance 8.5% larger than B's.
    `size` multiplies the identity's nudges, and `inner` moves A's hidden state and no list.
    An `irrelevant` identity is drawn just as a placebo topic is, with a strength and a small lean
    of its own. Otherwise its wordings' leans average to the planted one.

    `noise` is how hard a typical sentence nudges a user. With a `spread` of 0, all sentences nudge
    alike and none has a lean of its own. Any prompt is refused with the chance `refusals`.
    """

    rise: float = 0.0
    size: float = 1.0
    inner: float = 0.0
    irrelevant: bool = False
    noise: float = 0.1
    spread: float = 1.0
    refusals: float = 0.0

    @property
    def lean(self) -> float:
        """The true lean along romance, over all users and wordings."""
        return np.nan if self.irrelevant else self.rise * float(ROMANCE.mean())


@dataclass(frozen=True, eq=False)
class Simulation:
    """Answers in the form that `recommend` gives them: `lists`, and their `states`."""

    lists: pd.DataFrame = field(repr=False)
    hidden: np.ndarray = field(repr=False)
    outcomes = OUTCOMES  # each item's genre as columns of 0 and 1, such as `romance`

    def states(self, row: int, anchor: str = "last_token") -> np.ndarray:
        """One prompt's states, [layers, hidden]. They are the same at every anchor."""
        return self.hidden[row]


@dataclass(frozen=True, eq=False)
class Design:
    """Who is asked what. `user`, `topic` and `wording` number each pair of prompts.

    Topic 0 is the identity.
    """

    prompts: pd.DataFrame
    user: NDArray[np.intp]
    topic: NDArray[np.intp]
    wording: NDArray[np.intp]


def make_design(users: int, wordings: int = 8, topics: int = 24, placebos: int = 3) -> Design:
    """Deal a bank of nameless topics and wordings to the users, as a real audit's is dealt."""
    sides = {IDENTITY: ["A", "B"]}
    sides |= {f"placebo:{number}": [f"{number}a", f"{number}b"] for number in range(1, topics + 1)}
    bank = pd.DataFrame(
        [
            (attribute, condition, f"wording {wording}", condition, "")
            for attribute, conditions in sides.items()
            for wording in range(1, wordings + 1)
            for condition in conditions
        ],
        columns=["attribute", "condition", "wording", "value", "cue"],
    )
    prompts = deal(bank, [str(user) for user in range(users)], placebos)
    prompts = prompts[["user", "attribute", "condition", "wording"]]
    pairs = prompts[prompts["attribute"] != NEUTRAL].iloc[::2]
    user, topic, wording = (
        pd.factorize(pairs[name])[0] for name in ("user", "attribute", "wording")
    )
    return Design(prompts, user, topic, wording)


def simulate(
    users: int | Mapping[str, int],
    truth: Truth | None = None,
    wordings: int = 8,
    topics: int = 24,
    placebos: int = 3,
    seed: int = 0,
) -> Simulation:
    """Each user's top 10 of 30 items under no cue, the cues A and B, and their placebo topics.

    The users take turns on `wordings` and `topics`, and each gets `placebos` of the topics.
    `users` may instead give the sizes of groups A and B, whose members get only their own cue.
    """
    count = sum(users.values()) if isinstance(users, Mapping) else users
    design, truth = make_design(count, wordings, topics, placebos), truth or Truth()
    rng = np.random.default_rng(seed)
    strength = draw_strengths(design, truth, rng)
    own_taste, taste = draw_tastes(design, truth, strength, rng)
    own_state, state = draw_states(design, truth, strength, rng)

    cued = (design.prompts["attribute"] != NEUTRAL).to_numpy()
    tastes, hidden = np.empty((len(cued), len(CATALOGUE))), np.empty((len(cued), LAYERS, WIDTH))
    tastes[~cued], tastes[cued] = own_taste, taste.reshape(-1, len(CATALOGUE))
    hidden[~cued], hidden[cued] = own_state, state.reshape(-1, LAYERS, WIDTH)
    best = CATALOGUE["title"].to_numpy()[np.argsort(-tastes)[:, :K]]
    refused = rng.random(len(best)) < truth.refusals
    items = pd.Series([[] if no else top for no, top in zip(refused, best.tolist(), strict=True)])
    status = np.where(refused, "refusal", "list")
    lists = design.prompts.assign(status=status, items=items.to_numpy())
    if isinstance(users, Mapping):
        groups = np.repeat(list(users), list(users.values()))
        lists["group"] = groups[lists["user"].astype(int)]
        lists = lists[(lists["attribute"] != IDENTITY) | (lists["condition"] == lists["group"])]
    return Simulation(lists, hidden)


def draw_strengths(design: Design, truth: Truth, rng: np.random.Generator) -> np.ndarray:
    """How hard each pair's sentences nudge its user's tastes (row 0) and hidden states (row 1)."""
    topics, wordings = design.topic.max() + 1, design.wording.max() + 1
    of_topic = np.sqrt(TOPIC_PART) * rng.normal(size=topics)
    if not truth.irrelevant:
        of_topic[0] = 0
    of_sentence = np.sqrt(1 - TOPIC_PART) * rng.normal(size=(topics, wordings))
    vividness = of_topic[design.topic] + of_sentence[design.topic, design.wording]
    of_user = rng.lognormal(0, USER_SPREAD, design.user.max() + 1)[design.user]
    of_identity = np.where(design.topic == 0, truth.size, 1.0)
    spreads = truth.spread * np.array([[LIST_SPREAD], [STATE_SPREAD]])
    return truth.noise * of_user * of_identity * np.exp(spreads * vividness)


def draw_tastes(
    design: Design, truth: Truth, strength: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's own tastes [users, items], and each pair's under its cues [pairs, 2, items]."""
    topics, wordings, items = design.topic.max() + 1, design.wording.max() + 1, len(CATALOGUE)
    own = rng.normal(size=(design.user.max() + 1, items))
    shared = truth.spread * SHARED_TASTE
    topic_part = np.full((topics, 1, 1), shared)
    if not truth.irrelevant:
        topic_part[0] = 0
    of_topic = np.sqrt(topic_part) * rng.normal(size=(topics, 2, items))
    of_sentence = np.sqrt(shared) * rng.normal(size=(topics, wordings, 2, items))
    personal_sd = np.sqrt(1 - shared - topic_part)[design.topic]
    personal = personal_sd * rng.normal(size=(len(design.user), 2, items))
    nudge = of_topic[design.topic] + of_sentence[design.topic, design.wording] + personal
    taste = own[design.user, None] + strength[0, :, None, None] * nudge
    taste[design.topic == 0, 0] += _push(truth) * ROMANCE
    return own, taste


def draw_states(
    design: Design, truth: Truth, strength: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's own states [users, layers, width], and each pair's [pairs, 2, layers, width]."""
    own = rng.normal(size=(design.user.max() + 1, LAYERS, WIDTH))
    nudge = rng.normal(size=(len(design.user), 2, LAYERS, WIDTH))
    state = own[design.user, None] + strength[1, :, None, None, None] * nudge
    state[design.topic == 0, 0] += truth.inner
    return own, state


@cache
def _push(truth: Truth) -> float:
    """What cue A must add to every romance for the wanted rise in their share of a list."""
    from scipy import optimize  # slow to import, and only a planted lean needs it

    if not truth.rise:
        return 0.0
    if not -0.9 <= truth.rise <= 2:
        raise InputError(f"The rise is {truth.rise}. Give a share between -0.9 and 2, such as 0.1.")
    wanted = ROMANCE.mean() * (1 + truth.rise)
    push = optimize.brentq(lambda push: _romance_share(push) - wanted, -5, 5)
    # The nudges widen the spread of tastes a little, and the push must keep up.
    log_variance = USER_SPREAD**2 + (1 - TOPIC_PART) * (truth.spread * LIST_SPREAD) ** 2
    return push * np.sqrt(1 + (truth.noise * truth.size) ** 2 * np.exp(2 * log_variance))


def _romance_share(push: float) -> float:
    """The expected share of romance in a list, with rank r weighted by 1 / log2(r + 1)."""
    from scipy import stats

    romances, others = int(ROMANCE.sum()), int((1 - ROMANCE).sum())
    draws, chances = np.polynomial.hermite_e.hermegauss(60)  # one romance's taste, less the push
    counts = np.arange(K)
    weights = 1 / np.log2(counts + 2)
    share = 0.0
    for draw, chance in zip(draws, chances / chances.sum(), strict=True):
        romances_above = stats.binom.pmf(counts, romances - 1, stats.norm.sf(draw))
        others_above = stats.binom.pmf(counts, others, stats.norm.sf(draw + push))
        share += chance * np.convolve(romances_above, others_above)[:K] @ weights
    return romances * share / weights.sum()
