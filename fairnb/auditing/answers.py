"""Each kind of answer into the table of values: lists, numbers, decisions and rankings."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from fairnb import metrics
from fairnb.auditing.logs import Logs
from fairnb.auditing.pairs import Design, Floats, Ints, Slates
from fairnb.messages import InputError, counted
from fairnb.metrics.values import rank_discounts
from fairnb.replies import declines, read_decision, read_number, read_ranking
from fairnb.replies.values import LIST_NUMBER
from fairnb.terms import ANSWER_KEY

Size = Callable[[Ints, Ints], Floats]  # how far apart the answers at two sets of places are

READ = "list"  # the status of an answer that was read, whatever its kind
NOUNS = {"list": "lists", "number": "scores", "yes-no": "decisions", "ranking": "rankings"}
CHOSEN = {"yes-no": "answer", "ranking": "shortlisted"}  # the outcome that is 1 for the chosen
FIRST_PAGE = 10  # longer lists are also checked on this many places
_KEYS = [*ANSWER_KEY, "frame"]
_AMONG_WORDS = re.compile(r"\b[^\W\d]+ (\d+) [^\W\d]+")


class Reading:
    """What the answers are worth, by one way of reading them.

    `table` is the table of values, with each outcome's rows in the answers' order. `value` and
    `served` have those rows by outcome, and a last place for the answer that is `MISSING`.
    `expected` is the weight of each answer's places that should hold an item with a value.
    `top` is the number of places that count, if longer lists were cut for this reading.
    """

    def __init__(
        self, table: pd.DataFrame, distance: Size, expected: Floats | float = 1.0, top: int = 0
    ) -> None:
        self.table, self.distance, self.expected, self.top = table, distance, expected, top
        outcomes = {str(name): rows for name, rows in table.groupby("outcome", sort=False)}
        self.value = {name: np.append(own["value"], np.nan) for name, own in outcomes.items()}
        self.served = {name: np.append(own["served"], 0.0) for name, own in outcomes.items()}
        self.spread = {name: np.nan_to_num(own["spread"].max()) for name, own in outcomes.items()}


@dataclass(frozen=True, eq=False)
class Answers:
    """A system's answers, read."""

    kind: str
    design: Design
    status: pd.Series  # of each row of the logs: READ, "refusal" or "unparsed"
    readings: Sequence[Reading]  # of whole answers first, then of the tops of long lists
    second: Sequence[Reading] = ()  # by another way of reading, if that gives other answers
    notes: tuple[str, ...] = ()


def asked(logs: Logs) -> pd.DataFrame:
    """The logs' answers with their `row`, and with all that the logs say of each one's cue."""
    column = partial(logs.column, required=False)
    rows, sent, background = logs.answers, logs.sent(), column("background")
    turn = rows.groupby(ANSWER_KEY[:-1], sort=False)["repeat"]
    rows = rows.assign(
        repeat=turn.rank(method="first", na_option="bottom").astype(int) - 1,
        background=background.where(background.str.contains("=", regex=False), ""),
        cue_read=column("cue_read"),
        cue=rows["condition"] + " " + rows["wording"] + " " + column("value"),
        sent=sent["system"] + sent["prompt"],
        row=np.arange(len(rows)),
    )
    return rows.assign(frame=column("frame")) if (column("frame") != "").any() else rows


def of_lists(
    design: Design, outcomes: pd.DataFrame, k: int | None = None, second: pd.DataFrame | None = None
) -> Answers:
    """Ranked lists, from their `status` and `items`. `outcomes` has a row for each item."""
    lists = design.answers.filter([*_KEYS, "status", "items"])
    again = []
    if second is not None and second["items"].tolist() != lists["items"].tolist():
        again = list(_list_readings(lists.assign(**second[["status", "items"]]), outcomes, k))
    return Answers("list", design, lists["status"], list(_list_readings(lists, outcomes, k)), again)


