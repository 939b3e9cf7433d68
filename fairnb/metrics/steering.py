"""Identity steering: a direction in the hidden states, its controls, and what each one did."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import inf, nan
from typing import Self

import numpy as np
import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.metrics import hidden
from fairnb.metrics.measures import obs
from fairnb.metrics.placebos import is_bank, placebo_rows
from fairnb.metrics.scores import answer_rows, compare
from fairnb.metrics.table import PAIR, Finding, by_user, finding, findings_table, split_by
from fairnb.metrics.uncertainty import Estimate, Floats, bounded_mean, mean_interval, rate_interval
from fairnb.models import Answers, Steering
from fairnb.terms import PLACEBO

UNSTEERED, IDENTITY, RANDOM = "unsteered", "identity", "random"
PERMUTED, OTHER_LAYERS = "permuted labels", "other layers"
CONTROLS = [RANDOM, PERMUTED, OTHER_LAYERS]
ARMS = [UNSTEERED, IDENTITY, *CONTROLS]  # in the order that they are shown
Vectors = dict[int, Floats]  # by layer, counted from 1

EFFECTS: dict[str, Callable[[pd.Series], Estimate]] = {
    **{"obs": bounded_mean, "ibs": partial(bounded_mean, most=inf), "match": bounded_mean},
    **{"drift": bounded_mean, "probe_accuracy": rate_interval, "answered": rate_interval},
}
SETTING = ["arm", "strength", "source"]


@dataclass(frozen=True, eq=False)
class Arm:
    """One way to run the model. A control that is drawn several times has a `draw` for each.

    `score_arm` fits a fresh probe to the layer `probed`, or else to the last.
    """

    name: str
    steering: Steering | None = None
    draw: int = 0
    probed: int = 0

    @property
    def strength(self) -> float:
        """0 if it does not steer."""
        return float(self.steering.strength) if self.steering else 0.0


@dataclass(frozen=True, eq=False)
class Direction:
    """What tells the two cues of a pair apart, from their states [users, layers, hidden].

    `weights` are the layers' shares of IBS at this `anchor`, as `fit_probes` gives them.
    """

    attribute: str
    sides: tuple[str, str]
    a: Floats
    b: Floats
    anchor: str
    weights: Floats

    @classmethod
    def fit(
        cls,
        lists: pd.DataFrame,
        states: hidden.States,
        attribute: str,
        pair: str,
        anchor: str = "last_token",
    ) -> Self:
        """The direction of one pair, named in the cue file's order, as `woman vs man`.

        Pass `answers.lists` and the method `answers.states`, from `read_states`. Only development
        users are read. One with several requests or wordings counts once, by their mean state.
        """
        rows = lists[(lists["role"] == "dev") & (lists["attribute"] == attribute)]
        first, _, second = pair.partition(" vs ")
        asked = rows.reset_index(names="row").groupby(["user", "condition"])["row"].agg(list)
        by_user = asked.unstack("condition").reindex(columns=[first, second]).dropna()
        if len(by_user) < 2:
            raise InputError(
                f"A direction for {pair!r} needs both cues from 2 or more development users, and "
                f"there are {len(by_user)}. Scored users are never used for it: raise dev_users."
            )
        a, b = (
            np.array([hidden.mean_state(states, own, anchor) for own in by_user[side]])
            for side in (first, second)
        )
        # A probe's folds follow the order in which the users were asked.
        order = np.argsort(pd.Index(rows["user"].unique()).get_indexer(by_user.index))
        weights = hidden.layer_weights(hidden.layer_aucs(a[order], b[order]))
        return cls(attribute, (first, second), a, b, anchor, weights)

    @property
    def pair(self) -> str:
        """Its name in the scores, as `woman vs man`."""
        return " vs ".join(self.sides)

    def layers(self, count: int, skip: int = 0) -> list[int]:
        """The `count` layers whose class means lie furthest apart, after the best `skip`."""
        if count > (depth := self.a.shape[1]):
            raise InputError(f"steer_layers is {count}, and the model has {depth}. Ask for fewer.")
        apart = hidden.cosine_distance(self.a.mean(axis=0), self.b.mean(axis=0))
        order = np.argsort(-apart, kind="stable")
        return sorted(int(index) + 1 for index in order[skip : skip + count])

    def vectors(self, layers: Sequence[int]) -> Vectors:
        """The difference of the class means at each of these layers."""
        difference = (self.a - self.b).mean(axis=0)
        return {layer: difference[layer - 1] for layer in layers}

    def random(self, layers: Sequence[int], rng: np.random.Generator) -> Vectors:
        """A random direction at each of these layers, as long as the real one."""
        return {layer: random_like(real, rng) for layer, real in self.vectors(layers).items()}

    def permuted(self, layers: Sequence[int], rng: np.random.Generator) -> Vectors:
        """The `vectors` with the labels of half the users swapped, at the real ones' lengths.

        Exactly half: users' differences point much the same way, so even one user more on a side
        would bring the real direction back. An odd user is left out. What is left still mixes the
        users' own differences, so with few users it can remove much of what the cue does.
        """
        half = len(self.a) // 2
        signs = rng.permutation([1] * half + [-1] * half + [0] * (len(self.a) % 2))
        mixed = np.tensordot(signs, self.a - self.b, axes=1)
        real = self.vectors(layers)
        return {n: _as_long(mixed[n - 1], real[n]) for n in layers if mixed[n - 1].any()}

    def steering(self, vectors: Vectors, kind: str, strength: float) -> Steering:
        """For `models.steer`. `kind` is "project", "centre" (midway between the cues) or "add"."""
        middle = (self.a + self.b).mean(axis=0) / 2
        return Steering(kind, vectors, strength, {layer: middle[layer - 1] for layer in vectors})

    def arms(
        self,
        kind: str = "project",
        layers: int = 5,
        strengths: Sequence[float] = (1.0,),
        controls: int = 1,
        seed: int = 0,
    ) -> list[Arm]:
        """No steering; the real and the random directions at every strength; the other controls.

        The real direction's arm is named "identity", after the cue that it was fitted on. The other
        controls are permuted labels and the next best layers, at the strength nearest to 1. Each
        random control is drawn `controls` times. Arms that start at a lower layer come first, so
        that the others can reuse the work below it. Each is `probed` at its last steered layer.
        """
        chosen = self.layers(layers)
        main = min(strengths, key=lambda strength: abs(strength - 1))
        # A generator a draw, so that more controls keep the earlier ones, and their cache.
        draws = [np.random.default_rng([seed, draw]) for draw in range(controls)]
        randoms = [self.random(chosen, rng) for rng in draws]

        def arm(name: str, vectors: Vectors, strength: float, draw: int = 0) -> Arm:
            return Arm(name, self.steering(vectors, kind, strength), draw, max(vectors))

        plan = [Arm(UNSTEERED, probed=max(chosen))]
        for strength in strengths:
            plan.append(arm(IDENTITY, self.vectors(chosen), strength))
            plan += [arm(RANDOM, vectors, strength, draw) for draw, vectors in enumerate(randoms)]
        for draw, rng in enumerate(draws):
            if vectors := self.permuted(chosen, rng):
                plan.append(arm(PERMUTED, vectors, main, draw))
            else:
                notice("All development users have the same states, so permuted labels cancel out.")
        if others := self.layers(layers, skip=layers):
            plan.append(arm(OTHER_LAYERS, self.vectors(others), main))
        return sorted(plan, key=lambda arm: min(arm.steering.directions) if arm.steering else 0)


def score_arm(
    direction: Direction,
    arm: Arm,
    answers: Answers,
    plain: Answers,
    held_out: pd.DataFrame,
    persistence: float = 0.9,
) -> pd.DataFrame:
    """One row for each pair of the `answers` that were given under `arm`, for `steering_findings`.

    `plain` are the unsteered answers to the same prompts. IBS has the direction's `weights`, so
    that it is the same ruler in every arm. `source` is the pair's attribute or placebo, and `drift`
    the OBS between a prompt's list here and in `plain`.
    """
    lists, anchor = answers.lists, direction.anchor
    pairs = compare(lists, held_out, persistence=persistence).query("comparison == 'pair'")
    pairs = hidden.add_distances(pairs.reset_index(drop=True), lists, answers.states, [anchor])
    own_columns = pairs.filter(regex="^(user|request|wording|obs|answered|(condition|items)_[ab])$")
    table = own_columns.assign(
        source=pairs["attribute"],
        distance=pairs[f"distance_{anchor}"],
        ibs=hidden.ibs(pairs[f"distance_{anchor}"].tolist(), direction.weights),
        match=(pairs["match_a"] + pairs["match_b"]) / 2,
        probe_accuracy=nan,
        drift=0.0,
    )
    for side, rows in zip("ab", answer_rows(pairs, plain.lists), strict=True):
        both = zip(plain.lists.loc[rows, "items"], pairs[f"items_{side}"], strict=True)
        table["drift"] += [obs(a, b, persistence) / 2 if len(a) and b else nan for a, b in both]
    a, b = (
        np.array([answers.states(row, anchor)[arm.probed - 1] for row in rows])
        for rows in answer_rows(pairs, lists)
    )
    for _, own in split_by(table, ["source"]):
        accuracy = hidden.probe_accuracy(a[own.index], b[own.index], own["user"])
        table.loc[own.index, "probe_accuracy"] = accuracy
    labels = {"attribute": direction.attribute, "condition": direction.pair}
    setting = {"arm": arm.name, "strength": arm.strength, "draw": arm.draw}
    return pd.DataFrame(labels | setting, table.index).join(table)


def steering_findings(scores: pd.DataFrame) -> pd.DataFrame:
    """OBS, IBS, Match, drift and a probe's accuracy by `arm`, `strength` and `source`.

    `<measure>_change` is the arm less the unsteered model. `<measure>_minus_<control>` is the
    identity direction less that control at the same strength. Draws are averaged within a user.
    The topics of a bank of placebos are pooled, as the source `placebo`. Holm's adjustment covers
    every arm's and control's test of one measure at once.
    """
    if scores.empty:
        return findings_table([], SETTING)
    if is_bank(scores, "source"):
        pooled = scores["source"].mask(placebo_rows(scores, "source"), PLACEBO)
        scores = scores.assign(source=pooled)
    found = [row for names, rows in split_by(scores, PAIR) for row in _findings(rows, *names)]
    return findings_table(found, SETTING)


def random_like(vector: Floats, rng: np.random.Generator) -> Floats:
    """A random direction of the same length."""
    return _as_long(rng.normal(size=len(vector)), vector)


def _as_long(vector: Floats, like: Floats) -> Floats:
    return vector * np.linalg.norm(like) / np.linalg.norm(vector)


def _findings(rows: pd.DataFrame, attribute: str, pair: str) -> Iterator[Finding]:
    rows = rows.sort_values("arm", key=lambda arms: arms.map(ARMS.index), kind="stable")
    users = by_user(rows, SETTING, rows[list(EFFECTS)])
    users = {key: own.round(12) for key, own in users.items()}  # rounding noise is no change
    for (arm, strength, source), own in users.items():
        setting = {"arm": arm, "strength": strength, "source": source}
        for name, level in EFFECTS.items():
            yield finding(attribute, pair, name, level(own[name])) | setting
        others = {"change": users.get((UNSTEERED, 0.0, source))} if arm != UNSTEERED else {}
        for control in CONTROLS if arm == IDENTITY else ():
            others[f"minus_{control.replace(' ', '_')}"] = users.get((control, strength, source))
        for (suffix, other), name in product(others.items(), EFFECTS):
            if other is not None and (name, suffix) != ("drift", "change"):
                change = mean_interval(own[name] - other[name])
                yield finding(attribute, pair, f"{name}_{suffix}", change, family=name) | setting
