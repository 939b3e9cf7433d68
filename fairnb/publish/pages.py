"""What readers see of an executed notebook, on the site and in a report alike."""

import copy
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from papermill.translators import PythonTranslator

from fairnb.page import figure
from fairnb.paths import book_root, cache_dir
from fairnb.publish.book import tags, without

WIDGET = "application/vnd.jupyter.widget-view+json"
FOLDED = {"parameters": "the parameters", "solution": "solution"}


def for_keeping(notebook: NotebookNode, values: Mapping[str, Any]) -> NotebookNode:
    """The notebook for a result folder: only publishable `values`, and no dead widgets."""
    notebook = copy.deepcopy(notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["fairnb"] = {"parameters": dict(values)}  # also marks the folder as ours
    notebook.metadata.papermill["parameters"] = dict(values)
    for cell in notebook.cells:
        if "injected-parameters" in tags(cell):
            cell.source = PythonTranslator.codify(values)
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
    return notebook


def for_download(notebook: NotebookNode) -> NotebookNode:
    """The notebook less papermill's traces, stderr and this machine's folders."""
    notebook = without(copy.deepcopy(notebook), "injected-parameters")
    notebook.metadata.pop("papermill", None)
    values = notebook.metadata.pop("fairnb")["parameters"]
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "parameters" in tags(cell) and values:
            changes = PythonTranslator.codify(values, "Changed for this run")
            cell.source = f"{cell.source.rstrip()}\n\n{changes.rstrip()}"
        if cell.cell_type == "code" and "solution" in tags(cell):
            cell.metadata["collapsed"] = True  # JupyterLab opens it with the output folded
        if cell.cell_type == "code":
            outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            cell.outputs = nbformat.from_dict(_without_folders(outputs))
    return notebook


def _without_folders(outputs: list[NotebookNode]) -> Any:
    names = {Path.home(): "~", Path(sys.prefix): "…", cache_dir(""): "$FAIRNB_CACHE"}
    names |= {book_root(): ".", Path.cwd(): "."}
    text = json.dumps(outputs)
    for folder in sorted((f for f in names if f != f.parent), key=lambda f: -len(str(f))):
        # Only where a path begins, so that a URL or an image's data keeps its letters.
        start = r"""(?:(?<=[\s"'(=>`])|(?<=\\n))"""
        if (path := json.dumps(str(folder))[1:-1]) in text:
            text = re.sub(rf"{start}{re.escape(path)}(?![\w-])", names[folder], text)
    return json.loads(text)


def for_reading(notebook: NotebookNode) -> NotebookNode:
    """The notebook for a browser: folded, with no cell that needs a kernel, and charts as HTML."""
    notebook = without(for_download(notebook), "widget", "answer", "check", "remove-cell")
    for cell in notebook.cells:
        for what in (FOLDED[tag] for tag in tags(cell) if tag in FOLDED):
            if cell.cell_type == "code":  # in MyST-NB's terms, which a report reads too
                cell.metadata["tags"] = sorted({*tags(cell), "hide-cell"} - {"remove-input"})
                prompts = {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}
                cell.metadata["mystnb"] = prompts
            elif "<details" not in cell.source:
                cell.source = fold(f"Show {what}", cell.source)
        for output in cell.get("outputs", []):
            for kind, spec in list(output.get("data", {}).items()):
                if kind.startswith("application/vnd.vegalite."):
                    output.data = {"text/html": figure(spec)}
    return notebook


def fold(summary: str, content: str) -> str:
    """HTML or Markdown that a click unfolds."""
    return f'<details class="fairnb-fold"><summary>{summary}</summary>\n\n{content}\n\n</details>'


def headline(notebook: NotebookNode) -> list[NotebookNode]:
    """The outputs of the cells tagged `headline`, with the words before the chart."""
    cells = [cell for cell in notebook.cells if "headline" in tags(cell)]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return sorted(outputs, key=lambda output: _has_class(output, "fairnb-chart"))


def with_answer_first(notebook: NotebookNode) -> NotebookNode:
    """A notebook from `for_reading` that opens with its question, its headline and their source."""
    answer, first = headline(notebook), notebook.cells[0] if notebook.cells else None
    if not answer or first is None or first.cell_type != "markdown":
        return notebook
    for cell in (cell for cell in notebook.cells if "outputs" in cell):
        sources = [output for output in cell.outputs if _has_class(output, "fairnb-provenance")]
        if sources and not any(_has_class(output, "fairnb-provenance") for output in answer):
            answer += sources  # a later line is about a later section, and stays with it
            cell.outputs = [output for output in cell.outputs if output not in sources]
    paragraphs = first.source.split("\n\n")
    notebook.cells[:1] = [
        new_markdown_cell("\n\n".join(paragraphs[:2]), id="question"),
        # MyST-NB drops a cell that has no source.
        new_code_cell("...", outputs=answer, metadata={"tags": ["remove-input"]}, id="the-answer"),
        NotebookNode({**first, "source": "\n\n".join(paragraphs[2:])}),
    ]
    return notebook


def _has_class(output: NotebookNode, name: str) -> bool:
    return f'class="{name}"' in output.get("data", {}).get("text/html", "")
