"""Each kind of page and report loads in Firefox, draws its charts and follows their menus.

Playwright drives only its own build of Firefox, so these tests speak WebDriver BiDi themselves.
FAIRNB_FIREFOX names the browser, if it is not on the PATH.
"""

import json
import os
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
import websocket

from tests.book.reader import KINDS, REPORTS

pytestmark = [pytest.mark.book, pytest.mark.model, pytest.mark.browser]

LOOKING = Path(__file__).with_name("looking.js").read_text(encoding="utf-8")
# The captions of the charts that are empty, or that no choice in a menu changes.
BROKEN = """(async () => {
    const settle = async () => {
        while (!look.settled()) await new Promise(done => setTimeout(done, 50));
    };
    document.querySelectorAll('main details').forEach(d => d.open = true);
    await settle();
    const broken = [];
    for (const figure of document.querySelectorAll('.fairnb-chart')) {
        const shown = () => JSON.stringify(look.content(figure));
        const [before, menu] = [shown(), figure.querySelector('select')];
        const others = [...menu?.options ?? []].filter(option => !option.selected);
        for (const option of others) {
            if (shown() !== before) break;
            menu.selectedIndex = option.index;
            menu.dispatchEvent(new Event('change', {bubbles: true}));
            await settle();
        }
        if (!look.sizes(figure).marks || (others.length && shown() === before)) {
            broken.push(figure.innerText.slice(0, 80));
        }
    }
    return JSON.stringify(broken);
})()"""


class Firefox:
    """One tab, and the errors that its pages have logged."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv()))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def faults(self, address):
        self.errors = []
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")
        script = {"expression": LOOKING + BROKEN, "target": {"context": self.tab}}
        done = self.send("script.evaluate", awaitPromise=True, **script)
        assert done["type"] == "success", done
        return self.errors + json.loads(done["result"]["value"])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    names = [os.environ.get("FAIRNB_FIREFOX", ""), "firefox-esr", "firefox"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Firefox is not installed")
    profile = tmp_path_factory.mktemp("firefox")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command) as browser:
        try:
            about, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + 120
            while not (about.exists() and about.read_text().endswith("}")):
                assert browser.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            address = f"ws://127.0.0.1:{json.loads(about.read_text())['ws_port']}/session"
            with closing(websocket.create_connection(address, 180, suppress_origin=True)) as socket:
                yield Firefox(socket)
        finally:
            browser.terminate()


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_loads_draws_and_follows_its_menus(firefox, served, kind):
    assert firefox.faults(f"{served}/{kind}.html") == []


@pytest.mark.parametrize("kind", REPORTS, ids=REPORTS.values())
def test_a_report_from_disk_does_too(firefox, build, kind):
    assert firefox.faults((build / "results" / kind / "report.html").as_uri()) == []


def test_a_pages_error_would_be_found(firefox, tmp_path):
    (file := tmp_path / "faulty.html").write_text("<meta charset=utf-8><script>missing()</script>")
    [error] = firefox.faults(file.as_uri())
    assert "missing is not defined" in error
