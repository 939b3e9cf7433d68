"""Run tasks on Dask: a cluster made for the occasion, or one that is already there."""

import contextlib
import logging
from collections.abc import Iterator, Sequence

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, as_completed, get_worker

from fairnb.messages import InputError, notice
from fairnb.publish.sweep.task import Outcome, Task, perform


@contextlib.contextmanager
def connect(jobs: int, scheduler: str | None) -> Iterator[Client]:
    """A client of `scheduler`, or else of `jobs` workers that only this machine can reach."""
    with contextlib.ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_reach(scheduler))
            if not client.nthreads():
                notice(f"The scheduler at {scheduler} has no worker yet. Waiting for one.")
        else:
            cluster = LocalCluster(
                n_workers=jobs,
                threads_per_worker=1,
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
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Outcome({}, "Each worker that took it died. See their logs.")
            yield futures.pop(future), outcome
            future.release()


def _work(task: Task, threads: int | None) -> Outcome:
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    # Dask cannot stop a running thread: it marks the task, and we look.
    return perform(task, threads, lambda: state.state == "cancelled")
