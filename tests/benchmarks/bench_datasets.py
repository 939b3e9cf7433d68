"""Time and peak memory of loading a synthetic file as large as LastFM-1K. The goal is 4 GB.

python -m tests.benchmarks.bench_datasets [ROWS]      (needs 3 GB of free disk)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

ROWS, USERS, SONGS, ARTISTS = 19_150_868, 992, 1_500_000, 175_000
GOAL_GB = 4

# A process of its own, so that the peak is the loader's alone.
LOAD = """
import json, resource, sys, time
from fairnb.datasets import load_dataset, split
start = time.perf_counter()
data = load_dataset(sys.argv[1], domain=sys.argv[2])
seconds = time.perf_counter() - start
split(data)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(json.dumps({"rows": data.rows_read, "pairs": len(data.interactions), "items": len(data.items),
                  "seconds": round(seconds, 1), "peak_gb": round(peak / 1e9, 2)}))
"""


def write_listens(path, rows):
    """Each user plays a library of their own, drawn from a long-tailed catalogue, newest first."""
    rng = np.random.default_rng(0)
    fields = ["user", "time", "artist_id", "artist", "track_id", "track"]
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")

    def named(prefix, numbers):
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    schema = pa.schema([(field, pa.string()) for field in fields])
    with csv.CSVWriter(path, schema, write_options=options) as writer:
        for user in range(USERS):
            plays = rows // USERS + (user < rows % USERS)
            library = (SONGS * rng.random(plays // 3 + 1) ** 2).astype(int)
            songs = rng.choice(library, plays)
            seconds = np.sort(rng.integers(1_110_000_000, 1_240_000_000, plays))[::-1]
            columns = [
                pa.repeat(f"user_{user + 1:06d}", plays),
                pa.array(np.datetime_as_string(seconds.astype("datetime64[s]"), timezone="UTC")),
                named("00000000-0000-0000-0000-000000", songs % ARTISTS),
                named("Artíst ", songs % ARTISTS),
                named("11111111-1111-1111-1111-11111", songs),
                named("A Song Numbered ", songs),
            ]
            writer.write(pa.record_batch(columns, names=fields))


def run(rows=ROWS) -> dict[str, dict]:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "userid-timestamp-artid-artname-traid-traname.tsv"
        write_listens(path, rows)
        for domain in ("songs", "artists"):
            command = [sys.executable, "-c", LOAD, folder, domain]
            figures = json.loads(subprocess.check_output(command))
            assert figures["rows"] == rows
            figures["file_gb"] = round(path.stat().st_size / 1e9, 2)
            results[f"lastfm-1k {domain}"] = figures | {"met": figures["peak_gb"] < GOAL_GB}
    return results


if __name__ == "__main__":
    print(json.dumps(run(*map(int, sys.argv[1:])), indent=2))
