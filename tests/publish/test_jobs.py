import contextlib
import json
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

import nbformat
import psutil
import pytest
from click.testing import CliRunner

from fairnb import staging
from fairnb.messages import InputError
from fairnb.publish import jobs, kernel
from fairnb.publish.cli import main
from fairnb.publish.errors import RunError
from fairnb.results import result_folder

pytestmark = pytest.mark.book

HOSTILE = '"; raise SystemExit  # \\ {users} \n </script> é'


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_run_uses_this_interpreter_and_the_callers_folder_and_spares_other_files(
    tiny, tmp_path, monkeypatch
):
    other = tmp_path / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text('{"argv": ["false"], "display_name": "", "language": ""}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.chdir(tmp_path)
    Path("log.csv").write_text("from the caller")
    (out := Path("{out}")).mkdir()
    (out / "notes.txt").write_text("mine")
    tiny.chapter(
        "01_a",
        "import json, sys\nprint(json.dumps([sys.executable, open(logs[0]).read(), reference]))",
        parameters='logs = []\nreference = "neutral"',
        starts=False,
    )
    job = jobs.plan("01", {"logs": "log.csv", "reference": HOSTILE, "steering": "add"})
    assert not jobs.is_current(job, out)
    jobs.run(job, out)

    printed = nbformat.read(out / "notebook.ipynb", 4).cells[-1].outputs[0].text
    assert json.loads(printed) == [sys.executable, "from the caller", HOSTILE]
    assert set(contents(out)) == {*result_folder.FILES, "notes.txt"}
    assert job.ignored == ("steering",)
    assert jobs.is_current(job, out)
    (out / "report.html").unlink()
    assert not jobs.is_current(job, out)


def test_a_kernel_starts_with_quick_imports_and_still_checks_charts_and_notebooks(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # or the tests' sitecustomize.py would do it for the kernel
    code = """import gc, sys, jsonschema
assert gc.get_threshold()[0] == 1_000_000 and sys.modules["rfc3987_syntax"] is None
jsonschema.validate(1, {"type": "string"})"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    kernel.execute(notebook, {})
    assert notebook.cells[-1].outputs[-1].ename == "ValidationError"


def test_a_job_is_stale_when_its_values_notebook_or_files_change(tiny, tmp_path):
    (log := tmp_path / "log.csv").write_text("a")

    def digest(code="1", **values):
        tiny.chapter("01_a", code, parameters="users = 40\nlogs = []")
        return jobs.plan("01_a", {"logs": str(log), **values}).inputs_hash

    seen = [digest(), digest("2"), digest(users="5")]
    assert digest(steering="add") == seen[0]
    log.write_text("b")
    seen.append(digest())
    with (tiny.root / "data" / "cues.yml").open("a") as cues:
        cues.write("# edited\n")
    seen.append(digest())
    assert len(set(seen)) == len(seen)


def test_recorded_runs_are_inputs_of_a_chapter_that_has_results_whatever_its_code_says(tiny):
    (file := tiny.root / "data/recorded/study/summary.csv").parent.mkdir(parents=True)
    tiny.chapter("reads", "1", parameters='results = ""')
    tiny.chapter("speaks", "'recorded'", parameters="users = 40")
    names = ("reads", "speaks")
    before = [jobs.plan(name, {}).inputs_hash for name in names]
    file.write_text("new")
    after = [jobs.plan(name, {}).inputs_hash for name in names]
    assert [a != b for a, b in zip(before, after, strict=True)] == [True, False]


@pytest.mark.parametrize(
    ("chapter", "size"),
    [
        ("03_obs_ibs", 20),
        ("07_preference_alignment", 10),
        ("08_profiles_and_intersections", 10),
        ("12_your_own_audit", None),
    ],
)
def test_a_renamed_copy_is_planned_as_its_chapter_is(chapter, size, tmp_path):
    original = Path(__file__).parents[2] / "notebooks" / f"{chapter}.ipynb"
    copy = tmp_path / ("07_mine.ipynb" if size == 20 else "mine.ipynb")
    copy.write_bytes(original.read_bytes())
    job, same = (jobs.plan(file, {"profile_size": "paper"}) for file in (original, copy))
    assert job.values.get("profile_size") == size
    assert replace(same, name=job.name, folder=job.folder) == job


def test_a_failed_run_keeps_its_notebook_and_does_not_look_finished(tiny, tmp_path):
    tiny.chapter("01_a", "run.save()", "ratio = 1 / 0")
    done = CliRunner().invoke(main, ["run", "01_a", "--out", str(tmp_path)], catch_exceptions=False)
    status, output = done.exit_code, done.output
    assert status == 1
    assert "01_a failed in cell 5, which begins `ratio = 1 / 0`" in output
    assert "Traceback" not in output
    assert set(contents(tmp_path)) == {"notebook.ipynb"}
    result_folder.check_folder(tmp_path)  # and the next attempt may use the folder


def test_bad_input_met_in_a_cell_leaves_an_earlier_result_as_it_was(tiny, tmp_path):
    result_folder.write(tmp_path, result_folder.manifest("01_a", {}, seconds=1))
    before = contents(tmp_path)
    tiny.chapter("01_a", "raise fairnb.InputError('There are only 9 users.')", starts=False)
    with pytest.raises(InputError, match=r"only 9 users. \(01_a, cell 4\)"):
        jobs.run(jobs.plan("01_a", {}), tmp_path)
    after = contents(tmp_path)
    assert after.pop(result_folder.FAILED_NOTEBOOK)
    assert after == before


def test_a_dead_kernel_is_a_failed_run(tiny, tmp_path):
    tiny.chapter("01_a", "import os\nos._exit(1)", starts=False)
    with pytest.raises(RunError, match="(?s)cell 4.*The kernel died"):
        jobs.run(jobs.plan("01_a", {}), tmp_path)


@pytest.mark.parametrize("name", result_folder.FILES)
def test_anothers_file_is_never_replaced(tiny, tmp_path, name):
    tiny.chapter("01_a")
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=f"{name} that fairnb did not write"):
        jobs.run(jobs.plan("01_a", {}), tmp_path)
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_kernel_and_no_result(tiny, tmp_path, stop):
    announce = "open('pid.tmp', 'w').write(str(os.getpid()))\nos.rename('pid.tmp', 'pid')"
    tiny.chapter("01_a", f"import os, time\n{announce}\ntime.sleep(120)", starts=False)
    process = tiny.start("run", "01_a", "--out", "out", cwd=tmp_path, TMPDIR=str(tmp_path))
    while not (tmp_path / "pid").exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    child = psutil.Process(int((tmp_path / "pid").read_text()))
    process.send_signal(stop)
    output = process.communicate(timeout=60)[0]

    def alive():
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while alive() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not alive()
    assert contents(tmp_path / "out") == {}
    assert bool(list(tmp_path.glob(".partial-*"))) == (stop == signal.SIGKILL)
    with staging.scratch(tmp_path):  # as the next run begins
        pass
    assert not list(tmp_path.glob(".partial-*"))
    if stop == signal.SIGINT:
        assert (process.returncode, output.split()[0]) == (130, "Interrupted.")
        assert "Traceback" not in output


def test_a_notebooks_progress_bar_reaches_the_terminal_with_the_time_left(capsys, monkeypatch):
    code = "import time, fairnb.messages as m\nwith m.progress(3, 'Ranking') as bar:\n"
    code += "    for _ in range(3):\n        time.sleep(0.2)\n        bar.update()"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    kernel.execute(notebook, {}, "01_a")
    assert "Ranking: 67% 2/3, 00:0" in capsys.readouterr().err


def test_closing_jobs_that_run_side_by_side_ends_the_running_and_spares_the_waiting(tiny, tmp_path):
    wait = f"open({str(tmp_path)!r} + f'/{{users}}', 'w').close()\nimport time\n"
    wait += "for _ in range(0 if users == 2 else 600):\n    time.sleep(0.1)"
    tiny.chapter("01_a", wait, starts=False)
    planned = {str(users): jobs.plan("01_a", {"users": users}) for users in range(2, 6)}
    before = set(psutil.Process().children())
    with contextlib.closing(jobs.execute_all(planned, at_once=2)) as outcomes:
        label, outcome = next(outcomes)
        assert (label, outcome.error) == ("2", None)
        closed = time.monotonic()
    assert time.monotonic() - closed < 50
    assert set(psutil.Process().children()) <= before
    assert not (tmp_path / "5").exists()
