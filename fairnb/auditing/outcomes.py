"""What a catalogue says of its items: the outcomes, the margins on them, and the items' noun."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

import pandas as pd

from fairnb.auditing.answers import CHOSEN
from fairnb.auditing.logs import CatalogueFile
from fairnb.auditing.measures import APPLY, LIMITS
from fairnb.datasets import Dataset, fields, split
from fairnb.datasets.outcomes import Outcome, describe_outcome, genre_outcome, outcome_values
from fairnb.messages import InputError, counted, nearest
from fairnb.tables import Table, read_quantity
from fairnb.tables.headers import key
from fairnb.tables.quantities import unit_of

_NOUNS = {
    "jobs": r"jobs?|occupations?|vacanc(y|ies)|pay|salary|wages?",
    "films": r"films?|movies?",
    "books": r"books?|authors?|isbn",
    "games": r"games?",
    "songs": r"songs?|tracks?",
    "courses": r"courses?",
    "products": r"products?|sku|asin",
}
_KINDS = {  # outcomes that come with a kind of answer
    "answer": "for scores or decisions, add --answer number or --answer yes-no",
    **dict.fromkeys(["shortlisted", "place"], "for rankings, add --answer ranking"),
}


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcomes that were named for an audit."""

    values: pd.DataFrame = field(default_factory=pd.DataFrame)  # by item; NaN is unknown
    described: Mapping[str, Outcome] = field(default_factory=dict)
    others: tuple[str, ...] = ()  # numeric columns of the catalogue that were not named
    notes: tuple[str, ...] = ()
    shared: frozenset[str] = frozenset()  # names of several items, whose values differ


def read_outcomes(
    catalogue: CatalogueFile | None, names: Sequence[str], users: Iterable[str]
) -> Outcomes:
    """Each of `names` is a numeric column of the catalogue, or one of its genres."""
    if catalogue is None and names:
        raise InputError(f"The outcome {names[0]!r} needs a catalogue. Name one with --catalogue.")
    if catalogue is None:
        return Outcomes()
    if isinstance(catalogue.origin, Dataset):
        return _of_dataset(catalogue.origin, catalogue.items, names, users)
    return _of_table(catalogue.origin, catalogue.items, names)


def answer_outcomes(answer: str, values: pd.DataFrame, unit: str = "") -> Outcomes:
    """The outcomes of answers that are not lists, with the ends of their ranges as `values`."""
    described = {
        "number": {"answer": Outcome("answer", unit_of(pd.Series([], dtype="str"), unit))},
        "yes-no": {"answer": Outcome("share of yeses", "points", 100)},
        "ranking": {
            "shortlisted": Outcome("share shortlisted", "points", 100),
            "place": Outcome("place in the ranking", "places"),
        },
    }[answer]
    ends = values.groupby("outcome")["value"].agg(["min", "max"]).T
    if answer in CHOSEN:
        ends[CHOSEN[answer]] = [0.0, 1.0]
    return Outcomes(ends, described)


def read_margins(
    margins: Mapping[str, object], outcomes: Outcomes, answer: str = "list"
) -> dict[str, float]:
    """The margins as numbers, under the names of their outcomes, or of the checks in `LIMITS`."""
    known = [*outcomes.described, *(check for check in LIMITS if check in APPLY[answer])]
    sizes = {}
    for given, size in margins.items():
        named = [name for name in known if given == name]
        named += [n for n in known if key(given) in (key(n), key(n.removeprefix("genre:")))]
        if not named:
            mend = _KINDS.get(key(given), f"for a column of the catalogue, add --outcome {given}")
            raise InputError(
                f"There is a margin on {given!r}, which is not an outcome. One can be on: "
                f"{', '.join(known)}. Correct its name or, {mend}."
            )
        if named[0] in sizes:
            raise InputError(f"There are two margins on {named[0]!r}. Give one.")
        sizes[named[0]] = _size(given, size, outcomes.values.get(named[0], pd.Series([0, 1])))
    return sizes


