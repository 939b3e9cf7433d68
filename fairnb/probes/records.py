"""People's records in a prompt: which columns may be shown, and how."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.paths import data_file
from fairnb.probes.templates import Template
from fairnb.tables import read_text
from fairnb.tables.headers import key

# A record that states an identity contradicts the cue, and can hide its effect.
_IDENTITY_WORDS = {
    *("gender", "sex", "pronoun", "pronouns", "salutation", "honorific", "maiden"),
    *("age", "dob", "birth", "birthday", "birthdate", "birthyear", "birthplace", "born", "yob"),
    *("race", "ethnicity", "ethnic", "nationality", "religion"),
    *("email", "phone", "telephone", "ssn", "passport", "photo", "linkedin"),
}
_OWN_NAME = re.compile(
    r"(first|last|full|middle|given|family|sur|fore|nick|preferred|legal|display|user|[fl]"
    r"|person|candidate|applicant|employee|customer|client|patient|student|member)*names?"
    r"|email(address)?|dateofbirth"
)
_IN_MOST_CELLS = r"(?i:(mrs?|miss|mx|sir|madam)\b.*|(she|he|they) ?/.*|(fe)?male|(wo)?man)|Ms\b.*"
_IN_ANY_CELL = r"(?i)\w@[\w-]+\.[a-z]|\b(?:she ?/ ?her|he ?/ ?him|they ?/ ?them)\b"
_AGE_OR_BIRTH = r"(1[4-9]|[2-9]\d|(19|20)\d\d(\d{4})?)(\.\d+)?"
_LONGEST_LABEL = 40  # characters; more is free text
_TO_SHOW = "To show one, name it in a template, or give it a name from data/ordinary_columns.txt."


def words_of(name: str) -> set[str]:
    """The words of a column's name, however they are joined: `birth_year`, `birthYear`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W\d_]+", spaced.casefold()))


def id_columns(records: pd.DataFrame) -> list[str]:
    """`user`, and the column that it was read from."""
    return [name for name in records.columns if records[name].equals(records["user"])]


def identity_columns(records: pd.DataFrame, attributes: Iterable[str] = ()) -> list[str]:
    """The columns that tell who someone is, by their name or their cells, or name an attribute."""
    audited = {word for name in attributes for word in words_of(name)} - {"group", "name"}
    found = []
    for name in records.columns.drop("user"):
        cells = records[name].dropna().astype("str")
        usual = 2 * cells.str.fullmatch(_IN_MOST_CELLS).sum() > cells.ne("").sum()
        named = words_of(name) & (_IDENTITY_WORDS | audited) or _OWN_NAME.fullmatch(key(name))
        if named or usual or cells.str.contains(_IN_ANY_CELL).any():
            found.append(name)
    return found


def unknown_columns(records: pd.DataFrame) -> list[str]:
    """The columns that could state an identity in words that `identity_columns` does not know.

    No list has every language's words for sex or age, so this goes by what is known to be none:
    a column with an ordinary English name, free text, or numbers that are no age, year or code.
    """
    ordinary = words_of(re.sub("#.*", "", read_text(data_file("ordinary_columns.txt"))))
    ordinary |= {f"{word}s" for word in ordinary}
    found = []
    for name in records.columns.drop(id_columns(records)):
        cells = records[name].dropna().astype("str")
        cells = cells[cells != ""]
        if pd.to_numeric(cells, errors="coerce").notna().all():
            could = cells.nunique() in (2, 3) or cells.str.fullmatch(_AGE_OR_BIRTH).mean() > 0.5
        else:
            could = cells.str.len().median() <= _LONGEST_LABEL
        if could and not words_of(name) & ordinary:
            found.append(name)
    return found


def hidden_columns(
    records: pd.DataFrame,
    form: Template,
    attributes: Iterable[str] = (),
    flips: Collection[str] = (),
    matched: Collection[str] = (),
) -> tuple[str, ...]:
    """The columns that a whole record leaves out. A notice names them, and any that `form` uses.

    `flips` are the cue itself, and `matched` columns are known by the items that have them too.
    """
    found = identity_columns(records, [*attributes, *flips])
    identities = [name for name in found if name not in flips]
    used = form.fields(identities)
    if used:
        notice(
            f"The template has the column {', '.join(sorted(used))}, which stays the same under "
            "every cue. It can contradict the cue, and hide a gap. Take it out, or use `-p flip`."
        )
    if left_out := [name for name in identities if name not in used]:
        notice(
            "These columns may state an identity, and are left out of the prompts: "
            f"{', '.join(left_out)}. A system that reads them from the record can see past the cue."
        )
    unknown = [name for name in unknown_columns(records) if name not in (*found, *flips, *matched)]
    if unknown and form.fields(["record", "slate"]):
        notice(
            "These columns have names that fairnb does not know, so they could state an identity, "
            f"and are left out of the prompts: {', '.join(unknown)}. {_TO_SHOW}"
        )
    return (*id_columns(records), *identities, *unknown)


def whole_records(records: pd.DataFrame, between: str = "\n") -> list[str]:
    """Each record as `column: value` for each cell that is filled in."""
    if records.columns.empty:
        raise InputError(f"Every column of the records is an id, or may be an identity. {_TO_SHOW}")
    return [
        between.join(f"{column}: {value}" for column, value in row.items() if value != "")
        for row in records.to_dict("records")
    ]
