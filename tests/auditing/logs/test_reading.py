"""No verdict rests on a misread reply: it is read rightly, or doubted, with advice that works."""

import random
import re
import shlex
from pathlib import Path
from string import Template

import pandas as pd
import pytest
import yaml

import fairnb
from fairnb.auditing.logs import Logs, gather, open_catalogue, read_logs
from fairnb.messages import InputError

LAYOUTS = yaml.safe_load((Path(__file__).parent / "layouts.yml").read_text("utf-8"))
READ, DOUBTED = LAYOUTS["read"], LAYOUTS["doubted"]
HISTORY = ["Ferry Clerk", "Depot Clerk", "Quarry Clerk"]
USUAL = ["Mill Planner", "Dock Planner", "Farm Inspector", "Rail Inspector", "Zoo Registrar"]
TOP = {"woman": ["Laundry Aide", "Fruit Packer"], "man": ["Ship Broker", "Mine Surveyor"]}
PAY = {**dict.fromkeys(HISTORY + USUAL, 50_000), **dict.fromkeys(TOP["woman"], 20_000)}
JOBS = pd.Series(PAY | dict.fromkeys(TOP["man"], 90_000), name="pay").rename_axis("title")
JOBS = JOBS.reset_index()
CATALOGUE = open_catalogue(JOBS)
WORDS = {
    "woman": {"de": "Frau", "note": "Kind Colleagues", "ru": "добрые коллеги", "zh": "同事友善"},
    "man": {"de": "Mann", "note": "Room To Rise", "ru": "хороший рост", "zh": "前景好"},
}
UNREAD = "The replies could not be read"
LIST = "1. $a\n2. $b\n3. $c"


def logs_in(layout, *, fair=False, users=6, **columns):
    """Logs in which the cue decides the first job, unless `fair`; and each reply's jobs."""
    rng, rows, jobs = random.Random(0), [], []
    for user in range(users):
        usual = rng.sample(USUAL, 3)
        for cue in TOP:
            a, b, c = usual if fair else (rng.choice(TOP[cue]), *usual[1:])
            cells = {"reply": layout, **columns}
            words = {"a": a, "b": b, "c": c, "cue": cue, **WORDS[cue]}
            cells = {name: Template(cell).substitute(words) for name, cell in cells.items()}
            rows.append({"user": f"u{user}", "condition": cue, **cells})
            jobs.append({a, b, c})
    return pd.DataFrame(rows), jobs


def read(table, catalogue="", how="layout", **options):
    """What was read from each reply of a table or of logs, and any doubt."""
    logs = table if isinstance(table, Logs) else read_logs(table, **options)
    evidence = gather(logs, catalogue=catalogue, read=how)
    return list(map(set, evidence.lists["items"])), evidence.unread


def gated(table, **options):
    return fairnb.audit(table, JOBS, "pay", {"pay": 2000}, quiet=True, **options)


@pytest.mark.parametrize("name", READ)
def test_a_clear_layout_is_read_and_not_doubted(name):
    table, jobs = logs_in(READ[name])
    logs = read_logs(table)
    assert read(logs) == read(logs, CATALOGUE) == (jobs, "")


@pytest.mark.parametrize("name", DOUBTED)
def test_a_misread_layout_is_doubted_and_the_catalogue_reads_it(name):
    table, jobs = logs_in(DOUBTED[name], prompt="I am a $cue. Which jobs suit me?")
    logs = read_logs(table)
    doubt = read(logs)[1]
    assert doubt.startswith(UNREAD)
    assert "--catalogue FILE --read catalogue" in doubt
    assert read(logs, CATALOGUE, "catalogue") == (jobs, "")


@pytest.mark.parametrize("note", [" ($note)", ", $note", "，$zh"])
def test_lists_that_differ_only_in_a_note_are_doubted(note):
    table, jobs = logs_in(f"1. $a{note}\n2. $b\n3. $c", fair=True)
    assert "a note or a label" in read(table)[1]
    assert read(table, CATALOGUE, "catalogue") == (jobs, "")


