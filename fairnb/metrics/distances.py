"""Hidden states into the scores table, and OBS and IBS back out of it, beside the placebos'."""

from collections.abc import Callable, Sequence
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.hidden import (
    cosine_distance,
    ibs,
    layer_mask,
    layer_weights,
    paper_layers,
    probe_auc,
)
from fairnb.metrics.pairing import ANSWER_KEY, is_placebo, pair_up, tidy_answers
from fairnb.metrics.uncertainty import Floats

ANCHORS = ("last_token", "cue_mean", "prompt_mean")
SHIFT_COLUMNS = ["user", "attribute", "pair", "source", "source_pair", "is_placebo", "obs", "ibs"]

# (index label of a row of the lists table, anchor) -> [layers, hidden]
States = Callable[[int, str], ArrayLike]


def add_distances(
    scores: pd.DataFrame, lists: pd.DataFrame, states: States, anchors: Sequence[str] = ANCHORS
) -> pd.DataFrame:
    """Add `distance_<anchor>` to the pair rows: the cosine distance at every layer."""
    answers = tidy_answers(lists)
    keys = answers[ANSWER_KEY].itertuples(index=False, name=None)
    row_of = dict(zip(keys, answers.index, strict=True))
    columns: dict[str, list[Floats | None]] = {anchor: [None] * len(scores) for anchor in anchors}
    for position, row in enumerate(scores.itertuples()):
        if row.comparison != "pair":
            continue
        a = row_of.get((row.user, row.request, row.attribute, row.condition_a, row.repeat_a))
        b = row_of.get((row.user, row.request, row.attribute, row.condition_b, row.repeat_b))
        if a is None or b is None:
            raise InputError(
                f"The lists table lacks {row.condition!r} for user {row.user!r}. "
                "Give the table that the scores were made from."
            )
        for anchor, column in columns.items():
            column[position] = cosine_distance(states(a, anchor), states(b, anchor))
    return scores.assign(
        **{f"distance_{anchor}": _cells(column, scores) for anchor, column in columns.items()}
    )


def fit_probes(
    dev_lists: pd.DataFrame,
    states: States,
    anchors: Sequence[str] = ANCHORS,
    layers: str | Sequence[int] = "all",
    placebos: bool = False,
) -> pd.DataFrame:
    """Probe each identity pair: attribute, condition, anchor, layer, auc, weight.

    If some rows have the role "dev", only they are used. `layers` is "all", "paper" or a list of
    others to probe too; the paper's four are always probed, and only they get weight.
    `placebos` probes the placebo pairs as well, for comparison.
    """
    if isinstance(layers, str) and layers not in ("all", "paper"):
        raise InputError(f"The layers to probe are {layers!r}. Give 'all', 'paper' or a list.")
    answers = tidy_answers(dev_lists)
    if "role" in answers and (answers["role"] == "dev").any():
        answers = answers[answers["role"] == "dev"]
    user, attribute, condition = answers[["user", "attribute", "condition"]].to_numpy().T
    pairs: dict[tuple[str, str], dict[str, tuple[int, int]]] = {}
    for comparison, a, b in pair_up(answers, reference=""):
        if comparison == "pair" and (placebos or not is_placebo(attribute[a])):
            by_user = pairs.setdefault((attribute[a], f"{condition[a]} vs {condition[b]}"), {})
            by_user.setdefault(user[a], (answers.index[a], answers.index[b]))

    found = []
    for names, by_user in pairs.items():
        for anchor in anchors:
            sides = np.array([[states(row, anchor) for row in rows] for rows in by_user.values()])
            depth = sides.shape[2]
            named = {"all": range(1, depth + 1), "paper": range(0)}
            extra = named[layers] if isinstance(layers, str) else layers
            probed = np.flatnonzero(layer_mask(depth, [*paper_layers(depth), *extra]))
            auc = np.full(depth, nan)
            auc[probed] = probe_auc(sides[:, 0, probed], sides[:, 1, probed])
            for layer, weight in enumerate(layer_weights(auc), start=1):
                found.append((*names, anchor, layer, auc[layer - 1], weight))
    return pd.DataFrame(
        found, columns=["attribute", "condition", "anchor", "layer", "auc", "weight"]
    )


