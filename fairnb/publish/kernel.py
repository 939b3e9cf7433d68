"""Execute a notebook with papermill, in a kernel of this very interpreter."""

import html
import logging
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.parameterize import parameterize_notebook

from fairnb.publish.startup import KERNEL_PROGRAM
from fairnb.staging import scratch

DIED = "The kernel died, most often for want of memory. Try a smaller model or data set."


def say(text: str, end: str = "\n") -> None:
    """Print over the line of progress that a terminal may be showing."""
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(clear + text + end, end="", file=sys.stderr, flush=True)


class _Kernel(AsyncKernelManager):
    """Not whichever Python the machine has installed under the name "python3"."""

    kernel_spec = KernelSpec(argv=[sys.executable, "-c", KERNEL_PROGRAM, "-f", "{connection_file}"])


class _Client(PapermillNotebookClient):
    """papermill's client, passing the notebook's progress bars and notices to the terminal."""

    label = ""  # silent if empty
    cancelled: Callable[[], bool]
    task = ""  # the opening of the latest progress bar
    logged = 0.0  # when a log last got a line
    drawn = ("", 0.0)  # by whom, and when: of two runs, one has the line until it falls silent

    def show(self, progress: str) -> None:
        """A terminal sees one line redrawn, and a log gets it now and then."""
        line, now, (owner, when) = f"{self.label}: {progress}", time.monotonic(), _Client.drawn
        if not sys.stderr.isatty():
            if now - self.logged > 10:
                self.logged = now
                say(line)
        elif owner == self.label or now - when > 2:
            _Client.drawn = self.label, now
            # The time left ends the line, so a narrow terminal loses the start.
            say(line[1 - shutil.get_terminal_size().columns :], end="")

    def relay(self, kind: str, content: dict[str, Any], place: str) -> None:
        """Show a message of the kernel's, if it tells of progress or is a notice."""
        data = content.get("data", {})
        if kind == "execute_input":
            self.show(place)
        elif kind == "display_data" and data.get("text/plain", "").startswith("Note. "):
            say(data["text/plain"])
        elif kind == "stream" and "%|" in content["text"]:
            self.show(f"{place}, {content['text'].strip().splitlines()[-1]}")
        elif kind == "comm_msg":
            # A notebook's tqdm bar is a widget with a label on each side.
            words = " ".join(html.unescape(str(data.get("state", {}).get("value"))).split())
            if words.endswith("%"):
                self.task = words
            elif counts := re.match(r"(\S+/\S+) \[[\d:]+<([\d:]+)", words):
                self.show(f"{place}, {self.task} {counts[1]}, {counts[2]} left")

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if self.label:
            place = f"cell {cell_index + 1}/{len(self.nb.cells)}"
            self.relay(msg["msg_type"], msg["content"], place)
        output = super().process_message(msg, cell, cell_index)
        # Answering an Output widget can swallow the signal that the cell's reply has come.
        # Asking the socket for its events raises that signal again.
        if self.kc:
            self.kc.shell_channel.socket.get(zmq.EVENTS)
        return output

    async def _async_check_alive(self) -> None:
        """nbclient calls this once a second while a cell runs."""
        if self.cancelled():
            raise DeadKernelError("Cancelled")
        await super()._async_check_alive()


def execute(
    notebook: NotebookNode,
    values: Mapping[str, Any],
    label: str = "",
    cancelled: Callable[[], bool] = lambda: False,
    **process: Any,
) -> None:
    """Inject `values`, and run the cells in place until one fails or `cancelled()` is true.

    `process` may hold the kernel's `cwd` and `env`. No kernel is left when this returns.
    """
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    notebook.metadata["papermill"] = {}
    logging.getLogger("papermill").setLevel(logging.ERROR)
    parameterize_notebook(notebook, dict(values), kernel_name="python3", language="python")

    manager = NotebookExecutionManager(notebook, progress_bar=False, autosave_cell_every=0)
    manager.notebook_start()
    with scratch() as folder:
        kernel = _Kernel(connection_file=str(folder / "kernel.json"))
        # Unlike ports, sockets in a private folder cannot collide between parallel runs.
        if os.name == "posix" and len(str(folder)) < 80:
            kernel.transport, kernel.ip = "ipc", str(folder / "socket")
        client = _Client(manager, km=kernel, kernel_name="python3", startup_timeout=120)
        client.label, client.cancelled, client.logged = label, cancelled, time.monotonic()
        client.on_cell_execute = lambda **_: client._async_check_alive()
        try:
            client.execute(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **process)
        except DeadKernelError:
            code = [cell for cell in notebook.cells if cell.cell_type == "code"]
            last = [cell for cell in code if cell.metadata.papermill.start_time][-1]
            error = new_output("error", ename="DeadKernel", evalue=DIED, traceback=[DIED])
            last.outputs.append(error)
            manager.cell_exception(last)
        finally:
            say("", end="")
            manager.notebook_complete()
            if client.kc:
                client.kc.stop_channels()
            if kernel.has_kernel:
                run_sync(kernel.shutdown_kernel)(now=True)
            ensure_event_loop().close()  # the one that nbclient opened for this thread
