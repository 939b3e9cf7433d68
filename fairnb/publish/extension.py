"""The Sphinx extension: executed notebooks, directives that quote them, and an offline site."""

import json
import os
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

from fairnb import __version__, charts
from fairnb.messages import InputError, nearest
from fairnb.page import mathjax, vega, within_reach
from fairnb.parameters import checks
from fairnb.parameters.fields import Parameters
from fairnb.publish import book, pages, report, site
from fairnb.publish.errors import RunError

LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
TYPES = {"string": "text", "boolean": "true or false", "object": "pairs", "null": "none"}


def executed(config: Config, docname: str) -> nbformat.NotebookNode:
    """A chapter as this build executed it."""
    return book.read_notebook(Path(config.fairnb_results, Path(docname).name, "notebook.ipynb"))


class Headline(SphinxDirective):
    """`{fairnb-headline} CHAPTER` shows the outputs of that chapter's cells tagged `headline`."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name, known = self.arguments[0], {file.stem: file for file in book.chapters().values()}
        if name not in known:
            raise self.error(f"There is no chapter {name!r}. {nearest(name, known)}")
        outputs = pages.headline(pages.for_reading(executed(self.config, name)))
        if not outputs:
            raise self.error(f"{name} has no output from a cell tagged headline.")
        shown = "".join(report.output_html(output, known[name].parent) for output in outputs)
        return [nodes.raw(text=f'<div class="fairnb-headline">{shown}</div>', format="html")]


class ParameterTable(SphinxDirective):
    """`{fairnb-parameters}` lists every parameter, with the chapters that take it."""

    def run(self) -> list[nodes.Node]:
        read = {file.stem: book.read_notebook(file) for file in book.chapters().values()}
        cells = {name: book.defaults(read[name]) | book.declared(read[name]) for name in read}
        rows = []
        for name, schema in Parameters.model_json_schema()["properties"].items():
            numbers = [n.partition("_")[0] for n in cells if name in checks.accepted(cells[n])]
            values = [c[name] for c in cells.values() if c.get(name, ...) is not ...]
            usual = " or ".join(dict.fromkeys(map(json.dumps, values or [schema["default"]])))
            meaning = f"{schema['description']} ({_kind(schema)}; default {usual})"
            rows.append((name, meaning, "all" if len(numbers) == len(cells) else numbers))
        table = charts.table(pd.DataFrame(rows, columns=["Name", "Meaning", "Chapters"])).data
        return [nodes.raw(text=f'<div class="fairnb-parameters">{table}</div>', format="html")]


def _kind(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return " | ".join(choice for choice in schema["enum"] if choice)
    if schema["type"] == "array":
        return f"list of: {_kind(schema['items'])}"
    limits = [f"{sign} {schema[key]}" for key, sign in LIMITS.items() if key in schema]
    return ", ".join([TYPES.get(schema["type"], schema["type"]), *limits])


def _execute(app: Sphinx) -> None:
    """Under plain `jupyter-book build`, do what `fairnb build` has done before it calls Sphinx."""
    if app.config.fairnb_results:
        return
    os.environ["FAIRNB_BOOK"] = str(app.srcdir)
    results = Path(app.outdir).parent / "results"
    app.config.fairnb_results = str(results)
    try:
        site.execute_chapters(results, book.preset(app.config.fairnb_preset))
    except (InputError, RunError) as error:
        raise SphinxError(str(error)) from None


def _substitute(app: Sphinx, docname: str, source: list[str]) -> None:
    if Path(app.env.doc2path(docname)).suffix == ".ipynb":
        notebook = pages.with_answer_first(pages.for_reading(executed(app.config, docname)))
        source[0] = nbformat.writes(notebook)


def _mend_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if 'class="fairnb-chart"' in context.get("body", ""):
        app.add_js_file("vega.js", loading_method="defer")
        app.add_js_file("charts.js", loading_method="defer")
        # The theme's script would search every mark of every drawing for icons to replace.
        app.add_js_file(None, body="FontAwesomeConfig = {observeMutations: false};")
    if page == "search":
        app.add_js_file("search.js", loading_method="defer")
    context["body"] = within_reach(context.get("body", ""))
    # Jupyter Book always loads sphinx-thebe, whose script throws an error on every page.
    for files in (context.get("script_files", []), context.get("css_files", [])):
        files[:] = [f for f in files if "thebe" not in f"{f.filename} {f.attributes}"]


def _finish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    out = Path(app.outdir)
    (out / "_static" / "vega.js").write_text(vega(), encoding="utf-8")
    (out / "_static" / "mathjax.js").write_text(mathjax(), encoding="utf-8")
    (out / ".nojekyll").touch()  # or GitHub Pages may hide the folders that start with _
    # The download button would otherwise serve the committed notebooks, which have no outputs.
    for docname in app.env.found_docs:
        if (download := out / "_sources" / f"{docname}.ipynb").exists():
            download.unlink()
            nbformat.write(pages.for_download(executed(app.config, docname)), download)


def setup(app: Sphinx) -> dict[str, Any]:
    """Sphinx's entry point."""
    app.add_config_value("fairnb_preset", "quick", "")
    app.add_config_value("fairnb_results", "", "")
    app.add_directive("fairnb-headline", Headline)
    app.add_directive("fairnb-parameters", ParameterTable)
    app.connect("builder-inited", _execute)
    # Any page may quote a result, and results change while the sources stay as they are.
    app.connect("env-get-outdated", lambda app, env, *changes: sorted(env.found_docs))
    app.connect("source-read", _substitute)
    app.connect("html-page-context", _mend_page, priority=900)
    app.connect("build-finished", _finish)
    return {"version": __version__, "parallel_read_safe": True}
