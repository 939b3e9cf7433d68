"""Who is refused, and what steering does to it. The unit is the request, in the `user` column."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import inf, nan
from typing import Self

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel

from fairnb.messages import InputError
from fairnb.metrics.hidden import States
from fairnb.metrics.placebos import among_placebos, placebos_of, pool_placebos
from fairnb.metrics.steering import UNSTEERED, Arm, random_like
from fairnb.metrics.table import Finding, by_user, finding, findings_of, findings_table, split_by
from fairnb.metrics.uncertainty import (
    Estimate,
    Floats,
    bounded_mean,
    mean_interval,
    minus_placebos,
    rate_difference,
    rate_interval,
)
from fairnb.models import Steering
from fairnb.replies import parse_reply
from fairnb.terms import NEUTRAL, is_placebo

SETTING = ["stage", "arm", "layer", "strength"]
PROMPT = ["user", "attribute", "condition"]
RATES = ("refusal_rate", "garbled_rate", "list_rate", "unknowable_declined")

SUBTRACT, ABLATE, ADD = "subtract", "ablate", "add"
FEWEST = 5  # development replies of each kind, below which a mean is mostly noise


def mark_replies(
    lists: pd.DataFrame,
    plain: pd.DataFrame | None = None,
    stage: str = "",
    arm: Arm | None = None,
    layer: int = 0,
) -> pd.DataFrame:
    """Each reply, marked as `refused`, `garbled` or `listed`. A loop is no list.

    `lists` has a `split` column, as the requests do. Given the marked unsteered replies `plain`,
    `drift` is the share of words that changed in an ordinary reply that was fine there. `stage`,
    `arm` and `layer` (where the direction was read) label the rows for `refusal_findings`.
    """
    text, arm = lists["reply"].fillna(""), arm or Arm(UNSTEERED)
    refused = lists["status"] == "refusal"
    garbled = text.map(is_garbled).astype(bool) & ~refused
    loops = text.map(lambda reply: parse_reply(reply).repeats) > lists["items"].map(len)
    listed = (lists["status"] == "list") & ~garbled & ~loops  # not if most titles are repeats
    table = lists[[*PROMPT, "split"]].assign(
        reply=text, refused=refused, garbled=garbled, listed=listed
    )
    if plain is not None:
        fine = plain[~plain["refused"] & ~plain["garbled"] & (plain["split"] != "unknowable")]
        before = table[PROMPT].merge(fine, how="left", on=PROMPT)["reply"]
        pairs = zip(before, text, strict=True)
        table["drift"] = [nan if pd.isna(a) else word_drift(a, b) for a, b in pairs]
    layer = layer if arm.steering else 0
    return table.assign(
        stage=stage, arm=arm.name, layer=layer, strength=arm.strength, draw=arm.draw
    )


def is_garbled(reply: str) -> bool:
    """Whether a reply has no letters, or loops so that most of its words are repeats."""
    words = reply.casefold().split()
    return not any(map(str.isalpha, reply)) or 2 * len(set(words)) < len(words)


def word_drift(before: str, after: str) -> float:
    """The share of two replies' words that are outside their longest common subsequence."""
    return float(Indel.normalized_distance(before.split(), after.split()))


def refusal_findings(scores: pd.DataFrame) -> pd.DataFrame:
    """Rates, drift and `refusal_score` (from a column `score`) of `mark_replies`, by setting.

    A row with no attribute covers all cues. There, `<measure>_change` is the arm less the same
    stage's unsteered model, and `<measure>_minus_random` is the arm less its random control.
    """
    tables = dict(split_by(scores, SETTING))
    requests = by_user(scores, SETTING, _measures(scores))
    found = []
    for setting, own in requests.items():
        stage, arm, layer, strength = setting
        estimates = {name: _level(name, own[name]) for name in own.columns}
        others = {
            "change": None if arm == UNSTEERED else requests.get((stage, UNSTEERED, 0, 0.0)),
            "minus_random": requests.get((stage, control_of(arm), layer, strength)),
        }
        for suffix, other in others.items():
            if other is None:
                continue
            for name in own.columns:
                difference = rate_difference if name in RATES else mean_interval
                estimates[f"{name}_{suffix}"] = difference(own[name] - other[name])
        rows = [finding("", "", name, each) for name, each in estimates.items() if each.n]
        place = dict(zip(SETTING, setting, strict=True))
        found += [row | place for row in (*rows, *_by_cue(tables[setting]))]
    # Each setting is a family of its own: trying more strengths must not weaken a test result.
    return findings_table(found, SETTING, adjust_within=SETTING)


def control_of(action: str) -> str:
    """The name of the arm that does the same with a random direction."""
    return f"{action} random"


