"""A model's files: found in a folder or in the hub's cache, or downloaded once."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from fairnb.messages import InputError, notice
from fairnb.models import cache
from fairnb.models.checkpoints import SERVE_IT, Checkpoint, first_line, held_warnings

_HASHED = (".json", ".txt", ".model", ".jinja", ".tiktoken", ".py", ".safetensors", ".bin")
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model", "*.tiktoken")
_INDEX = ".index.json"  # lists the parts of weights that are split
_WHOLE = ("model.safetensors", "pytorch_model.bin")  # the preferred format first
_WEIGHTS = [file + end for file in _WHOLE for end in ("", _INDEX)]
# What loading reads besides the weights, and no more: a mirror lists files that it does not give.
_SETTINGS = [
    *("config.json", "adapter_config.json", "generation_config.json", "tokenizer_config.json"),
    *("chat_template.jinja", "chat_template.json", "added_tokens.json", "special_tokens_map.json"),
    *("tokenizer.json", "*.model", "*.tiktoken"),
]
_OLDER_TOKENIZER = ["vocab.json", "merges.txt", "vocab.txt"]  # tokenizer.json holds these


def fetch_model(name: str | Path, revision: str | None = None) -> Checkpoint:
    """Find a model by hub name or folder. The network is used only if its files are not here."""
    name, folder = str(name), Path(name).expanduser()
    if name.strip() and folder.is_dir():
        if revision:
            raise InputError(f"{folder} is a folder, and has no revisions. Leave out `revision`.")
        folder = folder.resolve()
        _check(Checkpoint(str(folder), "", folder))
        hashed = (file for file in folder.iterdir() if file.is_file() and file.suffix in _HASHED)
        content = cache.key(files={file.name: _digest(file) for file in hashed})
        return Checkpoint(folder.name, f"sha256:{content[:40]}", folder)
    if name.startswith((".", "~")) or folder.is_absolute() or folder.is_file():
        raise InputError(
            f"model {name!r} is not a folder. Name the folder that holds config.json, "
            "or a model on the hub, such as HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    return _check(_cached(name, revision or None) or _download(name, revision or None))


def _digest(file: Path) -> str:
    """A file's hash, remembered while the file is untouched: weights run to many gigabytes."""
    info = file.stat()
    address = cache.key(file=str(file), seen=[info.st_size, info.st_mtime_ns, info.st_ctime_ns])
    if (digest := cache.get_json(address)) is None:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        cache.put_json(address, digest)
    return str(digest)


def _check(files: Checkpoint) -> Checkpoint:
    files.check_kind()
    if missing := _missing(files):
        raise files.unfit(
            f"has no {missing}. It needs what transformers' save_pretrained writes, for the model "
            f"and for its tokenizer. Is it a GGUF? {SERVE_IT}"
        )
    return files


def _missing(files: Checkpoint) -> str:
    """What the folder lacks, without which the model cannot load."""
    folder = files.folder
    if not any(file for pattern in _VOCABULARIES for file in folder.glob(pattern)):
        return "tokenizer.json, nor another tokenizer file"
    if not (weights := next((file for file in _WEIGHTS if (folder / file).is_file()), "")):
        return "weights"
    return next((part for part in _parts(files, weights) if not (folder / part).is_file()), "")


def _parts(files: Checkpoint, weights: str) -> list[str]:
    if not weights.endswith(_INDEX):
        return []
    if not (parts := files.read(weights).get("weight_map")):
        raise InputError(f"{files.folder / weights} is damaged. Delete it, and fetch it again.")
    return sorted(set(parts.values()))


