"""A chapter as a script, in this process. tests/book runs them all in a kernel."""

from fairnb.publish import book


def run_chapter(chapter, **parameters):
    """Its variables, once all before its exercises has run."""
    names = {"__name__": "__main__", "display": lambda *_, **__: None}
    for cell in book.read_notebook(book.find_notebook(chapter)).cells:
        if cell.cell_type == "markdown" and "## Exercises" in cell.source:
            break
        if cell.cell_type == "code":
            exec(cell.source, names)
            names |= parameters if "parameters" in book.tags(cell) else {}
    return names
