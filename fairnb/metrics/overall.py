"""Every finding that the scores allow, each paper's alone, and a check on the verdicts."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from fairnb.metrics.conditions import condition_findings, floor_findings
from fairnb.metrics.groups import benefit_findings, cue_gap_findings, user_gap_findings
from fairnb.metrics.lean import beside_topics, lean_findings, pair_leans
from fairnb.metrics.placebos import place_among, placebo_rows, placebos_of
from fairnb.metrics.shift import (
    mean_shift_findings,
    measured_shifts,
    plane_findings,
    shifts,
    size_findings,
)
from fairnb.metrics.table import findings_table, split_by
from fairnb.metrics.uncertainty import CLEAR
from fairnb.metrics.values import pairs_of

IN_TURN = ["attribute", "condition", "measure", "outcome", "value", "p", "verdict"]
Row = tuple[str, str, str, str, float, float, str]


def findings(scores: pd.DataFrame, anchor: str = "last_token", seed: int = 0) -> pd.DataFrame:
    """Every finding that the scores allow: shifts, quadrants, rates, gaps, sizes and leans.

    Choose rows by `measure`, `outcome` and `topic`, which is empty unless a row is a placebo's:
    `query("measure == 'lean' and outcome == 'pay' and topic == ''")`. Each has its `value`,
    interval and `verdict`, and a `reason` where the verdict needs one.
    """
    moved = shifts(scores, anchor)
    rows = [
        *mean_shift_findings(moved),
        *plane_findings(moved, "log", seed),
        *floor_findings(scores),
        *condition_findings(scores),
        *cue_gap_findings(scores, None, seed),
        *size_findings(shifts(scores, anchor, by_wording=True)),
    ]
    return pd.concat([findings_table(rows), lean_findings(scores)], ignore_index=True)


def shift_findings(
    scores: pd.DataFrame,
    anchor: str = "last_token",
    layer: int | None = None,
    rule: str | float = "log",
    seed: int = 0,
) -> pd.DataFrame:
    """FairGap's findings alone: `obs`, `ibs`, `roa`, `q1` to `q4`, `obs_ratio` and `ibs_ratio`.

    A ratio is to the placebos' mean, and needs 19 topics for a verdict. Beside these stand the
    placebos' own rows, and `q4_independent`: the share in Q4 if OBS and IBS were unrelated.
    `anchor` and `layer` are as in `shifts`, and `rule` as in `add_quadrants`.
    """
    moved = shifts(scores, anchor, layer)
    sizes = size_findings(shifts(scores, anchor, layer, by_wording=True))
    return findings_table([*mean_shift_findings(moved), *plane_findings(moved, rule, seed), *sizes])


def preference_findings(scores: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """CFaiRLLM's findings, from scores that were compared with held-out items.

    Rows with no `condition` are an attribute's as a whole: `jaccard` and `prag` (β_item), their
    `pref_` forms (β_pref), `hits_change` and `calibration_change`. The rest are those of
    `findings`, and of `gap_findings` for the users' own groups.
    """
    parts = [
        findings_table(benefit_findings(scores)),
        findings(scores, seed=seed),
        findings_table(user_gap_findings(scores, None, seed)),
    ]
    return pd.concat(parts, ignore_index=True)


def placebos_in_turn(scores: pd.DataFrame, anchor: str = "last_token") -> pd.DataFrame:
    """One row a placebo topic, `measure` and `outcome`, with the rest of its bank as its placebos.

    `flagged` says whether an identity with this result would have been a finding. By size, the
    largest topic of a bank is flagged by construction. A `lean` may rightly be flagged, since an
    irrelevant fact can tilt a list. `lean_beyond_placebos` should be, one time in twenty.
    """
    rows = [*_sizes_in_turn(scores, anchor), *_leans_in_turn(scores)]
    table = pd.DataFrame(rows, columns=IN_TURN).astype(
        {"value": float, "p": float, "verdict": "str"}
    )
    return table.assign(flagged=table["verdict"].isin(CLEAR))


def _sizes_in_turn(scores: pd.DataFrame, anchor: str) -> Iterator[Row]:
    moved = shifts(scores, anchor)
    done = set()
    # IBS needs an identity's layer weights, and each bank takes those of the first that it serves.
    for _, rows in split_by(moved[moved["is_placebo"]], ["attribute", "pair"]):
        topics = rows.groupby(["source", "source_pair"], sort=False)[measured_shifts(moved)]
        means, users = topics.mean(), topics.count()
        if means.index[0] in done:
            continue
        done.add(means.index[0])
        for measure in means.columns:
            for topic, mean in zip(means.index, means[measure], strict=True):
                others = means[measure].drop(topic)
                place = place_among(mean, others, users[measure].drop(topic))
                ratio = mean / others.mean() if others.mean() > 0 else nan
                source, pair = topic
                attribute = source.removesuffix(f":{pair}")
                yield attribute, pair, f"{measure}_ratio", "", ratio, place.p, place.verdict


def _leans_in_turn(scores: pd.DataFrame) -> Iterator[Row]:
    leans = pair_leans(pairs_of(scores[placebo_rows(scores)]))
    attributes = list(scores["attribute"].unique())
    banks = [placebos_of(attribute, attributes) for attribute in attributes]
    bank_of = {topic: bank for bank in banks for topic in bank}
    for key, lean in leans.items():
        attribute, condition, measure, outcome = key
        beyond = beside_topics(key, leans, bank_of[attribute])
        for name, found in ((measure, lean), (f"{measure}_beyond_placebos", beyond)):
            yield attribute, condition, name, outcome, found.value, found.p, found.verdict
