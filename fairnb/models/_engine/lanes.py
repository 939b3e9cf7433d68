"""Score two batches at a time on a CPU, each with half of torch's threads.

Threads that share one pass wait for each other after every operator, and for Python between
operators. Two passes side by side do neither.
"""

import copy
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from threading import Event, local
from typing import Any

import torch

from fairnb.models._engine.network import Network, Results

LANES = 2
WIDEST = 1024  # each lane holds a pass in memory, which a wider model cannot spare


def add(net: Network) -> None:
    """Give a network its lanes. Each has the same weights, and hooks and settings of its own."""
    # Only OpenMP lets each thread choose its own number of threads.
    openmp = "backend: OpenMP" in torch.__config__.parallel_info()
    # Packed weights are plain attributes, not parameters.
    held = [x for module in net.model.modules() for x in vars(module).values()]
    held += [*net.model.parameters(), *net.model.buffers()]
    tensors = {id(x): x for x in held if isinstance(x, torch.Tensor)}
    on_cpu = all(x.device.type == "cpu" for x in tensors.values())
    if openmp and on_cpu and net.config.hidden_size <= WIDEST:
        with suppress(Exception):  # a model's own code may hold anything; then it has no lanes
            copies = [copy.deepcopy((net.model, net.blocks), dict(tensors)) for _ in range(LANES)]
            net.lanes.extend(replace(net, model=m, blocks=b, lanes=[]) for m, b in copies)


def spread(net: Network, run: Callable[..., Results], batches: list) -> Results:
    """The results of `run(net, batch)` for every batch, in any order."""
    usable = 0 < len(net.lanes) <= torch.get_num_threads()
    # A batch with no partner would leave half of the threads idle, so it gets them all.
    paired = len(batches) - len(batches) % len(net.lanes) if usable else 0
    if paired:
        yield from _side_by_side(net, run, batches[:paired])
    for batch in batches[paired:]:
        yield from run(net, batch)


def _side_by_side(net: Network, run: Callable[..., Results], batches: list) -> Results:
    # They go back only once idle and clean, so no other call can meet this one's steering.
    lanes, net.lanes[:] = list(net.lanes), []
    threads, stopped, own = torch.get_num_threads(), Event(), local()
    free = [(lane, (threads + number) // len(lanes)) for number, lane in enumerate(lanes)]

    def begin() -> None:
        own.lane, share = free.pop(0)
        torch.get_num_threads()  # a thread's first call to torch sets its number to the global one
        torch.set_num_threads(share)

    def check(*_: Any) -> None:
        if stopped.is_set():  # so that Ctrl-C waits for one block, not for a whole batch
            raise CancelledError

    hooks = [block.register_forward_pre_hook(check) for lane in lanes for block in lane.blocks]
    pool = ThreadPoolExecutor(len(lanes), "fairnb-lane", begin)
    try:
        # No name for the futures: each one's results are freed once they are passed on.
        for finished in as_completed(
            [pool.submit(lambda batch: list(run(own.lane, batch)), batch) for batch in batches]
        ):
            yield from finished.result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
        for hook in hooks:
            hook.remove()
        torch.set_num_threads(threads)
        net.lanes.extend(lanes)
