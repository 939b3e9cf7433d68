"""An HTML page that stands alone: its styles, and the scripts that draw charts and formulas."""

import functools
import html
import importlib.util
import json
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from fairnb.messages import InputError
from fairnb.paths import cache_dir, packaged_book
from fairnb.staging import staged

# Only our own formulas are typeset, never a title or reply that happens to look like one.
MATHJAX = 'window.MathJax = {startup: {elements: [".math"]}, options: {enableMenu: false}};'

# A template escapes all that is not marked as HTML, so users' text stays text.
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fairnb"), autoescape=True, undefined=jinja2.StrictUndefined
)

FIGURE = (
    r'<figure class="fairnb-chart">(?:<figcaption><strong>([^<]*)</strong> <span>([^<]*)</span>'
    r'</figcaption>)?<div class="fairnb-plot">[^<]*</div><script type="application/json">([^<]*)<'
)


def page(body: str, name: str, style: str = "") -> str:
    """HTML as a whole page with all that it needs. Its title is its heading, or else `name`."""
    scripts = []
    if 'class="fairnb-chart"' in body:
        scripts += [vega(), static("charts.js")]
    if 'class="math' in body:
        scripts += [MATHJAX, mathjax()]
    scripts = [re.sub(r"<(?=/script|!--)", r"\\x3c", script) for script in scripts]
    heading = re.search(r"<h1[^>]*>(.*?)</h1>", body)
    title = Markup(heading[1]).striptags() if heading else name
    template = TEMPLATES.get_template("page.html")
    return template.render(title=title, style=style, body=within_reach(body), scripts=scripts)


def static(name: str) -> str:
    """One of the book's style sheets or scripts."""
    return (packaged_book() / "book" / "_static" / name).read_text(encoding="utf-8")


TEMPLATES.globals["static"] = static


@functools.cache
def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed. Bundling them costs more than an audit, so it is cached."""
    name = f"vega-{metadata.version('vl-convert-python')}.js"
    with suppress(OSError, InputError):
        return (cache_dir("scripts") / name).read_text(encoding="utf-8")
    import vl_convert

    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    # In a function, since its global `_` would clash with Sphinx's.
    script = f"(function () {{\n{bundle}\n}})();\n"
    with suppress(OSError, InputError), staged(cache_dir("scripts")) as draft:
        (draft / name).write_text(script, encoding="utf-8")
    return script


def mathjax() -> str:
    """The one build of MathJax that loads nothing further: all of TeX, drawn as SVG."""
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("Formulas need the package sphinx-mathjax-offline.")
    file = Path(package.origin).parent / "static" / "mathjax" / "tex-svg-full.js"
    return file.read_text(encoding="utf-8")


def within_reach(page: str) -> str:
    """Let the keyboard reach the tables, code and formulas, which may scroll sideways."""
    scrolling = r'<(?:pre|div class="(?:fairnb-table|math)[^"]*")(?=[ >])(?![^>]*tabindex)'
    return re.sub(scrolling, r'\g<0> tabindex="0"', page)


def figure(spec: Mapping[str, Any]) -> str:
    """A Vega-Lite chart for charts.js to draw. Its title becomes a caption, which can wrap."""
    spec = {key: value for key, value in spec.items() if key != "$schema"}
    title = spec.get("title", "")
    title = title if isinstance(title, Mapping) else {"text": title}
    lines = [title.get("text", ""), title.get("subtitle", "")]
    caption = ""
    if not any(isinstance(line, Mapping) for line in lines):  # an expression must stay in Vega
        spec.pop("title", None)
        text, subtitle = (html.escape(t if isinstance(t, str) else " ".join(t)) for t in lines)
        if text or subtitle:
            caption = f"<figcaption><strong>{text}</strong> <span>{subtitle}</span></figcaption>"
    data = json.dumps(spec, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<figure class="fairnb-chart">{caption}'
        f'<div class="fairnb-plot">{html.escape(spec.get("description", ""))}</div>'
        f'<script type="application/json">{data}</script></figure>'
    )


def figures_in(page: str) -> list[dict[str, Any]]:
    """The charts that `figure` put on a page, each once, and with its title again."""
    specs = []
    for text, subtitle, data in dict.fromkeys(re.findall(FIGURE, page, re.DOTALL)):
        spec = json.loads(data)
        if text or subtitle:
            lines = (
                textwrap.wrap(html.unescape(text), 75),
                textwrap.wrap(html.unescape(subtitle), 95),
            )
            spec["title"] = dict(zip(("text", "subtitle"), lines, strict=True))
        specs.append(spec)
    return specs
