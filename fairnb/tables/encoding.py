"""From a file's bytes to its text."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from charset_normalizer import from_bytes

from fairnb.messages import InputError

# The encodings that we promise, by charset_normalizer's names, in the order of preference.
_NAMES = {"utf_8": "UTF-8", "cp1252": "Windows-1252"}
_SAMPLE_BYTES = 1 << 26
# Almost any bytes decode as Windows-1252. These would come out garbled, and so are refused.
_GARBLED = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xef\xbb\xbf"  # UTF-8, among bytes that are not
    rb"|[\x80-\x9f\xa1-\xff]{4}"  # Cyrillic, Greek or an East Asian code page
    rb"|[a-z][\x82-\x84\x86-\x8a\x8e\x9f\xd5][a-z]"  # Mac Roman or DOS accents inside a word
)
# Windows-1250 has other letters at these bytes, which then stand where no Western word has them.
_MOVED = re.compile("(?i)[£¥¯³¹ºª¼¾¿œæèêìñòõøùûãðþ]")
_MISSPELT = re.compile(
    r"(?i)[a-zó][£¥¯³¹¼¾¿][a-zêó¹]|[a-z]{2}[aeiouy]³|[£¼¯][aeiouyó][a-z]"  # Michał, Łódź
    r"|ñ(?![aeiouyáéíóú])|œ(?![uids])|iæ\b|[aeiouš]æ[aeiu]"  # Gdańsk, Śląsk, Ivić
    r"|[ìù][a-zøè]|[èøì]\w*[áíýšž]|[áíýšž]\w*[èøì]"  # Věra, Jiří, Dvořák
    r"|è([aeioukj]|ti(?!c))|[iou]èn[aio]|[aei]è\b|aè"  # Černý, Kovač
    r"|õ[sk]?\b|[áéó]\w*õ[^e]|õ\w*[áéí]"  # Erdős, Győző
    r"|ã[b-df-hj-np-rt-z]|(ic|al|ar|sc|ez)ã\b|[a-z]þ[aiã]|(?<![n\d.])[ºª][a-z]"  # Brăila, Iaşi
)
# Turkish and Baltic letters turn into ð, þ and ý, beside accents that are not Icelandic's.
_NOT_ICELANDIC = re.compile(r"(?i)[ðþý]\w*[âçüàèëîû]|[âçüàèëîû]\w*[ðþý]|\A[^áéíóúæ]*+\Z")


def encoding_of(path: Path) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252. Else UnicodeError."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES) + file.readline()  # it ends with a whole character
    if (wide := json.detect_encoding(sample)).startswith(("utf-16", "utf-32")):
        return wide.upper()  # told by its byte-order mark, or else by its zero bytes
    # The library scores text as prose, and a table is none, so it gets little to score.
    unscored: dict[str, Any] = {"threshold": math.inf, "steps": 1, "chunk_size": 32}
    matches = from_bytes(sample, cp_isolation=list(_NAMES), preemptive_behaviour=False, **unscored)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    encoding = next((shown for name, shown in _NAMES.items() if name in fitting), "")
    if not encoding:
        raise UnicodeError
    if encoding == "Windows-1252":
        _refuse_other_code_pages(sample, path)
    return encoding


def _refuse_other_code_pages(sample: bytes, path: Path) -> None:
    """Stop if bytes that decode as Windows-1252 seem to have been written as something else."""
    if _GARBLED.search(sample):
        raise UnicodeError
    text = sample.decode("cp1252")
    _refuse_central_european(text, path)
    if re.search("(?i)[ðþý]", text) and _NOT_ICELANDIC.search(text):
        raise UnicodeError


def _refuse_central_european(text: str, path: Path) -> None:
    """Stop if the text may be Windows-1250. One odd word among many Western ones is no sign."""
    words = {word for word in set(re.split(r"[\s,;|]", text)) if _MOVED.search(word)}
    odd = sorted(word for word in words if _MISSPELT.search(word))
    if len(odd) > len(words) / 5:
        other = odd[0].encode("cp1252").decode("cp1250", "replace")
        raise InputError(
            f"The encoding of {path.name} is ambiguous: it has {odd[0][:40]!r} in Windows-1252, "
            f"and {other[:40]!r} in Windows-1250. Save it as UTF-8 (in a spreadsheet, CSV UTF-8)."
        )


def open_text(path: Path, encoding: str) -> TextIO:
    """The file's text, with its line ends as they are and no byte-order mark."""
    return path.open(encoding="utf-8-sig" if encoding == "UTF-8" else encoding, newline="")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a file that cannot be opened or decoded into a message."""
    try:
        yield
    except OSError as error:
        file = error.filename or path
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252, or it mixes them. "
            "Save it as UTF-8 (in a spreadsheet, CSV UTF-8)."
        ) from None


def first_lines(path: Path) -> str:
    """The ASCII in a file's first lines, in lower case: enough to recognise a format by."""
    with path.open("rb") as file:
        return file.read(4096).replace(b"\0", b"").decode("ascii", "ignore").lower()