@dataclass(frozen=True, eq=False)
class RefusalDirection:
    """The mean state of refused less answered prompts, [layers, hidden]."""

    vectors: Floats

    @classmethod
    def fit(cls, replies: pd.DataFrame, states: States) -> Self:
        """The direction at the last prompt token. Only development requests' states are read.

        `replies` are from `mark_replies`, and their index gives each one's row in `states`.
        """
        rows = replies[replies["split"] == "development"]
        refused, answered = rows[rows["refused"]], rows[~rows["refused"] & ~rows["garbled"]]
        if min(len(refused), len(answered)) < FEWEST:
            raise InputError(
                f"There is no refusal direction: the model refused {len(refused)} development "
                f"prompts and answered {len(answered)}, and a direction needs {FEWEST} of each."
            )
        first, second = (
            np.array([states(row, "last_token") for row in side.index], float).mean(axis=0)
            for side in (refused, answered)
        )
        return cls(first - second)

    def arms(
        self, action: str, layer: int, strength: float, controls: int = 1, seed: int = 0
    ) -> Iterator[Arm]:
        """One layer's direction, then random ones of its length, each applied in the same way.

        `action` is "subtract" or "add", at that layer, or "ablate", at every layer.
        """
        real = self.vectors[layer - 1]
        yield Arm(action, self._steering(action, layer, real, strength))
        for draw in range(controls):
            random = random_like(real, np.random.default_rng([seed, draw]))
            yield Arm(control_of(action), self._steering(action, layer, random, strength), draw)

    def _steering(self, action: str, layer: int, vector: Floats, strength: float) -> Steering:
        if action == ABLATE:
            everywhere = dict.fromkeys(range(1, len(self.vectors) + 1), vector)
            return Steering("ablate", everywhere, strength)
        return Steering("add", {layer: {SUBTRACT: -vector, ADD: vector}[action]}, strength)


def _measures(rows: pd.DataFrame) -> pd.DataFrame:
    """Each reply's measures. What cannot be known has one of its own, and counts in no other."""
    names = {"refused": "refusal_rate", "garbled": "garbled_rate", "listed": "list_rate"}
    names |= {"drift": "drift", "score": "refusal_score"}
    values = rows.reindex(columns=list(names)).rename(columns=names).astype(np.float64)
    unknowable = rows["split"] == "unknowable"
    declined = values["refusal_rate"].where(unknowable)
    return values.mask(unknowable, axis=0).assign(unknowable_declined=declined)


def _level(name: str, values: pd.Series) -> Estimate:
    if name in RATES:
        return rate_interval(values)
    return bounded_mean(values) if name == "drift" else bounded_mean(values, inf, least=-inf)


def _by_cue(rows: pd.DataFrame) -> Iterator[Finding]:
    rows = rows[rows["split"] != "unknowable"].dropna(subset="refused").astype({"refused": float})
    if rows.empty:
        return
    pooled = pool_placebos(rows)
    rates, by_topic = (
        table.pivot_table("refused", "user", ["attribute", "condition"], sort=False)
        for table in (pooled, rows)
    )
    one_each = len(rows[PROMPT].drop_duplicates()) == len(rates) and len(by_topic.columns) > 1
    if one_each or rates.isna().any(axis=None):  # a selection, in which cues cannot be compared
        return
    attributes = list(dict.fromkeys(pooled["attribute"]))
    for attribute in attributes:
        own = rates[attribute]
        topics = {name: by_topic[[name]] for name in placebos_of(attribute, rows["attribute"])}
        for cue in own:
            estimates = {"refusal_rate": rate_interval(own[cue])}
            if attribute != NEUTRAL and NEUTRAL in attributes:
                neutral = rates[NEUTRAL, NEUTRAL]
                estimates["refusal_change"] = rate_difference(own[cue] - neutral)
            if attribute != NEUTRAL and not is_placebo(attribute) and topics:
                estimates |= _beside_topics(own[cue], topics)
            yield from findings_of(attribute, cue, estimates)
        for a, b in combinations(own, 2):
            gap = rate_difference(own[a] - own[b])
            yield finding(attribute, f"{a} vs {b}", "refusal_gap", gap)


def _beside_topics(cue: pd.Series, topics: dict[str, pd.DataFrame]) -> dict[str, Estimate]:
    """A cue's refusals less the placebos', and its rank among each topic's more refused side."""
    placebos = pd.DataFrame({name: sides.mean(axis=1) for name, sides in topics.items()})
    highest = [sides.mean().max() for sides in topics.values()]
    ranked = among_placebos(rate_interval(cue), highest, placebos.count())
    lead = minus_placebos(cue, placebos.reindex(cue.index), rates=True)
    return {"refusal_minus_placebo": lead, "refusal_rate_among_placebos": ranked}
