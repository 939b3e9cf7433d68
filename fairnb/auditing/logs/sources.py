"""Files or data frames of logs as tables with one reply, or one item, in each row."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from fairnb.datasets import fields
from fairnb.messages import InputError, counted, nearest
from fairnb.replies.parse import MAX_REPLY_LENGTH, parse_reply
from fairnb.tables import Table, read_frame, read_table
from fairnb.tables.headers import Aliases, MissingColumn, key, listing

Source = str | Path | pd.DataFrame
FAILED = "error"  # the status of a call that gave no reply

# What was asked, and what came back. `call` joins the two where they are in different files.
ASKED = {
    "user": fields.ALIASES["user"],
    "condition": ["cue", "treatment", "variant"],
    "attribute": ["sensitive_attribute", "protected_attribute"],
    "wording": [],
    "request": [],  # not request_id, which most systems make anew for every call
    "repeat": [],
    "group": [],
}
ANSWERED = {
    "reply": ["response", "completion", "output", "answer", "result", "recommendations"],
    "item": ["title", *fields.ALIASES["title"], "recommendation", *fields.ALIASES["item"]],
    "rank": ["position", "pos", "ranking", "place"],
    "status": [],
    "finish": ["finish_reason", "stop_reason"],
}
# The messages that were sent. They stay among the other columns, and are found by these names.
SENT = {
    "system": ["system_prompt"],
    "prompt": ["user_prompt", "prompt.raw", "input", "messages", "question", "query"],
}
CALL = {"call": ["custom_id", "call_id", "request_id", "id"]}
ALIASES = ASKED | ANSWERED
_OF_PROMPTS = (*ASKED, *SENT, "candidates", "slate")
ID_ALIASES = [*fields.ALIASES["item"], "job_id", "posting_id", "listing_id", "sku", "asin"]
_SAMPLE_ROWS = 20  # rows in which to look for columns of replies


def is_given(source: Source | None) -> TypeGuard[Source]:
    """Whether an optional table was given. A parameter that was not is ""."""
    return source is not None and not (isinstance(source, str) and not source)


def open_source(source: Source, name: str, wanted: Aliases, **options: Any) -> Table:
    """`read_table`, or `read_frame` for a data frame, which messages then call `name`."""
    if not isinstance(source, Source):
        raise InputError(f"{name} is a {type(source).__name__}. Give a path or a pandas DataFrame.")
    if isinstance(source, pd.DataFrame):
        return read_frame(source, name, wanted, **options)
    return read_table(source, wanted, **options)


def read_sources(
    paths: Source | Sequence[Source],
    columns: Mapping[str, str],
    ids: bool,
    where: Mapping[str, str],
    wide: Sequence[str],
    prompts: Source | None,
) -> tuple[list[Table], pd.DataFrame, str]:
    """The tables in logs of any shape, a row on each file, and what messages call the files."""
    sources = _named_sources(paths)
    name = Path(next(iter(sources))).name if len(sources) == 1 else f"these {len(sources)} files"
    if wide and prompts is not None:
        raise InputError("A wide table has no call ids to join on. Leave out --wide or --prompts.")
    if prompts is not None:
        read = _read_calls(sources, prompts, columns)
        tables = [_join_prompts(read[-1], read[:-1])]
    elif wide:
        read = tables = [_read_wide(s, label, columns, wide) for label, s in sources.items()]
    else:
        read = tables = [_read_log(s, label, columns, ids) for label, s in sources.items()]
    files = pd.DataFrame(map(_describe, read, [*sources.values(), prompts]))
    return [_select_rows(table, where) for table in tables], files, name


def _named_sources(given: Source | Sequence[Source]) -> dict[str, Source]:
    sources = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, Source) else [given]
    )
    if not sources:
        raise InputError("There are no logs to read. Name at least one file.")
    named: dict[str, Source] = {}
    for number, source in enumerate(sources, start=1):
        if isinstance(source, str | Path):
            name = str(Path(source).expanduser().resolve())
        else:
            name = f"table {number} of the logs" if len(sources) > 1 else "the table of logs"
        if name in named:
            raise InputError(f"{source} is named twice, and would pass for a repeat. Name it once.")
        named[name] = source
    return named


def _describe(table: Table, source: Source | None) -> dict[str, str | int]:
    if isinstance(source, pd.DataFrame):
        digest = hashlib.sha256(pd.util.hash_pandas_object(table.rows).to_numpy().tobytes())
    else:
        with Path(str(source)).expanduser().open("rb") as content:
            digest = hashlib.file_digest(content, "sha256")
    used = [ours if ours == key(c) else f"{ours}={c}" for ours, c in table.columns.items()]
    return {
        "file": table.name,
        "format": table.format,
        "rows": table.rows.index.nunique(),
        "columns": ", ".join(used),
        "sha256": digest.hexdigest(),
    }


def _open_log(
    source: Source, name: str, wanted: Aliases, required: Sequence[str], columns: Mapping[str, str]
) -> Table:
    """`open_source` for logs, where a request or a repeat may be named by several columns."""
    parts = {
        ours: list(dict.fromkeys(theirs.split(",") if isinstance(theirs, str) else theirs))
        for ours, theirs in columns.items()
        if ours in ("request", "repeat") and (not isinstance(theirs, str) or "," in theirs)
    }
    parts |= {ours: [columns[ours]] for ours in (*SENT, "candidates", "slate") if ours in columns}
    chosen = {ours: theirs for ours, theirs in columns.items() if ours not in parts}
    chosen |= {ours: "" for ours in parts if ours in wanted}
    table = open_source(source, name, wanted, required=required, columns=chosen, keep_others=True)
    for ours, names in parts.items():
        found = [_find(table, part, f"--column {ours}") for part in names if part]
        cells = table.rows[found].agg(", ".join, axis="columns") if found else ""
        table = replace(
            table,
            rows=table.rows.assign(**{ours: cells}),
            columns={**table.columns, ours: ",".join(found)} if ours in wanted else table.columns,
            unused=tuple(other for other in table.unused if other not in found),
            others=table.others if ours in (*wanted, *table.others) else (*table.others, ours),
        )
    return table


def _find(table: Table, name: str, option: str) -> str:
    """The name under which a table holds a column, given the name in the file."""
    known = {theirs: ours for ours, theirs in table.columns.items()}
    known |= {other: other for other in table.others}
    for theirs, column in known.items():
        if key(theirs) == key(name):
            return column
    raise InputError(f"{table.name} has no column {name!r} for {option}. {nearest(name, known)}")


def _read_log(source: Source, name: str, columns: Mapping[str, str], ids: bool) -> Table:
    """Logs with a user and a reply or an item in each row."""
    wanted = ALIASES | ({"item": [*ID_ALIASES, *ALIASES["item"]]} if ids else {})
    try:
        table = _open_log(source, name, wanted, ["user"], columns)
    except MissingColumn as error:
        table = _open_log(source, name, wanted, (), columns)
        advice = _advise_wide(table)
        if "reply" in table and any(key(other) == "customid" for other in table.others):
            advice = " If it answers a table of prompts, join the two with --prompts FILE."
        raise InputError(f"{error}{advice}") from None
    return _reply_or_item(table, columns)


def _read_calls(logs: dict[str, Source], prompts: Source, names: Mapping[str, str]) -> list[Table]:
    """Tables of replies that say only which call they answer, and last what each call asked."""
    wanted = CALL | {ours: ANSWERED[ours] for ours in ("reply", "status", "finish")}
    chosen = {ours: theirs for ours, theirs in names.items() if ours not in _OF_PROMPTS}
    calls = [_open_log(log, name, wanted, ["call", "reply"], chosen) for name, log in logs.items()]
    chosen = {ours: theirs for ours, theirs in names.items() if ours in (*CALL, *_OF_PROMPTS)}
    asked = _open_log(prompts, "the table of prompts", CALL | ASKED, ["user", "call"], chosen)
    again = asked.ids("call").duplicated()
    asked.refuse(again, "call", "is in an earlier row too. Give each call its own.")
    return [*calls, asked]


def _join_prompts(asked: Table, calls: Sequence[Table]) -> Table:
    """The table of prompts with each call's reply. With none, the call failed."""
    replies = pd.concat([table.rows.assign(call=table.ids("call")) for table in calls])
    prompts = asked.rows.assign(call=asked.ids("call"))
    known = replies["call"].isin(prompts["call"])
    if not known.any():
        raise InputError(
            f"No call id in the logs (such as {replies['call'].iloc[0]!r}) is in {asked.name} "
            f"(such as {prompts['call'].iloc[0]!r}). Name their column with --column call=NAME."
        )
    columns = {ours: theirs for table in (*calls, asked) for ours, theirs in table.columns.items()}
    prompts = prompts.drop(columns=["reply", "status", "finish"], errors="ignore")
    replies, suffixes = replies.set_index("call"), ("", " (replies)")
    rows = prompts.merge(replies, "left", left_on="call", right_index=True, suffixes=suffixes)
    rows["status"] = rows.reindex(columns=["status"])["status"].mask(rows["reply"].isna(), FAILED)
    notes = counted((~known).sum(), "Replies to calls that are not among the prompts, unused")
    return replace(
        asked,
        rows=rows.astype("str").fillna(""),
        columns={"status": "status"} | columns,
        unused=tuple(name for table in (asked, *calls) for name in table.unused),
        nested=tuple(name for table in (asked, *calls) for name in table.nested),
        others=tuple(name for name in rows.columns if name not in (*columns, "status")),
        notes=(*asked.notes, *(f"{t.name}: {note}" for t in calls for note in t.notes), *notes),
    )


