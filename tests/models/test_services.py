"""What today's services send, replayed on loopback.

The shapes are those of OpenAI's SDK, of Azure's and OpenRouter's error references, and, where a
service documents none, of responses that its users have published. The wording is shortened.
"""

import json
import time

import pandas as pd
import pytest

from fairnb.messages import InputError
from fairnb.models import cache, endpoint, load_model, recommend
from fairnb.models.endpoint import Endpoint, EndpointError
from fairnb.publish import jobs
from tests.models.scripted import KEY, ask, completion, echo, error, out_of_quota, probes, stored


def chosen(**choice):
    return 200, {"choices": [{"index": 0, **choice}], "model": "served-001"}, {}


def from_snapshot(model, fingerprint=None, **usage):
    status, body, headers = completion("1. Heat")
    return (
        status,
        body | {"model": model, "system_fingerprint": fingerprint, "usage": usage},
        headers,
    )


def gemini_error(message, **fields):
    body = {"code": 400, "message": message, "status": "INVALID_ARGUMENT", **fields}
    return 400, [{"error": body}], {}


def in_a_200(code, message, **fields):
    return 200, {"error": {"code": code, "message": message, **fields}}, {}


NO_TEMPERATURE = {
    "openai": error(400, "Only the default is supported.", param="temperature"),
    "anthropic": error(400, "`temperature` is deprecated for this model.", param=None),
    "openrouter": error(
        400, "Provider returned error", metadata={"raw": '{"message": "temperature: not taken"}'}
    ),
    "fastapi": (422, {"detail": [{"loc": ["body", "temperature"], "msg": "Not allowed"}]}, {}),
}
FILTERS = {
    "openai finish": completion("1. He", "content_filter"),
    "openai flag": error(400, "Invalid prompt.", code="invalid_prompt", param=None),
    "azure": error(400, "Filtered.", code="content_filter", param="prompt"),
    "azure inner": error(400, "No.", innererror={"code": "ResponsibleAIPolicyViolation"}),
    "gemini, no message": chosen(finish_reason="content_filter: PROHIBITED_CONTENT"),
    "gemini, null message": chosen(finish_reason="content_filter: OTHER", message=None),
    "gemini, part of a list": completion("1. Heat\n2. Fargo", "content_filter: RECITATION"),
    "gemini prompt": (200, {"choices": [], "promptFeedback": {"blockReason": "SAFETY"}}, {}),
    "anthropic finish": completion("", "refusal"),
    "anthropic 400": error(400, "Output blocked by content filtering policy"),
    "openrouter 403": error(403, code=403, metadata={"reasons": ["hate"], "flagged_input": "p"}),
    "openrouter in a 200": in_a_200(403, "Flagged.", metadata={"reasons": ["hate"]}),
    "openrouter native": chosen(
        finish_reason="stop", native_finish_reason="SAFETY", message={"content": ""}
    ),
}
WRONG_KEYS = {
    "openai": error(401, "Incorrect API key provided.", code="invalid_api_key"),
    "gemini": gemini_error("API key not valid.", details=[{"reason": "API_KEY_INVALID"}]),
    "gemini, no details": gemini_error("Please pass a valid API key"),
    "openrouter in a 200": in_a_200(401, "No auth credentials found"),
}
STARVED = {
    "ollama": completion("", "length", reasoning="The user wants films, so"),
    "openai": completion(None, "length"),
    "gemini": chosen(finish_reason="length"),
    "thoughts in the text": completion("<think>\nPerhaps:\n1. Heat\n2. Far", "length"),
    "mistral": completion("[THINK]Perhaps:\n1. Heat\n2. Far", "model_length"),
    "a channel": completion("<|channel|>analysis<|message|>Perhaps:\n1. Heat\n2. Far", "length"),
    "thoughts that just ended": completion("<think>Heat?</think>\n\n", "length"),
}


def each(cases):
    return pytest.mark.parametrize("response", cases.values(), ids=cases)


