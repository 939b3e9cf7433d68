"""What a build of the real book, with the real model, leaves behind."""

import re
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from fairnb.results import result_folder
from fairnb.terms import SUMMARY_COLUMNS
from tests.book.building import GOLDEN, REPLAYED
from tests.released.test_summaries import assert_golden

pytestmark = [pytest.mark.book, pytest.mark.model]

PLAIN = "text/plain"


def code_cells(build, chapter):
    notebook = nbformat.read(build / "results" / chapter / "notebook.ipynb", 4)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_cell_ran_with_no_error_or_warning(build, chapter):
    cells = code_cells(build, chapter)
    assert {cell.metadata.papermill.status for cell in cells} == {"completed"}
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error"]
    shown = [output.data for output in outputs if "data" in output]
    bare = [
        data["text/plain"] for data in shown if not any(data.get(k) for k in data if k != PLAIN)
    ]
    assert not [text for text in bare if text.startswith("<")]  # the name of an object
    stderr = [output.text for output in outputs if output.get("name") == "stderr"]
    assert not [text for text in stderr if re.search("warn|deprecat", text, re.IGNORECASE)]


def test_a_chapter_says_where_its_numbers_come_from(build, chapter):
    assert 'class="fairnb-provenance"' in (build / "html/notebooks" / f"{chapter}.html").read_text()


def test_a_result_folder_is_whole(build, chapter):
    folder = build / "results" / chapter
    assert {file.name for file in folder.iterdir()} >= set(result_folder.FILES)
    manifest = result_folder.read_manifest(folder)
    assert (manifest["format"], manifest["notebook"]) == (1, chapter)
    if manifest["model"]:
        facts = ["revision", "dtype", "prompt_hash", *["device"] * ("live" in manifest["sources"])]
        assert not [fact for fact in facts if not manifest[fact]]
    summary = pd.read_csv(folder / "summary.csv")
    assert list(summary.columns[:10]) == SUMMARY_COLUMNS
    assert summary["measure"].notna().all()
    assert not {"prompt", "history"} & set(pd.read_parquet(folder / "scores.parquet").columns)


@pytest.mark.parametrize("golden", GOLDEN)
def test_a_chapter_that_is_built_at_its_golden_size_gives_its_golden_summary(build, golden):
    assert_golden(golden, build / "results" / golden)


@pytest.mark.parametrize("replayed", REPLAYED)
def test_a_chapter_that_replays_needs_no_model_even_for_its_solutions(build, replayed):
    manifest = result_folder.read_manifest(build / "results" / replayed)
    assert "replayed" in manifest["sources"] and manifest["replayed"] > 0
    assert manifest["device"] is None
    assert "is needed now" not in (build / "results" / replayed / "notebook.ipynb").read_text()


@pytest.mark.parametrize("lesson", ["00_first_audit", "12_your_own_audit"])
def test_a_downloaded_notebook_runs_alone_in_an_empty_folder(build, lesson, tmp_path, monkeypatch):
    page = build / "html/notebooks" / f"{lesson}.html"
    button = BeautifulSoup(page.read_text(), "html.parser").select_one(
        ".btn-download-source-button"
    )
    notebook = nbformat.read(page.parent / button["href"], 4)
    monkeypatch.delenv("FAIRNB_BOOK", raising=False)
    monkeypatch.setenv("FAIRNB_SOLUTIONS", "show")

    def sentences():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        said = [output.get("data", {}).get("text/markdown") for output in outputs]
        return list(filter(None, said))

    on_the_site = sentences()
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert sentences() == on_the_site != []


def test_nothing_names_a_folder_of_this_machine(root, build):
    folders = [str(folder) + "/" for folder in (root, build, Path.home(), sys.prefix)]
    pattern = re.compile(rf"(?<![\w./])({'|'.join(map(re.escape, folders))})")
    files = [f for f in build.rglob("*") if f.suffix in (".html", ".ipynb", ".json", ".csv")]
    files = [f for f in files if f.relative_to(build).parts[0] in ("html", "results")]
    assert files
    for file in files:
        text = file.read_text(encoding="utf-8")
        assert not (any(folder in text for folder in folders) and pattern.search(text)), file


class Anchors(HTMLParser):
    """A page's ids and links. A whole tree of it would take several times as long."""

    def __init__(self, file):
        super().__init__()
        self.ids, self.links = set(), set()
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.ids.update(value for key, value in attrs if key == "id")
        self.links.update(value or "" for key, value in attrs if key in ("href", "src"))


def test_no_link_inside_the_site_is_broken(build):
    site = build / "html"
    pages = {file: Anchors(file) for file in site.rglob("*.html") if "_static" not in file.parts}
    broken = []
    for file, page in pages.items():
        for link in page.links:
            url = urlsplit(link)
            if url.scheme:
                continue
            target = (file.parent / unquote(url.path)).resolve() if url.path else file
            anchored = url.fragment and target in pages
            if not target.is_file() or (anchored and url.fragment not in pages[target].ids):
                broken.append(f"{file.relative_to(site)}: {link}")
    assert "book/index.html" in pages[site / "search.html"].links
    assert not broken
