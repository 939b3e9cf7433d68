"""The book as the tests build it: `smoke`, but a chapter that replays is as its readers get it."""

from pathlib import Path

from fairnb.publish import jobs
from fairnb.publish.cli import main

REPLAYED = sorted(file.stem for file in Path(__file__).parents[2].glob("data/replay/*.parquet"))

if __name__ == "__main__":
    plan = jobs.plan
    jobs.plan = lambda file, values, *rest: plan(
        file, {} if file.stem in REPLAYED else values, *rest
    )
    main(["build", "--preset", "smoke"])
