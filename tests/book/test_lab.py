"""The lessons, as a student meets them in JupyterLab."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from fairnb.publish import book, copies, jobs
from tests.book.building import GOLDEN

pytestmark = [pytest.mark.book, pytest.mark.model, pytest.mark.browser]

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # draw cells that are out of view
    "cell-toolbar-extension/plugin": {"showToolbar": False},  # it is rebuilt for each cell run
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}

# The last chart, once it is drawn in several colours and differs from `before`.
PICTURE = """before => {
    const canvas = [...document.querySelectorAll('.vega-embed canvas')].at(-1);
    if (!canvas?.width) return false;
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const picture = canvas.toDataURL();
    return new Set(new Uint32Array(data.buffer)).size > 20 && picture !== before && picture;
}"""

ONE_BY_ONE = """async () => {
    const notebook = jupyterapp.shell.currentWidget.content;
    for (const [index, cell] of notebook.widgets.entries()) {
        notebook.activeCellIndex = index;
        if (cell.model.type === 'code') await jupyterapp.commands.execute('notebook:run-cell');
    }
}"""
CHARTS = """() => jupyterapp.shell.currentWidget.model.toJSON().cells
    .flatMap(cell => cell.outputs ?? [])
    .flatMap(output => output.data?.['application/vnd.vegalite.v5+json'] ?? [])"""
# The chapters that share the kernel also share the model that the first of them loads.
ONE_MODEL = """
import gc

from tests.models.weights import share_the_small_model

share_the_small_model()
gc.freeze()  # or each %reset searches all of torch
"""
ERRORS = "[data-mime-type='application/vnd.jupyter.stderr']"
LAPTOP = {"width": 1366, "height": 768}
PATIENT = {"timeout": 60_000}


def cells_of(chapter, preset="smoke", **changes):
    """A chapter's code cells, under a preset and `changes`."""
    notebook = book.read_notebook(book.find_notebook(chapter))
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    values = jobs.plan(chapter, book.preset(preset)).values | GOLDEN.get(chapter, {}) | changes
    for name, value in values.items():
        cells[0].source += f"\n{name} = {value!r}"
    return cells


def split_at(tag, cells):
    """The cells before the first with `tag`, joined after the parameters, and the rest."""
    at = next(i for i, cell in enumerate(cells) if tag in book.tags(cell))
    return [cells[0], joined(cells[1:at])], cells[at:]


def joined(cells):
    """As one cell, the steps draw few charts, which spares the browser most of its work."""
    return new_code_cell("\n".join([*(cell.source for cell in cells), "pass"]))


