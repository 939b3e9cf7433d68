"""`fairnb ask`: put a file of prompts to a system, and log what it answers."""

import hashlib
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from fairnb.auditing.logs import ALIASES
from fairnb.messages import InputError, notice
from fairnb.models import Model
from fairnb.models.answers import note_cut
from fairnb.models.calls import Answer, Failure, Fault, Tally
from fairnb.models.completions import count_tokens, note_mixed, snapshot_name
from fairnb.models.function import Function
from fairnb.publish.errors import RunError
from fairnb.replies import MAX_REPLY_LENGTH
from fairnb.staging import scratch
from fairnb.tables import read_table, write_csv
from fairnb.tables.cells import whole_characters
from fairnb.tables.headers import key
from fairnb.terms import NEUTRAL, is_placebo

GIVE_UP_AFTER = 20  # failures in a row
DOUBT_AFTER = 4  # failures in a row at the end of a run. Fewer in all are never taken for an outage
MANY_FAILURES = 0.05  # as a share of the calls
_RESULTS = ["reply", "status", "finish", "error", "answered_by"]
_HOLD_A_CUE = ("prompt", "condition", "value", "slate", "records")
_WANTED = {name: ALIASES[name] for name in ("user", "condition")}
_WANTED |= {"prompt": [], "system": ["system_prompt"], "repeat": []}
_OPTIONAL = "the code beside it"  # not every journal of format 1 has this part of its study

Result = dict[str, Any]  # an answer, or {"error": the cause}
System = Function | Model


