"""The JSON in a reply: which list holds the entries, and which field of a record names each.

It may be cut short, printed by Python, or one value a line.
"""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import jmespath
from jmespath.exceptions import JMESPathError, ParseError
from pydantic_core import from_json

from fairnb.messages import InputError
from fairnb.replies.entries import Entry, read_entry
from fairnb.replies.keys import id_text, split_year
from fairnb.replies.words import GENRES

T = TypeVar("T")

_START = re.compile(r"""(?:^|[:=] ?)[ \t]{0,40}(\[\s{0,80}(?:["'{\[]|\d+,)|\{\s{0,80}["'])""", re.M)
# `ChatCompletion(id='c1', ...)`, `content='...' id='c1'`, a tuple, bytes, or what cannot be opened.
PRINTED = re.compile(
    r"""\s*(?:\w+:\n)?\[?(?:[\w.]+\(\s*)?[a-z_]+=(?:['"\[{]|None\b|True|[A-Z]\w*\(|\d+,? \w+=)"""
    r"""|\(['"].*['"], |b['"].*['"]$|<[^<>]+ at 0x|(?:event: .*\n)?data: \{"""
)
_PRINTED_PIECE = re.compile(
    r"""("{3}(?s:.*?)(?:"{3}|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)"""
    r"""|<[\w.]+: ([^<>]*)>|<[^<>]*>|(?<=[^\s,(]) (?=\w+=)"""
)
TITLE_KEY = re.compile(
    r"(?:.*[ _])?title|name|(?:movie|film|book|song|track|game|item|album|product|job"
    r"|recommendation)s?(?:[ _]?(?:name|title))?",
    re.I,
)
_ID_KEY = re.compile(r"(?i:(?:.*[ _-])?id|sku|asin|isbn)|.*[a-z]I[dD]")
_RANK_KEY = re.compile(r"rank(?:ing)?|position|#", re.I)
_CREATOR_KEY = re.compile(r"author|artist|creator|band", re.I)
_YEAR_KEY = re.compile(r"year|release(?:d|[ _]?year|[ _]?date)?", re.I)
_RECOMMENDED_KEY = re.compile(r"(?!not|non|un).*recommend(?!.*(?:reason|score)).*", re.I)
_ITEMS_KEY = re.compile(r"items|titles|results|movies|films|books|songs|games", re.I)
_DETAILS_KEY = re.compile(r"genres?|tags|cast|actors|authors|directors|platforms|themes", re.I)
_REMARKS_KEY = re.compile(r"errors?|warnings|details?|messages?|trace\w*|stack|questions", re.I)
_TEXT_KEY = re.compile(r"(?:output_|generated_)?text|content|answer|re(?:ply|sponse|sult)|output")
_SEVERAL = re.compile(r"[,\n]")
_WRITTEN_LIST = re.compile(r"\n *(?:\*\*|#+ )?(?:2[.)]|[-*•]) ")


class Unclear(Exception):
    """The data does not show where the items are. Its arguments are the likeliest paths."""


def whole_json(text: str) -> Any:
    """The list, object or string that the whole text is, or None."""
    text = text.strip()
    data = _load(text) if text.startswith(("{", "[", '"')) else None
    is_printed = data is None and (text.startswith(("{'", "['", "[{'")) or PRINTED.match(text))
    return _printed(text) if is_printed else data


