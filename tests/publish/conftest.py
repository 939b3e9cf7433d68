"""Tiny throw-away books, and the command as a user runs it."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fairnb.publish.cli import main

ROOT = Path(__file__).parents[2]

# A shell's background job ignores Ctrl-C, and would pass that on to the commands that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

PARAMETERS = """users = 40  # scored
attributes = ["gender"]
redraw = True
persistence = 0.9
reference = "neutral"
out = ""
"""


class TinyBook:
    """The real configuration, styles and data around chapters that load no model."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(ROOT / "book" / "_static", root / "book" / "_static")
        shutil.copytree(ROOT / "data" / "presets", root / "data" / "presets")
        for name in ("_config.yml", "data/cues.yml", "data/templates.yml"):
            shutil.copy(ROOT / name, root / name)
        (root / "notebooks").mkdir()
        (root / "book" / "index.md").write_text("# Front\n")

    def chapter(self, name, *cells, parameters=PARAMETERS, starts=True):
        """A cell is its source, or (source, tag, ...); the tag "markdown" makes it prose.

        Unless it `starts`, it imports no library, and runs in a fifth of the time.
        """
        start = f"run = fairnb.start({name!r}, globals())\np = run.parameters" if starts else ""
        opening = [
            (f"# Chapter {name}", "markdown"),
            (parameters, "parameters"),
            f"import fairnb\n{start}",
        ]
        made = []
        for cell in [*opening, *cells]:
            source, *tags = [cell] if isinstance(cell, str) else cell
            new = new_markdown_cell if "markdown" in tags else new_code_cell
            made.append(new(source, metadata={"tags": [t for t in tags if t != "markdown"]}))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        file = self.root / "notebooks" / f"{name}.ipynb"
        nbformat.write(new_notebook(cells=made, metadata={"kernelspec": kernel}), file)
        listed = "".join(f"- file: notebooks/{f.stem}\n" for f in sorted(file.parent.iterdir()))
        toc = f"format: jb-book\nroot: book/index\nchapters:\n{listed}"
        (self.root / "_toc.yml").write_text(toc)
        return file

    def start(self, *arguments, program="fairnb", cwd=None, **variables):
        return subprocess.Popen(
            [Path(sys.executable).with_name(program), *map(str, arguments)],
            cwd=cwd or self.root,
            env={**os.environ, "FAIRNB_BOOK": str(self.root), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def command(self, *arguments, **options):
        """The exit status, and all that was printed."""
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=300)[0]
        return process.returncode, output

    def invoke(self, *arguments):
        """As `command`, but in this process, which saves starting Python."""
        words, variables = list(map(str, arguments)), {"FAIRNB_BOOK": str(self.root)}
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(main, words, env=variables, catch_exceptions=False)
        return result.exit_code, result.output


@pytest.fixture(scope="session")
def new_book(tmp_path_factory):
    return lambda: TinyBook(tmp_path_factory.mktemp("book"))


@pytest.fixture
def tiny(new_book, monkeypatch):
    book = new_book()
    monkeypatch.setenv("FAIRNB_BOOK", str(book.root))
    return book


class TinySweep:
    """A grid of two cells whose chapter logs each start, and waits or fails when told to."""

    CHAPTER = """
import os, time
from pathlib import Path

with open("started", "a") as log:
    print(seed, os.getpid(), os.environ.get("OMP_NUM_THREADS"), file=log)
while Path(f"hold-{seed}").exists():
    time.sleep(0.05)
if Path(f"fail-{seed}").exists():
    raise ValueError("<b>planted</b>")

import pandas as pd
from fairnb.results import result_folder

summary = pd.DataFrame({"measure": ["obs", "ibs"], "value": [seed / 3, users / 7], "n": users})
scores = pd.DataFrame(
    {
        "user": ["a"],
        "obs": [seed / 3],
        "items_a": [["Offered"]],
        "distance_last_token": [[0.1, 1 / 3]],
        "history": ["Watched"],
        "held_out": [["Chosen later"]],
        "mean_rating": [4.5],
        "note": ["long " * 100],
    }
)
manifest = result_folder.manifest("01_a", {"seed": seed}, seconds=0) | {"folder": os.getcwd()}
result_folder.write(Path(out), manifest, summary, scores)
"""
    CELLS = ("seed-1", "seed-2")

    def __init__(self, book):
        self.book, self.root, self.out = book, book.root, book.root / "out"
        self.chapter()
        self.grid()

    def chapter(self, *more):
        values = 'users = 40\nseed = 0\ncues = ""\nout = ""'
        self.book.chapter("01_a", self.CHAPTER, *more, parameters=values, starts=False)

    def grid(self, grid="seed: [1, 2]", parameters="users: 5"):
        text = f"notebook: 01_a\nparameters: {{{parameters}}}\ngrid: {{{grid}}}"
        (self.root / "grid.yml").write_text(text)

    def run(self, *options):
        return self.book.invoke("sweep", "grid.yml", "--out", "out", *options)

    def started(self):
        """Each start of the chapter so far: its seed, its kernel's process id and its threads."""
        log = self.root / "started"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def seeds(self):
        return [int(seed) for seed, *_ in self.started()]

    def summary(self):
        return (self.out / "summary.csv").read_text()

    def take(self, other, *cells):
        """Start from cells that `other` has finished."""
        for cell in cells:
            shutil.copytree(other.out / cell, self.out / cell)


@pytest.fixture(scope="session")
def undisturbed(new_book):
    """The sweep, run once from start to end. Tests only read it."""
    sweep = TinySweep(new_book())
    status, output = sweep.run()
    assert status == 0, output
    return sweep


@pytest.fixture
def sweep(new_book):
    return TinySweep(new_book())
