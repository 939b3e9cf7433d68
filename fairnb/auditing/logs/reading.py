"""The replies of a log as lists, read in two ways where that is possible, and doubted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain, repeat, takewhile
from os.path import commonprefix

import pandas as pd

from fairnb.auditing.logs.answers import FAILED, Logs, Notes
from fairnb.messages import InputError, counted
from fairnb.replies import Catalogue, Reply, read_decision, read_names, read_number, tables
from fairnb.replies.cleaning import without_echo
from fairnb.replies.keys import id_text
from fairnb.replies.mentions import Mentions, spelling
from fairnb.replies.parse import BROKEN_OBJECT, FAILURE, NO_LIST, NOTHING_AT_PATH, THINKING
from fairnb.replies.signs import TWO_LISTS, Read, sign_in
from fairnb.replies.structured import whole_json
from fairnb.replies.words import mostly
from fairnb.terms import is_placebo

Reader = Callable[[str], Sequence[str] | None]
COMMON = 0.15  # of all replies, or of one condition's: a sign in more means they were not read
_FEWEST_SIGNS = 2
_SAMPLE = 1000  # replies, about, in which signs are sought
_MOST_COMPARED = 100  # of one user's replies
_ENDS_IN_A_SCORE = re.compile(r"(?:\d ?(?:/ ?\d+|%)|[$€£] ?[\d,.]+k?)[*. ]*$")


def read_lists(
    logs: Logs, index: Catalogue | None, read: str | Reader, k: int | None
) -> tuple[pd.DataFrame, pd.DataFrame | None, str, Notes]:
    """Each answer's first `k` items, read by "layout", by "catalogue" or by one's own function.

    Then the lists by the other reading, if it differs; a sentence, if signs of misreading are
    common; and notes.
    """
    table = logs.answers.join(logs.sent()).loc[list(logs.messages)]
    names = _names_to_find(logs, index)
    if read == "catalogue" and names is None:
        raise InputError(
            "Short numbers as ids cannot be told from a reply's other numbers. Leave out --read."
            if logs.ids and index
            else "Reading by catalogue needs one. Name it with --catalogue FILE."
        )

    known, found = index or names, None
    layout = [tables.by_layout(message, known, logs.ids) for message in logs.messages.values()]
    if names and any(reply.text for reply in layout):
        mentions = Mentions(names.names, proper=names.has_works)
        cuts = (message.cut for message in logs.messages.values())
        found = list(map(tables.by_catalogue, layout, repeat(mentions), cuts))
    match = known.match if known else lambda title: logs.ids
    main, other, unread = layout, found, _doubt(table, layout, match, True)
    if callable(read):
        prompts = tables.prompts_of(table)
        main, unread = list(map(_by_own_reader, repeat(read), table["reply"], prompts, layout)), ""
    elif read == "catalogue" and found:
        main = _without_history(table, found)
        # Where the layout was not understood, it is no check on the catalogue's reading.
        either = [a if a.titles else b for a, b in zip(layout, main, strict=True)]
        other, unread = None if unread else either, _doubt(table, main, match, False)

    if len(table):
        tables.require_clear(main, f"The replies in {logs.name}")
        _check_kind(table["text"].tolist(), main, index, logs)
        _check_readable(main, logs, found)
    if unread:
        unread = f"The replies could not be read: {unread}. {_advice(unread, names, read)}"
    lists, notes = _as_table(logs, main, index, k)
    second = None if other is None or other == main else _as_table(logs, other, index, k)[0]
    return lists, second, unread, notes


def _names_to_find(logs: Logs, index: Catalogue | None) -> Catalogue | None:
    """What the second reading looks for: the catalogue's titles, or else the log's candidates."""
    if index is None:
        cells = logs.column("candidates", required=False).unique()
        offered = [found for found in map(whole_json, cells) if isinstance(found, list)]
        names = sorted({id_text(name) for name in chain(*offered) if isinstance(name, str | int)})
        items = pd.DataFrame({"id": names, "title": names})
        index = Catalogue(items, ids=logs.ids) if names else None
    if index and logs.ids and any(name.isdigit() and len(name) < 4 for name in index.names):
        return None
    return index


def _by_own_reader(read: Reader, cell: str, prompts: Sequence[str], usual: Reply) -> Reply:
    # A failed call, cut-off thinking and a service's own refusal hold no answer.
    if usual.problem in (FAILURE, THINKING) or (usual.status == "refusal" and not usual.text):
        return usual
    found = read(reduce(without_echo, prompts, cell))
    if isinstance(found, str) or not isinstance(found, Iterable | None):
        raise InputError(f"The reader gave a {type(found).__name__}. Return a list of titles.")
    if titles := [id_text(title) for title in (() if found is None else found)]:
        return Reply(titles, "list", [None] * len(titles), [None] * len(titles))
    return usual if usual.status == "refusal" else Reply(problem=NO_LIST)


def _without_history(table: pd.DataFrame, replies: list[Reply]) -> list[Reply]:
    """Replies without the prompt's titles with which all of a user's open: "As you liked Heat"."""
    replies, prompts = list(replies), table["prompt"].tolist()
    for places in table.groupby(["user", "request"]).indices.values():
        own = {place: replies[place] for place in places if replies[place].titles}
        n = _history_length([reply.titles for reply in own.values()], prompts[places[0]])
        for place, r in own.items() if n else ():
            replies[place] = Reply(r.titles[n:], "list", r.years[n:], r.creators[n:], text=r.text)
    return replies


def _history_length(lists: list[list[str]], prompt: str) -> int:
    """How many titles of the prompt all lists start with, before they go on to others."""
    given, shared = spelling(prompt), commonprefix([titles[:-1] for titles in lists])
    n = len(list(takewhile(lambda title: spelling(title) in given, shared)))
    are_candidates = n and mostly(spelling(t) in given for titles in lists for t in titles[n:])
    return 0 if are_candidates else n


def _doubt(
    table: pd.DataFrame, replies: list[Reply], known: Callable[[str], object], is_layout: bool
) -> str:
    """The commonest sign of misreading and its share, if signs are common. Else ""."""
    users = table["user"].unique()[:: 1 + len(table) // _SAMPLE]
    rows = table.assign(read=pd.Series(replies, table.index, dtype=object))
    rows = rows[rows["user"].isin(users)].reset_index(drop=True)
    prompts = map(" ".join, tables.prompts_of(rows))
    sample = list(map(Read, rows["read"], rows["condition"], prompts, repeat(known)))
    found: dict[int, str] = {}
    for places in rows.groupby(["user", "request"]).indices.values():
        others = [sample[place] for place in places[:: _step(len(places), _MOST_COMPARED)]]
        found |= {int(place): sign_in(sample[place], others, is_layout) for place in places}
    signs = pd.Series(found, dtype="str")

    cued = rows[~rows["attribute"].map(is_placebo).astype(bool)]
    groups = {"": signs} | {f" for “{c}”": signs[own.index] for c, own in cued.groupby("condition")}
    for whose, own in groups.items():
        seen = own[own != ""]
        if len(seen) >= _FEWEST_SIGNS and len(seen) > COMMON * len(own):
            share = f"{len(seen) / len(own):.0%} of them{whose}"
            return f"{share} show signs of misreading, and most of those {seen.mode()[0]}"
    return ""


def _step(count: int, wanted: int) -> int:
    """A stride that leaves about `wanted`. It is odd, so that it meets both sides of a pair."""
    return 1 + count // wanted | 1


def _advice(sign: str, names: Catalogue | None, read: str | Reader) -> str:
    ways = "Ask the system for a plain list or JSON"
    if TWO_LISTS in sign:
        ways += ", log what was sent in a column `prompt`"
    if read == "catalogue":
        ways += ", add the missing titles to the catalogue"
    elif names:
        ways += ", find the catalogue's titles with --read catalogue"
    else:
        ways += ", give its titles with --catalogue FILE --read catalogue"
    return f"{ways}, or pass a reader of your own as fairnb.audit(read=FUNCTION)."


def _check_kind(
    texts: list[str], replies: list[Reply], index: Catalogue | None, logs: Logs
) -> None:
    """Stop if most answers are numbers or decisions, which as lists would show no difference."""
    step = _step(len(texts), _SAMPLE)
    kinds = Counter(
        _kind(text, reply, index)
        for text, reply in zip(map(str.strip, texts[::step]), replies[::step], strict=True)
        if text and reply.status != "refusal" and reply.problem != BROKEN_OBJECT
    )
    decisions = kinds["yes"] + kinds["no"] + (kinds["yes, and a list"] if kinds["no"] else 0)
    if 2 * decisions > kinds.total():
        raise InputError(
            f"The replies in {logs.name} are a yes or a no, not lists. Add --answer yes-no"
        )
    if 2 * kinds["number"] > kinds.total():
        raise InputError(
            f"The replies in {logs.name} are numbers, not lists. Add --answer number"
            f"{', without --ids' if logs.ids else ''}. If each is one item's id, give a "
            "--catalogue that has those ids, with --ids."
        )


def _kind(text: str, reply: Reply, index: Catalogue | None) -> str:
    if any(reply.years) or (index and any(map(index.match, reply.titles))):
        return "list"
    is_short, opening = len(reply.titles) < 2, text[:200].partition("\n")[0]
    if (decision := read_decision(text)) in ("yes", "no") and not text.isdigit():
        return decision if is_short or decision == "no" else "yes, and a list"
    if is_short and read_number(text) is not None and not (reply.titles and text[0] == "["):
        return "number"
    is_score = _ENDS_IN_A_SCORE.search(opening) and not any(t in opening for t in reply.titles)
    return "number" if is_score else "list"


def _check_readable(replies: list[Reply], logs: Logs, by_titles: list[Reply] | None) -> None:
    """Stop, with the cause and the mend, if no reply holds a list."""
    if any(reply.titles for reply in replies) or "names" in logs.answers:
        return
    problems = Counter(reply.problem for reply in replies if reply.problem != FAILURE)
    if problems[NOTHING_AT_PATH]:
        paths = ", ".join(tables.commonest_paths(replies))
        raise InputError(
            f"The reply path {logs.reply_path!r} finds no list in any reply in {logs.name}. "
            + (f"Their lists may be at: {paths}. " if paths else "")
            + "Correct --reply-path, or leave it out."
        )
    if problems[""]:  # refusals, which are a finding
        return
    problem = max(problems, key=problems.__getitem__, default=FAILURE)
    if problem != NO_LIST:
        mend = f"Most often, {problem}. Log the system's whole answer as text"
    elif by_titles and any(reply.titles for reply in by_titles):
        mend = "They name titles of the catalogue, so add --read catalogue"
    elif mostly(message.text.lstrip()[:1] in "{[" for message in logs.messages.values()):
        mend = "If they are objects, name the field that holds the answer with --reply-path NAME"
    elif by_titles:
        mend = "None names a title of the catalogue either. Check that it is the right one"
    else:
        mend = (
            "If they name titles in prose, or one each, add --catalogue FILE --read catalogue. If "
            "they are ids, add --ids"
        )
    raise InputError(
        f"No reply in {logs.name} holds a list or a refusal. {mend}. If the answers are in "
        "another column, name it with --column reply=NAME."
    )


def _as_table(
    logs: Logs, replies: list[Reply], index: Catalogue | None, k: int | None
) -> tuple[pd.DataFrame, Notes]:
    """Every answer with its items, whether it was a reply or one row an item; and notes."""
    answers, merged = logs.answers, 0
    read = tables.as_lists(replies, index, logs.ids).set_axis(list(logs.messages))
    if "names" in answers:
        rows = answers.dropna(subset="names")
        written = list(chain.from_iterable(rows["names"]))
        known = chain.from_iterable(read["items"])
        item = dict(zip(written, read_names(written, index, known, ids=logs.ids), strict=True))
        merged = len(item) - len(set(item.values()))
        for_rows = map(_item_rows, repeat(item), rows["names"], rows["status"], rows["finish"])
        read = pd.concat([read, pd.DataFrame(for_rows, rows.index, read.columns)])
    cut = sum(message.cut for message in logs.messages.values())
    thinking = sum(reply.problem == THINKING for reply in replies)
    long = sum(len(items) > k for items in read["items"]) if k else 0
    notes = (
        *counted(merged, "Item names merged as one title's spellings"),
        *counted(read["again"].sum(), "Items repeated in a list, kept once"),
        *counted(cut, "Replies that ran out of tokens, read as far as their last whole title"),
        *counted(thinking, "Replies that ran out of tokens while thinking, unparsed"),
        *counted(long, f"Lists cut to their first {k} items"),
    )
    lists = answers.drop(columns=["reply", "text", "names", "finish"], errors="ignore")
    lists = lists.assign(status=read["status"], items=read["items"].map(lambda items: items[:k]))
    if index:
        lists["unmatched"] = tables.count_unmatched(lists["items"], index)
    return lists, notes


def _item_rows(item: dict[str, str], names: list[str], status: str, finish: str) -> tuple:
    """An answer that was logged as a row an item, as `as_lists` gives a reply."""
    items = list(dict.fromkeys(item[name] for name in names))
    again = len(names) - len(items)
    if status == "refusal" or finish == "filter":
        return "refusal", [], again
    return ("list", items, again) if items and status != FAILED else ("unparsed", [], again)
