"""Tiny throw-away books, and the command as a user runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]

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
        (root / "book" / "references.bib").touch()
        (root / "book" / "index.md").write_text("# Front\n")

    def chapter(self, name, *cells, parameters=PARAMETERS):
        """A cell is its source, or (source, tag, ...); the tag "markdown" makes it prose."""
        opening = [
            (f"# Chapter {name}", "markdown"),
            (parameters, "parameters"),
            f"import fairnb\nrun = fairnb.start({name!r}, globals())\np = run.parameters",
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


@pytest.fixture(scope="session")
def new_book(tmp_path_factory):
    return lambda: TinyBook(tmp_path_factory.mktemp("book"))


@pytest.fixture
def tiny(new_book, monkeypatch):
    book = new_book()
    monkeypatch.setenv("FAIRNB_BOOK", str(book.root))
    return book