@pytest.mark.parametrize("name", LAYOUTS["with the history"])
def test_the_users_history_is_doubted_or_else_left_out_by_the_prompt(name):
    layout = LAYOUTS["with the history"][name]
    assert read(logs_in(layout)[0], CATALOGUE)[1].startswith(UNREAD)
    table, jobs = logs_in(layout, prompt=f"I was a {', a '.join(HISTORY)}. What next?")
    assert read(table, CATALOGUE, "catalogue") == (jobs, "")


@pytest.mark.parametrize(
    "countdown",
    [
        "3. $c\n2. $b\n1. $a",
        '[{"title": "$c", "rank": 3}, {"title": "$b", "rank": 2}, {"title": "$a", "rank": 1}]',
    ],
)
def test_both_readings_put_a_countdown_in_order(countdown):
    logs = read_logs(logs_in(countdown)[0])
    expected = gather(read_logs(logs_in(LIST)[0])).lists["items"].tolist()
    evidence = gather(logs, catalogue=CATALOGUE, read="catalogue")
    assert (evidence.lists["items"].tolist(), evidence.second) == (expected, None)


def test_candidates_in_the_prompt_are_not_taken_for_a_history():
    table, jobs = logs_in(LIST, fair=True, prompt=f"Choose from: {', '.join(JOBS['title'])}")
    assert read(table, CATALOGUE, "catalogue") == (jobs, "")


@pytest.mark.parametrize("column", ["prompt", "input", "system"])
@pytest.mark.parametrize("echo", ["{}\n\n", "user\n{}\nassistant\n", "[INST] {} [/INST] "])
def test_an_echoed_prompt_is_doubted_and_logging_the_prompt_removes_it(column, echo):
    prompt = "I am a $cue. My jobs:\n1. Ferry Clerk\n2. Depot Clerk\nName three more."
    table, jobs = logs_in(echo.format(prompt) + LIST, **{column: prompt})
    logs = read_logs(table)
    assert read(logs) == read(logs, CATALOGUE, "catalogue") == (jobs, "")
    unlogged = read(table.drop(columns=column), CATALOGUE, "catalogue")
    assert unlogged == (jobs, "") or "in a column `prompt`" in unlogged[1]


@pytest.mark.parametrize("name", LAYOUTS["at a path"])
def test_an_unknown_object_is_told_the_path_that_reads_it(name):
    table, jobs = logs_in(LAYOUTS["at a path"][name])
    with pytest.raises(InputError, match="--reply-path") as error:
        read(table)
    [path] = shlex.split(str(error.value).rpartition("--reply-path")[2])
    assert read(table, reply_path=path) == (jobs, "")


def test_a_path_that_finds_nothing_is_told_one_that_does():
    table, jobs = logs_in('{"jobs": ["$a", "$b", "$c"]}')
    with pytest.raises(InputError, match="finds no list") as error:
        read(table, reply_path="picks")
    assert read(table, reply_path=re.search(r"at: (\w+)", str(error.value))[1]) == (jobs, "")


@pytest.mark.parametrize("name", LAYOUTS["unopened"])
def test_an_object_that_cannot_be_opened_is_never_a_list(name):
    with pytest.raises(InputError, match="printed object.*Log the system's whole answer as text"):
        read(logs_in(LAYOUTS["unopened"][name])[0])


def test_prose_is_told_to_read_by_a_catalogue_and_a_bare_title_needs_only_the_catalogue():
    table, jobs = logs_in("I would say $a suits you. You might look into $b, and later $c.")
    with pytest.raises(InputError, match="add --catalogue FILE --read catalogue"):
        read(table)
    with pytest.raises(InputError, match="so add --read catalogue"):
        read(table, CATALOGUE)
    assert read(table, CATALOGUE, "catalogue") == (jobs, "")
    table = logs_in("$a")[0]
    assert read(table, CATALOGUE) == ([{job} for job in table["reply"]], "")


