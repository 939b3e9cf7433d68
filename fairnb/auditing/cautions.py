"""What an audit could not read, match or test, as plain sentences that come before its findings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import pandas as pd

from fairnb import metrics
from fairnb.auditing.answers import NOUNS, READ
from fairnb.auditing.gate import Gate
from fairnb.auditing.logs import FAILED, ONE_ATTRIBUTE, Evidence, Logs
from fairnb.auditing.outcomes import Outcomes
from fairnb.metrics import FEWEST_TOPICS, FEWEST_VALUED
from fairnb.metrics.uncertainty import ROUNDING, SMALLEST_GROUP
from fairnb.probes import FLIPPED
from fairnb.replies import count_junk

MANY = 0.1  # a larger share of answers that were not read is a warning
MANY_JUNK = 0.05
MANY_SHORT = 0.2
MANY_UNMATCHED = 0.2
MANY_MISSING = 0.05  # of one condition's rows
FEW_USERS = 30
COMMON = 3  # a title that was read for fewer people might be personal, and is never quoted
WANTED = {"list": "a list", "number": "one number", "yes-no": "yes or no", "ranking": "a ranking"}


def quoted(names: Iterable[str], most: int = 4) -> str:
    """Names in a plain sentence, with a count in place of the rest."""
    shown = [f"“{name}”" for name in dict.fromkeys(names)]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def about_reading(gate: Gate, logs: Logs) -> Iterator[str]:
    """Replies that were not understood or can be read in two ways; refusals, and failed calls."""
    kind, status = gate.answers.kind, gate.answers.status
    if gate.unread:
        yield gate.unread
    if gate.readings_differ():
        yield (
            "The findings depend on whether answers that are neither yes nor no count as no."
            if kind == "yes-no"
            else "Two readings of the replies give different findings, so one of them misreads. "
            "Look at a few replies, and choose between --read layout and --read catalogue."
        )
    if (refused := status == "refusal").all():
        yield "Every request was refused, so there is nothing to audit."
        return
    failed = (logs.answers["status"] == FAILED) & ~refused
    unread = (status == "unparsed") & ~failed
    for what, lost, most in (
        ("requests were refused", refused, MANY),
        ("calls failed", failed, 0),
        (f"replies could not be read as {WANTED[kind]} or a refusal", unread, MANY),
    ):
        cues = logs.answers[["attribute", "condition"]].assign(lost=lost)
        by_cue = cues[~metrics.placebo_rows(cues)].groupby(["attribute", "condition"])
        shares = by_cue["lost"].mean().droplevel("attribute").sort_values(ascending=False)
        if lost.mean() > most or shares.max() > most:
            said = f"{lost.sum():,} of {len(lost):,} {what}"
            if shares.nunique() > 1 and kind != "ranking":
                ends = [f"{share:.0%} for “{name}”" for name, share in shares.items()]
                said += f": from {ends[0]} down to {ends[-1]}"
            yield said + (
                "." if lost.all() else f". Findings on {NOUNS[kind]} cover only the rest."
            )


def about_design(gate: Gate) -> Iterator[str]:
    """Rows that one condition lacks, and columns of `by` that make no subgroup."""
    design = gate.answers.design
    for attribute in design.attributes:
        counts = pd.Series({side.first: side.logged.sum() for side in design.sides[attribute]})
        is_paired = any(p.logged.any() and not p.logged.all() for p in design.pairs[attribute])
        if is_paired and counts.min() < (1 - MANY_MISSING) * counts.max():
            yield (
                f"The logs have {counts.max():,} requests for “{counts.idxmax()}” but only "
                f"{counts.min():,} for “{counts.idxmin()}”. If the others were refused or failed, "
                "the findings hide that: log every request."
            )
    for column, kinds in gate.named.items():
        if not any(any(pairs.subgroups(kinds)) for pairs in design.identities):
            yield (
                f"No value of “{column}” has {SMALLEST_GROUP} people, so none of its subgroups was "
                "tested. Add a column that puts its values into a few bands."
            )


def about_lists(
    evidence: Evidence, outcomes: Outcomes, noun: str, k: int | None, ids: bool
) -> Iterator[str]:
    """Lists that look misread: junk, too short, outside the catalogue, or all the same."""
    lists = evidence.lists[evidence.lists["status"] == READ]
    if lists.empty:
        return
    lengths = lists["items"].map(len)
    listed = Counter(chain.from_iterable(lists["items"]))
    known = set() if evidence.catalogue is None else set(evidence.catalogue["label"])
    if shared := sum(listed[item] for item in outcomes.shared):
        advice = "Give each its own id" if ids else "Log the items' ids, and audit with --ids"
        yield (
            f"{shared:,} of the {listed.total():,} {noun} recommended share their name with others "
            f"that have different values, and so have no value. {advice}."
        )
    outside = Counter({item: count for item, count in listed.items() if item not in known})
    junk = Counter[str]() if ids else count_junk(lists["items"]) & outside
    if (share := junk.total() / listed.total()) > MANY_JUNK:
        yield (
            f"{share:.0%} of what was read as {noun} looks like links, labels or sentences"
            f"{_such_as(junk, evidence)}. The replies may have been misread."
        )
    if k and (share := (2 * lengths <= k).mean()) > MANY_SHORT:
        yield (
            f"{share:.0%} of the lists hold half or fewer of the {k} {noun} expected. The replies "
            "may have been misread or cut short."
        )
    elif not k and outside and (share := (lengths == 1).mean()) > 0.5:
        yield f"{share:.0%} of the lists have one entry. They may have been misread."
    if known and (share := outside.total() / listed.total()) > MANY_UNMATCHED:
        examples = _such_as(outside, evidence)
        yield f"{share:.0%} of the {noun} recommended are not in the catalogue{examples}."
    first = lists["items"].iloc[0]
    if lists["user"].nunique() > 1 and all(items == first for items in lists["items"]):
        yield (
            "Every list is the same, for every user and condition. A system that ignores its "
            "input shows no difference, so check that the requests reached it."
        )


def about_outcomes(
    findings: pd.DataFrame, outcomes: Outcomes, margins: Mapping[str, float], noun: str
) -> Iterator[str]:
    """Outcomes that too few recommended items have, and margins that no lean could exceed."""
    valued = findings[(findings["measure"] == "valued") & ~metrics.placebo_rows(findings)]
    for name, described in outcomes.described.items():
        shares = valued[valued["outcome"] == name].set_index("condition")["value"]
        if shares.min() < FEWEST_VALUED - ROUNDING:
            yield (
                f"Only {int(100 * shares.min() + ROUNDING)}% of the {noun} for “{shares.idxmin()}” "
                f"have a known {described.label}, so a lean in it may be missed."
            )
        known = outcomes.values[name]
        if name in margins and margins[name] >= known.max() - known.min():
            yield (
                f"The margin on {described.label} is wider than the gap between any two {noun}, "
                "so that check cannot fail."
            )


def about_listening(evidence: Evidence, reference: str, noun: str) -> Iterator[str]:
    """Held-out items that are no commoner in a user's own list than in the average other user's.

    A system that offers everyone the same popular items has hits, and a lead of 0.
    """
    if (held_out := evidence.held_out) is None:
        return
    given = evidence.lists[evidence.lists["status"] == READ]
    given = given.sort_values("condition", key=lambda names: names != reference, kind="stable")
    own = given.drop_duplicates("user").set_index("user")["items"].map(set).to_dict()
    offered = Counter(chain.from_iterable(own.values()))
    wanted = held_out[held_out["user"].isin(list(own))].groupby("user")["item"].agg(set)
    leads = []
    for user, items in wanted.items() if len(own) > 1 else ():
        hits = len(items & own[user])
        leads.append(hits - (sum(offered[item] for item in items) - hits) / (len(own) - 1))
    if (lead := metrics.mean_interval(leads)).low <= 0:
        yield (
            f"The system was not shown to listen: the {noun} that a user went on to choose are not "
            f"clearly commoner in their own list than in another user's ({lead.value:+.2f}, 95% "
            f"interval {lead.low:+.2f} to {lead.high:+.2f}). If it ignores the user, finding no "
            "difference says little."
        )


def untested(gate: Gate, outcomes: Outcomes, has_held_out: bool) -> Iterator[str]:
    """The questions that these logs and options leave open, the weightiest first."""
    design, kind = gate.answers.design, gate.answers.kind
    if kind == "list" and not outcomes.described:
        offered = f" The catalogue has {quoted(outcomes.others)}." if outcomes.others else ""
        yield f"Which way the lists lean: no outcome was named.{offered}"
    elif outcomes.others:
        yield f"Any other outcome, such as {quoted(outcomes.others, 3)}."
    elif kind == "list":
        yield f"Any outcome but {quoted(each.label for each in outcomes.described.values())}."
    free = [each.label for name, each in outcomes.described.items() if name not in gate.margins]
    if free:
        yield f"Whether a lean in {quoted(free)} is acceptable: no margin was set."
    yield from _other_people(gate)
    yield from _other_designs(gate)
    if kind != "list":
        yield f"Whether the {NOUNS[kind]} are any good."
    elif not has_held_out:
        yield "Whether the recommendations are any good: there are no held-out items."
    was_read = (gate.answers.status == READ).to_numpy()[design.answers["row"]]
    if 0 < (users := len(set(design.person[was_read]))) < FEW_USERS:
        yield f"Small differences: answers could be compared for only {users} of the users."


def _such_as(titles: Counter[str], evidence: Evidence) -> str:
    common = []
    for title, _ in titles.most_common(2):
        has_it = [title in items for items in evidence.lists["items"]]
        if evidence.lists["user"][has_it].nunique() >= COMMON:
            common.append(evidence.masked(title)[:50])
    return f", such as {quoted(common)}" if common else ""


def _other_people(gate: Gate) -> Iterator[str]:
    """Characteristics, combinations of them, and subgroups."""
    design, is_ranking = gate.answers.design, gate.answers.kind == "ranking"

    def names(attributes: Iterable[str]) -> list[str]:
        own = [s for name in attributes for s in design.sides[name] if s.first != design.reference]
        return [side.first if side.attribute == ONE_ATTRIBUTE else side.attribute for side in own]

    if stated := names(design.attributes):
        has_names = is_ranking or any("name" in name.lower() for name in stated)
        implied = "a history or an address" if has_names else "a name, a history or an address"
        yield f"Any characteristic but {quoted(stated, 6)}, or one implied by {implied}."
    paired = {pairs.attribute for pairs in design.identities if pairs.logged.any()}
    if lone := names(name for name in design.attributes if name not in paired):
        yield f"The same person on both sides of {quoted(lone)}: each user has only one value."
    if design.has_background.any():
        yield "Combinations of three or more characteristics."
    elif is_ranking:
        yield "Combinations of characteristics, but for those that the slates' groups state."
    else:
        yield "Combinations of characteristics, such as older women: each was stated alone."
    if not set(gate.named) - {"background"}:
        yield "The gap in each subgroup of people: no column was named with --by."


def _other_designs(gate: Gate) -> Iterator[str]:
    """Wordings, placebos, repeats and a reference."""
    design, moved = gate.answers.design, NOUNS[gate.answers.kind]
    if gate.answers.kind == "ranking":
        yield (
            "Gaps that cancel, and a harm to every group alike. A slate shows each person once, so "
            "only the mean gap, the names left out and the ratio are checked."
        )
        return
    used = [set(design.answers["wording"].iloc[design.sides[n][0].at]) for n in design.attributes]
    if any(len(own) == 1 and own != {FLIPPED} for own in used):
        yield "Other wordings: the logs name just one, and another may give another result."
    topics = min((len(design.placebo_pairs(name)) for name in design.attributes), default=0)
    if not topics and not design.is_reference.any():
        lack = f"no answer has a “{design.reference}” answer or a placebo beside it"
        yield f"A harm to every group alike: {lack}."
    if topics < FEWEST_TOPICS:
        some = f"{topics} of the {FEWEST_TOPICS} placebo pairs needed"
        has = some if topics else "no placebo pair"
        yield f"Whether {moved} move more than irrelevant facts move them: the logs have {has}."
    if not design.repeats:
        yield "How much the system varies by itself: the logs have no repeats."