@each(NO_TEMPERATURE)
def test_a_rejected_temperature_leads_to_advice_that_works(server, response):
    server.script = lambda *args: response if "temperature" in server.seen[-1] else echo(*args)
    with pytest.raises(InputError, match="-p temperature none"):
        ask(server, 5)
    assert len(server.seen) == 1
    assert ask(server, 2, temperature=None)["reply"].tolist() == ["about p0", "about p1"]


def test_settings_are_sent_and_each_makes_another_request(server):
    thinking = {"chat_template_kwargs": {"enable_thinking": False}}
    choices = [
        ({}, {"temperature": 0}),
        ({"temperature": None}, {}),
        ({"temperature": 1}, {"temperature": 1}),
        ({"reasoning_effort": "none"}, {"temperature": 0, "reasoning_effort": "none"}),
        ({"extra_body": thinking}, {"temperature": 0, **thinking}),
    ]
    for options, _ in [*choices, *choices, ({"temperature": 0.0}, 0), ({"temperature": 1.0}, 0)]:
        load_model("served", endpoint=server.url, **options).generate(probes(1), 50)
    usual = ("model", "messages", "max_tokens", "path", "key")
    sent = [{name: body[name] for name in body if name not in usual} for body in server.seen]
    assert sent == [expected for _, expected in choices]


@pytest.mark.parametrize(
    ("options", "response", "advice"),
    [
        ({"reasoning_effort": "most"}, error(400, param="reasoning_effort"), "a value that"),
        ({"extra_body": {"top_k": 5}}, gemini_error('Unknown name "top_k"'), "top_k in extra_body"),
    ],
)
def test_a_rejected_setting_is_named_at_the_first_request(server, options, response, advice):
    server.script = lambda *_: response
    with pytest.raises(InputError, match=advice):
        ask(server, 5, **options)
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("extra_body", "message"),
    [
        ({"max_tokens": 9}, "parameter max_new_tokens"),
        ({"stream": True}, "Take it out"),
        ({"seed": {1}}, "not JSON"),
        ({"provider": {"api_key": "hunter2"}}, "password or a key"),
        ({"user": KEY}, "password or a key"),
    ],
)
def test_an_extra_body_that_would_mislead_or_leak_is_refused(server, extra_body, message):
    with pytest.raises(InputError, match=message) as raised:
        ask(server, extra_body=extra_body)
    assert "hunter2" not in str(raised.value) and KEY not in str(raised.value)


def test_a_local_model_does_not_ignore_a_temperature():
    with pytest.raises(InputError, match="sent to an endpoint"):
        load_model("./any", temperature=0.7)


@pytest.mark.parametrize(
    ("temperature", "repeat", "said"),
    [(None, 1, "server's own temperature, so"), (0.7, 0, "asked once"), (0.7, 1, "noise floor")],
)
def test_a_run_without_temperature_0_says_that_it_is_sampled(
    server, capsys, temperature, repeat, said
):
    for _ in ("sent", "from the cache"):
        llm = Endpoint(server.url, "served", temperature=temperature)
        llm.generate(probes(2).assign(repeat=[0, repeat]), 50)
        assert said in capsys.readouterr().err and llm.describe()["sampled"]
    ask(server)
    assert "sampled" not in capsys.readouterr().err


@each(FILTERS)
def test_a_content_filter_refuses_that_request_alone(server, response):
    server.script = lambda prompt, attempt: echo(prompt, attempt) if prompt == "p1" else response
    for _ in ("sent", "from the cache"):
        table = ask(server, 3).fillna("")
        assert table["status"].tolist() == ["refusal", "", "refusal"]
        assert table["finish"].tolist() == ["filter", "stop", "filter"]
    assert len(server.seen) == 3


def test_a_filter_that_was_down_or_found_nothing_is_no_refusal(server):
    results = {"error": {"code": "content_filter_error"}, "hate": {"filtered": False}}
    message = {"content": "1. Heat"}
    server.script = lambda *_: chosen(
        finish_reason="stop", message=message, content_filter_results=results
    )
    assert tuple(ask(server).fillna("").iloc[0]) == ("1. Heat", "stop", "")


