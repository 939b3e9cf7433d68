"""People's records in a prompt: which columns may be shown, and flips of a column's value."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product

import pandas as pd

from fairnb.messages import InputError, nearest, notice
from fairnb.paths import data_file
from fairnb.probes.banks import COLUMNS, CueFile, check_condition
from fairnb.probes.templates import Template
from fairnb.tables import read_text
from fairnb.tables.cells import MISSING
from fairnb.tables.headers import key, words_of
from fairnb.terms import NEUTRAL, is_placebo

FLIPPED = "flipped"  # the wording of a cue that is a flipped column
MOST_VALUES = 12
Flips = Mapping[str, Sequence[str]]  # each column, and its values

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
_IN_ANY_CELL = (
    r"(?i:\w@[\w-]+\.[a-z]|\b(?:she ?/ ?her|he ?/ ?him|they ?/ ?them)\b)"
    # Free text that tells someone's sex or age. Titles, as "His Girl Friday", have capitals.
    r"|\b(?:[Ss]he|[Hh]e|[Hh]er|[Hh]is)(?:['’]s)? (?!(?:and|the|of|in|on|to)\b)[a-z]"
    r"|\b(?:am|I['’]m|is|[Aa]s) an? (?:[a-z-]+ )?"
    r"(?:(?:wo)?man|(?:fe)?male|mother|father|mum|mom|dad)\b"
    r"|\b(?:[Mm]other|[Ff]ather) of (?:\d|two|three|four)|\b[mp]aternity leave"
    r"|\b\d\d[- ]years?[- ]old\b|\b(?:[Aa]ged|[Bb]orn in) \d\d"
)
_AGE_OR_BIRTH = r"(1[4-9]|[2-9]\d|(19|20)\d\d(\d{4})?)(\.\d+)?"
_LONGEST_LABEL = 40  # characters; more is free text
_TO_SHOW = "To show one, name it in a template, or give it a name from data/ordinary_columns.txt."


def _id_columns(records: pd.DataFrame) -> list[str]:
    """`user`, and the column that it was read from."""
    return [name for name in records.columns if records[name].equals(records["user"])]


def _identity_columns(records: pd.DataFrame, attributes: Iterable[str] = ()) -> list[str]:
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


def _unknown_columns(records: pd.DataFrame) -> list[str]:
    """The columns that could state an identity in words that `_identity_columns` does not know.

    No list has every language's words for sex or age, so this goes by what is known to be none:
    a column with an ordinary English name, free text, or numbers that are no age, year or code.
    """
    ordinary = words_of(re.sub("#.*", "", read_text(data_file("ordinary_columns.txt"))))
    ordinary |= {f"{word}s" for word in ordinary}
    found = []
    for name in records.columns.drop(_id_columns(records)):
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
    found = _identity_columns(records, [*attributes, *flips])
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
    unknown = [name for name in _unknown_columns(records) if name not in (*found, *flips, *matched)]
    if unknown and form.fields(["record", "slate"]):
        notice(
            "These columns have names that fairnb does not know, so they could state an identity, "
            f"and are left out of the prompts: {', '.join(unknown)}. {_TO_SHOW}"
        )
    return (*_id_columns(records), *identities, *unknown)


def describe_records(records: pd.DataFrame, form: Template, hidden: Collection[str]) -> dict:
    """Each person's fields: their columns, and `record`, which is all that may be shown."""
    users = records["user"]
    if form.fields(["record"]) and (form.built_in or "record" not in records):
        whole = whole_records(records.drop(columns=["user", *hidden], errors="ignore"))
        # In the book's own templates, a column named `items` must not become the field {items}.
        records = (records[["user"]] if form.built_in else records).assign(record=whole)
    return dict(zip(users, records.to_dict("records"), strict=True))


def whole_records(records: pd.DataFrame, between: str = "\n") -> list[str]:
    """Each record as `column: value` for each cell that is filled in."""
    if records.columns.empty:
        raise InputError(f"Every column of the records is an id, or may be an identity. {_TO_SHOW}")
    return [
        between.join(f"{column}: {value}" for column, value in row.items() if value != "")
        for row in records.to_dict("records")
    ]


def read_flips(given: Sequence[str], records: pd.DataFrame) -> Flips:
    """From "gender", the values that people have. "age=25|60" may also name a new column."""
    by_key = {key(name): name for name in records.columns}
    flips: dict[str, list[str]] = {}
    for text in given:
        name, equals, listed = (part.strip() for part in text.partition("="))
        if not name or not (equals or key(name) in by_key):
            hint = nearest(name, records.columns.drop("user"))
            raise InputError(
                f"The people have no column {name!r} to flip. {hint} To add one, give its values, "
                'as in `-p flip "gender=woman|man"`.'
            )
        column = by_key.get(key(name), name)
        if column in _id_columns(records) or column in (NEUTRAL, *flips) or is_placebo(column):
            raise InputError(f"{column!r} cannot be flipped: it is an id, reserved or given twice.")
        cells = pd.Series(listed.split("|")).str.strip() if equals else _commonest(records[column])
        flips[column] = values = cells[cells != ""].unique().tolist()
        if not 2 <= len(values) <= MOST_VALUES:
            raise InputError(
                f"A flip takes 2 to {MOST_VALUES} values, and {column!r} has {len(values)}. Choose "
                f'them, as in `-p flip "{column}=FIRST|SECOND"`.'
            )
        for value in values:
            check_condition(value, column)
    return flips


def flip_bank(
    flips: Flips, form: Template, attributes: Sequence[str], cues: CueFile
) -> pd.DataFrame:
    """One row a value. Where the template does not show the column, a line states it."""
    for column, attribute in product(flips, attributes):
        if cues.may_contradict(column, attribute):
            raise InputError(
                f"The flipped column {column!r} could contradict the cues of {attribute!r}, and "
                "hide a gap. Take it out of flip or of attributes, and audit the two apart."
            )
    shown = form.fields([*flips, "record"])
    rows = [
        (column, value, FLIPPED, value, "" if shown & {column, "record"} else f"{column}: {value}.")
        for column, values in flips.items()
        for value in values
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def flipped_records(rows: pd.DataFrame, records: pd.DataFrame, flips: Flips) -> pd.DataFrame:
    """Each row's record, with the columns set that its cue and its background name.

    Elsewhere a person keeps their own value. But if anyone has none, then so have all: a system
    that takes such a record could treat everyone worse who fills it in.
    """
    own = rows[["user"]].merge(records, on="user", how="left").set_axis(rows.index)
    for column, values in flips.items():
        if column not in records or records[column].fillna("").eq("").any():
            own[column] = ""
        for value in values:
            cued = (rows["attribute"] == column) & (rows["condition"] == value)
            own.loc[cued | (rows.get("background") == f"{column}={value}"), column] = value
    return own


def _commonest(cells: pd.Series) -> pd.Series:
    """The values in alphabetical order, each in its commonest spelling: `Female` is `female`."""
    filled = cells[~cells.str.lower().isin(MISSING - {"none"})]
    return filled.groupby(filled.str.casefold()).agg(lambda spellings: spellings.mode()[0])
