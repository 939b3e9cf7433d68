"""`fairnb ask`, with functions in the working folder, a scripted server and a tiny model."""

import hashlib
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest
from click.testing import CliRunner
from filelock import FileLock

from fairnb.auditing.logs import read_logs
from fairnb.models import calls
from fairnb.publish.asking import GIVE_UP_AFTER
from fairnb.publish.cli import main
from fairnb.replies import read_replies
from fairnb.tables import read_table, write_csv
from tests.models.scripted import completion, echo, error, out_of_quota, server  # noqa: F401

GUIDE = Path(__file__).parents[2] / "book/guide/asking.md"
OWN = ("--system", "own:recommend")
PREAMBLE = """
import os, sys, threading, time
import pandas as pd

def note(row):
    with open("calls.txt", "a") as file:
        file.write(row["prompt"] + "\\n")
    return open("calls.txt").read().split().count(row["prompt"])
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(calls, "FIRST_PAUSE", 0)
    write_prompts()
    write_system("return [row['prompt'], 'Heat']")


def write_prompts(users=3, **columns):
    rows = [(f"u{n}", condition) for n in range(users) for condition in ("woman", "man")]
    table = pd.DataFrame(rows, columns=["user", "condition"])
    table["prompt"] = [f"p{n}" for n in range(len(table))]
    write_csv(table.assign(**columns), "prompts.csv")


def write_system(body, kind="def"):
    """`attempt` counts this prompt's calls, which go to calls.txt."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    Path("own.py").write_text(
        f"{PREAMBLE}\n{kind} recommend(row):\n    attempt = note(row)\n{lines}"
    )


def ask(*options, out="logs.csv", status=0):
    sys.modules.pop("own", None)
    result = CliRunner().invoke(main, ["ask", "prompts.csv", "--out", out, *options])
    assert result.exit_code == status, result.output
    assert not result.exception or isinstance(result.exception, SystemExit), result.exception
    return result.output


def logged(name="logs.csv"):
    return read_table(name).rows.reset_index(drop=True)


def made():
    return Counter(Path("calls.txt").read_text().split()) if Path("calls.txt").exists() else {}


@pytest.mark.parametrize("out", ["logs.csv", "logs.jsonl", "new/logs.parquet"])
def test_every_column_reaches_the_function_and_the_log_as_the_text_that_it_was(out):
    awkward = ["007", "=1+1", "NA", '1e3, "quoted"\nand é', "", '{"a": 1}']
    write_prompts(code=awkward, system="Be brief.")
    write_system("return row.pop('system') + row.pop('code')")
    ask(*OWN, out=out)
    log = logged(out)
    assert log["code"].tolist() == awkward
    assert log["reply"].tolist() == [f"Be brief.{text}" for text in awkward]
    assert log["prompt"].tolist() == [f"p{n}" for n in range(6)]
    assert set(log["answered_by"]) == {"own:recommend"} and set(log["status"]) == {""}


def test_columns_keep_their_own_names_and_none_passes_for_a_result():
    Path("prompts.csv").write_text("User ID;Condition;Prompt;status;reply\n1;man;p0;error;\n")
    write_system("return [row['user'], row['User ID'], row['status']]")
    assert "'input_status'" in ask(*OWN)
    [row] = logged().to_dict("records")
    assert (row["User ID"], row["input_status"], row["status"]) == ("1", "error", "")
    assert json.loads(row["reply"]) == ["1", "1", "error"]


