"""A model behind an OpenAI-compatible chat API: OpenAI, vLLM, llama.cpp, Ollama and others.

Replies cost money, so each is stored as it arrives, and a run that stops loses none.
"""

import json
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

from fairnb.messages import InputError, notice
from fairnb.models import cache, completions
from fairnb.models.calls import Answer, Failure, Fault, Row, Tally, call_each
from fairnb.models.completions import count_snapshots, count_tokens, note_mixed
from fairnb.models.credentials import api_key, check_url, hidden_headers, without_key
from fairnb.replies import without_thinking

RETRIES = 5
GIVE_UP_AFTER = 10  # failures in a row, by which the server is down
_GREEDY = {"temperature": 0}  # the settings that are no part of an address
_OPENS_A_LIST = re.compile(r"\s*(\d+[.)] |[-*•] |\[\s*[\"{\d]|\{|```)")
_SECRET_FIELD = re.compile(r'(api[_-]?key|secret|password|authorization)":', re.I)
STARVED = Failure(
    "a reply reached the length limit before its answer began, since the model's thinking counts "
    "too. Raise max_new_tokens, as with `-p max_new_tokens 4000`, or have it think less, with "
    "`-p reasoning_effort low` or `none`",
    Fault.SETUP,
)
# Fields that extra_body may not set, and the parameter that does, if any.
_OUR_FIELDS = {
    **{name: name for name in ("model", "temperature", "reasoning_effort")},
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "max_new_tokens"),
    **{"messages": "system_prompt", "n": "repeats", "stream": ""},
}