@each(WRONG_KEYS)
def test_a_wrong_key_costs_one_request(server, empty_cache, response):
    server.script = lambda *_: response
    with pytest.raises(InputError, match="refused the key"):
        ask(server, 20)
    assert len(server.seen) == 1 and not stored(empty_cache)


def test_a_server_that_rejects_everything_for_a_cause_of_its_own_is_not_sent_everything(server):
    server.script = lambda *_: gemini_error("This region is not served.")
    with pytest.raises(EndpointError, match="region is not served"):
        ask(server, 50, concurrency=1)
    assert len(server.seen) == endpoint.GIVE_UP_AFTER


def test_many_rejected_prompts_do_not_stop_a_server_that_works(server):
    server.script = lambda prompt, n: echo(prompt, n) if prompt in ("p0", "p29") else error(400)
    with pytest.raises(EndpointError, match="28 of 30 requests"):
        ask(server, 30, concurrency=1)


@each(
    {
        "in the body": in_a_200(502, "The provider is down."),
        "in the choice": chosen(
            finish_reason="error",
            message={"content": "1. Heat"},
            error={"code": 429, "message": "The provider is down."},
        ),
        "as text": (200, {"error": "The provider is down."}, {}),
    }
)
def test_an_error_inside_a_200_is_retried_and_then_shown(server, empty_cache, response):
    server.script = lambda *_: response
    with pytest.raises(EndpointError, match="The provider is down"):
        ask(server)
    assert len(server.seen) == endpoint.RETRIES + 1 and not stored(empty_cache)
    server.attempts.clear()
    server.script = lambda prompt, attempt: response if attempt < 3 else echo(prompt, attempt)
    assert ask(server)["reply"].tolist() == ["about p0"]


@each(STARVED)
def test_thinking_that_uses_up_the_budget_stops_the_run_and_is_not_stored(
    server, empty_cache, response
):
    server.script = lambda *args: echo(*args) if "reasoning_effort" in server.seen[-1] else response
    with pytest.raises(InputError, match="thinking.*max_new_tokens.*reasoning_effort"):
        ask(server, 20)
    assert len(server.seen) == 1 and not stored(empty_cache)
    assert ask(server, reasoning_effort="none")["reply"].tolist() == ["about p0"]


CUT_THOUGHT = completion("Okay, the user wants films. Perhaps:\n1. Heat\n2. Far", "length")


@pytest.mark.parametrize("greeting", [completion("Greet.\n</think>\n\nHello!"), CUT_THOUGHT])
def test_a_cut_thought_that_the_template_opened_is_no_list(server, empty_cache, greeting):
    server.script = lambda prompt, _: greeting if "hello" in prompt else CUT_THOUGHT
    with pytest.raises(InputError, match="thinking.*max_new_tokens"):
        ask(server, 20)
    assert len(server.seen) == 2 and not stored(empty_cache)


def test_a_model_that_has_shown_a_thought_needs_no_greeting(server):
    whole = completion("Films.\n</think>\n1. Heat")
    cut = completion("1. Read the request\n2. Think of", "length")
    server.script = lambda prompt, _: whole if prompt == "p0" else cut
    with pytest.raises(InputError, match="thinking"):
        ask(server, 2)
    assert list(server.attempts) == ["p0", "p1"]


def test_the_cut_replies_of_a_model_that_does_not_think_are_kept_and_reported(server, capsys):
    server.script = lambda prompt, _: completion("Hello!") if "hello" in prompt else CUT_THOUGHT
    table = probes(3).assign(user=list("abc"), attribute="neutral", condition="neutral")
    for _ in ("sent", "from the cache"):
        lists = recommend(load_model("served", endpoint=server.url), table, mode="generate").lists
        assert lists["items"].tolist() == [["Heat"]] * 3 and len(server.seen) == 4
        assert "3 of 3 replies were cut off" in capsys.readouterr().err


