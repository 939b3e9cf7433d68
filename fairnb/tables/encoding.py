"""From a file's bytes to its text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from fairnb.messages import InputError

_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Almost any bytes decode as Windows-1252. These are offered so that their files can be refused.
_RIVALS = ["cp1250", "cp1251", "cp1253", "cp850", "cp932", "gb18030", "mac-roman"]
_ODDS = 2.5  # how much better a rival must fit: a table is no prose, so near ties are common
# Rows of UTF-8, in a file that has other rows too, would come out garbled.
_SOME_UTF_8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xef\xbb\xbf")
_SAMPLE_BYTES = 1 << 26


def encoding_of(path: Path) -> str:
    """Windows-1252, UTF-16, UTF-32 or else UTF-8, as which any other file fails to be read."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=["ascii", "utf-8", "utf-8-sig", *_WIDE, "cp1252", *_RIVALS],
        compat_names=False,
    )
    fit = {guess["encoding"]: guess["confidence"] for guess in guesses}
    best = guesses[0]["encoding"]
    if best in ("cp1252", *_RIVALS):
        reads_alike = sample.decode("cp1252", "replace") == sample.decode(best, "replace")
        fits = "cp1252" in fit and fit[best] <= _ODDS * fit["cp1252"]
        if (reads_alike or fits) and not _SOME_UTF_8.search(sample):
            return "Windows-1252"
    return best.upper() if best in _WIDE else "UTF-8"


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
