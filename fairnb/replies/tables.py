"""Tables of replies, and plain item names, as lists that can be compared."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

import pandas as pd

from fairnb.messages import InputError
from fairnb.replies import parse
from fairnb.replies.catalogue import Catalogue
from fairnb.replies.cleaning import closes_unopened_thinking
from fairnb.replies.entries import read_entry
from fairnb.replies.keys import id_text, split_year, title_key
from fairnb.replies.mentions import Mentions
from fairnb.replies.parse import NO_LIST, Reply, listed, parse_message, read_message
from fairnb.replies.services import Message, message_in
from fairnb.replies.structured import whole_json
from fairnb.replies.words import mostly
from fairnb.tables.nested import as_text


def prompts_of(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """The messages that each row sent, from any columns `system` and `prompt`."""

    def messages(cell: object) -> list[str]:
        data = whole_json(cell) if isinstance(cell, str) and cell.startswith("[{") else None
        texts = [part.get("content") for part in data if isinstance(part, dict)] if data else [cell]
        return [text for text in texts if isinstance(text, str) and text]

    sent = table.reindex(columns=["system", "prompt"]).to_numpy().tolist()
    return [(*messages(system), *messages(prompt)) for system, prompt in sent]


def read_messages(table: pd.DataFrame, reply_path: str = "") -> list[Message]:
    """Each row's answer, with what any `status`, `finish`, `system` and `prompt` say of it."""
    cells = list(map(as_text, table["reply"].tolist()))
    ends = table.reindex(columns=["status", "finish"]).astype("string").fillna("").to_numpy()
    messages: list[Message] = []
    for cell, (status, finish), prompts in zip(cells, ends, prompts_of(table), strict=True):
        own = read_message(cell, reply_path, prompts, f"Reply {len(messages) + 1:,} of the table")
        refused = own.refused or status == "refusal" or finish == "filter"
        cut, failed = own.cut or finish == "length", own.failed or status == "error"
        messages.append(own._replace(refused=refused, cut=cut, failed=failed))
    return _with_thinking(messages, cells) if any(m.cut for m in messages) else messages


def _with_thinking(messages: list[Message], cells: list[str]) -> list[Message]:
    """Mark the cut replies that are all thinking, though they have no tag to show that.

    Some chat templates open the thinking block in the prompt. The finished replies give that
    away, since they close a block that they never opened.
    """
    closes = [closes_unopened_thinking(message_in(cell).text) for cell in cells]
    pairs = list(zip(messages, closes, strict=True))
    opened = mostly(closed for message, closed in pairs if closed or not message.cut)
    return [m._replace(thinking=opened and m.cut and not closed) for m, closed in pairs]


def by_layout(message: Message, index: Catalogue | None, ids: bool) -> Reply:
    """An answer's list. One bare title has no layout, but the catalogue knows it."""
    reply = parse_message(message, ids)
    if index and reply.problem == NO_LIST and not message.cut and "\n" not in reply.text.strip():
        entry = read_entry(reply.text.strip().removesuffix("."))
        if entry.title and index.match(entry.title, entry.year, entry.creator):
            return listed([entry], ids, reply.text)
    return reply


def by_catalogue(reply: Reply, mentions: Mentions, cut: bool) -> Reply:
    """The same reply, with its text read as the catalogue's titles in their order."""
    named = mentions.titles(reply.text, cut)
    titles = [title for title, _ in named]
    if not reply.text or (reply.status == "refusal" and len(named) < 2):
        return reply  # a refusal may name the one title that the user gave
    if not named:
        return Reply(problem=NO_LIST, text=reply.text)
    if titles == reply.titles:  # whose years and creators tell namesakes apart
        return reply
    return Reply(titles, "list", [year for _, year in named], [None] * len(named), text=reply.text)


def require_clear(replies: Sequence[Reply], subject: str) -> None:
    """Raise an `InputError` that names the paths, if most answers are objects that need one."""
    unclear = [reply for reply in replies if reply.problem == parse.UNCLEAR]
    answered = sum(r.status != "refusal" and r.problem != parse.FAILURE for r in replies)
    if 2 * len(unclear) > answered:
        paths = commonest_paths(unclear)
        raise InputError(
            f"{subject} are objects that do not show where the recommendations are (perhaps at: "
            f"{', '.join(paths)}). Name the place, as with --reply-path {shlex.quote(paths[0])}"
        )


def commonest_paths(replies: Iterable[Reply]) -> list[str]:
    """Where in their JSON the lists of some unread replies may be."""
    counts = Counter(path for reply in replies for path in reply.paths)
    return [path[:200] for path, _ in counts.most_common(10)]


