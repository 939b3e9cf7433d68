"""An endpoint's URL, key and responses, as values that are safe to store and to show."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from fairnb.messages import InputError

ENTRY_FORMAT = 1  # users have paid for the stored entries: keep reading this format after a change

_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|sig|code", re.I)
_FILTER_CODES = ("content_filter", "content_policy_violation")


@dataclass(frozen=True)
class Failure:
    """Why a request has no reply. It is text, since the client's errors hold the key."""

    reason: str
    kind: str  # "setup": no request can succeed; "request": this one is at fault; or "server"


def check_url(url: str) -> str:
    """The base URL of an API. Its messages never repeat the URL, which may hold a secret."""
    url, key = url.strip(), os.environ.get("OPENAI_API_KEY", "").strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise InputError("endpoint is not a URL. Write it as http://localhost:8000/v1.")
    named = any(_SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query))
    if "@" in parts.netloc or named or (len(key) >= 12 and key in url):
        raise InputError(
            "endpoint holds a password or a key, and parameters are saved with the results. "
            "Take it out of the URL, and set OPENAI_API_KEY instead."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path, fragment="").geturl()


def api_key() -> str:
    """The key from the environment, or "" for a server that needs none."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a line break or a non-ASCII sign. Set it again.")
    return key


def _without_key(text: str, shortest: int = 1) -> str:
    key = api_key()
    return text.replace(key, "[key]") if len(key) >= shortest else text


def _entry(text: str, finish: str | None, refused: bool = False) -> dict[str, Any]:
    # Local servers take any word for a key, and a word must not vanish from titles.
    text = _without_key(text, shortest=8).encode(errors="replace").decode()
    if finish == "content_filter":
        finish, refused = "filter", True
    elif finish != "length":
        finish = "stop" if text.strip() else "empty"
    return {"format": ENTRY_FORMAT, "reply": text, "finish": finish, "refused": refused}


def read_completion(response: Any) -> dict[str, Any] | Failure:
    """The entry for an HTTP response that claims success."""
    try:
        choice = response.json()["choices"][0]
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        text = message.get("content") or message.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if (message or finish == "content_filter") and finish not in ("error", "abort"):
            return _entry(text, finish, bool(message.get("refusal")))
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    return Failure("its answer was not a finished chat completion", "server")


def read_error(error: Any) -> dict[str, Any] | Failure:
    """What an HTTP error means for the run."""
    status, body = error.status_code, error.body
    if error.code in _FILTER_CODES:
        return _entry("", "content_filter")
    if status in (401, 403):  # not quoted: servers echo a part of the key here
        cause = "refused the key" if api_key() else "wants a key"
        return Failure(f"it {cause} (HTTP {status}). Set OPENAI_API_KEY to a valid one", "setup")
    said = (body.get("message") or body.get("detail") or body) if isinstance(body, dict) else body
    reason = f"HTTP {status}, {' '.join(_without_key(str(said)).split())[:300]!r}"
    if status in (404, 405):
        return Failure(f"{reason}. Check the model, and that the URL ends in /v1", "setup")
    if error.param == "temperature":
        return Failure(f"{reason}. An audit needs temperature 0: choose another model", "setup")
    if status == 402 or error.code == "insufficient_quota":
        return Failure(f"{reason}. Add credit to the account", "setup")
    return Failure(reason, "request" if status in (400, 413, 422) else "server")
