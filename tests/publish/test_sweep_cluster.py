"""Sweeps on Dask, and sweeps that are cut short. Every process is real, and on loopback."""

import contextlib
import json
import signal
import socket
import time

import dask
import psutil
import pytest
from dask.system import CPU_COUNT

import fairnb

pytestmark = pytest.mark.book

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

# An idle scheduler or worker would sample itself a hundred times a second.
IDLE = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
}


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


@contextlib.contextmanager
def ending(process):
    """The process and its children end with the block."""
    with process:
        try:
            yield process
        finally:
            for each in [*family(process), process] if process.poll() is None else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()


@pytest.fixture
def start(sweep):
    """Start the sweep in a process of its own."""
    command = ("sweep", "grid.yml", "--out", "out")
    with contextlib.ExitStack() as stack:
        yield lambda *options, **variables: stack.enter_context(
            ending(sweep.book.start(*command, *options, **variables))
        )


@pytest.fixture(scope="module")
def cluster(new_book, tmp_path_factory):
    """A scheduler and two workers. Each test that uses it harms it more than the one before."""
    book, folder = new_book(), tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def run_dask(*words):
            options = {"program": "dask", "cwd": folder, "FAIRNB_BOOK": "", "TMPDIR": str(folder)}
            process = book.start(*words, "--scheduler-file", file, *LOOPBACK, **options, **IDLE)
            return stack.enter_context(ending(process))

        scheduler = run_dask("scheduler", "--port", 0)
        workers = [run_dask("worker", "--nthreads", 1, "--no-nanny") for _ in range(2)]
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], scheduler, workers


def busy(workers):
    """Those with a child process. A worker that is starting up may have one too, for a moment."""
    return [worker for worker in workers if worker.poll() is None and family(worker)]


def test_local_jobs_run_side_by_side_share_the_threads_and_end_at_ctrl_c(sweep, start, undisturbed):
    for seed in (1, 2):
        (sweep.root / f"hold-{seed}").touch()
    running = start("--jobs", 2)
    wait_until(lambda: len(sweep.started()) == 2)
    assert {threads for *_, threads in sweep.started()} == {str(max(1, CPU_COUNT // 2))}
    processes = family(running)
    sockets = [s for p in [psutil.Process(running.pid), *processes] for s in p.net_connections()]
    assert {s.laddr.ip for s in sockets} <= {"127.0.0.1"}

    (sweep.root / "hold-1").unlink()
    wait_until(lambda: "seed-1" in sweep.summary())
    running.send_signal(signal.SIGINT)
    output = running.communicate(timeout=60)[0]
    assert running.returncode == 130, output
    assert "Traceback" not in output, output
    wait_until(lambda: all(map(has_ended, processes)), 20)
    assert not (sweep.out / "seed-2" / "manifest.json").exists()
    assert sweep.summary().splitlines() == undisturbed.summary().splitlines()[:3]


def test_a_killed_sweep_leaves_no_kernel_and_no_false_result(sweep, start, undisturbed):
    sweep.take(undisturbed, "seed-1")
    (sweep.root / "hold-2").touch()
    running = start()
    wait_until(sweep.started)
    processes = family(running)
    assert int(sweep.started()[0][1]) in [process.pid for process in processes]
    running.kill()
    output = running.communicate(timeout=60)[0]
    assert "Traceback" not in output, output
    wait_until(lambda: all(map(has_ended, processes)), 20)
    assert [file.parent.name for file in sweep.out.rglob("manifest.json")] == ["seed-1"]

    (sweep.root / "hold-2").unlink()
    assert sweep.run()[0] == 0
    assert sweep.seeds() == [2, 2]
    assert sweep.summary() == undisturbed.summary()


def test_ctrl_c_frees_a_clusters_workers(sweep, start, cluster):
    address, _, workers = cluster
    sweep.grid("seed: [1]")
    (sweep.root / "hold-1").touch()
    running = start("--scheduler", address)
    wait_until(lambda: sweep.started() and busy(workers))
    running.send_signal(signal.SIGINT)
    output = running.communicate(timeout=60)[0]
    assert running.returncode == 130, output
    wait_until(lambda: not busy(workers), 30)
    assert [worker.poll() for worker in workers] == [None, None]


def test_a_worker_whose_files_differ_fails_the_cell(sweep, cluster, monkeypatch):
    monkeypatch.setattr(fairnb, "__version__", "0.0.1")
    status, output = sweep.run("--scheduler", cluster[0])
    assert (status, sweep.started()) == (1, [])
    assert output.count("differ from those where the sweep was started") == 2


def test_a_worker_killed_in_mid_job_does_not_change_the_summary(sweep, start, cluster, undisturbed):
    address, _, workers = cluster
    (sweep.root / "hold-1").touch()
    running = start("--scheduler", address)
    wait_until(lambda: 1 in sweep.seeds())
    kernel = psutil.Process(next(int(pid) for seed, pid, _ in sweep.started() if seed == "1"))
    [victim] = [w for w in workers if w.pid in [parent.pid for parent in kernel.parents()]]
    victim.kill()
    wait_until(lambda: has_ended(kernel), 20)

    (sweep.root / "hold-1").unlink()
    output = running.communicate(timeout=180)[0]
    assert running.returncode == 0, output
    assert sweep.seeds().count(1) == 2
    assert sweep.summary() == undisturbed.summary()


def test_a_lost_scheduler_ends_the_sweep_with_one_message(sweep, start, cluster):
    address, scheduler, workers = cluster
    (sweep.root / "hold-1").touch()
    running = start("--scheduler", address, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="2s")
    wait_until(lambda: sweep.started() and busy(workers))
    scheduler.kill()
    output = running.communicate(timeout=60)[0]
    assert running.returncode == 1, output
    assert "Lost the Dask scheduler" in output
    assert "Traceback" not in output, output
    wait_until(lambda: not busy(workers), 30)


def test_an_address_with_no_scheduler_exits_2(sweep):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        status, output = sweep.run("--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert status == 2
    assert "Cannot reach a Dask scheduler" in output