def _cached(name: str, revision: str | None) -> Checkpoint | None:
    """The copy in the hub's cache, if it can load. Without a template it would answer wrongly."""
    from huggingface_hub import errors, get_cached_repo_tree, try_to_load_from_cache

    config = None
    with suppress(errors.HFValidationError):
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    if _missing(files := Checkpoint(name, folder.name, folder)):
        return None
    try:  # the listing lies in the hub's cache, and so moves with it
        listed = [file.path for file in get_cached_repo_tree(name, revision=folder.name)]
    except errors.CachedRepoTreeNotFoundError:  # another program fetched it, file by file
        listed = ["tokenizer_config.json", "generation_config.json"]
        if not (any(folder.glob("chat_template.*")) or "chat_template" in files.read(listed[0])):
            listed.append("chat_template.jinja")
    wanted = (file for file in listed if file in _SETTINGS)
    lacking = [f for f in wanted if try_to_load_from_cache(name, f, revision=folder.name) is None]
    if not lacking:
        return files
    # The commit that is here comes first, since cached answers rest on it. A mirror may lack it.
    for choice in (folder.name, revision):
        with suppress(InputError):
            return _download(name, choice)
    notice(
        f"This machine's copy of {name} has no {' or '.join(lacking)}, and the hub did not "
        "answer. If the model has such a file, its replies here differ from its usual ones. Run "
        "`fairnb fetch` when the hub can be reached."
    )
    return files


def _download(name: str, revision: str | None) -> Checkpoint:
    from huggingface_hub import HfApi, errors, snapshot_download

    def get(patterns: list[str]) -> Checkpoint:
        wanted: dict[str, Any] = {"allow_patterns": patterns, "ignore_patterns": ["*/*"]}
        with held_warnings("huggingface_hub"):  # its bars, which count bytes, stay
            folder = Path(snapshot_download(name, revision=revision, **wanted))
        return Checkpoint(name, folder.name, folder)

    try:
        # Unlike the hub's other calls, this one does not retry, so no network is told at once.
        info = HfApi().model_info(name, revision=revision, timeout=30)
        listed = [file.rfilename for file in info.siblings or []]
        files = get(_SETTINGS if "tokenizer.json" in listed else _SETTINGS + _OLDER_TOKENIZER)
        # The weights come last, so that an unfit model is refused before gigabytes move.
        files.check_kind()
        files.loader()
        if weights := next((file for file in _WEIGHTS if file in listed), ""):
            files = get([weights, "*.py"] if files.has_own_code() else [weights])
        return get(parts) if (parts := _parts(files, weights)) else files
    except (OSError, errors.HTTPError, errors.HFValidationError) as error:
        raise InputError(f"model {name!r} {_why_not(error, name, revision)}") from None


def _why_not(error: Exception, name: str, revision: str | None) -> str:
    from huggingface_hub import errors

    # A refusal can arrive as the cause of an error about the network.
    causes = (error, error.__cause__)
    refusal = next((each for each in causes if isinstance(each, errors.HfHubHTTPError)), None)
    status = refusal.response.status_code if refusal else None
    if isinstance(refusal, errors.GatedRepoError):
        return (
            f"is gated. Accept its terms at https://huggingface.co/{name}, then run "
            "`hf auth login` or set HF_TOKEN."
        )
    if isinstance(refusal, errors.RevisionNotFoundError):
        return f"has no revision {revision!r}. Name a branch, a tag or a commit."
    unknown = errors.RepositoryNotFoundError, errors.HFValidationError
    if isinstance(refusal or error, unknown) or status == 401:
        return (
            "is neither a folder nor a model that the hub will give. Check the spelling, as in "
            "HuggingFaceTB/SmolLM2-135M-Instruct. A private one needs `hf auth login`."
        )
    if refusal and status == 403:
        return (
            f"was refused by the hub (HTTP 403, {refusal.server_message or 'no reason'!r}). Check "
            "the spelling, and that your token may read gated and private models."
        )
    if refusal and status == 404:
        return (
            f"needs {refusal.response.url.path.rpartition('/')[2]}, and the hub does not give it. "
            "If HF_ENDPOINT names a mirror, try another. Or name a folder that holds the model."
        )
    return (
        f"is not on this machine, and downloading it failed ({first_line(error)}). Check the "
        "network and the disk. To work offline, run `fairnb fetch` first, or name a folder that "
        "holds the model."
    )
