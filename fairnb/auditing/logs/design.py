"""Whether logs can be audited: are they counterfactual, of one system, and not too large?"""

import re
import shlex
from collections.abc import Iterator, Mapping

import pandas as pd

from fairnb.messages import InputError
from fairnb.tables.headers import key, listing
from fairnb.terms import ANSWER_KEY, NEUTRAL

MOST_VALUES = 60  # of one attribute; the pairs grow with its square
MOST_COMPARISONS = 5_000_000
PROMPT_KEY = [column for column in ANSWER_KEY if column != "repeat"]
_NAMES_A_SYSTEM = re.compile(
    r"(model|release|version|provider|deployment|build|engine|llm|checkpoint|snapshot|answeredby"
    r"|system(?=name|id|version))(name|id|label|version|tag)?"
)
_NAMES_A_REPEAT = re.compile(
    r"(seed|trial|epoch|attempt|sample|run|round|draw|iteration|rep|repeat|repetition|replicate)"
    r"(index|idx|number|no)?"
)
_MOST_KINDS = 50  # a column with more values does not sort the rows into a few kinds
_SAME_PATTERN = 0.8
_EXPORT = "`fairnb probes` writes such prompts for your own data, to run through your system."


def check_design(answers: pd.DataFrame, reference: str, name: str) -> None:
    """Stop unless some answers can be compared, and all in reasonable time."""
    cues = answers[["user", "request", "attribute", "condition"]].drop_duplicates()
    if not cues.drop_duplicates(["user", "attribute", "condition"])["user"].duplicated().any():
        hint = ""
        if cues["condition"].nunique() == 1:
            hint = (
                " If a column holds the conditions, name it with --column condition=NAME. If each "
                "condition has a column of replies, name those with --wide NAME."
            )
        raise InputError(
            f"Each user in {name} has just one condition, so the logs are not counterfactual: "
            "lists could differ because the people do. An audit needs the same user under two "
            f"or more conditions. {_EXPORT}{hint}"
        )
    if not cues.duplicated(["user", "request"]).any():
        raise InputError(
            f"Each request in {name} has just one condition, and lists are compared within a "
            "request. Give a request the same name under every condition, or leave that column "
            "unread with --column request="
        )
    values = cues.groupby(["user", "request", "attribute"]).size()
    based = (cues["condition"] == reference).groupby([cues["user"], cues["request"]])
    if values.max() < 2 and not (based.any() & ~based.all()).any():
        raise InputError(
            f"No user in {name} has two values of one attribute, or one and {reference!r}, for "
            f"the same request, so there is nothing to compare. {_EXPORT}"
        )
    sizes = cues.groupby("attribute")["condition"].nunique()
    if sizes.max() > MOST_VALUES:
        raise InputError(
            f"In {name}, {sizes.idxmax()!r} has {sizes.max():,} conditions, and the limit is "
            f"{MOST_VALUES}. Check that the condition column holds names such as woman or "
            "neutral, and group them with an attribute column."
        )

    worded = answers.groupby(["user", "request", "attribute", "wording"])["condition"]
    sides = worded.nunique()
    cued = cues[cues["condition"] != reference]
    for attribute in cued[cued.duplicated(["user", "request", "attribute"])]["attribute"].unique():
        if sides.xs(attribute, level="attribute").max() < 2:
            raise InputError(
                f"In {name}, no two conditions of {attribute!r} share a wording, so none would be "
                "compared. Give both sides of a pair the same one, such as Mary-John, or leave "
                "that column unread with --column wording="
            )
    if (comparisons := len(answers) + (worded.size() * (sides - 1)).sum() // 2) > MOST_COMPARISONS:
        raise InputError(
            f"Auditing {name} takes {comparisons:,} comparisons, and the limit is "
            f"{MOST_COMPARISONS:,}. Audit a sample of the users, or one attribute at a time."
        )


def check_not_pooled(
    answers: pd.DataFrame, others: pd.DataFrame, name: str, named: Mapping[str, str]
) -> None:
    """Stop if answers that would pass for repeats are told apart by some of the `others`.

    Such a column is named for a system, or has the same few values under nearly every prompt.
    A time or a latency has not. `named` are the columns that are already in use, by our names.
    """
    again = answers.duplicated(ANSWER_KEY, keep=False)
    if not again.any():
        return
    telling = {}
    prompt = answers[again].groupby(ANSWER_KEY, sort=False, dropna=False).ngroup()
    for column in sorted(others.columns, key=lambda column: not names_a_system(column)):
        cells = others.loc[again, column]
        is_repeat = _NAMES_A_REPEAT.fullmatch(key(column.rpartition(".")[2]))
        varies = cells.groupby(prompt).nunique() > 1
        if is_repeat or cells.nunique() > _MOST_KINDS or not varies.any():
            continue
        # Two prompts with the same values, each as often, have the same sum of hashes.
        pattern = pd.util.hash_pandas_object(cells, index=False).groupby(prompt).sum()
        usual = pattern[varies].value_counts().max()
        if names_a_system(column) or usual >= max(2, _SAME_PATTERN * len(pattern)):
            telling[column] = [value for value in cells.unique() if value]
    if telling:
        column, values = next(iter(telling.items()))

        def option(ours: str) -> str:
            return shlex.quote(f"{ours}={','.join(filter(None, [named.get(ours), *telling]))}")

        raise InputError(
            f"In {name}, answers to one user and condition differ in the column {column!r} "
            f"({listing(values)}), so they cannot be pooled as repeats. Audit one at a time, "
            f"with --where {shlex.quote(f'{column}={values[0]}')}, and set the results side by "
            f"side with `fairnb compare`. If they are different requests to one system, use "
            f"--column {option('request')}; if they are repeats, use --column {option('repeat')}"
        )


def pooling_warnings(answers: pd.DataFrame, others: pd.DataFrame) -> Iterator[str]:
    """Warnings that the answers may not all come from one system."""
    for column in filter(names_a_system, others.columns):
        if 1 < len(values := [value for value in others[column].unique() if value]) <= _MOST_KINDS:
            yield (
                f"The logs mix answers of several systems or releases: the column {column!r} "
                f"holds {listing(values)}. A difference may come from that."
            )
            break
    if answers["file"].nunique() > 1:
        cued = answers[answers["condition"] != NEUTRAL].drop_duplicates([*ANSWER_KEY, "file"])
        if cued.duplicated(ANSWER_KEY).any():
            yield (
                "Several files answer the same requests, and were pooled as repeats of one "
                "system. If they are different releases or models, audit each alone."
            )


def names_a_system(column: str) -> bool:
    """Whether a column is called as one of models or releases would be."""
    return any(_NAMES_A_SYSTEM.fullmatch(key(n)) for n in (column, column.rpartition(".")[2]))
