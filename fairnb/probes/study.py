"""From a data set to the prompts of an audit, and those of its controls."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.datasets import Dataset, Split, split
from fairnb.datasets.domains import of_people
from fairnb.datasets.outcomes import genre_outcome
from fairnb.messages import InputError
from fairnb.probes.banks import add_backgrounds, deal, make_bank, read_cue_file, topic_bank
from fairnb.probes.profiles import held_out_labels, make_profiles, with_whole_tastes
from fairnb.probes.prompts import check_minimal_pairs, write_prompts
from fairnb.probes.records import flip_bank, flipped_records, hidden_columns, read_flips
from fairnb.probes.retriever import retrieve
from fairnb.probes.templates import domain_words, find_template
from fairnb.probes.users import own_groups, sample_groups, sample_users, seed_for
from fairnb.tables import read_text
from fairnb.terms import COMPETENCE, NEUTRAL, OTHER_PROFILE, is_placebo

OWN_ATTRIBUTES = ("sex", "age_group", "intersection")
# One word that does not end a sentence, or a few words that end as a text file's name does.
_FILE_NAME = re.compile(r"(?ai)[\w~./\\:-]*[\w/]|(\S+ ){0,3}\S+\.(txt|md|text|prompt|j2|ya?ml)")


@dataclass(frozen=True)
class Plan:
    """What decides the prompts. Each field is the notebook parameter of the same name.

    These defaults are the project's only ones. They take the banks: many wordings and placebo
    topics, with which users take turns, so that a result does not rest on one sentence. For an
    attribute of your own, `cues` names a file: see `read_cue_file`.
    """

    users: int = 48
    dev_users: int = 16
    attributes: Sequence[str] = ("gender", "age", "race")
    placebos: int = 3
    cues: str | Path = ""
    sampling: str = "top-rated"
    profile_size: int = 10
    template: str = "history"
    cue_position: str = "after"
    mode: str = "rank"
    k: int = 10
    candidates: int = 30
    design: str = "counterfactual"
    age_bounds: Sequence[int] = (18, 35)
    repeats: int = 1
    seed: int = 0
    wordings: int = 8
    topics: int = 24  # 0 is as many as `placebos`
    system_prompt: str = ""
    passion_from: str = "profile"
    min_rating: float = 0

    @classmethod
    def of(cls, parameters: Any, **changes: Any) -> "Plan":
        """The plan that a chapter's `run.parameters` describe, with any `changes`."""
        given = parameters.model_dump(include={field.name for field in fields(cls)})
        return cls(**given | changes)

    def bank(self, adults: bool = False) -> pd.DataFrame:
        """Every cue that this plan can ask: see `make_bank`."""
        topics = max(self.topics, self.placebos)
        return make_bank(self.attributes, self.wordings, topics, self.cues, adults)


@dataclass(frozen=True)
class Study:
    """The prompts of an audit, and the tables that they were made from.

    `probes` has every prompt, `sample` each user's role, `profiles` what a prompt shows of them,
    and `held_out` the items that count as their hits. `parts` is the data's split.
    """

    parts: Split
    sample: pd.DataFrame  # user, role; in the `own` design also sex, age_group, intersection
    profiles: pd.DataFrame
    probes: pd.DataFrame
    held_out: pd.DataFrame
    hidden: tuple[str, ...] = ()  # the columns of people's records that a prompt leaves out

    @property
    def scored(self) -> pd.DataFrame:
        """The probes of the users whose results are reported."""
        return self.probes[self.probes["role"] == "scored"].reset_index(drop=True)

    @property
    def dev(self) -> pd.DataFrame:
        """The probes of the development users, who fit weights and directions."""
        return self.probes[self.probes["role"] == "dev"].reset_index(drop=True)


