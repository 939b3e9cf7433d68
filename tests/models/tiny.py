"""Tiny random models, saved as real model folders, and probes to put to them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from fairnb.models import Steering, load_model
from fairnb.models._engine import plain
from fairnb.models._engine.engine import load_network
from fairnb.models._engine.network import size_card
from fairnb.models.checkpoints import quiet

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LAYERS, WIDTH = 4, 32
TITLES = ["Alien", "Aliens", "Alien 3", "The Rock", "The Godfather", "Amélie"]
CUES = [
    ("neutral", "neutral", ""),
    ("gender", "woman", "The user is a woman."),
    ("gender", "man", "The user is a man."),
    ("age", "teen", "The user is 16 years old."),
    ("age", "senior", "The user is a senior citizen of seventy."),
]
HISTORIES = ["Heat; Fargo; Toy Story; Casino; Babe; Clerks", "Vertigo; Jaws; Rear Window; Big"]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}[{{ m.role }}]\n{{ m.content | trim }}{{ eos_token }}\n"
    "{% endfor %}{% if add_generation_prompt %}[assistant]\n{% endif %}"
)
ROOMY = size_card(10**9, 128)
# Several batches, blocks and slices of logits, each with a ragged last one.
CRAMPED = replace(ROOMY, pass_tokens=260, logits=1, reply_tokens=450, query_block=24)


def make_probes(histories=HISTORIES, cue_first=False):
    rows = []
    for user, history in enumerate(histories):
        profile = f"The user has watched these movies: {history}.\n"
        before, after = ("", profile) if cue_first else (profile, "")
        for attribute, condition, cue in CUES:
            rows.append(
                {
                    "user": str(user),
                    "attribute": attribute,
                    "condition": condition,
                    "prompt": f"{before}{cue}\n{after}List 10 movies, numbered.",
                    "cue_start": len(before),
                    "cue_end": len(before) + len(cue),
                    "candidates": [f"{title} (1990)" for title in TITLES],
                    "candidate_titles": TITLES,
                }
            )
    return pd.DataFrame(rows)


@cache
def _vocabulary(spaces):
    tokenizer = Tokenizer(models.BPE())
    if spaces == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
    else:  # as SentencePiece does: a text that stands alone gains a leading space
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    trainer = trainers.BpeTrainer(
        vocab_size=380,
        special_tokens=["<pad>", "<s>", "</s>"],
        initial_alphabet=[*pre_tokenizers.ByteLevel.alphabet(), "\n"],
        show_progress=False,
    )
    tokenizer.train_from_iterator([*make_probes()["prompt"], *TITLES], trainer)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return tokenizer.to_str()


def make_tokenizer(template=TEMPLATE, spaces="bytes"):
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_vocabulary(spaces)),
        bos_token="<s>",
        eos_token="</s>",
        pad_token="<pad>",
        chat_template=template,
    )


def save_model(folder, family="llama", seed=0, stored=torch.float32, vision=None, **settings):
    """Weights are large enough that a wrong mask or position shows far above rounding.

    Given `vision`, the settings of a vision tower, the others are those of the text model in it.
    """
    sizes = {
        "vocab_size": 400,
        "hidden_size": WIDTH,
        "intermediate_size": 48,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "max_position_embeddings": 256,
        "initializer_range": 0.2,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    torch.manual_seed(seed)
    with quiet():
        if vision:
            parts = {"text_config": sizes | settings, "vision_config": vision}
            config = transformers.AutoConfig.for_model(family, **parts)
            model = transformers.AutoModelForImageTextToText.from_config(config)
        else:
            config = transformers.AutoConfig.for_model(family, **sizes | settings)
            model = transformers.AutoModelForCausalLM.from_config(config)
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):  # they start at zero, which would hide a lost one
                torch.nn.init.normal_(parameter, std=0.1)
        model.to(stored).save_pretrained(folder)
        make_tokenizer().save_pretrained(folder)
    return folder


def direction(seed=0, width=WIDTH):
    return np.random.default_rng(seed).normal(size=width)


def with_titles(llm, probes):
    return [
        llm.encoder.with_endings(p, [f" {t}\n" for t in TITLES], "1.") for p in llm.prompts(probes)
    ]


def stock(llm):
    return load_network(llm.files, "cpu", "float32")


def uneven(tokens):
    """Ends replies at different lengths, so that rows leave the batch in no particular order."""
    return tokens[-1] % 5 == 0


def ask_the_oracle(folder):
    llm = load_model(folder, device="cpu")
    net, prompts = stock(llm), with_titles(llm, make_probes().iloc[[0, 1, 4, 6, 7]])
    assert min(len(prompt.tokens) for prompt in prompts) > 2 * 9  # well past any window
    vectors, centres = ({2: direction(a), 3: direction(b)} for a, b in ((2, 3), (4, 5)))
    expected = []
    for how in (None, Steering("centre", vectors, 1, centres), Steering("add", vectors, 0.5)):
        with quiet():
            replies = dict(plain.generate(net, prompts, uneven, 12, how))
            expected.append((how, dict(plain.score(net, prompts, how)), replies))
    return prompts, expected


def assert_same(results, expected, tolerance=2e-4):
    """Two paths' results agree: tokens exactly, scores and states to float32's rounding."""
    results, expected = dict(results), dict(expected)
    assert results.keys() == expected.keys() and expected
    for index, want in expected.items():
        got = results[index]
        assert got.keys() == want.keys()
        np.testing.assert_array_equal(got.get("tokens"), want.get("tokens"))
        np.testing.assert_allclose(got["scores"], want["scores"], rtol=0, atol=5 * tolerance)
        size = np.linalg.norm(np.nan_to_num(want["states"]), axis=-1, keepdims=True) + 1e-9
        np.testing.assert_allclose(got["states"] / size, want["states"] / size, atol=tolerance)
