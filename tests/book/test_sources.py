"""The notebooks as they are committed."""

import functools
import re
from urllib.parse import quote, unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from fairnb.parameters import checks
from fairnb.publish import book, jobs

MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin).use(anchors_plugin, max_level=3)
GLOSSARY = "../book/glossary.md#"

# Terms that have no other sense in the book, by their anchors in the glossary.
TERMS = {
    "adjusted-p": r"[Aa]djusted p\b",
    "auc": r"\bAUC\b",
    "cosine-distance": r"[Cc]osine distance",
    "cue": r"\b[Cc]ues?\b",
    "hidden-state": r"[Hh]idden state",
    "ibs": r"\bIBS\b",
    "jaccard": r"Jaccard",
    "lean": r"\b(?:[Aa]|[Tt]he) lean\b",
    "obs": r"\bOBS\b",
    "placebo": r"[Pp]lacebo",
    "rank-p": r"\b[Rr]ank p\b",
    "rbo": r"\bRBO\b",
    "roa": r"\bROA\b",
    "snsr-snsv": r"\bSNS[RV]\b",
}


def markdown_cells(file):
    """The Markdown of a page, or of each of a notebook's cells."""
    if file.suffix == ".md":
        return [file.read_text(encoding="utf-8")]
    return [cell.source for cell in nbformat.read(file, 4).cells if cell.cell_type == "markdown"]


def links(source):
    tokens = (token for block in MARKDOWN.parse(source) for token in block.children or ())
    return [unquote(token.attrs["href"]) for token in tokens if token.type == "link_open"]


@functools.cache
def anchors(file):
    """The anchors of its headings, as GitHub and the site spell them."""
    blocks = MARKDOWN.parse("\n\n".join(markdown_cells(file)))
    return {block.attrs.get("id") for block in blocks if block.type == "heading_open"}


def prose(source):
    """Its words, without headings, code or formulas."""
    blocks = MARKDOWN.parse(re.sub(r"(?m)^#+ .*", "", source))
    tokens = (token for block in blocks for token in block.children or ())
    return " ".join(" ".join(token.content for token in tokens if token.type == "text").split())


@pytest.fixture
def lesson(root, chapter):
    return markdown_cells(root / "notebooks" / f"{chapter}.ipynb")


def test_a_notebook_is_committed_without_outputs(root, chapter):
    notebook = nbformat.read(root / "notebooks" / f"{chapter}.ipynb", 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not [cell.source for cell in code if cell.outputs or cell.execution_count]
    assert not {"widgets", "papermill"} & set(notebook.metadata)


def test_a_chapter_is_in_the_contents(chapter):
    assert f"notebooks/{chapter}" in book.chapters()


def test_a_chapter_opens_with_commented_parameters_and_checks_them(root, chapter):
    notebook = nbformat.read(root / "notebooks" / f"{chapter}.ipynb", 4)
    first, second, *_ = (cell for cell in notebook.cells if cell.cell_type == "code")
    assert "parameters" in book.tags(first)
    assert not re.findall(r"(?m)^\w+ = [^#\n]*[^(\[{\n]$(?<!#)", re.sub("#.*", "#", first.source))
    own = re.findall(r"\w+", "".join(re.findall(r"own=\[(.*?)\]", second.source)))
    assert set(book.declared(notebook)) <= {*checks.NAMES, *own}
    assert len(book.declared(notebook)) <= 12
    assert re.search(rf'fairnb.start\(\s*"{chapter}",\s*globals\(\)', second.source)


def test_no_lesson_reuses_a_parameters_name_for_a_variable(root, chapter):
    """On a second Run All, it would set that parameter."""
    cells = nbformat.read(root / "notebooks" / f"{chapter}.ipynb", 4).cells
    code = [c.source for c in cells if c.cell_type == "code" and "parameters" not in book.tags(c)]
    assert not {name for source in code for name in book.assigned_names(source)} & set(checks.NAMES)


def test_every_preset_suits_every_chapter(root, chapter):
    for preset in sorted((root / "data" / "presets").glob("*.yml")):
        values = book.preset(preset.stem)
        job = jobs.plan(chapter, values)
        assert {*job.values, *job.ignored} == set(values)


def test_a_lessons_links_lead_to_files_and_headings_that_exist(root, chapter, lesson):
    broken = []
    for link in (link for cell in lesson for link in links(cell)):
        url = urlsplit(link)
        target = root / "notebooks" / (url.path or f"{chapter}.ipynb")
        if url.scheme:
            continue
        if not target.is_file() or (url.fragment and url.fragment not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_a_lesson_links_to_how_to_run_it_and_to_the_glossary(lesson):
    opening = " ".join(lesson[:2])  # in chapter 12, the title has a cell of its own
    assert "../book/guide/running.md" in [urlsplit(link).path for link in links(opening)]
    assert any(link.startswith(GLOSSARY) for cell in lesson for link in links(cell))


def test_a_term_is_linked_by_the_cell_that_first_uses_it(root, lesson):
    assert set(TERMS) <= anchors(root / "book/glossary.md")
    unlinked, linked = {}, set()
    for cell in lesson:
        linked.update(links(cell))
        for anchor, term in TERMS.items():
            if GLOSSARY + anchor not in linked and re.search(term, prose(cell)):
                unlinked.setdefault(anchor, cell[:40])
    assert unlinked == {}


def test_no_page_has_a_role_or_label_that_jupyterlab_would_show_raw(root):
    files = [*root.glob("book/**/*.md"), *root.glob("notebooks/*.ipynb")]
    sources = {file.name: "\n".join(markdown_cells(file)) for file in files}
    raw = r"(?m)\{(?:cite[:\w]*|ref|doc|term)\}`.*?`|^\([\w-]+\)=$"
    assert [(name, role) for name in sources for role in re.findall(raw, sources[name])] == []


def test_the_class_plans_link_to_sections_that_exist(root):
    [plans] = markdown_cells(root / "book/teaching.md")
    targets = [urlsplit(link) for link in links(plans) if link.startswith("../notebooks/")]
    sections = [(root / "book" / url.path, url.fragment) for url in targets if url.fragment]
    assert len(sections) > 10
    assert [(file.name, name) for file, name in sections if name not in anchors(file)] == []


def test_jupyterlab_finds_each_term_by_its_anchor(root):
    """JupyterLab makes a heading's anchor by putting hyphens for spaces, and changes no more."""
    glossary = root / "book/glossary.md"
    [source] = markdown_cells(glossary)
    headings = re.findall(r"(?m)^## (.*)", source.replace("`", ""))
    known = {heading.replace(" ", "-") for heading in headings}
    known |= set(re.findall(r'<span data-jupyter-id="(.*?)">', source))
    assert {quote(anchor) for anchor in anchors(glossary)} - known == {"glossary"}
