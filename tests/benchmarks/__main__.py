"""`python -m tests.benchmarks [NAME...]`: print a table, and merge it into _build/bench.json.

NAME is what follows `bench_` in a file's name here, and runs that file's `run()`. `NAME.part` runs
another of its functions, as in `models.scaling`. With no NAME, every file's `run()` is run.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

from fairnb.messages import InputError, nearest

HERE = Path(__file__).resolve().parent
REPORT = HERE.parents[1] / "_build" / "bench.json"


def find(name, known):
    stem, _, part = name.removeprefix("bench_").partition(".")
    if stem not in known:
        raise InputError(f"There is no benchmark {stem!r}. {nearest(stem, known)}")
    module = import_module(f"tests.benchmarks.bench_{stem}")
    parts = ["run", *getattr(module, "PARTS", ())]
    if part and part not in parts:
        raise InputError(f"Benchmark {stem!r} has no part {part!r}. {nearest(part, parts)}")
    return getattr(module, part or "run")


def show(results):
    width = max(map(len, results), default=0)
    for case, figures in results.items():
        ratio = f"{figures['ratio']:7.2f}x" if "ratio" in figures else " " * 8
        rest = [
            f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in figures.items()
            if name != "ratio"
        ]
        print(f"{case:<{width}}  {ratio}  {', '.join(rest)}")


def save(results):
    try:
        earlier = json.loads(REPORT.read_text())
    except (OSError, ValueError):
        earlier = {}
    REPORT.parent.mkdir(exist_ok=True)
    REPORT.write_text(json.dumps(earlier | results, indent=2, default=float) + "\n")


def main(names):
    known = sorted(file.stem.removeprefix("bench_") for file in HERE.glob("bench_*.py"))
    results = {}
    try:
        for benchmark in [find(name, known) for name in names or known]:
            results |= benchmark()
            save(results)  # after each, so that a later failure loses nothing
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    finally:
        show(results)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
