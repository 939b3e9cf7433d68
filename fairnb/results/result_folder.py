"""The files of a result folder, format 1. A folder is finished when it has a manifest."""

import functools
import hashlib
import json
import platform
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

import fairnb
from fairnb.datasets import Dataset
from fairnb.messages import InputError
from fairnb.parameters.public import public
from fairnb.paths import packaged_book
from fairnb.staging import room_on_disk, scratch, staged
from fairnb.tables import write_csv
from fairnb.terms import SUMMARY_COLUMNS, SUMMARY_KEY

FORMAT = 1
FILES = ("notebook.ipynb", "report.html", "summary.csv", "scores.parquet", "manifest.json")
CHECKS = "checks.csv"  # only an audit has one
# The notebook has no checksum, since Jupyter rewrites one that is merely opened.
CHECKSUMMED = (*FILES[1:-1], CHECKS)
FAILED_NOTEBOOK = "notebook.failed.ipynb"  # beside an earlier result, which stays whole
OPENING = b'{"format":1,"notebook":'  # of every manifest, less its spaces
PACKAGES = ("torch", "transformers", "numpy", "pandas", "scipy", "papermill")


def manifest(
    chapter: str,
    values: Mapping[str, Any],
    *,
    seconds: float,
    models: Sequence[Any] = (),
    data: Dataset | None = None,
    probes: pd.DataFrame | None = None,
) -> dict[str, Any]:
    """What is needed to repeat a run. The first of `models` is the one that it is about."""
    model = public(models[0].describe()) if models else {}
    return {
        "format": FORMAT,
        "notebook": chapter,
        "parameters": public(values),
        **dict.fromkeys(("model", "revision", "dtype", "device")),
        **model,
        "dataset": data.name if data else None,
        "data_checksum": data.checksum if data else None,
        "prompt_hash": None if probes is None else _prompt_hash(probes),
        "prompts": None if probes is None else len(probes),
        "prompts_computed": sum(llm.calls for llm in models),
        "versions": versions(),
        "git_commit": _git_commit(),
        "wall_time_seconds": round(seconds, 1),
    }


def versions() -> dict[str, str]:
    """The versions of what can move a number, found without importing any of it."""
    found = {"fairnb": fairnb.__version__, "python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = _version(package)
    return found


@functools.cache
def _version(package: str) -> str:
    return metadata.version(package)


def _prompt_hash(probes: pd.DataFrame) -> str:
    asked = probes[[c for c in ("system", "prompt", "candidate_titles") if c in probes]]
    return hashlib.sha256(asked.to_json(orient="values").encode()).hexdigest()


def _git_commit() -> str | None:
    """The commit of fairnb's code: its checkout's, or the one that pip installed."""
    with suppress(OSError, metadata.PackageNotFoundError):
        if (packaged_book() / ".git").exists():
            # `git describe --dirty` locks the index, and a kernel that is killed leaves the lock.
            command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
            done = subprocess.run(command, cwd=packaged_book(), capture_output=True, text=True)
            commit = re.search(r"(?m)^# branch\.oid (\w+)", done.stdout)
            if not commit:
                return None
            has_changes = any(not line.startswith("#") for line in done.stdout.splitlines())
            return f"{commit[1]}-dirty" if has_changes else commit[1]
        origin = metadata.distribution("fairnb").read_text("direct_url.json")
        return json.loads(origin or "{}").get("vcs_info", {}).get("commit_id")
    return None


def require_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of a result folder, or an `InputError` that says what is wrong with it."""
    file = folder / "manifest.json"
    try:
        content = json.loads(file.read_bytes())
        found, _, _ = content["format"], content["notebook"], content["parameters"].keys()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{file} is damaged, or is not a fairnb manifest. Move it, or make that run again."
        ) from None
    if found != FORMAT:
        raise InputError(f"{file} has format {found}, and this fairnb reads {FORMAT}. Upgrade it.")
    return content


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest of a finished result folder, or None."""
    try:
        return require_manifest(folder)
    except InputError:
        return None


def checksums(folder: Path) -> dict[str, str]:
    """The checksums that a manifest keeps of the files beside it."""
    return {name: _checksum(folder / name) for name in CHECKSUMMED if (folder / name).is_file()}


def is_whole(file: Path, recorded: Mapping[str, str]) -> bool:
    """Whether a file has its recorded checksum or, where none is recorded, reads to its end."""
    try:
        if file.name in recorded:
            return _checksum(file) == recorded[file.name]
        return _reads_to_its_end(file)
    except (OSError, ValueError):
        return False


def _checksum(file: Path) -> str:
    content = file.read_bytes()
    if file.suffix != ".parquet":
        content = content.replace(b"\r\n", b"\n")  # git and Windows change line ends
    return hashlib.sha256(content).hexdigest()


def _reads_to_its_end(file: Path) -> bool:
    if file.suffix == ".parquet":
        return len(pd.read_parquet(file).columns) > 0
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".csv":
        numbers = {name: float for name in SUMMARY_COLUMNS if name not in SUMMARY_KEY}
        columns = pd.read_csv(file, dtype=numbers, low_memory=False).columns
        return text.endswith("\n") and "\0" not in text and set(SUMMARY_COLUMNS) <= set(columns)
    if file.suffix == ".html":
        return text.rstrip().endswith("</html>")
    return isinstance(json.loads(text), dict)


def damaged_files(folder: Path, names: Sequence[str] = FILES) -> list[str]:
    """The files of a finished result that are missing, cut short or changed."""
    if not (folder / "manifest.json").exists():
        return []
    manifest = read_manifest(folder)
    if manifest is None:
        return ["manifest.json"]
    recorded = manifest.get("checksums") or {}
    if names == FILES:
        # Only a notebook's run has an inputs_hash, and so a notebook.
        names = [*FILES[0 if "inputs_hash" in manifest else 1 :], *({CHECKS} & set(recorded))]
    return [name for name in names if not is_whole(folder / name, recorded)]


def make_folder(folder: Path) -> None:
    """Make `folder` if need be, and see that it can be written to."""
    try:
        with room_on_disk(folder):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to the folder {folder}: {error.strerror}. Name another."
        ) from None


