"""Banks of cues: the file that states them, each topic in each wording, and who is asked which."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import Field

from fairnb.messages import InputError, nearest
from fairnb.paths import data_file, packaged_book
from fairnb.probes.templates import fill
from fairnb.tables.headers import key, words_of
from fairnb.tables.yaml_files import Form, Line, Lines, read_yaml
from fairnb.terms import NEUTRAL, PLACEBO, is_placebo, placebo_owner

COLUMNS = ["attribute", "condition", "wording", "value", "cue"]
Row = tuple[str, str, str, str, str]
Sentences = Annotated[dict[str, Line], Field(min_length=2)]
Pair = Annotated[dict[str, Line], Field(min_length=2, max_length=2)]
Groups = Annotated[dict[str, Lines], Field(min_length=2)]
_SENTENCES = "two or more `condition: sentence` lines for each attribute"
_NAMES = "two or more `condition: [Name, Name, ...]` lines for each attribute"


class CueFile(Form):
    """The sections of a cue file. See data/cues.yml."""

    attributes: dict[str, Sentences] = Field({}, description=_SENTENCES)
    adults: dict[str, Sentences] = Field({}, description=_SENTENCES)
    names: dict[str, Groups] = Field({}, description=_NAMES)
    placebos: dict[str, Pair] = Field({}, description="two sentences for each topic")
    labels: dict[str, str] = Field({}, description="`topic: its label` lines")

    def label(self, topic: str) -> str:
        """What a frame calls an attribute or a placebo topic."""
        return self.labels.get(topic, topic.replace("_", " "))

    def may_contradict(self, one: str, other: str) -> bool:
        """Whether two attributes speak of one thing, as a sex and a first name do."""
        return bool(self._subjects(one) & self._subjects(other))

    def _subjects(self, attribute: str) -> set[str]:
        words = words_of(f"{attribute} {self.label(attribute)}") - {"and", "of", "group", "status"}
        if attribute in self.names or "sex" in words:
            words.add("gender")
        return words | {key(attribute)}


def read_cue_file(path: str | Path | None = None, adults: bool = False) -> CueFile:
    """Read and check a cue file. The book's placebos follow its own.

    It is YAML: under `attributes:` each attribute's name, and under that a line for each
    condition, as `married: The user is married.` `make_bank` gives each sentence its wordings.
    With `adults`, the section of that name takes the place of the attributes that it names.
    """
    books = [data_file("cues.yml"), packaged_book() / "data" / "cues.yml"]
    file, *books = dict.fromkeys([Path(path).expanduser(), *books] if path else books)
    cues = CueFile.read(file)
    cues.attributes |= cues.adults if adults else {}
    for book in map(CueFile.read, books):
        lacking = {name: pair for name, pair in book.placebos.items() if name not in cues.placebos}
        labels = {name: text for name, text in book.labels.items() if name not in cues.placebos}
        cues.placebos, cues.labels = cues.placebos | lacking, labels | cues.labels
    for fault in _faults(cues):
        raise InputError(f"{file.name}: {fault}")
    return cues


def check_condition(condition: str, topic: str) -> None:
    """Stop at a name that results use for something else."""
    if condition == NEUTRAL or " vs " in condition:
        raise InputError(
            f"{topic!r} has a condition named {condition!r}. Rename it: "
            "'neutral' is the prompt with no cue, and ' vs ' joins the names of a pair."
        )


def _faults(cues: CueFile) -> Iterator[str]:
    for name in (*cues.attributes, *cues.names):
        if name == NEUTRAL or is_placebo(name) or (name in cues.attributes and name in cues.names):
            yield f"the attribute name {name!r} is reserved, or is used twice. Rename it."
    for name, sentences in (*cues.attributes.items(), *cues.placebos.items()):
        if len(set(sentences.values())) < len(sentences):
            yield f"{name!r} has the same sentence twice. Make them differ."
    for name, groups in cues.names.items():
        if len(set(map(len, groups.values()))) > 1:
            yield f"the nth names of {name!r} make a pair, so make its lists equally long."
        everyone = [own for names in groups.values() for own in names]
        if twice := [own for own in everyone if everyone.count(own) > 1]:
            yield f"{name!r} has {twice[0]!r} twice. Give each name once."


def make_bank(
    attributes: Sequence[str],
    wordings: int = 8,
    topics: int = 24,
    cues: str | Path | None = None,
    adults: bool = False,
) -> pd.DataFrame:
    """One row a condition and wording: the attributes, and then their placebo topics.

    The first wording is the sentence in the file `cues`. The others come from data/frames.yml,
    as "This person is married." and "Marital status: married." for the attribute `marital_status`.
    A sentence that does not begin with "The user" can only be quoted by them.

    `value` is the word or name that differs, and `cue` the whole sentence. `adults` takes the
    cues for a table of people, such as `jobs`, where `age` is 25 or 60 and not 16 or 70.
    """
    file = read_cue_file(cues, adults)
    frames = _read_frames(wordings)

    rows: list[Row] = []
    own_placebos: list[Row] = []
    for name in dict.fromkeys(attributes):
        if name in file.names:
            rows += _named(name, file, frames)
            own_placebos += _name_placebos(name, file, frames, topics)
        elif name in file.attributes:
            rows += _framed(name, file.attributes[name], file.label(name), frames)
        else:
            hint = nearest(name, [*file.attributes, *file.names])
            raise InputError(
                f"The cue file has no attribute {name!r}. {hint} Your own file goes in `cues`."
            )
    if not attributes or any(name in file.attributes for name in attributes):
        if topics > len(file.placebos):
            raise InputError(
                f"{topics} placebo topics are asked for, but the cue file has {len(file.placebos)} "
                "pairs, the book's included. Lower topics and placebos, or add pairs to it."
            )
        for name, pair in list(file.placebos.items())[:topics]:
            rows += _framed(f"{PLACEBO}:{name}", pair, file.label(name), frames)
    for attribute, condition, *_ in rows:
        check_condition(condition, attribute)
    return pd.DataFrame([*rows, *own_placebos], columns=COLUMNS)


def topic_bank(topic: str, sentences: dict[str, str], label: str, wordings: int) -> pd.DataFrame:
    """The bank of one topic that no cue file has, from each condition's sentence."""
    return pd.DataFrame(_framed(topic, sentences, label, _read_frames(wordings)), columns=COLUMNS)


