"""The book's sources: its chapters and presets, and the values that a notebook gives."""

import ast
import os
import symtable
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from fairnb.messages import InputError, nearest
from fairnb.paths import book_root, data_file
from fairnb.tables import read_yaml


def chapters() -> dict[str, Path]:
    """The notebooks in the table of contents, in order, by their Sphinx document name."""
    from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml

    root = book_root()
    try:
        contents = parse_toc_yaml(root / "_toc.yml")
    except (OSError, yaml.YAMLError, MalformedError) as error:
        raise InputError(f"Cannot read {root / '_toc.yml'}: {error}") from None
    files = [root / f"{name.removesuffix('.ipynb')}.ipynb" for name in contents]
    files += [file for glob in sorted(contents.globs()) for file in root.glob(f"{glob}.ipynb")]
    return {f.relative_to(root).with_suffix("").as_posix(): f for f in files if f.is_file()}


def notebooks() -> dict[str, Path]:
    """Everything in `notebooks/`, by name."""
    return {file.stem: file for file in sorted((book_root() / "notebooks").glob("*.ipynb"))}


def find_notebook(name: str | Path) -> Path:
    """A notebook from its path, its chapter's name or that name's number."""
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    known, stem = notebooks(), str(name).removesuffix(".ipynb")
    found = [file for key, file in known.items() if stem in (key, key.partition("_")[0])]
    if len(found) != 1:
        raise InputError(f"There is no chapter or notebook {str(name)!r}. {nearest(stem, known)}")
    return found[0]


def read_notebook(file: Path) -> NotebookNode:
    """A notebook in format 4."""
    try:
        return nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{file} is not a Jupyter notebook. Name an .ipynb file.") from None


def tags(cell: NotebookNode) -> list[str]:
    """A cell's tags."""
    return cell.metadata.get("tags", [])


def without(notebook: NotebookNode, *left_out: str) -> NotebookNode:
    """The notebook less the cells that have any of these tags."""
    cells = [cell for cell in notebook.cells if not set(left_out) & set(tags(cell))]
    return NotebookNode({**notebook, "cells": cells})


def preset(name: str) -> dict[str, Any]:
    """The values of a preset in `data/presets`, or of any papermill parameter file."""
    known = {file.stem: file for file in sorted(data_file("presets").glob("*.yml"))}
    if name not in known and not Path(name).is_file():
        raise InputError(f"There is no preset {name!r}. {nearest(name, known)}")
    return read_yaml(known.get(name, Path(name)))


def visible_files(root: Path) -> list[Path]:
    """The files in a folder, relative to it, less hidden ones and Python's caches."""
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        inside = Path(folder).relative_to(root)
        found += [inside / name for name in files if not name.startswith(".")]
    return sorted(file for file in found if (root / file).is_file())


def declared(notebook: NotebookNode) -> dict[str, Any]:
    """The `parameters` cell's names and values; a value that is computed is given as `...`."""
    source = next((cell.source for cell in notebook.cells if "parameters" in tags(cell)), "")
    values: dict[str, Any] = {}
    for statement in _parse(source).body:
        values |= dict.fromkeys(assigned_names(ast.unparse(statement)), ...)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for target in targets:
                values |= _unpack(target, statement.value)
    return values


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The `defaults` that a notebook passes to `start`; a computed one is given as `...`."""
    code = (c.source for c in notebook.cells if c.cell_type == "code" and "start" in c.source)
    for node in (node for source in code for node in ast.walk(_parse(source))):
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "start":
            given = {each.arg: each.value for each in node.keywords}.get("defaults")
            if isinstance(given, ast.Dict):
                pairs = zip(given.keys, given.values, strict=True)
                return {_literal(name): _literal(value) for name, value in pairs if name}
    return {}


def assigned_names(source: str) -> list[str]:
    """The variables that some Python assigns, in any way, outside its functions."""
    symbols = symtable.symtable(source, "cell", "exec").get_symbols()
    return [s.get_name() for s in symbols if s.is_assigned() and not s.is_namespace()]


def _unpack(target: ast.expr, value: ast.expr) -> dict[str, Any]:
    if isinstance(target, ast.Name):
        return {target.id: _literal(value)}
    targets, parts = getattr(target, "elts", []), getattr(value, "elts", [])
    found = map(_unpack, targets, parts) if len(targets) == len(parts) else []
    return {name: literal for each in found for name, literal in each.items()}


def _literal(value: ast.expr) -> Any:
    with suppress(ValueError, TypeError):
        return ast.literal_eval(value)
    return ...


def _parse(source: str) -> ast.Module:
    """A cell's syntax tree, which is empty unless the cell is plain Python."""
    with suppress(SyntaxError, ValueError):
        symtable.symtable(source, "cell", "exec")  # it refuses a little more than `parse` does
        return ast.parse(source)
    return ast.parse("")
