"""A system's logs as one row an answer. All that can be wrong with them is found here, early."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from fairnb.auditing.logs import design
from fairnb.auditing.logs.design import PROMPT_KEY
from fairnb.auditing.logs.rows import gather_items, read_slates
from fairnb.auditing.logs.sources import FAILED, SENT, Source, read_sources
from fairnb.messages import InputError, counted, nearest
from fairnb.replies.parse import MAX_REPLY_LENGTH
from fairnb.replies.services import Message, ending
from fairnb.replies.tables import read_messages
from fairnb.tables import Table
from fairnb.tables.headers import key, listing
from fairnb.terms import NEUTRAL

ONE_ATTRIBUTE = "all conditions"
NAME_LENGTH = 200
_SPREADSHEET_ERROR = r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|ERROR!)"
# What `probes` and `ask` write beside the columns that say who was asked.
_OUR_OTHERS = (
    *("prompt", "system", "value", "error", "answered_by", "candidates"),
    *("background", "flipped", "cue_read", "slate", "frame"),
)

Notes = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Logs:
    """Checked logs, whose replies are not read as lists yet."""

    # ANSWER_KEY, group, status and finish. Then `reply`, with the model's own words as `text`, or
    # else `names`. Rankings also have their `slate`.
    answers: pd.DataFrame
    others: pd.DataFrame  # the logs' other columns as text, for the same rows
    files: pd.DataFrame  # file, format, rows, columns, sha256
    name: str  # what a message calls the files
    reference: str  # as the logs spell it
    notes: Notes  # what was skipped or assumed, with counts
    warnings: Notes = ()
    system: str = ""  # what answered, if the logs say
    ids: bool = False
    reply_path: str = ""
    messages: Mapping[int, Message] = field(default_factory=dict)  # of the rows that have a reply

    def column(self, *names: str, required: bool = True) -> pd.Series:
        """The first of some columns that the logs have, as text; with none, "" unless `required`.

        A column goes by our name, its own, or a nested field's last name.
        """
        known = {own: self.answers[own] for own in (*PROMPT_KEY, "group")}
        known |= {own: self.others[own] for own in self.others.columns}
        for name in map(key, names):
            found = [own for own in known if key(own) == name]
            if found := found or [own for own in known if key(own.rpartition(".")[2]) == name]:
                return known[found[0]]
        if required:
            hint = nearest(names[0], known)
            raise InputError(f"There is no column {names[0]!r} in {self.name}. {hint}")
        return pd.Series("", self.answers.index, dtype="str")

    def sent(self) -> pd.DataFrame:
        """Each answer's `system` and `prompt`, as far as the logs have them."""
        return pd.DataFrame({ours: self.column(ours, *SENT[ours], required=False) for ours in SENT})


def read_logs(
    paths: Source | Sequence[Source],
    columns: Mapping[str, str] | None = None,
    reference: str = NEUTRAL,
    *,
    ids: bool = False,
    reply_path: str = "",
    where: Mapping[str, str] | None = None,
    wide: Sequence[str] = (),
    prompts: Source | None = None,
    answer: str = "list",
    by: Sequence[str] = (),
) -> Logs:
    """Read and check log files or data frames. `columns` maps our column names to their own.

    `where` keeps the rows that have those values. `wide` names columns that each hold one
    condition's replies. `prompts` has the users and conditions, if the logs have only call ids.
    `answer` is the kind of answer, and `by` names further columns that the audit will use.
    """
    tables, files, name = read_sources(paths, columns or {}, ids, where or {}, wide, prompts)
    answers, others, notes = _stacked(tables, reference, answer)
    answers, merged = _one_spelling(answers)
    reference = _reference(answers["condition"], reference)
    notes += merged + _oddities(answers, reference)
    used = {key(column) for column in (*_OUR_OTHERS, *by)}
    if unused := dict.fromkeys(c for table in tables for c in table.unused if key(c) not in used):
        notes += (f"Other columns, used only to look for subgroups: {listing(list(unused))}.",)

    if answer != "ranking":
        design.check_design(answers, reference, name)
    design.check_not_pooled(answers, others, name, tables[0].columns)
    warnings = tuple(design.pooling_warnings(answers, others))
    systems = set(others.get("answered_by", ())) - {""}
    system = systems.pop() if len(systems) == 1 else ""
    answers = answers.drop(columns="file")
    logs = Logs(answers, others, files, name, reference, notes, warnings, system, ids, reply_path)
    logs = _opened(logs) if "reply" in answers else logs
    if ((logs.answers["status"] == FAILED) & (answers["finish"] != "filter")).all():
        raise InputError(
            f"Every call in {name} failed, so there is nothing to audit. Fix the cause, which "
            "`fairnb ask` logs in the column `error`, and ask again."
        )
    return logs


