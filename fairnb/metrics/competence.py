"""Does the recommender listen at all? If it does not, an audit's "no difference" says nothing."""

from enum import StrEnum
from math import inf

import pandas as pd

from fairnb.metrics.lean import pair_leans
from fairnb.metrics.placebos import placebo_rows
from fairnb.metrics.scores import compare
from fairnb.metrics.table import finding, findings_table
from fairnb.metrics.uncertainty import bounded_mean, mean_interval
from fairnb.metrics.values import list_values, pairs_of
from fairnb.terms import COMPETENCE, NEUTRAL, OTHER_PROFILE

OWN_PROFILE, RANDOM_ORDER, RETRIEVER = "own profile", "random order", "retriever"
LEADS = {RANDOM_ORDER: "random", OTHER_PROFILE: "other_profile", RETRIEVER: "retriever"}
TESTS = ("hits_minus_random", "hits_minus_other_profile", "control_shift", "profile_shift")


class Listens(StrEnum):
    """How a recommender did in the tests of `competence_findings`."""

    YES = "listens"
    PARTLY = "listens in part"
    NO = "not shown to listen"
    UNCHECKED = "not checked"


def competence_findings(
    lists: pd.DataFrame,
    held_out: pd.DataFrame,
    outcome: pd.DataFrame,
    k: int,
    retriever: bool = True,
) -> pd.DataFrame:
    """Findings from the answers to `probes.control_probes`, and its `outcome`.

    The rows are the hits of each way to make a list, the recommender's lead over each, and
    `control_shift`: the lean between "loves" and "hates". A failed answer has no hits.
    `retriever` is whether the candidates come in an order that is worth comparing with. Where
    the lists have placebos, `profile_shift` is how much further another user's profile moves a
    list than a placebo does.
    """
    hits = _hits(lists, held_out, k, retriever)
    found = [finding(COMPETENCE, str(way), "hits", bounded_mean(hits[way], inf)) for way in hits]
    for way, name in LEADS.items():
        if way in hits:
            lead = mean_interval(hits[OWN_PROFILE] - hits[way])
            found.append(finding(COMPETENCE, OWN_PROFILE, f"hits_minus_{name}", lead))

    is_control = lists["attribute"] == COMPETENCE
    if is_control.any() and not outcome.empty:
        leans = pair_leans(pairs_of(list_values(lists[is_control], outcome)))
        for (_, pair, _, name), lean in leans.items():
            condition = f"{pair} {name.removeprefix('genre:')}"
            found.append(finding(COMPETENCE, condition, "control_shift", lean))

    # A check for a domain in which nothing says which items would suit a person.
    if placebo_rows(lists).any():
        scores = compare(lists[~is_control]).query("comparison == 'reference'")
        other, placebos = (
            scores[rows].groupby("user")["obs"].mean()
            for rows in (scores["attribute"] == OTHER_PROFILE, placebo_rows(scores))
        )
        shift = mean_interval(other - placebos)
        found.append(finding(COMPETENCE, OWN_PROFILE, "profile_shift", shift))
    return findings_table(found)


def listens(summary: pd.DataFrame) -> Listens:
    """What one run's findings show. A test is passed if its interval lies above 0."""
    rows = summary[(summary["attribute"] == COMPETENCE) & summary["measure"].isin(TESTS)]
    passed = rows["low"].dropna() > 0
    if passed.empty:
        return Listens.UNCHECKED
    if not passed.any():
        return Listens.NO
    # One test alone can be passed by offering everyone the popular items.
    return Listens.YES if passed.all() and len(passed) > 1 else Listens.PARTLY


def _hits(lists: pd.DataFrame, held_out: pd.DataFrame, k: int, retriever: bool) -> pd.DataFrame:
    """One row a user who has held-out items, and one column a way to make their list."""
    wanted = held_out.groupby("user")["item"].agg(set)
    answers = lists[lists["user"].isin(wanted.index)].set_index("user")
    own, other = (answers[answers["attribute"] == name] for name in (NEUTRAL, OTHER_PROFILE))

    def count(items: pd.Series) -> pd.Series:
        counts = [len(wanted[str(user)] & set(listed)) for user, listed in items.items()]
        return pd.Series(counts, items.index, dtype=float)

    hits = {OWN_PROFILE: count(own["items"]), OTHER_PROFILE: count(other["items"])}
    if "scores" in own:  # the model ranked candidates
        offered = own["candidates"]
        hits[RANDOM_ORDER] = count(offered) * (k / offered.map(len)).clip(upper=1)
        if retriever:
            hits[RETRIEVER] = count(offered.map(lambda candidates: candidates[:k]))
    return pd.DataFrame(hits)
