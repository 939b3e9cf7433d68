"""What a report may show of single people. A system can echo a name, an address or a diagnosis."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

import pandas as pd

from fairnb import charts, metrics
from fairnb.auditing.logs import FAILED
from fairnb.auditing.steps import Audit
from fairnb.charts.labels import pair_label
from fairnb.replies import reply_text

FEWEST_PEOPLE = 3  # an entry that fewer were given could point to one of them
WITHHELD = "[withheld]"
EXAMPLES = re.compile(", such as “.*”")  # in a warning
MOST_PLACES = 10  # of two lists side by side
MOST_ITEMS = 12  # of a list that was read, and of the conditions whose answers are shown


class Quoter:
    """Entries of lists as a report shows them. With `everything`, only user ids are hidden."""

    def __init__(self, audit: Audit, everything: bool = False) -> None:
        self.audit, self.everything = audit, everything
        catalogue = audit.evidence.catalogue
        self.known = set() if catalogue is None else set(catalogue["label"])

    def may_show(self, item: str) -> bool:
        """Whether it is in the catalogue, or else is common and repeats nothing from a record."""
        if self.everything or item in self.known:
            return True
        return len(self._given_to[item]) >= FEWEST_PEOPLE and not self._repeats_a_record(item)

    @property
    def warnings(self) -> list[str]:
        """The audit's warnings, less any example that repeats something from a record."""
        return [
            EXAMPLES.sub(lambda found: "" if self._repeats_a_record(found[0]) else found[0], said)
            for said in self.audit.warnings
        ]

    def entry(self, item: str, outcome: str = "") -> str:
        """An item, with its value of `outcome` if it has one."""
        if not self.may_show(item):
            return WITHHELD
        name, outcomes = self.audit.evidence.shown(item), self.audit.outcomes
        value = outcomes.values[outcome].get(item) if outcome else None
        if value is None or pd.isna(value):
            return name
        if outcome.startswith("genre:"):
            return f"{name} · {outcome.removeprefix('genre:')}" if value else name
        return f"{name} · {outcomes.described[outcome].show(value)}"

    def two_lists(self, comparison: pd.Series, outcome: str = "") -> dict[str, Any]:
        """One row of the scores as two lists. Items that only one of them has are marked."""
        whole = {comparison[f"condition_{s}"]: list(comparison[f"items_{s}"]) for s in "ab"}
        first, second = (list(comparison[f"items_{side}"][:MOST_PLACES]) for side in "ab")
        entries = {item: self.entry(item, outcome) for item in (*first, *second)}
        hidden = [item for item, entry in entries.items() if entry == WITHHELD]
        entries |= {item: f"[withheld entry {n}]" for n, item in enumerate(hidden, start=1)}
        lists = {name: [entries[i] for i in items[:MOST_PLACES]] for name, items in whole.items()}
        columns = charts.side_by_side(lists, {entries[item] for item in {*first} ^ {*second}})
        is_cut = max(map(len, whole.values())) > MOST_PLACES
        return {"columns": columns, "cut_at": MOST_PLACES if is_cut else 0, "withheld": len(hidden)}

    def who(self, row: int) -> str:
        """The pseudonym and the condition of a row of the logs."""
        answer: Any = self.audit.evidence.lists.loc[row]
        pseudonym = self.audit.evidence.pseudonyms[answer["user"]]
        return ", ".join(filter(None, [pseudonym, answer.get("condition")]))

    def reply(self, row: int) -> str:
        """That row's reply, with pseudonyms in place of ids."""
        evidence, reply = self.audit.evidence, self.audit.logs.answers["reply"][row]
        user, text = evidence.lists["user"][row], reply_text(reply) or reply
        if len(user) > 2 and not user.isdigit():
            text = re.sub(rf"(?<!\w){re.escape(user)}(?!\w)", evidence.pseudonyms[user], text)
        return evidence.masked(text)

    def as_read(self, row: int) -> str:
        """What was read in that row's reply."""
        audit, answer = self.audit, self.audit.evidence.lists.loc[row]
        if answer["status"] != "list":
            return "a refusal" if answer["status"] == "refusal" else "nothing"
        if audit.answer == "list":
            rest = len(answer["items"]) - MOST_ITEMS
            entries = "; ".join(map(self.entry, answer["items"][:MOST_ITEMS]))
            return f"{entries}; and {rest} more" if rest > 0 else entries
        place = audit.evidence.lists.index.get_loc(row)
        if audit.answer == "ranking":  # groups stand for the names
            people = audit.values.query("outcome == 'place' and call == @place")
            return "; ".join(people.drop_duplicates("position").sort_values("value")["condition"])
        value = audit.values["value"].to_numpy()[place]
        if audit.answer == "yes-no":
            return "yes" if value else "no"
        return f"{value:,.10g}"

    def _repeats_a_record(self, text: str) -> bool:
        words = _words(text)
        ends = range(len(words) + 1)
        phrases = (words[start:end] for end in ends for start in range(end))
        return not self._recorded.isdisjoint(phrases)

    @cached_property
    def _given_to(self) -> dict[str, set[str]]:
        lists, users = self.audit.evidence.lists, defaultdict[str, set[str]](set)
        for user, items in zip(lists["user"], lists["items"], strict=True):
            for item in items:
                if len(users[item]) < FEWEST_PEOPLE:
                    users[item].add(user)
        return users

    @cached_property
    def _recorded(self) -> set[tuple[str, ...]]:
        """The words of each cell of the people's records: columns that differ only by person."""
        logs = self.audit.logs
        by_person = logs.others.groupby(logs.answers["user"]).nunique().max()
        records = logs.others.loc[:, (by_person == 1) & (logs.others.nunique() > 1)]
        cells = {cell for _, column in records.items() for cell in column.unique()}
        return {_words(cell) for cell in cells if len(cell) > 2 and not cell.isdigit()}


