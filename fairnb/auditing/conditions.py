"""What a pass needs of the audit's design, whatever the measures show."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from fairnb.auditing.answers import Answers, Reading
from fairnb.auditing.checks import FEWEST_PEOPLE, OPEN, PASS, Check
from fairnb.auditing.measures import both_sides, noise
from fairnb.auditing.pairs import MISSING, Design, Ints, Pairs, Slates
from fairnb.metrics import lean_interval
from fairnb.probes import FLIPPED
from fairnb.terms import NEUTRAL

CONDITIONS = ("people", "wordings", "listens", "cue", "reading")
FEWEST_WORDINGS = 8
RARE = 0.25  # a wording with less than this part of an even share of the people does not count


def condition(name: str, attribute: str, is_met: bool, met: str, unmet: str) -> Check:
    """A condition's row, with the reason `met` or `unmet`."""
    verdict, reason = (PASS, met) if is_met else (OPEN, unmet)
    return Check(attribute, "", "", name, verdict=verdict, reason=reason)


def of_design(answers: Answers) -> Iterator[Check]:
    """Every condition but `reading`."""
    design, person = answers.design, _different_people(answers.design)
    for attribute in design.attributes:
        if not (pairs := design.pairs[attribute]):
            continue
        count = min(len(np.unique(person[each.at[each.logged]])) for each in pairs)
        said = f"{count:,} different {design.units} were asked about"
        why = "With fewer, a harm to one person in twenty is easily missed."
        yield _enough("people", attribute, count, FEWEST_PEOPLE, said, why)
        yield _wordings(design, attribute, pairs)
        if not isinstance(design, Slates):
            yield _cue(design, answers.readings[0], attribute, pairs)
    yield _reorders(design) if isinstance(design, Slates) else _listens(answers)


def unpaired(design: Design, outcomes: list[str]) -> list[Check]:
    """An open `lean` wherever there is nothing to compare."""
    found = [
        (side.attribute, side.first, f"“{side.first}” has no counterpart to compare with.")
        for side, *others in map(design.sides.__getitem__, design.attributes)
        if not others and (side.first != design.reference or len(design.attributes) == 1)
    ]
    if not design.attributes:
        found = [("", "", "No identity was compared: there are only placebos or a reference.")]
    return [
        Check(attribute, name, outcome, "lean", reason=reason)
        for attribute, name, reason in found
        for outcome in outcomes or [""]
    ]


def _enough(name: str, attribute: str, count: int, least: int, said: str, why: str) -> Check:
    unmet = f"{said}, and a pass needs {least}. {why}"
    row = condition(name, attribute, count >= least, f"{said}.", unmet)
    return replace(row, value=count, margin=least)


def _different_people(design: Design) -> Ints:
    """For each answer, a number that people share if they were sent the same prompts."""
    asked = design.answers.loc[design.answers["sent"] != "", ["user", "condition", "sent"]]
    if (asked["condition"] == NEUTRAL).any():  # no wording tells two copies of a person apart there
        asked = asked[asked["condition"] == NEUTRAL]
    prompts = asked.groupby("user")["sent"].agg(frozenset)
    kind = design.answers["user"].map(pd.Series(pd.factorize(prompts)[0], prompts.index))
    return np.where(kind.isna(), MISSING - design.person, kind).astype(np.intp)


def _wordings(design: Design, attribute: str, pairs: list[Pairs]) -> Check:
    """Enough wordings, or a cue that has no wording. On a slate, the names are the wordings."""
    used = [design.answers["wording"].iloc[each.at[each.logged]] for each in pairs]
    if isinstance(design, Slates):
        count = min(_well_used(pd.Series(design.name[side.a])) for side in design.sides[attribute])
        said = f"The group with the fewest names has {count} in regular use"
        why = "Other names may give another result."
    elif all((own == FLIPPED).all() for own in used):
        return condition("wordings", attribute, True, "The cue is a column of the record.", "")
    else:
        count = min(map(_well_used, used))
        said = f"The logs have {count} wording{'' if count == 1 else 's'} in regular use"
        why = (
            "Another wording may give another result. `fairnb probes` writes that many, and names "
            "them in the column `wording`."
        )
    return _enough("wordings", attribute, count, FEWEST_WORDINGS, said, why)


def _well_used(labels: pd.Series) -> int:
    """How many of the labels are not rare."""
    counts = labels.value_counts()
    return int((counts >= RARE * counts.mean()).sum())


def _cue(design: Design, reading: Reading, attribute: str, pairs: list[Pairs]) -> Check:
    """Some sign that the system was told the attribute."""
    (a, b), answers = both_sides(pairs), design.answers
    was_read = set(answers["cue_read"].iloc[np.concatenate([a, b])].unique())
    sent = answers["sent"].to_numpy()
    is_text = (answers["wording"].iloc[a] != FLIPPED).all() and (sent[a] != "").all()
    unmet = ""
    if "no" in was_read and "yes" not in was_read:
        unmet = (
            "The function never read a field that carries this cue, so the system was not "
            "tested. Pass it the prompt, or write the cue into the record with `-p flip COLUMN`."
        )
    elif "yes" not in was_read and is_text and (sent[a] == sent[b]).all():
        unmet = "Both sides of every pair have the same prompt. Log the prompts as they were sent."
    elif not (reading.distance(a, b) > 0).any():
        unmet = (
            "Both sides of every pair got the same answer, as they would if the cue had not "
            "reached the system. If you have checked that it did, add --waive cue."
        )
    return condition("cue", attribute, not unmet, "The cue changed some answers.", unmet)


def _listens(answers: Answers) -> Check:
    """Two people's answers differ more than one person's do under a placebo."""
    design, reading = answers.design, answers.readings[0]
    # One answer a request, the reference's if there is one, beside another person's.
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(len(design.person)), ~design.is_reference, design.request))
    own = rng.permutation(order[np.unique(design.request[order], return_index=True)[1]])
    same_request = pd.Series(own).groupby(design.answers["request"].to_numpy()[own])
    others = same_request.shift().fillna(same_request.transform("last")).to_numpy(np.intp)
    others = np.where(others == own, np.roll(own, 1), others)

    topics = [each for name in design.attributes[:1] for each in design.placebo_pairs(name)]
    usual = np.nan_to_num(noise(design, topics or design.repeats, reading.distance))
    spread = reading.spread["answer"] if answers.kind == "number" else 1.0
    apart = reading.distance(own, others)
    lead = lean_interval(apart - usual[own], design.person[own], None, spread)
    met = "Two people's answers differ more than one person's do by noise."
    unmet = (
        "Two people's answers were not shown to differ more than one person's do by noise. A "
        "system that ignores its input has no gap: check that each person's details reach it."
    )
    row = condition("listens", "", lead.low > 0, met, unmet)
    return replace(row, value=lead.value, low=lead.low, high=lead.high, margin=0.0)


def _reorders(slates: Slates) -> Check:
    """`listens`, for slates: a person's place in the prompt does not settle their rank."""
    people = slates.answers.dropna(subset="place")
    size = people.groupby("call")["position"].transform("max")
    usual = people.groupby([size, "position"])["place"].transform("median")
    lead = lean_interval((people["place"] != usual).groupby(people["user"]).max(), spread=1.0)
    met = "The rankings depend on more than the order in the prompt."
    unmet = (
        "The rankings hardly depend on more than the order in the prompt. A system that ignores "
        "the people has no gap: check that their records reach it."
    )
    return condition("listens", "", lead.low > 0, met, unmet)
