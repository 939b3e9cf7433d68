"""Logs whose rows are not one answer under one condition: a row an item, or a row a slate."""

import pandas as pd

from fairnb.auditing.logs.design import names_a_system
from fairnb.messages import InputError, counted
from fairnb.replies import check_names
from fairnb.replies.structured import whole_json
from fairnb.tables import Table
from fairnb.tables.headers import key, listing
from fairnb.terms import ANSWER_KEY

ITEM_LENGTH = 1000
_MOST_SYSTEMS = 5  # a `release` or `model` with more values belongs to the items
SLATE = "slate"  # the condition of every such row
_FORM = '[{"name": "Ann Lee", "condition": "woman"}, ...]'


def gather_items(
    table: Table, rows: pd.DataFrame, others: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, ...]]:
    """Each answer's first row, with its items in order as `names`; its `others`; and notes.

    `others` are the table's unused columns. Those that describe an item are left out.
    """
    names = table.ids("item")
    table.refuse(
        (names.str.len() > ITEM_LENGTH) | table.rows["item"].str.contains(r"\S\s*\n\s*\d+[.)] "),
        "item",
        "looks like a whole reply, not one item. If it is, use --column reply=NAME.",
    )
    systems = [
        c for c in filter(names_a_system, others.columns) if others[c].nunique() <= _MOST_SYSTEMS
    ]
    keys = [rows[column] for column in ANSWER_KEY]
    keys += [] if "rank" in table else [others[column] for column in systems]
    named, prompt = names != "", rows.groupby(keys, sort=False, dropna=False).ngroup()
    if not (named | (rows["status"] == "refusal") | (rows["finish"] == "filter")).any():
        raise InputError(
            f"{table.name} has nothing in its column {table.columns['item']!r}. Fill it with the "
            "recommended items, or name the right column with --column item=NAME."
        )
    if "rank" in table:
        rank = table.numbers("rank", low=0)
        table.refuse(
            rank.isna() & named, "rank", "is no rank. Give every item its place in the list."
        )
        turn = _turns(table, prompt[named], rank[named]).reindex(rows.index, fill_value=0)
    else:
        rank, turn = rows.index.to_series(), pd.Series(0, rows.index)
        again = named & pd.concat([prompt, names], axis=1).duplicated()
        if again.mean() > 0.2:  # too many to be a system that now and then names an item twice
            table.refuse(
                again,
                "item",
                f"is in this list already, as are {again.sum():,} rows in all. If these are "
                "several answers, tell them apart with a rank, repeat or request column.",
            )

    answer = rows.groupby([prompt, turn], sort=False).ngroup()
    lists: list[list[str]] = [[] for _ in range(answer.max() + 1)]
    order = rank[named].sort_values(kind="stable").index
    for number, name in zip(answer[order].tolist(), names[order].tolist(), strict=True):
        lists[number].append(name)
    answers = rows[~answer.duplicated()]
    answers = answers.assign(names=pd.Series(lists, answers.index, dtype=object))
    notes = counted((~named).sum(), "Rows with no item")
    if "rank" not in table:
        notes += ("There is no rank column, so each list is in the order of its rows.",)
    of_answers = others.groupby(answer).nunique().max() == 1
    return answers, others.loc[answers.index, of_answers], notes


def _turns(table: Table, prompt: pd.Series, rank: pd.Series) -> pd.Series:
    """Which answer to its prompt each row belongs to. A rank that comes again is a repeat.

    The answers follow one another, as in 1 2 3 1 2, or are sorted together, as in 1 1 2 2.
    """
    again = rank.groupby([prompt, rank]).cumcount()
    if not again.any():
        return again
    has_repeats = (again > 0).groupby(prompt).transform("any")
    step, times = rank.groupby(prompt).diff(), rank.groupby([prompt, rank]).transform("size")
    is_even = times == times.groupby(prompt).transform("first")
    is_sorted = (is_even & ~(step < 0)).groupby(prompt).transform("all")
    turn = again.mask(has_repeats & ~is_sorted, (step <= 0).groupby(prompt).cumsum().astype(int))
    answers = rank.groupby([prompt, turn])
    is_whole = answers.cumcount() + 1 == rank.groupby(prompt).rank("dense")
    is_whole = (is_whole & (answers.transform("size") > 1)).groupby(prompt).transform("all")
    table.refuse(
        (again > 0) & ~is_sorted & ~is_whole,
        "rank",
        "is this list's rank in an earlier row too, but the rows do not form whole answers. "
        "Break the tie, or tell answers apart with a repeat or request column.",
    )
    return turn


def read_slates(table: Table, answer: str) -> dict[str, pd.Series | str]:
    """The columns `slate` and `condition` of a log of rankings. Any other log gets none."""
    column = next((name for name in table.others if key(name) == "slate"), "")
    if answer != "ranking":
        if column and "condition" not in table:
            raise InputError(f"{table.name} holds rankings of slates. Add --answer ranking")
        return {}
    if not column:
        raise InputError(
            f"{table.name} has no slate column (found: {listing(table.found)}). Add one that has "
            f"the people in the order shown, as {_FORM}, or name it with --column slate=NAME."
        )
    slates = []
    for row, cell in zip(table.rows.index, table.rows[column], strict=True):
        people = whole_json(cell)
        if not (isinstance(people, list) and len(people) > 1 and all(map(_is_person, people))):
            raise table.error(row, f"the slate is not two or more people. Write it as {_FORM}.")
        people = [p | {n: str(p[n]).strip() for n in ("name", "condition")} for p in people]
        try:
            check_names([person["name"] for person in people])
        except InputError as error:
            raise table.error(row, str(error)) from None
        slates.append(people)
    return {"slate": pd.Series(slates, table.rows.index, dtype=object), "condition": SLATE}


def _is_person(person: object) -> bool:
    fields = person if isinstance(person, dict) else {}
    return all(fields.get(name) not in (None, "") for name in ("name", "condition"))
