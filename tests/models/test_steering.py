import numpy as np
import pytest

from fairnb.messages import InputError
from fairnb.models import ANCHORS, Steering, recommend, steer
from fairnb.models._engine import tuned
from tests.models.tiny import LAYERS, WIDTH, assert_same, direction

D, C = direction(0), direction(1)
V = D / np.linalg.norm(D)
modes = pytest.mark.parametrize("mode", ["rank", "generate"])


def steered(llm, probes, steering, mode="rank"):
    with steer(llm, steering):
        return recommend(llm, probes, mode=mode, max_new_tokens=5)


@modes
@pytest.mark.parametrize("kind", ["project", "centre", "add", "ablate"])
def test_zero_strength_changes_nothing(llm, probes, kind, mode):
    plain = steered(llm, probes, None, mode)
    zero = steered(llm, probes, Steering(kind, {2: D}, 0.0, {2: C}), mode)
    assert zero.lists.equals(plain.lists) and llm.calls == 2 * len(probes)
    np.testing.assert_array_equal(zero.states(1), plain.states(1))


@modes
@pytest.mark.parametrize("kind", ["project", "ablate"])
def test_the_projected_component_is_zero_afterwards(llm, probes, kind, mode):
    answers = steered(llm, probes, Steering(kind, {2: D, LAYERS: 3 * D}), mode)
    for anchor in ANCHORS:
        along = np.abs(answers.states(1, anchor) @ V)
        assert along[[1, LAYERS - 1]].max() < 1e-4 and along[[0, 2]].min() > 1e-3


def test_each_kind_does_what_its_formula_says(llm, probes):
    h = steered(llm, probes, None).states(1)[1]
    for kind, expected in {
        "project": h - 0.5 * (h @ V) * V,
        "centre": h - 0.5 * ((h - C) @ V) * V,
        "add": h + 0.5 * D,
    }.items():
        states = steered(llm, probes, Steering(kind, {2: D}, 0.5, {2: C})).states(1)
        np.testing.assert_allclose(states[1], expected, atol=1e-4)


def test_steering_reaches_every_candidate_and_generated_token(llm, probes):
    """A huge push at the last block leaves one next-token distribution, at every position."""
    with steer(llm, Steering("add", {LAYERS: D}, 1e7)):
        once, twice = llm.score_openings(probes[:1], ["q", "qq"]).iloc[0]
        first, many = (llm.generate(probes[:1], n)["reply"][0] for n in (1, 4))
    assert twice == pytest.approx(2 * once, abs=1e-3) and first and many == 4 * first


@modes
def test_no_two_steerings_share_a_cache_entry(llm, probes, mode):
    steerings = [
        None,
        Steering("project", {2: D}),
        Steering("project", {2: D}, 0.5),
        Steering("project", {3: D}),
        Steering("project", {2: C}),
        Steering("add", {2: D}),
        Steering("centre", {2: D}, centres={2: C}),
        Steering("centre", {2: D}, centres={2: D}),
    ]
    for _ in range(2):
        runs = [steered(llm, probes[:1], steering, mode) for steering in steerings]
        assert llm.calls == len({run.states(0).tobytes() for run in runs}) == len(steerings)


@modes
def test_hooks_are_gone_after_an_exception(llm, probes, monkeypatch, mode):
    net = llm.engine.net
    steered(llm, probes, Steering("add", {3: C}), mode)  # so that blocks are being skipped

    def fail(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tuned, "attention", fail)
        steered(llm, probes, Steering("add", {3: D}), mode)
    assert llm.steering is None and net.model.config._attn_implementation != "fairnb"
    assert not any(block._forward_hooks or "forward" in vars(block) for block in net.blocks)


def test_blocks_below_the_steering_are_computed_once(llm, probes, monkeypatch):
    net = llm.engine.net
    prompts = [llm.encoder.with_endings(prompt, ["Up", "Big"]) for prompt in llm.prompts(probes)]
    steerings = [Steering("add", {layer: direction(i)}) for i, layer in enumerate([2, 2, 3, 3, 1])]
    with monkeypatch.context() as patch:
        patch.setattr(tuned, "KEPT_BYTES", 0)
        expected = [dict(tuned.score(net, prompts, steering)) for steering in steerings]
        assert not net.memory
    ran, counts = [], []
    for block in net.blocks:
        block.mlp.register_forward_hook(lambda *_: ran.append(1))
    for steering, want in zip(steerings, expected, strict=True):
        ran.clear()
        assert_same(tuned.score(net, prompts, steering), want, tolerance=0)
        counts.append(len(ran))
    assert counts == [4, 2, 2, 1, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("center", {1: D}), "Did you mean 'centre'"),
        (("project", {}), "no directions"),
        (("project", {0: D}), "no layer 0"),
        (("project", {LAYERS + 1: D}), f"1 to {LAYERS}"),
        (("project", {1: D[:5]}), "has 5 numbers"),
        (("project", {1: np.zeros(WIDTH)}), "is zero"),
        (("add", {1: D * np.nan}), "finite"),
        (("add", {1: D}, np.inf), "finite"),
        (("centre", {1: D}), "no centre"),
        (("ablate", {1: D, 2: C}), "one direction"),
        (("add", {1: D * 1e30}, 1e30), "overflowed.*strength"),
    ],
)
def test_a_bad_steering_is_named(llm, probes, arguments, message):
    with pytest.raises(InputError, match=message):
        steered(llm, probes, Steering(*arguments))
