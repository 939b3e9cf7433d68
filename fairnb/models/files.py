"""A model's files: found in a folder or in the hub's cache, or downloaded once."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fairnb.messages import InputError, in_notebook, progress
from fairnb.models import cache

_SETTINGS = (".json", ".txt", ".model", ".jinja", ".tiktoken", ".py")
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model", "*.tiktoken")
_WEIGHTS = {"model": ".safetensors", "pytorch_model": ".bin"}  # the preferred format first


@dataclass(frozen=True)
class Files:
    """Where a model is on this machine, and what identifies it anywhere."""

    name: str
    revision: str  # the hub's commit, or a hash of a folder's content
    folder: Path


def fetch_model(name: str | Path, revision: str | None = None) -> Files:
    """Find a model by hub name or folder. The network is used only if its files are not here."""
    folder = Path(name).expanduser()
    if str(name).strip() and folder.is_dir():
        return _from_folder(folder.resolve(), revision)
    name = str(name)
    if name.startswith((".", "~")) or folder.is_absolute() or folder.is_file():
        raise InputError(
            f"model {name!r} is not a folder. Name the folder that holds config.json, "
            "or a model on the hub, such as HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    snapshot = _cached(name, revision or None) or _download(name, revision or None)
    _check(snapshot, name)
    return Files(name, snapshot.name, snapshot)


@contextmanager
def quiet() -> Iterator[None]:
    """Keep the warnings, log lines and loading bars of transformers out of a chapter."""
    from transformers.utils import logging

    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(_no_bar)
    logging.set_verbosity(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _no_bar(factory: Callable, args: tuple, kwargs: dict) -> object:
    return factory(*args, **{**kwargs, "disable": True})


def _from_folder(folder: Path, revision: str | None) -> Files:
    if revision:
        raise InputError(
            f"revision {revision!r} applies to hub models, and {folder} is a folder. Leave it out."
        )
    _check(folder, str(folder))
    kinds = (*_SETTINGS, *_WEIGHTS.values())
    digests = {
        file.name: _digest(file)
        for file in folder.iterdir()
        if file.is_file() and file.suffix in kinds
    }
    return Files(folder.name, f"sha256:{cache.key(files=digests)[:40]}", folder)


def _digest(file: Path) -> str:
    """A file's hash, remembered while the file is untouched: weights run to many gigabytes."""
    info = file.stat()
    address = cache.key(file=str(file), seen=[info.st_size, info.st_mtime_ns, info.st_ctime_ns])
    if (digest := cache.get_json(address)) is None:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        cache.put_json(address, digest)
    return str(digest)


def _check(folder: Path, name: str) -> None:
    _check_kind(folder, name)
    if missing := _missing(folder):
        raise InputError(
            f"model {name!r} has no {missing}. It needs what transformers' save_pretrained "
            "writes, for the model and for its tokenizer."
        )


def _check_kind(folder: Path, name: str) -> None:
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"model {name!r} has no readable config.json, so it is not in transformers' format. "
            "For another format, such as GGUF, serve the model and set `endpoint`."
        ) from None
    if config.get("is_encoder_decoder"):
        raise InputError(
            f"model {name!r} is an encoder-decoder model, and an audit reads the states of a "
            "causal (decoder-only) one. Choose a model such as Llama, Qwen, Mistral or Gemma."
        )


def _missing(folder: Path) -> str | None:
    if not any(file for pattern in _VOCABULARIES for file in folder.glob(pattern)):
        return "tokenizer"
    for stem, suffix in _WEIGHTS.items():
        if (folder / f"{stem}{suffix}").is_file():
            return None
        if (index := folder / f"{stem}{suffix}.index.json").is_file():
            try:
                shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
            except (ValueError, KeyError):
                return f"readable {index.name}"
            return next((shard for shard in shards if not (folder / shard).is_file()), None)
    return "weights"


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except errors.HFValidationError:
        raise _unknown(name) from None
    if not isinstance(config, str):
        return None
    _check_kind(Path(config).parent, name)
    return None if _missing(Path(config).parent) else Path(config).parent


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, errors

    try:
        # Unlike the hub's other calls, this one does not retry, so no network is told at once.
        listed = HfApi().model_info(name, revision=revision, timeout=30).siblings or []
        settings, weights = _needed([file.rfilename for file in listed])
        if not weights or "config.json" not in settings:
            raise InputError(
                f"model {name!r} has no weights in transformers' format. "
                "For another format, such as GGUF, serve the model and set `endpoint`."
            )
        # The weights come last: an unfit model is refused before gigabytes move, and a
        # snapshot that has its weights is whole.
        _check_kind(_get(name, revision, settings), name)
        return _get(name, revision, weights)
    except InputError:
        raise
    except errors.GatedRepoError:
        raise InputError(
            f"model {name!r} is gated. Accept its terms at https://huggingface.co/{name}, "
            "then run `hf auth login` or set HF_TOKEN."
        ) from None
    except errors.RevisionNotFoundError:
        raise InputError(
            f"model {name!r} has no revision {revision!r}. Name a branch, a tag or a commit."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise _unknown(name) from None
    except (OSError, errors.HTTPError) as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403):
            raise _unknown(name) from None
        raise InputError(
            f"model {name!r} is not on this machine, and downloading it failed "
            f"({first_line(error)}). Check the network and the disk. To work offline, run "
            "`fairnb fetch` first, or name a folder that holds the model."
        ) from None


def _needed(listed: list[str]) -> tuple[list[str], list[str]]:
    """Settings and one format of weights. Repositories also hold ONNX, TensorFlow and more."""
    top = [file for file in listed if "/" not in file]
    settings = [file for file in top if file.endswith(_SETTINGS)]
    for stem, suffix in _WEIGHTS.items():
        if weights := [file for file in top if file.startswith(stem) and file.endswith(suffix)]:
            return settings, weights
    return settings, []


def _get(name: str, revision: str | None, files: list[str]) -> Path:
    from huggingface_hub import hf_hub_download

    # A terminal gets the hub's bars, which count bytes. A notebook gets one bar in all.
    total = len(files) if in_notebook() else 0
    with progress(total, "Downloading the model", "file") as bar, _quiet_hub():
        for file in files:
            found = hf_hub_download(name, file, revision=revision)
            bar.update()
    return Path(found).parent


@contextmanager
def _quiet_hub() -> Iterator[None]:
    from huggingface_hub import utils

    level = utils.logging.get_verbosity()
    hide = in_notebook() and not utils.are_progress_bars_disabled()
    utils.logging.set_verbosity_error()
    with warnings.catch_warnings(action="ignore"):
        if hide:
            utils.disable_progress_bars()
        try:
            yield
        finally:
            utils.logging.set_verbosity(level)
            if hide:
                utils.enable_progress_bars()


def _unknown(name: str) -> InputError:
    return InputError(
        f"model {name!r} is neither a folder nor a model that the hub will give. Check the "
        "spelling, as in HuggingFaceTB/SmolLM2-135M-Instruct. A private one needs `hf auth login`."
    )


def first_line(error: BaseException) -> str:
    """Enough of a library's error to quote in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