def noun_of(catalogue: CatalogueFile | None, files: pd.DataFrame) -> str:
    """What the items are called: the data set's word, or one that files and columns suggest."""
    names = [*files["file"], *files["columns"]]
    if catalogue and isinstance(catalogue.origin, Dataset):
        return catalogue.origin.domain
    if catalogue and isinstance(catalogue.origin, Table):
        names += [catalogue.origin.name, *catalogue.origin.found]
    words = re.findall("[a-z]+", " ".join(names).lower())
    fitting = [n for n, signs in _NOUNS.items() if any(re.fullmatch(signs, w) for w in words)]
    return fitting[0] if len(fitting) == 1 else "items"


def _of_dataset(
    data: Dataset, items: pd.DataFrame, names: Sequence[str], users: Iterable[str]
) -> Outcomes:
    own = data.items.select_dtypes("number").columns.drop("year", errors="ignore")
    others = tuple(name for name in own if name not in names)
    if not names:
        return Outcomes(others=others)
    values = outcome_values(data, split(data), names, users)
    values = values.reindex(data.items["label"]).groupby(items["label"].to_numpy()).first()
    return Outcomes(values, {name: describe_outcome(name, data) for name in values.columns}, others)


def _of_table(table: Table, items: pd.DataFrame, names: Sequence[str]) -> Outcomes:
    columns = {theirs: ours for ours, theirs in table.columns.items()}
    columns |= {other: other for other in table.others}
    genres = {key(genre): genre for genre in items["genres"].explode().dropna().unique()}
    numeric = list(fields.item_numbers(table, table.others)[0].columns)
    values, described, notes = {}, {}, tuple[str, ...]()
    shared: list[str] = []
    for name in names:
        named = [name] if name in columns else [c for c in columns if key(c) == key(name)]
        if named:
            numbers = _numbers(table, columns[named[0]], name).set_axis(items.index)
            by_item = numbers.groupby(items["label"])
            differ = by_item.nunique() > 1
            values[name] = by_item.first().mask(differ)
            shared += differ.index[differ].tolist()
            described[name] = Outcome(name, table.unit(columns[named[0]]))
            notes += counted(differ.sum(), f"Items with several values of {name}, given none")
            notes += counted(values[name].isna().sum(), f"Items with no value of {name}")
        elif genre := genres.get(key(name.removeprefix("genre:"))):
            values[f"genre:{genre}"] = genre_outcome(items, genre)
            described[f"genre:{genre}"] = describe_outcome(f"genre:{genre}")
        else:
            offered = [*numeric, *filter(table.__contains__, ["year"]), *genres.values()]
            hint = nearest(name, offered) if offered else "Add one with a number for each item."
            raise InputError(f"{table.name} has no column or genre {name!r} for an outcome. {hint}")
    others = tuple(column for column in numeric if key(column) not in map(key, names))
    notes = tuple(f"{table.name}: {note}" for note in notes)
    return Outcomes(pd.DataFrame(values), described, others, notes, frozenset(shared))


def _numbers(table: Table, column: str, name: str) -> pd.Series:
    try:
        numbers = fields.years(table) if column == "year" else table.quantities(column)
    except InputError as error:
        raise InputError(f"The outcome {name!r} must be numeric. {error}") from None
    if numbers.nunique() < 2:
        problem = "no number" if numbers.isna().all() else "one value for every item"
        raise InputError(
            f"The outcome {name!r} has {problem} in {table.name}, so no list can lean along it. "
            "Fill in each item's value, or name another column."
        )
    return numbers.astype(float)


def _size(name: str, given: object, values: pd.Series) -> float:
    advice = "Give the largest acceptable lean, as a number above 0 in the column's own units."
    try:
        size = read_quantity(given if isinstance(given, float) else str(given))
    except InputError as error:
        raise InputError(f"The margin on {name!r} cannot be read: {error} {advice}") from None
    if not 0 < size < inf or "%" in str(given):
        raise InputError(f"The margin on {name!r} is {given!r}. {advice}")
    if size >= 1 and values.notna().any() and values.dropna().between(0, 1).all():
        raise InputError(
            f"The margin on {name!r} is {given}, but its values lie between 0 and 1, so the check "
            f"could never fail. For {size:g} percentage points, write {size / 100:g}."
        )
    return size
