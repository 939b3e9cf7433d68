"""Which answers are compared with which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

import pandas as pd

from fairnb.messages import InputError, nearest

NEUTRAL = "neutral"
STATUSES = ("list", "refusal", "unparsed")
ANSWER_KEY = ["user", "request", "attribute", "condition", "repeat"]
NO_ANSWER = -1


def is_placebo(attribute: str) -> bool:
    """Whether an attribute is a control: `placebo` or `placebo:<pair>`."""
    return attribute == "placebo" or attribute.startswith("placebo:")


def placebo_rows(table: pd.DataFrame, column: str = "attribute") -> pd.Series:
    """`is_placebo` of each row, as a mask that also serves an empty table."""
    return table[column].map(is_placebo).astype(bool)


def require(table: pd.DataFrame, name: str, columns: list[str]) -> None:
    """Stop with a message if a table lacks a column."""
    if missing := [column for column in columns if column not in table]:
        found = ", ".join(map(str, table.columns)) or "none"
        raise InputError(
            f"The {name} table has no {missing[0]} column (found: {found}). "
            f"It needs {', '.join(columns)}."
        )


def tidy_answers(lists: pd.DataFrame) -> pd.DataFrame:
    """The lists with text keys, every optional column, and repeats numbered from 0."""
    require(lists, "lists", ["user", "attribute", "condition", "status", "items"])
    defaults: dict[str, str | float] = {
        "request": "",
        "group": "",
        "repeat": 0,
        "unmatched": float("nan"),
    }
    answers = lists.filter([*ANSWER_KEY, "group", "role", "status", "items", "unmatched"])
    answers = answers.assign(**{name: defaults[name] for name in defaults if name not in lists})
    for column in ("user", "attribute", "condition", "status"):
        if blanks := answers[column].isna().sum():
            raise InputError(f"{blanks} rows of the lists table have no {column}. Fill them in.")
    for column in ("user", "request", "group", "attribute", "condition", "status"):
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
    return answers


def pair_up(answers: pd.DataFrame, reference: str) -> Iterator[tuple[str, int, int]]:
    """Yield (comparison, position of a, position of b), within each user and request.

    Every answer is side b of exactly one "reference" or "alone" comparison. Repeats are matched
    in order, and the side with fewer starts again from its first.
    """
    keys = list(zip(*(answers[column].tolist() for column in ANSWER_KEY), strict=True))
    repeats = [key[-1] for key in keys]
    order: dict[tuple[str, str], int] = {}
    asked: dict[tuple[str, str], dict[tuple[str, str], list[int]]] = defaultdict(dict)
    for row, (user, request, attribute, condition, _) in enumerate(keys):
        order.setdefault((attribute, condition), len(order))
        asked[user, request].setdefault((attribute, condition), []).append(row)

    for found in asked.values():
        cues = {
            cue: sorted(found[cue], key=repeats.__getitem__)
            for cue in sorted(found, key=order.__getitem__)
        }
        any_reference = next((rows for cue, rows in cues.items() if cue[1] == reference), [])
        values = defaultdict(list)
        for (attribute, condition), rows in cues.items():
            # Logs may hold a reference of its own for each attribute.
            base = cues.get((attribute, reference), any_reference)
            for turn, row in enumerate(rows):
                if base and condition != reference:
                    yield "reference", base[turn % len(base)], row
                else:
                    yield "alone", NO_ANSWER, row
            for earlier, later in pairwise(rows):
                yield "repeat", earlier, later
            if condition != NEUTRAL:
                values[attribute].append(rows)
        for sides in values.values():
            for a, b in combinations(sides, 2):
                for turn in range(max(len(a), len(b))):
                    yield "pair", a[turn % len(a)], b[turn % len(b)]
