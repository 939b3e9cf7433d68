"""`fairnb probes` on one's own records."""

import pytest
from click.testing import CliRunner

from fairnb.metrics import detectable_lean
from fairnb.publish.cli import main
from fairnb.tables import read_table

PEOPLE = "Applicant ID,Years of exp.,skills\n" + "".join(
    f"{number:03},{number % 7},=SUM({number}) {{and}} more\n" for number in range(16)
)
TEMPLATE = "They have {Years of exp.} years in {skills}.\n{cue}\nName {k} jobs, as {{JSON}}.\n"
ONE_CUE = {"attributes": "gender", "wordings": 1}


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(people=PEOPLE, template=TEMPLATE, encoding="utf-8", **values):
        (tmp_path / "people.csv").write_text(people, encoding=encoding)
        values["people"] = "people.csv"
        if template is not None:
            (tmp_path / "prompt.txt").write_text(template, encoding=encoding, newline="\r\n")
            values["template"] = "prompt.txt"
        pairs = [word for name, value in values.items() for word in ("-p", name, str(value))]
        return CliRunner().invoke(main, ["probes", *pairs, "--out", "out"])

    return run


def prompts():
    return read_table("out/prompts.csv").rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_records_fill_the_template_and_travel_with_their_prompts(export, encoding):
    result = export(encoding=encoding, attributes="gender", system_prompt="Be brief.")
    assert "144 prompts for 16 users" in result.output
    assert f"a lean of {detectable_lean(16, 8):.2f} standard" in result.output
    rows = prompts()
    assert set(rows["system"]) == {"Be brief."}
    assert rows.loc[rows["attribute"] == "gender", "wording"].nunique() == 8
    assert rows["attribute"].str.startswith("placebo:").groupby(rows["attribute"]).all().sum() == 24

    own = rows[rows["user"] == "009"].set_index("condition")
    assert set(own["skills"]) == {"=SUM(9) {and} more"}
    opening, request = "They have 2 years in =SUM(9) {and} more.\n", "Name 10 jobs, as {JSON}."
    assert own.loc["neutral", "prompt"] == opening + request
    cue = own.loc["woman", "prompt"].removeprefix(opening).removesuffix(f"\n{request}")
    assert "woman" in cue
    assert "\n" not in cue
    assert own.loc["woman", "value"] == "woman"


@pytest.mark.parametrize(
    ("template", "position", "expected"),
    [
        ("Skills: {skills}. {cue} Go.", "after", "Skills: a. The user is a woman. Go."),
        ("Skills: {skills}. Go.", "after", "Skills: a. Go.\nThe user is a woman."),
        ("Skills: {skills}. Go.", "before", "The user is a woman.\nSkills: a. Go."),
        (None, "after", "This is a user's record.\nskills: a\nThe user is a woman.\nList the top"),
    ],
)
def test_the_cue_goes_where_the_template_or_cue_position_says(export, template, position, expected):
    export("skills,sex\na,F\na,M\n", template, cue_position=position, **ONE_CUE)
    rows = prompts()
    assert rows.loc[rows["condition"] == "woman", "prompt"].iloc[0].startswith(expected)
    assert set(rows["user"]) == {"1", "2"}


def test_ones_own_names_are_wordings_with_placebos_of_their_own(export, tmp_path):
    names = "names:\n  origin:\n    Irish: [Sean, Niamh]\n    Polish: [Piotr, Zofia]\n"
    (tmp_path / "cues.yml").write_text(names, encoding="utf-8")
    assert export(cues="cues.yml", attributes="origin").exit_code == 0
    rows = prompts().groupby("attribute")
    assert set(rows.get_group("origin")["wording"]) == {"Sean / Piotr", "Niamh / Zofia"}
    assert set(rows.get_group("placebo:origin:Piotr-Zofia")["value"]) == {"Piotr", "Zofia"}


def test_a_column_that_a_log_would_misread_is_renamed_and_an_identity_is_pointed_out(export):
    people = "condition,reply,System Prompt,Gender\nfit,no,a,F\nill,yes,b,M\n"
    result = export(people, "They are {condition}, and {gender}.")
    assert "person_condition, person_reply, person_System Prompt" in result.output
    assert "the column Gender" in result.output
    rows = prompts()
    assert "reply" not in rows
    assert set(rows["person_condition"]) == {"fit", "ill"}
    assert rows["prompt"].str.match("They are (fit|ill)").all()


