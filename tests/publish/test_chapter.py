import json
import shlex
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest

import fairnb
from fairnb.publish import book, kernel
from fairnb.results import result_folder

CELL = 'users = 40  # scored\nk = 10\nmodel = "org/name"\nout = ""'


def session(*cells):
    """A script's globals after these cells."""
    namespace = {}
    for cell in cells:
        exec(cell, namespace)
    return namespace


START = "import fairnb\nrun = fairnb.start('03', globals(), defaults={'candidates': 24})\n"
START += "print(run.parameters.users, run.parameters.k, run.parameters.seed, run.parameters.dtype)"


def in_kernel(*sources):
    """What each `START` cell shows, in a kernel that goes on after an error."""
    cells = [
        nbformat.v4.new_code_cell(source, metadata={"tags": ["raises-exception"]})
        for source in sources
    ]
    notebook = nbformat.v4.new_notebook(cells=cells)
    kernel.execute(notebook, {})
    return [
        "".join(o.get("text") or o.get("evalue") or o.data["text/plain"] for o in cell.outputs)
        for cell in notebook.cells
        if cell.source == START or cell.source.startswith("print")
    ]


def test_a_variable_beats_the_chapters_default_and_that_beats_the_packages():
    defaults = {"users": 24, "candidates": 24}
    p = fairnb.start("03", session(CELL), defaults=defaults).parameters
    assert (p.users, p.candidates, p.wordings, p.topics) == (40, 24, 8, 24)


def test_a_chapters_defaults_are_read_from_its_source():
    cells = [nbformat.v4.new_code_cell(source) for source in ("x = 1", START)]
    assert book.defaults(nbformat.v4.new_notebook(cells=cells)) == {"candidates": 24}


def test_a_chapter_may_have_a_parameter_of_its_own(tmp_path):
    namespace = session(CELL, f"my_cutoff = 2\nout = {str(tmp_path)!r}")
    fairnb.start("mine", namespace, own=["my_cutoff"]).save()
    assert result_folder.read_manifest(tmp_path)["parameters"]["my_cutoff"] == 2


def test_a_kernel_uses_the_values_in_force_on_every_run_all():
    lesson = "user, outcome, answer, results, solution_1 = '196', 'pay', 3, {'a': 1}, None"
    findings = "import pandas as pd\nfound = pd.DataFrame({'measure': [], 'verdict': []})"
    shown = in_kernel(
        *(CELL, "%%capture\nseed, folder = 7, '/data'", START, lesson, findings),
        *(CELL, START, findings),
        *("sede = 1", START, "print(found)", "K = 5", START, "num_people = 5", START),
        *("k, dtype = 3, 'bfloat16'", START),
    )
    first, second, sede, stale, upper, people, mended = shown
    assert (
        first == "Note. Not used by fairnb, which has no such parameter: folder.40 10 7 float32\n"
    )
    assert second == "40 10 7 float32\n"
    assert sede == "There is no parameter 'sede'. Did you mean 'seed'?"
    assert stale == "name 'found' is not defined"
    assert upper.endswith("Did you mean 'k'?")
    assert people.endswith("Did you mean 'users'?")
    assert mended == "Note. Now also in force as parameters: dtype = 'bfloat16'.40 3 7 bfloat16\n"


@pytest.mark.parametrize(("roles", "further"), [("scored", ""), ("dev", " and 1 for development")])
def test_the_line_of_provenance_names_only_development_users_who_got_prompts(
    roles, further, monkeypatch
):
    lines = []

    def display(line, **_):
        lines.append(line["text/plain"])
        return SimpleNamespace(update=display)

    monkeypatch.setattr("IPython.display.display", display)
    run = fairnb.start("mine", {"users": 2, "dev_users": 5})
    run.provenance("live", "A detail")
    run.save(probes=pd.DataFrame({"user": list("abcc"), "role": ["scored"] * 2 + [roles] * 2}))
    assert lines == [
        "Live run. Users: 2 scored, drawn with seed 0. A detail.",
        f"Live run. Users: 2 scored{further}, drawn with seed 0. A detail.",
    ]


@pytest.mark.parametrize(("defaults", "size"), [({}, 20), ({"paper_profile_size": 10}, 10)])
def test_the_chapter_states_its_papers_profile_size(defaults, size):
    run = fairnb.start("mine", {"profile_size": "paper"}, defaults=defaults)
    assert run.parameters.profile_size == size


