"""Execute jobs on the workers of a Dask cluster."""

import logging
from collections.abc import Generator, Mapping
from dataclasses import replace
from pathlib import Path

from distributed import Client, Future, KilledWorker, as_completed, get_worker
from distributed.core import Status
from distributed.utils import silence_logging_cmgr

from fairnb.messages import InputError, notice
from fairnb.paths import book_root
from fairnb.publish.errors import RunError
from fairnb.publish.inputs import sweep_hash
from fairnb.publish.jobs import Job, Outcome, execute


def execute_on(scheduler: str, jobs: Mapping[str, Job]) -> Generator[tuple[str, Outcome]]:
    """Each job's name and outcome, as they end. Closing this cancels the rest."""
    # Dask would log a traceback for what we report in one line.
    with silence_logging_cmgr(logging.CRITICAL), _connect(scheduler) as client:
        if not client.nthreads():
            notice(f"The scheduler at {scheduler} has no worker yet. Waiting for one.")
        names = {client.submit(_work, job, pure=False): name for name, job in jobs.items()}
        for future in as_completed(names):
            yield names.pop(future), _outcome(future)
            future.release()


def _connect(scheduler: str) -> Client:
    try:
        return Client(scheduler)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from None


def _outcome(future: Future) -> Outcome:
    if future.cancelled():
        raise RunError("Lost the Dask scheduler. Run the same command to go on from here.")
    try:
        return future.result()
    except InputError as error:
        return Outcome(error)
    except KilledWorker:
        return Outcome(RunError("Each worker that took it died. See their logs."))
    except Exception as error:  # a notebook's failure is an Outcome, so this is the cluster's
        cause = f"Dask could not run it ({type(error).__name__}: {error})."
        return Outcome(RunError(f"{cause} Give the scheduler and each worker this fairnb."))


def _work(job: Job) -> Outcome:
    """A worker that lacks the sweep's folder or book uses its own, if that has the same inputs."""
    job = replace(
        job,
        cwd=job.cwd if job.cwd.is_dir() else Path.cwd(),
        book=job.book if job.book.is_dir() else book_root(),
    )
    if sweep_hash(job) != job.inputs_hash:
        raise InputError(
            "The worker's fairnb version, wording files or data files differ from those where "
            "the sweep was started. Give it the same ones, at the same paths."
        )
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # Dask cannot stop a running thread: it marks the task, and we look.
    ending = (Status.closing, Status.closed)
    return execute(job, "", lambda: task.state == "cancelled" or worker.status in ending)
