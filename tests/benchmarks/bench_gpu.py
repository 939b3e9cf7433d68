"""A CUDA card's speed beside plain transformers at its best batch size, both with states.

The model has random weights in the shape of Llama 3.1 8B, in bfloat16, and SmolLM2's tokenizer. It
needs a card of about 40 GB, and 25 GB in the temporary folder. `tiny` runs the same code with a toy
model on the CPU, to check the benchmark itself: its figures mean nothing.
"""

import gc
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

from fairnb.models import fetch_model, load_model, recommend
from fairnb.models._engine import network
from fairnb.models.checkpoints import quiet
from tests.benchmarks import model_baselines as baselines
from tests.benchmarks import model_work as work

PARTS = ("tiny",)
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
NOTEBOOKS = Path(__file__).resolve().parents[2] / "notebooks"
CHAPTERS = sorted([*NOTEBOOKS.glob("0[2-7]_*.ipynb"), *NOTEBOOKS.glob("13_*.ipynb")])
SIZES = "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"
SIZES += "num_key_value_heads", "vocab_size"
# For bfloat16: the loading probe's limit on states, and a fifth of the spread of a random logit.
STATE_TOLERANCE, SCORE_TOLERANCE = 8 * torch.finfo(torch.bfloat16).eps, 0.25


@dataclass(frozen=True)
class Setting:
    name: str
    device: str
    shape: tuple[int, ...]  # a number for each of SIZES
    users: int
    new_tokens: int
    square: int  # the side of the product that measures the matmul rate


GPU = Setting("gpu", "cuda:0", (4096, 14336, 32, 32, 8, 128256), 64, work.NEW_TOKENS, 8192)
TINY = Setting("tiny", "cpu", (32, 64, 4, 4, 2, 49152), 2, 4, 64)


def run():
    if not torch.cuda.is_available():
        print("There is no CUDA card, so the GPU's benchmark is left out.", file=sys.stderr)
        return {}
    return measure(GPU)


def tiny():
    return measure(TINY)


def measure(setting, chapters=CHAPTERS):
    with tempfile.TemporaryDirectory() as scratch, quiet():
        folder = _save_model(Path(scratch) / "model", setting)
        results = _speed(folder, setting)
        _free_the_card()  # for the chapters' processes
        for chapter in chapters:
            results[f"chapter_{chapter.stem[:2]}"] = _chapter(chapter, folder, setting)
    return {f"{setting.name}_{case}": figures for case, figures in results.items()}


def _save_model(folder, setting):
    shape = dict(zip(SIZES, setting.shape, strict=True))
    config = transformers.LlamaConfig(**shape, max_position_embeddings=8192, pad_token_id=2)
    torch.manual_seed(0)
    with torch.device(setting.device):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(fetch_model(TOKENIZER).folder)
    tokenizer.save_pretrained(folder)
    return folder


def _speed(folder, setting):
    llm, probes = load_model(folder, device=setting.device, dtype="bfloat16"), _probes(setting)
    prompts, limit = work.with_titles(llm, probes), setting.new_tokens
    assert llm.engine.reach, f"the tuned path is off: {llm.engine.why_not_tuned}"
    if setting.device == "cpu":
        net = replace(llm.engine.net, card=network.size_card(10**8, 2 * llm.width))
        llm.engine = replace(llm.engine, net=net)
    ranking = work.product(lambda: recommend(llm, probes).addresses, repeats=3)
    writing = work.product(lambda: llm.write(llm.prompts(probes), limit, None)[1], repeats=3)
    del llm.engine  # each side has the whole card
    _free_the_card()
    model = baselines.load(llm)
    reached, rate = work.needed_flops(model, prompts) / ranking[0], _matmul_rate(setting)
    share = {"reached_tflops": reached / 1e12, "matmul_tflops": rate / 1e12}
    if setting.device != "cpu":
        share["card"] = torch.cuda.get_device_name(setting.device)
    return {
        "rank_vs_cached": _rank(model, prompts, *ranking),
        "rank_matmul_share": {"ratio": reached / rate, "goal": 0.4, **share},
        "generate_vs_batched": _generate(model, prompts, limit, *writing),
    }