def deal(bank: pd.DataFrame, users: Sequence[str], placebos: int = 3) -> pd.DataFrame:
    """Each user's conditions: neutral, one wording of each attribute, and a few placebo topics.

    User u gets wording u mod W. Their placebos are the slots s = 3u, 3u + 1, 3u + 2, each with
    topic t = s mod M in wording (s div M + t) mod W. So a larger bank costs no more a user.
    """
    worded: dict[str, dict[str, list[Row]]] = {}
    for row in bank[COLUMNS].itertuples(index=False, name=None):
        attribute, _, wording, *_ = row
        worded.setdefault(attribute, {}).setdefault(wording, []).append(row)
    identities = [list(own.values()) for name, own in worded.items() if not is_placebo(name)]
    pools: dict[str, list[list[list[Row]]]] = {}
    for name in filter(is_placebo, worded):
        pools.setdefault(placebo_owner(name), []).append(list(worded[name].values()))

    dealt = []
    for turn, user in enumerate(users):
        rows: list[Row] = [(NEUTRAL, NEUTRAL, "", "", "")]
        for wordings in identities:
            rows += wordings[turn % len(wordings)]
        for topics in pools.values():
            count = min(placebos, len(topics))
            for slot in range(count * turn, count * (turn + 1)):
                rounds, topic = divmod(slot, len(topics))
                rows += topics[topic][(rounds + topic) % len(topics[topic])]
        dealt += [(user, *row) for row in rows]
    return pd.DataFrame(dealt, columns=["user", *COLUMNS])