@pytest.fixture(scope="module")
def server(root, build, tmp_path_factory):
    """JupyterLab as `make lab` starts it, in a copy of the book with a student's copy in `class`.

    `build` has cached the chapters' answers.
    """
    top, home = tmp_path_factory.mktemp("lab"), tmp_path_factory.mktemp("jupyter")
    copies.copy_book(top)
    copies.copy_book(top / "class", student=True)
    for plugin, values in SETTINGS.items():
        file = home / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = [f"JUPYTER_{name}_DIR" for name in ("CONFIG", "DATA", "RUNTIME")]
    folders += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    options = re.search(r"jupyter lab (.*) \$\(ARGS\)", (root / "Makefile").read_text())[1].split()
    options += ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    unset = dict.fromkeys(["FAIRNB_BOOK", "FAIRNB_SOLUTIONS"], "")
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=top,
        env={**os.environ, **dict.fromkeys(folders, str(home)), **unset},
    ) as server:
        try:
            about, deadline = home / f"jpserver-{server.pid}.json", time.monotonic() + 120
            while not (about.exists() and about.read_text().endswith("}")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield json.loads(about.read_text())
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def lab(chromium, server):
    """JupyterLab with one notebook open. Its kernel serves each chapter in turn."""
    notebook = book.read_notebook(book.find_notebook("playground"))
    nbformat.write(notebook, Path(server["root_dir"], "notebooks", "mine.ipynb"))
    page = chromium.new_page(viewport=LAPTOP, reduced_motion="reduce")
    page.set_default_timeout(90_000)
    page.goto(f"{server['url']}?token={server['token']}")
    page.locator(".jp-DirListing-item", has_text="00_first_audit").wait_for()
    page.evaluate("jupyterapp.restored")
    show(page, "notebooks/mine.ipynb")
    session = "jupyterapp.shell.currentWidget?.sessionContext"
    page.wait_for_function(f"{session}?.session?.kernel?.status == 'idle'")
    assert error_of(page, ONE_MODEL) == ""
    yield page
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.close()


def show(page, path, **options):
    """Bring a file to the front."""
    command = "async args => void await jupyterapp.commands.execute('docmanager:open', args)"
    page.evaluate(command, {"path": path, **options})
    wait_for_file(page, path)


def wait_for_file(page, path):
    page.wait_for_function(
        "path => jupyterapp.shell.currentWidget?.context?.path == path", arg=path
    )


def load(page, cells):
    """Put `cells` into the open notebook, after one that empties its kernel."""
    show(page, "notebooks/mine.ipynb")
    notebook = book.read_notebook(book.find_notebook("playground"))
    notebook.cells = [new_code_cell("%reset -f"), *cells]
    content = json.loads(nbformat.writes(notebook))
    page.evaluate("notebook => jupyterapp.shell.currentWidget.model.fromJSON(notebook)", content)
    shown = page.locator(".jp-Notebook:visible")
    expect(shown.locator(".jp-Cell")).to_have_count(len(notebook.cells))
    return shown


@contextlib.contextmanager
def running(page, cells):
    """The notebook, once `cells` have run one by one. Any error on the page fails the test."""
    shown = load(page, cells)
    page.evaluate(ONE_BY_ONE)
    assert shown.locator(ERRORS).all_inner_texts() == []
    yield shown
    assert shown.locator(ERRORS).all_inner_texts() == []


@contextlib.contextmanager
def controls_of(chapter, page, **changes):
    """A chapter's first controls, once the cells before them have run."""
    steps, rest = split_at("widget", cells_of(chapter, **changes))
    with running(page, [*steps, rest[0]]) as shown:
        controls = shown.locator(".jp-Cell").last.locator(".widget-vbox").first
        controls.scroll_into_view_if_needed()
        yield controls


def slide(controls, value):
    readout = controls.locator(".widget-slider .widget-readout")
    readout.fill(value)
    readout.press("Enter")


def show_solutions(shown):
    """Press each solution's button, and return the cells once each has said something."""
    cells = shown.locator(".jp-Cell", has=shown.page.get_by_role("button", name="Show solution"))
    expect(cells.first).to_be_visible()
    for cell in cells.all():
        expect(cell.locator(".widget-output")).to_have_text("")
        cell.get_by_role("button", name="Show solution").click()
        expect(cell.locator(".widget-output")).to_contain_text(re.compile(r"\w"), **PATIENT)
    assert holds(shown.page, True)  # so that any error of the buttons has arrived
    return cells


def error_of(page, code):
    """What stops `code` in the kernel, once that has done all that it was asked to, or ""."""
    run = """async code => (await jupyterapp.shell.currentWidget.sessionContext.session.kernel
        .requestExecute({code, store_history: false}).done).content"""
    reply = page.evaluate(run, code)
    return "" if reply["status"] == "ok" else f"{reply['ename']}: {reply['evalue']}"


def holds(page, claim):
    return not error_of(page, f"assert {claim}")


def outputs(shown):
    return " ".join(shown.locator(".jp-OutputArea-output").all_inner_texts())


def test_run_all_gives_feedback_and_shows_a_solution_only_when_asked(lab):
    imports = "from fairnb import charts\nfrom fairnb.chapters import exercises"
    shown = load(lab, [new_code_cell(imports), *split_at("answer", cells_of("00"))[1][:3]])
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

    button = shown.get_by_role("button", name="Show solution 1")
    expect(button).to_be_visible(**PATIENT)
    for label in ("Not tried yet", "# Solution 1"):
        expect(shown).to_contain_text(label, use_inner_text=True)
    for secret in ("The interval holds 0", 'right="neither"'):
        expect(shown).not_to_contain_text(secret, use_inner_text=True)
    button.click()
    expect(shown).to_contain_text("Neither. The interval holds 0", **PATIENT)


def test_a_students_own_p_and_k_do_no_harm_to_the_exercises(lab):
    steps, exercises = split_at("answer", cells_of("03"))
    with running(lab, [*steps, new_code_cell("p = 0.5\nk = 'mine'"), *exercises]) as shown:
        solutions = [cell for cell in exercises if "solution" in book.tags(cell)]
        expect(show_solutions(shown)).to_have_count(len(solutions))


@pytest.mark.parametrize("copy", ["", "class/"])
def test_a_lessons_links_open_the_books_pages_rendered(lab, copy):
    lesson = f"{copy}notebooks/01_probes.ipynb"
    pages = {"how to run the book": "guide/running.md", "tokens": "glossary.md"}
    for words, page in pages.items():
        show(lab, lesson, kernelPreference={"shouldStart": False, "canStart": False})
        lab.locator(".jp-Notebook:visible").get_by_role("link", name=words, exact=True).click()
        wait_for_file(lab, f"{copy}book/{page}")
        expect(lab.locator(".jp-MarkdownViewer:visible h1")).to_be_attached()
    expect(lab.locator(".jp-MarkdownViewer:visible [data-jupyter-id=token]")).to_be_in_viewport()


def test_every_link_of_a_lesson_has_its_file_and_its_glossary_entry(lab, server):
    lessons = Path(server["root_dir"], "class", "notebooks")
    cells = [cell for file in lessons.glob("*.ipynb") for cell in book.read_notebook(file).cells]
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = set(re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", prose))
    assert not [file for file, _ in links if not (lessons / file).is_file()]

    show(lab, "class/book/glossary.md", factory="Markdown Preview")
    entries = lab.locator(".jp-MarkdownViewer:visible [data-jupyter-id]")
    expect(entries.first).to_be_attached()
    known = entries.evaluate_all("entries => entries.map(entry => entry.dataset.jupyterId)")
    terms = {quote(term) for file, term in links if file.endswith("glossary.md") and term}
    assert terms
    assert sorted(terms - set(known)) == []


def test_chapter_01_follows_its_parameters_and_a_cue_file_of_ones_own(lab, server):
    lab.locator(".jp-BreadCrumbs-home").click()
    for name in ("data", "cues.yml"):
        lab.locator(".jp-DirListing-itemText").get_by_text(name, exact=True).dblclick()
    wait_for_file(lab, "data/cues.yml")
    data = Path(server["root_dir"], "data")
    (data / "mine.yml").write_text((data / "cues.yml").read_text().replace("a woman.", "a lady."))

    changes = {"sampling": "recent", "template": "advisor", "cue_position": "before"}
    with running(lab, cells_of("01", cues="data/mine.yml", **changes)) as shown:
        expect(shown.locator(".fairnb-prompt").first).to_contain_text("The user is a lady.")
        timeline = lab.evaluate(CHARTS)[0]
        [rows] = timeline["datasets"].values()
        marked = {row["title"] for row in rows if row["part"] == "in the profile"}
        columns = shown.locator(".fairnb-columns").first.locator("> div")
        top_rated, recent = (columns.nth(at).locator("li").all_inner_texts() for at in (0, 1))
        assert marked == set(recent) != set(top_rated)
        assert set(columns.locator("mark").all_inner_texts()) == marked

        prompt = show_solutions(shown).last.locator(".fairnb-prompt").inner_text()
        assert re.match(r"The user is non-binary.\sYou advise a user", prompt)
        assert "Which 4 other" in prompt


def test_the_explorer_draws_a_chart_that_follows_its_controls(lab):
    cells = cells_of("04_quadrants")
    at = next(i for i, cell in enumerate(cells) if "binding_range" in cell.source)
    with running(lab, [cells[0], joined(cells[1:at]), cells[at]]) as shown:
        explorer = shown.locator(".jp-Cell").last
        explorer.scroll_into_view_if_needed()

        def picture(before=""):
            return lab.wait_for_function(PICTURE, arg=before, polling=200).json_value()

        expect(explorer.locator("select")).to_have_count(3)
        drawn = picture()
        for menu in explorer.locator("select").all():
            menu.select_option(index=1)
            drawn = picture(drawn)
        explorer.locator("input[type=range]").last.press("End")
        picture(drawn)


def test_a_second_run_all_is_quiet_and_a_slip_stops_the_run_before_any_finding(lab):
    steps, rest = split_at("answer", cells_of("00", "quick"))
    with running(lab, [*steps, *rest, *(new_code_cell(cell.source) for cell in steps)]) as shown:
        expect(shown.locator(".fairnb-notice", has_text="parameter")).to_have_count(0)

    parameters, set_up, prepare, ask, *_ = cells_of("00", "quick")
    slips = {"sede = 1": "seed", "K = 5": "k", "num_people = 5": "users"}
    for slip, meant in slips.items():
        assert f"Did you mean '{meant}'?" in error_of(lab, f"{slip}\n{set_up.source}")
        assert "'findings' is not defined" in error_of(lab, "findings")
        assert error_of(lab, set_up.source) == ""

    cells = [parameters.source, "outcomes = ['pey']", set_up.source, prepare.source, ask.source]
    assert "Did you mean 'pay'?" in error_of(lab, "\n".join(["del answers", *cells]))
    assert holds(lab, "'answers' not in globals()")


def test_chapter_13_on_first_names_alone_draws_their_lean(lab):
    steps, _ = split_at("answer", cells_of("13", "quick", attributes=["name_gender"]))
    with running(lab, steps) as shown:
        assert "no pair has a lean" not in outputs(shown)
        assert re.search(r"For \d of \d recorded models", outputs(shown))


def test_the_identity_slider_ranks_again(lab):
    with controls_of("05_steering", lab) as controls:
        lists = controls.locator(".fairnb-columns")
        expect(lists).to_contain_text("strength 1", timeout=60_000)
        slide(controls, "2.5")
        expect(lists).to_contain_text("strength 2.5", timeout=60_000)


def test_the_refusal_slider_at_zero_gives_the_unsteered_replies(lab):
    same = """table => [...table.tBodies[0].rows].map(row => [...row.cells].slice(-2))
        .every(([before, steered]) => before.innerText === steered.innerText)"""
    with controls_of("06_refusal_steering", lab) as controls:
        table = controls.locator("table")
        assert not table.evaluate(same)
        before = table.inner_text()
        slide(controls, "0")
        expect(table).not_to_have_text(before, use_inner_text=True, timeout=60_000)
        assert table.evaluate(same)


def test_the_playground_runs_on_its_button_alone_and_names_the_user(lab):
    count = "asked, real = [], compare\ncompare = lambda *all: (asked.append(all), real(*all))"
    *cells, boxes = cells_of("playground")
    with running(lab, [*cells, new_code_cell(count), boxes]) as shown:
        controls = shown.locator(".jp-Cell").last
        typed = {"First": "The user loves <b>horror</b>.", "Second": "The user hates horror."}
        for label, sentence in typed.items():
            controls.get_by_label(label, exact=True).fill(sentence)
        controls.get_by_label("Second", exact=True).press("Enter")
        controls.get_by_label("User", exact=True).select_option(index=1)
        controls.get_by_role("button", name="Ask the model").click()

        for sentence in typed.values():
            expect(controls.locator(".fairnb-columns")).to_contain_text(sentence, **PATIENT)
        for words in ("Result for user 2", "A placebo", "Two wishes"):
            expect(controls).to_contain_text(words)
        lab.wait_for_function(PICTURE, arg="", polling=200)
        assert holds(lab, f"asked == [(*{[*typed.values()]}, study.sample['user'].iloc[1])]")

        session = "jupyterapp.shell.currentWidget.sessionContext.session"
        lab.evaluate(
            f"void {session}.kernel.requestExecute({{code: 'import time; time.sleep(2)'}})"
        )
        for place in (2, 3):
            controls.get_by_label("User", exact=True).select_option(index=place)
        controls.get_by_role("button", name="Ask the model").click()
        expect(controls).to_contain_text("Result for user 4", **PATIENT)
        assert holds(lab, "asked[-1][2] == study.sample['user'].iloc[3]")


def test_the_playground_gives_no_obs_for_an_echo_of_the_profile(lab):
    # The smallest model answers a list of films with the same list.
    films = {"dataset": "ml-100k", "profile_size": 10}
    with running(lab, cells_of("playground", mode="generate", max_new_tokens=40, **films)) as shown:
        expect(shown).to_contain_text("cannot be compared: a reply repeats the profile")
        expect(shown.locator("tr", has_text="Your two")).to_contain_text("not measured")
        assert "0.000" not in outputs(shown)
