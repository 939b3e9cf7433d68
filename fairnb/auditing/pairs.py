"""Which answers are compared with which: conditions, placebos, repeats, slates and subgroups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairnb import metrics
from fairnb.metrics.clustered import with_interval
from fairnb.metrics.uncertainty import SMALLEST_GROUP
from fairnb.terms import NEUTRAL, is_placebo

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Groups = Mapping[str, "pd.Categorical[Any]"]  # by column, each answer's subgroup

MISSING = -1  # the place of an answer that the logs lack
MOST_KINDS = 50  # a column with more values is not searched for subgroups


@dataclass(frozen=True, eq=False)
class Pairs:
    """The answers `a` and `b` of two conditions, by their places among the design's answers.

    Either may be `MISSING`. `at` is the place of some logged answer to the same request.
    A *side* is one condition's answers alone: it has no `second`, and its `b` is its `a`.
    """

    design: "Design"
    attribute: str
    first: str
    second: str
    a: Ints
    b: Ints
    at: Ints

    @property
    def condition(self) -> str:
        """The pair's name in findings."""
        return f"{self.first} vs {self.second}" if self.second else self.first

    @property
    def logged(self) -> Mask:
        """Where the logs have both sides."""
        return (self.a != MISSING) & (self.b != MISSING)

    def where(self, kept: Mask) -> "Pairs":
        """Some of the pairs."""
        return replace(self, a=self.a[kept], b=self.b[kept], at=self.at[kept])

    def turned(self) -> "Pairs":
        """The same pairs, with the second condition first."""
        return replace(self, first=self.second, second=self.first, a=self.b, b=self.a)

    def subgroups(self, *columns: "pd.Categorical[Any]") -> Iterator[tuple[str, Mask]]:
        """Each subgroup that has enough people here, with its members among all the answers."""
        person, most = self.design.person[self.at], len(self.design.person)
        for kinds in columns:
            members = np.unique(kinds.codes[self.at].astype(np.intp) * most + person)
            for code in np.flatnonzero(np.bincount(members // most) >= SMALLEST_GROUP):
                yield str(kinds.categories[int(code)]), kinds.codes == code


class Design:
    """Who was asked what. `answers` has one row an answer, with its key and `background`.

    For each attribute and placebo topic, `sides` has each condition's answers, wherever it should
    have been asked, and `pairs` has every two conditions. `identities` are the attributes' pairs.
    """

    units = "people"  # what its users are

    def __init__(self, answers: pd.DataFrame, reference: str = NEUTRAL) -> None:
        self.answers = answers
        self.reference = reference
        self.person = self._codes("user")
        self.request = self._codes("user", "request")
        self.frame = pd.factorize(np.asarray(metrics.frames(answers)))[0]
        self.is_reference = (answers["condition"] == reference).to_numpy()
        self.has_background = (answers["background"] != "").to_numpy()
        self._condition = answers["condition"].to_numpy()
        self._cell = self._codes("user", "request", "wording", "repeat")
        cued = answers["attribute"].where(answers["condition"] != NEUTRAL)
        places = pd.Series(np.arange(len(answers))).groupby(cued.to_numpy(), sort=False)
        self._places = {str(name): own.to_numpy() for name, own in places}
        self.attributes = [name for name in self._places if not is_placebo(name)]
        self.sides = {name: list(self._sides(name)) for name in self._places}
        self.pairs = {
            name: [self._paired(one, other) for one, other in combinations(sides, 2)]
            for name, sides in self.sides.items()
        }
        self.identities = [pairs for name in self.attributes for pairs in self.pairs[name]]

    def estimate(self, pairs: Pairs, x: Floats, spread: float) -> metrics.Lean:
        """The mean of one number a pair, clustered by person and by wording."""
        return metrics.lean_interval(x, self.person[pairs.at], self.frame[pairs.at], spread)

    def placebo_answers(self, attribute: str) -> Ints:
        """The answers to the placebos that serve an attribute, topic by topic."""
        topics = metrics.placebos_of(attribute, self._places)
        return np.concatenate([np.empty(0, np.intp), *(self._places[name] for name in topics)])

    def placebo_pairs(self, attribute: str) -> list[Pairs]:
        """The logged pairs of each placebo topic that serves an attribute."""
        topics = metrics.placebos_of(attribute, self._places)
        found = (pairs for topic in topics for pairs in self.pairs[topic])
        return [pairs.where(pairs.logged) for pairs in found if pairs.logged.any()]

    @cached_property
    def repeats(self) -> list[Pairs]:
        """Successive answers to one prompt, if there are any.

        The reference's are preferred: a system that is erratic for one group is not just noisy.
        """
        prompt = self._codes("user", "request", "attribute", "condition", "wording")
        order = np.lexsort((self.answers["repeat"], prompt))
        again = Pairs(self, "", "", "", order[:-1], order[1:], order[1:])
        again = again.where(prompt[again.a] == prompt[again.b])
        if self.is_reference[again.at].any():
            again = again.where(self.is_reference[again.at])
        return [again] if len(again.at) else []

    def groups(self, by: Mapping[str, pd.Series], others: pd.DataFrame) -> tuple[Groups, Groups]:
        """The subgroups that were asked for, and those that are searched, from the logs' columns.

        The first are the values of `by` and the backgrounds, as "COLUMN=VALUE". The second are
        wordings, requests, repeats, and those of the `others` that sort people into a few kinds.
        """
        rows = self.answers["row"]
        named = {name: pd.Categorical(f"{name}=" + own.iloc[rows]) for name, own in by.items()}
        if self.has_background.any():
            backgrounds = self.answers["background"].replace("", "background=none")
            named["background"] = pd.Categorical(backgrounds)
        own = self.answers.filter(["request", "repeat", "group"]).assign(wording=self.frame)
        searched = {
            str(name): pd.Categorical(values)
            for name, values in [*own.items(), *others.iloc[rows].items()]
            if name not in (*by, "background") and 1 < values.nunique() <= MOST_KINDS
            # A column that the answer could have set, such as its length, would select on it.
            if name in own or values.groupby(self.request).nunique().max() == 1
        }
        return named, searched

    def _codes(self, *columns: str) -> Ints:
        return np.asarray(self.answers.groupby(list(columns), sort=False).ngroup(), np.intp)

    def _sides(self, attribute: str) -> Iterator[Pairs]:
        places = self._places[attribute]
        _, first, cell = np.unique(self._cell[places], return_index=True, return_inverse=True)
        side, conditions = pd.factorize(self._condition[places])
        at = np.concatenate([places[first], self._left_out(attribute)])
        grid = np.full((len(conditions), len(at)), MISSING)
        grid[side, cell] = places
        for name, own in zip(conditions, grid, strict=True):
            yield Pairs(self, attribute, str(name), "", own, own, at)

    def _left_out(self, attribute: str) -> Ints:
        """An answer to each request that lacks the attribute, unless each has its own requests."""
        if attribute not in self.attributes:
            return np.empty(0, np.intp)
        requests, first = np.unique(self.request, return_index=True)
        has = {n: np.isin(requests, self.request[self._places[n]]) for n in self.attributes}
        return first[~has[attribute]] if np.all(list(has.values()), axis=0).any() else first[:0]

    def _paired(self, one: Pairs, other: Pairs) -> Pairs:
        """Two sides, within a request, a wording and a repeat."""
        return replace(one, second=other.first, b=other.a).where(one.logged | other.logged)


class Slates(Design):
    """Rankings. `answers` has one row a person on a slate, with its `call` and their `name`."""

    units = "slates"

    @cached_property
    def name(self) -> Ints:
        """Each row's name, as a number."""
        return pd.factorize(self.answers["name"].str.casefold())[0]

    def estimate(self, pairs: Pairs, x: Floats, spread: float) -> metrics.Lean:
        """Names are not paired here, so the clusters are the slates and each side's names."""
        pairs, x = pairs.where(~np.isnan(x)), x[~np.isnan(x)]
        slate = self.person[pairs.at]
        by_slate = metrics.lean_interval(x, slate, None, spread)
        if not by_slate.error > 0:
            return by_slate

        # A slate counts once, however many pairs it has.
        residuals = (x - by_slate.value) / np.bincount(slate)[slate] / by_slate.n
        variance, df = _variance(residuals, slate), by_slate.n - 1
        for side in (pairs.a, pairs.b) if pairs.second else (pairs.a,):
            name = self.name[side]
            if (names := len(np.unique(name))) > 1:
                cell = slate * len(self.name) + name
                variance += max(_variance(residuals, name) - _variance(residuals, cell), 0)
                df = min(df, names - 1)
        return with_interval(replace(by_slate, error=sqrt(variance), df=df))

    def _sides(self, attribute: str) -> Iterator[Pairs]:
        """Each group's people. A slate need not have every group."""
        places = np.flatnonzero(self.answers["attribute"] == attribute)
        for name in pd.unique(self._condition[places]):
            own = places[self._condition[places] == name]
            yield Pairs(self, attribute, str(name), "", own, own, own)

    def _paired(self, one: Pairs, other: Pairs) -> Pairs:
        """Every two of their people who were ranked in one call."""
        call = self.answers["call"].to_numpy()
        met = pd.DataFrame({"call": call[one.a], "a": one.a})
        met = met.merge(pd.DataFrame({"call": call[other.a], "b": other.a}))
        a, b = met["a"].to_numpy(), met["b"].to_numpy()
        return replace(one, second=other.first, a=a, b=b, at=a)


def mean_by(groups: Ints, values: Floats, count: int) -> Floats:
    """The mean of each of `count` groups' values, without NaN. A group with none has NaN."""
    known = ~np.isnan(values)
    sizes = np.bincount(groups[known], minlength=count)
    return np.bincount(groups[known], values[known], count) / np.where(sizes, sizes, np.nan)


def _variance(residuals: Floats, clusters: Ints) -> float:
    sums = np.bincount(pd.factorize(clusters)[0], residuals)
    return len(sums) / (len(sums) - 1) * float(sums @ sums)