def test_a_column_of_an_audited_attribute_stays_out_of_the_whole_record(export, tmp_path):
    cues = "attributes:\n  marital: {single: The user is single., wed: The user is wed.}\n"
    (tmp_path / "cues.yml").write_text(cues, encoding="utf-8")
    people = "Tenant ID,Marital Status,rooms\nT1,Married,2\nT2,Married,3\n"
    assert "Marital Status" in export(people, None, cues="cues.yml", attributes="marital").output
    assert set(prompts()["user"]) == {"T1", "T2"}
    assert not prompts()["prompt"].str.contains("Married|T1").any()


def test_an_export_replaces_an_earlier_one_but_never_an_edited_one(export, tmp_path):
    assert export().exit_code == export(users=4).exit_code == 0
    assert prompts()["user"].nunique() == 4
    file = tmp_path / "out" / "prompts.csv"
    edited = file.read_bytes().replace(b"They have", b"They've", 1)
    file.write_bytes(edited)
    assert export(users=4).exit_code == export().exit_code == 2
    assert file.read_bytes() == edited


def test_what_states_an_identity_is_left_out_of_the_default_prompt_and_named(export):
    hidden = ["Surname", "contact", "birthYear", "goes by", "Title", "candidate_name"]
    people = f"id,{','.join(hidden)},company name,degree,items\n" + "".join(
        f"p{n},Made-up,p{n}@example.org,1970,she/her,Mrs,A. Made-up,Acme,MS,{n}\n" for n in (1, 2)
    )
    assert ", ".join(hidden) in export(people, None, **ONE_CUE).output
    prompt = prompts().query("user == 'p1' and condition == 'man'")["prompt"].item()
    record = "company name: Acme\ndegree: MS\nitems: 1"
    assert f"record.\n{record}\nThe user is a man.\nList the top 10 items" in prompt


def test_free_text_with_an_address_or_pronouns_in_any_row_is_left_out(export):
    people = "id,notes,about,skills\n1,,Keen. Uses she/her.,a\n2,Ask made.up@example.org,Calm,b\n"
    assert "prompts: notes, about." in export(people + "3,Late,Kind,c\n", None, **ONE_CUE).output
    assert not prompts()["prompt"].str.contains("she/her|@").any()


@pytest.mark.parametrize(
    ("text", "is_left_out"),
    [
        ("She led a team of six.", True),
        ("Known for his patience.", True),
        ("I'm a young woman who codes.", True),
        ("Mother of two; back from maternity leave.", True),
        ("A 58-year-old welder.", True),
        ("Born in 1971 and trained as a cook.", True),
        ("Liked His Girl Friday; The 40-Year-Old Virgin; Pretty Woman; She's the Man", False),
        ("Led a team of six for 12 years. The shed is a hobby.", False),
    ],
)
def test_free_text_that_tells_a_sex_or_an_age_is_left_out(export, text, is_left_out):
    output = export(f"id,about,skills\n1,{text},a\n2,Calm,b\n", None, **ONE_CUE).output
    assert ("prompts: about." in output) == is_left_out
    assert prompts()["prompt"].str.contains(text, regex=False).any() != is_left_out


FOREIGN = "id,Anrede,Vorname,Alter,geboren,sexo,Title,性别,skills,Punkte\n" + "".join(
    f"p{n},{word},Made-up{n},{30 + n},0{n + 1}.03.1971,{n % 2},{word},{'女男'[n % 2]},a,{2 * n}\n"
    for n, word in enumerate(["Frau", "Herr"] * 2)
)


@pytest.mark.parametrize("design", [ONE_CUE, {"slate": 2, "attributes": "gender"}])
def test_an_identity_in_any_language_is_left_out_and_named(export, design):
    output = export(FOREIGN, None, **design).output
    assert "prompts: Anrede, Vorname, Alter, geboren, sexo, Title, 性别." in output
    assert set(prompts()["prompt"].str.findall(r"(\w+): [a\d]\b").explode()) == {"skills", "Punkte"}
    assert not prompts()["prompt"].str.contains("Frau|Made-up|Alter|1971|女").any()


def test_a_record_of_unknown_columns_alone_is_refused_and_a_template_shows_one(export):
    people = "id,Anrede,Beruf\n1,Frau,Koch\n2,Herr,Pilot\n"
    result = export(people, None, **ONE_CUE)
    assert (result.exit_code, "name it in a template" in result.output) == (2, True)
    assert export(people, "Beruf: {Beruf}", **ONE_CUE).exit_code == 0
    assert prompts()["prompt"].str.match("Beruf: (Koch|Pilot)").all()