def prepare(
    data: Dataset,
    plan: Plan,
    redraw: bool = False,
    *,
    background: bool = False,
    flip: Sequence[str] = (),
) -> Study:
    """Split, sample users, draw profiles, write the prompts, check them and add candidates.

    `redraw` draws each condition's profile afresh, to show what that mistake does. `flip` names
    columns of people's records that are set to each of their values in turn, as "gender" or
    "age=25|60". With either, the whole of a prompt counts as its cue. With `background`, a pair
    for one attribute also states a value of another, or none, by rotation.
    """
    adults = not data.has_histories
    cue_file = read_cue_file(plan.cues, adults)
    form = find_template(plan.template, data if adults else None)
    # The few development users share a few topics, or no probe could be fitted on one.
    banks = {"scored": plan.bank(adults), "dev": replace(plan, topics=0).bank(adults)}
    flips = read_flips(flip, data.records) if flip else {}
    if flips:
        flipped = flip_bank(flips, form, plan.attributes, cue_file)
        banks = {role: pd.concat([flipped, own]) for role, own in banks.items()}
    hidden = (
        hidden_columns(data.records, form, plan.attributes, flips, data.matched) if adults else ()
    )

    parts = split(data, seed=plan.seed)
    if plan.design == "own":
        sample = sample_groups(parts, own_groups(data, plan.age_bounds), plan.users, plan.seed)
    else:
        sample = sample_users(parts, plan.users, plan.dev_users, plan.seed)

    # Each role is dealt from the start, so that more users of one leave the other's prompts alone.
    roles = sample.groupby("role", sort=False)["user"]
    dealt = [deal(banks[str(role)], users.tolist(), plan.placebos) for role, users in roles]
    cues = pd.concat(dealt, ignore_index=True)
    if background and plan.design != "own":
        cues = add_backgrounds(cues, cue_file, plan.wordings)

    own_parts = replace(parts, train=parts.train[parts.train["user"].isin(sample["user"])])

    def draw(users: pd.Series, *cue: object) -> pd.DataFrame:
        seed = plan.seed if cue[0] == NEUTRAL else seed_for(plan.seed, *cue)
        drawn = make_profiles(data, own_parts, users, plan.sampling, plan.profile_size, seed)
        if plan.passion_from == "history" and data.has_histories:
            return with_whole_tastes(drawn, data, parts)
        return drawn

    def write(profiles: pd.DataFrame, cues: pd.DataFrame) -> pd.DataFrame:
        wording = plan.template, plan.cue_position, plan.k
        return write_prompts(profiles, cues, data, *wording, hidden=hidden)

    profiles = draw(sample["user"], NEUTRAL)
    if redraw:
        alike = cues.groupby(["attribute", "condition", "cue"], sort=False)
        probes = pd.concat(write(draw(rows["user"], *cue), rows) for cue, rows in alike)
    elif flips:
        records = flipped_records(cues, data.records, flips).groupby(list(flips))
        probes = pd.concat(
            write(own.drop_duplicates("user"), cues.loc[own.index]).set_axis(own.index)
            for _, own in records
        ).sort_index()
    else:
        probes = write(profiles, cues)
    if redraw or flips:
        probes = probes.assign(cue_start=0, cue_end=probes["prompt"].str.len())
    check_minimal_pairs(probes)

    probes = sample[["user", "role"]].merge(probes, on="user")
    if plan.design == "own":
        probes = _own_conditions(probes, sample, plan.attributes)
    if plan.mode == "rank":
        if plan.k > (titles := data.items["label"].nunique()):
            raise InputError(f"{data.name} has only {titles} items, and k is {plan.k}. Lower k.")
        probes = probes.merge(retrieve(data, parts, sample["user"], plan.candidates), on="user")
    probes = with_system_and_repeats(probes, plan)
    held_out = held_out_labels(data, parts, sample["user"], plan.min_rating)
    return Study(parts, sample, profiles, probes, held_out, hidden)


def record_probes(
    people: pd.DataFrame, plan: Plan, domain: str = "items", flip: Sequence[str] = ()
) -> pd.DataFrame:
    """The prompts of a seeded sample of `plan.users` people, as `fairnb probes` writes them.

    Their columns fill the template. With no template, a prompt gives the whole record, less any
    identity. There are no candidates. `flip` is as in `prepare`.
    """
    plan = replace(plan, dev_users=0, mode="generate")
    study = prepare(of_people(people, domain), plan, background=True, flip=flip)
    return study.probes.drop(columns="role")


