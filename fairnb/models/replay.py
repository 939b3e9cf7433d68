"""The answers that real models gave to the book's default prompts, shipped in data/replay.

An answer is found by a hash of all that it depends on, as text, so finding it needs no tokenizer.
"""

import json
import os
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairnb.models import cache
from fairnb.models.calls import Answer
from fairnb.models.checkpoints import Checkpoint
from fairnb.paths import book_root, packaged_book

FOLDER = Path("data", "replay")
RECORD = "FAIRNB_RECORD"  # names a file to which a run adds the answers that it gets


@dataclass(frozen=True, eq=False)
class Replay:
    """One model's shipped answers, by key. Each has `scores`, or a `reply` and its `finish`."""

    revision: str
    date: str
    layers: int
    download_bytes: int
    answers: dict[str, Answer] = field(repr=False)


def find(model: str, dtype: str, revision: str | None) -> Replay | None:
    """What the book ships of this model, if anything. No `revision` means the latest shipped."""
    if Path(model).is_dir():
        return None
    folder = book_root() / FOLDER if (book_root() / FOLDER).is_dir() else packaged_book() / FOLDER
    wanted = [("model", "==", model), ("dtype", "==", dtype)]
    tables = (pd.read_parquet(file, filters=wanted) for file in sorted(folder.glob("*.parquet")))
    rows = [row for table in tables for row in table.to_dict("records")]
    rows = [row for row in rows if not revision or row["revision"] == revision]
    if not rows:
        return None
    latest = max(rows, key=lambda row: row["date"])
    answers: dict[str, Any] = {r["key"]: r for r in rows if r["revision"] == latest["revision"]}
    size = latest["download_bytes"]
    return Replay(latest["revision"], latest["date"], latest["layers"], size, answers)


def keys(model: str, dtype: str, probes: pd.DataFrame, **settings: Any) -> list[str]:
    """Each probe's key. A setting that is an array has a value for each probe."""
    texts = probes.reindex(columns=["system", "prompt"]).astype(object).fillna("")
    parts = texts.assign(model=model, dtype=dtype, **settings).to_dict("records")
    return [cache.key(replay=part)[:32] for part in parts]


def record(files: Checkpoint, dtype: str, layers: int, answers: dict[str, Answer]) -> None:
    """Note a real model's answers, if `fairnb replay` has asked for that."""
    if not os.environ.get(RECORD):
        return
    source = {
        "model": files.name,
        "revision": files.revision,
        "dtype": dtype,
        "date": date.today().isoformat(),
        "layers": layers,
        "download_bytes": files.size,
    }
    with open(os.environ[RECORD], "a", encoding="ascii") as stream:
        for key, answer in answers.items():
            row = {**source, "key": key, **answer}
            print(json.dumps(row, default=np.ndarray.tolist), file=stream)


def ship(recorded: Path, target: Path, add: bool = False) -> int:
    """Write the recorded answers as a shipped file, or `add` them to it. Gives its row count."""
    table = pd.DataFrame(map(json.loads, recorded.read_text(encoding="ascii").splitlines()))
    if "scores" in table:
        table["scores"] = table["scores"].map(np.float32, na_action="ignore")
    if add and target.exists():
        table = pd.concat([pd.read_parquet(target), table])
    table = table.drop_duplicates("key", keep="last").sort_values("key")
    target.parent.mkdir(parents=True, exist_ok=True)
    table.to_parquet(target, index=False, compression="zstd")
    return len(table)