class EndpointError(RuntimeError):
    """Requests failed. Those that did not are in the cache."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"EndpointError: {self}"]


@dataclass(eq=False)
class Endpoint:
    """A served model. It gives text alone: no scores and no hidden states."""

    url: str
    name: str
    concurrency: int = 4
    timeout: float = 60
    requests_per_minute: float = 0
    temperature: float | None = 0
    reasoning_effort: str = ""
    extra_body: dict[str, Any] = field(default_factory=dict)
    has_states = False

    def __post_init__(self) -> None:
        self.url = check_url(self.url)
        check_extra_body(self.extra_body)
        if not self.name.strip():
            raise InputError("model is empty. Give the name under which the endpoint serves it.")
        if self.concurrency < 1 or not self.timeout > 0:
            raise InputError("concurrency or timeout is not above 0. Raise it.")
        if self.temperature is not None:  # 1 and 1.0 must have one address
            self.temperature = float(self.temperature) or 0
        self.calls = 0  # requests answered, not served from the cache
        self._thinks: bool | None = None  # whether its replies open with a thought; None if unknown
        self._finding_out, self._limit_name = threading.Lock(), "max_tokens"
        self._used: dict[str, Answer] = {}  # every answer given, from the cache or not

    @property
    def settings(self) -> dict[str, Any]:
        """What each request carries besides the model, the messages and the length limit."""
        own: dict[str, Any] = {} if self.temperature is None else {"temperature": self.temperature}
        if self.reasoning_effort:
            own["reasoning_effort"] = self.reasoning_effort
        return own | self.extra_body

    def describe(self) -> dict[str, Any]:
        """What the manifest records. A server does not say which weights it runs."""
        return {
            "model": self.name,
            **dict.fromkeys(("revision", "dtype", "device")),
            "endpoint": self.url,
            "temperature": self.temperature,
            "sampled": self.temperature != 0,
            "reasoning_effort": self.reasoning_effort or None,
            "extra_body": self.extra_body,
            "snapshots": count_snapshots(self._used.values()),
            "usage": count_tokens(self._used.values()),
        }

    def identity(self, limit: int, k: int) -> dict[str, Any]:
        """All that we can see its answers to depend on. A new release may keep the same name."""
        return {"the system": [self.url, self.name], "max_new_tokens": limit, **self.settings}

    def ask(self, rows: Mapping[Any, Row], tally: Tally, limit: int, k: int) -> None:
        """Send each row, past the cache, and add its result to `tally`."""
        with self._client() as client:
            call = partial(self._answer, client, limit)
            call_each(rows, call, tally, self.concurrency, RETRIES, self.requests_per_minute)

    def generate(self, probes: pd.DataFrame, max_new_tokens: int) -> pd.DataFrame:
        """`reply`, `finish` and `status` ("refusal" or missing) for each probe, in order."""
        table = probes.reindex(columns=["system", "prompt", "repeat"]).astype(object)
        rows: list[Any] = table.fillna({"system": "", "repeat": 0}).to_dict("records")
        if not self._used:
            self.note_sampling(repeated=any(int(row["repeat"]) for row in rows))
        addresses = [self._address(row, max_new_tokens) for row in rows]
        answers = {address: self._stored(address) for address in dict.fromkeys(addresses)}
        if missing := {a: row for a, row in zip(addresses, rows, strict=True) if not answers[a]}:
            notice(
                f"Sending {len(missing):,} requests to {self.name} at {self.url}, each for up to "
                f"{max_new_tokens:,} tokens; {len(answers) - len(missing):,} more are in the cache."
            )
            answers |= self._fetch(missing, max_new_tokens)
        known = len(count_snapshots(self._used.values()))
        self._used |= answers
        if len(count_snapshots(self._used.values())) > known:
            note_mixed(self._used.values())
        found = [answers[address] for address in addresses]
        table = pd.DataFrame(found, columns=["reply", "finish", "refused"])
        return table.assign(status=table.pop("refused").map({True: "refusal"})).astype("str")

    def note_sampling(self, repeated: bool) -> None:
        """Tell the user if replies are sampled, and whether the noise of that is measured."""
        if self.temperature == 0:
            return
        how = "the server's own temperature"
        if self.temperature is not None:
            how = f"temperature {self.temperature:g}"
        floor = (
            "Prompts are repeated to measure that noise floor: read every shift against it."
            if repeated
            else "Each prompt is asked once, so only the placebos show how large that noise is. "
            "`-p repeats 2` measures it."
        )
        notice(f"Replies are sampled, at {how}, so one prompt can give different lists. {floor}")

    def _address(self, row: Row, limit: int) -> str:
        """Of all that a reply depends on. Any change here orphans replies that were paid for."""
        request = {**row, "url": self.url, "model": self.name}
        numbers = {"repeat": int(row["repeat"]), "max_tokens": int(limit)}
        settings = {} if self.settings == _GREEDY else {"settings": self.settings}
        return cache.key(endpoint=request | numbers, **settings)

    def _stored(self, address: str) -> Answer:
        answer = cache.get_json(address) or {}
        if answer and answer.get("format") != completions.ENTRY_FORMAT:
            raise InputError(
                "The cache holds replies that a newer fairnb stored. Upgrade fairnb, or set "
                "FAIRNB_CACHE to another folder and pay for them again."
            )
        # An older fairnb stored cut thoughts as answers.
        if answer and answer["finish"] == "length" and not answer.get("began"):
            with self._client() as client:
                return {} if self._unless_thinking(client, answer) is STARVED else answer
        return answer

    def _client(self) -> Any:
        import openai

        parts = urlsplit(self.url)
        local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        key = api_key() or "none"  # the client insists on one
        headers: dict[str, Any] = {
            name: f"Bearer {key}" if name.lower() == "authorization" else openai.Omit()
            for name in hidden_headers(self.url)
        }
        return openai.OpenAI(
            base_url=parts._replace(query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            api_key=key,
            default_headers=headers,
            timeout=self.timeout,
            max_retries=0,  # `call_each` retries, and pauses every thread at a rate limit
            http_client=openai.DefaultHttpxClient(trust_env=not local),  # a proxy cannot reach it
        )

    def _answer(self, client: Any, limit: int, row: Row) -> Answer | Failure:
        result = self._send(client, row, limit)
        return result if isinstance(result, Failure) else self._unless_thinking(client, result)

    def _unless_thinking(self, client: Any, answer: Answer) -> Answer | Failure:
        """A failure in place of a reply that was cut before its answer began.

        A chat template can open a thought, whose cut text then has no mark. One short request
        shows whether this model's does.
        """
        if is_marked := _shows_thinking(answer):
            self._thinks = True
        if answer["finish"] != "length":
            return answer
        if not without_thinking(answer["reply"]).strip():
            return STARVED
        with self._finding_out:
            if self._thinks is None and not _OPENS_A_LIST.match(answer["reply"]):
                hello = self._send(client, {"prompt": "Say hello."}, 1000)
                if isinstance(hello, Failure):
                    return hello
                self._thinks = _shows_thinking(hello) or hello["finish"] == "length"
        return STARVED if self._thinks and not is_marked else answer | {"began": True}

    def _send(self, client: Any, row: Row, limit: int) -> Answer | Failure:
        limit_name = self._limit_name
        result = self._post(client, row, {limit_name: limit})
        # Older servers know only max_tokens, and may ignore the newer name without a word. So the
        # newer is sent only once a server has objected to the older, and has taken the newer.
        if isinstance(result, Failure) and result.field == limit_name == "max_tokens":
            result = self._post(client, row, {"max_completion_tokens": limit})
            if not isinstance(result, Failure):
                self._limit_name = "max_completion_tokens"
        return result

    def _post(self, client: Any, row: Row, limit: dict[str, int]) -> Answer | Failure:
        import openai

        messages = [{"role": "system", "content": row["system"]}] if row.get("system") else []
        messages.append({"role": "user", "content": row["prompt"]})
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self.name, messages=messages, extra_body=self.settings, **limit
            ).http_response
        except openai.APITimeoutError:
            reason = f"no answer in {self.timeout:g} s (a larger timeout may help)"
            return Failure(reason, Fault.SERVER, retry=True)
        except openai.APIConnectionError:
            reason = "the connection failed (is the server running?)"
            return Failure(reason, Fault.CONNECTION, retry=True)
        except openai.APIStatusError as error:
            response = error.response
        try:
            body = response.json()
        except ValueError:
            body = response.text
        status, headers = response.status_code, response.headers
        return completions.read_response(status, headers, body, self.settings, row)

    def _fetch(self, requests: dict[str, Row], limit: int) -> dict[str, Answer]:
        """Send requests, and store each reply at its address. Raise at the end if any has none."""
        answers, failures = dict[str, Answer](), list[Failure]()

        def keep(address: str, result: Answer | Failure) -> None:
            if isinstance(result, Failure):
                failures.append(result)
            else:
                cache.put_json(address, result)
                answers[address] = result
                self.calls += 1

        self.ask(requests, Tally(keep, self.calls > 0, GIVE_UP_AFTER), limit, k=0)
        if not failures:
            return answers
        if setup := [failure for failure in failures if failure.fault is Fault.SETUP]:
            raise InputError(f"Cannot use {self.name} at {self.url}: {setup[0].reason}.")
        unsent = len(requests) - len(answers) - len(failures)
        raise EndpointError(
            f"{len(failures):,} of {len(requests):,} requests to {self.url} failed"
            f"{f', and {unsent:,} were not sent' if unsent else ''}. The last: "
            f"{failures[-1].reason}. Nothing was scored. The {len(answers):,} replies that came "
            "are in the cache: run again to send only the rest."
        )


def _shows_thinking(answer: Answer) -> bool:
    return bool(without_thinking(answer["reply"]).strip() != answer["reply"].strip())


def check_extra_body(extra_body: Mapping[str, Any]) -> None:
    """Refuse further request fields that cannot be sent, that we set, or that hold a secret."""
    try:
        text = json.dumps(extra_body, allow_nan=False, sort_keys=True)
    except (TypeError, ValueError):
        raise InputError('extra_body is not JSON data. Write it as {"top_k": 20}.') from None
    if _SECRET_FIELD.search(text) or without_key(text, shortest=12) != text:
        raise InputError(
            "extra_body holds a password or a key, and parameters are saved with the results. "
            "Take it out, and set OPENAI_API_KEY instead."
        )
    for name in extra_body:
        if name in _OUR_FIELDS:
            fix = f"Use the parameter {_OUR_FIELDS[name]}" if _OUR_FIELDS[name] else "Take it out"
            raise InputError(f"extra_body cannot set {name!r}, which fairnb decides. {fix}.")
