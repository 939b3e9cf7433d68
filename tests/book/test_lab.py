"""Chapter 04's explorer, as a student meets it in JupyterLab."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from fairnb.publish import book, jobs

pytestmark = [pytest.mark.book, pytest.mark.model, pytest.mark.browser]

CHAPTER = "04_quadrants"
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # draw cells that are out of view
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}

# The explorer's chart, once it is drawn in several colours and differs from `before`.
PICTURE = """before => {
    const canvas = document.querySelector('.widget-interact .vega-embed canvas');
    if (!canvas?.width) return false;
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const picture = canvas.toDataURL();
    return new Set(new Uint32Array(data.buffer)).size > 20 && picture !== before && picture;
}"""


@pytest.fixture
def lab(root, build, tmp_path):
    """The address of the chapter, cut off after its explorer. `build` has cached its answers."""
    notebook = book.read_notebook(root / "notebooks" / f"{CHAPTER}.ipynb")
    last = next(i for i, cell in enumerate(notebook.cells) if "widget" in book.tags(cell))
    notebook.cells = notebook.cells[: last + 1]
    first = next(cell for cell in notebook.cells if "parameters" in book.tags(cell))
    for name, value in jobs.plan(CHAPTER, book.preset("smoke")).values.items():
        first.source += f"\n{name} = {value!r}"
    nbformat.write(notebook, tmp_path / "chapter.ipynb")

    home = tmp_path / ".jupyter"
    for plugin, values in SETTINGS.items():
        file = home / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = [f"JUPYTER_{name}_DIR" for name in ("CONFIG", "DATA", "RUNTIME")]
    folders += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env={**os.environ, **dict.fromkeys(folders, str(home)), "FAIRNB_BOOK": str(root)},
    ) as server:
        try:
            about, deadline = home / f"jpserver-{server.pid}.json", time.monotonic() + 120
            while not (about.exists() and about.read_text().endswith("}")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            found = json.loads(about.read_text())
            yield f"{found['url']}lab/tree/chapter.ipynb?token={found['token']}"
        finally:
            server.terminate()


def test_the_explorer_draws_a_chart_that_follows_its_controls(chromium, lab):
    page = chromium.new_page(viewport={"width": 1280, "height": 1400})
    page.set_default_timeout(90_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    assert errors.all_inner_texts() == []
    explorer = page.locator(".widget-interact")
    explorer.scroll_into_view_if_needed()

    def picture(before=""):
        return page.wait_for_function(PICTURE, arg=before, polling=200).json_value()

    shown = picture()
    for label in ("Attribute", "Anchor"):
        explorer.get_by_label(label, exact=True).select_option(index=1)
        shown = picture(shown)
    cut = explorer.locator(".widget-slider", has_text="IBS").locator(".widget-readout")
    cut.fill("0.5")
    cut.press("Enter")
    picture(shown)

    lists = explorer.locator(".fairnb-columns")
    before = lists.inner_text()
    explorer.get_by_label("User", exact=True).select_option(index=1)
    expect(lists).not_to_have_text(before, use_inner_text=True, timeout=60_000)
    expect(explorer).to_contain_text("Q4 holds")
    assert errors.all_inner_texts() == []