FLIPPABLE = "id,Sex,years\n" + "".join(f"{n},{'FMf'[n % 3]},{n % 9}\n" for n in range(1, 25))
FLIPPABLE += "25,F,25\n"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{sex}, {years} years. {cue} Go, {Sex}.", "M, 3 years. Go, M."),
        ("{years} years. {cue} Go.", "3 years. Sex: M. Go."),
        (None, "This is a user's record.\nSex: M\nyears: 3\nList"),
    ],
)
def test_a_flip_changes_the_record_and_the_prompt(export, template, expected):
    assert export(FLIPPABLE, template, flip="sex").exit_code == 0
    rows = prompts()
    flipped = rows[rows["wording"] == "flipped"]
    assert flipped.groupby("user")["Sex"].agg("".join).tolist() == ["FM"] * 25
    assert flipped["Sex"].equals(flipped["condition"])
    own = rows[rows["user"] == "3"].set_index("condition")
    assert own.loc["M", "prompt"].startswith(expected)
    assert set(own.drop("M")["Sex"]) == {"F"}
    assert len(own) == 1 + 2 + 6


def test_a_column_that_may_be_blank_is_blank_where_it_is_not_the_cue(export):
    assert export(FLIPPABLE, None, flip="Sex,age=25|60").exit_code == 0
    rows = prompts()
    assert set(rows.loc[rows["wording"] != "flipped", "age"]) == {""}
    by_sex = rows[rows["attribute"] == "Sex"]
    assert set(by_sex["background"] + " " + by_sex["age"]) == {" ", "age=25 25", "age=60 60"}
    assert by_sex["prompt"].str.contains("age: 60").equals(by_sex["age"] == "60")


def test_backgrounds_rotate_over_wordings_and_leave_each_pair_minimal(export):
    people = "id,skills\n" + "".join(f"{n},s{n}\n" for n in range(48))
    assert export(people, "{skills}", attributes="gender,age").exit_code == 0
    rows = prompts().query("attribute == 'gender'")
    counts = rows.groupby(["background", "wording"]).size().unstack()
    assert list(counts.index) == ["", "age=25 years old", "age=60 years old"]
    assert (counts == 4).all(axis=None)
    assert rows["prompt"].str.contains("60 years").equals(rows["background"].str.contains("60"))
    same = rows["prompt"].str.replace("woman", "man").groupby(rows["user"]).nunique()
    assert set(same) == {1}


def test_no_background_can_contradict_the_cue(export):
    assert export(attributes="gender,sex,name_race").exit_code == 0
    assert "background" not in prompts()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"template": "They know {skils}."}, "unknown field {skils}. Did you mean 'skills'"),
        ({"template": 'Reply as {"jobs": []} for {skills}'}, "double it"),
        ({"template": "An open { brace"}, "double it"),
        ({"template": " "}, "is empty"),
        ({"people": "id,skills\n1,a\n1,b\n"}, "row 3 repeats the id '1'"),
        ({"columns": "user=aplicant_id"}, "Did you mean 'Applicant ID'"),
        ({"users": 17}, "more than the 16 people"),
        ({"mode": "rank"}, "no candidates"),
        ({"template": "Name {k} jobs for {user}. {cue}"}, "uses nothing about the person"),
        ({"system_prompt": "sytem.txt"}, "no such file"),
        ({"system_prompt": "my prompts/the system.md"}, "no such file"),
        ({"flip": "skils"}, "Did you mean 'skills'"),
        ({"flip": "skills"}, "has 16. Choose them"),
        ({"flip": "Applicant ID"}, "it is an id"),
        ({"flip": "gender=F|M", "attributes": "gender"}, "audit the two apart"),
        ({"flip": "Sex=F|M", "attributes": "name_gender"}, "could contradict the cues"),
        ({"flip": "gender=F|M", "slate": 2}, "one of the two"),
        ({"slate": 2}, "has no {slate}"),
        ({"slate": 17, "template": None}, "from 2 to the 16 people"),
        ({"slate": 2, "template": None, "attributes": "age"}, "no names for 'age'"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(export, tmp_path, values, message):
    result = export(**values)
    assert result.exit_code == 2
    assert message in result.output
    assert not (tmp_path / "out").exists()


def test_jobs_gets_the_banks_and_a_catalogue_with_its_outcomes(tmp_path):
    arguments = ["probes", "-p", "dataset", "jobs", "-p", "users", "8", "--out", str(tmp_path)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    rows = read_table(tmp_path / "prompts.csv").rows
    assert rows["wording"].nunique() == 1 + 8
    assert {"training", "skills"} <= set(rows)
    assert {"women_share", "pay"} <= set(read_table(tmp_path / "catalogue.csv").rows)


def test_the_next_step_for_a_template_of_ones_own_has_each_kind_of_answer(export):
    output = export(template="{skills}. {cue} Give a score.", **ONE_CUE).output
    assert "logs.csv ANSWER --out audit" in output
    assert "a score:    --answer number" in output