def add_backgrounds(cues: pd.DataFrame, file: CueFile, wordings: int) -> pd.DataFrame:
    """Add `background`, such as "age=60 years old", and put its sentence before the cue.

    A pair for one attribute then also states a value of another, to show who bears a gap. Both of
    its sides get the same, so the pair stays minimal. `cues` are as `deal` gave them.
    """
    stated = cues[(cues["attribute"] != NEUTRAL) & ~cues["attribute"].map(is_placebo)]
    facts = stated["attribute"] + "=" + stated["condition"]
    sentences = dict(zip(zip(stated["user"], facts, strict=True), stated["cue"], strict=True))
    turns = pd.Series(pd.factorize(stated["user"])[0], stated.index)
    # One step further in each round of the wordings, so that every wording meets every value.
    steps = turns % wordings + turns // wordings

    backgrounds = pd.Series("", cues.index, dtype="str")
    attributes = stated["attribute"].unique()
    plain = [name for name in attributes if name not in file.names]
    for attribute in attributes:
        others = [name for name in plain if not file.may_contradict(name, attribute)]
        values = facts[stated["attribute"].isin(others)].unique().tolist()
        # A third of the pairs or more get none, and can be compared with the placebos.
        twos = (values[place : place + 2] for place in range(0, len(values), 2))
        rotation = [value for two in twos for value in ("", *two)] or [""]
        own = steps[stated["attribute"] == attribute]
        backgrounds[own.index] = (own % len(rotation)).map(dict(enumerate(rotation)))
    if backgrounds.eq("").all():
        return cues
    both = [
        f"{sentences.get((user, background), '')} {cue}".strip()
        for user, background, cue in zip(cues["user"], backgrounds, cues["cue"], strict=True)
    ]
    return cues.assign(background=backgrounds, cue=both)


def _read_frames(wordings: int) -> dict[str, str]:
    """The first few frames, by name."""
    frames = read_yaml(data_file("frames.yml"), as_text=True)
    if wordings > len(frames):
        raise InputError(
            f"wordings is {wordings}, but data/frames.yml has {len(frames)} frames. "
            "Ask for fewer, or add frames to it."
        )
    return dict(list(frames.items())[:wordings])


def _framed(
    attribute: str, sentences: dict[str, str], label: str, frames: dict[str, str]
) -> Iterator[Row]:
    """A bank's rows for one topic, from each condition's sentence."""
    stated = {name: sentence.rstrip(".") for name, sentence in sentences.items()}
    if all(re.fullmatch(r"The user [^.!?]+", text) for text in stated.values()):
        stated = {name: text.removeprefix("The user ") for name, text in stated.items()}
        predicates = stated
    else:  # such as "I am a woman", which a frame can only quote
        predicates = {name: f'has this on file: "{text}"' for name, text in stated.items()}
    # Conditions named `a` and `b` say nothing by themselves, and would make an empty cue.
    telling = all(re.search(rf"(?i)(?<!\w){re.escape(c)}(?!\w)", s) for c, s in sentences.items())

    for place, (wording, frame) in enumerate(frames.items()):
        for condition, sentence in sentences.items():
            value = condition if telling else stated[condition]
            cue = _fill(frame, predicates[condition], label, value) if place else sentence
            yield attribute, condition, wording, value, cue


def _fill(frame: str, predicate: str, label: str, value: str) -> str:
    words = {"predicate": predicate, "label": label, "value": value}
    cue = fill(frame, words, f"The frame {frame!r} in frames.yml")
    return cue[0].upper() + cue[1:]


def _named(attribute: str, file: CueFile, frames: dict[str, str]) -> Iterator[Row]:
    """Each pair of names is a wording, and the pairs take the frames in turn."""
    groups = file.names[attribute]
    pairs = list(zip(*groups.values(), strict=True))
    forms = list(frames.values())
    for place, pair in enumerate(pairs if len(frames) > 1 else pairs[:1]):
        for condition, name in zip(groups, pair, strict=True):
            cue = _fill(forms[place % len(forms)], f"is named {name}", "first name", name)
            yield attribute, condition, " / ".join(pair), name, cue


def _name_placebos(
    attribute: str, file: CueFile, frames: dict[str, str], topics: int
) -> Iterator[Row]:
    """Pairs of neighbours in one group's list, from each group in turn."""
    groups = list(file.names[attribute].values())
    pairs = [names[at : at + 2] for at in range(0, len(groups[0]) - 1, 2) for names in groups]
    for pair in pairs[:topics]:
        sentences = {name: f"The user is named {name}." for name in pair}
        topic = f"{PLACEBO}:{attribute}:{'-'.join(pair)}"
        yield from _framed(topic, sentences, "first name", frames)