def read_replies(
    table: pd.DataFrame,
    catalogue: pd.DataFrame | Catalogue | None = None,
    k: int = 10,
    repeats: str = "",
    *,
    ids: bool = False,
    reply_path: str = "",
) -> pd.DataFrame:
    """`table` with `status`, `items` and `unmatched`, read from its `reply` column.

    An item is a catalogue label. Any other title stays in its list, is counted in `unmatched`,
    and is written throughout the table in the commonest spelling of its `title_key`.
    `repeats` names a further column, for the number of titles that came again in each reply.
    With `ids`, items are compared exactly, as text, and looked up in the catalogue's `id` column.
    `reply_path` is a JMESPath expression that finds the list in a JSON reply. If the table has a
    `prompt` column, a reply's copy of its prompt is left out.
    """
    if "reply" not in table:
        found = ", ".join(map(str, table.columns))
        raise InputError(f"The table has no reply column (found: {found}). Add one.")
    if k < 1:
        raise InputError(f"k is {k}, but a list holds at least one item. Give k of 1 or more.")
    index = Catalogue(catalogue, ids=ids) if isinstance(catalogue, pd.DataFrame) else catalogue
    replies = [by_layout(message, index, ids) for message in read_messages(table, reply_path)]
    require_clear(replies, "Most replies")
    lists = as_lists(replies, index, ids, k).set_axis(table.index)
    again = lists.pop("again")
    lists["unmatched"] = count_unmatched(lists["items"], index)
    return table.assign(**lists, **({repeats: again} if repeats else {}))


def as_lists(
    replies: Sequence[Reply], index: Catalogue | None, ids: bool, k: int | None = None
) -> pd.DataFrame:
    """A row a reply: its `status`, its first `k` `items`, and how many of all came `again`."""

    @cache
    def identify(title: str, year: int | None, creator: str | None) -> tuple[str | None, str]:
        """A title's label, or else the key by which it is compared."""
        label = title if ids else index.match(title, year, creator) if index else None
        return (label, "") if label else (None, title_key(title))

    lists, again = [], []
    for reply in replies:
        items: dict[tuple[str | None, str], str] = {}
        for title, year, creator in zip(reply.titles, reply.years, reply.creators, strict=True):
            items.setdefault(identify(title, year, creator), title)
        again.append(reply.repeats + len(reply.titles) - len(items))
        lists.append(dict(list(items.items())[:k]) if k else items)
    strays = (title for items in lists for (label, _), title in items.items() if not label)
    shown = _commonest(strays, title_key)
    for key, title in shown.items():
        if index and title in index:  # it must not pass for the item that it failed to match
            shown[key] = f"{title} (unmatched)"
    named = [[label or shown[key] for label, key in items] for items in lists]
    table = {"status": [reply.status for reply in replies], "items": named, "again": again}
    return pd.DataFrame(table).astype({"status": "str", "items": object, "again": "int64"})


def count_unmatched(lists: pd.Series, index: Catalogue | None) -> pd.Series:
    """How many of each list's items the catalogue lacks."""
    counts = [sum(item not in index for item in items) if index else 0 for items in lists]
    return pd.Series(counts, lists.index, "int64")


def _commonest(names: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Each key's commonest spelling; on a tie, the first in code point order."""
    counts = Counter(names)
    return {key(name): name for name in sorted(counts, key=lambda n: (-counts[n], n), reverse=True)}


def read_names(
    names: Iterable[str],
    catalogue: pd.DataFrame | Catalogue | None = None,
    known: Iterable[str] = (),
    *,
    ids: bool = False,
) -> list[str]:
    """Plain item names (a log's `item` column, held-out titles) as the items of lists.

    Each becomes its catalogue label; failing that, the item among `known` (those of the lists
    that it will be compared with) that it names; failing that, its own commonest spelling.
    With `ids`, each stays as it is written.
    """
    if ids:
        return [id_text(name) for name in names]
    index = Catalogue(catalogue) if isinstance(catalogue, pd.DataFrame) else catalogue
    names = [str(name).strip() for name in names]
    namesakes: dict[str, dict[str, int | None]] = defaultdict(dict)
    for item in set(known):
        if not index or item not in index:
            key, year = _key_and_year(item)
            namesakes[key][item] = year

    def find(name: str) -> str | None:
        if index and (label := name if name in index else index.match(name)):
            return label
        title, year = split_year(name)
        work, _, maker = title.rpartition(" by ")
        for form in (title, work) if work and maker[:1].isupper() else (title,):
            years = namesakes[title_key(form)]
            same = [item for item in years if years[item] == year]
            near = [i for i, y in years.items() if y is None or year is None or abs(y - year) <= 1]
            if len(same or near) == 1:
                return (same or near)[0]
        return None

    shown = _commonest(names, _key_and_year)
    items = {name: find(name) or shown[_key_and_year(name)] for name in set(names)}
    return [items[name] for name in names]


def _key_and_year(name: str) -> tuple[str, int | None]:
    title, year = split_year(name)
    return title_key(title), year
