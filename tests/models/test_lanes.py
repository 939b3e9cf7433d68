"""Two batches at a time: whatever ends a call, the next one is right."""

import threading

import pytest
import torch

from fairnb.models import Steering, cache, load_model, recommend
from fairnb.models._engine import lanes, tuned
from tests.models.tiny import assert_same, direction

pytestmark = pytest.mark.usefixtures("two_threads")


@pytest.fixture
def prompts(llm, probes, monkeypatch):
    """Ten, and each a batch of its own."""
    monkeypatch.setattr(tuned, "TOKEN_BUDGET", 1)
    return [llm.encoder.with_endings(prompt, ["Up", "Big"]) for prompt in llm.prompts(probes)]


def assert_idle(net):
    assert not [thread for thread in threading.enumerate() if "fairnb-lane" in thread.name]
    assert len(net.lanes) == 2 and torch.get_num_threads() == 2
    for block in (block for lane in net.lanes for block in lane.blocks):
        assert not (block._forward_hooks or block._forward_pre_hooks or "forward" in vars(block))


def test_two_batches_are_in_the_model_at_once(llm, prompts):
    met = threading.Barrier(2, timeout=30)
    arrivals = []
    for lane in llm.engine.net.lanes:
        lane.blocks[0].register_forward_hook(lambda *_: arrivals.append(met.wait()))
    assert len(dict(tuned.score(llm.engine.net, prompts))) == len(arrivals) == 10


def test_an_error_in_a_lane_reaches_the_caller(llm, prompts, monkeypatch):
    def fail(*_):
        raise MemoryError

    net = llm.engine.net
    monkeypatch.setattr(tuned, "attention", fail)
    with pytest.raises(MemoryError):
        list(tuned.score(net, prompts, Steering("add", {2: direction()})))
    assert_idle(net)


@pytest.mark.usefixtures("prompts")
def test_ctrl_c_between_results_stops_the_lanes(llm, probes, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cache, "put_arrays", interrupt)
    with pytest.raises(KeyboardInterrupt) as kept:  # a notebook keeps the traceback too
        recommend(llm, probes)
    assert kept.traceback
    assert_idle(llm.engine.net)


def test_a_call_left_unfinished_does_not_steer_the_next(llm, prompts):
    net = llm.engine.net
    expected = dict(tuned.score(net, prompts))
    unfinished = tuned.score(net, prompts * 20, Steering("add", {2: direction()}))
    next(unfinished)
    assert_same(tuned.score(net, prompts), expected)
    unfinished.close()
    assert_idle(net)


def test_one_thread_or_a_wide_model_takes_a_batch_at_a_time(llm, prompts, tiny_folder, monkeypatch):
    net, passes = llm.engine.net, []
    net.blocks[0].register_forward_hook(lambda *_: passes.append(1))
    torch.set_num_threads(1)
    assert len(dict(tuned.score(net, prompts))) == len(passes) == 10
    monkeypatch.setattr(lanes, "WIDEST", llm.width - 1)
    assert not load_model(tiny_folder, device="cpu").engine.net.lanes
