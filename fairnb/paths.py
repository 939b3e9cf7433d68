"""Where the book's files and the cache are."""

import os
from pathlib import Path

from fairnb.messages import InputError


def packaged_book() -> Path:
    """The book that came with this package: inside an installed wheel, or the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_book" if (package / "_book").is_dir() else package.parent


def book_root() -> Path:
    """The book in use: `FAIRNB_BOOK`, a copy at or above the working folder, or the package's."""
    if named := os.environ.get("FAIRNB_BOOK"):
        return Path(named).expanduser().resolve()
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "data" / "cues.yml").is_file():
            return folder
    return packaged_book()


def data_file(name: str, book: Path | None = None) -> Path:
    """A file under the book's `data/`. A copy of the book that lacks it gets the package's."""
    own, packaged = (book or book_root()) / "data" / name, packaged_book() / "data" / name
    return packaged if packaged.is_file() and not own.exists() else own


def cache_dir(part: str) -> Path:
    """A folder of the cache, which `FAIRNB_CACHE` moves. It is made if it is missing."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("FAIRNB_CACHE") or home / "fairnb").expanduser().resolve() / part
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the cache folder {folder}: {error.strerror}. "
            "Set FAIRNB_CACHE to a folder that you can write to."
        ) from None
    return folder
