"""Kernels that are forked from a process which has loaded the libraries: see preloaded.py.

Each is a process of its own, with no trace of another chapter. Loading takes most of a `smoke` run.
"""

import multiprocessing
import os
import runpy
import sys

CAN_FORK = sys.platform == "linux"  # elsewhere, torch and a fork do not go together


def become_kernel(arguments, variables, folder, started):
    os.setsid()  # jupyter_client signals a kernel's whole group
    started.send(True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    # Without this, ipykernel also catches what a logger older than the kernel writes.
    os.environ.pop("PYTEST_CURRENT_TEST", None)
    sys.argv[1:] = arguments
    runpy.run_module("ipykernel_launcher", run_name="__main__")


class Forked:
    """As much of a `Popen` as jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, env, cwd, **_):
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(["tests.book.preloaded"])
        ours, theirs = forks.Pipe()
        arguments = command[command.index("-f") :]
        self.process = forks.Process(target=become_kernel, args=(arguments, env, cwd, theirs))
        self.process.start()
        theirs.close()
        ours.recv()
        self.pid = self.process.pid

    def poll(self):
        return self.process.exitcode

    wait = poll  # it is called only once `poll` has given a status

    def kill(self):
        self.process.kill()

    def send_signal(self, number):
        os.kill(self.pid, number)
