"""Hidden states without lists, for development users, whose lists nobody reads."""

import pandas as pd

from fairnb.messages import InputError
from fairnb.models.answers import Answers, token_pairs
from fairnb.models.local import LocalModel


def read_states(llm: LocalModel, probes: pd.DataFrame) -> Answers:
    """The states that `recommend` would give, for the cost of the prompts alone.

    `lists` names the rows, and every list in it is empty.
    """
    if not llm.has_states:
        raise InputError("An endpoint gives no hidden states. Use a local model.")
    token_pairs(llm, probes)
    # A pass needs something to score, and a single token adds no work.
    prompts = [llm.encoder.with_endings(prompt, ["1"]) for prompt in llm.prompts(probes)]
    _, addresses = llm.score(prompts, "Reading states")
    rows = probes.filter(["user", "role", "attribute", "condition", "request", "repeat"])
    empty: pd.Series = pd.Series([[] for _ in addresses], dtype=object)
    return Answers(rows.reset_index(drop=True).assign(status="unparsed", items=empty), addresses)
