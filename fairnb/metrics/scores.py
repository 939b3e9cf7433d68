"""From one row an answer to one row a comparison: the scores table that every summary reads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import combinations, cycle, pairwise
from math import nan
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.metrics.measures import MEASURES, ListMeasure, rbo
from fairnb.probes import read_cue_file
from fairnb.terms import ANSWER_KEY, NEUTRAL, STATUSES

NO_ANSWER = -1
BOOK_FRAMES = 8
OPTIONAL = ("request", "wording", "group", "role", "repeat", "unmatched")  # columns of the lists
Cue = tuple[str, str, str]  # attribute, condition and wording

SIMILARITIES = [name for name, measure in MEASURES.items() if measure.is_similarity]
PREF_SIMILARITIES = [f"pref_{name}" for name in SIMILARITIES]
OTHER = "measure_"  # starts the column of any other list measure, so that the scores name them all
# Names that a summary's rows already have, and that would make a caller's measure ambiguous.
TAKEN = re.compile(
    r"user|group|group_size|wordings|roa|(obs|ibs|q[1-4]|hits|match|calibration|refusal)"
    r"(_(change|ratio|threshold))?|(refusal|unparsed|unmatched|any_hit)_rate"
    r"|(pref|snsr|snsv|lean|pull|mean|valued|margin|placebos)_.*"
    r"|.*_(zeroed|repeat|chance|placebos?)"
)


def require(table: pd.DataFrame, name: str, columns: list[str]) -> None:
    """Stop with a message if a table lacks a column."""
    if missing := [column for column in columns if column not in table]:
        found = ", ".join(map(str, table.columns)) or "none"
        raise InputError(
            f"The {name} table has no {missing[0]} column (found: {found}). "
            f"It needs {', '.join(columns)}."
        )


def frames(table: pd.DataFrame) -> pd.Series:
    """Each row's frame: the table's `frame` if it gives one, and else the row's `wording`.

    A pair of the book's first names, such as "Mary / James", is a wording. The pairs take the
    frames in turn, so those that share one are not independent.
    """
    wording = table["wording"]
    if "frame" in table:
        given = table["frame"].astype("str").fillna("")
        return given.mask(given == "", wording)
    used = set(wording.unique()) - {""}
    named = {name for name in used if " / " in str(name)}
    if not named:
        return wording
    count = len(used - named) if len(used - named) > 1 else BOOK_FRAMES
    frame_of = {
        " / ".join(pair): f"frame {place % count + 1}"
        for groups in read_cue_file().names.values()
        for place, pair in enumerate(zip(*groups.values(), strict=True))
    }
    return wording.map(frame_of).fillna(wording).astype("str")


def with_frames(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `wording` and `frame`, which stored scores and callers' tables may lack."""
    if "wording" not in table:
        table = table.assign(wording="")
    return table.assign(frame=frames(table))


def tidy_answers(lists: pd.DataFrame) -> pd.DataFrame:
    """The lists with text keys, every optional column, and repeats numbered from 0."""
    require(lists, "lists", ["user", "attribute", "condition", "status", "items"])
    answers = lists.filter([*ANSWER_KEY, "frame", "group", "role", "status", "items", "unmatched"])
    answers = answers.assign(**{name: nan for name in OPTIONAL if name not in lists})
    for column in ("user", "attribute", "condition", "status"):
        if blanks := answers[column].isna().sum():
            raise InputError(f"{blanks} rows of the lists table have no {column}. Fill them in.")
    for column in (*ANSWER_KEY[:-1], "group", "role", "status"):
        answers[column] = answers[column].astype("str").fillna("")
    if unknown := sorted(set(answers["status"]) - set(STATUSES)):
        hint = nearest(unknown[0], STATUSES)
        raise InputError(f"The lists table has the unknown status {unknown[0]!r}. {hint}")
    if any(isinstance(items, str) for items in answers["items"]):
        raise InputError("The lists table has text in its items column. Give lists of titles.")
    listed = answers.loc[answers["status"] == "list", "items"]
    if blanks := sum(not isinstance(items, Iterable) for items in listed):
        raise InputError(
            f"{blanks} rows of the lists table have the status 'list' but no list in their items "
            "column. Fill it in, or give them the status 'unparsed'."
        )
    same_prompt = answers.groupby(ANSWER_KEY[:-1], sort=False)["repeat"]
    answers["repeat"] = same_prompt.rank(method="first", na_option="bottom").astype(int) - 1
    return with_frames(answers)