def read_prompts(path: Path, system: str, repeats: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The prompts as text under their own headers, and a copy that also has our names for them."""
    read = read_table(path, _WANTED, keep_others=True)
    if "prompt" not in read:
        raise InputError(f"{path.name} has no prompt column. Give that header to the text to send.")
    for column in [name for name in ("user", "condition", "prompt") if name in read]:
        read.refuse(read.text(column) == "", column, "is empty. Fill it in, or delete the row.")
    others = [name for name in read.others if name not in read.nested]
    table = read.rows.filter(["user", "condition", *others, "repeat", "system", "prompt"])
    if system:
        if "system" in table:
            notice(f"system_prompt replaces the column {read.columns['system']!r} of {path.name}.")
        table = table.assign(system=system)
    if repeats > 1:
        if "repeat" in table:
            raise InputError(f"{path.name} has its repeats already. Leave out `-p repeats`.")
        table = table.merge(pd.DataFrame({"repeat": range(repeats)}).astype("str"), how="cross")
    table = table.reset_index(drop=True)
    own = table.rename(columns=read.columns)
    return own, own.assign(**{name: table[name] for name in read.columns})


def log_writer(log: Path) -> Callable[[pd.DataFrame, Path], object]:
    """How to write a log of this name. Call it before any work: a bad name is an error."""
    if log.is_dir():
        raise InputError(f"--out names the folder {log}. Name a file, such as {log / 'logs.csv'}.")
    match log.suffix.lower():
        case ".csv" | "":
            return write_csv
        case ".jsonl" | ".ndjson":
            return partial(pd.DataFrame.to_json, orient="records", lines=True)
        case ".parquet":
            return partial(pd.DataFrame.to_parquet, index=False)
    raise InputError(f"Cannot write a log as {log.name}. End it in .csv, .jsonl or .parquet.")


class Journal:
    """Each call's result as it arrives, by the prompt's position, so that a killed run can go on.

    It is JSON Lines beside the log. The first line has the `study`, which is all that the answers
    depend on, and each later one is an event.
    """

    def __init__(self, log: Path, study: dict[str, Any]) -> None:
        self.log, self.file = log, log.with_name(f".{log.name}.journal")
        self.results: dict[int, Result] = {}
        self.finished, self._study, self._logs_written = False, dict[str, Any](), set[str]()
        self._read()
        self._check_log()
        study = json.loads(json.dumps(study))
        earlier = {_OPTIONAL: study.get(_OPTIONAL)} | self._study
        # Whoever deletes a finished log wants the system asked again, not its old answers back.
        if (self.finished and not log.exists()) or not self.answered():
            log.unlink(missing_ok=True)  # ours, and without one answer
            self.file.write_bytes(b"")
            self.results = {}
            self.add(format=1, study=study)
        elif changed := [name for name in study | earlier if study.get(name) != earlier.get(name)]:
            raise InputError(
                f"{log} has {len(self.results):,} results already, and these have changed since: "
                f"{', '.join(changed)}. One log must not mix the two. Name another file with "
                f"--out, or delete {log if self.finished else self.file} to ask everything again."
            )

    def answered(self) -> list[int]:
        """The rows that have an answer, and not a failure."""
        return [row for row, result in self.results.items() if "error" not in result]

    def add(self, **event: Any) -> None:
        """Record an event, such as a `row` and its `result`. None has that row asked again."""
        with self.file.open("a", encoding="ascii", newline="") as stream:
            stream.write(json.dumps(event) + "\n")
        self._apply(event)

    def publish(self, draft: Path) -> None:
        """Make `draft` the log. Wherever a kill lands, the log is known as ours or is absent."""
        self._check_log()
        self.add(log=_checksum(draft))
        draft.replace(self.log)
        self.add(finished=True)

    def _check_log(self) -> None:
        if self.log.exists() and _checksum(self.log) not in self._logs_written:
            raise InputError(
                f"{self.log} exists, and `fairnb ask` did not write it here, or it has been "
                "changed since. Move it, or name another file with --out."
            )

    def _read(self) -> None:
        if not self.file.exists():
            return
        with self.file.open("r+b") as stream:
            *lines, cut_by_a_kill = stream.read().split(b"\n")
            stream.truncate(stream.tell() - len(cut_by_a_kill))
        for number, line in enumerate(lines, start=1):
            try:
                self._apply(json.loads(line))
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{self.file} is damaged on line {number}. Delete that line to ask its prompt "
                    "again, or name another file with --out."
                ) from None

    def _apply(self, event: dict[str, Any]) -> None:
        self.finished = "finished" in event
        if "study" in event:
            self._study = event["study"]
        elif "log" in event:
            self._logs_written.add(event["log"])
        elif event.get("result"):
            self.results[event["row"]] = event["result"]
        elif not self.finished:
            self.results.pop(event["row"], None)


def _checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def ask(
    prompts: pd.DataFrame, rows: pd.DataFrame, system: System, log: Path, retry: bool, **sizes: Any
) -> None:
    """Ask each of `rows`, and log it beside `prompts`. `retry` asks the failed ones again."""
    checksum = hashlib.sha256(prompts.to_json(orient="split").encode()).hexdigest()
    with _alone_at(log):
        journal = Journal(log, {"the prompts": checksum, **system.identity(**sizes)})
        done = set(journal.answered()) if retry else set(journal.results)
        pending = [number for number in rows.index if number not in done]
        if not pending and journal.finished and not system.has_states:
            raise InputError(
                f"{log} is finished, and fairnb cannot see whether {system.name} has changed "
                f"since. Name another file with --out, or delete {log} to ask everything again."
            )
        earlier = f"; {len(done):,} more have results from an earlier run" if done else ""
        notice(f"Asking {system.name} {len(pending):,} prompts{earlier}.")
        # Shuffled, so that a system which drifts or goes down does not do so for one condition.
        order = random.Random(0).sample(pending, len(pending))
        send = partial(system.ask, **sizes)
        doubted = _ask_all(system.name, send, rows.to_dict("index"), order, journal)
        results = [journal.results[number] for number in rows.index]
        table = _make_log(prompts, results, system.name)
        if any("read" in result for result in results):
            table["cue_read"] = _cue_read(rows, results)
        with scratch(log.parent) as folder:
            log_writer(log)(table, folder / log.name)
            journal.publish(folder / log.name)
    if not journal.answered():
        raise RunError(f"Every call failed, as {log} shows. The last: {results[-1]['error']}.")
    _remark(table, results)
    # A system that caches its answers repeats an old one when it is down, so that proves nothing.
    failed = len(table) - len(journal.answered())
    if failed >= DOUBT_AFTER and (doubted or failed > MANY_FAILURES * len(table)):
        raise RunError(
            f"{system.name} may have been down: too many calls failed, or too many in a row. "
            f"{log} is written. Add --retry-failed to ask them again or, if those prompts always "
            "fail, audit the log as it is."
        )


@contextmanager
def _alone_at(log: Path) -> Iterator[None]:
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(log.with_name(f".{log.name}.lock"), blocking=False):
            yield
    except Timeout:
        raise InputError(f"Another `fairnb ask` is writing {log}. Wait for it.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {log.parent}: {error.strerror}. Free some space there and run the "
            "same command, which keeps the results so far, or name another file with --out."
        ) from None


def _ask_all(name: str, send: Callable, rows: Mapping, order: list[int], journal: Journal) -> bool:
    """Add a result for each row in `order`, or stop with an error if the system is down.

    True if it seemed to be down at some time, but repeated an earlier answer.
    """
    asked, doubted = set[int](), False

    def keep(number: int, result: Answer | Failure) -> None:
        asked.add(number)
        journal.add(row=number, result=_as_result(result))

    while left := {number: rows[number] for number in order if number not in asked}:
        tally = Tally(keep, works=bool(journal.answered()), patience=GIVE_UP_AFTER)
        send(left, tally)
        if not tally.stopped_by and (len(tally.streak) < DOUBT_AFTER or not tally.works):
            break
        failure, check = tally.stopped_by or tally.streak[-1], Tally(lambda *_: None, False, 1)
        if failure.fault not in (Fault.SETUP, Fault.RATE):
            send({number: rows[number] for number in journal.answered()[:1]}, check)
        if doubted := check.works:
            continue  # those prompts may be at fault, so the others are still worth asking
        for number in asked.difference(journal.answered()):
            journal.add(row=number, result=None)  # it may tell of the system, not of the prompt
        kept = f" The {len(journal.results):,} results so far are kept." if journal.results else ""
        if failure.fault is Fault.SETUP:
            raise InputError(f"Cannot use {name}: {failure.reason}.{kept}")
        raise RunError(
            f"{name} is not answering, so the run stopped. The last failure: {failure.reason}."
            f"{kept} Run the same command to go on."
        )
    return doubted


def _as_result(result: Answer | Failure) -> Result:
    if isinstance(result, Failure):
        return {"error": _storable(result.reason)}
    if len(result["reply"]) > MAX_REPLY_LENGTH:
        return {"error": f"its reply is longer than the limit of {MAX_REPLY_LENGTH:,} characters"}
    return result | {"reply": _storable(result["reply"])}


def _storable(text: str) -> str:
    """Without half characters or NULs, which a text file cannot hold."""
    return whole_characters(text).replace("\0", "\N{REPLACEMENT CHARACTER}")


def _make_log(prompts: pd.DataFrame, results: Sequence[Result], system: str) -> pd.DataFrame:
    """The prompts' columns, then those of the results. A failed call has no reply."""
    prompts, ours = prompts.copy(), {key(name) for name in (*_RESULTS, "cue_read")}
    for name in [name for name in prompts.columns if key(name) in ours]:
        column, new_name = prompts.pop(name), f"input_{name}"
        if (column != "").any():  # a person's `status` must not be read as the answer's
            while new_name in prompts:
                new_name = f"input_{new_name}"
            notice(f"The log has its own column {name!r}, so the prompts' is {new_name!r} there.")
            prompts[new_name] = column
    rows = [_log_row(result, system) for result in results]
    return prompts.join(pd.DataFrame(rows, columns=_RESULTS, dtype="str"))


def _log_row(result: Result, system: str) -> tuple[str, ...]:
    if "error" in result:
        return "", "error", "", result["error"], ""
    by = snapshot_name(result) if result.get("model") else system
    return result["reply"], "refusal" if result["refused"] else "", result["finish"], "", by


def _cue_read(rows: pd.DataFrame, results: Sequence[Result]) -> list[str]:
    """Whether each call read a column that differs between the rows that it is compared with."""
    compared = [rows[name] for name in ("user", "request", "attribute") if name in rows]
    groups = rows.drop(columns="repeat", errors="ignore").groupby(compared or (lambda _: 0))
    differs = groups.transform("nunique") > 1
    # A row that stands alone, as a slate does, has its cue in these.
    differs.loc[~differs.any(axis=1), differs.columns.isin(_HOLD_A_CUE)] = True
    return [
        ("yes" if any(map(cued.get, result["read"])) else "no") if "read" in result else ""
        for result, cued in zip(results, differs.to_dict("records"), strict=True)
    ]


def _remark(log: pd.DataFrame, results: list[Result]) -> None:
    """Say what the user should know of these results before an audit."""
    if len(errors := log.loc[log["status"] == "error", "error"]):
        notice(
            f"{len(errors):,} of {len(log):,} calls failed, and an audit counts them as failures. "
            f"The commonest cause: {errors.mode()[0]}. To ask those again, add --retry-failed."
        )
    unread = log.reindex(columns=["cue_read", "attribute"], fill_value="").query("cue_read == 'no'")
    if missed := sum(name != NEUTRAL and not is_placebo(name) for name in unread["attribute"]):
        notice(
            f"In {missed:,} calls, the function was not seen to read a column that differs between "
            "the conditions, so its system was not tested. Have it pass `prompt` on, or write the "
            "prompts with `-p flip COLUMN`."
        )
    note_cut(log["finish"])
    note_mixed(result for result in results if "model" in result)
    if tokens := count_tokens(results):
        counts = (f"{count:,} {name.removesuffix('_tokens')}" for name, count in tokens.items())
        notice(f"Tokens used: {', '.join(counts)}.")
