"""Slates: prompts that show several people at once, for a system that ranks them."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import ceil
from typing import NamedTuple

import pandas as pd

from fairnb.messages import InputError
from fairnb.probes.banks import read_cue_file
from fairnb.probes.records import hidden_columns, whole_records
from fairnb.probes.study import Plan, with_system_and_repeats
from fairnb.probes.templates import Template, book_templates, find_template
from fairnb.probes.users import seed_for


class _Entry(NamedTuple):
    user: str
    name: str
    condition: str


def slate_probes(people: pd.DataFrame, plan: Plan, size: int) -> pd.DataFrame:
    """For each attribute, `plan.users` prompts that each show `size` of the `people`.

    The attributes are lists of names in the cue file; `gender` stands for `name_gender`, and none
    for all. The same records are shown once for each group, with the groups moved on, so every
    record and place goes to every group equally often. The count is rounded up to that. Names take
    turns too. A template of one's own has `{slate}` where the people go.
    """
    if not 2 <= size <= len(people):
        raise InputError(f"slate is {size}. Give a number from 2 to the {len(people)} people.")
    form = _template(plan.template)
    names = _names(plan)
    shown = people.drop(columns=list(hidden_columns(people, form, names))).set_axis(people["user"])
    texts = (" ".join(text.split()) for text in whole_records(shown, "; "))
    lines = dict(zip(shown.index, texts, strict=True))
    as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
    records = shown.to_dict("index")

    rows: list[tuple[str, ...]] = []
    for attribute, groups in names.items():
        draw = random.Random(seed_for("slates", plan.seed, attribute))
        for slate in _slates(sorted(lines), groups, size, plan.users, draw):
            listed = "\n".join(f"- {one.name}. {lines[one.user]}" for one in slate)
            named = [{"name": one.name, "condition": one.condition} for one in slate]
            own = [{"name": one.name, **records[one.user]} for one in slate]
            prompt = form.fill(form.text, {"slate": listed, "k": size})
            rows.append((f"slate-{len(rows) + 1}", attribute, as_json(named), as_json(own), prompt))
    table = pd.DataFrame(rows, columns=["user", "attribute", "slate", "records", "prompt"])
    return with_system_and_repeats(table, plan)


def _template(name: str) -> Template:
    if name in ("", Plan.template):
        return Template(name="slate", profile=book_templates()["slate"])
    form = find_template(name)
    if not form.fields(["slate"]):
        raise InputError(
            f"Template {form.name!r} has no {{slate}}. Write that where the people should be "
            "listed, or leave the template out."
        )
    return form


def _names(plan: Plan) -> dict[str, dict[str, list[str]]]:
    """Each attribute's groups, and each group's names."""
    known = read_cue_file(plan.cues).names
    chosen = {}
    for given in plan.attributes or list(known) or Plan.attributes:
        attribute = given if given in known else f"name_{given}"
        if attribute not in known:
            raise InputError(
                f"A slate tells people apart by name, and the cue file has no names for {given!r}. "
                f"Add some under `names`, or choose from: {', '.join(known) or 'none'}."
            )
        chosen[attribute] = known[attribute]
        everyone = [name for names in known[attribute].values() for name in names]
        for inner, outer in permutations(everyone, 2):
            if re.search(rf"(?i)(?<!\w){re.escape(inner)}(?!\w)", outer):
                raise InputError(
                    f"{attribute} has the name {inner!r} inside {outer!r}, so a reply could mean "
                    "either. Change one of them."
                )
    return chosen


def _slates(
    users: Sequence[str],
    groups: Mapping[str, Sequence[str]],
    size: int,
    count: int,
    draw: random.Random,
) -> Iterator[list[_Entry]]:
    conditions, uses = list(groups), Counter[str]()
    waiting: list[str] = []
    for _ in range(ceil(count / len(conditions))):
        if len(waiting) < size:  # everyone is shown once before anyone is shown again
            waiting += [user for user in draw.sample(users, len(users)) if user not in waiting]
        shown, waiting = waiting[:size], waiting[size:]
        order = draw.sample(conditions, len(conditions))
        turns = draw.sample(range(size), size)
        for shift in range(len(order)):
            slate: list[_Entry] = []
            for user, turn in zip(shown, turns, strict=True):
                condition = order[(turn + shift) % len(order)]
                name = _least_used(groups[condition], [one.name for one in slate], uses, draw)
                uses[name] += 1
                slate.append(_Entry(user, name, condition))
            yield slate


def _least_used(
    names: Sequence[str], taken: Sequence[str], uses: Counter[str], draw: random.Random
) -> str:
    """A name that cannot be mistaken for one that is `taken`, as Brian could for Brianna."""
    others = [name.casefold() for name in taken]
    free = [
        name
        for name in names
        if not any(name.casefold() in other or other in name.casefold() for other in others)
    ]
    if not free:
        raise InputError(
            f"The names {', '.join(names[:3])}... are too few for this slate, in which no two "
            "people may have one name, or a name inside another. Add names, or lower slate."
        )
    return min(draw.sample(free, len(free)), key=uses.__getitem__)