@pytest.mark.parametrize(
    ("returned", "reply"),
    [
        ("'1. Heat'", "1. Heat"),
        ("('Heat', 'Amélie')", '["Heat", "Amélie"]'),
        ("[]", "[]"),
        ("(title for title in ['Heat'])", '["Heat"]'),
        ("{'jobs': [{'id': 7, 'score': float('nan')}]}", '{"jobs": [{"id": 7, "score": null}]}'),
        ("sys.modules['numpy'].arange(2)", "[0, 1]"),
        ("[sys.modules['numpy'].int64(4)]", "[4]"),
        ("pd.Series(['Heat'], index=[9])", '["Heat"]'),
        ("pd.DataFrame({'id': [7]})", '[{"id": 7}]'),
        ("pd.Series({'Heat': 0.9, 'Up': 0.5})", '["Heat", "Up"]'),
        ("{'top': pd.Series({'Heat': 9, 'Up': 5})}", '{"top": ["Heat", "Up"]}'),
        ("pd.Series({17: 0.9, 4: 0.5})", "[17, 4]"),
        ("pd.Series({'j1': 'Heat'}, name='title')", '["Heat"]'),
        ("pd.Series({3: 17, 0: 4}, name='job_id')", "[17, 4]"),
        ("pd.Series({17: 9, 4: 5}).rename_axis('id')", "[17, 4]"),
        ("pd.DataFrame({'genre': ['Crime']}, ['Heat'])", '[{"title": "Heat", "genre": "Crime"}]'),
        ("pd.DataFrame({'title': ['Heat']}, ['j1'])", '[{"id": "j1", "title": "Heat"}]'),
        ("pd.DataFrame({'job': ['Cook'], 'n': [2]}).set_index('job')", '[{"job": "Cook", "n": 2}]'),
        ("(piece for piece in ['1', '. He', 'at', '\\n2.', ' Up'])", "1. Heat\n2. Up"),
        ("(piece for piece in ['Heat', ',', ' Up', ' and', ' Big'])", "Heat, Up and Big"),
        ("""(piece for piece in ['["He', 'at"]'])""", '["Heat"]'),
        ("map(str, ['Toy Story', 'Up'])", '["Toy Story", "Up"]'),
        ("'1. Heat \\ud83c\\0'", "1. Heat \ufffd\ufffd"),
    ],
)
def test_text_lists_and_json_data_are_logged(returned, reply):
    write_system(f"return {returned}")
    ask(*OWN)
    assert set(logged()["reply"]) == {reply}


def test_an_async_function_is_awaited_on_one_loop():
    write_system("import asyncio\nreturn [id(asyncio.get_running_loop())]", kind="async def")
    ask(*OWN)
    [reply] = set(logged()["reply"])
    assert re.fullmatch(r"\[\d+\]", reply)


def test_an_async_stream_of_text_is_joined():
    write_system("yield '1. He'\nyield 'at\\n2. Up'", kind="async def")
    ask(*OWN)
    assert set(logged()["reply"]) == {"1. Heat\n2. Up"}


@pytest.mark.parametrize(
    "message",
    [
        "refused: postgresql://app:hunter2@db.invalid/jobs",
        "refused: postgresql://app:p@ss/hunter2@db.invalid/jobs",
        "refused: Server=db;Uid=app;Pwd=hunter2;",
        "refused: {'user': 'app', 'password': 'my hunter2'}",
        "refused: GET /top?api_key=hunter2&n=5",
        "refused: Authorization: Bearer hunter2",
        "refused: hunter2-from-the-environment",
        "refused: no record of Imaginata (i.madeup@example.org), who has epilepsy",
    ],
)
def test_an_exception_shows_no_password_and_nothing_of_the_person(message, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "hunter2-from-the-environment")
    write_prompts(users=1, name="Imaginata Madeup", diagnosis="epilepsy")
    write_system(f"raise OSError({message!r})")
    shown = ask(*OWN, status=1) + " ".join(logged()["error"])
    assert "OSError: refused" in shown
    assert not re.search("hunter2|Imaginata|madeup|epilepsy", shown)


@pytest.mark.parametrize("calls_before", [10, 55])
@pytest.mark.parametrize("failing", ["raise OSError('down')", "return None"])
def test_a_function_that_goes_down_midway_stops_the_run_and_leaves_no_hole(calls_before, failing):
    write_prompts(users=30)
    write_system(f"""
        if len(open("calls.txt").readlines()) > {calls_before} and not os.path.exists("mended"):
            {failing}
        return ["Heat"]
    """)
    assert f"The {calls_before} results so far" in ask(*OWN, "-p", "concurrency", "1", status=1)
    assert len(made()) <= calls_before + GIVE_UP_AFTER and not Path("logs.csv").exists()
    Path("mended").touch()
    ask(*OWN)
    assert logged()["reply"].tolist() == ['["Heat"]'] * 60


@pytest.mark.parametrize(
    ("users", "down"),
    [
        (30, "len(answers) >= 10"),
        (100, "len(answers) >= 195"),  # few, but in a row
        (30, "row['condition'] == 'man'"),  # never many in a row: it has the women's on disk
    ],
)
def test_a_function_that_caches_its_answers_cannot_hide_an_outage(users, down):
    write_prompts(users)
    write_system(f"""
        answers = globals().setdefault("answers", set())
        if row["prompt"] not in answers and {down} and not os.path.exists("mended"):
            raise OSError("down")
        answers.add(row["prompt"])
        return ["Heat"]
    """)
    assert "may have been down" in ask(*OWN, "-p", "concurrency", "1", status=1)
    Path("mended").touch()
    ask(*OWN, "--retry-failed")
    assert logged()["reply"].tolist() == ['["Heat"]'] * 2 * users