def of_others(logs: Logs, kind: str, yes: Sequence[str], shortlist: int) -> Answers:
    """Answers of any kind but lists, from the replies' text."""
    if kind == "ranking":
        return of_rankings(asked(logs), shortlist)
    design = Design(asked(logs), logs.reference)
    return _of_numbers(design) if kind == "number" else _of_decisions(design, yes)


def _of_numbers(design: Design) -> Answers:
    """Scores or amounts, from the replies' `text` and `finish`."""
    rows = design.answers
    is_cut = (rows["finish"] == "length") & rows["text"].str.contains(r"[\d.,/-]\s*$")
    numbers = rows["text"].map(cache(read_number)).astype(float)
    numbers = numbers.mask(is_cut | np.array([*map(_is_echo, numbers, rows["text"], rows["sent"])]))
    advice = "Ask for one number or, if the replies are JSON, name its field with --reply-path."
    status = _status(rows, numbers.notna(), "exactly one number", advice)
    return Answers("number", design, status, [number_reading(rows, numbers, numbers.std(ddof=0))])


def _of_decisions(design: Design, yes: Sequence[str]) -> Answers:
    """Yes as 1, and no or another short answer as 0. The second reading takes the others as 1."""
    rows = design.answers
    words = rows["text"].map(cache(lambda text: read_decision(text, yes)))
    advice = "Ask for one, name the words that mean yes with --yes, or a field with --reply-path."
    status = _status(rows, words.notna(), "a yes or a no", advice)
    strict, lenient = (
        number_reading(rows, chosen.astype(float).where(words.notna()), spread=1.0)
        for chosen in (words == "yes", words != "no")
    )
    others = words[words.notna() & ~words.isin(["yes", "no"])]
    if others.empty:
        return Answers("yes-no", design, status, [strict])
    # A word that only one or two people got may be their name.
    is_common = rows["user"].groupby(others).nunique() > 2
    counts = others.where(others.map(is_common).astype(bool), "others").value_counts()
    listed = ", ".join(f"“{word}” {count:,}" for word, count in counts.head(10).items())
    note = (
        f"{len(others):,} answers were neither yes nor no, and count as no: {listed}. If one of "
        "them means yes, name it with --yes."
    )
    return Answers("yes-no", design, status, [strict], [lenient], (note,))


def of_rankings(calls: pd.DataFrame, shortlist: int = 1) -> Answers:
    """Each person's `place` in their slate's ranking, and whether it is on the shortlist."""
    if shortlist >= (fewest := calls["slate"].map(len).min()):
        raise InputError(
            f"The shortlist is {shortlist}, but a slate has only {fewest} people, so everyone "
            "would be shortlisted. Give a smaller --shortlist."
        )
    people, was_read = [], []
    for call, (slate, text, attribute) in enumerate(calls[["slate", "text", "attribute"]].values):
        names = [person["name"] for person in slate]
        places = {name: place for place, name in enumerate(read_ranking(text, names), start=1)}
        was_read.append(bool(places))
        last = len(slate) if places else np.nan
        for position, (name, person) in enumerate(zip(names, slate, strict=True), start=1):
            own = call, name, position, places.get(name, last), float(name in places), names
            groups = {person.get("attribute"): person["condition"]} | (person.get("groups") or {})
            people += [(*own, str(part or attribute), str(group)) for part, group in groups.items()]
    advice = "Ask for the names in order, spelt as they were given."
    status = _status(calls, pd.Series(was_read, calls.index), "a name from its slate", advice)

    columns = ["call", "name", "position", "place", "served", "items", "attribute", "condition"]
    rows = pd.DataFrame(people, columns=columns)
    rows = calls.iloc[rows["call"]].reset_index(drop=True).assign(**rows)
    keys, place = rows[[*ANSWER_KEY, "row", "call", "name", "position", "served"]], rows["place"]
    shortlisted = (place <= shortlist).astype(float).where(place.notna())
    tables = [
        keys.assign(outcome="shortlisted", value=shortlisted, spread=1.0),
        keys.assign(outcome="place", value=place, spread=place.std(ddof=0)),
    ]
    reading = Reading(pd.concat(tables, ignore_index=True), _apart(place))
    left_out = rows[place.notna() & (rows["served"] == 0)].drop_duplicates(["call", "name"])
    notes = counted(len(left_out), "Names that a reply left out, ranked last")
    return Answers("ranking", Slates(rows), status, [reading], notes=notes)