def test_an_import_is_no_setting(capsys):
    imports = "import json as steering\nfrom json import loads as cues\nfrom string import digits"
    fairnb.start("03", session(CELL, imports))
    assert not capsys.readouterr().err


def test_a_bad_value_in_a_second_cell_is_refused():
    with pytest.raises(fairnb.InputError, match="dtype cannot be 'bf16'"):
        fairnb.start("03", session(CELL, "dtype = 'bf16'"))


def test_a_name_that_the_notebook_claims_as_its_own_gets_no_notice(capsys):
    fairnb.start("03", session(CELL + "\nuser = 1"), own=["user"])
    assert not capsys.readouterr().err
    fairnb.start("03", {"num_users": 5, "path": "a"})
    assert capsys.readouterr().err.endswith("parameter: num_users (did you mean users?).\n")


def test_the_parameters_cell_is_read_in_any_form_of_assignment():
    source = "users, (k, seed) = 9, [3, 1]\na = b = 'x'\nc: int = 2\nd = 1\nd += 1\nif a:\n  e = 1"
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["parameters"]})
    declared = book.declared(nbformat.v4.new_notebook(cells=[cell]))
    assert declared == {"users": 9, "k": 3, "seed": 1, "a": "x", "b": "x", "c": 2} | {
        "d": ...,
        "e": ...,
    }


def test_a_chapter_with_a_model_takes_the_models_options():
    run = fairnb.start("03", session(CELL, "# Parameters\nconcurrency = 9"))
    assert run.parameters.concurrency == 9


def test_saved_tables_keep_text_as_text_and_the_manifest_is_strict_json(tmp_path):
    summary = pd.DataFrame(
        {"anchor": "x", "measure": "obs", "condition": ["=1+1", "b"], "value": -0.5, "n": [6, None]}
    )
    run = fairnb.start("03", {"out": str(tmp_path)})
    run.save(summary, pd.DataFrame({"user": ["007", "NA"]}), level=np.float32("nan"))
    assert (tmp_path / "summary.csv").read_text().splitlines()[:2] == [
        "attribute,condition,group,measure,value,low,high,p,p_adjusted,n,anchor",
        ",'=1+1,,obs,-0.5,,,,,6,x",
    ]
    assert pd.read_parquet(tmp_path / "scores.parquet")["user"].tolist() == ["007", "NA"]
    assert json.loads((tmp_path / "manifest.json").read_text())["level"] is None


def test_the_manifest_counts_computed_prompts_and_tells_prompts_apart(tmp_path):
    llm = SimpleNamespace(calls=3, describe=lambda: {"model": str(tmp_path / "weights")})
    first, second = (
        result_folder.manifest(
            "03", {}, seconds=1, models=[llm, llm], probes=pd.DataFrame({"prompt": p})
        )
        for p in (["a", "bc"], ["ab", "c"])
    )
    assert (first["prompts_computed"], first["model"]) == (6, "weights")
    assert first["prompt_hash"] != second["prompt_hash"]


@pytest.mark.book
def test_plain_papermill_stops_at_a_misspelt_name(tiny, tmp_path):
    file = tiny.chapter("01_a", "open('long-work', 'w')")
    arguments = (file, "out.ipynb", "-p", "usres", "5")
    status, output = tiny.command(*arguments, program="papermill", cwd=tmp_path)
    assert status != 0
    assert "There is no parameter 'usres'. Did you mean 'users'?" in output
    assert not (tmp_path / "long-work").exists()


@pytest.mark.book
def test_plain_papermill_reads_text_values(tiny, tmp_path):
    file = tiny.chapter("01_a", "print(p.attributes, p.redraw, p.persistence, p.steering)")
    values = shlex.split("-p attributes gender,age -p redraw false -p steering add -p controls 2")
    arguments = (file, "out.ipynb", *values, "-y", "persistence: 1e-3", "--inject-paths")
    status, output = tiny.command(*arguments, program="papermill", cwd=tmp_path)
    assert status == 0, output
    *_, start, shown = nbformat.read(tmp_path / "out.ipynb", 4).cells
    assert shown.outputs[0].text == "['gender', 'age'] False 0.001 add\n"
    assert not start.outputs
