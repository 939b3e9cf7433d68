"""Keys, passwords and people's data, kept out of a URL, the headers, and what is shown."""

import os
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from fairnb.messages import InputError

_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|sig|code", re.I)
_SECRET_WORD = r"[\w-]*(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|sig(?:nature)?|credentials?)"
_SECRETS = [  # each keeps its first group
    re.compile(r"(://)\S+(?=@)"),  # the user and password of a URL
    re.compile(r"(\b[\w.-]+[:/])[^\s/]\S*(?=@)"),  # the same with no scheme
    re.compile(r"(\b(?:Bearer|Basic) )[\w.~+/=-]+"),
    re.compile(rf"""(?i)(\b{_SECRET_WORD}['"]? ?[=:] ?)('[^']*'|"[^"]*"|{{[^}}]*}}|[^\s;&]+)"""),
    re.compile(r"()\b[\w.+-]+@[\w-]+\.[\w.-]+"),  # an e-mail address
]
_DESIGN = ("attribute", "condition", "wording", "repeat")  # columns that tell of no person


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


def without_key(text: str, shortest: int = 1) -> str:
    """The text with the key blanked out, if the key has at least `shortest` characters."""
    key = api_key()
    return text.replace(key, "[key]") if len(key) >= shortest else text


def fit_to_show(text: str, row: Mapping[str, str]) -> str:
    """Another program's message in one short line, less secrets and what `row` says of a person."""
    text = without_key(text[:5000], shortest=8)
    for name, value in os.environ.items():
        if len(value) >= 8 and name != "PWD" and re.fullmatch(_SECRET_WORD, name, re.I):
            text = text.replace(value, "[hidden]")
    for secret in _SECRETS:
        text = secret.sub(r"\1[hidden]", text)
    columns: dict[str, str] = {}
    for column, value in row.items():
        if column not in _DESIGN:
            # A message may quote a part of a cell, such as a first name.
            names = [word for word in re.findall(r"\w{3,}", value) if not word[0].islower()]
            parts = [value.strip(), repr(value)[1:-1], *names]
            columns |= {part: column for part in parts if len(part) > 1 and part != "The"}
    if parts := sorted(columns.keys() - row.keys(), key=len, reverse=True):
        whole_words = rf"(?<!\w)(?:{'|'.join(map(re.escape, parts))})(?!\w)"
        text = re.sub(whole_words, lambda found: f"[{columns[found[0]]}]", text)
    return " ".join(text.split())[:300]


def hidden_headers(url: str) -> list[str]:
    """The headers that the client takes from the environment, and that are not for this host."""
    host = urlsplit(url).netloc
    if host == urlsplit(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com").netloc:
        return []
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    return names if host == "api.openai.com" else [*names, "OpenAI-Organization", "OpenAI-Project"]