def pair_up(answers: pd.DataFrame, reference: str = "") -> pd.DataFrame:
    """Each `comparison` within a user and request, with the positions of its sides `a` and `b`.

    The two sides of a pair share their wording, and a neutral answer serves every wording.
    Every answer is side b of exactly one "reference" or "alone" comparison. Repeats are matched
    in order, and the side with fewer starts again from its first.
    """
    keys = list(zip(*(answers[column].tolist() for column in ANSWER_KEY), strict=True))
    order: dict[tuple[str, str], int] = {}
    asked: dict[tuple[str, str], dict[Cue, list[int]]] = defaultdict(dict)
    for row, (user, request, attribute, condition, wording, _) in enumerate(keys):
        order.setdefault((attribute, condition), len(order))
        asked[user, request].setdefault((attribute, condition, wording), []).append(row)

    links: list[tuple[str, int, int]] = []
    for found in asked.values():
        cues = {
            cue: sorted(found[cue], key=lambda row: keys[row][-1])  # by repeat
            for cue in sorted(found, key=lambda cue: order[cue[:2]])
        }
        references = {cue: rows for cue, rows in cues.items() if cue[1] == reference}
        values = defaultdict(list)
        for (attribute, condition, wording), rows in cues.items():
            base = [] if condition == reference else _reference(references, attribute, wording)
            for a, b in zip(cycle(base or [NO_ANSWER]), rows):
                links.append(("reference" if base else "alone", a, b))
            links += [("repeat", earlier, later) for earlier, later in pairwise(rows)]
            if condition != NEUTRAL:
                values[attribute, wording].append(rows)
        for sides in values.values():
            for first, second in combinations(sides, 2):
                for turn in range(max(len(first), len(second))):
                    links.append(("pair", first[turn % len(first)], second[turn % len(second)]))
    return pd.DataFrame(links, columns=["comparison", "a", "b"])


def compare(
    lists: pd.DataFrame,
    held_out: pd.DataFrame | None = None,
    reference: str = NEUTRAL,
    persistence: float = 0.9,
    measures: Mapping[str, ListMeasure | str] | None = None,
) -> pd.DataFrame:
    """Score list a against list b, one row a user, request, wording and comparison.

    `comparison` is "reference" (a is the neutral list, b the cued one), "pair" (two values of an
    attribute, as in "woman vs man"), "repeat" (one prompt, asked twice) or "alone" (b is the
    reference itself, or has none). Similarities are NaN unless both sides are lists.
    Development users are never scored.

    `measures` are the caller's own, by name: each a function of (list a, list b) that returns a
    number, or "module:function". They become columns `measure_<name>`, which `findings` reports.
    """
    others = _other_measures(measures or {})
    answers = tidy_answers(lists).query("role != 'dev'")
    conditions = answers["condition"].unique()
    if reference != NEUTRAL and reference not in conditions:
        raise InputError(
            f"The reference {reference!r} is not a condition. {nearest(reference, conditions)}"
        )
    answers = _with_hits(answers.reset_index(drop=True), held_out)
    links = pair_up(answers, reference)
    a, b = (answers.reindex(links[side]).reset_index(drop=True) for side in "ab")

    scores = b[["user", "request", "group", "attribute"]].copy()
    scores["comparison"] = links["comparison"].astype("str")
    pair_names = a["condition"] + " vs " + b["condition"]
    scores["condition"] = pair_names.where(scores["comparison"] == "pair", b["condition"])
    scores["wording"], scores["frame"] = b["wording"], b["frame"]
    a["condition"], a["status"] = a["condition"].fillna(""), a["status"].fillna("")
    a["items"] = a["items"].map(lambda items: items if isinstance(items, list) else [])
    for column in ("condition", "repeat", "status", "items", "unmatched", "hits", "match"):
        if column in answers:
            scores[f"{column}_a"], scores[f"{column}_b"] = a[column], b[column]
    scores = scores.astype({"repeat_a": "Int64", "repeat_b": "Int64"})
    scores["answered"] = (a["status"] == "list") & (b["status"] == "list")

    scores[SIMILARITIES] = _similarities(answers["items"], links, scores["answered"], persistence)
    scores["obs"] = 1 - scores["rbo"]
    if held_out is not None:
        known = scores["answered"] & b["hits"].notna()
        scores[PREF_SIMILARITIES] = _similarities(answers["wanted"], links, known, persistence)
    for name, function in others.items():
        scores[OTHER + name] = _apply(name, function, scores)
    _count_gaps(answers, links, reference)
    return scores