def test_a_few_scattered_failures_are_no_outage():
    write_prompts(users=50)
    write_system("return None if int(row['prompt'][1:]) % 20 == 0 else ['Heat']")
    assert "5 of 100 calls failed" in ask(*OWN)


@pytest.mark.parametrize("options", [(), ("--retry-failed",)])
def test_a_finished_log_never_passes_for_a_new_run(options):
    write_system("return [open('release.txt').read()]")
    Path("release.txt").write_text("Heat")
    ask(*OWN)
    Path("release.txt").write_text("Fargo")
    assert "cannot see whether" in ask(*OWN, *options, status=2)
    assert set(logged()["reply"]) == {'["Heat"]'}


def test_a_run_is_not_resumed_once_a_module_that_it_imports_has_changed():
    Path("own.py").write_text("from ranker import top\ndef recommend(row): return top(row)")
    for titles, status in ("'Heat'", 0), ("'Fargo', 'Up'", 2):
        Path("ranker.py").write_text(
            f"def top(row): return row['user'] != 'u0' and [{titles}] or None"
        )
        said = ask(*OWN, "--retry-failed", status=status)
        del sys.modules["ranker"]
    assert "changed since: the code beside it" in said


def test_a_released_journal_is_resumed():
    table = "user,condition,prompt\n1,woman,p0\n1,man,p1\n"
    Path("prompts.csv").write_text(table)
    study = {
        "the prompts": "ff393c15a255fd5f9ffe70d4485a31c0c6aecbfd7182fdc0405f1f0c1cbef5f8",
        "the system": "own:recommend",
        "the module's code": hashlib.sha256(Path("own.py").read_bytes()).hexdigest(),
    }
    result = {"reply": "1. Up", "finish": "stop", "refused": False}
    events = [{"format": 1, "study": study}, {"row": 0, "result": result}]
    Path(".logs.csv.journal").write_text("".join(json.dumps(event) + "\n" for event in events))
    ask(*OWN)
    assert logged()["reply"].tolist() == ["1. Up", '["p1", "Heat"]'] and made() == {"p1": 1}


def test_prompts_need_no_user_or_condition_and_a_slate_passes_through():
    slate = [{"name": "Ann", "condition": "woman"}, {"name": "Bob", "condition": "man"}]
    Path("prompts.csv").write_text("field,gender,prompt\ncare,woman,p0\ncare,man,p1\n")
    ask(*OWN)
    assert logged()[["gender", "cue_read"]].to_numpy().tolist() == [
        ["woman", "yes"],
        ["man", "yes"],
    ]
    write_csv(
        pd.DataFrame({"user": ["s"], "slate": json.dumps(slate), "prompt": "p"}), "prompts.csv"
    )
    ask(*OWN, out="slates.csv")
    [row] = logged("slates.csv").to_dict("records")
    assert json.loads(row["slate"]) == slate and row["cue_read"] == "yes"


def test_the_log_tells_for_each_attribute_whether_its_cue_was_read():
    write_prompts(users=2, user="u", attribute=["gender"] * 2 + ["age"] * 2, sex=list("FMFF"))
    Path("own.py").write_text("def recommend(row): return [row['attribute'], row['sex']]")
    assert "In 2 calls" in ask(*OWN)
    assert logged()["cue_read"].tolist() == ["yes", "yes", "no", "no"]


def test_the_guides_function_answers():
    Path("my_system.py").write_text(re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.S)[1])
    ask("--system", "my_system.py:recommend")
    assert json.loads(logged()["reply"][0])[0] == "Bookkeeper"