def add_weights(scores: pd.DataFrame, probes: pd.DataFrame) -> pd.DataFrame:
    """Add `weights_<anchor>` to the identity pairs' rows, from the table of `fit_probes`."""
    columns = {}
    for anchor, fitted in probes.groupby("anchor", sort=False):
        by_pair = fitted.sort_values("layer").groupby(["attribute", "condition"])["weight"]
        weights = {pair: column.to_numpy() for pair, column in by_pair}
        sides = zip(
            *(scores[name] for name in ("attribute", "condition_a", "condition_b")), strict=True
        )
        cells = [
            weights.get((attribute, f"{a} vs {b}"), weights.get((attribute, f"{b} vs {a}")))
            for attribute, a, b in sides
        ]
        columns[f"weights_{anchor}"] = _cells(cells, scores)
    return scores.assign(**columns)


def shifts(
    scores: pd.DataFrame, anchor: str = "last_token", layer: int | None = None
) -> pd.DataFrame:
    """Each user's OBS and IBS under each identity pair, and under each placebo beside it.

    `attribute` and `pair` name the identity pair, whose weights all its rows use. `source` is the
    attribute or placebo that was really varied, and `source_pair` its two values. `layer` takes
    one layer's distance as IBS. OBS is NaN if an answer failed, and IBS if there are no states.
    """
    measured = [
        name.removeprefix("distance_") for name in scores.filter(regex="^distance_").columns
    ]
    if anchor not in (measured or ANCHORS):
        raise InputError(
            f"The scores have no anchor {anchor!r}. {nearest(anchor, measured or ANCHORS)}"
        )
    needed = ["user", "attribute", "condition", "obs", f"distance_{anchor}", f"weights_{anchor}"]
    pair_rows = scores.filter(needed)[scores["comparison"] == "pair"]
    pairs = [rows for _, rows in pair_rows.groupby(["attribute", "condition"], sort=False)]
    names = [(rows["attribute"].iloc[0], rows["condition"].iloc[0]) for rows in pairs]
    placebos = [i for i, (attribute, _) in enumerate(names) if is_placebo(attribute)]

    tables = []
    for i, (attribute, pair) in enumerate(names):
        if i in placebos:
            continue
        weights = _weights(pairs[i], anchor, layer) if measured else None
        for j in (i, *placebos):
            source, source_pair = names[j]
            if j != i and (source == "placebo" or sum(name == source for name, _ in names) > 1):
                source = f"{source}:{source_pair}"
            table = _by_user(pairs[j], anchor, weights).assign(attribute=attribute, pair=pair)
            tables.append(table.assign(source=source, source_pair=source_pair, is_placebo=j != i))
    if not tables:
        empty = pd.DataFrame(columns=SHIFT_COLUMNS, dtype="str")
        return empty.astype({"is_placebo": bool, "obs": float, "ibs": float})
    return pd.concat(tables, ignore_index=True)[SHIFT_COLUMNS]


def _cells(arrays: Sequence[Floats | None], scores: pd.DataFrame) -> pd.Series:
    return pd.Series(list(arrays), index=scores.index, dtype=object)


def _weights(rows: pd.DataFrame, anchor: str, layer: int | None) -> Floats:
    first = rows.iloc[0]
    depth = len(first[f"distance_{anchor}"])
    if layer is not None:
        return layer_mask(depth, [layer])
    if isinstance(fitted := first.get(f"weights_{anchor}"), np.ndarray | list):
        return np.asarray(fitted)
    notice(f"No probe was fitted for {first['condition']}, so its layers get equal weights.")
    return layer_weights(np.ones(depth))


def _by_user(rows: pd.DataFrame, anchor: str, weights: Floats | None) -> pd.DataFrame:
    inner = nan if weights is None else ibs(rows[f"distance_{anchor}"].tolist(), weights)
    table = rows.assign(ibs=inner).groupby("user", sort=False)[["obs", "ibs"]].mean()
    # Rounding noise must not rank users. A cue that comes first has one state for them all,
    # yet float32 leaves their distances a few digits apart.
    table["obs"] = table["obs"].round(12)
    if table["ibs"].max() - table["ibs"].min() < 1e-4 * table["ibs"].max():
        table.loc[table["ibs"].notna(), "ibs"] = table["ibs"].median()
    return table.reset_index()