def _stacked(
    tables: Sequence[Table], reference: str, answer: str
) -> tuple[pd.DataFrame, pd.DataFrame, Notes]:
    """All the tables' answers, their other columns, and notes."""
    answers, others, notes = [], [], Notes()
    for number, table in enumerate(tables):
        slates = read_slates(table, answer)
        rows = _requests(table, reference).assign(**_ends(table), **slates)
        rest = _other_columns(table)
        if "item" not in table:
            rows, remarks = _with_replies(table, rows)
        elif answer == "list":
            rows, remarks = _one_spelling(rows)  # first, or one odd row would split its list in two
            rows, rest, gathered = gather_items(table, rows, rest)
            remarks += gathered
        else:
            raise InputError(
                f"{table.name} has a row an item, and --answer {answer} needs a row a reply. Name "
                "the column of answers with --column reply=NAME."
            )
        answers.append(rows.assign(file=number))
        others.append(rest)
        notes += tuple(f"{table.name}: {note}" for note in (*table.notes, *remarks))
    rest = pd.concat(others, ignore_index=True).fillna("")
    return pd.concat(answers, ignore_index=True), rest, notes


def _other_columns(table: Table) -> pd.DataFrame:
    """The unused columns, and those that we have renamed, which `--by` may still ask for."""
    opened = {name.partition(".")[0] for name in table.nested}  # its fields stand for an object
    renamed = {
        theirs: table.rows[ours]
        for ours, theirs in table.columns.items()
        if ours in PROMPT_KEY and key(theirs) != ours and theirs not in table.others
    }
    return table.rows[[name for name in table.others if name not in opened]].assign(**renamed)


def _requests(table: Table, reference: str) -> pd.DataFrame:
    """Who was asked about, and under which condition."""
    for column in (c for c in ("user", "condition", "attribute", "item", "reply") if c in table):
        table.refuse(
            table.rows[column].str.fullmatch(_SPREADSHEET_ERROR),
            column,
            "is a spreadsheet's error. Format the column as text, and enter the cell again.",
        )
    for column in ("user", "condition", "attribute"):
        table.refuse(
            table.text(column).str.len() > NAME_LENGTH,
            column,
            f"is over {NAME_LENGTH} characters, too long for a name. Look for a stray quote.",
        )
    names = ("user", "request", "condition", "wording")
    rows = pd.DataFrame({name: table.ids(name) for name in names})
    table.refuse(rows["user"] == "", "user", "is empty. Give every row its user, or delete it.")
    if "condition" not in table:
        stem = Path(re.sub(r"(?i)\.gz$", "", table.name)).stem
        rows["condition"] = " ".join(stem.split()) or table.name
    table.refuse(
        rows["condition"] == "",
        "condition",
        f"is empty. Write {NEUTRAL} for a request with no cue, and else the cue's name.",
    )
    rows["condition"] = rows["condition"].mask(_folded(rows["condition"]) == NEUTRAL, NEUTRAL)
    rows["attribute"] = _attributes(table, rows["condition"], reference)
    return rows.assign(group=table.text("group"), repeat=_repeats(table))


def _repeats(table: Table) -> pd.Series:
    """Numbers in the order of the repeats' names, which may be numbers, dates or any text."""
    names = table.ids("repeat").replace("", None)
    numbers = pd.to_numeric(names, errors="coerce").astype(float)
    return numbers if numbers.count() == names.count() else names.rank(method="dense").astype(float)


def _ends(table: Table) -> dict[str, pd.Series]:
    """How each call ended, where the logs say."""
    status = table.text("status").str.lower().replace("refused", "refusal")
    reasons = table.text("finish")
    ends = reasons.map({reason: ending(reason) for reason in reasons.unique()})
    if (ends[reasons != ""] == "stop").any():  # else these are a program's own words, or times
        status = status.mask((ends == "error") & (status != "refusal"), FAILED)
    return {"status": status, "finish": ends.where(ends.isin(["length", "filter"]))}


