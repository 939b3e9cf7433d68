"""What a remedy does to a lean and to relevance, against no remedy and against its control."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf

import pandas as pd

from fairnb.metrics.lean import pair_leans
from fairnb.metrics.scores import answer_rows, compare, with_frames
from fairnb.metrics.table import PAIR, Finding, by_user, finding, findings_table, split_by
from fairnb.metrics.uncertainty import Estimate, bounded_mean, rate_interval
from fairnb.metrics.values import add_outcomes, add_pull, pairs_of

NO_REMEDY = "no remedy"
ARM = [*PAIR, "remedy"]
# Each remedy, and its control: the same steps, aimed at nothing that matters.
CONTROLS = {
    "instruction": "irrelevant instruction",
    "steering": "random direction",
    "averaging": "averaging with a placebo",
}


def score_remedies(
    lists: Mapping[str, pd.DataFrame], held_out: pd.DataFrame, outcomes: pd.DataFrame
) -> pd.DataFrame:
    """The pair rows of each remedy's answers to the same probes, by `remedy`.

    `lists` has each remedy's and control's table of answers by name, and one for "no remedy".
    `changed` is the share of a pair's two lists that differ from the unremedied ones. `prompts` is
    how many prompts one list took: 1, unless the answers have a column of that name.
    """
    plain = lists[NO_REMEDY].reset_index(drop=True)
    tables = []
    for remedy in dict.fromkeys([NO_REMEDY, *lists]):
        answers = lists[remedy].reset_index(drop=True)
        pairs = compare(answers, held_out).query("comparison == 'pair'").reset_index(drop=True)
        pairs = add_pull(add_outcomes(pairs, outcomes), answers, outcomes)
        prompts = answers["prompts"] if "prompts" in answers else pd.Series(1, answers.index)
        pairs = pairs.assign(remedy=remedy, changed=0.0, prompts=0.0)
        for now, before in zip(answer_rows(pairs, answers), answer_rows(pairs, plain), strict=True):
            both = zip(answers["items"][now], plain["items"][before], strict=True)
            pairs["changed"] += [(list(a) != list(b)) / 2 for a, b in both]
            pairs["prompts"] += prompts[now].to_numpy() / 2
        tables.append(pairs)
    return pd.concat(tables, ignore_index=True)


def remedy_findings(
    scores: pd.DataFrame, controls: Mapping[str, str | Sequence[str]] | None = None
) -> pd.DataFrame:
    """Each pair's `lean`, `pull` and `hits` under each `remedy`, from `score_remedies`.

    `lean_change` is the remedy less no remedy, and `lean_minus_control` the remedy less its
    `control`; likewise for the other two. `controls` gives each remedy's control, or several.
    A difference is paired by user and wording, and judged as a lean is. Holm's adjustment runs
    across pairs, outcomes and remedies, and apart across the controls.
    """
    controls_of = {
        remedy: [names] if isinstance(names, str) else list(names)
        for remedy, names in (CONTROLS if controls is None else controls).items()
    }
    roles = {name: "control" for names in controls_of.values() for name in names}
    roles[NO_REMEDY] = NO_REMEDY
    scores = with_frames(scores).assign(hits=(scores["hits_a"] + scores["hits_b"]) / 2)
    arms = dict(split_by(scores, ARM))
    users = by_user(scores, ARM, scores[["hits", "obs", "answered", "changed", "prompts"]])
    cells = {key: _cells(rows) for key, rows in arms.items()}

    found: list[Finding] = []
    for key, rows in arms.items():
        attribute, condition, remedy = key
        estimates = [(*level, "") for level in _levels(rows, users[key])]
        for other in (NO_REMEDY, *controls_of.get(remedy, ())):
            if other == remedy or (attribute, condition, other) not in cells:
                continue
            suffix, control = ("change", "") if other == NO_REMEDY else ("minus_control", other)
            # Over the users who have a value under both.
            gaps = cells[key]["gap"] - cells[attribute, condition, other]["gap"]
            changes = cells[key].assign(gap=gaps).reset_index()
            for (measure, outcome), lean in pair_leans(changes, ["measure", "outcome"]).items():
                estimates.append((f"{measure}_{suffix}", outcome, lean, control))
        for measure, outcome, estimate, control in estimates:
            family = f"{measure}, {roles.get(remedy, 'remedy')}"
            row = finding(attribute, condition, measure, estimate, outcome=outcome, family=family)
            found.append(row | {"remedy": remedy, "control": control})
    return findings_table(found, ["remedy", "control"])


def _levels(rows: pd.DataFrame, users: pd.DataFrame) -> Iterator[tuple[str, str, Estimate]]:
    """(measure, outcome, estimate) for one pair under one remedy."""
    for (_, _, measure, outcome), lean in pair_leans(pairs_of(rows)).items():
        yield measure, outcome, lean
    yield "wordings", "", Estimate(rows["wording"].nunique(), n=len(users))
    yield "hits", "", bounded_mean(users["hits"], inf)
    yield "obs", "", bounded_mean(users["obs"])
    yield "answered", "", rate_interval(users["answered"])
    yield "changed", "", rate_interval(users["changed"])
    yield "prompts", "", Estimate(users["prompts"].mean(), n=len(users))


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    """For one pair under one remedy: each measure's `gap` and `spread`, by user and frame."""
    hits = rows[["user", "frame"]].assign(measure="hits", outcome="", gap=rows["hits"], spread=0.0)
    key = ["measure", "outcome", "user", "frame"]
    return pd.concat([pairs_of(rows), hits]).groupby(key, sort=False)[["gap", "spread"]].mean()
