"""The one reader of YAML files: wordings, presets and grids."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from fairnb.messages import InputError, nearest
from fairnb.tables.cells import whole_characters
from fairnb.tables.files import read_text

Line = Annotated[str, Field(pattern=r"\S"), AfterValidator(lambda text: " ".join(text.split()))]
Lines = Annotated[list[Line], Field(min_length=1)]


class _Loader(yaml.SafeLoader):
    """Refuses a name that would replace another."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for name, _ in node.value:
            if str(name.value) in seen and name.value != "<<":
                raise yaml.MarkedYAMLError(
                    problem=f"{name.value!r} is given twice", problem_mark=name.start_mark
                )
            seen.add(str(name.value))
        return node

    def construct_scalar(self, node: Any) -> Any:
        return whole_characters(str(super().construct_scalar(node)))


class _TextLoader(_Loader):
    """Keeps `no`, `007` and `1.10` as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


_load = lru_cache(maxsize=16)(yaml.load)  # a study reads the same files of wordings many times


def read_yaml(path: str | Path, as_text: bool = False) -> dict[str, Any]:
    """A file's `name: value` lines. With `as_text`, no value becomes a number, date or boolean."""
    text, file = read_text(path), Path(path).name
    try:
        content = deepcopy(_load(text, _TextLoader if as_text else _Loader))
    except (yaml.YAMLError, ValueError) as error:  # a date such as 2024-02-30 is a ValueError
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(
            f"{file} is not valid YAML{where}: {problem}. "
            "Fix it there; text that holds a colon needs quotes."
        ) from None
    if content is None and not as_text:
        return {}  # a file of settings may leave them all as they are
    if not isinstance(content, dict):
        raise InputError(f"{file} holds no `name: value` lines. Is it the right file?")
    return {str(name): value for name, value in content.items()}


class Form(BaseModel, extra="forbid", defer_build=True):
    """What a file of wordings may hold. A field's description says what it takes, for an error."""

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.of(read_yaml(path, as_text=True), path.name)

    @classmethod
    def of(cls, content: dict[str, Any], file: str) -> Self:
        try:
            return cls.model_validate({name: part for name, part in content.items() if part != ""})
        except ValidationError as error:
            place = error.errors()[0]["loc"]
        section, known = str(place[0]), cls.model_fields
        if section not in known:
            raise InputError(
                f"{file} has an unknown section {section!r}. {nearest(section, known)}"
            )
        where = ", ".join(f"entry {at + 1}" if isinstance(at, int) else at for at in place)
        form = known[section].description or "text"
        raise InputError(f"{file}: {where} is empty or at fault. `{section}` takes {form}.")
