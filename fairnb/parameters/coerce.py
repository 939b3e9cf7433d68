"""Read a value as it was meant: papermill and the command line deliver most things as text."""

import ast
import json
import os
from contextlib import suppress
from typing import Any

from fairnb.tables import parse_columns


def text(value: Any) -> Any:
    """papermill turns `-p revision 1234567` into a number and `None` into None."""
    if value is None:
        return ""
    if isinstance(value, int | float | os.PathLike) and not isinstance(value, bool):
        return str(value)
    return value


def path(value: Any) -> Any:
    """Text in which a leading `~` is the home folder."""
    value = text(value)
    return os.path.expanduser(value) if isinstance(value, str) else value


def number(value: Any) -> Any:
    """A number that may be spelt `1e3`. True is not one, though Python counts it as 1."""
    if isinstance(value, str) and "e" in value.lower():
        value = literal(value)
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def optional(value: Any) -> Any:
    """None, however it is spelt."""
    is_none = isinstance(value, str) and value.strip().lower() in ("", "none", "null")
    return None if is_none else value


def json_object(value: Any) -> Any:
    """A mapping, or the one that some text spells in JSON or Python."""
    value = optional(value)
    return literal(value) if isinstance(value, str) else {} if value is None else value


def literal(value: str) -> Any:
    """The value that `value` spells in JSON or Python, or else `value` itself."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return parse(value)
    return value


def many(value: Any) -> Any:
    """A list from a list, one value, `a,b`, `[a, b]` or `["a", "b"]`."""
    if value is None:
        return []
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, str):
        return [value]
    if os.path.isfile(os.path.expanduser(value)):  # a file's name may hold a comma
        return [value]
    value = value.strip()
    if value[:1] + value[-1:] in ("[]", "()"):
        if isinstance(parsed := literal(value), list | tuple):
            return list(parsed)
        value = value[1:-1]
    return [part.strip() for part in value.split(",") if part.strip()]


def pairs(value: Any) -> Any:
    """A mapping from a mapping, `a=x,b=y,c=` or a list of such pairs."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = literal(value)
    if isinstance(value, dict):
        return value
    return parse_columns(map(str, many(value)))
