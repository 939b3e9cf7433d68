"""The scripts that draw charts and formulas with no network, taken from installed packages."""

import functools
import importlib.util
from pathlib import Path


@functools.cache
def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed."""
    import vl_convert

    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    # In a function, since its global `_` would clash with Sphinx's.
    return f"(function () {{\n{bundle}\n}})();\n"


def mathjax() -> str:
    """The one build of MathJax that loads nothing further: all of TeX, drawn as SVG."""
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("Formulas need the package sphinx-mathjax-offline.")
    file = Path(package.origin).parent / "static" / "mathjax" / "tex-svg-full.js"
    return file.read_text(encoding="utf-8")