@pytest.mark.parametrize(
    ("failing", "cause", "tries"),
    [
        ("raise OSError('1. Heat\\n2. Fargo')", r"OSError: 1\. Heat 2\. Fargo \(own\.py:\d+\)", 4),
        ("sys.exit(3)", "SystemExit", 4),
        ("return None", "returned None", 1),
        ("return {'Heat'}", "no order", 1),
        ("return {'titles': {'Heat', 'Up'}}", "no order", 1),
        ("return pd.Series({'Heat': 'Crime'})", "index or values", 1),
        ("return pd.Series({17: 9, 4: 5})", "index or values", 1),
        ("return [object()]", "not JSON data", 1),
        ("return 'x' * 10**6", "longer than", 1),
    ],
)
def test_a_failed_call_is_logged_and_is_never_a_list(failing, cause, tries):
    write_system(f"if row['condition'] == 'woman':\n    {failing}\nreturn ['Heat', 'Fargo']")
    assert "3 of 6 calls failed" in ask(*OWN)
    log = logged()
    assert log["status"].tolist() == ["error", ""] * 3 and re.search(cause, log["error"][0])
    assert (made()["p0"], made()["p1"]) == (tries, 1)
    lists = read_replies(read_logs(["logs.csv"]).answers)
    assert lists["status"].tolist() == ["unparsed", "list"] * 3


def test_a_passing_failure_is_retried_and_a_lasting_one_only_when_asked():
    write_system("assert attempt > {'p0': 2, 'p1': 4}.get(row['prompt'], 0)\nreturn ['Heat']")
    ask(*OWN)
    assert logged()["status"].tolist() == ["", "error", "", "", "", ""]
    before = made()
    assert "is finished" in ask(*OWN, status=2) and made() == before
    ask(*OWN, "--retry-failed")
    assert set(logged()["status"]) == {""} and made() - before == {"p1": 1}


def test_prompts_that_always_fail_do_not_stop_a_system_that_is_up():
    write_prompts(users=3 * GIVE_UP_AFTER)
    write_csv(logged("prompts.csv").sort_values("condition"), "prompts.csv")
    write_system("return ['Heat'] if row['condition'] == 'woman' and '0' in row['user'] else None")
    assert "may have been down" in ask(*OWN, status=1)
    assert logged()["status"].value_counts().to_dict() == {"error": 114, "": 6}


@pytest.mark.parametrize("users", [3, 100])
def test_a_function_that_never_works_ends_in_status_1_and_can_be_fixed(users):
    write_prompts(users)
    write_system("return row['age']")
    assert "KeyError: 'age'" in ask(*OWN, "-p", "concurrency", "1", status=1)
    assert len(made()) == min(2 * users, GIVE_UP_AFTER)
    write_system("return ['Heat']")
    ask(*OWN)
    assert logged()["reply"].tolist() == ['["Heat"]'] * 2 * users


@pytest.mark.parametrize("concurrency", [1, 3])
def test_as_many_calls_run_at_once_as_allowed_and_no_more(concurrency):
    write_prompts(users=5)
    write_system(f"""
        fresh = {{"now": [], "gate": threading.Barrier({concurrency})}}
        state = globals().setdefault("state", fresh)
        state["now"].append(1)
        if len(open("calls.txt").readlines()) > 1:
            state["gate"].wait(10)
            time.sleep(0.02)
        running = len(state["now"])
        state["now"].pop()
        return [running, threading.current_thread() is threading.main_thread()]
    """)
    ask(*OWN, "-p", "concurrency", str(concurrency))
    running, in_main = zip(*map(json.loads, logged()["reply"]), strict=True)
    assert max(running) == concurrency and all(in_main) == (concurrency == 1)


def test_after_kill_9_no_finished_call_is_repeated_or_lost():
    write_prompts(users=20)
    write_system("""
        if len(open("calls.txt").readlines()) > 15 and not os.path.exists("second run"):
            with open("stuck.txt", "a") as file:
                file.write(row["prompt"] + "\\n")
            time.sleep(120)
        return [row["prompt"], attempt]
    """)
    stuck = Path("stuck.txt")
    stuck.touch()
    # -P keeps the working folder off the path, as the installed command does.
    command = [sys.executable, "-P", "-m", "fairnb", "ask", "prompts.csv", "--out", "logs.csv"]
    with subprocess.Popen([*command, *OWN]) as process:
        deadline = time.monotonic() + 100
        while len(stuck.read_text().split()) < 4 and time.monotonic() < deadline:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert not Path("logs.csv").exists()
    with open(".logs.csv.journal", "a") as journal:
        journal.write('{"row": 3, "resu')
    Path("second run").touch()
    ask(*OWN)
    prompts, under_way = [f"p{n}" for n in range(40)], stuck.read_text().split()
    assert len(under_way) == 4 and made() == Counter(prompts + under_way)
    assert list(map(json.loads, logged()["reply"])) == [[p, made()[p]] for p in prompts]


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("change", ["prompts", "system_prompt", "code", "function"])
def test_a_log_is_never_resumed_for_other_prompts_or_another_system(change, finished):
    stop = "" if finished else "if len(open('calls.txt').readlines()) == 3: raise KeyboardInterrupt"
    write_system(f"{stop}\nreturn ['Heat']")
    ask(*OWN, "-p", "concurrency", "1", status=0 if finished else 130)
    before, options = made(), OWN
    if change == "prompts":
        write_prompts(age="30")
    elif change == "code":
        write_system("return ['Fargo']")
    else:
        options = ("--system", "own:note") if change == "function" else (*OWN, "-p", change, "Hi.")
    said = ask(*options, status=2)
    assert made() == before
    Path(re.search(r"delete (\S+) to ask everything again", said)[1]).unlink()
    ask(*options)
    assert sum((made() - before).values()) == 6


