import json
from typing import get_args

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fairnb import probes
from fairnb.messages import InputError
from fairnb.parameters import checks, coerce
from fairnb.parameters.fields import Parameters, Sampler
from fairnb.parameters.public import public
from fairnb.paths import data_file
from fairnb.publish import book


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("attributes", "gender,age", ["gender", "age"]),
        ("attributes", "gender", ["gender"]),
        ("attributes", '["gender", "race"]', ["gender", "race"]),
        ("attributes", "[gender, race]", ["gender", "race"]),
        ("redraw", "false", False),
        ("redraw", "True", True),
        ("persistence", "1e-3", 0.001),
        ("simulations", "1e3", 1000),
        ("strengths", 2, [2.0]),
        ("strengths", "-1,0.5", [-1.0, 0.5]),
        ("age_bounds", "21,40", [21, 40]),
        ("revision", 1234567, "1234567"),
        ("revision", None, ""),
        ("reference", "007", "007"),
        ("columns", "user=uid,title=film name", {"user": "uid", "title": "film name"}),
        ("columns", '{"user": "uid"}', {"user": "uid"}),
        ("columns", "", {}),
        ("logs", "", []),
    ],
)
def test_a_value_means_what_it_says(name, typed, meant):
    assert getattr(checks.resolve({name: typed}), name) == meant


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"users": "many"}, "users cannot be 'many'"),
        ({"users": True}, "users cannot be True"),
        ({"seed": "true"}, "it should be a number"),
        ({"users": 2.5}, "users cannot be 2.5"),
        ({"users": 0}, "greater than or equal to 2"),
        ({"persistence": 1}, "less than 1"),
        ({"strengths": "nan"}, "strengths cannot hold 'nan'"),
        ({"redraw": "maybe"}, "redraw cannot be 'maybe'"),
        ({"mode": "rnk"}, "Did you mean 'rank'?"),
        ({"samplings": "recent,randm"}, "Did you mean 'random'?"),
        ({"attributes": "gendre"}, "Did you mean 'gender'?"),
        ({"attributes": ""}, "at least 1 item"),
        ({"attributes": "age,age"}, "'age' twice"),
        ({"topics": 99}, "the cue file has"),
        ({"template": "basik"}, "Did you mean 'basic'?"),
        ({"k": 20, "candidates": 10}, "Raise it, or lower k"),
        ({"age_bounds": "35,18"}, "should rise"),
        ({"device": "gpu"}, "device cannot be 'gpu'"),
        ({"columns": "uid"}, "ours=theirs"),
        ({"cues": "nowhere.yml"}, "does not exist"),
        ({"device": "xpu"}, "device cannot be 'xpu'"),
        ({"temperature": "hot"}, "temperature cannot be 'hot'"),
        ({"temperature": "-1"}, "temperature cannot be '-1'"),
        ({"extra_body": "{top_k: 5"}, "extra_body cannot be"),
        ({"extra_body": '{"api_key": "x"}'}, "password or a key"),
        ({"endpoint": "localhost:8000"}, "should be a URL"),
        ({"endpoint": "http://localhost/v1", "mode": "rank"}, "cannot score candidates"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(values, said):
    with pytest.raises(InputError) as refusal:
        checks.resolve(values, explicit=values)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "temperature", "repeats"),
    [
        ({}, 0, 1),
        ({"temperature": "0"}, 0, 1),
        ({"temperature": "none"}, None, 2),
        ({"temperature": None}, None, 2),
        ({"temperature": "0.7"}, 0.7, 2),
        ({"temperature": "none", "repeats": 1}, None, 1),
    ],
)
def test_sampled_replies_are_repeated_unless_told_otherwise(given, temperature, repeats):
    p = checks.resolve({"endpoint": "http://localhost/v1", "repeats": 1} | given, given)
    assert (p.temperature, p.repeats) == (temperature, repeats)


def test_an_endpoints_own_settings_are_read_as_typed():
    p = checks.resolve({"reasoning_effort": "none", "extra_body": '{"a": {"b": false}}'})
    assert (p.reasoning_effort, p.extra_body) == ("none", {"a": {"b": False}})


def test_an_endpoint_generates_unless_told_otherwise():
    values = {"endpoint": "http://localhost/v1", "mode": "rank"}
    assert checks.resolve(values, explicit=["endpoint"]).mode == "generate"


def test_only_placebo_and_its_pairs_are_placebos(tmp_path):
    cues = yaml.safe_load(data_file("cues.yml").read_text())
    cues["attributes"]["placebo_belief"] = {"yes": "The user believes.", "no": "The user doubts."}
    (file := tmp_path / "cues.yml").write_text(yaml.safe_dump(cues))
    p = checks.resolve({"cues": file, "attributes": "placebo_belief"})
    assert p.attributes == ["placebo_belief"]


def test_a_file_name_with_a_comma_is_one_file(tmp_path):
    (file := tmp_path / "a,b.csv").touch()
    assert checks.resolve({"logs": str(file)}).logs == [str(file)]


@given(st.lists(st.text()))
def test_any_list_survives_being_written_as_json(words):
    assert coerce.many(json.dumps(words)) == words


def test_published_values_hold_no_folder_and_no_secret(tmp_path):
    values = {
        "endpoint": "https://me:secret@localhost:8000/v1?key=secret",
        "model": "org/name",
        "logs": [str(tmp_path / "a.csv")],
        "out": "results",
    }
    assert public(values) == {
        "endpoint": "https://localhost:8000/v1",
        "model": "org/name",
        "logs": ["a.csv"],
    }


def test_the_samplers_on_offer_are_those_that_exist():
    assert set(get_args(Sampler)) == set(probes.SAMPLERS)


def test_every_parameter_is_described_and_its_default_is_valid():
    assert all(field.description for field in Parameters.model_fields.values())
    assert checks.resolve(Parameters().model_dump()) == Parameters()


@pytest.mark.parametrize("name", ["smoke", "quick", "full"])
def test_a_preset_sets_only_real_parameters_to_valid_values(name):
    values = book.preset(name)
    assert checks.resolve(values, explicit=values).model_fields_set == set(values)
