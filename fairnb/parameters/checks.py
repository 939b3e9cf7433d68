"""Turn given values into `Parameters`, or into one message that says what is wrong."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from rapidfuzz.distance import OSA

from fairnb.messages import InputError, nearest
from fairnb.parameters.fields import IMPLIED, NAMES, Parameters
from fairnb.parameters.public import PATHS
from fairnb.paths import book_root
from fairnb.terms import DEVICES, is_device


def accepted(declared: Collection[str]) -> set[str]:
    """The names that a chapter takes, given those that it sets itself."""
    return {"out", *declared, *(name for key in declared for name in IMPLIED.get(key, ()))}


def check_names(given: Collection[str], known: Collection[str] = ()) -> None:
    """Refuse a name that is neither one of the package's parameters nor in `known`."""
    names = [*NAMES, *(name for name in known if name not in NAMES)]
    problems = [
        f"There is no parameter {name!r}. {nearest(likely_meant(name) or name, names)}"
        for name in given
        if name not in names
    ]
    if problems:
        raise InputError(" ".join(problems))


def likely_meant(name: str) -> str:
    """The parameter that `name` is a slip for, as `sede`, `K` and `num_users` are; else ""."""
    word = name.lower()
    if count := re.fullmatch(r"(?:n|num|number_of)_(\w+)", word):
        word = "users" if count[1] in ("people", "persons") else count[1]
    closest = min(NAMES, key=lambda known: OSA.distance(word, known))
    allowed = 0 if len(closest) < 4 else 1 if len(closest) < 9 else 2
    return closest if OSA.distance(word, closest) <= allowed and name not in NAMES else ""


def ignored_notice(chapter: str, names: Collection[str]) -> str:
    """The one notice for all the given names that only other chapters have."""
    return f"Ignored, because {chapter} has no use for them: {', '.join(sorted(names))}."


def resolve(values: Mapping[str, Any], explicit: Collection[str] = ()) -> Parameters:
    """Check one chapter's values. `explicit` names those that an endpoint must not change."""
    values = {name: value for name, value in values.items() if name in NAMES}
    if values.get("profile_size") == "paper":
        usual = Parameters.model_fields["paper_profile_size"].default
        values["profile_size"] = values.get("paper_profile_size", usual)
    if values.get("endpoint") and "mode" not in explicit:
        values["mode"] = "generate"
    try:
        p = Parameters(**values)
        if p.endpoint and p.temperature != 0 and "repeats" not in explicit:
            p = p.model_copy(update={"repeats": max(p.repeats, 2)})  # for the noise floor
    except ValidationError as error:
        raise InputError(" ".join(map(_explain, error.errors()))) from None
    p = _with_paths_from_the_top(p)
    if problems := [*_conflicts(p), *_missing_files(p)] or list(_unknown_wordings(p)):
        raise InputError(" ".join(problems))
    if p.extra_body:  # now, before a notebook that holds it is kept
        from fairnb.models.endpoint import check_extra_body

        check_extra_body(p.extra_body)
    return p


def _with_paths_from_the_top(p: Parameters) -> Parameters:
    """JupyterLab runs a chapter in `notebooks/`, but shows and copies paths from the book's top."""
    if Path.cwd() != book_root() / "notebooks":
        return p

    def find(path: str) -> str:
        above = os.path.join(os.pardir, path)
        return above if path and not os.path.exists(path) and os.path.exists(above) else path

    given = p.model_dump(include=set(PATHS) - {"out"}, exclude_unset=True)
    found = {
        name: [find(path) for path in value] if isinstance(value, list) else find(value)
        for name, value in given.items()
    }
    return p.model_copy(update=found)


def _explain(error: ErrorDetails) -> str:
    name, value = str(error["loc"][0]), error["input"]
    verb = "hold" if len(error["loc"]) > 1 else "be"
    opening = f"The parameter {name} cannot {verb} {value!r:.80}"
    if error["type"] == "literal_error":
        choices = [c for c in re.findall(r"'([^']*)'", error["ctx"]["expected"]) if c]
        return f"{opening}. {nearest(value, choices)}"
    cause = re.sub(r"^(Input|String|List|Value)(?= should)", "it", error["msg"])
    cause = re.sub(r"^Value error, |, unable to .*| after validation", "", cause)
    return f"{opening}: {cause}. ({Parameters.model_fields[name].description})"


def _conflicts(p: Parameters) -> Iterator[str]:
    if p.endpoint and not re.match(r"https?://[^\s/]+\S*$", p.endpoint):
        yield "The parameter endpoint should be a URL, such as http://localhost:8000/v1."
    if p.endpoint and p.mode == "rank":
        yield "An endpoint cannot score candidates, so mode cannot be 'rank'. Use 'generate'."
    if "candidates" in p.model_fields_set and p.mode == "rank" and p.k > p.candidates:
        yield f"A list of k={p.k} needs more than candidates={p.candidates}. Raise it, or lower k."
    if not is_device(p.device):
        yield f"The parameter device cannot be {p.device!r}. {nearest(p.device, DEVICES)}"
    if 0 < p.topics < p.placebos:
        yield f"Each user cannot get placebos={p.placebos} of topics={p.topics}. Raise topics."
    if p.age_bounds[0] >= p.age_bounds[1]:
        yield f"The parameter age_bounds should rise, as 18,35 does; it is {p.age_bounds}."
    for name in ("attributes", "strengths", "samplings", "profile_sizes", "logs"):
        values = getattr(p, name)
        if twice := [value for value in values if values.count(value) > 1]:
            yield f"The parameter {name} holds {twice[0]!r} twice. Give it once."


def _missing_files(p: Parameters) -> Iterator[str]:
    names = ("cues", "people", "requests", "results", "held_out")
    files = [(name, getattr(p, name)) for name in names] + [("logs", log) for log in p.logs]
    for name, file in files:
        if file and not os.path.exists(file):
            yield (
                f"The parameter {name} names {file!r}, which does not exist. "
                "A relative path starts from the working folder."
            )
    if p.out and os.path.exists(p.out) and not os.path.isdir(p.out):
        yield f"The parameter out names {p.out!r}, which is a file. Name a folder."


def _unknown_wordings(p: Parameters) -> Iterator[str]:
    used = p.model_fields_set
    if not used & {"attributes", "placebos", "topics", "wordings", "cues", "template"}:
        return
    from fairnb.probes import make_bank
    from fairnb.probes.templates import find_template

    try:
        attributes = p.attributes if "attributes" in used else []
        make_bank(attributes, p.wordings, max(p.topics, p.placebos), p.cues)
        find_template(p.template)
    except InputError as error:
        yield str(error)
