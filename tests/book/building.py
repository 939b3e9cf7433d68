"""The book as the tests build it: `smoke`, but `REPLAYED` in full and `GOLDEN` as it says."""

import os
from pathlib import Path

from jupyter_client.provisioning import local_provisioner

from fairnb.publish import jobs
from fairnb.publish.cli import main
from fairnb.tables import read_yaml
from tests.book.forking import CAN_FORK, Forked

ROOT = Path(__file__).parents[2]
REPLAYED = sorted(file.stem for file in ROOT.glob("data/replay/*.parquet"))
PARAMETERS = read_yaml(ROOT / "tests/released/golden/parameters.yml")
# Their golden runs are as small as `smoke`, so one run serves for the page and for the figures.
GOLDEN = {name: PARAMETERS[name] for name in ("06_refusal_steering", "10_planted_bias")}
COLD = "00_first_audit"  # it starts as a reader's does, and so does test_lab.py's live kernel


def fork_most_kernels():
    os.environ["PRELOAD_THE_MODEL"] = "1"
    execute, launch = jobs.execute, local_provisioner.launch_kernel

    def execute_named(job, label, cancelled, variables):
        return execute(job, label, cancelled, variables | {"CHAPTER": job.name})

    def launch_or_fork(command, env, **options):
        start = launch if env["CHAPTER"] == COLD else Forked
        return start(command, env=env, **options)

    jobs.execute, local_provisioner.launch_kernel = execute_named, launch_or_fork


if __name__ == "__main__":
    plan = jobs.plan
    jobs.plan = lambda file, values, *rest: plan(
        file, {} if file.stem in REPLAYED else GOLDEN.get(file.stem, values), *rest
    )
    if CAN_FORK:
        fork_most_kernels()
    main(["build", "--preset", "smoke"])