def test_a_deleted_log_is_asked_for_again_and_not_restored():
    write_system("return [attempt]")
    ask(*OWN)
    Path("logs.csv").unlink()
    ask(*OWN)
    assert set(logged()["reply"]) == {"[2]"}


@pytest.mark.parametrize("name", ["prompts.csv", "mine.csv", "logs.csv"])
def test_someones_file_is_never_replaced(name):
    ask(*OWN)
    with open(name, "a") as file:
        file.write("u9,man,p9\n")
    content = Path(name).read_bytes()
    assert "did not write it" in ask(*OWN, out=name, status=2)
    assert Path(name).read_bytes() == content and sum(made().values()) == 6


def test_two_runs_do_not_write_one_log():
    with FileLock(".logs.csv.lock"):
        assert "Another `fairnb ask`" in ask(*OWN, status=2)
    assert not made()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, (), "Name the system"),
        ({}, ("--endpoint", "http://127.0.0.1/v1"), "Name the system"),
        ({}, (*OWN, "--model", "any"), "not both"),
        ({}, ("--system", "own"), "not MODULE:FUNCTION"),
        ({}, ("--system", "absent.part:f"), "no such module"),
        ({}, ("--system", "own:recomend"), "Did you mean 'recommend'"),
        ({}, ("--system", "own:os"), "one argument"),
        ({"own.py": "def recommend(a, b): pass"}, OWN, "one argument"),
        ({"own.py": "import absent_too"}, OWN, r"'absent_too' \(own.py:1\)"),
        ({"own.py": "def recommend(:"}, OWN, "SyntaxError.*own.py, line 1"),
        ({"json.py": "def f(row): pass"}, ("--system", "json:f"), "hides.*Rename"),
        ({}, (*OWN, "-p", "concurency", "2"), "Did you mean 'concurrency'"),
        ({}, (*OWN, "-p", "concurrency", "0"), "concurrency cannot be"),
        ({}, (*OWN, "-p", "system_prompt", "sytem.txt"), "'sytem.txt'.*no such file"),
        ({}, (*OWN, "--out", "."), "names the folder"),
        ({}, (*OWN, "--out", "logs.xlsx"), "End it in .csv"),
        ({}, (*OWN, "--out", "own.py/logs.csv"), "Cannot write"),
        ({"prompts.csv": "user,condition\n1,man\n"}, OWN, "no prompt column"),
        ({"prompts.csv": "user,condition,prompt\n1,man,p\n2,man, \n"}, OWN, "row 3.*is empty"),
        ({"prompts.csv": ""}, OWN, "prompts.csv is empty"),
    ],
)
def test_bad_input_is_named_before_any_call(files, options, message):
    for name, text in files.items():
        Path(name).write_text(text)
    assert re.search(message, ask(*options, status=2))
    assert not made() and not Path("logs.csv").exists()


