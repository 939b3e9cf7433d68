import os
import shutil
import subprocess
import sys

import pytest

from fairnb.paths import cache_dir
from tests.models.tiny import save_model

pytestmark = pytest.mark.book


def test_two_runs_with_one_seed_and_no_cached_answer_give_the_same_summary(movielens, tmp_path):
    model = save_model(tmp_path / "model", max_position_embeddings=2048)
    for name in "12":
        cache = tmp_path / f"cache{name}"
        shutil.copytree(cache_dir("datasets") / "ml-100k", cache / "datasets" / "ml-100k")
        command = ["run", "03", "--preset", "smoke", "-p", "model", model, "--out", tmp_path / name]
        environment = os.environ | {"FAIRNB_CACHE": str(cache), "PYTHONHASHSEED": name}
        subprocess.run([sys.executable, "-m", "fairnb", *command], env=environment, check=True)
    first, second = ((tmp_path / name / "summary.csv").read_text() for name in "12")
    assert "obs_minus_placebo" in first
    assert first == second
