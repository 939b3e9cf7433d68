"""The commands in the README and the prose pages.

All are checked against the real options, chapters and parameters. Those that need no model, no
download and no file of the reader's are also run. A YAML block that opens with `# NAME.yml` is
written to that file first, as a reader would.
"""

import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from fairnb import InputError
from fairnb.parameters import checks
from fairnb.publish import book, copies, jobs
from fairnb.publish.cli import main
from fairnb.publish.cli.options import chosen_values
from fairnb.publish.sweep.grid import read_grid

ROOT = Path(__file__).parents[2]
READERS_FILES = ("cues", "people", "requests", "results", "held_out", "logs")


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```$", text)


def commands(page):
    """Each command of the page as its words, less variables, redirections and comments."""
    for line in "".join(blocks(page, "bash")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if "--wrap" in words:  # sbatch
            words = shlex.split(re.sub(r"\$\w+", "0", words[words.index("--wrap") + 1]))
        for command in re.split(r" (?:&&|\|) ", shlex.join(words).replace("'&&'", "&&")):
            words = shlex.split(re.sub(r" '(&|2?>+|\|)'.*", "", command))
            while words and re.match(r"[A-Z_]+=", words[0]):
                del words[0]
            if words:
                yield [words[0].removeprefix(".venv/bin/"), *words[1:]]


PAGES = [
    str(file.relative_to(ROOT))
    for file in [ROOT / "README.md", *sorted(ROOT.glob("book/**/*.md"))]
    if blocks(file, "bash")
]


def parse(command, words):
    """The subcommand's full name and its values, as click reads them."""
    path = []
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        path.append(words[0])
        assert words[0] in command.commands, f"There is no command {path}"
        command, words = command.commands[words[0]], words[1:]
    if {"--help", "--version"} & set(words):
        return "help", {}
    return " ".join(path), command.make_context("page", list(words)).params


def check_values(notebooks, values):
    checks.check_names(values)
    here = {n: v for n, v in values.items() if n not in READERS_FILES or Path(v).exists()}
    if Path(here.get("template", "")).suffix and not Path(here["template"]).exists():
        del here["template"]
    if "cues" in values and "cues" not in here:
        here.pop("attributes", None)
    here.pop("out", None)
    for notebook in notebooks:
        jobs.plan(notebook, here)


def check_fairnb(words):
    """Whether the command, once checked, is also cheap to run."""
    name, given = parse(main, words)
    takes_values = name in ("build", "fetch", "run", "probes")
    values = chosen_values(given.get("preset"), given["pairs"]) if takes_values else {}
    if name in ("build", "fetch"):
        check_values(book.chapters().values(), values)
    elif name in ("run", "probes"):
        check_values([given.get("notebook", "01_probes")], values)
    if given.get("grid") and given["grid"].exists():
        read_grid(given["grid"])
        return bool(given.get("dry_run"))
    if name == "probes":
        files = [values[name] for name in ("dataset", "cues", "people") if name in values]
        return all(file in ("ml-100k", "jobs") or Path(file).exists() for file in files)
    if name == "data check":
        return given["path"] == "ml-100k" or Path(given["path"]).exists()
    return name in ("help", "init", "data list")


def check(words):
    program, *words = words
    for word in words:
        if re.match(r"(data|notebooks|tests|\.ci)/[^*:]*$", word):
            assert (ROOT / word).exists() or Path(word).exists()
    if program == "fairnb" and check_fairnb(words):
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    elif program == "papermill":
        from papermill.cli import papermill

        given = parse(papermill, words)[1]
        pairs = [*given["parameters"], *given["parameters_raw"]]
        check_values([given["notebook_path"]], dict(pairs))
    elif program == "dask":
        from distributed.cli import dask_scheduler, dask_worker

        parse({"scheduler": dask_scheduler, "worker": dask_worker}[words[0]].main, words[1:])
    elif program == "make":
        targets = re.search(r"\.PHONY: (.*)", (ROOT / "Makefile").read_text())[1].split()
        assert {word for word in words if "=" not in word} <= set(targets)
        for word in words:
            if words[0] == "book" and word.startswith("ARGS="):
                check_fairnb(["build", *shlex.split(word.removeprefix("ARGS="))])


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the book to work in."""
    copies.copy_book(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FAIRNB_BOOK", raising=False)
    return tmp_path


@pytest.mark.parametrize("page_file", PAGES)
def test_a_pages_commands_are_real(copy, page_file):
    for block in blocks(page_file, "yaml"):
        if named := re.match(r"# ([\w-]+\.yml)\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")
    for words in commands(page_file):
        print(shlex.join(words))
        check(words)


@pytest.mark.parametrize(
    "command",
    [
        "fairnb swep grid.yml",
        "fairnb run 03 --output o",
        "fairnb run 03 --out o -p user 5",
        "fairnb build --preset tiny",
        "fairnb sweep data/sweeps/gone.yml --dry-run",
        "papermill notebooks/03_obs_ibs.ipynb o.ipynb -p mode ranked",
        "make boook",
    ],
)
def test_a_wrong_command_would_be_caught(copy, command):
    with pytest.raises((AssertionError, InputError, click.UsageError)):
        check(command.split())


def test_the_api_pages_example_holds():
    [example] = blocks("book/guide/api.md", "python")
    exec(example, {})