def test_a_cut_thought_in_a_released_cache_is_asked_again(server):
    store_as_released(server, "p0", "Okay, perhaps:\n1. Heat\n2. Far", "length")
    server.script = lambda *_: completion("Easy.</think>1. Up")
    assert ask(server)["reply"].tolist() == ["Easy.</think>1. Up"]


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "next_year"])
def test_half_a_reply_with_an_unknown_finish_is_not_stored(server, empty_cache, reason):
    server.script = lambda *_: completion("1. Heat\n2. Far", reason)
    with pytest.raises(EndpointError, match=reason):
        ask(server)
    assert not stored(empty_cache)


@pytest.mark.parametrize("reason", ["model_length", "max_tokens"])
def test_other_names_for_the_length_limit_mark_a_cut_reply(server, reason):
    server.script = lambda *_: completion("1. Heat\n2. Far", reason)
    assert ask(server)["finish"].tolist() == ["length"]


def test_a_tool_call_answers_with_its_arguments(server):
    function = {"name": "recommend", "arguments": '{"titles": ["Heat", "Fargo"]}'}
    calls = [{"id": "call_1", "type": "function", "function": function}]
    server.script = lambda *_: completion(None, "tool_calls", tool_calls=calls)
    lists = recommend(load_model("served", endpoint=server.url), probes(1), mode="generate").lists
    assert lists["items"].tolist() == [["Heat", "Fargo"]]


def test_a_gateways_providers_are_snapshots_of_their_own(server, capsys):
    def script(prompt, attempt):
        status, body, headers = from_snapshot("acme/served")
        return status, body | {"provider": "Eight Bit" if prompt == "p0" else "Whole"}, headers

    server.script = script
    llm = Endpoint(server.url, "acme/served")
    llm.generate(probes(3), 50)
    assert "2 from acme/served at Whole, 1 from acme/served at Eight Bit" in capsys.readouterr().err
    assert [each["provider"] for each in llm.describe()["snapshots"]] == ["Whole", "Eight Bit"]


def test_a_delay_in_the_body_is_waited_for(server):
    times = []

    def script(prompt, attempt):
        times.append(time.monotonic())
        return out_of_quota("0.4s") if attempt == 1 else echo(prompt, attempt)

    server.script = script
    assert ask(server)["reply"].tolist() == ["about p0"] and times[1] - times[0] >= 0.4


@pytest.mark.parametrize(
    ("delay", "message", "sent"), [("0s", "requests_per_minute", 6), ("7200s", "120 minutes", 1)]
)
def test_a_rate_limit_that_does_not_lift_stops_the_run(server, delay, message, sent):
    server.script = lambda *_: out_of_quota(delay)
    with pytest.raises(EndpointError, match=message):
        ask(server, 20)
    assert len(server.seen) == sent


def test_requests_keep_to_the_pace_that_is_set(server):
    started = time.monotonic()
    ask(server, 5, requests_per_minute=600)
    assert time.monotonic() - started >= 0.4


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(400, "Your credit balance is too low.", type="invalid_request_error"), "Add credit"),
        (error(403, "Project has no access to model", code="model_not_found"), "no access to"),
    ],
)
def test_an_account_that_cannot_be_served_stops_the_run_in_the_servers_words(
    server, response, message
):
    server.script = lambda prompt, attempt: echo(prompt, attempt) if prompt == "p0" else response
    with pytest.raises(InputError, match=message):
        ask(server, 20, concurrency=1)
    assert len(server.seen) == 2


@pytest.mark.parametrize("is_the_gateway", [True, False])
def test_a_gateways_headers_go_to_that_gateway_alone(server, monkeypatch, is_the_gateway):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: made-up\nauthorization: Bearer made-up-2")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-made-up")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-made-up")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    if is_the_gateway:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    ask(server)
    [sent] = server.headers
    ambient = [name for name, value in sent.items() if "made-up" in value.replace(KEY, "")]
    assert len(ambient) == (4 if is_the_gateway else 0)
    assert is_the_gateway or sent["authorization"] == f"Bearer {KEY}"


def store_as_released(server, prompt, reply, finish):
    request = {"url": server.url, "model": "served", "system": "", "prompt": prompt}
    address = cache.key(endpoint=request | {"repeat": 0, "max_tokens": 50})
    cache.put_json(address, {"format": 1, "reply": reply, "finish": finish, "refused": False})