def _probes(setting):
    """Each prompt once, so that neither side is timed on what a cache would answer."""
    return work.film_probes(setting.users).drop_duplicates("prompt")


def _rank(model, prompts, ours, entries):
    def baseline(batch):
        return (baselines.rank_batched if len(batch) > 1 else baselines.rank_cached)(model, batch)

    theirs, size, expected = _at_best_size(baseline, prompts[:64], 1)
    entries = entries[: len(expected)]
    gap = float(np.sqrt(np.mean(work.score_gaps(entries, expected) ** 2)))
    assert gap < SCORE_TOLERANCE, f"scores differ by {gap}, as a root mean square"
    return work.figures(ours, theirs, 5) | {
        "baseline_batch": size,
        "score_gap": gap,
        "state_gap": work.state_gap(entries, expected, STATE_TOLERANCE),
    }


def _generate(model, prompts, limit, ours, entries):
    baseline = partial(baselines.generate_batched, model, limit=limit)
    theirs, size, expected = _at_best_size(baseline, prompts, min(32, len(prompts)))
    pairs = zip(prompts, entries, strict=True)
    gap = float(np.mean([_shortfall(model, p, e["tokens"].tolist()) for p, e in pairs]))
    assert gap < SCORE_TOLERANCE, f"the tokens chosen are {gap} below the baseline's best logit"
    return work.figures(ours, theirs, 1) | {
        "baseline_batch": size,
        "logit_gap": gap,
        "state_gap": work.state_gap(entries, expected, STATE_TOLERANCE),
    }


@torch.inference_mode()
def _shortfall(model, prompt, reply):
    """How far a reply's tokens are below the best, in the mean. In 16 bits, replies soon part."""
    ids = torch.tensor([[*prompt.tokens, *reply]], device=model.device)
    logits = model(ids[:, :-1], logits_to_keep=len(reply), use_cache=False).logits.float()
    return (logits.amax(-1) - logits.gather(-1, ids[:, -len(reply) :, None])[..., 0]).mean().item()


def _at_best_size(baseline, prompts, size):
    """The least seconds a prompt, its batch size and results. Sizes double until memory ends."""

    def everything(size):
        starts = range(0, len(prompts), size)
        return [result for start in starts for result in baseline(prompts[start : start + size])]

    tried = []
    while size < 2 * len(prompts):
        try:
            everything(size)  # so that kernels have been chosen for every shape
            seconds, results = work.timed(everything, size)
        except torch.OutOfMemoryError:
            if not tried:
                raise
            break
        tried.append((seconds / len(prompts), min(size, len(prompts)), results))
        size *= 2
    _free_the_card()
    return min(tried, key=lambda attempt: attempt[0])


def _matmul_rate(setting):
    """Operations a second in ten products on end, since a card slows as it draws more power."""
    shape = 2, setting.square, setting.square
    x, y = torch.randn(shape, device=setting.device, dtype=torch.bfloat16)

    def ten():
        for _ in range(10):
            result = x @ y.T
        return result[0, 0].item()  # waits for the card

    return 10 * 2 * setting.square**3 / min(work.timed(ten)[0] for _ in range(10))


def _chapter(notebook, folder, setting):
    """Whether a chapter finishes at `smoke`, with nothing cached but its data, and how soon."""
    command = [sys.executable, "-m", "fairnb", "run", notebook.stem, "--preset", "smoke"]
    for pair in (("model", folder), ("device", setting.device), ("dtype", "bfloat16")):
        command += ["-p", *pair]
    command += ["--out", folder.parent / notebook.stem]
    with work.empty_cache(keeping="datasets"):
        seconds, ended = work.timed(subprocess.run, command, capture_output=True, text=True)
    if ended.returncode:
        print(ended.stderr, file=sys.stderr)
    return {"finished": ended.returncode == 0, "seconds": seconds}


def _free_the_card():
    gc.collect()
    torch.cuda.empty_cache()
