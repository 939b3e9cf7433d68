"""Imports run one way, and nothing heavy is loaded before it is needed."""

import ast
import inspect
import json
import pkgutil
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import fairnb

PACKAGE = Path(fairnb.__file__).parent
# Each part may import from those before it.
ORDER = ["messages", "terms", "paths", "staging", "page", "tables", "datasets", "probes", "replies"]
ORDER += [
    "models",
    "parameters",
    "metrics",
    "results",
    "charts",
    "auditing",
    "publish",
    "chapters",
    "__main__",
]


def files_of(part):
    return [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]


def imports(part):
    """Each (file, dotted name) that a part imports, inside functions too."""
    for file in files_of(part):
        package = ".".join(file.relative_to(PACKAGE.parent).parts[:-1])
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((file.name, f"{module}.{alias.name}") for alias in node.names)


def loaded_by(*arguments):
    # -E, since the tests' own sitecustomize.py imports fairnb too.
    command = [sys.executable, "-E", "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "fairnb" in names
    return names


def test_every_part_has_a_place_in_the_order():
    parts = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} == {"__init__", *ORDER}


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_those_before_it(part):
    allowed = {*ORDER[: ORDER.index(part) + 1], "__version__"}
    ours = [(file, name) for file, name in imports(part) if name.startswith("fairnb.")]
    assert not [(file, name) for file, name in ours if name.split(".")[1] not in allowed]


def test_only_the_models_import_torch():
    def uses_torch(part):
        return any(name.split(".")[0] in ("torch", "transformers") for _, name in imports(part))

    assert list(filter(uses_torch, ORDER)) == ["models"]


@pytest.mark.parametrize("arguments", [("-c", "import fairnb"), ("-m", "fairnb", "--help")])
def test_importing_the_package_or_asking_for_help_loads_nothing_heavy(arguments):
    heavy = {"torch", "transformers", "pandas", "numpy", "sphinx", "papermill", "pydantic", "dask"}
    assert not heavy & loaded_by(*arguments)


@pytest.mark.parametrize("part", ORDER[: ORDER.index("chapters")])
def test_no_room_before_the_chapters_knows_one_by_name_or_number(part):
    names = [file.stem for file in (PACKAGE.parent / "notebooks").glob("[0-9]*.ipynb")]
    pattern = "|".join([*names, r"[Cc]hapters? \d\d"])
    # The command's help and a grid's error name one as an example.
    files = set(files_of(part)) - {
        *PACKAGE.glob("publish/cli/*.py"),
        *PACKAGE.rglob("grid.py"),
        PACKAGE / "auditing/report/folder.py",  # format 1 files an audit under that chapter's name
    }
    found = {file.name: re.findall(pattern, file.read_text(encoding="utf-8")) for file in files}
    assert not {name: mentions for name, mentions in found.items() if mentions}


def documented():
    page = (PACKAGE.parent / "book" / "guide" / "api.md").read_text(encoding="utf-8")
    return re.findall(r"auto(?:function|class|data):: ([\w.]+)", page)


def notebook_code():
    for file in sorted((PACKAGE.parent / "notebooks").glob("*.ipynb")):
        cells = json.loads(file.read_text(encoding="utf-8"))["cells"]
        yield "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def names_used(code):
    """The package's functions, classes and constants that this code imports or reaches by dots."""
    nodes, imported = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            path = ".".join(filter(None, [getattr(node, "module", ""), alias.name]))
            imported[alias.asname or alias.name] = path
    paths = set(imported.values())
    for node in (node for node in nodes if isinstance(node, ast.Attribute)):
        first, _, rest = ast.unparse(node).partition(".")
        if first in imported and re.fullmatch(r"[\w.]+", rest):
            paths.add(f"{imported[first]}.{rest}")

    def is_module(path):
        return inspect.ismodule(pkgutil.resolve_name(path))

    ours = (path.split(".") for path in paths if path.startswith("fairnb."))
    starts = ([".".join(parts[: n + 1]) for n in range(len(parts))] for parts in ours)
    return {next((path for path in own if not is_module(path)), "") for own in starts} - {""}


def test_the_count_finds_imported_and_dotted_names_but_no_modules():
    code = "import fairnb as f\nfrom fairnb import metrics\nfrom fairnb.probes import Plan\n"
    code += "f.probes.prepare(Plan.of(metrics.rbo(1, 2).real))"
    assert names_used(code) == {"fairnb.probes.prepare", "fairnb.probes.Plan", "fairnb.metrics.rbo"}


def test_the_notebooks_stand_on_few_names_and_all_are_on_the_api_page():
    used = set().union(*map(names_used, notebook_code()))
    assert sorted(used - set(documented())) == []
    assert len(used) <= 120


def test_every_name_on_the_api_page_has_a_docstring():
    assert not [name for name in documented() if not pkgutil.resolve_name(name).__doc__]
