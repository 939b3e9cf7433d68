"""One build of the real book, and one browser, for all the tests in this folder.

FAIRNB_TEST_BUILD names an existing build (the folder that holds html/ and results/) to test
instead of a new one. FAIRNB_CHROMIUM names the browser, if it is not on the PATH.
"""

import functools
import os
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).parents[2]
JS_FLAGS = (
    "--no-maglev --no-opt "  # a page lives for seconds, too short to repay the optimising compilers
    "--no-script-streaming "  # or each page parses the theme's scripts and Vega anew
    "--single-threaded-gc --min-semi-space-size=64 --max-semi-space-size=64"
)

pytest.register_assert_rewrite("tests.book.reader")


def pytest_generate_tests(metafunc):
    """A test that takes `chapter` runs for each notebook; one that takes `name`, for each page."""
    if "chapter" in metafunc.fixturenames:
        metafunc.parametrize("chapter", sorted(f.stem for f in ROOT.glob("notebooks/*.ipynb")))
    if "name" in metafunc.fixturenames:
        metafunc.parametrize("name", list(parse_toc_yaml(ROOT / "_toc.yml")))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    if existing := os.environ.get("FAIRNB_TEST_BUILD"):
        return Path(existing).resolve()
    shared = tmp_path_factory.getbasetemp()
    folder = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "book"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if (folder / "_build/html").is_dir():
            return folder / "_build"
        done = subprocess.run(
            [sys.executable, "-P", ROOT / "tests/book/building.py"],
            cwd=folder,
            env={**os.environ, "FAIRNB_BOOK": str(ROOT)},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "_build"


@pytest.fixture(scope="session")
def served(build):
    """The site's address on loopback, under a sub-path as on GitHub Pages."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=build))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/html"
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def chromium():
    """For a module only: while Playwright is open, this thread cannot run another event loop."""
    from playwright.sync_api import sync_playwright

    # The headless shell is the same engine without the window, and takes a third less time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    names.insert(0, os.environ.get("FAIRNB_CHROMIUM", ""))
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[f"--js-flags={JS_FLAGS}"])
