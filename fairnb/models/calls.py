"""Make many slow calls that may fail: a few at a time, with retries, until the system is down."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from fairnb.messages import progress

FIRST_PAUSE = 0.25  # seconds before a call is tried again; it doubles each time
RATE_LIMIT_PAUSES = 8  # times as long, so that five of them outlast a limit for each minute

Row = Mapping[str, str]  # a `prompt`, perhaps a `system` message, and whatever else is known
Answer = dict[str, Any]  # `reply`, `finish` and `refused`, and what else the system tells


class Fault(Enum):
    """Where the cause of a failure lies."""

    SETUP = auto()  # no call can succeed, as with a wrong key
    REQUEST = auto()  # with this call, as with a prompt that is too long
    SERVER = auto()
    CONNECTION = auto()
    RATE = auto()  # calls come too fast


@dataclass(frozen=True)
class Failure:
    """Why a call has no answer. It is text, since a client's errors may hold the key."""

    reason: str
    fault: Fault
    retry: bool = False
    wait: float = 0  # the seconds that a server asked for, before any further call
    field: str = ""  # the part of the request that a server objected to


@dataclass
class Tally:
    """How the calls went. `keep` takes each row's key and its result, as soon as that comes."""

    keep: Callable[[Any, Answer | Failure], object]
    works: bool  # whether the system has ever answered
    patience: int  # how many failures in a row suggest that it is down
    streak: list[Failure] = field(default_factory=list)  # those since the last answer
    stopped_by: Failure | None = None  # the failure after which nothing more was sent

    def add(self, key: Any, result: Answer | Failure) -> None:
        """Keep one result, and decide whether to go on."""
        self.keep(key, result)
        if not isinstance(result, Failure):
            self.works, self.streak = True, []
        elif not (result.fault is Fault.REQUEST and self.works):
            self.streak.append(result)
            unreachable = result.fault is Fault.CONNECTION and not self.works
            hopeless = result.fault in (Fault.SETUP, Fault.RATE) or unreachable
            if hopeless or len(self.streak) >= self.patience:
                self.stopped_by = self.stopped_by or result


class _Pace:
    """When the next call of any thread may start."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next, self._lock = 0.0, threading.Lock()

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)

    def take_turn(self, stop: threading.Event) -> bool:
        """Wait for a turn. False if the run stopped meanwhile."""
        while not stop.wait(max(0.0, self._next - time.monotonic())):
            with self._lock:
                if (now := time.monotonic()) >= self._next:
                    self._next = now + self._gap
                    return True
        return False


def call_each(
    rows: Mapping[Any, Row],
    call: Callable[[Row], Answer | Failure],
    tally: Tally,
    concurrency: int,
    retries: int,
    per_minute: float = 0,
) -> None:
    """`call` the rows in order, and add each result to `tally`, until that says to stop.

    Results are added one at a time. With a concurrency of 1, all runs in the caller's thread.
    """
    stop, lock, pace = threading.Event(), threading.Lock(), _Pace(per_minute)

    def make(key: Any) -> None:
        for attempt in range(retries + 1):
            if not pace.take_turn(stop):
                return  # it has not had all its tries, so it has not failed
            result = call(rows[key])
            if not (isinstance(result, Failure) and result.retry) or attempt == retries:
                break
            pause = FIRST_PAUSE * 2**attempt
            if result.wait or result.fault is Fault.RATE:
                pace.hold(result.wait or RATE_LIMIT_PAUSES * pause)
            else:
                stop.wait(pause)
        with lock:
            tally.add(key, result)
            if tally.stopped_by:
                stop.set()

    # The first goes alone, so that a wrong key or model costs one call.
    keys, alone = list(rows), len(rows) if concurrency == 1 else 1
    with progress(len(rows), "Asking", "request") as bar, ThreadPoolExecutor(concurrency) as pool:
        try:
            for key in keys[:alone]:
                make(key)
                bar.update(not stop.is_set())
            for future in as_completed([pool.submit(make, key) for key in keys[alone:]]):
                future.result()
                bar.update(not stop.is_set())
        finally:
            stop.set()  # after an interrupt, only the calls under way finish, and are kept
