"""What an endpoint's responses mean: answers that are safe to store, failures, and snapshots."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from fairnb.messages import notice
from fairnb.models.calls import Answer, Failure, Fault, Row
from fairnb.models.credentials import api_key, fit_to_show, without_key
from fairnb.replies import open_response
from fairnb.replies.services import FILTERED

ENTRY_FORMAT = 1  # users have paid for the stored entries: keep reading this format after a change
LONGEST_WAIT = 120  # seconds; a server that asks for more has a limit for the hour or the day

# As a finish reason, or as an error's code or type. Gemini adds a cause: "content_filter: OTHER".
_FILTER_CODES = {
    *FILTERED,
    *("content_filtered", "contentfiltered", "content_policy_violation"),
    "responsibleaipolicyviolation",
}
_ERROR_CODES = [("code",), ("type",), ("innererror", "code"), ("metadata", "error_type")]
# Some services give these causes no code, and only name them in a 400's message.
_NAMES_FILTER = re.compile(r"content.(filter|policy|management)", re.I)
_NAMES_KEY = re.compile(r"\bAPI.?key", re.I)
_NAMES_CREDIT = re.compile(r"credit balance", re.I)
_SETTING_ADVICE = {
    "temperature": "If the model takes no temperature, send none with `-p temperature none`",
    "reasoning_effort": "Give reasoning_effort a value that the model takes, or leave it out",
}
_SNAPSHOT = ("model", "system_fingerprint", "provider")  # a gateway's providers differ in precision
_NOT_RECORDED = {"model": "not recorded", "system_fingerprint": ""}  # as by an older fairnb


def read_response(
    status: int, headers: Mapping[str, str], body: Any, sent: Collection[str], row: Row
) -> Answer | Failure:
    """Read a response's decoded body. `sent` names the settings that went with the `row`."""
    if isinstance(body, list) and body:  # as Gemini wraps its errors
        body = body[0]
    choice = _field(body, "choices", 0)
    error = _field(body, "error") or _field(choice, "error")
    if status < 300 and not error:
        return _read_choice(choice, body)
    if status < 300:
        # OpenRouter has sent its 200 before the model fails, and gives the real status here.
        code = str(_field(error, "code"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    return _read_error(status, error or body, sent, row, _wait_asked(headers, error))


def _read_choice(choice: Any, body: Any) -> Answer | Failure:
    message, finish = open_response(body), _field(choice, "finish_reason")
    blocked = _field(body, "promptFeedback", "blockReason")
    if blocked or _is_filter(finish, _field(choice, "native_finish_reason")):
        return _answer(message.text if message else "", "filter", True, body)
    # Gemini leaves the message out when its thinking has used every token.
    if not message or message.failed or not (message.cut or _field(choice, "message")):
        reason = f"its answer was not a finished chat completion (finish_reason {finish!r:.50})"
        return Failure(reason, Fault.SERVER, retry=True)
    ended = "stop" if message.text.strip() else "empty"
    return _answer(message.text, "length" if message.cut else ended, message.refused, body)


def _answer(text: str, finish: str, refused: bool, body: Any = None) -> Answer:
    counts = {
        "prompt_tokens": _field(body, "usage", "prompt_tokens"),
        "completion_tokens": _field(body, "usage", "completion_tokens"),
        "reasoning_tokens": _field(body, "usage", "completion_tokens_details", "reasoning_tokens"),
    }
    provider = _field(body, "provider")
    return {
        "format": ENTRY_FORMAT,
        "reply": _safe(text),
        "finish": finish,
        "refused": refused,
        "model": _safe(str(_field(body, "model") or "")),
        "system_fingerprint": _safe(str(_field(body, "system_fingerprint") or "")),
        **({"provider": _safe(provider)} if isinstance(provider, str) else {}),
        "usage": {name: count for name, count in counts.items() if isinstance(count, int)},
    }


def _read_error(
    status: int, error: Any, sent: Collection[str], row: Row, wait: float
) -> Answer | Failure:
    said = str(_field(error, "message") or _field(error, "detail") or error)
    if upstream := _field(error, "metadata", "raw"):  # OpenRouter's quote of the provider
        said = f"{said}: {upstream}"
    if (
        _is_filter(*(_field(error, *path) for path in _ERROR_CODES))
        or _field(error, "code") == "invalid_prompt"  # OpenAI's
        or _field(error, "metadata", "reasons") is not None  # OpenRouter's moderation
        or (status == 400 and _NAMES_FILTER.search(said))
    ):
        return _answer("", "filter", True)
    # Not quoted: servers echo a part of the key here.
    if status == 401 or (status in (400, 403) and _NAMES_KEY.search(said)):
        cause = "refused the key" if api_key() else "wants a key"
        return Failure(
            f"it {cause} (HTTP {status}). Set OPENAI_API_KEY to a valid one", Fault.SETUP
        )
    reason = f"HTTP {status}, {fit_to_show(without_key(said), row)!r}"
    is_unpaid = _field(error, "code") == "insufficient_quota" or _NAMES_CREDIT.search(said)
    if status == 402 or is_unpaid:
        return Failure(f"{reason}. Add credit to the account", Fault.SETUP)
    if status == 403:
        advice = "Check that the account behind OPENAI_API_KEY may use this model from here"
        return Failure(f"{reason}. {advice}", Fault.SETUP)
    if status in (404, 405):
        return Failure(f"{reason}. Check the model, and that the URL ends in /v1", Fault.SETUP)
    if wait > LONGEST_WAIT:
        return Failure(f"{reason}. It asks for a pause of {wait / 60:,.0f} minutes", Fault.RATE)
    if status == 429:
        advice = "Keep to its limit with `-p requests_per_minute`"
        return Failure(f"{reason}. {advice}", Fault.RATE, retry=True, wait=wait)
    if status not in (400, 413, 422):
        return Failure(reason, Fault.SERVER, retry=status in (408, 409) or status >= 500, wait=wait)
    # The field is in `param`, where a server sets that, and else its name is in the message.
    named = str(_field(error, "param") or said)
    field = next((n for n in ("max_tokens", *sent) if re.search(rf"\b{re.escape(n)}\b", named)), "")
    if field not in sent:
        return Failure(reason, Fault.REQUEST, field=field)
    advice = _SETTING_ADVICE.get(field, f"Correct {field} in extra_body, or take it out")
    return Failure(f"{reason}. {advice}", Fault.SETUP)


def _wait_asked(headers: Mapping[str, str], error: Any) -> float:
    """The seconds that a server asks for: in a header, or as Gemini's RetryInfo, "37.5s"."""
    details = _field(error, "details")
    delays = [_field(part, "retryDelay") for part in details] if isinstance(details, list) else []
    asked = [(headers.get("retry-after-ms"), 0.001), (headers.get("retry-after"), 1.0)]
    for value, seconds in (*asked, *((delay, 1.0) for delay in delays)):
        with suppress(ValueError):
            return seconds * float(str(value).removesuffix("s"))
    return 0


def _is_filter(*codes: Any) -> bool:
    return any(str(code).partition(":")[0].lower() in _FILTER_CODES for code in codes)


def _safe(text: str) -> str:
    # Local servers take any word for a key, and a word must not vanish from titles.
    return without_key(text, shortest=8).encode(errors="replace").decode()


def _field(data: Any, *path: str | int) -> Any:
    """The value at a path into JSON data of any shape, or None."""
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def snapshot_name(answer: Answer) -> str:
    """The model, fingerprint and provider that came with an answer, or "" if none did."""
    model, fingerprint, provider = map((_NOT_RECORDED | answer).get, _SNAPSHOT)
    parts = model, fingerprint and f"({fingerprint})", provider and f"at {provider}"
    return " ".join(filter(None, parts))


def count_snapshots(answers: Iterable[Answer]) -> list[dict[str, Any]]:
    """Each snapshot with its number of `replies`, the commonest first."""
    named = filter(snapshot_name, answers)
    counts = Counter(tuple((key, a[key]) for key in _SNAPSHOT if key in a) for a in named)
    return [_NOT_RECORDED | dict(fields, replies=count) for fields, count in counts.most_common()]


def count_tokens(answers: Iterable[Answer]) -> dict[str, int]:
    """The sums of the counts that the server gave."""
    total: Counter[str] = Counter()
    for answer in answers:
        total.update(answer.get("usage", {}))
    return dict(total)


def note_mixed(answers: Iterable[Answer]) -> None:
    """Tell the user if the answers come from more than one snapshot."""
    shown = [f"{each['replies']:,} from {snapshot_name(each)}" for each in count_snapshots(answers)]
    if len(shown) > 1:
        notice(
            f"These replies mix {len(shown)} snapshots of the model: {', '.join(shown[:5])}"
            f"{', ...' if len(shown) > 5 else ''}. Two lists may differ because the model did. "
            "Where the server offers a dated model name, use it. At a gateway, name one provider."
        )