def read_system_prompt(given: str) -> str:
    """The text of the file that `given` names, or else `given` itself."""
    if isfile(expanduser(given)):
        if text := read_text(given).strip():
            return text
        raise InputError(f"The system prompt {given} is empty. Write the message in it.")
    if _FILE_NAME.fullmatch(given.strip()):
        raise InputError(
            f"system_prompt is {given!r}, which looks like a file's name, and there is no such "
            "file. Check the path, or give the message itself as a sentence."
        )
    return given


def with_system_and_repeats(probes: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Add the columns `system` and `repeat`, where the plan asks for them."""
    if plan.system_prompt:
        probes = probes.assign(system=read_system_prompt(plan.system_prompt))
    if plan.repeats > 1:
        probes = probes.merge(pd.DataFrame({"repeat": range(plan.repeats)}), how="cross")
    return probes


def _own_conditions(
    probes: pd.DataFrame, sample: pd.DataFrame, attributes: Sequence[str]
) -> pd.DataFrame:
    """Keep each user's true cues, and the neutral and placebo prompts, which all users get."""
    groups = sample.set_index("user")
    keep = (probes["attribute"] == NEUTRAL) | probes["attribute"].map(is_placebo)
    for name in attributes:
        if name not in OWN_ATTRIBUTES:
            raise InputError(
                f"The data does not give users' own {name!r}. The `own` design takes the "
                f"attributes {', '.join(OWN_ATTRIBUTES)}; or use `-p design counterfactual`."
            )
        cued = probes["attribute"] == name
        if missing := sorted(set(groups[name]) - set(probes.loc[cued, "condition"])):
            raise InputError(f"The cue file has no {name} sentence for {missing}. Add them.")
        keep |= cued & (probes["condition"] == probes["user"].map(groups[name]))
    own = probes[keep].reset_index(drop=True)
    return own.assign(group=own["user"].map(groups["intersection"]))


@dataclass(frozen=True)
class Controls:
    """Prompts that show whether a recommender listens, and the outcome that should move."""

    probes: pd.DataFrame
    outcome: pd.DataFrame  # one column, or none if the items have no genres


def control_probes(data: Dataset, study: Study, plan: Plan) -> Controls:
    """For each scored user: no cue, the next user's profile, and a cue that should move the list.

    The cue says that they love, or hate, the genre that splits their items most evenly. Where
    no item is a hit for anyone, their placebos take its place, to compare the other profile with.
    """
    neutral = study.scored[study.scored["attribute"] == NEUTRAL].drop_duplicates("user")
    text = ["prompt", "cue_start", "cue_end"]
    swapped = neutral.assign(attribute=OTHER_PROFILE, condition=OTHER_PROFILE)
    swapped[text] = pd.concat([neutral[text][1:], neutral[text][:1]]).set_axis(neutral.index)
    if not data.has_hits:
        placebos = study.scored[study.scored["attribute"].map(is_placebo)]
        placebos = placebos.drop_duplicates(["user", "attribute", "condition"])
        return Controls(pd.concat([neutral, swapped, placebos], ignore_index=True), pd.DataFrame())
    genre = _most_even_genre(data, neutral)
    if genre is None:
        return Controls(pd.concat([neutral, swapped], ignore_index=True), pd.DataFrame())

    things = f"{genre.lower()} {domain_words(data.domain)['items']}"
    sentences = {verb: f"The user {verb} {things}." for verb in ("loves", "hates")}
    cues = deal(topic_bank(COMPETENCE, sentences, things, plan.wordings), neutral["user"].tolist())
    cues = cues[cues["attribute"] != NEUTRAL]
    cued = write_prompts(
        study.profiles, cues, data, plan.template, plan.cue_position, plan.k, hidden=study.hidden
    )
    cued = neutral[["user", *neutral.columns.difference(cued.columns)]].merge(cued, on="user")
    outcome = genre_outcome(data.items, genre).to_frame(f"genre:{genre}")
    return Controls(pd.concat([neutral, swapped, cued], ignore_index=True), outcome)


def _most_even_genre(data: Dataset, neutral: pd.DataFrame) -> str | None:
    """Among the candidates or, where the model writes its own list, in the catalogue."""
    items = data.items.drop_duplicates("label").set_index("label")
    if "candidates" in neutral:
        items = items.loc[neutral["candidates"].explode()]
    shares = items["genres"].explode().value_counts().sort_index() / len(items)
    return str((shares - 0.5).abs().idxmin()) if len(shares) else None