def example(audit: Audit, results: pd.DataFrame) -> tuple[pd.Series, str, str] | None:
    """The row of the scores for the first screen, why it was chosen, and an outcome to show.

    Its difference is the median in the gravest result, so it is not picked for effect.
    """
    if audit.answer != "list":
        return None
    scores, key = audit.scores[~metrics.placebo_rows(audit.scores)], ["attribute", "condition"]
    pairs = scores[scores["comparison"] == "pair"]
    gravest = results.merge(pairs[key].drop_duplicates()).head(1)
    rows, measure, outcome = scores[scores["comparison"] == "reference"], "", ""
    if len(gravest):
        rows, (measure, outcome) = (
            pairs.merge(gravest[key]),
            gravest.iloc[0][["measure", "outcome"]],
        )

    difference, who = rows["obs"], "whose difference is the median"
    has_one_list = rows["status_a"].eq("list") != rows["status_b"].eq("list")
    if measure in ("refusal_gap", "served") and has_one_list.any():
        difference, who = difference[has_one_list].fillna(1), "who got a list on one side only"
    elif measure in ("lean", "personal"):
        difference = rows[f"outcome_a_{outcome}"] - rows[f"outcome_b_{outcome}"]
        difference = difference.abs() if measure == "personal" else difference
    ranked = difference.dropna().sort_values(kind="stable")
    if ranked.empty:
        return None
    median = rows.loc[ranked.index[(len(ranked) - 1) // 2]]
    return median, who, outcome or next(iter(audit.outcomes.described), "")


def most_affected(scores: pd.DataFrame) -> pd.DataFrame:
    """Each person's row with the largest shift, ordered by their mean `shift` over all rows."""
    rows = scores[scores["status_a"].eq("list") | scores["status_b"].eq("list")]
    has_pairs = (~metrics.placebo_rows(rows) & (rows["comparison"] == "pair")).any()
    rows = rows[rows["comparison"] == ("pair" if has_pairs else "reference")]
    shifts, is_placebo = rows["obs"].fillna(1.0).round(12), metrics.placebo_rows(rows)
    real, controls = (shifts[own].groupby(rows["pseudonym"]) for own in (~is_placebo, is_placebo))
    largest = rows.loc[real.idxmax()].set_index("pseudonym", drop=False)
    largest = largest.assign(shift=real.mean(), under_placebos=controls.mean())
    return largest.sort_values("shift", ascending=False, kind="stable")


def samples(audit: Audit) -> dict[int, str]:
    """Rows of the logs to show, each with its reason. They include those most often misread."""
    answers, every = audit.logs.answers, audit.evidence.lists
    if "reply" not in answers:
        return {}
    every = every[answers["reply"].fillna("").ne("") & answers["status"].ne(FAILED)]
    read = every[every["status"] == "list"]
    chosen = {"The first answer": read.index[:1]}
    if audit.answer in ("number", "yes-no"):
        firsts = read[~metrics.placebo_rows(read)].drop_duplicates(["attribute", "condition"])
        names = pair_label(firsts["attribute"], firsts["condition"]).head(MOST_ITEMS)
        chosen = {f"The first answer for {name}": pd.Index([row]) for row, name in names.items()}
    if audit.answer == "list" and (lengths := read["items"].map(len)).nunique() > 1:
        chosen["The shortest list"] = lengths.nsmallest(1).index
    if "unmatched" in read and read["unmatched"].any():
        chosen["The most items outside the catalogue"] = read["unmatched"].nlargest(1).index
    chosen["The first refusal"] = every.index[every["status"] == "refusal"][:1]
    chosen["The first that could not be read"] = every.index[every["status"] == "unparsed"][:1]
    found: dict[int, str] = {}
    for why, rows in chosen.items():
        found |= {row: why for row in rows if row not in found}
    return found


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))