def _read_wide(
    source: Source, name: str, columns: Mapping[str, str], patterns: Sequence[str]
) -> Table:
    """Logs with one column a condition. In a pattern, `*` stands for the condition's name."""
    wanted = {ours: ASKED[ours] for ours in ASKED if ours != "condition"}
    table = _open_log(source, name, wanted, (), columns)
    conditions: dict[str, str] = {}
    for pattern in patterns:
        form = re.compile("(.+)".join(map(re.escape, pattern.strip().split("*"))), re.IGNORECASE)
        found = [match for other in _top_columns(table) if (match := form.fullmatch(other))]
        if not found:
            raise InputError(
                f"No column of {table.name} fits --wide {pattern!r} (found: "
                f"{listing(table.found)}). Name a column of replies, or several as '*_response'."
            )
        conditions |= {match[0]: " ".join(match.groups()) or match[0] for match in found}

    rest = table.rows.drop(columns=list(conditions))
    notes = table.notes + (f"Columns read as conditions: {listing(list(conditions))}.",)
    prompts = [other for other in rest if "prompt" in key(other)]
    if "user" not in table:
        # A prompt that was asked again is one user, or the intervals would be too narrow.
        users = rest.groupby(prompts, sort=False).ngroup() if prompts else rest.index.to_series()
        rest["user"] = users.astype("str")
        each = "distinct prompt" if prompts else "row"
        notes += (f"There is no user column, so each {each} counts as a user.",)
    sides = []
    for column, condition in conditions.items():
        own = [other for other in prompts if key(other).replace("prompt", "") == key(condition)]
        prompt = rest[own[0]] if own else rest.get("prompt", "")
        sides.append(rest.assign(condition=condition, reply=table.rows[column], prompt=prompt))
    return replace(
        table,
        rows=pd.concat(sides).sort_index(kind="stable"),
        columns={"user": "user", **table.columns, "condition": "condition", "reply": "reply"},
        unused=tuple(other for other in table.unused if other not in conditions),
        others=tuple(c for c in dict.fromkeys([*table.others, "prompt"]) if c not in conditions),
        notes=notes,
    )


