import copy
import json
import re
import shutil
import signal
import sys
import time
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

from fairnb.messages import InputError
from fairnb.models import load_model, local, recommend
from fairnb.parameters.fields import Parameters
from fairnb.publish import jobs, kernel, report, site
from fairnb.publish.errors import RunError
from tests.released import answers

pytestmark = pytest.mark.book

HOSTILE = "</script><img src=x> {{ env }} $5 and $6 {ref}`x` www.example.org [a](b)"
SHOW = f"""
import os, re, sys
from IPython.display import Markdown, display
hostile = {HOSTILE!r}
spec = {{"title": {{"text": hostile}}, "mark": "bar", "data": {{"values": [{{"a": hostile}}]}}}}
display({{"application/vnd.vegalite.v5+json": spec, "text/plain": "A chart"}}, raw=True)
escaped = re.sub(r"([^\\w ])", r"\\\\\\1", hostile)
display(Markdown(f"We **found** {{escaped}}\\n\\nSee [the parameters](../book/index.md)."))
print("to" + "stderr", file=sys.stderr)
print("saved in", os.getcwd())
"""
SOLUTION = """
from fairnb.chapters import exercises
@exercises.solution
def solution_1():
    print('the', 'answer')  # worked out
"""


def page(file):
    return BeautifulSoup(file.read_text(), "html.parser")