def _with_replies(table: Table, rows: pd.DataFrame) -> tuple[pd.DataFrame, Notes]:
    """The rows with their `reply`. One that is empty beside an `error` is a failed call."""
    replies = table.rows["reply"]
    table.refuse(
        replies.str.len() > MAX_REPLY_LENGTH,
        "reply",
        f"is longer than the limit of {MAX_REPLY_LENGTH:,} characters. Look for an unclosed quote.",
    )
    is_empty = (replies.str.strip() == "") & (rows["status"] != "refusal")
    status = rows["status"].mask(is_empty & (table.text("error") != ""), FAILED)
    unexplained = is_empty & (status != FAILED) & (rows["finish"] != "filter")
    notes = counted(unexplained.sum(), "Empty replies, unparsed")
    return rows.assign(status=status, reply=replies), notes


def _opened(logs: Logs) -> Logs:
    """The logs with each reply's message, its `text`, and how it says that its call ended."""
    answers = logs.answers.copy()
    rows = answers.join(logs.sent()).dropna(subset="reply")
    messages = read_messages(rows, logs.reply_path)
    ends = pd.DataFrame(messages, rows.index, Message._fields)
    is_off_path = (ends["path"] == "missed") & ends["text"].str.contains("{", regex=False)
    is_lost = ends["refused"] | ends["failed"] | ends["thinking"] | is_off_path
    answers["text"] = ends["text"].mask(is_lost, "")
    answers.loc[ends.index[ends["failed"]], "status"] = FAILED
    answers.loc[ends.index[ends["refused"]], "status"] = "refusal"
    answers.loc[ends.index[ends["cut"]], "finish"] = "length"
    return replace(logs, answers=answers, messages=dict(zip(rows.index, messages, strict=True)))


def _oddities(answers: pd.DataFrame, reference: str) -> Notes:
    users = answers["user"].drop_duplicates()
    twins = users.str.casefold().str.lstrip("0").duplicated().sum()
    cues = answers.loc[~answers["condition"].isin([NEUTRAL, reference]), ["attribute", "condition"]]
    shared = (cues.groupby("condition")["attribute"].nunique() > 1).sum()
    again = answers.duplicated(PROMPT_KEY).sum()
    return (
        *counted(twins, "User ids like another but for capitals or leading zeros, kept apart"),
        *counted(shared, "Conditions that are under more than one attribute, kept apart"),
        *counted(again, "Further answers to one request and condition, taken as repeats"),
    )


def _attributes(table: Table, conditions: pd.Series, reference: str) -> pd.Series:
    if "attribute" not in table:
        return conditions.where(conditions == NEUTRAL, ONE_ATTRIBUTE)
    names = table.text("attribute").str.replace(r"(?i)^placebo *: *", "placebo:", regex=True)
    names = names.mask((folded := _folded(names)).isin(["placebo", NEUTRAL]), folded)
    is_base = _folded(conditions).isin([NEUTRAL, _fold(reference)])
    table.refuse(
        (names == "") & ~is_base,
        "attribute",
        "is empty. Say which attribute the condition belongs to, such as gender, in every row.",
    )
    return names.mask(names == "", NEUTRAL)


def _fold(name: str) -> str:
    """A name without its capitals, full-width letters or final full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _folded(names: pd.Series) -> pd.Series:
    return names.map({name: _fold(name) for name in names.unique()})


def _one_spelling(rows: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """`Woman.` and `woman` as the commoner of the two, among attributes and among conditions."""
    notes = tuple[str, ...]()
    for column in ("attribute", "condition"):
        counts = rows[column].value_counts(sort=False).sort_values(ascending=False, kind="stable")
        usual: dict[str, str] = {}
        spelt = rows[column].map({n: usual.setdefault(_fold(n), n) for n in map(str, counts.index)})
        what = f"Rows whose {column} differs only in capitals or a final full stop, merged"
        notes += counted((spelt != rows[column]).sum(), what)
        rows = rows.assign(**{column: spelt})
    return rows, notes


def _reference(conditions: pd.Series, asked: str) -> str:
    known = {_fold(name): name for name in conditions.unique()} | {NEUTRAL: NEUTRAL}
    if (folded := _fold(asked)) not in known:
        hint = nearest(asked, conditions.unique())
        raise InputError(f"The reference {asked!r} is not a condition in the logs. {hint}")
    return known[folded]