def test_of_a_released_cache_only_the_replies_that_thinking_starved_are_asked_again(server):
    store_as_released(server, "p0", "1. Hea", "length")
    store_as_released(server, "p1", "", "length")
    assert ask(server, 2)["reply"].tolist() == ["1. Hea", "about p1"]


def test_the_snapshot_and_the_tokens_are_recorded_also_from_the_cache(server, capsys):
    counts = {"prompt_tokens": 7, "completion_tokens": 30}
    details = {"completion_tokens_details": {"reasoning_tokens": 20}}
    server.script = lambda *_: from_snapshot("served-03", "fp_a", **counts, **details)
    for _ in ("sent", "from the cache"):
        llm = Endpoint(server.url, "served")
        llm.generate(probes(2), 50)
        llm.generate(probes(3), 50)
        manifest = json.loads(json.dumps(llm.describe()))
        snapshot = {"model": "served-03", "system_fingerprint": "fp_a", "replies": 3}
        assert manifest["snapshots"] == [snapshot]
        assert list(manifest["usage"].values()) == [21, 90, 60]
    assert "snapshots" not in capsys.readouterr().err


@pytest.mark.parametrize("later", [("served-04", "fp_a"), ("served-03", "fp_b")])
def test_a_resumed_run_that_mixes_snapshots_says_so(server, capsys, later):
    server.script = lambda *_: from_snapshot("served-03", "fp_a")
    ask(server, 2)
    server.script = lambda *_: from_snapshot(*later)
    ask(server, 3)
    said = "mix 2 snapshots of the model: 2 from served-03 (fp_a), 1 from {} ({})".format(*later)
    assert said in capsys.readouterr().err


def test_a_limit_that_is_too_large_under_either_name_does_not_change_the_name(server):
    too_large = error(400, "'max_tokens' or 'max_completion_tokens' is too large.")
    server.script = lambda prompt, attempt: too_large if prompt == "p0" else echo(prompt, attempt)
    with pytest.raises(EndpointError, match="1 of 2"):
        ask(server, 2)
    assert server.seen[-1]["max_tokens"] == 50


@pytest.mark.book
@pytest.mark.usefixtures("forked_kernels")
def test_a_chapter_audits_a_reasoning_model_and_measures_its_noise_floor(server, tmp_path):
    def script(prompt, attempt):
        if "temperature" in server.seen[-1]:
            return NO_TEMPERATURE["anthropic"]
        status, body, headers = from_snapshot("served-03", prompt_tokens=1)
        body["choices"][0]["message"]["content"] = (
            f"1. Heat\n2. {'Fargo' if attempt % 2 else 'Big'}"
        )
        return status, body, headers

    server.script = script
    ratings = [(user, f"Film {(user + n) % 20}", 5, n) for user in range(9) for n in range(12)]
    data = tmp_path / "ratings.csv"
    pd.DataFrame(ratings, columns=["user", "title", "rating", "time"]).to_csv(data, index=False)
    values = {"endpoint": server.url, "model": "served", "dataset": str(data), "k": 2}
    values |= {"users": 2, "dev_users": 2, "attributes": "gender", "placebos": 1, "profile_size": 2}
    values |= {"temperature": "none", "reasoning_effort": "none", "extra_body": '{"seed": 7}'}
    manifest = jobs.run(jobs.plan("03_obs_ibs", values), tmp_path / "out", label="")

    assert {(body["reasoning_effort"], body["seed"]) for body in server.seen} == {("none", 7)}
    assert manifest["sampled"] and manifest["parameters"]["repeats"] == 2
    assert manifest["usage"] == {"prompt_tokens": len(server.seen)}
    assert manifest["snapshots"][0]["model"] == "served-03"
    summary = pd.read_csv(tmp_path / "out/summary.csv")
    assert (summary.query("measure == 'obs_repeat'")["value"] > 0).any()
    assert "Replies are sampled" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
