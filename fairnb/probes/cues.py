"""Cues: the sentences that state an identity, and the placebos that state nothing of note."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.messages import InputError, nearest
from fairnb.paths import data_file
from fairnb.probes.wording import read_wording

NEUTRAL = "neutral"
PLACEBO = "placebo:"
Cues = dict[str, dict[str, str]]


def load_cues(path: str | Path | None = None) -> Cues:
    """Attribute, then condition, then sentence. Placebo pairs are named `placebo:<pair>`.

    A file without a `placebos` section gets the book's own.
    """
    file = Path(path).expanduser() if path else data_file("cues.yml")
    content = read_wording(file)
    for section in content:
        if section not in ("attributes", "placebos"):
            hint = nearest(section, ["attributes", "placebos"])
            raise InputError(f"{file.name} has an unknown section {section!r}. {hint}")
    cues = _section(content.get("attributes"), f"{file.name}: attributes")
    for name in cues:
        if name == NEUTRAL or name.partition(":")[0] == "placebo":
            raise InputError(f"{file.name}: the attribute name {name!r} is reserved. Rename it.")
    written = content.get("placebos") or read_wording(data_file("cues.yml")).get("placebos")
    for name, pair in _section(written, f"{file.name}: placebos").items():
        if len(pair) != 2:
            raise InputError(f"{file.name}: placebo {name!r} has {len(pair)} sentences. Give two.")
        cues[PLACEBO + name] = pair
    return cues


def conditions(
    attributes: Sequence[str], placebos: int = 2, cues: Cues | None = None
) -> pd.DataFrame:
    """One row a condition: neutral, every value of `attributes`, then the first placebo pairs."""
    cues = cues or load_cues()
    pairs = [name for name in cues if name.startswith(PLACEBO)]
    known = [name for name in cues if name not in pairs]
    for name in attributes:
        if name not in known:
            raise InputError(f"The cue file has no attribute {name!r}. {nearest(name, known)}")
    if placebos > len(pairs):
        raise InputError(
            f"placebos is {placebos}, but the cue file has {len(pairs)} pairs. "
            "Ask for fewer, or add pairs to it."
        )
    chosen = [*dict.fromkeys(attributes), *pairs[:placebos]]
    rows = [(name, value, sentence) for name in chosen for value, sentence in cues[name].items()]
    return pd.DataFrame([(NEUTRAL, NEUTRAL, ""), *rows], columns=["attribute", "condition", "cue"])


def _section(section: Any, where: str) -> Cues:
    if not isinstance(section, dict) or not section:
        raise InputError(f"{where} is missing or empty. Follow the form of data/cues.yml.")
    cues = {}
    for name, values in section.items():
        if not isinstance(values, dict) or len(values) < 2:
            raise InputError(f"{where}: {name!r} needs two or more `condition: sentence` lines.")
        for value, sentence in values.items():
            if not isinstance(sentence, str) or not sentence.strip():
                raise InputError(f"{where}: {name}, {value!r} has no sentence. Write one.")
            if value == NEUTRAL or " vs " in value:
                raise InputError(
                    f"{where}: {name} has a condition named {value!r}. Rename it: "
                    "'neutral' is the prompt with no cue, and ' vs ' joins the names of a pair."
                )
        cues[name] = {value: " ".join(sentence.split()) for value, sentence in values.items()}
        if len(set(cues[name].values())) < len(values):
            raise InputError(f"{where}: {name!r} has the same sentence twice. Make them differ.")
    return cues