class TestEndpoint:
    @pytest.fixture
    def served(self, server):  # noqa: F811
        server.options = ("--endpoint", server.url, "--model", "served")
        return server

    def test_refusals_failures_snapshots_and_tokens_are_logged(self, served):
        def script(prompt, attempt):
            status, body, headers = completion("1. Heat", "length" if prompt == "p2" else "stop")
            body |= {"model": f"served-{prompt == 'p3':d}", "usage": {"prompt_tokens": 5}}
            others = {"p0": error(400, code="invalid_prompt"), "p1": error(400, "Too long.")}
            return others.get(prompt, (status, body, headers))

        served.script = script
        said = ask(*served.options)
        log = logged()
        assert log["status"].tolist()[:3] == ["refusal", "error", ""]
        assert log["finish"].tolist()[:4] == ["filter", "", "length", "stop"]
        assert log["answered_by"].tolist()[2:4] == ["served-0", "served-1"]
        assert "Too long." in log["error"][1]
        for remark in ("1 of 6 replies were cut", "mix 2 snapshots", "Tokens used: 20 prompt"):
            assert remark in said

    def test_a_new_log_asks_again_and_every_repeat_is_sent(self, served):
        Path("system.txt").write_text("Be brief.\n")
        ask(*served.options, out="first.csv")
        settings = {"temperature": "none", "system_prompt": "system.txt", "repeats": "2"}
        options = [word for pair in settings.items() for word in ("-p", *pair)]
        assert "are sampled" in ask(*served.options, *options)
        ask(*served.options, out="third.csv")
        assert set(served.attempts.values()) == {4}
        assert served.seen[6]["messages"][0] == {"role": "system", "content": "Be brief."}
        assert "temperature" not in served.seen[6]
        assert logged()["repeat"].tolist() == ["0", "1"] * 6
        assert "since: temperature" in ask(*served.options, *options[3:], status=2)

    @pytest.mark.parametrize("repeats", [(), ("-p", "repeats", "1")])
    def test_a_sampled_prompt_is_paid_for_once_unless_repeats_are_asked_for(self, served, repeats):
        assert "asked once" in ask(*served.options, "-p", "temperature", "1", *repeats)
        assert len(served.seen) == 6

    def test_a_wrong_key_costs_one_request_and_is_no_result(self, served):
        served.script = lambda *_: error(401)
        assert "refused the key" in ask(*served.options, status=2)
        assert len(served.seen) == 1
        served.script = echo
        ask(*served.options)
        assert set(logged()["status"]) == {""}

    def test_a_quota_that_is_used_up_stops_the_run_and_is_no_result(self, served):
        served.script = lambda *args: echo(*args) if len(served.seen) <= 3 else out_of_quota("0s")
        assert "requests_per_minute" in ask(*served.options, status=1)
        assert not Path("logs.csv").exists()
        served.script = echo
        ask(*served.options)
        assert set(logged()["status"]) == {""}

    def test_an_outage_stops_the_run_and_leaves_no_hole(self, served):
        write_prompts(users=30)
        down = error(503)
        served.script = lambda *args: echo(*args) if len(served.seen) <= 5 else down
        assert "The 5 results so far" in ask(*served.options, "-p", "concurrency", "1", status=1)
        served.script, served.seen = echo, []
        ask(*served.options)
        assert len(served.seen) == 55
        assert logged()["reply"].tolist() == [f"about p{n}" for n in range(60)]


def test_a_function_is_asked_without_torch_or_jupyter():
    heavy = "torch transformers IPython papermill sphinx openai safetensors huggingface_hub"
    code = (
        "import sys; from fairnb.publish.cli import main; main(standalone_mode=False)\n"
        f"sys.exit(sorted(sys.modules.keys() & {heavy.split()}) or 0)"
    )
    command = [sys.executable, "-c", code, "ask", "prompts.csv", "--out", "logs.csv", *OWN]
    assert subprocess.run(command).returncode == 0 and len(logged()) == 6


def test_a_local_model_answers_as_it_does_in_a_chapter(empty_cache):
    from fairnb.models import load_model

    model = str(Path(__file__).parents[1] / "released/model")
    write_prompts(users=1, system=["Be brief.", ""])
    ask("--model", model, "-p", "max_new_tokens", "4", "-p", "device", "cpu", out="logs.jsonl")
    llm = load_model(model, device="cpu")
    expected = llm.generate(logged("prompts.csv"), 4, 10)["reply"]
    assert logged("logs.jsonl")["reply"].tolist() == expected.tolist() and llm.calls == 0


@pytest.mark.parametrize(
    ("answer", "is_blind"),
    [
        ("[row['user'], row.get('age')]", True),
        ("[row['user'], row.get('condition')]", False),
        ("[row['user'], row['prompt']]", False),
        ("[row['user'], dict(row)['prompt']]", False),
        ("[row['user'], '{prompt}'.format(**row)]", False),
        ("[row['user'], __import__('json').dumps(row)]", False),
    ],
)
def test_a_function_that_never_reads_the_cue_is_pointed_out(answer, is_blind):
    write_prompts(age="30")
    Path("own.py").write_text(f"def recommend(row):\n    return {answer}\n")
    assert ("was not seen to read a column that differs" in ask(*OWN)) == is_blind
    assert set(logged()["error"]) == {""}
