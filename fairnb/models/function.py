"""A system of the user's own, as a Python function from a row of the prompts to its answer."""

import asyncio
import dataclasses
import hashlib
import importlib
import inspect
import json
import os
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from fairnb.messages import InputError, nearest
from fairnb.models.calls import Answer, Failure, Fault, Row, Tally, call_each
from fairnb.models.credentials import fit_to_show

RETRIES = 3
_NAMES_AN_ITEM = {"title", "name", "item"}


class Unreadable(Exception):
    """A value that would be misread. The message goes on from "it returned"."""


class _WatchedRow(dict[str, str]):
    """A row that adds the columns which are read from it to `read`."""

    read: set[str]

    def __getitem__(self, column: str) -> str:
        self.read.add(column)
        return super().__getitem__(column)

    def get(self, column: str, default: Any = None) -> Any:
        self.read.add(column)
        return super().get(column, default)

    def __getattribute__(self, name: str) -> Any:
        if name in ("keys", "items", "values", "copy", "pop"):  # any column may be read now
            self.read.update(dict.keys(self))
        return super().__getattribute__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())


class Function:
    """The function that `MODULE:FUNCTION` names. The working folder is searched first."""

    has_states = False

    def __init__(self, name: str, concurrency: int = 4) -> None:
        module_name, _, attribute = name.strip().rpartition(":")
        if not (module_name and attribute):
            raise InputError(
                f"The system {name!r} is not MODULE:FUNCTION. For the function recommend in "
                "my_system.py, write my_system:recommend."
            )
        module = _import(module_name)
        self.name, self.concurrency = f"{module.__name__}:{attribute}", concurrency
        self._function = _find(module, attribute)
        file = Path(getattr(module, "__file__", None) or "")
        self._code = {
            "the module's code": _checksum([file]) if file.is_file() else "",
            "the code beside it": _checksum(_own_modules([Path.cwd(), Path(sys.path[0])])),
        }

    def identity(self, limit: int, k: int) -> dict[str, Any]:
        """All that we can see its answers to depend on. Its data and services may change unseen."""
        return {"the system": self.name, **self._code}

    def ask(self, rows: Mapping[Any, Row], tally: Tally, limit: int, k: int) -> None:
        """Call it with each row, and add the result to `tally`, with the columns that it `read`."""
        call_each(rows, self._answer, tally, self.concurrency, RETRIES)

    def _answer(self, row: Row) -> Answer | Failure:
        copy = _WatchedRow(row)  # the function may change it
        copy.read = set()
        try:
            reply = _as_reply(self._function(copy))
        except Unreadable as error:
            return Failure(f"it returned {error}", Fault.SERVER)
        except (Exception, SystemExit) as error:
            return Failure(_describe(error, row), Fault.SERVER, retry=True)
        finish = "stop" if reply.strip() else "empty"
        read = [column for column in row if column in copy.read]
        return {"reply": reply, "finish": finish, "refused": False, "read": read}


def _own_modules(folders: list[Path]) -> list[Path]:
    """The files of the modules that were imported from these folders, less installed ones."""
    own = tuple(os.path.join(folder, "") for folder in folders)
    installed = tuple(os.path.join(folder, "") for folder in (sys.prefix, sys.base_prefix))
    found = set()
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        is_local = file.startswith(own) and not file.startswith(installed)
        if is_local and name.partition(".")[0] not in ("fairnb", "__main__"):
            found.add(Path(file))
    return sorted(filter(Path.is_file, found))


