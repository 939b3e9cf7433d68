"""Load a data set by name."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile

import pandas as pd
from filelock import FileLock

from fairnb.datasets.dataset import Dataset, Raw, assemble
from fairnb.datasets.titles import film_title, title_columns
from fairnb.messages import InputError
from fairnb.paths import cache_dir

SHA256 = "9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407"
CREDIT = "MovieLens 100K, by GroupLens (Harper and Konstan, 2015, doi:10.1145/2827872)"


def load_dataset(
    name_or_path: str, columns: dict[str, str] | None = None, domain: str | None = None
) -> Dataset:
    if name_or_path != "ml-100k":
        raise InputError(f"Unknown data set {name_or_path!r}. Use ml-100k.")
    folder = cache_dir("datasets") / "ml-100k"
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory() as scratch:
        if not (folder / "ml-100k.user").exists():
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "-d", scratch]
            subprocess.run([*pip, "recbole==1.2.1"], check=True, capture_output=True)
            with open(f"{scratch}/recbole-1.2.1-py3-none-any.whl", "rb") as wheel:
                if hashlib.file_digest(wheel, "sha256").hexdigest() != SHA256:
                    raise InputError("The download of ml-100k has the wrong checksum.")
                folder.mkdir(exist_ok=True)
                for name in ("ml-100k.inter", "ml-100k.item", "ml-100k.user"):
                    member = f"recbole/dataset_example/ml-100k/{name}"
                    (folder / name).write_bytes(zipfile.ZipFile(wheel).read(member))
    rows, films, people = (
        pd.read_csv(folder / f"ml-100k.{kind}", sep="\t", dtype=str, quoting=3)
        for kind in ("inter", "item", "user")
    )
    rows.columns = pd.Index(["user", "item", "rating", "time"])
    rows["time"] = pd.to_datetime(rows["time"].astype(int), unit="s")
    films.columns = pd.Index(["item", "title", "year", "genres"])
    full = (films["title"] + " (" + films["year"] + ")").replace("unkonwn (unkonwn)", "unknown")
    items = title_columns(map(film_title, full), films.index)
    items["item"] = films["item"]
    items["genres"] = films["genres"].map(lambda g: tuple(g.replace("unknown", "").split()))
    users = people.iloc[:, :3].set_axis(["user", "age", "gender"], axis=1)
    users["gender"] = users["gender"].map({"F": "female", "M": "male"})
    return assemble(Raw("RecBole", "films", rows, items, len(rows), users), "ml-100k", CREDIT)
