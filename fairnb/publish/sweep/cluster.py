"""Run tasks on Dask: a cluster made for the occasion, or one that is already there."""

import contextlib
import logging
from collections.abc import Iterator, Sequence

from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed, get_worker
from distributed.core import Status
from distributed.utils import silence_logging_cmgr

from fairnb.messages import InputError, notice
from fairnb.publish.errors import RunError
from fairnb.publish.sweep.task import Outcome, Task, perform


@contextlib.contextmanager
def connect(jobs: int, scheduler: str | None) -> Iterator[Client]:
    """A client of `scheduler`, or else of a cluster that only this machine can reach."""
    with contextlib.ExitStack() as stack:
        # Dask would log a traceback for what we report in one line.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
        if scheduler:
            client = stack.enter_context(_reach(scheduler))
            if not client.nthreads():
                notice(f"The scheduler at {scheduler} has no worker yet. Waiting for one.")
        else:
            cluster = LocalCluster(
                # Each cell has a process of its own already, and a worker's thread only waits.
                processes=False,
                n_workers=1,
                threads_per_worker=jobs,
                protocol="tcp://",
                host="127.0.0.1",
                dashboard_address=None,
                # Even with no dashboard the scheduler serves HTTP, by default on all interfaces.
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=0,  # the memory is the kernels', which Dask does not see
                silence_logs=logging.CRITICAL,
            )
            client = stack.enter_context(Client(stack.enter_context(cluster)))
        yield client


def _reach(scheduler: str) -> Client:
    try:
        return Client(scheduler)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from None


def run_all(
    tasks: Sequence[Task], jobs: int, scheduler: str | None
) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish. Closing this cancels the rest."""
    jobs = min(jobs, len(tasks))
    threads = None if scheduler else max(1, CPU_COUNT // jobs)
    with connect(jobs, scheduler) as client:
        futures = {client.submit(_work, task, threads, pure=False): task for task in tasks}
        for future in as_completed(futures):
            yield futures.pop(future), _outcome(future)
            future.release()


def _outcome(future: Future) -> Outcome:
    if future.cancelled():
        raise RunError("Lost the Dask scheduler. Run the same command to go on from here.")
    try:
        return future.result()
    except KilledWorker:
        return Outcome({}, "Each worker that took it died. See their logs.")
    except Exception as error:  # a notebook's failure is an Outcome, so this is the cluster's
        return Outcome(
            {},
            f"Dask could not run it ({type(error).__name__}: {error}). "
            "The scheduler and each worker need this version of fairnb.",
        )


def _work(task: Task, threads: int | None) -> Outcome:
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    # Dask cannot stop a running thread: it marks the task, and we look.
    ending = (Status.closing, Status.closed)
    return perform(task, threads, lambda: state.state == "cancelled" or worker.status in ending)