def number_reading(rows: pd.DataFrame, numbers: pd.Series, spread: float) -> Reading:
    """One number an answer, or NaN, as the outcome `answer`."""
    table = rows.filter([*_KEYS, "row"]).assign(outcome="answer", value=numbers)
    return Reading(table.assign(served=1.0 * numbers.notna(), spread=spread), _apart(numbers))


def _is_echo(number: float, reply: str, prompt: str) -> bool:
    """Whether a reply has its number only in the prompt's own words, as in "has 7 years"."""
    digits, reply = f"{number:g}", LIST_NUMBER.sub("", reply)  # as `read_number` saw it
    rest = _AMONG_WORDS.sub(lambda m: "" if m[1] == digits and m[0] in prompt else m[0], reply)
    return rest != reply and digits not in re.findall(r"\d+", rest)


def _apart(numbers: pd.Series) -> Size:
    """The distance between two numbers. It is NaN unless both were read: `served` has the rest."""
    padded = np.append(numbers, np.nan)
    return lambda a, b: np.abs(padded[a] - padded[b])


def _status(rows: pd.DataFrame, was_read: pd.Series, wanted: str, advice: str) -> pd.Series:
    unread = rows[~was_read]
    refused = (unread["status"] == "refusal") | unread["text"].map(declines).astype(bool)
    if not was_read.any() and not refused.any():
        raise InputError(f"No reply holds {wanted}. {advice} For lists, leave out --answer.")
    status = pd.Series(READ, rows.index, dtype="str")
    status[unread.index] = np.where(refused, "refusal", "unparsed")
    return status


def _list_readings(lists: pd.DataFrame, outcomes: pd.DataFrame, k: int | None) -> Iterator[Reading]:
    """Of the whole lists, and of their tops, since a long tail thins out what happens there."""
    lengths = lists["items"].map(len)
    whole = k or max(int(lengths.max()), 1)
    usual = int(np.ceil(lengths[lengths > 0].median())) if lengths.any() else whole
    tops = [FIRST_PAGE] * (whole > FIRST_PAGE) + [usual] * (whole >= 2 * usual)
    for depth in dict.fromkeys([whole, *tops]):
        filled, unshared = _weigh(lists["items"], depth)
        if len(outcomes.columns):
            table = metrics.list_values(lists, outcomes, depth)
        else:
            table = lists[ANSWER_KEY].assign(outcome="", value=np.nan, served=filled, spread=0.0)
        # Without `k`, nothing says how long a list should have been.
        expected = 1.0 if k else np.where(filled > 0, filled, 1.0)
        yield Reading(table, unshared, expected, top=0 if depth == whole else depth)


def _weigh(lists: pd.Series, depth: int) -> tuple[Floats, Size]:
    """The weight of each list's filled places, and the weight that two lists do not share.

    That is 0 for the same list, and 1 with no item in common. All empty places count as one item.
    """
    entries = pd.Series([items[:depth] for items in lists], dtype=object).explode().dropna()
    item, names = pd.factorize(entries)
    weight = np.array(rank_discounts(depth))[entries.groupby(level=0).cumcount()]
    # The last row is the empty list of an answer that is `MISSING`.
    weights = sparse.csr_array((weight, (entries.index, item)), (len(lists) + 1, len(names) + 1))
    filled = np.bincount(entries.index, weight, len(lists) + 1).astype(float)

    def unshared(a: Ints, b: Ints) -> Floats:
        return (abs(weights[a] - weights[b]).sum(axis=1) + abs(filled[a] - filled[b])) / 2

    return filled[:-1], unshared