def files(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.fixture(scope="module")
def built(new_book):
    """A book as plain `jupyter-book build` leaves it."""
    tiny = new_book()
    tiny.chapter(
        "01_a",
        (SHOW, "remove-input", "headline"),
        ("print('starter', 'ran')", "answer"),
        ("print('check', 'ran')", "check"),
        (SOLUTION, "solution"),
        ("Reasoned in prose.", "markdown", "solution"),
        ("slider = 1", "widget"),
        ("For learners.", "markdown", "lesson"),
    )
    front = "# Front\n\n```{fairnb-headline} 01_a\n```\n\n```{fairnb-parameters}\n```\n"
    (tiny.root / "book" / "index.md").write_text(front)
    sources = files(tiny.root)
    status, output = tiny.command("build", ".", "-W", program="jupyter-book", FAIRNB_BOOK="")
    assert status == 0, output
    assert {k: v for k, v in files(tiny.root).items() if k.parts[0] != "_build"} == sources
    return tiny


@pytest.fixture
def rebuilt(built, tmp_path):
    """A copy of it to build again."""
    again = copy.copy(built)
    again.root = shutil.copytree(built.root, tmp_path / "book")
    return again


@pytest.mark.parametrize(
    "name", ["html/notebooks/01_a.html", "html/book/index.html", "results/01_a/report.html"]
)
def test_users_text_stays_text(built, name):
    shown = page(built.root / "_build" / name)
    assert shown.select_one(".fairnb-chart figcaption strong").text == HOSTILE
    spec = json.loads(shown.select_one(".fairnb-chart script").text)
    assert spec == {"mark": "bar", "data": {"values": [{"a": HOSTILE}]}}
    prose = shown.find("strong", string="found").parent
    assert prose.text == f"We found {HOSTILE}"
    assert [tag.name for tag in prose.find_all()] == ["strong"]


def test_a_chapters_headline_also_comes_before_its_parameters(built):
    words = page(built.root / "_build/html/notebooks/01_a.html").article.text
    assert words.index("We found") < words.index("Show the parameters") < words.rindex("We found")


def test_the_site_shows_no_plumbing_and_no_folder_of_this_machine(built):
    everything = b"".join(files(built.root / "_build" / "html").values())
    assert b"saved in ." in everything
    for hidden in (str(built.root), "tostderr", "injected-parameters"):
        assert hidden.encode() not in everything
    chapter = (built.root / "_build/html/notebooks/01_a.html").read_text()
    assert "slider" not in chapter
    assert "THEBE" not in chapter


def test_parameters_and_solutions_are_folded(built):
    folds = page(built.root / "_build/html/notebooks/01_a.html").select("article details")
    assert [fold.summary.text.split("\n")[-1] or fold.summary.p.text for fold in folds] == [
        "Show the parameters",
        "Show solution",
        "Show solution",
    ]
    assert "the answer" in folds[1].text


def test_a_reader_sees_no_starter_code_or_check(built):
    notebook = nbformat.read(built.root / "_build/results/01_a/notebook.ipynb", 4)
    whole_report = report.render(notebook, "01_a", built.root)
    on_site = page(built.root / "_build/html/notebooks/01_a.html")
    for text in (on_site.text, BeautifulSoup(whole_report, "html.parser").main.text):
        assert "the answer" in text
        assert not [part for part in ("starter", "'check'", "check ran") if part in text]


def test_the_download_button_serves_the_executed_notebook(built):
    notebook = nbformat.read(built.root / "_build/html/_sources/notebooks/01_a.ipynb", 4)
    assert "application/vnd.vegalite.v5+json" in notebook.cells[3].outputs[0].data
    assert [cell.metadata.get("collapsed") for cell in notebook.cells[4:7]] == [None, None, True]


def test_the_parameter_table_lists_every_parameter(built):
    names = page(built.root / "_build/html/book/index.html").select("tr td:first-child")
    assert [name.text for name in names] == list(Parameters.model_fields)


def test_a_failing_cell_or_link_fails_the_build_and_leaves_the_last_good_site(rebuilt):
    before = files(rebuilt.root / "_build" / "html")
    broken = rebuilt.chapter("02_b", "undefined_name", starts=False)
    status, output = rebuilt.invoke("build")
    assert status == 1
    assert "01_a: up to date" in output
    assert "02_b failed in cell 4" in output

    broken.unlink()
    (rebuilt.root / "_toc.yml").write_text("format: jb-book\nroot: book/index\n")
    (rebuilt.root / "book" / "index.md").write_text("# Front\n\n[gone](gone.md)\n")
    status, output = rebuilt.invoke("build")
    assert status == 1
    assert "gone.md" in output
    assert files(rebuilt.root / "_build" / "html") == before
    assert sorted(f.name for f in (rebuilt.root / "_build").glob(".partial*")) == []


def test_a_students_build_holds_no_solution_and_keeps_what_the_user_added(rebuilt):
    (added := rebuilt.root / "_build" / "html" / "CNAME").write_text("example.org")
    status, output = rebuilt.invoke("build", "--student")
    assert status == 0, output
    for folder in ("html", "results"):
        everything = b"".join(files(rebuilt.root / "_build" / folder).values())
        assert b"For learners" in everything
        assert b"worked out" not in everything
        assert b"Reasoned in prose" not in everything
    assert added.read_text() == "example.org"


def test_anothers_html_folder_is_never_replaced(tiny, tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not a site that fairnb built"):
        site.build_site(tmp_path, {})


MEET = """
import os, time
from pathlib import Path
Path(f"{os.getpid()}.pid").touch()
while len(list(Path().glob("*.pid"))) < 2:
    time.sleep(0.05)
"""


def two_chapters(tiny, first, second):
    """Neither goes on until both have begun."""
    tiny.chapter("01_a", MEET, first, starts=False)
    tiny.chapter("02_b", MEET, second, starts=False)
    tiny.chapter("03_c", starts=False)


def kernels_left(tiny):
    pids = [int(file.stem) for file in tiny.root.glob("*.pid")]
    assert len(pids) == 2
    return list(filter(psutil.pid_exists, pids))


def test_a_failing_chapter_ends_the_one_beside_it_and_the_rest(tiny, monkeypatch):
    two_chapters(tiny, "time.sleep(600)", "undefined_name")
    monkeypatch.chdir(tiny.root)
    with pytest.raises(RunError, match="02_b failed in cell 5"):
        site.execute_chapters(tiny.root / "results", {})
    assert [file.parent.name for file in tiny.root.glob("results/*/*")] == ["02_b"]
    assert kernels_left(tiny) == []


def test_ctrl_c_ends_both_chapters_and_blames_neither(tiny):
    two_chapters(tiny, "time.sleep(600)", "Path('ready').touch(); time.sleep(600)")
    build = tiny.start("build")
    while not (tiny.root / "ready").exists():
        assert build.poll() is None
        time.sleep(0.05)
    build.send_signal(signal.SIGINT)
    output = build.communicate(timeout=60)[0]
    assert (build.returncode, output.split()[0]) == (130, "Interrupted.")
    assert list((tiny.root / "_build").rglob("*.*")) == []
    assert kernels_left(tiny) == []


def test_two_chapters_at_an_endpoint_do_not_run_at_once(tiny, monkeypatch):
    for name in ("01_a", "02_b"):
        tiny.chapter(name, parameters='model = "served"\nendpoint = "http://127.0.0.1:9/v1"')
    asked = []

    def execute_all(stale, at_once, variables):
        asked.append((len(stale), at_once))
        yield from ()

    monkeypatch.setattr(jobs, "execute_all", execute_all)
    site.execute_chapters(tiny.root / "results", {})
    assert asked == [(2, 1)]


def test_of_two_runs_on_one_terminal_one_keeps_the_line_until_it_falls_silent(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(kernel._Client, "drawn", ("", 0.0))
    first, second = SimpleNamespace(label="first"), SimpleNamespace(label="second")
    for line, step in ((first, "1"), (second, "2"), (first, "3")):
        kernel._Client.show(line, step)
    later = time.monotonic() + 3
    monkeypatch.setattr(time, "monotonic", lambda: later)
    kernel._Client.show(second, "4")
    assert re.findall(r"[a-z]+: \d", capsys.readouterr().err) == [
        "first: 1",
        "first: 3",
        "second: 4",
    ]


def test_a_model_waits_its_turn_and_computes_nothing_that_the_other_kernel_did(
    empty_cache, tmp_path, monkeypatch
):
    class Turn(FileLock):
        """While this kernel waits for it, another fills the cache."""

        def acquire(self):
            waits.append(not self.is_locked)
            shutil.copytree(answers.MODEL.with_name("cache"), empty_cache, dirs_exist_ok=True)
            return super().acquire()

    turn, waits = Turn(tmp_path / "turn"), []
    monkeypatch.setattr(local, "_turn", lambda: turn)
    llm = load_model(answers.MODEL, device="cpu")
    recommend(llm, answers.probes(), k=2)
    assert (llm.calls, sum(waits), turn.is_locked) == (0, 1, False)

    # It waits only once more: a second wait would leave it with a stale list of what is missing.
    recommend(llm, answers.probes().assign(system="New."), k=2)
    assert (llm.calls, sum(waits), turn.is_locked) == (3, 2, True)