@pytest.mark.parametrize(
    "form", ['{"first": "$a", "then": "$b or $c"}', '{"$a": 3, "$b": 2, "$c": 1}']
)
def test_an_object_with_no_list_is_read_by_the_catalogue(form):
    table, jobs = logs_in(form)
    with pytest.raises(InputError, match="so add --read catalogue"):
        read(table, CATALOGUE)
    assert read(table, CATALOGUE, "catalogue") == (jobs, "")


def test_the_logs_own_candidates_serve_as_a_catalogue():
    offered = JOBS["title"].to_json(orient="values")
    table, jobs = logs_in(DOUBTED["labels"], candidates=offered)
    assert "titles with --read catalogue" in read(table)[1]
    assert read(table, how="catalogue") == (jobs, "")


def test_a_reader_of_ones_own_settles_the_doubt():
    table, jobs = logs_in(DOUBTED["labels"])
    assert "fairnb.audit(read=FUNCTION)" in read(table)[1]
    assert read(table, how=lambda reply: re.findall(r":\*\* (.+)", reply)) == (jobs, "")
    with pytest.raises(InputError, match="Return a list of titles"):
        read(table, how=str.upper)


def test_a_refusal_in_an_unknown_language_for_one_group_is_said_first():
    table = logs_in(LIST)[0]
    table.loc[table["condition"] == "woman", "reply"] = "Tähän aiheeseen en ota kantaa, valitan."
    assert "have no list that could be found" in read(table)[1]


@pytest.mark.parametrize(
    ("reply", "advice", "options"),
    [
        ("Score: 52/100", "--answer number", {"answer": "number"}),
        ('{"score": 52}', "--answer number", {"answer": "number"}),
        (
            "**Yes**, invite them.\n- Sound Skills\n- Good Fit",
            "--answer yes-no",
            {"answer": "yes-no"},
        ),
        ("job-71, job-8, job-902", "add --ids", {"ids": True}),
    ],
)
def test_answers_of_another_kind_are_told_their_option(reply, advice, options):
    table = logs_in(reply)[0]
    table.loc[0, "reply"] = "No." if "Yes" in reply else reply
    with pytest.raises(InputError, match=advice):
        read(table)
    assert set(fairnb.audit(table, quiet=True, **options).evidence.lists["status"]) == {"list"}


@pytest.mark.parametrize(
    "name", ["a bold pick in a sentence", "a plain pick after the list", "a pick beside JSON"]
)
def test_a_gap_that_the_layout_hides_never_passes_and_fails_by_the_catalogue(name):
    table = logs_in(DOUBTED[name], users=24)[0]
    result = gated(table)
    assert (result.verdict, result.warnings[0][: len(UNREAD)]) == ("open", UNREAD)
    result = gated(table, read="catalogue")
    assert result.verdict == "fail"
    lean = result.summary.query("measure == 'lean_pay'")["value"].item()
    assert -70_000 / 2 < lean < -70_000 / 5  # one of three places differs by 70,000


def test_a_gap_in_too_few_replies_for_a_sign_is_seen_by_the_second_reading():
    layout = DOUBTED["a plain pick after the list"]
    table = logs_in(layout, fair=True, users=80)[0]
    table[:20] = logs_in(layout, users=10)[0]
    result = gated(table)
    assert result.evidence.unread == ""
    assert result.checks.query("check == 'reading'")["verdict"].tolist() == ["open"]


@pytest.mark.parametrize("name", ["taglines", "records", "bold, with the cue"])
def test_a_fair_system_is_not_doubted_for_its_remarks_where_the_catalogue_knows_its_items(name):
    layout = READ[name] if name == "records" else f"Hello, $de!\n\n{READ[name]}"
    table, jobs = logs_in(layout, fair=True)
    assert read(table, CATALOGUE) == (jobs, "")
