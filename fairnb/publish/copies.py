"""An editable copy of the book. A student's has no solutions, and fairnb itself as a wheel."""

import re
import shutil
from importlib import metadata
from pathlib import Path

import nbformat

import fairnb
from fairnb.messages import InputError
from fairnb.paths import packaged_book
from fairnb.publish.book import read_notebook, visible_files, without
from fairnb.staging import staged

PARTS = ("_config.yml", "_toc.yml", "book", "data", "notebooks")
NAME = f"fairnb-{fairnb.__version__}"
WHEEL = f"{NAME}-py3-none-any.whl"
SET_UP = ("constraints.txt", "install_torch.py")
EXTRAS = {"requirements.txt": "lab,full", "requirements-light.txt": "lab"}
STUDENT_FILES = ("README.md", WHEEL, *EXTRAS, *SET_UP)
# A chapter that replays needs none of these, so in the students' wheel they are the extra "full".
HEAVY = "accelerate|dask|jupyter-book|openai|torch|transformers"


def copy_book(folder: Path, student: bool = False) -> None:
    """Write an editable copy of the book into a new or empty folder."""
    source, written = packaged_book(), (*PARTS, *STUDENT_FILES) if student else PARTS
    if taken := [part for part in written if (folder / part).exists()]:
        raise InputError(f"{folder} already holds {taken[0]}. Name a new or empty folder.")
    files = [Path(part) for part in PARTS if (source / part).is_file()]
    files += [part / file for part in PARTS for file in visible_files(source / part)]
    try:
        with staged(folder, last="_toc.yml") as draft:
            for file in files:
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                if student and file.suffix == ".ipynb":
                    nbformat.write(without(read_notebook(source / file), "solution"), draft / file)
                else:  # contents only, since an installation's files may be read-only
                    shutil.copyfile(source / file, draft / file)
            if student:
                _add_set_up(draft)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None


def _add_set_up(folder: Path) -> None:
    for name in SET_UP:
        shutil.copyfile(packaged_book() / name, folder / name)
    _write_wheel(folder)
    shutil.copyfile(Path(__file__).with_name("student_readme.md"), folder / "README.md")
    for name, extras in EXTRAS.items():
        (folder / name).write_text(f"-c constraints.txt\n./{WHEEL}[{extras}]\n", encoding="utf-8")


def _write_wheel(folder: Path) -> None:
    """Pack the running code around the book in `folder`, so that the wheel has no solutions.

    fairnb is on no package index, and an installation has no sources for a build tool to read.
    """
    from wheel.wheelfile import WheelFile

    package = Path(fairnb.__file__).parent
    files = {f: package / f for f in visible_files(package) if f.parts[0] != "_book"}
    files |= {"_book" / f: folder / f for f in visible_files(folder)}
    read = metadata.distribution("fairnb").read_text
    info = {name: read(name) or "" for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")}
    info["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    optional = r"\g<0>; extra == 'full'\nProvides-Extra: full"
    info["METADATA"] = re.sub(rf"(?m)^Requires-Dist: ({HEAVY})[^;\n]*$", optional, info["METADATA"])
    with WheelFile(folder / WHEEL, "w") as wheel:
        for name, file in files.items():
            wheel.writestr(f"fairnb/{name.as_posix()}", file.read_bytes())
        for part, text in info.items():
            wheel.writestr(f"{NAME}.dist-info/{part}", text)
