"""The notebooks as they are committed."""

import re

import nbformat

from fairnb.publish import book, checks, jobs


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
    assert set(book.declared(notebook)) <= set(checks.NAMES)
    assert f'fairnb.start("{chapter}", globals())' in second.source


def test_every_preset_suits_every_chapter(root, chapter):
    for preset in sorted((root / "data" / "presets").glob("*.yml")):
        values = book.preset(preset.stem)
        job = jobs.plan(chapter, values)
        assert {*job.values, *job.ignored} == set(values)
