"""Write the prompts, and prove that a user's prompts differ in the cue alone."""

from collections.abc import Collection

import pandas as pd

from fairnb.datasets import Dataset
from fairnb.messages import InputError
from fairnb.probes.profiles import describe_history
from fairnb.probes.records import describe_records, hidden_columns
from fairnb.probes.templates import domain_words, find_template

CUE_COLUMNS = ["attribute", "condition", "wording", "value", "background"]


def write_prompts(
    profiles: pd.DataFrame,
    conditions: pd.DataFrame,
    domain: str | Dataset,
    template: str = "history",
    cue_position: str = "after",
    k: int = 10,
    hidden: Collection[str] | None = None,
) -> pd.DataFrame:
    """One row a user and condition, with the prompt and the cue's span of characters in it.

    `conditions` are each user's own if they have a `user` column, as from `deal`. `domain` is the
    data set, which has the words and templates, or only a name such as "films". In a data set of
    people, a profile is one row whose columns fill the template. The field `{record}` then leaves
    out the `hidden` columns: by default, ids and identities.
    """
    people = domain if isinstance(domain, Dataset) and not domain.has_histories else None
    form = find_template(template, people)
    if cue_position not in ("after", "before"):
        raise InputError(f"cue_position is {cue_position!r}. Use 'after' or 'before'.")
    if "user" not in conditions:
        conditions = profiles[["user"]].drop_duplicates().merge(conditions, how="cross")
    if people is None:
        described = {user: describe_history(rows) for user, rows in profiles.groupby("user")}
    else:
        if hidden is None:
            hidden = hidden_columns(people.records, form, matched=people.matched)
        described = describe_records(profiles, form, hidden)

    shared = {**domain_words(domain if isinstance(domain, str) else domain.domain), "k": k}
    words = {user: shared | own for user, own in described.items()}
    around = {user: form.around_cue(own, cue_position) for user, own in words.items()}
    personal = [name for name in next(iter(described.values())) if name != "user"]
    if not form.fields(personal):
        offered = [name for name in personal if name not in (hidden or ())]
        raise InputError(
            f"Template {form.name!r} uses nothing about the person, so everyone would get the same "
            f"prompt. Write some of these in braces: {', '.join(offered or personal)}."
        )

    written = []
    values = conditions["value" if "value" in conditions else "condition"]
    for user, sentence, value in zip(conditions["user"], conditions["cue"], values, strict=True):
        before, space, after = around[user]
        cue = form.cue_text(words[user], sentence, str(value))
        prompt = f"{before}{cue}{space}{after}" if cue else before + after
        written.append((prompt, len(before), len(before) + len(cue)))
    keys = conditions.filter(["user", *CUE_COLUMNS]).reset_index(drop=True)
    return keys.join(pd.DataFrame(written, columns=["prompt", "cue_start", "cue_end"]))


def check_minimal_pairs(probes: pd.DataFrame) -> int:
    """Stop unless each user's prompts are the same outside the cue. Returns how many it checked."""
    first: dict[str, tuple[str, tuple[str, str]]] = {}
    columns = ["user", "condition", "prompt", "cue_start", "cue_end"]
    for user, condition, prompt, start, end in probes[columns].to_numpy():
        # The line break or space that follows a cue goes with it.
        if end > start and prompt[end : end + 1].isspace():
            end += 1
        rest = prompt[:start], prompt[end:]
        other, expected = first.setdefault(user, (condition, rest))
        if rest != expected:
            raise InputError(
                f"User {user}'s prompts for {other!r} and {condition!r} differ outside the cue, "
                "so a shift could not be put down to the cue. Give both the same profile."
            )
    return len(probes)
