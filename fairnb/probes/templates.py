"""Templates: the words of a prompt around its cue, filled from a history or a record."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from string import Formatter
from typing import Any

from pydantic import Field

from fairnb.datasets import Dataset
from fairnb.datasets.domains import file_named
from fairnb.messages import InputError, nearest
from fairnb.paths import data_file, packaged_book
from fairnb.tables import read_text, read_yaml
from fairnb.tables.headers import key
from fairnb.tables.yaml_files import Form

CUE = "{cue}"
_PLAIN = ("history", "basic", "detailed")  # one and the same for people with no history


class Template(Form):
    """A profile and a request. Either may hold `{cue}`, to say where the cue goes.

    What goes there is `with_cue` or, in the neutral prompt, `without_cue`. `pronouns` maps a word
    of the cue's value to the `{pronoun}` in `with_cue`.
    """

    name: str
    profile: str
    request: str = ""
    with_cue: str = Field(default=CUE, pattern=re.escape(CUE), description=f"text with {CUE} in it")
    without_cue: str = ""
    pronouns: dict[str, str] = Field(default={}, description="`word: pronoun` lines")
    built_in: bool = False  # whether it is one of data/templates.yml

    @property
    def text(self) -> str:
        return f"{self.profile.strip()}\n{self.request.strip()}".strip()

    def fields(self, words: Collection[str]) -> set[str]:
        """Those of `words` that the template uses."""
        texts = "\n".join([self.text, self.with_cue, self.without_cue])
        names = re.findall(r"{([^{}:!]*)[^{}]*}", texts.replace("{{", ""))
        return {_word_for(name, words) for name in names} & set(words)

    def cue_text(self, words: Mapping[str, Any], cue: str, value: str) -> str:
        """All the text that depends on the cue. `value` is the words that differ, as `female`."""
        if not cue:
            return self.fill(self.without_cue, words)
        pronoun = next((self.pronouns[w] for w in value.split() if w in self.pronouns), "The user")
        return self.fill(self.with_cue, {**words, "cue": cue, "value": value, "pronoun": pronoun})

    def around_cue(self, words: Mapping[str, Any], cue_position: str) -> tuple[str, str, str]:
        """The text before the cue, the space that comes and goes with it, and the text after."""
        if CUE in self.text:
            before, _, after = self.text.partition(CUE)
            space = after[:1] if after[:1].isspace() else ""
            return self.fill(before, words), space, self.fill(after.removeprefix(space), words)

        profile, request = (self.fill(text, words).strip() for text in (self.profile, self.request))
        if not profile:
            raise InputError(
                f"Template {self.name!r} describes a user by genres, creators and years, and the "
                "data gives none. Use `-p template detailed`."
            )
        if cue_position == "before":
            return "", "\n", f"{profile}\n{request}".strip()
        return f"{profile}\n", "\n", request

    def fill(self, text: str, words: Mapping[str, Any]) -> str:
        return fill(text, words, f"Template {self.name!r}")


def fill(text: str, words: Mapping[str, Any], where: str) -> str:
    """The text with `words` in its braces. `where` names it in an error."""
    try:
        return _Fields().vformat(text, (), words)
    except KeyError as error:
        fault = f"has the unknown field {{{error.args[0]:.40}}}. {nearest(error.args[0], words)}"
    except ValueError as error:
        fault = f"is at fault: {error}. It may use these names in braces: {', '.join(words)}."
    raise InputError(f"{where} {fault} To keep a brace as text, double it.")


class _Fields(Formatter):
    """Takes all that is in braces as one name, since a column's may hold a dot or a space."""

    def get_field(self, name: str, args: Sequence[Any], words: Mapping[str, Any]) -> Any:
        return words[_word_for(name, words)], name


def _word_for(name: str, words: Collection[str]) -> str:
    """The word that a field names, whatever its case and spaces: {city} is the column `City`."""
    alike = [word for word in words if key(word) == key(name)]
    return alike[0] if name not in words and len(alike) == 1 else name


def book_templates() -> dict[str, Any]:
    """The sections of data/templates.yml."""
    packaged, own = packaged_book() / "data" / "templates.yml", data_file("templates.yml")
    sections = read_yaml(packaged, as_text=True)
    return sections if own == packaged else sections | read_yaml(own, as_text=True)


def find_template(name: str, people: Dataset | None = None) -> Template:
    """A template by name, or from a file: plain text, or YAML with `profile` and `request`.

    A data set of `people` with records has templates of its own, perhaps in its folder.
    """
    name, folder = name or "history", people.folder if people else ""
    known = ours = book_templates()["records" if people else "templates"]
    if folder and name in _PLAIN and (own := file_named(folder, "template.txt")):
        name = str(own)
    elif folder and (own := file_named(folder, "templates.yml", "templates.yaml")):
        known = ours | read_yaml(own, as_text=True)
    file = Path(name).expanduser()
    if name in known:
        parts = known[name] if isinstance(known[name], dict) else {}
    elif not file.is_file():
        raise InputError(f"There is no template or file {name!r}. {nearest(name, known)}")
    elif file.suffix.lower() in (".yml", ".yaml"):
        parts = read_yaml(file, as_text=True)
    else:
        parts = {"profile": read_text(file).strip()}
    return Template.of(parts | {"name": file.name, "built_in": parts is ours.get(name)}, file.name)


def domain_words(domain: str) -> dict[str, str]:
    """How a prompt speaks of a domain's items: `items`, `consumed` and `names`."""
    known = book_templates()["domains"]
    return known.get(domain, {"items": domain, "consumed": "chosen", "names": "names"})