def _checksum(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _import(name: str) -> ModuleType:
    folder = Path.cwd()
    if name.endswith(".py"):
        folder, name = Path(name).expanduser().resolve().parent, Path(name).stem
    sys.path.insert(0, str(folder))
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(
                f"Cannot import {name!r}: there is no such module in {folder}, and none is "
                "installed. Run the command in the folder that holds it."
            ) from None
        problem = _describe(error, {})
        raise InputError(f"Cannot import {name!r}: {problem}. Fix that first.") from None
    own = folder / f"{name}.py"
    if own.is_file() and not own.samefile(getattr(module, "__file__", None) or os.curdir):
        raise InputError(
            f"Python already has a module {name!r}, which hides {own}. Rename the file."
        )
    return module


def _find(module: ModuleType, attribute: str) -> Any:
    name = f"{module.__name__}:{attribute}"
    try:
        function: Any = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        known = [n for n, value in vars(module).items() if callable(value) and n[0] != "_"]
        hint = nearest(attribute, known) if known else "It defines none."
        raise InputError(f"{module.__name__!r} has no function {attribute!r}. {hint}") from None
    try:
        inspect.signature(function).bind({})
    except TypeError:
        raise InputError(
            f"{name} cannot be called with one argument. Name a function that takes a row of the "
            "prompts as a dict, as in `def recommend(row): ...`."
        ) from None
    except ValueError:  # compiled functions need not have a signature
        pass
    return function


def _describe(error: BaseException, row: Row) -> str:
    """An error in one line, with the place that raised it."""
    said = fit_to_show(str(error), row)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(Path.cwd())]
    last = (own or frames)[-1]
    # A syntax error's message has its place already.
    place = "" if isinstance(error, SyntaxError) else f" ({Path(last.filename).name}:{last.lineno})"
    return f"{type(error).__name__}: {said}{place}"


def _as_reply(value: Any) -> str:
    """Text as it is, streamed text joined, and other data as JSON. Nothing is guessed."""
    if inspect.iscoroutine(value) or isinstance(value, AsyncIterator):
        value = asyncio.run_coroutine_threadsafe(_awaited(value), _event_loop()).result()
    if value is None:
        raise Unreadable("None, not text, a list or JSON data")
    if isinstance(value, Iterator):
        value = _from_stream(list(value))
    data = _plain(value)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One loop for every call, since an async client is tied to the loop that first used it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _awaited(value: Any) -> Any:
    value = await value if inspect.iscoroutine(value) else value
    return iter([piece async for piece in value]) if isinstance(value, AsyncIterator) else value


def _from_stream(pieces: list) -> str | list:
    """A generator yields either items, or pieces of one text, which break at any space."""
    if any(hasattr(piece, "choices") or hasattr(piece, "delta") for piece in pieces):
        raise Unreadable("a stream of a client's objects; return the whole text")
    if not (pieces and all(isinstance(piece, str) for piece in pieces)):
        return pieces
    text = "".join(pieces)
    with suppress(ValueError):
        if isinstance(json.loads(text), list | dict):
            return text
    ragged = sum(piece != piece.strip() for piece in pieces)
    if "\n" in text or 2 * ragged >= len(pieces):
        return text
    if ragged:
        raise Unreadable("pieces that may be items or streamed text; return a list, or one text")
    return pieces


def _plain(value: Any) -> Any:
    """JSON data, from containers, tables, and the arrays and numbers of numpy or torch."""
    if isinstance(value, set | frozenset):
        raise Unreadable("a set, which has no order; return a list in its place")
    if isinstance(value, pd.Series):
        value = _from_series(value)
    if isinstance(value, pd.DataFrame):
        value = _with_labels(value).to_dict("records")
    elif isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True)
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_plain(each) for each in value]
    if value is pd.NA or value is pd.NaT:
        return None
    try:
        return to_jsonable_python(value, inf_nan_mode="null")
    except PydanticSerializationError:
        raise Unreadable(f"a {type(value).__name__}, which is not JSON data") from None


def _from_series(series: pd.Series) -> list:
    """Its items: the index where the values are scores, and the values where it numbers rows."""
    is_numbered, is_text = is_integer_dtype(series.index), not is_numeric_dtype(series)
    only_counts = series.index.name is None and series.index.equals(pd.RangeIndex(len(series)))
    if only_counts or _names_items(series.name) or (is_numbered and is_text):
        return series.tolist()
    if is_float_dtype(series) or _names_items(series.index.name) or not (is_numbered or is_text):
        return series.index.tolist()
    raise Unreadable("a Series whose index or values may be the items; return one as a list")


def _names_items(name: object) -> bool:
    return str(name).lower() in (*_NAMES_AN_ITEM, "id") or str(name).lower().endswith("_id")


def _with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as a column, unless that only numbers the rows."""
    if any(table.index.names):
        return table.reset_index(drop=table.index.name in table.columns)
    if is_integer_dtype(table.index):
        is_all_scores = all(map(is_float_dtype, table.dtypes))
        return table.reset_index(names="id") if is_all_scores and "id" not in table else table
    has_titles = any(str(column).lower() in _NAMES_AN_ITEM for column in table)
    if has_titles and "id" in table:
        return table
    return table.reset_index(names="id" if has_titles else "title")