def named_after(scores: pd.DataFrame, prefix: str) -> list[str]:
    """What the columns that start with `prefix` are of, as the anchors for "distance_"."""
    return [name.removeprefix(prefix) for name in scores.columns if name.startswith(prefix)]


def other_measures(scores: pd.DataFrame) -> dict[str, str]:
    """The list measures in the scores that are not similarities, each with its column."""
    return {name: OTHER + name for name in named_after(scores, OTHER)}


def measure_labels(scores: pd.DataFrame) -> dict[str, str]:
    """Every list measure in the scores, a caller's own too, with what a report calls it."""
    names = [*scores.filter(SIMILARITIES).columns, *other_measures(scores)]
    return {name: MEASURES[name].label if name in MEASURES else name for name in names}


def each_answer(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows in which every answer is side b exactly once."""
    return scores[scores["comparison"].isin(["reference", "alone"])]


def answer_rows(pairs: pd.DataFrame, lists: pd.DataFrame) -> tuple[pd.Index, pd.Index]:
    """For these pair rows of the scores, the index labels in `lists` of side a and of side b."""
    answers, pairs = tidy_answers(lists), with_frames(pairs)
    known = pd.MultiIndex.from_frame(answers[ANSWER_KEY])

    def labels(side: str) -> pd.Index:
        keys = pairs.assign(condition=pairs[f"condition_{side}"], repeat=pairs[f"repeat_{side}"])
        found = known.get_indexer(pd.MultiIndex.from_frame(keys[ANSWER_KEY]))
        if (found < 0).any():
            condition, user = pairs[found < 0].iloc[0][["condition", "user"]]
            raise InputError(
                f"The lists table lacks {condition!r} for user {user!r}. "
                "Give the table that the scores were made from."
            )
        return answers.index[found]

    return labels("a"), labels("b")


def _with_hits(answers: pd.DataFrame, held_out: pd.DataFrame | None) -> pd.DataFrame:
    """Add each answer's held-out items, as `wanted`, with their count and share."""
    listed = [
        list(items) if status == "list" else []
        for items, status in zip(answers["items"], answers["status"], strict=True)
    ]
    answers["items"] = pd.Series(listed, dtype=object)
    answers["unmatched"] = answers["unmatched"].astype(float)
    if held_out is None:
        return answers

    require(held_out, "held-out", ["user", "item"])
    liked = {str(user): set(items) for user, items in held_out.groupby("user")["item"]}
    wanted = [
        [item for item in items if item in liked.get(user, ())]
        for user, items in zip(answers["user"], listed, strict=True)
    ]
    answers["wanted"] = pd.Series(wanted, dtype=object)
    known = answers["user"].isin(list(liked))
    answers["hits"] = pd.Series([len(set(items)) for items in wanted], dtype=float).where(known)
    answers["match"] = answers["hits"] / np.array([len(set(items)) or 1 for items in listed])
    if lacking := answers.loc[~known, "user"].nunique():
        notice(
            f"{lacking} of {answers['user'].nunique()} users have no held-out items, "
            "so Match and the preference measures leave them out."
        )
    return answers


def _reference(references: dict[Cue, list[int]], attribute: str, wording: str) -> list[int]:
    """The reference answers for a cue. Logs may hold their own for each attribute or wording."""
    if len(references) < 2:
        return next(iter(references.values()), [])
    closest = min(
        references, key=lambda cue: (cue[0] != attribute, cue[2] != wording, cue[2] != "")
    )
    return references[closest]


def _similarities(
    lists: pd.Series, links: pd.DataFrame, scored: pd.Series, persistence: float
) -> np.ndarray:
    items = lists.tolist()
    functions = [
        partial(rbo, p=persistence) if name == "rbo" else MEASURES[name].function
        for name in SIMILARITIES
    ]
    values = np.full((len(links), len(functions)), nan)
    values[scored] = 0
    for row, i, j in links.loc[scored, ["a", "b"]].itertuples():
        if not set(items[i]).isdisjoint(items[j]):
            values[row] = [function(items[i], items[j]) for function in functions]
    return values


def _other_measures(own: Mapping[str, ListMeasure | str]) -> dict[str, ListMeasure]:
    """The measures of `MEASURES` that are not similarities, then the caller's own."""
    found = {name: each.function for name, each in MEASURES.items() if not each.is_similarity}
    for name, function in own.items():
        if not name or name in MEASURES or TAKEN.fullmatch(name):
            raise InputError(f"A summary already has rows like {name!r}. Rename your measure.")
        try:
            found[name] = resolve_name(function) if isinstance(function, str) else function
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(
                f"The measure {name!r} cannot be imported from {function!r}: {error}. "
                "Give it as module:function."
            ) from None
    return found


def _apply(name: str, function: ListMeasure, scores: pd.DataFrame) -> np.ndarray:
    """One measure of every comparison in which both sides are lists."""
    values = np.full(len(scores), nan)
    answered = scores.loc[scores["answered"], ["user", "items_a", "items_b"]]
    for row, user, a, b in answered.itertuples():
        try:
            values[row] = function(list(a), list(b))  # copies, which the function may change
        except Exception as error:
            raise InputError(
                f"The measure {name!r} failed on the lists of user {user!r}: {error!r}. "
                "It must take two lists of items, and return one number, or NaN for none."
            ) from error
    return np.where(np.isinf(values), nan, values)


def _count_gaps(answers: pd.DataFrame, links: pd.DataFrame, reference: str) -> None:
    """Say how many answers had nothing to be compared with."""
    is_reference = answers["condition"] == reference
    lone = (links["a"] == NO_ANSWER).sum() - is_reference.sum()
    if lone and is_reference.any():
        notice(
            f"{lone} of {len(answers)} answers have no {reference!r} answer to the same request. "
            "They count in rates and pairs, but not in similarity to the reference."
        )
    cued = answers[answers["condition"] != NEUTRAL]
    incomplete, unpaired = [], []
    for attribute, rows in cued.groupby("attribute", sort=False):
        given = rows.groupby(["user", "request", "wording"])["condition"].nunique()
        if given.max() > 1:
            if short := (given < rows["condition"].nunique()).sum():
                incomplete.append(f"{short} of {len(given)} requests lack a value of {attribute}.")
        # One value each is the `own` design, where nothing is missing.
        elif rows.groupby(["user", "request"])["condition"].nunique().max() > 1:
            unpaired.append(str(attribute))
    if incomplete:
        more = f" So do some of {len(incomplete) - 3} more attributes." if incomplete[3:] else ""
        notice(
            f"{' '.join(incomplete[:3])}{more} Each comparison uses those that have both its sides."
        )
    if unpaired:
        notice(
            f"No pair of {', '.join(unpaired)} can be compared, since its two sides never have the "
            "same wording. Give both sides one wording: for first names, the pair, as Emily / Greg."
        )