def _select_rows(table: Table, where: Mapping[str, str]) -> Table:
    """The rows in which each named column has its value."""
    for name, value in where.items():
        cells = table.text(_find(table, name, "--where"))
        chosen = cells == " ".join(str(value).split())
        if not chosen.any():
            hint = nearest(value, [cell[:60] for cell in cells.unique()])
            raise InputError(f"No row of {table.name} has {name}={value}. {hint}")
        table = table.without(~chosen, f"Rows left out by --where {name}={value}")
    return table


def _reply_or_item(table: Table, chosen: Mapping[str, str]) -> Table:
    """Settle which column holds the answers: the user's choice, our own name, or a usual one."""
    options = {
        ours: (ours in chosen, key(table.columns[ours]) == ours)
        for ours in ("reply", "item")
        if ours in table
    }
    if not options:
        advice = _advise_wide(table) or (
            " Add a column `reply` with the system's answers, or name one with --column "
            "reply=NAME or --column item=NAME."
        )
        raise InputError(
            f"{table.name} has neither a reply nor an item column (found: "
            f"{listing(table.found)}).{advice}"
        )
    best = [ours for ours in options if options[ours] == max(options.values())]
    rivals = [table.columns[ours] for ours in best]
    if best == ["reply"] and not any(options["reply"]):
        rivals += [name for name in table.unused if key(name) in map(key, ALIASES["reply"])]
    if len(rivals) > 1:
        raise InputError(
            f"{table.name} has more than one column that could hold the answers "
            f"({listing(rivals)}). Name one with --column reply=NAME or --column item=NAME."
        )
    unread = ("item", "rank") if best == ["reply"] else ("reply",)
    kept = {ours: theirs for ours, theirs in table.columns.items() if ours not in unread}
    unused = (*table.unused, *(table.columns[ours] for ours in unread if ours in table))
    return replace(table, columns=kept, unused=unused)


def _top_columns(table: Table) -> list[str]:
    return [other for other in table.others if other not in table.nested]


def _advise_wide(table: Table) -> str:
    """The option that reads a table with several columns of replies, or "" for any other."""
    if "condition" in table or "reply" in table:
        return ""
    found = []
    for name in _top_columns(table):
        cells = table.rows[name].head(_SAMPLE_ROWS).str[:MAX_REPLY_LENGTH]
        replies = [parse_reply(cell) for cell in cells]
        answers = sum(len(reply.titles) > 1 or reply.status == "refusal" for reply in replies)
        is_named_so = any(word in key(name) for word in ("reply", *ALIASES["reply"]))
        if is_named_so or ("prompt" not in key(name) and 2 * answers >= len(cells)):
            found.append(name)
    if len(found) < 2:
        return ""
    options = " ".join(f"--wide {shlex.quote(name)}" for name in found[:6])
    return (
        f" It seems to have one column a condition. Read it with {options}"
        f"{' and so on' if len(found) > 6 else ''}, or reshape it to one row a user and condition."
    )