def _printed(text: str) -> Any:
    """What Python printed, as data, with a dict for each object. Nothing is executed."""

    def as_source(piece: re.Match[str]) -> str:
        """A string as it is, an enum as its value, and a comma between two fields."""
        return piece[1] or piece[2] or (", " if piece[0] == " " else "None")

    source = _PRINTED_PIECE.sub(as_source, text)
    try:
        with warnings.catch_warnings(action="ignore"):  # about backslashes in the text
            is_fields = re.match(r"\w+=", source)
            tree = ast.parse(f"fields({source})" if is_fields else source, mode="eval")
        return _value(tree.body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return value
        case ast.Constant(value=bytes() as encoded):
            return encoded.decode(errors="replace")
        case ast.List(elts=values) | ast.Tuple(elts=values):
            return list(map(_value, values))
        case ast.Dict(keys=keys, values=values):
            return {str(_value(k)): _value(v) for k, v in zip(keys, values, strict=True)}
        case ast.Call(keywords=fields):
            return {str(field.arg): _value(field.value) for field in fields}
    return None


def json_inside(text: str) -> Any:
    """The first list or object in the text, or None. Objects on lines of their own are a list."""
    start = _START.search(text) if "[" in text or "{" in text else None
    if not start:
        return None
    body = text[start.start(1) :]
    lines = [line for line in body.splitlines() if line.startswith("{") and "}" in line]
    if len(lines) > 1 and body[0] == "{":
        return [_start_of(line) for line in lines]
    return _start_of(body)


def _load(text: str) -> Any:
    """Also with raw line breaks or half an emoji in a string, but never nested hundreds deep."""
    try:
        data = json.loads(text, strict=False)
        return from_json(json.dumps(data, ensure_ascii=False).encode(errors="ignore"))
    except (ValueError, RecursionError):
        return None


def _start_of(text: str) -> Any:
    """The data that the text starts with. If it is cut short, up to its last whole element."""
    if '"' not in text and not text.rstrip().endswith(("]", "}")):
        text = text.replace("'", '"')  # as Python writes it
    try:
        return from_json(re.sub(r"(?<=,) *+\d++\Z", "", text), allow_partial=True)
    except (ValueError, TypeError):
        end = max(text.rfind("]"), text.rfind("}")) + 1
        return _load(text[:end]) or _printed(text[:end] or "None")


def follow_path(reply_path: str, data: Any) -> Any:
    """What a JMESPath expression finds in the data, or None."""
    try:
        return jmespath.search(reply_path, data)
    except ParseError as error:
        cause = " ".join(str(error).splitlines()[0].split()).rstrip(":")
        raise InputError(
            f"The reply path {reply_path!r} is not valid JMESPath ({cause}). "
            "Write it like job_ids, or data.jobs[].id for a field of each record."
        ) from None
    except (JMESPathError, TypeError):  # such as sorting by a field that this reply lacks
        return None


def text_field(data: Any) -> str | None:
    """The text of an object that only wraps it, such as `{"answer": "1. Heat ..."}`."""
    if isinstance(data, list) and len(data) == 1 and isinstance(data[0], dict):
        data = None if record_entry(data[0]) else data[0]
    if not isinstance(data, dict) or any(_lists(data).values()):
        return None
    texts = [value for key, value in data.items() if _TEXT_KEY.fullmatch(key)]
    return next((text for text in texts if isinstance(text, str)), None)


def paths_in(data: Any) -> tuple[str, ...]:
    """Where some data has a model's text or a list, as JMESPath."""
    return (*_texts(data), *(_lists(data) if isinstance(data, dict) else ()))


def _texts(data: Any, path: str = "") -> Iterator[str]:
    """The paths of the strings that may be a model's whole reply, inside an unknown object."""
    if isinstance(data, list) and data:
        place = 0 if isinstance(data[0], str) or len(data) == 1 else -1
        yield from _texts(data[place], f"{path}[{place}]")
    elif isinstance(data, dict) and not record_entry(data):
        for key, value in data.items():
            if "id" not in data or _TEXT_KEY.fullmatch(key) or not isinstance(value, str):
                yield from _texts(value, _joined(path, key))
    elif isinstance(data, str) and path:
        holder, _, key = path.rpartition(".")
        is_wrapped = holder and not holder.endswith("]") and _TEXT_KEY.fullmatch(key)
        if (_SEVERAL if is_wrapped else _WRITTEN_LIST).search(data):
            yield path


def field_lines(data: Any, is_field: bool = False) -> Iterator[str]:
    """An object's text as bullets, with the keys that may be names, as in `{"Heat": 0.9}`."""
    if isinstance(data, dict):
        names = [key for key, value in data.items() if key.istitle() and isinstance(value, Real)]
        yield from field_lines([*names, *data.values()], True)
    elif isinstance(data, list):
        for value in by_number(data, list(map(rank_in, data))):
            yield from field_lines(value, is_field)
    elif isinstance(data, str) and is_field:
        yield from (f"- {line}" for line in _scalar(data).splitlines())


def json_entries(data: Any, ids: bool = False) -> list[Entry]:
    """The entries of the one list in some data. Raises `Unclear` where it is unclear."""
    lists = _lists(data) if isinstance(data, dict) else {}
    if not _likeliest(lists) and any(_texts(data)):
        raise Unclear(*paths_in(data))
    if not isinstance(data, dict):
        return list(_entries(data, "", ids))
    if all(_DETAILS_KEY.fullmatch(_last_key(path)) for path in lists):
        failed = data.keys() & {"error", "errors", "detail", "message", "status"}
        record = None if failed or ids else record_entry(data)
        return [record] if record else []
    if all(GENRES.fullmatch(_last_key(path)) for path in lists):
        return [entry for path in lists for entry in _entries(lists[path], path, ids)]
    paths = list(lists) if ids else _likeliest(lists) or list(lists)
    if len(paths) > 1:
        raise Unclear(*lists)
    return list(_entries(lists[paths[0]], paths[0], ids))


def record_entry(fields: Mapping[str, Any]) -> Entry | None:
    """The entry that a record names, by its title or else by an artist or an author."""
    title = _field(fields, TITLE_KEY)
    if not (name := title or _field(fields, _CREATOR_KEY)):
        return None
    entry = with_fields(_titled(name), fields)
    return Entry(entry.title, entry.year, entry.creator if title else None, closed=True)


def with_fields(entry: Entry, fields: Mapping[str, Any]) -> Entry:
    """An entry with the year and creator in its record: an object, a row, or lines of details."""
    year = re.search(r"\b\d{4}\b", _field(fields, _YEAR_KEY))
    creator = _field(fields, _CREATOR_KEY) or entry.creator
    return entry._replace(year=entry.year or (int(year[0]) if year else None), creator=creator)


def rank_in(record: Any) -> int | None:
    """The place in its list that a record gives itself."""
    rank = _field(record, _RANK_KEY) if isinstance(record, dict) else ""
    return int(rank) if rank.isdecimal() and len(rank) < 9 else None


def _field(fields: Mapping[str, Any], key: re.Pattern[str]) -> str:
    values = (value for name, value in fields.items() if key.fullmatch(name[:40]))
    return next(filter(None, map(_scalar, values)), "")


def by_number(things: list[T], numbers: Sequence[int | None]) -> list[T]:
    """A list in the order of its numbers, if each entry has one of its own, as in a countdown."""
    numbered = {n: thing for n, thing in zip(numbers, things, strict=False) if n is not None}
    return [numbered[n] for n in sorted(numbered)] if len(numbered) == len(things) else things


def _lists(data: dict[str, Any], path: str = "") -> dict[str, list[Any]]:
    """Each list in an object and the objects inside it, by its path."""
    if data and all(key.isdigit() for key in data):  # {"1": "Heat", "2": "Alien"}
        ranked = min(map(len, data)) == 1 or not any(isinstance(v, float) for v in data.values())
        return {f"{path}.*".lstrip("."): list(data.values())} if ranked else {}
    found = {}
    for key, value in data.items():
        if isinstance(value, list) and not _REMARKS_KEY.fullmatch(key):
            found[_joined(path, key)] = value
        elif isinstance(value, dict) and not key.startswith("error"):
            found |= _lists(value, _joined(path, key))
    return found


def _likeliest(lists: Collection[str]) -> list[str]:
    """The paths whose names say that they hold the recommendations, or else items."""
    recommended = [path for path in lists if _RECOMMENDED_KEY.fullmatch(path[-80:])]
    return recommended or [path for path in lists if _ITEMS_KEY.fullmatch(_last_key(path))]


def _entries(data: Any, path: str, ids: bool) -> Iterator[Entry]:
    """The entries of a list, or of one of its elements."""
    if isinstance(data, list):
        is_row = path.endswith("[]") and len(set(map(type, data))) > 1  # such as [id, score]
        for value in data[:1] if is_row else by_number(data, list(map(rank_in, data))):
            yield from _entries(value, f"{path}[]", ids)
    elif isinstance(data, dict):
        yield from _record(data, path, ids)
    elif text := _scalar(data):
        yield Entry(text, closed=True) if ids else _titled(text)


def _record(fields: dict[str, Any], path: str, ids: bool) -> Iterator[Entry]:
    """The entry that one object in a list names, or the entries that it holds."""
    lists = _lists(fields, path)
    held: dict[str, Any] = {at: lists[at] for at in lists if _likeliest([_last_key(at)])}
    keys = [key for key, value in fields.items() if _scalar(value)]
    id_keys = [key for key in keys if _ID_KEY.fullmatch(key[:40])]
    if not held and not (ids and id_keys) and (entry := record_entry(fields)):
        yield entry
        return
    if not held and not id_keys:
        if fields.keys() & {"error", "message", "msg"}:
            return
        nested = {_joined(path, k): v for k, v in fields.items() if isinstance(v, dict)}
        held = next((inner for inner in (nested, lists) if len(inner) == 1), {})
    for at, inner in held.items():
        yield from _entries(inner, at, ids)
    if keys and not held:
        keys = [key for key in id_keys if key.lower() == "id"] or id_keys or keys
        keys = [key for key in keys if key.lower().endswith(("name", "title"))] or keys
        if len(keys) > 1:
            raise Unclear(*(_joined(path, key) for key in keys))
        yield Entry(_scalar(fields[keys[0]]), closed=True)


def _scalar(value: Any) -> str:
    """A string or a whole number as text. A score, a truth value or a null names no item."""
    if isinstance(value, str):
        return value.encode(errors="ignore").decode().strip()  # JSON can hold half an emoji
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    return id_text(value) if is_whole else ""


def _titled(name: str) -> Entry:
    """A field that holds a title holds no comment, unless a year marks where the title ends."""
    entry = read_entry(name)
    if entry.year or entry.creator or name.startswith(("*", '"', "“", "_", "[")):
        return entry._replace(closed=True)
    title, year = split_year(name)
    return Entry(title, year, None, True, entry.doubt)


def _joined(path: str, key: str) -> str:
    step = key if key.isidentifier() and key.isascii() else json.dumps(key)
    return f"{path}.{step}" if path else step


def _last_key(path: str) -> str:
    return path.rpartition(".")[2].strip('"')