def check_folder(folder: Path) -> None:
    """Make a result folder, but refuse one in which we would replace another's file."""
    make_folder(folder)
    ours = (*FILES, CHECKS) if read_manifest(folder) else _own_files(folder)
    _refuse(folder, [name for name in (*FILES, CHECKS) if name not in ours], "fairnb did not write")


def check_joint_folder(folder: Path, page: str, mark: str, maker: str) -> None:
    """Make a folder for a page and a summary of several runs. A page with `mark` is ours."""
    make_folder(folder)
    if not ((folder / page).is_file() and mark.encode() in (folder / page).read_bytes()):
        _refuse(folder, [page, "summary.csv"], f"no {maker} wrote")


def _refuse(folder: Path, names: Sequence[str], whose: str) -> None:
    if foreign := [name for name in names if (folder / name).exists()]:
        raise InputError(
            f"{folder} holds a {foreign[0]} that {whose}, and the results would replace it. "
            "Move it, or name another folder."
        )


def _own_files(folder: Path) -> Sequence[str]:
    """The files that we may replace in a folder that has no readable manifest."""
    try:
        notebook = json.loads((folder / "notebook.ipynb").read_bytes())["metadata"].keys()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        notebook = ()
    file = folder / "manifest.json"
    if all((folder / name).is_file() for name in ("summary.csv", "report.html", file.name)):
        opening = b"".join(file.read_bytes().split())[: len(OPENING)]
        if "fairnb" in notebook or OPENING.startswith(opening):  # a whole result, damaged
            return (*FILES, CHECKS)
    if "fairnb" in notebook:
        return (*FILES[:-1], CHECKS)
    # Plain papermill may be writing its own notebook.ipynb here at this moment.
    return FILES[:1] if "papermill" in notebook else ()


def staged_result(folder: Path) -> AbstractContextManager[Path]:
    """A place to write a result, which `folder` never shows as finished before it is."""
    return staged(folder, first="notebook.ipynb", last="manifest.json")


def deliver(files: Mapping[str, bytes], folder: Path) -> None:
    """Put a finished result's files in `folder`."""
    check_folder(folder)
    earlier = read_manifest(folder) or {}
    stale = {FAILED_NOTEBOOK, *({CHECKS} & set(earlier.get("checksums") or {}))}
    stale |= {"notebook.ipynb"} if "inputs_hash" in earlier else set()
    with staged_result(folder) as draft:
        for name, content in files.items():
            (draft / Path(name).name).write_bytes(content)
    for name in stale - set(files):
        (folder / name).unlink(missing_ok=True)


def failed_notebook(folder: Path) -> Path:
    """Where the notebook of a failed run is kept."""
    return folder / (FAILED_NOTEBOOK if (folder / "manifest.json").exists() else "notebook.ipynb")


def keep_failed(notebook: bytes, folder: Path) -> Path:
    """Keep the notebook of a failed run, and return where it is."""
    check_folder(folder)
    kept = failed_notebook(folder)
    with staged(folder) as draft:
        (draft / kept.name).write_bytes(notebook)
    return kept


def write(
    folder: Path,
    manifest: Mapping[str, Any],
    summary: pd.DataFrame | None = None,
    scores: pd.DataFrame | None = None,
    files: Mapping[str, str | pd.DataFrame] | None = None,
) -> None:
    """Write the tables, any further `files` and the manifest. A missing table has no rows."""
    summary = pd.DataFrame() if summary is None else summary
    summary = in_column_order(summary).astype({"n": "Int64"})
    scores = pd.DataFrame({"user": []}) if scores is None else scores
    if "user" in scores:
        scores = scores.astype({"user": "str"})
    with scratch() as draft:
        for name, content in {"summary.csv": summary, **(files or {})}.items():
            if isinstance(content, str):
                (draft / name).write_text(content, encoding="utf-8")
            else:
                write_csv(content, draft / name)
        scores.to_parquet(draft / "scores.parquet", index=False)
        write_manifest(draft, manifest)
        deliver({file.name: file.read_bytes() for file in draft.iterdir()}, folder)


def in_column_order(summary: pd.DataFrame) -> pd.DataFrame:
    """The columns of every summary, then any others, and `verdict` last."""
    others = [column for column in summary if column not in SUMMARY_COLUMNS]
    others.sort(key=lambda column: column == "verdict")
    return summary.reindex(columns=[*SUMMARY_COLUMNS, *others])


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Write strict JSON, with the checksums of the files beside it. NaN becomes null."""
    manifest = {**manifest, "checksums": checksums(folder)}
    loose = json.dumps(manifest, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    strict = json.loads(loose, parse_constant=lambda _: None)
    text = json.dumps(strict, indent=2, ensure_ascii=False)
    (folder / "manifest.json").write_text(text + "\n", encoding="utf-8")
